#include "engine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* What a callback has received. */
typedef struct Answer {
    bool arrived;
    void *object;
} Answer;

static void answer(void *answer, void *object, WGPUStringView message) {
    if (!object) {
        fprintf(stderr, "WebGPU: %.*s\n", (int)message.length, message.data);
        _Exit(EXIT_FAILURE);
    }
    *(Answer *)answer = (Answer){true, object};
}

static void on_adapter(WGPURequestAdapterStatus status, WGPUAdapter adapter, WGPUStringView message, void *to,
                       void *unused) {
    (void)status, (void)unused;
    answer(to, adapter, message);
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message, void *to,
                      void *unused) {
    (void)status, (void)unused;
    answer(to, device, message);
}

static void on_mapped(WGPUMapAsyncStatus status, WGPUStringView message, void *to, void *buffer) {
    answer(to, status == WGPUMapAsyncStatus_Success ? buffer : NULL, message);
}

static void on_error(const WGPUDevice *device, WGPUErrorType type, WGPUStringView message, void *unused1,
                     void *unused2) {
    (void)device, (void)type, (void)unused1, (void)unused2;
    answer(NULL, NULL, message);
}

void engine_await(Engine engine, const volatile bool *flag) {
    while (!*flag) {
        wgpuInstanceProcessEvents(engine.instance);
        if (!*flag) nanosleep(&(struct timespec){0, 100000}, NULL);
    }
}

/* `extra` is a feature that the device must have, or 0. */
static Engine open_device(bool minimal, WGPUChainedStruct *instance_chain, WGPUFeatureName extra) {
    const WGPUCallbackMode mode = WGPUCallbackMode_AllowProcessEvents;
    Engine engine = {.instance =
                         wgpuCreateInstance(&(WGPUInstanceDescriptor){.nextInChain = instance_chain})};
    Answer adapter = {0}, device = {0};
    wgpuInstanceRequestAdapter(engine.instance, NULL,
                               (WGPURequestAdapterCallbackInfo){NULL, mode, on_adapter, &adapter, NULL});
    engine_await(engine, &adapter.arrived);
    engine.adapter = adapter.object;

    const WGPUFeatureName wanted[] = {
        WGPUFeatureName_ShaderF16,
        WGPUFeatureName_TimestampQuery,
#ifdef WGPU_ADAPTER_INFO_INIT
        WGPUFeatureName_Subgroups,
#endif
    };
    WGPUFeatureName features[1 + sizeof wanted / sizeof *wanted] = {extra};
    WGPUDeviceDescriptor descriptor = {.requiredFeatureCount = extra != 0,
                                       .requiredFeatures = features,
                                       .uncapturedErrorCallbackInfo.callback = on_error};
    for (size_t i = 0; !minimal && i < sizeof wanted / sizeof *wanted; i++) {
        if (wgpuAdapterHasFeature(engine.adapter, wanted[i]))
            features[descriptor.requiredFeatureCount++] = wanted[i];
    }
    wgpuAdapterRequestDevice(engine.adapter, &descriptor,
                             (WGPURequestDeviceCallbackInfo){NULL, mode, on_device, &device, NULL});
    engine_await(engine, &device.arrived);
    engine.device = device.object;
    engine.queue = wgpuDeviceGetQueue(engine.device);
    return engine;
}

Engine engine_open(bool minimal) {
    return open_device(minimal, NULL, 0);
}

Engine engine_open_extended(WGPUChainedStruct *instance_chain, WGPUFeatureName feature) {
    return open_device(false, instance_chain, feature);
}

void engine_close(Engine engine) {
    wgpuQueueRelease(engine.queue);
    wgpuDeviceRelease(engine.device);
    wgpuAdapterRelease(engine.adapter);
    wgpuInstanceRelease(engine.instance);
}

WGPUBuffer engine_buffer(Engine engine, uint64_t size, WGPUBufferUsage usage) {
    return wgpuDeviceCreateBuffer(engine.device, &(WGPUBufferDescriptor){.usage = usage, .size = size});
}

void engine_read(Engine engine, WGPUBuffer buffer, void *data, size_t size) {
    WGPUBuffer staging = engine_buffer(engine, size, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(engine.device, NULL);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer, 0, staging, 0, size);
    engine_submit(engine, encoder);
    Answer mapped = {0};
    WGPUBufferMapCallbackInfo callback = {NULL, WGPUCallbackMode_AllowProcessEvents, on_mapped, &mapped,
                                          staging};
    wgpuBufferMapAsync(staging, WGPUMapMode_Read, 0, size, callback);
    engine_await(engine, &mapped.arrived);
    memcpy(data, wgpuBufferGetConstMappedRange(staging, 0, size), size);
    wgpuBufferUnmap(staging);
    wgpuBufferRelease(staging);
}

WGPUComputePipeline engine_kernel(Engine engine, const char *wgsl) {
    WGPUShaderSourceWGSL source = {.chain.sType = WGPUSType_ShaderSourceWGSL, .code = {wgsl, WGPU_STRLEN}};
    WGPUShaderModule module = wgpuDeviceCreateShaderModule(
        engine.device, &(WGPUShaderModuleDescriptor){.nextInChain = &source.chain});
    WGPUComputePipelineDescriptor descriptor = {
        .compute = {.module = module, .entryPoint = {"main", WGPU_STRLEN}}};
    WGPUComputePipeline kernel = wgpuDeviceCreateComputePipeline(engine.device, &descriptor);
    wgpuShaderModuleRelease(module);
    return kernel;
}

void engine_dispatch(Engine engine, WGPUCommandEncoder encoder, WGPUComputePipeline kernel,
                     WGPUBindGroupEntry first, WGPUBindGroupEntry second) {
    WGPUBindGroupEntry entries[] = {first, second};
    entries[1].binding = 1;
    WGPUBindGroupDescriptor descriptor = {
        .layout = wgpuComputePipelineGetBindGroupLayout(kernel, 0), .entryCount = 2, .entries = entries};
    WGPUBindGroup group = wgpuDeviceCreateBindGroup(engine.device, &descriptor);
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
    wgpuComputePassEncoderSetPipeline(pass, kernel);
    wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
    wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
    wgpuBindGroupRelease(group);
    wgpuBindGroupLayoutRelease(descriptor.layout);
}

void engine_submit(Engine engine, WGPUCommandEncoder encoder) {
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
    wgpuQueueSubmit(engine.queue, 1, &commands);
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
}
