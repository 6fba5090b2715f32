#include "photo.h"

#include <math.h>
#include <stdio.h>

#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#include <stb_image.h>

/* The mean over a square of the photo, in which pixels at the edge count by the part that is inside. */
static uint8_t mean(const uint8_t *channel, int width, int height, double left, double top, double side) {
    double sum = 0;
    for (int y = (int)top; y < top + side && y < height; y++) {
        for (int x = (int)left; x < left + side && x < width; x++) {
            double area =
                (fmin(x + 1, left + side) - fmax(x, left)) * (fmin(y + 1, top + side) - fmax(y, top));
            sum += area * channel[((size_t)y * width + x) * 3];
        }
    }
    return (uint8_t)lround(sum / (side * side));
}

bool photo_load(const char *path, int size, uint8_t *rgb) {
    int width, height;
    uint8_t *photo = stbi_load(path, &width, &height, NULL, 3);
    if (!photo) {
        fprintf(stderr, "%s: cannot be read as a PNG or a JPEG: %s\n", path, stbi_failure_reason());
        return false;
    }
    double side = fmin(width, height), step = side / size;
    for (int i = 0; i < size * size * 3; i++) {
        double left = (width - side) / 2 + i / 3 % size * step,
               top = (height - side) / 2 + i / 3 / size * step;
        rgb[i] = mean(photo + i % 3, width, height, left, top, step);
    }
    stbi_image_free(photo);
    return true;
}
