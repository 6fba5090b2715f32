/* The tests on a device of the library's own. VULKAN_LOADER is the path of the real loader. */
#include <dlfcn.h>

#include "driver.h"

extern PFN_vkGetInstanceProcAddr loader_stand_in;

void use_device(void) {
    WNNContextOptions options = WNN_CONTEXT_OPTIONS_INIT;
    options.queueCount = 2;
    wnnContextRelease(context);
    CHECK((context = wnnInstanceCreateContext(instance, &options)) != NULL);
}

int main(int argc, char **argv) {
    void *loader = dlopen(VULKAN_LOADER, RTLD_NOW);
    CHECK(loader != NULL);
    PFN_vkGetInstanceProcAddr real;
    *(void **)&real = dlsym(loader, "vkGetInstanceProcAddr");
    loader_stand_in = interposed_vulkan(real);
    return run_tests(ordering_tests, ordering_test_count, argc, argv) ||
           run_tests(division_tests, division_test_count, argc, argv) ||
           run_tests(size_tests, size_test_count, argc, argv);
}
