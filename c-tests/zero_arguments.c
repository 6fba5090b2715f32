/* Calls every function of the header with zeros and NULLs. The list comes from the header itself. */
#include "harness.h"

static struct {
    const char *type;
    void *handle;
} objects[8];

/* The object of a type, if there is one. */
static void *object(const char *type) {
    for (size_t i = 0; i < COUNT(objects) && objects[i].type; i++) {
        if (strcmp(objects[i].type, type) == 0) return objects[i].handle;
    }
    return NULL;
}

#define HANDLE(type) (type) object(#type)

static void check_refused(const char *function, const char *arguments) {
    bool takes_object = strncmp(arguments, "(HANDLE(", 8) == 0;
    bool counts = strstr(function, "AddRef") || strstr(function, "Release");
    WNNError error = wnnGetLastError();
    bool refused = error.status == WNNStatus_TypeError && contains(error.message, "NULL");
    if (takes_object)
        check(counts ? error.status == WNNStatus_Success : refused, function, __FILE__, __LINE__);
}

static void a_null_object_is_an_error(void) {
#define CALL(function, arguments) function arguments, check_refused(#function, #arguments);
#include "calls.inc"
#undef CALL
}

static bool ends_its_object(const char *function) {
    return strstr(function, "Release") || strstr(function, "Destroy") || strstr(function, "Finish");
}

static void set_object(size_t index, const char *type, void *handle) {
    objects[index].type = type;
    objects[index].handle = handle;
}

/* What the calls create is left to the end of the process. */
static void zeros_beside_live_objects_do_no_harm(void) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNGraph twice = linear_graph(context, 1, 2, 0);
    WNNTensor x = floats("x", 1), y = floats("y", 1);
    set_object(0, "WNNInstance", instance);
    set_object(1, "WNNContext", context);
    set_object(2, "WNNGraphBuilder", builder);
    set_object(3, "WNNOperand", input(builder, "x", WNNOperandDataType_Float32, 1));
    set_object(4, "WNNGraph", twice);
    set_object(5, "WNNTensor", x);
    set_object(6, "WNNCommandEncoder", wnnContextCreateCommandEncoder(context, NULL));
    set_object(7, "WNNQueue", wnnContextGetQueue(context, 0));

#define CALL(function, arguments)                                                                            \
    if (!ends_its_object(#function)) function arguments;                                                     \
    check(wnnGetLastError().status != WNNStatus_UnknownError, #function, __FILE__, __LINE__);
#include "calls.inc"

    WRITE(x, 4);
    OK(dispatch(twice, x, y));
    HOLDS(y, 8);
}

int main(int argc, char **argv) {
    const Test tests[] = {TEST(a_null_object_is_an_error), TEST(zeros_beside_live_objects_do_no_harm)};
    return run_tests(tests, COUNT(tests), argc, argv);
}
