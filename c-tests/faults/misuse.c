/* Calls every function of the header with valid arguments, and then with each of them spoiled in each way
 * that its type allows, down to the fields of structs and the entries of arrays.
 *
 * A new function is covered as it is. It fails here until arguments.c can call it, and until each number for
 * which any value is right is listed below. */
#include <math.h>

#include "arguments.h"
#include "host.h"

/* An answer is a success or a refusal. Neither is an internal error, and both leave the context working. */
typedef enum Expectation { SUCCESS, REFUSAL, ANSWER } Expectation;

static const char *const unbounded_numbers[] = {
    "*NS", "*.signalValue", "wnnQueueSignal.value", "*.stepCount", "*.sliceCount", "*.costs", "*.times.*",
    "*OutputShape.shape", "*Range.step", "*.as*nt64", "*.diagonal", "*.strides", "*.dilations",
    "*.maxSubmitsInFlight", "*.workerCount", "*.nextInChain.max*", "*.maxMemorySize", "*.maxObjectCount",
    /* `outputSizes` overrides it. */
    "*.outputPadding",
    /* `newSizes` overrides it. */
    "*DynamicResample2d.options.sizes",
    /* What the caller says of its device. */
    "*.apiVersion", "*.usage", "*ID", "*.descriptor.m[ai][xn]*", "*.subgroupM*Size", NULL};

/* Vulkan's own, of which the library can check nothing but that a handle is not null. */
static const char *const vulkan_handles[] = {"*Vulkan*.buffer", "*Vulkan*.image", "*.semaphore", NULL};
static const char *const semaphore_values[] = {"*.nextInChain.*.value", NULL};

/* After these succeed, the context cannot serve the next call. */
static const char *const uses_up_context[] = {"wnnContextDestroy", "wnnContextLose", "wnnQueueSignal",
                                              "wnnQueueSubmit", NULL};

static Side home, abroad;
static int calls_made, failures;

/* Walks through the arguments of a call, and counts the ways to spoil them until it meets the chosen one. */
typedef struct Walk {
    Call *call, *foreign;
    int left;
    char what[200];
    Expectation expectation;
} Walk;

static bool chosen(Walk *walk, const char *path, const char *how, Expectation expectation) {
    if (walk->left-- != 0) return false;
    snprintf(walk->what, sizeof walk->what, "%s %s", path, how);
    walk->expectation = expectation;
    return true;
}

#define SPOIL(how, expectation, change)                                                                      \
    if (chosen(walk, path, how, expectation)) change

static void spoil_members(Walk *walk, const Type *type, const char *owner, char *place, bool is_result);

static void spoil_integer(Walk *walk, const Type *type, const char *path, void *place) {
    if (matches(path, semaphore_values)) return;
    bool is_handle = matches(path, vulkan_handles);
    SPOIL("is 0", is_handle ? REFUSAL : ANSWER, set_number(type, place, 0));
    if (is_handle) return;
    Expectation large = matches(path, unbounded_numbers) ? ANSWER : REFUSAL;
    bool is_whole_size = MATCHES(path, "wnnWireServerLendBuffer.descriptor.size");
    SPOIL("is the maximum", is_whole_size ? ANSWER : large, set_number(type, place, UINT64_MAX));
    SPOIL("is aligned, and wraps", large, set_number(type, place, UINT64_MAX - 255));
    SPOIL("has only its top bit", large, set_number(type, place, UINT64_C(1) << (type->size * 8 - 1)));
    if (type->size == 8) SPOIL("is right in its low half", large, *(uint64_t *)place += UINT64_C(1) << 40);
}

static void spoil_handle(Walk *walk, const Type *type, const char *path, void **place, bool nullable) {
    bool is_receiver = place == walk->call->arguments;
    SPOIL("is NULL",
          MATCHES(path, "*AddRef.*", "*Release.*") ? SUCCESS
          : nullable                               ? ANSWER
                                                   : REFUSAL,
          *place = NULL);
    if (!is_receiver && !MATCHES(type->name, "WNNAdapter", "WNNModel"))
        SPOIL("is of another context", REFUSAL, *place = make_object(walk->foreign, type, path, false));
    if (MATCHES(type->name, "WNNBuffer", "WNNTensor", "WNNGraph", "WNNTexture", "WNNCommandBuffer",
                "WNNExecution", "WNNConversion"))
        SPOIL("is destroyed", is_receiver ? ANSWER : REFUSAL,
              *place = make_object(walk->call, type, path, true));
}

static void set_real(const Type *type, void *place, double value) {
    if (type->size == sizeof(float)) *(float *)place = (float)value;
    if (type->size == sizeof(double)) *(double *)place = value;
}

static void spoil_value(Walk *walk, const Member *member, const char *path, void *place) {
    const Type *type = member->type;
    WNNStringView *text = place;
    switch (type->kind) {
    case INTEGER: spoil_integer(walk, type, path, place); break;
    case HANDLE: spoil_handle(walk, type, path, place, member->nullable); break;
    case STRUCT: spoil_members(walk, type, path, place, member->form == POINTER && member->writable); break;
    case REAL:
        SPOIL("is NaN", ANSWER, set_real(type, place, NAN));
        SPOIL("is infinite", ANSWER, set_real(type, place, INFINITY));
        SPOIL("is huge", ANSWER, set_real(type, place, 1e38));
        SPOIL("is negative", ANSWER, set_real(type, place, -1));
        break;
    case BOOLEAN:
        SPOIL("is 2", MATCHES(path, "*.completed") ? SUCCESS : REFUSAL, set_number(type, place, 2));
        break;
    case FLAGS: SPOIL("has an unknown bit", REFUSAL, *(WNNFlags *)place |= UINT64_C(1) << 63); break;
    case ENUM:
        SPOIL("is Undefined", ANSWER, set_number(type, place, 0));
        SPOIL("is past the last value", REFUSAL, set_number(type, place, type->last + 1));
        SPOIL("is Force32", REFUSAL, set_number(type, place, INT32_MAX));
        SPOIL("is -1", REFUSAL, set_number(type, place, UINT32_MAX));
        break;
    case STRING:
        SPOIL("is absent", ANSWER, *text = WNN_STRING_VIEW_INIT);
        SPOIL("contains a null character", ANSWER, (*text = (WNNStringView){"x\0y", 3}));
        SPOIL("is not UTF-8", REFUSAL, *text = WNN_STRING("x\xFF"));
        SPOIL("is a surrogate", REFUSAL, *text = WNN_STRING("\xED\xA0\x80"));
        SPOIL("ends inside a character", REFUSAL, (*text = (WNNStringView){"\xC3\xA9", 1}));
        SPOIL("is NULL with a length", REFUSAL, (*text = (WNNStringView){NULL, 1}));
        SPOIL("is longer than memory", REFUSAL, (*text = (WNNStringView){"x", SIZE_MAX - 1}));
        break;
    case CALLBACK: SPOIL("is NULL", type->listener ? ANSWER : REFUSAL, *(WNNProc *)place = NULL); break;
    case OPAQUE:
        if (!MATCHES(path, "*.userdata?"))
            SPOIL("is NULL", MATCHES(path, "*WebGPU*.instance") ? SUCCESS : REFUSAL, *(void **)place = NULL);
        break;
    }
}

static WNNChainedStruct *new_link(Walk *walk, WNNSType type) {
    WNNChainedStruct *link = allocate(walk->call, sizeof *link);
    link->sType = type;
    return link;
}

static WNNChainedStruct *cycle(WNNChainedStruct *link) {
    return link->next = link;
}

/* A link that is not to be read beyond its tag has no more than that, for a sanitizer to see. */
static void spoil_chain(Walk *walk, const Type *owner, const char *path, WNNChainedStruct **place) {
    WNNChainedStruct *first = *place;
    SPOIL("has an Undefined struct", REFUSAL, *place = new_link(walk, WNNSType_Undefined));
    SPOIL("has an unknown struct", REFUSAL, *place = new_link(walk, WNNSType_Force32));
    SPOIL("has a cycle of unknown structs", REFUSAL, *place = cycle(new_link(walk, WNNSType_Force32)));
    for (uint32_t type = 1; type <= type_WNNSType.last; type++) {
        SPOIL("has a cycle", REFUSAL, *place = cycle(new_link(walk, type)));
        SPOIL("has a struct twice", REFUSAL, (*place = new_link(walk, type))->next = new_link(walk, type));
        if (!*owner->extensions && !MATCHES(path, "*.next"))
            SPOIL("has the extension of another struct", REFUSAL, *place = new_link(walk, type));
    }
    for (WNNChainedStruct *link = first; link && walk->left >= 0; link = link->next) {
        for (const Type *const *type = owner->extensions; *type; type++) {
            WNNChainedStruct *model = allocate(walk->call, (*type)->size);
            (*type)->initialize(model);
            if (model->sType == link->sType) spoil_members(walk, *type, path, (char *)link, false);
        }
    }
}

/* Of a struct that the function fills, it reads only the chain. */
static void spoil_members(Walk *walk, const Type *type, const char *owner, char *place, bool is_result) {
    for (const Member *member = type->members; member->name && walk->left >= 0; member++) {
        char path[160];
        snprintf(path, sizeof path, "%s.%s", owner, member->name);
        void *field = place + member->offset, **pointer = field;
        size_t *length = (void *)(place + member->length_offset);
        if (member->form == CHAIN) spoil_chain(walk, type, path, field);
        if (member->form == CHAIN || is_result) continue;
        if (member->form == VALUE) {
            spoil_value(walk, member, path, field);
            continue;
        }
        if (member->form != BYTES && *pointer) spoil_value(walk, member, path, *pointer);
        if (member->form == POINTER) {
            SPOIL("is NULL", member->nullable ? ANSWER : REFUSAL, *pointer = NULL);
            continue;
        }
        SPOIL("is absent", ANSWER, (*pointer = NULL, *length = 0));
        SPOIL("is empty", ANSWER, *length = 0);
        if (*pointer) SPOIL("is one short", ANSWER, --*length);
        SPOIL("is NULL with a length", MATCHES(path, "*.splits") ? SUCCESS : REFUSAL,
              (*pointer = NULL, *length = 1));
        SPOIL("is NULL with a vast length", REFUSAL, (*pointer = NULL, *length = (size_t)UINT32_MAX + 2));
        SPOIL("is longer than memory", REFUSAL, *length = SIZE_MAX);
        SPOIL("has a size that wraps", REFUSAL, *length += SIZE_MAX / 2 + 1);
    }
}

static void fail(const char *what, const char *problem, const char *message) {
    fprintf(stderr, "FAILED: %s: %s: %s\n", what, problem, message);
    failures++;
}

static void take_error(Completion *outcome) {
    WNNError error = wnnGetLastError();
    complete(error.status, error.message, outcome, NULL);
}

static void await_callback(Call *call, WNNFuture future, Completion *outcome) {
    bool is_endless = MATCHES(call->export->name, "wnnContextOnLost");
    if (is_endless) OK(wnnInstanceCancelFuture(instance, future));
    await_future(future);
    CHECK(call->completion.calls <= 1);
    if (call->completion.calls == 1 && !(is_endless && call->completion.status == WNNStatus_Cancelled))
        *outcome = call->completion;
}

/* What an encoder accepts can still be refused by the submit, and what it refuses must be. */
static void submit_recorded(Call *call, WNNCommandEncoder encoder, Completion *outcome) {
    bool is_accepted = outcome->status == WNNStatus_Success;
    if (is_accepted && MATCHES(call->export->name, "*PushDebugGroup"))
        OK(wnnCommandEncoderPopDebugGroup(encoder));
    WNNCommandBuffer commands = wnnCommandEncoderFinish(encoder, NULL);
    CHECK(submit(0, commands) != WNNStatus_Success || is_accepted);
    take_error(outcome);
    wnnCommandBufferRelease(commands);
}

/* Whether the result is what the header promises after an error. */
static bool shows_error(const Type *type, void *result, WNNStatus status) {
    static const char zeros[32];
    if (MATCHES(type->name, "WNNStatus", "WNNError")) return *(WNNStatus *)result == status;
    if (MATCHES(type->name, "WNNOperand")) return wnnOperandGetError(*(void **)result).status == status;
    if (MATCHES(type->name, "WNNOperandList"))
        return wnnOperandListGetError(*(void **)result).status == status;
    if (type->kind == STRING) return ((WNNStringView *)result)->length == 0;
    return memcmp(result, zeros, type->size) == 0;
}

static WNNStatus make_call(Call *call, const char *what, Expectation expectation) {
    const Export *export = call->export;
    const Member *first = export->arguments->members;
    void *receiver = first->name && first->type->kind == HANDLE ? *(void **)call->arguments : NULL;
    if (MATCHES(export->name, "*Release")) first->type->add_ref(receiver);
    if (MATCHES(export->name, "*AddRef")) keep(call, first->type->release, receiver);
    if (receiver && MATCHES(export->name, "*PopErrorScope")) OK(wnnContextPushErrorScope(receiver, 0));
    if (receiver && MATCHES(export->name, "*PopDebugGroup"))
        OK(wnnCommandEncoderPushDebugGroup(receiver, WNN_STRING("")));

    Completion outcome = {0};
    void *result = allocate(call, export->result->size);
    export->call(call->arguments, result);
    calls_made++;
    take_error(&outcome);
    if (export->result->kind == HANDLE) keep(call, export->result->release, *(void **)result);
    if (outcome.status != WNNStatus_Success && !shows_error(export->result, result, outcome.status))
        fail(what, "the result hides the error", outcome.message);

    if (outcome.status == WNNStatus_Success && MATCHES(export->result->name, "WNNFuture"))
        await_callback(call, *(WNNFuture *)result, &outcome);
    if (outcome.status == WNNStatus_Success && MATCHES(export->name, "*PushErrorScope"))
        OK(wnnContextPopErrorScope(receiver, NULL));
    if (receiver && MATCHES(export->name, "wnnCommandEncoder*") && MATCHES(export->result->name, "WNNStatus"))
        submit_recorded(call, receiver, &outcome);

    bool is_accepted = outcome.status == WNNStatus_Success;
    if (outcome.status == WNNStatus_UnknownError || (!is_accepted && expectation == SUCCESS))
        fail(what, "it failed", outcome.message);
    if (is_accepted && expectation == REFUSAL) fail(what, "it was accepted", "");
    if (!is_accepted && !outcome.message[0]) fail(what, "the error has no message", "");
    return outcome.status;
}

static void check_context_works(const Side *side, const char *what) {
    WNNNamedTensor x = {NULL, WNN_STRING("x"), floats_on(side->context, 0, "", 4)};
    WNNNamedTensor y = {NULL, WNN_STRING("y"), floats_on(side->context, 0, "", 4)};
    float data[4] = {(float)calls_made};
    wnnContextWriteTensor(side->context, x.tensor, data, sizeof data);
    wnnContextDispatch(side->context, side->graph, 1, &x, 1, &y, NULL);
    wnnContextReadTensor(side->context, y.tensor, data, sizeof data);
    check_ok(WNNStatus_Success, what, __FILE__, __LINE__);
    check(data[3] == 4 * (float)calls_made, what, __FILE__, __LINE__);
    wnnTensorRelease(x.tensor), wnnTensorRelease(y.tensor);
}

/* Makes the call with its arguments spoiled in one way, or valid for -1. Returns whether there is such a way.
 */
static bool try_call(const Export *export, int way) {
    static Call call, foreign;
    Walk walk = {&call, &foreign, way, "", matches(export->name, of_other_host) ? REFUSAL : SUCCESS};
    if (MATCHES(export->name, "*AddRef", "*Release")) walk.expectation = SUCCESS;
    snprintf(walk.what, sizeof walk.what, "%s", export->name);
    call_prepare(&call, export, &home);
    foreign = (Call){.export = export, .side = &abroad};
    spoil_members(&walk, export->arguments, export->name, call.arguments, false);

    bool exists = walk.left < 0;
    bool is_accepted = exists && make_call(&call, walk.what, walk.expectation) == WNNStatus_Success;
    call_end(&call), call_end(&foreign);
    if (is_accepted && matches(export->name, uses_up_context)) {
        side_close(home);
        home = side_open();
    }
    check_context_works(&home, walk.what);
    return exists;
}

static void end_sweep(void) {
    side_close(home);
    arguments_close();
    fprintf(stderr, "%d calls of %zu functions\n", calls_made, export_count);
    CHECK(failures == 0);
    calls_made = 0;
}

static void each_wrong_argument_is_refused(void) {
    arguments_open();
    abroad = side_open(), home = side_open();
    for (const Export *export = exports; export < exports + export_count; export++) {
        fprintf(stderr, "%s\n", export->name);
        for (int way = -1; try_call(export, way) && !matches(export->name, of_other_host);) way++;
    }
    check_context_works(&abroad, "the other context");
    side_close(abroad);
    end_sweep();
}

/* All arguments are made first, since nothing can be afterwards. */
static void call_everything_after(WNNStatus (*end)(WNNContext)) {
    arguments_open();
    home = side_open();
    Call *all = calloc(export_count, sizeof *all);
    for (size_t i = 0; i < export_count; i++) call_prepare(&all[i], &exports[i], &home);
    OK(end(home.context));
    for (size_t i = 0; i < export_count; i++) {
        const char *name = exports[i].name;
        bool needs_context = exports[i].uses_device || MATCHES(name, "wnnGraphBuilder*");
        bool is_harmless = MATCHES(name, "*AddRef", "*Release", "*Destroy", "*Lose", "*OnLost");
        /* The client of this server has already left. */
        is_harmless |= MATCHES(name, "wnnWireServerServe");
        make_call(&all[i], name, is_harmless ? SUCCESS : needs_context ? REFUSAL : ANSWER);
        call_end(&all[i]);
    }
    free(all);
    end_sweep();
}

static void a_destroyed_context_refuses_all_work(void) {
    call_everything_after(wnnContextDestroy);
}

static WNNStatus lose(WNNContext lost) {
    return wnnContextLose(lost, WNN_STRING("it was unplugged"));
}

static void a_lost_context_refuses_all_work(void) {
    call_everything_after(lose);
}

int main(int argc, char **argv) {
    static const Test tests[] = {TEST(each_wrong_argument_is_refused),
                                 TEST(a_destroyed_context_refuses_all_work),
                                 TEST(a_lost_context_refuses_all_work)};
    return run_host_tests(tests, COUNT(tests), argc, argv);
}
