"""Contexts."""

import os
import socket
from collections.abc import Mapping, Sequence
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, data_type_of, decode, encode, memory
from ._commands import CommandEncoder, Queue, dispatch_arguments
from ._device import Adapter, AdapterInfo, FastPathInfo, Limits, MemoryUsage, TensorLimits, instance
from ._errors import ArgumentError
from ._exit import destroyed_at_exit
from ._generated.enums import (
    BackendType,
    DeviceClass,
    FastPath,
    FastPathMode,
    HlslCompiler,
    OperandDataType,
    PowerPreference,
)
from ._graph import Graph, Profile
from ._library import Object, call, check, extension, flag_names, query
from ._tensor import Buffer, Tensor
from ._transport import with_transport

# A driver may crash if the process exits while the device is still working.
_contexts = destroyed_at_exit()


class Context(Object):
    """One device with its queues, from `create_context`. `with` destroys it at the end of the block."""

    def __init__(self, handle: Any) -> None:
        super().__init__(handle)
        _contexts.add(self)

    def __repr__(self) -> str:
        return f"<wnn.Context on {self.adapter_info.name!r}{', lost' if self.lost else ''}>"

    def __enter__(self) -> "Context":
        return self

    def __exit__(self, *exception: object) -> None:
        self.destroy()

    @property
    def accelerated(self) -> bool:
        """Whether the device is a GPU."""
        return bool(call("wnnContextIsAccelerated", self))

    @property
    def lost(self) -> bool:
        """Whether the context is destroyed, or its device has failed."""
        return call("wnnContextGetLostReason", self) is not None

    @property
    def adapter_info(self) -> AdapterInfo:
        return AdapterInfo(**query("wnnContextGetAdapterInfo", self))

    @property
    def hlsl_compiler(self) -> HlslCompiler | None:
        """The shader compiler, if the context runs on Direct3D 12."""
        compiler: HlslCompiler | None = call("wnnContextGetHlslCompiler", self)
        return compiler

    @property
    def limits(self) -> Limits:
        fields = query("wnnContextGetLimits", self)
        return Limits(features=flag_names("WNNFeatures", fields.pop("features")), **fields)

    @property
    def fast_paths(self) -> dict[FastPath, FastPathInfo]:
        """Whether each fast path is in use, and if not, why. Asking starts no check."""
        return {
            path: FastPathInfo(**query("wnnContextGetFastPathInfo", self, path))
            for path in get_args(FastPath)
        }

    @property
    def memory_usage(self) -> MemoryUsage:
        return MemoryUsage(**query("wnnContextGetMemoryUsage", self))

    @property
    def queues(self) -> list[Queue]:
        """The first is the default queue."""
        count = call("wnnContextGetQueueCount", self)
        return [Queue(call("wnnContextGetQueue", self, index), self) for index in range(count)]

    def op_support_limits(self) -> dict[str, dict[str, TensorLimits]]:
        """By the specification's names of operator and operand. The graph's own operands are under ""."""
        table: dict[str, dict[str, TensorLimits]] = {}
        for index in range(call("wnnContextGetOpSupportLimitCount", self)):
            entry = query("wnnContextGetOpSupportLimit", self, index)
            data_types = flag_names("WNNOperandDataTypes", entry["data_types"])
            limits = TensorLimits(data_types, entry["min_rank"], entry["max_rank"])
            table.setdefault(entry["operator_name"], {})[entry["operand_name"]] = limits
        return table

    def create_tensor(
        self,
        data_type: OperandDataType,
        shape: Sequence[int],
        *,
        readable: bool = False,
        writable: bool = False,
        queue_index: int = 0,
        label: str = "",
    ) -> Tensor:
        """A tensor of zeros. `readable` and `writable` say what the host may do with it."""
        descriptor = {"label": label, "readable": readable, "writable": writable, "queue_index": queue_index}
        return Tensor(
            call("wnnContextCreateTensor", self, {"data_type": data_type, "shape": shape, **descriptor}), self
        )

    def create_constant_tensor(
        self, value: ArrayLike, data_type: OperandDataType | None = None, *, label: str = ""
    ) -> Tensor:
        """A tensor for `GraphBuilder.constant`, which the graphs that use it share on the device."""
        descriptor: dict[str, Any] = {"data_type": data_type or data_type_of(value), "shape": np.shape(value)}
        data = encode(value, what="the constant", **descriptor)
        return Tensor(
            call("wnnContextCreateConstantTensor", self, {**descriptor, "label": label}, *memory(data)), self
        )

    def create_buffer(
        self,
        size: int,
        *,
        readable: bool = False,
        writable: bool = False,
        queue_index: int = 0,
        label: str = "",
    ) -> Buffer:
        """A buffer of `size` zero bytes."""
        descriptor = {"label": label, "readable": readable, "writable": writable, "queue_index": queue_index}
        return Buffer(call("wnnContextCreateBuffer", self, {"size": size, **descriptor}), self)

    def borrow_buffer(self, name: str, *, queue_index: int = 0, label: str = "") -> Buffer:
        """The buffer that this context's server has lent under `name`."""
        descriptor = {"label": label, "name": name, "queue_index": queue_index}
        return Buffer(call("wnnContextBorrowBuffer", self, descriptor), self)

    def create_command_encoder(self, *, label: str = "") -> CommandEncoder:
        return CommandEncoder(call("wnnContextCreateCommandEncoder", self, {"label": label}), self)

    def write_tensor(self, tensor: Tensor, value: ArrayLike) -> None:
        """Copies an array of the tensor's shape into it."""
        data = encode(value, tensor.data_type, tensor.shape, f"the data for {tensor!r}")
        call("wnnContextWriteTensor", self, tensor, *memory(data))

    def read_tensor(self, tensor: Tensor) -> Array:
        """Waits for the tensor's queue, and returns a copy."""
        data = np.empty(tensor.byte_length, np.uint8)
        call("wnnContextReadTensor", self, tensor, *memory(data))
        return decode(data, tensor.data_type, tensor.shape)

    def write_buffer(
        self, buffer: Buffer, data: bytes | bytearray | memoryview | Array, offset: int = 0
    ) -> None:
        """Copies bytes, or those of an array, into the buffer."""
        array = np.ascontiguousarray(data) if isinstance(data, np.ndarray) else np.frombuffer(data, np.uint8)
        call("wnnContextWriteBuffer", self, buffer, offset, *memory(array))

    def read_buffer(self, buffer: Buffer, offset: int = 0, size: int | None = None) -> bytes:
        """Waits for the buffer's queue, and returns `size` bytes, or all from `offset` on."""
        size = buffer.size - offset if size is None else size
        if not 0 <= size <= buffer.size:
            raise ArgumentError(f"{size} bytes cannot be read from a buffer of {buffer.size}")
        data = np.empty(size, np.uint8)
        call("wnnContextReadBuffer", self, buffer, offset, *memory(data))
        return data.tobytes()

    def dispatch(
        self,
        graph: Graph,
        inputs: Mapping[str, Tensor],
        outputs: Mapping[str, Tensor],
        *,
        profile: Profile | None = None,
    ) -> None:
        """Runs a graph on the default queue, without waiting for it."""
        call("wnnContextDispatch", self, *dispatch_arguments(graph, inputs, outputs, profile))

    def check_fast_paths(self) -> None:
        """Checks every fast path that is yet to be, so that no build has to."""
        call("wnnContextCheckFastPaths", self)

    def cache_data(self) -> bytes:
        """The results of tuning and of checks and, given a `cache`, the driver's compiled pipelines."""
        data = np.empty(0, np.uint8)
        while (size := call("wnnContextGetCacheData", self, *memory(data))) > data.size:
            data = np.empty(size, np.uint8)
        if not size:
            check(call("wnnGetLastError"))
        return data[:size].tobytes()

    def destroy(self) -> None:
        """Frees the device. The context's objects then refuse all work."""
        call("wnnContextDestroy", self)


def create_context(
    *,
    power_preference: PowerPreference = "default",
    accelerated: bool = True,
    adapter: Adapter | None = None,
    backend: BackendType | None = None,
    hlsl_compiler: HlslCompiler | None = None,
    dxc_path: str | os.PathLike[str] | None = None,
    queue_count: int = 1,
    max_submits_in_flight: int = 64,
    baseline: bool = False,
    device_class: DeviceClass | None = None,
    fast_paths: FastPathMode = "checked",
    cache: bytes | None = None,
    server: socket.socket | None = None,
    label: str = "",
) -> Context:
    """Opens a GPU, or a software driver if there is none or `accelerated` is false.

    `backend` limits the choice to one graphics API. An `adapter` overrides it.
    `hlsl_compiler` and `dxc_path` choose Direct3D's shader compiler.
    To use them with an `adapter`, give them to `adapters` instead.
    `baseline` keeps it to WebGPU's default limits and no optional feature, to test portability.
    `device_class` chooses the kernels of another class of device than the adapter's.
    `fast_paths` says whether optional instructions prove themselves before use, are trusted, or are off.
    `cache` is what `Context.cache_data` gave earlier, or empty the first time.
    `server` is a socket, which it takes over, to a `WireServer` whose device it then uses, with no driver.
    """
    if adapter is not None and (hlsl_compiler is not None or dxc_path is not None):
        raise ArgumentError("an adapter has its compiler: give hlsl_compiler and dxc_path to adapters()")
    sizes = dict.fromkeys(["max_tensor_byte_length", "max_buffer_size"], 2**64 - 1)
    workgroups = ["max_compute_workgroup_storage_size", "max_compute_invocations_per_workgroup"]
    counts = dict.fromkeys(["max_storage_buffers_per_shader_stage", *workgroups], 2**32 - 1)
    chain = extension(
        "WNNContextRestrictions", baseline=baseline, device_class=device_class, **sizes, **counts
    )
    chain = extension("WNNContextFastPaths", chain, mode=fast_paths)
    chain = extension("WNNContextBackend", chain, backend_type=backend)
    if cache is not None:
        data, size = memory(np.frombuffer(cache, np.uint8))
        chain = extension("WNNContextCache", chain, data=data, size=size)
    options = {
        "next_in_chain": chain,
        "label": label,
        "power_preference": power_preference,
        "accelerated": accelerated,
        "adapter": adapter,
        "queue_count": queue_count,
        "max_submits_in_flight": max_submits_in_flight,
    }
    owner = instance(hlsl_compiler, dxc_path)
    if server is None:
        return Context(call("wnnInstanceCreateContext", owner, options))
    return Context(
        with_transport(
            server, lambda transport: call("wnnInstanceCreateWireContext", owner, transport, options)
        )
    )
