#include "arguments.h"
#include "vulkan_host.h"

const char *const of_other_host[] = {"*WebGPU*", "wnnTicket*", NULL};

static Buffer lent_buffer;
static Image lent_image;
static VkSemaphore timeline;
static uint64_t signaled;

void host_arguments_open(void) {
    lent_buffer = engine_buffer(&engine, 16, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    lent_image = engine_image(&engine, VK_FORMAT_R8G8B8A8_UNORM, 2, 2, 1, VK_IMAGE_USAGE_SAMPLED_BIT);
    timeline = engine_timeline(&engine);
}

void host_arguments_close(void) {
    vkDestroySemaphore(engine.device, timeline, NULL);
    engine_free_image(&engine, lent_image);
    engine_free_buffer(&engine, lent_buffer);
}

bool host_argument(Call *call, const Type *type, const char *path, void *place) {
    if (MATCHES(type->name, "WNNVulkanAdapter")) {
        *(WNNVulkanAdapter *)place = engine.lent.adapter;
    } else if (MATCHES(type->name, "WNNVulkanDeviceDescriptor")) {
        WNNVulkanDeviceDescriptor *lent = memcpy(place, &engine.lent, type->size);
        lent->queues = allocate(call, sizeof *lent->queues);
        lent->sharedFamilyCount = 1;
        lent->sharedFamilies = allocate(call, sizeof *lent->sharedFamilies);
    } else if (MATCHES(type->name, "WNNVulkanBufferDescriptor")) {
        *(WNNVulkanBufferDescriptor *)place = lent_buffer.lent;
    } else if (MATCHES(type->name, "WNNVulkanImageDescriptor")) {
        *(WNNVulkanImageDescriptor *)place = lent_image.lent;
    } else if (MATCHES(type->name, "WNNVulkanSemaphore")) {
        uint64_t value = MATCHES(path, "*.signals") ? ++signaled : 0;
        *(WNNVulkanSemaphore *)place = (WNNVulkanSemaphore){NULL, (uint64_t)timeline, value};
    } else {
        return false;
    }
    return true;
}
