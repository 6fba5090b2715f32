#include "arguments.h"
#include "webgpu_host.h"

const char *const of_other_host[] = {"*Vulkan*", "*D3D12*", NULL};

static WGPUBuffer lent_buffer;
static WGPUTexture lent_texture;

void host_arguments_open(void) {
    lent_buffer = engine_buffer(engine, 16, WGPUBufferUsage_Storage);
    lent_texture = wgpuDeviceCreateTexture(engine.device,
                                           &(WGPUTextureDescriptor){.usage = WGPUTextureUsage_TextureBinding,
                                                                    .dimension = WGPUTextureDimension_2D,
                                                                    .size = {2, 2, 1},
                                                                    .format = WGPUTextureFormat_RGBA8Unorm,
                                                                    .mipLevelCount = 1,
                                                                    .sampleCount = 1});
}

void host_arguments_close(void) {
    wgpuTextureRelease(lent_texture);
    wgpuBufferRelease(lent_buffer);
}

static void release_encoder(void *encoder) {
    wgpuCommandEncoderRelease(encoder);
}

static void *encoder(Call *call) {
    return keep(call, release_encoder, wgpuDeviceCreateCommandEncoder(engine.device, NULL));
}

bool host_argument(Call *call, const Type *type, const char *path, void *place) {
    if (MATCHES(type->name, "WNNWebGPUDeviceDescriptor")) {
        WNNWebGPUDeviceDescriptor *lent = place;
        *lent = wnnWebGPUDescribeDevice(engine.device, engine.adapter);
        WNNWebGPUFastPaths *paths = allocate(call, sizeof *paths);
        *paths = WNN_WEBGPU_FAST_PATHS_INIT;
        paths->matrixDialect = WNNMatrixDialect_Wgpu;
        paths->matrixSize = lent->subgroupMinSize = lent->subgroupMaxSize = 8;
        lent->features |=
            WNNFeatures_Subgroups; /* Nothing is built on this device, so it need not have them. */
        lent->nextInChain = &paths->chain;
        lent->instance = engine.instance;
        lent->functions =
            memcpy(allocate(call, sizeof *lent->functions), lent->functions, sizeof *lent->functions);
    } else if (MATCHES(type->name, "WNNWebGPUBufferDescriptor")) {
        *(WNNWebGPUBufferDescriptor *)place = wnnWebGPUDescribeBuffer(lent_buffer);
    } else if (MATCHES(type->name, "WNNWebGPUTextureDescriptor")) {
        *(WNNWebGPUTextureDescriptor *)place = wnnWebGPUDescribeTexture(lent_texture);
    } else if (MATCHES(type->name, "WNNTicket")) {
        *(void **)place = wnnContextRecordWebGPUCommands(context, encoder(call), 0, NULL);
    } else if (MATCHES(path, "wnnContextRecordWebGPUCommands.encoder")) {
        *(void **)place = encoder(call);
    } else {
        return false;
    }
    return true;
}
