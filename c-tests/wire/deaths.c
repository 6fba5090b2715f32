/* One of the two processes is killed. The child of the first test is the example's. */
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "onnx_file.h"
#include "process.h"
#include "remote.h"
#include "sandbox.h"
#include "socket_transport.h"

enum { FLOATS = 1 << 18 };

typedef struct Killer {
    pid_t victim;
    long delay_us;
} Killer;

static void *kill_later(void *argument) {
    const Killer *killer = argument;
    nanosleep(&(struct timespec){killer->delay_us / 1000000, killer->delay_us % 1000000 * 1000}, NULL);
    kill(killer->victim, SIGKILL);
    return NULL;
}

static long now_us(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static WNNBuffer lent_input, lent_output;

/* Returns false if the child is gone. Otherwise the whole output is right. */
static bool run_frame(Sandbox *sandbox) {
    static float data[FLOATS], frame;
    frame++;
    for (int i = 0; i < FLOATS; i++) data[i] = frame;
    OK(wnnContextWriteBuffer(context, lent_input, 0, data, sizeof data));
    if (!sandbox_run_frame(sandbox)) {
        REPORTED(InvalidStateError, "client [plug-in] is ended", "transport is closed");
        return false;
    }
    OK(wnnContextReadBuffer(context, lent_output, 0, data, sizeof data));
    for (int i = 0; i < FLOATS; i++) CHECK(data[i] == 3 * frame);
    return true;
}

/* Returns the microseconds that a child takes for its start and four frames. */
static long run_undisturbed(char *const *plugin) {
    Sandbox sandbox;
    long start = now_us();
    CHECK(sandbox_start(&sandbox, context, lent_input, lent_output, plugin));
    for (int i = 0; i < 4; i++) CHECK(run_frame(&sandbox));
    sandbox_stop(&sandbox);
    return now_us() - start;
}

static void kill_children(char *const *plugin, long count, long lifetime_us) {
    uint64_t random = seed((unsigned)count);
    for (long round = 0; round < count; round++) {
        Sandbox sandbox;
        CHECK(sandbox_start(&sandbox, context, lent_input, lent_output, plugin));
        Killer killer = {sandbox.child, random_below(&random, (unsigned)lifetime_us)};
        Thread *thread = thread_start(kill_later, &killer);
        while (run_frame(&sandbox)) continue;
        thread_join(thread);

        WNNWireUsage usage = WNN_WIRE_USAGE_INIT;
        OK(wnnWireServerGetUsage(sandbox.server, &usage));
        CHECK(usage.memorySize == 0 && usage.objectCount == 0 && usage.submitsInFlight == 0);
        sandbox_stop(&sandbox);
        await_idle(0);
        /* Another thread may be the one that is retiring the last work. */
        for (int tries = 0; memory_usage().bufferSize != 2 * 4 * FLOATS; tries++, sleep_ms(1))
            CHECK(tries < 10000);
    }
    run_undisturbed(plugin);
    await_idle(0);
}

static void a_host_outlives_its_children_with_flat_memory(void) {
    char path[] = "wire-XXXXXX", size[16];
    Message model = onnx_file("Mul");
    int file = mkstemp(path);
    CHECK(write(file, model.bytes, model.size) == (ssize_t)model.size && close(file) == 0);
    snprintf(size, sizeof size, "%d", FLOATS);
    char *const plugin[] = {PLUGIN_PROGRAM, path, size, NULL};
    lent_input = buffer("input", 4 * FLOATS), lent_output = buffer("output", 4 * FLOATS);

    /* The first child fills the driver's caches. */
    run_undisturbed(plugin);
    long lifetime_us = run_undisturbed(plugin), count = rounds(100);
    kill_children(plugin, 20, lifetime_us);
    Holdings before = holdings();
    kill_children(plugin, count, lifetime_us);
    Holdings after = holdings();
    fprintf(stderr, "%ld kills within %ld us: the heap grew by %ld bytes, the resident memory by %ld\n",
            count, lifetime_us, after.heap - before.heap, after.resident - before.resident);
    /* A server's inbox alone has 64 KiB. */
    CHECK(after.heap - before.heap < 256 << 10 && after.resident - before.resident < 8 << 20);
    CHECK(after.descriptors == before.descriptors && threads_return_to(before.threads));
    CHECK(unlink(path) == 0);
    wnnBufferRelease(lent_input), wnnBufferRelease(lent_output);
}

static pid_t connect_to_process(void) {
    pid_t server;
    WNNWireTransport transport = socket_transport(start_server(NULL, &server));
    wnnContextRelease(context);
    CHECK((context = wnnInstanceCreateWireContext(instance, &transport, NULL)) != NULL);
    return server;
}

static void kill_now(pid_t server) {
    CHECK(kill(server, SIGKILL) == 0 && waitpid(server, NULL, 0) == server);
}

static void lost(WNNStatus status, WNNLostReason reason, WNNStringView message, void *completion,
                 void *unused) {
    CHECK(reason == WNNLostReason_Failed);
    complete(status, message, completion, unused);
}

static void built(WNNStatus status, WNNGraph graph, WNNStringView message, void *completion, void *unused) {
    CHECK(graph == NULL);
    complete(status, message, completion, unused);
}

static void *read_and_fail(void *tensor) {
    CHECK(wnnContextReadTensor(context, tensor, &(float){0}, 4) != WNNStatus_Success);
    CHECK(contains(wnnGetLastError().message, "server is gone"));
    return NULL;
}

static void every_future_completes_when_the_server_dies(void) {
    const WNNCallbackMode mode = WNNCallbackMode_AllowSpontaneous;
    pid_t server = connect_to_process();
    WNNTensor x = floats("x", 1);
    WNNQueue queue = wnnContextGetQueue(context, 0);
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand operand = input(builder, "x", WNNOperandDataType_Float32, 1);
    WNNNamedOperand y = {NULL, WNN_STRING("y"), wnnGraphBuilderNeg(builder, operand, NULL)};

    CHECK(kill(server, SIGSTOP) == 0 && waitpid(server, NULL, WUNTRACED) == server);
    Completion ends[5] = {0};
    OK(wnnQueueSignal(queue, 1));
    wnnContextOnLost(context, (WNNLostCallbackInfo){NULL, mode, lost, &ends[0], NULL});
    wnnContextReadTensorAsync(context, x, on_read(mode, &ends[1]));
    wnnQueueAwaitValueAsync(queue, 1, (WNNDoneCallbackInfo){NULL, mode, complete, &ends[2], NULL});
    wnnQueueAwaitWorkDoneAsync(queue, (WNNDoneCallbackInfo){NULL, mode, complete, &ends[3], NULL});
    wnnGraphBuilderBuildAsync(builder, 1, &y, NULL,
                              (WNNBuildCallbackInfo){NULL, mode, built, &ends[4], NULL});
    Thread *reader = thread_start(read_and_fail, x);
    sleep_ms(50);
    for (size_t i = 0; i < COUNT(ends); i++) CHECK(calls(&ends[i]) == 0);

    kill_now(server);
    thread_join(reader);
    for (size_t i = 0; i < COUNT(ends); i++) {
        while (calls(&ends[i]) == 0) sleep_ms(1);
        CHECK((ends[i].status == WNNStatus_Success) == (i == 0) && strstr(ends[i].message, "server is gone"));
    }
    wnnOperandRelease(operand), wnnOperandRelease(y.operand), wnnGraphBuilderRelease(builder);
    wnnQueueRelease(queue), wnnTensorRelease(x);
}

static void an_idle_client_hears_of_the_servers_death(void) {
    pid_t server = connect_to_process();
    Completion loss = {0};
    wnnContextOnLost(context,
                     (WNNLostCallbackInfo){NULL, WNNCallbackMode_AllowSpontaneous, lost, &loss, NULL});
    sleep_ms(50);
    kill_now(server);
    while (calls(&loss) == 0) sleep_ms(1);
    CHECK(strstr(loss.message, "server is gone"));
}

static void a_server_that_is_dead_at_the_start_is_an_error(void) {
    pid_t server;
    int socket = start_server(NULL, &server);
    kill_now(server);
    WNNWireTransport transport = socket_transport(socket);
    REFUSED(wnnInstanceCreateWireContext(instance, &transport, NULL), InvalidStateError, "server is gone");
    CHECK(close(socket) != 0);
}

int main(int argc, char **argv) {
    const Test tests[] = {
        TEST(a_host_outlives_its_children_with_flat_memory),
        TEST(every_future_completes_when_the_server_dies),
        TEST(an_idle_client_hears_of_the_servers_death),
        TEST(a_server_that_is_dead_at_the_start_is_an_error),
    };
    return run_tests(tests, COUNT(tests), argc, argv);
}
