"""Shows which generated shaders differ between a commit and the working tree, or another commit.

Both sides compile the benchmark's workloads with `wnn info`, for the Vulkan driver that the environment
selects. The exit status is 1 if a kernel differs, so a refactoring can show that it changed none.
"""

import argparse
import difflib
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from bench.files import Files  # noqa: E402
from bench.workloads import NETWORKS, OFF_TILE, SMALL, prepare  # noqa: E402


@dataclass(frozen=True)
class Kernel:
    operators: str
    source: str


def build(commit: str | None, folder: Path) -> Path:
    """Builds `wnn` from `commit`, or from the working tree. A commit's program is kept in `folder`."""
    cargo = ["cargo", "build", "--quiet", "--locked", "--bin", "wnn"]
    if commit is None:
        subprocess.run([*cargo, "--target-dir", ROOT / "target"], cwd=ROOT, check=True)
        return ROOT / "target/debug/wnn"
    name = subprocess.check_output(["git", "rev-parse", "--verify", commit], cwd=ROOT, text=True).strip()
    program, source = folder / f"wnn-{name}", folder / "source"
    if not program.exists():
        shutil.rmtree(source, ignore_errors=True)
        source.mkdir(parents=True)
        archive = subprocess.check_output(["git", "archive", name], cwd=ROOT)
        # With -m the files are new to Cargo, which reuses only the dependencies.
        subprocess.run(["tar", "-xm", "-C", source], input=archive, check=True)
        subprocess.run([*cargo, "--target-dir", folder / "target"], cwd=source, check=True)
        shutil.copy(folder / "target/debug/wnn", program)
    return program


def kernels(info: list[str], files: Files, folder: Path) -> list[Kernel]:
    """The kernels of one dispatch, in order, as the command `info` lists them."""
    shutil.rmtree(folder, ignore_errors=True)
    command = [*info, str(files.model), "--input", str(files.inputs), "--wgsl", str(folder)]
    rows = re.findall(r"^ +\d+ +(\d+) +[\d.]+% *(.*)$", subprocess.check_output(command, text=True), re.M)
    return [Kernel(operators, (folder / f"{shader}.wgsl").read_text()) for shader, operators in rows]


def compare(before: list[Kernel], after: list[Kernel]) -> tuple[list[str], str]:
    """A line for each kernel that differs, and a unified diff. Kernels are paired by their operators."""
    old_names, new_names = ([kernel.operators for kernel in side] for side in (before, after))
    matcher = difflib.SequenceMatcher(None, old_names, new_names, autojunk=False)
    lines, diff = [], ""
    for tag, i, i_end, j, j_end in matcher.get_opcodes():
        if tag != "equal":
            lines += [f"gone     {kernel.operators}" for kernel in before[i:i_end]]
            lines += [f"new      {kernel.operators}" for kernel in after[j:j_end]]
            continue
        for old, new in zip(before[i:i_end], after[j:j_end], strict=True):
            if old != new:
                lines.append(f"changed  {new.operators}")
                texts = [kernel.source.splitlines(keepends=True) for kernel in (old, new)]
                diff += "".join(difflib.unified_diff(texts[0], texts[1], old.operators, new.operators))
    return lines, diff


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", help="a commit")
    parser.add_argument("after", nargs="?", help="a commit; default: the working tree")
    parser.add_argument("--launcher", default="", help="a command that runs wnn, such as a stub GPU's")
    parser.add_argument("--options", default="", help="for wnn info, as in --options=--baseline")
    parser.add_argument("--cache", type=Path, default=ROOT / "build/models", help="for the models")
    parser.add_argument("--output", type=Path, default=ROOT / "build/shader-diff", help="for the diffs")
    arguments = parser.parse_args()
    output = arguments.output.resolve()
    output.mkdir(parents=True, exist_ok=True)

    launcher, options = shlex.split(arguments.launcher), shlex.split(arguments.options)
    programs = [build(commit, output) for commit in (arguments.before, arguments.after)]
    commands = [[*launcher, str(program), "info", *options] for program in programs]
    differs = False
    for workload in [*NETWORKS, *SMALL, *OFF_TILE]:
        files = prepare(workload, arguments.cache)
        before, after = (kernels(command, files, output / "shaders") for command in commands)
        lines, diff = compare(before, after)
        (output / f"{workload.name}.diff").write_text(diff)
        print(f"{workload.name}: {len(before)} and {len(after)} kernels, {len(lines)} differences")
        print("".join(f"    {line[:106]}\n" for line in lines), end="")
        differs |= bool(lines)
    if differs:
        print(f"The changed lines are in {output}/WORKLOAD.diff")
    return int(differs)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        print(f"shader_diff.py: {error}", file=sys.stderr)
        sys.exit(2)
