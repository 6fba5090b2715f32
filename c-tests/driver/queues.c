/* The library's own device on a GPU that has several queues. It shows what Vulkan receives, so a stub will
 * do. VULKAN_LOADER is the path of the real loader. */
#include <dlfcn.h>
#include <vulkan/vulkan.h>

#include "harness.h"

extern PFN_vkGetInstanceProcAddr loader_stand_in;

static PFN_vkGetInstanceProcAddr real_find_on_instance;
static PFN_vkGetDeviceProcAddr real_find_on_device;
static PFN_vkCreateDevice real_create_device;
static PFN_vkQueueSubmit real_submit;

static uint32_t families, created_queues;
static VkQueue last_queue;
static VkSemaphore last_wait, last_signal;

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device) {
    families = info->queueCreateInfoCount;
    created_queues = 0;
    for (uint32_t i = 0; i < families; i++) created_queues += info->pQueueCreateInfos[i].queueCount;
    return real_create_device(physical, info, allocator, device);
}

static VkResult submit_to_queue(VkQueue queue, uint32_t count, const VkSubmitInfo *info, VkFence fence) {
    last_queue = queue;
    last_wait = info->waitSemaphoreCount ? info->pWaitSemaphores[0] : VK_NULL_HANDLE;
    last_signal = info->signalSemaphoreCount ? info->pSignalSemaphores[0] : VK_NULL_HANDLE;
    return real_submit(queue, count, info, fence);
}

static PFN_vkVoidFunction find_on_device(VkDevice device, const char *name) {
    PFN_vkVoidFunction real = real_find_on_device(device, name);
    if (strcmp(name, "vkQueueSubmit") != 0) return real;
    real_submit = (PFN_vkQueueSubmit)real;
    return (PFN_vkVoidFunction)submit_to_queue;
}

static PFN_vkVoidFunction find_on_instance(VkInstance vulkan, const char *name) {
    PFN_vkVoidFunction real = real_find_on_instance(vulkan, name);
    if (strcmp(name, "vkCreateDevice") == 0) {
        real_create_device = (PFN_vkCreateDevice)real;
        return (PFN_vkVoidFunction)create_device;
    }
    if (strcmp(name, "vkGetDeviceProcAddr") != 0) return real;
    real_find_on_device = (PFN_vkGetDeviceProcAddr)real;
    return (PFN_vkVoidFunction)find_on_device;
}

static void each_queue_has_a_hardware_queue(void) {
    CHECK(created_queues == 3 && families == 2);
    WNNGraph graph = linear_graph(context, 4, 2, 1);
    WNNQueue queues[3];
    VkQueue used[3];
    for (uint32_t i = 0; i < 3; i++) {
        queues[i] = wnnContextGetQueue(context, i);
        CHECK(wnnQueueGetHardwareIndex(queues[i]) == i);
        WNNTensor x = floats_on(context, i, "x", 4), y = floats_on(context, i, "y", 4);
        WNNCommandBuffer commands = pass(graph, x, y);
        VkSemaphore earlier = last_signal;
        OK(wnnQueueSubmit(queues[i],
                          &(WNNSubmitDescriptor){.waitCount = i > 0,
                                                 .waits = &(WNNSubmitWait){NULL, queues[i ? i - 1 : 0], 1},
                                                 .commandBufferCount = 1,
                                                 .commandBuffers = &commands,
                                                 .signalValue = 1}));
        used[i] = last_queue;
        CHECK(i == 0 || last_wait == earlier);
        wnnCommandBufferRelease(commands), wnnTensorRelease(x), wnnTensorRelease(y);
    }
    CHECK(used[0] != used[1] && used[1] != used[2] && used[0] != used[2]);
    for (int i = 0; i < 3; i++) wnnQueueRelease(queues[i]);
    wnnGraphRelease(graph);
}

int main(int argc, char **argv) {
    static const Test tests[] = {TEST(each_queue_has_a_hardware_queue)};
    void *loader = dlopen(VULKAN_LOADER, RTLD_NOW);
    CHECK(loader != NULL);
    *(void **)&real_find_on_instance = dlsym(loader, "vkGetInstanceProcAddr");
    loader_stand_in = find_on_instance;
    return run_tests(tests, COUNT(tests), argc, argv);
}
