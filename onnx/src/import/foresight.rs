//! Analyses nodes that could not be imported, so that one error also lists the obstacles after the first.

use crate::fault::{Dependence, Fault, Result};
use crate::model::{Attribute, ElementType, Node};
use crate::ops::Value;

/// The faults that a node would have even if its missing inputs were there.
pub fn obstacles(node: &Node, opset: i64, inputs: &[Result<Value>]) -> Vec<Fault> {
    let mut faults = Vec::new();
    for &(index, what) in inputs_needed_at_import(node, opset) {
        match inputs.get(index).map(dependence_of) {
            None | Some(Dependence::Nothing) => {}
            Some(dependence) => faults.push(dependence.fault(what)),
        }
    }
    if let ("", "Cast", Some(&Attribute::Int(to))) =
        (node.operator.domain.as_str(), node.operator.name.as_str(), node.attributes.get("to"))
    {
        faults.extend(ElementType::from_code(to).err());
    }
    faults
}

/// What the results of a node would depend on.
pub fn dependence(node: &Node, inputs: &[Result<Value>]) -> Dependence {
    let read = match node.operator.name.as_str() {
        "Bernoulli" | "Multinomial" | "RandomNormal" | "RandomNormalLike" | "RandomUniform"
        | "RandomUniformLike" => return Dependence::Device,
        // These read only shapes and types.
        "EyeLike" | "OptionalHasElement" | "SequenceLength" | "Shape" | "Size" => 0,
        "CastLike" => 1,
        // Each result of a subgraph may depend on something else.
        "If" | "Loop" | "Scan" | "SequenceMap" => 0,
        _ => inputs.len(),
    };
    inputs.iter().take(read).map(dependence_of).max().unwrap_or_default()
}

fn dependence_of(value: &Result<Value>) -> Dependence {
    match value {
        Ok(Value::Tensor(tensor)) => tensor.dependence(),
        Ok(Value::Deferred(deferred)) => deferred.stand_in.dependence(),
        Ok(Value::Sequence(_) | Value::Absent) => Dependence::Nothing,
        Err(fault) => fault.missing().dependence,
    }
}

/// The index and the role of each input whose elements determine a shape. The roles match those in the
/// operators' own errors, so that a node is not listed twice for one input.
fn inputs_needed_at_import(node: &Node, opset: i64) -> &'static [(usize, &'static str)] {
    match (node.operator.domain.as_str(), node.operator.name.as_str()) {
        ("", "AffineGrid") => &[(1, "the input size")],
        ("", "BlackmanWindow" | "HammingWindow" | "HannWindow") => &[(0, "the input size")],
        ("", "CenterCropPad" | "Expand" | "Reshape") => &[(1, "the input shape")],
        ("", "Col2Im") => &[(1, "the input image_shape"), (2, "the input block_shape")],
        ("", "Compress") => &[(1, "the condition")],
        ("", "ConstantOfShape") => &[(0, "the input shape")],
        ("", "CumProd" | "CumSum") | ("com.microsoft", "ExpandDims") => &[(1, "the input axis")],
        ("", "DFT") => &[(1, "the input dft_length"), (2, "the input axis")],
        ("", "Dropout") => &[(2, "the input training_mode")],
        ("", "Loop") => &[(0, "the trip count"), (1, "the condition")],
        ("", "MaxUnpool") => &[(2, "the input output_shape")],
        ("", "NonZero") => &[(0, "its input, which decides the shape of its result,")],
        ("", "OneHot") => &[(1, "the input depth")],
        ("", "Pad") => &[(1, "the input pads"), (3, "the input axes")],
        ("" | "com.microsoft", "Range") => &[(0, "the start"), (1, "the limit"), (2, "the delta")],
        ("", "Resize") if opset >= 11 => &[(2, "the input scales"), (3, "the input sizes")],
        ("", "Resize" | "Upsample") => &[(1, "the input scales")],
        ("", "SequenceAt" | "SequenceErase") => &[(1, "the input position")],
        ("", "SequenceInsert") => &[(2, "the input position")],
        ("", "Slice" | "DynamicSlice") => {
            &[(1, "the input starts"), (2, "the input ends"), (3, "the input axes"), (4, "the input steps")]
        }
        ("", "Split" | "SplitToSequence") => &[(1, "the input split")],
        ("", "Squeeze" | "Unsqueeze") => &[(1, "the input axes")],
        ("", "STFT") => &[(1, "the input frame_step"), (3, "the input frame_length")],
        ("", "Tile") => &[(1, "the input repeats")],
        ("", "TopK") => &[(1, "the input k")],
        ("", name) if name.starts_with("Reduce") => &[(1, "the input axes")],
        ("com.microsoft", "GroupQueryAttention") => &[(6, "the input total_sequence_length")],
        _ => &[],
    }
}
