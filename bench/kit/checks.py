"""Runs the conformance tests and the traps. Nothing is timed here, so they run side by side."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bench.kit import programs


@dataclass(frozen=True)
class Check:
    title: str
    #: The program's own count of its cases, or why it gave none.
    summary: str
    failed: bool
    #: False if it was stopped at the deadline, whether it was slow or hung.
    finished: bool
    #: All that the program printed.
    transcript: str


def run_all(kit: Path, deadline: float) -> list[Check]:
    conformance = [kit / "bin/wnn-conformance", kit / "cases", "--device-class", "gpu"]
    commands: dict[str, list[object]] = {
        "Conformance, with every fast path": [*conformance, "--fast-paths", "trusted"],
        "Conformance, at WebGPU's default limits": [*conformance, "--baseline"],
        "Traps": [kit / "bin/operator-tests", "traps::"],
    }
    absent = []
    if not (kit / "cases").is_dir():
        commands = {"Traps": commands["Traps"]}
        absent = [Check("Conformance", "not run: this kit was made without the cases", False, True, "")]
    with ThreadPoolExecutor(len(commands)) as pool:
        outcomes = pool.map(lambda command: programs.run(command, deadline), commands.values())
        return absent + [judge(title, outcome) for title, outcome in zip(commands, outcomes, strict=True)]


def judge(title: str, outcome: programs.Outcome) -> Check:
    transcript = outcome.output + outcome.log
    counts = re.findall(r"\d+ passed[,;] \d+ failed(?:, \d+ skipped)?", outcome.output)
    if counts:
        return Check(title, counts[-1].replace(";", ","), outcome.status != 0, True, transcript)
    # It was stopped or it crashed, but may have printed failures before that.
    failures = len(re.findall(r"^FAIL |\.\.\. FAILED$", outcome.output, re.MULTILINE))
    summary = f"{outcome.failure() or 'no result'}; {failures} failed until then"
    finished = outcome.status is not None
    return Check(title, summary, failures > 0 or finished, finished, transcript)
