/* An engine that concedes nothing: Vulkan 1.1 with no feature, its own allocator and its own command buffers.
 * It counts what the library asks of Vulkan. */
#ifndef STRICT_ENGINE_H
#define STRICT_ENGINE_H

#include "engine.h"

typedef struct Counts {
    int queue_uses, waits, allocations; /* vkQueue*, vkWaitForFences and vkAllocateMemory */
    int dispatches, barriers, copies_to_images, labels;
    int buffers[WNNMemoryPurpose_Scratch + 1], live_buffers; /* from the allocator */
} Counts;

extern Engine engine;
extern Counts counts;

/* While it is set, the allocator has no memory. */
extern bool is_out_of_memory;
/* Whether this thread may use the queue. The program ends if the library does so on one that may not. */
extern __thread bool has_queue;

void strict_open(void);
WNNContext strict_context(WNNInstance owner, const WNNContextOptions *options, bool only_in_flush);

/* Records a pass between the two barriers that webnn.h asks for, and no stronger ones. */
WNNTicket strict_record(WNNQueue queue, VkCommandBuffer commands, WNNCommandBuffer pass);

/* A command buffer with its fence. */
typedef struct Frame {
    VkCommandBuffer commands;
    VkFence fence;
} Frame;

/* Its command buffer is recording. */
Frame frame_begin(void);
/* The command buffer has been ended. */
void frame_submit(Frame frame);
void frame_await(Frame frame);
void frame_free(Frame frame);
/* Ends, submits, waits and frees. */
void frame_finish(Frame frame);

#endif
