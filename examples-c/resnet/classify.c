/* Classifies a photo with ResNet-18. `make demo` fetches the files and runs this. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <webnn.h>

#include "options.h"
#include "photo.h"
#include "resnet18.h"

static const uint32_t photo_shape[] = {1, RESNET18_SIZE, RESNET18_SIZE, 3};
static uint8_t pixels[RESNET18_SIZE * RESNET18_SIZE * 3];
static float logits[RESNET18_CLASSES], probabilities[RESNET18_CLASSES];
static char labels[RESNET18_CLASSES][256];

static double milliseconds(void) {
#ifdef _WIN32
    /* There it counts real time, in milliseconds. */
    return 1e3 * clock() / CLOCKS_PER_SEC;
#else
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
#endif
}

/* From the bytes of the photo to the probabilities, all on the device. */
static WNNGraph build(WNNContext context, const Safetensors *weights, WNNPrecision precision) {
    WNNOperandDescriptor type = {.dataType = WNNOperandDataType_Uint8, .rank = 4, .shape = photo_shape};
    WNNTransposeOptions to_planes = {.permutationCount = 4, .permutation = (uint32_t[]){0, 3, 1, 2}};
    WNNLinearOptions to_unit = {.alpha = 1.0 / 255};

    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand x[5] = {wnnGraphBuilderInput(builder, WNN_STRING("photo"), &type)};
    x[1] = wnnGraphBuilderCast(builder, x[0], WNNOperandDataType_Float32, NULL);
    x[2] = wnnGraphBuilderTranspose(builder, x[1], &to_planes);
    x[3] = wnnGraphBuilderLinear(builder, x[2], &to_unit);
    ResNet18 network = resnet18(builder, weights, x[3]);
    x[4] = wnnGraphBuilderSoftmax(builder, network.logits, 1, NULL);

    WNNNamedOperand outputs[] = {{.name = WNN_STRING("logits"), .operand = network.logits},
                                 {.name = WNN_STRING("probabilities"), .operand = x[4]}};
    WNNBuildPrecision narrowing = WNN_BUILD_PRECISION_INIT;
    narrowing.precision = precision;
    WNNGraph graph =
        wnnGraphBuilderBuild(builder, 2, outputs, &(WNNBuildOptions){.nextInChain = &narrowing.chain});
    for (int i = 0; i < 5; i++) wnnOperandRelease(x[i]);
    resnet18_release(network);
    wnnGraphBuilderRelease(builder);
    return graph;
}

/* Returns the time of the second of two runs, with its upload and its readback. */
static double infer(WNNContext context, WNNGraph graph) {
    WNNTensorDescriptor photo = {.dataType = WNNOperandDataType_Uint8, .rank = 4, .shape = photo_shape};
    WNNTensorDescriptor scores = {
        .dataType = WNNOperandDataType_Float32, .rank = 2, .shape = (uint32_t[]){1, RESNET18_CLASSES}};
    photo.writable = scores.readable = WNN_TRUE;
    WNNNamedTensor tensors[] = {
        {.name = WNN_STRING("photo"), .tensor = wnnContextCreateTensor(context, &photo)},
        {.name = WNN_STRING("logits"), .tensor = wnnContextCreateTensor(context, &scores)},
        {.name = WNN_STRING("probabilities"), .tensor = wnnContextCreateTensor(context, &scores)}};

    double start = 0;
    for (int run = 0; run < 2; run++) {
        start = milliseconds();
        wnnContextWriteTensor(context, tensors[0].tensor, pixels, sizeof pixels);
        wnnContextDispatch(context, graph, 1, tensors, 2, tensors + 1, NULL);
        wnnContextReadTensor(context, tensors[2].tensor, probabilities, sizeof probabilities);
    }
    double time = milliseconds() - start;
    wnnContextReadTensor(context, tensors[1].tensor, logits, sizeof logits);
    for (int i = 0; i < 3; i++) wnnTensorRelease(tensors[i].tensor);
    return time;
}

static bool load_labels(const char *path) {
    FILE *file = fopen(path, "r");
    int count = 0;
    while (file && count < RESNET18_CLASSES && fscanf(file, "%255[^\n] ", labels[count]) == 1) count++;
    if (file) fclose(file);
    if (count < RESNET18_CLASSES)
        fprintf(stderr, "%s: read %d labels of %d\n", path, count, RESNET18_CLASSES);
    return count == RESNET18_CLASSES;
}

static void print_top_five(void) {
    for (int rank = 0; rank < 5; rank++) {
        int best = 0;
        for (int i = 1; i < RESNET18_CLASSES; i++) best = probabilities[i] > probabilities[best] ? i : best;
        printf("%6.1f%%  %s\n", 100 * probabilities[best], labels[best]);
        probabilities[best] = -1;
    }
}

static void print_fast_paths(WNNContext context) {
    static const char *const names[] = {[WNNFastPath_NativeFloat16] = "native float16",
                                        [WNNFastPath_MatrixUnits] = "matrix units",
                                        [WNNFastPath_PackedDot] = "packed dot products"};
    int count = 0;
    for (WNNFastPath path = WNNFastPath_NativeFloat16; path <= WNNFastPath_PackedDot; path++) {
        WNNFastPathInfo info = WNN_FAST_PATH_INFO_INIT;
        wnnContextGetFastPathInfo(context, path, &info);
        if (info.state == WNNFastPathState_InUse)
            printf("%s%s", count++ ? ", " : "Fast paths in use: ", names[path]);
    }
    if (count) printf("\n");
}

static bool classify(WNNContext context, const Safetensors *weights, WNNPrecision precision) {
    WNNAdapterInfo adapter = WNN_ADAPTER_INFO_INIT;
    wnnContextGetAdapterInfo(context, &adapter);
    printf("Device: %.*s%s\n", (int)adapter.name.length, adapter.name.data,
           wnnContextIsAccelerated(context) ? "" : ", a software driver");
    fflush(stdout);

    double start = milliseconds();
    WNNGraph graph = build(context, weights, precision);
    double build_time = milliseconds() - start, time = graph ? infer(context, graph) : 0;
    wnnGraphRelease(graph);
    if (wnnGetLastError().status != WNNStatus_Success) return false; /* The log has the cause. */
    print_top_five();
    printf("Built in %.0f ms, inferred in %.1f ms\n", build_time, time);
    print_fast_paths(context);
    return true;
}

/* Writes the pixels and then the logits, for comparison with another runtime. */
static bool dump(const char *path) {
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(pixels, sizeof pixels, 1, file) && fwrite(logits, sizeof logits, 1, file);
    if (file && fclose(file) != 0) written = false;
    if (!written) perror(path);
    return written;
}

static WNNContext create_context(WNNInstance instance, const Options *options) {
    WNNContextRestrictions restrictions = WNN_CONTEXT_RESTRICTIONS_INIT;
    restrictions.deviceClass = options->device_class;
    WNNContextFastPaths fast_paths = WNN_CONTEXT_FAST_PATHS_INIT;
    fast_paths.mode = options->fast_paths;
    fast_paths.chain.next = &restrictions.chain;
    WNNContextOptions context_options = WNN_CONTEXT_OPTIONS_INIT;
    context_options.nextInChain = &fast_paths.chain;
    return wnnInstanceCreateContext(instance, &context_options);
}

int main(int argc, char **argv) {
    Options options;
    if (!options_parse(&options, argc, argv)) return 2;
    Safetensors weights;
    if (!photo_load(options.photo, RESNET18_SIZE, pixels) || !load_labels(options.labels) ||
        !safetensors_load(&weights, options.weights)) {
        return EXIT_FAILURE;
    }
    WNNInstance instance = wnnCreateInstance(NULL);
    WNNContext context = create_context(instance, &options);
    bool succeeded =
        context && classify(context, &weights, options.precision) && (!options.dump || dump(options.dump));
    wnnContextRelease(context);
    wnnInstanceRelease(instance);
    safetensors_free(&weights);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
