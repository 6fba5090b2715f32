/* The little that a Vulkan engine has before libwebnn joins it. A failed Vulkan call ends the program. */
#ifndef VULKAN_ENGINE_H
#define VULKAN_ENGINE_H

#include <stdbool.h>
#include <vulkan/vulkan.h>
#include <webnn.h>

typedef struct EngineOptions {
    bool validate;   /* with Khronos validation and synchronisation validation */
    bool minimal;    /* Vulkan 1.2 with only timeline semaphores, instead of all that libwebnn can use */
    bool bare;       /* Vulkan 1.1 with no feature and no device extension */
    bool vulkan_1_2; /* instead of 1.3 */
    WNNVulkanFeatures without; /* what to leave disabled */
} EngineOptions;

typedef struct Engine {
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    VkCommandPool commands;
    VkDescriptorPool descriptors;
    WNNVulkanDeviceDescriptor lent; /* for wnnInstanceCreateVulkanContext() */
    int messages;                   /* from validation */
} Engine;

/* Reads --validate and --minimal. */
EngineOptions engine_options(int argc, char **argv);
void engine_open(Engine *engine, EngineOptions options);
/* Whether the validation layer knows cooperative matrices. If not, an engine that validates has none. */
bool engine_can_validate_matrices(void);
/* Returns whether validation has been silent. */
bool engine_close(Engine *engine);

/* Visible to the host. */
typedef struct Buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    void *data;
    WNNVulkanBufferDescriptor lent; /* for wnnContextImportVulkanBuffer() */
} Buffer;

Buffer engine_buffer(Engine *engine, VkDeviceSize size, VkBufferUsageFlags usage);
void engine_free_buffer(Engine *engine, Buffer buffer);

typedef struct Image {
    VkImage handle;
    VkDeviceMemory memory;
    VkImageSubresourceLayers part; /* its last mip level and layer */
    VkExtent3D size;               /* of that level */
    WNNVulkanImageDescriptor lent; /* for wnnContextImportVulkanImage(), in the general layout */
} Image;

/* Has `depth` mip levels and as many layers, and is in the general layout. */
Image engine_image(Engine *engine, VkFormat format, uint32_t width, uint32_t height, uint32_t depth,
                   VkImageUsageFlags usage);
void engine_free_image(Engine *engine, Image image);
void engine_move(VkCommandBuffer commands, Image image, VkImageLayout from, VkImageLayout to);
/* Each waits for the queue. */
void engine_write_image(Engine *engine, Image image, const void *texels, size_t size);
void engine_read_image(Engine *engine, Image image, void *texels, size_t size);

/* A compute shader with two bindings of one type, and one number as its push constant. */
typedef struct Kernel {
    VkDescriptorType type;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
} Kernel;

Kernel engine_kernel(Engine *engine, const uint32_t *spirv, size_t size, VkDescriptorType type);
void engine_free_kernel(Engine *engine, Kernel kernel);

/* An open command buffer, which lives as long as the engine. */
VkCommandBuffer engine_begin(Engine *engine);
/* `bindings` are two VkDescriptorBufferInfo or two VkDescriptorImageInfo. */
void engine_dispatch(Engine *engine, VkCommandBuffer commands, Kernel kernel, const void *bindings,
                     float number, uint32_t x, uint32_t y);
/* Makes all earlier writes visible, also to the host. */
void engine_barrier(VkCommandBuffer commands);

/* A value of a timeline semaphore, or nothing. */
typedef struct Moment {
    VkSemaphore semaphore;
    uint64_t value;
} Moment;

#define NO_MOMENT ((Moment){VK_NULL_HANDLE, 0})

VkSemaphore engine_timeline(Engine *engine);
void engine_submit(Engine *engine, VkCommandBuffer commands, Moment wait, Moment signal);
void engine_await(Engine *engine, Moment moment);

void engine_check(VkResult result, const char *call);
#define VK(call) engine_check((call), #call)

#endif
