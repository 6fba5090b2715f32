import concurrent.futures
import gc
import subprocess
import sys
import threading
import time
import typing

import numpy as np
import pytest

import wnn


def doubler(context, length=2):
    builder = wnn.GraphBuilder(context)
    return builder.build({"y": builder.input("x", "float32", [length]) * 2})


@pytest.mark.parametrize("data_type", typing.get_args(wnn.OperandDataType))
def test_every_data_type_makes_the_round_trip(context, data_type):
    value = np.arange(9).reshape(3, 3).T - (0 if data_type[0] == "u" else 8)
    tensor = context.create_tensor(data_type, [3, 3], readable=True, writable=True)
    context.write_tensor(tensor, value)
    result = context.read_tensor(tensor)
    assert result.dtype == (data_type[:-1] + "8" if data_type.endswith("t4") else data_type)
    assert result.tolist() == value.tolist()


def test_the_first_nibble_is_the_low_one(context):
    buffer = context.create_buffer(8, readable=True, writable=True)
    context.write_buffer(buffer, b"\x01\x02\x03\x04")
    context.write_tensor(buffer.create_view("int4", [4], 4), [1, -2, 3, -8])
    assert context.read_buffer(buffer, 0, 6) == b"\x01\x02\x03\x04\xe1\x83"


def test_a_state_stays_on_the_device_if_it_is_a_tensor(context, builder):
    total = builder.input("total", "int32", [1]) + builder.input("step", "int32", [1])
    graph = builder.build({"next": total, "twice": total * 2}, states={"total": "next"})
    assert graph(total=[5], step=[1]) == {"next": [6], "twice": [12]}
    tensor = context.create_tensor("int32", [1])
    assert [graph(total=tensor, step=[3]) for _ in range(2)] == [{"twice": [6]}, {"twice": [12]}]


def test_a_pass_goes_from_one_queue_to_another(context):
    first, second = context.queues
    buffer = context.create_buffer(16, readable=True, writable=True, label="frame")
    x, y = buffer.create_view("float32", [2]), buffer.create_view("float32", [2], 8)
    encoder = context.create_command_encoder()
    with encoder.debug_group("double"):
        encoder.dispatch(doubler(context), {"x": x}, {"y": y})
        encoder.copy_tensor(y, x)
    commands = encoder.finish()
    context.write_tensor(x, [1, 2])

    first.submit([commands], transfers=[(buffer, second)], signal=1)
    with pytest.raises(wnn.InvalidStateError, match=r"frame.*in transit"):
        second.submit([commands])
    second.submit([commands, commands], waits=[(first, 1)], signal=5)
    assert second.await_value(5) and second.completed_value == 5
    assert context.read_tensor(x).tolist() == [8, 16]


def test_a_profile_times_each_step(context, builder):
    x = builder.input("x", "float32", [64, 64])
    graph = builder.build({"y": builder.softmax(builder.matmul(x, x, label="square"), 1)})
    profile = wnn.Profile(graph)
    assert {time.end_ns for time in profile.read()} == {0}
    context.dispatch(
        graph, *({name: context.create_tensor("float32", x.shape)} for name in "xy"), profile=profile
    )
    times = profile.read()
    assert len(times) == len(graph.steps) and any("[square]" in time.label for time in times)
    assert all(0 < time.start_ns <= time.end_ns for time in times)


def test_a_context_describes_itself():
    with wnn.create_context(adapter=wnn.adapters()[0], baseline=True) as context:
        assert context.adapter_info == wnn.adapters()[0].info
        assert (context.limits.features, context.limits.max_storage_buffers_per_shader_stage) == ((), 8)
        assert context.op_support_limits()["conv2d"]["input"] == wnn.TensorLimits(
            ("float32", "float16"), 4, 4
        )
        assert not context.lost
    assert context.lost
    with pytest.raises(wnn.InvalidStateError, match="destroyed"):
        context.create_tensor("float32", [1])


def test_memory_is_freed_with_the_last_reference(context):
    graph = doubler(context, 1000)
    graph(x=np.zeros(1000))
    assert context.memory_usage.buffer_size == 8000
    del graph
    gc.collect()
    context.queues[0].await_work_done()
    assert context.memory_usage == wnn.MemoryUsage(0, 0, 0)


def test_threads_share_a_graph(context):
    graph = doubler(context)
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda n: graph(x=[n, 0])["y"][0], range(100))) == list(range(0, 200, 2))


def test_a_blocking_call_lets_other_threads_run(context, builder):
    x = builder.input("x", "float32", [1])
    graph = builder.build(
        {"y": builder.reduce_max(builder.sin(builder.expand(x, [1 << 22]) + np.arange(1 << 22)))}
    )
    tensors = [
        {name: context.create_tensor("float32", port.shape)}
        for name, port in (graph.inputs | graph.outputs).items()
    ]
    queue, ticks, stop = context.queues[0], [], threading.Event()

    def tick():
        while not stop.wait(0.0005):
            ticks.append(time.monotonic())

    # With this interval, the other thread runs only if this one lets go of the GIL.
    interval = sys.getswitchinterval()
    thread = threading.Thread(target=tick)
    thread.start()
    sys.setswitchinterval(100)
    try:
        for _ in range(20):
            context.dispatch(graph, *tensors)
        before = len(ticks)
        queue.await_work_done()
        assert len(ticks) > before
    finally:
        sys.setswitchinterval(interval)
        stop.set()
        thread.join()


def test_the_interpreter_exits_cleanly_with_cycles_work_in_flight_and_a_busy_thread():
    program = """
import threading, wnn
context = wnn.create_context()
b = wnn.GraphBuilder(context)
x = b.input("x", "float32", [1 << 20])
graph = b.build({"y": b.exp(x)})
tensors = [{name: context.create_tensor("float32", x.shape, readable=True)} for name in "xy"]
cycle = [context, b, x, graph, tensors]
cycle.append(cycle)
def work(context=context, graph=graph):
    try:
        while True:
            context.dispatch(graph, *tensors)
    except wnn.InvalidStateError:
        pass
for _ in range(20):
    context.dispatch(graph, *tensors)
threading.Thread(target=work, daemon=True).start()
del context, b
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)
    assert (result.returncode, "Traceback" in result.stderr) == (0, False), result.stderr


def test_tuning_carries_over_in_the_cache():
    with wnn.create_context(cache=b"") as context:
        empty, builder = context.cache_data(), wnn.GraphBuilder(context)
        x = builder.input("x", "float32", [2, 2])
        graph = builder.build({"y": x @ x}, tuning_seconds=float("inf"))
        assert graph(x=[[1, 2], [3, 4]])["y"].tolist() == [[7, 10], [15, 22]]
        cache = context.cache_data()
    with pytest.raises(wnn.InvalidStateError):
        context.cache_data()
    assert len(wnn.create_context(cache=cache).cache_data()) > len(empty)


def test_numpy_reads_a_tensor(context):
    tensor = context.create_tensor("int32", [2], readable=True, writable=True)
    context.write_tensor(tensor, [3, 4])
    np.testing.assert_array_equal(np.asarray(tensor), np.int32([3, 4]), strict=True)
    assert np.asarray(tensor, np.float64).dtype == np.float64
    with pytest.raises(ValueError, match="copy"):
        tensor.__array__(copy=False)
    with pytest.raises(wnn.Error, match="not created readable"):
        np.asarray(context.create_tensor("int32", [2]))
