"""The files that every engine gets for a workload."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime

from bench.results import Array


@dataclass(frozen=True)
class Files:
    model: Path
    inputs: Path
    expected: Path


def evaluate(model: bytes, inputs: dict[str, Array]) -> dict[str, Array]:
    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(names, inputs), strict=True))


def save_arrays(path: Path, arrays: dict[str, Array]) -> None:
    """Writes an .npz file that is whole or absent, so that an interrupted run leaves the cache usable."""
    partial_path = path.with_suffix(".partial.npz")
    np.savez(partial_path, allow_pickle=False, **arrays)
    partial_path.replace(path)
