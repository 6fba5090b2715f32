#include "strict_engine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Engine engine;
Counts counts;
bool is_out_of_memory;
__thread bool has_queue;
static bool lends_queue;

static void add(int *count, int change) {
    __atomic_add_fetch(count, change, __ATOMIC_SEQ_CST);
}

static void use_queue(void) {
    add(&counts.queue_uses, 1);
    if (!lends_queue || has_queue) return;
    fputs("the library has used the queue outside wnnContextFlush\n", stderr);
    abort();
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *info, VkFence fence) {
    use_queue();
    return vkQueueSubmit(queue, count, info, fence);
}

static VkResult wait_for_queue(VkQueue queue) {
    use_queue();
    return vkQueueWaitIdle(queue);
}

static VkResult wait_for_device(VkDevice device) {
    use_queue();
    return vkDeviceWaitIdle(device);
}

static VkResult wait_for_fences(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all,
                                uint64_t timeout) {
    add(&counts.waits, timeout > 0);
    return vkWaitForFences(device, count, fences, all, timeout);
}

static VkResult allocate(VkDevice device, const VkMemoryAllocateInfo *info,
                         const VkAllocationCallbacks *allocator, VkDeviceMemory *memory) {
    add(&counts.allocations, 1);
    return vkAllocateMemory(device, info, allocator, memory);
}

static void dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
    add(&counts.dispatches, 1);
    vkCmdDispatch(commands, x, y, z);
}

static void barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to,
                    VkDependencyFlags flags, uint32_t count, const VkMemoryBarrier *barriers,
                    uint32_t buffer_count, const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                    const VkImageMemoryBarrier *images) {
    add(&counts.barriers, 1);
    vkCmdPipelineBarrier(commands, from, to, flags, count, barriers, buffer_count, buffers, image_count,
                         images);
}

static void copy_to_image(VkCommandBuffer commands, VkBuffer buffer, VkImage image, VkImageLayout layout,
                          uint32_t count, const VkBufferImageCopy *regions) {
    add(&counts.copies_to_images, 1);
    vkCmdCopyBufferToImage(commands, buffer, image, layout, count, regions);
}

static void begin_label(VkCommandBuffer commands, const VkDebugUtilsLabelEXT *label) {
    add(&counts.labels, 1);
    ((PFN_vkCmdBeginDebugUtilsLabelEXT)vkGetDeviceProcAddr(engine.device, "vkCmdBeginDebugUtilsLabelEXT"))(
        commands, label);
}

static PFN_vkVoidFunction find_on_device(VkDevice device, const char *name) {
    if (strcmp(name, "vkQueueSubmit") == 0) return (PFN_vkVoidFunction)submit;
    if (strcmp(name, "vkQueueWaitIdle") == 0) return (PFN_vkVoidFunction)wait_for_queue;
    if (strcmp(name, "vkDeviceWaitIdle") == 0) return (PFN_vkVoidFunction)wait_for_device;
    if (strcmp(name, "vkWaitForFences") == 0) return (PFN_vkVoidFunction)wait_for_fences;
    if (strcmp(name, "vkAllocateMemory") == 0) return (PFN_vkVoidFunction)allocate;
    if (strcmp(name, "vkCmdDispatch") == 0) return (PFN_vkVoidFunction)dispatch;
    if (strcmp(name, "vkCmdPipelineBarrier") == 0) return (PFN_vkVoidFunction)barrier;
    if (strcmp(name, "vkCmdCopyBufferToImage") == 0) return (PFN_vkVoidFunction)copy_to_image;
    if (strcmp(name, "vkCmdBeginDebugUtilsLabelEXT") == 0) return (PFN_vkVoidFunction)begin_label;
    return vkGetDeviceProcAddr(device, name);
}

static WNNProc find_on_instance(void *vulkan, const char *name) {
    return strcmp(name, "vkGetDeviceProcAddr") == 0 ? (WNNProc)find_on_device
                                                    : vkGetInstanceProcAddr(vulkan, name);
}

/* The memory is dirty, as a pool's would be. */
static void create_buffer(const WNNVulkanBufferRequest *request, WNNVulkanAllocation *allocation, void *owner,
                          void *unused) {
    (void)unused;
    if (is_out_of_memory) return;
    const VkBufferCreateInfo *info = request->createInfo;
    Buffer *buffer = malloc(sizeof *buffer);
    *buffer = engine_buffer(owner, info->size, info->usage);
    memset(buffer->data, 0xFF, request->size);
    add(&counts.buffers[request->purpose], 1);
    add(&counts.live_buffers, 1);
    allocation->buffer = (uint64_t)buffer->handle;
    allocation->token = buffer;
}

static void destroy_buffer(const WNNVulkanAllocation *allocation, void *owner, void *unused) {
    (void)unused;
    engine_free_buffer(owner, *(Buffer *)allocation->token);
    free(allocation->token);
    add(&counts.live_buffers, -1);
}

void strict_open(void) {
    engine_open(&engine, (EngineOptions){.validate = true, .bare = true});
    /* The validation layer starts a thread at the first submit, while it still can. */
    frame_finish(frame_begin());
}

WNNContext strict_context(WNNInstance owner, const WNNContextOptions *options, bool only_in_flush) {
    WNNVulkanQueueAccess access = WNN_VULKAN_QUEUE_ACCESS_INIT;
    access.onlyInFlush = lends_queue = only_in_flush;
    WNNVulkanAllocator allocator = WNN_VULKAN_ALLOCATOR_INIT;
    allocator.chain.next = &access.chain;
    allocator.createBuffer = create_buffer;
    allocator.destroyBuffer = destroy_buffer;
    allocator.userdata1 = &engine;
    WNNVulkanDeviceDescriptor lent = engine.lent;
    lent.nextInChain = &allocator.chain;
    lent.adapter.getInstanceProcAddr = find_on_instance;
    return wnnInstanceCreateVulkanContext(owner, &lent, options);
}

WNNTicket strict_record(WNNQueue queue, VkCommandBuffer commands, WNNCommandBuffer pass) {
    VkPipelineStageFlags stages = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
    VkAccessFlags writes = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
    VkAccessFlags reads = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT;
    VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, writes, reads | writes};
    vkCmdPipelineBarrier(commands, stages, stages, 0, 1, &memory, 0, NULL, 0, NULL);
    WNNTicket ticket = wnnQueueRecordVulkanCommands(queue, commands, 1, &pass);
    vkCmdPipelineBarrier(commands, stages, stages, 0, 1, &memory, 0, NULL, 0, NULL);
    return ticket;
}

Frame frame_begin(void) {
    Frame frame = {.commands = engine_begin(&engine)};
    VK(vkCreateFence(engine.device, &(VkFenceCreateInfo){.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, NULL,
                     &frame.fence));
    return frame;
}

void frame_submit(Frame frame) {
    VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &frame.commands};
    VK(vkQueueSubmit(engine.queue, 1, &info, frame.fence));
}

void frame_await(Frame frame) {
    VK(vkWaitForFences(engine.device, 1, &frame.fence, VK_TRUE, UINT64_MAX));
    VK(vkResetFences(engine.device, 1, &frame.fence));
}

void frame_free(Frame frame) {
    vkDestroyFence(engine.device, frame.fence, NULL);
    vkFreeCommandBuffers(engine.device, engine.commands, 1, &frame.commands);
}

void frame_finish(Frame frame) {
    VK(vkEndCommandBuffer(frame.commands));
    frame_submit(frame);
    frame_await(frame);
    frame_free(frame);
}
