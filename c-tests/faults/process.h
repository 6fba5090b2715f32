/* What the process holds, on Linux with glibc, and how much a test should do. It does not need the library.
 */
#ifndef PROCESS_H
#define PROCESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct Holdings {
    long threads, descriptors;
    long heap;     /* bytes from malloc, which the library and the driver use too */
    long resident; /* bytes, or 0 under a sanitizer, which holds on to what is freed */
} Holdings;

Holdings holdings(void);

/* Whether the threads come down to `count`. One that has been joined is listed a little longer. */
bool threads_return_to(long count);

/* `quick` times the environment's WEBNN_SOAK. */
long rounds(long quick);

/* The state of a sequence of random numbers, from the environment's WEBNN_SEED. */
uint64_t seed(unsigned stream);
unsigned random_below(uint64_t *state, unsigned bound);

#endif
