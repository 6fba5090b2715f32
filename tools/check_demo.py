"""Checks the ResNet-18 example against ONNX Runtime's CPU provider: `check_demo.py CLASSIFY FOLDER`.

FOLDER holds what demo_files.py fetched.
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


def main(classify: str, folder: Path) -> None:
    with tempfile.NamedTemporaryFile() as dump:
        command = [classify, *(str(folder / name) for name in FILES), dump.name]
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        record = np.fromfile(dump.name, [("pixels", "u1", (1, 224, 224, 3)), ("logits", "f4", 1000)])[0]
    print(output, end="")

    image = (record["pixels"] / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    session = onnxruntime.InferenceSession(model_path("resnet18", folder), providers=["CPUExecutionProvider"])
    expected = session.run(None, {"input": image.transpose(0, 3, 1, 2).astype(np.float32)})[0][0]
    error = np.abs(record["logits"] - expected).max() / np.abs(expected).max()
    print(f"The logits differ by {error:.1e} of the largest")
    if not error <= TOLERANCE:
        sys.exit(f"That is more than {TOLERANCE}")
    if "cat" not in output.splitlines()[1].replace(",", " ").split():
        sys.exit("The first label is no cat")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
