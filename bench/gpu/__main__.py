"""Compiles workloads for stub GPUs, and prints what the drivers' compilers made of their kernels.

The figures are static, not timings. The exit status is 1 if a workload did not compile, or if --check found
a target missed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.gpu import capture, cases, report, targets
from bench.gpu.cases import Case
from bench.gpu.compiler import LAUNCHER, Compiler
from bench.gpu.drivers import STUBS
from bench.gpu.results import Row


def dimension(text: str) -> tuple[str, int]:
    name, length = text.rsplit("=", 1)
    return name, int(length)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m bench.gpu", description=__doc__)
    add = parser.add_argument
    choices = ", ".join([*cases.GROUPS, *cases.CASES])
    add("workloads", nargs="*", metavar="WORKLOAD", help=f"an .onnx file, or any of {choices}; default: all")
    add("--stubs", default=",".join(STUBS), help="default: %(default)s")
    add("--kernels", action="store_true", help="also print a line for each kernel")
    add("--code", type=Path, metavar="FOLDER", help="write each kernel's machine code there")
    add("--check", action="store_true", help="judge the targets that concern these workloads and stubs")
    add("--dim", type=dimension, action="append", default=[], metavar="NAME=N", help="for an .onnx file")
    add("--precision", choices=["float16"], help="build every workload with this option of wnn")
    add("--wnn", type=Path, default="build/wnn", help="the program that compiles; default: %(default)s")
    add("--cache", type=Path, default="build/models", help="for models; default: %(default)s")
    return parser


def _choose(parser: argparse.ArgumentParser, options: argparse.Namespace, has_precision: bool) -> list[Case]:
    chosen: dict[str, Case] = {}
    for name in options.workloads or cases.GROUPS:
        if name.endswith(".onnx") and not Path(name).is_file():
            parser.error(f"there is no file {name}")
        selected = cases.select(name, tuple(options.dim))
        if not selected:
            parser.error(f"there is no workload {name!r}; --help lists them")
        if options.precision:
            selected = [case.narrowed() for case in selected]
        usable = [case for case in selected if has_precision or not case.precision]
        if not usable:
            parser.error(f"{options.wnn} has no --precision, which {name} needs")
        chosen |= {case.name: case for case in usable}
    return list(chosen.values())


def _compile(compiler: Compiler, chosen: list[Case], stubs: list[str], cache: Path) -> list[Row]:
    models = [case.model(cache) for case in chosen]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        jobs = [
            pool.submit(compiler.compile, case, model, stub)
            for case, model in zip(chosen, models, strict=True)
            for stub in stubs
        ]
        try:
            return [job.result() for job in jobs]
        finally:
            # Otherwise an interrupt would wait for all the remaining jobs.
            pool.shutdown(cancel_futures=True)


def main() -> int:
    parser = _parser()
    options = parser.parse_intermixed_args()
    stubs = list(dict.fromkeys(options.stubs.split(",")))
    for stub in stubs:
        if stub not in STUBS:
            parser.error(f"there is no stub {stub!r}; choose from {', '.join(STUBS)}")
    wnn = options.wnn.resolve()
    try:
        usage = subprocess.run([wnn, "bench", "--help"], capture_output=True, text=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        parser.error(f"cannot run {wnn}, which `make` builds: {error}")
    chosen = _choose(parser, options, has_precision="--precision" in usage)
    # A stub runs nothing, so every fast path would fail its check there.
    flags = ["--fast-paths=trusted"] if "--fast-paths" in usage else []

    with tempfile.TemporaryDirectory(prefix="gpu-report-") as folder:
        try:
            subprocess.run([LAUNCHER, "fetch"], check=True)
            environment = capture.build_layer(Path(folder))
        except (OSError, subprocess.CalledProcessError) as error:
            parser.exit(2, f"cannot set up the stubs; `make gpu-report` installs what they need: {error}\n")
        compiler = Compiler(wnn, flags, environment, wants_code=options.kernels or bool(options.code))
        rows = _compile(compiler, chosen, stubs, options.cache)

    compiled = [row for row in rows if not row.failure]
    if options.code:
        for row in compiled:
            report.write_code(row, options.code)
    verdicts = targets.verdicts(rows) if options.check else []
    sections = [report.kernels(row) for row in compiled if options.kernels]
    print("\n\n".join(filter(None, [*sections, report.summary(rows), report.verdicts(verdicts)])))
    return int(len(compiled) < len(rows) or not all(verdict.finding.holds for verdict in verdicts))


if __name__ == "__main__":
    sys.exit(main())
