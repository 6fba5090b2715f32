// webnn_webgpu.h is C++ too.
#include <webgpu.h>

#include <webnn_webgpu.h>
