#include "arguments.h"

#include <fnmatch.h>
#include <unistd.h>

#include "host.h"
#include "onnx_file.h"

enum { TENSOR_BYTES = 16, BUFFER_BYTES = 4096 };

static HostImage *image;
static Message model_file;
static char model_path[] = "misuse-XXXXXX";

/* The first rule that matches a path decides. */
static const struct {
    const char *pattern;
    uint64_t value;
} numbers[] = {
    {"wnnContextPushErrorScope.filter", WNNStatus_TypeError},
    {"*.dimensions.size", 4},
    {"*.size", TENSOR_BYTES},
    {"*.shape.maxSize", 4},
    {"*.maxSize", 1 << 20},
    {"*.steps", 1},
    {"*.workerCount", 1},
    {"*.hiddenSize", 1},
    {"*.stepCount", 1},
    {"*.sliceCount", 1},
    {"*.timeoutNS", WNN_TIMEOUT_INFINITE},
    {"wnnQueueSignal.value", 1},
    {"*.signalValue", 1},
    /* What another kind of host would say of its objects. */
    {"*Import*.buffer", 1},
    {"*Import*.image", 1},
    {"*Import*.width", 1},
    {"*Import*.height", 1},
    {"*Import*.usage", 0xBF},
};

static const struct {
    const char *pattern, *text;
} texts[] = {
    {"*.externalDataFolder", ""},
    {"*.path", model_path},
    {"*.dimensions.name", "length"},
    {"*.operatorName", "relu"},
    {"*.operandName", "input"},
    {"*.outputs.name", "y"},
    {"*.outputName*", "y"},
    {"*GraphBuilderDynamic[ERS]*.start*", "0"},
    {"*.new[S]*", "1"},
    {"*Dynamic*.sizes", "1"},
    {"*Range.length", "1"},
    {"*", "x"},
};

/* Operands have the shape [1, 1] where they can, and tensors have four elements. */
static const struct {
    const char *pattern;
    size_t count;
    uint32_t items[20];
} arrays[] = {
    {"*.shape", 1, {4}},        {"*.padding", 4, {0}},
    {"*Padding", 2, {0}},       {"*.starts", 2, {0}},
    {"*.axes", 2, {0, 1}},      {"*.permutation", 2, {0, 1}},
    {"*.splits", 1, {1}},       {"*Lstm*.activations", 3, {1, 1, 1}},
    {"*.colorMatrix", 20, {0}}, {"*", 2, {1, 1}},
};

/* These exclude a member that is given. */
static const char *const left_out[] = {
    "*.transfers.texture",
    "*.buildOptions.states",
    "*.nextInChain.bounds",
    "*.feeds.tensor",
    "wnnContextBuildModel.*.operand",
    "wnnContextCheckModel.*.operand",
    "wnnGraphBuilderImportModel.*.shape",
    "wnnGraphBuilderImportModel.*.data",
    NULL,
};

#define FIND(rules, path, index)                                                                             \
    for (index = 0; index < COUNT(rules) && !MATCHES(path, rules[index].pattern);) index++

bool matches(const char *text, const char *const *patterns) {
    while (*patterns && fnmatch(*patterns, text, 0) != 0) patterns++;
    return *patterns != NULL;
}

void set_number(const Type *type, void *place, uint64_t value) {
    if (type->size == sizeof(uint32_t)) *(uint32_t *)place = (uint32_t)value;
    if (type->size == sizeof(uint64_t)) *(uint64_t *)place = value;
}

void *keep(Call *call, Release release, void *object) {
    CHECK(call->owned_count < COUNT(call->owned));
    call->owned[call->owned_count].release = release;
    return call->owned[call->owned_count++].object = object;
}

void *allocate(Call *call, size_t size) {
    return keep(call, free, calloc(1, size));
}

void arguments_open(void) {
    image = host_create_image((ImageDescription){RGBA8, 2, 2, 1, .sampled = true, .size = 16});
    model_file = onnx_file("Mul");
    int file = mkstemp(strcpy(model_path, "misuse-XXXXXX"));
    CHECK(write(file, model_file.bytes, model_file.size) == (ssize_t)model_file.size && close(file) == 0);
    host_arguments_open();
}

void arguments_close(void) {
    host_arguments_close();
    CHECK(unlink(model_path) == 0);
    host_free_image(image);
}

WNNGraph sums_graph(WNNContext owner) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(owner, NULL);
    WNNOperand x = input(builder, "x", WNNOperandDataType_Float32, 4);
    WNNOperand sums = wnnGraphBuilderCumulativeSum(builder, x, 0, NULL);
    WNNOperand y = wnnGraphBuilderCumulativeSum(builder, sums, 0, NULL);
    wnnOperandRelease(x), wnnOperandRelease(sums);
    return finish(builder, y);
}

static WNNTensor pixels(void) {
    WNNTensorDescriptor type = {
        .dataType = WNNOperandDataType_Float32, .rank = 3, .shape = (uint32_t[]){4, 2, 2}};
    return wnnContextCreateTensor(context, &type);
}

static WNNConversion conversion(bool destroyed) {
    WNNConversionDescriptor descriptor = {.texture = host_import_image(image), .tensor = pixels()};
    WNNConversion made = wnnContextCreateConversion(context, &descriptor);
    if (destroyed) OK(wnnTextureDestroy(descriptor.texture));
    wnnTextureRelease(descriptor.texture), wnnTensorRelease(descriptor.tensor);
    return made;
}

Side side_open(void) {
    use_host();
    Side side = {context, sums_graph(context), conversion(false)};
    wnnContextAddRef(context);
    return side;
}

void side_close(Side side) {
    OK(wnnContextDestroy(side.context));
    wnnConversionRelease(side.conversion), wnnGraphRelease(side.graph), wnnContextRelease(side.context);
}

/* An input that `opSupportLimits` allows for the member, whose sizes are 1 but for the gates of a cell. */
static WNNOperand operand(Call *call, const char *path) {
    char name[32], operator_name[64];
    snprintf(name, sizeof name, "%zu", call->owned_count);
    const char *prefix = MATCHES(path, "*Dynamic*") ? "wnnGraphBuilderDynamic" : "wnnGraphBuilder";
    snprintf(operator_name, sizeof operator_name, "%s", call->export->name + strlen(prefix));
    operator_name[0] += 'a' - 'A';
    WNNTensorLimits limits = WNN_TENSOR_LIMITS_INIT;
    OK(wnnContextFindOpSupportLimit(context, WNN_STRING(operator_name), WNN_STRING(strrchr(path, '.') + 1),
                                    &limits));

    uint32_t shape[] = {1, 1, 1, 1};
    WNNOperandDescriptor type = {.dataType = WNNOperandDataType_Float32, .rank = 2, .shape = shape};
    while (!(limits.dataTypes >> type.dataType & 1)) type.dataType++;
    if (type.rank < limits.minRank) type.rank = limits.minRank;
    if (type.rank > limits.maxRank) type.rank = limits.maxRank;
    if (MATCHES(path, "*Gru*eight", "*Gru*ias", "*Lstm*eight", "*Lstm*ias"))
        shape[!MATCHES(path, "*Cell.*")] = MATCHES(path, "*Gru*", "*.peepholeWeight") ? 3 : 4;
    return wnnGraphBuilderInput(call->builder, WNN_STRING(name), &type);
}

static void *builder_object(Call *call, const char *type, const char *path) {
    if (!call->builder) call->builder = wnnContextCreateGraphBuilder(context, NULL);
    if (MATCHES(type, "WNNGraphBuilder")) return wnnGraphBuilderAddRef(call->builder), call->builder;
    if (!MATCHES(path, "*.operand", "*.operandList")) return operand(call, path);

    WNNOperand x = input(call->builder, "x", WNNOperandDataType_Float32, 4);
    void *made = MATCHES(type, "WNNOperandList")
                     ? (void *)wnnGraphBuilderSplit(call->builder, x, 2, NULL, NULL)
                     : (void *)wnnGraphBuilderRelu(call->builder, x, NULL);
    wnnOperandRelease(x);
    return made;
}

static WNNTensor tensor(const char *path, bool destroyed) {
    WNNConstantTensorDescriptor scalar = {.dataType = WNNOperandDataType_Float32};
    WNNTensor made = MATCHES(path, "*ConstantTensor.*")
                         ? wnnContextCreateConstantTensor(context, &scalar, &(float){0}, 4)
                     : MATCHES(path, "*Conversion.*") ? pixels()
                                                      : floats("", 4);
    if (destroyed) OK(wnnTensorDestroy(made));
    return made;
}

/* A command buffer or an execution of the side's graph. */
static void *run_of_graph(const Call *call, const char *type, bool destroyed) {
    WNNNamedTensor x = {NULL, WNN_STRING("x"), floats("", 4)}, y = {NULL, WNN_STRING("y"), floats("", 4)};
    WNNExecutionDescriptor descriptor = {.graph = call->side->graph, 1, &x, 1, &y};
    void *made = MATCHES(type, "WNNExecution") ? (void *)wnnContextCreateExecution(context, &descriptor)
                                               : (void *)pass(call->side->graph, x.tensor, y.tensor);
    if (destroyed) OK(wnnTensorDestroy(x.tensor));
    wnnTensorRelease(x.tensor), wnnTensorRelease(y.tensor);
    return made;
}

static void *session_object(const char *type) {
    WNNModel model = wnnInstanceLoadOnnx(instance, model_file.bytes, model_file.size, NULL);
    WNNSession session = wnnContextCreateSession(context, model, NULL);
    wnnModelRelease(model);
    if (MATCHES(type, "WNNSession")) return session;

    WNNFeed x = {.name = WNN_STRING("x"), .tensor = floats("", 4)};
    WNNRunPlan plan = wnnSessionPrepare(session, &(WNNRunDescriptor){.feedCount = 1, .feeds = &x});
    wnnTensorRelease(x.tensor), wnnSessionRelease(session);
    return plan;
}

/* y = relu(x), for any number of elements up to four. */
static WNNGraph bounded_graph(void) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNDimension length = {.name = WNN_STRING("length"), .maxSize = 4};
    WNNDynamicOperandDescriptor type = {.dataType = WNNOperandDataType_Float32, .rank = 1, .shape = &length};
    WNNOperand x = wnnGraphBuilderDynamicInput(builder, WNN_STRING("x"), &type);
    WNNOperand y = wnnGraphBuilderRelu(builder, x, NULL);
    wnnOperandRelease(x);
    return finish(builder, y);
}

static void *new_object(Call *call, const char *type, const char *path, bool destroyed) {
    WNNGraph graph = call->side->graph;
    if (MATCHES(type, "WNNInstance")) return wnnInstanceAddRef(instance), instance;
    if (MATCHES(type, "WNNAdapter")) return wnnInstanceGetAdapter(instance, 0);
    if (MATCHES(type, "WNNModel"))
        return wnnInstanceLoadOnnx(instance, model_file.bytes, model_file.size, NULL);
    if (MATCHES(type, "WNNSession", "WNNRunPlan")) return session_object(type);
    if (MATCHES(type, "WNNModelSupport")) {
        WNNModel model = wnnInstanceLoadOnnx(instance, model_file.bytes, model_file.size, NULL);
        WNNModelSupport support = wnnContextCheckModel(context, model, NULL);
        return wnnModelRelease(model), support;
    }
    if (MATCHES(type, "WNNBuildMonitor")) return wnnContextCreateBuildMonitor(context);
    if (MATCHES(type, "WNNContext")) return wnnContextAddRef(context), context;
    if (MATCHES(type, "WNNGraphBuilder", "WNNOperand*")) return builder_object(call, type, path);
    if (MATCHES(type, "WNNQueue"))
        return wnnContextGetQueue(context, !MATCHES(path, "*.*.*", "*.other") ? 0 : 1);
    if (MATCHES(type, "WNNTensor")) return tensor(path, destroyed);
    if (MATCHES(type, "WNNConversion")) return conversion(destroyed);
    if (MATCHES(type, "WNNCommandBuffer", "WNNExecution")) return run_of_graph(call, type, destroyed);
    if (MATCHES(type, "WNNCommandEncoder")) return wnnContextCreateCommandEncoder(context, NULL);
    if (MATCHES(type, "WNNProfile"))
        return wnnContextCreateProfile(context, &(WNNProfileDescriptor){.graph = graph});
    if (MATCHES(type, "WNNGraph")) {
        if (MATCHES(path, "wnnGraphGetDimension.*", "wnnGraphCompute*")) return bounded_graph();
        if (!destroyed && !MATCHES(path, "wnnGraphDestroy.*")) return wnnGraphAddRef(graph), graph;
        graph = sums_graph(context);
        if (destroyed) OK(wnnGraphDestroy(graph));
        return graph;
    }
    if (MATCHES(type, "WNNBuffer")) {
        WNNBuffer made = buffer("", BUFFER_BYTES);
        if (destroyed) OK(wnnBufferDestroy(made));
        return made;
    }
    if (MATCHES(type, "WNNTexture")) {
        WNNTexture made = host_import_image(image);
        if (destroyed) OK(wnnTextureDestroy(made));
        return made;
    }
    check(matches(path, of_other_host), type, __FILE__, __LINE__);
    return NULL;
}

/* The harness makes its objects on `context`. */
static void enter(const Side *side) {
    wnnContextAddRef(side->context);
    wnnContextRelease(context);
    context = side->context;
}

void *make_object(Call *call, const Type *type, const char *path, bool destroyed) {
    void *object = NULL;
    enter(call->side);
    if (!wire_argument(call, type, path, &object) && !host_argument(call, type, path, &object))
        object = new_object(call, type->name, path, destroyed);
    check_ok(WNNStatus_Success, path, __FILE__, __LINE__);
    return keep(call, type->release, object);
}

static void fill_members(Call *call, const Type *type, const char *owner, char *place);

static WNNFuture some_future(void) {
    WNNQueue queue = wnnContextGetQueue(context, 0);
    WNNFuture future =
        wnnQueueAwaitWorkDoneAsync(queue, (WNNDoneCallbackInfo){.mode = WNNCallbackMode_WaitAnyOnly});
    wnnQueueRelease(queue);
    return future;
}

/* `place` holds a zero or the member's default. */
static void fill(Call *call, const Type *type, const char *path, void *place) {
    static char not_to_be_read;
    size_t rule;
    if (type->kind != HANDLE &&
        (wire_argument(call, type, path, place) || host_argument(call, type, path, place)))
        return;
    switch (type->kind) {
    case ENUM:
    case INTEGER:
        if (type->kind == ENUM && *(uint32_t *)place == 0) set_number(type, place, 1);
        FIND(numbers, path, rule);
        if (rule < COUNT(numbers)) set_number(type, place, numbers[rule].value);
        break;
    case STRING:
        FIND(texts, path, rule);
        *(WNNStringView *)place = WNN_STRING(texts[rule].text);
        break;
    case HANDLE: *(void **)place = make_object(call, type, path, false); break;
    case CALLBACK: *(WNNProc *)place = type->listener; break;
    case OPAQUE:
        if (MATCHES(path, "*.callbackInfo.userdata1")) *(void **)place = &call->completion;
        if (!MATCHES(path, "*.userdata?")) *(void **)place = &not_to_be_read;
        break;
    case STRUCT:
        if (MATCHES(type->name, "WNNChainedStruct")) break;
        type->initialize(place);
        fill_members(call, type, path, place);
        if (MATCHES(type->name, "WNNFuture")) *(WNNFuture *)place = some_future();
        if (MATCHES(type->name, "WNNRegion")) *(WNNRegion *)place = (WNNRegion){0, 0, 2, 2};
        break;
    default: break;
    }
}

static void *array(Call *call, const Type *type, const char *path, size_t *count) {
    size_t rule;
    FIND(arrays, path, rule);
    bool has_numbers = type->kind == INTEGER || type->kind == REAL || type->kind == ENUM;
    *count = MATCHES(path, "*.times", "*.costs")   ? wnnGraphGetStepCount(call->side->graph)
             : MATCHES(path, "*OutputShape.shape") ? 1
             : has_numbers || type->kind == STRING ? arrays[rule].count
                                                   : 1;
    char *items = allocate(call, *count * type->size);
    for (size_t i = 0; i < *count; i++) {
        void *item = items + i * type->size;
        if (!has_numbers)
            fill(call, type, path, item);
        else if (type->kind == REAL)
            *(float *)item = (float)arrays[rule].items[i];
        else
            set_number(type, item, arrays[rule].items[i]);
    }
    return items;
}

/* Every extension that the header names for the struct, and that the host allows. */
static WNNChainedStruct *chain(Call *call, const Type *owner, const char *path) {
    WNNChainedStruct *first = NULL;
    for (const Type *const *type = owner->extensions; *type; type++) {
        if (matches((*type)->name, of_other_host)) continue;
        WNNChainedStruct *link = allocate(call, (*type)->size);
        fill(call, *type, path, link);
        link->next = first;
        first = link;
    }
    return first;
}

static void fill_members(Call *call, const Type *type, const char *owner, char *place) {
    for (const Member *member = type->members; member->name; member++) {
        char path[160];
        snprintf(path, sizeof path, "%s.%s", owner, member->name);
        void **pointer = (void *)(place + member->offset);
        size_t *length = (void *)(place + member->length_offset);
        if (matches(path, left_out)) continue;
        switch (member->form) {
        case VALUE: fill(call, member->type, path, pointer); break;
        case ARRAY: *pointer = array(call, member->type, path, length); break;
        case CHAIN: *pointer = chain(call, type, path); break;
        case BYTES:
            *length = MATCHES(path, "*Onnx*") ? model_file.size : TENSOR_BYTES;
            *pointer = MATCHES(path, "*Onnx*") ? model_file.bytes : allocate(call, *length);
            break;
        case POINTER:
            member->type->initialize(*pointer = allocate(call, member->type->size));
            if (!member->writable) fill(call, member->type, path, *pointer);
            break;
        }
    }
}

void call_prepare(Call *call, const Export *export, const Side *side) {
    *call = (Call){.export = export, .side = side};
    enter(side);
    call->arguments = allocate(call, export->arguments->size);
    fill_members(call, export->arguments, export->name, call->arguments);
    if (MATCHES(export->name, "wnnQueueRecord*")) OK(wnnContextFlush(context));
}

void call_end(Call *call) {
    wnnGraphBuilderRelease(call->builder);
    for (size_t i = call->owned_count; i-- > 0;) call->owned[i].release(call->owned[i].object);
}
