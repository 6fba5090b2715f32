"""Puts the library into the wheel, with the declarations of webnn.json in cffi's form.

Cargo builds the library, unless WEBNN_LIBRARY names one that is built from this checkout.
WEBNN_WHEEL_PLATFORM may then give the platform tag that it was built for. The provider for ONNX Runtime
is packed too, if it is beside that library.
"""

import json
import os
import re
import runpy
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

import cffi
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

REPOSITORY = Path(__file__).resolve().parents[2]


def write_ffi_module(path: Path) -> None:
    """Writes what `_ffi.pyi` declares."""
    reader = runpy.run_path(str(REPOSITORY / "tools/interface.py"))["Interface"]
    interface = reader(REPOSITORY / "include/webnn.json")
    builder = cffi.FFI()
    builder.cdef("\n".join(interface.declarations()))
    builder.set_source("wnn._ffi", None)
    builder.emit_python_code(str(path))
    or_count = [
        (name, position)
        for name, function in interface.functions.items()
        for position, parameter in enumerate(function["parameters"])
        if parameter.get("orCount")
    ]
    with path.open("a") as module:
        module.write(f"OR_COUNT = {or_count}\n")


def build_library() -> Path:
    if shutil.which("cargo") is None:
        raise RuntimeError("wnn is built with Rust, and cargo is not on the PATH: see https://rustup.rs")
    command = "cargo build --locked --release --workspace --lib --message-format=json-render-diagnostics"
    output = subprocess.run(command.split(), cwd=REPOSITORY, check=True, stdout=subprocess.PIPE).stdout
    artifacts = [json.loads(line) for line in output.splitlines()]
    files = next(
        item["filenames"] for item in artifacts if "cdylib" in item.get("target", {}).get("kind", [])
    )
    return next(Path(file) for file in files if file.endswith((".so", ".dylib", ".dll")))


def pack_provider(library: Path, folder: Path) -> dict[str, str]:
    """Copies the provider to `folder`, and gives its place in the wheel."""
    packed = {}
    for name in ("libwebnn_onnxruntime.so", "webnn_onnxruntime.dll"):
        if (source := library.with_name(name)).exists():
            # A wheel has no links, so the provider must ask for the library by its one name there. That
            # is shorter than the name with a version, and takes its place among the provider's strings.
            versioned = rb"libwebnn\.so\.\d+(?=\0)"
            contents = re.sub(
                versioned, lambda found: b"libwebnn.so".ljust(len(found[0]), b"\0"), source.read_bytes()
            )
            (folder / name).write_bytes(contents)
            packed[str(folder / name)] = f"wnn/{name}"
    return packed


class Hook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.folder = tempfile.TemporaryDirectory()
        module = Path(self.folder.name, "_ffi.py")
        write_ffi_module(module)

        library = Path(os.environ.get("WEBNN_LIBRARY") or build_library())
        name = {".dll": "webnn.dll", ".dylib": "libwebnn.dylib"}.get(library.suffix, "libwebnn.so")
        build_data["force_include"] = {str(module): "wnn/_ffi.py", str(library.resolve()): f"wnn/{name}"}
        build_data["force_include"] |= pack_provider(library, Path(self.folder.name))
        build_data["extra_metadata"] = {
            str(path): f"licenses/{path.name}" for path in REPOSITORY.glob("LICENSE-*")
        }
        build_data["pure_python"] = False
        platform = os.environ.get("WEBNN_WHEEL_PLATFORM") or sysconfig.get_platform()
        build_data["tag"] = "py3-none-" + re.sub(r"[-.]", "_", platform)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.folder.cleanup()
