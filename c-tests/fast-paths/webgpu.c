/* Fast paths on a WGPUDevice of the caller's, with the saboteur in its table of functions. */
#include "checks.h"
#include "webgpu_matrices.h"

static Engine engine;
static WNNWebGPUFunctions real;
/* What the engine has, and what the library is told. Without a claim it gets the header's own. */
static WNNWebGPUFastPaths enabled, *claim = &enabled;
static bool may_wait = true, answers_late;

static void *create_pipeline(void *device, WNNStringView label, WNNStringView wgsl, size_t count,
                             const WNNWebGPUBindingType *types) {
    static const struct {
        const char *right, *wrong;
    } patches[] = {[WNNFastPath_NativeFloat16] = {" f16(", "-f16("},
                   [WNNFastPath_MatrixUnits] = {"row_major", "col_major"},
                   [WNNFastPath_PackedDot] = {"+ dot4I8Packed(", "- dot4I8Packed("}};
    WNNFastPath path = contains(wgsl, "_matrix;")       ? WNNFastPath_MatrixUnits
                       : contains(wgsl, "dot4I8Packed") ? WNNFastPath_PackedDot
                       : contains(wgsl, "enable f16;")  ? WNNFastPath_NativeFloat16
                                                        : PLAIN;
    Damage damage = on_shader(path);
    char *text = strndup(wgsl.data, wgsl.length);
    if (damage == DOES_NOT_COMPILE) text[wgsl.length - 2] = '\0';
    if (damage == WRONG_RESULTS) {
        CHECK(contains(wgsl, patches[path].right));
        for (char *at; (at = strstr(text, patches[path].right));)
            memcpy(at, patches[path].wrong, strlen(patches[path].wrong));
    }
    void *pipeline = real.createComputePipeline(device, label, WNN_STRING(text), count, types);
    on_pipeline((uintptr_t)pipeline, path);
    free(text);
    return pipeline;
}

static void dispatch_workgroups(void *pass, void *pipeline, void *group, uint32_t x, uint32_t y, uint32_t z) {
    on_dispatch((uintptr_t)pipeline);
    real.dispatch(pass, pipeline, group, x, y, z);
}

static void submit_commands(void *device, void *commands) {
    on_submit();
    real.submit(device, commands);
}

/* The answer of an error scope, held back until the host's events are next processed. */
typedef struct Held {
    WNNWebGPUReply ours, *theirs;
    WNNBool failed;
    char message[256];
    struct Held *next;
} Held;

static Held *held;

static void hold(void *reply, WNNBool failed, WNNStringView message) {
    Held *answer = reply;
    answer->failed = failed;
    if (failed) snprintf(answer->message, sizeof answer->message, "%.*s", (int)message.length, message.data);
    answer->next = held;
    held = answer;
}

static void pop_error_scope(void *device, WNNWebGPUReply *reply) {
    if (answers_late) {
        Held *answer = malloc(sizeof *answer);
        *answer = (Held){.ours = {hold}, .theirs = reply};
        reply = &answer->ours;
    }
    real.popErrorScope(device, reply);
}

static void process_events(void *host) {
    CHECK(may_wait);
    real.processEvents(host);
    for (Held *answer; (answer = held); free(answer)) {
        held = answer->next;
        answer->theirs->complete(answer->theirs, answer->failed, WNN_STRING(answer->message));
    }
}

static WNNWebGPUDeviceDescriptor described(void) {
    WNNWebGPUDeviceDescriptor host = wnnWebGPUDescribeDevice(engine.device, engine.adapter);
    if (claim) host.nextInChain = &claim->chain;
    if (claim && claim->matrixDialect && !(host.features & WNNFeatures_Subgroups)) {
        host.features |= WNNFeatures_Subgroups;
        host.subgroupMinSize = host.subgroupMaxSize = 8;
    }
    return host;
}

WNNContext create_context(const WNNContextOptions *options) {
    WNNWebGPUDeviceDescriptor host = described();
    WNNWebGPUFunctions spoilt = real = *host.functions;
    spoilt.createComputePipeline = create_pipeline;
    spoilt.dispatch = dispatch_workgroups;
    spoilt.submit = submit_commands;
    spoilt.popErrorScope = pop_error_scope;
    spoilt.processEvents = process_events;
    host.functions = &spoilt;
    host.instance = may_wait ? engine.instance : NULL;
    return wnnInstanceCreateWebGPUContext(instance, &host, options);
}

bool offers(WNNFastPath path) {
    return path != WNNFastPath_MatrixUnits || HOST_HAS_MATRICES;
}

static void check_offer(WNNWebGPUFastPaths *told, bool has_packed_dot) {
    claim = told;
    sabotage(PLAIN, NO_DAMAGE);
    reopen(WNNFastPathMode_Trusted);
    EACH_PATH (path) CHECK(solves(path, build_problem(path)));
    EACH_PATH (path) {
        bool is_offered =
            path == WNNFastPath_NativeFloat16 || (path == WNNFastPath_PackedDot && has_packed_dot);
        CHECK(state_of(path) == (is_offered ? WNNFastPathState_InUse : WNNFastPathState_Unavailable));
        CHECK((shaders_of(path) > 0) == is_offered);
    }
    claim = &enabled;
}

static void a_host_gets_the_shaders_of_what_it_offers_and_no_others(void) {
    WNNWebGPUFastPaths none = WNN_WEBGPU_FAST_PATHS_INIT;
    none.packedDot = WNN_FALSE;
    check_offer(NULL, true);
    check_offer(&none, false);
}

/* Dawn has another dialect, and wgpu-native's feature is not enabled. */
static void matrices_that_the_host_lacks_are_switched_off(void) {
    WNNWebGPUFastPaths untrue = WNN_WEBGPU_FAST_PATHS_INIT;
    untrue.matrixDialect = WNNMatrixDialect_Wgpu;
    untrue.matrixSize = 8;
    claim = &untrue;
    sabotage(PLAIN, NO_DAMAGE);
    reopen(WNNFastPathMode_Checked);
    CHECK(solves(WNNFastPath_MatrixUnits, build_problem(WNNFastPath_MatrixUnits)));
    CHECK(switched_off(WNNFastPath_MatrixUnits, "wgpu_cooperative_matrix") == 1);

    /* That verdict says nothing of another dialect. */
    untrue.matrixDialect = WNNMatrixDialect_Dawn;
    reopen_with_cache(WNNFastPathMode_Checked);
    CHECK(state_of(WNNFastPath_MatrixUnits) == WNNFastPathState_Unchecked);
    claim = &enabled;
}

static void matrices_that_cannot_be_are_refused(void) {
    WNNWebGPUFastPaths paths = WNN_WEBGPU_FAST_PATHS_INIT;
    paths.matrixDialect = WNNMatrixDialect_Dawn;
    paths.matrixSize = 32;
    claim = &paths;
    WNNWebGPUDeviceDescriptor host = described();
    REFUSED(wnnInstanceCreateWebGPUContext(instance, &host, NULL), TypeError, "matrixSize is 32", "8 or 16");
    paths.matrixSize = 8;
    host.features &= ~WNNFeatures_ShaderF16;
    REFUSED(wnnInstanceCreateWebGPUContext(instance, &host, NULL), TypeError, "ShaderF16 and Subgroups");
    paths.matrixDialect = WNNMatrixDialect_Undefined;
    REFUSED(wnnInstanceCreateWebGPUContext(instance, &host, NULL), TypeError, "matrixDialect is Undefined");
    claim = &enabled;
}

static void a_late_word_of_a_failed_compilation_does_not_lose_the_context(void) {
    answers_late = true;
    a_path_that_does_not_compile_is_switched_off();
    answers_late = false;
    process_events(engine.instance);
}

static bool solves_without_waiting(WNNFastPath path) {
    WNNTensor y = run_problem(path, build_problem(path));
    size_t words = (wnnTensorGetByteLength(y) + 3) / 4;
    void *results = malloc(4 * words);
    engine_read(engine, wnnTensorGetWebGPUBuffer(y), results, 4 * words);
    wnnTensorRelease(y);
    bool is_right = is_answer(path, results);
    free(results);
    return is_right;
}

static void a_host_that_may_not_wait_uses_only_what_is_trusted_or_cached(void) {
    may_wait = false;
    sabotage(PLAIN, NO_DAMAGE);
    reopen(WNNFastPathMode_Checked);
    FAILS(wnnContextCheckFastPaths(context), NotSupportedError, "cannot check native float16", "events");
    EACH_OFFERED (path) CHECK(solves_without_waiting(path));
    EACH_OFFERED (path) CHECK(state_of(path) == WNNFastPathState_Unchecked && shaders_of(path) == 0);

    reopen(WNNFastPathMode_Trusted);
    EACH_OFFERED (path) CHECK(solves_without_waiting(path) && shaders_of(path) > 0);

    may_wait = true;
    sabotage(PLAIN, SLOW);
    reopen(WNNFastPathMode_Checked);
    OK(wnnContextCheckFastPaths(context));
    may_wait = false;
    sabotage(PLAIN, NO_DAMAGE);
    reopen_with_cache(WNNFastPathMode_Checked);
    OK(wnnContextCheckFastPaths(context));
    EACH_OFFERED (path) CHECK(solves_without_waiting(path) && shaders_of(path) > 0);
    may_wait = true;
}

int main(int argc, char **argv) {
    static const Test tests[] = {TESTS_OF_CHECKS,
                                 TEST(a_host_gets_the_shaders_of_what_it_offers_and_no_others),
                                 TEST(matrices_that_the_host_lacks_are_switched_off),
                                 TEST(matrices_that_cannot_be_are_refused),
                                 TEST(a_late_word_of_a_failed_compilation_does_not_lose_the_context),
                                 TEST(a_host_that_may_not_wait_uses_only_what_is_trusted_or_cached)};
    engine = engine_open_with_matrices(&enabled);
    int status = run_tests(tests, COUNT(tests), argc, argv);
    engine_close(engine);
    return status;
}
