//! Running sums.

use super::team::Member;
use crate::kernel::fused::{Element, KernelWriter};
use crate::kernel::primitive::{Func, PrimitiveNode};
use crate::kernel::schedule::Team;
use crate::kernel::wgsl::Scalar;

pub(super) fn write(kernel: &mut KernelWriter, node: &PrimitiveNode, exclusive: bool) {
    let rows = kernel.needed().along(&node.shape, 0);
    let member = Member::launch(&mut kernel.code, &rows, Team::alone(4));
    let total = kernel.code.variable(&Scalar::literal(node.data_type, 0));
    member.walk(kernel, node.shape[1], |kernel, positions| {
        let elements = positions.iter().map(|(position, _)| {
            let coordinates = vec![member.row.clone(), position.clone()];
            let (before, term) = (kernel.code.get(&total), kernel.load(node.operands[0], &coordinates));
            let after = kernel.code.apply(Func::Add, node.data_type, &[before.clone(), term]);
            kernel.code.set(&total, &after);
            Element { coordinates, value: if exclusive { before } else { after }, guard: None }
        });
        let elements: Vec<_> = elements.collect();
        kernel.store(elements);
    });
}
