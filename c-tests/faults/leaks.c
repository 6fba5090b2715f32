/* Memory, threads and file descriptors stay flat while the same work is done again and again. */
#include "harness.h"
#include "process.h"

/* The heap may move by a few tables, which is less than 4 bytes for each of 10,000 rounds. Resident memory
 * counts what the driver maps, and moves with the allocator's pages. */
enum { HEAP_SLACK = 32 << 10, RESIDENT_SLACK = 16 << 20 };

static Holdings settled(void) {
    await_idle(0);
    return holdings();
}

static void check_flat(Holdings before, Holdings after, long count) {
    fprintf(stderr, "%ld rounds: heap %+ld, resident %+ld, threads %+ld, descriptors %+ld\n", count,
            after.heap - before.heap, after.resident - before.resident, after.threads - before.threads,
            after.descriptors - before.descriptors);
    CHECK(after.heap - before.heap < HEAP_SLACK && after.resident - before.resident < RESIDENT_SLACK);
    CHECK(after.descriptors == before.descriptors && threads_return_to(before.threads));
}

/* Builds y = x * factor + weight, runs it and releases all. The factor is part of the shader. */
static void cycle(float factor, float weight) {
    WNNOperandDescriptor type = {.dataType = WNNOperandDataType_Float32, .rank = 1, .shape = (uint32_t[]){2}};
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand parts[3] = {input(builder, "x", type.dataType, 2),
                           wnnGraphBuilderConstant(builder, &type, (float[]){weight, -weight}, 8)};
    parts[2] = wnnGraphBuilderLinear(builder, parts[0], &(WNNLinearOptions){.alpha = factor});
    WNNGraph graph = finish(builder, wnnGraphBuilderAdd(builder, parts[2], parts[1], NULL));
    for (size_t i = 0; i < COUNT(parts); i++) wnnOperandRelease(parts[i]);

    WNNTensor x = floats("x", 2), y = floats("y", 2);
    WRITE(x, 1, 2);
    OK(dispatch(graph, x, y));
    wnnGraphRelease(graph), wnnTensorRelease(x);
    HOLDS(y, factor + weight, 2 * factor - weight);
    wnnTensorRelease(y);
}

static void builds_leave_nothing(void) {
    long count = rounds(10000);
    for (long i = 0; i < 100; i++) cycle(3, (float)i);
    Holdings before = settled();
    for (long i = 0; i < count; i++) cycle(3, (float)i);
    check_flat(before, settled(), count);
    WNNMemoryUsage usage = memory_usage();
    CHECK(usage.bufferSize == 0 && usage.weightSize == 0);
}

static void dispatches_leave_nothing(void) {
    enum { IN_FLIGHT = 8 };
    WNNContextOptions options = WNN_CONTEXT_OPTIONS_INIT;
    options.maxSubmitsInFlight = IN_FLIGHT;
    wnnContextRelease(context);
    context = wnnInstanceCreateContext(instance, &options);
    long count = rounds(100000), warm_up = 1000;
    WNNGraph increment = linear_graph(context, 1, 1, 1);
    WNNTensor tensors[] = {floats("even", 1), floats("odd", 1)};
    Holdings before = {0};
    /* The warm-up fills the queue with slow work, so that there are as many pools of commands as can be. */
    WNNGraph slow = slow_graph();
    WNNTensor x = floats("x", 4), y = floats("y", 4);
    for (int i = 0; i < 4 * IN_FLIGHT; i++) OK(dispatch(slow, x, y));
    for (long i = -warm_up; i < count; i++) {
        if (i == 0) before = settled();
        OK(dispatch(increment, tensors[i & 1], tensors[~i & 1]));
        /* Nothing waits but the full queue, so this is also the most that is ever held. */
        if (i > 0 && i % 10000 == 0) CHECK(holdings().resident - before.resident < RESIDENT_SLACK);
    }
    check_flat(before, settled(), count);
    HOLDS(tensors[0], (float)(warm_up + count));
    wnnGraphRelease(slow), wnnTensorRelease(x), wnnTensorRelease(y);
    wnnGraphRelease(increment), wnnTensorRelease(tensors[0]), wnnTensorRelease(tensors[1]);
}

static void futures_and_errors_leave_nothing(void) {
    long count = rounds(10000), warm_up = 100;
    WNNTensor x = floats("x", 4);
    Holdings before = {0};
    for (long i = -warm_up; i < count; i++) {
        if (i == 0) before = settled();
        Completion read = {0};
        WNNCallbackMode mode = (WNNCallbackMode)(1 + (i + warm_up) % 3);
        WNNFuture future = wnnContextReadTensorAsync(context, x, on_read(mode, &read));
        if (i & 1) OK(wnnInstanceCancelFuture(instance, future));
        await_future(future);
        CHECK(calls(&read) == 1);

        future = wnnContextOnLost(context, (WNNLostCallbackInfo){.mode = mode});
        OK(wnnInstanceCancelFuture(instance, future));
        await_future(future);
        OK(wnnContextPushErrorScope(context, WNNStatus_Undefined));
        FAILS(dispatch(NULL, x, x), TypeError, "graph is NULL");
        OK(wnnContextPopErrorScope(context, NULL));
    }
    check_flat(before, settled(), count);
    wnnTensorRelease(x);
}

/* A read in flight starts the context's thread. Half of the contexts end by their last release alone. */
static void use_and_release_contexts(long count) {
    WNNInstance own = wnnCreateInstance(NULL);
    for (long i = 0; i < count; i++) {
        WNNContext used = wnnInstanceCreateContext(own, NULL);
        WNNTensor x = floats_on(used, 0, "x", 4);
        Completion read = {0};
        WNNFutureWaitInfo wait = {
            .future = wnnContextReadTensorAsync(used, x, on_read(WNNCallbackMode_AllowSpontaneous, &read))};
        if (i == 0) wnnGraphRelease(linear_graph(used, 4, 2, 1));
        if (i & 1) OK(wnnContextDestroy(used));
        wnnTensorRelease(x), wnnContextRelease(used);
        OK(wnnInstanceWaitAny(own, 1, &wait, WNN_TIMEOUT_INFINITE));
        CHECK(calls(&read) == 1 && (i & 1 || read.status == WNNStatus_Success));
    }
    wnnInstanceRelease(own);
}

static void contexts_leave_nothing(void) {
    enum { IN_EACH_INSTANCE = 50 };
    long count = rounds(200);
    use_and_release_contexts(2);
    Holdings before = holdings();
    for (long i = 0; i < count; i += IN_EACH_INSTANCE) use_and_release_contexts(IN_EACH_INSTANCE);
    check_flat(before, holdings(), count);
}

int main(int argc, char **argv) {
    const Test tests[] = {TEST(builds_leave_nothing), TEST(dispatches_leave_nothing),
                          TEST(futures_and_errors_leave_nothing), TEST(contexts_leave_nothing)};
    return run_tests(tests, COUNT(tests), argc, argv);
}
