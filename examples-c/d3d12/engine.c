/* This comes first, so that this file defines the interface identifiers. */
#define INITGUID
#include "engine.h"

#include <d3dcompiler.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void engine_check(HRESULT result, const char *call) {
    if (SUCCEEDED(result)) return;
    fprintf(stderr, "%s failed with %#lx\n", call, (unsigned long)result);
    exit(EXIT_FAILURE);
}

static void create_layout(Engine *engine) {
    D3D12_DESCRIPTOR_RANGE texture = {
        .RangeType = D3D12_DESCRIPTOR_RANGE_TYPE_UAV, .NumDescriptors = 1, .BaseShaderRegister = 2};
    D3D12_ROOT_PARAMETER parameters[4] = {{.ParameterType = D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS},
                                          {.ParameterType = D3D12_ROOT_PARAMETER_TYPE_UAV},
                                          {.ParameterType = D3D12_ROOT_PARAMETER_TYPE_UAV},
                                          {.ParameterType = D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE}};
    parameters[0].Constants.Num32BitValues = 1;
    parameters[2].Descriptor.ShaderRegister = 1;
    parameters[3].DescriptorTable = (D3D12_ROOT_DESCRIPTOR_TABLE){1, &texture};
    ID3DBlob *blob;
    D3D12_ROOT_SIGNATURE_DESC layout = {.NumParameters = 4, .pParameters = parameters};
    HR(D3D12SerializeRootSignature(&layout, D3D_ROOT_SIGNATURE_VERSION_1, &blob, NULL));
    HR(ID3D12Device_CreateRootSignature(engine->device, 0, ID3D10Blob_GetBufferPointer(blob),
                                        ID3D10Blob_GetBufferSize(blob), &IID_ID3D12RootSignature,
                                        (void **)&engine->layout));
    ID3D10Blob_Release(blob);

    D3D12_DESCRIPTOR_HEAP_DESC heap = {D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 1,
                                       D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE, 0};
    HR(ID3D12Device_CreateDescriptorHeap(engine->device, &heap, &IID_ID3D12DescriptorHeap,
                                         (void **)&engine->descriptors));
}

void engine_open(Engine *engine) {
    *engine = (Engine){0};
    HR(D3D12CreateDevice(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, (void **)&engine->device));
    D3D12_COMMAND_QUEUE_DESC queue = {.Type = D3D12_COMMAND_LIST_TYPE_DIRECT};
    HR(ID3D12Device_CreateCommandQueue(engine->device, &queue, &IID_ID3D12CommandQueue,
                                       (void **)&engine->queue));
    engine->fence = engine_fence(engine);
    for (int i = 0; i < ENGINE_SLOTS; i++)
        HR(ID3D12Device_CreateCommandAllocator(engine->device, queue.Type, &IID_ID3D12CommandAllocator,
                                               (void **)&engine->allocators[i]));
    HR(ID3D12Device_CreateCommandList(engine->device, 0, queue.Type, engine->allocators[0], NULL,
                                      &IID_ID3D12GraphicsCommandList, (void **)&engine->commands));
    HR(ID3D12GraphicsCommandList_Close(engine->commands));
    create_layout(engine);
}

bool engine_close(Engine *engine) {
    engine_await(engine->fence, engine->submitted);
    ID3D12DescriptorHeap_Release(engine->descriptors);
    ID3D12RootSignature_Release(engine->layout);
    ID3D12GraphicsCommandList_Release(engine->commands);
    for (int i = 0; i < ENGINE_SLOTS; i++) ID3D12CommandAllocator_Release(engine->allocators[i]);
    ID3D12Fence_Release(engine->fence);
    ID3D12CommandQueue_Release(engine->queue);
    ULONG references = ID3D12Device_Release(engine->device);
    if (references) fprintf(stderr, "the device still has %lu references\n", (unsigned long)references);
    return references == 0;
}

static ID3D12Resource *create(Engine *engine, D3D12_HEAP_TYPE heap, const D3D12_RESOURCE_DESC *description) {
    D3D12_RESOURCE_STATES state = heap == D3D12_HEAP_TYPE_UPLOAD     ? D3D12_RESOURCE_STATE_GENERIC_READ
                                  : heap == D3D12_HEAP_TYPE_READBACK ? D3D12_RESOURCE_STATE_COPY_DEST
                                                                     : D3D12_RESOURCE_STATE_COMMON;
    ID3D12Resource *resource;
    HR(ID3D12Device_CreateCommittedResource(engine->device, &(D3D12_HEAP_PROPERTIES){.Type = heap},
                                            D3D12_HEAP_FLAG_NONE, description, state, NULL,
                                            &IID_ID3D12Resource, (void **)&resource));
    return resource;
}

ID3D12Resource *engine_buffer(Engine *engine, D3D12_HEAP_TYPE heap, uint64_t size) {
    D3D12_RESOURCE_DESC description = {.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER,
                                       .Width = size,
                                       .Height = 1,
                                       .DepthOrArraySize = 1,
                                       .MipLevels = 1,
                                       .SampleDesc = {1, 0},
                                       .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR};
    if (heap == D3D12_HEAP_TYPE_DEFAULT) description.Flags = D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
    return create(engine, heap, &description);
}

ID3D12Resource *engine_texture(Engine *engine, DXGI_FORMAT format, uint32_t width, uint32_t height,
                               uint16_t depth, D3D12_RESOURCE_FLAGS flags) {
    D3D12_RESOURCE_DESC description = {.Dimension = D3D12_RESOURCE_DIMENSION_TEXTURE2D,
                                       .Width = width,
                                       .Height = height,
                                       .DepthOrArraySize = depth,
                                       .MipLevels = depth,
                                       .Format = format,
                                       .SampleDesc = {1, 0},
                                       .Flags = flags};
    return create(engine, D3D12_HEAP_TYPE_DEFAULT, &description);
}

void *engine_map(ID3D12Resource *buffer) {
    void *data;
    HR(ID3D12Resource_Map(buffer, 0, NULL, &data));
    return data;
}

ID3D12PipelineState *engine_kernel(Engine *engine, const char *hlsl) {
    ID3DBlob *code;
    HR(D3DCompile(hlsl, strlen(hlsl), NULL, NULL, NULL, "main", "cs_5_1", 0, 0, &code, NULL));
    D3D12_COMPUTE_PIPELINE_STATE_DESC description = {
        .pRootSignature = engine->layout,
        .CS = {ID3D10Blob_GetBufferPointer(code), ID3D10Blob_GetBufferSize(code)}};
    ID3D12PipelineState *kernel;
    HR(ID3D12Device_CreateComputePipelineState(engine->device, &description, &IID_ID3D12PipelineState,
                                               (void **)&kernel));
    ID3D10Blob_Release(code);
    return kernel;
}

void engine_bind(Engine *engine, ID3D12Resource *texture) {
    /* The macros for methods that return a struct differ between the SDKs. */
    D3D12_CPU_DESCRIPTOR_HANDLE first;
    engine->descriptors->lpVtbl->GetCPUDescriptorHandleForHeapStart(engine->descriptors, &first);
    ID3D12Device_CreateUnorderedAccessView(engine->device, texture, NULL, NULL, first);
}

void engine_begin(Engine *engine) {
    if (engine->submitted >= ENGINE_SLOTS) engine_await(engine->fence, engine->submitted - ENGINE_SLOTS + 1);
    ID3D12CommandAllocator *allocator = engine->allocators[engine->submitted % ENGINE_SLOTS];
    HR(ID3D12CommandAllocator_Reset(allocator));
    HR(ID3D12GraphicsCommandList_Reset(engine->commands, allocator, NULL));
}

void engine_dispatch(Engine *engine, ID3D12PipelineState *kernel, uint32_t number,
                     D3D12_GPU_VIRTUAL_ADDRESS first, D3D12_GPU_VIRTUAL_ADDRESS second) {
    ID3D12GraphicsCommandList *commands = engine->commands;
    D3D12_GPU_DESCRIPTOR_HANDLE texture;
    engine->descriptors->lpVtbl->GetGPUDescriptorHandleForHeapStart(engine->descriptors, &texture);
    ID3D12GraphicsCommandList_SetDescriptorHeaps(commands, 1, &engine->descriptors);
    ID3D12GraphicsCommandList_SetComputeRootSignature(commands, engine->layout);
    ID3D12GraphicsCommandList_SetPipelineState(commands, kernel);
    ID3D12GraphicsCommandList_SetComputeRoot32BitConstant(commands, 0, number, 0);
    ID3D12GraphicsCommandList_SetComputeRootUnorderedAccessView(commands, 1, first);
    ID3D12GraphicsCommandList_SetComputeRootUnorderedAccessView(commands, 2, second);
    ID3D12GraphicsCommandList_SetComputeRootDescriptorTable(commands, 3, texture);
    ID3D12GraphicsCommandList_Dispatch(commands, 1, 1, 1);
}

void engine_move(Engine *engine, ID3D12Resource *resource, D3D12_RESOURCE_STATES from,
                 D3D12_RESOURCE_STATES to) {
    D3D12_RESOURCE_BARRIER barrier = {.Type = D3D12_RESOURCE_BARRIER_TYPE_TRANSITION};
    barrier.Transition =
        (D3D12_RESOURCE_TRANSITION_BARRIER){resource, D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, from, to};
    ID3D12GraphicsCommandList_ResourceBarrier(engine->commands, 1, &barrier);
}

uint64_t engine_submit(Engine *engine) {
    HR(ID3D12GraphicsCommandList_Close(engine->commands));
    ID3D12CommandQueue_ExecuteCommandLists(engine->queue, 1,
                                           &(ID3D12CommandList *){(ID3D12CommandList *)engine->commands});
    HR(ID3D12CommandQueue_Signal(engine->queue, engine->fence, ++engine->submitted));
    return engine->submitted;
}

void engine_await(ID3D12Fence *fence, uint64_t value) {
    /* Without an event, it blocks. */
    HR(ID3D12Fence_SetEventOnCompletion(fence, value, NULL));
}

ID3D12Fence *engine_fence(Engine *engine) {
    ID3D12Fence *fence;
    HR(ID3D12Device_CreateFence(engine->device, 0, D3D12_FENCE_FLAG_NONE, &IID_ID3D12Fence, (void **)&fence));
    return fence;
}
