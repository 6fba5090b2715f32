#define _GNU_SOURCE
#include "no_threads.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

static bool is_forbidden;
static int attempts;

void forbid_threads(void) {
    is_forbidden = true;
    attempts = 0;
}

int allow_threads(void) {
    is_forbidden = false;
    return attempts;
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *argument) {
    if (is_forbidden) {
        Dl_info caller;
        if (dladdr(__builtin_return_address(0), &caller) && strstr(caller.dli_fname, "libwebnn"))
            __atomic_add_fetch(&attempts, 1, __ATOMIC_SEQ_CST);
        return EAGAIN;
    }
    __typeof__(pthread_create) *real;
    *(void **)&real = dlsym(RTLD_NEXT, "pthread_create");
    return real(thread, attributes, run, argument);
}
