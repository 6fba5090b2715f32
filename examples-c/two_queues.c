/* A pipeline on two queues: one prepares frame N+1 while the other infers frame N.
 *
 * Each of two slots has a buffer that goes back and forth between the queues. The passes are recorded
 * once and submitted for every frame. Both queues count frames with their fences. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <webnn.h>

enum { PREPARE, INFER, SLOTS = 2, FRAMES = 8, PIXELS = 64 * 64 };

typedef struct Slot {
    WNNTensor pixels; /* Stays on the PREPARE queue. */
    WNNBuffer shared; /* Holds the prepared frame, and changes owner twice per frame. */
    WNNTensor result; /* Stays on the INFER queue. */
    WNNCommandBuffer passes[2];
} Slot;

/* PREPARE turns bytes into floats from 0 to 1, and INFER stands in for a network: it takes their mean. */
static WNNGraph build(WNNContext context, int stage) {
    WNNOperandDataType type = stage == PREPARE ? WNNOperandDataType_Uint8 : WNNOperandDataType_Float32;
    WNNOperandDescriptor descriptor = {.dataType = type, .rank = 1, .shape = (uint32_t[]){PIXELS}};
    WNNLinearOptions scale = WNN_LINEAR_OPTIONS_INIT;
    scale.alpha = 1.0 / 255;

    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand x = wnnGraphBuilderInput(builder, WNN_STRING("x"), &descriptor);
    WNNOperand floats = wnnGraphBuilderCast(builder, x, WNNOperandDataType_Float32, NULL);
    WNNNamedOperand y = {.name = WNN_STRING("y")};
    y.operand = stage == PREPARE ? wnnGraphBuilderLinear(builder, floats, &scale)
                                 : wnnGraphBuilderReduceMean(builder, floats, NULL);
    WNNGraph graph = wnnGraphBuilderBuild(builder, 1, &y, NULL);
    wnnOperandRelease(x);
    wnnOperandRelease(floats);
    wnnOperandRelease(y.operand);
    wnnGraphBuilderRelease(builder);
    return graph;
}

static WNNCommandBuffer record(WNNContext context, WNNGraph graph, WNNTensor x, WNNTensor y) {
    WNNNamedTensor in = {.name = WNN_STRING("x"), .tensor = x}, out = {.name = WNN_STRING("y"), .tensor = y};
    WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
    wnnCommandEncoderDispatch(encoder, graph, 1, &in, 1, &out, NULL);
    WNNCommandBuffer pass = wnnCommandEncoderFinish(encoder, NULL);
    wnnCommandEncoderRelease(encoder);
    return pass;
}

static Slot create_slot(WNNContext context, const WNNGraph graphs[2]) {
    const uint32_t shape[] = {PIXELS};
    WNNTensorDescriptor pixels = {.dataType = WNNOperandDataType_Uint8,
                                  .rank = 1,
                                  .shape = shape,
                                  .writable = 1,
                                  .queueIndex = PREPARE};
    WNNTensorDescriptor frame = {
        .dataType = WNNOperandDataType_Float32, .rank = 1, .shape = shape, .queueIndex = PREPARE};
    WNNTensorDescriptor result = {.dataType = WNNOperandDataType_Float32, .readable = 1, .queueIndex = INFER};

    WNNTensor prepared = wnnContextCreateTensor(context, &frame);
    Slot slot = {.pixels = wnnContextCreateTensor(context, &pixels),
                 .shared = wnnTensorGetBuffer(prepared),
                 .result = wnnContextCreateTensor(context, &result)};
    slot.passes[PREPARE] = record(context, graphs[PREPARE], slot.pixels, prepared);
    slot.passes[INFER] = record(context, graphs[INFER], prepared, slot.result);
    wnnTensorRelease(prepared); /* The passes hold it. */
    return slot;
}

/* Waits for the other queue to reach `after`, runs a stage, hands the buffer over and signals `frame`. */
static void submit(const WNNQueue queues[2], int stage, const Slot *slot, uint64_t after, uint64_t frame) {
    WNNSubmitWait wait = {.queue = queues[!stage], .value = after};
    WNNSubmitTransfer transfer = {.buffer = slot->shared, .destination = queues[!stage]};
    WNNSubmitDescriptor descriptor = {.waitCount = after > 0,
                                      .waits = &wait,
                                      .commandBufferCount = 1,
                                      .commandBuffers = &slot->passes[stage],
                                      .transferCount = 1,
                                      .transfers = &transfer,
                                      .signalValue = frame};
    wnnQueueSubmit(queues[stage], &descriptor);
}

static void prepare(WNNContext context, const WNNQueue queues[2], const Slot *slot, int frame) {
    uint8_t pixels[PIXELS];
    memset(pixels, 30 * frame, sizeof pixels);
    wnnContextWriteTensor(context, slot->pixels, pixels, sizeof pixels);
    /* The slot comes back when the frame that last used it has been inferred. */
    submit(queues, PREPARE, slot, frame > SLOTS ? frame - SLOTS : 0, frame);
}

int main(void) {
    WNNInstance instance = wnnCreateInstance(NULL);
    WNNContextOptions options = WNN_CONTEXT_OPTIONS_INIT;
    options.queueCount = 2;
    WNNContext context = wnnInstanceCreateContext(instance, &options);
    WNNQueue queues[2] = {wnnContextGetQueue(context, PREPARE), wnnContextGetQueue(context, INFER)};
    WNNGraph graphs[2] = {build(context, PREPARE), build(context, INFER)};
    Slot slots[SLOTS] = {create_slot(context, graphs), create_slot(context, graphs)};

    int failed = 0;
    prepare(context, queues, &slots[1], 1);
    for (int frame = 1; frame <= FRAMES && !failed; frame++) {
        submit(queues, INFER, &slots[frame % SLOTS], frame, frame);
        if (frame < FRAMES) prepare(context, queues, &slots[(frame + 1) % SLOTS], frame + 1);

        float mean = 0;
        wnnContextReadTensor(context, slots[frame % SLOTS].result, &mean, sizeof mean);
        printf("frame %d: brightness %.3f\n", frame, mean);
        failed = wnnGetLastError().status != WNNStatus_Success || fabs(mean - 30 * frame / 255.0) > 1e-4;
    }

    for (int i = 0; i < 2; i++) {
        wnnTensorRelease(slots[i].pixels);
        wnnBufferRelease(slots[i].shared);
        wnnTensorRelease(slots[i].result);
        wnnCommandBufferRelease(slots[i].passes[PREPARE]);
        wnnCommandBufferRelease(slots[i].passes[INFER]);
        wnnGraphRelease(graphs[i]);
        wnnQueueRelease(queues[i]);
    }
    wnnContextRelease(context);
    wnnInstanceRelease(instance);
    return failed;
}
