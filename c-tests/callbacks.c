/* Futures in each mode, and the ways in which errors reach the caller. */
#include "harness.h"

static void each_mode_runs_its_callback_where_it_says(void) {
    WNNTensor x = floats("x", 4);
    Completion waited = {0}, processed = {0}, spontaneous = {0};
    WRITE(x, 1, 2, 3, 4);
    WNNFuture future = wnnContextReadTensorAsync(context, x, on_read(WNNCallbackMode_WaitAnyOnly, &waited));
    wnnContextReadTensorAsync(context, x, on_read(WNNCallbackMode_AllowProcessEvents, &processed));
    wnnContextReadTensorAsync(context, x, on_read(WNNCallbackMode_AllowSpontaneous, &spontaneous));
    WRITE(x, 0, 0, 0, 0);

    while (calls(&spontaneous) == 0) sleep_ms(1);
    CHECK(calls(&waited) == 0 && calls(&processed) == 0);
    while (calls(&processed) == 0) OK(wnnInstanceProcessEvents(instance));
    CHECK(calls(&waited) == 0);
    await_future(future);
    await_future(future);
    CHECK(waited.calls == 1 && processed.calls == 1 && spontaneous.calls == 1);
    CHECK(waited.data[3] == 4 && processed.data[3] == 4 && spontaneous.data[3] == 4);
    wnnTensorRelease(x);
}

static void the_errors_of_a_future_go_to_its_callback(void) {
    Completion read = {0};
    await_future(wnnContextReadTensorAsync(context, NULL, on_read(WNNCallbackMode_WaitAnyOnly, &read)));
    CHECK(read.calls == 1 && read.status == WNNStatus_TypeError && strstr(read.message, "tensor is NULL"));

    CHECK(wnnContextReadTensorAsync(context, NULL, on_read(WNNCallbackMode_Undefined, &read)).id == 0);
    REPORTED(TypeError, "mode");
    CHECK(wnnContextReadTensorAsync(NULL, NULL, on_read(WNNCallbackMode_AllowSpontaneous, &read)).id == 0);
    REPORTED(TypeError, "context is NULL");
    FAILS(wnnInstanceWaitAny(instance, 1, &WNN_FUTURE_WAIT_INFO_INIT, 0), TypeError, "0");
    CHECK(read.calls == 1);
}

static void a_future_of_another_instance_is_refused(void) {
    WNNInstance other = wnnCreateInstance(&(WNNInstanceDescriptor){.quietErrors = WNN_TRUE});
    WNNContext elsewhere = wnnInstanceCreateContext(other, NULL);
    WNNLostCallbackInfo callback = {.mode = WNNCallbackMode_WaitAnyOnly};
    WNNFutureWaitInfo wait = {.future = wnnContextOnLost(context, callback)};
    wnnContextOnLost(elsewhere, callback);
    FAILS(wnnInstanceCancelFuture(other, wait.future), TypeError, "not a future of this instance");
    FAILS(wnnInstanceWaitAny(other, 1, &wait, 0), TypeError, "not a future of this instance");
    wnnContextRelease(elsewhere), wnnInstanceRelease(other);
}

static void lost(WNNStatus status, WNNLostReason reason, WNNStringView message, void *completion,
                 void *expected) {
    CHECK(reason == (expected ? WNNLostReason_Destroyed : WNNLostReason_Undefined));
    complete(status, message, completion, NULL);
}

static void a_wait_times_out_until_the_context_is_lost(void) {
    Completion loss = {0};
    WNNLostCallbackInfo callback = {NULL, WNNCallbackMode_WaitAnyOnly, lost, &loss, &loss};
    WNNFutureWaitInfo wait = {.future = wnnContextOnLost(context, callback), .completed = WNN_TRUE};
    CHECK(wnnInstanceWaitAny(instance, 1, &wait, 0) == WNNStatus_TimedOut && !wait.completed);
    CHECK(wnnInstanceWaitAny(instance, 1, &wait, 1000000) == WNNStatus_TimedOut);
    OK(wnnContextDestroy(context));
    await_future(wait.future);
    CHECK(loss.calls == 1 && loss.status == WNNStatus_Success && strstr(loss.message, "destroyed"));
}

static void releasing_the_instance_cancels_its_futures(void) {
    Completion loss = {0};
    wnnContextOnLost(context,
                     (WNNLostCallbackInfo){NULL, WNNCallbackMode_AllowProcessEvents, lost, &loss, NULL});
    wnnInstanceRelease(instance);
    instance = NULL;
    CHECK(loss.calls == 1 && loss.status == WNNStatus_Cancelled);
}

static void built(WNNStatus status, WNNGraph graph, WNNStringView message, void *completion, void *result) {
    CHECK((graph != NULL) == (status == WNNStatus_Success));
    *(WNNGraph *)result = graph;
    complete(status, message, completion, NULL);
}

/* Starts to build y = -x, and releases all that it made. */
static WNNFuture build_async(const char *output, Completion *completion, WNNGraph *graph) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand x = input(builder, "x", WNNOperandDataType_Float32, 1);
    WNNNamedOperand y = {NULL, WNN_STRING(output), wnnGraphBuilderNeg(builder, x, NULL)};
    WNNBuildCallbackInfo callback = {NULL, WNNCallbackMode_WaitAnyOnly, built, completion, graph};
    WNNFuture future = wnnGraphBuilderBuildAsync(builder, 1, &y, NULL, callback);
    wnnOperandRelease(x), wnnOperandRelease(y.operand), wnnGraphBuilderRelease(builder);
    return future;
}

static void a_build_has_a_future_form(void) {
    Completion good = {0}, bad = {0};
    WNNGraph graph = NULL, none = NULL;
    await_future(build_async("", &bad, &none));
    CHECK(bad.status == WNNStatus_TypeError && strstr(bad.message, "name"));
    await_future(build_async("y", &good, &graph));
    WNNTensor x = floats("x", 1), y = floats("y", 1);
    WRITE(x, 3);
    OK(dispatch(graph, x, y));
    HOLDS(y, -3);
    wnnGraphRelease(graph), wnnTensorRelease(x), wnnTensorRelease(y);
}

/* The build may win the race, so this repeats until it does not. */
static void a_build_can_be_cancelled(void) {
    Completion build = {0};
    for (int round = 1; build.status != WNNStatus_Cancelled; round++) {
        WNNGraph graph = NULL;
        WNNFuture future = build_async("y", &build, &graph);
        OK(wnnInstanceCancelFuture(instance, future));
        await_future(future);
        CHECK(build.calls == round && round < 100);
        wnnGraphRelease(graph);
    }
}

static void read_again(WNNStatus status, WNNStringView message, void *completion, void *tensor) {
    HOLDS(tensor, 7);
    complete(status, message, completion, NULL);
}

static void a_callback_may_call_the_library(void) {
    WNNTensor x = floats("x", 1);
    WNNQueue queue = wnnContextGetQueue(context, 0);
    Completion done = {0};
    WRITE(x, 7);
    wnnQueueAwaitWorkDoneAsync(
        queue, (WNNDoneCallbackInfo){NULL, WNNCallbackMode_AllowSpontaneous, read_again, &done, x});
    while (calls(&done) == 0) sleep_ms(1);
    CHECK(done.status == WNNStatus_Success);
    wnnTensorRelease(x), wnnQueueRelease(queue);
}

static void cause_error(WNNContext owner, uint32_t queue) {
    REFUSED(wnnContextGetQueue(owner, queue), TypeError, "queue");
}

static void *cause_error_elsewhere(void *unused) {
    cause_error(context, 50);
    FAILS(wnnContextPopErrorScope(context, NULL), InvalidStateError, "scope");
    return unused;
}

static void scopes_capture_the_first_error_of_their_type_and_thread(void) {
    WNNError error = WNN_ERROR_INIT;
    OK(wnnContextPushErrorScope(context, WNNStatus_Undefined));
    OK(wnnContextPushErrorScope(context, WNNStatus_OutOfMemory));
    thread_join(thread_start(cause_error_elsewhere, NULL));
    cause_error(context, 60);
    cause_error(context, 70);
    OK(wnnContextPopErrorScope(context, &error));
    CHECK(error.status == WNNStatus_Success && error.message.length == 0);
    OK(wnnContextPopErrorScope(context, &error));
    CHECK(error.status == WNNStatus_TypeError && contains(error.message, "60"));
    FAILS(wnnContextPushErrorScope(context, WNNStatus_Success), TypeError, "filter");
}

static void logged(WNNLogLevel level, WNNStringView message, void *completion, void *unused) {
    if (level == WNNLogLevel_Error) complete(WNNStatus_Success, message, completion, unused);
}

static void uncaptured_errors_go_to_the_callback_or_else_to_the_log(void) {
    Completion log = {0}, uncaptured = {0};
    WNNInstance own =
        wnnCreateInstance(&(WNNInstanceDescriptor){.logCallbackInfo = {NULL, logged, &log, NULL}});
    WNNContextOptions options = WNN_CONTEXT_OPTIONS_INIT;
    options.uncapturedErrorCallbackInfo = (WNNUncapturedErrorCallbackInfo){NULL, complete, &uncaptured, NULL};
    WNNContext plain = wnnInstanceCreateContext(own, NULL), handled = wnnInstanceCreateContext(own, &options);
    cause_error(plain, 10);
    cause_error(handled, 20);
    OK(wnnContextPushErrorScope(handled, WNNStatus_TypeError));
    cause_error(handled, 30);
    OK(wnnContextPopErrorScope(handled, NULL));
    CHECK(log.calls == 1 && strstr(log.message, "10"));
    CHECK(uncaptured.calls == 1 && uncaptured.status == WNNStatus_TypeError &&
          strstr(uncaptured.message, "20"));
    wnnContextRelease(plain), wnnContextRelease(handled), wnnInstanceRelease(own);
}

static void control_characters_in_a_label_are_escaped(void) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperandDescriptor scalar = {.dataType = WNNOperandDataType_Float32};
    WNNOperand x = wnnGraphBuilderInput(builder, WNN_STRING("x"), &scalar);
    WNNOperatorOptions labelled = {.label = WNN_STRING("a\033[2J")};
    WNNOperand invalid = wnnGraphBuilderSoftmax(builder, x, 7, &labelled);
    REPORTED(TypeError, "[a\\u{1b}[2J]");
    wnnOperandRelease(x), wnnOperandRelease(invalid), wnnGraphBuilderRelease(builder);
}

int main(int argc, char **argv) {
    const Test tests[] = {
        TEST(each_mode_runs_its_callback_where_it_says),
        TEST(the_errors_of_a_future_go_to_its_callback),
        TEST(a_future_of_another_instance_is_refused),
        TEST(a_wait_times_out_until_the_context_is_lost),
        TEST(releasing_the_instance_cancels_its_futures),
        TEST(a_build_has_a_future_form),
        TEST(a_build_can_be_cancelled),
        TEST(a_callback_may_call_the_library),
        TEST(scopes_capture_the_first_error_of_their_type_and_thread),
        TEST(uncaptured_errors_go_to_the_callback_or_else_to_the_log),
        TEST(control_characters_in_a_label_are_escaped),
    };
    return run_tests(tests, COUNT(tests), argc, argv);
}
