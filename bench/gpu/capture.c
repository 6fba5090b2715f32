// A Vulkan layer that writes down what a program compiles and dispatches, for `capture.py` to read.
//
// In the folder $WNN_CAPTURE it writes `events.jsonl`, with one object for each call of interest, and each
// text that the driver gives for a pipeline as `NUMBER.txt`. Objects are named by their handles, which
// a driver reuses, so an event refers to the latest object of that name. It serves one device at a time.
//
// With $WNN_CAPTURE_STDOUT set, what the driver prints while it compiles a pipeline is a further text.

#define _POSIX_C_SOURCE 200809L

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <vulkan/vk_layer.h>

// The functions of the next layer, or of the driver.
static struct {
    PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
    PFN_vkCreateDevice CreateDevice;
    PFN_vkGetDeviceProcAddr GetDeviceProcAddr;
    PFN_vkCreateShaderModule CreateShaderModule;
    PFN_vkCreateComputePipelines CreateComputePipelines;
    PFN_vkGetPipelineExecutablePropertiesKHR GetPipelineExecutablePropertiesKHR;
    PFN_vkGetPipelineExecutableStatisticsKHR GetPipelineExecutableStatisticsKHR;
    PFN_vkGetPipelineExecutableInternalRepresentationsKHR GetPipelineExecutableInternalRepresentationsKHR;
    PFN_vkUpdateDescriptorSets UpdateDescriptorSets;
    PFN_vkCmdBindPipeline CmdBindPipeline;
    PFN_vkCmdBindDescriptorSets CmdBindDescriptorSets;
    PFN_vkCmdDispatch CmdDispatch;
} next;

static const char *folder;
static FILE *events;

// A capture with a part missing would give wrong figures, so any failure ends the program.
static void require(int condition, const char *action) {
    if (condition) return;
    fprintf(stderr, "error: the capture layer cannot %s\n", action);
    _Exit(1);
}

// Never zero bytes, for which a null pointer is no failure.
static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    require(memory != NULL, "allocate memory");
    return memory;
}

static FILE *create_file(const char *name) {
    char path[4096];
    require(snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path, "use so long a path");
    FILE *file = fopen(path, "w");
    require(file != NULL, "create a file in $WNN_CAPTURE");
    return file;
}

typedef struct {
    char text[16];
} Name;

static Name new_name(void) {
    static atomic_uint files;
    Name name;
    snprintf(name.text, sizeof name.text, "%u.txt", files++);
    return name;
}

// Pipelines are compiled on several threads, so an event holds the file's lock until its line is complete.
static void begin_event(const char *kind, const void *handle) {
    flockfile(events);
    fprintf(events, "{\"event\": \"%s\", \"handle\": \"%p\"", kind, handle);
}

static void end_event(void) {
    require(fputs("}\n", events) >= 0 && fflush(events) == 0, "write an event");
    funlockfile(events);
}

static unsigned long workgroup_size(const VkShaderModuleCreateInfo *info) {
    enum { HEADER_WORDS = 5, OP_EXECUTION_MODE = 16, LOCAL_SIZE = 17 };
    const uint32_t *end = info->pCode + info->codeSize / 4;
    for (const uint32_t *word = info->pCode + HEADER_WORDS; word < end; word += *word >> 16) {
        if ((*word & 0xffff) == OP_EXECUTION_MODE && word[2] == LOCAL_SIZE)
            return (unsigned long)word[3] * word[4] * word[5];
    }
    return 0;
}

static VkResult CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkShaderModule *module) {
    VkResult result = next.CreateShaderModule(device, info, allocator, module);
    if (result != VK_SUCCESS) return result;
    begin_event("module", *module);
    fprintf(events, ", \"workgroup_size\": %lu", workgroup_size(info));
    end_event();
    return result;
}

static void write_statistics(VkDevice device, const VkPipelineExecutableInfoKHR *executable) {
    uint32_t count = 0;
    next.GetPipelineExecutableStatisticsKHR(device, executable, &count, NULL);
    VkPipelineExecutableStatisticKHR *all = allocate(count, sizeof *all);
    for (uint32_t i = 0; i < count; i++) all[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR;
    require(next.GetPipelineExecutableStatisticsKHR(device, executable, &count, all) == VK_SUCCESS,
            "get a pipeline's statistics");
    fputs(", \"statistics\": {", events);
    for (uint32_t i = 0; i < count; i++) {
        VkPipelineExecutableStatisticValueKHR value = all[i].value;
        fprintf(events, "%s\"%s\": ", i ? ", " : "", all[i].name);
        switch (all[i].format) {
        case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR: fprintf(events, "%u", value.b32); break;
        case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_FLOAT64_KHR: fprintf(events, "%g", value.f64); break;
        default: fprintf(events, "%lld", (long long)value.i64);
        }
    }
    fputs("}", events);
    free(all);
}

static void write_texts(VkDevice device, const VkPipelineExecutableInfoKHR *executable) {
    uint32_t count = 0;
    // The first call counts the texts, the second measures them, and the third copies them.
    next.GetPipelineExecutableInternalRepresentationsKHR(device, executable, &count, NULL);
    VkPipelineExecutableInternalRepresentationKHR *all = allocate(count, sizeof *all);
    for (uint32_t i = 0; i < count; i++)
        all[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR;
    next.GetPipelineExecutableInternalRepresentationsKHR(device, executable, &count, all);
    for (uint32_t i = 0; i < count; i++) all[i].pData = allocate(all[i].dataSize, 1);
    require(next.GetPipelineExecutableInternalRepresentationsKHR(device, executable, &count, all) ==
                VK_SUCCESS,
            "get a pipeline's machine code");
    fputs(", \"texts\": {", events);
    for (uint32_t i = 0; i < count; i++) {
        Name name = new_name();
        FILE *file = create_file(name.text);
        require(fputs(all[i].pData, file) >= 0 && fclose(file) == 0, "write a pipeline's machine code");
        fprintf(events, "%s\"%s\": \"%s\"", i ? ", " : "", all[i].name, name.text);
        free(all[i].pData);
    }
    fputs("}", events);
    free(all);
}

static void write_pipeline(VkDevice device, VkPipeline pipeline, VkShaderModule module, const Name *printed) {
    VkPipelineInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, .pipeline = pipeline};
    VkPipelineExecutablePropertiesKHR properties = {.sType =
                                                        VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR};
    uint32_t count = 1;
    VkResult result = next.GetPipelineExecutablePropertiesKHR(device, &info, &count, &properties);
    require(result == VK_SUCCESS && count == 1, "describe a pipeline that is not one executable");
    VkPipelineExecutableInfoKHR executable = {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                              .pipeline = pipeline};
    begin_event("pipeline", pipeline);
    fprintf(events, ", \"module\": \"%p\", \"subgroup_size\": %u", (void *)module, properties.subgroupSize);
    write_statistics(device, &executable);
    write_texts(device, &executable);
    if (printed) fprintf(events, ", \"printed\": \"%s\"", printed->text);
    end_event();
}

// Sends the standard output to a file, and returns what `restore_stdout` needs. The driver prints on the
// thread that compiles, so holding the stream's lock keeps other pipelines out of the file.
static int redirect_stdout(const char *name) {
    flockfile(stdout);
    FILE *file = create_file(name);
    int original = dup(STDOUT_FILENO);
    require(original >= 0 && fflush(stdout) == 0 && dup2(fileno(file), STDOUT_FILENO) >= 0,
            "redirect stdout");
    fclose(file);
    return original;
}

static void restore_stdout(int original) {
    require(fflush(stdout) == 0 && dup2(original, STDOUT_FILENO) >= 0, "restore stdout");
    close(original);
    funlockfile(stdout);
}

static VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo *info,
                                       const VkAllocationCallbacks *allocator, VkPipeline *pipeline) {
    require(count == 1, "follow a call that creates several pipelines");
    VkComputePipelineCreateInfo capturing = *info;
    capturing.flags |= VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |
                       VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
    Name name = new_name();
    const Name *printed = getenv("WNN_CAPTURE_STDOUT") ? &name : NULL;
    int original = printed ? redirect_stdout(printed->text) : -1;
    VkResult result = next.CreateComputePipelines(device, cache, 1, &capturing, allocator, pipeline);
    if (printed) restore_stdout(original);
    if (result == VK_SUCCESS) write_pipeline(device, *pipeline, info->stage.module, printed);
    return result;
}

static void UpdateDescriptorSets(VkDevice device, uint32_t count, const VkWriteDescriptorSet *writes,
                                 uint32_t copy_count, const VkCopyDescriptorSet *copies) {
    next.UpdateDescriptorSets(device, count, writes, copy_count, copies);
    for (const VkWriteDescriptorSet *write = writes; write < writes + count; write++) {
        if (write->descriptorType != VK_DESCRIPTOR_TYPE_STORAGE_BUFFER &&
            write->descriptorType != VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER)
            continue;
        begin_event("binding", write->dstSet);
        fprintf(events, ", \"binding\": %u, \"bytes\": %llu", write->dstBinding,
                (unsigned long long)write->pBufferInfo->range);
        end_event();
    }
}

static void CmdBindPipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline) {
    next.CmdBindPipeline(commands, point, pipeline);
    begin_event("bind_pipeline", commands);
    fprintf(events, ", \"pipeline\": \"%p\"", (void *)pipeline);
    end_event();
}

static void CmdBindDescriptorSets(VkCommandBuffer commands, VkPipelineBindPoint point,
                                  VkPipelineLayout layout, uint32_t first, uint32_t count,
                                  const VkDescriptorSet *sets, uint32_t offset_count,
                                  const uint32_t *offsets) {
    next.CmdBindDescriptorSets(commands, point, layout, first, count, sets, offset_count, offsets);
    require(first == 0 && count == 1, "follow a kernel that has several descriptor sets");
    begin_event("bind_set", commands);
    fprintf(events, ", \"set\": \"%p\"", (void *)sets[0]);
    end_event();
}

static void CmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
    next.CmdDispatch(commands, x, y, z);
    begin_event("dispatch", commands);
    fprintf(events, ", \"workgroups\": [%u, %u, %u]", x, y, z);
    end_event();
}

static VkResult CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                               VkInstance *instance) {
    VkLayerInstanceCreateInfo *link = (void *)info->pNext;
    while (link->sType != VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO ||
           link->function != VK_LAYER_LINK_INFO)
        link = (void *)link->pNext;
    next.GetInstanceProcAddr = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    PFN_vkCreateInstance create = (PFN_vkCreateInstance)next.GetInstanceProcAddr(NULL, "vkCreateInstance");
    VkResult result = create(info, allocator, instance);
    if (result == VK_SUCCESS)
        next.CreateDevice = (PFN_vkCreateDevice)next.GetInstanceProcAddr(*instance, "vkCreateDevice");
    return result;
}

static VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkDevice *device) {
    folder = getenv("WNN_CAPTURE");
    require(folder != NULL, "work without $WNN_CAPTURE");
    if (!events) events = create_file("events.jsonl");

    VkLayerDeviceCreateInfo *link = (void *)info->pNext;
    while (link->sType != VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO || link->function != VK_LAYER_LINK_INFO)
        link = (void *)link->pNext;
    next.GetDeviceProcAddr = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;

    const char **extensions = allocate(info->enabledExtensionCount + 1, sizeof *extensions);
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        extensions[i] = info->ppEnabledExtensionNames[i];
    extensions[info->enabledExtensionCount] = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR feature = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
        .pNext = (void *)info->pNext,
        .pipelineExecutableInfo = VK_TRUE};
    VkDeviceCreateInfo extended = *info;
    extended.pNext = &feature;
    extended.enabledExtensionCount++;
    extended.ppEnabledExtensionNames = extensions;
    VkResult result = next.CreateDevice(physical, &extended, allocator, device);
    free(extensions);
    if (result != VK_SUCCESS) return result;
#define LOAD(name) next.name = (PFN_vk##name)next.GetDeviceProcAddr(*device, "vk" #name)
    LOAD(CreateShaderModule);
    LOAD(CreateComputePipelines);
    LOAD(GetPipelineExecutablePropertiesKHR);
    LOAD(GetPipelineExecutableStatisticsKHR);
    LOAD(GetPipelineExecutableInternalRepresentationsKHR);
    LOAD(UpdateDescriptorSets);
    LOAD(CmdBindPipeline);
    LOAD(CmdBindDescriptorSets);
    LOAD(CmdDispatch);
    return result;
}

#define OFFER(function)                                                                                      \
    if (strcmp(name, "vk" #function) == 0) return (PFN_vkVoidFunction)function

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char *name) {
    OFFER(GetDeviceProcAddr);
    OFFER(CreateShaderModule);
    OFFER(CreateComputePipelines);
    OFFER(UpdateDescriptorSets);
    OFFER(CmdBindPipeline);
    OFFER(CmdBindDescriptorSets);
    OFFER(CmdDispatch);
    return next.GetDeviceProcAddr(device, name);
}

static PFN_vkVoidFunction GetInstanceProcAddr(VkInstance instance, const char *name) {
    OFFER(GetInstanceProcAddr);
    OFFER(CreateInstance);
    OFFER(CreateDevice);
    return next.GetInstanceProcAddr ? next.GetInstanceProcAddr(instance, name) : NULL;
}

VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *interface) {
    interface->loaderLayerInterfaceVersion = 2;
    interface->pfnGetInstanceProcAddr = GetInstanceProcAddr;
    interface->pfnGetDeviceProcAddr = GetDeviceProcAddr;
    interface->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
