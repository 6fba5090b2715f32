/* Valid arguments for any function of webnn.h.
 *
 * A member is known by its path, such as "wnnQueueSubmit.descriptor.waits.value". Most get a value from their
 * type alone, and the others from rules that match the path. */
#ifndef ARGUMENTS_H
#define ARGUMENTS_H

#include "reflection.h"

/* A context on the host's device, with the objects that are slow to make. */
typedef struct Side {
    WNNContext context;
    WNNGraph graph;
    WNNConversion conversion; /* keeps its kernel compiled */
} Side;

typedef void (*Release)(void *object);

/* One call, and all that was made for it. */
typedef struct Call {
    const Export *export;
    const Side *side;
    void *arguments;
    WNNGraphBuilder builder;
    Completion completion;
    size_t owned_count;
    struct {
        Release release;
        void *object;
    } owned[96];
} Call;

/* Whether the text matches one of the shell patterns in a list that ends with NULL. */
bool matches(const char *text, const char *const *patterns);
#define MATCHES(text, ...) matches((text), (const char *const[]){__VA_ARGS__, NULL})

/* Stores an integer of either width. */
void set_number(const Type *type, void *place, uint64_t value);

void arguments_open(void);
void arguments_close(void);

Side side_open(void);
void side_close(Side side);

/* Of four floats: the running sum of the running sum, which takes two steps and scratch memory. */
WNNGraph sums_graph(WNNContext owner);

void call_prepare(Call *call, const Export *export, const Side *side);
void call_end(Call *call);

/* Each lasts until the call ends. */
void *keep(Call *call, Release release, void *object);
void *allocate(Call *call, size_t size);

/* A handle that suits the member at `path`. A destroyed one is destroyed itself, or names what is. */
void *make_object(Call *call, const Type *type, const char *path, bool destroyed);

/* Like host_argument(), for the wire. */
bool wire_argument(Call *call, const Type *type, const char *path, void *place);

/* The rest is the host's part, in vulkan_arguments.c and webgpu_arguments.c. */

/* The patterns of the functions and structs that need another kind of host. */
extern const char *const of_other_host[];

void host_arguments_open(void);
void host_arguments_close(void);

/* Fills in a value that only the host can give, and returns whether it was one. */
bool host_argument(Call *call, const Type *type, const char *path, void *place);

#endif
