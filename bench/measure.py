"""The method: the same files, the same driver, and turns.

**Time.** A run writes the inputs from host memory, computes in float32, and reads the outputs back. A
machine's speed drifts, so the engines take turns on a workload, in an order that rotates from round to round.
A turn is at least three runs after the first result, and yields their median. The figure is the median of the
rounds. Ratios are against whichever peer is faster on that workload, at the settings that `tuning` found.

**Checks.** Outputs are compared with those of ONNX Runtime's CPU provider. An engine whose outputs are wrong,
or that fell back to the CPU, gets no figures. Operators that a peer leaves on the host are reported.

**Cold start and peak memory**, for the networks, run from a model file to the first result in a new process,
with the driver's shader cache off (on Mesa and NVIDIA; others keep theirs). Memory is the peak resident size,
which includes device memory only on a software driver. Our figures are those of a whole `wnn run` process.
The peers' leave out Python, as `peer` describes, and ncnn's leave out the conversion of its model.

**Our provider** runs the networks in ONNX Runtime, from the library beside `wnn`. It is timed as a peer is,
but with the model's free dimensions left free, and is compared with our own time.

**First dispatch** is the first run after `build`, with the driver's cache off, over the median of the later
runs in that process. For a small workload, it is the median of five processes.

**Off-tile sizes** take turns with their round neighbour, and are compared per multiply-add of the direct
algorithm. A **quantised network** takes turns with its float32 original, and a **full screen** with a small
frame, per pixel.
"""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench import ncnn_model
from bench.engines import Engine, EngineError, Peer, Wnn
from bench.results import NCNN, ORT_WNN, OURS, Measurement, Pair, Row, ratio
from bench.tuning import Tuner
from bench.workloads import NETWORKS, Workload, prepare


@dataclass
class Benchmark:
    wnn: Path
    cache: Path
    tuner: Tuner
    rounds: int
    turn_seconds: float

    def compare(self, workload: Workload, names: list[str]) -> Row:
        """Measures the engines `names` on `workload`."""
        row, engines = Row(workload.title, {}), []
        for name in names:
            if name == ORT_WNN and workload not in NETWORKS:
                continue
            try:
                engines.append(self._engine(name, workload))
                row.engines[name] = engines[-1].measurement
            except (EngineError, ncnn_model.ConversionError) as error:
                row.engines[name] = Measurement(failure=str(error))
        self._interleave(engines, cold=workload in NETWORKS)
        return row

    def pairs(self, neighbours: dict[Workload, Workload]) -> dict[str, Pair]:
        """Measures libwebnn on each workload and on its neighbour."""
        pairs = {}
        for neighbour in dict.fromkeys(neighbours.values()):
            group = [workload for workload in neighbours if neighbours[workload] == neighbour]
            engines = [self._engine(OURS, workload) for workload in [neighbour, *group]]
            self._interleave(engines, cold=False)
            reference, *others = (engine.measurement for engine in engines)
            for workload, found in zip(group, others, strict=True):
                cost = ratio(
                    ratio(found.median_ms, workload.operations),
                    ratio(reference.median_ms, neighbour.operations),
                )
                pairs[workload.name] = Pair(workload.title, neighbour.title, found, reference, cost)
        return pairs

    def _engine(self, name: str, workload: Workload) -> Engine:
        files = prepare(workload, self.cache)
        if name == OURS:
            return Wnn(self.wnn, files, workload.tolerance)
        if name == ORT_WNN:
            return Peer(name, files, {"library": str(self.wnn.with_name("libwebnn_onnxruntime.so"))})
        if name == NCNN:
            files = ncnn_model.convert(workload.name, files)
        return Peer(name, files, self.tuner.settings(name, workload, files))

    def _interleave(self, engines: list[Engine], cold: bool) -> None:
        with ExitStack() as stack:
            for engine in engines:
                stack.enter_context(closing(engine))
                with _recording_failure(engine.measurement):
                    engine.start(cold)
            for number in range(self.rounds if engines else 0):
                first = number % len(engines)
                for engine in engines[first:] + engines[:first]:
                    if not engine.measurement.failure:
                        with _recording_failure(engine.measurement):
                            engine.take_turn(self.turn_seconds)


@contextmanager
def _recording_failure(measurement: Measurement) -> Iterator[None]:
    """An engine that fails loses its figures on this workload, and the others go on."""
    try:
        yield
    except EngineError as error:
        vars(measurement).update(vars(Measurement(failure=str(error), settings=measurement.settings)))
