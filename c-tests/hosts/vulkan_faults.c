/* Faults at the real Vulkan entry points of an adopted device, at each call in turn of a typical program. */
#include "engine.h"
#include "harness.h"

enum { LARGE = 12 << 20 };

static Engine engine;

/* The call that fails, counted from 1 among those that can give `fault`. A lost device stays lost. */
static int countdown;
static VkResult fault;
static const char *failed_call;
static VkDeviceSize memory_limit = VK_WHOLE_SIZE;

static bool fails(const char *name, bool can_be_lost) {
    bool loses = fault == VK_ERROR_DEVICE_LOST;
    if (fault == VK_SUCCESS || (loses && !can_be_lost)) return false;
    int left = __atomic_sub_fetch(&countdown, 1, __ATOMIC_SEQ_CST);
    if (left == 0) failed_call = name;
    return left == 0 || (loses && left < 0);
}

#define CREATE(X, name, Info, Handle)                                                                        \
    X(name, false, (VkDevice a, const Info *b, const VkAllocationCallbacks *c, Handle *d), (a, b, c, d))

/* clang-format off */
#define ENTRY_POINTS(X) \
    CREATE(X, vkCreateBuffer, VkBufferCreateInfo, VkBuffer) \
    CREATE(X, vkCreateCommandPool, VkCommandPoolCreateInfo, VkCommandPool) \
    CREATE(X, vkCreateDescriptorPool, VkDescriptorPoolCreateInfo, VkDescriptorPool) \
    CREATE(X, vkCreateDescriptorSetLayout, VkDescriptorSetLayoutCreateInfo, VkDescriptorSetLayout) \
    CREATE(X, vkCreatePipelineLayout, VkPipelineLayoutCreateInfo, VkPipelineLayout) \
    CREATE(X, vkCreateSemaphore, VkSemaphoreCreateInfo, VkSemaphore) \
    CREATE(X, vkCreateShaderModule, VkShaderModuleCreateInfo, VkShaderModule) \
    X(vkAllocateCommandBuffers, false, (VkDevice a, const VkCommandBufferAllocateInfo *b, VkCommandBuffer *c), (a, b, c)) \
    X(vkAllocateDescriptorSets, false, (VkDevice a, const VkDescriptorSetAllocateInfo *b, VkDescriptorSet *c), (a, b, c)) \
    X(vkBeginCommandBuffer, false, (VkCommandBuffer a, const VkCommandBufferBeginInfo *b), (a, b)) \
    X(vkEndCommandBuffer, false, (VkCommandBuffer a), (a)) \
    X(vkBindBufferMemory, false, (VkDevice a, VkBuffer b, VkDeviceMemory c, VkDeviceSize d), (a, b, c, d)) \
    X(vkCreateComputePipelines, false, (VkDevice a, VkPipelineCache b, uint32_t c, const VkComputePipelineCreateInfo *d, \
                                        const VkAllocationCallbacks *e, VkPipeline *f), (a, b, c, d, e, f)) \
    X(vkQueueSubmit, true, (VkQueue a, uint32_t b, const VkSubmitInfo *c, VkFence d), (a, b, c, d)) \
    X(vkWaitSemaphores, true, (VkDevice a, const VkSemaphoreWaitInfo *b, uint64_t c), (a, b, c)) \
    X(vkGetSemaphoreCounterValue, true, (VkDevice a, VkSemaphore b, uint64_t *c), (a, b, c))
/* clang-format on */

#define DEFINE(name, can_be_lost, parameters, arguments)                                                     \
    static VkResult faulty_##name parameters {                                                               \
        return fails(#name, can_be_lost) ? fault : name arguments;                                           \
    }
ENTRY_POINTS(DEFINE)

static VkResult allocate(VkDevice device, const VkMemoryAllocateInfo *info,
                         const VkAllocationCallbacks *allocator, VkDeviceMemory *memory) {
    bool is_refused = info->allocationSize > memory_limit || fails("vkAllocateMemory", false);
    return is_refused ? VK_ERROR_OUT_OF_DEVICE_MEMORY : vkAllocateMemory(device, info, allocator, memory);
}

static PFN_vkVoidFunction find_on_device(VkDevice device, const char *wanted) {
#define FIND(name, ...)                                                                                      \
    if (strcmp(wanted, #name) == 0) return (PFN_vkVoidFunction)faulty_##name;
    ENTRY_POINTS(FIND)
    return strcmp(wanted, "vkAllocateMemory") == 0 ? (PFN_vkVoidFunction)allocate
                                                   : vkGetDeviceProcAddr(device, wanted);
}

static WNNProc find_on_instance(void *vulkan, const char *name) {
    return strcmp(name, "vkGetDeviceProcAddr") == 0 ? (WNNProc)find_on_device
                                                    : vkGetInstanceProcAddr(vulkan, name);
}

static void use_faulty_device(void) {
    WNNVulkanDeviceDescriptor lent = engine.lent;
    lent.adapter.getInstanceProcAddr = find_on_instance;
    wnnContextRelease(context);
    context = wnnInstanceCreateVulkanContext(instance, &lent, NULL);
}

/* y = x + weights, of which there are `length`, summed to four values. NULL if the build fails. */
static WNNGraph weighted_graph(uint32_t length) {
    float *weights = calloc(length, sizeof *weights);
    weights[length - 1] = 10;
    WNNOperandDescriptor type = {
        .dataType = WNNOperandDataType_Float32, .rank = 2, .shape = (uint32_t[]){length / 4, 4}};
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand x[4] = {input(builder, "x", WNNOperandDataType_Float32, 4),
                       wnnGraphBuilderConstant(builder, &type, weights, length * sizeof *weights)};
    x[2] = wnnGraphBuilderAdd(builder, x[0], x[1], NULL);
    x[3] =
        wnnGraphBuilderReduceMax(builder, x[2], &(WNNReduceOptions){.axisCount = 1, .axes = (uint32_t[]){0}});
    WNNGraph graph = wnnGraphBuilderBuild(builder, 1, &(WNNNamedOperand){NULL, WNN_STRING("y"), x[3]}, NULL);
    for (int i = 0; i < 4; i++) wnnOperandRelease(x[i]);
    wnnGraphBuilderRelease(builder);
    free(weights);
    return graph;
}

static void check_cause(WNNStringView message) {
    bool is_clear = contains(message, "memory") || contains(message, "lost");
    if (!is_clear) fprintf(stderr, "after %s: %.*s\n", failed_call, (int)message.length, message.data);
    CHECK(is_clear && failed_call);
}

/* Stops at the first error, which must name its cause. A read that succeeds must be right. */
static void run_program(void) {
    WNNTensorDescriptor type = {.dataType = WNNOperandDataType_Float32,
                                .rank = 1,
                                .shape = (uint32_t[]){4},
                                .readable = WNN_TRUE,
                                .writable = WNN_TRUE};
    WNNGraph graph = NULL;
    WNNTensor x = NULL, y = NULL;
    Completion read = {0};
    use_faulty_device();
    if (context && (graph = weighted_graph(8)) && (x = wnnContextCreateTensor(context, &type)) &&
        (y = wnnContextCreateTensor(context, &type)) &&
        wnnContextWriteTensor(context, x, (float[]){1, 2, 3, 4}, 16) == WNNStatus_Success &&
        dispatch(graph, x, y) == WNNStatus_Success) {
        await_future(wnnContextReadTensorAsync(context, y, on_read(WNNCallbackMode_AllowSpontaneous, &read)));
        if (read.status != WNNStatus_Success)
            check_cause((WNNStringView){read.message, strlen(read.message)});
        CHECK(read.status != WNNStatus_Success || (read.data[0] == 1 && read.data[3] == 14));
        OK(wnnContextDestroy(context));
        CHECK(calls(&read) == 1);
    } else {
        check_cause(wnnGetLastError().message);
    }
    wnnGraphRelease(graph);
    wnnTensorRelease(x);
    wnnTensorRelease(y);
    wnnContextRelease(context);
    context = NULL;
}

static void fail_each_call_in_turn(VkResult result) {
    int call = 0;
    do {
        countdown = ++call;
        failed_call = NULL;
        fault = result;
        run_program();
    } while (failed_call);
    fault = VK_SUCCESS;
    fprintf(stderr, "%d calls\n", call - 1);
    CHECK(call > 5);
}

static void memory_runs_out(void) {
    fail_each_call_in_turn(VK_ERROR_OUT_OF_DEVICE_MEMORY);
}

static void the_device_is_lost(void) {
    fail_each_call_in_turn(VK_ERROR_DEVICE_LOST);
}

static void what_does_not_fit_leaves_the_context_working(void) {
    use_faulty_device();
    memory_limit = LARGE - 1;
    REFUSED(wnnContextCreateBuffer(context,
                                   &(WNNBufferDescriptor){.label = WNN_STRING("large"), .size = 8 * LARGE}),
            OutOfMemory, "[large]");
    REFUSED(weighted_graph(2 * LARGE), OutOfMemory, "[weights]");
    WNNGraph graph = weighted_graph(8);
    WNNTensor x = floats("x", 4), y = floats("y", 4);
    OK(dispatch(graph, x, y));
    HOLDS(y, 0, 0, 0, 10);
    memory_limit = VK_WHOLE_SIZE;
    wnnGraphRelease(graph);
    wnnTensorRelease(x);
    wnnTensorRelease(y);
}

int main(int argc, char **argv) {
    static const Test tests[] = {TEST(memory_runs_out), TEST(the_device_is_lost),
                                 TEST(what_does_not_fit_leaves_the_context_working)};
    engine_open(&engine, (EngineOptions){.minimal = true});
    int status = run_tests(tests, COUNT(tests), argc, argv);
    return engine_close(&engine) ? status : EXIT_FAILURE;
}
