"""What is measured: networks, one of them quantised, frames, small workloads, and sizes that fit no tile.

Every engine gets the same ONNX file and the same seeded inputs. The expected outputs come from ONNX
Runtime's CPU provider. All three are kept in a cache folder: NAME.onnx, NAME.in.npz, NAME.expected.npz.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import models
import onnx

from bench import large, synthetic
from bench.files import Files, evaluate, save_arrays
from bench.results import TOLERANCE


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    #: Makes the model. The networks have none: tools/models.py supplies them.
    build: Callable[[], onnx.ModelProto] | None = None
    #: Multiply-adds of the direct algorithm, or pixels, where sizes are compared per operation.
    operations: int = 1
    convolves: bool = False
    #: The sizes that the inputs give to the model's free dimensions.
    dimensions: tuple[tuple[str, int], ...] = ()
    tolerance: float = TOLERANCE


def _matmul(name: str, rows: int, depth: int, columns: int) -> Workload:
    build = partial(synthetic.matmul, rows, depth, columns)
    return Workload(name, f"matmul {rows}x{depth}x{columns}", build, rows * depth * columns)


def _convolution(name: str, channels: int, side: int, depthwise: bool = False) -> Workload:
    groups = channels if depthwise else 1
    title = f"{'depthwise' if depthwise else 'conv'} 3x3, {channels}x{side}x{side}"
    build = partial(synthetic.convolution, channels, side, groups)
    return Workload(name, title, build, 9 * (channels * side) ** 2 // groups, convolves=True)


_MINILM = Workload(
    "minilm", "MiniLM-L6, 128 tokens", dimensions=(("batch_size", 1), ("sequence_length", 128))
)

NETWORKS = [
    Workload("resnet18", "ResNet-18, 224x224", convolves=True),
    Workload("mobilenetv2", "MobileNetV2, 224x224", convolves=True),
    _MINILM,
]

#: Quantised networks, each with its float32 original. Dynamic quantisation makes a whole step of a difference
#: in the last bit, so no two engines agree closely.
QUANTIZED = {replace(_MINILM, name="minilm_quantized", title="MiniLM-L6 in int8", tolerance=0.1): _MINILM}

#: Networks that an engine runs on its frame, at a size that the peers' bindings hold.
FRAMES = [
    Workload("unet", "U-Net, 480x272", partial(large.unet, "float32", 272, 480), convolves=True),
    Workload("upscaler", "upscaler, 480x272", partial(large.upscaler, "float32", 272, 480), convolves=True),
]


def _half_unet(width: int, height: int) -> Workload:
    build, title = partial(large.unet, "float16", height, width), f"U-Net in float16, {width}x{height}"
    return Workload(f"unet{height}", title, build, width * height, tolerance=4e-3)


#: A whole screen, which is computed in bands, and a sixteenth of it.
FULL_SCREEN = {_half_unet(1920, 1088): _half_unet(480, 272)}

_MATMUL = _matmul("matmul512", 512, 512, 512)
_CONVOLUTION = _convolution("conv3x3", 64, 56)

SMALL = [
    _MATMUL,
    _matmul("matmul1024", 1024, 1024, 1024),
    _matmul("matvec", 1, 4096, 4096),
    _CONVOLUTION,
    _convolution("depthwise", 144, 56, depthwise=True),
    Workload("softmax", "softmax 12x128x128", partial(synthetic.softmax, 12, 128, 128)),
    Workload("layernorm", "layer norm 128x384", partial(synthetic.layer_norm, 128, 384)),
    Workload("elementwise", "8 operators on 1M floats", partial(synthetic.elementwise, 1024, 1024)),
    Workload("chain100", "100 operators on 64 floats", partial(synthetic.long_chain, 100, 64)),
]

#: Sizes that fit no tile, each with its round neighbour: just short of it, and just past it.
OFF_TILE = {
    _matmul("matmul509", 509, 509, 509): _MATMUL,
    _matmul("matmul521", 521, 521, 521): _MATMUL,
    _convolution("conv61x53", 61, 53): _CONVOLUTION,
    _convolution("conv67x59", 67, 59): _CONVOLUTION,
}


def model_file(workload: Workload, cache: Path) -> Path:
    """The model of `workload` in `cache`, built or downloaded on first use."""
    if workload.build is None:
        return models.model_path(workload.name, cache)
    path = cache / f"{workload.name}.onnx"
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        partial_path = path.with_suffix(".partial")
        partial_path.write_bytes(workload.build().SerializeToString())
        partial_path.replace(path)
    return path


def prepare(workload: Workload, cache: Path) -> Files:
    """The files of `workload` in `cache`, written on first use."""
    files = Files(*(cache / f"{workload.name}.{suffix}" for suffix in ("onnx", "in.npz", "expected.npz")))
    if all(path.exists() for path in vars(files).values()):
        return files
    model_file(workload, cache)
    if workload.build is None:
        inputs = models.sample_inputs(workload.name)
    else:
        inputs = synthetic.sample_inputs(onnx.load(files.model))
    save_arrays(files.inputs, inputs)
    save_arrays(files.expected, evaluate(files.model.read_bytes(), inputs))
    return files
