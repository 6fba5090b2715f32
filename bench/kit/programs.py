"""Runs the kit's programs against a deadline."""

import os
import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass

OUT_OF_TIME = "out of time"


class RunError(Exception):
    """A program failed, gave a wrong result, or did not end in time."""


@dataclass(frozen=True)
class Outcome:
    #: None if the program was stopped at the deadline.
    status: int | None
    output: str
    log: str

    def failure(self) -> str | None:
        if self.status is None:
            return OUT_OF_TIME
        if self.status < 0:
            return f"ended by {signal.Signals(-self.status).name}"
        return (self.log.strip().splitlines() or [f"status {self.status}"])[-1] if self.status else None


def run(command: list[object], deadline: float) -> Outcome:
    """`deadline` is a time of `time.monotonic`. The program's children are stopped with it."""
    if time.monotonic() >= deadline:
        return Outcome(None, "", "")
    with subprocess.Popen(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            output, log = process.communicate(timeout=deadline - time.monotonic())
            return Outcome(process.returncode, output, log)
        except subprocess.TimeoutExpired:
            pass
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        return Outcome(None, *process.communicate())


def output_of(command: list[object], deadline: float) -> str:
    outcome = run(command, deadline)
    if failure := outcome.failure():
        raise RunError(failure)
    return outcome.output
