/* A machine with no driver, which ctest imitates by pointing the Vulkan loader at none. */
#include "harness.h"

int main(void) {
    instance = wnnCreateInstance(NULL);
    CHECK(instance != NULL && wnnInstanceGetAdapterCount(instance) == 0);
    REFUSED(wnnInstanceGetAdapter(instance, 0), TypeError, "0 adapters");
    REFUSED(wnnInstanceCreateContext(instance, NULL), NotSupportedError, "adapter");
    WNNContextOptions options = WNN_CONTEXT_OPTIONS_INIT;
    options.accelerated = WNN_FALSE;
    REFUSED(wnnInstanceCreateContext(instance, &options), NotSupportedError, "adapter");
    OK(wnnInstanceProcessEvents(instance));
    wnnInstanceRelease(instance);
    return EXIT_SUCCESS;
}
