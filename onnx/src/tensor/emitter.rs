//! Owns the tensors of one import, and bounds its work.

use std::cell::{Cell, OnceCell, RefCell, RefMut};
use std::collections::{HashMap, HashSet};

use typed_arena::Arena;
use webnn_core::graph::{Builder, Constant, Number, Operand, Size};

use super::{Data, FOLD_LIMIT, Source, Tensor, fixed, lengths};
use crate::fault::{Fault, Result};
use crate::model::{ElementType, Literal, element_count};

/// The most nodes, connections and tensors of one import, with functions and loops written out.
const MAX_STEPS: i64 = 1 << 20;
/// The most elements that one import reads or computes on the host.
const MAX_HOST_ELEMENTS: i64 = 1 << 24;
/// The most elements of a stored float or 8-bit tensor that may be part of a shape computation.
const MAX_PARAMETERS: i64 = 32;
const SHORT_RANGE: i64 = 1 << 10;

pub struct Emitter<'g> {
    builder: RefCell<&'g mut Builder>,
    tensors: Arena<Data<'g>>,
    label: Cell<&'g str>,
    steps: Cell<i64>,
    host_elements: Cell<i64>,
    /// The results of [`Self::converted`], by the identity of the contents and the new type.
    conversions: RefCell<HashMap<(u64, ElementType), Constant>>,
    /// A varying size that the current node has read as a fixed number, which makes the node fail.
    misread: Cell<Option<Size>>,
    /// The sizes of the tensors that vary. They can be assumed non-negative, since a run in which one is
    /// negative fails.
    lengths: RefCell<HashSet<Size>>,
}

impl<'g> Emitter<'g> {
    pub fn new(builder: &'g mut Builder) -> Self {
        let (steps, host_elements, label, conversions, misread, lengths) = Default::default();
        Self {
            builder: RefCell::new(builder),
            tensors: Arena::new(),
            label,
            steps,
            host_elements,
            conversions,
            misread,
            lengths,
        }
    }

    pub fn builder(&self) -> RefMut<'_, &'g mut Builder> {
        self.builder.borrow_mut()
    }

    /// Labels the operators that follow.
    pub fn set_label(&self, label: &'g str) {
        self.label.set(crate::abridged(label));
    }

    pub fn label(&self) -> &'g str {
        self.label.get()
    }

    /// Runs the import of one node, and refuses the node if it has read a varying size as a fixed number.
    pub fn checked<T>(&self, import: impl FnOnce() -> Result<T>) -> Result<T> {
        let (outer, result) = (self.misread.take(), import());
        match (self.misread.replace(outer), result) {
            (_, Err(fault @ (Fault::Exhausted(_) | Fault::NeedsInput { .. }))) => Err(fault),
            (Some(size), _) => Err(Fault::Refused(format!("it needs a fixed size where it is given {size}"))),
            (None, result) => result,
        }
    }

    pub fn is_never_negative(&self, size: &Size) -> bool {
        size.range().0 >= 0 || self.lengths.borrow().contains(size)
    }

    pub(super) fn note_read(&self, size: &Size) {
        if !size.is_fixed() {
            self.misread.set(Some(size.clone()));
        }
    }

    pub fn spend_steps(&self, count: usize) -> Result<()> {
        spend(
            &self.steps,
            count as i64,
            MAX_STEPS,
            "nodes and values, with its functions and loops written out",
        )
    }

    pub fn spend_elements(&self, count: i64) -> Result<()> {
        spend(&self.host_elements, count, MAX_HOST_ELEMENTS, "elements to compute at import")
    }

    /// A tensor of the model's file.
    pub fn stored(&'g self, literal: &Literal) -> Result<Tensor<'g>> {
        let limit = match literal.element_type {
            ElementType::Int64 | ElementType::Int32 | ElementType::Bool => FOLD_LIMIT,
            _ => MAX_PARAMETERS,
        };
        self.known(literal.clone(), element_count(&literal.shape)? > limit)
    }

    /// A tensor whose contents are known at import. If `is_weight`, operations on it are never folded on the
    /// host.
    pub fn known(&'g self, literal: Literal, is_weight: bool) -> Result<Tensor<'g>> {
        let (element_type, shape) = (literal.element_type, lengths(&literal.shape));
        self.add(element_type, shape, Source::Known { literal, is_weight, operand: OnceCell::new() })
    }

    /// Casts a tensor of any size on the host. Contents are converted once, so their size bounds the work.
    pub fn converted(&'g self, literal: &Literal, to: ElementType) -> Result<Tensor<'g>> {
        let (key, shape) = ((literal.contents.id(), to), literal.shape.clone());
        let earlier = self.conversions.borrow().get(&key).cloned();
        let result = match earlier {
            Some(contents) => Literal::new(to, shape, contents)?,
            None => {
                let elements = (0..element_count(&shape)? as usize).map(|index| literal.get(index));
                Literal::from_elements(to, shape, elements)?
            }
        };
        self.conversions.borrow_mut().insert(key, result.contents.clone());
        self.known(result, false)
    }

    pub fn device(
        &'g self,
        operand: Operand,
        element_type: ElementType,
        input: Option<usize>,
    ) -> Result<Tensor<'g>> {
        self.add(element_type, operand.sizes(), Source::Device { operand, input })
    }

    /// A known tensor whose elements are a function of their row-major position.
    pub fn generate<N: Into<Number>>(
        &'g self,
        element_type: ElementType,
        shape: &[i64],
        element: impl Fn(i64) -> N,
    ) -> Result<Tensor<'g>> {
        let count = element_count(shape)?;
        self.spend_elements(count)?;
        let elements = (0..count).map(|index| element(index).into());
        self.known(Literal::from_elements(element_type, shape.into(), elements)?, false)
    }

    pub fn scalar(&'g self, element_type: ElementType, value: impl Into<Number>) -> Result<Tensor<'g>> {
        let value = value.into();
        self.generate(element_type, &[], |_| value)
    }

    pub fn filled(
        &'g self,
        element_type: ElementType,
        shape: &[i64],
        value: impl Into<Number>,
    ) -> Result<Tensor<'g>> {
        self.scalar(element_type, value)?.expand(shape)
    }

    pub fn vector(&'g self, values: &[i64]) -> Result<Tensor<'g>> {
        self.generate(ElementType::Int64, &[values.len() as i64], |index| values[index as usize])
    }

    /// The int32 numbers from 0 to `count`, along the first of `rank` axes.
    pub fn positions(&'g self, count: impl Into<Size>, rank: usize) -> Result<Tensor<'g>> {
        let count = count.into();
        let Some(count) = count.as_fixed() else { return self.range(&0.into(), &count, 1)?.along(0, rank) };
        let mut shape = vec![1; rank];
        shape[0] = count;
        if count <= FOLD_LIMIT {
            return self.generate(ElementType::Int32, &shape, |index| index);
        }
        // The sum of two short ranges is left to the device, and costs the host next to nothing.
        let starts = self.positions((count - 1) / SHORT_RANGE + 1, 2)?.mul(SHORT_RANGE)?;
        starts.add(self.positions(SHORT_RANGE, 1)?)?.flatten()?.narrow(0, 0, count)?.reshape(&shape)
    }

    pub(super) fn add(
        &'g self,
        element_type: ElementType,
        sizes: Vec<Size>,
        source: Source,
    ) -> Result<Tensor<'g>> {
        let (shape, lengths) = match (fixed(&sizes), &source) {
            (Some(shape), _) => (shape, None),
            (None, Source::Device { operand, .. }) => {
                (operand.shape().iter().map(|&size| size.into()).collect(), Some(sizes))
            }
            (None, _) => (sizes.iter().map(|size| size.range().1).collect(), Some(sizes)),
        };
        element_count(&shape)?;
        self.lengths.borrow_mut().extend(lengths.iter().flatten().cloned());
        self.spend_steps(1)?;
        Ok(Tensor(self.tensors.alloc(Data {
            emitter: self,
            element_type,
            shape,
            lengths,
            source,
            origin: Cell::new(None),
        })))
    }
}

fn spend(spent: &Cell<i64>, count: i64, limit: i64, unit: &str) -> Result<()> {
    spent.set(spent.get().saturating_add(count));
    if spent.get() > limit {
        return Err(Fault::Exhausted(format!("the model has more than {limit} {unit}")));
    }
    Ok(())
}
