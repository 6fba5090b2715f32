"""The wire on a stream socket."""

import contextlib
import functools
import itertools
import socket
from collections.abc import Callable
from typing import Any

from ._errors import ArgumentError
from ._library import defer, ffi

# WNN_WIRE_CLOSED
_CLOSED = int(ffi.cast("size_t", -1))

_keys = itertools.count(1)
# Each direction has a socket object of its own, since that holds the timeout, and both may be in use at once.
_ends: dict[int, dict[str, socket.socket]] = {}


def _key(userdata: Any) -> int:
    return int(ffi.cast("uintptr_t", userdata))


def _transfer(method: str, data: Any, size: int, timeout_ns: int, userdata: Any, _: Any) -> int:
    end = _ends[_key(userdata)][method]
    move: Callable[[Any], int] = getattr(end, method)
    end.settimeout(timeout_ns / 1e9)
    try:
        return move(ffi.buffer(data, size)) or _CLOSED
    except (TimeoutError, BlockingIOError):
        return 0
    except OSError:
        return _CLOSED


def _interrupted(_: type, error: BaseException, __: object) -> int:
    """A signal's exception leaves the stream open. A second one closes it, which ends a wait for the peer."""
    return 0 if defer(error) else _CLOSED


def _release(userdata: Any, _: Any) -> None:
    for end in _ends.pop(_key(userdata)).values():
        # A forked process may have the socket too, and would keep it open.
        with end, contextlib.suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)


@functools.cache
def _callbacks() -> tuple[Any, Any, Any]:
    callback = functools.partial(ffi.callback, error=_CLOSED, onerror=_interrupted)
    send = callback("WNNWireSendCallback", functools.partial(_transfer, "send"))
    receive = callback("WNNWireReceiveCallback", functools.partial(_transfer, "recv_into"))
    return send, receive, ffi.callback("WNNReleaseCallback", _release)


def with_transport(connection: socket.socket, create: Callable[[dict[str, Any]], Any]) -> Any:
    """Calls `create` with a WNNWireTransport that takes `connection` over."""
    if not isinstance(connection, socket.socket) or connection.type != socket.SOCK_STREAM:
        raise ArgumentError(f"the wire needs a connected stream socket, not {connection!r}")
    key, (send, receive, release) = next(_keys), _callbacks()
    with connection:
        _ends[key] = {"send": connection.dup(), "recv_into": connection.dup()}
    userdata = ffi.cast("void *", key)
    on_release = {"callback": release, "userdata1": userdata}
    try:
        return create(
            {"send": send, "receive": receive, "userdata1": userdata, "release_callback_info": on_release}
        )
    except ArgumentError:
        # An argument that Python refuses never reaches the library, which therefore releases nothing.
        if key in _ends:
            _release(userdata, None)
        raise
