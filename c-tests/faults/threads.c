/* Threads share a context, and build, write, submit, read, wait and destroy at random.
 *
 * Each has a number in a tensor, to which it adds through graphs and tensors that all threads share, replace
 * and destroy. A submit that is accepted must add exactly, and one that is refused must change nothing. */
#include <pthread.h>

#include "harness.h"
#include "process.h"

enum { THREADS = 4, QUEUES = 3, SLOTS = 4 };

/* The graph in slot `i` is y = a + (i + 1) * b, and the tensor of each queue there holds 10 * (i + 1). */
static WNNGraph graphs[SLOTS];
static WNNTensor addends[QUEUES][SLOTS];
static pthread_mutex_t slots_lock = PTHREAD_MUTEX_INITIALIZER;

/* Signals must rise, so their values are drawn and submitted under one lock. */
static WNNQueue queues[QUEUES];
static pthread_mutex_t signal_lock = PTHREAD_MUTEX_INITIALIZER;

static long steps, started, finished, accepted, refused;
static bool destroys_context;

typedef struct Worker {
    uint64_t randomness;
    uint32_t queue;
    WNNTensor current, next;
    float value;
} Worker;

static void count(long *counter) {
    __atomic_fetch_add(counter, 1, __ATOMIC_SEQ_CST);
}

static bool is_over(void) {
    return wnnContextGetLostReason(context) != WNNLostReason_Undefined;
}

/* Whether the calls since the last look succeeded. Nothing but a destruction may refuse them. */
static bool succeeded(bool uses_shared_object) {
    WNNError error = wnnGetLastError();
    if (error.status == WNNStatus_Success) return true;
    if (!(uses_shared_object || is_over()) ||
        !(contains(error.message, "destroyed") || (is_over() && contains(error.message, "NULL"))))
        check_error(error, WNNStatus_Success, (const char *[]){"", NULL}, __FILE__, __LINE__);
    return false;
}

static void put_graph(WNNStatus status, WNNGraph graph, WNNStringView message, void *slot, void *unused) {
    (void)message, (void)unused;
    CHECK(status == WNNStatus_Success || status == WNNStatus_Cancelled || is_over());
    if (graph) {
        pthread_mutex_lock(&slots_lock);
        WNNGraph old = *(WNNGraph *)slot;
        *(WNNGraph *)slot = graph;
        pthread_mutex_unlock(&slots_lock);
        wnnGraphRelease(old);
    }
    count(&finished);
}

static WNNFuture build(unsigned slot, bool blocks) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    if (!builder) return succeeded(false), WNN_FUTURE_INIT;
    WNNOperand parts[4] = {input(builder, "a", WNNOperandDataType_Float32, 1),
                           input(builder, "b", WNNOperandDataType_Float32, 1)};
    parts[2] = wnnGraphBuilderLinear(builder, parts[1], &(WNNLinearOptions){.alpha = slot + 1});
    parts[3] = wnnGraphBuilderAdd(builder, parts[0], parts[2], NULL);
    WNNNamedOperand y = {NULL, WNN_STRING("y"), parts[3]};
    WNNBuildCallbackInfo callback = {NULL, WNNCallbackMode_AllowSpontaneous, put_graph, &graphs[slot], NULL};
    WNNFuture future = WNN_FUTURE_INIT;
    count(&started);
    if (blocks)
        put_graph(WNNStatus_Success, wnnGraphBuilderBuild(builder, 1, &y, NULL), WNN_STRING(""),
                  &graphs[slot], NULL);
    else
        future = wnnGraphBuilderBuildAsync(builder, 1, &y, NULL, callback);
    for (size_t i = 0; i < COUNT(parts); i++) wnnOperandRelease(parts[i]);
    wnnGraphBuilderRelease(builder);
    succeeded(false);
    return future;
}

static WNNTensor holding(uint32_t queue, float value) {
    WNNTensorDescriptor type = {NULL, WNN_STRING(""), WNNOperandDataType_Float32, 1, (uint32_t[]){1}, 1,
                                1,    queue};
    WNNTensor tensor = wnnContextCreateTensor(context, &type);
    if (tensor) wnnContextWriteTensor(context, tensor, &value, sizeof value);
    succeeded(false);
    return tensor;
}

static void replace_addend(uint32_t queue, unsigned slot) {
    WNNTensor tensor = holding(queue, 10 * ((float)slot + 1));
    if (!tensor) return;
    pthread_mutex_lock(&slots_lock);
    WNNTensor old = addends[queue][slot];
    addends[queue][slot] = tensor;
    pthread_mutex_unlock(&slots_lock);
    if (old) OK(wnnTensorDestroy(old));
    wnnTensorRelease(old);
}

static WNNGraph take_graph(unsigned slot) {
    pthread_mutex_lock(&slots_lock);
    WNNGraph graph = graphs[slot];
    wnnGraphAddRef(graph);
    pthread_mutex_unlock(&slots_lock);
    return graph;
}

static void add(Worker *worker) {
    unsigned factor = random_below(&worker->randomness, SLOTS),
             addend = random_below(&worker->randomness, SLOTS);
    WNNGraph graph = take_graph(factor);
    pthread_mutex_lock(&slots_lock);
    WNNNamedTensor inputs[] = {{NULL, WNN_STRING("a"), worker->current},
                               {NULL, WNN_STRING("b"), addends[worker->queue][addend]}};
    wnnTensorAddRef(inputs[1].tensor);
    pthread_mutex_unlock(&slots_lock);

    WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
    wnnCommandEncoderDispatch(encoder, graph, 2, inputs, 1,
                              &(WNNNamedTensor){NULL, WNN_STRING("y"), worker->next}, NULL);
    WNNCommandBuffer commands = end_pass(encoder);
    wnnGraphRelease(graph), wnnTensorRelease(inputs[1].tensor);
    submit(worker->queue, commands);
    wnnCommandBufferRelease(commands);
    if (!succeeded(true)) {
        count(&refused);
        return;
    }
    count(&accepted);
    worker->value += (float)((factor + 1) * 10 * (addend + 1));
    worker->current = worker->next;
    worker->next = inputs[0].tensor;
}

static void check_read(WNNStatus status, const void *data, size_t size, WNNStringView message, void *expected,
                       void *unused) {
    (void)message, (void)unused;
    CHECK(status == WNNStatus_Success ? size == sizeof(float) && *(const float *)data == *(float *)expected
                                      : status == WNNStatus_Cancelled || is_over());
    free(expected);
    count(&finished);
}

/* Most of these are left for another thread to deliver, or for the end of the instance. */
static void read_later(Worker *worker) {
    WNNCallbackMode mode = (WNNCallbackMode)(1 + random_below(&worker->randomness, 3));
    float *expected = memcpy(malloc(sizeof *expected), &worker->value, sizeof *expected);
    count(&started);
    WNNFuture future = wnnContextReadTensorAsync(
        context, worker->current, (WNNReadCallbackInfo){NULL, mode, check_read, expected, NULL});
    if (mode == WNNCallbackMode_WaitAnyOnly) await_future(future);
}

static void read_now(Worker *worker) {
    float value;
    wnnContextReadTensor(context, worker->current, &value, sizeof value);
    CHECK(!succeeded(false) || value == worker->value);
}

/* Signals the worker's queue, hands its tensors to another, and waits on the device or the host. */
static void move(Worker *worker) {
    uint32_t to = (worker->queue + 1 + random_below(&worker->randomness, QUEUES - 1)) % QUEUES;
    WNNQueue from = queues[worker->queue];
    WNNSubmitTransfer transfers[] = {
        {.buffer = wnnTensorGetBuffer(worker->current), .destination = queues[to]},
        {.buffer = wnnTensorGetBuffer(worker->next), .destination = queues[to]}};
    pthread_mutex_lock(&signal_lock);
    uint64_t value = wnnQueueGetSignaledValue(from) + 1;
    wnnQueueSubmit(from,
                   &(WNNSubmitDescriptor){.transferCount = 2, .transfers = transfers, .signalValue = value});
    pthread_mutex_unlock(&signal_lock);
    wnnBufferRelease(transfers[0].buffer), wnnBufferRelease(transfers[1].buffer);
    if (!succeeded(false)) return;
    wnnQueueWait(queues[to], from, value);
    worker->queue = to;
    if (random_below(&worker->randomness, 2) &&
        wnnQueueAwaitValue(from, value, WNN_TIMEOUT_INFINITE) == WNNStatus_Success)
        CHECK(wnnQueueGetCompletedValue(from) >= value || is_over());
    succeeded(false);
}

static void step(Worker *worker) {
    unsigned choice = random_below(&worker->randomness, 100), slot = random_below(&worker->randomness, SLOTS);
    if (choice < 45) {
        add(worker);
    } else if (choice < 55) {
        worker->value = (float)random_below(&worker->randomness, 1000);
        wnnContextWriteTensor(context, worker->current, &worker->value, sizeof worker->value);
    } else if (choice < 65) {
        read_now(worker);
    } else if (choice < 75) {
        read_later(worker);
    } else if (choice < 82) {
        move(worker);
    } else if (choice < 86) {
        wnnInstanceProcessEvents(instance);
    } else if (choice < 89) {
        wnnQueueAwaitWorkDone(queues[slot % QUEUES]);
    } else if (choice < 95) {
        replace_addend(random_below(&worker->randomness, QUEUES), slot);
    } else if (choice < 97) {
        WNNFuture future = build(slot, false);
        if (future.id && choice == 95) wnnInstanceCancelFuture(instance, future);
    } else {
        WNNGraph graph = take_graph(slot);
        OK(wnnGraphDestroy(graph));
        wnnGraphRelease(graph);
        build(slot, true);
    }
    succeeded(false);
}

static void *work(void *argument) {
    Worker *worker = argument;
    long fatal_step = destroys_context ? (long)random_below(&worker->randomness, (unsigned)steps) : -1;
    for (long i = 0; i < steps; i++) {
        if (i == fatal_step) OK(wnnContextDestroy(context));
        step(worker);
    }
    read_now(worker);
    return NULL;
}

static void run_workers(unsigned round) {
    WNNContextOptions options = WNN_CONTEXT_OPTIONS_INIT;
    options.queueCount = QUEUES;
    options.maxSubmitsInFlight = 4;
    wnnContextRelease(context);
    context = wnnInstanceCreateContext(instance, &options);
    for (unsigned slot = 0; slot < SLOTS; slot++) build(slot, true);
    for (unsigned i = 0; i < QUEUES * SLOTS; i++) replace_addend(i / SLOTS, i % SLOTS);
    for (unsigned i = 0; i < QUEUES; i++) queues[i] = wnnContextGetQueue(context, i);

    Worker workers[THREADS];
    pthread_t threads[THREADS];
    for (unsigned i = 0; i < THREADS; i++)
        workers[i] = (Worker){seed(round * THREADS + i), i % QUEUES, holding(i % QUEUES, 0),
                              holding(i % QUEUES, 0), 0};
    for (unsigned i = 0; i < THREADS; i++) CHECK(pthread_create(&threads[i], NULL, work, &workers[i]) == 0);
    for (unsigned i = 0; i < THREADS; i++) {
        CHECK(pthread_join(threads[i], NULL) == 0);
        wnnTensorRelease(workers[i].current), wnnTensorRelease(workers[i].next);
    }
    while (__atomic_load_n(&finished, __ATOMIC_SEQ_CST) < started) OK(wnnInstanceProcessEvents(instance));

    for (unsigned i = 0; i < QUEUES; i++) wnnQueueRelease(queues[i]);
    for (unsigned i = 0; i < QUEUES * SLOTS; i++) wnnTensorRelease(addends[i / SLOTS][i % SLOTS]);
    for (unsigned slot = 0; slot < SLOTS; slot++) wnnGraphRelease(graphs[slot]);
    memset(graphs, 0, sizeof graphs), memset(addends, 0, sizeof addends);
}

static void check_totals(void) {
    wnnInstanceRelease(instance);
    instance = NULL;
    fprintf(stderr, "%ld submits accepted and %ld refused, %ld builds and futures\n", accepted, refused,
            started);
    CHECK(finished == started && accepted > 0 && refused > 0);
    started = finished = accepted = refused = 0;
}

static void results_are_right(void) {
    steps = rounds(2000), destroys_context = false;
    run_workers(0);
    check_totals();
}

static void any_thread_may_destroy_the_context(void) {
    steps = 200, destroys_context = true;
    for (unsigned round = 1; round <= rounds(12); round++) run_workers(round);
    check_totals();
}

int main(int argc, char **argv) {
    const Test tests[] = {TEST(results_are_right), TEST(any_thread_may_destroy_the_context)};
    return run_tests(tests, COUNT(tests), argc, argv);
}
