/* The linker puts this in place of wnnInstanceCreateContext(), so that wnn-conformance runs on a WebGPU host.
 */
#include "webgpu_matrices.h"

WNNContext __wrap_wnnInstanceCreateContext(WNNInstance instance, const WNNContextOptions *options) {
    static Engine engine;
    WNNWebGPUFastPaths paths = WNN_WEBGPU_FAST_PATHS_INIT;
    engine = WITH_MATRICES ? engine_open_with_matrices(&paths) : engine_open(false);
    WNNWebGPUDeviceDescriptor host = wnnWebGPUDescribeDevice(engine.device, engine.adapter);
    host.nextInChain = &paths.chain;
    host.instance = engine.instance;
    return wnnInstanceCreateWebGPUContext(instance, &host, options);
}
