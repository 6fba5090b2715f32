"""The figures as Markdown tables, and the machine code as files."""

from collections import Counter
from pathlib import Path

from bench.gpu.results import Row, Shader
from bench.gpu.targets import MIB, Verdict
from bench.markdown import markdown_table


def summary(rows: list[Row]) -> str:
    """A line for each workload and stub, after the drivers and before what a reader must know."""
    drivers = {row.stub: row.driver for row in rows if row.driver}
    table = [["Workload", "stub", "dispatches", "workgroups", "registers", "spills"]]
    table[0] += ["matrix instructions", "their share", "scratch, MiB"]
    notes = ["These figures are static: they come from compilers, and no kernel ran"]
    for row in rows:
        if row.failure:
            notes.append(f"{row.workload} failed on {row.stub}: {row.failure}")
            continue
        if row.reduced_size:
            size = ", ".join(f"{name}={length}" for name, length in row.reduced_size)
            notes.append(
                f"{row.workload} on {row.stub} has {size}: a tensor of the full size is over the limit"
            )
        shaders = row.shaders()
        table.append(
            [
                row.workload,
                row.stub,
                str(len(row.kernels)),
                str(sum(kernel.workgroups for kernel in row.kernels)),
                str(max(shader.registers for shader in shaders)),
                _spills(shaders),
                str(sum(shader.matrix_instructions() for shader in shaders)),
                _percent(row.matrix_share()),
                f"{row.scratch_bytes / MIB:.2f}",
            ]
        )
    sections = [
        _list([f"{stub}: {name}" for stub, name in drivers.items()]),
        markdown_table(table, 2),
        _list(notes),
    ]
    return "\n\n".join(filter(None, sections))


def kernels(row: Row) -> str:
    table = [["Kernel", "workgroups", "registers", "spills", "matrix", "multiplying"]]
    table[0] += ["loads", "of the largest buffer", "operators"]
    for number, kernel in enumerate(row.kernels):
        shader = kernel.shader
        table.append(
            [
                str(number),
                f"{kernel.workgroups} x {kernel.workgroup_size}",
                str(shader.registers),
                _spills([shader]),
                str(shader.matrix_instructions()),
                _percent(shader.density()),
                _loads(shader.loads),
                _loads(kernel.largest_buffer_loads()),
                # The nodes' names can fill lines, so only the files of machine code have them.
                ", ".join(operator.partition(" [")[0] for operator in kernel.operators),
            ]
        )
    return f"{row.workload} on {row.stub}\n\n{markdown_table(table, len(table[0]))}"


def verdicts(found: list[Verdict]) -> str:
    table = [["Target", "workload", "outcome", "figure"]]
    for verdict in found:
        outcome = "pass" if verdict.finding.holds else "miss"
        table.append([verdict.target, verdict.subject, outcome, verdict.finding.figure])
    return markdown_table(table, 4)


def write_code(row: Row, folder: Path) -> None:
    """Writes `WORKLOAD/STUB/KERNEL.s`, in place of the files of an earlier run."""
    folder = folder / row.workload / row.stub
    folder.mkdir(parents=True, exist_ok=True)
    for stale in folder.glob("[0-9]*.s"):
        stale.unlink()
    for number, kernel in enumerate(row.kernels):
        heading = [*kernel.operators, f"{kernel.workgroups} workgroups of {kernel.workgroup_size}"]
        for binding, size in kernel.buffers.items():
            loads = kernel.shader.loads_by_binding.get(binding)
            heading.append(f"binding {binding}: {size} bytes" + (f", loads {_loads(loads)}" if loads else ""))
        (folder / f"{number}.s").write_text("".join(f"; {line}\n" for line in heading) + kernel.shader.code)


def _spills(shaders: list[Shader]) -> str:
    text = str(sum(shader.spills for shader in shaders))
    if any(shader.has_stack and not shader.spills for shader in shaders):
        text += ", stack"
    moved = sum(shader.register_spills for shader in shaders)
    return f"{text} ({moved})" if moved else text


def _loads(loads: Counter[int]) -> str:
    return " ".join(f"{loads[bits]}x{bits}" for bits in sorted(loads, reverse=True)) or "-"


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def _list(lines: list[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)
