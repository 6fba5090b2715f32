#include "webgpu_host.h"

enum { ROW_BYTES = 1024 };

Engine engine;
bool host_prefers_storage;

struct HostImage {
    WGPUTexelCopyTextureInfo part;
    WGPUExtent3D size;
    uint32_t row_bytes;
};

void host_open(bool minimal) {
    engine = engine_open(minimal);
}

bool host_close(void) {
    engine_close(engine);
    return true; /* Its handler ends the program. */
}

void use_described_host(WNNWebGPUDeviceDescriptor host) {
    WNNContextOptions options = WNN_CONTEXT_OPTIONS_INIT;
    options.queueCount = 2;
    options.debugLabels = WNN_TRUE;
    wnnContextRelease(context);
    CHECK((context = wnnInstanceCreateWebGPUContext(instance, &host, &options)) != NULL);
}

void use_host(void) {
    WNNWebGPUDeviceDescriptor host = wnnWebGPUDescribeDevice(engine.device, engine.adapter);
    host.instance = engine.instance;
    use_described_host(host);
}

HostImage *host_create_image(ImageDescription it) {
    static const WGPUTextureFormat formats[] = {
        WGPUTextureFormat_RGBA8Unorm,     WGPUTextureFormat_RGBA8UnormSrgb, WGPUTextureFormat_BGRA8Unorm,
        WGPUTextureFormat_BGRA8UnormSrgb, WGPUTextureFormat_RGBA16Float,    WGPUTextureFormat_RGBA32Float,
        WGPUTextureFormat_R8Unorm,        WGPUTextureFormat_R32Float,       WGPUTextureFormat_RG16Float,
        WGPUTextureFormat_RGB10A2Unorm,   WGPUTextureFormat_RG11B10Ufloat,  WGPUTextureFormat_R16Float,
        WGPUTextureFormat_RG8Unorm,       WGPUTextureFormat_Depth16Unorm,   WGPUTextureFormat_R32Uint};
    uint32_t last = it.depth - 1;
    WGPUTextureDescriptor descriptor = {.usage = WGPUTextureUsage_CopySrc |
                                                 (it.sampled ? WGPUTextureUsage_TextureBinding : 0) |
                                                 (it.copied_to ? WGPUTextureUsage_CopyDst : 0),
                                        .dimension = WGPUTextureDimension_2D,
                                        .size = {it.width << last, it.height << last, it.depth},
                                        .format = formats[it.format],
                                        .mipLevelCount = it.depth,
                                        .sampleCount = 1};
    HostImage *image = malloc(sizeof *image);
    *image = (HostImage){
        {wgpuDeviceCreateTexture(engine.device, &descriptor), last, {0, 0, last}, WGPUTextureAspect_All},
        {it.width, it.height, 1},
        (uint32_t)(it.size / it.height)};
    return image;
}

WNNTexture host_import_image(HostImage *image) {
    WNNWebGPUTextureDescriptor descriptor = wnnWebGPUDescribeTexture(image->part.texture);
    descriptor.label = WNN_STRING("picture");
    descriptor.mipLevel = descriptor.arrayLayer = image->part.mipLevel;
    return wnnContextImportWebGPUTexture(context, &descriptor);
}

void host_write_image(HostImage *image, const void *texels) {
    WGPUTexelCopyBufferLayout layout = {0, image->row_bytes, image->size.height};
    wgpuQueueWriteTexture(engine.queue, &image->part, texels, image->row_bytes * image->size.height, &layout,
                          &image->size);
}

void host_read_image(HostImage *image, void *texels) {
    size_t size = ROW_BYTES * image->size.height;
    WGPUTexelCopyBufferInfo rows = {
        {0, ROW_BYTES, image->size.height},
        engine_buffer(engine, size, WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst)};
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(engine.device, NULL);
    wgpuCommandEncoderCopyTextureToBuffer(encoder, &image->part, &rows, &image->size);
    engine_submit(engine, encoder);
    char *padded = malloc(size);
    engine_read(engine, rows.buffer, padded, size);
    for (uint32_t y = 0; y < image->size.height; y++) {
        memcpy((char *)texels + y * image->row_bytes, padded + y * ROW_BYTES, image->row_bytes);
    }
    free(padded);
    wgpuBufferRelease(rows.buffer);
}

void host_free_image(HostImage *image) {
    wgpuTextureRelease(image->part.texture);
    free(image);
}

bool host_has_timestamps(void) {
    return wgpuDeviceHasFeature(engine.device, WGPUFeatureName_TimestampQuery);
}

bool host_hold_queue(void) {
    return false;
}

void host_resume_queue(void) {}
