#include "vulkan_spy.h"

Spy spy;

static VkCommandPool compute_pools[256];
static VkCommandBuffer compute_commands[4096];
static size_t compute_pool_count, compute_command_count;

static void get_families(VkPhysicalDevice physical, uint32_t *count, VkQueueFamilyProperties *families) {
    *count = 2;
    if (!families) return;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &(uint32_t){1}, families);
    families[1] = families[0];
    families[1].queueFlags = VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT;
}

static void get_queue(VkDevice device, uint32_t family, uint32_t index, VkQueue *queue) {
    (void)family;
    vkGetDeviceQueue(device, 0, index, queue);
}

static VkResult create_pool(VkDevice device, const VkCommandPoolCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkCommandPool *pool) {
    VkCommandPoolCreateInfo real = *info;
    real.queueFamilyIndex = 0;
    VkResult result = vkCreateCommandPool(device, &real, allocator, pool);
    if (info->queueFamilyIndex == 1 && compute_pool_count < COUNT(compute_pools))
        compute_pools[compute_pool_count++] = *pool;
    return result;
}

static VkResult allocate_commands(VkDevice device, const VkCommandBufferAllocateInfo *info,
                                  VkCommandBuffer *commands) {
    VkResult result = vkAllocateCommandBuffers(device, info, commands);
    for (size_t pool = 0; pool < compute_pool_count; pool++) {
        for (uint32_t i = 0; compute_pools[pool] == info->commandPool && i < info->commandBufferCount; i++) {
            if (compute_command_count < COUNT(compute_commands))
                compute_commands[compute_command_count++] = commands[i];
        }
    }
    return result;
}

static void barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to,
                    VkDependencyFlags flags, uint32_t count, const VkMemoryBarrier *barriers,
                    uint32_t buffer_count, const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                    const VkImageMemoryBarrier *images) {
    for (size_t i = 0; i < compute_command_count; i++) {
        if (compute_commands[i] == commands) spy.compute_family_stages |= from | to;
    }
    vkCmdPipelineBarrier(commands, from, to, flags, count, barriers, buffer_count, buffers, image_count,
                         images);
}

static VkResult create_buffer(VkDevice device, const VkBufferCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkBuffer *buffer) {
    const uint32_t *families = info->pQueueFamilyIndices;
    if (info->sharingMode == VK_SHARING_MODE_CONCURRENT) {
        spy.concurrent_buffers += info->queueFamilyIndexCount == 2 && families[0] == 0 && families[1] == 1;
    } else {
        spy.exclusive_storage_buffers += (info->usage & VK_BUFFER_USAGE_STORAGE_BUFFER_BIT) != 0;
    }
    VkBufferCreateInfo real = *info;
    real.sharingMode = VK_SHARING_MODE_EXCLUSIVE;
    return vkCreateBuffer(device, &real, allocator, buffer);
}

/* A binary semaphore has no value, and is left out. */
static int note(Moment *moments, uint32_t count, const VkSemaphore *semaphores, const uint64_t *values) {
    int noted = 0;
    for (uint32_t i = 0; values && i < count && noted < 4; i++) {
        if (values[i] != 0 && values[i] != UINT64_MAX) moments[noted++] = (Moment){semaphores[i], values[i]};
    }
    return noted;
}

static VkResult submit_to_queue(VkQueue queue, uint32_t count, const VkSubmitInfo *info, VkFence fence) {
    const VkTimelineSemaphoreSubmitInfo *values = info->pNext;
    CHECK(count == 1 && values && values->sType == VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
    spy.last.wait_count = note(spy.last.waits, values->waitSemaphoreValueCount, info->pWaitSemaphores,
                               values->pWaitSemaphoreValues);
    spy.last.signal_count = note(spy.last.signals, values->signalSemaphoreValueCount, info->pSignalSemaphores,
                                 values->pSignalSemaphoreValues);
    spy.submits++;
    spy.unlocked_submits += spy.locks_held != 1;
    return vkQueueSubmit(queue, count, info, fence);
}

static VkResult wait_for_queue(VkQueue queue) {
    spy.unlocked_submits += spy.locks_held != 1;
    return vkQueueWaitIdle(queue);
}

static PFN_vkVoidFunction find_on_device(VkDevice device, const char *name) {
    if (strcmp(name, "vkGetDeviceQueue") == 0) return (PFN_vkVoidFunction)get_queue;
    if (strcmp(name, "vkCreateCommandPool") == 0) return (PFN_vkVoidFunction)create_pool;
    if (strcmp(name, "vkAllocateCommandBuffers") == 0) return (PFN_vkVoidFunction)allocate_commands;
    if (strcmp(name, "vkCmdPipelineBarrier") == 0) return (PFN_vkVoidFunction)barrier;
    if (strcmp(name, "vkCreateBuffer") == 0) return (PFN_vkVoidFunction)create_buffer;
    if (strcmp(name, "vkQueueSubmit") == 0) return (PFN_vkVoidFunction)submit_to_queue;
    if (strcmp(name, "vkQueueWaitIdle") == 0) return (PFN_vkVoidFunction)wait_for_queue;
    return vkGetDeviceProcAddr(device, name);
}

static WNNProc find_on_instance(void *vulkan, const char *name) {
    if (strcmp(name, "vkGetDeviceProcAddr") == 0) return (WNNProc)find_on_device;
    if (strcmp(name, "vkGetPhysicalDeviceQueueFamilyProperties") == 0) return (WNNProc)get_families;
    return vkGetInstanceProcAddr(vulkan, name);
}

static void lock(void *queue, void *held, void *unused) {
    CHECK(queue == engine.queue && !unused);
    ++*(int *)held;
}

static void unlock(void *queue, void *held, void *unused) {
    CHECK(queue == engine.queue && !unused);
    --*(int *)held;
}

void use_spied_host(void) {
    WNNVulkanDeviceDescriptor lent = engine.lent;
    lent.adapter.getInstanceProcAddr = find_on_instance;
    lent.queueCount = 2;
    lent.queues = (WNNVulkanQueue[]){{.familyIndex = 0}, {.familyIndex = 1}};
    lent.lockQueue = lock;
    lent.unlockQueue = unlock;
    lent.userdata1 = &spy.locks_held;
    WNNContextOptions options = WNN_CONTEXT_OPTIONS_INIT;
    options.queueCount = 3;
    wnnContextRelease(context);
    spy = (Spy){.submits = 0};
    compute_pool_count = compute_command_count = 0;
    CHECK((context = wnnInstanceCreateVulkanContext(instance, &lent, &options)) != NULL);
}
