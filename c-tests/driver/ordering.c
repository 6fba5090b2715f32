/* No submit and no query waits. Whatever they must not wait for lasts until they have returned, so a fault
 * shows as a hang and nothing is timed. */
#include <pthread.h>

#include "driver.h"

/* Larger than any block of the allocator's, so that each such buffer is an allocation of its own. */
enum { LARGE = 9 << 20 };

static WNNGraph graph;
static WNNTensor x, y;
static WNNQueue queue;
static WNNCommandBuffer commands;

static void set_up(void) {
    use_device();
    graph = linear_graph(context, 4, 2, 0);
    x = floats("x", 4), y = floats("y", 4);
    queue = wnnContextGetQueue(context, 0);
    commands = pass(graph, x, y);
}

static void tear_down(void) {
    stall(NO_STALL);
    wnnCommandBufferRelease(commands), wnnQueueRelease(queue), wnnGraphRelease(graph);
    wnnTensorRelease(x), wnnTensorRelease(y);
    OK(wnnContextDestroy(context));
}

static void submit_and_signal(uint64_t value) {
    WNNSubmitDescriptor work = {.commandBufferCount = 1, .commandBuffers = &commands, .signalValue = value};
    OK(wnnQueueSubmit(queue, &work));
}

static void submits_return_while_earlier_ones_are_pending(void) {
    set_up();
    hold_queue();
    for (uint64_t frame = 1; frame <= 6; frame++) {
        WRITE(x, (float)frame, 0, 0, 0);
        OK(dispatch(graph, x, y));
        submit_and_signal(frame);
    }
    CHECK(wnnQueueGetSignaledValue(queue) == 6 && wnnQueueGetCompletedValue(queue) == 0);
    resume_queue();
    HOLDS(y, 12, 0, 0, 0);
    CHECK(wnnQueueGetCompletedValue(queue) == 6);
    forget_hold();
    tear_down();
}

/* What a render thread does, with memory freed and allocated. */
static void run_frame(void) {
    static float value;
    WNNTensor large = floats("large", LARGE), temporary = floats("temporary", 4);
    WRITE(x, ++value, 0, 0, 0);
    OK(dispatch(graph, x, temporary));
    wnnTensorRelease(temporary), wnnTensorRelease(large);
    submit_and_signal(wnnQueueGetSignaledValue(queue) + 1);
    HOLDS(y, 2 * value, 0, 0, 0);
}

/* Runs a frame inside each of the allocations of another thread. Returns their number. */
static int run_frames_until(const Completion *done) {
    int stalls = 0;
    while (!calls(done)) {
        if (is_stalled()) {
            stalls++;
            run_frame();
            end_stall();
        }
        sleep_ms(1);
    }
    CHECK(done->status == WNNStatus_Success);
    return stalls;
}

static WNNGraph built;

static void on_built(WNNStatus status, WNNGraph result, WNNStringView message, void *done, void *unused) {
    built = result;
    complete(status, message, done, unused);
}

/* Builds a graph with large weights and large scratch memory, from a large "x" to a large "y". */
static int build_beside_frames(void) {
    static float weights[LARGE] = {1, 2};
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperandDescriptor type = {
        .dataType = WNNOperandDataType_Float32, .rank = 1, .shape = &(uint32_t){LARGE}};
    WNNOperand steps[5] = {input(builder, "x", type.dataType, LARGE),
                           wnnGraphBuilderConstant(builder, &type, weights, sizeof weights)};
    steps[2] = wnnGraphBuilderCumulativeSum(builder, steps[0], 0, NULL);
    steps[3] = wnnGraphBuilderReverse(builder, steps[2], NULL);
    steps[4] = wnnGraphBuilderAdd(builder, steps[3], steps[1], NULL);
    Completion done = {0};
    stall(STALL_ALLOCATIONS);
    wnnGraphBuilderBuildAsync(
        builder, 1, &(WNNNamedOperand){NULL, WNN_STRING("y"), steps[4]}, NULL,
        (WNNBuildCallbackInfo){NULL, WNNCallbackMode_AllowSpontaneous, on_built, &done, NULL});
    int stalls = run_frames_until(&done);
    for (size_t i = 0; i < COUNT(steps); i++) wnnOperandRelease(steps[i]);
    wnnGraphBuilderRelease(builder);
    return stalls;
}

static void on_large_read(WNNStatus status, const void *data, size_t size, WNNStringView message, void *done,
                          void *unused) {
    CHECK(size == LARGE * sizeof(float) && ((const float *)data)[1] == 2);
    complete(status, message, done, unused);
}

/* Needs tensors, an upload, the scratch memory of a second queue, and a readback. */
static void *use_second_queue(void *done) {
    static float data[LARGE];
    WNNTensor in = floats_on(context, 1, "in", LARGE), out = floats_on(context, 1, "out", LARGE);
    WNNCommandBuffer work = pass(built, in, out);
    OK(submit(1, work));
    OK(wnnContextWriteTensor(context, in, data, sizeof data));
    OK(submit(1, work));
    Completion read = {0};
    await_future(wnnContextReadTensorAsync(
        context, out, (WNNReadCallbackInfo){NULL, WNNCallbackMode_WaitAnyOnly, on_large_read, &read, NULL}));
    CHECK(read.status == WNNStatus_Success);
    wnnCommandBufferRelease(work), wnnTensorRelease(in), wnnTensorRelease(out);
    complete(WNNStatus_Success, WNN_STRING(""), done, NULL);
    return NULL;
}

static void no_frame_waits_for_an_allocation_of_another_thread(void) {
    set_up();
    CHECK(build_beside_frames() >= 2);
    Completion done = {0};
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, use_second_queue, &done) == 0);
    CHECK(run_frames_until(&done) >= 4);
    pthread_join(thread, NULL);
    wnnGraphRelease(built);
    tear_down();
}

static void *submit_second(void *unused) {
    submit_and_signal(2);
    return unused;
}

static void queries_are_answered_during_a_submit(void) {
    set_up();
    hold_queue();
    submit_and_signal(1);
    stall(STALL_SUBMITS);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, submit_second, NULL) == 0);
    while (!is_stalled()) sleep_ms(1);

    CHECK(wnnQueueGetSignaledValue(queue) == 1 && wnnQueueGetCompletedValue(queue) == 0);
    CHECK(wnnQueueAwaitValue(queue, 1, 0) == WNNStatus_TimedOut);
    wnnInstanceProcessEvents(instance);
    CHECK(memory_usage().bufferSize > 0 && wnnContextGetLostReason(context) == WNNLostReason_Undefined);
    resume_queue();
    while (wnnQueueGetCompletedValue(queue) < 1) sleep_ms(1);
    OK(wnnQueueAwaitValue(queue, 1, 0));

    end_stall();
    pthread_join(thread, NULL);
    await_idle(0);
    forget_hold();
    tear_down();
}

const Test ordering_tests[] = {
    TEST(submits_return_while_earlier_ones_are_pending),
    TEST(no_frame_waits_for_an_allocation_of_another_thread),
    TEST(queries_are_answered_during_a_submit),
};
const size_t ordering_test_count = COUNT(ordering_tests);
