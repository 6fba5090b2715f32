"""The results as Markdown, which also reads well in a terminal."""

from bench.markdown import markdown_table, number
from bench.ncnn_model import PARTS
from bench.results import (
    ENGINES,
    NCNN,
    ORT_WEBGPU,
    ORT_WNN,
    OURS,
    PEERS,
    TOLERANCE,
    Pair,
    Results,
    Row,
    ratio,
)
from bench.targets import Verdict

#: The figures that are compared between engines: their heading, and what turns them into its unit.
FIGURES = {
    "median_ms": ("Median, ms", 1.0),
    "cold_seconds": ("Cold start, s", 1.0),
    "peak_bytes": ("Peak memory, MB", 1e6),
}


def rows_with(results: Results, figure: str) -> list[Row]:
    return [row for row in results.workloads.values() if any(row.figure(name, figure) for name in ENGINES)]


def render(results: Results, verdicts: list[Verdict]) -> str:
    sections = [
        "\n".join(f"- {line}" for line in setting(results)),
        *(_comparison(results, figure) for figure in FIGURES),
        _ours(results),
        _providers(results),
        _pairs(["Off-tile size", "ms", "round neighbour", "ms", "per operation"], results.off_tile),
        _pairs(["Quantised", "ms", "in float32", "ms", "ratio"], results.quantized),
        _pairs(["Full screen", "ms", "small frame", "ms", "per pixel"], results.full_screen),
        _targets(verdicts) if OURS in results.devices() else "",
        "\n".join(f"- {line}" for line in notes(results)),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def setting(results: Results) -> list[str]:
    """The machine, and the version and device of each engine."""
    devices = results.devices().items()
    return [results.machine, *(f"{ENGINES[name]} {results.versions[name]} on {on}" for name, on in devices)]


def notes(results: Results) -> list[str]:
    """What a reader must know to judge the figures."""
    cases: dict[tuple[str, str], list[str]] = {}
    for workload, engine, found in results.measurements():
        remarks = [f"has no figures: {found.failure}"] if found.failure else []
        if engine == NCNN and workload in PARTS and not found.failure:
            remarks.append(f"runs {PARTS[workload][0]}, since pnnx cannot convert the whole model")
        if found.on_host:
            total = sum(found.on_host.values()) + sum(found.on_device.values())
            kinds = ", ".join(f"{count} {kind}" for kind, count in found.on_host.items())
            remarks.append(f"runs {kinds} of its {total} operators on the CPU")
        if found.error > TOLERANCE:
            remarks.append(f"is off by {found.error:.1e} of the largest expected value")
        for remark in remarks:
            cases.setdefault((engine, remark), []).append(workload)
    lines = [f"{', '.join(names)}: {ENGINES[engine]} {remark}" for (engine, remark), names in cases.items()]
    if results.devices():
        checked = f"outputs are within {TOLERANCE:.0e} of ONNX Runtime's CPU provider"
        if results.devices().keys() & PEERS:
            checked += ", and the peers ran every operator on the device"
        lines.append(f"{'Otherwise,' if lines else 'All'} {checked}")
    return lines


def _comparison(results: Results, figure: str) -> str:
    heading, unit = FIGURES[figure]
    rows = rows_with(results, figure)
    engines = [name for name in ENGINES if any(name in row.engines for row in rows)]
    table = [[heading, *(ENGINES[name] for name in engines)]]
    table += [[row.title, *(number(ratio(row.figure(x, figure), unit)) for x in engines)] for row in rows]
    if any(row.advantage(figure) for row in rows):
        _add_column(table, "best peer / ours", [number(row.advantage(figure), "x") for row in rows])
        if figure == "median_ms":
            _add_column(table, "by round", [_spread(row) for row in rows])
    return markdown_table(table)


def _add_column(table: list[list[str]], heading: str, cells: list[str]) -> None:
    for line, cell in zip(table, [heading, *cells], strict=True):
        line.append(cell)


def _spread(row: Row) -> str:
    """The range of the ratio to the faster peer over the rounds, which shows how steady the machine was."""
    if not row.advantage():
        return "-"
    peer = min((name for name in PEERS if row.figure(name)), key=lambda name: row.figure(name) or 0)
    rounds = zip(row.engines[peer].rounds_ms, row.engines[OURS].rounds_ms, strict=True)
    ratios = [theirs / ours for theirs, ours in rounds]
    return f"{number(min(ratios))}-{number(max(ratios))}"


def _ours(results: Results) -> str:
    table = [[ENGINES[OURS], "first run, ms", "first / steady", "scratch, MB", "error"]]
    for row in results.workloads.values():
        if row.figure(OURS):
            found = row.engines[OURS]
            first = [number(found.first_ms), number(row.first_dispatch(), "x")]
            scratch = number(ratio(found.scratch_bytes, 1e6))
            table.append([row.title, *first, scratch, f"{found.error:.1e}"])
    return markdown_table(table)


def _providers(results: Results) -> str:
    table = [["In ONNX Runtime, ms", "our provider", "over our own time", "WebGPU provider", "over ours"]]
    for row in results.workloads.values():
        if ours := row.figure(ORT_WNN):
            theirs = row.figure(ORT_WEBGPU)
            cost, lead = number(row.provider_cost(), "x"), number(ratio(theirs, ours), "x")
            table.append([row.title, number(ours), cost, number(theirs), lead])
    return markdown_table(table)


def _pairs(heading: list[str], pairs: dict[str, Pair]) -> str:
    table = [heading]
    for pair in pairs.values():
        own, neighbour = number(pair.measurement.median_ms), number(pair.neighbour.median_ms)
        table.append([pair.title, own, pair.neighbour_title, neighbour, number(pair.cost, "x")])
    return markdown_table(table)


def _targets(verdicts: list[Verdict]) -> str:
    table = [["Target", "outcome", "misses, or the worst case"]]
    for verdict in verdicts:
        shown = verdict.missed or list(verdict.figures)[:1]
        cases = ", ".join(f"{name} {number(verdict.figures[name], 'x')}" for name in shown)
        table.append([verdict.target, verdict.outcome, cases])
    return markdown_table(table, text_columns=3)
