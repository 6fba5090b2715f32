#include "process.h"

#include <dirent.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

extern size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

static long entries(const char *path) {
    DIR *folder = opendir(path);
    if (!folder) abort();
    long count = 0;
    for (struct dirent *entry; (entry = readdir(folder));) count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

static long resident_bytes(void) {
    long pages;
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || fscanf(file, "%*d %ld", &pages) != 1) abort();
    fclose(file);
    return pages * sysconf(_SC_PAGESIZE);
}

Holdings holdings(void) {
    Holdings now = {.threads = entries("/proc/self/task"), .descriptors = entries("/proc/self/fd")};
    if (__sanitizer_get_current_allocated_bytes) {
        now.heap = (long)__sanitizer_get_current_allocated_bytes();
    } else {
        malloc_trim(0);
        struct mallinfo2 heap = mallinfo2();
        now.heap = (long)(heap.uordblks + heap.hblkhd);
        now.resident = resident_bytes();
    }
    return now;
}

bool threads_return_to(long count) {
    for (int i = 0; i < 1000 && entries("/proc/self/task") > count; i++)
        nanosleep(&(struct timespec){0, 10000000}, NULL);
    return entries("/proc/self/task") <= count;
}

static long setting(const char *name) {
    const char *value = getenv(name);
    return value && atol(value) > 0 ? atol(value) : 1;
}

long rounds(long quick) {
    return quick * setting("WEBNN_SOAK");
}

uint64_t seed(unsigned stream) {
    return (uint64_t)setting("WEBNN_SEED") << 16 | stream;
}

unsigned random_below(uint64_t *state, unsigned bound) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (unsigned)(*state >> 33) % bound;
}
