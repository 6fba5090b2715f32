"""The server of the wire."""

import math
import socket
import time
from dataclasses import dataclass

from ._context import Context
from ._exit import destroyed_at_exit
from ._library import call, query
from ._tensor import Buffer, Child
from ._transport import with_transport

# Between two calls into the library, Python can handle a signal.
_SLICE_SECONDS = 0.1
# WNN_WHOLE_SIZE
_WHOLE_SIZE = 2**64 - 1

# Their transports call into Python, which has to be there for that.
_servers = destroyed_at_exit()


@dataclass(frozen=True)
class WireUsage:
    memory_size: int
    object_count: int
    submits_in_flight: int


class WireServer(Child):
    """Runs the commands of the client at the other end of `connection`, which it takes over, on `context`."""

    def __init__(
        self,
        context: Context,
        connection: socket.socket,
        *,
        max_memory_size: int = 2 << 30,
        max_object_count: int = 32768,
        max_submits_in_flight: int = 16,
        queue_index: int = 0,
        label: str = "",
    ) -> None:
        options = {
            "label": label,
            "queue_index": queue_index,
            "max_memory_size": max_memory_size,
            "max_object_count": max_object_count,
            "max_submits_in_flight": max_submits_in_flight,
        }
        handle = with_transport(
            connection, lambda transport: call("wnnContextCreateWireServer", context, transport, options)
        )
        super().__init__(handle, context)
        _servers.add(self)

    def __enter__(self) -> "WireServer":
        return self

    def __exit__(self, *exception: object) -> None:
        self.destroy()

    @property
    def usage(self) -> WireUsage:
        return WireUsage(**query("wnnWireServerGetUsage", self))

    def serve(self, timeout: float | None = None) -> bool:
        """Runs requests for `timeout` seconds, or without a limit. Returns whether the client has left, or
        raises why it was ended."""
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        while True:
            left = max(deadline - time.monotonic(), 0)
            if call("wnnWireServerServe", self, int(min(left, _SLICE_SECONDS) * 1e9)) == "success":
                return True
            if left <= _SLICE_SECONDS:
                return False

    def lend_buffer(
        self, name: str, buffer: Buffer, offset: int = 0, size: int | None = None, *, writable: bool = False
    ) -> None:
        """Lets the client borrow `size` bytes of the buffer, or all from `offset` on."""
        size = _WHOLE_SIZE if size is None else size
        access = "writable" if writable else "read-only"
        loan = {"name": name, "buffer": buffer, "offset": offset, "size": size, "access": access}
        call("wnnWireServerLendBuffer", self, loan)

    def revoke_loan(self, name: str) -> None:
        """Takes a loan back. A client that uses it afterwards is ended."""
        call("wnnWireServerRevokeLoan", self, name)

    def destroy(self) -> None:
        """Ends the client, and frees what it holds."""
        call("wnnWireServerDestroy", self)
