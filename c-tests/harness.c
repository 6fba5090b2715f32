#include "harness.h"

WNNInstance instance;
WNNContext context;

static void ignore_log(WNNLogLevel level, WNNStringView message, void *userdata1, void *userdata2) {
    (void)level, (void)message, (void)userdata1, (void)userdata2;
}

int run_tests(const Test *tests, size_t count, int argc, char **argv) {
    int ran = 0;
    for (const Test *test = tests; test < tests + count; test++) {
        bool is_chosen = argc < 2;
        for (int i = 1; i < argc; i++) is_chosen |= strcmp(argv[i], test->name) == 0;
        if (!is_chosen) continue;
        fprintf(stderr, "%s\n", test->name);

        WNNInstanceDescriptor descriptor = WNN_INSTANCE_DESCRIPTOR_INIT;
        descriptor.logCallbackInfo.callback = ignore_log;
        WNNContextOptions options = WNN_CONTEXT_OPTIONS_INIT;
        options.queueCount = 3;
        instance = wnnCreateInstance(&descriptor);
        context = wnnInstanceCreateContext(instance, &options);
        CHECK(context != NULL);
        test->run();
        wnnContextRelease(context);
        wnnInstanceRelease(instance);
        OK(WNNStatus_Success);
        ran++;
    }
    return ran > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void fail(const char *what, const char *text, WNNError error, const char *file, int line) {
    fprintf(stderr, "%s:%d: %s: %s\n", file, line, what, text);
    if (error.status != WNNStatus_Success) {
        fprintf(stderr, "  status %d: %.*s\n", (int)error.status, (int)error.message.length,
                error.message.data);
    }
    _Exit(EXIT_FAILURE);
}

void check(bool passed, const char *text, const char *file, int line) {
    if (!passed) fail("false", text, wnnGetLastError(), file, line);
}

void check_ok(WNNStatus status, const char *text, const char *file, int line) {
    WNNError error = wnnGetLastError();
    if (status != WNNStatus_Success) fail("failed", text, error, file, line);
    if (error.status != WNNStatus_Success) fail("an error was reported before", text, error, file, line);
}

void check_error(WNNError error, WNNStatus status, const char **texts, const char *file, int line) {
    if (error.status != status) fail("another status was expected", *texts, error, file, line);
    for (; *texts; texts++) {
        if (!contains(error.message, *texts)) fail("the message lacks", *texts, error, file, line);
    }
}

void check_floats(WNNTensor tensor, const float *expected, size_t size, const char *file, int line) {
    float *actual = malloc(size);
    check_ok(wnnContextReadTensor(context, tensor, actual, size), "the read", file, line);
    for (size_t i = 0; i < size / sizeof(float); i++) {
        char text[96];
        snprintf(text, sizeof text, "element %zu is %g, not %g", i, actual[i], expected[i]);
        check(actual[i] == expected[i], text, file, line);
    }
    free(actual);
}

bool equals(WNNStringView view, const char *text) {
    return view.length == strlen(text) && contains(view, text);
}

bool contains(WNNStringView view, const char *text) {
    for (size_t start = 0, length = strlen(text); start + length <= view.length; start++) {
        if (memcmp(view.data + start, text, length) == 0) return true;
    }
    return false;
}

WNNOperand input(WNNGraphBuilder builder, const char *name, WNNOperandDataType type, uint32_t length) {
    WNNOperandDescriptor descriptor = {.dataType = type, .rank = 1, .shape = &length};
    return wnnGraphBuilderInput(builder, WNN_STRING(name), &descriptor);
}

WNNGraph finish(WNNGraphBuilder builder, WNNOperand y) {
    WNNGraph graph = wnnGraphBuilderBuild(builder, 1, &(WNNNamedOperand){NULL, WNN_STRING("y"), y}, NULL);
    CHECK(graph != NULL);
    wnnOperandRelease(y);
    wnnGraphBuilderRelease(builder);
    return graph;
}

WNNGraph linear_graph(WNNContext owner, uint32_t length, double alpha, double beta) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(owner, NULL);
    WNNOperand x = input(builder, "x", WNNOperandDataType_Float32, length);
    WNNOperand y = wnnGraphBuilderLinear(builder, x, &(WNNLinearOptions){.alpha = alpha, .beta = beta});
    wnnOperandRelease(x);
    return finish(builder, y);
}

WNNGraph add_graph(uint32_t length) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand a = input(builder, "a", WNNOperandDataType_Float32, length);
    WNNOperand b = input(builder, "b", WNNOperandDataType_Float32, length);
    WNNOperand y = wnnGraphBuilderAdd(builder, a, b, NULL);
    wnnOperandRelease(a);
    wnnOperandRelease(b);
    return finish(builder, y);
}

WNNGraph slow_graph(void) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand x = input(builder, "x", WNNOperandDataType_Float32, 4);
    WNNOperand many = wnnGraphBuilderExpand(builder, x, 2, (uint32_t[]){1 << 20, 4}, NULL);
    WNNOperand y =
        wnnGraphBuilderReduceMax(builder, many, &(WNNReduceOptions){.axisCount = 1, .axes = (uint32_t[]){0}});
    wnnOperandRelease(x);
    wnnOperandRelease(many);
    return finish(builder, y);
}

WNNTensor floats_on(WNNContext owner, uint32_t queue, const char *label, uint32_t length) {
    WNNTensorDescriptor descriptor = {NULL, WNN_STRING(label), WNNOperandDataType_Float32, 1, &length, 1, 1,
                                      queue};
    WNNTensor tensor = wnnContextCreateTensor(owner, &descriptor);
    CHECK(tensor != NULL);
    return tensor;
}

WNNTensor floats(const char *label, uint32_t length) {
    return floats_on(context, 0, label, length);
}

WNNBuffer buffer(const char *label, uint64_t size) {
    WNNBuffer result =
        wnnContextCreateBuffer(context, &(WNNBufferDescriptor){NULL, WNN_STRING(label), size, 1, 1, 0});
    CHECK(result != NULL);
    return result;
}

WNNTensor view(WNNBuffer parent, uint64_t offset, WNNOperandDataType type, uint32_t length) {
    WNNBufferViewDescriptor descriptor = {.dataType = type, .rank = 1, .shape = &length, .offset = offset};
    return wnnBufferCreateView(parent, &descriptor);
}

WNNStatus dispatch(WNNGraph graph, WNNTensor x, WNNTensor y) {
    WNNNamedTensor in = {NULL, WNN_STRING("x"), x}, out = {NULL, WNN_STRING("y"), y};
    return wnnContextDispatch(context, graph, 1, &in, 1, &out, NULL);
}

WNNStatus record(WNNCommandEncoder encoder, WNNGraph graph, WNNTensor x, WNNTensor y) {
    WNNNamedTensor in = {NULL, WNN_STRING("x"), x}, out = {NULL, WNN_STRING("y"), y};
    return wnnCommandEncoderDispatch(encoder, graph, 1, &in, 1, &out, NULL);
}

WNNCommandBuffer pass(WNNGraph graph, WNNTensor x, WNNTensor y) {
    WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
    OK(record(encoder, graph, x, y));
    return end_pass(encoder);
}

WNNCommandBuffer end_pass(WNNCommandEncoder encoder) {
    WNNCommandBuffer commands = wnnCommandEncoderFinish(encoder, NULL);
    CHECK(commands != NULL);
    wnnCommandEncoderRelease(encoder);
    return commands;
}

WNNStatus submit(uint32_t index, WNNCommandBuffer commands) {
    WNNQueue queue = wnnContextGetQueue(context, index);
    WNNStatus status =
        wnnQueueSubmit(queue, &(WNNSubmitDescriptor){.commandBufferCount = 1, .commandBuffers = &commands});
    wnnQueueRelease(queue);
    return status;
}

void await_idle(uint32_t index) {
    WNNQueue queue = wnnContextGetQueue(context, index);
    OK(wnnQueueAwaitWorkDone(queue));
    wnnQueueRelease(queue);
}

void await_future(WNNFuture future) {
    WNNFutureWaitInfo wait = {.future = future};
    OK(wnnInstanceWaitAny(instance, 1, &wait, WNN_TIMEOUT_INFINITE));
    CHECK(wait.completed);
}

WNNMemoryUsage memory_usage(void) {
    WNNMemoryUsage usage = WNN_MEMORY_USAGE_INIT;
    OK(wnnContextGetMemoryUsage(context, &usage));
    return usage;
}

void complete(WNNStatus status, WNNStringView message, void *userdata, void *unused) {
    Completion *completion = userdata;
    (void)unused;
    shared_lock();
    completion->status = status;
    snprintf(completion->message, sizeof completion->message, "%.*s", (int)message.length, message.data);
    completion->calls++;
    shared_unlock();
}

static void read_done(WNNStatus status, const void *data, size_t size, WNNStringView message, void *userdata,
                      void *unused) {
    Completion *completion = userdata;
    CHECK((data != NULL) == (status == WNNStatus_Success) && size <= sizeof completion->data);
    if (data) memcpy(completion->data, data, size);
    complete(status, message, completion, unused);
}

WNNReadCallbackInfo on_read(WNNCallbackMode mode, Completion *completion) {
    return (WNNReadCallbackInfo){NULL, mode, read_done, completion, NULL};
}

int calls(const Completion *completion) {
    shared_lock();
    int count = completion->calls;
    shared_unlock();
    return count;
}
