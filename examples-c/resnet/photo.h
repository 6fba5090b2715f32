#ifndef PHOTO_H
#define PHOTO_H

#include <stdbool.h>
#include <stdint.h>

/* Fills `rgb` with the central square of a PNG or JPEG, as `size` by `size` pixels of three bytes.
 * Says on stderr why it failed. */
bool photo_load(const char *path, int size, uint8_t *rgb);

#endif
