/* The saboteur on Vulkan. */
#ifndef SPIRV_H
#define SPIRV_H

#include <vulkan/vulkan.h>

#include "saboteur.h"

/* Returns a vkGetInstanceProcAddr that stands in front of `real`. */
PFN_vkGetInstanceProcAddr sabotaged_vulkan(PFN_vkGetInstanceProcAddr real);

#endif
