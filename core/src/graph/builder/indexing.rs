//! Gathers and scatters, which take their positions from an operand.

use super::{Builder, check};
use crate::Result;
use crate::graph::invalid::Checked;
use crate::graph::{AxisOptions, Invalid, Operand, Operator};

impl Builder {
    pub fn gather(&mut self, input: &Operand, indices: &Operand, options: &AxisOptions) -> Result<Operand> {
        let axis = options.axis;
        self.node("gather", &options.label, &[input, indices], || {
            check::axis(input, axis)?;
            let (before, from_axis) = input.shape().split_at(axis as usize);
            let result = input.with_shape([before, indices.shape(), &from_axis[1..]].concat());
            Ok((Operator::Gather { input: input.value(), indices: indices.value(), axis }, result))
        })
    }

    pub fn gather_elements(
        &mut self,
        input: &Operand,
        indices: &Operand,
        options: &AxisOptions,
    ) -> Result<Operand> {
        let axis = options.axis;
        let beside = |_, back| (back + 1 + axis as usize != input.rank()).then_some(back);
        let [input, indices] = &self.align("gatherElements", &options.label, [input, indices], beside)?;
        self.node("gatherElements", &options.label, &[input, indices], || {
            check_element_indices(input, indices, axis)?;
            let result = input.with_shape(indices.shape());
            Ok((Operator::GatherElements { input: input.value(), indices: indices.value(), axis }, result))
        })
    }

    pub fn gather_nd(&mut self, input: &Operand, indices: &Operand, label: &str) -> Result<Operand> {
        self.node("gatherND", label, &[input, indices], || {
            let result = input.with_shape(slices_shape(input, indices)?);
            Ok((Operator::GatherNd { input: input.value(), indices: indices.value() }, result))
        })
    }

    pub fn scatter_elements(
        &mut self,
        input: &Operand,
        indices: &Operand,
        updates: &Operand,
        options: &AxisOptions,
    ) -> Result<Operand> {
        let axis = options.axis;
        let beside =
            |position, back| (position > 0 || back + 1 + axis as usize != input.rank()).then_some(back);
        let [input, indices, updates] =
            &self.align("scatterElements", &options.label, [input, indices, updates], beside)?;
        self.node("scatterElements", &options.label, &[input, indices, updates], || {
            check_element_indices(input, indices, axis)?;
            check::shape("updates", updates, indices.shape())?;
            let result = input.descriptor().clone();
            let [input, indices, updates] = [input, indices, updates].map(Operand::value);
            Ok((Operator::ScatterElements { input, indices, updates, axis }, result))
        })
    }

    pub fn scatter_nd(
        &mut self,
        input: &Operand,
        indices: &Operand,
        updates: &Operand,
        label: &str,
    ) -> Result<Operand> {
        // The updates have the axes of the indices except the last, followed by the input's axes that the
        // indices do not address.
        let slice = (updates.rank() + 1).saturating_sub(indices.rank());
        let group = |position, back: usize| match position {
            0 => (back < slice).then_some(back),
            1 => Some(back.checked_sub(1)? + slice),
            _ => Some(back),
        };
        let [input, indices, updates] = &self.align("scatterND", label, [input, indices, updates], group)?;
        self.node("scatterND", label, &[input, indices, updates], || {
            check::shape("updates", updates, &slices_shape(input, indices)?)?;
            let result = input.descriptor().clone();
            let [input, indices, updates] = [input, indices, updates].map(Operand::value);
            Ok((Operator::ScatterNd { input, indices, updates }, result))
        })
    }
}

/// `indices` must match `input` on every axis but `axis`.
fn check_element_indices(input: &Operand, indices: &Operand, axis: u32) -> Checked<()> {
    let extent = check::axis(input, axis)?;
    let mut expected = input.shape().to_vec();
    expected[axis as usize] = check::axis(indices, axis).unwrap_or(extent);
    check::shape("indices", indices, &expected)
}

/// The shape of the slices of `input` that the coordinates in the last axis of `indices` select.
fn slices_shape(input: &Operand, indices: &Operand) -> Checked<Vec<u32>> {
    let (outer, last) = indices.shape().split_at(indices.rank() - 1);
    let slice = input.shape().get(last[0] as usize..);
    Ok([outer, slice.ok_or(Invalid::Coordinates { coordinates: last[0], rank: input.rank() })?].concat())
}
