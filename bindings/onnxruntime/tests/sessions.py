"""Sessions of ONNX Runtime on the provider, and what they show of it."""

import numpy as np
import onnx.parser
import onnxruntime
from cases import assert_same, onnx_runtime
from onnx import numpy_helper

import wnn

NAME = wnn.register_onnxruntime()
INFO, WARNING = 1, 2


def parse(graph, opset=21, **weights):
    """A model from ONNX's text form. Each keyword is an initializer."""
    header = f'<ir_version: 10, opset_import: ["": {opset}, "com.microsoft": 1, "local": 1]>'
    model = onnx.parser.parse_model(f"{header} {graph}")
    model.graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in weights.items())
    return model


def normal(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).standard_normal(shape, dtype=np.float32)


def open_session(model, settings=None, log=WARNING, **options):
    """Unless `options` say otherwise, a partition that the device refuses is an error."""
    settings = settings or onnxruntime.SessionOptions()
    settings.log_severity_level = log
    settings.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    source = model.SerializeToString() if isinstance(model, onnx.ModelProto) else model
    # A provider that is chosen by name gets the default log in place of the session's.
    devices = [device for device in onnxruntime.get_ep_devices() if device.ep_name == NAME]
    settings.add_provider_for_devices(devices, {"cpu_fallback": "0"} | options)
    return onnxruntime.InferenceSession(source, settings, enable_fallback=False)


def partitions(session):
    """The operators of each of the provider's partitions, sorted."""
    ours = (part for part in session.get_provider_graph_assignment_info() if part.ep_name == NAME)
    return sorted(sorted(node.op_type for node in part.get_nodes()) for part in ours)


def left_over(session):
    """The operators that other providers run, sorted."""
    others = (part for part in session.get_provider_graph_assignment_info() if part.ep_name != NAME)
    return sorted(node.op_type for part in others for node in part.get_nodes())


def compare(model, *runs, tolerance=None, **arguments):
    """Runs each set of feeds on the provider and on the CPU, and returns the provider's session."""
    session = open_session(model, **arguments)
    for feeds in runs:
        assert_same(session.run(None, feeds), onnx_runtime(model, feeds), tolerance)
    return session


def build_count(capfd):
    """How many graphs the sessions that log at the level INFO have built since the last call."""
    return capfd.readouterr().err.count("built graph")
