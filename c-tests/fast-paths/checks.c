#include "checks.h"

#include <pthread.h>

static const char *const names[] = {[WNNFastPath_NativeFloat16] = "native float16",
                                    [WNNFastPath_MatrixUnits] = "matrix units",
                                    [WNNFastPath_PackedDot] = "packed dot products"};

/* The tests read it only once the builds that write it are over. */
static struct {
    WNNLogLevel level;
    char text[1024];
} lines[16];
static size_t line_count;

static void on_log(WNNLogLevel level, WNNStringView message, void *unused1, void *unused2) {
    (void)unused1, (void)unused2;
    CHECK(line_count < COUNT(lines));
    lines[line_count].level = level;
    snprintf(lines[line_count++].text, sizeof lines->text, "%.*s", (int)message.length, message.data);
}

static int logged(WNNLogLevel level, const char *verdict, WNNFastPath path, const char *text) {
    char start[64];
    int count = 0;
    snprintf(start, sizeof start, "%s %s: ", verdict, names[path]);
    for (size_t i = 0; i < line_count; i++) {
        const char *line = lines[i].text;
        count += lines[i].level == level && strstr(line, start) == line && strstr(line, text);
    }
    return count;
}

int switched_off(WNNFastPath path, const char *text) {
    return logged(WNNLogLevel_Warning, "switching off", path, text);
}

static void replace_context(WNNFastPathMode mode, WNNChainedStruct *more, bool debug_labels) {
    WNNContextRestrictions restrictions = WNN_CONTEXT_RESTRICTIONS_INIT;
    restrictions.chain.next = more;
    restrictions.deviceClass = WNNDeviceClass_GPU;
    WNNContextFastPaths fast_paths = WNN_CONTEXT_FAST_PATHS_INIT;
    fast_paths.chain.next = &restrictions.chain;
    fast_paths.mode = mode;
    WNNContextOptions options = WNN_CONTEXT_OPTIONS_INIT;
    options.nextInChain = &fast_paths.chain;
    options.debugLabels = debug_labels;
    WNNInstanceDescriptor descriptor = WNN_INSTANCE_DESCRIPTOR_INIT;
    descriptor.logCallbackInfo.callback = on_log;

    wnnContextRelease(context);
    wnnInstanceRelease(instance);
    line_count = 0;
    instance = wnnCreateInstance(&descriptor);
    CHECK((context = create_context(&options)) != NULL);
}

void reopen(WNNFastPathMode mode) {
    replace_context(mode, NULL, false);
}

void reopen_with_cache(WNNFastPathMode mode) {
    WNNContextCache cache = WNN_CONTEXT_CACHE_INIT;
    cache.size = wnnContextGetCacheData(context, NULL, 0);
    void *data = malloc(cache.size);
    CHECK(wnnContextGetCacheData(context, data, cache.size) == cache.size);
    cache.data = data;
    replace_context(mode, &cache.chain, false);
    free(data);
}

static WNNFastPathInfo info_of(WNNFastPath path) {
    WNNFastPathInfo info = WNN_FAST_PATH_INFO_INIT;
    OK(wnnContextGetFastPathInfo(context, path, &info));
    return info;
}

WNNFastPathState state_of(WNNFastPath path) {
    return info_of(path).state;
}

static void check_states(WNNFastPathMode mode, WNNFastPathState expected) {
    reopen(mode);
    EACH_PATH (path) {
        CHECK(state_of(path) == (offers(path) ? expected : WNNFastPathState_Unavailable));
        CHECK(info_of(path).matrixSize == (path == WNNFastPath_MatrixUnits && offers(path) ? 8 : 0));
    }
}

void the_mode_decides_the_first_state(void) {
    sabotage(PLAIN, NO_DAMAGE);
    check_states(WNNFastPathMode_Undefined, WNNFastPathState_Unchecked);
    check_states(WNNFastPathMode_Checked, WNNFastPathState_Unchecked);
    check_states(WNNFastPathMode_Trusted, WNNFastPathState_InUse);
    check_states(WNNFastPathMode_Off, WNNFastPathState_Off);
    OK(wnnContextCheckFastPaths(context));
    EACH_PATH (path) CHECK(solves(path, build_problem(path)));
    EACH_PATH (path) CHECK(shaders_of(path) == 0);
    CHECK(shaders_of(PLAIN) > 0 && line_count == 0);

    /* A graph that needs none has none checked. */
    reopen(WNNFastPathMode_Checked);
    wnnGraphRelease(linear_graph(context, 4, 2, 1));
    EACH_OFFERED (path) CHECK(state_of(path) == WNNFastPathState_Unchecked);
}

/* A second context has the verdict from the start, and compiles the path's shaders of the first but for
 * that of the check. */
static void check_cache_carries(WNNFastPath path, WNNFastPathState verdict) {
    reopen_with_cache(WNNFastPathMode_Checked);
    int before = shaders_of(path), of_graph = before - 1;
    CHECK(state_of(path) == verdict);
    CHECK(solves(path, build_problem(path)));
    CHECK(shaders_of(path) - before == of_graph && line_count == 0);
}

/* The device sees the shader of the check and no other of the path, and the graph is right. */
static void check_switched_off(WNNFastPath path, WNNFastPathState verdict, const char *reason) {
    CHECK(solves(path, build_problem(path)));
    CHECK(state_of(path) == verdict && switched_off(path, reason) == 1);
    CHECK(solves(path, build_problem(path)));
    CHECK(shaders_of(path) == 1 && switched_off(path, "") == 1);
    CHECK(wnnContextGetLostReason(context) == WNNLostReason_Undefined);
    check_cache_carries(path, verdict);
}

/* On lavapipe a fast path may well be slower, so here the plain one is held back. */
void a_sound_path_is_checked_once_and_used(void) {
    EACH_OFFERED (path) {
        sabotage(PLAIN, SLOW);
        reopen(WNNFastPathMode_Checked);
        CHECK(solves(path, build_problem(path)));
        CHECK(state_of(path) == WNNFastPathState_InUse && shaders_of(path) > 1);
        CHECK(logged(WNNLogLevel_Info, "using", path, "times as long") == 1 && switched_off(path, "") == 0);
        check_cache_carries(path, WNNFastPathState_InUse);
    }
}

void a_wrong_path_is_switched_off_unless_trusted(void) {
    EACH_OFFERED (path) {
        sabotage(path, WRONG_RESULTS);
        reopen(WNNFastPathMode_Checked);
        check_switched_off(path, WNNFastPathState_Wrong, "differ from the plain path's");

        reopen_with_cache(WNNFastPathMode_Trusted);
        CHECK(!solves(path, build_problem(path)));
        CHECK(state_of(path) == WNNFastPathState_InUse && line_count == 0);

        sabotage(path, WRONG_RESULTS);
        reopen(WNNFastPathMode_Off);
        CHECK(solves(path, build_problem(path)) && shaders_of(path) == 0);
    }
}

void a_path_that_does_not_compile_is_switched_off(void) {
    for (int debug_labels = 0; debug_labels < 2; debug_labels++) {
        EACH_OFFERED (path) {
            sabotage(path, DOES_NOT_COMPILE);
            replace_context(WNNFastPathMode_Checked, NULL, debug_labels);
            check_switched_off(path, WNNFastPathState_Wrong, "cannot compile");
        }
    }
}

void a_slow_path_is_switched_off(void) {
    EACH_OFFERED (path) {
        sabotage(path, SLOW);
        reopen(WNNFastPathMode_Checked);
        check_switched_off(path, WNNFastPathState_Slower, "times as long as on the plain path");
    }
}

void all_paths_can_be_checked_before_any_build(void) {
    sabotage(WNNFastPath_PackedDot, WRONG_RESULTS);
    reopen(WNNFastPathMode_Checked);
    OK(wnnContextCheckFastPaths(context));
    OK(wnnContextCheckFastPaths(context));
    size_t checks = 0;
    EACH_OFFERED (path) {
        WNNFastPathState state = state_of(path);
        bool is_right = state == WNNFastPathState_InUse || state == WNNFastPathState_Slower;
        CHECK(path == WNNFastPath_PackedDot ? state == WNNFastPathState_Wrong : is_right);
        CHECK(shaders_of(path) == 1);
        checks++;
    }
    EACH_PATH (path) CHECK(solves(path, build_problem(path)));
    CHECK(line_count == checks);
}

void an_async_build_checks_its_paths(void) {
    EACH_OFFERED (path) {
        Completion built = {0};
        WNNGraph graph;
        sabotage(path, WRONG_RESULTS);
        reopen(WNNFastPathMode_Checked);
        await_future(start_problem(path, &built, &graph));
        CHECK(built.status == WNNStatus_Success && solves(path, graph));
        CHECK(state_of(path) == WNNFastPathState_Wrong && switched_off(path, "differ") == 1);
    }
}

/* It is locked until `doomed` is known. */
static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
static WNNFuture doomed;

static void *cancel(void *unused) {
    pthread_mutex_lock(&starting);
    OK(wnnInstanceCancelFuture(instance, doomed));
    pthread_mutex_unlock(&starting);
    return unused;
}

static void cancel_from_another_thread(void) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, cancel, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

void a_cancelled_check_leaves_no_verdict(void) {
    EACH_OFFERED (path) {
        Completion built = {0};
        WNNGraph graph;
        sabotage(path, WRONG_RESULTS);
        reopen(WNNFastPathMode_Checked);
        before_next_victim(cancel_from_another_thread);
        pthread_mutex_lock(&starting);
        doomed = start_problem(path, &built, &graph);
        pthread_mutex_unlock(&starting);
        await_future(doomed);
        CHECK(built.status == WNNStatus_Cancelled && !graph);

        /* This waits for the build's thread. The context goes on working through its blocking calls. */
        wnnInstanceRelease(instance);
        instance = NULL;
        CHECK(shaders_of(path) == 1 && state_of(path) == WNNFastPathState_Unchecked);
        CHECK(switched_off(path, "") == 0);
        CHECK(solves(path, build_problem(path)));
        CHECK(state_of(path) == WNNFastPathState_Wrong && switched_off(path, "differ") == 1);
    }
}
