"""Measures libwebnn beside ONNX Runtime WebGPU and ncnn Vulkan, with ONNX Runtime on the CPU for scale.

The networks also run in ONNX Runtime on our own provider.

Prints tables, and writes them with results.json and chart.svg to the output folder. All engines use the
Vulkan driver that the environment selects (VK_DRIVER_FILES). The exit status is 1 if libwebnn failed on a
workload, or if nothing could be measured.
"""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
import time
from dataclasses import asdict
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from bench import chart, report, targets
from bench.measure import Benchmark
from bench.results import ENGINES, ORT_WNN, OURS, Results
from bench.tuning import PACKAGES, Tuner
from bench.workloads import FRAMES, FULL_SCREEN, NETWORKS, OFF_TILE, QUANTIZED, SMALL, Workload

_GROUPS = {
    "networks": NETWORKS,
    "frames": FRAMES,
    "small": SMALL,
    "off-tile": list(OFF_TILE),
    "quantized": list(QUANTIZED),
    "full-screen": list(FULL_SCREEN),
}
_CHOICES = _GROUPS | {workload.name: [workload] for group in _GROUPS.values() for workload in group}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help=f"any of {', '.join(_CHOICES)}; default: all")
    add("--engines", default=",".join(ENGINES), help="default: %(default)s")
    add("--wnn", type=Path, default="build/wnn", help="the program to measure; default: %(default)s")
    add("--cache", type=Path, default="build/models", help="for models and settings; default: %(default)s")
    add("--output", type=Path, default="build/bench", help="for the results; default: %(default)s")
    add("--rounds", type=int, default=5, help="default: %(default)s")
    add("--seconds", type=float, default=0.25, help="of each engine's turn in a round; default: %(default)s")
    add("--retune", action="store_true", help="search for the peers' fastest settings again")
    add("--strict", action="store_true", help="also exit with 1 if a target is missed")
    return parser


def _machine() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return f"{model[1] if model else platform.machine()}, {cores} cores, {platform.system()}"


def _version(engine: str, wnn: Path) -> str:
    if engine not in (OURS, ORT_WNN):
        return version(PACKAGES[engine])
    return subprocess.run([wnn, "--version"], capture_output=True, text=True, check=True).stdout.split()[-1]


def _measure(benchmark: Benchmark, workloads: list[Workload], results: Results) -> None:
    start, engines = time.perf_counter(), list(results.versions)

    def announce(title: str) -> None:
        print(f"{time.perf_counter() - start:4.0f} s  {title}", file=sys.stderr)

    for workload in workloads:
        if workload not in OFF_TILE | QUANTIZED | FULL_SCREEN:
            announce(workload.title)
            results.workloads[workload.name] = benchmark.compare(workload, engines)
    for title, neighbours, pairs in [
        ("off-tile sizes", OFF_TILE, results.off_tile),
        ("quantised networks", QUANTIZED, results.quantized),
        ("a full screen", FULL_SCREEN, results.full_screen),
    ]:
        chosen = {workload: neighbours[workload] for workload in workloads if workload in neighbours}
        if OURS in engines and chosen:
            announce(title)
            pairs |= benchmark.pairs(chosen)
    announce("done\n")


def main() -> int:
    parser = _parser()
    options = parser.parse_intermixed_args()
    names, engines = options.workloads or list(_GROUPS), options.engines.split(",")
    for kind, chosen, known in [("workload", names, [*_CHOICES]), ("engine", engines, [*ENGINES])]:
        for name in chosen:
            if name not in known:
                parser.error(f"there is no {kind} {name!r}; choose from {', '.join(known)}")
    if options.rounds < 1 or not 0 < options.seconds < float("inf"):
        parser.error("--rounds and --seconds must be positive")
    wnn, cache = options.wnn.resolve(), options.cache.resolve()
    try:
        results = Results(_machine(), {name: _version(name, wnn) for name in ENGINES if name in engines})
    except PackageNotFoundError as error:
        parser.error(f"{error.name} is not installed; `make bench` installs the peers")
    except (OSError, subprocess.CalledProcessError) as error:
        parser.error(f"cannot run {wnn}, which `make` builds: {error}")
    options.output.mkdir(parents=True, exist_ok=True)

    benchmark = Benchmark(wnn, cache, Tuner(cache, options.retune), options.rounds, options.seconds)
    workloads = dict.fromkeys(workload for name in names for workload in _CHOICES[name])
    _measure(benchmark, list(workloads), results)

    verdicts = targets.verdicts(results)
    tables = report.render(results, verdicts)
    data = json.dumps(asdict(results) | {"targets": [asdict(verdict) for verdict in verdicts]}, indent=1)
    for name, text in [("results.md", tables), ("results.json", data), ("chart.svg", chart.render(results))]:
        (options.output / name).write_text(text)
    print(f"{tables}\nWrote results.md, results.json and chart.svg in {options.output}")

    failed = any(engine == OURS and found.failure for _, engine, found in results.measurements())
    missed = options.strict and any(verdict.missed for verdict in verdicts)
    return int(failed or missed or not results.devices())


if __name__ == "__main__":
    sys.exit(main())
