//! Operators that rearrange elements by their positions alone.

use super::sizes::scaled_size;
use super::{Builder, check};
use crate::Result;
use crate::graph::descriptor::checked_shape;
use crate::graph::{
    AxisOptions, Invalid, Operand, Operator, PadOptions, PaddingMode, Resample2dOptions, ReverseOptions,
    Size, SliceOptions, Splits, TransposeOptions, TriangularOptions,
};

impl Builder {
    pub fn reshape(&mut self, input: &Operand, new_shape: &[u32], label: &str) -> Result<Operand> {
        if input.is_dynamic() {
            return self.dynamic_reshape(input, &as_sizes(new_shape), label);
        }
        self.node("reshape", label, &[input], || {
            let result = input.with_shape(checked_shape(new_shape.iter().copied())?);
            if result.element_count() != input.descriptor().element_count() {
                return Err(Invalid::Reshape { from: input.shape().into(), to: result.shape });
            }
            Ok((Operator::Reshape { input: input.value() }, result))
        })
    }

    pub fn expand(&mut self, input: &Operand, new_shape: &[u32], label: &str) -> Result<Operand> {
        if input.is_dynamic() {
            return self.dynamic_expand(input, &as_sizes(new_shape), label);
        }
        self.node("expand", label, &[input], || {
            let shape = checked_shape(new_shape.iter().copied())?;
            check::broadcast_to("input", input, &shape)?;
            Ok((Operator::Expand { input: input.value() }, input.with_shape(shape)))
        })
    }

    pub fn tile(&mut self, input: &Operand, repetitions: &[u32], label: &str) -> Result<Operand> {
        self.node("tile", label, &[input], || {
            check::length("repetitions", repetitions, input.rank())?;
            check::positive("repetitions", repetitions)?;
            let sizes = input.shape().iter().zip(repetitions).map(|(&a, &b)| u64::from(a) * u64::from(b));
            Ok((Operator::Tile { input: input.value() }, input.with_shape(checked_shape(sizes)?)))
        })
    }

    pub fn transpose(&mut self, input: &Operand, options: &TransposeOptions) -> Result<Operand> {
        self.node("transpose", &options.label, &[input], || {
            let mut permutation = check::axes("permutation", input, options.permutation.as_deref())?;
            check::length("permutation", &permutation, input.rank())?;
            if options.permutation.is_none() {
                permutation.reverse();
            }
            let shape: Vec<_> = permutation.iter().map(|&axis| input.shape()[axis as usize]).collect();
            Ok((Operator::Transpose { input: input.value(), permutation }, input.with_shape(shape)))
        })
    }

    pub fn reverse(&mut self, input: &Operand, options: &ReverseOptions) -> Result<Operand> {
        self.node("reverse", &options.label, &[input], || {
            let axes = check::axes("axes", input, options.axes.as_deref())?;
            Ok((Operator::Reverse { input: input.value(), axes }, input.descriptor().clone()))
        })
    }

    /// `sizes` are the extents that are read, so a stride makes the result smaller.
    pub fn slice(
        &mut self,
        input: &Operand,
        starts: &[u32],
        sizes: &[u32],
        options: &SliceOptions,
    ) -> Result<Operand> {
        if input.is_dynamic() {
            return self.dynamic_slice(input, &as_sizes(starts), &as_sizes(sizes), options);
        }
        self.node("slice", &options.label, &[input], || {
            let mut strides = options.strides.clone().unwrap_or_else(|| vec![1; input.rank()]);
            for (name, values) in [("starts", starts), ("sizes", sizes), ("strides", &strides)] {
                check::length(name, values, input.rank())?;
            }
            check::positive("sizes", sizes)?;
            check::positive("strides", &strides)?;
            let mut shape = Vec::new();
            for (axis, &extent) in input.shape().iter().enumerate() {
                let (start, size) = (starts[axis], sizes[axis]);
                if start.saturating_add(size) > extent {
                    return Err(Invalid::Slice { axis, start, size, extent });
                }
                // A longer stride reads the same single element, and could overflow an index.
                strides[axis] = strides[axis].min(size);
                shape.push(size.div_ceil(strides[axis]));
            }
            Ok((
                Operator::Slice { input: input.value(), starts: starts.into(), strides },
                input.with_shape(shape),
            ))
        })
    }

    pub fn split(
        &mut self,
        input: &Operand,
        splits: Splits<'_>,
        options: &AxisOptions,
    ) -> Result<Vec<Operand>> {
        let axis = options.axis;
        self.node_with_results("split", &options.label, &[Some(input)], || {
            let extent = check::axis(input, axis)?;
            let sizes = match splits {
                Splits::Count(count) => {
                    check::tensor_count("splits", count as usize)?;
                    vec![check::divisible("the size of the axis", extent, "splits", count)?; count as usize]
                }
                Splits::Sizes(sizes) => {
                    check::tensor_count("splits", sizes.len())?;
                    check::positive("splits", sizes)?;
                    let sum = sizes.iter().copied().map(u64::from).sum();
                    if sum != u64::from(extent) {
                        return Err(Invalid::SplitSum { sum, axis, extent });
                    }
                    sizes.to_vec()
                }
            };
            let part = |size| {
                let mut part = input.descriptor().clone();
                part.shape[axis as usize] = size;
                part
            };
            Ok((Operator::Split { input: input.value(), axis }, sizes.into_iter().map(part).collect()))
        })
    }

    pub fn concat(&mut self, inputs: &[&Operand], axis: u32, label: &str) -> Result<Operand> {
        let beside =
            |position: usize, back| (back + 1 + axis as usize != inputs[position].rank()).then_some(back);
        let aligned = self.aligned("concat", label, inputs, beside)?;
        let inputs = &Vec::from_iter(&aligned);
        self.node("concat", label, inputs, || {
            check::tensor_count("inputs", inputs.len())?;
            check::axis(inputs[0], axis)?;
            let (first, joined) = (inputs[0].shape(), axis as usize);
            let mut sizes: Vec<u64> = first.iter().map(|&size| size.into()).collect();
            for (index, shape) in inputs.iter().map(|input| input.shape()).enumerate().skip(1) {
                if shape.len() != first.len()
                    || (0..first.len()).any(|at| at != joined && shape[at] != first[at])
                {
                    return Err(Invalid::Concat { index, actual: shape.into(), first: first.into(), axis });
                }
                sizes[joined] += u64::from(shape[joined]);
            }
            let result = inputs[0].with_shape(checked_shape(sizes.into_iter())?);
            Ok((
                Operator::Concat { inputs: inputs.iter().map(|input| input.value()).collect(), axis },
                result,
            ))
        })
    }

    pub fn pad(
        &mut self,
        input: &Operand,
        beginning_padding: &[u32],
        ending_padding: &[u32],
        options: &PadOptions,
    ) -> Result<Operand> {
        self.node("pad", &options.label, &[input], || {
            check::length("beginningPadding", beginning_padding, input.rank())?;
            check::length("endingPadding", ending_padding, input.rank())?;
            let mut sizes = Vec::new();
            for (axis, &extent) in input.shape().iter().enumerate() {
                let (before, after) = (beginning_padding[axis], ending_padding[axis]);
                let padding = before.max(after);
                if options.mode == PaddingMode::Reflection && padding >= extent {
                    return Err(Invalid::Reflection { axis, padding, extent });
                }
                sizes.push(u64::from(before) + u64::from(extent) + u64::from(after));
            }
            let operator = Operator::Pad {
                input: input.value(),
                beginning: beginning_padding.into(),
                mode: options.mode,
                value: options.value.cast(input.data_type()),
            };
            Ok((operator, input.with_shape(checked_shape(sizes.into_iter())?)))
        })
    }

    pub fn triangular(&mut self, input: &Operand, options: &TriangularOptions) -> Result<Operand> {
        self.node("triangular", &options.label, &[input], || {
            // A diagonal further out selects the same elements, and could overflow an index.
            let [rows, columns] = [2, 1].map(|back| input.shape()[input.rank() - back] as i32);
            let (upper, diagonal) = (options.upper, options.diagonal.clamp(-rows, columns));
            Ok((Operator::Triangular { input: input.value(), upper, diagonal }, input.descriptor().clone()))
        })
    }

    pub fn resample2d(&mut self, input: &Operand, options: &Resample2dOptions) -> Result<Operand> {
        let check = || {
            let scales = check::array("scales", &options.scales)?.unwrap_or([1.0; 2]);
            if let Some(index) = scales.iter().position(|&scale| !(scale > 0.0 && scale.is_finite())) {
                return Err(Invalid::Scale { index, value: scales[index] });
            }
            let sizes = check::positive_pair("sizes", &options.sizes)?;
            let axes = check::array("axes", &options.axes)?.unwrap_or([2, 3]);
            check::axes("axes", input, Some(&axes))?;
            Ok((scales, sizes, axes))
        };
        if input.is_dynamic()
            && let Ok((scales, sizes, axes)) = check()
        {
            let scaled = |side: usize| scaled_size(&input.sizes()[axes[side] as usize], scales[side]);
            let sizes = sizes.map_or_else(|| [0, 1].map(scaled), |sizes| sizes.map(Size::from));
            return self.dynamic_resample2d(input, &sizes, options);
        }
        self.node("resample2d", &options.label, &[input], || {
            let (scales, sizes, axes) = check()?;
            let mut shape: Vec<i128> = input.shape().iter().map(|&size| size.into()).collect();
            for (index, axis) in axes.map(|axis| axis as usize).into_iter().enumerate() {
                shape[axis] = sizes
                    .map_or_else(|| scaled(input.shape()[axis], scales[index]), |sizes| sizes[index].into());
            }
            let operator = Operator::Resample2d { input: input.value(), mode: options.mode, axes };
            Ok((operator, input.with_shape(checked_shape(shape.into_iter())?)))
        })
    }
}

fn as_sizes(numbers: &[u32]) -> Vec<Size> {
    numbers.iter().map(|&number| number.into()).collect()
}

/// Rounds down, after rounding to the scale's own precision so that 10 times 0.7 is 7.
fn scaled(size: u32, scale: f32) -> i128 {
    let exact = f64::from(size) * f64::from(scale);
    let holds_every_integer = exact < f64::from(1 << f32::MANTISSA_DIGITS);
    if holds_every_integer { exact as f32 as i128 } else { exact as i128 }
}
