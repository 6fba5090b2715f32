#include "vulkan_host.h"

Engine engine;
bool host_prefers_storage;

struct HostImage {
    Image image;
    size_t size;
};

void host_open(bool minimal) {
    engine_open(&engine, (EngineOptions){.validate = true, .minimal = minimal});
}

bool host_close(void) {
    return engine_close(&engine);
}

void use_host(void) {
    static const WNNVulkanQueue twice[2];
    WNNVulkanDeviceDescriptor lent = engine.lent;
    lent.queueCount = 2;
    lent.queues = twice;
    WNNContextOptions options = WNN_CONTEXT_OPTIONS_INIT;
    options.queueCount = 2;
    options.debugLabels = WNN_TRUE;
    wnnContextRelease(context);
    CHECK((context = wnnInstanceCreateVulkanContext(instance, &lent, &options)) != NULL);
}

HostImage *host_create_image(ImageDescription it) {
    static const VkFormat formats[] = {VK_FORMAT_R8G8B8A8_UNORM,
                                       VK_FORMAT_R8G8B8A8_SRGB,
                                       VK_FORMAT_B8G8R8A8_UNORM,
                                       VK_FORMAT_B8G8R8A8_SRGB,
                                       VK_FORMAT_R16G16B16A16_SFLOAT,
                                       VK_FORMAT_R32G32B32A32_SFLOAT,
                                       VK_FORMAT_R8_UNORM,
                                       VK_FORMAT_R32_SFLOAT,
                                       VK_FORMAT_R16G16_SFLOAT,
                                       VK_FORMAT_A2B10G10R10_UNORM_PACK32,
                                       VK_FORMAT_B10G11R11_UFLOAT_PACK32,
                                       VK_FORMAT_R16_SFLOAT,
                                       VK_FORMAT_R8G8_UNORM,
                                       VK_FORMAT_D16_UNORM,
                                       VK_FORMAT_R32_UINT};
    VkImageUsageFlags usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                              (it.sampled ? VK_IMAGE_USAGE_SAMPLED_BIT : 0) |
                              (it.copied_to ? VK_IMAGE_USAGE_TRANSFER_DST_BIT : 0);
    if (it.format == DEPTH16) usage |= VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    VkFormatProperties support;
    vkGetPhysicalDeviceFormatProperties(engine.physical, formats[it.format], &support);
    if (host_prefers_storage && support.optimalTilingFeatures & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT)
        usage |= VK_IMAGE_USAGE_STORAGE_BIT;
    HostImage *image = malloc(sizeof *image);
    uint32_t last = it.depth - 1;
    *image = (HostImage){
        engine_image(&engine, formats[it.format], it.width << last, it.height << last, it.depth, usage),
        it.size};
    return image;
}

WNNTexture host_import_image(HostImage *image) {
    image->image.lent.label = WNN_STRING("picture");
    return wnnContextImportVulkanImage(context, &image->image.lent);
}

void host_write_image(HostImage *image, const void *texels) {
    engine_write_image(&engine, image->image, texels, image->size);
}

void host_read_image(HostImage *image, void *texels) {
    engine_read_image(&engine, image->image, texels, image->size);
}

void host_free_image(HostImage *image) {
    engine_free_image(&engine, image->image);
    free(image);
}

bool host_has_timestamps(void) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(engine.physical, &properties);
    return properties.limits.timestampComputeAndGraphics;
}

static VkSemaphore gate;

bool host_hold_queue(void) {
    gate = engine_timeline(&engine);
    engine_submit(&engine, engine_begin(&engine), (Moment){gate, 1}, NO_MOMENT);
    return true;
}

void host_resume_queue(void) {
    VK(vkSignalSemaphore(engine.device,
                         &(VkSemaphoreSignalInfo){VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, gate, 1}));
    VK(vkQueueWaitIdle(engine.queue));
    vkDestroySemaphore(engine.device, gate, NULL);
}
