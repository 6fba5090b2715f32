/* The tests on a VkDevice of the caller's. Validation layers have locks of their own, and stay out. */
#include "driver.h"
#include "engine.h"

static Engine engine;

void use_device(void) {
    WNNContextOptions options = WNN_CONTEXT_OPTIONS_INIT;
    options.queueCount = 2;
    wnnContextRelease(context);
    CHECK((context = wnnInstanceCreateVulkanContext(instance, &engine.lent, &options)) != NULL);
}

int main(int argc, char **argv) {
    engine_open(&engine, (EngineOptions){.validate = false});
    engine.lent.adapter.getInstanceProcAddr =
        (WNNVulkanGetInstanceProcAddr)interposed_vulkan(vkGetInstanceProcAddr);
    int status = run_tests(ordering_tests, ordering_test_count, argc, argv) ||
                 run_tests(size_tests, size_test_count, argc, argv);
    return engine_close(&engine) ? status : EXIT_FAILURE;
}
