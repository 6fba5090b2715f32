#ifndef WEBGPU_HOST_H
#define WEBGPU_HOST_H

#include "engine.h"
#include "host.h"

#include <webnn_webgpu.h>

extern Engine engine;

/* Replaces `context` with one of two queues. */
void use_described_host(WNNWebGPUDeviceDescriptor host);

#endif
