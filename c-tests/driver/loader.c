/* Bears the name of Vulkan's loader, so that in a program which links it, the library's own devices reach
 * Vulkan through `loader_stand_in`. */
#include <vulkan/vulkan.h>

PFN_vkGetInstanceProcAddr loader_stand_in;

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name) {
    return loader_stand_in(instance, name);
}
