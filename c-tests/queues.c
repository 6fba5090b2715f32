/* Signals, waits and transfers between queues. */
#include "harness.h"

enum { A, B, C };

/* `shared` holds 5 and starts on A. Each queue has a pass that doubles it into a tensor of its own. */
static WNNQueue queues[3];
static WNNTensor shared, results[3];
static WNNCommandBuffer uses[3];

static void set_up(void) {
    WNNGraph twice = linear_graph(context, 1, 2, 0);
    shared = floats_on(context, A, "frame", 1);
    WRITE(shared, 5);
    for (uint32_t i = A; i <= C; i++) {
        queues[i] = wnnContextGetQueue(context, i);
        results[i] = floats_on(context, i, "result", 1);
        uses[i] = pass(twice, shared, results[i]);
        CHECK(wnnQueueGetIndex(queues[i]) == i && wnnQueueGetHardwareIndex(queues[i]) == 0);
    }
    wnnGraphRelease(twice);
}

/* Shows that nothing refused has run, and that `owner` can use the data, which is intact. */
static void check_owner_and_tear_down(uint32_t owner) {
    for (uint32_t i = A; i <= C; i++) HOLDS(results[i], 0);
    OK(submit(owner, uses[owner]));
    HOLDS(results[owner], 10);
    HOLDS(shared, 5);
    for (uint32_t i = A; i <= C; i++) {
        wnnQueueRelease(queues[i]), wnnTensorRelease(results[i]), wnnCommandBufferRelease(uses[i]);
    }
    wnnTensorRelease(shared);
}

static WNNStatus transfer(uint32_t from, uint32_t to, uint64_t signal) {
    WNNSubmitTransfer entry = {.buffer = wnnTensorGetBuffer(shared), .destination = queues[to]};
    WNNSubmitDescriptor descriptor = {.transferCount = 1, .transfers = &entry, .signalValue = signal};
    WNNStatus status = wnnQueueSubmit(queues[from], &descriptor);
    wnnBufferRelease(entry.buffer);
    return status;
}

static WNNStatus use_after(uint32_t user, uint32_t other, uint64_t value) {
    WNNSubmitWait wait = {NULL, queues[other], value};
    return wnnQueueSubmit(queues[user],
                          &(WNNSubmitDescriptor){NULL, 1, &wait, 1, &uses[user], .signalValue = 100});
}

static void use_by_a_queue_that_does_not_own_the_buffer(void) {
    set_up();
    FAILS(submit(B, uses[B]), InvalidStateError, "frame", "belongs to queue 0", "transfer it");
    check_owner_and_tear_down(A);
}

static void a_transfer_with_no_wait(void) {
    set_up();
    OK(transfer(A, B, 1));
    FAILS(submit(B, uses[B]), InvalidStateError, "frame", "make queue 1 wait for a value of queue 0 above 0");
    FAILS(submit(A, uses[A]), InvalidStateError, "frame");
    OK(wnnQueueWait(queues[B], queues[A], 1));
    check_owner_and_tear_down(B);
}

static void a_wait_on_a_value_signalled_before_the_transfer(void) {
    set_up();
    OK(wnnQueueSignal(queues[A], 1));
    OK(transfer(A, B, 2));
    FAILS(use_after(B, A, 1), InvalidStateError, "frame", "wait for a value of queue 0 above 1");
    CHECK(wnnQueueGetSignaledValue(queues[B]) == 0);
    OK(wnnQueueWait(queues[B], queues[A], 2));
    check_owner_and_tear_down(B);
}

static void a_wait_on_a_value_not_yet_signalled(void) {
    set_up();
    FAILS(use_after(A, B, 1), InvalidStateError, "value 1 of queue 1", "submit the signal before the wait");
    FAILS(wnnQueueAwaitValue(queues[B], 1, WNN_TIMEOUT_INFINITE), InvalidStateError, "submit the signal");
    check_owner_and_tear_down(A);
}

static void a_signal_that_does_not_rise(void) {
    set_up();
    OK(wnnQueueSignal(queues[A], 3));
    FAILS(transfer(A, B, 3), InvalidStateError, "does not rise", "signal a higher value");
    FAILS(wnnQueueSignal(queues[B], 0), InvalidStateError, "does not rise");
    CHECK(wnnQueueGetSignaledValue(queues[A]) == 3);
    check_owner_and_tear_down(A);
}

static void a_transfer_by_a_queue_that_does_not_own_the_buffer(void) {
    set_up();
    FAILS(transfer(B, C, 1), InvalidStateError, "frame", "have queue 0 transfer it");
    CHECK(wnnQueueGetSignaledValue(queues[B]) == 0);
    check_owner_and_tear_down(A);
}

static void a_read_or_a_write_of_a_buffer_in_transit(void) {
    set_up();
    float value = -1;
    OK(transfer(A, B, 1));
    FAILS(wnnContextReadTensor(context, shared, &value, 4), InvalidStateError, "frame", "in transit",
          "make queue 1 wait");
    FAILS(wnnContextWriteTensor(context, shared, &value, 4), InvalidStateError, "frame", "in transit");
    CHECK(value == -1);
    OK(wnnQueueWait(queues[B], queues[A], 1));
    check_owner_and_tear_down(B);
}

static void a_transfer_is_ordered_through_a_third_queue(void) {
    set_up();
    OK(transfer(A, C, 1));
    OK(wnnQueueSignal(queues[B], 1));
    OK(wnnQueueWait(queues[B], queues[A], 1));
    OK(wnnQueueSignal(queues[B], 2));
    FAILS(use_after(C, B, 1), InvalidStateError, "frame", "in transit");
    OK(wnnQueueWait(queues[C], queues[B], 2));
    check_owner_and_tear_down(C);
}

static void values_are_polled_and_awaited(void) {
    WNNQueue queue = wnnContextGetQueue(context, B);
    WNNGraph graph = slow_graph();
    WNNTensor x = floats_on(context, B, "x", 4), y = floats_on(context, B, "y", 4);
    WNNCommandBuffer commands = pass(graph, x, y);
    Completion reached = {0};
    CHECK(wnnQueueGetCompletedValue(queue) == 0);
    OK(wnnQueueSubmit(queue, &(WNNSubmitDescriptor){
                                 .commandBufferCount = 1, .commandBuffers = &commands, .signalValue = 10}));
    WNNFuture future = wnnQueueAwaitValueAsync(
        queue, 7, (WNNDoneCallbackInfo){NULL, WNNCallbackMode_WaitAnyOnly, complete, &reached, NULL});
    WNNStatus polled = wnnQueueAwaitValue(queue, 10, 0);
    CHECK(polled == WNNStatus_TimedOut ||
          (polled == WNNStatus_Success && wnnQueueGetCompletedValue(queue) == 10));
    await_future(future);
    CHECK(reached.status == WNNStatus_Success && wnnQueueGetCompletedValue(queue) == 10);
    OK(wnnQueueAwaitValue(queue, 10, 0));
    wnnCommandBufferRelease(commands), wnnTensorRelease(x), wnnTensorRelease(y), wnnGraphRelease(graph);
    wnnQueueRelease(queue);
}

static void a_full_queue_refuses_or_blocks(void) {
    WNNContextOptions options = WNN_CONTEXT_OPTIONS_INIT;
    options.maxSubmitsInFlight = 1;
    wnnContextRelease(context);
    context = wnnInstanceCreateContext(instance, &options);
    WNNQueue queue = wnnContextGetQueue(context, 0);
    WNNGraph graph = slow_graph();
    WNNTensor x = floats("x", 4), y = floats("y", 4);
    WNNCommandBuffer commands = pass(graph, x, y);
    WNNSubmitDescriptor work = {
        .commandBufferCount = 1, .commandBuffers = &commands, .whenFull = WNNWhenFull_Refuse};
    do CHECK(++work.signalValue < 1000);
    while (wnnQueueSubmit(queue, &work) == WNNStatus_Success);
    REPORTED(Busy, "in flight");
    CHECK(wnnQueueGetSignaledValue(queue) == work.signalValue - 1);
    work.whenFull = WNNWhenFull_Block;
    OK(wnnQueueSubmit(queue, &work));
    CHECK(wnnQueueGetCompletedValue(queue) >= work.signalValue - 1);
    wnnCommandBufferRelease(commands), wnnTensorRelease(x), wnnTensorRelease(y), wnnGraphRelease(graph);
    wnnQueueRelease(queue);
}

int main(int argc, char **argv) {
    const Test tests[] = {
        TEST(use_by_a_queue_that_does_not_own_the_buffer),
        TEST(a_transfer_with_no_wait),
        TEST(a_wait_on_a_value_signalled_before_the_transfer),
        TEST(a_wait_on_a_value_not_yet_signalled),
        TEST(a_signal_that_does_not_rise),
        TEST(a_transfer_by_a_queue_that_does_not_own_the_buffer),
        TEST(a_read_or_a_write_of_a_buffer_in_transit),
        TEST(a_transfer_is_ordered_through_a_third_queue),
        TEST(values_are_polled_and_awaited),
        TEST(a_full_queue_refuses_or_blocks),
    };
    return run_tests(tests, COUNT(tests), argc, argv);
}
