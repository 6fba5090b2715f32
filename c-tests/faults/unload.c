/* unload LIBRARY
 * Loads the library as a plug-in, shuts it down in the middle of a build, and unloads it. The program is not
 * linked to it, so it has no harness. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <webnn.h>

#include "process.h"

#define CHECK(condition)                                                                                     \
    ((condition) ? (void)0 : (fprintf(stderr, "%d: false: %s\n", __LINE__, #condition), _Exit(1)))
#define WNN(name) ((WNNProc##name)find(WNN_STRING("wnn" #name)))

enum { KERNELS = 12 };

static const char *path;
static void *library;
static WNNProcGetProcAddress find;
static uint64_t randomness;
static int callbacks, interruptions;

static void load(void) {
    CHECK((library = dlopen(path, RTLD_NOW | RTLD_LOCAL)) != NULL);
    void *symbol = dlsym(library, "wnnGetProcAddress");
    memcpy(&find, &symbol, sizeof find);
    CHECK(WNN(GetVersion)() == WNN_VERSION);
}

static void built(WNNStatus status, WNNGraph graph, WNNStringView message, void *unused1, void *unused2) {
    (void)message, (void)unused1, (void)unused2;
    CHECK(status == WNNStatus_Success || status == WNNStatus_Cancelled ||
          status == WNNStatus_InvalidStateError);
    WNN(GraphRelease)(graph);
    interruptions += status != WNNStatus_Success;
    callbacks++;
}

/* Each output has a shader of its own, so that there is much to compile. */
static void start_build(WNNContext context) {
    WNNGraphBuilder builder = WNN(ContextCreateGraphBuilder)(context, NULL);
    WNNNamedOperand outputs[KERNELS];
    for (uint32_t i = 0; i < KERNELS; i++) {
        WNNStringView name = {&"abcdefghijklmnop"[i], 1};
        WNNOperandDescriptor type = {NULL, WNNOperandDataType_Float32, 2, (uint32_t[]){8 + i, 8 + i}};
        WNNOperand x = WNN(GraphBuilderInput)(builder, name, &type);
        outputs[i] = (WNNNamedOperand){NULL, {name.data, 2}, WNN(GraphBuilderMatmul)(builder, x, x, NULL)};
        WNN(OperandRelease)(x);
    }
    WNNBuildCallbackInfo callback = {.mode = WNNCallbackMode_AllowSpontaneous, .callback = built};
    CHECK(WNN(GraphBuilderBuildAsync)(builder, KERNELS, outputs, NULL, callback).id != 0);
    for (uint32_t i = 0; i < KERNELS; i++) WNN(OperandRelease)(outputs[i].operand);
    WNN(GraphBuilderRelease)(builder);
}

static void *shut_down_in_a_build(void *unused) {
    WNNInstance instance = WNN(CreateInstance)(NULL);
    WNNContext context = WNN(InstanceCreateContext)(instance, NULL);
    int before = callbacks;
    start_build(context);
    nanosleep(&(struct timespec){0, (1 << random_below(&randomness, 8)) * 500000L}, NULL);
    if (random_below(&randomness, 2)) CHECK(WNN(ContextDestroy)(context) == WNNStatus_Success);
    if (random_below(&randomness, 2)) {
        WNN(ContextRelease)(context), WNN(InstanceRelease)(instance);
    } else {
        WNN(InstanceRelease)(instance), WNN(ContextRelease)(context);
    }
    CHECK(callbacks == before + 1);
    return unused;
}

static pthread_barrier_t meeting;

/* A thread of the host's that makes one small call, and ends after the library is closed. Whatever the call
 * left to be done at the end of the thread must not run unloaded code. */
static void *outlive_library(void *context) {
    CHECK(WNN(ContextPushErrorScope)(context, WNNStatus_Undefined) == WNNStatus_Success);
    for (int i = 0; i < 2; i++) pthread_barrier_wait(&meeting);
    return NULL;
}

static pthread_t survivor;

static void *start_survivor(void *unused) {
    WNNInstance instance = WNN(CreateInstance)(NULL);
    WNNContext context = WNN(InstanceCreateContext)(instance, NULL);
    CHECK(pthread_create(&survivor, NULL, outlive_library, context) == 0);
    pthread_barrier_wait(&meeting);
    WNN(ContextRelease)(context), WNN(InstanceRelease)(instance);
    return unused;
}

/* The C library keeps a plug-in loaded for a thread that has used it much, so the main thread does not. */
static void on_a_thread(void *(*work)(void *)) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, work, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void round_trip(void) {
    load();
    on_a_thread(start_survivor);
    on_a_thread(shut_down_in_a_build);
    CHECK(dlclose(library) == 0);
    pthread_barrier_wait(&meeting);
    CHECK(pthread_join(survivor, NULL) == 0);
}

int main(int argc, char **argv) {
    CHECK(argc == 2 && pthread_barrier_init(&meeting, NULL, 2) == 0);
    path = argv[1];
    randomness = seed(0);
    Holdings before = holdings();
    long count = rounds(12);
    for (long i = 0; i < count; i++) {
        round_trip();
        CHECK(threads_return_to(before.threads) && holdings().descriptors == before.descriptors);
    }
    fprintf(stderr, "%d of %ld builds were interrupted\n", interruptions, count);
    CHECK(interruptions > 0);
    return EXIT_SUCCESS;
}
