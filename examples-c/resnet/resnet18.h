/* ResNet-18, built through webnn.h from weights with timm's names. */
#ifndef RESNET18_H
#define RESNET18_H

#include <webnn.h>

#include "safetensors.h"

enum { RESNET18_SIZE = 224, RESNET18_CLASSES = 1000 };

/* The caller releases each. They are invalid if a weight is missing or misshapen. */
typedef struct ResNet18 {
    WNNOperand features;   /* [1, 512, 7, 7], from the last block */
    WNNOperand classifier; /* [1000, 512], the weight of each feature for each class */
    WNNOperand logits;     /* [1, 1000] */
} ResNet18;

/* Adds the network to `builder`. `image` is float32 [1, 3, 224, 224], RGB from 0 to 1. The weights are
 * borrowed: keep them until the build has ended and the builder is released. */
ResNet18 resnet18(WNNGraphBuilder builder, const Safetensors *weights, WNNOperand image);

void resnet18_release(ResNet18 network);

#endif
