#include "thread.h"

#include <stdlib.h>

#ifdef _WIN32
#include <windows.h>

struct Thread {
    HANDLE handle;
    void *(*run)(void *);
    void *argument;
};

static SRWLOCK lock = SRWLOCK_INIT;

static DWORD WINAPI enter(void *self) {
    Thread *thread = self;
    thread->run(thread->argument);
    return 0;
}

Thread *thread_start(void *(*run)(void *), void *argument) {
    Thread *thread = malloc(sizeof *thread);
    *thread = (Thread){NULL, run, argument};
    if (!(thread->handle = CreateThread(NULL, 0, enter, thread, 0, NULL))) abort();
    return thread;
}

void thread_join(Thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
    free(thread);
}

void sleep_ms(long milliseconds) {
    Sleep((DWORD)milliseconds);
}

void shared_lock(void) {
    AcquireSRWLockExclusive(&lock);
}

void shared_unlock(void) {
    ReleaseSRWLockExclusive(&lock);
}
#else
#include <pthread.h>
#include <time.h>

struct Thread {
    pthread_t handle;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

Thread *thread_start(void *(*run)(void *), void *argument) {
    Thread *thread = malloc(sizeof *thread);
    if (pthread_create(&thread->handle, NULL, run, argument) != 0) abort();
    return thread;
}

void thread_join(Thread *thread) {
    pthread_join(thread->handle, NULL);
    free(thread);
}

void sleep_ms(long milliseconds) {
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, NULL);
}

void shared_lock(void) {
    pthread_mutex_lock(&lock);
}

void shared_unlock(void) {
    pthread_mutex_unlock(&lock);
}
#endif
