#include "driver.h"

#include <pthread.h>

#include "approximate.h"

static PFN_vkGetInstanceProcAddr real_find;
static PFN_vkGetDeviceProcAddr real_find_on_device;
static PFN_vkGetDeviceQueue real_get_queue;
static PFN_vkAllocateMemory real_allocate;
static PFN_vkQueueSubmit real_submit;
static PFN_vkCreateShaderModule real_create_module;
static PFN_vkCreateComputePipelines real_create_pipelines;

/* Those of the latest context. */
static VkDevice device;
static VkQueue queue;
static VkSemaphore gate;

static pthread_t main_thread;
static Stall stalled_calls;
static bool stalled, approximating;
static int approximated, pipelines;

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_SEQ_CST)
#define STORE(variable, value) __atomic_store_n(&(variable), (value), __ATOMIC_SEQ_CST)
#define CALL(function, ...) ((PFN_##function)real_find_on_device(device, #function))(device, __VA_ARGS__)

void hold_queue(void) {
    VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
    CHECK(CALL(vkCreateSemaphore, &info, NULL, &gate) == VK_SUCCESS);
    VkTimelineSemaphoreSubmitInfo values = {.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                            .waitSemaphoreValueCount = 1,
                                            .pWaitSemaphoreValues = &(uint64_t){1}};
    VkSubmitInfo wait = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         .pNext = &values,
                         .waitSemaphoreCount = 1,
                         .pWaitSemaphores = &gate,
                         .pWaitDstStageMask = &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT}};
    CHECK(real_submit(queue, 1, &wait, VK_NULL_HANDLE) == VK_SUCCESS);
}

void resume_queue(void) {
    VkSemaphoreSignalInfo signal = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, gate, 1};
    CHECK(CALL(vkSignalSemaphore, &signal) == VK_SUCCESS);
}

void forget_hold(void) {
    CALL(vkDestroySemaphore, gate, NULL);
}

void stall(Stall calls) {
    STORE(stalled_calls, calls);
}

bool is_stalled(void) {
    return LOAD(stalled);
}

void end_stall(void) {
    STORE(stalled, false);
}

static void stall_if(Stall call) {
    if (LOAD(stalled_calls) != call || pthread_equal(pthread_self(), main_thread)) return;
    STORE(stalled, true);
    while (LOAD(stalled)) sleep_ms(1);
}

void approximate(bool enabled) {
    STORE(approximating, enabled);
    STORE(approximated, 0);
}

int approximated_instructions(void) {
    return LOAD(approximated);
}

static void get_queue(VkDevice owner, uint32_t family, uint32_t index, VkQueue *found) {
    real_get_queue(owner, family, index, found);
    device = owner;
    queue = *found;
}

static VkResult allocate(VkDevice owner, const VkMemoryAllocateInfo *info,
                         const VkAllocationCallbacks *allocator, VkDeviceMemory *memory) {
    stall_if(STALL_ALLOCATIONS);
    return real_allocate(owner, info, allocator, memory);
}

static VkResult submit_to_queue(VkQueue target, uint32_t count, const VkSubmitInfo *info, VkFence fence) {
    stall_if(STALL_SUBMITS);
    return real_submit(target, count, info, fence);
}

static VkResult create_module(VkDevice owner, const VkShaderModuleCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkShaderModule *module) {
    if (!LOAD(approximating)) return real_create_module(owner, info, allocator, module);
    Approximation patched = approximate_module(info->pCode, info->codeSize / sizeof(uint32_t));
    __atomic_fetch_add(&approximated, patched.instructions, __ATOMIC_SEQ_CST);
    VkShaderModuleCreateInfo replaced = *info;
    replaced.pCode = patched.code;
    replaced.codeSize = patched.length * sizeof(uint32_t);
    VkResult result = real_create_module(owner, &replaced, allocator, module);
    free(patched.code);
    return result;
}

int created_pipelines(void) {
    return LOAD(pipelines);
}

static VkResult create_pipelines(VkDevice owner, VkPipelineCache cache, uint32_t count,
                                 const VkComputePipelineCreateInfo *infos,
                                 const VkAllocationCallbacks *allocator, VkPipeline *created) {
    __atomic_fetch_add(&pipelines, (int)count, __ATOMIC_SEQ_CST);
    return real_create_pipelines(owner, cache, count, infos, allocator, created);
}

#define INTERPOSE(function, real, ours)                                                                      \
    if (found && strcmp(name, #function) == 0) return real = (PFN_##function)found, (PFN_vkVoidFunction)ours

static PFN_vkVoidFunction find_on_device(VkDevice owner, const char *name) {
    PFN_vkVoidFunction found = real_find_on_device(owner, name);
    INTERPOSE(vkGetDeviceQueue, real_get_queue, get_queue);
    INTERPOSE(vkAllocateMemory, real_allocate, allocate);
    INTERPOSE(vkQueueSubmit, real_submit, submit_to_queue);
    INTERPOSE(vkCreateShaderModule, real_create_module, create_module);
    INTERPOSE(vkCreateComputePipelines, real_create_pipelines, create_pipelines);
    return found;
}

static PFN_vkVoidFunction find(VkInstance vulkan, const char *name) {
    PFN_vkVoidFunction found = real_find(vulkan, name);
    INTERPOSE(vkGetDeviceProcAddr, real_find_on_device, find_on_device);
    return found;
}

PFN_vkGetInstanceProcAddr interposed_vulkan(PFN_vkGetInstanceProcAddr real) {
    main_thread = pthread_self();
    real_find = real;
    return find;
}
