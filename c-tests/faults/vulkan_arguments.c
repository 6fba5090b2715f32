#include "arguments.h"
#include "vulkan_host.h"

const char *const of_other_host[] = {"*WebGPU*", "*D3D12*", NULL};

static Buffer lent_buffer;
static Image lent_image;
static VkSemaphore timeline;
static uint64_t signaled;

void host_arguments_open(void) {
    lent_buffer = engine_buffer(&engine, 16, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    lent_image = engine_image(&engine, VK_FORMAT_R8G8B8A8_UNORM, 2, 2, 1,
                              VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT);
    timeline = engine_timeline(&engine);
}

void host_arguments_close(void) {
    vkDestroySemaphore(engine.device, timeline, NULL);
    engine_free_image(&engine, lent_image);
    engine_free_buffer(&engine, lent_buffer);
}

static void free_commands(void *commands) {
    vkFreeCommandBuffers(engine.device, engine.commands, 1, &(VkCommandBuffer){commands});
}

static void *open_commands(Call *call) {
    return keep(call, free_commands, engine_begin(&engine));
}

static WNNTicket new_ticket(Call *call) {
    WNNQueue queue = wnnContextGetQueue(context, 0);
    WNNTicket ticket = wnnQueueRecordVulkanCommands(queue, open_commands(call), 0, NULL);
    wnnQueueRelease(queue);
    return ticket;
}

static void create_buffer(const WNNVulkanBufferRequest *request, WNNVulkanAllocation *allocation,
                          void *unused1, void *unused2) {
    (void)unused1, (void)unused2;
    Buffer *made = allocation->token = malloc(sizeof *made);
    *made = engine_buffer(&engine, request->size, ((const VkBufferCreateInfo *)request->createInfo)->usage);
    allocation->buffer = (uint64_t)made->handle;
}

static void destroy_buffer(const WNNVulkanAllocation *allocation, void *unused1, void *unused2) {
    (void)unused1, (void)unused2;
    engine_free_buffer(&engine, *(Buffer *)allocation->token);
    free(allocation->token);
}

static WNNChainedStruct *device_extensions(Call *call) {
    WNNVulkanQueueAccess *access = allocate(call, sizeof *access);
    *access = WNN_VULKAN_QUEUE_ACCESS_INIT;
    WNNVulkanAllocator *allocator = allocate(call, sizeof *allocator);
    *allocator = (WNNVulkanAllocator){
        {&access->chain, WNNSType_VulkanAllocator}, create_buffer, destroy_buffer, NULL, NULL};
    return &allocator->chain;
}

bool host_argument(Call *call, const Type *type, const char *path, void *place) {
    if (MATCHES(type->name, "WNNVulkanAdapter")) {
        *(WNNVulkanAdapter *)place = engine.lent.adapter;
    } else if (MATCHES(type->name, "WNNVulkanDeviceDescriptor")) {
        WNNVulkanDeviceDescriptor *lent = memcpy(place, &engine.lent, type->size);
        lent->queues = allocate(call, sizeof *lent->queues);
        lent->nextInChain = device_extensions(call);
        lent->sharedFamilyCount = 1;
        lent->sharedFamilies = allocate(call, sizeof *lent->sharedFamilies);
    } else if (MATCHES(type->name, "WNNVulkanBufferDescriptor")) {
        *(WNNVulkanBufferDescriptor *)place = lent_buffer.lent;
    } else if (MATCHES(type->name, "WNNVulkanImageDescriptor")) {
        *(WNNVulkanImageDescriptor *)place = lent_image.lent;
    } else if (MATCHES(type->name, "WNNVulkanSemaphore")) {
        uint64_t value = MATCHES(path, "*.signals") ? ++signaled : 0;
        *(WNNVulkanSemaphore *)place = (WNNVulkanSemaphore){NULL, (uint64_t)timeline, value};
    } else if (MATCHES(type->name, "WNNTicket")) {
        *(void **)place = new_ticket(call);
    } else if (MATCHES(path, "*.vulkanCommandBuffer")) {
        *(void **)place = open_commands(call);
    } else {
        return false;
    }
    return true;
}
