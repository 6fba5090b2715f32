/* Runs an image model on NV12 frames of FFmpeg's own Vulkan device. */
#ifndef FILTER_H
#define FILTER_H

#include <libavutil/frame.h>
#include <stdbool.h>
#include <webnn.h>

typedef struct Filter {
    WNNInstance instance;
    WNNContext context;
    WNNGraph graph;
    WNNNamedTensor input, output;
    int width, height; /* of the result */
} Filter;

/* The model takes and gives one RGB image from 0 to 1, as [1, 3, height, width]. Errors go to stderr. Close
 * the filter whether or not this succeeds, and before the device. */
bool filter_open(Filter *filter, AVBufferRef *device, const char *model_path, int width, int height);
void filter_close(Filter *filter);

/* It only submits. The frames' semaphores order the work with FFmpeg's. */
bool filter_run(Filter *filter, AVFrame *source, AVFrame *destination);

#endif
