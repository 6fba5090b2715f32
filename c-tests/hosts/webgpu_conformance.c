/* The linker puts this in place of wnnInstanceCreateContext(), so that wnn-conformance runs on a WebGPU host.
 */
#include "engine.h"

#include <webnn_webgpu.h>

WNNContext __wrap_wnnInstanceCreateContext(WNNInstance instance, const WNNContextOptions *options) {
    static Engine engine;
    engine = engine_open(false);
    WNNWebGPUDeviceDescriptor host = wnnWebGPUDescribeDevice(engine.device, engine.adapter);
    host.instance = engine.instance;
    return wnnInstanceCreateWebGPUContext(instance, &host, options);
}
