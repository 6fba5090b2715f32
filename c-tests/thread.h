/* Threads for the tests, on POSIX and on Windows. */
#ifndef THREAD_H
#define THREAD_H

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Thread Thread;

Thread *thread_start(void *(*run)(void *), void *argument);
void thread_join(Thread *thread);
void sleep_ms(long milliseconds);

/* One lock for all that the threads of a test share. It is not recursive. */
void shared_lock(void);
void shared_unlock(void);

#ifdef __cplusplus
}
#endif

#endif
