"""What is compiled: the large models in both types, the benchmark's workloads, and the networks narrowed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import onnx

from bench import large
from bench.workloads import NETWORKS, OFF_TILE, QUANTIZED, SMALL, Workload, model_file

#: The size of each free dimension of a model.
Size = tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class Case:
    name: str
    #: Gives the model's file, which it keeps in the cache folder that it is given.
    model: Callable[[Path], Path]
    #: The full size, then smaller ones for a stub that refuses a tensor of the one before.
    sizes: tuple[Size, ...] = ((),)
    #: The value of `wnn --precision`, if the model is not to run in its own types.
    precision: str | None = None

    def narrowed(self) -> "Case":
        return self if self.precision else replace(self, name=f"{self.name}-float16", precision="float16")


def _benchmarked(workload: Workload) -> Case:
    return Case(workload.name, partial(model_file, workload), (workload.dimensions,))


def _in_both_types(build: Callable[[str], onnx.ModelProto], *sizes: Size) -> list[Case]:
    names = {dtype: f"{build.__name__}-{dtype}" for dtype in ("float16", "float32")}
    workloads = [Workload(name, name, partial(build, dtype)) for dtype, name in names.items()]
    return [Case(each.name, partial(model_file, each), sizes or ((),)) for each in workloads]


_FRAMES = [
    (("w", width), ("h", height)) for width, height in [(1920, 1088), (1280, 720), (960, 544), (640, 368)]
]
_NETWORKS = [_benchmarked(workload) for workload in NETWORKS]

GROUPS = {
    "large": [
        *_in_both_types(large.unet, *_FRAMES),
        *_in_both_types(large.upscaler, *_FRAMES),
        *_in_both_types(large.convolution),
        *_in_both_types(large.product),
        *_in_both_types(large.attention, (("tokens", 4096),), (("tokens", 2048),)),
        *_in_both_types(large.int4_decode),
    ],
    "networks": [
        *_NETWORKS,
        *(_benchmarked(workload) for workload in QUANTIZED),
        *(case.narrowed() for case in _NETWORKS),
    ],
    "small": [_benchmarked(workload) for workload in [*SMALL, *OFF_TILE]],
}

CASES = {case.name: case for group in GROUPS.values() for case in group}


def select(name: str, size: Size = ()) -> list[Case]:
    """The cases of a group, a case, both types of a large model, or an .onnx file at `size`."""
    if name.endswith(".onnx"):
        return [Case(Path(name).stem, lambda _: Path(name), (size,))]
    if name in CASES:
        return [CASES[name]]
    return GROUPS.get(name) or [case for case in GROUPS["large"] if case.name.split("-")[0] == name]
