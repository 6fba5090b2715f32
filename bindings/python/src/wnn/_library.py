"""Calls the C library. Values are converted by the C types that cffi knows, so no function needs glue.

| Python | C |
|---|---|
| `Object` | its handle |
| `str` | a string view, or an enum in the specification's spelling |
| `dict` | a struct, or a pointer to one, with keys in snake case |
| sequence | a count and a pointer |
| `None` | zero |

cffi releases the GIL during every call.
"""

import functools
import numbers
import operator
import re
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ._errors import BY_STATUS, ArgumentError
from ._ffi import OR_COUNT
from ._ffi import ffi as ffi

_FILE = {"win32": "webnn.dll", "darwin": "libwebnn.dylib"}.get(sys.platform, "libwebnn.so")
# Handles may be released after this module is gone, so the library must stay loaded.
_lib = ffi.dlopen(str(Path(__file__).with_name(_FILE)), getattr(ffi, "RTLD_NODELETE", 0))


# By thread, the exception that a callback has raised during the current call, such as KeyboardInterrupt.
_deferred: dict[int, BaseException] = {}


class Object:
    """Owns a reference to an object of the library."""

    def __init__(self, handle: Any) -> None:
        self._handle = handle

    def __reduce__(self) -> str:
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled")


def call(name: str, *arguments: Any) -> Any:
    """Calls a function of webnn.h, and raises its error. A handle in the result releases itself."""
    function = getattr(_lib, name)
    signature = ffi.typeof(function)
    encoder, values = _Encoder(), list[Any]()
    for position, argument in enumerate(arguments):
        ctype, what = signature.args[len(values)], f"{name}: argument {position}"
        following = signature.args[len(values) + 1 : len(values) + 2]
        if ctype.cname != "size_t" or not following or following[0].kind != "pointer":
            values.append(encoder.value(ctype, argument, what))
        elif isinstance(argument, numbers.Integral) and (name, position) in OR_COUNT:
            values += [encoder.value(ctype, argument, what), ffi.NULL]
        elif isinstance(argument, numbers.Integral):
            values.append(encoder.value(ctype, argument, what))
        else:
            values += encoder.array(following[0], argument, what)

    result = _decode(signature.result, function(*values))
    if _deferred and threading.get_ident() in _deferred:
        raise _deferred.pop(threading.get_ident())
    is_null = _is_handle(signature.result) and result is None
    if is_null or (signature.result is ffi.typeof("WNNStatus") and result in BY_STATUS):
        check(call("wnnGetLastError"))
    return result


def defer(error: BaseException) -> bool:
    """Has this thread's `call` raise `error` once the library returns. False if one is deferred already."""
    return _deferred.setdefault(threading.get_ident(), error) is error


def query(name: str, *arguments: Any) -> dict[str, Any]:
    """Calls a function whose last parameter is a struct to fill, and returns its fields."""
    out = ffi.new(ffi.typeof(getattr(_lib, name)).args[-1])
    call(name, *arguments, out)
    fields: dict[str, Any] = _decode(ffi.typeof(out).item, out[0])
    return fields


def check(error: dict[str, str]) -> None:
    """Raises a WNNError, unless it stands for success."""
    if error["status"] in BY_STATUS:
        raise BY_STATUS[error["status"]](error["message"])


def extension(name: str, following: Any = None, **fields: Any) -> Any:
    """A value for `next_in_chain`: the extension struct `name`, with the fields, and the one after it."""
    return _Extension(name, {"chain": {"next": following, "s_type": _spelling(name[3:])}, **fields})


def flag_names(type_name: str, mask: int) -> tuple[str, ...]:
    """The names of the bits of the flags type `type_name` that are set."""
    flags = [(getattr(_lib, name), name) for name in dir(_lib) if name.startswith(f"{type_name}_")]
    return tuple(_spelling(name.split("_")[1]) for bit, name in sorted(flags) if bit & mask)


def version() -> str:
    packed = call("wnnGetVersion")
    return f"{packed // 1_000_000}.{packed // 1000 % 1000}.{packed % 1000}"


class _Extension:
    def __init__(self, name: str, fields: dict[str, Any]) -> None:
        self.name, self.fields = name, fields


@functools.cache
def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def _spelling(variant: str) -> str:
    # Each of these is one word, though it has a capital inside.
    for word in ("WebGPU", "D3D12", "RGB10A2", "RG11B10"):
        variant = variant.replace(word, word.capitalize())
    return _snake_case(variant).replace("_", "-")


@functools.cache
def _variants(ctype: Any) -> dict[str, int]:
    names = {name.split("_")[1]: value for value, name in sorted(ctype.elements.items())}
    return {_spelling(name): value for name, value in names.items() if name not in ("Undefined", "Force32")}


def _is_handle(ctype: Any) -> bool:
    return bool(ctype.kind == "pointer" and ctype.item.cname.endswith("Impl"))


def _handle_name(ctype: Any) -> str:
    return str(ctype.item.cname[len("struct WNN") : -len("Impl")])


class _Encoder:
    """Converts arguments, and keeps alive what they point to."""

    def __init__(self) -> None:
        self._kept: list[Any] = []

    def _new(self, ctype: Any, value: Any) -> Any:
        self._kept.append(ffi.new(ctype, value))
        return self._kept[-1]

    def array(self, pointer: Any, items: Any, what: str) -> list[Any]:
        if isinstance(items, str) or not isinstance(items, Sequence | np.ndarray):
            raise ArgumentError(f"{what} must be a sequence, not {items!r}")
        if pointer.item is ffi.typeof("WNNStringView"):
            # Such a list has sizes, of which a fixed one may be a number.
            items = [str(item) if isinstance(item, numbers.Integral) else item for item in items]
        values = [self.value(pointer.item, item, f"{what}[{index}]") for index, item in enumerate(items)]
        return [len(values), self._new(ffi.getctype(pointer.item, "[]"), values)]

    def value(self, ctype: Any, value: Any, what: str) -> Any:
        if isinstance(value, ffi.CData):
            return value
        if _is_handle(ctype):
            if isinstance(value, Object) and ffi.typeof(value._handle) == ctype:
                return value._handle
            raise ArgumentError(f"{what} must be a wnn.{_handle_name(ctype)}, not {type(value).__name__}")
        if isinstance(value, _Extension):
            return ffi.cast(ctype, self.value(ffi.typeof(f"{value.name} *"), value.fields, what))
        if ctype.kind == "pointer":
            return ffi.NULL if value is None else self._new(ctype, self.value(ctype.item, value, what))
        if ctype.kind == "enum":
            if isinstance(value, str) and value in _variants(ctype):
                return _variants(ctype)[value]
            raise ArgumentError(f"{what} must be one of {', '.join(_variants(ctype))}, not {value!r}")
        if ctype is ffi.typeof("WNNStringView"):
            if not isinstance(value, str):
                raise ArgumentError(f"{what} must be a str, not {value!r}")
            text = value.encode(errors="surrogatepass")
            return {"data": self._new("char[]", text), "length": len(text)}
        if ctype is ffi.typeof("WNNNumber"):
            return self._struct(ctype, _number(value, what), what)
        return self._struct(ctype, value, what) if ctype.kind == "struct" else _scalar(ctype, value, what)

    def _struct(self, ctype: Any, fields: dict[str, Any], what: str) -> dict[str, Any]:
        struct, owner, previous = {}, what.split(":")[0], ("", "")
        for name, field in ctype.fields:
            key, ty = _snake_case(name), field.type
            if fields.get(key) is not None:
                if previous[1] == "size_t" and ty.kind == "pointer" and not _is_handle(ty):
                    struct[previous[0]], struct[name] = self.array(ty, fields[key], f"{owner}: {key}")
                else:
                    struct[name] = self.value(ty, fields[key], f"{owner}: {key}")
            previous = (name, field.type.cname)
        return struct


def _scalar(ctype: Any, value: Any, what: str) -> float:
    is_float = ctype.cname in ("float", "double")
    if isinstance(value, np.bool_):
        value = bool(value)
    if not isinstance(value, numbers.Real if is_float else numbers.Integral):
        raise ArgumentError(f"{what} must be {'a number' if is_float else 'an integer'}, not {value!r}")
    if is_float:
        return float(value)
    number = operator.index(value)  # type: ignore[arg-type]
    if int(ffi.cast(ctype, number)) != number:
        raise ArgumentError(f"{what} is {number}, which does not fit in {ctype.cname}")
    return number


def _number(value: Any, what: str) -> dict[str, Any]:
    if isinstance(value, numbers.Integral) and -(2**63) <= int(value) < 2**64:
        return {"type": "int64", "as_int64": value} if value < 0 else {"type": "uint64", "as_uint64": value}
    return {"type": "double", "as_double": _scalar(ffi.typeof("double"), value, what)}


def _decode(ctype: Any, value: Any) -> Any:
    if _is_handle(ctype):
        return ffi.gc(value, getattr(_lib, f"wnn{_handle_name(ctype)}Release")) if value else None
    if ctype.kind == "enum":
        return next((name for name, known in _variants(ctype).items() if known == value), None)
    if ctype is ffi.typeof("WNNStringView"):
        return ffi.unpack(value.data, value.length).decode() if value.length else ""
    if ctype is ffi.typeof("WNNShape"):
        return tuple(value.sizes[axis] for axis in range(value.rank))
    if ctype.kind == "struct":
        fields = (item for item in ctype.fields if item[0] != "nextInChain")
        return {_snake_case(name): _decode(field.type, getattr(value, name)) for name, field in fields}
    return value
