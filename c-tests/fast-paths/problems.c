/* The problem of native float16 rounds numbers. The other two multiply a matrix with its transpose, at a size
 * that fits no tile. */
#include "problems.h"

/* float16 has only the even numbers from 2048 to 4096, and a tie goes to the multiple of 4. */
static float tie(int index) {
    return (float)(2049 + index % 512 * 4);
}

static int8_t factor(int index) {
    return (int8_t)(index * index % 101 % 7 - 3);
}

static WNNOperandDescriptor input_type(WNNFastPath path) {
    static const uint32_t square[] = {ROWS, ROWS}, wide[] = {ROWS, DEPTH};
    WNNOperandDataType type =
        path == WNNFastPath_PackedDot ? WNNOperandDataType_Int8 : WNNOperandDataType_Float32;
    return (WNNOperandDescriptor){
        .dataType = type, .rank = 2, .shape = path == WNNFastPath_NativeFloat16 ? square : wide};
}

static WNNOperandDataType output_type(WNNFastPath path) {
    return path == WNNFastPath_NativeFloat16 ? WNNOperandDataType_Float16 : WNNOperandDataType_Float32;
}

static WNNOperand constant(WNNGraphBuilder builder, WNNOperandDataType type, const void *value, size_t size) {
    WNNOperandDescriptor one = {.dataType = type, .rank = 2, .shape = (uint32_t[]){1, 1}};
    return wnnGraphBuilderConstant(builder, &one, value, size);
}

static WNNOperand describe(WNNGraphBuilder builder, WNNFastPath path) {
    WNNOperandDescriptor type = input_type(path);
    WNNOperand x[7] = {wnnGraphBuilderInput(builder, WNN_STRING("x"), &type)};
    if (path == WNNFastPath_PackedDot) {
        x[1] = constant(builder, WNNOperandDataType_Float32, &(float){1}, sizeof(float));
        x[2] = constant(builder, WNNOperandDataType_Int8, &(int8_t){0}, 1);
        x[3] = wnnGraphBuilderDequantizeLinear(builder, x[0], x[1], x[2], NULL);
    } else {
        x[3] = wnnGraphBuilderCast(builder, x[0], WNNOperandDataType_Float16, NULL);
    }
    if (path != WNNFastPath_NativeFloat16) {
        x[4] = wnnGraphBuilderTranspose(builder, x[3], NULL);
        x[5] = wnnGraphBuilderMatmul(builder, x[3], x[4], NULL);
    }
    x[6] = wnnGraphBuilderCast(builder, x[5] ? x[5] : x[3], output_type(path), NULL);
    WNNOperand y = wnnGraphBuilderReshape(builder, x[6], 1, (uint32_t[]){RESULTS}, NULL);
    for (size_t i = 0; i < COUNT(x); i++) wnnOperandRelease(x[i]);
    return y;
}

WNNGraph build_problem(WNNFastPath path) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    return finish(builder, describe(builder, path));
}

static void on_built(WNNStatus status, WNNGraph graph, WNNStringView message, void *built, void *result) {
    *(WNNGraph *)result = graph;
    complete(status, message, built, NULL);
}

WNNFuture start_problem(WNNFastPath path, Completion *built, WNNGraph *graph) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNNamedOperand y = {NULL, WNN_STRING("y"), describe(builder, path)};
    WNNBuildCallbackInfo callback = {NULL, WNNCallbackMode_WaitAnyOnly, on_built, built, graph};
    WNNFuture future = wnnGraphBuilderBuildAsync(builder, 1, &y, NULL, callback);
    wnnOperandRelease(y.operand);
    wnnGraphBuilderRelease(builder);
    return future;
}

WNNTensor run_problem(WNNFastPath path, WNNGraph graph) {
    static float numbers[RESULTS];
    static int8_t bytes[RESULTS];
    for (int i = 0; i < RESULTS; i++) {
        bytes[i] = factor(i);
        numbers[i] = path == WNNFastPath_NativeFloat16 ? tie(i) : bytes[i];
    }
    WNNOperandDescriptor type = input_type(path);
    WNNTensorDescriptor descriptor = {
        .dataType = type.dataType, .rank = type.rank, .shape = type.shape, .writable = WNN_TRUE};
    WNNTensorDescriptor result = {
        .dataType = output_type(path), .rank = 1, .shape = (uint32_t[]){RESULTS}, .readable = WNN_TRUE};
    WNNTensor x = wnnContextCreateTensor(context, &descriptor), y = wnnContextCreateTensor(context, &result);
    const void *data = path == WNNFastPath_PackedDot ? (void *)bytes : (void *)numbers;
    OK(wnnContextWriteTensor(context, x, data, wnnTensorGetByteLength(x)));
    OK(dispatch(graph, x, y));
    wnnTensorRelease(x);
    wnnGraphRelease(graph);
    return y;
}

bool is_answer(WNNFastPath path, const void *results) {
    const uint16_t *halves = results, bits_of_2048 = 0x6800;
    const float *sums = results;
    for (int i = 0; i < RESULTS; i++) {
        int sum = 0;
        for (int k = 0; k < DEPTH; k++) sum += factor(i / ROWS * DEPTH + k) * factor(i % ROWS * DEPTH + k);
        if (path == WNNFastPath_NativeFloat16 ? halves[i] != bits_of_2048 + i % 512 * 2 : sums[i] != sum)
            return false;
    }
    return true;
}

bool solves(WNNFastPath path, WNNGraph graph) {
    WNNTensor y = run_problem(path, graph);
    void *results = malloc(wnnTensorGetByteLength(y));
    OK(wnnContextReadTensor(context, y, results, wnnTensorGetByteLength(y)));
    wnnTensorRelease(y);
    bool is_right = is_answer(path, results);
    free(results);
    return is_right;
}
