"""What the kit finds, and the same as Markdown."""

import re
from dataclasses import dataclass, field

from bench.kit.checks import Check
from bench.kit.timings import Timing
from bench.markdown import markdown_table, number

OURS = "libwebnn"


@dataclass(frozen=True)
class FastPath:
    name: str
    #: What the library's own check decided.
    verdict: str
    workload: str
    #: Both are None if the device lacks the path.
    plain: Timing | None = None
    fast: Timing | None = None


@dataclass
class Findings:
    #: The versions, the system, and what `wnn info` prints.
    setting: str
    checks: list[Check] = field(default_factory=list)
    fast_paths: list[FastPath] = field(default_factory=list)
    #: By workload, then by engine.
    benchmarks: dict[str, dict[str, Timing]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def of_adapter(self, heading: str) -> str:
        """What `wnn info` says under `heading` of the adapter in use, which need not be the first."""
        return re.findall(f"{heading} +(.*)", self.setting.partition(" (in use)\n")[2])[0]

    def unfinished(self) -> list[str]:
        return [check.title for check in self.checks if not check.finished]

    def our_timings(self) -> dict[str, Timing]:
        timings = {title: row[OURS] for title, row in self.benchmarks.items()}
        for path in self.fast_paths:
            sides = {f"without {path.name}": path.plain, f"with {path.name}": path.fast}
            timings |= {title: timing for title, timing in sides.items() if timing}
        return timings

    def faults(self) -> list[str]:
        failed = [check.title for check in self.checks if check.failed]
        return failed + [title for title, timing in self.our_timings().items() if timing.is_fault()]


def render(findings: Findings) -> str:
    faults, unfinished = findings.faults(), findings.unfinished()
    checks = [["Check", "Outcome"], *([check.title, check.summary] for check in findings.checks)]
    sections = [
        "# libwebnn on this machine",
        f"**Failed:** {'; '.join(faults)}." if faults else "Nothing that ran has failed.",
        f"**Too slow, or hung:** {'; '.join(unfinished)}. Try more `--minutes`." if unfinished else "",
        f"```\n{findings.setting.strip()}\n```",
        markdown_table(checks, text_columns=2),
        _fast_paths(findings.fast_paths),
        _benchmarks(findings, "Whole run, ms", "run_ms"),
        _benchmarks(findings, "On the device, ms", "device_ms"),
        "\n".join(f"- {line}" for line in _notes(findings)),
        *(
            f"## {each.title}\n\n```\n{each.transcript[-20_000:]}\n```"
            for each in findings.checks
            if each.failed
        ),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def _fast_paths(paths: list[FastPath]) -> str:
    table = [["Fast path", "Its check", "Workload", "plain, ms", "fast, ms", "plain error", "fast error"]]
    for path in paths:
        sides = [side or Timing() for side in (path.plain, path.fast)]
        times = [number(side.device_ms) for side in sides]
        errors = ["-" if side.error is None else f"{side.error:.1e}" for side in sides]
        table.append([path.name, path.verdict, path.workload, *times, *errors])
    return markdown_table(table, text_columns=3)


def _benchmarks(findings: Findings, heading: str, figure: str) -> str:
    figures = {
        title: {engine: getattr(timing, figure) for engine, timing in row.items() if getattr(timing, figure)}
        for title, row in findings.benchmarks.items()
    }
    engines = list(dict.fromkeys(engine for row in figures.values() for engine in row))
    rows = [
        [title, *(number(row.get(engine)) for engine in engines)] for title, row in figures.items() if row
    ]
    return markdown_table([[heading, *engines], *rows])


def _notes(findings: Findings) -> list[str]:
    timings = [(title, OURS, timing) for title, timing in findings.our_timings().items()]
    for title, row in findings.benchmarks.items():
        timings += [(title, engine, timing) for engine, timing in row.items() if engine != OURS]
    cases: dict[str, list[str]] = {}
    for title, engine, timing in timings:
        if remark := f"has no figures: {timing.failure}" if timing.failure else timing.remark:
            cases.setdefault(f"{engine} {remark}", []).append(title)
    return findings.notes + [f"{remark} ({'; '.join(titles)})" for remark, titles in cases.items()]
