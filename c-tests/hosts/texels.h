/* The meaning of texels and tensor elements, worked out on the CPU. */
#ifndef TEXELS_H
#define TEXELS_H

#include "host.h"

typedef struct Color {
    double channels[4];
} Color;

size_t texel_size(Format format);
int channel_count(Format format);

/* Fills `size` bytes with texels of finite values that differ for each `seed`. */
void fill_texels(Format format, uint8_t *texels, size_t size, unsigned seed);

/* What a shader samples, but with sRGB left as it is stored. */
Color stored_color(Format format, const uint8_t *texel);

/* Applies a transfer function to red, green and blue. */
Color apply_srgb(WNNSrgbMode srgb, Color color);

#endif
