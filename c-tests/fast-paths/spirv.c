#include "spirv.h"

/* The numbers are those of the SPIR-V specification. */
enum { HEADER_WORDS = 5, VERSION_WORD = 1, BOUND_WORD = 3, VERSION_1_6 = 0x10600 };
enum { CAPABILITY = 17, TYPE_FLOAT = 22, F_CONVERT = 115, S_NEGATE = 126, F_NEGATE = 127 };
enum { S_DOT = 4450, MATRIX_MUL_ADD = 4459 };
enum { FLOAT16 = 9, DEVICE_SCOPE = 5346, DOT_PRODUCT = 6019, COOPERATIVE_MATRIX = 6022 };

#define OPCODE(word) ((word) % 0x10000)
#define LENGTH(word) ((word) / 0x10000)

static PFN_vkGetInstanceProcAddr real_find;
static PFN_vkGetDeviceProcAddr real_find_on_device;
static PFN_vkCreateShaderModule real_create_module;
static PFN_vkCreateComputePipelines real_create_pipelines;
static PFN_vkCmdBindPipeline real_bind;
static PFN_vkQueueSubmit real_submit;

/* The library makes each pipeline on the thread that made its module, straight after it. */
static __thread WNNFastPath module_path;
static __thread Damage module_damage;
static __thread uint32_t module_version;

static bool declares(const VkShaderModuleCreateInfo *info, uint32_t capability) {
    const uint32_t *word = info->pCode + HEADER_WORDS;
    while (OPCODE(*word) == CAPABILITY && word[1] != capability) word += 2;
    return OPCODE(*word) == CAPABILITY;
}

/* Copies the module to `out`, negating the result of each instruction of `path`. Returns its length. */
static size_t negate(const uint32_t *code, size_t length, WNNFastPath path, uint32_t *out) {
    size_t written = HEADER_WORDS;
    uint32_t half_type = 0;
    memcpy(out, code, HEADER_WORDS * sizeof *code);
    for (const uint32_t *word = code + HEADER_WORDS; word < code + length; word += LENGTH(*word)) {
        uint32_t opcode = OPCODE(*word), *copy = memcpy(out + written, word, LENGTH(*word) * sizeof *word);
        written += LENGTH(*word);
        if (opcode == TYPE_FLOAT && word[2] == 16) half_type = word[1];
        bool is_target = path == WNNFastPath_MatrixUnits ? opcode == MATRIX_MUL_ADD
                         : path == WNNFastPath_PackedDot ? opcode == S_DOT
                                                         : opcode == F_CONVERT && word[1] == half_type;
        if (!is_target) continue;
        /* The instruction gets a new name, and its negation the old one. */
        copy[2] = out[BOUND_WORD]++;
        uint32_t negation[] = {4 << 16 | (opcode == S_DOT ? S_NEGATE : F_NEGATE), word[1], word[2], copy[2]};
        memcpy(out + written, negation, sizeof negation);
        written += COUNT(negation);
    }
    CHECK(written > length);
    return written;
}

static VkResult create_module(VkDevice device, const VkShaderModuleCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkShaderModule *module) {
    module_path = declares(info, COOPERATIVE_MATRIX) ? WNNFastPath_MatrixUnits
                  : declares(info, DOT_PRODUCT)      ? WNNFastPath_PackedDot
                  : declares(info, FLOAT16)          ? WNNFastPath_NativeFloat16
                                                     : PLAIN;
    /* Atomics need it beside matrices, which a validation layer that knows no matrices cannot tell. */
    CHECK(declares(info, DEVICE_SCOPE) == (module_path == WNNFastPath_MatrixUnits));
    module_damage = on_shader(module_path);
    module_version = info->pCode[VERSION_WORD];
    if (module_damage != WRONG_RESULTS) return real_create_module(device, info, allocator, module);

    VkShaderModuleCreateInfo patched = *info;
    uint32_t *code = malloc(2 * info->codeSize);
    patched.codeSize = negate(info->pCode, info->codeSize / sizeof *code, module_path, code) * sizeof *code;
    patched.pCode = code;
    VkResult result = real_create_module(device, &patched, allocator, module);
    free(code);
    return result;
}

static VkResult create_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                 const VkComputePipelineCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkPipeline *pipeline) {
    CHECK(count == 1);
    /* This rule too is newer than some layers. */
    bool has_full_subgroups = module_version >= VERSION_1_6 ||
                              info->stage.flags & VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    CHECK(has_full_subgroups || module_path != WNNFastPath_MatrixUnits);
    *pipeline = VK_NULL_HANDLE;
    if (module_damage == DOES_NOT_COMPILE) return VK_ERROR_UNKNOWN;
    VkResult result = real_create_pipelines(device, cache, count, info, allocator, pipeline);
    on_pipeline((uint64_t)*pipeline, module_path);
    return result;
}

static void bind(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline) {
    on_dispatch((uint64_t)pipeline);
    real_bind(commands, point, pipeline);
}

static VkResult submit_to_queue(VkQueue queue, uint32_t count, const VkSubmitInfo *info, VkFence fence) {
    on_submit();
    return real_submit(queue, count, info, fence);
}

#define INTERPOSE(function, real, ours)                                                                      \
    if (found && strcmp(name, #function) == 0) return real = (PFN_##function)found, (PFN_vkVoidFunction)ours

static PFN_vkVoidFunction find_on_device(VkDevice device, const char *name) {
    PFN_vkVoidFunction found = real_find_on_device(device, name);
    INTERPOSE(vkCreateShaderModule, real_create_module, create_module);
    INTERPOSE(vkCreateComputePipelines, real_create_pipelines, create_pipelines);
    INTERPOSE(vkCmdBindPipeline, real_bind, bind);
    INTERPOSE(vkQueueSubmit, real_submit, submit_to_queue);
    return found;
}

static PFN_vkVoidFunction find(VkInstance vulkan, const char *name) {
    PFN_vkVoidFunction found = real_find(vulkan, name);
    INTERPOSE(vkGetDeviceProcAddr, real_find_on_device, find_on_device);
    return found;
}

PFN_vkGetInstanceProcAddr sabotaged_vulkan(PFN_vkGetInstanceProcAddr real) {
    real_find = real;
    return find;
}
