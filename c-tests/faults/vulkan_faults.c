/* Faults at the real Vulkan entry points of an adopted device, at each call in turn of a typical program. */
#include "engine.h"
#include "harness.h"

enum { LARGE = 12 << 20 };

static Engine engine;
/* Whether graphs are recorded into the engine's command buffers, on a device with no timeline semaphores. */
static bool records;

/* The call that fails, counted from 1 among those that can give `fault`. A lost device stays lost. */
static int countdown;
static VkResult fault;
static const char *failed_call;
static VkDeviceSize memory_limit = VK_WHOLE_SIZE;

/* Vulkan's objects that the library has made and not destroyed. */
static int live_objects;

static bool fails(const char *name, bool can_be_lost) {
    bool loses = fault == VK_ERROR_DEVICE_LOST;
    if (fault == VK_SUCCESS || (loses && !can_be_lost)) return false;
    if (fault == VK_ERROR_UNKNOWN && strcmp(name, "vkCreateComputePipelines") != 0) return false;
    /* Vulkan does not allow that result there. */
    if (fault == VK_ERROR_OUT_OF_HOST_MEMORY && strcmp(name, "vkResetFences") == 0) return false;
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
    CREATE(X, vkCreateFence, VkFenceCreateInfo, VkFence) \
    CREATE(X, vkCreatePipelineLayout, VkPipelineLayoutCreateInfo, VkPipelineLayout) \
    CREATE(X, vkCreateQueryPool, VkQueryPoolCreateInfo, VkQueryPool) \
    CREATE(X, vkCreateSemaphore, VkSemaphoreCreateInfo, VkSemaphore) \
    CREATE(X, vkCreateShaderModule, VkShaderModuleCreateInfo, VkShaderModule) \
    X(vkAllocateCommandBuffers, false, (VkDevice a, const VkCommandBufferAllocateInfo *b, VkCommandBuffer *c), (a, b, c)) \
    X(vkAllocateDescriptorSets, false, (VkDevice a, const VkDescriptorSetAllocateInfo *b, VkDescriptorSet *c), (a, b, c)) \
    X(vkBeginCommandBuffer, false, (VkCommandBuffer a, const VkCommandBufferBeginInfo *b), (a, b)) \
    X(vkEndCommandBuffer, false, (VkCommandBuffer a), (a)) \
    X(vkBindBufferMemory, false, (VkDevice a, VkBuffer b, VkDeviceMemory c, VkDeviceSize d), (a, b, c, d)) \
    X(vkMapMemory, false, (VkDevice a, VkDeviceMemory b, VkDeviceSize c, VkDeviceSize d, VkMemoryMapFlags e, void **f), \
      (a, b, c, d, e, f)) \
    X(vkResetCommandPool, false, (VkDevice a, VkCommandPool b, VkCommandPoolResetFlags c), (a, b, c)) \
    X(vkCreateComputePipelines, false, (VkDevice a, VkPipelineCache b, uint32_t c, const VkComputePipelineCreateInfo *d, \
                                        const VkAllocationCallbacks *e, VkPipeline *f), (a, b, c, d, e, f)) \
    X(vkQueueSubmit, true, (VkQueue a, uint32_t b, const VkSubmitInfo *c, VkFence d), (a, b, c, d)) \
    X(vkResetFences, false, (VkDevice a, uint32_t b, const VkFence *c), (a, b, c)) \
    X(vkWaitForFences, true, (VkDevice a, uint32_t b, const VkFence *c, VkBool32 d, uint64_t e), (a, b, c, d, e)) \
    X(vkGetFenceStatus, true, (VkDevice a, VkFence b), (a, b)) \
    X(vkWaitSemaphores, true, (VkDevice a, const VkSemaphoreWaitInfo *b, uint64_t c), (a, b, c)) \
    X(vkGetSemaphoreCounterValue, true, (VkDevice a, VkSemaphore b, uint64_t *c), (a, b, c))

#define DESTRUCTORS(X) \
    X(vkDestroyBuffer, VkBuffer) X(vkDestroyCommandPool, VkCommandPool) X(vkDestroyDescriptorPool, VkDescriptorPool) \
    X(vkDestroyDescriptorSetLayout, VkDescriptorSetLayout) X(vkDestroyPipelineLayout, VkPipelineLayout) \
    X(vkDestroyQueryPool, VkQueryPool) X(vkDestroySemaphore, VkSemaphore) X(vkDestroyShaderModule, VkShaderModule) \
    X(vkDestroyFence, VkFence) X(vkDestroyPipeline, VkPipeline) X(vkFreeMemory, VkDeviceMemory)
/* clang-format on */

static VkResult counted(const char *name, VkResult result) {
    bool creates = strstr(name, "vkCreate") || strstr(name, "vkAllocateMemory");
    if (creates && result == VK_SUCCESS) __atomic_add_fetch(&live_objects, 1, __ATOMIC_SEQ_CST);
    return result;
}

#define DEFINE_DESTRUCTOR(name, Handle)                                                                      \
    static void faulty_##name(VkDevice device, Handle object, const VkAllocationCallbacks *allocator) {      \
        if (object) __atomic_sub_fetch(&live_objects, 1, __ATOMIC_SEQ_CST);                                  \
        name(device, object, allocator);                                                                     \
    }
DESTRUCTORS(DEFINE_DESTRUCTOR)

#define DEFINE(name, can_be_lost, parameters, arguments)                                                     \
    static VkResult faulty_##name parameters {                                                               \
        return fails(#name, can_be_lost) ? fault : counted(#name, name arguments);                           \
    }
ENTRY_POINTS(DEFINE)

static VkResult allocate(VkDevice device, const VkMemoryAllocateInfo *info,
                         const VkAllocationCallbacks *allocator, VkDeviceMemory *memory) {
    if (info->allocationSize > memory_limit) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    if (fails("vkAllocateMemory", false)) return fault;
    return counted("vkAllocateMemory", vkAllocateMemory(device, info, allocator, memory));
}

static PFN_vkVoidFunction find_on_device(VkDevice device, const char *wanted) {
#define FIND(name, ...)                                                                                      \
    if (strcmp(wanted, #name) == 0) return (PFN_vkVoidFunction)faulty_##name;
    ENTRY_POINTS(FIND)
    DESTRUCTORS(FIND)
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

static void keep_graph(WNNStatus status, WNNGraph graph, WNNStringView message, void *completion,
                       void *result) {
    *(WNNGraph *)result = graph;
    complete(status, message, completion, NULL);
}

/* y = x + weights, of which there are `length`, reduced to four values. NULL if the build fails. With a
 * `completion` the build is a future. */
static WNNGraph weighted_graph(uint32_t length, Completion *completion) {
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
    WNNNamedOperand y = {NULL, WNN_STRING("y"), x[3]};
    WNNGraph graph = NULL;
    WNNBuildCallbackInfo callback = {NULL, WNNCallbackMode_AllowSpontaneous, keep_graph, completion, &graph};
    if (completion)
        await_future(wnnGraphBuilderBuildAsync(builder, 1, &y, NULL, callback));
    else
        graph = wnnGraphBuilderBuild(builder, 1, &y, NULL);
    for (int i = 0; i < 4; i++) wnnOperandRelease(x[i]);
    wnnGraphBuilderRelease(builder);
    free(weights);
    return graph;
}

/* Whether it is a success. Any error must name the fault. */
static bool is_success(WNNStatus status, WNNStringView message) {
    if (status == WNNStatus_Success) return true;
    bool is_clear = contains(message, fault == VK_ERROR_DEVICE_LOST ? "lost"
                                      : fault == VK_ERROR_UNKNOWN   ? "vkCreateComputePipelines"
                                                                    : "memory");
    if (!is_clear) fprintf(stderr, "after %s: %.*s\n", failed_call, (int)message.length, message.data);
    CHECK(is_clear && failed_call);
    return false;
}

static bool calls_succeeded(void) {
    WNNError error = wnnGetLastError();
    return is_success(error.status, error.message);
}

static bool future_succeeded(const Completion *it) {
    CHECK(calls(it) == 1);
    return is_success(it->status, (WNNStringView){it->message, strlen(it->message)});
}

/* The futures of one inference. */
enum { BUILD, SIGNAL, READ, WORK, FUTURES };

/* Starts the three futures that follow a dispatch together, so that a fault finds some of them pending. */
static bool await_results(WNNTensor y, Completion *futures) {
    WNNQueue queue = wnnContextGetQueue(context, 0);
    uint64_t value = wnnQueueGetSignaledValue(queue) + 1;
    wnnQueueSignal(queue, value);
    bool succeeded = calls_succeeded();
    if (succeeded) {
        WNNFuture started[] = {
            wnnQueueAwaitValueAsync(
                queue, value,
                (WNNDoneCallbackInfo){NULL, WNNCallbackMode_WaitAnyOnly, complete, &futures[SIGNAL], NULL}),
            wnnContextReadTensorAsync(context, y, on_read(WNNCallbackMode_AllowSpontaneous, &futures[READ])),
            wnnQueueAwaitWorkDoneAsync(queue, (WNNDoneCallbackInfo){NULL, WNNCallbackMode_AllowProcessEvents,
                                                                    complete, &futures[WORK], NULL})};
        for (int i = SIGNAL; i < FUTURES; i++) await_future(started[i - SIGNAL]);
        for (int i = SIGNAL; i < FUTURES; i++) succeeded &= future_succeeded(&futures[i]);
    }
    wnnQueueRelease(queue);
    return succeeded;
}

#define THEN(call) going = going && ((call), calls_succeeded())

/* Like wnnContextDispatch(), through a command buffer of the engine's. Returns whether all succeeded. */
static bool dispatch_by_recording(WNNGraph graph, WNNNamedTensor x, WNNNamedTensor y,
                                  WNNDispatchOptions options) {
    WNNCommandEncoder encoder = NULL;
    WNNCommandBuffer recorded = NULL;
    WNNTicket ticket = NULL;
    WNNQueue queue = wnnContextGetQueue(context, 0);
    VkCommandBuffer commands = engine_begin(&engine);
    bool going = true;
    THEN(encoder = wnnContextCreateCommandEncoder(context, NULL));
    THEN(wnnCommandEncoderDispatch(encoder, graph, 1, &x, 1, &y, &options));
    THEN(recorded = wnnCommandEncoderFinish(encoder, NULL));
    THEN(wnnContextFlush(context));
    THEN(ticket = wnnQueueRecordVulkanCommands(queue, commands, 1, &recorded));
    engine_submit(&engine, commands, NO_MOMENT, NO_MOMENT);
    VK(vkQueueWaitIdle(engine.queue));
    THEN(wnnTicketRetire(ticket, WNNTicketOutcome_Submitted));
    wnnTicketRelease(ticket), wnnQueueRelease(queue);
    wnnCommandBufferRelease(recorded), wnnCommandEncoderRelease(encoder);
    return going;
}

/* Builds and runs a graph with a profile, through `futures` or else by blocking calls. It stops at the first
 * error, and returns whether there was none. */
static bool infer(Completion *futures) {
    WNNTensorDescriptor type = {NULL, WNN_STRING(""), WNNOperandDataType_Float32, 1, (uint32_t[]){4}, 1, 1,
                                0};
    WNNNamedTensor x = {.name = WNN_STRING("x")}, y = {.name = WNN_STRING("y")};
    WNNDispatchOptions options = WNN_DISPATCH_OPTIONS_INIT;
    WNNGraph graph = weighted_graph(8, futures ? &futures[BUILD] : NULL);
    bool going = futures ? future_succeeded(&futures[BUILD]) : calls_succeeded();
    float data[4] = {1, 2, 3, 4}, *result = futures ? futures[READ].data : data;
    THEN(x.tensor = wnnContextCreateTensor(context, &type));
    THEN(y.tensor = wnnContextCreateTensor(context, &type));
    THEN(options.profile = wnnContextCreateProfile(context, &(WNNProfileDescriptor){.graph = graph}));
    THEN(wnnContextWriteTensor(context, x.tensor, data, sizeof data));
    if (records)
        going = going && dispatch_by_recording(graph, x, y, options);
    else
        THEN(wnnContextDispatch(context, graph, 1, &x, 1, &y, &options));
    if (futures)
        going = going && await_results(y.tensor, futures);
    else
        THEN(wnnContextReadTensor(context, y.tensor, data, sizeof data));
    CHECK(!going || (result[0] == 1 && result[3] == 14));
    wnnProfileRelease(options.profile), wnnGraphRelease(graph);
    wnnTensorRelease(x.tensor), wnnTensorRelease(y.tensor);
    return going;
}

static void note_loss(WNNStatus status, WNNLostReason reason, WNNStringView message, void *completion,
                      void *unused) {
    CHECK(status == WNNStatus_Success);
    if (reason == WNNLostReason_Failed) is_success(WNNStatus_InvalidStateError, message);
    complete(status, message, completion, unused);
}

/* After a fault the context either works or has said that it is lost. */
static void run_program(bool uses_futures) {
    Completion futures[FUTURES] = {{0}}, loss = {0};
    use_faulty_device();
    if (!calls_succeeded()) return;
    wnnContextOnLost(context,
                     (WNNLostCallbackInfo){NULL, WNNCallbackMode_AllowSpontaneous, note_loss, &loss, NULL});
    if (!infer(uses_futures ? futures : NULL) && wnnContextGetLostReason(context) == WNNLostReason_Undefined)
        CHECK(fault != VK_ERROR_DEVICE_LOST && infer(NULL));
    CHECK(fault != VK_ERROR_UNKNOWN || wnnContextGetLostReason(context) == WNNLostReason_Undefined);
    while (wnnContextGetLostReason(context) != WNNLostReason_Undefined && calls(&loss) == 0) sleep_ms(1);
    OK(wnnContextDestroy(context));
    while (calls(&loss) == 0) sleep_ms(1);
    for (int i = 0; i < FUTURES; i++) CHECK(calls(&futures[i]) <= 1);
    CHECK(calls(&loss) == 1);
}

static void fail_each_call_in_turn(VkResult result, bool uses_futures, int least_calls) {
    int call = 0;
    do {
        countdown = ++call;
        failed_call = NULL;
        fault = result;
        run_program(uses_futures);
        check(live_objects == 0, failed_call, __FILE__, __LINE__);
    } while (failed_call);
    fault = VK_SUCCESS;
    fprintf(stderr, "%d calls\n", call - 1);
    CHECK(call > least_calls);
}

static void device_memory_runs_out(void) {
    fail_each_call_in_turn(VK_ERROR_OUT_OF_DEVICE_MEMORY, true, 20);
}

static void host_memory_runs_out(void) {
    fail_each_call_in_turn(VK_ERROR_OUT_OF_HOST_MEMORY, false, 20);
}

static void a_pipeline_cannot_be_created(void) {
    fail_each_call_in_turn(VK_ERROR_UNKNOWN, true, 1);
    fail_each_call_in_turn(VK_ERROR_UNKNOWN, false, 1);
}

static void the_device_is_lost(void) {
    fail_each_call_in_turn(VK_ERROR_DEVICE_LOST, true, 5);
    fail_each_call_in_turn(VK_ERROR_DEVICE_LOST, false, 5);
}

static void what_does_not_fit_leaves_the_context_working(void) {
    use_faulty_device();
    memory_limit = LARGE - 1;
    REFUSED(wnnContextCreateBuffer(context,
                                   &(WNNBufferDescriptor){.label = WNN_STRING("large"), .size = 8 * LARGE}),
            OutOfMemory, "[large]");
    REFUSED(weighted_graph(2 * LARGE, NULL), OutOfMemory, "[weights]");
    WNNGraph graph = weighted_graph(8, NULL);
    WNNTensor x = floats("x", 4), y = floats("y", 4);
    OK(dispatch(graph, x, y));
    HOLDS(y, 0, 0, 0, 10);
    memory_limit = VK_WHOLE_SIZE;
    wnnGraphRelease(graph);
    wnnTensorRelease(x);
    wnnTensorRelease(y);
}

int main(int argc, char **argv) {
    static const Test tests[] = {TEST(device_memory_runs_out), TEST(host_memory_runs_out),
                                 TEST(a_pipeline_cannot_be_created), TEST(the_device_is_lost),
                                 TEST(what_does_not_fit_leaves_the_context_working)};
    records = argc > 1 && strcmp(argv[1], "--record") == 0;
    engine_open(&engine, (EngineOptions){.minimal = true, .bare = records});
    int status = run_tests(tests, COUNT(tests), argc - records, argv + records);
    return engine_close(&engine) ? status : EXIT_FAILURE;
}
