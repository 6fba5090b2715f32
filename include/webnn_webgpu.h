/**
 * @file
 * Runs libwebnn on your WebGPU device, from wgpu-native (27 or later) or Dawn.
 *
 * Include your own `webgpu.h` first. libwebnn links to no WebGPU library: the functions here are compiled
 * into your program, and the library calls the host through them.
 *
 *     WNNWebGPUDeviceDescriptor host = wnnWebGPUDescribeDevice(device, adapter);
 *     WNNContext context = wnnInstanceCreateWebGPUContext(instance, &host, NULL);
 *
 * Names that end in an underscore are not part of the interface.
 */
#ifndef WEBNN_WEBGPU_H_
#define WEBNN_WEBGPU_H_

#ifndef WEBGPU_H_
#error "Include webgpu.h before webnn_webgpu.h"
#endif

#include <stdlib.h>
#include <string.h>

#include "webnn.h"

/* Zero is the default of each field that is not set, in every version of webgpu.h. */
#define WNN_ZEROED_(type, name)                                                                              \
    type name;                                                                                               \
    memset(&name, 0, sizeof name)

static inline WGPUStringView wnnWebGPUString_(WNNStringView text) {
    WGPUStringView view = {text.data, text.length};
    return view;
}

static inline void wnnWebGPUReply_(void *reply, int failed, WGPUStringView message) {
    WNNStringView view = {message.data, message.length};
    ((WNNWebGPUReply *)reply)->complete(reply, failed ? WNN_TRUE : WNN_FALSE, view);
}

static inline void wnnWebGPUAddRef_(WNNWebGPUObjectType type, void *object) {
    if (type == WNNWebGPUObjectType_Instance) wgpuInstanceAddRef((WGPUInstance)object);
    if (type == WNNWebGPUObjectType_Device) wgpuDeviceAddRef((WGPUDevice)object);
    if (type == WNNWebGPUObjectType_Buffer) wgpuBufferAddRef((WGPUBuffer)object);
    if (type == WNNWebGPUObjectType_Texture) wgpuTextureAddRef((WGPUTexture)object);
}

static inline void wnnWebGPURelease_(WNNWebGPUObjectType type, void *object) {
    if (type == WNNWebGPUObjectType_Instance) wgpuInstanceRelease((WGPUInstance)object);
    if (type == WNNWebGPUObjectType_Device) wgpuDeviceRelease((WGPUDevice)object);
    if (type == WNNWebGPUObjectType_Buffer) wgpuBufferRelease((WGPUBuffer)object);
    if (type == WNNWebGPUObjectType_Texture) wgpuTextureRelease((WGPUTexture)object);
    if (type == WNNWebGPUObjectType_TextureView) wgpuTextureViewRelease((WGPUTextureView)object);
    if (type == WNNWebGPUObjectType_ComputePipeline) wgpuComputePipelineRelease((WGPUComputePipeline)object);
    if (type == WNNWebGPUObjectType_BindGroup) wgpuBindGroupRelease((WGPUBindGroup)object);
    if (type == WNNWebGPUObjectType_QuerySet) wgpuQuerySetRelease((WGPUQuerySet)object);
    if (type == WNNWebGPUObjectType_CommandEncoder) wgpuCommandEncoderRelease((WGPUCommandEncoder)object);
    if (type == WNNWebGPUObjectType_ComputePass)
        wgpuComputePassEncoderRelease((WGPUComputePassEncoder)object);
    if (type == WNNWebGPUObjectType_CommandBuffer) wgpuCommandBufferRelease((WGPUCommandBuffer)object);
}

static inline void *wnnWebGPUCreateBuffer_(void *device, WNNStringView label, uint64_t size, uint64_t usage) {
    WNN_ZEROED_(WGPUBufferDescriptor, descriptor);
    descriptor.label = wnnWebGPUString_(label);
    descriptor.usage = usage;
    descriptor.size = size;
    return wgpuDeviceCreateBuffer((WGPUDevice)device, &descriptor);
}

static inline void *wnnWebGPUCreateTextureView_(void *texture, uint32_t mipLevel, uint32_t arrayLayer) {
    WGPUTextureFormat format = wgpuTextureGetFormat((WGPUTexture)texture);
    int hasStencil =
        format == WGPUTextureFormat_Depth24PlusStencil8 || format == WGPUTextureFormat_Depth32FloatStencil8;
    WNN_ZEROED_(WGPUTextureViewDescriptor, descriptor);
    descriptor.dimension = WGPUTextureViewDimension_2D;
    descriptor.baseMipLevel = mipLevel;
    descriptor.baseArrayLayer = arrayLayer;
    descriptor.mipLevelCount = descriptor.arrayLayerCount = 1;
    descriptor.aspect = hasStencil ? WGPUTextureAspect_DepthOnly : WGPUTextureAspect_All;
    return wgpuTextureCreateView((WGPUTexture)texture, &descriptor);
}

static inline WGPUPipelineLayout wnnWebGPUCreateLayout_(WGPUDevice device, size_t count,
                                                        const WNNWebGPUBindingType *types) {
    WGPUBindGroupLayoutEntry *entries = (WGPUBindGroupLayoutEntry *)calloc(count, sizeof *entries);
    if (!entries) return NULL;
    for (size_t i = 0; i < count; i++) {
        entries[i].binding = (uint32_t)i;
        entries[i].visibility = WGPUShaderStage_Compute;
        if (types[i] == WNNWebGPUBindingType_Read)
            entries[i].buffer.type = WGPUBufferBindingType_ReadOnlyStorage;
        if (types[i] == WNNWebGPUBindingType_ReadWrite)
            entries[i].buffer.type = WGPUBufferBindingType_Storage;
        if (types[i] == WNNWebGPUBindingType_Uniform) entries[i].buffer.type = WGPUBufferBindingType_Uniform;
        if (types[i] == WNNWebGPUBindingType_Texture) {
            entries[i].texture.sampleType = WGPUTextureSampleType_UnfilterableFloat;
            entries[i].texture.viewDimension = WGPUTextureViewDimension_2D;
        }
    }
    WNN_ZEROED_(WGPUBindGroupLayoutDescriptor, groupDescriptor);
    groupDescriptor.entryCount = count;
    groupDescriptor.entries = entries;
    WGPUBindGroupLayout group = wgpuDeviceCreateBindGroupLayout(device, &groupDescriptor);
    free(entries);

    WNN_ZEROED_(WGPUPipelineLayoutDescriptor, descriptor);
    descriptor.bindGroupLayoutCount = 1;
    descriptor.bindGroupLayouts = &group;
    WGPUPipelineLayout layout = wgpuDeviceCreatePipelineLayout(device, &descriptor);
    wgpuBindGroupLayoutRelease(group);
    return layout;
}

static inline void *wnnWebGPUCreateComputePipeline_(void *device, WNNStringView label, WNNStringView wgsl,
                                                    size_t count, const WNNWebGPUBindingType *types) {
    WNN_ZEROED_(WGPUComputePipelineDescriptor, descriptor);
    descriptor.layout = wnnWebGPUCreateLayout_((WGPUDevice)device, count, types);
    if (!descriptor.layout) return NULL;

    WNN_ZEROED_(WGPUShaderSourceWGSL, source);
    source.chain.sType = WGPUSType_ShaderSourceWGSL;
    source.code = wnnWebGPUString_(wgsl);
    WNN_ZEROED_(WGPUShaderModuleDescriptor, shader);
    shader.nextInChain = &source.chain;
    descriptor.label = shader.label = wnnWebGPUString_(label);
    descriptor.compute.module = wgpuDeviceCreateShaderModule((WGPUDevice)device, &shader);
    descriptor.compute.entryPoint = wnnWebGPUString_(WNN_STRING("main"));
    WGPUComputePipeline pipeline = wgpuDeviceCreateComputePipeline((WGPUDevice)device, &descriptor);
    wgpuShaderModuleRelease(descriptor.compute.module);
    wgpuPipelineLayoutRelease(descriptor.layout);
    return pipeline;
}

static inline void *wnnWebGPUCreateBindGroup_(void *device, void *pipeline, size_t count,
                                              const WNNWebGPUBinding *bindings) {
    WGPUBindGroupEntry *entries = (WGPUBindGroupEntry *)calloc(count, sizeof *entries);
    if (!entries) return NULL;
    for (size_t i = 0; i < count; i++) {
        entries[i].binding = (uint32_t)i;
        entries[i].buffer = (WGPUBuffer)bindings[i].buffer;
        entries[i].offset = bindings[i].offset;
        entries[i].size = bindings[i].size;
        entries[i].textureView = (WGPUTextureView)bindings[i].textureView;
    }
    WNN_ZEROED_(WGPUBindGroupDescriptor, descriptor);
    descriptor.layout = wgpuComputePipelineGetBindGroupLayout((WGPUComputePipeline)pipeline, 0);
    descriptor.entryCount = count;
    descriptor.entries = entries;
    WGPUBindGroup group = wgpuDeviceCreateBindGroup((WGPUDevice)device, &descriptor);
    wgpuBindGroupLayoutRelease(descriptor.layout);
    free(entries);
    return group;
}

static inline void *wnnWebGPUCreateQuerySet_(void *device, uint32_t count) {
    WNN_ZEROED_(WGPUQuerySetDescriptor, descriptor);
    descriptor.type = WGPUQueryType_Timestamp;
    descriptor.count = count;
    return wgpuDeviceCreateQuerySet((WGPUDevice)device, &descriptor);
}

static inline void *wnnWebGPUCreateCommandEncoder_(void *device) {
    return wgpuDeviceCreateCommandEncoder((WGPUDevice)device, NULL);
}

static inline void *wnnWebGPUBeginComputePass_(void *encoder, void *querySet, uint32_t firstQuery) {
#ifdef WGPU_PASS_TIMESTAMP_WRITES_INIT
    WNN_ZEROED_(WGPUPassTimestampWrites, writes);
#else
    WNN_ZEROED_(WGPUComputePassTimestampWrites, writes);
#endif
    writes.querySet = (WGPUQuerySet)querySet;
    writes.beginningOfPassWriteIndex = firstQuery;
    writes.endOfPassWriteIndex = firstQuery + 1;
    WNN_ZEROED_(WGPUComputePassDescriptor, descriptor);
    descriptor.timestampWrites = querySet ? &writes : NULL;
    return wgpuCommandEncoderBeginComputePass((WGPUCommandEncoder)encoder, &descriptor);
}

static inline void wnnWebGPUDispatch_(void *pass, void *pipeline, void *bindGroup, uint32_t x, uint32_t y,
                                      uint32_t z) {
    wgpuComputePassEncoderSetPipeline((WGPUComputePassEncoder)pass, (WGPUComputePipeline)pipeline);
    wgpuComputePassEncoderSetBindGroup((WGPUComputePassEncoder)pass, 0, (WGPUBindGroup)bindGroup, 0, NULL);
    wgpuComputePassEncoderDispatchWorkgroups((WGPUComputePassEncoder)pass, x, y, z);
}

static inline void wnnWebGPUEndComputePass_(void *pass) {
    wgpuComputePassEncoderEnd((WGPUComputePassEncoder)pass);
}

static inline void wnnWebGPUPushDebugGroup_(WNNWebGPUObjectType type, void *object, WNNStringView label) {
    if (type == WNNWebGPUObjectType_ComputePass) {
        wgpuComputePassEncoderPushDebugGroup((WGPUComputePassEncoder)object, wnnWebGPUString_(label));
    } else {
        wgpuCommandEncoderPushDebugGroup((WGPUCommandEncoder)object, wnnWebGPUString_(label));
    }
}

static inline void wnnWebGPUPopDebugGroup_(WNNWebGPUObjectType type, void *object) {
    if (type == WNNWebGPUObjectType_ComputePass) {
        wgpuComputePassEncoderPopDebugGroup((WGPUComputePassEncoder)object);
    } else {
        wgpuCommandEncoderPopDebugGroup((WGPUCommandEncoder)object);
    }
}

static inline void wnnWebGPUCopyBufferToBuffer_(void *encoder, void *source, uint64_t sourceOffset,
                                                void *destination, uint64_t destinationOffset,
                                                uint64_t size) {
    wgpuCommandEncoderCopyBufferToBuffer((WGPUCommandEncoder)encoder, (WGPUBuffer)source, sourceOffset,
                                         (WGPUBuffer)destination, destinationOffset, size);
}

static inline void wnnWebGPUCopyBufferToTexture_(void *encoder, void *source, uint32_t bytesPerRow,
                                                 void *texture, uint32_t mipLevel, uint32_t arrayLayer,
                                                 WNNRegion region) {
    WNN_ZEROED_(WGPUTexelCopyBufferInfo, from);
    from.buffer = (WGPUBuffer)source;
    from.layout.bytesPerRow = bytesPerRow;
    from.layout.rowsPerImage = region.height;
    WGPUTexelCopyTextureInfo to = {
        (WGPUTexture)texture, mipLevel, {region.x, region.y, arrayLayer}, WGPUTextureAspect_All};
    WGPUExtent3D size = {region.width, region.height, 1};
    wgpuCommandEncoderCopyBufferToTexture((WGPUCommandEncoder)encoder, &from, &to, &size);
}

static inline void wnnWebGPUClearBuffer_(void *encoder, void *buffer, uint64_t offset, uint64_t size) {
    wgpuCommandEncoderClearBuffer((WGPUCommandEncoder)encoder, (WGPUBuffer)buffer, offset, size);
}

static inline void wnnWebGPUResolveQuerySet_(void *encoder, void *querySet, uint32_t firstQuery,
                                             uint32_t queryCount, void *destination) {
    wgpuCommandEncoderResolveQuerySet((WGPUCommandEncoder)encoder, (WGPUQuerySet)querySet, firstQuery,
                                      queryCount, (WGPUBuffer)destination, 0);
}

static inline void *wnnWebGPUFinish_(void *encoder) {
    return wgpuCommandEncoderFinish((WGPUCommandEncoder)encoder, NULL);
}

static inline void wnnWebGPUWriteBuffer_(void *device, void *buffer, uint64_t offset, const void *data,
                                         size_t size) {
    WGPUQueue queue = wgpuDeviceGetQueue((WGPUDevice)device);
    wgpuQueueWriteBuffer(queue, (WGPUBuffer)buffer, offset, data, size);
    wgpuQueueRelease(queue);
}

static inline void wnnWebGPUSubmit_(void *device, void *commandBuffer) {
    WGPUQueue queue = wgpuDeviceGetQueue((WGPUDevice)device);
    WGPUCommandBuffer commands = (WGPUCommandBuffer)commandBuffer;
    wgpuQueueSubmit(queue, 1, &commands);
    wgpuQueueRelease(queue);
}

#ifdef WGPU_QUEUE_WORK_DONE_CALLBACK_INFO_INIT
static inline void wnnWebGPUWorkDone_(WGPUQueueWorkDoneStatus status, WGPUStringView message, void *reply,
                                      void *unused) {
    (void)unused;
    wnnWebGPUReply_(reply, status != WGPUQueueWorkDoneStatus_Success, message);
}
#else
static inline void wnnWebGPUWorkDone_(WGPUQueueWorkDoneStatus status, void *reply, void *unused) {
    (void)unused;
    wnnWebGPUReply_(reply, status != WGPUQueueWorkDoneStatus_Success, wnnWebGPUString_(WNN_STRING("")));
}
#endif

static inline void wnnWebGPUOnSubmittedWorkDone_(void *device, WNNWebGPUReply *reply) {
    WGPUQueueWorkDoneCallbackInfo info = {NULL, WGPUCallbackMode_AllowSpontaneous, wnnWebGPUWorkDone_, reply,
                                          NULL};
    WGPUQueue queue = wgpuDeviceGetQueue((WGPUDevice)device);
    wgpuQueueOnSubmittedWorkDone(queue, info);
    wgpuQueueRelease(queue);
}

static inline void wnnWebGPUMapped_(WGPUMapAsyncStatus status, WGPUStringView message, void *reply,
                                    void *unused) {
    (void)unused;
    wnnWebGPUReply_(reply, status != WGPUMapAsyncStatus_Success, message);
}

static inline void wnnWebGPUMapAsync_(void *buffer, size_t size, WNNWebGPUReply *reply) {
    WGPUBufferMapCallbackInfo info = {NULL, WGPUCallbackMode_AllowSpontaneous, wnnWebGPUMapped_, reply, NULL};
    wgpuBufferMapAsync((WGPUBuffer)buffer, WGPUMapMode_Read, 0, size, info);
}

static inline const void *wnnWebGPUGetMappedRange_(void *buffer, size_t size) {
    return wgpuBufferGetConstMappedRange((WGPUBuffer)buffer, 0, size);
}

static inline void wnnWebGPUUnmap_(void *buffer) {
    wgpuBufferUnmap((WGPUBuffer)buffer);
}

static inline void wnnWebGPUPushErrorScope_(void *device, WNNWebGPUErrorFilter filter) {
    WGPUErrorFilter theirs = WGPUErrorFilter_Validation;
    if (filter == WNNWebGPUErrorFilter_OutOfMemory) theirs = WGPUErrorFilter_OutOfMemory;
#ifdef WGPU_DAWN_TOGGLES_DESCRIPTOR_INIT
    /* wgpu-native has no internal errors, and aborts on their filter. */
    if (filter == WNNWebGPUErrorFilter_Internal) theirs = WGPUErrorFilter_Internal;
#endif
    wgpuDevicePushErrorScope((WGPUDevice)device, theirs);
}

static inline void wnnWebGPUPopped_(WGPUPopErrorScopeStatus status, WGPUErrorType type,
                                    WGPUStringView message, void *reply, void *unused) {
    (void)unused;
    wnnWebGPUReply_(reply, status != WGPUPopErrorScopeStatus_Success || type != WGPUErrorType_NoError,
                    message);
}

static inline void wnnWebGPUPopErrorScope_(void *device, WNNWebGPUReply *reply) {
    WGPUPopErrorScopeCallbackInfo info = {NULL, WGPUCallbackMode_AllowSpontaneous, wnnWebGPUPopped_, reply,
                                          NULL};
    wgpuDevicePopErrorScope((WGPUDevice)device, info);
}

static inline void wnnWebGPUProcessEvents_(void *instance) {
    wgpuInstanceProcessEvents((WGPUInstance)instance);
}

/**
 * Describes a device for wnnInstanceCreateWebGPUContext(): its functions, limits and features.
 *
 * The result lets the library call the host only inside the caller's own calls, and never process its
 * events. Set `instance` and `threadSafe` to allow more. Without `adapter` the kernels are those for a GPU
 * without subgroups. The result, like those of the next two functions, holds no reference.
 *
 * Its chain is a WNNWebGPUFastPaths with the defaults, which all callers share. No standard call tells of
 * matrices, so to offer those, replace it with one of your own.
 */
static inline WNNWebGPUDeviceDescriptor wnnWebGPUDescribeDevice(WGPUDevice device,
                                                                WNN_NULLABLE WGPUAdapter adapter) {
    static const WNNWebGPUFunctions functions = {
        NULL,
        wnnWebGPUAddRef_,
        wnnWebGPURelease_,
        wnnWebGPUCreateBuffer_,
        wnnWebGPUCreateTextureView_,
        wnnWebGPUCreateComputePipeline_,
        wnnWebGPUCreateBindGroup_,
        wnnWebGPUCreateQuerySet_,
        wnnWebGPUCreateCommandEncoder_,
        wnnWebGPUBeginComputePass_,
        wnnWebGPUDispatch_,
        wnnWebGPUEndComputePass_,
        wnnWebGPUPushDebugGroup_,
        wnnWebGPUPopDebugGroup_,
        wnnWebGPUCopyBufferToBuffer_,
        wnnWebGPUCopyBufferToTexture_,
        wnnWebGPUClearBuffer_,
        wnnWebGPUResolveQuerySet_,
        wnnWebGPUFinish_,
        wnnWebGPUWriteBuffer_,
        wnnWebGPUSubmit_,
        wnnWebGPUOnSubmittedWorkDone_,
        wnnWebGPUMapAsync_,
        wnnWebGPUGetMappedRange_,
        wnnWebGPUUnmap_,
        wnnWebGPUPushErrorScope_,
        wnnWebGPUPopErrorScope_,
        wnnWebGPUProcessEvents_,
    };
    /* wgpu-native aborts when asked for a language feature, but like Dawn it has packed dot products. */
    static WNNWebGPUFastPaths fastPaths = {
        {NULL, WNNSType_WebGPUFastPaths}, WNN_TRUE, WNNMatrixDialect_Undefined, 0};
    WNNWebGPUDeviceDescriptor host = WNN_WEBGPU_DEVICE_DESCRIPTOR_INIT;
    host.nextInChain = &fastPaths.chain;
    host.functions = &functions;
    host.device = device;
    host.adapterName = WNN_STRING("a WebGPU device");
    if (!device) return host;

    WNN_ZEROED_(WGPULimits, limits);
    wgpuDeviceGetLimits(device, &limits);
    host.maxStorageBufferBindingSize = limits.maxStorageBufferBindingSize;
    host.maxBufferSize = limits.maxBufferSize;
    host.minBufferOffsetAlignment =
        limits.minStorageBufferOffsetAlignment > limits.minUniformBufferOffsetAlignment
            ? limits.minStorageBufferOffsetAlignment
            : limits.minUniformBufferOffsetAlignment;
    host.maxStorageBuffersPerShaderStage = limits.maxStorageBuffersPerShaderStage;
    host.maxComputeWorkgroupStorageSize = limits.maxComputeWorkgroupStorageSize;
    host.maxComputeInvocationsPerWorkgroup = limits.maxComputeInvocationsPerWorkgroup;
    if (wgpuDeviceHasFeature(device, WGPUFeatureName_ShaderF16)) host.features |= WNNFeatures_ShaderF16;
    host.timestampPeriod = wgpuDeviceHasFeature(device, WGPUFeatureName_TimestampQuery) ? 1.0f : 0.0f;

    WNN_ZEROED_(WGPUAdapterInfo, info);
    if (!adapter || wgpuAdapterGetInfo(adapter, &info) != WGPUStatus_Success) return host;
    if (info.adapterType == WGPUAdapterType_DiscreteGPU) host.adapterType = WNNAdapterType_Discrete;
    if (info.adapterType == WGPUAdapterType_IntegratedGPU) host.adapterType = WNNAdapterType_Integrated;
    if (info.adapterType == WGPUAdapterType_CPU) host.adapterType = WNNAdapterType_Software;
    host.vendorID = info.vendorID;
    host.deviceID = info.deviceID;
#ifdef WGPU_ADAPTER_INFO_INIT
    if (wgpuDeviceHasFeature(device, WGPUFeatureName_Subgroups)) {
        host.features |= WNNFeatures_Subgroups;
        host.subgroupMinSize = info.subgroupMinSize;
        host.subgroupMaxSize = info.subgroupMaxSize;
        host.subgroupsDirective = WNN_TRUE;
    }
#endif
    wgpuAdapterInfoFreeMembers(info);
    return host;
}

/** Describes a buffer for wnnContextImportWebGPUBuffer(). */
static inline WNNWebGPUBufferDescriptor wnnWebGPUDescribeBuffer(WGPUBuffer buffer) {
    WNNWebGPUBufferDescriptor descriptor = WNN_WEBGPU_BUFFER_DESCRIPTOR_INIT;
    if (!buffer) return descriptor;
    descriptor.buffer = buffer;
    descriptor.size = wgpuBufferGetSize(buffer);
    descriptor.usage = wgpuBufferGetUsage(buffer);
    return descriptor;
}

/** Describes mip level 0 of layer 0 of a texture for wnnContextImportWebGPUTexture(). */
static inline WNNWebGPUTextureDescriptor wnnWebGPUDescribeTexture(WGPUTexture texture) {
    WNNWebGPUTextureDescriptor descriptor = WNN_WEBGPU_TEXTURE_DESCRIPTOR_INIT;
    if (!texture) return descriptor;
    descriptor.texture = texture;
    descriptor.width = wgpuTextureGetWidth(texture);
    descriptor.height = wgpuTextureGetHeight(texture);
    descriptor.usage = wgpuTextureGetUsage(texture);
    WGPUTextureFormat format = wgpuTextureGetFormat(texture);
    if (format == WGPUTextureFormat_RGBA8Unorm) descriptor.format = WNNTextureFormat_RGBA8Unorm;
    if (format == WGPUTextureFormat_RGBA8UnormSrgb) descriptor.format = WNNTextureFormat_RGBA8UnormSrgb;
    if (format == WGPUTextureFormat_BGRA8Unorm) descriptor.format = WNNTextureFormat_BGRA8Unorm;
    if (format == WGPUTextureFormat_BGRA8UnormSrgb) descriptor.format = WNNTextureFormat_BGRA8UnormSrgb;
    if (format == WGPUTextureFormat_RGBA16Float) descriptor.format = WNNTextureFormat_RGBA16Float;
    if (format == WGPUTextureFormat_RGBA32Float) descriptor.format = WNNTextureFormat_RGBA32Float;
    if (format == WGPUTextureFormat_R8Unorm) descriptor.format = WNNTextureFormat_R8Unorm;
    if (format == WGPUTextureFormat_R32Float) descriptor.format = WNNTextureFormat_R32Float;
    if (format == WGPUTextureFormat_RGB10A2Unorm) descriptor.format = WNNTextureFormat_RGB10A2Unorm;
    if (format == WGPUTextureFormat_RG11B10Ufloat) descriptor.format = WNNTextureFormat_RG11B10Ufloat;
    if (format == WGPUTextureFormat_RG16Float) descriptor.format = WNNTextureFormat_RG16Float;
    if (format == WGPUTextureFormat_R16Float) descriptor.format = WNNTextureFormat_R16Float;
    if (format == WGPUTextureFormat_RG8Unorm) descriptor.format = WNNTextureFormat_RG8Unorm;
    return descriptor;
}

/**
 * wnnContextRecordWebGPUCommands() into a new encoder of `device`, which is then finished.
 *
 * The caller submits and releases the result, and retires and releases `*ticket`. After an error, which is
 * reported, both are `NULL`.
 */
static inline WGPUCommandBuffer wnnWebGPUFinishCommands(WNNContext context, WGPUDevice device,
                                                        size_t commandBufferCount,
                                                        const WNNCommandBuffer *commandBuffers,
                                                        WNNTicket *ticket) {
    WGPUCommandEncoder encoder = device ? wgpuDeviceCreateCommandEncoder(device, NULL) : NULL;
    *ticket = wnnContextRecordWebGPUCommands(context, encoder, commandBufferCount, commandBuffers);
    WGPUCommandBuffer commands = *ticket ? wgpuCommandEncoderFinish(encoder, NULL) : NULL;
    if (encoder) wgpuCommandEncoderRelease(encoder);
    return commands;
}

#undef WNN_ZEROED_

#endif
