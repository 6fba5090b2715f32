/* The precision of a build. 2049 is the first integer that float16 lacks. */
#include "harness.h"

enum { SIDE = 64 };

static void on_built(WNNStatus status, WNNGraph graph, WNNStringView message, void *result, void *unused) {
    (void)status, (void)message, (void)unused;
    *(WNNGraph *)result = graph;
}

/* y is x times a matrix with 2049 on its diagonal. */
static WNNGraph build_product(WNNPrecision precision, bool is_async) {
    WNNBuildPrecision narrowing = WNN_BUILD_PRECISION_INIT;
    narrowing.precision = precision;
    WNNBuildOptions options = WNN_BUILD_OPTIONS_INIT;
    options.nextInChain = &narrowing.chain;

    static float weights[SIDE][SIDE];
    for (int i = 0; i < SIDE; i++) weights[i][i] = 2049;
    WNNOperandDescriptor square = {
        .dataType = WNNOperandDataType_Float32, .rank = 2, .shape = (uint32_t[]){SIDE, SIDE}};
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand x[5] = {input(builder, "x", WNNOperandDataType_Float32, SIDE)};
    x[1] = wnnGraphBuilderReshape(builder, x[0], 2, (uint32_t[]){1, SIDE}, NULL);
    x[2] = wnnGraphBuilderConstant(builder, &square, weights, sizeof weights);
    x[3] = wnnGraphBuilderMatmul(builder, x[1], x[2], NULL);
    x[4] = wnnGraphBuilderReshape(builder, x[3], 1, (uint32_t[]){SIDE}, NULL);

    WNNNamedOperand y = {NULL, WNN_STRING("y"), x[4]};
    WNNGraph graph = NULL;
    if (is_async) {
        WNNBuildCallbackInfo callback = {NULL, WNNCallbackMode_WaitAnyOnly, on_built, &graph, NULL};
        await_future(wnnGraphBuilderBuildAsync(builder, 1, &y, &options, callback));
    } else {
        graph = wnnGraphBuilderBuild(builder, 1, &y, &options);
    }
    for (size_t i = 0; i < COUNT(x); i++) wnnOperandRelease(x[i]);
    wnnGraphBuilderRelease(builder);
    return graph;
}

/* Releases the graph. */
static void check_weights(WNNGraph graph, size_t element_size, float diagonal) {
    WNNTensor x = floats("x", SIDE), y = floats("y", SIDE);
    WRITE(x, 1, [SIDE - 1] = -1);
    OK(dispatch(graph, x, y));
    HOLDS(y, diagonal, [SIDE - 1] = -diagonal);
    CHECK(wnnGraphGetWeightSize(graph) == SIDE * SIDE * element_size);
    wnnTensorRelease(x), wnnTensorRelease(y), wnnGraphRelease(graph);
}

static void weights_are_narrowed_only_on_request(void) {
    for (int is_async = 0; is_async < 2; is_async++) {
        check_weights(build_product(WNNPrecision_Undefined, is_async), 4, 2049);
        check_weights(build_product(WNNPrecision_Declared, is_async), 4, 2049);
        check_weights(build_product(WNNPrecision_Float16, is_async), 2, 2048);
    }
}

int main(int argc, char **argv) {
    const Test tests[] = {TEST(weights_are_narrowed_only_on_request)};
    return run_tests(tests, COUNT(tests), argc, argv);
}
