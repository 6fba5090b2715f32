/* The library as a plug-in, which is lent the queue for one call in each frame, with or without threads. */
#include <pthread.h>

#include "harness.h"
#include "no_threads.h"
#include "strict_engine.h"

enum { WORKERS = 2, MAX_JOBS = 256 };

static struct {
    pthread_mutex_t lock;
    struct {
        WNNJobFunction run;
        void *job;
    } all[MAX_JOBS];
    int given, taken;
    bool is_closed;
} jobs = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void start_job(WNNJobFunction run, void *job, void *system, void *unused) {
    pthread_mutex_lock(&jobs.lock);
    CHECK(system == &jobs && !unused && jobs.given < MAX_JOBS);
    jobs.all[jobs.given].run = run;
    jobs.all[jobs.given++].job = job;
    pthread_mutex_unlock(&jobs.lock);
}

static void *work(void *unused) {
    for (;;) {
        pthread_mutex_lock(&jobs.lock);
        int next = jobs.taken < jobs.given ? jobs.taken++ : -1;
        bool is_closed = jobs.is_closed;
        pthread_mutex_unlock(&jobs.lock);
        if (next < 0 && is_closed) return unused;
        next < 0 ? sleep_ms(1) : jobs.all[next].run(jobs.all[next].job);
    }
}

static void set_up(WNNInstanceThreads *threads) {
    wnnContextRelease(context);
    wnnInstanceRelease(instance);
    counts = (Counts){0};
    if (threads) forbid_threads();
    instance = wnnCreateInstance(&(WNNInstanceDescriptor){.nextInChain = threads ? &threads->chain : NULL});
    CHECK((context = strict_context(instance, NULL, true)) != NULL);
}

static void run_frame(void) {
    has_queue = true;
    OK(wnnContextFlush(context));
    has_queue = false;
    OK(wnnInstanceProcessEvents(instance));
    sleep_ms(1);
}

static void keep_graph(WNNStatus status, WNNGraph graph, WNNStringView message, void *completion,
                       void *result) {
    *(WNNGraph *)result = graph;
    complete(status, message, completion, NULL);
}

/* y = the running sums of (x + the running sums of 1, 2, 3, 4), which takes weights and several kernels. */
static WNNGraph build(Completion *completion) {
    static WNNGraph graph;
    WNNOperandDescriptor type = {.dataType = WNNOperandDataType_Float32, .rank = 1, .shape = (uint32_t[]){4}};
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand x[5] = {input(builder, "x", WNNOperandDataType_Float32, 4),
                       wnnGraphBuilderConstant(builder, &type, (float[]){1, 2, 3, 4}, 16)};
    x[2] = wnnGraphBuilderCumulativeSum(builder, x[1], 0, NULL);
    x[3] = wnnGraphBuilderAdd(builder, x[0], x[2], NULL);
    x[4] = wnnGraphBuilderCumulativeSum(builder, x[3], 0, NULL);
    WNNNamedOperand y = {NULL, WNN_STRING("y"), x[4]};
    if (completion) {
        WNNBuildCallbackInfo callback = {NULL, WNNCallbackMode_AllowProcessEvents, keep_graph, completion,
                                         &graph};
        wnnGraphBuilderBuildAsync(builder, 1, &y, NULL, callback);
        while (calls(completion) == 0) run_frame();
    } else {
        graph = wnnGraphBuilderBuild(builder, 1, &y, NULL);
    }
    for (size_t i = 0; i < COUNT(x); i++) wnnOperandRelease(x[i]);
    wnnGraphBuilderRelease(builder);
    CHECK(graph != NULL);
    return graph;
}

static void infer_by_futures(void) {
    Completion built = {0}, read = {0};
    WNNGraph graph = build(&built);
    WNNTensor x = floats("x", 4), y = floats("y", 4);
    int queue_uses = counts.queue_uses;
    WRITE(x, 10, 0, 0, 1);
    OK(dispatch(graph, x, y));
    WNNFutureWaitInfo wait = {
        .future = wnnContextReadTensorAsync(context, y, on_read(WNNCallbackMode_AllowProcessEvents, &read))};
    CHECK(wnnInstanceWaitAny(instance, 1, &wait, 20000000) == WNNStatus_TimedOut &&
          counts.queue_uses == queue_uses);
    while (calls(&read) == 0) run_frame();
    CHECK(read.status == WNNStatus_Success && read.data[0] == 11 && read.data[3] == 31);

    queue_uses = counts.queue_uses;
    run_frame();
    CHECK(counts.queue_uses == queue_uses);

    /* Work that was never flushed ends with the context. */
    read = (Completion){0};
    OK(dispatch(graph, x, y));
    WNNFuture pending = wnnContextReadTensorAsync(context, y, on_read(WNNCallbackMode_WaitAnyOnly, &read));
    OK(wnnContextDestroy(context));
    await_future(pending);
    CHECK(read.status != WNNStatus_Success && counts.live_buffers == 0);
    wnnGraphRelease(graph), wnnTensorRelease(x), wnnTensorRelease(y);
}

static void the_librarys_threads_wait_for_the_flush(void) {
    set_up(NULL);
    infer_by_futures();
}

static void without_threads_the_flush_builds(void) {
    set_up(&WNN_INSTANCE_THREADS_INIT);
    infer_by_futures();
    CHECK(allow_threads() == 0);
}

static void the_engines_job_system_builds(void) {
    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++) CHECK(pthread_create(&workers[i], NULL, work, NULL) == 0);
    WNNInstanceThreads threads = WNN_INSTANCE_THREADS_INIT;
    threads.startJob = start_job;
    threads.workerCount = WORKERS;
    threads.userdata1 = &jobs;
    set_up(&threads);
    infer_by_futures();
    pthread_mutex_lock(&jobs.lock);
    jobs.is_closed = true;
    pthread_mutex_unlock(&jobs.lock);
    for (int i = 0; i < WORKERS; i++) pthread_join(workers[i], NULL);
    /* One is the build, and the others help to compile. */
    CHECK(jobs.given > 1 && allow_threads() == 0);
}

static void a_recording_neither_overtakes_held_work_nor_outlives_the_context(void) {
    set_up(NULL);
    WNNGraph graph = build(&(Completion){0});
    WNNTensor x = floats("x", 4), y = floats("y", 4), z = floats("z", 4);
    WNNCommandBuffer second = pass(graph, y, z);
    WNNQueue queue = wnnContextGetQueue(context, 0);
    run_frame();
    /* More than may be in flight. */
    for (int i = 0; i < 100; i++) OK(dispatch(graph, x, y));
    Frame frame = frame_begin();
    REFUSED(strict_record(queue, frame.commands, second), InvalidStateError, "[y]", "flush");
    run_frame();
    WNNTicket ticket = strict_record(queue, frame.commands, second);
    VK(vkEndCommandBuffer(frame.commands));
    frame_submit(frame);

    FAILS(wnnContextDestroy(context), InvalidStateError, "retire each ticket");
    wnnTicketRelease(ticket);
    FAILS(wnnContextDestroy(context), InvalidStateError, "then flush");
    run_frame();
    OK(wnnContextDestroy(context));
    CHECK(vkGetFenceStatus(engine.device, frame.fence) == VK_SUCCESS && counts.live_buffers == 0);
    frame_free(frame);
    wnnQueueRelease(queue), wnnCommandBufferRelease(second), wnnGraphRelease(graph);
    wnnTensorRelease(x), wnnTensorRelease(y), wnnTensorRelease(z);
}

static void releasing_the_instance_ends_a_build_that_waits_for_a_flush(void) {
    set_up(NULL);
    Completion built = {0};
    WNNGraph graph = NULL;
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand x = input(builder, "x", WNNOperandDataType_Float32, 4);
    WNNNamedOperand y = {NULL, WNN_STRING("y"), wnnGraphBuilderRelu(builder, x, NULL)};
    wnnGraphBuilderBuildAsync(
        builder, 1, &y, NULL,
        (WNNBuildCallbackInfo){NULL, WNNCallbackMode_AllowSpontaneous, keep_graph, &built, &graph});
    sleep_ms(500);
    wnnInstanceRelease(instance);
    instance = NULL;
    CHECK(calls(&built) == 1 && built.status == WNNStatus_Cancelled && !graph);
    wnnOperandRelease(x), wnnOperandRelease(y.operand), wnnGraphBuilderRelease(builder);
}

static void *infer_by_blocking_calls(void *done) {
    WNNGraph graph = build(NULL);
    WNNTensor x = floats("x", 4), y = floats("y", 4);
    OK(dispatch(graph, x, y));
    HOLDS(y, 1, 4, 10, 20);
    wnnGraphRelease(graph), wnnTensorRelease(x), wnnTensorRelease(y);
    complete(WNNStatus_Success, WNN_STRING(""), done, NULL);
    return NULL;
}

static void blocking_calls_wait_for_another_threads_flush(void) {
    set_up(NULL);
    Completion done = {0};
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, infer_by_blocking_calls, &done) == 0);
    while (calls(&done) == 0) run_frame();
    pthread_join(thread, NULL);
}

int main(int argc, char **argv) {
    static const Test tests[] = {
        TEST(the_librarys_threads_wait_for_the_flush),
        TEST(without_threads_the_flush_builds),
        TEST(the_engines_job_system_builds),
        TEST(a_recording_neither_overtakes_held_work_nor_outlives_the_context),
        TEST(releasing_the_instance_ends_a_build_that_waits_for_a_flush),
        TEST(blocking_calls_wait_for_another_threads_flush),
    };
    strict_open();
    int status = run_tests(tests, COUNT(tests), argc, argv);
    return engine_close(&engine) ? status : EXIT_FAILURE;
}
