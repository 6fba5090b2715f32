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

/* Runs `count` rounds after a warm-up. A pool of the driver's may still grow to a new high-water mark, so a
 * stretch that is not flat is followed by another, as long as all before it. A leak shows in each of them,
 * even that of a list which doubles. */
static void check_flat(void (*run)(long count), long count) {
    run(count / 100);
    for (long done = 0, length = count;; done += length, length = done) {
        Holdings before = settled();
        run(length);
        Holdings after = settled();
        fprintf(stderr, "%ld rounds: heap %+ld, resident %+ld\n", length, after.heap - before.heap,
                after.resident - before.resident);
        CHECK(after.descriptors == before.descriptors && threads_return_to(before.threads));
        CHECK(after.resident - before.resident < RESIDENT_SLACK);
        if (after.heap - before.heap < HEAP_SLACK) return;
        CHECK(done < 2 * count);
    }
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

static void run_cycles(long count) {
    for (long i = 0; i < count; i++) cycle(3, (float)i);
}

static void builds_leave_nothing(void) {
    check_flat(run_cycles, rounds(10000));
    WNNMemoryUsage usage = memory_usage();
    CHECK(usage.bufferSize == 0 && usage.weightSize == 0);
}

static void run_dispatches(long count) {
    WNNGraph increment = linear_graph(context, 1, 1, 1);
    WNNTensor tensors[] = {floats("even", 1), floats("odd", 1)};
    long resident = holdings().resident;
    for (long i = 0; i < count; i++) {
        OK(dispatch(increment, tensors[i & 1], tensors[~i & 1]));
        /* Nothing waits but the full queue, and that must bound what is held on the way. */
        if (i % 10000 == 0) CHECK(holdings().resident - resident < RESIDENT_SLACK);
    }
    HOLDS(tensors[count & 1], (float)count);
    wnnGraphRelease(increment), wnnTensorRelease(tensors[0]), wnnTensorRelease(tensors[1]);
}

static void dispatches_leave_nothing(void) {
    WNNContextOptions options = WNN_CONTEXT_OPTIONS_INIT;
    options.maxSubmitsInFlight = 8;
    wnnContextRelease(context);
    context = wnnInstanceCreateContext(instance, &options);
    /* Slow work fills the queue, which brings the pools of commands near their full size. */
    WNNGraph slow = slow_graph();
    WNNTensor x = floats("x", 4), y = floats("y", 4);
    for (uint32_t i = 0; i < 4 * options.maxSubmitsInFlight; i++) OK(dispatch(slow, x, y));
    wnnGraphRelease(slow), wnnTensorRelease(x), wnnTensorRelease(y);
    check_flat(run_dispatches, rounds(100000));
}

static void run_futures_and_errors(long count) {
    WNNTensor x = floats("x", 4);
    for (long i = 0; i < count; i++) {
        Completion read = {0};
        WNNCallbackMode mode = (WNNCallbackMode)(1 + i % 3);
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
    wnnTensorRelease(x);
}

static void futures_and_errors_leave_nothing(void) {
    check_flat(run_futures_and_errors, rounds(10000));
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

static void run_contexts(long count) {
    enum { IN_EACH_INSTANCE = 50 };
    for (; count > 0; count -= IN_EACH_INSTANCE)
        use_and_release_contexts(count < IN_EACH_INSTANCE ? count : IN_EACH_INSTANCE);
}

static void contexts_leave_nothing(void) {
    check_flat(run_contexts, rounds(200));
}

int main(int argc, char **argv) {
    const Test tests[] = {TEST(builds_leave_nothing), TEST(dispatches_leave_nothing),
                          TEST(futures_and_errors_leave_nothing), TEST(contexts_leave_nothing)};
    return run_tests(tests, COUNT(tests), argc, argv);
}
