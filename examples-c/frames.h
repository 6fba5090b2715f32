/* What the examples for Vulkan and for WebGPU have in common: the network's part in a frame. */
#ifndef FRAMES_H
#define FRAMES_H

#include <stdbool.h>
#include <webnn.h>

/* Each frame in flight has a slot in the engine's buffer: x, and then y. */
enum { FRAMES = 12, IN_FLIGHT = 3, LENGTH = 64, TENSOR_BYTES = LENGTH * 4, SLOT_BYTES = 2 * TENSOR_BYTES };

/* Records y = relu(x) * 2 once for each slot. The passes keep alive all that they need. */
void record_passes(WNNContext context, WNNBuffer slots, WNNCommandBuffer passes[IN_FLIGHT]);

/* The engine writes x[i] = frame - i and shows y + 0.5. In a last frame it works alone, on an old y. */
bool check_screen(const float screen[FRAMES + 1][LENGTH]);

#endif
