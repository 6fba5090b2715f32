/* Replaces pthread_create() in the whole process. */
#ifndef NO_THREADS_H
#define NO_THREADS_H

/* Until allow_threads(), it fails for everyone. That returns how many times the library has tried. */
void forbid_threads(void);
int allow_threads(void);

#endif
