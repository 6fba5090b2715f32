/* The library on a WGPUDevice of the caller's. Any error that reaches the device's handler ends the program.
 */
#include <pthread.h>

#include "webgpu_host.h"

static const WGPUBufferUsage all_uses =
    WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst;

static WNNWebGPUDeviceDescriptor described(void) {
    return wnnWebGPUDescribeDevice(engine.device, engine.adapter);
}

static void submit_frame(WGPUCommandBuffer frame, WNNTicket ticket) {
    wgpuQueueSubmit(engine.queue, 1, &frame);
    wgpuCommandBufferRelease(frame);
    OK(wnnTicketRetire(ticket, WNNTicketOutcome_Submitted));
    FAILS(wnnTicketRetire(ticket, WNNTicketOutcome_Abandoned), InvalidStateError, "already retired");
    wnnTicketRelease(ticket);
}

static void a_ticket_holds_what_is_destroyed_before_the_submit(void) {
    use_host();
    int released = 0;
    WNNWebGPUBufferDescriptor lent = wnnWebGPUDescribeBuffer(engine_buffer(engine, 16, all_uses));
    lent.releaseCallbackInfo = (WNNReleaseCallbackInfo){NULL, count_release, &released, NULL};
    WNNBuffer shared = wnnContextImportWebGPUBuffer(context, &lent);
    wgpuBufferRelease(lent.buffer);
    WNNTensor x = view(shared, 0, WNNOperandDataType_Float32, 4), y = floats("y", 4);
    WNNGraph graph = linear_graph(context, 4, 2, 1);
    WNNCommandBuffer commands = pass(graph, x, y);
    WRITE(x, 1, 2, 3, 4);

    WNNTicket ticket;
    WGPUCommandBuffer frame = wnnWebGPUFinishCommands(context, engine.device, 1, &commands, &ticket);
    WNNSubmitTransfer transfer = {.buffer = shared, .destination = wnnContextGetQueue(context, 1)};
    WNNQueue queue = wnnContextGetQueue(context, 0);
    FAILS(wnnQueueSubmit(queue, &(WNNSubmitDescriptor){.transferCount = 1, .transfers = &transfer}),
          InvalidStateError, "retire its ticket");
    OK(wnnBufferDestroy(shared));
    OK(wnnGraphDestroy(graph));
    await_idle(0);
    CHECK(released == 0);
    submit_frame(frame, ticket);

    float result[4];
    engine_read(engine, wnnTensorGetWebGPUBuffer(y), result, sizeof result);
    CHECK(result[0] == 3 && result[3] == 9);
    await_idle(0);
    CHECK(released == 1);
    REFUSED(wnnWebGPUFinishCommands(context, engine.device, 1, &commands, &ticket), InvalidStateError,
            "destroyed");

    wnnQueueRelease(queue);
    wnnQueueRelease(transfer.destination);
    wnnCommandBufferRelease(commands);
    wnnGraphRelease(graph);
    wnnTensorRelease(x);
    wnnTensorRelease(y);
    wnnBufferRelease(shared);
}

static void a_dropped_frame_does_nothing_and_holds_nothing(void) {
    use_host();
    WNNGraph graph = slow_graph();
    WNNNamedTensor x = {NULL, WNN_STRING("x"), floats("x", 4)}, y = {NULL, WNN_STRING("y"), floats("y", 4)};
    WRITE(x.tensor, 1, 2, 3, 4);
    WNNExecution execution = wnnContextCreateExecution(
        context, &(WNNExecutionDescriptor){
                     .graph = graph, .inputCount = 1, .inputs = &x, .outputCount = 1, .outputs = &y});
    WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
    OK(wnnCommandEncoderCopyTensor(encoder, x.tensor, y.tensor));
    OK(wnnCommandEncoderDispatchSteps(encoder, execution, 1));
    WNNCommandBuffer commands = end_pass(encoder);

    WNNTicket ticket;
    wgpuCommandBufferRelease(wnnWebGPUFinishCommands(context, engine.device, 1, &commands, &ticket));
    await_idle(0);
    OK(wnnTensorDestroy(x.tensor));
    CHECK(memory_usage().bufferSize == 32);
    OK(wnnTicketRetire(ticket, WNNTicketOutcome_Abandoned));
    CHECK(memory_usage().bufferSize == 16 && wnnExecutionGetNextStep(execution) == 0);
    HOLDS(y.tensor, 0, 0, 0, 0);

    wnnTicketRelease(ticket);
    wnnCommandBufferRelease(commands);
    wnnExecutionRelease(execution);
    wnnGraphRelease(graph);
    wnnTensorRelease(x.tensor);
    wnnTensorRelease(y.tensor);
}

/* Every call on the host is a release, or a wait, or follows the opening of an error scope. */
static WNNWebGPUFunctions real;
static pthread_t main_thread;
static int host_calls, foreign_calls;

static void note_call(void) {
    __atomic_fetch_add(pthread_equal(pthread_self(), main_thread) ? &host_calls : &foreign_calls, 1,
                       __ATOMIC_SEQ_CST);
}

static void watched_release(WNNWebGPUObjectType type, void *object) {
    note_call();
    real.release(type, object);
}

static void watched_scope(void *device, WNNWebGPUErrorFilter filter) {
    note_call();
    real.pushErrorScope(device, filter);
}

static void watched_events(void *unused) {
    (void)unused;
    CHECK(!"the host's events are its own");
}

static void on_built(WNNStatus status, WNNGraph graph, WNNStringView message, void *completion,
                     void *result) {
    *(WNNGraph *)result = graph;
    complete(status, message, completion, NULL);
}

static WNNFuture start_build(Completion *built, WNNGraph *graph) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand x = input(builder, "x", WNNOperandDataType_Float32, 4);
    WNNNamedOperand y = {NULL, WNN_STRING("y"), wnnGraphBuilderNeg(builder, x, NULL)};
    WNNBuildCallbackInfo callback = {NULL, WNNCallbackMode_AllowSpontaneous, on_built, built, graph};
    WNNFuture future = wnnGraphBuilderBuildAsync(builder, 1, &y, NULL, callback);
    wnnOperandRelease(x);
    wnnOperandRelease(y.operand);
    wnnGraphBuilderRelease(builder);
    return future;
}

static void *release_tensor(void *tensor) {
    wnnTensorRelease(tensor);
    return NULL;
}

static void run_event_loop(const Completion *completion) {
    while (!calls(completion)) {
        wgpuInstanceProcessEvents(engine.instance);
        OK(wnnInstanceProcessEvents(instance));
    }
}

static void a_host_is_called_only_inside_the_callers_calls(void) {
    WNNWebGPUDeviceDescriptor host = described();
    WNNWebGPUFunctions watched = real = *host.functions;
    watched.release = watched_release;
    watched.pushErrorScope = watched_scope;
    watched.processEvents = watched_events;
    host.functions = &watched;
    main_thread = pthread_self();
    use_described_host(host);

    Completion built = {0}, cancelled = {0}, read = {0};
    WNNGraph graph, none;
    WNNTensor x = floats("x", 4), y = floats("y", 4);
    pthread_t thread;
    pthread_create(&thread, NULL, release_tensor, floats("", 4));
    pthread_join(thread, NULL);
    start_build(&built, &graph);
    OK(wnnInstanceCancelFuture(instance, start_build(&cancelled, &none)));
    int before = host_calls;
    sleep_ms(100);
    CHECK(host_calls == before && !calls(&built) && calls(&cancelled));
    run_event_loop(&built);

    WRITE(x, 1, 2, 3, 4);
    OK(dispatch(graph, x, y));
    FAILS(wnnContextReadTensor(context, y, read.data, sizeof read.data), NotSupportedError, "future form");
    wnnContextReadTensorAsync(context, y, on_read(WNNCallbackMode_AllowSpontaneous, &read));
    run_event_loop(&read);
    CHECK(read.status == WNNStatus_Success && read.data[3] == -4);

    OK(wnnContextDestroy(context));
    before = host_calls;
    wnnGraphRelease(graph);
    wnnTensorRelease(x);
    wnnTensorRelease(y);
    wnnInstanceRelease(instance);
    instance = NULL;
    CHECK(host_calls == before && foreign_calls == 0);
}

static void the_caller_can_say_that_the_device_is_lost(void) {
    use_described_host(described());
    Completion read = {0};
    WNNTensor x = floats("x", 4);
    wnnContextReadTensorAsync(context, x, on_read(WNNCallbackMode_AllowProcessEvents, &read));
    OK(wnnContextLose(context, WNN_STRING("the cable was pulled")));
    run_event_loop(&read);
    CHECK(read.status == WNNStatus_InvalidStateError && strstr(read.message, "the cable was pulled"));
    CHECK(wnnContextGetLostReason(context) == WNNLostReason_Failed);
    FAILS(wnnContextWriteTensor(context, x, read.data, sizeof read.data), InvalidStateError,
          "the cable was pulled");
    wnnTensorRelease(x);
}

static void *spoilt_pipeline(void *device, WNNStringView label, WNNStringView wgsl, size_t count,
                             const WNNWebGPUBindingType *types) {
    wgsl.length /= 2;
    return real.createComputePipeline(device, label, wgsl, count, types);
}

static void the_errors_of_the_host_become_ours(void) {
    WNNWebGPUDeviceDescriptor host = described();
    WNNWebGPUFunctions spoilt = real = *host.functions;
    spoilt.createComputePipeline = spoilt_pipeline;
    host.functions = &spoilt;
    host.instance = engine.instance;
    host.maxBufferSize *= 2;
    use_described_host(host);
    Completion built = {0};
    WNNGraph graph;
    await_future(start_build(&built, &graph));
    CHECK(built.status == WNNStatus_OperationError && strstr(built.message, "the WebGPU host reports"));
    REFUSED(wnnContextCreateBuffer(context, &(WNNBufferDescriptor){.size = host.maxBufferSize}), UnknownError,
            "the WebGPU host reports");

    /* A lie about the usage would make an invalid command buffer, on whose submit wgpu-native aborts. */
    WNNWebGPUBufferDescriptor lent =
        wnnWebGPUDescribeBuffer(engine_buffer(engine, 16, WGPUBufferUsage_Storage));
    lent.usage = all_uses;
    WNNBuffer shared = wnnContextImportWebGPUBuffer(context, &lent);
    FAILS(wnnContextReadBuffer(context, shared, 0, built.data, 16), TypeError, "cannot be encoded");
    lent.usage = WGPUBufferUsage_Uniform;
    REFUSED(wnnContextImportWebGPUBuffer(context, &lent), TypeError, "usage of a storage buffer");
    wgpuBufferRelease(lent.buffer);
    wnnBufferRelease(shared);

    WNNTensor x = floats("x", 2);
    WRITE(x, 5, 6);
    HOLDS(x, 5, 6);
    wnnTensorRelease(x);
}

static void a_wrong_description_is_refused(void) {
    WNNWebGPUDeviceDescriptor host = described();
    WNNWebGPUFunctions partial = *host.functions;
    partial.copyBufferToTexture = NULL;
    host.functions = &partial;
    REFUSED(wnnInstanceCreateWebGPUContext(instance, &host, NULL), TypeError, "copyBufferToTexture",
            "is NULL");
    host = wnnWebGPUDescribeDevice(NULL, NULL);
    REFUSED(wnnInstanceCreateWebGPUContext(instance, &host, NULL), TypeError, "device is NULL");
    host = described();
    host.maxStorageBuffersPerShaderStage = 4;
    REFUSED(wnnInstanceCreateWebGPUContext(instance, &host, NULL), NotSupportedError, "4 storage buffers");

    WNNTensor own = floats("own", 1);
    REFUSED(wnnTensorGetWebGPUBuffer(own), TypeError, "not created on a device of the caller's");
    wnnTensorRelease(own);
}

int main(int argc, char **argv) {
    static const Test tests[] = {
        TEST(a_ticket_holds_what_is_destroyed_before_the_submit),
        TEST(a_dropped_frame_does_nothing_and_holds_nothing),
        TEST(a_host_is_called_only_inside_the_callers_calls),
        TEST(the_caller_can_say_that_the_device_is_lost),
        TEST(the_errors_of_the_host_become_ours),
        TEST(a_wrong_description_is_refused),
    };
    return run_host_tests(tests, COUNT(tests), argc, argv);
}
