/* Tuning and the cache, as a C program uses them. */
#include "harness.h"

static void use_cache(const void *data, size_t size) {
    WNNContextCache cache = WNN_CONTEXT_CACHE_INIT;
    cache.data = data;
    cache.size = size;
    WNNContextOptions options = WNN_CONTEXT_OPTIONS_INIT;
    options.nextInChain = &cache.chain;
    wnnContextRelease(context);
    context = wnnInstanceCreateContext(instance, &options);
}

static void build_product(uint64_t budget) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperandDescriptor type = {
        .dataType = WNNOperandDataType_Float32, .rank = 2, .shape = (uint32_t[]){64, 64}};
    WNNOperand x = wnnGraphBuilderInput(builder, WNN_STRING("x"), &type);
    WNNNamedOperand y = {.name = WNN_STRING("y"), .operand = wnnGraphBuilderMatmul(builder, x, x, NULL)};
    WNNGraph graph = wnnGraphBuilderBuild(builder, 1, &y, &(WNNBuildOptions){.tuningBudgetNS = budget});
    CHECK(graph != NULL);
    wnnGraphRelease(graph), wnnOperandRelease(x), wnnOperandRelease(y.operand),
        wnnGraphBuilderRelease(builder);
}

static void the_cache_is_stored_whole_or_not_at_all(void) {
    use_cache(NULL, 0);
    size_t empty = wnnContextGetCacheData(context, NULL, 0);
    build_product(UINT64_MAX);
    size_t size = wnnContextGetCacheData(context, NULL, 0);
    CHECK(size > empty);
    char *data = calloc(size, 1);
    CHECK(wnnContextGetCacheData(context, data, size - 1) == size && data[0] == 0);
    CHECK(wnnContextGetCacheData(context, data, size) == size && memcmp(data, "WNNCACHE", 8) == 0);

    use_cache(data, size);
    CHECK(wnnContextGetCacheData(context, NULL, 0) > empty);
    data[size / 2] ^= 1;
    use_cache(data, size);
    CHECK(wnnContextGetCacheData(context, NULL, 0) == empty);
    free(data);
    build_product(0);
}

int main(int argc, char **argv) {
    const Test tests[] = {TEST(the_cache_is_stored_whole_or_not_at_all)};
    return run_tests(tests, COUNT(tests), argc, argv);
}
