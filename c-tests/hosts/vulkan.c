/* The library on a VkDevice of the caller's, under validation. */
#include <stdint.h>

#include "consume.comp.h"
#include "vulkan_spy.h"

static const VkBufferUsageFlags storage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;

/* Reads 64 floats of a buffer with the engine's own shader, which adds 0.5. */
static void check_with_shader(uint64_t handle, uint64_t offset, float first, float last) {
    Buffer screen = engine_buffer(&engine, 256, storage);
    Kernel consume =
        engine_kernel(&engine, consume_comp, sizeof consume_comp, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
    VkCommandBuffer commands = engine_begin(&engine);
    engine_dispatch(&engine, commands, consume,
                    (VkDescriptorBufferInfo[]){{(VkBuffer)handle, offset, 256}, {screen.handle, 0, 256}}, 0,
                    1, 1);
    engine_barrier(commands);
    engine_submit(&engine, commands, NO_MOMENT, NO_MOMENT);
    VK(vkQueueWaitIdle(engine.queue));
    CHECK(((float *)screen.data)[0] == first + 0.5f && ((float *)screen.data)[63] == last + 0.5f);
    engine_free_kernel(&engine, consume);
    engine_free_buffer(&engine, screen);
}

static void the_engine_can_use_our_buffers_in_submission_order(void) {
    use_host();
    WNNBuffer ours = buffer("ours", 1024);
    WNNTensor x = view(ours, 0, WNNOperandDataType_Float32, 64),
              y = view(ours, 256, WNNOperandDataType_Float32, 64);
    uint64_t handle = wnnBufferGetVulkanBuffer(ours);
    CHECK(handle != 0 && wnnTensorGetVulkanBuffer(y) == handle);
    check_with_shader(handle, 512, 0, 0);
    OK(wnnContextWriteBuffer(context, ours, 252, &(float){7}, 4));
    check_with_shader(handle, 0, 0, 7);

    /* What the engine writes is not taken for memory that has yet to be zeroed. */
    VkCommandBuffer commands = engine_begin(&engine);
    engine_barrier(commands);
    vkCmdFillBuffer(commands, (VkBuffer)handle, 0, 4, 0x40000000);
    engine_submit(&engine, commands, NO_MOMENT, NO_MOMENT);
    WNNGraph graph = linear_graph(context, 64, 3, 1);
    OK(dispatch(graph, x, y));
    check_with_shader(handle, wnnTensorGetOffset(y), 7, 22);

    wnnGraphRelease(graph);
    wnnTensorRelease(x);
    wnnTensorRelease(y);
    wnnBufferRelease(ours);
}

static void the_host_waits_for_nothing_and_hears_when_its_buffer_is_free(void) {
    use_host();
    int released = 0;
    Buffer theirs = engine_buffer(&engine, 512, storage);
    theirs.lent.releaseCallbackInfo = (WNNReleaseCallbackInfo){NULL, count_release, &released, NULL};
    WNNBuffer shared = wnnContextImportVulkanBuffer(context, &theirs.lent);
    WNNTensor x = view(shared, 0, WNNOperandDataType_Float32, 4),
              y = view(shared, 256, WNNOperandDataType_Float32, 4);
    WNNGraph graph = linear_graph(context, 4, 2, 0);
    WNNCommandBuffer commands = pass(graph, x, y);
    WNNQueue queue = wnnContextGetQueue(context, 0);

    VkSemaphore ready = engine_timeline(&engine), done = engine_timeline(&engine);
    WNNSubmitVulkanSemaphores semaphores = WNN_SUBMIT_VULKAN_SEMAPHORES_INIT;
    semaphores.waitCount = semaphores.signalCount = 1;
    semaphores.waits = &(WNNVulkanSemaphore){NULL, (uint64_t)ready, 5};
    semaphores.signals = &(WNNVulkanSemaphore){NULL, (uint64_t)done, 9};
    OK(wnnQueueSubmit(queue, &(WNNSubmitDescriptor){.nextInChain = &semaphores.chain,
                                                    .commandBufferCount = 1,
                                                    .commandBuffers = &commands,
                                                    .signalValue = 1}));
    /* A second submit behind that wait returns too. */
    OK(submit(0, commands));
    OK(wnnBufferDestroy(shared));
    CHECK(wnnQueueAwaitValue(queue, 1, 1000000) == WNNStatus_TimedOut && released == 0);

    ((float *)theirs.data)[3] = 21;
    VK(vkSignalSemaphore(engine.device,
                         &(VkSemaphoreSignalInfo){VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, ready, 5}));
    engine_await(&engine, (Moment){done, 9});
    await_release(&released);
    CHECK(((float *)theirs.data)[64 + 3] == 42);
    engine_free_buffer(&engine, theirs);

    wnnQueueRelease(queue);
    wnnCommandBufferRelease(commands);
    wnnGraphRelease(graph);
    wnnTensorRelease(x);
    wnnTensorRelease(y);
    wnnBufferRelease(shared);
    OK(wnnContextDestroy(context));
    CHECK(released == 1);
    vkDestroySemaphore(engine.device, ready, NULL);
    vkDestroySemaphore(engine.device, done, NULL);
}

static void queues_on_two_families_meet_through_semaphores(void) {
    use_spied_host();
    WNNQueue queues[] = {wnnContextGetQueue(context, 0), wnnContextGetQueue(context, 1),
                         wnnContextGetQueue(context, 2)};
    for (uint32_t i = 0; i < 3; i++) CHECK(wnnQueueGetHardwareIndex(queues[i]) == i % 2);
    WNNGraph graph = slow_graph();
    WNNTensor x = floats("x", 4), shared = floats("shared", 4), y = floats_on(context, 1, "y", 4);
    WNNCommandBuffer first = pass(graph, x, shared), second = pass(graph, shared, y);
    WNNSubmitTransfer transfer = {.buffer = wnnTensorGetBuffer(shared), .destination = queues[1]};
    WRITE(x, 1, 2, 3, 4);

    int submits = spy.submits;
    OK(wnnQueueSubmit(queues[0], &(WNNSubmitDescriptor){.commandBufferCount = 1,
                                                        .commandBuffers = &first,
                                                        .transferCount = 1,
                                                        .transfers = &transfer,
                                                        .signalValue = 7}));
    CHECK(spy.submits == submits + 1 && spy.last.wait_count == 0 && spy.last.signal_count == 1);
    Moment signalled = spy.last.signals[0];
    OK(wnnQueueSignal(queues[0], 8));
    OK(wnnQueueSubmit(queues[1], &(WNNSubmitDescriptor){.waitCount = 1,
                                                        .waits = &(WNNSubmitWait){NULL, queues[0], 7},
                                                        .commandBufferCount = 1,
                                                        .commandBuffers = &second}));
    CHECK(spy.last.wait_count == 1 && spy.last.waits[0].semaphore == signalled.semaphore);
    CHECK(spy.last.waits[0].value >= signalled.value && spy.last.signals[0].semaphore != signalled.semaphore);
    OK(wnnQueueSignal(queues[1], 1));
    CHECK(spy.last.wait_count == 0);
    OK(wnnQueueWait(queues[2], queues[0], 8));
    CHECK(spy.last.wait_count == 0);
    HOLDS(y, 1, 2, 3, 4);

    wnnBufferRelease(transfer.buffer);
    wnnCommandBufferRelease(first);
    wnnCommandBufferRelease(second);
    wnnTensorRelease(x);
    wnnTensorRelease(shared);
    wnnTensorRelease(y);
    wnnGraphRelease(graph);
    for (int i = 0; i < 3; i++) wnnQueueRelease(queues[i]);
    OK(wnnContextDestroy(context));
    CHECK(spy.unlocked_submits == 0 && spy.locks_held == 0);
    CHECK(spy.concurrent_buffers >= 3 && spy.exclusive_storage_buffers == 0);
    VkPipelineStageFlags graphics = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT - VK_PIPELINE_STAGE_VERTEX_INPUT_BIT;
    CHECK(spy.compute_family_stages & VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT &&
          !(spy.compute_family_stages & graphics));
}

static void an_image_moves_between_the_stated_layouts(void) {
    use_host();
    VkImageUsageFlags usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    /* wgpu has no name for the first, and the second has stencil too. */
    Image images[] = {engine_image(&engine, VK_FORMAT_R5G6B5_UNORM_PACK16, 2, 1, 1, usage),
                      engine_image(&engine, VK_FORMAT_D32_SFLOAT_S8_UINT, 2, 1, 1,
                                   usage | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT)};
    engine_write_image(&engine, images[0], (uint16_t[]){0x07ff, 0xf800}, 4);
    engine_write_image(&engine, images[1], (float[]){0, 1}, 8);
    WNNTensorDescriptor type = {.dataType = WNNOperandDataType_Float32,
                                .rank = 3,
                                .shape = (uint32_t[]){1, 1, 2},
                                .readable = WNN_TRUE};
    for (int i = 0; i < 4; i++) {
        WNNVulkanImageDescriptor lent = images[i / 2].lent;
        *(i % 2 ? &lent.layoutBefore : &lent.layoutAfter) = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
        WNNConversionDescriptor descriptor = {.texture = wnnContextImportVulkanImage(context, &lent),
                                              .tensor = wnnContextCreateTensor(context, &type)};
        WNNConversion conversion = wnnContextCreateConversion(context, &descriptor);
        WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
        OK(wnnCommandEncoderConvert(encoder, conversion));
        WNNCommandBuffer commands = end_pass(encoder);
        OK(submit(0, commands));
        HOLDS(descriptor.tensor, 0, 1);
        wnnCommandBufferRelease(commands);
        wnnConversionRelease(conversion);
        wnnTextureRelease(descriptor.texture);
        wnnTensorRelease(descriptor.tensor);
    }
    images[0].lent.layoutAfter = VK_IMAGE_LAYOUT_UNDEFINED;
    REFUSED(wnnContextImportVulkanImage(context, &images[0].lent), TypeError,
            "cannot be left in the layout UNDEFINED");
    images[1].lent.usage = usage;
    REFUSED(wnnContextImportVulkanImage(context, &images[1].lent), TypeError, "DEPTH_STENCIL_ATTACHMENT");
    for (int i = 0; i < 2; i++) engine_free_image(&engine, images[i]);
}

/* Writes through `first` and reads through `second` in one pass. Validation sees a missing barrier. */
static void check_as_one_buffer(WNNBuffer first, WNNBuffer second) {
    WNNTensor x = floats("x", 4), y = floats("y", 4), written = view(first, 0, WNNOperandDataType_Float32, 4),
              read = view(second, 0, WNNOperandDataType_Float32, 4),
              copy = view(second, 256, WNNOperandDataType_Float32, 4);
    WNNGraph graph = linear_graph(context, 4, 2, 0);
    WRITE(x, 1, 2, 3, 4);
    WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
    OK(record(encoder, graph, x, written));
    OK(record(encoder, graph, read, y));
    OK(wnnCommandEncoderCopyTensor(encoder, written, copy));
    WNNCommandBuffer commands = end_pass(encoder);
    OK(submit(0, commands));
    HOLDS(y, 4, 8, 12, 16);
    HOLDS(copy, 2, 4, 6, 8);
    FAILS(dispatch(graph, read, written), TypeError, "overlap");

    wnnCommandBufferRelease(commands), wnnGraphRelease(graph), wnnBufferRelease(first),
        wnnBufferRelease(second);
    wnnTensorRelease(x), wnnTensorRelease(y), wnnTensorRelease(written), wnnTensorRelease(read);
    wnnTensorRelease(copy);
}

static void two_handles_of_one_buffer_are_one_buffer(void) {
    use_host();
    Buffer theirs = engine_buffer(
        &engine, 512, storage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    WNNVulkanBufferDescriptor part = theirs.lent;
    part.size = 16;
    WNNBuffer first = wnnContextImportVulkanBuffer(context, &part);
    check_as_one_buffer(first, wnnContextImportVulkanBuffer(context, &theirs.lent));

    WNNBuffer ours = buffer("ours", 512);
    WNNVulkanBufferDescriptor returned = theirs.lent;
    returned.buffer = wnnBufferGetVulkanBuffer(ours);
    check_as_one_buffer(ours, wnnContextImportVulkanBuffer(context, &returned));
    OK(wnnContextDestroy(context));
    engine_free_buffer(&engine, theirs);
}

static void one_import_of_an_image_may_not_write_what_another_uses(void) {
    use_host();
    Image image = engine_image(&engine, VK_FORMAT_R32_SFLOAT, 2, 1, 1,
                               VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    WNNTensorDescriptor type = {
        .dataType = WNNOperandDataType_Float32, .rank = 3, .shape = (uint32_t[]){1, 1, 2}};
    WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
    for (int i = 0; i < 2; i++) {
        WNNConversionDescriptor descriptor = {.texture = wnnContextImportVulkanImage(context, &image.lent),
                                              .tensor = wnnContextCreateTensor(context, &type)};
        if (i == 0) descriptor.direction = WNNConversionDirection_TensorToTexture;
        WNNConversion conversion = wnnContextCreateConversion(context, &descriptor);
        OK(wnnCommandEncoderConvert(encoder, conversion));
        wnnConversionRelease(conversion), wnnTextureRelease(descriptor.texture),
            wnnTensorRelease(descriptor.tensor);
    }
    WNNCommandBuffer commands = end_pass(encoder);
    FAILS(submit(0, commands), TypeError, "same part of one image");
    wnnCommandBufferRelease(commands);
    OK(wnnContextDestroy(context));
    engine_free_image(&engine, image);
}

static void a_wrong_device_is_refused(void) {
    WNNVulkanDeviceDescriptor lent = engine.lent;
    lent.adapter.apiVersion = VK_API_VERSION_1_0;
    REFUSED(wnnInstanceCreateVulkanContext(instance, &lent, NULL), NotSupportedError, "Vulkan 1.0",
            "1.1 is needed");
    lent = engine.lent;
    lent.enabledFeatures = WNNVulkanFeatures_None;
    lent.queueCount = 2;
    lent.queues = (WNNVulkanQueue[2]){{0}};
    WNNContextOptions options = WNN_CONTEXT_OPTIONS_INIT;
    options.queueCount = 2;
    REFUSED(wnnInstanceCreateVulkanContext(instance, &lent, &options), NotSupportedError,
            "timelineSemaphore");
    lent = engine.lent;
    lent.queues = &(WNNVulkanQueue){.familyIndex = 99};
    REFUSED(wnnInstanceCreateVulkanContext(instance, &lent, NULL), TypeError, "no queue family 99");
    lent.queueCount = 0;
    REFUSED(wnnInstanceCreateVulkanContext(instance, &lent, NULL), TypeError, "no VkQueue");
    lent.adapter.getInstanceProcAddr = NULL;
    REFUSED(wnnInstanceCreateVulkanContext(instance, &lent, NULL), TypeError, "getInstanceProcAddr is NULL");
}

static void a_wrong_buffer_is_refused(void) {
    int released = 0;
    Buffer theirs = engine_buffer(&engine, 512, storage);
    theirs.lent.label = WNN_STRING("theirs");
    theirs.lent.releaseCallbackInfo = (WNNReleaseCallbackInfo){NULL, count_release, &released, NULL};
    REFUSED(wnnContextImportVulkanBuffer(context, &theirs.lent), TypeError,
            "not created on a device of the caller's");

    use_host();
    WNNVulkanBufferDescriptor lent = theirs.lent;
    lent.size = 1 << 20;
    REFUSED(wnnContextImportVulkanBuffer(context, &lent), TypeError, "past the end");
    lent.usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT;
    REFUSED(wnnContextImportVulkanBuffer(context, &lent), TypeError,
            "[theirs] needs the usage of a storage buffer");
    CHECK(released == 3);

    WNNBuffer shared = wnnContextImportVulkanBuffer(context, &theirs.lent);
    REFUSED(view(shared, 500, WNNOperandDataType_Float32, 4), TypeError, "do not fit");
    FAILS(wnnContextReadBuffer(context, shared, 0, &(float){0}, 4), TypeError,
          "[theirs] needs the usage of a copy source");
    WNNTensor x = floats("x", 4), unaligned = view(shared, 4, WNNOperandDataType_Float32, 4);
    WNNGraph graph = linear_graph(context, 4, 1, 1);
    FAILS(dispatch(graph, x, unaligned), TypeError, "copy destination", "unaligned");

    OK(wnnContextDestroy(context));
    CHECK(released == 4);
    engine_free_buffer(&engine, theirs);
    wnnGraphRelease(graph);
    wnnTensorRelease(x);
    wnnTensorRelease(unaligned);
    wnnBufferRelease(shared);
}

int main(int argc, char **argv) {
    static const Test tests[] = {
        TEST(the_engine_can_use_our_buffers_in_submission_order),
        TEST(the_host_waits_for_nothing_and_hears_when_its_buffer_is_free),
        TEST(queues_on_two_families_meet_through_semaphores),
        TEST(an_image_moves_between_the_stated_layouts),
        TEST(two_handles_of_one_buffer_are_one_buffer),
        TEST(one_import_of_an_image_may_not_write_what_another_uses),
        TEST(a_wrong_device_is_refused),
        TEST(a_wrong_buffer_is_refused),
    };
    return run_host_tests(tests, COUNT(tests), argc, argv);
}
