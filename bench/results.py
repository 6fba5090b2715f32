"""What a run of the benchmark finds. The JSON output is these classes, field by field."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Settings = dict[str, Any]

OURS, ORT_WEBGPU, NCNN, ORT_CPU = "wnn", "ort-webgpu", "ncnn", "ort-cpu"
#: libwebnn as ONNX Runtime's execution provider.
ORT_WNN = "ort-wnn"
PEERS = (ORT_WEBGPU, NCNN)
ENGINES = {
    OURS: "libwebnn",
    ORT_WNN: "ORT libwebnn",
    ORT_WEBGPU: "ORT WebGPU",
    NCNN: "ncnn Vulkan",
    ORT_CPU: "ORT CPU",
}

#: The largest difference from the expected outputs, as a share of their largest magnitude.
TOLERANCE = 1e-4
#: A peer that approximates a function still competes, and the report says by how much it is off.
PEER_TOLERANCE = 1e-2


@dataclass
class Measurement:
    """One engine on one workload."""

    #: Why there are no figures, if there are none.
    failure: str | None = None
    device: str = ""
    settings: Settings = field(default_factory=dict)
    #: The median of each round, and the median of those.
    rounds_ms: list[float] = field(default_factory=list)
    median_ms: float | None = None
    error: float = 0.0
    #: Counts of a peer's operators, by type.
    on_device: dict[str, int] = field(default_factory=dict)
    on_host: dict[str, int] = field(default_factory=dict)
    cold_seconds: float | None = None
    peak_bytes: int | None = None
    #: The first dispatch after `build`, and the median of the later ones in that process.
    first_ms: float | None = None
    after_first_ms: float | None = None
    scratch_bytes: int | None = None

    def add_round(self, median_ms: float) -> None:
        self.rounds_ms.append(median_ms)
        self.median_ms = median(self.rounds_ms)


@dataclass
class Row:
    """Every chosen engine on one workload."""

    title: str
    engines: dict[str, Measurement]

    def figure(self, engine: str, name: str = "median_ms") -> float | None:
        return getattr(self.engines.get(engine), name, None)

    def advantage(self, name: str = "median_ms") -> float | None:
        """The better peer's figure over ours: above 1, we are ahead."""
        figures = [self.figure(peer, name) for peer in PEERS]
        return ratio(min(filter(None, figures), default=None), self.figure(OURS, name))

    def provider_cost(self) -> float | None:
        """Our time within ONNX Runtime, over our own."""
        return ratio(self.figure(ORT_WNN), self.figure(OURS))

    def first_dispatch(self) -> float | None:
        return ratio(self.figure(OURS, "first_ms"), self.figure(OURS, "after_first_ms"))


@dataclass
class Pair:
    """A workload and its neighbour, timed in turns: two sizes, or int8 and float32."""

    title: str
    neighbour_title: str
    measurement: Measurement
    neighbour: Measurement
    #: Time per multiply-add, over the neighbour's.
    cost: float | None


@dataclass
class Results:
    machine: str
    versions: dict[str, str]
    workloads: dict[str, Row] = field(default_factory=dict)
    off_tile: dict[str, Pair] = field(default_factory=dict)
    quantized: dict[str, Pair] = field(default_factory=dict)
    full_screen: dict[str, Pair] = field(default_factory=dict)

    def pairs(self) -> dict[str, Pair]:
        return self.off_tile | self.quantized | self.full_screen

    def measurements(self) -> list[tuple[str, str, Measurement]]:
        """Each with the names of its workload and its engine."""
        found = [(name, *entry) for name, row in self.workloads.items() for entry in row.engines.items()]
        return found + [(name, OURS, pair.measurement) for name, pair in self.pairs().items()]

    def devices(self) -> dict[str, str]:
        return {engine: found.device for _, engine, found in self.measurements() if found.device}


def ratio(numerator: float | None, denominator: float | None) -> float | None:
    return numerator / denominator if numerator is not None and denominator else None


def relative_error(outputs: Sequence[Array], expected: Mapping[str, Array]) -> float:
    """The worst error of `outputs`, in the sense of `TOLERANCE`. Infinite for a wrong size or a NaN."""
    if [output.size for output in outputs] != [array.size for array in expected.values()]:
        return math.inf
    errors = [
        np.abs(output.reshape(array.shape) - array).max() / np.abs(array).max()
        for output, array in zip(outputs, expected.values(), strict=True)
    ]
    return math.inf if np.isnan(errors).any() else float(max(errors))
