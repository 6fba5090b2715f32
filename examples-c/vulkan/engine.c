/* Buffers, images, kernels and submits. Nothing here knows more of libwebnn than its descriptors. */
#include "engine.h"

#include <string.h>

static VkDeviceMemory allocate(Engine *engine, VkMemoryRequirements needs, VkMemoryPropertyFlags flags) {
    VkPhysicalDeviceMemoryProperties all;
    vkGetPhysicalDeviceMemoryProperties(engine->physical, &all);
    uint32_t type = 0;
    while (!(needs.memoryTypeBits >> type & 1) || (all.memoryTypes[type].propertyFlags & flags) != flags)
        type++;
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size, type};
    VkDeviceMemory memory;
    VK(vkAllocateMemory(engine->device, &info, NULL, &memory));
    return memory;
}

Buffer engine_buffer(Engine *engine, VkDeviceSize size, VkBufferUsageFlags usage) {
    Buffer buffer = {.lent = {.size = size, .usage = usage}};
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage};
    VK(vkCreateBuffer(engine->device, &info, NULL, &buffer.handle));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(engine->device, buffer.handle, &needs);
    buffer.memory =
        allocate(engine, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    VK(vkBindBufferMemory(engine->device, buffer.handle, buffer.memory, 0));
    VK(vkMapMemory(engine->device, buffer.memory, 0, size, 0, &buffer.data));
    buffer.lent.buffer = (uint64_t)buffer.handle;
    return buffer;
}

void engine_free_buffer(Engine *engine, Buffer buffer) {
    vkDestroyBuffer(engine->device, buffer.handle, NULL);
    vkFreeMemory(engine->device, buffer.memory, NULL);
}

Image engine_image(Engine *engine, VkFormat format, uint32_t width, uint32_t height, uint32_t depth,
                   VkImageUsageFlags usage) {
    bool has_depth = format >= VK_FORMAT_D16_UNORM && format <= VK_FORMAT_D32_SFLOAT_S8_UINT;
    uint32_t last = depth - 1;
    Image image = {.part = {has_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT, last, last, 1},
                   .size = {width >> last, height >> last, 1},
                   .lent = {.format = format,
                            .width = width,
                            .height = height,
                            .usage = usage,
                            .mipLevel = last,
                            .arrayLayer = last,
                            .layoutBefore = VK_IMAGE_LAYOUT_GENERAL,
                            .layoutAfter = VK_IMAGE_LAYOUT_GENERAL}};
    VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = format,
                              .extent = {width, height, 1},
                              .mipLevels = depth,
                              .arrayLayers = depth,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage = usage};
    /* Shaders reach a video frame through views of its planes. */
    if (format >= VK_FORMAT_G8B8G8R8_422_UNORM)
        info.flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT;
    VK(vkCreateImage(engine->device, &info, NULL, &image.handle));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(engine->device, image.handle, &needs);
    image.memory = allocate(engine, needs, 0);
    VK(vkBindImageMemory(engine->device, image.handle, image.memory, 0));
    image.lent.image = (uint64_t)image.handle;

    VkCommandBuffer commands = engine_begin(engine);
    engine_move(commands, image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    engine_submit(engine, commands, NO_MOMENT, NO_MOMENT);
    return image;
}

void engine_move(VkCommandBuffer commands, Image image, VkImageLayout from, VkImageLayout to) {
    VkImageAspectFlags aspects = image.part.aspectMask;
    if (aspects == VK_IMAGE_ASPECT_DEPTH_BIT && image.lent.format >= VK_FORMAT_D16_UNORM_S8_UINT) {
        aspects |= VK_IMAGE_ASPECT_STENCIL_BIT;
    }
    if (aspects >= VK_IMAGE_ASPECT_PLANE_0_BIT) aspects = VK_IMAGE_ASPECT_COLOR_BIT;
    VkImageMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .oldLayout = from,
        .newLayout = to,
        .image = image.handle,
        .subresourceRange = {aspects, image.part.mipLevel, 1, image.part.baseArrayLayer, 1}};
    VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    vkCmdPipelineBarrier(commands, all, all, 0, 0, NULL, 0, NULL, 1, &barrier);
}

void engine_free_image(Engine *engine, Image image) {
    VK(vkQueueWaitIdle(engine->queue));
    vkDestroyImage(engine->device, image.handle, NULL);
    vkFreeMemory(engine->device, image.memory, NULL);
}

/* Copies from `source` or to `destination`, whichever is given. */
static void copy_image(Engine *engine, Image image, const void *source, void *destination, size_t size) {
    Buffer staging =
        engine_buffer(engine, size, VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    VkBufferImageCopy region = {.imageSubresource = image.part, .imageExtent = image.size};
    VkCommandBuffer commands = engine_begin(engine);
    VkImageLayout layout =
        source ? VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    engine_move(commands, image, VK_IMAGE_LAYOUT_GENERAL, layout);
    if (source) {
        memcpy(staging.data, source, size);
        vkCmdCopyBufferToImage(commands, staging.handle, image.handle, layout, 1, &region);
    } else {
        vkCmdCopyImageToBuffer(commands, image.handle, layout, staging.handle, 1, &region);
        engine_barrier(commands);
    }
    engine_move(commands, image, layout, VK_IMAGE_LAYOUT_GENERAL);
    engine_submit(engine, commands, NO_MOMENT, NO_MOMENT);
    VK(vkQueueWaitIdle(engine->queue));
    if (destination) memcpy(destination, staging.data, size);
    engine_free_buffer(engine, staging);
}

void engine_write_image(Engine *engine, Image image, const void *texels, size_t size) {
    copy_image(engine, image, texels, NULL, size);
}

void engine_read_image(Engine *engine, Image image, void *texels, size_t size) {
    copy_image(engine, image, NULL, texels, size);
}

Kernel engine_kernel(Engine *engine, const uint32_t *spirv, size_t size, VkDescriptorType type) {
    Kernel kernel = {.type = type};
    VkShaderStageFlagBits compute = VK_SHADER_STAGE_COMPUTE_BIT;
    VkDescriptorSetLayoutBinding bindings[] = {{0, type, 1, compute, NULL}, {1, type, 1, compute, NULL}};
    VkDescriptorSetLayoutCreateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL, 0, 2,
                                           bindings};
    VK(vkCreateDescriptorSetLayout(engine->device, &set, NULL, &kernel.set_layout));
    VkPushConstantRange number = {compute, 0, sizeof(float)};
    VkPipelineLayoutCreateInfo layout = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, 1, &kernel.set_layout, 1, &number};
    VK(vkCreatePipelineLayout(engine->device, &layout, NULL, &kernel.layout));

    VkComputePipelineCreateInfo pipeline = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = compute,
                  .pName = "main"},
        .layout = kernel.layout};
    VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0, size, spirv};
    VK(vkCreateShaderModule(engine->device, &module, NULL, &pipeline.stage.module));
    VK(vkCreateComputePipelines(engine->device, VK_NULL_HANDLE, 1, &pipeline, NULL, &kernel.pipeline));
    vkDestroyShaderModule(engine->device, pipeline.stage.module, NULL);
    return kernel;
}

void engine_free_kernel(Engine *engine, Kernel kernel) {
    vkDestroyPipeline(engine->device, kernel.pipeline, NULL);
    vkDestroyPipelineLayout(engine->device, kernel.layout, NULL);
    vkDestroyDescriptorSetLayout(engine->device, kernel.set_layout, NULL);
}

VkCommandBuffer engine_begin(Engine *engine) {
    VkCommandBufferAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = engine->commands,
                                        .commandBufferCount = 1};
    VkCommandBuffer commands;
    VK(vkAllocateCommandBuffers(engine->device, &info, &commands));
    VK(vkBeginCommandBuffer(
        commands, &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    return commands;
}

void engine_dispatch(Engine *engine, VkCommandBuffer commands, Kernel kernel, const void *bindings,
                     float number, uint32_t x, uint32_t y) {
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .descriptorCount = 2,
                                  .descriptorType = kernel.type,
                                  .pImageInfo = bindings,
                                  .pBufferInfo = bindings};
    VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                       engine->descriptors, 1, &kernel.set_layout};
    VK(vkAllocateDescriptorSets(engine->device, &set, &write.dstSet));
    vkUpdateDescriptorSets(engine->device, 1, &write, 0, NULL);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel.pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel.layout, 0, 1, &write.dstSet, 0,
                            NULL);
    vkCmdPushConstants(commands, kernel.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof number, &number);
    vkCmdDispatch(commands, x, y, 1);
}

void engine_barrier(VkCommandBuffer commands) {
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                               VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT |
                                   VK_ACCESS_HOST_READ_BIT};
    VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    vkCmdPipelineBarrier(commands, all, all | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, NULL, 0, NULL);
}

VkSemaphore engine_timeline(Engine *engine) {
    VkSemaphoreTypeCreateInfo type = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, NULL,
                                      VK_SEMAPHORE_TYPE_TIMELINE, 0};
    VkSemaphore semaphore;
    VK(vkCreateSemaphore(engine->device,
                         &(VkSemaphoreCreateInfo){VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type, 0}, NULL,
                         &semaphore));
    return semaphore;
}

void engine_submit(Engine *engine, VkCommandBuffer commands, Moment wait, Moment signal) {
    uint32_t waits = wait.semaphore != VK_NULL_HANDLE, signals = signal.semaphore != VK_NULL_HANDLE;
    VkTimelineSemaphoreSubmitInfo values = {
        VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, NULL, waits, &wait.value, signals, &signal.value};
    VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         waits || signals ? &values : NULL,
                         waits,
                         &wait.semaphore,
                         &stage,
                         1,
                         &commands,
                         signals,
                         &signal.semaphore};
    VK(vkEndCommandBuffer(commands));
    VK(vkQueueSubmit(engine->queue, 1, &info, VK_NULL_HANDLE));
}

void engine_await(Engine *engine, Moment moment) {
    VkSemaphoreWaitInfo info = {
        VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, NULL, 0, 1, &moment.semaphore, &moment.value};
    VK(vkWaitSemaphores(engine->device, &info, UINT64_MAX));
}
