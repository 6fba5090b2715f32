#include "webgpu_matrices.h"

/* The tests build against wgpu-native's header, so this is the little that they need of Dawn's own, with the
 * values of the version that `make webgpu` fetches. */
#define DAWN_TOGGLES ((WGPUSType)0x0005000A)
#define DAWN_SUBGROUP_MATRIX ((WGPUFeatureName)0x00050034)

typedef struct DawnToggles {
    WGPUChainedStruct chain;
    size_t enabled_count;
    const char *const *enabled;
    size_t disabled_count;
    const char *const *disabled;
} DawnToggles;

Engine engine_open_with_matrices(WNNWebGPUFastPaths *paths) {
    *paths = WNN_WEBGPU_FAST_PATHS_INIT;
    if (!HOST_HAS_MATRICES) return engine_open(false);

    paths->matrixDialect = WNNMatrixDialect_Dawn;
    paths->matrixSize = 8; /* lavapipe's */
    DawnToggles toggles = {{NULL, DAWN_TOGGLES}, 1, (const char *[]){"allow_unsafe_apis"}, 0, NULL};
    return engine_open_extended(&toggles.chain, DAWN_SUBGROUP_MATRIX);
}
