/* An engine that owns its ID3D12Device. In each frame its shader fills a texture and a buffer, a graph adds
 * the two, and another of its shaders consumes the sum. Three frames are in flight, and the last runs after
 * the context is gone. */
#include <stdio.h>
#include <stdlib.h>
#include <webnn.h>

#include "engine.h"

enum { SIDE = 8, PIXELS = SIDE * SIDE, BYTES = PIXELS * sizeof(float), FRAMES = 12, IN_FLIGHT = 3 };

#define DECLARATIONS                                                                                         \
    "cbuffer Constants : register(b0) { uint frame; };"                                                      \
    "RWStructuredBuffer<float> first : register(u0), second : register(u1);"                                 \
    "RWTexture2D<float> picture : register(u2);"                                                             \
    "[numthreads(8, 8, 1)] void main(uint2 pixel : SV_GroupThreadID, uint i : SV_GroupIndex)"

static const char produce_source[] = DECLARATIONS "{ picture[pixel] = i; first[i] = 100.0 * frame; }";
static const char consume_source[] = DECLARATIONS "{ second[64 * frame + i] = first[i] + 0.5; }";

static const uint32_t shape[] = {1, SIDE, SIDE};

static WNNGraph build_sum(WNNContext context) {
    WNNOperandDescriptor type = {.dataType = WNNOperandDataType_Float32, .rank = 3, .shape = shape};
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand picture = wnnGraphBuilderInput(builder, WNN_STRING("picture"), &type);
    WNNOperand bias = wnnGraphBuilderInput(builder, WNN_STRING("bias"), &type);
    WNNNamedOperand sum = {.name = WNN_STRING("sum"),
                           .operand = wnnGraphBuilderAdd(builder, picture, bias, NULL)};
    WNNGraph graph = wnnGraphBuilderBuild(builder, 1, &sum, NULL);
    wnnOperandRelease(picture), wnnOperandRelease(bias), wnnOperandRelease(sum.operand);
    wnnGraphBuilderRelease(builder);
    return graph;
}

/* One pass serves every frame. It keeps alive all that it uses. */
static WNNCommandBuffer record(WNNContext context, ID3D12Resource *picture, ID3D12Resource *bias,
                               WNNTensor sum) {
    WNND3D12TextureDescriptor lent = WNN_D3D12_TEXTURE_DESCRIPTOR_INIT;
    lent.resource = picture;
    lent.stateBefore = D3D12_RESOURCE_STATE_UNORDERED_ACCESS;
    lent.stateAfter = D3D12_RESOURCE_STATE_COMMON;
    WNNTexture texture = wnnContextImportD3D12Texture(context, &lent);
    WNNBuffer buffer = wnnContextImportD3D12Buffer(context, &(WNND3D12BufferDescriptor){.resource = bias});

    WNNTensorDescriptor type = {.dataType = WNNOperandDataType_Float32, .rank = 3, .shape = shape};
    WNNBufferViewDescriptor view = {.dataType = type.dataType, .rank = 3, .shape = shape};
    WNNNamedTensor inputs[] = {{NULL, WNN_STRING("picture"), wnnContextCreateTensor(context, &type)},
                               {NULL, WNN_STRING("bias"), wnnBufferCreateView(buffer, &view)}};
    WNNConversion conversion = wnnContextCreateConversion(
        context, &(WNNConversionDescriptor){.texture = texture, .tensor = inputs[0].tensor});
    WNNGraph graph = build_sum(context);

    WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
    wnnCommandEncoderConvert(encoder, conversion);
    wnnCommandEncoderDispatch(encoder, graph, 2, inputs, 1, &(WNNNamedTensor){NULL, WNN_STRING("sum"), sum},
                              NULL);
    WNNCommandBuffer pass = wnnCommandEncoderFinish(encoder, NULL);
    wnnCommandEncoderRelease(encoder), wnnGraphRelease(graph), wnnConversionRelease(conversion);
    wnnTensorRelease(inputs[0].tensor), wnnTensorRelease(inputs[1].tensor);
    wnnBufferRelease(buffer), wnnTextureRelease(texture);
    return pass;
}

static int count_wrong_pixels(Engine *engine, ID3D12Resource *screen) {
    ID3D12Resource *readback = engine_buffer(engine, D3D12_HEAP_TYPE_READBACK, (FRAMES + 1) * BYTES);
    engine_begin(engine);
    ID3D12GraphicsCommandList_CopyResource(engine->commands, readback, screen);
    engine_await(engine->fence, engine_submit(engine));
    const float *shown = engine_map(readback);
    int wrong = 0;
    for (int frame = 0; frame <= FRAMES; frame++) {
        for (int i = 0; i < PIXELS; i++)
            wrong += shown[frame * PIXELS + i] != 100.0f * frame + (frame < FRAMES ? i : 0) + 0.5f;
    }
    ID3D12Resource_Release(readback);
    return wrong;
}

int main(void) {
    Engine engine;
    engine_open(&engine);
    ID3D12PipelineState *produce = engine_kernel(&engine, produce_source),
                        *consume = engine_kernel(&engine, consume_source);
    ID3D12Resource *picture = engine_texture(&engine, DXGI_FORMAT_R32_FLOAT, SIDE, SIDE, 1,
                                             D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS);
    ID3D12Resource *bias = engine_buffer(&engine, D3D12_HEAP_TYPE_DEFAULT, BYTES);
    ID3D12Resource *screen = engine_buffer(&engine, D3D12_HEAP_TYPE_DEFAULT, (FRAMES + 1) * BYTES);
    engine_bind(&engine, picture);

    WNNInstance instance = wnnCreateInstance(NULL);
    WNND3D12DeviceDescriptor lent = {.device = engine.device, .queue = engine.queue};
    WNNContext context = wnnInstanceCreateD3D12Context(instance, &lent, NULL);
    WNNTensor sum = wnnContextCreateTensor(
        context, &(WNNTensorDescriptor){.dataType = WNNOperandDataType_Float32, .rank = 3, .shape = shape});
    WNNCommandBuffer pass = record(context, picture, bias, sum);
    WNNQueue queue = wnnContextGetQueue(context, 0);
    ID3D12Resource *sum_buffer = wnnTensorGetD3D12Resource(sum);
    if (wnnGetLastError().status != WNNStatus_Success) return EXIT_FAILURE;

    D3D12_GPU_VIRTUAL_ADDRESS at_bias = ID3D12Resource_GetGPUVirtualAddress(bias),
                              at_screen = ID3D12Resource_GetGPUVirtualAddress(screen),
                              at_sum =
                                  ID3D12Resource_GetGPUVirtualAddress(sum_buffer) + wnnTensorGetOffset(sum);
    uint64_t done[IN_FLIGHT] = {0};
    for (uint32_t frame = 0; frame <= FRAMES; frame++) {
        engine_await(engine.fence, done[frame % IN_FLIGHT]);
        /* The engine's work on the library's buffer has to be done first. */
        if (frame == FRAMES) engine_await(engine.fence, engine.submitted), wnnContextDestroy(context);

        engine_begin(&engine);
        engine_move(&engine, picture, D3D12_RESOURCE_STATE_COMMON, D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
        engine_dispatch(&engine, produce, frame, at_bias, at_screen);
        engine_submit(&engine);

        /* On one queue, the order of the submits is enough. */
        if (frame < FRAMES)
            wnnQueueSubmit(queue, &(WNNSubmitDescriptor){.commandBufferCount = 1, .commandBuffers = &pass});

        engine_begin(&engine);
        engine_dispatch(&engine, consume, frame, frame < FRAMES ? at_sum : at_bias, at_screen);
        done[frame % IN_FLIGHT] = engine_submit(&engine);
    }
    int wrong = count_wrong_pixels(&engine, screen);
    printf("%d frames, %d wrong pixels\n", FRAMES + 1, wrong);

    /* The library's handles hold nothing of the device's any more. */
    ID3D12Resource_Release(picture), ID3D12Resource_Release(bias), ID3D12Resource_Release(screen);
    ID3D12PipelineState_Release(produce), ID3D12PipelineState_Release(consume);
    bool is_clean = engine_close(&engine) && wnnGetLastError().status == WNNStatus_Success;
    wnnQueueRelease(queue), wnnCommandBufferRelease(pass), wnnTensorRelease(sum);
    wnnContextRelease(context), wnnInstanceRelease(instance);
    return is_clean && wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
