"""Times libwebnn and its peers on the seeded models, and checks their results."""

import importlib.util
import json
import sys
from dataclasses import dataclass
from pathlib import Path

from bench.kit import seeded
from bench.kit.plan import Run
from bench.kit.programs import OUT_OF_TIME, RunError, output_of

#: The packages that each peer needs.
PEERS = {
    "PyTorch": ["torch", "onnx"],
    "ORT WebGPU": ["onnxruntime", "onnxruntime_ep_webgpu"],
    "ncnn": ["ncnn", "pnnx", "onnx", "onnxruntime"],
}
_RUNS = 9


@dataclass(frozen=True)
class Timing:
    #: Why there are no figures, if there are none.
    failure: str | None = None
    #: The median run, from inputs in host memory to outputs there.
    run_ms: float | None = None
    #: The same without the copies, by the device's clock, where the engine can tell.
    device_ms: float | None = None
    error: float | None = None
    remark: str = ""

    def is_fault(self) -> bool:
        return self.failure not in (None, OUT_OF_TIME)


def missing_packages(peer: str) -> list[str]:
    return [name for name in PEERS[peer] if importlib.util.find_spec(name) is None]


class Timer:
    def __init__(self, kit: Path, work: Path) -> None:
        self._kit, self._work = kit, work
        self._unpacked: dict[str, tuple[Path, Path]] = {}

    def ours(self, run: Run, options: list[str], deadline: float) -> Timing:
        """Leaves the outputs for the peers to be compared with, if they are right."""
        model = seeded.Model.load(self._kit / "models", run.model)
        if run.model not in self._unpacked:
            self._unpacked[run.model] = model.unpack(self._kit / "models", self._work)
        (file, inputs), outputs, wnn = self._unpacked[run.model], self._outputs(run), self._kit / "bin/wnn"
        # The cache spares the second process the checks of the fast paths.
        arguments = [file, "--input", inputs, "--cache", self._work / "cache", *options]
        arguments += ["--precision", "float16"] if run.narrowed else []
        try:
            output_of([wnn, "run", *arguments, "--output", outputs], deadline)
            error = seeded.relative_error(seeded.samples(outputs), model.expected)
            if error > run.tolerance:
                raise RunError(f"its outputs are off by {error:.1e} of the largest expected value")
            command = [wnn, "bench", *arguments, "--json", "--profile", "--runs", _RUNS]
            report = json.loads(output_of(command, deadline))
        except RunError as failure:
            return Timing(str(failure))
        return Timing(None, report["median_ms"], sum(kernel["ms"] for kernel in report["profile"]), error)

    def peer(self, name: str, run: Run, deadline: float) -> Timing:
        """After `ours` has succeeded on `run`."""
        result, files = self._work / "peer.json", [*self._unpacked[run.model], self._outputs(run)]
        command: list[object] = [sys.executable, "-B", "-m", "bench.kit.peer", name, *files, result]
        try:
            output_of([*command, "float16" if run.narrowed else "declared"], deadline)
        except RunError as failure:
            return Timing(str(failure))
        timing = Timing(**json.loads(result.read_text()))
        # A peer that approximates a function still competes.
        if timing.error is not None and timing.error > max(2 * run.tolerance, 1e-2):
            return Timing(f"its outputs are off by {timing.error:.1e} of the largest expected value")
        return timing

    def _outputs(self, run: Run) -> Path:
        return self._work / f"{run.model}{'.narrowed' if run.narrowed else ''}.out.npz"
