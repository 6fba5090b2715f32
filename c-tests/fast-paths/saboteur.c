#include "saboteur.h"

#include <pthread.h>
#include <time.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

typedef struct Pipeline {
    uint64_t handle;
    WNNFastPath path;
    bool has_run;
} Pipeline;

static struct State {
    WNNFastPath victim;
    Damage damage;
    void (*hook)(void);
    int shaders[WNNFastPath_PackedDot + 1];
    Pipeline pipelines[256];
    size_t pipeline_count;
    Pipeline *dispatched;
    /* When the victim's rival was last submitted, unless the victim has been since, and how long it took. */
    long rival_start, rival_time;
} state;

void sabotage(WNNFastPath victim, Damage damage) {
    pthread_mutex_lock(&lock);
    state = (struct State){.victim = victim, .damage = damage};
    pthread_mutex_unlock(&lock);
}

void before_next_victim(void (*hook)(void)) {
    pthread_mutex_lock(&lock);
    state.hook = hook;
    pthread_mutex_unlock(&lock);
}

int shaders_of(WNNFastPath path) {
    pthread_mutex_lock(&lock);
    int count = state.shaders[path];
    pthread_mutex_unlock(&lock);
    return count;
}

Damage on_shader(WNNFastPath path) {
    pthread_mutex_lock(&lock);
    state.shaders[path]++;
    bool is_victim = path == state.victim;
    Damage damage = is_victim ? state.damage : NO_DAMAGE;
    void (*hook)(void) = is_victim ? state.hook : NULL;
    if (is_victim) state.hook = NULL;
    pthread_mutex_unlock(&lock);
    if (hook) hook();
    return damage;
}

void on_pipeline(uint64_t pipeline, WNNFastPath path) {
    pthread_mutex_lock(&lock);
    CHECK(state.pipeline_count < COUNT(state.pipelines));
    state.pipelines[state.pipeline_count++] = (Pipeline){pipeline, path, false};
    pthread_mutex_unlock(&lock);
}

void on_dispatch(uint64_t pipeline) {
    pthread_mutex_lock(&lock);
    /* A handle can be used again, so the last match counts. */
    for (size_t i = 0; i < state.pipeline_count; i++) {
        if (state.pipelines[i].handle == pipeline) state.dispatched = &state.pipelines[i];
    }
    pthread_mutex_unlock(&lock);
}

static long milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* The two kernels of a check take turns. The victim waits three times as long as its rival's turn took, so
 * it loses however busy the machine is. A first run may include compiling, and is not measured. */
void on_submit(void) {
    long delay = 0;
    pthread_mutex_lock(&lock);
    Pipeline *pipeline = state.dispatched;
    if (pipeline && pipeline->has_run && state.damage == SLOW) {
        if (pipeline->path == state.victim) {
            if (state.rival_start) state.rival_time = milliseconds() - state.rival_start;
            state.rival_start = 0;
            delay = 3 * state.rival_time + 50;
        } else {
            state.rival_start = milliseconds();
        }
    }
    if (pipeline) pipeline->has_run = true;
    state.dispatched = NULL;
    pthread_mutex_unlock(&lock);
    if (delay) sleep_ms(delay);
}
