"""The instance, its adapters, and what describes a device."""

import functools
import os
from dataclasses import dataclass
from typing import Any

from ._generated import enums
from ._library import Object, call, extension, query


@dataclass(frozen=True)
class AdapterInfo:
    name: str
    driver: str
    vendor_id: int
    device_id: int
    adapter_type: enums.AdapterType
    backend_type: enums.BackendType


@dataclass(frozen=True)
class Limits:
    features: tuple[str, ...]
    max_tensor_byte_length: int
    max_buffer_size: int
    max_storage_buffers_per_shader_stage: int
    max_compute_workgroup_storage_size: int
    max_compute_invocations_per_workgroup: int
    view_offset_alignment: int
    device_class: enums.DeviceClass
    preferred_input_layout: enums.InputOperandLayout


@dataclass(frozen=True)
class FastPathInfo:
    """Whether a context uses a fast path. `matrix_size` is 0 except for matrix units that are available."""

    state: enums.FastPathState
    matrix_size: int


@dataclass(frozen=True)
class TensorLimits:
    data_types: tuple[str, ...]
    min_rank: int
    max_rank: int


@dataclass(frozen=True)
class MemoryUsage:
    """Bytes on the device."""

    buffer_size: int
    weight_size: int
    scratch_size: int


class Adapter(Object):
    """A GPU or a software driver."""

    @property
    def info(self) -> AdapterInfo:
        return AdapterInfo(**query("wnnAdapterGetInfo", self))


def instance(
    hlsl_compiler: enums.HlslCompiler | None = None, dxc_path: str | os.PathLike[str] | None = None
) -> Any:
    """The instance with these settings. Most processes have only the one with the defaults."""
    return _instance(hlsl_compiler, "" if dxc_path is None else os.fspath(dxc_path))


@functools.cache
def _instance(hlsl_compiler: enums.HlslCompiler | None, dxc_path: str) -> Any:
    """Errors are raised, so they are not logged as well."""
    hlsl = extension("WNNInstanceHlsl", compiler=hlsl_compiler, dxc_path=dxc_path)
    return call("wnnCreateInstance", {"next_in_chain": hlsl, "quiet_errors": True})


def adapters(
    *, hlsl_compiler: enums.HlslCompiler | None = None, dxc_path: str | os.PathLike[str] | None = None
) -> list[Adapter]:
    """The adapters that `create_context` can be given. Those of Direct3D 12 use the given shader compiler."""
    root = instance(hlsl_compiler, dxc_path)
    count = call("wnnInstanceGetAdapterCount", root)
    return [Adapter(call("wnnInstanceGetAdapter", root, index)) for index in range(count)]
