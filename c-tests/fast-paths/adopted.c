/* Fast paths on a VkDevice of the caller's. */
#include "checks.h"
#include "engine.h"
#include "spirv.h"

static const WNNVulkanFeatures new_features =
    WNNVulkanFeatures_ShaderIntegerDotProduct | WNNVulkanFeatures_CooperativeMatrix;
static const WNNVulkanFeatures needs_of[] = {
    [WNNFastPath_NativeFloat16] = WNNVulkanFeatures_ShaderFloat16,
    [WNNFastPath_MatrixUnits] = WNNVulkanFeatures_CooperativeMatrix | WNNVulkanFeatures_ShaderFloat16 |
                                WNNVulkanFeatures_SubgroupSizeControl,
    [WNNFastPath_PackedDot] = WNNVulkanFeatures_ShaderIntegerDotProduct};

static Engine engine;
/* What the engine was opened with. */
static EngineOptions chosen;

/* Most GPUs support storageInputOutput16, which lavapipe lacks and the engine does not enable. */
static void get_features(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *features) {
    vkGetPhysicalDeviceFeatures2(physical, features);
    for (VkBaseOutStructure *link = features->pNext; link; link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES)
            ((VkPhysicalDevice16BitStorageFeatures *)link)->storageInputOutput16 = VK_TRUE;
    }
}

static PFN_vkVoidFunction find(VkInstance vulkan, const char *name) {
    if (strcmp(name, "vkGetPhysicalDeviceFeatures2") == 0) return (PFN_vkVoidFunction)get_features;
    return vkGetInstanceProcAddr(vulkan, name);
}

WNNContext create_context(const WNNContextOptions *options) {
    WNNVulkanDeviceDescriptor lent = engine.lent;
    lent.adapter.getInstanceProcAddr = (WNNVulkanGetInstanceProcAddr)sabotaged_vulkan(find);
    return wnnInstanceCreateVulkanContext(instance, &lent, options);
}

bool offers(WNNFastPath path) {
    if (path == WNNFastPath_MatrixUnits && chosen.validate && !engine_can_validate_matrices()) return false;
    return !(needs_of[path] & chosen.without);
}

static void reopen_engine(EngineOptions options) {
    wnnContextRelease(context);
    context = NULL;
    CHECK(engine_close(&engine));
    engine_open(&engine, chosen = options);
}

/* The engine enables nothing beyond the flags, so validation sees whatever else a shader uses. */
static void a_device_gets_the_shaders_of_what_it_enables_and_no_others(void) {
    const WNNVulkanFeatures left_out[] = {WNNVulkanFeatures_None,
                                          WNNVulkanFeatures_ShaderIntegerDotProduct,
                                          WNNVulkanFeatures_CooperativeMatrix,
                                          WNNVulkanFeatures_ShaderFloat16,
                                          WNNVulkanFeatures_SubgroupSizeControl,
                                          new_features | WNNVulkanFeatures_ShaderFloat16};
    const EngineOptions usual = chosen;
    for (size_t i = 0; i < 2 * COUNT(left_out); i++) {
        reopen_engine(
            (EngineOptions){.validate = usual.validate, .vulkan_1_2 = i % 2, .without = left_out[i / 2]});
        sabotage(PLAIN, NO_DAMAGE);
        reopen(WNNFastPathMode_Trusted);
        EACH_PATH (path) CHECK(solves(path, build_problem(path)));
        EACH_PATH (path) {
            CHECK(state_of(path) == (offers(path) ? WNNFastPathState_InUse : WNNFastPathState_Unavailable));
            CHECK((shaders_of(path) > 0) == offers(path));
        }
    }
    reopen_engine(usual);
}

static bool lists(const WNNVulkanRequirements *needs, const char *extension) {
    for (size_t i = 0; i < needs->preferredExtensionCount; i++) {
        if (strcmp(needs->preferredExtensions[i], extension) == 0) return true;
    }
    return false;
}

/* Programs pass on as enabled whatever is preferred, even if they do not know how to enable it. */
static void only_features_that_the_caller_knows_are_preferred(void) {
    const WNNVulkanFeatures old_features = WNNVulkanFeatures_SubgroupSizeControl |
                                           WNNVulkanFeatures_ShaderInt64 | WNNVulkanFeatures_ShaderFloat16;
    WNNVulkanAdapter adapter = engine.lent.adapter;
    WNNVulkanRequirements needs = WNN_VULKAN_REQUIREMENTS_INIT;
    OK(wnnGetVulkanRequirements(&adapter, &needs));
    CHECK(needs.preferredFeatures == old_features && needs.preferredExtensionCount == 0);
    CHECK(needs.requiredFeatures == WNNVulkanFeatures_TimelineSemaphore);
    OK(wnnGetVulkanRequirementsFor(&adapter, WNNVulkanFeatures_CooperativeMatrix, &needs));
    CHECK(needs.requiredFeatures == WNNVulkanFeatures_None);
    CHECK(needs.preferredFeatures == WNNVulkanFeatures_None && needs.preferredExtensionCount == 0);
    OK(wnnGetVulkanRequirementsFor(&adapter, old_features | new_features, &needs));
    CHECK(needs.preferredFeatures == (old_features | new_features) && needs.preferredExtensionCount == 1);
    CHECK(lists(&needs, "VK_KHR_cooperative_matrix"));

    adapter.apiVersion = VK_API_VERSION_1_2;
    OK(wnnGetVulkanRequirementsFor(&adapter, old_features | new_features, &needs));
    CHECK(needs.preferredExtensionCount == 3 && lists(&needs, "VK_KHR_shader_integer_dot_product"));
    OK(wnnGetVulkanRequirements(&adapter, &needs));
    CHECK(needs.preferredExtensionCount == 1 && lists(&needs, "VK_EXT_subgroup_size_control"));
}

/* A first argument of --validate runs them under validation. */
int main(int argc, char **argv) {
    static const Test tests[] = {TESTS_OF_CHECKS,
                                 TEST(a_device_gets_the_shaders_of_what_it_enables_and_no_others),
                                 TEST(only_features_that_the_caller_knows_are_preferred)};
    bool validate = argc > 1 && strcmp(argv[1], "--validate") == 0;
    engine_open(&engine, chosen = (EngineOptions){.validate = validate});
    int status = run_tests(tests, COUNT(tests), argc - validate, argv + validate);
    return engine_close(&engine) ? status : EXIT_FAILURE;
}
