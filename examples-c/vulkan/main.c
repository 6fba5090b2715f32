/* Runs a graph on an engine's VkDevice and VkBuffer, between two shaders of the engine's own, with three
 * frames in flight and no readback. */
#include <stdint.h>
#include <stdlib.h>

#include "consume.comp.h"
#include "engine.h"
#include "frames.h"
#include "produce.comp.h"

static Engine engine;
static Buffer slots, screen;

static void run_kernel(Kernel kernel, VkDeviceSize offset, int frame, Moment wait, Moment signal) {
    VkDescriptorBufferInfo bindings[] = {
        {slots.handle, frame % IN_FLIGHT * SLOT_BYTES + offset, TENSOR_BYTES},
        {screen.handle, 0, VK_WHOLE_SIZE}};
    VkCommandBuffer commands = engine_begin(&engine);
    engine_dispatch(&engine, commands, kernel, bindings, (float)frame, 1, 1);
    engine_barrier(commands);
    engine_submit(&engine, commands, wait, signal);
}

static void infer(WNNQueue queue, WNNCommandBuffer pass, Moment wait, Moment signal) {
    WNNSubmitVulkanSemaphores semaphores = WNN_SUBMIT_VULKAN_SEMAPHORES_INIT;
    semaphores.waitCount = semaphores.signalCount = 1;
    semaphores.waits = &(WNNVulkanSemaphore){.semaphore = (uint64_t)wait.semaphore, .value = wait.value};
    semaphores.signals =
        &(WNNVulkanSemaphore){.semaphore = (uint64_t)signal.semaphore, .value = signal.value};
    WNNSubmitDescriptor submit = {
        .nextInChain = &semaphores.chain, .commandBufferCount = 1, .commandBuffers = &pass};
    if (wnnQueueSubmit(queue, &submit) != WNNStatus_Success) exit(EXIT_FAILURE); /* The log has the cause. */
}

int main(int argc, char **argv) {
    engine_open(&engine, engine_options(argc, argv));
    slots = engine_buffer(&engine, IN_FLIGHT * SLOT_BYTES, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    screen = engine_buffer(&engine, (FRAMES + 1) * TENSOR_BYTES, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    Kernel produce =
        engine_kernel(&engine, produce_comp, sizeof produce_comp, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
    Kernel consume =
        engine_kernel(&engine, consume_comp, sizeof consume_comp, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
    VkSemaphore produced = engine_timeline(&engine), inferred = engine_timeline(&engine),
                shown = engine_timeline(&engine), started = engine_timeline(&engine);

    WNNInstance instance = wnnCreateInstance(NULL);
    WNNContext context = wnnInstanceCreateVulkanContext(instance, &engine.lent, NULL);
    WNNQueue queue = wnnContextGetQueue(context, 0);
    WNNBuffer shared = wnnContextImportVulkanBuffer(context, &slots.lent);
    WNNCommandBuffer passes[IN_FLIGHT];
    record_passes(context, shared, passes);

    for (int frame = 0; frame < FRAMES; frame++) {
        uint64_t value = frame + 1;
        if (frame >= IN_FLIGHT) engine_await(&engine, (Moment){shown, value - IN_FLIGHT});
        run_kernel(produce, 0, frame, (Moment){started, 1}, (Moment){produced, value});
        infer(queue, passes[frame % IN_FLIGHT], (Moment){produced, value}, (Moment){inferred, value});
        run_kernel(consume, TENSOR_BYTES, frame, (Moment){inferred, value}, (Moment){shown, value});
        /* The device starts only now, which shows that no call has waited for it: three frames are pending.
         */
        if (value == IN_FLIGHT) {
            VkSemaphoreSignalInfo start = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, started, 1};
            VK(vkSignalSemaphore(engine.device, &start));
        }
    }

    /* Once this returns, the device and the buffer are the engine's alone. */
    wnnContextDestroy(context);
    run_kernel(consume, TENSOR_BYTES, FRAMES, NO_MOMENT, (Moment){shown, FRAMES + 1});
    engine_await(&engine, (Moment){shown, FRAMES + 1});
    bool is_right = check_screen((const float(*)[LENGTH])screen.data);

    vkDestroySemaphore(engine.device, started, NULL);
    vkDestroySemaphore(engine.device, produced, NULL);
    vkDestroySemaphore(engine.device, inferred, NULL);
    vkDestroySemaphore(engine.device, shown, NULL);
    engine_free_kernel(&engine, produce);
    engine_free_kernel(&engine, consume);
    engine_free_buffer(&engine, slots);
    engine_free_buffer(&engine, screen);
    is_right &= engine_close(&engine);

    /* The handles of a destroyed context may outlive its device. */
    for (int slot = 0; slot < IN_FLIGHT; slot++) wnnCommandBufferRelease(passes[slot]);
    wnnBufferRelease(shared);
    wnnQueueRelease(queue);
    wnnContextRelease(context);
    wnnInstanceRelease(instance);
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
