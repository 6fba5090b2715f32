//! Submissions on the caller's `ID3D12CommandQueue`, with its fences and the states of its textures.

use std::collections::VecDeque;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use wgpu_core::command::CommandBuffer;
use wgpu_types as wgt;
use windows::Win32::Graphics::Direct3D12::{
    self as d3d, D3D12_RESOURCE_STATES, ID3D12CommandAllocator, ID3D12CommandQueue, ID3D12Device,
    ID3D12Fence, ID3D12GraphicsCommandList,
};
use windows::core::Interface as _;

use super::{TextureStates, failure};
use crate::Result;
use crate::gpu::wgpu::{Lane, WgpuBindGroup, WgpuTexture};
use crate::gpu::{Op, Semaphore, Synchronization};

const DIRECT: d3d::D3D12_COMMAND_LIST_TYPE = d3d::D3D12_COMMAND_LIST_TYPE_DIRECT;

/// The command lists before and after one submission. wgpu has no names for most states, so the library records these.
struct Transitions {
    allocator: ID3D12CommandAllocator,
    lists: [ID3D12GraphicsCommandList; 2],
}

pub struct D3d12Queue {
    device: ID3D12Device,
    raw: ID3D12CommandQueue,
    /// The submitted command lists, each with the serial number after which it can be reused.
    used: Mutex<VecDeque<(u64, Transitions)>>,
}

impl D3d12Queue {
    pub fn new(device: ID3D12Device, raw: ID3D12CommandQueue) -> Self {
        Self { device, raw, used: Mutex::default() }
    }

    pub fn submit(&self, lane: &Lane, ops: &[Op], synchronization: &Synchronization<'_>) -> Result<u64> {
        let textures = textures_of(ops)?;
        let states: Vec<_> = textures.iter().filter_map(|texture| texture.states.as_ref()).collect();
        lane.submit(ops, |batch| {
            let (mut commands, mut transitions) = (Vec::from_iter(batch.commands), None);
            if !textures.is_empty() {
                commands.push(put_to_rest(lane, &textures)?);
                transitions = Some(self.record_transitions(lane, &states)?);
            }
            // SAFETY: the list is closed, and its allocator is kept until it is done.
            let execute = |list: &ID3D12GraphicsCommandList| unsafe {
                self.raw.ExecuteCommandLists(&[Some(list.clone().into())])
            };
            // SAFETY: the caller guarantees that its fences are valid.
            each_fence(synchronization.waits, |fence, value| unsafe { self.raw.Wait(fence, value) })?;
            transitions.iter().for_each(|both| execute(&both.lists[0]));
            let mut serial = lane.send(None, || lane.queue.submit(&commands));
            if let Some(both) = transitions {
                execute(&both.lists[1]);
                // The submission is done only once that list is.
                serial = serial.and_then(|_| lane.send(None, || lane.queue.submit(&[])));
                self.used.lock().push_back((*serial.as_ref().unwrap_or(&u64::MAX), both));
            }
            // SAFETY: as for the waits.
            each_fence(synchronization.signals, |fence, value| unsafe { self.raw.Signal(fence, value) })?;
            serial
        })
    }

    fn record_transitions(&self, lane: &Lane, all: &[&TextureStates]) -> Result<Transitions> {
        let is_done = |(serial, _): &mut (u64, _)| lane.wait(*serial, Some(Duration::ZERO)) == Ok(true);
        let idle = self.used.lock().pop_front_if(is_done);
        // SAFETY: the allocator is new or idle, and one list at a time records into it.
        let record = || unsafe {
            let both = idle.map_or_else(|| self.create_transitions(), |(_, both)| Ok(both))?;
            both.allocator.Reset()?;
            for (list, is_first) in both.lists.iter().zip([true, false]) {
                list.Reset(&both.allocator, None)?;
                for states in all {
                    match is_first {
                        true => transition(list, states, states.before, states.rest),
                        false => transition(list, states, states.rest, states.after),
                    }
                }
                list.Close()?;
            }
            Ok(both)
        };
        record().map_err(failure)
    }

    fn create_transitions(&self) -> windows::core::Result<Transitions> {
        // SAFETY: the device is alive, and each list is closed before the next is opened.
        unsafe {
            let allocator: ID3D12CommandAllocator = self.device.CreateCommandAllocator(DIRECT)?;
            let create = || {
                let list: ID3D12GraphicsCommandList =
                    self.device.CreateCommandList(0, DIRECT, &allocator, None)?;
                list.Close().map(|()| list)
            };
            Ok(Transitions { lists: [create()?, create()?], allocator })
        }
    }
}

/// # Safety
/// The list is recording.
unsafe fn transition(
    list: &ID3D12GraphicsCommandList,
    states: &TextureStates,
    from: D3D12_RESOURCE_STATES,
    to: D3D12_RESOURCE_STATES,
) {
    for &subresource in states.subresources.iter().filter(|_| from != to) {
        let transition = d3d::D3D12_RESOURCE_TRANSITION_BARRIER {
            // SAFETY: the copy takes no reference, and is never dropped.
            pResource: unsafe { std::mem::transmute_copy(&states.resource) },
            Subresource: subresource,
            StateBefore: from,
            StateAfter: to,
        };
        let barrier = d3d::D3D12_RESOURCE_BARRIER {
            Type: d3d::D3D12_RESOURCE_BARRIER_TYPE_TRANSITION,
            Flags: d3d::D3D12_RESOURCE_BARRIER_FLAG_NONE,
            Anonymous: d3d::D3D12_RESOURCE_BARRIER_0 { Transition: ManuallyDrop::new(transition) },
        };
        // SAFETY: by the contract of this function.
        unsafe { list.ResourceBarrier(&[barrier]) };
    }
}

fn each_fence(
    all: &[Semaphore],
    call: impl Fn(&ID3D12Fence, u64) -> windows::core::Result<()>,
) -> Result<()> {
    all.iter().try_for_each(|semaphore| {
        let pointer = semaphore.handle as *mut c_void;
        // SAFETY: by the contract of `Semaphore::d3d12`.
        let fence = unsafe { ID3D12Fence::from_raw_borrowed(&pointer) };
        fence.map_or(Ok(()), |fence| call(fence, semaphore.value).map_err(failure))
    })
}

/// Each texture that `ops` use, once.
fn textures_of(ops: &[Op]) -> Result<Vec<Arc<WgpuTexture>>> {
    let mut textures = Vec::new();
    for op in ops {
        match op {
            Op::Pass(pass) => {
                for dispatch in pass.each_dispatch() {
                    textures.extend_from_slice(&dispatch.bind_group.get::<WgpuBindGroup>()?.textures);
                }
            }
            Op::CopyToTexture { texture, .. } => textures.push(texture.get()?),
            _ => {}
        }
    }
    textures.sort_by_key(Arc::as_ptr);
    textures.dedup_by(|one, other| Arc::ptr_eq(one, other));
    Ok(textures)
}

/// Makes wgpu-core move the textures from the states of their last uses to their `rest` states.
fn put_to_rest(lane: &Lane, textures: &[Arc<WgpuTexture>]) -> Result<Arc<CommandBuffer>> {
    let transition = |texture: &Arc<WgpuTexture>| {
        let (level, layer) = (texture.subresource.mip_level, texture.subresource.array_layer);
        Some(wgt::TextureTransition {
            texture: texture.planes[0].texture.clone(),
            selector: Some(wgt::TextureSelector { mips: level..level + 1, layers: layer..layer + 1 }),
            state: texture.states.as_ref()?.rest_usage,
        })
    };
    lane.encode(|encoder| {
        encoder.transition_resources([].into_iter(), textures.iter().filter_map(transition));
        Ok(())
    })
}
