import os
import signal
import socket
import subprocess
import sys

import numpy as np
import pytest

import wnn

CLIENT = """
import socket, sys, wnn
assert wnn.adapters() == []
with wnn.create_context(server=socket.socket(fileno=int(sys.argv[1]))) as context:
    x, y = (context.borrow_buffer(name).create_view("float32", [4]) for name in "xy")
    builder = wnn.GraphBuilder(context)
    graph = builder.build({"y": builder.relu(builder.input("x", "float32", [4]))})
    context.dispatch(graph, {"x": x}, {"y": y})
    try:
        context.write_tensor(x, [0, 0, 0, 0])
    except wnn.ArgumentError as error:
        print(error)
"""


def test_a_child_without_a_driver_computes_on_lent_buffers(context):
    x, y = (context.create_buffer(16, readable=True, writable=True) for _ in "xy")
    context.write_buffer(x, np.float32([-1, 2, -3, 4]))
    ours, theirs = socket.socketpair()
    with theirs:
        child = subprocess.Popen(
            [sys.executable, "-c", CLIENT, str(theirs.fileno())],
            pass_fds=[theirs.fileno()],
            env={**os.environ, "VK_DRIVER_FILES": os.devnull, "VK_ICD_FILENAMES": os.devnull},
            stdout=subprocess.PIPE,
            text=True,
        )
    with wnn.WireServer(context, ours) as server:
        server.lend_buffer("x", x)
        server.lend_buffer("y", y, writable=True)
        assert server.serve()
        assert server.usage == wnn.WireUsage(0, 0, 0)
    assert "read-only" in child.communicate()[0] and child.returncode == 0
    assert np.frombuffer(context.read_buffer(y), np.float32).tolist() == [0, 2, 0, 4]


def test_each_end_hears_that_the_other_is_gone(context):
    ours, theirs = socket.socketpair()
    server = wnn.WireServer(context, ours, label="plug-in")
    assert not server.serve(0)
    theirs.close()
    with pytest.raises(wnn.InvalidStateError, match=r"\[plug-in\] is ended"):
        server.serve()

    ours, theirs = socket.socketpair()
    wnn.WireServer(context, ours).destroy()
    with pytest.raises(wnn.InvalidStateError, match="server is gone"):
        wnn.create_context(server=theirs)


@pytest.fixture
def interrupt_after():
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    yield lambda *seconds: signal.setitimer(signal.ITIMER_REAL, *seconds)
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, previous)


def test_an_interrupt_stops_serving_and_keeps_the_client(context, interrupt_after):
    ours, theirs = socket.socketpair()
    with theirs, wnn.WireServer(context, ours) as server:
        with pytest.raises(KeyboardInterrupt):
            interrupt_after(0.05)
            server.serve()
        assert not server.serve(0)


def test_two_interrupts_end_the_wait_for_a_silent_server(interrupt_after):
    ours, theirs = socket.socketpair()
    with ours, pytest.raises(KeyboardInterrupt):
        interrupt_after(0.5, 0.5)
        wnn.create_context(server=theirs)


def test_wrong_arguments_are_refused_and_close_the_socket(context):
    with pytest.raises(wnn.ArgumentError, match="stream socket"):
        wnn.WireServer(context, 3)
    for options in [{"max_memory_size": -1}, {"queue_index": 99}]:
        ours, theirs = socket.socketpair()
        with theirs, pytest.raises(wnn.ArgumentError):
            try:
                wnn.WireServer(context, ours, **options)
            finally:
                assert theirs.recv(1) == b""
