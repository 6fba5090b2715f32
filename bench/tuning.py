"""Finds each peer's fastest float32 settings, for each workload, on the device at hand.

No one set is fastest throughout: ONNX Runtime's NCHW layout, for one, halves the time of a lone depthwise
convolution on lavapipe and slows a dense one. Starting from `BASE_SETTINGS`, each change is timed in turns
against the best settings so far, and kept if it is faster and still right. The choice is stored in the cache
folder, by version of the peer and by device.
"""

import json
from contextlib import ExitStack, closing
from importlib.metadata import version
from pathlib import Path
from statistics import median

from bench.engines import EngineError, Peer
from bench.files import Files
from bench.peer import BASE_SETTINGS
from bench.results import NCNN, ORT_CPU, ORT_WEBGPU, Settings
from bench.workloads import Workload

PACKAGES = {ORT_WEBGPU: "onnxruntime-ep-webgpu", NCNN: "ncnn", ORT_CPU: "onnxruntime"}

_CHANGES: dict[str, list[Settings]] = {
    ORT_WEBGPU: [{"enableGraphCapture": "1"}],
    NCNN: [{"subgroup_ops": False}],
}
_CONVOLUTION_CHANGES: dict[str, list[Settings]] = {
    ORT_WEBGPU: [{"preferredLayout": "NCHW"}],
    NCNN: [{"winograd43_convolution": False}, {"winograd_convolution": False}, {"sgemm_convolution": False}],
}
_MOST_ROUNDS, _TURN_SECONDS = 2, 0.1
#: A rival that is this many times slower than the best gets no further round.
_HOPELESS = 1.15


class Tuner:
    def __init__(self, cache: Path, forget: bool) -> None:
        self._file = cache / "settings.json"
        self._stored: dict[str, Settings] = json.loads(self._file.read_text()) if self._file.exists() else {}
        self._forget = forget
        self._devices: dict[str, str] = {}

    def settings(self, name: str, workload: Workload, files: Files) -> Settings:
        base = dict(BASE_SETTINGS.get(name, {}))
        if name != NCNN and workload.dimensions:
            base["dimensions"] = dict(workload.dimensions)
        if name == ORT_CPU:
            return base
        with closing(Peer(name, files, base)) as peer:
            if name not in self._devices:
                peer.start(cold=False)
                self._devices[name] = peer.measurement.device
        key = f"{workload.name}, {name} {version(PACKAGES[name])}, {self._devices[name]}"
        if self._forget or key not in self._stored:
            changes = _CHANGES[name] + (_CONVOLUTION_CHANGES[name] if workload.convolves else [])
            self._stored[key] = _search(name, files, base, changes)
            partial = self._file.with_suffix(".partial")
            partial.write_text(json.dumps(self._stored, indent=1))
            partial.replace(self._file)
        return self._stored[key]


def _search(name: str, files: Files, base: Settings, changes: list[Settings]) -> Settings:
    with ExitStack() as stack:
        best = stack.enter_context(closing(Peer(name, files, base)))
        best.start(cold=False)
        for change in changes:
            rival = stack.enter_context(closing(Peer(name, files, best.measurement.settings | change)))
            if _is_faster(rival, best):
                best, rival = rival, best
            rival.close()
        return best.measurement.settings


def _is_faster(rival: Peer, best: Peer) -> bool:
    ratios = []
    try:
        rival.start(cold=False)
        for _ in range(_MOST_ROUNDS):
            ratios.append(rival.time(_TURN_SECONDS) / best.time(_TURN_SECONDS))
            if min(ratios) > _HOPELESS:
                break
    except EngineError:
        return False
    return median(ratios) < 1
