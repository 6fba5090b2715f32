/* Fast paths on a device of the library's own. VULKAN_LOADER is the path of the real loader. */
#include <dlfcn.h>

#include "checks.h"
#include "spirv.h"

extern PFN_vkGetInstanceProcAddr loader_stand_in;

WNNContext create_context(const WNNContextOptions *options) {
    return wnnInstanceCreateContext(instance, options);
}

bool offers(WNNFastPath path) {
    (void)path;
    return true;
}

int main(int argc, char **argv) {
    void *loader = dlopen(VULKAN_LOADER, RTLD_NOW);
    CHECK(loader != NULL);
    PFN_vkGetInstanceProcAddr real;
    *(void **)&real = dlsym(loader, "vkGetInstanceProcAddr");
    loader_stand_in = sabotaged_vulkan(real);

    static const Test tests[] = {TESTS_OF_CHECKS};
    return run_tests(tests, COUNT(tests), argc, argv);
}
