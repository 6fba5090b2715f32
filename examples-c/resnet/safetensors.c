#include "safetensors.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool read_contents(Safetensors *file, FILE *stream) {
    uint64_t header_size;
    if (fseek(stream, 0, SEEK_END) != 0) return false;
    long size = ftell(stream);
    rewind(stream);
    if (size < 8 || fread(&header_size, 8, 1, stream) != 1 || header_size > (uint64_t)size - 8) return false;

    file->size = (size_t)size - 8 - header_size;
    file->header = calloc(header_size + 1, 1);
    file->data = malloc(file->size);
    return file->header && file->data && fread(file->header, 1, header_size, stream) == header_size &&
           fread(file->data, 1, file->size, stream) == file->size;
}

bool safetensors_load(Safetensors *file, const char *path) {
    *file = (Safetensors){0};
    FILE *stream = fopen(path, "rb");
    if (!stream) {
        perror(path);
        return false;
    }
    bool loaded = read_contents(file, stream);
    fclose(stream);
    if (!loaded) {
        fprintf(stderr, "%s: not a safetensors file\n", path);
        safetensors_free(file);
    }
    return loaded;
}

/* Where `text` ends in the JSON object that starts at `object`. */
static const char *after(const char *object, const char *text) {
    const char *found = strstr(object, text), *end = strchr(object, '}');
    return found && end && found < end ? found + strlen(text) : NULL;
}

/* The header is taken to have no white space, as the format's own writer leaves it. */
bool safetensors_find(const Safetensors *file, const char *name, Weight *weight) {
    char key[256];
    snprintf(key, sizeof key, "\"%s\":{", name);
    const char *object = strstr(file->header, key);
    const char *shape = object ? after(object, "\"shape\":[") : NULL;
    const char *offsets = object ? after(object, "\"data_offsets\":[") : NULL;
    size_t begin, end;
    if (!shape || !offsets || !after(object, "\"dtype\":\"F32\"") ||
        sscanf(offsets, "%zu,%zu", &begin, &end) != 2 || begin > end || end > file->size) {
        fprintf(stderr, "the weights have no whole float32 tensor \"%s\"\n", name);
        return false;
    }
    *weight = (Weight){.data = file->data + begin, .size = end - begin};
    for (char *next; weight->rank < 8 && *shape != ']'; shape = next + (*next == ',')) {
        weight->shape[weight->rank++] = (uint32_t)strtoul(shape, &next, 10);
    }
    return true;
}

void safetensors_free(Safetensors *file) {
    free(file->header);
    free(file->data);
    *file = (Safetensors){0};
}
