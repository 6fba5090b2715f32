#include "frames.h"

#include <stdio.h>

static const uint32_t shape[] = {LENGTH};

static WNNGraph build(WNNContext context) {
    WNNOperandDescriptor type = {.dataType = WNNOperandDataType_Float32, .rank = 1, .shape = shape};
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand x = wnnGraphBuilderInput(builder, WNN_STRING("x"), &type);
    WNNOperand positive = wnnGraphBuilderRelu(builder, x, NULL);
    WNNNamedOperand y = {.name = WNN_STRING("y"),
                         .operand = wnnGraphBuilderAdd(builder, positive, positive, NULL)};
    WNNGraph graph = wnnGraphBuilderBuild(builder, 1, &y, NULL);
    wnnOperandRelease(x);
    wnnOperandRelease(positive);
    wnnOperandRelease(y.operand);
    wnnGraphBuilderRelease(builder);
    return graph;
}

static WNNNamedTensor view(WNNBuffer buffer, const char *name, uint64_t offset) {
    WNNBufferViewDescriptor view = {
        .dataType = WNNOperandDataType_Float32, .rank = 1, .shape = shape, .offset = offset};
    return (WNNNamedTensor){.name = WNN_STRING(name), .tensor = wnnBufferCreateView(buffer, &view)};
}

void record_passes(WNNContext context, WNNBuffer slots, WNNCommandBuffer passes[IN_FLIGHT]) {
    WNNGraph graph = build(context);
    for (int slot = 0; slot < IN_FLIGHT; slot++) {
        WNNNamedTensor x = view(slots, "x", slot * SLOT_BYTES),
                       y = view(slots, "y", slot * SLOT_BYTES + TENSOR_BYTES);
        WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
        wnnCommandEncoderDispatch(encoder, graph, 1, &x, 1, &y, NULL);
        passes[slot] = wnnCommandEncoderFinish(encoder, NULL);
        wnnCommandEncoderRelease(encoder);
        wnnTensorRelease(x.tensor);
        wnnTensorRelease(y.tensor);
    }
    wnnGraphRelease(graph);
}

bool check_screen(const float screen[FRAMES + 1][LENGTH]) {
    int wrong = 0;
    for (int frame = 0; frame <= FRAMES; frame++) {
        int inferred = frame < FRAMES ? frame : frame - IN_FLIGHT;
        for (int i = 0; i < LENGTH; i++)
            wrong += screen[frame][i] != (inferred > i ? 2 * (inferred - i) : 0) + 0.5f;
    }
    printf("%d frames, %d wrong values\n", FRAMES + 1, wrong);
    return wrong == 0 && wnnGetLastError().status == WNNStatus_Success;
}
