/* Loading ONNX models and importing them. */
#include "harness.h"
#include "onnx_file.h"

static WNNModel load(const char *operator) {
    Message file = onnx_file(operator);
    return wnnInstanceLoadOnnx(instance, file.bytes, file.size, NULL);
}

static WNNGraph build(WNNModel model, uint32_t length) {
    WNNNamedDimension dimension = {.name = WNN_STRING("length"), .size = length};
    WNNImportOptions options = {.dimensionCount = 1, .dimensions = &dimension};
    return wnnContextBuildModel(context, model, &options, NULL);
}

/* Runs the graph on 1 and -2, and releases it. */
static void check_results(WNNGraph graph, float first, float second) {
    WNNTensor x = floats("x", 2), y = floats("y", 2);
    WRITE(x, 1, -2);
    OK(dispatch(graph, x, y));
    HOLDS(y, first, second);
    wnnTensorRelease(x);
    wnnTensorRelease(y);
    wnnGraphRelease(graph);
}

static void a_model_lists_its_ports_and_builds_at_any_size(void) {
    WNNModel model = load("Mul");
    WNNModelPortInfo info = WNN_MODEL_PORT_INFO_INIT;
    CHECK(wnnModelGetInputCount(model) == 1 && wnnModelGetOutputCount(model) == 1);
    OK(wnnModelGetInput(model, 0, &info));
    CHECK(equals(info.name, "x") && info.dataType == WNNOperandDataType_Float32);
    CHECK(equals(info.typeName, "float32") && info.hasShape && info.shape.rank == 1 && !info.shape.sizes[0]);
    CHECK(equals(wnnModelGetInputDimensionName(model, 0, 0), "length"));
    OK(wnnModelGetOutput(model, 0, &info));
    CHECK(equals(info.name, "y") && equals(wnnModelGetOutputDimensionName(model, 0, 0), "length"));
    CHECK(wnnModelGetFreeDimensionCount(model) == 1 &&
          equals(wnnModelGetFreeDimensionName(model, 0), "length"));
    FAILS(wnnModelGetOutput(model, 1, &info), TypeError, "outputs");

    WNNGraph large = build(model, 1000), small = build(model, 2);
    wnnModelRelease(model);
    WNNPortInfo result = WNN_PORT_INFO_INIT;
    OK(wnnGraphGetOutput(large, 0, &result));
    CHECK(result.byteLength == 4000);
    wnnGraphRelease(large);
    check_results(small, 3, -6);
}

/* The model's output, with `source` for its input. */
static WNNOperand import(WNNGraphBuilder builder, WNNModelInput source) {
    WNNModel model = load("Mul");
    source.name = WNN_STRING("x");
    WNNImportOptions options = {.inputCount = 1, .inputs = &source};
    WNNOperandList outputs = wnnGraphBuilderImportModel(builder, model, &options);
    WNNOperand y = wnnOperandListGetOperand(outputs, 0);
    wnnOperandListRelease(outputs);
    wnnModelRelease(model);
    return y;
}

static void a_model_goes_between_the_callers_operators(void) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand x = input(builder, "x", WNNOperandDataType_Float32, 2);
    WNNOperand before = wnnGraphBuilderNeg(builder, x, NULL);
    WNNOperand imported = import(builder, (WNNModelInput){.operand = before});
    check_results(finish(builder, wnnGraphBuilderRelu(builder, imported, NULL)), 0, 6);
    wnnOperandRelease(x);
    wnnOperandRelease(before);
    wnnOperandRelease(imported);
}

static void an_input_may_be_given_as_a_shape_or_a_value(void) {
    const uint32_t shape[] = {2};
    const float value[] = {10, 20};
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand a = import(builder, (WNNModelInput){.rank = 1, .shape = shape});
    WNNOperand b =
        import(builder, (WNNModelInput){.rank = 1, .shape = shape, .data = value, .size = sizeof value});
    check_results(finish(builder, wnnGraphBuilderAdd(builder, a, b, NULL)), 33, 54);
    wnnOperandRelease(a);
    wnnOperandRelease(b);
}

static void an_invalid_operand_spreads_through_an_import(void) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand x = input(builder, "", WNNOperandDataType_Float32, 2);
    REPORTED(TypeError, "input");
    WNNOperand y = import(builder, (WNNModelInput){.operand = x});
    OK(WNNStatus_Success);
    CHECK(contains(wnnOperandGetError(y).message, "the name of an input is empty"));
    wnnOperandRelease(x);
    wnnOperandRelease(y);
    wnnGraphBuilderRelease(builder);
}

static void refusals_name_their_causes(void) {
    WNNModel model = load("Mystery");
    REFUSED(wnnContextBuildModel(context, model, NULL, NULL), NotSupportedError, "Mystery \"y\"",
            "\"length\"");
    REFUSED(wnnContextBuildModel(context, NULL, NULL, NULL), TypeError, "model is NULL");
    WNNNamedDimension twice[] = {{.name = WNN_STRING("length")}, {.name = WNN_STRING("length")}};
    WNNImportOptions options = {.dimensionCount = 2, .dimensions = twice};
    REFUSED(wnnContextBuildModel(context, model, &options, NULL), TypeError, "twice");
    wnnModelRelease(model);

    Message file = onnx_file("Mul");
    REFUSED(wnnInstanceLoadOnnx(instance, file.bytes, file.size / 2, NULL), TypeError, "truncated");
    REFUSED(wnnInstanceLoadOnnx(instance, NULL, 8, NULL), TypeError, "NULL");
    REFUSED(wnnInstanceLoadOnnxFile(instance, WNN_STRING("absent.onnx"), NULL), TypeError, "absent.onnx");
}

static void a_file_is_loaded(void) {
    Message contents = onnx_file("Add");
    FILE *file = fopen("add.onnx", "wb");
    CHECK(file && fwrite(contents.bytes, contents.size, 1, file) == 1 && fclose(file) == 0);
    WNNModel model = wnnInstanceLoadOnnxFile(instance, WNN_STRING("add.onnx"), NULL);
    CHECK(remove("add.onnx") == 0);
    check_results(build(model, 2), 4, 1);
    wnnModelRelease(model);
}

static void count_release(void *count, void *unused) {
    (void)unused;
    ++*(int *)count;
}

static void borrowed_bytes_are_given_back_once(void) {
    Message file = onnx_file("Sub");
    int releases = 0;
    WNNReleaseCallbackInfo release = {.callback = count_release, .userdata1 = &releases};
    WNNModel model = wnnInstanceLoadOnnxBorrowed(instance, file.bytes, file.size, NULL, release);
    WNNGraph graph = build(model, 2);
    CHECK(releases == 0);
    wnnModelRelease(model);
    CHECK(releases == 1);
    memset(file.bytes, 0, file.size);
    check_results(graph, -2, -5);
    REFUSED(wnnInstanceLoadOnnxBorrowed(instance, file.bytes, file.size, NULL, release), TypeError,
            "not an ONNX");
    CHECK(releases == 2);
}

static void each_node_gets_a_verdict(void) {
    WNNModel known = load("Mul"), unknown = load("Blur");
    WNNNamedDimension length = {.name = WNN_STRING("length"), .size = 2};
    WNNImportOptions sized = {.dimensionCount = 1, .dimensions = &length};
    WNNModelSupport supports[] = {wnnContextCheckModel(context, known, &sized),
                                  wnnContextCheckModel(context, known, NULL),
                                  wnnContextCheckModel(context, unknown, NULL)};
    WNNNodeVerdict verdicts[] = {WNNNodeVerdict_Supported, WNNNodeVerdict_Undecided,
                                 WNNNodeVerdict_Unsupported};
    length.name = WNN_STRING("width");
    REFUSED(wnnContextCheckModel(context, known, &sized), TypeError, "width");
    wnnModelRelease(known), wnnModelRelease(unknown);

    for (size_t i = 0; i < COUNT(supports); i++) {
        WNNNodeSupport node = WNN_NODE_SUPPORT_INIT;
        CHECK(wnnModelSupportGetNodeCount(supports[i]) == 1);
        OK(wnnModelSupportGetNode(supports[i], 0, &node));
        CHECK(node.verdict == verdicts[i] && equals(node.name, "y"));
        CHECK(equals(node.operatorName, i < 2 ? "Mul" : "Blur"));
        CHECK(equals(node.reason, i < 2 ? "" : "unsupported operator"));
        FAILS(wnnModelSupportGetNode(supports[i], 1, &node), TypeError, "nodes");
        wnnModelSupportRelease(supports[i]);
    }
}

static void a_model_may_take_its_weights_from_another(void) {
    Message weights = onnx_file("Add"), file = onnx_file_without_weight("Mul");
    int releases = 0;
    WNNReleaseCallbackInfo release = {.callback = count_release, .userdata1 = &releases};
    WNNModel holder = wnnInstanceLoadOnnxBorrowed(instance, weights.bytes, weights.size, NULL, release);
    WNNModelSharedInitializers shared = WNN_MODEL_SHARED_INITIALIZERS_INIT;
    shared.modelCount = 1;
    shared.models = &holder;
    WNNModel model = wnnInstanceLoadOnnx(instance, file.bytes, file.size,
                                         &(WNNModelOptions){.nextInChain = &shared.chain});
    wnnModelRelease(holder);
    CHECK(releases == 0);
    check_results(build(model, 2), 3, -6);
    wnnModelRelease(model);
    CHECK(releases == 1);
}

int main(int argc, char **argv) {
    const Test tests[] = {
        TEST(a_model_lists_its_ports_and_builds_at_any_size),
        TEST(a_model_goes_between_the_callers_operators),
        TEST(an_input_may_be_given_as_a_shape_or_a_value),
        TEST(an_invalid_operand_spreads_through_an_import),
        TEST(refusals_name_their_causes),
        TEST(a_file_is_loaded),
        TEST(borrowed_bytes_are_given_back_once),
        TEST(each_node_gets_a_verdict),
        TEST(a_model_may_take_its_weights_from_another),
    };
    return run_tests(tests, COUNT(tests), argc, argv);
}
