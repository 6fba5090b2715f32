/* Command encoders and command buffers: what they keep alive, and the order in which things happen. */
#include "harness.h"

/* y = softmax(x + weights) summed up, which has weights and needs scratch memory. */
static WNNGraph weighted_graph(void) {
    static const float weights[1024];
    WNNOperandDescriptor type = {
        .dataType = WNNOperandDataType_Float32, .rank = 1, .shape = (uint32_t[]){1024}};
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand x[4] = {wnnGraphBuilderInput(builder, WNN_STRING("x"), &type)};
    x[1] = wnnGraphBuilderConstant(builder, &type, weights, sizeof weights);
    x[2] = wnnGraphBuilderAdd(builder, x[0], x[1], NULL);
    x[3] = wnnGraphBuilderSoftmax(builder, x[2], 0, NULL);
    WNNOperand y = wnnGraphBuilderReduceSum(builder, x[3], &(WNNReduceOptions){.keepDimensions = WNN_TRUE});
    for (size_t i = 0; i < COUNT(x); i++) wnnOperandRelease(x[i]);
    return finish(builder, y);
}

static void a_pass_keeps_what_it_names_and_then_lets_go(void) {
    WNNTensor result = floats("result", 1);
    WNNMemoryUsage before = memory_usage();

    WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
    WNNTensor x = floats("x", 1024), sum = floats("sum", 1), scaled = floats("scaled", 1);
    WNNGraph graph = weighted_graph();
    CHECK(wnnGraphGetScratchSize(graph) > 0);
    OK(record(encoder, graph, x, sum));
    wnnGraphRelease(graph), wnnTensorRelease(x);
    graph = linear_graph(context, 1, 3, 4);
    OK(record(encoder, graph, sum, scaled));
    wnnGraphRelease(graph), wnnTensorRelease(sum);
    OK(wnnCommandEncoderCopyTensor(encoder, scaled, result));
    wnnTensorRelease(scaled);
    WNNCommandBuffer commands = end_pass(encoder);
    CHECK(memory_usage().bufferSize >= before.bufferSize + 4096);

    OK(submit(0, commands));
    wnnCommandBufferRelease(commands);
    HOLDS(result, 7);
    await_idle(0);
    WNNMemoryUsage after = memory_usage();
    CHECK(after.bufferSize == before.bufferSize && after.weightSize == before.weightSize);
    CHECK(after.scratchSize == before.scratchSize);
    wnnTensorRelease(result);
}

static void a_destroyed_object_fails_the_whole_submit(void) {
    for (int victim = 0; victim < 3; victim++) {
        WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
        WNNOperand operand = input(builder, "x", WNNOperandDataType_Float32, 1);
        WNNNamedOperand output = {NULL, WNN_STRING("y"), wnnGraphBuilderNeg(builder, operand, NULL)};
        WNNGraph graph =
            wnnGraphBuilderBuild(builder, 1, &output, &(WNNBuildOptions){.label = WNN_STRING("negation")});
        WNNBuffer arena = buffer("arena", 4);
        WNNTensor x = view(arena, 0, WNNOperandDataType_Float32, 1), y = floats("answer", 1),
                  kept = floats("kept", 1);
        WRITE(kept, 5);
        WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
        OK(wnnCommandEncoderClearTensor(encoder, kept));
        WNNCommandBuffer passes[] = {end_pass(encoder), pass(graph, x, y)};

        WNNQueue queue = wnnContextGetQueue(context, 0);
        WNNSubmitDescriptor both = {.commandBufferCount = 2, .commandBuffers = passes, .signalValue = 1};
        OK(victim == 0   ? wnnGraphDestroy(graph)
           : victim == 1 ? wnnBufferDestroy(arena)
                         : wnnTensorDestroy(y));
        if (victim == 0) FAILS(wnnQueueSubmit(queue, &both), InvalidStateError, "negation", "destroyed");
        if (victim == 1) FAILS(wnnQueueSubmit(queue, &both), TypeError, "arena", "destroyed");
        if (victim == 2) FAILS(wnnQueueSubmit(queue, &both), TypeError, "answer", "destroyed");
        HOLDS(kept, 5);
        CHECK(wnnQueueGetSignaledValue(queue) == 0);

        wnnCommandBufferRelease(passes[0]), wnnCommandBufferRelease(passes[1]), wnnQueueRelease(queue);
        wnnTensorRelease(x), wnnTensorRelease(y), wnnTensorRelease(kept), wnnBufferRelease(arena);
        wnnOperandRelease(operand), wnnOperandRelease(output.operand), wnnGraphBuilderRelease(builder);
        wnnGraphRelease(graph);
    }
}

static void an_error_in_recording_travels_with_the_pass(void) {
    WNNTensor x = floats("x", 1);
    WRITE(x, 5);
    WNNCommandEncoderDescriptor descriptor = {.label = WNN_STRING("frame")};
    WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, &descriptor);
    OK(wnnCommandEncoderClearTensor(encoder, x));
    FAILS(wnnCommandEncoderCopyTensor(encoder, x, NULL), TypeError,
          "wnnCommandEncoderCopyTensor: destination is NULL");
    WNNCommandBuffer commands = wnnCommandEncoderFinish(encoder, NULL);
    CHECK(contains(wnnCommandBufferGetError(commands).message, "destination is NULL"));
    CHECK(equals(wnnCommandBufferGetLabel(commands), "frame"));
    FAILS(submit(0, commands), TypeError, "frame", "destination is NULL");
    HOLDS(x, 5);
    REFUSED(wnnCommandEncoderFinish(encoder, NULL), InvalidStateError, "finished");
    FAILS(wnnCommandEncoderClearTensor(encoder, x), InvalidStateError, "finished");
    wnnCommandBufferRelease(commands), wnnCommandEncoderRelease(encoder);

    encoder = wnnContextCreateCommandEncoder(context, NULL);
    OK(wnnCommandEncoderPushDebugGroup(encoder, WNN_STRING("outer")));
    OK(wnnCommandEncoderPushDebugGroup(encoder, WNN_STRING("inner")));
    OK(wnnCommandEncoderPopDebugGroup(encoder));
    commands = wnnCommandEncoderFinish(encoder, &(WNNCommandBufferDescriptor){.label = WNN_STRING("open")});
    CHECK(contains(wnnCommandBufferGetError(commands).message, "debug group"));
    CHECK(equals(wnnCommandBufferGetLabel(commands), "open"));
    wnnCommandBufferRelease(commands), wnnCommandEncoderRelease(encoder), wnnTensorRelease(x);
}

static void fibonacci_needs_no_wait(void) {
    WNNGraph add = add_graph(1);
    WNNTensor f[] = {floats("", 1), floats("", 1), floats("", 1)};
    WRITE(f[1], 1);
    WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
    /* 15 direct dispatches, then a pass of three that is submitted five times. */
    for (int n = 2; n < 20; n++) {
        WNNNamedTensor in[] = {{NULL, WNN_STRING("a"), f[(n - 2) % 3]},
                               {NULL, WNN_STRING("b"), f[(n - 1) % 3]}};
        WNNNamedTensor out = {NULL, WNN_STRING("y"), f[n % 3]};
        OK(n < 17 ? wnnContextDispatch(context, add, 2, in, 1, &out, NULL)
                  : wnnCommandEncoderDispatch(encoder, add, 2, in, 1, &out, NULL));
    }
    WNNCommandBuffer three_more = end_pass(encoder);
    for (int i = 0; i < 5; i++) OK(submit(0, three_more));
    HOLDS(f[31 % 3], 1346269);
    for (int i = 0; i < 3; i++) wnnTensorRelease(f[i]);
    wnnCommandBufferRelease(three_more), wnnGraphRelease(add);
}

static void writes_dispatches_and_reads_keep_their_order(void) {
    enum { ROUNDS = 20 };
    WNNGraph twice = linear_graph(context, 1, 2, 0), plus_one = linear_graph(context, 1, 1, 1);
    WNNTensor a = floats("a", 1), b = floats("b", 1);
    Completion reads[ROUNDS][2] = {0};
    WNNFuture futures[ROUNDS][2];
    for (int i = 0; i < ROUNDS; i++) {
        WRITE(a, i);
        OK(dispatch(twice, a, b));
        WRITE(a, -1);
        futures[i][0] =
            wnnContextReadTensorAsync(context, b, on_read(WNNCallbackMode_WaitAnyOnly, &reads[i][0]));
        OK(dispatch(plus_one, b, a));
        WRITE(b, -2);
        futures[i][1] =
            wnnContextReadTensorAsync(context, a, on_read(WNNCallbackMode_WaitAnyOnly, &reads[i][1]));
    }
    for (int i = ROUNDS - 1; i >= 0; i--) {
        await_future(futures[i][0]), await_future(futures[i][1]);
        CHECK(reads[i][0].data[0] == 2 * i && reads[i][1].data[0] == 2 * i + 1);
    }
    HOLDS(b, -2);
    wnnGraphRelease(twice), wnnGraphRelease(plus_one), wnnTensorRelease(a), wnnTensorRelease(b);
}

enum { THREADS = 8, PASSES = 25, LINKS = 4 };

/* One recorded pass, with the references that the main thread is to release. */
typedef struct Job {
    WNNTensor chain[LINKS + 1];
    WNNCommandBuffer commands;
    float start;
} Job;

static Job jobs[THREADS * PASSES];
static int job_count;

static void *record_jobs(void *graph) {
    for (int i = 0; i < PASSES; i++) {
        Job job = {.start = (float)(((uintptr_t)&job >> 12) % 1000 + i)};
        WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
        for (int link = 0; link <= LINKS; link++) job.chain[link] = floats("", 1);
        for (int link = 0; link < LINKS; link++)
            OK(record(encoder, graph, job.chain[link], job.chain[link + 1]));
        WRITE(job.chain[0], job.start);
        job.commands = end_pass(encoder);
        shared_lock();
        jobs[job_count++] = job;
        shared_unlock();
    }
    wnnGraphRelease(graph);
    return NULL;
}

static void eight_threads_record_while_another_releases_and_submits(void) {
    WNNGraph plus_one = linear_graph(context, 1, 1, 1);
    Thread *threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        wnnGraphAddRef(plus_one);
        threads[i] = thread_start(record_jobs, plus_one);
    }
    wnnGraphRelease(plus_one);
    for (int i = 0; i < THREADS * PASSES; i++) {
        shared_lock();
        while (job_count <= i) shared_unlock(), sleep_ms(1), shared_lock();
        shared_unlock();
        for (int link = 0; link < LINKS; link++) wnnTensorRelease(jobs[i].chain[link]);
        OK(submit(0, jobs[i].commands));
        wnnCommandBufferRelease(jobs[i].commands);
    }
    for (int i = 0; i < THREADS; i++) thread_join(threads[i]);
    for (int i = 0; i < THREADS * PASSES; i++) {
        HOLDS(jobs[i].chain[LINKS], jobs[i].start + LINKS);
        wnnTensorRelease(jobs[i].chain[LINKS]);
    }
    await_idle(0);
    CHECK(memory_usage().bufferSize == 0);
}

int main(int argc, char **argv) {
    const Test tests[] = {
        TEST(a_pass_keeps_what_it_names_and_then_lets_go),
        TEST(a_destroyed_object_fails_the_whole_submit),
        TEST(an_error_in_recording_travels_with_the_pass),
        TEST(fibonacci_needs_no_wait),
        TEST(writes_dispatches_and_reads_keep_their_order),
        TEST(eight_threads_record_while_another_releases_and_submits),
    };
    return run_tests(tests, COUNT(tests), argc, argv);
}
