"""Drives each engine in a process of its own, so that none shares threads, memory or a crash with another."""

import json
import os
import subprocess
import sys
import tempfile
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from bench import watch
from bench.files import Files
from bench.peer import FEWEST_RUNS
from bench.results import ORT_CPU, ORT_WNN, PEER_TOLERANCE, TOLERANCE, Measurement, Settings, relative_error

_ROOT = Path(__file__).resolve().parent.parent


class EngineError(Exception):
    """An engine could not run a workload, ran it wrongly, or ran it off the device."""


def _environment(driver_cache: bool) -> dict[str, str]:
    variables = os.environ | {"ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER": "1", "ORT_DISABLE_TELEMETRY": "1"}
    if not driver_cache:
        variables |= {"MESA_SHADER_CACHE_DISABLE": "true", "__GL_SHADER_DISK_CACHE": "0"}
    return variables


def _watched(report: Path | str, *command: object) -> list[str]:
    return [sys.executable, "-I", "-S", watch.__file__, str(report), *map(str, command)]


def _last_line(log: str) -> str:
    return (log.strip().splitlines() or ["it ended without a message"])[-1][:400]


class Engine(ABC):
    """One engine with one workload. Its methods fill in `measurement`, or raise `EngineError`."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self.measurement = Measurement()

    @abstractmethod
    def start(self, cold: bool) -> None:
        """Gets a first result and checks it. With `cold`, measures its cost with the driver cache off."""

    @abstractmethod
    def take_turn(self, seconds: float) -> None:
        """Times runs for about `seconds`, and adds their median as a round."""

    @abstractmethod
    def close(self) -> None: ...

    def _accept(self, error: float, tolerance: float) -> None:
        if error > tolerance:
            raise EngineError(f"its outputs are off by {error:.1e} of the largest expected value")
        self.measurement.error = max(self.measurement.error, error)


class Wnn(Engine):
    """libwebnn through `wnn`. Its cold start and peak memory are those of a whole `wnn run` process."""

    def __init__(self, program: Path, files: Files, tolerance: float) -> None:
        super().__init__(files)
        self._program, self._tolerance = program, tolerance
        self._folder = tempfile.TemporaryDirectory()
        self._report = Path(self._folder.name, "cost")

    def _call(self, driver_cache: bool, verb: str, *options: object) -> str:
        arguments = [verb, self.files.model, "--input", self.files.inputs, *options]
        command = _watched(self._report, self._program, *arguments)
        done = subprocess.run(command, env=_environment(driver_cache), capture_output=True, text=True)
        if done.returncode:
            raise EngineError(_last_line(done.stderr))
        return done.stdout

    def start(self, cold: bool) -> None:
        output = Path(self._folder.name, "outputs.npz")
        self._call(not cold, "run", "--output", output)
        outputs, expected = dict(np.load(output)), dict(np.load(self.files.expected))
        shapes = [{name: array.shape for name, array in arrays.items()} for arrays in (outputs, expected)]
        if shapes[0] != shapes[1]:
            raise EngineError(f"its outputs are {shapes[0]}, not {shapes[1]}")
        self._accept(relative_error([outputs[name] for name in expected], expected), self._tolerance)
        if cold:
            seconds, peak_bytes = self._report.read_text().split()
            self.measurement.cold_seconds, self.measurement.peak_bytes = float(seconds), int(peak_bytes)
        self._first_dispatch(processes=1 if cold else 5)

    def _first_dispatch(self, processes: int) -> None:
        # A driver may put off compiling until the first dispatch, which its cache would hide.
        reports = [self._bench(driver_cache=False, runs=7)]
        # Long runs are steady enough as they are.
        if reports[0]["median_ms"] < 200:
            reports += [self._bench(driver_cache=False, runs=7) for _ in range(processes - 1)]
        reports.sort(key=lambda report: report["first_ms"] / report["median_ms"])
        found, report = self.measurement, reports[len(reports) // 2]
        found.device = f"{report['adapter']}, {report['driver']}"
        found.first_ms, found.after_first_ms = report["first_ms"], report["median_ms"]
        found.scratch_bytes = report["scratch_bytes"]

    def take_turn(self, seconds: float) -> None:
        assert self.measurement.after_first_ms
        runs = max(FEWEST_RUNS, round(seconds * 1e3 / self.measurement.after_first_ms))
        self.measurement.add_round(self._bench(driver_cache=True, runs=runs)["median_ms"])

    def _bench(self, driver_cache: bool, runs: int) -> dict[str, Any]:
        return json.loads(self._call(driver_cache, "bench", "--json", "--runs", runs))

    def close(self) -> None:
        self._folder.cleanup()


class Peer(Engine):
    """A peer in a `bench.peer` process, which stays loaded and sleeps between its turns."""

    def __init__(self, name: str, files: Files, settings: Settings) -> None:
        super().__init__(files)
        self._name = name
        self.measurement.settings = settings
        self._log = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self._process: subprocess.Popen[str] | None = None

    def start(self, cold: bool) -> None:
        found, files = self.measurement, self.files
        arguments = [self._name, files.model, files.inputs, files.expected, json.dumps(found.settings)]
        self._process = subprocess.Popen(
            _watched(os.devnull, sys.executable, "-m", "bench.peer", *arguments),
            cwd=_ROOT,
            env=_environment(not cold),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
        )
        reply = self._reply()
        found.device, found.on_device, found.on_host = reply["device"], reply["on_device"], reply["on_host"]
        if self._name != ORT_CPU and sum(found.on_device.values()) <= sum(found.on_host.values()):
            raise EngineError("it fell back to the CPU")
        if cold:
            found.cold_seconds, found.peak_bytes = reply["seconds"], reply["peak_bytes"]

    def time(self, seconds: float) -> float:
        assert self._process and self._process.stdin
        with suppress(BrokenPipeError):  # The missing reply tells why.
            print(seconds, file=self._process.stdin, flush=True)
        return self._reply()["median_ms"]

    def take_turn(self, seconds: float) -> None:
        self.measurement.add_round(self.time(seconds))

    def _reply(self) -> dict[str, Any]:
        assert self._process and self._process.stdout
        line = self._process.stdout.readline()
        if not line:
            self._process.wait()
            self._log.seek(0)
            raise EngineError(_last_line(self._log.read()))
        reply = json.loads(line)
        self._accept(reply["error"], TOLERANCE if self._name == ORT_WNN else PEER_TOLERANCE)
        return reply

    def close(self) -> None:
        if self._process:
            self._process.communicate()
            self._process = None
        self._log.close()
