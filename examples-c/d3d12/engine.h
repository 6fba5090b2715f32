/* The little that a Direct3D 12 engine has before libwebnn joins it. A failed call ends the program. */
#ifndef D3D12_ENGINE_H
#define D3D12_ENGINE_H

#define COBJMACROS
#include <d3d12.h>
#include <stdbool.h>
#include <stdint.h>

enum { ENGINE_SLOTS = 8 };

typedef struct Engine {
    ID3D12Device *device;
    ID3D12CommandQueue *queue;
    ID3D12Fence *fence; /* counts the submits */
    uint64_t submitted;
    ID3D12CommandAllocator *allocators[ENGINE_SLOTS];
    ID3D12GraphicsCommandList *commands;
    ID3D12RootSignature *layout;
    ID3D12DescriptorHeap *descriptors;
} Engine;

void engine_open(Engine *engine);
/* Returns whether nobody else still has a reference to the device. */
bool engine_close(Engine *engine);

/* One on the default heap allows unordered access. */
ID3D12Resource *engine_buffer(Engine *engine, D3D12_HEAP_TYPE heap, uint64_t size);
/* In the common state, with `depth` mip levels and as many layers. */
ID3D12Resource *engine_texture(Engine *engine, DXGI_FORMAT format, uint32_t width, uint32_t height,
                               uint16_t depth, D3D12_RESOURCE_FLAGS flags);
void *engine_map(ID3D12Resource *buffer);

/* A compute shader `main`. It may use a number at b0, buffers at u0 and u1, and the texture of engine_bind()
 * at u2. */
ID3D12PipelineState *engine_kernel(Engine *engine, const char *hlsl);
void engine_bind(Engine *engine, ID3D12Resource *texture);

/* Opens `commands`. It waits while all slots are in flight. */
void engine_begin(Engine *engine);
void engine_dispatch(Engine *engine, ID3D12PipelineState *kernel, uint32_t number,
                     D3D12_GPU_VIRTUAL_ADDRESS first, D3D12_GPU_VIRTUAL_ADDRESS second);
void engine_move(Engine *engine, ID3D12Resource *resource, D3D12_RESOURCE_STATES from,
                 D3D12_RESOURCE_STATES to);
/* Returns the value of `fence` at which the commands are done. */
uint64_t engine_submit(Engine *engine);
void engine_await(ID3D12Fence *fence, uint64_t value);
ID3D12Fence *engine_fence(Engine *engine);

void engine_check(HRESULT result, const char *call);
#define HR(call) engine_check((call), #call)

#endif
