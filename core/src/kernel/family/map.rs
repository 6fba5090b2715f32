//! Element-wise work, index maps, gathers and scatters: regions with no heavy primitive.

use super::WORKGROUP;
use crate::kernel::fused::Fused;
use crate::kernel::primitive::Op;
use crate::kernel::wgsl::{Scalar, Store};

pub(super) fn write(kernel: &mut Fused, run: u32) {
    let root = &kernel.graph[kernel.region.root];
    let count = root.count();
    let invocation = kernel.code.launch_each(count.div_ceil(run.into()), WORKGROUP);
    let stores = (0..run.into()).map(|offset: i64| {
        let position = invocation.clone() * run.into() + offset;
        let coordinates = kernel.code.unflatten(&position, &root.shape);
        let (index, value) = kernel.result(&coordinates);
        let inside = kernel.code.within(&position, count);
        if matches!(root.op, Op::Write { .. }) {
            return Store { index, value, guard: inside };
        }
        // The last word is written whole, with zeros after the last element.
        let value = kernel.code.select(inside.as_ref(), &value, &Scalar::literal(value.data_type, 0));
        Store { index: position, value, guard: None }
    });
    let stores = stores.collect();
    kernel.write(stores);
}
