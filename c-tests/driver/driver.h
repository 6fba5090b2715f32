/* Stands between the library and Vulkan, and behaves as the drivers of real GPUs may. */
#ifndef DRIVER_H
#define DRIVER_H

#include <vulkan/vulkan.h>

#include "harness.h"

/* Returns a vkGetInstanceProcAddr that stands in front of `real`. Call it on the main thread. */
PFN_vkGetInstanceProcAddr interposed_vulkan(PFN_vkGetInstanceProcAddr real);

/* Work that is submitted between these two calls cannot start until the second. */
void hold_queue(void);
void resume_queue(void);
/* Call it once the queue is idle. */
void forget_hold(void);

typedef enum Stall { NO_STALL, STALL_ALLOCATIONS, STALL_SUBMITS } Stall;

/* From now on, each such call of another thread than the main one waits for end_stall(). */
void stall(Stall calls);
bool is_stalled(void);
void end_stall(void);

/* Shaders from now on divide by a reciprocal, which is flushed if it is subnormal, and get inexact roots. */
void approximate(bool enabled);
int approximated_instructions(void);

int created_pipelines(void);

/* Replaces `context` with one of two queues on the kind of device that this program tests. */
void use_device(void);

extern const Test ordering_tests[], division_tests[], size_tests[];
extern const size_t ordering_test_count, division_test_count, size_test_count;

#endif
