/* Records a graph into an engine's WGPUCommandEncoder, on its WGPUBuffer and between two shaders of its
 * own, with three frames in flight and no readback. */
#include <stdlib.h>

#include "engine.h"
#include "frames.h"

#include <webnn_webgpu.h>

#define KERNEL(bindings, statement)                                                                          \
    bindings "@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {" statement "}"

static const char produce_wgsl[] = KERNEL("@group(0) @binding(0) var<storage, read_write> x: array<f32>;"
                                          "@group(0) @binding(1) var<uniform> frame: f32;",
                                          "x[i] = frame - f32(i);");
static const char consume_wgsl[] =
    KERNEL("@group(0) @binding(0) var<storage> y: array<f32>;"
           "@group(0) @binding(1) var<storage, read_write> screen: array<f32>;",
           "screen[i] = y[i] + 0.5;");

static WGPUBindGroupEntry range(WGPUBuffer buffer, uint64_t offset) {
    return (WGPUBindGroupEntry){.buffer = buffer, .offset = offset, .size = TENSOR_BYTES};
}

int main(void) {
    Engine engine = engine_open(false);
    WGPUBuffer slots = engine_buffer(engine, IN_FLIGHT * SLOT_BYTES, WGPUBufferUsage_Storage);
    WGPUBuffer constants =
        engine_buffer(engine, TENSOR_BYTES, WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst);
    WGPUBuffer screen =
        engine_buffer(engine, (FRAMES + 1) * TENSOR_BYTES, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc);
    WGPUComputePipeline produce = engine_kernel(engine, produce_wgsl),
                        consume = engine_kernel(engine, consume_wgsl);

    WNNInstance instance = wnnCreateInstance(NULL);
    WNNWebGPUDeviceDescriptor host = wnnWebGPUDescribeDevice(engine.device, engine.adapter);
    WNNContext context = wnnInstanceCreateWebGPUContext(instance, &host, NULL);
    WNNQueue queue = wnnContextGetQueue(context, 0);
    WNNWebGPUBufferDescriptor lent = wnnWebGPUDescribeBuffer(slots);
    WNNBuffer shared = wnnContextImportWebGPUBuffer(context, &lent);
    WNNCommandBuffer passes[IN_FLIGHT];
    record_passes(context, shared, passes);

    for (int frame = 0; frame <= FRAMES; frame++) {
        /* The engine owns the event loop. */
        while ((int)wnnQueueGetCompletedValue(queue) + IN_FLIGHT <= frame)
            wgpuInstanceProcessEvents(engine.instance);
        /* In the last frame the device and the buffer are the engine's alone. */
        if (frame == FRAMES) wnnContextDestroy(context);

        uint64_t slot = frame % IN_FLIGHT * SLOT_BYTES;
        wgpuQueueWriteBuffer(engine.queue, constants, 0, &(float){(float)frame}, sizeof(float));
        WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(engine.device, NULL);
        engine_dispatch(engine, encoder, produce, range(slots, slot), range(constants, 0));
        WNNTicket ticket =
            frame < FRAMES ? wnnContextRecordWebGPUCommands(context, encoder, 1, &passes[frame % IN_FLIGHT])
                           : NULL;
        engine_dispatch(engine, encoder, consume, range(slots, slot + TENSOR_BYTES),
                        range(screen, frame * TENSOR_BYTES));
        engine_submit(engine, encoder);
        if (frame == FRAMES) break;

        if (wnnTicketRetire(ticket, WNNTicketOutcome_Submitted) != WNNStatus_Success) return EXIT_FAILURE;
        wnnTicketRelease(ticket);
        wnnQueueSignal(queue, frame + 1);
    }

    static float shown[FRAMES + 1][LENGTH];
    engine_read(engine, screen, shown, sizeof shown);
    for (int slot = 0; slot < IN_FLIGHT; slot++) wnnCommandBufferRelease(passes[slot]);
    wnnBufferRelease(shared);
    wnnQueueRelease(queue);
    wnnContextRelease(context);
    wnnInstanceRelease(instance);
    wgpuComputePipelineRelease(produce);
    wgpuComputePipelineRelease(consume);
    wgpuBufferRelease(slots);
    wgpuBufferRelease(constants);
    wgpuBufferRelease(screen);
    engine_close(engine);
    return check_screen((const float (*)[LENGTH])shown) ? EXIT_SUCCESS : EXIT_FAILURE;
}
