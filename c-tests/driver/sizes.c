/* A dispatch at a new size asks the driver for no pipeline. */
#include "driver.h"

enum { MAX_LENGTH = 300 };

static void new_sizes_create_no_pipeline(void) {
    use_device();
    int before = created_pipelines();
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNDimension length = {.name = WNN_STRING("length"), .maxSize = MAX_LENGTH};
    WNNDynamicOperandDescriptor type = {.dataType = WNNOperandDataType_Float32, .rank = 1, .shape = &length};
    WNNOperand x = wnnGraphBuilderDynamicInput(builder, WNN_STRING("x"), &type);
    WNNOperand shares = wnnGraphBuilderSoftmax(builder, x, 0, NULL);
    WNNGraph graph = finish(builder, wnnGraphBuilderCumulativeSum(builder, shares, 0, NULL));
    int built = created_pipelines();
    CHECK(built > before);

    for (uint32_t size = MAX_LENGTH; size > 0; size--) {
        float sums[MAX_LENGTH];
        WNNTensor in = floats("x", size), out = floats("y", size);
        OK(dispatch(graph, in, out));
        OK(wnnContextReadTensor(context, out, sums, size * sizeof(float)));
        CHECK(sums[size - 1] > 0.999f && sums[size - 1] < 1.001f);
        wnnTensorRelease(in), wnnTensorRelease(out);
    }
    CHECK(created_pipelines() == built);
    wnnOperandRelease(x), wnnOperandRelease(shares), wnnGraphRelease(graph);
}

const Test size_tests[] = {TEST(new_sizes_create_no_pipeline)};
const size_t size_test_count = COUNT(size_tests);
