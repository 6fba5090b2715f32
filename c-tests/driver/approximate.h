/* Rewrites SPIR-V to divide and to take roots as a GPU does. */
#ifndef APPROXIMATE_H
#define APPROXIMATE_H

#include <stddef.h>
#include <stdint.h>

typedef struct Approximation {
    uint32_t *code; /* for free() */
    size_t length;
    int instructions; /* that were replaced */
} Approximation;

/* `a / b` becomes `a * (1 / b)` with a subnormal reciprocal flushed, and `sqrt(x)` becomes
 * `1 / inverseSqrt(x)`. */
Approximation approximate_module(const uint32_t *code, size_t length);

#endif
