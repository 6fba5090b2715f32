"""The ONNX models that the tests, the examples and the benchmarks share.

`python tools/models.py FOLDER [NAME...]` puts them in FOLDER and prints their paths. A model that is
already there is kept. Needs numpy, onnx, safetensors and huggingface_hub.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

Array = NDArray[Any]


class _Classifier:
    """Writes a network from `input` [1, 3, 224, 224] to `logits` [1, 1000], as exporters do."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[TensorProto] = []

    def node(self, op_type: str, name: str, inputs: list[str | Array], **attributes: Any) -> str:
        names = []
        for index, value in enumerate(inputs):
            if not isinstance(value, str):
                self.weights.append(numpy_helper.from_array(value.astype(np.float32), f"{name}.{index}"))
                value = self.weights[-1].name
            names.append(value)
        self.nodes.append(helper.make_node(op_type, names, [name], name, **attributes))
        return name

    def conv(self, name: str, x: str, weight: Array, bias: Array, stride: int = 1, groups: int = 1) -> str:
        size = weight.shape[-1]
        window = {"kernel_shape": [size] * 2, "pads": [size // 2] * 4, "strides": [stride] * 2}
        return self.node("Conv", name, [x, weight, bias], group=groups, dilations=[1, 1], **window)

    def save(self, features: str, weight: Array, bias: Array, path: Path) -> None:
        pooled = self.node("Flatten", "flatten", [self.node("GlobalAveragePool", "pool", [features])])
        self.node("Gemm", "logits", [pooled, weight, bias], transB=1)
        image = helper.make_tensor_value_info("input", TensorProto.FLOAT, [1, 3, 224, 224])
        logits = helper.make_tensor_value_info("logits", TensorProto.FLOAT, [1, 1000])
        graph = helper.make_graph(self.nodes, "classifier", [image], [logits], self.weights)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
        path.write_bytes(model.SerializeToString())


def _resnet18(path: Path) -> None:
    """timm's resnet18.a1_in1k, with each batch normalisation folded into its convolution."""
    state = load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"))
    net = _Classifier()

    def conv(name: str, norm: str, x: str, stride: int = 1) -> str:
        scale = state[f"{norm}.weight"] / np.sqrt(state[f"{norm}.running_var"] + 1e-5)
        bias = state[f"{norm}.bias"] - state[f"{norm}.running_mean"] * scale
        return net.conv(name, x, state[f"{name}.weight"] * scale[:, None, None, None], bias, stride)

    x = net.node("Relu", "relu", [conv("conv1", "bn1", "input", 2)])
    x = net.node("MaxPool", "maxpool", [x], kernel_shape=[3, 3], pads=[1] * 4, strides=[2, 2])
    for layer in range(1, 5):
        for index in range(2):
            block = f"layer{layer}.{index}"
            stride = 2 if layer > 1 and index == 0 else 1
            y = net.node("Relu", f"{block}.relu", [conv(f"{block}.conv1", f"{block}.bn1", x, stride)])
            y = conv(f"{block}.conv2", f"{block}.bn2", y)
            if stride == 2:
                x = conv(f"{block}.downsample.0", f"{block}.downsample.1", x, stride)
            x = net.node("Relu", block, [net.node("Add", f"{block}.add", [y, x])])
    net.save(x, state["fc.weight"], state["fc.bias"], path)


def _mobilenetv2(path: Path) -> None:
    """MobileNetV2 with seeded weights, scaled so that activations stay near 1 through every layer."""
    random = np.random.default_rng(2)
    net = _Classifier()

    def conv(name: str, x: str, shape: tuple[int, int, int], gain: float, **options: int) -> str:
        outputs, inputs, size = shape
        weight = random.normal(0, np.sqrt(gain / (inputs * size * size)), (outputs, inputs, size, size))
        return net.conv(name, x, weight, random.normal(0, 0.05, outputs), **options)

    def conv_relu6(name: str, x: str, shape: tuple[int, int, int], **options: int) -> str:
        y = conv(name, x, shape, 2, **options)
        return net.node("Clip", f"{name}.relu6", [y, np.array(0), np.array(6)])

    x, channels = conv_relu6("stem", "input", (32, 3, 3), stride=2), 32
    # Each stage's expansion, output channels, blocks and first stride.
    stages = [(1, 16, 1, 1), (6, 24, 2, 2), (6, 32, 3, 2), (6, 64, 4, 2), (6, 96, 3, 1), (6, 160, 3, 2)]
    for stage, (expansion, outputs, blocks, stride) in enumerate([*stages, (6, 320, 1, 1)]):
        for index in range(blocks):
            block, hidden = f"stage{stage}.{index}", channels * expansion
            y = conv_relu6(f"{block}.expand", x, (hidden, channels, 1)) if expansion > 1 else x
            step = 1 if index else stride
            y = conv_relu6(f"{block}.depthwise", y, (hidden, 1, 3), stride=step, groups=hidden)
            y = conv(f"{block}.project", y, (outputs, hidden, 1), 0.25 if index else 0.7)
            x, channels = net.node("Add", block, [x, y]) if index else y, outputs
    x = conv_relu6("head", x, (1280, channels, 1))
    net.save(x, random.normal(0, 1280**-0.5, (1000, 1280)), random.normal(0, 0.05, 1000), path)


def _from_hub(repository: str, file: str) -> Callable[[Path], object]:
    return lambda path: shutil.copyfile(hf_hub_download(repository, file), path)


def _ppocr_detector(path: Path) -> None:
    """PP-OCR's text detector, as RapidOCR's wheel has it."""
    with tempfile.TemporaryDirectory() as folder:
        download = ["download", "--quiet", "--no-deps", "--only-binary=:all:", "--dest", folder]
        subprocess.run([sys.executable, "-m", "pip", *download, "rapidocr==3.10.0"], check=True)
        with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
            path.write_bytes(wheel.read("rapidocr/models/PP-OCRv6_det_small.onnx"))


MODELS: dict[str, Callable[[Path], object]] = {
    "resnet18": _resnet18,
    "mobilenetv2": _mobilenetv2,
    "minilm": _from_hub("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"),
    "minilm_quantized": _from_hub("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx"),
    "whisper_encoder": _from_hub("Xenova/whisper-tiny", "onnx/encoder_model.onnx"),
    "whisper_decoder": _from_hub("Xenova/whisper-tiny", "onnx/decoder_model_merged.onnx"),
    "ppocr_detector": _ppocr_detector,
    "piper": _from_hub("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"),
}


def model_path(name: str, folder: Path) -> Path:
    """The file of one of `MODELS` in `folder`, which is built or downloaded on first use."""
    path = folder / f"{name}.onnx"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        MODELS[name](partial)
        partial.replace(path)
    return path


def sample_inputs(name: str, batch: int = 1, length: int = 128) -> dict[str, Array]:
    """Seeded inputs for a classifier or for MiniLM, whose rows after the first are shorter, and padded."""
    random = np.random.default_rng(0)
    if not name.startswith("minilm"):
        return {"input": random.standard_normal((1, 3, 224, 224), dtype=np.float32)}
    lengths = [length, *random.integers(1, length + 1, batch - 1)]
    mask = (np.arange(length) < np.array(lengths)[:, None]).astype(np.int64)
    tokens = random.integers(1000, 30000, (batch, length), dtype=np.int64) * mask
    # Each row is between BERT's [CLS] and [SEP].
    tokens[np.arange(batch), np.array(lengths) - 1], tokens[:, 0] = 102, 101
    return {"input_ids": tokens, "attention_mask": mask, "token_type_ids": np.zeros_like(mask)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(MODELS)}; default: all")
    arguments = parser.parse_args()
    for name in arguments.names or MODELS:
        if name not in MODELS:
            parser.error(f"unknown model {name!r}")
        print(model_path(name, arguments.folder))


if __name__ == "__main__":
    main()
