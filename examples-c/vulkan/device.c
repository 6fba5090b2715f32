/* Creates a device that libwebnn can run on, and describes it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cooperative_matrix.h"
#include "engine.h"

static const char *const validation_layer = "VK_LAYER_KHRONOS_validation";

void engine_check(VkResult result, const char *call) {
    if (result == VK_SUCCESS) return;
    fprintf(stderr, "%s failed with %d\n", call, (int)result);
    exit(EXIT_FAILURE);
}

EngineOptions engine_options(int argc, char **argv) {
    EngineOptions options = {0};
    for (int i = 1; i < argc; i++) {
        options.validate |= strcmp(argv[i], "--validate") == 0;
        options.minimal |= strcmp(argv[i], "--minimal") == 0;
    }
    return options;
}

static VkBool32 on_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                           VkDebugUtilsMessageTypeFlagsEXT type,
                           const VkDebugUtilsMessengerCallbackDataEXT *data, void *engine) {
    (void)severity, (void)type;
    fprintf(stderr, "%s\n", data->pMessage);
    ((Engine *)engine)->messages++;
    return VK_FALSE;
}

static void create_instance(Engine *engine, uint32_t version, bool validate) {
    VkValidationFeaturesEXT checks = {.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                      .enabledValidationFeatureCount = 1,
                                      .pEnabledValidationFeatures = (VkValidationFeatureEnableEXT[]){
                                          VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT}};
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pNext = validate ? &checks : NULL,
        .pApplicationInfo =
            &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = version},
        .enabledLayerCount = validate,
        .ppEnabledLayerNames = &validation_layer,
        .enabledExtensionCount = validate ? 2 : 0,
        .ppEnabledExtensionNames =
            (const char *[]){VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME}};
    VK(vkCreateInstance(&info, NULL, &engine->instance));
    if (!validate) return;

    VkDebugUtilsMessengerCreateInfoEXT messenger = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType =
            VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
        .pfnUserCallback = on_message,
        .pUserData = engine};
    PFN_vkVoidFunction create = vkGetInstanceProcAddr(engine->instance, "vkCreateDebugUtilsMessengerEXT");
    VK(((PFN_vkCreateDebugUtilsMessengerEXT)create)(engine->instance, &messenger, NULL, &engine->messenger));
}

bool engine_can_validate_matrices(void) {
    VkLayerProperties layers[64];
    uint32_t count = sizeof layers / sizeof *layers;
    vkEnumerateInstanceLayerProperties(&count, layers);
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(layers[i].layerName, validation_layer) == 0)
            return layers[i].specVersion >= VK_MAKE_API_VERSION(0, 1, 3, 255);
    }
    return false;
}

/* The optional features that create_device() can enable, less those that the options exclude. */
static WNNVulkanFeatures known_features(EngineOptions options) {
    WNNVulkanFeatures known = WNNVulkanFeatures_TimelineSemaphore |
                              WNNVulkanFeatures_ShaderStorageImageWriteWithoutFormat |
                              WNNVulkanFeatures_SubgroupSizeControl | WNNVulkanFeatures_ShaderInt64 |
                              WNNVulkanFeatures_ShaderFloat16 | WNNVulkanFeatures_ShaderIntegerDotProduct;
    if (!options.validate || engine_can_validate_matrices()) known |= WNNVulkanFeatures_CooperativeMatrix;
    if (options.bare) return WNNVulkanFeatures_None;
    return options.minimal ? WNNVulkanFeatures_TimelineSemaphore : known & ~options.without;
}

static void chain(VkPhysicalDeviceFeatures2 *features, void *more) {
    ((VkBaseOutStructure *)more)->pNext = features->pNext;
    features->pNext = more;
}

/* Enables all that libwebnn prefers and, unless the options are for less, the features of Vulkan 1.0. */
static void create_device(Engine *engine, WNNVulkanRequirements needs, EngineOptions options) {
    WNNVulkanFeatures wanted = needs.preferredFeatures;
    bool float16 = wanted & WNNVulkanFeatures_ShaderFloat16;
    bool matrices = wanted & WNNVulkanFeatures_CooperativeMatrix;
    VkPhysicalDeviceVulkan11Features v11 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                                            .storageBuffer16BitAccess = float16,
                                            .uniformAndStorageBuffer16BitAccess = float16};
    VkPhysicalDeviceVulkan12Features v12 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                            .timelineSemaphore = VK_TRUE,
                                            .shaderFloat16 = float16,
                                            .vulkanMemoryModel = matrices,
                                            .vulkanMemoryModelDeviceScope = matrices};
    VkPhysicalDeviceSubgroupSizeControlFeatures subgroups = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES,
        .subgroupSizeControl = VK_TRUE,
        .computeFullSubgroups = matrices};
    VkPhysicalDeviceShaderIntegerDotProductFeatures dot = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_INTEGER_DOT_PRODUCT_FEATURES,
        .shaderIntegerDotProduct = VK_TRUE};
    VkPhysicalDeviceCooperativeMatrixFeaturesKHR cooperative = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR,
        .cooperativeMatrix = VK_TRUE};

    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    if (!options.minimal && !options.bare) vkGetPhysicalDeviceFeatures(engine->physical, &features.features);
    features.features.shaderInt64 = (wanted & WNNVulkanFeatures_ShaderInt64) != 0;
    chain(&features, &v11);
    chain(&features, &v12);
    if (wanted & WNNVulkanFeatures_SubgroupSizeControl) chain(&features, &subgroups);
    if (wanted & WNNVulkanFeatures_ShaderIntegerDotProduct) chain(&features, &dot);
    if (matrices) chain(&features, &cooperative);

    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueCount = 1,
                                     .pQueuePriorities = (float[]){1}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = options.bare ? NULL : &features,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = (uint32_t)needs.preferredExtensionCount,
                               .ppEnabledExtensionNames = needs.preferredExtensions};
    VK(vkCreateDevice(engine->physical, &info, NULL, &engine->device));
}

void engine_open(Engine *engine, EngineOptions options) {
    *engine = (Engine){.lent = WNN_VULKAN_DEVICE_DESCRIPTOR_INIT};
    uint32_t version = options.minimal || options.vulkan_1_2 ? VK_API_VERSION_1_2 : VK_API_VERSION_1_3;
    if (options.bare) version = VK_API_VERSION_1_1;
    create_instance(engine, version, options.validate);
    vkEnumeratePhysicalDevices(engine->instance, &(uint32_t){1}, &engine->physical);

    WNNVulkanDeviceDescriptor *lent = &engine->lent;
    lent->adapter.getInstanceProcAddr = (WNNVulkanGetInstanceProcAddr)vkGetInstanceProcAddr;
    lent->adapter.instance = engine->instance;
    lent->adapter.apiVersion = version;
    lent->adapter.physicalDevice = engine->physical;
    WNNVulkanRequirements needs = WNN_VULKAN_REQUIREMENTS_INIT;
    if (wnnGetVulkanRequirementsFor(&lent->adapter, known_features(options), &needs) != WNNStatus_Success)
        exit(EXIT_FAILURE);

    static const WNNVulkanQueue first_queue = {.familyIndex = 0, .queueIndex = 0};
    create_device(engine, needs, options);
    lent->enabledFeatures = needs.requiredFeatures | needs.preferredFeatures;
    if (options.validate) lent->enabledFeatures |= WNNVulkanFeatures_DebugUtils;
    lent->device = engine->device;
    lent->queueCount = 1;
    lent->queues = &first_queue;

    vkGetDeviceQueue(engine->device, 0, 0, &engine->queue);
    VkCommandPoolCreateInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    VK(vkCreateCommandPool(engine->device, &commands, NULL, &engine->commands));
    VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 512},
                                    {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 512}};
    VkDescriptorPoolCreateInfo descriptors = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                              .maxSets = 256,
                                              .poolSizeCount = 2,
                                              .pPoolSizes = sizes};
    VK(vkCreateDescriptorPool(engine->device, &descriptors, NULL, &engine->descriptors));
}

bool engine_close(Engine *engine) {
    VK(vkDeviceWaitIdle(engine->device));
    vkDestroyDescriptorPool(engine->device, engine->descriptors, NULL);
    vkDestroyCommandPool(engine->device, engine->commands, NULL);
    vkDestroyDevice(engine->device, NULL);
    if (engine->messenger) {
        PFN_vkVoidFunction destroy =
            vkGetInstanceProcAddr(engine->instance, "vkDestroyDebugUtilsMessengerEXT");
        ((PFN_vkDestroyDebugUtilsMessengerEXT)destroy)(engine->instance, engine->messenger, NULL);
    }
    vkDestroyInstance(engine->instance, NULL);
    return engine->messages == 0;
}
