"""Fetches the files of the ResNet-18 example, once: `python3 tools/demo_files.py FOLDER`.

- resnet18.safetensors: timm/resnet18.a1_in1k, by Ross Wightman (Apache-2.0).
- imagenet-labels.txt: from the configuration of microsoft/resnet-50.
- chelsea.png: Chelsea the cat, by Stefan van der Walt (CC0), from scikit-image's wheel.

It needs only the standard library and pip.
"""

import json
import os
import subprocess
import sys
import tempfile
import urllib.request
import zipfile
from collections.abc import Callable
from pathlib import Path


def from_hub(repository: str, name: str) -> bytes:
    url = f"{os.environ.get('HF_ENDPOINT', 'https://huggingface.co')}/{repository}/resolve/main/{name}"
    data = bytearray()
    with urllib.request.urlopen(url, timeout=120) as response:
        total = int(response.headers.get("Content-Length", 0))
        while chunk := response.read(1 << 21):
            data += chunk
            bar = "#" * (40 * len(data) // max(total, len(data)))
            print(f"\r[{bar:40}] {len(data) / 1e6:.1f} MB", end="", file=sys.stderr, flush=True)
    print(file=sys.stderr)
    if len(data) < total:
        raise OSError(f"{url} ended after {len(data)} of {total} bytes")
    return bytes(data)


def labels() -> bytes:
    names = json.loads(from_hub("microsoft/resnet-50", "config.json"))["id2label"]
    return "".join(f"{names[str(index)]}\n" for index in range(len(names))).encode()


def photo() -> bytes:
    # The wheel is only unpacked, so the same one serves every machine.
    wheel = ["scikit-image==0.26.0", "--platform=manylinux_2_28_x86_64", "--python-version=3.11", "--no-deps"]
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--quiet"]
        subprocess.run([*pip, "download", *wheel, "--dest", folder], check=True)
        with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as archive:
            return archive.read("skimage/data/chelsea.png")


FILES: dict[str, Callable[[], bytes]] = {
    "resnet18.safetensors": lambda: from_hub("timm/resnet18.a1_in1k", "model.safetensors"),
    "imagenet-labels.txt": labels,
    "chelsea.png": photo,
}


def fetch(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, download in FILES.items():
        path = folder / name
        if path.exists():
            continue
        print(f"Downloading {path}", file=sys.stderr)
        partial = folder / f"{name}.partial"
        try:
            partial.write_bytes(download())
        except (OSError, subprocess.CalledProcessError) as error:
            sys.exit(f"{name} could not be downloaded: {error}")
        partial.replace(path)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    fetch(Path(sys.argv[1]))
