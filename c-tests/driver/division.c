/* Division and roots are exact on a device that only approximates them. */
#include <math.h>

#include "driver.h"

enum { LENGTH = 4096 };

static float a[LENGTH], b[LENGTH], y[LENGTH];

/* Computes `y` from `a` and `b` with inexact instructions. */
static void compute(WNNOperand (*build)(WNNGraphBuilder, WNNOperand, WNNOperand)) {
    use_device();
    approximate(true);
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand x = input(builder, "x", WNNOperandDataType_Float32, 2 * LENGTH), halves[2];
    for (uint32_t i = 0; i < 2; i++)
        halves[i] =
            wnnGraphBuilderSlice(builder, x, 1, &(uint32_t){i * LENGTH}, 1, &(uint32_t){LENGTH}, NULL);
    WNNGraph graph = finish(builder, build(builder, halves[0], halves[1]));
    CHECK(approximated_instructions() > 0);
    approximate(false);

    WNNTensor in = floats("x", 2 * LENGTH), out = floats("y", LENGTH);
    static float both[2 * LENGTH];
    memcpy(both, a, sizeof a);
    memcpy(both + LENGTH, b, sizeof b);
    OK(wnnContextWriteTensor(context, in, both, sizeof both));
    OK(dispatch(graph, in, out));
    OK(wnnContextReadTensor(context, out, y, sizeof y));
    wnnOperandRelease(x), wnnOperandRelease(halves[0]), wnnOperandRelease(halves[1]);
    wnnTensorRelease(in), wnnTensorRelease(out), wnnGraphRelease(graph);
}

static WNNOperand quotient(WNNGraphBuilder builder, WNNOperand first, WNNOperand second) {
    return wnnGraphBuilderDiv(builder, first, second, NULL);
}

static WNNOperand over_itself(WNNGraphBuilder builder, WNNOperand first, WNNOperand second) {
    (void)second;
    return wnnGraphBuilderDiv(builder, first, first, NULL);
}

static WNNOperand root(WNNGraphBuilder builder, WNNOperand first, WNNOperand second) {
    (void)second;
    return wnnGraphBuilderSqrt(builder, first, NULL);
}

static WNNOperand hyperbolic_tangent(WNNGraphBuilder builder, WNNOperand first, WNNOperand second) {
    (void)second;
    return wnnGraphBuilderTanh(builder, first, NULL);
}

static void expect(int index, float expected) {
    if (y[index] == expected || (isnan(y[index]) && isnan(expected))) return;
    fprintf(stderr, "%.9g and %.9g give %.9g, not %.9g\n", a[index], b[index], y[index], expected);
    CHECK(y[index] == expected);
}

static void quotients_are_correctly_rounded(void) {
    static const float special[] = {0, -0.0f, 1, -3, 41, 3e38f, 1e38f, -2e37f, INFINITY, -INFINITY, NAN};
    enum { SPECIAL = COUNT(special) };
    for (int i = 0; i < LENGTH; i++) {
        b[i] = (float)(i % 61 + 1) * (i % 2 ? 1 : -1e-7f);
        a[i] = i % 3 ? b[i] * (float)(i / 61) : sinf((float)i) * 1e9f;
        if (i < SPECIAL * SPECIAL) a[i] = special[i / SPECIAL], b[i] = special[i % SPECIAL];
    }
    compute(quotient);
    /* A tiny quotient may be flushed, or lack its correction. */
    for (int i = 0; i < LENGTH; i++) {
        if (!(fabsf(a[i] / b[i]) < 1e-29f && fabsf(y[i]) < 1e-29f)) expect(i, a[i] / b[i]);
    }
}

static void a_number_over_itself_is_one(void) {
    for (int i = 0; i < LENGTH; i++) a[i] = (float)i;
    a[1] = 3e38f, a[2] = NAN, a[3] = INFINITY, a[4] = 1.2e-38f;
    compute(over_itself);
    for (int i = 0; i < LENGTH; i++) expect(i, i == 0 || i == 2 || i == 3 ? NAN : 1);
}

static void roots_are_correctly_rounded(void) {
    for (int i = 0; i < LENGTH; i++) a[i] = i % 2 ? (float)(i * i) : expf((float)(i - 2000) / 30);
    a[0] = 0, a[1] = INFINITY, a[2] = -1;
    compute(root);
    for (int i = 0; i < LENGTH; i++) expect(i, sqrtf(a[i]));
}

static void tanh_reaches_one_and_does_not_pass_it(void) {
    for (int i = 0; i < LENGTH; i++) a[i] = 7 + (float)i / 512;
    compute(hyperbolic_tangent);
    for (int i = 0; i < LENGTH; i++) CHECK(a[i] < 9.1f ? y[i] <= 1 : y[i] == 1);
}

const Test division_tests[] = {
    TEST(quotients_are_correctly_rounded),
    TEST(a_number_over_itself_is_one),
    TEST(roots_are_correctly_rounded),
    TEST(tanh_reaches_one_and_does_not_pass_it),
};
const size_t division_test_count = COUNT(division_tests);
