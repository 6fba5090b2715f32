"""Converts a workload for ncnn with pnnx, keeping its weights in float32.

pnnx cannot convert the whole of MiniLM. ncnn therefore runs its encoder alone, on embeddings and an
attention mask computed beforehand, and is spared the work and the memory of the embedding tables.
"""

import importlib.util
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper
from onnx.utils import Extractor

from bench.files import Files, evaluate, save_arrays
from bench.results import Array

#: Models that ncnn runs in part: what the part is called, and the values at which it starts.
PARTS = {"minilm": ("the encoder only", ["/embeddings/LayerNorm/Add_1_output_0", "/Mul_output_0"])}


class ConversionError(Exception):
    pass


def convert(name: str, files: Files) -> Files:
    """ncnn's counterpart of `files`, written beside them on first use. The weights are in NAME.ncnn.bin."""
    stem = files.model.resolve().with_suffix(".ncnn")
    converted = Files(Path(f"{stem}.param"), Path(f"{stem}.in.npz"), files.expected)
    if converted.inputs.exists() and converted.inputs.stat().st_mtime >= files.model.stat().st_mtime:
        return converted
    model, inputs = onnx.load(files.model), dict(np.load(files.inputs))
    if name in PARTS:
        model, inputs = _cut(model, inputs, PARTS[name][1])
    ordered = [inputs[port.name] for port in model.graph.input]
    _pnnx(model, ordered, stem)
    save_arrays(converted.inputs, {f"in{index}": _without_batch(x) for index, x in enumerate(ordered)})
    return converted


def _without_batch(array: Array) -> Array:
    """ncnn's tensors have no batch axis."""
    return array[0] if array.shape[0] == 1 and array.ndim > 1 else array


def _cut(
    model: onnx.ModelProto, inputs: dict[str, Array], starts: list[str]
) -> tuple[onnx.ModelProto, dict[str, Array]]:
    """The part of `model` from the values `starts` onwards, and what they hold for `inputs`."""
    outputs = [port.name for port in model.graph.output]
    model.graph.output.extend(helper.make_empty_tensor_value_info(name) for name in starts)
    values = evaluate(model.SerializeToString(), inputs)
    del model.graph.output[:], model.graph.value_info[:]
    model.graph.value_info.extend(
        helper.make_tensor_value_info(name, TensorProto.FLOAT, value.shape) for name, value in values.items()
    )
    return Extractor(model).extract_model(starts, outputs), {name: values[name] for name in starts}


def _pnnx(model: onnx.ModelProto, inputs: list[Array], stem: Path) -> None:
    # Importing the package would need PyTorch; the program inside it does not.
    package = importlib.util.find_spec("pnnx")
    if package is None or package.origin is None:
        raise ConversionError("pnnx is not installed")
    shapes = ",".join(str(list(array.shape)).replace(" ", "") for array in inputs)
    command = [str(Path(package.origin).with_name("pnnx")), "model.onnx", "fp16=0", f"inputshape={shapes}"]
    command += [f"ncnnparam={stem}.param", f"ncnnbin={stem}.bin"]
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(model, Path(folder, "model.onnx"))
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise ConversionError(f"pnnx ended with status {done.returncode}: {done.stderr[-500:]}")
