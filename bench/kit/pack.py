"""Makes the kit's folder from a build. `make kit` runs this."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from bench.files import evaluate, save_arrays
from bench.gpu.cases import CASES, Size
from bench.kit import plan, seeded
from bench.results import Array

_ROOT = Path(__file__).resolve().parent.parent.parent
_MOST_MIB = 50
#: Smaller weights stay in the model. They may be shapes, or scales on which its range depends.
_SEEDED_ELEMENTS = 4096
#: MiniLM's integer inputs: tokens from the middle of its vocabulary, none of them masked.
_TOKENS = {"input_ids": (15000, 8000), "attention_mask": (1, 0), "token_type_ids": (0, 0)}


def _recipe_like(array: Array) -> seeded.Recipe:
    mean, deviation = float(array.mean(dtype=np.float64)), float(array.std(dtype=np.float64))
    bounds = None if array.dtype.kind == "f" else [int(array.min()), int(array.max())]
    return seeded.Recipe(array.dtype.str, list(array.shape), mean, deviation, bounds)


def _take_weights(graph: onnx.GraphProto, location: str) -> list[seeded.Recipe]:
    """Points the large weights at a file that is yet to be written, and describes its contents."""
    recipes, offset = [], 0
    for weight in graph.initializer:
        array = numpy_helper.to_array(weight)
        if array.size >= _SEEDED_ELEMENTS:
            recipes.append(_recipe_like(array))
            weight.CopyFrom(onnx.TensorProto(name=weight.name, data_type=weight.data_type, dims=array.shape))
            weight.data_location = onnx.TensorProto.EXTERNAL
            for key, value in {"location": location, "offset": offset, "length": array.nbytes}.items():
                weight.external_data.add(key=key, value=str(value))
            offset += array.nbytes
    return recipes


def _fix_shapes(graph: onnx.GraphProto, size: Size) -> None:
    for port in [*graph.input, *graph.output]:
        for dimension in port.type.tensor_type.shape.dim:
            if dimension.dim_param in dict(size):
                dimension.dim_value = dict(size)[dimension.dim_param]


def _input_recipe(port: onnx.ValueInfoProto) -> seeded.Recipe:
    dtype = helper.tensor_dtype_to_np_dtype(port.type.tensor_type.elem_type)
    shape = [dimension.dim_value for dimension in port.type.tensor_type.shape.dim]
    if dtype.kind == "f":
        return seeded.Recipe(dtype.str, shape, 0, 1)
    return seeded.Recipe(dtype.str, shape, *_TOKENS[port.name], bounds=[0, 30000])


def pack_model(name: str, source: Path, size: Size, folder: Path) -> None:
    """Writes NAME.onnx and NAME.json, with ONNX Runtime's outputs for the seeded weights and inputs."""
    proto = onnx.load(source)
    _fix_shapes(proto.graph, size)
    weights = _take_weights(proto.graph, f"{name}.weights")
    (folder / f"{name}.onnx").write_bytes(proto.SerializeToString())
    model = seeded.Model(name, weights, {port.name: _input_recipe(port) for port in proto.graph.input}, {})
    with tempfile.TemporaryDirectory() as work:
        file, inputs = model.unpack(folder, Path(work))
        outputs = Path(work, "outputs.npz")
        save_arrays(outputs, evaluate(onnx.load(file).SerializeToString(), dict(np.load(inputs))))
        replace(model, expected=seeded.samples(outputs)).save(folder)


def _build_operator_tests() -> Path:
    command = ["cargo", "test", "--locked", "--workspace", "--release", "--test", "operators", "--no-run"]
    command.append("--message-format=json-render-diagnostics")
    done = subprocess.run(command, cwd=_ROOT, stdout=subprocess.PIPE, check=True)
    messages = map(json.loads, done.stdout.splitlines())
    return next(Path(x["executable"]) for x in messages if x.get("executable") and x["profile"]["test"])


def _copy_programs(build: Path, folder: Path) -> None:
    # The conformance runner looks for the library in its own folder.
    programs = {name: build / name for name in ("wnn", "wnn-conformance", "libwebnn.so.0")}
    for name, source in (programs | {"operator-tests": _build_operator_tests()}).items():
        subprocess.run(["strip", "-o", folder / name, source], check=True)


def _version(wnn: Path) -> str:
    commands: list[list[str | Path]] = [[wnn, "--version"], ["git", "describe", "--always", "--dirty"]]
    parts = [subprocess.run(each, cwd=_ROOT, capture_output=True, text=True).stdout for each in commands]
    return ", ".join(part.strip() for part in parts if part) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.kit.pack", description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder, in which `kit` is made anew")
    parser.add_argument("--cache", type=Path, required=True, help="the folder of the benchmark's models")
    parser.add_argument("--cases", default="", help="the folder of the conformance cases, if any")
    options = parser.parse_args()
    if options.cases and not any(Path(options.cases).rglob("*.json")):
        parser.error(f"there are no conformance cases in {options.cases}; set WPT to their folder")
    build = options.build.resolve()
    kit = build / "kit"
    shutil.rmtree(kit, ignore_errors=True)
    for folder in ("bin", "models"):
        (kit / folder).mkdir(parents=True)

    _copy_programs(build, kit / "bin")
    if options.cases:
        shutil.copytree(options.cases, kit / "cases", copy_function=shutil.copyfile)
    shutil.copytree(
        _ROOT / "bench", kit / "bench", ignore=shutil.ignore_patterns("__pycache__", "gpu", "tests")
    )
    for source in ("bench/kit/run", "LICENSE-APACHE", "LICENSE-MIT"):
        shutil.copy(_ROOT / source, kit)
    shutil.copy(_ROOT / "docs/kit.md", kit / "README.md")
    (kit / "VERSION").write_text(_version(build / "wnn"))
    for name in dict.fromkeys(run.model for run in [*plan.BENCHMARKS, *plan.FAST_PATHS.values()]):
        print(f"Seeding {name}", file=sys.stderr)
        pack_model(name, CASES[name].model(options.cache), CASES[name].sizes[0], kit / "models")

    mib = sum(path.stat().st_size for path in kit.rglob("*")) / 2**20
    print(f"{kit} holds {mib:.1f} MiB. Copy it to a machine with a GPU, and start `run` in it.")
    if mib >= _MOST_MIB:
        sys.exit(f"The kit must stay under {_MOST_MIB} MiB.")


if __name__ == "__main__":
    main()
