"""Tests and times libwebnn on this machine, and writes report.md and report.json.

The exit status is 1 if libwebnn failed anywhere, and 3 if the tests did not end in time.
"""

import argparse
import json
import platform
import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

from bench.kit import checks, plan, timings
from bench.kit.programs import RunError, output_of
from bench.kit.report import OURS, FastPath, Findings, render

_KIT = Path(__file__).resolve().parent.parent.parent
#: The shares of the time by which each stage must have ended. What one leaves over goes to the next.
_CHECKS, _FAST_PATHS, _END = 0.6, 0.7, 0.97


def _announce(title: str) -> None:
    print(f"{time.strftime('%H:%M:%S')}  {title}", file=sys.stderr)


def _compare_fast_paths(findings: Findings, timer: timings.Timer, deadline: float) -> None:
    for name, run in plan.FAST_PATHS.items():
        _announce(name)
        verdict = findings.of_adapter(f"Fast path {name}:")
        modes = [] if verdict == "unavailable" else ["off", "trusted"]
        sides = [timer.ours(run, ["--device-class", "gpu", "--fast-paths", mode], deadline) for mode in modes]
        findings.fast_paths.append(FastPath(name, verdict, run.title, *sides))


def _benchmark(findings: Findings, timer: timings.Timer, deadline: float) -> None:
    runs, peers = plan.BENCHMARKS, []
    if findings.of_adapter("Kind").startswith("Software"):
        runs = [run for run in runs if not run.needs_gpu]
        findings.notes.append("This is a software driver. The largest workloads are left out.")
    for peer in timings.PEERS:
        if missing := timings.missing_packages(peer):
            findings.notes.append(f"{peer} is left out: Python has no {', '.join(missing)}.")
        else:
            peers.append(peer)
    # Our own figures come first, since the peers take longer to start.
    for run in runs:
        _announce(run.title)
        findings.benchmarks[run.title] = {OURS: timer.ours(run, [], deadline)}
    for run in runs:
        row = findings.benchmarks[run.title]
        for peer in [] if row[OURS].failure else peers:
            _announce(f"{run.title}: {peer}")
            row[peer] = timer.peer(peer, run, deadline)


def main() -> int:
    parser = argparse.ArgumentParser(prog="run", description=__doc__)
    parser.add_argument("--output", type=Path, default=Path(), help="the folder for the report; default: .")
    parser.add_argument("--minutes", type=float, default=8, help="the most to take; default: %(default)s")
    options, start = parser.parse_args(), time.monotonic()
    if not 0 < options.minutes < 1e4:
        parser.error("--minutes must be positive, and less than 10000")

    def deadline(share: float) -> float:
        return start + share * options.minutes * 60

    try:
        options.output.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=options.output).close()
        device = output_of([_KIT / "bin/wnn", "info", "--device-class", "gpu"], deadline(_CHECKS))
    except (OSError, RunError) as error:
        sys.exit(f"cannot start: {error}")
    findings = Findings(f"{(_KIT / 'VERSION').read_text()}{platform.platform()}\n{device}")

    _announce("conformance and traps")
    findings.checks = checks.run_all(_KIT, deadline(_CHECKS))
    with tempfile.TemporaryDirectory() as work:
        timer = timings.Timer(_KIT, Path(work))
        _compare_fast_paths(findings, timer, deadline(_FAST_PATHS))
        _benchmark(findings, timer, deadline(_END))
    findings.notes.append(f"All this took {time.monotonic() - start:.0f} s.")

    text = render(findings)
    print(text)
    (options.output / "report.md").write_text(text, encoding="utf-8")
    (options.output / "report.json").write_text(json.dumps(asdict(findings), indent=1))
    print(f"Wrote report.md and report.json in {options.output.resolve()}")
    return 1 if findings.faults() else 3 if findings.unfinished() else 0


if __name__ == "__main__":
    sys.exit(main())
