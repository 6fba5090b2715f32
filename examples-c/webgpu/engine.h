/* The little that a WebGPU engine has before libwebnn joins it. An error that reaches its handler ends the
 * program. */
#ifndef WEBGPU_ENGINE_H
#define WEBGPU_ENGINE_H

#include <stdbool.h>
#include <webgpu.h>

typedef struct Engine {
    WGPUInstance instance;
    WGPUAdapter adapter;
    WGPUDevice device;
    WGPUQueue queue;
} Engine;

/* The device has the default limits and, unless it is `minimal`, the features that libwebnn can use. */
Engine engine_open(bool minimal);
/* Like a device that is not minimal, with a chain for the instance and one feature of the host's own. */
Engine engine_open_extended(WGPUChainedStruct *instance_chain, WGPUFeatureName feature);
void engine_close(Engine engine);

/* Processes events until `*flag` is set. */
void engine_await(Engine engine, const volatile bool *flag);

WGPUBuffer engine_buffer(Engine engine, uint64_t size, WGPUBufferUsage usage);
/* Waits for the queue, and reads the start of a buffer that can be the source of a copy. */
void engine_read(Engine engine, WGPUBuffer buffer, void *data, size_t size);

WGPUComputePipeline engine_kernel(Engine engine, const char *wgsl);
/* Runs one workgroup, with two buffers. */
void engine_dispatch(Engine engine, WGPUCommandEncoder encoder, WGPUComputePipeline kernel,
                     WGPUBindGroupEntry first, WGPUBindGroupEntry second);
/* Finishes, submits and releases the encoder. */
void engine_submit(Engine engine, WGPUCommandEncoder encoder);

#endif
