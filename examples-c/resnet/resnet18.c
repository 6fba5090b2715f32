#include "resnet18.h"

#include <assert.h>
#include <stdio.h>

/* The operands made so far, to release them together. */
typedef struct Net {
    WNNGraphBuilder builder;
    const Safetensors *weights;
    WNNOperand operands[256];
    size_t count;
} Net;

static WNNOperand keep(Net *net, WNNOperand operand) {
    assert(net->count < sizeof net->operands / sizeof *net->operands);
    return net->operands[net->count++] = operand;
}

static WNNOperand constant(Net *net, Weight weight) {
    WNNOperandDescriptor type = {
        .dataType = WNNOperandDataType_Float32, .rank = weight.rank, .shape = weight.shape};
    return keep(net, wnnGraphBuilderConstantBorrowed(net->builder, &type, weight.data, weight.size,
                                                     WNN_RELEASE_CALLBACK_INFO_INIT));
}

static WNNOperand weight(Net *net, const char *layer, const char *part) {
    char name[128];
    snprintf(name, sizeof name, "%s.%s", layer, part);
    Weight found = {0}; /* With no data, the constant is invalid and the build fails. */
    safetensors_find(net->weights, name, &found);
    return constant(net, found);
}

static WNNOperand relu(Net *net, WNNOperand x) {
    return keep(net, wnnGraphBuilderRelu(net->builder, x, NULL));
}

/* A convolution and its batch normalisation, which the compiler folds into it. */
static WNNOperand conv(Net *net, WNNOperand x, const char *block, const char *conv_name,
                       const char *norm_name, uint32_t stride, uint32_t padding) {
    char name[64];
    snprintf(name, sizeof name, "%s%s", block, conv_name);
    WNNConv2dOptions options = WNN_CONV2D_OPTIONS_INIT;
    options.label = WNN_STRING(name);
    options.strideCount = 2;
    options.strides = (uint32_t[]){stride, stride};
    options.paddingCount = 4;
    options.padding = (uint32_t[]){padding, padding, padding, padding};
    x = keep(net, wnnGraphBuilderConv2d(net->builder, x, weight(net, name, "weight"), &options));

    snprintf(name, sizeof name, "%s%s", block, norm_name);
    WNNBatchNormalizationOptions norm = WNN_BATCH_NORMALIZATION_OPTIONS_INIT;
    norm.label = WNN_STRING(name);
    norm.scale = weight(net, name, "weight");
    norm.bias = weight(net, name, "bias");
    WNNOperand mean = weight(net, name, "running_mean"), variance = weight(net, name, "running_var");
    return keep(net, wnnGraphBuilderBatchNormalization(net->builder, x, mean, variance, &norm));
}

static WNNOperand residual_block(Net *net, WNNOperand x, int layer, int index) {
    char block[32];
    snprintf(block, sizeof block, "layer%d.%d.", layer, index);
    uint32_t stride = layer > 1 && index == 0 ? 2 : 1;
    WNNOperand y = relu(net, conv(net, x, block, "conv1", "bn1", stride, 1));
    y = conv(net, y, block, "conv2", "bn2", 1, 1);
    if (stride == 2) x = conv(net, x, block, "downsample.0", "downsample.1", stride, 0);
    return relu(net, keep(net, wnnGraphBuilderAdd(net->builder, y, x, NULL)));
}

/* Gives each channel the mean and the deviation that the network was trained with. */
static WNNOperand normalize(Net *net, WNNOperand image) {
    static const float mean[] = {0.485f, 0.456f, 0.406f}, deviation[] = {0.229f, 0.224f, 0.225f};
    WNNOperand offset = constant(net, (Weight){3, {3, 1, 1}, mean, sizeof mean});
    WNNOperand scale = constant(net, (Weight){3, {3, 1, 1}, deviation, sizeof deviation});
    WNNOperand centered = keep(net, wnnGraphBuilderSub(net->builder, image, offset, NULL));
    return keep(net, wnnGraphBuilderDiv(net->builder, centered, scale, NULL));
}

ResNet18 resnet18(WNNGraphBuilder builder, const Safetensors *weights, WNNOperand image) {
    Net net = {.builder = builder, .weights = weights};
    WNNOperand x = relu(&net, conv(&net, normalize(&net, image), "", "conv1", "bn1", 2, 3));

    WNNPool2dOptions pool = {.windowDimensionCount = 2,
                             .windowDimensions = (uint32_t[]){3, 3},
                             .strideCount = 2,
                             .strides = (uint32_t[]){2, 2},
                             .paddingCount = 4,
                             .padding = (uint32_t[]){1, 1, 1, 1}};
    x = keep(&net, wnnGraphBuilderMaxPool2d(builder, x, &pool));
    for (int block = 0; block < 8; block++) x = residual_block(&net, x, 1 + block / 2, block % 2);

    WNNOperand pooled = keep(&net, wnnGraphBuilderAveragePool2d(builder, x, NULL));
    pooled = keep(&net, wnnGraphBuilderReshape(builder, pooled, 2, (uint32_t[]){1, 512}, NULL));
    WNNGemmOptions gemm = WNN_GEMM_OPTIONS_INIT;
    gemm.label = WNN_STRING("fc");
    gemm.c = weight(&net, "fc", "bias");
    gemm.bTranspose = WNN_TRUE;

    ResNet18 network = {.features = x, .classifier = weight(&net, "fc", "weight")};
    network.logits = wnnGraphBuilderGemm(builder, pooled, network.classifier, &gemm);
    wnnOperandAddRef(network.features);
    wnnOperandAddRef(network.classifier);
    while (net.count > 0) wnnOperandRelease(net.operands[--net.count]);
    return network;
}

void resnet18_release(ResNet18 network) {
    wnnOperandRelease(network.features);
    wnnOperandRelease(network.classifier);
    wnnOperandRelease(network.logits);
}
