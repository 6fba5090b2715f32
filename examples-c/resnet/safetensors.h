/* Reads the float32 tensors of a safetensors file: an 8-byte length, a JSON header, then the data. */
#ifndef SAFETENSORS_H
#define SAFETENSORS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Safetensors {
    char *header;
    unsigned char *data;
    size_t size;
} Safetensors;

typedef struct Weight {
    size_t rank;
    uint32_t shape[8];
    const void *data;
    size_t size;
} Weight;

/* Each says on stderr why it failed. */
bool safetensors_load(Safetensors *file, const char *path);
bool safetensors_find(const Safetensors *file, const char *name, Weight *weight);

void safetensors_free(Safetensors *file);

#endif
