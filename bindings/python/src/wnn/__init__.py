"""W3C WebNN for Python, on libwebnn.

>>> import wnn
>>> builder = wnn.GraphBuilder(wnn.create_context())
>>> x = builder.input("x", "float32", [2])
>>> builder.build({"y": builder.relu(x) * 2})(x=[-1, 3])["y"]
array([0., 6.], dtype=float32)
"""

from ._builder import GraphBuilder
from ._commands import CommandBuffer, CommandEncoder, Queue
from ._context import Context, create_context
from ._device import Adapter, AdapterInfo, FastPathInfo, Limits, MemoryUsage, TensorLimits, adapters
from ._errors import (
    ArgumentError,
    BusyError,
    CancelledError,
    Error,
    InvalidStateError,
    NotSupportedError,
    OperationError,
    OutOfMemoryError,
    UnknownError,
)
from ._generated.enums import OperandDataType
from ._graph import Graph, Port, Profile, Step, StepTime
from ._library import version
from ._model import Model, ModelMetadata, ModelPort, NodeSupport, load_onnx
from ._onnxruntime import onnxruntime_provider_path, register_onnxruntime
from ._operand import Operand
from ._server import WireServer, WireUsage
from ._session import NodeArg, Session
from ._sizes import Dimension
from ._tensor import Buffer, Tensor

__version__ = version()

__all__ = [
    "Adapter",
    "AdapterInfo",
    "ArgumentError",
    "Buffer",
    "BusyError",
    "CancelledError",
    "CommandBuffer",
    "CommandEncoder",
    "Context",
    "Dimension",
    "Error",
    "FastPathInfo",
    "Graph",
    "GraphBuilder",
    "InvalidStateError",
    "Limits",
    "MemoryUsage",
    "Model",
    "ModelMetadata",
    "ModelPort",
    "NodeArg",
    "NodeSupport",
    "NotSupportedError",
    "Operand",
    "OperandDataType",
    "OperationError",
    "OutOfMemoryError",
    "Port",
    "Profile",
    "Queue",
    "Session",
    "Step",
    "StepTime",
    "Tensor",
    "TensorLimits",
    "UnknownError",
    "WireServer",
    "WireUsage",
    "adapters",
    "create_context",
    "load_onnx",
    "onnxruntime_provider_path",
    "register_onnxruntime",
]
