"""Runs many small models through the `run-cases` program, which keeps one context for them all."""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime


class Refused(Exception):
    """The model was not imported."""


class Failed(Exception):
    """The model was imported, but did not build or run."""


def storable(array):
    """The array in a type that an .npy file can hold. 4-bit integers take a byte each."""
    array = np.asarray(array)
    if array.dtype.name in ("int4", "uint4"):
        return array.astype(array.dtype.name.replace("4", "8"))
    return array if array.dtype.kind in "biuf" and array.dtype.isbuiltin == 1 else np.zeros(array.shape)


class Runner:
    def __init__(self, program):
        self.program = program
        self.scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self.scratch.name)
        self.log = self.folder / "log"
        self.process = None

    def run(self, model, inputs):
        """The outputs of a `ModelProto` in order, given its inputs by name."""
        if self.process is None:
            with self.log.open("w") as log:
                pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
                self.process = subprocess.Popen([self.program], text=True, **pipes)
        (self.folder / "model.onnx").write_bytes(model.SerializeToString())
        np.savez(self.folder / "in.npz", **{name: storable(array) for name, array in inputs.items()})
        print(self.folder, file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        if not answer:
            status, self.process = self.process.wait(), None
            raise Failed(f"the runner ended with status {status}: {self.log.read_text()[-400:]}")
        if failure := json.loads(answer):
            raise (Refused if failure["stage"] == "import" else Failed)(failure["message"])
        with np.load(self.folder / "out.npz") as outputs:
            return [outputs[output.name] for output in model.graph.output]

    def close(self):
        if self.process is not None:
            self.process.communicate()
        self.scratch.cleanup()


def onnx_runtime(model, inputs):
    """The outputs of ONNX Runtime's CPU provider for a file or a `ModelProto`."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    # Without this, 8-bit products saturate at 16 bits on x86 processors that lack VNNI.
    options.add_session_config_entry("session.x64quantprecision", "1")
    source = model if isinstance(model, Path) else model.SerializeToString()
    return onnxruntime.InferenceSession(source, options, ["CPUExecutionProvider"]).run(None, inputs)
