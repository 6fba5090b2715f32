#ifndef WEBGPU_MATRICES_H
#define WEBGPU_MATRICES_H

#include "engine.h"

#include <webnn_webgpu.h>

/* wgpu-native 29 lists a feature for matrices, but refuses every device that asks for it. */
#define HOST_HAS_MATRICES HOST_IS_DAWN

/* Opens an engine with every feature and, if the host has them, matrices. `paths` then describes it. */
Engine engine_open_with_matrices(WNNWebGPUFastPaths *paths);

#endif
