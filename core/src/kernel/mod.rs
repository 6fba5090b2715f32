//! WGSL generators, one per family of kernels, and their schedules.
//!
//! The compiler lowers operators to [`primitive`]s and cuts the result into [`KernelRegion`]s. Each region
//! becomes one kernel, written for its exact shapes.

#![forbid(unsafe_code)]

mod family;
mod fused;
pub(crate) mod needed;
pub(crate) mod pair;
pub(crate) mod primitive;
mod reindex;
pub(crate) mod schedule;
mod shader;
mod sizes;
mod target;
mod template;
mod texels;
pub(crate) mod texture;
mod traits;
mod wgsl;

pub use shader::{Access, ENTRY_POINT, Shader};
pub use target::{DeviceClass, Target};
pub use texels::{TexelFormat, TextureFormat};
pub use traits::{FastPath, MatrixDialect, MatrixUnit, Traits};

pub(crate) use shader::{Features, Module};
pub(crate) use sizes::{MAX_SIZES, SizeTable};
pub(crate) use template::{Parameter, SharedShader, Template};
pub(crate) use traits::MESA_LOOP_CAP;

use crate::graph::Size;
use fused::KernelWriter;
use primitive::{Axis, NodeId, Primitive, PrimitiveGraph};
use schedule::Schedule;
use wgsl::StorageBuffer;

/// WebGPU's default limit on the workgroups along one dimension of a dispatch.
pub(crate) const MAX_WORKGROUPS: u64 = 65_535;

/// The primitives that one kernel computes: `root`, and all nodes between it and `leaves`.
#[derive(Clone, Debug)]
pub(crate) struct KernelRegion {
    pub root: NodeId,
    /// The node whose buffer is written: the root, or the `Assemble` that it is a part of.
    pub result: NodeId,
    /// The nodes that are read from buffers.
    pub leaves: Vec<NodeId>,
    pub heavy: Option<NodeId>,
    /// The views on the way from `heavy` to `root`, all invertible.
    pub epilogue_views: Vec<NodeId>,
}

/// A shader and how to dispatch it. It binds the region's leaves, its result, and the sizes if it reads any.
pub(crate) struct Kernel {
    pub template: Template,
    /// What the template's gaps stand for.
    pub parameters: Vec<Parameter>,
    pub workgroups: [u32; 3],
    /// How many of `workgroups` a dispatch needs, if that varies.
    pub needed_workgroups: Option<Size>,
    pub reads_sizes: bool,
}

/// Why a region has no kernel.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(crate) enum Unsupported {
    #[error("its coordinates do not fit in 32 bits")]
    Index,
    #[error("one invocation would loop {0} times")]
    Loops(u64),
    #[error("it needs {0} bytes of workgroup memory")]
    WorkgroupMemory(u32),
    #[error("the graph has more than {MAX_SIZES} distinct sizes that vary")]
    Sizes,
}

/// Writes the kernel of `region`. `is_weight` tells which leaves are immutable.
///
/// A `sliced` kernel can be dispatched in parts: its workgroups lie along one dimension, however many
/// they are, and it has a [`Parameter::FirstWorkgroup`].
pub(crate) fn generate(
    graph: &PrimitiveGraph,
    region: &KernelRegion,
    schedule: &Schedule,
    traits: &Traits,
    sizes: &SizeTable,
    sliced: bool,
    is_weight: impl Fn(NodeId) -> bool,
) -> Result<Kernel, Unsupported> {
    let buffer = |name, id: NodeId, access| StorageBuffer::new(name, &graph[id], access, traits);
    let leaves = region.leaves.iter().enumerate().map(|(number, &id)| {
        buffer(format!("operand{number}"), id, if is_weight(id) { Access::Read } else { Access::ReadWrite })
    });
    let mut result = buffer("result".into(), region.result, Access::ReadWrite);
    result.contended = matches!(&graph[region.root].op,
        Primitive::Write { axes, .. } if axes.iter().any(Axis::looks_up));

    let write = |buffers| {
        let mut kernel =
            KernelWriter::new(graph, region, buffers, wgsl::Code::new(traits, sliced).with_sizes(sizes));
        family::write(&mut kernel, schedule);
        (kernel.code, kernel.buffers)
    };
    let (mut code, mut buffers) = write(leaves.chain([result]).collect());
    // The first pass shows how each buffer is accessed. If that changes a declaration, write the kernel again.
    let mut changed = false;
    for buffer in &mut buffers {
        changed |= buffer.settle(traits);
    }
    if changed {
        (code, buffers) = write(buffers);
    }
    let wgsl::Body { features, prelude, main, parameters, workgroups, needed_workgroups, reads_sizes } =
        code.finish()?;

    let mut bindings: Vec<Access> = buffers.iter().map(|buffer| buffer.access).collect();
    let mut buffers: String = buffers.iter().enumerate().map(|(at, buffer)| buffer.declaration(at)).collect();
    if reads_sizes {
        let (binding, vectors) = (bindings.len(), MAX_SIZES / 4);
        buffers +=
            &format!("@group(0) @binding({binding}) var<uniform> sizes: array<vec4<u32>, {vectors}>;\n");
        bindings.push(Access::Uniform);
    }
    let template = Template { features, bindings, buffers, prelude, main };
    Ok(Kernel { template, parameters, workgroups, needed_workgroups, reads_sizes })
}
