/* Each kind of callback makes each kind of call, up to ending the library's objects, while other work is
 * pending. Nothing may deadlock, and every callback runs exactly once. */
#include "harness.h"
#include "process.h"

/* A trial has its own instance and context. Whoever takes one of these references has to release it. */
static WNNInstance last_instance;
static WNNContext last_context;

static WNNGraph slow;
static WNNTensor x, y;
static void (*action)(void);
static int acted;

static void release_instance(void) {
    wnnInstanceRelease(__atomic_exchange_n(&last_instance, NULL, __ATOMIC_SEQ_CST));
}

static void release_context(void) {
    wnnContextRelease(__atomic_exchange_n(&last_context, NULL, __ATOMIC_SEQ_CST));
}

static void destroy_context(void) {
    OK(wnnContextDestroy(context));
}

/* Work is done, unless the context is gone. */
static bool is_done(void) {
    WNNError error = wnnGetLastError();
    if (error.status != WNNStatus_Success)
        check_error(error, WNNStatus_InvalidStateError, (const char *[]){"destroyed", NULL}, __FILE__,
                    __LINE__);
    CHECK(error.status == WNNStatus_Success || wnnContextGetLostReason(context) == WNNLostReason_Destroyed);
    return error.status == WNNStatus_Success;
}

static void dispatch_and_read(void) {
    float data[4];
    dispatch(slow, x, y);
    wnnContextReadTensor(context, y, data, sizeof data);
    CHECK(!is_done() || data[3] == 4);
}

static void ignore_graph(WNNStatus status, WNNGraph graph, WNNStringView message, void *completion,
                         void *unused) {
    wnnGraphRelease(graph);
    complete(status, message, completion, unused);
}

/* y = x + weights. It blocks unless it has a callback. */
static void build(WNNReleaseCallbackInfo weights_callback, const WNNBuildCallbackInfo *callback) {
    static const float weights[4];
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    if (!builder) return;
    WNNOperandDescriptor type = {.dataType = WNNOperandDataType_Float32, .rank = 1, .shape = (uint32_t[]){4}};
    WNNOperand a = input(builder, "x", type.dataType, 4);
    WNNOperand b = wnnGraphBuilderConstantBorrowed(builder, &type, weights, sizeof weights, weights_callback);
    WNNNamedOperand sum = {NULL, WNN_STRING("y"), wnnGraphBuilderAdd(builder, a, b, NULL)};
    if (callback)
        wnnGraphBuilderBuildAsync(builder, 1, &sum, NULL, *callback);
    else
        wnnGraphRelease(wnnGraphBuilderBuild(builder, 1, &sum, NULL));
    wnnOperandRelease(a), wnnOperandRelease(b), wnnOperandRelease(sum.operand),
        wnnGraphBuilderRelease(builder);
}

static void build_and_wait(void) {
    build(WNN_RELEASE_CALLBACK_INFO_INIT, NULL);
    is_done();
}

static void await_another_future(void) {
    Completion read = {0};
    await_future(wnnContextReadTensorAsync(context, x, on_read(WNNCallbackMode_AllowSpontaneous, &read)));
    OK(wnnInstanceProcessEvents(instance));
    CHECK(calls(&read) == 1 && (read.status == WNNStatus_InvalidStateError || read.data[3] == 4));
}

static void act(void *unused1, void *unused2) {
    (void)unused1, (void)unused2;
    action();
    __atomic_fetch_add(&acted, 1, __ATOMIC_SEQ_CST);
}

static void act_on_status(WNNStatus status, WNNStringView message, void *unused1, void *unused2) {
    (void)status, (void)message;
    act(unused1, unused2);
}

static void act_on_graph(WNNStatus status, WNNGraph graph, WNNStringView message, void *unused1,
                         void *unused2) {
    wnnGraphRelease(graph);
    act_on_status(status, message, unused1, unused2);
}

static void act_on_loss(WNNStatus status, WNNLostReason reason, WNNStringView message, void *unused1,
                        void *unused2) {
    (void)reason;
    act_on_status(status, message, unused1, unused2);
}

static void when_work_is_done(void) {
    WNNQueue queue = wnnContextGetQueue(context, 0);
    wnnQueueAwaitWorkDoneAsync(
        queue, (WNNDoneCallbackInfo){.mode = WNNCallbackMode_AllowSpontaneous, act_on_status});
    wnnQueueRelease(queue);
}

static void when_built(void) {
    build(WNN_RELEASE_CALLBACK_INFO_INIT,
          &(WNNBuildCallbackInfo){.mode = WNNCallbackMode_AllowSpontaneous, act_on_graph});
}

static void when_weights_are_released(void) {
    build((WNNReleaseCallbackInfo){.callback = act},
          &(WNNBuildCallbackInfo){.mode = WNNCallbackMode_AllowSpontaneous});
}

static void when_lost(void) {
    wnnContextOnLost(context, (WNNLostCallbackInfo){.mode = WNNCallbackMode_AllowSpontaneous, act_on_loss});
    destroy_context();
}

static void on_first_error(WNNStatus status, WNNStringView message, void *unused1, void *unused2) {
    if (contains(message, "graph is NULL")) act_on_status(status, message, unused1, unused2);
}

static void when_an_error_is_reported(void) {
    FAILS(dispatch(NULL, x, y), TypeError, "graph is NULL");
}

/* A read in each mode and a build, behind slow work. */
static void start_pending_work(Completion pending[4]) {
    WRITE(x, 1, 2, 3, 4);
    OK(dispatch(slow, x, y));
    for (int mode = 1; mode <= 3; mode++)
        wnnContextReadTensorAsync(context, y, on_read((WNNCallbackMode)mode, &pending[mode]));
    build(WNN_RELEASE_CALLBACK_INFO_INIT,
          &(WNNBuildCallbackInfo){NULL, WNNCallbackMode_AllowSpontaneous, ignore_graph, pending, NULL});
}

static void run_trial(void (*trigger)(void)) {
    Completion pending[4] = {{0}};
    long threads = holdings().threads;
    WNNContextOptions options = WNN_CONTEXT_OPTIONS_INIT;
    options.uncapturedErrorCallbackInfo.callback = on_first_error;
    instance = last_instance = wnnCreateInstance(NULL);
    context = last_context = wnnInstanceCreateContext(instance, &options);
    slow = slow_graph(), x = floats("x", 4), y = floats("y", 4);
    acted = 0;

    /* The calls that start the work use the context's handle, which a callback may release meanwhile. */
    wnnContextAddRef(context);
    start_pending_work(pending);
    trigger();
    wnnContextRelease(context);
    while (__atomic_load_n(&acted, __ATOMIC_SEQ_CST) == 0) sleep_ms(1);
    wnnGraphRelease(slow), wnnTensorRelease(x), wnnTensorRelease(y);
    release_context(), release_instance();
    instance = NULL, context = NULL;

    CHECK(threads_return_to(threads) && acted == 1);
    for (int i = 0; i < 4; i++) {
        WNNStatus status = pending[i].status;
        CHECK(calls(&pending[i]) == 1);
        CHECK(status == WNNStatus_Success
                  ? i == 0 || pending[i].data[3] == 4
                  : status == WNNStatus_Cancelled || status == WNNStatus_InvalidStateError);
    }
}

static void release_both(void) {
    release_context(), release_instance();
}

static void at_once(void) {
    act(NULL, NULL);
}

static void each_callback_makes_each_call(void) {
    const Test triggers[] = {TEST(at_once),    TEST(when_work_is_done),
                             TEST(when_built), TEST(when_weights_are_released),
                             TEST(when_lost),  TEST(when_an_error_is_reported)};
    const Test actions[] = {TEST(dispatch_and_read), TEST(build_and_wait), TEST(await_another_future),
                            TEST(destroy_context), TEST(release_both)};
    /* These keep the driver loaded between the trials. */
    WNNInstance first_instance = instance;
    WNNContext first_context = context;
    wnnGraphRelease(slow_graph());
    for (size_t i = 0; i < (size_t)rounds(COUNT(triggers) * COUNT(actions)); i++) {
        Test trigger = triggers[i % COUNT(triggers)], chosen = actions[i / COUNT(triggers) % COUNT(actions)];
        fprintf(stderr, "%s, %s\n", trigger.name, chosen.name);
        action = chosen.run;
        run_trial(trigger.run);
    }
    instance = first_instance, context = first_context;
}

int main(int argc, char **argv) {
    const Test tests[] = {TEST(each_callback_makes_each_call)};
    return run_tests(tests, COUNT(tests), argc, argv);
}
