#ifndef VULKAN_HOST_H
#define VULKAN_HOST_H

#include "engine.h"
#include "host.h"

extern Engine engine;

#endif
