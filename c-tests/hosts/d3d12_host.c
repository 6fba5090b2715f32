#include "d3d12_host.h"

Engine engine;
bool host_prefers_storage;

struct HostImage {
    ID3D12Resource *resource;
    ImageDescription description;
    DXGI_FORMAT format;
};

/* One that wgpu has no name for. */
static const D3D12_RESOURCE_STATES between_uses = D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE;

void host_open(bool minimal) {
    (void)minimal;
    engine_open(&engine);
}

bool host_close(void) {
    return engine_close(&engine);
}

void use_host(void) {
    WNNContextOptions options = WNN_CONTEXT_OPTIONS_INIT;
    options.queueCount = 2;
    options.debugLabels = WNN_TRUE;
    wnnContextRelease(context);
    WNND3D12DeviceDescriptor lent = {.device = engine.device, .queue = engine.queue};
    CHECK((context = wnnInstanceCreateD3D12Context(instance, &lent, &options)) != NULL);
}

HostImage *host_create_image(ImageDescription it) {
    static const DXGI_FORMAT formats[] = {DXGI_FORMAT_R8G8B8A8_UNORM,
                                          DXGI_FORMAT_R8G8B8A8_UNORM_SRGB,
                                          DXGI_FORMAT_B8G8R8A8_UNORM,
                                          DXGI_FORMAT_B8G8R8A8_UNORM_SRGB,
                                          DXGI_FORMAT_R16G16B16A16_FLOAT,
                                          DXGI_FORMAT_R32G32B32A32_FLOAT,
                                          DXGI_FORMAT_R8_UNORM,
                                          DXGI_FORMAT_R32_FLOAT,
                                          DXGI_FORMAT_R16G16_FLOAT,
                                          DXGI_FORMAT_R10G10B10A2_UNORM,
                                          DXGI_FORMAT_R11G11B10_FLOAT,
                                          DXGI_FORMAT_R16_FLOAT,
                                          DXGI_FORMAT_R8G8_UNORM,
                                          DXGI_FORMAT_D16_UNORM,
                                          DXGI_FORMAT_R32_UINT};
    D3D12_FEATURE_DATA_FORMAT_SUPPORT support = {.Format = formats[it.format]};
    HR(ID3D12Device_CheckFeatureSupport(engine.device, D3D12_FEATURE_FORMAT_SUPPORT, &support,
                                        sizeof support));
    bool is_storage =
        host_prefers_storage && support.Support1 & D3D12_FORMAT_SUPPORT1_TYPED_UNORDERED_ACCESS_VIEW;
    D3D12_RESOURCE_FLAGS flags = it.format == DEPTH16 ? D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL
                                 : is_storage         ? D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS
                                                      : D3D12_RESOURCE_FLAG_NONE;
    DXGI_FORMAT stored = it.format == DEPTH16 ? DXGI_FORMAT_R16_TYPELESS : support.Format;
    uint32_t last = it.depth - 1;
    HostImage *image = malloc(sizeof *image);
    *image = (HostImage){
        engine_texture(&engine, stored, it.width << last, it.height << last, (uint16_t)it.depth, flags), it,
        support.Format};
    engine_begin(&engine);
    engine_move(&engine, image->resource, D3D12_RESOURCE_STATE_COMMON, between_uses);
    engine_submit(&engine);
    return image;
}

WNNTexture host_import_image(HostImage *image) {
    uint32_t last = image->description.depth - 1;
    WNND3D12TextureDescriptor lent = {.label = WNN_STRING("picture"),
                                      .resource = image->resource,
                                      .format = image->format,
                                      .mipLevel = last,
                                      .arrayLayer = last,
                                      .stateBefore = between_uses,
                                      .stateAfter = between_uses};
    return wnnContextImportD3D12Texture(context, &lent);
}

/* Copies from `source` or to `destination`, whichever is given. */
static void copy_image(HostImage *image, const uint8_t *source, uint8_t *destination) {
    ImageDescription it = image->description;
    D3D12_TEXTURE_COPY_LOCATION texture = {.pResource = image->resource},
                                rows = {.Type = D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT};
    texture.SubresourceIndex = it.depth * it.depth - 1;
    D3D12_RESOURCE_DESC description;
    image->resource->lpVtbl->GetDesc(image->resource, &description);
    UINT64 size;
    ID3D12Device_GetCopyableFootprints(engine.device, &description, texture.SubresourceIndex, 1, 0,
                                       &rows.PlacedFootprint, NULL, NULL, &size);
    rows.pResource = engine_buffer(&engine, source ? D3D12_HEAP_TYPE_UPLOAD : D3D12_HEAP_TYPE_READBACK, size);
    size_t length = it.size / it.height, pitch = rows.PlacedFootprint.Footprint.RowPitch;
    for (size_t y = 0; source && y < it.height; y++)
        memcpy((uint8_t *)engine_map(rows.pResource) + y * pitch, source + y * length, length);

    D3D12_RESOURCE_STATES state = source ? D3D12_RESOURCE_STATE_COPY_DEST : D3D12_RESOURCE_STATE_COPY_SOURCE;
    engine_begin(&engine);
    engine_move(&engine, image->resource, between_uses, state);
    ID3D12GraphicsCommandList_CopyTextureRegion(engine.commands, source ? &texture : &rows, 0, 0, 0,
                                                source ? &rows : &texture, NULL);
    engine_move(&engine, image->resource, state, between_uses);
    engine_await(engine.fence, engine_submit(&engine));
    for (size_t y = 0; destination && y < it.height; y++)
        memcpy(destination + y * length, (uint8_t *)engine_map(rows.pResource) + y * pitch, length);
    ID3D12Resource_Release(rows.pResource);
}

void host_write_image(HostImage *image, const void *texels) {
    copy_image(image, texels, NULL);
}

void host_read_image(HostImage *image, void *texels) {
    copy_image(image, NULL, texels);
}

void host_free_image(HostImage *image) {
    engine_await(engine.fence, engine.submitted);
    ID3D12Resource_Release(image->resource);
    free(image);
}

bool host_has_timestamps(void) {
    return true;
}

static ID3D12Fence *gate;

bool host_hold_queue(void) {
    gate = engine_fence(&engine);
    HR(ID3D12CommandQueue_Wait(engine.queue, gate, 1));
    return true;
}

void host_resume_queue(void) {
    HR(ID3D12Fence_Signal(gate, 1));
    engine_begin(&engine);
    engine_await(engine.fence, engine_submit(&engine));
    ID3D12Fence_Release(gate);
}
