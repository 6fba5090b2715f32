/* Sizes that each dispatch gives: in a builder, in an import and in a session. */
#include "harness.h"
#include "onnx_file.h"

static WNNModel load(void) {
    Message file = onnx_file("Mul");
    return wnnInstanceLoadOnnx(instance, file.bytes, file.size, NULL);
}

static void a_graph_reports_and_computes_its_shapes(void) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNDimension length = {.name = WNN_STRING("length"), .maxSize = 8};
    WNNDynamicOperandDescriptor type = {.dataType = WNNOperandDataType_Float32, .rank = 1, .shape = &length};
    WNNOperand x = wnnGraphBuilderDynamicInput(builder, WNN_STRING("x"), &type);
    WNNStringView half = WNN_STRING("length / 2"), unknown = WNN_STRING("width");
    wnnOperandRelease(wnnGraphBuilderDynamicReshape(builder, x, 1, &unknown, NULL));
    REPORTED(TypeError, "no input has a dimension \"width\"");
    WNNOperand y = wnnGraphBuilderDynamicSlice(builder, x, 1, &half, 1, &half, NULL);
    CHECK(equals(wnnOperandGetSizeExpression(y, 0), "length / 2") && wnnOperandGetShape(y).sizes[0] == 4);
    WNNGraph graph = finish(builder, y);

    WNNDimension found = WNN_DIMENSION_INIT;
    OK(wnnGraphGetDimension(graph, 0, &found));
    CHECK(wnnGraphGetDimensionCount(graph) == 1 && equals(found.name, "length") && found.maxSize == 8);
    CHECK(equals(wnnGraphGetInputSizeExpression(graph, 0, 0), "length"));
    CHECK(equals(wnnGraphGetOutputSizeExpression(graph, 0, 0), "length / 2"));
    uint32_t size = 0;
    WNNNamedDimension given = {.name = WNN_STRING("length"), .size = 9};
    FAILS(wnnGraphComputeOutputShape(graph, 0, 1, &given, 1, &size), TypeError, "'length' is 9", "1 to 8");
    given.size = 5;
    OK(wnnGraphComputeOutputShape(graph, 0, 1, &given, 1, &size));
    CHECK(size == 2);

    WNNTensor in = floats("", 5), too_long = floats("", 9), out = floats("", size);
    FAILS(dispatch(graph, too_long, out), TypeError, "'length' is 9");
    WRITE(in, 1, 2, 3, 4, 5);
    OK(dispatch(graph, in, out));
    HOLDS(out, 3, 4);
    wnnTensorRelease(in), wnnTensorRelease(too_long), wnnTensorRelease(out);
    wnnOperandRelease(x), wnnGraphRelease(graph);
}

static void a_model_is_imported_with_bounds(void) {
    WNNModel model = load();
    WNNDimension length = {.name = WNN_STRING("length"), .maxSize = 100};
    WNNImportBounds bounds = {.chain.sType = WNNSType_ImportBounds, .boundCount = 1, .bounds = &length};
    WNNGraph graph =
        wnnContextBuildModel(context, model, &(WNNImportOptions){.nextInChain = &bounds.chain}, NULL);
    WNNTensor x = floats("", 2), y = floats("", 2);
    WRITE(x, 1, 2);
    OK(dispatch(graph, x, y));
    HOLDS(y, 3, 6);
    wnnTensorRelease(x), wnnTensorRelease(y), wnnGraphRelease(graph), wnnModelRelease(model);
}

static void a_session_builds_twice_and_a_monitor_can_stop_it(void) {
    WNNModel model = load();
    WNNSession session = wnnContextCreateSession(context, model, NULL);
    wnnModelRelease(model);
    for (uint32_t length = 1; length <= 6; length++) {
        WNNTensor x = floats("", length), y = floats("", length);
        WNNFeed feed = {.name = WNN_STRING("x"), .tensor = x};
        WNNRunDescriptor run = {
            .feedCount = 1, .feeds = &feed, .monitor = wnnContextCreateBuildMonitor(context)};
        CHECK(wnnSessionNeedsBuild(session, &run) == (length <= 2));
        if (length == 2) {
            WNNRunDescriptor stopped = run;
            OK(wnnBuildMonitorCancel(stopped.monitor = wnnContextCreateBuildMonitor(context)));
            REFUSED(wnnSessionPrepare(session, &stopped), Cancelled, "cancelled");
            wnnBuildMonitorRelease(stopped.monitor);
        }
        WNNRunPlan plan = wnnSessionPrepare(session, &run);
        size_t shaders = wnnBuildMonitorGetCompiledShaderCount(run.monitor);
        CHECK((shaders > 0) == (length <= 2) && shaders == wnnBuildMonitorGetNeededShaderCount(run.monitor));
        WNNModelPortInfo output = WNN_MODEL_PORT_INFO_INIT;
        OK(wnnRunPlanGetOutput(plan, 0, &output));
        CHECK(wnnRunPlanHasGraph(plan) && output.shape.sizes[0] == length);
        WNNGraph graph = wnnRunPlanGetGraph(plan);
        OK(dispatch(graph, x, y));
        wnnTensorRelease(x), wnnTensorRelease(y), wnnGraphRelease(graph);
        wnnRunPlanRelease(plan), wnnBuildMonitorRelease(run.monitor);
    }
    CHECK(wnnSessionGetBuildCount(session) == 2);
    wnnSessionRelease(session);
}

int main(int argc, char **argv) {
    const Test tests[] = {
        TEST(a_graph_reports_and_computes_its_shapes),
        TEST(a_model_is_imported_with_bounds),
        TEST(a_session_builds_twice_and_a_monitor_can_stop_it),
    };
    return run_tests(tests, COUNT(tests), argc, argv);
}
