"""Command encoders, command buffers and queues."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ._graph import Graph, Profile
from ._library import call, check
from ._tensor import Buffer, Child, Tensor


def dispatch_arguments(
    graph: Graph, inputs: Mapping[str, Tensor], outputs: Mapping[str, Tensor], profile: Profile | None
) -> list[Any]:
    named = [
        [{"name": name, "tensor": tensor} for name, tensor in side.items()] for side in (inputs, outputs)
    ]
    return [graph, *named, {"profile": profile}]


class CommandBuffer(Child):
    """A finished pass, which can be submitted any number of times."""

    @property
    def label(self) -> str:
        return str(call("wnnCommandBufferGetLabel", self))


class CommandEncoder(Child):
    """Records a pass, which keeps alive what it names. A refused call makes `finish` raise too."""

    def dispatch(
        self,
        graph: Graph,
        inputs: Mapping[str, Tensor],
        outputs: Mapping[str, Tensor],
        *,
        profile: Profile | None = None,
    ) -> None:
        call("wnnCommandEncoderDispatch", self, *dispatch_arguments(graph, inputs, outputs, profile))

    def copy_tensor(self, source: Tensor, destination: Tensor) -> None:
        call("wnnCommandEncoderCopyTensor", self, source, destination)

    def clear_tensor(self, tensor: Tensor) -> None:
        call("wnnCommandEncoderClearTensor", self, tensor)

    @contextlib.contextmanager
    def debug_group(self, label: str) -> Iterator[None]:
        """Groups the commands of a `with` block for GPU debuggers."""
        call("wnnCommandEncoderPushDebugGroup", self, label)
        yield
        call("wnnCommandEncoderPopDebugGroup", self)

    def finish(self) -> CommandBuffer:
        commands = CommandBuffer(call("wnnCommandEncoderFinish", self, None), self.context)
        check(call("wnnCommandBufferGetError", commands))
        return commands


class Queue(Child):
    """One timeline on the device, and its fence."""

    @property
    def index(self) -> int:
        return int(call("wnnQueueGetIndex", self))

    @property
    def signaled_value(self) -> int:
        return int(call("wnnQueueGetSignaledValue", self))

    @property
    def completed_value(self) -> int:
        return int(call("wnnQueueGetCompletedValue", self))

    def submit(
        self,
        command_buffers: Sequence[CommandBuffer] = (),
        *,
        waits: Sequence[tuple["Queue", int]] = (),
        transfers: Sequence[tuple[Buffer, "Queue"]] = (),
        signal: int | None = None,
        block: bool = True,
    ) -> None:
        """Waits for values of other queues, runs the passes, hands buffers over and signals, in that order.

        If the queue is full, the call waits for room, or raises `BusyError` if `block` is false.
        """
        descriptor = {
            "waits": [{"queue": queue, "value": value} for queue, value in waits],
            "command_buffers": command_buffers,
            "transfers": [{"buffer": buffer, "destination": queue} for buffer, queue in transfers],
            "signal_value": signal,
            "when_full": "block" if block else "refuse",
        }
        call("wnnQueueSubmit", self, descriptor)

    def signal(self, value: int) -> None:
        """Makes the queue reach `value` once its earlier work is done."""
        call("wnnQueueSignal", self, value)

    def wait(self, other: "Queue", value: int) -> None:
        """Holds back the queue's later work until `other` reaches `value`. The caller does not wait."""
        call("wnnQueueWait", self, other, value)

    def await_value(self, value: int, timeout: float | None = None) -> bool:
        """Blocks until the queue reaches `value`. Returns false if `timeout` seconds pass first."""
        nanoseconds = 2**64 - 1 if timeout is None else int(min(max(timeout, 0) * 1e9, 2**63))
        return bool(call("wnnQueueAwaitValue", self, value, nanoseconds) == "success")

    def await_work_done(self) -> None:
        """Blocks until all that was submitted so far is done."""
        call("wnnQueueAwaitWorkDone", self)
