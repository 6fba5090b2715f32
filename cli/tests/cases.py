"""Runs many small models through the `run-cases` program, which keeps one context for them all."""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper
from onnxruntime.capi import onnxruntime_pybind11_state as errors

CONTRIBUTED = "com.microsoft"
# What ONNX Runtime raises for a model that it does not run.
REJECTIONS = (
    errors.Fail,
    errors.InvalidArgument,
    errors.InvalidGraph,
    errors.NotImplemented,
    errors.RuntimeException,
)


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

    def run(self, model, inputs, bounds=None):
        """The outputs of a `ModelProto` in order, given its inputs by name."""
        if self.process is None:
            with self.log.open("w") as log:
                pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
                self.process = subprocess.Popen([self.program], text=True, **pipes)
        (self.folder / "model.onnx").write_bytes(model.SerializeToString())
        (self.folder / "bounds.json").write_text(json.dumps(bounds or {}))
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
    # DynamicQuantizeLSTM quantises together the rows that one thread takes.
    options.intra_op_num_threads = 1
    # Without this, 8-bit products saturate at 16 bits on x86 processors that lack VNNI.
    options.add_session_config_entry("session.x64quantprecision", "1")
    source = model if isinstance(model, Path) else model.SerializeToString()
    return onnxruntime.InferenceSession(source, options, ["CPUExecutionProvider"]).run(None, inputs)


def node_model(op, arrays, attributes, *, fed, outputs=1, opset=21, domain=""):
    """A model of one node, and its inputs by name.

    The `arrays` at the positions `fed` come at run time, and the others are initializers. `outputs` is a
    count, or names.
    """
    names = ["" if array is None else f"in{index}" for index, array in enumerate(arrays)]
    given = {name: np.array(array, order="C") for name, array in zip(names, arrays, strict=True) if name}
    inputs = {name: given[name] for index, name in enumerate(names) if name and index in fed}
    results = [f"out{index}" for index in range(outputs)] if isinstance(outputs, int) else outputs
    graph = helper.make_graph(
        [helper.make_node(op, names, results, domain=domain, **attributes)],
        op,
        [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for name, x in inputs.items()
        ],
        [helper.make_empty_tensor_value_info(name) for name in results if name],
        [numpy_helper.from_array(array, name) for name, array in given.items() if name not in inputs],
    )
    opsets = [helper.make_opsetid("", opset), helper.make_opsetid(CONTRIBUTED, 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=10), inputs


def assert_same(outputs, expected_outputs, tolerance=None, ties=0, least=0):
    """Floats agree within `tolerance` of the largest one or of `least`, and integers exactly.

    `ties` is the share of the integers, rounded up, that may be off by one.
    """
    for actual, expected in zip(outputs, expected_outputs, strict=True):
        assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), (
            f"{actual.dtype}{actual.shape} is not {expected.dtype}{expected.shape}"
        )
        if expected.dtype.kind == "f":
            share = {4: 2e-5, 2: 2e-3}[expected.itemsize] if tolerance is None else tolerance
            largest = float(np.abs(expected[np.isfinite(expected)]).max(initial=least))
            np.testing.assert_allclose(actual, expected, rtol=0, atol=share * largest)
        elif ties:
            np.testing.assert_allclose(actual.astype(int), expected.astype(int), rtol=0, atol=1)
            differing = np.count_nonzero(actual != expected)
            assert differing <= np.ceil(ties * expected.size), (
                f"{differing} of {expected.size} are off by one"
            )
        else:
            np.testing.assert_array_equal(actual, expected)
