//! Extensions for sizes that each dispatch gives: inputs that have them, and the operators that take them.

use super::inference::Inference;
use super::{Builder, check};
use crate::Result;
use crate::graph::descriptor::checked_shape;
use crate::graph::dynamic::{Extension, Relation, equal_runs, is_dense};
use crate::graph::invalid::Checked;
use crate::graph::operand::OperandOrigin;
use crate::graph::{
    DataType, Descriptor, Dimension, Invalid, MAX_DIMENSION, MAX_RANK, Operand, Operator, PaddingMode,
    Resample2dOptions, Size, SliceOptions, size_text,
};

/// The largest shape that `sizes` can have.
fn capacity(sizes: &[Size]) -> Checked<Vec<u32>> {
    checked_shape(sizes.iter().map(|size| size.range().1))
}

impl Builder {
    /// An input of which each size is a number or a [`Dimension`]. Inputs that share a name must agree at a dispatch.
    pub fn dynamic_input(&mut self, name: &str, data_type: DataType, sizes: &[Size]) -> Result<Operand> {
        let mut dimensions = self.dynamics.dimensions.clone();
        let mut check = || {
            for size in sizes.iter().filter(|size| !size.is_fixed()) {
                let dimension = size.as_dimension().ok_or(Invalid::InputSize { size: size.to_string() })?;
                match dimensions.iter().find(|known| known.name == dimension.name) {
                    _ if dimension.name.is_empty() => {
                        return Err(Invalid::EmptyName { port: "input's dimension" });
                    }
                    Some(known) if known != dimension => {
                        return Err(Invalid::OtherBound { name: known.name.to_string(), max: known.max });
                    }
                    Some(_) => {}
                    None => dimensions.push(dimension.clone()),
                }
            }
            let (descriptor, mut found) =
                (Descriptor::new(data_type, capacity(sizes)?), Inference::giving(sizes.into()));
            self.check_input(name, &descriptor)?;
            found.bound(std::slice::from_ref(&descriptor))?;
            Ok((descriptor, found.sizes.pop()))
        };
        let (descriptor, sizes) = check().map_err(|invalid| invalid.in_call("input", name))?;
        self.dynamics.dimensions = dimensions;
        let operand =
            self.push_unchecked(Operator::Input, descriptor, sizes, OperandOrigin::Input(name.into()));
        self.inputs.insert(name.into(), operand.value());
        Ok(operand)
    }

    /// The dimensions of the inputs so far.
    pub fn dimensions(&self) -> &[Dimension] {
        &self.dynamics.dimensions
    }

    /// Reads whole numbers and the names of dimensions, joined by `+`, `-`, `*`, `/`, `min(a, b)`, `max(a, b)` and
    /// parentheses. A quotient is rounded down, and a name that is no identifier stands in backticks.
    pub fn parse_size(&self, text: &str) -> Result<Size> {
        let size =
            size_text::parse(text, self.dimensions()).map_err(|invalid| invalid.in_call("size", ""))?;
        Ok(if size.range().0 == size.range().1 { size.range().0.into() } else { size })
    }

    /// [`Self::reshape`] to sizes that may vary.
    pub fn dynamic_reshape(&mut self, input: &Operand, new_shape: &[Size], label: &str) -> Result<Operand> {
        self.sized_node("reshape", label, input, new_shape, || {
            let (from, mut found) = (input.sizes(), Inference::giving(new_shape.into()));
            let mut shape = capacity(new_shape)?;
            for [before, after] in equal_runs(&from, new_shape) {
                let (own, new) = (&from[before.clone()], &new_shape[after.clone()]);
                let counts = [own, new].map(Size::product);
                let room: u64 = input.shape()[before].iter().copied().map(u64::from).product();
                let inner = Size::product(new.iter().filter(|size| size.is_fixed())).range().1 as u64;
                if counts[0] == counts[1] && is_dense(own) && is_dense(new) && room.is_multiple_of(inner) {
                    let outermost = after.into_iter().find(|&axis| !new_shape[axis].is_fixed());
                    outermost.into_iter().for_each(|axis| shape[axis] = (room / inner) as u32);
                } else {
                    found.extension = Some(Extension::Repack);
                }
                let [own, new] = counts;
                found.require("a reshape keeps the number of elements", own, Relation::Equal, new)?;
            }
            Ok((Operator::Reshape { input: input.value() }, input.with_shape(shape), found))
        })
    }

    /// [`Self::expand`] to sizes that may vary. An axis of the input that varies is not broadcast, even when it is 1.
    pub fn dynamic_expand(&mut self, input: &Operand, new_shape: &[Size], label: &str) -> Result<Operand> {
        let keeps = |(&own, new): (&u32, &Size)| {
            if own > 1 && new.is_fixed() { new.range().1.clamp(1, own.into()) as u32 } else { own }
        };
        let mut fitted: Vec<u32> =
            input.shape().iter().rev().zip(new_shape.iter().rev()).map(keeps).collect();
        fitted.reverse();
        let input = &self.with_capacity("expand", label, input, &fitted)?;
        self.sized_node("expand", label, input, new_shape, || {
            let (mut shape, mut sizes, mut found) =
                (capacity(new_shape)?, new_shape.to_vec(), Inference::default());
            let own = input.sizes().into_iter().zip(input.shape()).rev();
            for ((size, &room), axis) in
                own.zip((0..shape.len()).rev()).filter(|((size, _), _)| size.as_fixed() != Some(1))
            {
                (sizes[axis], shape[axis]) = (found.agree(&size, &sizes[axis])?, room);
            }
            check::broadcast_to("input", input, &shape)?;
            found.sizes = vec![sizes];
            Ok((Operator::Expand { input: input.value() }, input.with_shape(shape), found))
        })
    }

    /// [`Self::slice`] with starts and sizes that may vary.
    pub fn dynamic_slice(
        &mut self,
        input: &Operand,
        starts: &[Size],
        sizes: &[Size],
        options: &SliceOptions,
    ) -> Result<Operand> {
        self.sized_node("slice", &options.label, input, &[starts, sizes].concat(), || {
            let mut strides = options.strides.clone().unwrap_or_else(|| vec![1; input.rank()]);
            check::length("starts", starts, input.rank())?;
            check::length("sizes", sizes, input.rank())?;
            check::length("strides", &strides, input.rank())?;
            check::positive("strides", &strides)?;
            let (mut found, mut result, mut shape, mut first) =
                (Inference::default(), vec![], vec![], vec![]);
            for (axis, own) in input.sizes().into_iter().enumerate() {
                let (start, size) = (&starts[axis], &sizes[axis]);
                found.require(
                    "a slice starts within its input",
                    start.clone(),
                    Relation::AtLeast,
                    0.into(),
                )?;
                found.require("a slice has elements", size.clone(), Relation::AtLeast, 1.into())?;
                found.require(
                    "a slice ends within its input",
                    own,
                    Relation::AtLeast,
                    start.clone() + size,
                )?;
                let least = start.range().0.clamp(0, i64::from(input.shape()[axis]) - 1) as u32;
                let most = size.range().1.min((input.shape()[axis] - least).into()) as u32;
                strides[axis] = strides[axis].min(most);
                result.push(size.divided_up(strides[axis].into()));
                shape.push(most.div_ceil(strides[axis]));
                first.push(least);
            }
            found.sizes = vec![result];
            found.extension =
                starts.iter().any(|start| !start.is_fixed()).then(|| Extension::Starts(starts.into()));
            Ok((
                Operator::Slice { input: input.value(), starts: first, strides },
                input.with_shape(shape),
                found,
            ))
        })
    }

    /// [`Self::resample2d`] to `sizes` that may vary, which override the scales and the sizes of `options`.
    pub fn dynamic_resample2d(
        &mut self,
        input: &Operand,
        sizes: &[Size],
        options: &Resample2dOptions,
    ) -> Result<Operand> {
        self.sized_node("resample2d", &options.label, input, sizes, || {
            check::length("sizes", sizes, 2)?;
            let axes = check::array("axes", &options.axes)?.unwrap_or([2, 3]);
            check::axes("axes", input, Some(&axes))?;
            let (mut result, mut shape) =
                (input.sizes(), Vec::from_iter(input.shape().iter().map(|&size| i64::from(size))));
            for (axis, size) in axes.map(|axis| axis as usize).into_iter().zip(sizes) {
                let (own, times) = (shape[axis], size.divided(&result[axis]));
                let is_multiple = times.is_fixed() && times.clone() * &result[axis] == *size;
                shape[axis] = if is_multiple { own.saturating_mul(times.range().1) } else { size.range().1 };
                // Kernels work out the coordinates in 32 bits.
                if !(size.is_fixed() && result[axis].is_fixed())
                    && own.saturating_mul(shape[axis]) > MAX_DIMENSION.into()
                {
                    return Err(Invalid::MustBeFixed { what: "so long an axis", size: size.to_string() });
                }
                result[axis] = size.clone();
            }
            let operator = Operator::Resample2d { input: input.value(), mode: options.mode, axes };
            Ok((operator, input.with_shape(checked_shape(shape.into_iter())?), Inference::giving(result)))
        })
    }

    /// The `count` int32 numbers `start`, `start + step` and so on. With a count of 1, it makes a value of a size.
    pub fn dynamic_range(&mut self, start: &Size, count: &Size, step: i32, label: &str) -> Result<Operand> {
        let zero = self.scalar(DataType::Int32, 0.0.into())?;
        self.sized_node("expand", label, &zero, &[start.clone(), count.clone()], || {
            let mut found = Inference::giving(vec![count.clone()]);
            for end in [start.clone(), start.clone() + (count.clone() - 1) * step] {
                found.require("a range holds int32", end.clone(), Relation::AtLeast, i32::MIN.into())?;
                found.require("a range holds int32", i32::MAX.into(), Relation::AtLeast, end)?;
            }
            found.extension = Some(Extension::Range { start: start.clone(), step });
            let shape = capacity(std::slice::from_ref(count))?;
            Ok((Operator::Expand { input: zero.value() }, zero.with_shape(shape), found))
        })
    }

    /// Adds an operator that has one operand, and takes the sizes `arguments`.
    fn sized_node(
        &mut self,
        name: &'static str,
        label: &str,
        input: &Operand,
        arguments: &[Size],
        infer: impl FnOnce() -> Checked<(Operator, Descriptor, Inference)>,
    ) -> Result<Operand> {
        let unknown =
            arguments.iter().flat_map(Size::dimensions).find(|own| !self.dimensions().contains(own));
        let checked = || match unknown {
            Some(Dimension { name, max }) => Err(Invalid::UnknownDimension { name: name.to_string(), max }),
            None if arguments.len() > 2 * MAX_RANK => Err(Invalid::RankTooHigh { rank: arguments.len() }),
            None if !arguments.iter().all(Size::is_manageable) => Err(Invalid::SizeTooLong),
            None => infer().map(|(operator, result, found)| (operator, vec![result], found)),
        };
        Ok(self.node_with_sizes(name, label, &[Some(input)], checked)?.swap_remove(0))
    }

    /// Gives the operands of the operator `name` equal capacities on the axes that must have equal sizes.
    /// Sizes that are equal at dispatch may have different maxima, such as `h` and `16 * (h / 16)`.
    ///
    /// `group` takes the position of an operand and an axis counted from the end. Axes for which it returns
    /// the same number must have equal sizes.
    pub(super) fn aligned(
        &mut self,
        name: &'static str,
        label: &str,
        operands: &[&Operand],
        group: impl Fn(usize, usize) -> Option<usize>,
    ) -> Result<Vec<Operand>> {
        let mut aligned: Vec<Operand> = operands.iter().copied().cloned().collect();
        if !operands.iter().any(|operand| operand.is_dynamic()) {
            return Ok(aligned);
        }
        // A fixed size sets the group's capacity. Otherwise the largest operand does, so that no resize is
        // inserted into the patterns around it.
        let mut deciding = std::collections::BTreeMap::new();
        for (position, operand) in operands.iter().enumerate() {
            for (back, (size, &room)) in operand.sizes().iter().zip(operand.shape()).rev().enumerate() {
                if let Some(key) = group(position, back).filter(|_| room > 1) {
                    let claim = (size.is_fixed(), operand.descriptor().element_count(), room);
                    deciding.entry(key).and_modify(|best| *best = claim.max(*best)).or_insert(claim);
                }
            }
        }
        for (position, operand) in aligned.iter_mut().enumerate() {
            let mut shape = operand.shape().to_vec();
            for (back, room) in shape.iter_mut().rev().enumerate().filter(|(_, room)| **room > 1) {
                *room = group(position, back).map_or(*room, |key| deciding[&key].2);
            }
            *operand = self.with_capacity(name, label, operand, &shape)?;
        }
        Ok(aligned)
    }

    pub(super) fn align<const N: usize>(
        &mut self,
        name: &'static str,
        label: &str,
        operands: [&Operand; N],
        group: impl Fn(usize, usize) -> Option<usize>,
    ) -> Result<[Operand; N]> {
        Ok(self.aligned(name, label, &operands, group)?.try_into().expect("there are as many"))
    }

    /// Changes the capacity of the varying axes of `operand` to `wanted`, aligned at the last axis, and keeps
    /// its real elements. The caller must add the conditions under which they fit.
    fn with_capacity(
        &mut self,
        name: &'static str,
        label: &str,
        operand: &Operand,
        wanted: &[u32],
    ) -> Result<Operand> {
        let (sizes, mut shape) = (operand.sizes(), operand.shape().to_vec());
        for ((room, size), &wanted) in shape.iter_mut().zip(&sizes).rev().zip(wanted.iter().rev()) {
            *room = if size.is_fixed() { *room } else { wanted };
        }
        if shape == operand.shape() || self.built || !self.owns(operand) {
            return Ok(operand.clone());
        }
        operand
            .with_shape(&shape[..])
            .validate(self.max_value_byte_length())
            .map_err(|invalid| invalid.in_call(name, label))?;
        let (rank, mut operand) = (shape.len(), operand.clone());
        let cropped: Vec<u32> = shape.iter().zip(operand.shape()).map(|(&new, &own)| new.min(own)).collect();
        if cropped != operand.shape() {
            let slice =
                Operator::Slice { input: operand.value(), starts: vec![0; rank], strides: vec![1; rank] };
            operand = self.push_unchecked(
                slice,
                operand.with_shape(&cropped[..]),
                Some(sizes.clone()),
                OperandOrigin::Computed,
            );
        }
        if cropped != shape {
            let value = crate::graph::Number::Int(0).cast(operand.data_type());
            let pad = Operator::Pad {
                input: operand.value(),
                beginning: vec![0; rank],
                mode: PaddingMode::Constant,
                value,
            };
            operand =
                self.push_unchecked(pad, operand.with_shape(shape), Some(sizes), OperandOrigin::Computed);
        }
        Ok(operand)
    }
}

/// `size` times `scale`, rounded down. A scale such as 0.7 stands for the simple fraction that it is nearest to.
pub(super) fn scaled_size(size: &Size, scale: f32) -> Size {
    let numerator = |denominator: i64| (f64::from(scale) * denominator as f64).round();
    let denominator =
        (1..=1024).find(|&own| (numerator(own) / own as f64) as f32 == scale).unwrap_or(1 << 24);
    (size.clone() * numerator(denominator) as i64).divided(denominator)
}
