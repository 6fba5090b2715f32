"""The project's targets on the stub GPUs, and whether a report meets them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from bench.gpu.results import Row

MIB = 1 << 20
#: "The bulk" of the multiplying. It leaves room for layers too narrow for a matrix, and for epilogues.
MATRIX_SHARE = 0.8
#: Of the bits that a kernel loads from its weights' buffer. It leaves room for scales stored among them.
WIDE_SHARE = 0.75


@dataclass(frozen=True)
class Finding:
    holds: bool
    figure: str


@dataclass(frozen=True)
class Target:
    title: str
    workloads: tuple[str, ...]
    stubs: tuple[str, ...]
    judge: Callable[[Row], Finding]


@dataclass(frozen=True)
class Verdict:
    target: str
    subject: str
    finding: Finding


def _matrix_share(row: Row) -> Finding:
    share = row.matrix_share()
    if share is None:
        return Finding(False, "the model's multiply-adds are unknown")
    return Finding(share >= MATRIX_SHARE, f"{share:.1%}")


def _scratch(most: int, row: Row) -> Finding:
    return Finding(row.scratch_bytes <= most, f"{row.scratch_bytes / MIB:.1f} MiB")


def _dispatches(most: int, row: Row) -> Finding:
    return Finding(len(row.kernels) <= most, str(len(row.kernels)))


def _wide_weight_loads(row: Row) -> Finding:
    """The weights are the largest buffer that any of the kernels binds."""
    loads = max(row.kernels, key=lambda kernel: max(kernel.buffers.values())).largest_buffer_loads()
    if not loads:
        return Finding(False, "no load of the weights was found")
    wide = sum(bits * count for bits, count in loads.items() if bits >= 128)
    share = wide / sum(bits * count for bits, count in loads.items())
    return Finding(share >= WIDE_SHARE, " and ".join(f"{bits}-bit" for bits in sorted(loads, reverse=True)))


_NAVI = ("navi31",)
_DECODE = ("int4_decode-float16", "int4_decode-float32")

TARGETS = [
    Target(
        f"matrix instructions do at least {MATRIX_SHARE:.0%} of the multiplying",
        ("product-float16", "convolution-float16", "attention-float16", "unet-float16"),
        ("navi31", "nv172"),
        _matrix_share,
    ),
    Target("at most 32 MiB of scratch", ("attention-float16",), _NAVI, partial(_scratch, 32 * MIB)),
    Target("at most 460 MiB of scratch", ("unet-float16",), _NAVI, partial(_scratch, 460 * MIB)),
    Target("no scratch", ("convolution-float16",), _NAVI, partial(_scratch, 0)),
    Target("at most 48 dispatches", ("minilm",), _NAVI, partial(_dispatches, 48)),
    Target("at most 120 dispatches", ("minilm_quantized",), _NAVI, partial(_dispatches, 120)),
    Target("1 dispatch", _DECODE, _NAVI, partial(_dispatches, 1)),
    Target("128-bit loads of the weights", _DECODE, _NAVI, _wide_weight_loads),
]


def verdicts(rows: list[Row]) -> list[Verdict]:
    """The verdict on each target that concerns one of `rows`."""
    found = [
        Verdict(target.title, _subject(row), _judge(target, row))
        for target in TARGETS
        for row in rows
        if row.workload in target.workloads and row.stub in target.stubs
    ]
    spills = list(_spills(rows))
    kernels = sum(len(row.kernels) for row in rows)
    return found + (spills or [Verdict("no spills", "all", Finding(True, f"none in {kernels} kernels"))])


def _subject(row: Row) -> str:
    return f"{row.workload} on {row.stub}"


def _judge(target: Target, row: Row) -> Finding:
    if row.failure:
        return Finding(False, "not compiled")
    if row.reduced_size:
        return Finding(False, "not compiled at its full size")
    return target.judge(row)


def _spills(rows: list[Row]) -> Iterator[Verdict]:
    """A miss for each row that spills, or that might."""
    for row in rows:
        shaders = [kernel.shader for kernel in row.kernels]
        spilling = [str(number) for number, shader in enumerate(shaders) if shader.spills or shader.has_stack]
        if row.failure:
            yield Verdict("no spills", _subject(row), Finding(False, "not compiled"))
        elif spilling:
            yield Verdict("no spills", _subject(row), Finding(False, f"in kernel {', '.join(spilling)}"))
