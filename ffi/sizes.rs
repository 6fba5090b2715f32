//! Sizes that each dispatch gives: the inputs that have them, and what operands and graphs say of them.

use webnn_core::Result;
use webnn_core::graph::{Builder, Dimension, Size};

use crate::abi::{Array, Chain, In, Out, Unchecked, WNNStringView, bytes_mut, item, type_error};
use crate::builder::WNNGraphBuilder;
use crate::error::WNNStatus;
use crate::graph::WNNGraph;
use crate::model::WNNNamedDimension;
use crate::operand::{WNNOperand, WNNOperandDataType};

/// One dimension of a shape. If it has a name, its size may vary, and each dispatch takes it from the input
/// tensors.
#[repr(C)]
pub struct WNNDimension {
    next_in_chain: Chain,
    /// Empty for a fixed dimension. Dimensions with the same name must have the same `maxSize`, and the same
    /// size at a dispatch.
    name: WNNStringView,
    /// The size of a fixed dimension. The size of a named one may be from 1 to this bound.
    max_size: u32,
}

impl WNNDimension {
    pub fn convert(&self) -> Result<(&str, u32)> {
        self.next_in_chain.expect_empty("WNNDimension")?;
        Ok((self.name.get("name")?, self.max_size))
    }
}

/// A data type and a shape whose sizes may vary. At a dispatch, the tensor has the actual shape and is
/// tightly packed.
#[repr(C)]
pub struct WNNDynamicOperandDescriptor {
    next_in_chain: Chain,
    data_type: Unchecked<WNNOperandDataType>,
    shape: Array<WNNDimension>,
}

/// wnnGraphBuilderInput() with dimensions whose sizes may vary. The graph is compiled once, with enough
/// memory for their bounds. For an operand, an input or an output whose sizes vary, a @ref WNNShape gives the
/// largest shape.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGraphBuilderDynamicInput(
    builder: WNNGraphBuilder,
    name: WNNStringView,
    descriptor: In<WNNDynamicOperandDescriptor>,
) -> WNNOperand {
    builder.add(Some(&name), None, |_| {
        let (name, descriptor) = (name.get("name")?, descriptor.get("descriptor")?);
        descriptor.next_in_chain.expect_empty("WNNDynamicOperandDescriptor")?;
        let data_type = descriptor.data_type.get("dataType")?;
        let sizes = descriptor.shape.convert("shape", |dimension| match dimension.convert()? {
            ("", size) => Ok(Size::from(size)),
            (name, max) => Ok(Dimension::new(name, max).into()),
        })?;
        Ok(move |builder: &mut Builder| builder.dynamic_input(name, data_type, &sizes))
    })
}

/// The size of an axis as text: a number, or an expression such as "height / 2" in the syntax of
/// wnnGraphBuilderDynamicReshape(). It is empty for an invalid operand.
#[unsafe(no_mangle)]
pub extern "C" fn wnnOperandGetSizeExpression(operand: WNNOperand, axis: usize) -> WNNStringView {
    operand.call(|operand| match &operand.0 {
        Ok(operand) => Ok(WNNStringView::new(item(operand.size_texts(), axis, "axes")?)),
        Err(_) => Ok(WNNStringView::default()),
    })
}

/// The number of named dimensions, whose sizes may vary between dispatches.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGraphGetDimensionCount(graph: WNNGraph) -> usize {
    graph.call(|graph| Ok(graph.dimensions().len()))
}

/// Describes a named dimension. Its name is valid as long as the graph.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGraphGetDimension(
    graph: WNNGraph,
    index: usize,
    dimension: Out<WNNDimension>,
) -> WNNStatus {
    graph.call(|graph| {
        let (info, own) = (dimension.get("dimension")?, item(graph.dimensions(), index, "dimensions")?);
        info.next_in_chain.expect_empty("WNNDimension")?;
        (info.name, info.max_size) = (WNNStringView::new(&own.name), own.max);
        Ok(())
    })
}

/// The size of an axis of an input, as wnnOperandGetSizeExpression() gives it.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGraphGetInputSizeExpression(
    graph: WNNGraph,
    index: usize,
    axis: usize,
) -> WNNStringView {
    graph.call(|graph| {
        item(graph.inputs(), index, "inputs")?;
        Ok(WNNStringView::new(item(graph.input_size_texts(index), axis, "axes")?))
    })
}

/// The size of an axis of an output, as wnnOperandGetSizeExpression() gives it.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGraphGetOutputSizeExpression(
    graph: WNNGraph,
    index: usize,
    axis: usize,
) -> WNNStringView {
    graph.call(|graph| {
        item(graph.outputs(), index, "outputs")?;
        Ok(WNNStringView::new(item(graph.output_size_texts(index), axis, "axes")?))
    })
}

/// Computes the shape that an output's tensor must have, given the size of each named dimension. `rank` must
/// be the output's rank.
///
/// Errors: reported. Sizes that a dispatch would refuse get the same message here.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnGraphComputeOutputShape(
    graph: WNNGraph,
    index: usize,
    dimension_count: usize,
    dimensions: *const WNNNamedDimension,
    rank: usize,
    shape: *mut u32,
) -> WNNStatus {
    // SAFETY: the caller guarantees that the pointer has as many elements as its count says.
    let dimensions = unsafe { Array::from_raw(dimension_count, dimensions) };
    graph.call(|graph| {
        let own = item(graph.outputs(), index, "outputs")?.descriptor.rank();
        if rank != own {
            return Err(type_error(format!("rank is {rank}, but that of the output is {own}")));
        }
        let descriptor = graph
            .output_descriptors(&dimensions.convert("dimensions", WNNNamedDimension::convert)?)?
            .swap_remove(index);
        // SAFETY: the caller guarantees that the pointer has room for as many elements as its count says.
        let room = unsafe { bytes_mut(shape.cast(), rank * size_of::<u32>()) }?;
        room.as_chunks_mut()
            .0
            .iter_mut()
            .zip(descriptor.shape)
            .for_each(|(place, size)| *place = size.to_ne_bytes());
        Ok(())
    })
}
