"""The project's performance targets, and whether a run meets them.

They are set for lavapipe of Mesa 26, and are applied to any other driver too, except Mesa 22. ONNX Runtime's
WebGPU provider refuses that one, and its only target is to be ahead of ncnn on the networks. The target for
scratch memory needs no device, and the compiler's tests hold it.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from statistics import geometric_mean

from bench.results import OURS, PEERS, Results, Row
from bench.workloads import FULL_SCREEN, NETWORKS, OFF_TILE, QUANTIZED, SMALL, Workload

Figures = Mapping[str, float | None]


@dataclass
class Verdict:
    target: str
    #: "pass", "miss", "incomplete" (what was measured passes) or "not measured".
    outcome: str
    #: By workload, worst first.
    figures: dict[str, float]
    missed: list[str]


def verdicts(results: Results) -> list[Verdict]:
    def each(workloads: Iterable[Workload], figure: Callable[[Row], float | None]) -> Figures:
        rows = {workload.name: results.workloads.get(workload.name) for workload in workloads}
        return {name: figure(row) if row else None for name, row in rows.items()}

    networks, small = each(NETWORKS, Row.advantage), each(SMALL, Row.advantage)
    if "Mesa 22." in results.devices().get(OURS, ""):
        return [_judge("networks on Mesa 22: ahead of ncnn", networks, least=1)]

    def against_peers(target: str, figures: Figures, least: float, workloads: list[Workload]) -> Verdict:
        verdict = _judge(target, figures, least)
        # The peer that has no figure might have been the faster one.
        both = each(workloads, lambda row: all(row.figure(peer) for peer in PEERS))
        if verdict.outcome == "pass" and not all(both.values()):
            verdict.outcome = "incomplete"
        return verdict

    speedups = [figure for figure in small.values() if figure]
    mean = geometric_mean(speedups) if len(speedups) == len(small) else None
    cold = each(NETWORKS, lambda row: row.advantage("cold_seconds"))
    memory = each(NETWORKS, lambda row: row.advantage("peak_bytes"))
    costs = {name: pair.cost for name, pair in results.pairs().items()}
    off_tile = {workload.name: costs.get(workload.name) for workload in OFF_TILE}
    quantized = {workload.name: costs.get(workload.name) for workload in QUANTIZED}
    full_screen = {workload.name: costs.get(workload.name) for workload in FULL_SCREEN}
    minilm = [workload for workload in NETWORKS if workload.name == "minilm"]
    return [
        against_peers("networks: each at least 3x", networks, 3, NETWORKS),
        against_peers("MiniLM: at least 4x", each(minilm, Row.advantage), 4, minilm),
        _judge("in ONNX Runtime: at most 1.15x our own time", each(NETWORKS, Row.provider_cost), most=1.15),
        _judge("quantised: no slower than float32", quantized, most=1),
        against_peers("small workloads: each at least 1.2x", small, 1.2, SMALL),
        against_peers("small workloads: geometric mean at least 2x", {"mean": mean}, 2, SMALL),
        against_peers("cold start: no slower (peer / ours)", cold, 1, NETWORKS),
        _judge("first dispatch: at most 2x a steady one", each(NETWORKS + SMALL, Row.first_dispatch), most=2),
        against_peers("peak memory: no higher (peer / ours)", memory, 1, NETWORKS),
        _judge("off-tile sizes: at most 1.5x per operation", off_tile, most=1.5),
        _judge("full screen: at most 1.3x per pixel", full_screen, most=1.3),
    ]


def _judge(target: str, figures: Figures, least: float = 0, most: float = math.inf) -> Verdict:
    measured = [(name, figure) for name, figure in figures.items() if figure is not None]
    measured.sort(key=lambda entry: entry[1], reverse=most < math.inf)
    missed = [name for name, figure in measured if not least <= figure <= most]
    if missed:
        outcome = "miss"
    elif len(measured) == len(figures):
        outcome = "pass"
    else:
        outcome = "incomplete" if measured else "not measured"
    return Verdict(target, outcome, dict(measured), missed)
