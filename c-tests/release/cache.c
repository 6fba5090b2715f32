/* A cache that the last release wrote still opens, and its entries still name the same problems.
 *
 * released.cache is the output of this program with `--write`, linked to the release's library, on lavapipe.
 * A cache names its device and driver, so the test gives it those of this machine, as the release would. */
#include <vulkan/vulkan.h>

#include "harness.h"

/* Where the fields of format 1 begin. The driver's pipelines follow the entries. */
enum { CHECKSUM = 12, DEVICE = 16, DRIVER = 20, ENTRY_COUNT = 24, ENTRIES = 28, ENTRY_SIZE = 16 };
/* An entry is the fingerprint of a problem, and then that of its schedule. */
enum { PROBLEM_SIZE = 8 };

typedef struct Cache {
    unsigned char bytes[4096];
    size_t size;
} Cache;

static uint32_t checksum(const void *data, size_t size) {
    uint32_t sum = UINT32_MAX;
    for (size_t i = 0; i < size; i++) {
        sum ^= ((const unsigned char *)data)[i];
        for (int bit = 0; bit < 8; bit++) sum = (sum >> 1) ^ (sum & 1 ? 0xEDB88320u : 0);
    }
    return ~sum;
}

static void set_word(Cache *cache, size_t offset, uint32_t word) {
    for (int i = 0; i < 4; i++) cache->bytes[offset + i] = (unsigned char)(word >> 8 * i);
}

static size_t entry_count(const Cache *cache) {
    return cache->bytes[ENTRY_COUNT] | cache->bytes[ENTRY_COUNT + 1] << 8;
}

/* The names come from Vulkan itself, so that the test fails if the library ever describes a device otherwise.
 */
static void address_to_this_device(Cache *cache) {
    WNNAdapterInfo info = WNN_ADAPTER_INFO_INIT;
    OK(wnnContextGetAdapterInfo(context, &info));
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo create = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    VkInstance vulkan;
    CHECK(vkCreateInstance(&create, NULL, &vulkan) == VK_SUCCESS);
    VkPhysicalDevice devices[16];
    uint32_t count = COUNT(devices);
    CHECK(vkEnumeratePhysicalDevices(vulkan, &count, devices) == VK_SUCCESS);

    VkPhysicalDeviceDriverProperties driver = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &driver};
    const VkPhysicalDeviceProperties *device = &all.properties;
    bool is_found = false;
    for (uint32_t i = 0; i < count && !is_found; i++) {
        vkGetPhysicalDeviceProperties2(devices[i], &all);
        is_found = device->vendorID == info.vendorID && device->deviceID == info.deviceID;
    }
    CHECK(is_found);
    vkDestroyInstance(vulkan, NULL);

    char text[1024];
    snprintf(text, sizeof text, "Vulkan %u %u %s", device->vendorID, device->deviceID, device->deviceName);
    set_word(cache, DEVICE, checksum(text, strlen(text)));
    snprintf(text, sizeof text, "%s %s", driver.driverName, driver.driverInfo);
    set_word(cache, DRIVER, checksum(text, strlen(text)));
    /* The pipelines are of use only to the very driver that compiled them. */
    cache->size = ENTRIES + ENTRY_SIZE * entry_count(cache);
    set_word(cache, CHECKSUM, checksum(cache->bytes + DEVICE, cache->size - DEVICE));
}

static void open_context(const Cache *cache) {
    WNNContextCache link = WNN_CONTEXT_CACHE_INIT;
    link.data = cache->bytes;
    link.size = cache->size;
    WNNContextOptions options = WNN_CONTEXT_OPTIONS_INIT;
    options.nextInChain = &link.chain;
    wnnContextRelease(context);
    context = wnnInstanceCreateContext(instance, &options);
    CHECK(context != NULL);
}

static Cache current_cache(void) {
    Cache cache = {{0}, 0};
    cache.size = wnnContextGetCacheData(context, cache.bytes, sizeof cache.bytes);
    CHECK(cache.size >= ENTRIES && cache.size <= sizeof cache.bytes);
    return cache;
}

static WNNOperand float_input(WNNGraphBuilder builder, const char *name, size_t rank, const uint32_t *shape) {
    WNNOperandDescriptor type = {.dataType = WNNOperandDataType_Float32, .rank = rank, .shape = shape};
    return wnnGraphBuilderInput(builder, (WNNStringView){name, strlen(name)}, &type);
}

static void tune_a_product_and_a_convolution(void) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand matrix = float_input(builder, "matrix", 2, (uint32_t[]){16, 16});
    WNNOperand image = float_input(builder, "image", 4, (uint32_t[]){1, 4, 8, 8});
    WNNOperand filter = float_input(builder, "filter", 4, (uint32_t[]){8, 4, 3, 3});
    WNNNamedOperand outputs[] = {
        {.name = WNN_STRING("product"), .operand = wnnGraphBuilderMatmul(builder, matrix, matrix, NULL)},
        {.name = WNN_STRING("convolution"), .operand = wnnGraphBuilderConv2d(builder, image, filter, NULL)}};
    WNNBuildOptions options = {.tuningBudgetNS = UINT64_MAX};
    WNNGraph graph = wnnGraphBuilderBuild(builder, COUNT(outputs), outputs, &options);
    CHECK(graph != NULL);
    wnnGraphRelease(graph);
    const WNNOperand operands[] = {matrix, image, filter, outputs[0].operand, outputs[1].operand};
    for (size_t i = 0; i < COUNT(operands); i++) wnnOperandRelease(operands[i]);
    wnnGraphBuilderRelease(builder);
}

/* Compares the first `size` bytes of each entry. */
static void check_entries(const Cache *released, size_t size) {
    Cache held = current_cache();
    CHECK(entry_count(&held) == entry_count(released));
    for (size_t i = 0; i < entry_count(released); i++) {
        size_t offset = ENTRIES + ENTRY_SIZE * i;
        CHECK(memcmp(held.bytes + offset, released->bytes + offset, size) == 0);
    }
}

static void the_released_cache_opens(void) {
    Cache released;
    FILE *file = fopen(RELEASED_CACHE, "rb");
    CHECK(file != NULL);
    released.size = fread(released.bytes, 1, sizeof released.bytes, file);
    fclose(file);
    CHECK(released.size > ENTRIES && entry_count(&released) == 2);

    address_to_this_device(&released);
    open_context(&released);
    check_entries(&released, ENTRY_SIZE);
    /* A problem that the library did not recognise would get an entry of its own. A schedule may change: the
     * tuner replaces one that is no longer among its candidates. */
    tune_a_product_and_a_convolution();
    check_entries(&released, PROBLEM_SIZE);
}

static void write_cache(void) {
    open_context(&(Cache){{0}, 0});
    tune_a_product_and_a_convolution();
    Cache cache = current_cache();
    CHECK(fwrite(cache.bytes, 1, cache.size, stdout) == cache.size);
}

int main(int argc, char **argv) {
    const Test writer = TEST(write_cache), test = TEST(the_released_cache_opens);
    return run_tests(argc == 2 && strcmp(argv[1], "--write") == 0 ? &writer : &test, 1, 1, argv);
}
