"""Checks the ResNet-18 example against ONNX Runtime's CPU provider.

Usage: check_demo.py CLASSIFY FOLDER [--matrix-units]

FOLDER holds what demo_files.py fetched. With --matrix-units it runs in float16 on those, which the device
must have.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
from demo_files import FILES
from models import model_path

TOLERANCE = 1e-4
# Ten roundings to float16, of 2**-11 each.
FLOAT16_TOLERANCE = 5e-3
FLOAT16 = ["--device-class", "gpu", "--precision", "float16"]


def check_needs_matrix_units(command: list[str]) -> None:
    """A trusted path counts as in use even if no kernel has it, but a path is checked only if one does."""
    done = subprocess.run([*command, "--fast-paths", "checked"], check=True, capture_output=True, text=True)
    if (
        "matrix units" not in done.stdout
        and "switching off matrix units: a small problem takes" not in done.stderr
    ):
        sys.exit(f"No kernel uses matrix units, or they are wrong:\n{done.stdout}{done.stderr}")


def main(classify: str, folder: Path, matrix_units: bool) -> None:
    command, tolerance = [classify, *(str(folder / name) for name in FILES)], TOLERANCE
    if matrix_units:
        check_needs_matrix_units([*command, *FLOAT16])
        command, tolerance = [*command, *FLOAT16, "--fast-paths", "trusted"], FLOAT16_TOLERANCE
    with tempfile.NamedTemporaryFile() as dump:
        output = subprocess.run([*command, dump.name], check=True, stdout=subprocess.PIPE, text=True).stdout
        record = np.fromfile(dump.name, [("pixels", "u1", (1, 224, 224, 3)), ("logits", "f4", 1000)])[0]
    print(output, end="")

    image = (record["pixels"] / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    session = onnxruntime.InferenceSession(model_path("resnet18", folder), providers=["CPUExecutionProvider"])
    expected = session.run(None, {"input": image.transpose(0, 3, 1, 2).astype(np.float32)})[0][0]
    error = np.abs(record["logits"] - expected).max() / np.abs(expected).max()
    print(f"The logits differ by {error:.1e} of the largest")
    if not error <= tolerance:
        sys.exit(f"That is more than {tolerance}")
    if "cat" not in output.splitlines()[1].replace(",", " ").split():
        sys.exit("The first label is no cat")
    if matrix_units and "matrix units" not in output.splitlines()[-1]:
        sys.exit("Matrix units are not in use")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3:] == ["--matrix-units"])
