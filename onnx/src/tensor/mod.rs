//! The algebra that operators are written in.
//!
//! An operation on small tensors that are known at import is computed on the host, because shapes
//! depend on such values. Any other becomes a call of the builder. Weights are never computed with
//! here: the compiler folds them on the device, where graphs can share them.
//!
//! WebNN has no tensor without elements. Here such a tensor is a known one, so it folds away.

mod arithmetic;
mod emitter;
mod fold;
mod layout;
mod precision;
mod reduction;
mod remainder;
mod varying;

use std::cell::{Cell, OnceCell};
use std::fmt;

use webnn_core::graph::{Builder, Descriptor, Number, Operand, Size};

pub use arithmetic::broadcast;
pub use emitter::Emitter;
pub use layout::Span;
pub use varying::{Sizes, VaryingSpan, broadcast_lengths, fixed, lengths};

use crate::fault::{Dependence, Fault, Result, ensure, ensure_fit, refuse};
use crate::model::{ElementType, Literal, element_count};

/// The most elements of a result that is computed on the host when the device could compute it.
const FOLD_LIMIT: i64 = 1 << 14;

/// A value of the model. Its shape has passed [`element_count`].
#[derive(Clone, Copy)]
pub struct Tensor<'g>(&'g Data<'g>);

struct Data<'g> {
    emitter: &'g Emitter<'g>,
    element_type: ElementType,
    /// The shape, with the maximum for each size that varies.
    shape: Vec<i64>,
    /// Absent if no size varies.
    lengths: Option<Vec<Size>>,
    source: Source,
    origin: Cell<Option<precision::Origin<'g>>>,
}

enum Source {
    /// It becomes a constant of the builder when an operator first needs it there.
    Known { literal: Literal, is_weight: bool, operand: OnceCell<Operand> },
    /// A few sizes that vary. The device computes them when an operator first needs them there.
    Sizes { sizes: Sizes, operand: OnceCell<Operand> },
    /// A value that the device computes. `input` is a model input that it depends on and whose value could
    /// make it known at import. It is `None` if weights are involved too.
    Device { operand: Operand, input: Option<usize> },
}

/// An argument that may be a plain number, which then takes the type of the receiver.
pub trait Argument<'g> {
    fn like(self, receiver: Tensor<'g>) -> Result<Tensor<'g>>;
}

impl<'g> Argument<'g> for Tensor<'g> {
    fn like(self, _: Tensor<'g>) -> Result<Tensor<'g>> {
        Ok(self)
    }
}

impl<'g, N: Into<Number>> Argument<'g> for N {
    fn like(self, receiver: Tensor<'g>) -> Result<Tensor<'g>> {
        receiver.emitter().scalar(receiver.element_type(), self)
    }
}

impl<'g> Tensor<'g> {
    pub fn emitter(self) -> &'g Emitter<'g> {
        self.0.emitter
    }

    pub fn element_type(self) -> ElementType {
        self.0.element_type
    }

    /// The shape as fixed numbers. If a size varies, calling this makes the node fail. Operators that support
    /// varying sizes use [`Self::lengths`].
    pub fn shape(self) -> &'g [i64] {
        self.0.lengths.iter().flatten().for_each(|size| self.emitter().note_read(size));
        &self.0.shape
    }

    /// As [`Self::shape`], for one axis.
    pub fn size(self, axis: usize) -> i64 {
        self.0.lengths.iter().for_each(|lengths| self.emitter().note_read(&lengths[axis]));
        self.0.shape[axis]
    }

    /// The largest shape that it can have.
    pub fn bounds(self) -> &'g [i64] {
        &self.0.shape
    }

    pub fn rank(self) -> usize {
        self.bounds().len()
    }

    pub fn is_empty(self) -> bool {
        self.bounds().contains(&0)
    }

    pub fn is_single(self) -> bool {
        self.bounds().iter().all(|&size| size == 1)
    }

    pub fn count(self) -> i64 {
        self.shape().iter().product()
    }

    /// The shape, which must have `N` dimensions.
    pub fn sizes<const N: usize>(self) -> Result<[i64; N]> {
        let Ok(sizes) = self.shape().try_into() else { refuse!("{self} must have {N} dimensions") };
        Ok(sizes)
    }

    /// The shape with another size on one axis.
    pub fn shape_with(self, axis: usize, size: i64) -> Vec<i64> {
        let mut shape = self.shape().to_vec();
        shape[axis] = size;
        shape
    }

    /// Resolves an axis that may count from the end.
    pub fn axis(self, axis: i64) -> Result<usize> {
        resolve_axis(axis, self.rank())
    }

    pub fn axes(self, axes: &[i64]) -> Result<Vec<usize>> {
        resolve_axes(axes, self.rank())
    }

    pub fn literal(self) -> Option<&'g Literal> {
        match &self.0.source {
            Source::Known { literal, .. } => Some(literal),
            _ => None,
        }
    }

    /// The contents of a tensor that must be known at import. `what` is its role, for the error.
    pub fn require_known(self, what: &str) -> Result<&'g Literal> {
        self.literal().ok_or_else(|| self.unknown(what))
    }

    /// The fault of needing this tensor's contents at import, when they are not known.
    pub fn unknown(self, what: &str) -> Fault {
        match &self.0.source {
            Source::Sizes { sizes, .. } => {
                Fault::Refused(format!("{what} must be fixed, but varies with {:?}", sizes.numerators))
            }
            _ => self.dependence().fault(what),
        }
    }

    pub fn dependence(self) -> Dependence {
        match self.0.source {
            Source::Known { .. } | Source::Sizes { .. } => Dependence::Nothing,
            Source::Device { input, .. } => input.map_or(Dependence::Device, Dependence::Input),
        }
    }

    pub fn numbers(self, what: &str) -> Result<impl Iterator<Item = Number> + 'g> {
        let literal = self.require_known(what)?;
        self.emitter().spend_elements(self.count())?;
        Ok((0..self.count() as usize).map(|index| literal.get(index)))
    }

    /// Saturates.
    pub fn ints(self, what: &str) -> Result<Vec<i64>> {
        Ok(self.numbers(what)?.map(fold::to_i64).collect())
    }

    pub fn floats(self, what: &str) -> Result<Vec<f64>> {
        Ok(self.numbers(what)?.map(Number::to_f64).collect())
    }

    pub fn number(self, what: &str) -> Result<Number> {
        ensure!(self.is_single(), "{what} must be one number, not {self}");
        Ok(self.require_known(what)?.get(0))
    }

    pub fn int(self, what: &str) -> Result<i64> {
        self.number(what).map(fold::to_i64)
    }

    /// The one element, if it is known.
    pub fn known_scalar(self) -> Option<Number> {
        self.literal().filter(|_| self.is_single()).map(|literal| literal.get(0))
    }

    pub fn operand(self) -> Result<&'g Operand> {
        match &self.0.source {
            Source::Device { operand, .. } => Ok(operand),
            Source::Sizes { sizes, operand } => match operand.get() {
                Some(operand) => Ok(operand),
                None => self.computed_sizes(sizes).map(|computed| operand.get_or_init(|| computed.clone())),
            },
            Source::Known { literal, operand, .. } => {
                if let Some(operand) = operand.get() {
                    return Ok(operand);
                }
                ensure!(!self.is_empty(), "WebNN has no tensor without elements, such as {self}");
                let descriptor = Descriptor::new(self.element_type().data_type()?, unsigned(self.shape())?);
                let constant = self.emitter().builder().constant(descriptor, literal.contents.clone())?;
                Ok(operand.get_or_init(|| constant))
            }
        }
    }

    /// Calls the builder with the operands of `inputs` and the label of the current node. The
    /// result is a bool if the first input is one and the builder returns a uint8.
    pub fn emit<const N: usize>(
        inputs: [Self; N],
        call: impl FnOnce(&mut Builder, [&Operand; N], String) -> webnn_core::Result<Operand>,
    ) -> Result<Self> {
        let mut operands = [inputs[0].operand()?; N];
        for (operand, input) in operands.iter_mut().zip(inputs) {
            *operand = input.operand()?;
        }
        let emitter = inputs[0].emitter();
        let result = call(&mut emitter.builder(), operands, emitter.label().into())?;
        Self::computed_from(&inputs, result)
    }

    /// Wraps a result of the builder, like [`Self::emit`].
    pub fn computed_from(inputs: &[Self], operand: Operand) -> Result<Self> {
        let element_type = match (inputs[0].element_type(), operand.data_type().into()) {
            (ElementType::Bool, ElementType::Uint8) => ElementType::Bool,
            (_, element_type) => element_type,
        };
        let could_be_known = |input: &Self| match input.0.source {
            Source::Known { is_weight, .. } => !is_weight,
            Source::Sizes { .. } => true,
            Source::Device { input, .. } => input.is_some(),
        };
        let input =
            inputs.iter().find_map(|input| input.model_input()).filter(|_| inputs.iter().all(could_be_known));
        inputs[0].emitter().device(operand, element_type, input)
    }

    /// Like [`Self::emit`], for an operator that keeps the shape. An empty tensor is returned unchanged.
    pub fn map(
        self,
        call: impl FnOnce(&mut Builder, &Operand, String) -> webnn_core::Result<Operand>,
    ) -> Result<Self> {
        if self.is_empty() {
            Ok(self)
        } else {
            Self::emit([self], |builder, [x], label| call(builder, x, label))
        }
    }

    fn model_input(self) -> Option<usize> {
        match self.0.source {
            Source::Known { .. } | Source::Sizes { .. } => None,
            Source::Device { input, .. } => input,
        }
    }

    /// The same bytes as another type of the same size.
    fn retyped(self, element_type: ElementType) -> Result<Self> {
        match &self.0.source {
            _ if element_type == self.element_type() => Ok(self),
            _ if self.is_empty() => self.emitter().filled_to(element_type, &self.lengths(), 0.0),
            Source::Known { literal, is_weight, .. } => {
                self.emitter().known(Literal { element_type, ..literal.clone() }, *is_weight)
            }
            _ => self.emitter().device(self.operand()?.clone(), element_type, self.model_input()),
        }
    }

    /// Computes a result on the host, if it has no elements or is a small function of small known
    /// tensors. `element` is given the contents of `inputs` and a row-major position.
    fn fold(
        inputs: &[Self],
        element_type: ElementType,
        shape: &[i64],
        element: impl Fn(&[&Literal], usize) -> Number,
    ) -> Result<Option<Self>> {
        let count = element_count(shape)?;
        let literals: Vec<_> = inputs.iter().map_while(|input| input.literal()).collect();
        let is_weight = |input: &Self| matches!(input.0.source, Source::Known { is_weight: true, .. });
        let is_small = count <= FOLD_LIMIT && !inputs.iter().any(is_weight);
        let mut types = inputs.iter().map(|input| input.element_type()).chain([element_type]);
        let host_only = types.any(ElementType::is_host_only);
        if count > 0 && (literals.len() < inputs.len() || !(is_small || host_only)) {
            return Ok(None);
        }
        inputs[0]
            .emitter()
            .generate(element_type, shape, |index| element(&literals, index as usize))
            .map(Some)
    }
}

impl fmt::Display for Tensor<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:?}", self.element_type(), self.lengths())
    }
}

pub fn resolve_axis(axis: i64, rank: usize) -> Result<usize> {
    let signed_rank = rank as i64;
    ensure_fit!((-signed_rank..signed_rank).contains(&axis), "axis {axis} is out of range for rank {rank}");
    Ok(axis.rem_euclid(signed_rank) as usize)
}

pub fn resolve_axes(axes: &[i64], rank: usize) -> Result<Vec<usize>> {
    let mut resolved = Vec::new();
    let mut seen = vec![false; rank];
    for &axis in axes {
        let axis = resolve_axis(axis, rank)?;
        ensure!(!std::mem::replace(&mut seen[axis], true), "axis {axis} is named twice");
        resolved.push(axis);
    }
    Ok(resolved)
}

/// Sizes or axes as the builder takes them.
pub fn unsigned<T: Copy + TryInto<u32> + fmt::Display>(values: &[T]) -> Result<Vec<u32>> {
    let convert =
        |&value: &T| value.try_into().map_err(|_| Fault::Refused(format!("{value} is out of range")));
    values.iter().map(convert).collect()
}
