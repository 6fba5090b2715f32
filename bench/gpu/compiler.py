"""Has `wnn` build a model on a stub, and matches the graph's kernels with the driver's pipelines."""

import json
import math
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from google.protobuf.message import DecodeError
from onnx.shape_inference import InferenceError

from bench.gpu import capture, shapes
from bench.gpu.cases import Case, Size
from bench.gpu.drivers import STUBS, honeykrisp
from bench.gpu.results import Kernel, Row

LAUNCHER = Path(__file__).resolve().parents[2] / "tools" / "stub-gpu.sh"

_TIMEOUT_SECONDS = 300
#: An input with more elements is given as a file of zeros, which is faster than `wnn`'s random numbers.
_LARGE_INPUT = 1 << 20


class Failure(Exception):
    """A model gave no figures on a stub."""


@dataclass(frozen=True)
class Compiler:
    wnn: Path
    #: Passed to every `wnn bench`.
    flags: list[str]
    #: What loads the capture layer.
    environment: dict[str, str]
    #: Whether to get machine code even where that slows the driver down.
    wants_code: bool

    def compile(self, case: Case, model: Path, stub: str) -> Row:
        """The figures at the first of the case's sizes whose tensors fit the stub."""
        for size in case.sizes:
            try:
                row = self._compile_at(case, model, size, stub)
            except Failure as error:
                row = Row(case.name, stub, failure=str(error))
            if "maxTensorByteLength" not in (row.failure or ""):
                break
        row.reduced_size = () if size == case.sizes[0] else size
        return row

    def _compile_at(self, case: Case, model: Path, size: Size, stub: str) -> Row:
        try:
            found = shapes.read(model, size)
        except (DecodeError, InferenceError) as error:
            raise Failure(f"cannot read {model}: {error}") from None
        with tempfile.TemporaryDirectory(prefix="gpu-report-") as name:
            folder = Path(name)
            trace = folder / "trace.json"
            arguments = ["bench", str(model), "--json", "--runs=1", f"--trace={trace}", *self.flags]
            arguments += [f"--dim={dimension}={length}" for dimension, length in size]
            arguments += [f"--precision={case.precision}"] if case.precision else []
            summary = json.loads(self._run(stub, arguments + _large_inputs(found, folder), folder))
            steps = [event["args"] for event in json.loads(trace.read_text())["traceEvents"]]
            kernels = match_kernels(steps, capture.read_dispatches(folder), stub)
        driver = f"{summary['adapter'].strip()}, {summary['driver']}"
        return Row(case.name, stub, driver, (), kernels, summary["scratch_bytes"], found.products)

    def _run(self, stub: str, arguments: list[str], folder: Path) -> str:
        # Huge pages halve the time that large tensors spend in page faults.
        environment = self.environment | {
            "WNN_CAPTURE": str(folder),
            "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
        }
        if self.wants_code and stub == "apple":
            environment |= honeykrisp.PRINT_CODE
        try:
            result = subprocess.run(
                [LAUNCHER, stub, self.wnn, *arguments],
                env=os.environ | environment,
                capture_output=True,
                text=True,
                timeout=_TIMEOUT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise Failure(f"wnn took more than {_TIMEOUT_SECONDS} s") from None
        if result.returncode:
            # The stub of the Adreno complains of queries that it does not know, to no effect.
            lines = [line.strip() for line in result.stderr.splitlines() if "DRM_IOCTL_MSM" not in line]
            raise Failure(f"wnn ended with status {result.returncode}: {' '.join(lines)}")
        return result.stdout


def _large_inputs(found: shapes.Shapes, folder: Path) -> list[str]:
    """Writes the large inputs as sparse files, and returns the arguments that name them."""
    arguments = []
    for index, (name, (shape, dtype)) in enumerate(found.inputs.items()):
        if math.prod(shape) > _LARGE_INPUT:
            path = folder / f"input{index}.npy"
            np.lib.format.open_memmap(path, "w+", dtype, shape)
            arguments.append(f"--input={name}={path}")
    return arguments


def match_kernels(steps: list[dict[str, Any]], dispatches: list[capture.Dispatch], stub: str) -> list[Kernel]:
    """Pairs the steps of `wnn`'s trace with the last dispatches, which are those of the traced run.

    Dispatches that pack weights or try a fast path come earlier. The pairing must agree on every launch,
    and on which steps share a shader.
    """
    if not 0 < len(steps) <= len(dispatches):
        raise Failure(f"wnn traced {len(steps)} kernels, and the driver saw {len(dispatches)} dispatches")
    pairs = list(zip(steps, dispatches[-len(steps) :], strict=True))
    for number, (step, dispatch) in enumerate(pairs):
        if step["workgroups"] != dispatch.workgroups:
            launches = f"{step['workgroups']} workgroups, and the driver saw {dispatch.workgroups}"
            raise Failure(f"kernel {number} has {launches}")
    pipelines = {step["shader"]: dispatch.pipeline for step, dispatch in pairs}
    is_consistent = all(pipelines[step["shader"]] is dispatch.pipeline for step, dispatch in pairs)
    if not is_consistent or len(set(pipelines.values())) != len(pipelines):
        raise Failure("the shaders that wnn traced do not match the driver's pipelines one to one")

    try:
        shaders = {number: STUBS[stub](pipeline) for number, pipeline in pipelines.items()}
    except KeyError as error:
        raise Failure(f"the driver's description of a pipeline has no {error}") from None
    return [
        Kernel(
            step["operators"],
            shaders[step["shader"]],
            math.prod(dispatch.workgroups),
            dispatch.pipeline.workgroup_size,
            dispatch.buffers,
        )
        for step, dispatch in pairs
    ]
