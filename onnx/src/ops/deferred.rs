//! Run-time values of a type that WebNN lacks, such as float64.
//!
//! Moving elements and then casting them gives the same result as casting first. So a gather, slice or
//! concatenation of such a type is deferred until its result is cast, and is then done in the target type.

use std::rc::Rc;

use super::call::required;
use super::{Call, Operator, Value};
use crate::fault::{Fault, Result, ensure};
use crate::model::ElementType::{self, Float32, Float64};
use crate::tensor::Tensor;

/// The longest chain of deferred moves. Replaying and dropping a chain both recurse.
const MAX_DEPTH: usize = 32;

/// The operators that only move elements, or put zeros or one of their inputs among them.
#[rustfmt::skip]
const MOVES: [&str; 23] = [
    "CenterCropPad", "Compress", "Concat", "DepthToSpace", "Expand", "Flatten", "Gather", "GatherElements",
    "GatherND", "Pad", "Reshape", "ReverseSequence", "Scatter", "ScatterElements", "ScatterND", "Slice",
    "SpaceToDepth", "Split", "Squeeze", "Tile", "Transpose", "Unsqueeze", "Where",
];

pub struct Deferred<'g> {
    pub element_type: ElementType,
    /// A tensor with the value's shape. Without an `origin` it holds the exact value, and otherwise the value
    /// cast to float32.
    pub stand_in: Tensor<'g>,
    /// The node that moves the elements, and which of its outputs this is.
    origin: Option<(Rc<Move<'g>>, usize)>,
}

struct Move<'g> {
    operator: Operator<'g>,
    call: Call<'g>,
    depth: usize,
}

impl<'g> Deferred<'g> {
    /// A value of `element_type` that a tensor of another type holds exactly.
    pub fn held_in(stand_in: Tensor<'g>, element_type: ElementType) -> Value<'g> {
        Value::Deferred(Rc::new(Self { element_type, stand_in, origin: None }))
    }

    /// The fault of computing with it.
    pub fn refusal(&self) -> Fault {
        Fault::Unsupported(format!(
            "WebNN has no data type {}, so at run time such values can only be moved and cast",
            self.element_type
        ))
    }

    fn cast(&self, to: ElementType) -> Result<Tensor<'g>> {
        match &self.origin {
            _ if to.is_host_only() => Err(self.refusal()),
            Some((origin, output)) if to != Float32 => {
                let results = origin.operator.import(&origin.call.with_host_only_as(to)?)?;
                required("an output", results.get(*output))?.tensor()
            }
            _ => self.stand_in.cast(to),
        }
    }
}

impl<'g> Value<'g> {
    pub fn element_type(&self) -> Result<ElementType> {
        match self {
            Self::Deferred(deferred) => Ok(deferred.element_type),
            _ => self.tensor().map(Tensor::element_type),
        }
    }

    pub fn cast(&self, to: ElementType) -> Result<Self> {
        match self {
            Self::Deferred(deferred) if deferred.element_type == to => Ok(self.clone()),
            Self::Deferred(deferred) => deferred.cast(to).map(Self::Tensor),
            // A float64 holds every value of up to 32 bits.
            Self::Tensor(x) if to == Float64 && x.literal().is_none() && x.element_type().bits() <= 32 => {
                Ok(Deferred::held_in(*x, to))
            }
            _ => self.tensor()?.cast(to).map(Self::Tensor),
        }
    }

    fn host_only_type(&self) -> Option<ElementType> {
        self.element_type().ok().filter(|element_type| element_type.is_host_only())
    }
}

impl Call<'_> {
    /// The same node, with each input of a type that WebNN lacks cast to another.
    fn with_host_only_as(&self, to: ElementType) -> Result<Self> {
        self.emitter.spend_steps(self.inputs.len())?;
        let mut call = self.clone();
        for input in call.inputs.iter_mut().filter(|input| input.host_only_type().is_some()) {
            *input = input.cast(to)?;
        }
        Ok(call)
    }
}

/// Imports a node of ONNX's own domain. The node is deferred if it moves elements of a type that WebNN lacks,
/// and cannot be folded on the host.
pub fn import<'g>(name: &str, operator: Operator<'g>, call: &Call<'g>) -> Result<Vec<Value<'g>>> {
    let is_known = |input: &Value| match input {
        Value::Tensor(tensor) => tensor.literal().is_some(),
        value => matches!(value, Value::Absent),
    };
    let element_type =
        call.inputs.iter().find_map(Value::host_only_type).filter(|_| !call.inputs.iter().all(is_known));
    let is_move = MOVES.contains(&name) && call.text("reduction", "none")? == "none";
    match element_type {
        Some(_) if matches!(name, "Shape" | "Size") => operator.import(&call.with_host_only_as(Float32)?),
        Some(element_type) if is_move => defer(element_type, operator, call),
        _ => operator.import(call),
    }
}

fn defer<'g>(element_type: ElementType, operator: Operator<'g>, call: &Call<'g>) -> Result<Vec<Value<'g>>> {
    let depth_of = |input: &Value| match input {
        Value::Deferred(deferred) => deferred.origin.as_ref().map_or(0, |(origin, _)| origin.depth),
        _ => 0,
    };
    let depth = 1 + call.inputs.iter().map(depth_of).max().unwrap_or(0);
    ensure!(depth <= MAX_DEPTH, "{element_type} is moved more than {MAX_DEPTH} times before it is cast");
    let origin = Rc::new(Move { operator, call: call.clone(), depth });
    let deferred = |(output, result): (usize, &Value<'g>)| {
        let origin = Some((origin.clone(), output));
        Ok(Value::Deferred(Rc::new(Deferred { element_type, stand_in: result.tensor()?, origin })))
    };
    operator.import(&call.with_host_only_as(Float32)?)?.iter().enumerate().map(deferred).collect()
}
