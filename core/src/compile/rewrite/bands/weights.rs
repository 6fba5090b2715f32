//! Splits a constant that is too large for one binding over several buffers.

use super::super::Rewritten;
use crate::graph::{BinaryOp, Constant, DataType, Descriptor, Number, Operator, Value};

/// Replaces each such constant by the concatenation of its parts. Each band then reads only one or two parts.
pub(super) fn spread(graph: &mut Rewritten) {
    let (binding, mut spread) = (graph.traits.target.max_binding_bytes, Vec::new());
    for index in 0..graph.calls.len() {
        let value = graph.calls[index].outputs[0];
        let replacement = match graph.calls[index].operation.as_operator() {
            Some(Operator::Constant(constant)) if graph.descriptor(value).padded_byte_length() > binding => {
                let Some(parts) = parts(graph, value, &constant.clone()) else { continue };
                spread.push(value);
                parts
            }
            Some(&Operator::Gather { input, indices, axis }) if spread.contains(&input) => {
                match graph.operator(input) {
                    Some(Operator::Concat { inputs, axis: own }) if *own == axis => {
                        gather(graph, value, &inputs.clone(), indices, axis)
                    }
                    _ => continue,
                }
            }
            _ => continue,
        };
        graph.calls[index].operation = replacement.into();
    }
    graph.tidy();
}

/// `None` if the constant is on the device, or a single slice along its outermost axis is too large.
fn parts(graph: &mut Rewritten, value: Value, constant: &Constant) -> Option<Operator> {
    let descriptor = graph.descriptor(value).clone();
    let axis = descriptor.shape.iter().position(|&size| size > 1)?;
    let (length, bytes) = (descriptor.shape[axis], descriptor.byte_length());
    let slice_bits = descriptor.element_count() / u64::from(length) * u64::from(descriptor.data_type.bits());
    // Each part starts on a byte, and leaves room for the padding of a packed copy.
    let unit = if slice_bits.is_multiple_of(8) { 1 } else { 2 };
    let most = (graph.traits.target.max_binding_bytes * 7 / slice_bits) as u32 / unit * unit;
    let size = length.div_ceil(length.checked_next_multiple_of(most)? / most).next_multiple_of(unit);
    let offset = |slices: u32| (u64::from(slices) * slice_bits).div_ceil(8).min(bytes) as usize;
    let part = |start: u32| {
        let (end, mut shape) = (length.min(start + size), descriptor.shape.clone());
        shape[axis] = end - start;
        Some(graph.add_like(value, Operator::Constant(constant.part(offset(start)..offset(end))?), shape))
    };
    let inputs = (0..length).step_by(size as usize).map(part).collect::<Option<_>>()?;
    Some(Operator::Concat { inputs, axis: axis as u32 })
}

/// Gathers from every one of `tables`, and selects the result of the table that contains the index.
fn gather(graph: &mut Rewritten, result: Value, tables: &[Value], indices: Value, axis: u32) -> Operator {
    let (shape, index_shape) =
        (graph.descriptor(result).shape.clone(), graph.descriptor(indices).shape.clone());
    let sizes: Vec<i64> =
        tables.iter().map(|&table| graph.descriptor(table).shape[axis as usize].into()).collect();
    let length: i64 = sizes.iter().sum();
    let on_indices = |graph: &mut Rewritten, operator: Operator, data_type| {
        graph.add(operator.into(), Descriptor::new(data_type, index_shape.clone()))
    };
    let with_number = |graph: &mut Rewritten, op, a, number: i64| {
        let constant = Operator::Constant(Constant::from_bytes(number.to_le_bytes()));
        let b = graph.add(constant.into(), Descriptor::new(DataType::Int64, []));
        let data_type = if op == BinaryOp::Add { DataType::Int64 } else { DataType::Uint8 };
        on_indices(graph, Operator::Binary { op, a, b }, data_type)
    };

    let wide = on_indices(graph, Operator::Cast { input: indices }, DataType::Int64);
    let (min, max) = (Some(Number::Int(-length)), Some(Number::Int(length - 1)));
    let signed = on_indices(graph, Operator::Clamp { input: wide, min, max }, DataType::Int64);
    let condition = with_number(graph, BinaryOp::Lesser, signed, 0);
    let true_value = with_number(graph, BinaryOp::Add, signed, length);
    let position =
        on_indices(graph, Operator::Where { condition, true_value, false_value: signed }, DataType::Int64);

    let mut mask_shape = index_shape.clone();
    mask_shape.resize(shape.len() - axis as usize, 1);
    let (mut start, mut found) = (0, None);
    for (&table, size) in tables.iter().zip(sizes) {
        let indices = with_number(graph, BinaryOp::Add, position, -start);
        let true_value =
            graph.add_like(result, Operator::Gather { input: table, indices, axis }, shape.clone());
        found = Some(found.map_or(true_value, |false_value| {
            let is_reached = with_number(graph, BinaryOp::GreaterOrEqual, position, start);
            let mask = Descriptor::new(DataType::Uint8, mask_shape.clone());
            let condition = graph.add(Operator::Reshape { input: is_reached }.into(), mask);
            graph.add_like(result, Operator::Where { condition, true_value, false_value }, shape.clone())
        }));
        start += size;
    }
    Operator::Reshape { input: found.expect("a constant has parts") }
}
