#include "texels.h"

#include <math.h>

size_t texel_size(Format format) {
    if (format == DEPTH16 || format == R16F || format == RG8) return 2;
    return format == R8 ? 1 : format == RGBA16F ? 8 : format == RGBA32F ? 16 : 4;
}

int channel_count(Format format) {
    if (format == R8 || format == R16F || format == R32F || format == DEPTH16) return 1;
    return format == RG16F || format == RG8 ? 2 : format == RG11B10F ? 3 : 4;
}

void fill_texels(Format format, uint8_t *texels, size_t size, unsigned seed) {
    for (size_t i = 0; i < size; i += 4) {
        uint32_t word = seed = seed * 1664525u + 1013904223u;
        word ^= word >> 15;
        /* Exponents are set so that magnitudes lie between 1/8 and 2. */
        if (format == RGBA32F || format == R32F) word = (word & 0x81ffffff) | 0x3e000000;
        if (format == RGBA16F || format == RG16F || format == R16F) word = (word & 0x8fff8fff) | 0x30003000;
        if (format == RG11B10F) word = (word & 0x1fc7f8ff) | 0x60180300;
        memcpy(texels + i, &word, size - i < 4 ? size - i : 4);
    }
}

/* An unsigned float with an exponent of five bits. */
static double small_float(uint32_t bits, int mantissa_bits) {
    int exponent = bits >> mantissa_bits & 31;
    double fraction = ldexp(bits & ((1u << mantissa_bits) - 1), -mantissa_bits);
    return exponent ? ldexp(1 + fraction, exponent - 15) : ldexp(fraction, -14);
}

Color stored_color(Format format, const uint8_t *texel) {
    union {
        uint32_t word;
        uint16_t halves[4];
        float floats[4];
    } as = {0};
    memcpy(&as, texel, texel_size(format));
    Color color = {{0, 0, 0, 1}};
    for (int i = 0; i < channel_count(format); i++) {
        double *value = &color.channels[i];
        if (format == RGBA32F || format == R32F) {
            *value = as.floats[i];
        } else if (format == RGBA16F || format == RG16F || format == R16F) {
            *value = small_float(as.halves[i], 10) * (as.halves[i] >> 15 ? -1 : 1);
        } else if (format == RGB10A2) {
            *value = (as.word >> 10 * i & 1023) / (i < 3 ? 1023.0 : 3.0);
        } else if (format == RG11B10F) {
            *value = small_float(as.word >> 11 * i, i < 2 ? 6 : 5);
        } else if (format == DEPTH16) {
            *value = as.halves[0] / 65535.0;
        } else {
            *value = texel[(format == BGRA8 || format == BGRA8_SRGB) && i < 3 ? 2 - i : i] / 255.0;
        }
    }
    return color;
}

Color apply_srgb(WNNSrgbMode srgb, Color color) {
    for (double *value = color.channels; value < color.channels + 3; value++) {
        double x = *value;
        if (srgb == WNNSrgbMode_Encode) *value = x <= 0.0031308 ? 12.92 * x : 1.055 * pow(x, 1 / 2.4) - 0.055;
        if (srgb == WNNSrgbMode_Decode) *value = x <= 0.04045 ? x / 12.92 : pow((x + 0.055) / 1.055, 2.4);
    }
    return color;
}
