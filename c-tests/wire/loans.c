/* What a host lends to its clients and how it limits them, as a well-behaved client sees it. Hostile clients
 * are in core/src/server/tests. */
#include "pipe.h"

static WNNContext host;
static Pipe *connection;

/* Afterwards `context` is the client. */
static void connect_with(const WNNWireServerOptions *options) {
    connection = pipe_open(host = context, options);
    context = pipe_connect(connection, NULL);
}

/* Afterwards `context` is the host again, and holds `host_bytes` in buffers. */
static Completion disconnect(uint64_t host_bytes) {
    OK(wnnContextDestroy(context));
    wnnContextRelease(context);
    context = host;
    Completion end = pipe_close(connection);
    await_idle(0);
    CHECK(memory_usage().bufferSize == host_bytes);
    return end;
}

static WNNStatus lend(const char *name, WNNBuffer lent, uint64_t offset, uint64_t size,
                      WNNLoanAccess access) {
    WNNBufferLoanDescriptor loan = {NULL, WNN_STRING(name), lent, offset, size, access};
    return wnnWireServerLendBuffer(connection->server, &loan);
}

static WNNBuffer borrow(const char *name) {
    return wnnContextBorrowBuffer(context, &(WNNBorrowDescriptor){.name = WNN_STRING(name)});
}

static WNNTensor borrow_floats(const char *name, uint32_t length) {
    WNNBuffer borrowed = borrow(name);
    CHECK(wnnBufferGetSize(borrowed) == 4 * length && equals(wnnBufferGetLabel(borrowed), name));
    WNNTensor tensor = view(borrowed, 0, WNNOperandDataType_Float32, length);
    wnnBufferRelease(borrowed);
    return tensor;
}

static WNNWireUsage usage(void) {
    WNNWireUsage held = WNN_WIRE_USAGE_INIT;
    OK(wnnWireServerGetUsage(connection->server, &held));
    return held;
}

static void a_client_computes_between_two_ranges_of_one_buffer(void) {
    WNNBuffer arena = buffer("arena", 1024);
    float data[256] = {[64] = 1, 2, 3, [130] = 9};
    OK(wnnContextWriteBuffer(context, arena, 0, data, sizeof data));
    connect_with(NULL);
    OK(lend("x", arena, 256, 8, WNNLoanAccess_ReadOnly));
    OK(lend("y", arena, 512, 8, WNNLoanAccess_Writable));
    WNNTensor x = borrow_floats("x", 2), y = borrow_floats("y", 2);
    WNNGraph graph = linear_graph(context, 2, 2, 1);
    OK(dispatch(graph, x, y));
    HOLDS(y, 3, 5);

    WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
    OK(wnnCommandEncoderCopyTensor(encoder, x, y));
    WNNCommandBuffer copy = end_pass(encoder);
    OK(submit(0, copy));
    await_idle(0);
    float after[256];
    OK(wnnContextReadBuffer(host, arena, 0, after, sizeof after));
    data[128] = 1, data[129] = 2;
    CHECK(memcmp(data, after, sizeof data) == 0);

    wnnCommandBufferRelease(copy), wnnGraphRelease(graph), wnnTensorRelease(x), wnnTensorRelease(y);
    CHECK(disconnect(1024).status == WNNStatus_Success);
    wnnBufferRelease(arena);
}

static void each_write_to_a_read_only_loan_is_refused(void) {
    WNNBuffer lent = buffer("lent", 4);
    connect_with(NULL);
    OK(lend("camera", lent, 0, WNN_WHOLE_SIZE, WNNLoanAccess_Undefined));
    WNNTensor camera = borrow_floats("camera", 1), own = floats("own", 1);
    WNNGraph graph = linear_graph(context, 1, 2, 1);
    FAILS(wnnContextWriteTensor(context, camera, &(float){1}, 4), TypeError, "camera", "read-only");
    FAILS(dispatch(graph, own, camera), TypeError, "camera", "read-only");
    WNNCommandEncoder clears = wnnContextCreateCommandEncoder(context, NULL);
    WNNCommandEncoder copies = wnnContextCreateCommandEncoder(context, NULL);
    FAILS(wnnCommandEncoderClearTensor(clears, camera), TypeError, "camera", "read-only");
    FAILS(wnnCommandEncoderCopyTensor(copies, own, camera), TypeError, "camera", "read-only");
    OK(dispatch(graph, camera, own));
    HOLDS(own, 1);
    wnnCommandEncoderRelease(clears), wnnCommandEncoderRelease(copies), wnnGraphRelease(graph);
    wnnTensorRelease(camera), wnnTensorRelease(own), wnnBufferRelease(lent);
    CHECK(disconnect(0).status == WNNStatus_Success);
}

static void wrong_loans_are_refused(void) {
    WNNBuffer lent = buffer("lent", 1024);
    REFUSED(borrow("a"), TypeError, "not the client of a server");
    connect_with(NULL);
    OK(lend("a", lent, 0, 512, WNNLoanAccess_ReadOnly));
    FAILS(lend("a", lent, 512, WNN_WHOLE_SIZE, WNNLoanAccess_ReadOnly), InvalidStateError, "\"a\" already");
    FAILS(lend("b", lent, 256, WNN_WHOLE_SIZE, WNNLoanAccess_ReadOnly), TypeError, "\"b\" would overlap",
          "\"a\"");
    FAILS(lend("b", lent, 514, 4, WNNLoanAccess_ReadOnly), TypeError, "offset 514", "multiple");
    FAILS(lend("b", lent, 512, 0, WNNLoanAccess_ReadOnly), TypeError, "0 bytes", "positive");
    FAILS(lend("b", lent, 512, 516, WNNLoanAccess_ReadOnly), TypeError, "do not fit", "lent");
    FAILS(lend("", lent, 512, WNN_WHOLE_SIZE, WNNLoanAccess_ReadOnly), TypeError, "name");
    FAILS(wnnWireServerRevokeLoan(connection->server, WNN_STRING("b")), TypeError, "nothing", "\"b\"");
    REFUSED(borrow("b"), TypeError, "nothing", "\"b\"");
    REFUSED(wnnContextBorrowTexture(context, &(WNNBorrowDescriptor){.name = WNN_STRING("a")}), TypeError,
            "\"a\" is a buffer");
    REFUSED(wnnContextBorrowBuffer(context, &(WNNBorrowDescriptor){.name = WNN_STRING("a"), .queueIndex = 9}),
            TypeError, "no queue 9");
    REFUSED(wnnContextBorrowBuffer(context, NULL), TypeError, "descriptor is NULL");
    wnnBufferRelease(lent);
    CHECK(disconnect(0).status == WNNStatus_Success);
}

static void using_a_revoked_loan_ends_the_client(void) {
    WNNBuffer lent = buffer("lent", 4);
    connect_with(NULL);
    OK(lend("result", lent, 0, WNN_WHOLE_SIZE, WNNLoanAccess_Writable));
    WNNTensor x = floats("x", 1), y = borrow_floats("result", 1);
    WNNGraph graph = linear_graph(context, 1, 1, 1);
    WNNCommandBuffer commands = pass(graph, x, y);
    OK(submit(0, commands));
    WRITE(x, 5);
    await_idle(0);
    OK(wnnWireServerRevokeLoan(connection->server, WNN_STRING("result")));
    submit(0, commands);
    while (wnnContextGetLostReason(context) != WNNLostReason_Failed) sleep_ms(1);
    FAILS(submit(0, commands), InvalidStateError, "taken back", "result");

    float value;
    OK(wnnContextReadBuffer(host, lent, 0, &value, 4));
    CHECK(value == 1);
    wnnCommandBufferRelease(commands), wnnGraphRelease(graph), wnnTensorRelease(x), wnnTensorRelease(y);
    Completion end = disconnect(4);
    CHECK(end.status == WNNStatus_InvalidStateError && strstr(end.message, "taken back"));
    wnnBufferRelease(lent);
}

static void a_client_at_its_limits_is_refused_and_goes_on(void) {
    WNNWireServerOptions options = WNN_WIRE_SERVER_OPTIONS_INIT;
    options.maxMemorySize = 1000;
    options.maxObjectCount = 3;
    connect_with(&options);
    WNNBufferDescriptor word = {.size = 4}, large = {.size = 404};
    WNNBuffer first = buffer("", 600);
    REFUSED(wnnContextCreateBuffer(context, &large), OutOfMemory, "1000 bytes", "holds 600");
    WNNBuffer second = buffer("", 4), third = buffer("", 4);
    REFUSED(wnnContextCreateBuffer(context, &word), OutOfMemory, "3 objects");
    CHECK(usage().memorySize == 608 && usage().objectCount == 3);

    /* What is released can be had again at once, even if work has only just used it. */
    for (int round = 0; round < 50; round++) {
        OK(wnnContextWriteBuffer(context, first, 0, &round, sizeof round));
        await_idle(0);
        wnnBufferRelease(first);
        first = buffer("", 992);
    }
    wnnBufferRelease(first), wnnBufferRelease(second), wnnBufferRelease(third);
    /* A client that falls silent has still returned its memory. */
    while (usage().memorySize > 0) sleep_ms(1);
    CHECK(disconnect(0).status == WNNStatus_Success);
}

static void cached_bind_groups_do_not_use_up_a_clients_objects(void) {
    enum { VIEWS = 300, STRIDE = 256 };
    WNNWireServerOptions options = WNN_WIRE_SERVER_OPTIONS_INIT;
    options.maxObjectCount = 60;
    connect_with(&options);
    WNNGraph graph = linear_graph(context, 2, 2, 1);
    WNNBuffer ring = buffer("ring", VIEWS * STRIDE);
    WNNTensor y = floats("y", 2);
    for (int i = 0; i < VIEWS; i++) {
        WNNTensor x = view(ring, i * STRIDE, WNNOperandDataType_Float32, 2);
        WRITE(x, (float)i, 0);
        OK(dispatch(graph, x, y));
        HOLDS(y, (float)(2 * i + 1), 1);
        wnnTensorRelease(x);
    }
    wnnGraphRelease(graph), wnnBufferRelease(ring), wnnTensorRelease(y);
    CHECK(disconnect(0).status == WNNStatus_Success);
}

static void work_in_flight_stays_within_its_limit(void) {
    WNNWireServerOptions options = WNN_WIRE_SERVER_OPTIONS_INIT;
    options.maxSubmitsInFlight = 2;
    connect_with(&options);
    WNNGraph graph = slow_graph();
    WNNTensor x = floats("x", 4), y = floats("y", 4);
    WNNQueue queue = wnnContextGetQueue(context, 0);
    WRITE(x, 1, 2, 3, 4);
    for (int i = 0; i < 20; i++) OK(dispatch(graph, x, y));
    OK(wnnQueueSignal(queue, 1));
    while (wnnQueueGetCompletedValue(queue) == 0) CHECK(usage().submitsInFlight <= 2);
    HOLDS(y, 1, 2, 3, 4);
    wnnQueueRelease(queue), wnnGraphRelease(graph), wnnTensorRelease(x), wnnTensorRelease(y);
    CHECK(disconnect(0).status == WNNStatus_Success);
}

/* The bytes of the one message that a submit sends. */
static size_t size_of_submit(size_t count, const WNNCommandBuffer *passes) {
    WNNQueue queue = wnnContextGetQueue(context, 0);
    Stream *requests = &connection->requests;
    shared_lock();
    size_t sends = requests->sends, total = requests->total;
    shared_unlock();
    OK(wnnQueueSubmit(queue, &(WNNSubmitDescriptor){.commandBufferCount = count, .commandBuffers = passes}));
    shared_lock();
    sends = requests->sends - sends, total = requests->total - total;
    shared_unlock();
    CHECK(sends == 1);
    wnnQueueRelease(queue);
    return total;
}

static void hold_requests(bool is_held) {
    shared_lock();
    connection->requests.is_held = is_held;
    shared_unlock();
}

static void a_submit_is_one_message_and_a_pass_is_sent_once(void) {
    enum { STEPS = 200 };
    connect_with(NULL);
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand last = input(builder, "x", WNNOperandDataType_Float32, 2);
    for (int i = 0; i < STEPS; i++) {
        WNNOperand next = wnnGraphBuilderCumulativeSum(builder, last, 0, NULL);
        wnnOperandRelease(last);
        last = next;
    }
    WNNGraph graph = finish(builder, last);
    WNNTensor x = floats("x", 2), y = floats("y", 2);
    WNNCommandBuffer passes[] = {pass(graph, x, y), pass(graph, x, y)};
    WRITE(x, 1, 0);
    wnnGraphRelease(graph), wnnTensorRelease(x);
    await_idle(0);
    wnnBufferRelease(buffer("", 4));

    /* The server hears nothing meanwhile, so a submit that needed an answer would never return. */
    hold_requests(true);
    size_t first = size_of_submit(1, passes), again = size_of_submit(1, passes);
    size_t combined = size_of_submit(2, passes);
    CHECK(first > STEPS && again < 16 && combined < 32);
    wnnCommandBufferRelease(passes[0]), wnnCommandBufferRelease(passes[1]);
    hold_requests(false);
    HOLDS(y, 1, STEPS);
    wnnTensorRelease(y);
    CHECK(disconnect(0).status == WNNStatus_Success);
}

static void large_writes_and_reads_cross_in_both_directions_at_once(void) {
    enum { WORDS = 1 << 18 };
    static uint32_t sent[WORDS], received[WORDS];
    connect_with(NULL);
    WNNBuffer own = buffer("", sizeof sent);
    for (uint32_t i = 0; i < WORDS; i++) sent[i] = i * 2654435761u;
    /* Nobody fetches this read, so the server is stuck in sending it when the write comes. */
    WNNFuture read = wnnContextReadBufferAsync(context, own, 0, sizeof sent,
                                               (WNNReadCallbackInfo){.mode = WNNCallbackMode_WaitAnyOnly});
    OK(wnnContextWriteBuffer(context, own, 0, sent, sizeof sent));
    OK(wnnContextReadBuffer(context, own, 5, received, sizeof received - 7));
    CHECK(memcmp((char *)sent + 5, received, sizeof received - 7) == 0);
    await_future(read);
    wnnBufferRelease(own);
    CHECK(disconnect(0).status == WNNStatus_Success);
}

static void *compute_as_client(void *argument) {
    Pipe *own = pipe_open(context, NULL);
    WNNContext client = pipe_connect(own, NULL);
    float factor = (float)(uintptr_t)argument, value = 1;
    WNNGraph graph = linear_graph(client, 1, 1, factor);
    WNNNamedTensor x = {NULL, WNN_STRING("x"), floats_on(client, 0, "", 1)};
    WNNNamedTensor y = {NULL, WNN_STRING("y"), floats_on(client, 0, "", 1)};
    for (int i = 0; i < 20; i++) {
        OK(wnnContextWriteTensor(client, x.tensor, &value, 4));
        OK(wnnContextDispatch(client, graph, 1, &x, 1, &y, NULL));
        OK(wnnContextReadTensor(client, y.tensor, &value, 4));
    }
    CHECK(value == 1 + 20 * factor);
    wnnGraphRelease(graph), wnnTensorRelease(x.tensor), wnnTensorRelease(y.tensor), wnnContextRelease(client);
    CHECK(pipe_close(own).status == WNNStatus_Success);
    return NULL;
}

static void several_clients_share_a_context_and_outlive_a_bad_one(void) {
    Thread *clients[3];
    for (uintptr_t i = 0; i < COUNT(clients); i++)
        clients[i] = thread_start(compute_as_client, (void *)(i + 1));
    WNNWireServerOptions options = WNN_WIRE_SERVER_OPTIONS_INIT;
    options.label = WNN_STRING("browser");
    Pipe *bad = pipe_open(context, &options);
    const char *text = "GET / HTTP/1.1\r\n";
    pipe_transport(&bad->requests, &bad->replies).send(text, strlen(text), 0, &bad->requests, NULL);
    Completion end = pipe_close(bad);
    CHECK(end.status == WNNStatus_TypeError && strstr(end.message, "[browser]") &&
          strstr(end.message, "oversized"));
    for (size_t i = 0; i < COUNT(clients); i++) thread_join(clients[i]);
}

static void destroying_a_server_ends_its_client(void) {
    connect_with(NULL);
    WNNTensor x = floats("x", 1);
    FAILS(wnnWireServerServe(connection->server, 0), InvalidStateError, "another thread");
    OK(wnnWireServerDestroy(connection->server));
    while (calls(&connection->end) == 0) sleep_ms(1);
    CHECK(usage().objectCount == 0 && wnnContextGetLostReason(context) == WNNLostReason_Failed);
    FAILS(wnnContextReadTensor(context, x, &(float){0}, 4), InvalidStateError,
          "host has destroyed the server");
    wnnTensorRelease(x);
    CHECK(disconnect(0).status == WNNStatus_InvalidStateError);
}

static void losing_the_hosts_context_ends_its_clients(void) {
    connect_with(NULL);
    OK(wnnContextLose(host, WNN_STRING("it was unplugged")));
    while (wnnContextGetLostReason(context) != WNNLostReason_Failed) sleep_ms(1);
    REFUSED(wnnContextCreateGraphBuilder(context, NULL), InvalidStateError, "unplugged");
    wnnContextRelease(context);
    context = host;
    CHECK(strstr(pipe_close(connection).message, "unplugged"));
}

int main(int argc, char **argv) {
    const Test tests[] = {
        TEST(a_client_computes_between_two_ranges_of_one_buffer),
        TEST(each_write_to_a_read_only_loan_is_refused),
        TEST(wrong_loans_are_refused),
        TEST(using_a_revoked_loan_ends_the_client),
        TEST(a_client_at_its_limits_is_refused_and_goes_on),
        TEST(cached_bind_groups_do_not_use_up_a_clients_objects),
        TEST(work_in_flight_stays_within_its_limit),
        TEST(a_submit_is_one_message_and_a_pass_is_sent_once),
        TEST(large_writes_and_reads_cross_in_both_directions_at_once),
        TEST(several_clients_share_a_context_and_outlive_a_bad_one),
        TEST(destroying_a_server_ends_its_client),
        TEST(losing_the_hosts_context_ends_its_clients),
    };
    return run_tests(tests, COUNT(tests), argc, argv);
}
