/* Checks and fixtures for the C tests. A failed check ends the program. */
#ifndef HARNESS_H
#define HARNESS_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <webnn.h>

#include "thread.h"

#ifdef __cplusplus
extern "C" {
#endif

#define COUNT(array) (sizeof(array) / sizeof *(array))

#define CHECK(condition) check((condition), #condition, __FILE__, __LINE__)

/* The call returns success, and nothing has been reported since the last look. */
#define OK(call) check_ok((call), #call, __FILE__, __LINE__)

/* The latest report has this status, and its message contains each of the texts. */
#define REPORTED(status, ...)                                                                                \
    check_error(wnnGetLastError(), WNNStatus_##status, (const char *[]){__VA_ARGS__, NULL}, __FILE__,        \
                __LINE__)

/* The call returns this status, and reports it. */
#define FAILS(call, status, ...) (CHECK((call) == WNNStatus_##status), REPORTED(status, __VA_ARGS__))

/* The call returns NULL, and reports this status. */
#define REFUSED(call, status, ...) (CHECK((call) == NULL), REPORTED(status, __VA_ARGS__))

/* A tensor of floats holds exactly these values. */
#define HOLDS(tensor, ...)                                                                                   \
    check_floats((tensor), (const float[]){__VA_ARGS__}, sizeof((const float[]){__VA_ARGS__}), __FILE__,     \
                 __LINE__)

#define WRITE(tensor, ...)                                                                                   \
    OK(wnnContextWriteTensor(context, (tensor), (const float[]){__VA_ARGS__},                                \
                             sizeof((const float[]){__VA_ARGS__})))

#define TEST(function)                                                                                       \
    { #function, function }

typedef struct Test {
    const char *name;
    void (*run)(void);
} Test;

/* Each test starts with a new instance, whose log is silent, and a context with three queues. One that
 * releases either sets it to NULL. */
extern WNNInstance instance;
extern WNNContext context;

/* Runs the tests, or those named on the command line. Each must leave no report unexamined. */
int run_tests(const Test *tests, size_t count, int argc, char **argv);

void check(bool passed, const char *text, const char *file, int line);
void check_ok(WNNStatus status, const char *text, const char *file, int line);
void check_error(WNNError error, WNNStatus status, const char **texts, const char *file, int line);
void check_floats(WNNTensor tensor, const float *expected, size_t size, const char *file, int line);

bool equals(WNNStringView view, const char *text);
bool contains(WNNStringView view, const char *text);

/* An input of rank 1. */
WNNOperand input(WNNGraphBuilder builder, const char *name, WNNOperandDataType type, uint32_t length);

/* Builds a graph whose one output is "y", and releases the builder and the operand. */
WNNGraph finish(WNNGraphBuilder builder, WNNOperand y);

/* y = alpha * x + beta, and y = a + b, over floats. */
WNNGraph linear_graph(WNNContext owner, uint32_t length, double alpha, double beta);
WNNGraph add_graph(uint32_t length);

/* Has inputs like linear_graph(owner, 4, 1, 0), and the same result for small integers, but takes a while. */
WNNGraph slow_graph(void);

/* Readable and writable. */
WNNTensor floats_on(WNNContext owner, uint32_t queue, const char *label, uint32_t length);
WNNTensor floats(const char *label, uint32_t length);
WNNBuffer buffer(const char *label, uint64_t size);
WNNTensor view(WNNBuffer parent, uint64_t offset, WNNOperandDataType type, uint32_t length);

/* For graphs from "x" to "y". */
WNNStatus dispatch(WNNGraph graph, WNNTensor x, WNNTensor y);
WNNStatus record(WNNCommandEncoder encoder, WNNGraph graph, WNNTensor x, WNNTensor y);
WNNCommandBuffer pass(WNNGraph graph, WNNTensor x, WNNTensor y);

/* Finishes and releases the encoder. */
WNNCommandBuffer end_pass(WNNCommandEncoder encoder);

WNNStatus submit(uint32_t queue, WNNCommandBuffer commands);
void await_idle(uint32_t queue);
void await_future(WNNFuture future);
WNNMemoryUsage memory_usage(void);

/* What the callback of a future has received. It is the first userdata. */
typedef struct Completion {
    int calls;
    WNNStatus status;
    char message[512];
    float data[4];
} Completion;

void complete(WNNStatus status, WNNStringView message, void *completion, void *unused);
WNNReadCallbackInfo on_read(WNNCallbackMode mode, Completion *completion);

/* Safe against a callback on another thread. */
int calls(const Completion *completion);

#ifdef __cplusplus
}
#endif

#endif
