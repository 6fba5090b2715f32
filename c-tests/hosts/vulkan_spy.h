/* Stands between the library and Vulkan. It shows the device with a second family, of one compute-only
 * queue, which is really the first queue again, and notes what the library does. */
#ifndef VULKAN_SPY_H
#define VULKAN_SPY_H

#include "vulkan_host.h"

/* The timeline semaphores of one vkQueueSubmit. */
typedef struct Submitted {
    Moment waits[4], signals[4];
    int wait_count, signal_count;
} Submitted;

typedef struct Spy {
    Submitted last;
    int submits, unlocked_submits, locks_held;
    int concurrent_buffers, exclusive_storage_buffers;
    VkPipelineStageFlags compute_family_stages; /* all that its barriers have named */
} Spy;

extern Spy spy;

/* Replaces `context` with one that has a queue on each family, and clears the notes. */
void use_spied_host(void);

#endif
