/* The library on an ID3D12Device of the caller's, and the choice of a compiler and a back end. */
#include "d3d12_host.h"

static WNNBuffer import(ID3D12Resource *resource, int *released) {
    WNND3D12BufferDescriptor lent = {.label = WNN_STRING("theirs"), .resource = resource};
    if (released) lent.releaseCallbackInfo = (WNNReleaseCallbackInfo){NULL, count_release, released, NULL};
    return wnnContextImportD3D12Buffer(context, &lent);
}

static void what_the_engine_writes_into_our_buffer_stays(void) {
    use_host();
    WNNTensor x = floats("x", 4), y = floats("y", 4);
    ID3D12Resource *upload = engine_buffer(&engine, D3D12_HEAP_TYPE_UPLOAD, 8),
                   *ours = wnnTensorGetD3D12Resource(x);
    memcpy(engine_map(upload), (float[]){1, 2}, 8);
    engine_begin(&engine);
    ID3D12GraphicsCommandList_CopyBufferRegion(engine.commands, ours, 4, upload, 0, 8);
    engine_submit(&engine);
    WNNGraph graph = linear_graph(context, 4, 2, 1);
    OK(dispatch(graph, x, y));
    HOLDS(y, 1, 3, 5, 1);

    WNNBuffer again = import(ours, NULL);
    WNNTensor same = view(again, 0, WNNOperandDataType_Float32, 4);
    FAILS(dispatch(graph, x, same), TypeError, "overlap");
    CHECK(wnnTensorGetVulkanBuffer(x) == 0);
    REPORTED(TypeError, "ID3D12Device");
    ID3D12Resource_Release(upload);
    wnnGraphRelease(graph), wnnBufferRelease(again), wnnTensorRelease(same), wnnTensorRelease(x),
        wnnTensorRelease(y);
    OK(wnnContextDestroy(context));
}

static void fences_order_a_submit_and_the_host_waits_for_nothing(void) {
    use_host();
    int released = 0;
    ID3D12Resource *theirs = engine_buffer(&engine, D3D12_HEAP_TYPE_DEFAULT, 16);
    WNNBuffer shared = import(theirs, &released);
    WNNTensor x = view(shared, 0, WNNOperandDataType_Float32, 4), y = floats("y", 4);
    WRITE(x, 1, 2, 3, 4);
    WNNGraph graph = linear_graph(context, 4, 2, 0);
    WNNCommandBuffer commands = pass(graph, x, y);
    WNNQueue queue = wnnContextGetQueue(context, 0);

    ID3D12Fence *ready = engine_fence(&engine), *done = engine_fence(&engine);
    WNNSubmitD3D12Fences fences = WNN_SUBMIT_D3D12_FENCES_INIT;
    fences.waitCount = fences.signalCount = 1;
    fences.waits = &(WNND3D12Fence){NULL, ready, 5};
    fences.signals = &(WNND3D12Fence){NULL, done, 9};
    OK(wnnQueueSubmit(queue, &(WNNSubmitDescriptor){.nextInChain = &fences.chain,
                                                    .commandBufferCount = 1,
                                                    .commandBuffers = &commands,
                                                    .signalValue = 1}));
    OK(submit(0, commands));
    OK(wnnBufferDestroy(shared));
    CHECK(wnnQueueAwaitValue(queue, 1, 50000000) == WNNStatus_TimedOut);
    CHECK(released == 0 && ID3D12Fence_GetCompletedValue(done) == 0);

    HR(ID3D12Fence_Signal(ready, 5));
    engine_await(done, 9);
    HOLDS(y, 2, 4, 6, 8);
    await_release(&released);
    wnnQueueRelease(queue), wnnCommandBufferRelease(commands), wnnGraphRelease(graph);
    wnnTensorRelease(x), wnnTensorRelease(y), wnnBufferRelease(shared);
    OK(wnnContextDestroy(context));
    CHECK(ID3D12Resource_Release(theirs) == 0);
    ID3D12Fence_Release(ready), ID3D12Fence_Release(done);
}

static void what_direct3d_cannot_do_here_is_refused(void) {
    ID3D12CommandQueue *compute;
    HR(ID3D12Device_CreateCommandQueue(engine.device,
                                       &(D3D12_COMMAND_QUEUE_DESC){.Type = D3D12_COMMAND_LIST_TYPE_COMPUTE},
                                       &IID_ID3D12CommandQueue, (void **)&compute));
    REFUSED(wnnInstanceCreateD3D12Context(instance, &(WNND3D12DeviceDescriptor){NULL, engine.device, compute},
                                          NULL),
            NotSupportedError, "needs a direct queue");
    REFUSED(
        wnnInstanceCreateD3D12Context(instance, &(WNND3D12DeviceDescriptor){NULL, compute, compute}, NULL),
        TypeError, "no ID3D12Device");
    REFUSED(
        wnnInstanceCreateD3D12Context(instance, &(WNND3D12DeviceDescriptor){NULL, engine.device, NULL}, NULL),
        TypeError, "queue is NULL");
    ID3D12CommandQueue_Release(compute);

    use_host();
    WNNQueue queue = wnnContextGetQueue(context, 0);
    REFUSED(wnnQueueRecordVulkanCommands(queue, engine.commands, 0, NULL), NotSupportedError,
            "cannot record into");
    wnnQueueRelease(queue);
}

static void a_wrong_resource_is_refused(void) {
    ID3D12Resource *upload = engine_buffer(&engine, D3D12_HEAP_TYPE_UPLOAD, 16),
                   *plain = engine_buffer(&engine, D3D12_HEAP_TYPE_DEFAULT, 16),
                   *typeless =
                       engine_texture(&engine, DXGI_FORMAT_R32_TYPELESS, 4, 4, 1, D3D12_RESOURCE_FLAG_NONE);
    REFUSED(import(plain, NULL), TypeError, "not created on a device of the caller's");
    use_host();
    REFUSED(import(upload, NULL), TypeError, "ALLOW_UNORDERED_ACCESS");
    REFUSED(import(typeless, NULL), TypeError, "not a buffer");
    REFUSED(import((ID3D12Resource *)engine.fence, NULL), TypeError, "no ID3D12Resource");

    WNND3D12TextureDescriptor lent = {.resource = plain};
    REFUSED(wnnContextImportD3D12Texture(context, &lent), TypeError, "two dimensions");
    lent.resource = typeless;
    REFUSED(wnnContextImportD3D12Texture(context, &lent), TypeError, "typeless");
    lent.format = DXGI_FORMAT_R16G16_FLOAT;
    REFUSED(wnnContextImportD3D12Texture(context, &lent), TypeError, "cannot be used as");
    lent.format = DXGI_FORMAT_R32_UINT;
    REFUSED(wnnContextImportD3D12Texture(context, &lent), NotSupportedError, "cannot be read as");
    lent.mipLevel = 1;
    REFUSED(wnnContextImportD3D12Texture(context, &lent), TypeError, "no mip level 1");
    CHECK(ID3D12Resource_Release(upload) + ID3D12Resource_Release(plain) + ID3D12Resource_Release(typeless) ==
          0);
}

static UINT64 STDMETHODCALLTYPE as_if_removed(ID3D12Fence *fence) {
    (void)fence;
    return UINT64_MAX;
}

/* Replaces GetCompletedValue of all fences, and returns what it was. */
static void *replace_completed_value(const void *function) {
    void **slot = (void **)&engine.fence->lpVtbl->GetCompletedValue, *earlier = *slot;
    DWORD protection;
    CHECK(VirtualProtect(slot, sizeof *slot, PAGE_READWRITE, &protection));
    memcpy(slot, function, sizeof *slot);
    CHECK(VirtualProtect(slot, sizeof *slot, protection, &protection));
    return earlier;
}

static void work_on_a_removed_device_is_not_done(void) {
    use_host();
    WNNQueue queue = wnnContextGetQueue(context, 0);
    host_hold_queue();
    OK(wnnQueueSignal(queue, 1));
    UINT64(STDMETHODCALLTYPE * removed)(ID3D12Fence *) = as_if_removed;
    void *real = replace_completed_value(&removed);
    CHECK(wnnQueueAwaitValue(queue, 1, WNN_TIMEOUT_INFINITE) != WNNStatus_Success);
    CHECK(contains(wnnGetLastError().message, "the device was removed"));
    CHECK(wnnContextGetLostReason(context) == WNNLostReason_Failed);
    replace_completed_value(&real);
    host_resume_queue();
    wnnQueueRelease(queue);
}

static void keep_warning(WNNLogLevel level, WNNStringView message, void *warning, void *unused) {
    if (level == WNNLogLevel_Warning) complete(WNNStatus_Success, message, warning, unused);
}

/* A context of the library's own on Direct3D 12, with a DXC that does not exist. */
static WNNContext open_with(WNNHlslCompiler compiler, Completion *warning) {
    WNNInstanceHlsl hlsl = {{.sType = WNNSType_InstanceHlsl}, compiler, WNN_STRING("absent/dxcompiler.dll")};
    WNNInstanceDescriptor descriptor = {.nextInChain = &hlsl.chain,
                                        .logCallbackInfo = {NULL, keep_warning, warning, NULL}};
    WNNInstance chosen = wnnCreateInstance(&descriptor);
    WNNContextBackend backend = {{.sType = WNNSType_ContextBackend}, WNNBackendType_D3D12};
    WNNContextOptions options = WNN_CONTEXT_OPTIONS_INIT;
    options.nextInChain = &backend.chain;
    WNNContext opened = wnnInstanceCreateContext(chosen, &options);
    int own_warnings = calls(warning);
    WNND3D12DeviceDescriptor lent = {.device = engine.device, .queue = engine.queue};
    if (opened) wnnContextRelease(wnnInstanceCreateD3D12Context(chosen, &lent, NULL));
    CHECK(!opened || calls(warning) == 2 * own_warnings);
    wnnInstanceRelease(chosen);
    return opened;
}

static void the_caller_chooses_the_compiler_and_hears_what_is_missing(void) {
    Completion warnings[3] = {{0}};
    WNNContext chosen = open_with(WNNHlslCompiler_Fxc, &warnings[0]),
               fallen_back = open_with(WNNHlslCompiler_Undefined, &warnings[1]);
    CHECK(wnnContextGetHlslCompiler(chosen) == WNNHlslCompiler_Fxc &&
          !strstr(warnings[0].message, "dxcompiler"));
    CHECK(wnnContextGetHlslCompiler(fallen_back) == WNNHlslCompiler_Fxc &&
          strstr(warnings[1].message, "absent/dxcompiler.dll"));
    REFUSED(open_with(WNNHlslCompiler_Dxc, &warnings[2]), NotSupportedError, "no adapter has the back end",
            "absent/dxcompiler.dll");
    wnnContextRelease(chosen), wnnContextRelease(fallen_back);
}

int main(int argc, char **argv) {
    static const Test tests[] = {
        TEST(what_the_engine_writes_into_our_buffer_stays),
        TEST(fences_order_a_submit_and_the_host_waits_for_nothing),
        TEST(what_direct3d_cannot_do_here_is_refused),
        TEST(a_wrong_resource_is_refused),
        TEST(work_on_a_removed_device_is_not_done),
        TEST(the_caller_chooses_the_compiler_and_hears_what_is_missing),
    };
    return run_host_tests(tests, COUNT(tests), argc, argv);
}
