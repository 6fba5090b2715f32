/* Executions, scratch memory of the caller's, shared weights and profiles, on a host's device. */
#include <math.h>

#include "host.h"

enum { CHANNELS = 32, LAYERS = 3, SIDE = 24, VALUES = CHANNELS * SIDE * SIDE, SLICES = 7 };

static float data[VALUES], expected[VALUES], actual[VALUES];

static WNNTensor create_filter(void) {
    for (int i = 0; i < VALUES; i++) data[i] = sinf(i * 0.37f) / 8;
    WNNConstantTensorDescriptor type = {
        .dataType = WNNOperandDataType_Float32, .rank = 4, .shape = (uint32_t[]){CHANNELS, CHANNELS, 3, 3}};
    return wnnContextCreateConstantTensor(context, &type, data, CHANNELS * CHANNELS * 9 * sizeof(float));
}

/* Three convolutions with one filter, from and to a flat tensor. */
static WNNGraph convolutions(WNNTensor filter, uint32_t side, WNNBuildOptions options) {
    uint32_t length = CHANNELS * side * side;
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand x[LAYERS + 4] = {wnnGraphBuilderConstantTensor(builder, filter),
                                input(builder, "x", WNNOperandDataType_Float32, length)};
    x[2] = wnnGraphBuilderReshape(builder, x[1], 4, (uint32_t[]){1, CHANNELS, side, side}, NULL);
    WNNConv2dOptions conv = WNN_CONV2D_OPTIONS_INIT;
    conv.label = WNN_STRING("layer");
    conv.paddingCount = 4;
    conv.padding = (uint32_t[]){1, 1, 1, 1};
    for (int i = 2; i < LAYERS + 2; i++) x[i + 1] = wnnGraphBuilderConv2d(builder, x[i], x[0], &conv);
    x[LAYERS + 3] = wnnGraphBuilderReshape(builder, x[LAYERS + 2], 1, &length, NULL);
    WNNGraph graph =
        wnnGraphBuilderBuild(builder, 1, &(WNNNamedOperand){NULL, WNN_STRING("y"), x[LAYERS + 3]}, &options);
    CHECK(graph != NULL);
    for (size_t i = 0; i < COUNT(x); i++) wnnOperandRelease(x[i]);
    wnnGraphBuilderRelease(builder);
    return graph;
}

/* What the tests share: `expected` is the result of one plain dispatch on `x`. */
static WNNTensor filter, x, y;

static void set_up(void) {
    use_host();
    filter = create_filter();
    x = floats("x", VALUES);
    y = floats("y", VALUES);
    WNNGraph graph = convolutions(filter, SIDE, (WNNBuildOptions){0});
    OK(wnnContextWriteTensor(context, x, data, sizeof data));
    OK(dispatch(graph, x, y));
    OK(wnnContextReadTensor(context, y, expected, sizeof expected));
    OK(wnnContextWriteTensor(context, y, data, sizeof data));
    CHECK(memcmp(expected, data, sizeof data) != 0);
    wnnGraphRelease(graph);
}

static void check_and_tear_down(void) {
    OK(wnnContextReadTensor(context, y, actual, sizeof actual));
    CHECK(memcmp(actual, expected, sizeof actual) == 0);
    wnnTensorRelease(filter);
    wnnTensorRelease(x);
    wnnTensorRelease(y);
}

static WNNExecution create_execution(WNNGraph graph, WNNExecutionDescriptor descriptor) {
    descriptor.label = WNN_STRING("spread");
    descriptor.graph = graph;
    descriptor.inputCount = descriptor.outputCount = 1;
    descriptor.inputs = &(WNNNamedTensor){NULL, WNN_STRING("x"), x};
    descriptor.outputs = &(WNNNamedTensor){NULL, WNN_STRING("y"), y};
    return wnnContextCreateExecution(context, &descriptor);
}

static WNNStatus submit_once(WNNCommandBuffer commands) {
    WNNStatus status = submit(0, commands);
    wnnCommandBufferRelease(commands);
    return status;
}

static WNNCommandBuffer next_slice(WNNExecution execution) {
    WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
    OK(wnnCommandEncoderDispatchSlice(encoder, execution));
    return end_pass(encoder);
}

static void slices_give_the_bits_of_one_dispatch(void) {
    set_up();
    WNNGraph graph = convolutions(filter, SIDE, (WNNBuildOptions){.sliceCount = SLICES});
    WNNExecution execution = create_execution(graph, (WNNExecutionDescriptor){0});
    CHECK(wnnExecutionGetSliceCount(execution) == SLICES);
    CHECK(wnnExecutionGetSliceEnd(execution, SLICES - 1) == wnnGraphGetStepCount(graph));

    OK(submit_once(next_slice(execution)));
    wnnCommandBufferRelease(next_slice(execution));
    FAILS(submit_once(next_slice(execution)), InvalidStateError, "execution [spread] is at step",
          "in the order");
    OK(wnnExecutionReset(execution));

    WNNTensor other_x = floats("", VALUES), other_y = floats("", VALUES);
    for (int slice = 0; slice < SLICES; slice++) {
        CHECK(wnnExecutionGetNextStep(execution) ==
              (slice ? wnnExecutionGetSliceEnd(execution, slice - 1) : 0));
        OK(submit_once(next_slice(execution)));
        OK(dispatch(graph, other_x, other_y));
    }
    wnnTensorRelease(other_x);
    wnnTensorRelease(other_y);
    wnnExecutionRelease(execution);
    wnnGraphRelease(graph);
    check_and_tear_down();
}

static void graphs_share_scratch_of_the_callers(void) {
    set_up();
    WNNBuildOptions options = {.externalScratch = WNN_TRUE};
    WNNGraph graph = convolutions(filter, SIDE, options), small = convolutions(filter, 2, options);
    CHECK(wnnGraphGetScratchBlockCount(graph) == 1 &&
          wnnGraphGetScratchBlockSize(graph, 0) == wnnGraphGetScratchSize(graph));
    WNNScratchBlock block = {.buffer = buffer("scratch", wnnGraphGetScratchSize(graph))};
    WNNExecution execution =
        create_execution(graph, (WNNExecutionDescriptor){.scratchBlockCount = 1, .scratchBlocks = &block});
    WNNNamedTensor in = {NULL, WNN_STRING("x"), floats("", CHANNELS * 4)},
                   out = {NULL, WNN_STRING("y"), floats("", CHANNELS * 4)};

    WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
    OK(wnnCommandEncoderDispatch(encoder, small, 1, &in, 1, &out,
                                 &(WNNDispatchOptions){.scratchBlockCount = 1, .scratchBlocks = &block}));
    OK(wnnCommandEncoderDispatchSteps(encoder, execution, SIZE_MAX));
    OK(submit_once(end_pass(encoder)));
    CHECK(memory_usage().scratchSize == 0);

    wnnTensorRelease(in.tensor);
    wnnTensorRelease(out.tensor);
    wnnBufferRelease(block.buffer);
    wnnExecutionRelease(execution);
    wnnGraphRelease(graph);
    wnnGraphRelease(small);
    check_and_tear_down();
}

static void the_resolution_changes_with_three_frames_in_flight(void) {
    set_up();
    WNNGraph before = convolutions(filter, SIDE + 8, (WNNBuildOptions){0});
    uint32_t length = CHANNELS * (SIDE + 8) * (SIDE + 8);
    WNNTensor old_x = floats("", length), old_y = floats("", length);
    uint64_t weights = memory_usage().weightSize;
    for (int frame = 0; frame < 3; frame++) OK(dispatch(before, old_x, old_y));

    WNNGraph after = convolutions(filter, SIDE, (WNNBuildOptions){0});
    CHECK(memory_usage().weightSize - weights < wnnGraphGetWeightSize(before) / 20);
    WNNQueue queue = wnnContextGetQueue(context, 0);
    bool is_held = host_hold_queue();
    for (uint64_t frame = 1; frame <= 3; frame++) {
        OK(dispatch(before, old_x, old_y));
        OK(wnnQueueSignal(queue, frame));
    }
    OK(wnnGraphDestroy(before));
    OK(wnnTensorDestroy(old_x));
    OK(wnnTensorDestroy(old_y));
    OK(wnnTensorDestroy(filter));
    for (int frame = 0; frame < 3; frame++) OK(dispatch(after, x, y));
    /* All three frames of the old size are still pending, and keep what was destroyed. */
    CHECK(!is_held || wnnQueueGetCompletedValue(queue) == 0);
    host_resume_queue();
    await_idle(0);
    CHECK(wnnQueueGetCompletedValue(queue) == 3);
    wnnQueueRelease(queue);
    CHECK(memory_usage().weightSize == wnnGraphGetWeightSize(after));

    wnnTensorRelease(old_x);
    wnnTensorRelease(old_y);
    wnnGraphRelease(before);
    wnnGraphRelease(after);
    check_and_tear_down();
}

static void on_times(WNNStatus status, size_t count, const WNNStepTime *times, WNNStringView message,
                     void *last, void *unused) {
    (void)message, (void)unused;
    CHECK(status == WNNStatus_Success && count > 0);
    *(WNNStepTime *)last = times[count - 1];
}

static void a_profile_times_each_step(void) {
    set_up();
    WNNGraph graph = convolutions(filter, SIDE, (WNNBuildOptions){.sliceCount = SLICES});
    WNNProfile profile = wnnContextCreateProfile(context, &(WNNProfileDescriptor){.graph = graph});
    if (host_has_timestamps()) {
        WNNStepTime times[256], last;
        uint64_t costs[COUNT(times)];
        size_t steps = wnnGraphGetStepCount(graph);
        WNNExecution execution = create_execution(graph, (WNNExecutionDescriptor){.profile = profile});
        OK(submit_once(next_slice(execution)));
        CHECK(steps <= COUNT(times));
        FAILS(wnnContextReadProfile(context, profile, steps - 1, times), TypeError, "timeCount");
        OK(wnnContextReadProfile(context, profile, steps, times));
        CHECK(times[0].startNS > 0 && times[steps - 1].endNS == 0);

        for (int slice = 1; slice < SLICES; slice++) OK(submit_once(next_slice(execution)));
        OK(wnnContextReadProfile(context, profile, steps, times));
        for (size_t i = 0; i < steps; i++) {
            CHECK(times[i].endNS >= times[i].startNS && times[i].startNS >= times[i ? i - 1 : 0].startNS);
            costs[i] = times[i].endNS - times[i].startNS;
        }
        CHECK(times[steps - 1].endNS > times[0].startNS);
        await_future(wnnContextReadProfileAsync(
            context, profile,
            (WNNProfileCallbackInfo){NULL, WNNCallbackMode_WaitAnyOnly, on_times, &last, NULL}));
        CHECK(last.endNS == times[steps - 1].endNS);
        OK(wnnExecutionSetSlices(execution, 2, steps, costs));
        CHECK(wnnExecutionGetSliceCount(execution) == 2);
        wnnExecutionRelease(execution);
    } else {
        REFUSED(profile, NotSupportedError, "no timestamp queries");
        OK(dispatch(graph, x, y));
    }
    wnnProfileRelease(profile);
    wnnGraphRelease(graph);
    check_and_tear_down();
}

int main(int argc, char **argv) {
    static const Test tests[] = {
        TEST(slices_give_the_bits_of_one_dispatch),
        TEST(graphs_share_scratch_of_the_callers),
        TEST(the_resolution_changes_with_three_frames_in_flight),
        TEST(a_profile_times_each_step),
    };
    return run_host_tests(tests, COUNT(tests), argc, argv);
}
