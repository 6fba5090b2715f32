/* What the C interface adds to the builder: invalid operands, lists, options, loans and limits. */
#include <math.h>

#include "harness.h"

static void invalid_operands_spread_silently_and_build_names_the_first_cause(void) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand a = input(builder, "a", WNNOperandDataType_Float32, 2),
               b = input(builder, "b", WNNOperandDataType_Float32, 3);
    WNNOperand first = wnnGraphBuilderAdd(builder, a, b, &(WNNOperatorOptions){.label = WNN_STRING("first")});
    REPORTED(TypeError, "add [first]", "[2]", "[3]");
    WNNOperand second = wnnGraphBuilderSoftmax(builder, a, 7, NULL);
    REPORTED(TypeError, "softmax", "7");
    CHECK(first != NULL && wnnOperandGetDataType(first) == WNNOperandDataType_Undefined);

    /* Through an option, an array and a list, with the later cause in front. */
    WNNOperand gemm = wnnGraphBuilderGemm(builder, second, a, &(WNNGemmOptions){.c = first});
    WNNOperand joined = wnnGraphBuilderConcat(builder, 3, (WNNOperand[]){a, second, gemm}, 0, NULL);
    WNNOperandList parts = wnnGraphBuilderSplit(builder, joined, 2, NULL, NULL);
    WNNOperand part = wnnOperandListGetOperand(parts, 1);
    OK(WNNStatus_Success);
    CHECK(wnnOperandListGetCount(parts) == 0 && contains(wnnOperandListGetError(parts).message, "[first]"));
    CHECK(wnnOperandGetError(part).status == WNNStatus_TypeError &&
          wnnOperandGetError(a).status == WNNStatus_Success);
    WNNNamedOperand outputs[] = {{NULL, WNN_STRING("p"), second}, {NULL, WNN_STRING("q"), part}};
    REFUSED(wnnGraphBuilderBuild(builder, 2, outputs, NULL), TypeError, "add [first]");

    /* The builder is still usable, and an input that nothing needs is left out. */
    WNNGraph graph = finish(builder, wnnGraphBuilderNeg(builder, b, NULL));
    WNNPortInfo port = WNN_PORT_INFO_INIT;
    CHECK(wnnGraphGetInputCount(graph) == 1 && wnnGraphGetOutputCount(graph) == 1 &&
          wnnGraphGetStepCount(graph) == 1);
    OK(wnnGraphGetInput(graph, 0, &port));
    CHECK(equals(port.name, "b") && port.shape.rank == 1 && port.shape.sizes[0] == 3 &&
          port.byteLength == 12);
    FAILS(wnnGraphGetOutput(graph, 1, &port), TypeError, "index is 1");
    WNNOperand all[] = {a, b, first, second, gemm, joined, part};
    for (size_t i = 0; i < COUNT(all); i++) wnnOperandRelease(all[i]);
    wnnOperandListRelease(parts), wnnGraphRelease(graph);
}

static void a_built_builder_refuses_every_call(void) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand x = input(builder, "x", WNNOperandDataType_Float32, 2);
    WNNNamedOperand y = {NULL, WNN_STRING("y"), wnnGraphBuilderAbs(builder, x, NULL)};
    wnnGraphRelease(wnnGraphBuilderBuild(builder, 1, &y, NULL));
    OK(WNNStatus_Success);
    REFUSED(wnnGraphBuilderBuild(builder, 1, &y, NULL), InvalidStateError, "built");
    wnnOperandRelease(wnnGraphBuilderAbs(builder, x, NULL));
    REPORTED(InvalidStateError, "abs", "built");
    wnnOperandRelease(input(builder, "z", WNNOperandDataType_Float32, 2));
    REPORTED(InvalidStateError, "input", "built");
    CHECK(equals(wnnOperandGetName(x), "x") && !wnnOperandIsConstant(x));
    wnnOperandRelease(x), wnnOperandRelease(y.operand), wnnGraphBuilderRelease(builder);
}

static void malformed_arguments_name_the_operator_and_the_field(void) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand x = input(builder, "x", WNNOperandDataType_Float32, 2);
    WNNConv2dOptions options = WNN_CONV2D_OPTIONS_INIT;
    options.label = (WNNStringView){"stem and more", 4};
    options.inputLayout = (WNNInputOperandLayout)77;
    wnnOperandRelease(wnnGraphBuilderConv2d(builder, x, x, &options));
    REPORTED(TypeError, "conv2d [stem]: inputLayout is 77");
    wnnOperandRelease(wnnGraphBuilderWhere(builder, x, x, NULL, NULL));
    REPORTED(TypeError, "where: falseValue is NULL");
    wnnOperandRelease(wnnGraphBuilderGatherND(NULL, x, x, NULL));
    REPORTED(TypeError, "gatherND: builder is NULL");
    wnnOperandRelease(wnnGraphBuilderReduceSum(builder, x, &(WNNReduceOptions){.keepDimensions = 2}));
    REPORTED(TypeError, "keepDimensions is 2");
    wnnOperandRelease(wnnGraphBuilderReduceSum(builder, x, &(WNNReduceOptions){.axisCount = 1}));
    REPORTED(TypeError, "axes is NULL");
    wnnOperandRelease(wnnGraphBuilderReshape(builder, x, SIZE_MAX, (uint32_t[]){2}, NULL));
    REPORTED(TypeError, "newShape has");
    wnnOperandRelease(wnnGraphBuilderAbs(builder, x, &(WNNOperatorOptions){.label = WNN_STRING("a\xff")}));
    REPORTED(TypeError, "label is not UTF-8 at byte 1");
    wnnOperandRelease(wnnGraphBuilderCast(builder, x, WNNOperandDataType_Undefined, NULL));
    REPORTED(TypeError, "dataType is WNNOperandDataType_Undefined");
    wnnOperandRelease(x), wnnGraphBuilderRelease(builder);
}

static void an_empty_array_is_not_an_absent_one(void) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand x = input(builder, "x", WNNOperandDataType_Float32, 6);
    WNNOperand all = wnnGraphBuilderReduceSum(builder, x, &WNN_REDUCE_OPTIONS_INIT);
    WNNOperand none = wnnGraphBuilderReduceSum(builder, x, &(WNNReduceOptions){.axes = (uint32_t[]){0}});
    CHECK(wnnOperandGetShape(all).rank == 0 && wnnOperandGetShape(none).rank == 1);

    WNNOperandList parts = wnnGraphBuilderSplit(builder, x, 2, (uint32_t[]){1, 5}, NULL);
    WNNOperand last = wnnOperandListGetOperand(parts, 1);
    CHECK(wnnOperandListGetCount(parts) == 2 && wnnOperandGetShape(last).sizes[0] == 5);
    wnnOperandRelease(wnnOperandListGetOperand(parts, 2));
    REPORTED(TypeError, "index is 2");
    wnnOperandRelease(x), wnnOperandRelease(all), wnnOperandRelease(none), wnnOperandRelease(last);
    wnnOperandListRelease(parts), wnnGraphBuilderRelease(builder);
}

static void numbers_keep_all_their_bits(void) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand x = input(builder, "x", WNNOperandDataType_Int64, 1);
    WNNOperand big =
        wnnGraphBuilderConstantScalar(builder, WNNOperandDataType_Int64, WNN_UINT64(INT64_MAX - 1));
    WNNOperand sum = wnnGraphBuilderAdd(builder, x, big, NULL);
    WNNClampOptions bounds = {.minValue = WNN_DOUBLE(-INFINITY), .maxValue = WNN_INT64(INT64_MAX - 2)};
    WNNGraph graph = finish(builder, wnnGraphBuilderClamp(builder, sum, &bounds));
    WNNBuffer memory = buffer("", 16);
    WNNTensor in = view(memory, 0, WNNOperandDataType_Int64, 1),
              out = view(memory, 8, WNNOperandDataType_Int64, 1);
    int64_t result = 0;
    OK(dispatch(graph, in, out));
    OK(wnnContextReadTensor(context, out, &result, 8));
    CHECK(result == INT64_MAX - 2);
    wnnOperandRelease(x), wnnOperandRelease(big), wnnOperandRelease(sum), wnnGraphRelease(graph);
    wnnTensorRelease(in), wnnTensorRelease(out), wnnBufferRelease(memory);
}

static void count_release(void *count, void *data) {
    ++*(int *)count;
    memset(data, 0xff, 8);
}

static void constants_are_copied_or_returned_exactly_once(void) {
    float copied[] = {1, 2}, borrowed[] = {10, 20}, refused[2] = {0};
    int releases = 0;
    WNNOperandDescriptor type = {.dataType = WNNOperandDataType_Float32, .rank = 1, .shape = (uint32_t[]){2}};
    WNNReleaseCallbackInfo release = {NULL, count_release, &releases, refused};
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    wnnOperandRelease(wnnGraphBuilderConstantBorrowed(builder, &type, refused, 4, release));
    REPORTED(TypeError, "4", "8");
    wnnOperandRelease(wnnGraphBuilderConstantBorrowed(NULL, &type, refused, 8, release));
    REPORTED(TypeError, "builder is NULL");
    CHECK(releases == 2);

    release.userdata2 = borrowed;
    WNNOperand a = wnnGraphBuilderConstant(builder, &type, copied, sizeof copied);
    WNNOperand b = wnnGraphBuilderConstantBorrowed(builder, &type, borrowed, sizeof borrowed, release);
    copied[0] = -1;
    CHECK(releases == 2 && wnnOperandIsConstant(b));
    WNNGraph graph = finish(builder, wnnGraphBuilderAdd(builder, a, b, NULL));
    CHECK(releases == 3);

    WNNNamedTensor y = {NULL, WNN_STRING("y"), floats("y", 2)};
    OK(wnnContextDispatch(context, graph, 0, NULL, 1, &y, NULL));
    HOLDS(y.tensor, 11, 22);
    wnnOperandRelease(a), wnnOperandRelease(b), wnnGraphRelease(graph), wnnTensorRelease(y.tensor);
    CHECK(releases == 3);
}

static void a_state_is_updated_in_place(void) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand x = input(builder, "x", WNNOperandDataType_Float32, 3),
               back = wnnGraphBuilderReverse(builder, x, NULL);
    WNNNamedOperand y = {NULL, WNN_STRING("y"),
                         wnnGraphBuilderLinear(builder, back, &(WNNLinearOptions){.alpha = 2})};
    WNNGraphState state = {NULL, WNN_STRING("x"), WNN_STRING("z")};
    WNNBuildOptions options = {.label = WNN_STRING("history"), .stateCount = 1, .states = &state};
    REFUSED(wnnGraphBuilderBuild(builder, 1, &y, &options), TypeError, "z");
    state.outputName = y.name;
    WNNGraph graph = wnnGraphBuilderBuild(builder, 1, &y, &options);
    WNNPortInfo port = WNN_PORT_INFO_INIT;
    OK(wnnGraphGetInput(graph, 0, &port));
    CHECK(equals(port.stateName, "y") && equals(wnnGraphGetLabel(graph), "history"));

    WNNTensor tensor = floats("state", 3);
    WRITE(tensor, 1, 2, 3);
    for (int i = 0; i < 3; i++) OK(dispatch(graph, tensor, tensor));
    HOLDS(tensor, 24, 16, 8);
    wnnOperandRelease(x), wnnOperandRelease(back), wnnOperandRelease(y.operand);
    wnnGraphBuilderRelease(builder), wnnGraphRelease(graph), wnnTensorRelease(tensor);
}

static void op_support_limits_are_found_and_listed(void) {
    WNNTensorLimits limits = WNN_TENSOR_LIMITS_INIT;
    OK(wnnContextFindOpSupportLimit(context, WNN_STRING("conv2d"), WNN_STRING("filter"), &limits));
    CHECK(limits.dataTypes == (WNNOperandDataTypes_Float32 | WNNOperandDataTypes_Float16));
    CHECK(limits.minRank == 4 && limits.maxRank == 4);
    OK(wnnContextFindOpSupportLimit(context, WNN_STRING_VIEW_INIT, WNN_STRING("constant"), &limits));
    for (int type = WNNOperandDataType_Float32; type <= WNNOperandDataType_Uint4; type++)
        CHECK(limits.dataTypes >> type & 1);
    FAILS(wnnContextFindOpSupportLimit(context, WNN_STRING("conv3d"), WNN_STRING("input"), &limits),
          TypeError, "conv3d");
    FAILS(wnnContextFindOpSupportLimit(context, WNN_STRING("add"), WNN_STRING("c"), &limits), TypeError,
          "a, b, output");

    /* Each operator that is listed has its function. */
    int operators = 0;
    char name[64] = "wnnGraphBuilder", previous[48] = "";
    for (size_t i = 0; i < wnnContextGetOpSupportLimitCount(context); i++) {
        OK(wnnContextGetOpSupportLimit(context, i, &limits));
        if (equals(limits.operatorName, previous)) continue;
        snprintf(previous, sizeof previous, "%.*s", (int)limits.operatorName.length,
                 limits.operatorName.data);
        snprintf(name, sizeof name, "wnnGraphBuilder%c%s", previous[0] - 'a' + 'A', previous + 1);
        CHECK(wnnGetProcAddress(WNN_STRING(name)) != NULL);
        operators++;
    }
    CHECK(operators == 95);
}

static void a_context_can_be_restricted(void) {
    WNNContextRestrictions restrictions = WNN_CONTEXT_RESTRICTIONS_INIT;
    restrictions.baseline = WNN_TRUE;
    restrictions.maxTensorByteLength = 1 << 20;
    WNNContextOptions options = WNN_CONTEXT_OPTIONS_INIT;
    options.nextInChain = &restrictions.chain;
    WNNContext small = wnnInstanceCreateContext(instance, &options);
    WNNLimits limits = WNN_LIMITS_INIT;
    OK(wnnContextGetLimits(small, &limits));
    CHECK(limits.features == WNNFeatures_None && limits.maxTensorByteLength == 1 << 20);
    CHECK(limits.maxStorageBuffersPerShaderStage == 8 && limits.maxComputeWorkgroupStorageSize == 16384);
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(small, NULL);
    wnnOperandRelease(input(builder, "x", WNNOperandDataType_Uint8, (1 << 20) + 1));
    REPORTED(TypeError, "1048576");
    wnnGraphBuilderRelease(builder), wnnContextRelease(small);

    restrictions.disabledFeatures = 1u << 20;
    REFUSED(wnnInstanceCreateContext(instance, &options), TypeError, "disabledFeatures", "0x100000");
    restrictions.chain.next = &restrictions.chain;
    REFUSED(wnnInstanceCreateContext(instance, &options), TypeError, "WNNContextRestrictions", "twice");
    limits.nextInChain = &restrictions.chain;
    FAILS(wnnContextGetLimits(context, &limits), TypeError, "cannot be chained to WNNLimits");
    restrictions.chain.sType = (WNNSType)12345;
    REFUSED(wnnInstanceCreateContext(instance, &options), TypeError, "sType", "12345");
}

int main(int argc, char **argv) {
    const Test tests[] = {
        TEST(invalid_operands_spread_silently_and_build_names_the_first_cause),
        TEST(a_built_builder_refuses_every_call),
        TEST(malformed_arguments_name_the_operator_and_the_field),
        TEST(an_empty_array_is_not_an_absent_one),
        TEST(numbers_keep_all_their_bits),
        TEST(constants_are_copied_or_returned_exactly_once),
        TEST(a_state_is_updated_in_place),
        TEST(op_support_limits_are_found_and_listed),
        TEST(a_context_can_be_restricted),
    };
    return run_tests(tests, COUNT(tests), argc, argv);
}
