/* What the tests that run on every host need of it. Each *_host.c implements it. */
#ifndef HOST_H
#define HOST_H

#include "harness.h"

/* Conversions can write those before DEPTH16. They cannot read R32UINT. */
typedef enum Format {
    RGBA8,
    RGBA8_SRGB,
    BGRA8,
    BGRA8_SRGB,
    RGBA16F,
    RGBA32F,
    R8,
    R32F,
    RG16F,
    RGB10A2,
    RG11B10F,
    R16F,
    RG8,
    DEPTH16,
    R32UINT
} Format;

typedef struct ImageDescription {
    Format format;
    uint32_t width, height; /* of its last mip level, which with its last layer is what gets used */
    uint32_t depth;         /* how many levels and layers it has */
    bool sampled, copied_to;
    size_t size; /* of the texels of that level */
} ImageDescription;

typedef struct HostImage HostImage;

/* A minimal device has only what two queues need. */
void host_open(bool minimal);
/* Returns whether the host has had no complaint. */
bool host_close(void);

bool host_has_timestamps(void);

/* Work that is submitted between these two calls cannot start until the second. The first returns false, and
 * neither does anything, on a host that has no means for that. */
bool host_hold_queue(void);
void host_resume_queue(void);

/* Replaces `context` with one of two queues on the host's device. */
void use_host(void);

/* While it is set, a native host creates storage images of the formats that its device can store. */
extern bool host_prefers_storage;

HostImage *host_create_image(ImageDescription description);
WNNTexture host_import_image(HostImage *image);
void host_write_image(HostImage *image, const void *texels);
void host_read_image(HostImage *image, void *texels);
void host_free_image(HostImage *image);

/* Runs the tests on a device with every feature or, after the argument --minimal, on a minimal one. */
static inline int run_host_tests(const Test *tests, size_t count, int argc, char **argv) {
    bool minimal = argc > 1 && strcmp(argv[1], "--minimal") == 0;
    host_open(minimal);
    int status = run_tests(tests, count, argc - minimal, argv + minimal);
    return host_close() ? status : EXIT_FAILURE;
}

/* Counts its calls in the int that is its first userdata. */
static inline void count_release(void *count, void *unused) {
    (void)unused;
    shared_lock();
    ++*(int *)count;
    shared_unlock();
}

/* A callback runs on whichever thread is first to see that the work is done. */
static inline void await_release(const int *count) {
    shared_lock();
    while (*count == 0) shared_unlock(), sleep_ms(1), shared_lock();
    shared_unlock();
}

#endif
