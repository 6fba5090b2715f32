/* Graphs near and past the limit on operators, on a small stack and under caps on memory and CPU time. */
#include <pthread.h>
#include <sys/resource.h>

#include "harness.h"

enum { MANY = 100000, MAX_OPERATORS = 1 << 20, STACK_BYTES = 512 << 10 };

static WNNOperand released(WNNOperand result, WNNOperand used) {
    wnnOperandRelease(used);
    return result;
}

static void check_graph(WNNGraph graph, float expected) {
    WNNTensor x = floats("x", 1), y = floats("y", 1);
    WRITE(x, 1);
    OK(dispatch(graph, x, y));
    HOLDS(y, expected);
    wnnGraphRelease(graph), wnnTensorRelease(x), wnnTensorRelease(y);
}

static WNNOperandList gru(WNNGraphBuilder builder, uint32_t steps) {
    const uint32_t shapes[2][3] = {{steps, 1, 1}, {1, 3, 1}};
    WNNOperandDescriptor type = {.dataType = WNNOperandDataType_Float32, .rank = 3, .shape = shapes[0]};
    WNNOperand x = wnnGraphBuilderInput(builder, WNN_STRING("x"), &type);
    type.shape = shapes[1];
    WNNOperand weight = wnnGraphBuilderInput(builder, WNN_STRING("weight"), &type);
    WNNOperandList results = wnnGraphBuilderGru(builder, x, weight, weight, steps, 1, NULL);
    wnnOperandRelease(x), wnnOperandRelease(weight);
    return results;
}

static void a_deep_graph_builds(void) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand x = input(builder, "x", WNNOperandDataType_Float32, 1),
               y = wnnGraphBuilderAbs(builder, x, NULL);
    for (int i = 1; i < MANY; i++) y = released(wnnGraphBuilderAdd(builder, y, x, NULL), y);
    wnnOperandRelease(x);
    check_graph(finish(builder, y), MANY);
}

static void a_wide_graph_builds(void) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand x = input(builder, "x", WNNOperandDataType_Float32, 1);
    WNNOperand *layer = malloc(MANY / 2 * sizeof *layer);
    WNNLinearOptions options = WNN_LINEAR_OPTIONS_INIT;
    for (int i = 0; i < MANY / 2; i++) {
        options.beta = i % 2 ? i - 1 : -i;
        layer[i] = wnnGraphBuilderLinear(builder, x, &options);
    }
    for (int count = MANY / 2; count > 1; count = (count + 1) / 2) {
        for (int i = 0; i < count; i += 2) {
            WNNOperand a = layer[i], b = i + 1 < count ? layer[i + 1] : NULL;
            layer[i / 2] = b ? released(released(wnnGraphBuilderAdd(builder, a, b, NULL), a), b) : a;
        }
    }
    wnnOperandRelease(x);
    check_graph(finish(builder, layer[0]), MANY / 2);
    free(layer);
}

/* Each step is a dispatch with bindings of its own. See docs/limits.md. */
static void a_long_recurrence_builds_or_runs_out_of_mappings(void) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperandList results = gru(builder, 70000);
    WNNNamedOperand y = {.name = WNN_STRING("y"), .operand = wnnOperandListGetOperand(results, 0)};
    WNNGraph graph = wnnGraphBuilderBuild(builder, 1, &y, NULL);
    if (!graph) REPORTED(OutOfMemory, "vm.max_map_count");
    wnnGraphRelease(graph), wnnOperandRelease(y.operand), wnnOperandListRelease(results);
    wnnGraphBuilderRelease(builder);
    check_graph(linear_graph(context, 1, 2, 1), 3);
}

static void one_operator_too_many_is_refused(void) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand x = input(builder, "x", WNNOperandDataType_Float32, 1),
               y = wnnGraphBuilderNeg(builder, x, NULL);
    for (int i = 1; i < MAX_OPERATORS; i++) wnnOperandRelease(wnnGraphBuilderAbs(builder, x, NULL));
    OK(WNNStatus_Success);
    wnnOperandRelease(wnnGraphBuilderAbs(builder, x, NULL));
    REPORTED(TypeError, "abs", "1048577", "1048576");
    wnnOperandRelease(x);
    check_graph(finish(builder, y), -1);
}

static void too_many_recurrent_steps_are_refused(void) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    wnnOperandListRelease(gru(builder, 16 * MAX_OPERATORS));
    REPORTED(TypeError, "gru", "16777216", "1048576");
    wnnGraphBuilderRelease(builder);
}

typedef struct Program {
    int argc, status;
    char **argv;
} Program;

static void *run(void *argument) {
    static const Test tests[] = {TEST(a_deep_graph_builds), TEST(a_wide_graph_builds),
                                 TEST(a_long_recurrence_builds_or_runs_out_of_mappings),
                                 TEST(one_operator_too_many_is_refused),
                                 TEST(too_many_recurrent_steps_are_refused)};
    Program *program = argument;
    program->status = run_tests(tests, COUNT(tests), program->argc, program->argv);
    return NULL;
}

static void cap(int resource, rlim_t most) {
    CHECK(setrlimit(resource, &(struct rlimit){most, most}) == 0);
}

int main(int argc, char **argv) {
    Program program = {.argc = argc, .argv = argv};
    pthread_attr_t attributes;
    pthread_t thread;
    cap(RLIMIT_CPU, 300);
#ifndef __SANITIZE_ADDRESS__ /* Its shadow memory would count. */
    cap(RLIMIT_DATA, (rlim_t)3 << 30);
#endif
    CHECK(pthread_attr_init(&attributes) == 0 && pthread_attr_setstacksize(&attributes, STACK_BYTES) == 0);
    CHECK(pthread_create(&thread, &attributes, run, &program) == 0 && pthread_join(thread, NULL) == 0);
    return program.status;
}
