//! The real sizes of an operator's results, and the conditions on those of its operands.

use super::Builder;
use crate::graph::dynamic::{Condition, Extension, Relation};
use crate::graph::invalid::Checked;
use crate::graph::{
    Convolution, Descriptor, InputLayout, Invalid, Operator, PaddingMode, Size, Value, Window,
};

/// The sizes and conditions that are inferred for one operator.
#[derive(Default)]
pub(super) struct Inference {
    /// The sizes of each result. Empty until they are known.
    pub sizes: Vec<Vec<Size>>,
    pub conditions: Vec<Condition>,
    pub extension: Option<Extension>,
    /// Whether the pooling rounds its sizes up.
    pub rounds_up: bool,
    /// Whether the pooling's window is the whole image.
    pub is_global: bool,
}

impl Inference {
    pub fn giving(sizes: Vec<Size>) -> Self {
        Self { sizes: vec![sizes], ..Self::default() }
    }

    /// Records a condition to check at dispatch. One that always holds is skipped, and one that never holds
    /// is an error.
    pub fn require(
        &mut self,
        what: &'static str,
        left: Size,
        relation: Relation,
        right: Size,
    ) -> Checked<()> {
        if !left.is_manageable() || !right.is_manageable() {
            return Err(Invalid::SizeTooLong);
        }
        let (low, high) = (left.clone() - &right).range();
        let condition = Condition { operator: String::new(), what, left, relation, right };
        if !relation.may_hold(low, high) {
            return Err(Invalid::NeverHolds { condition: condition.to_string() });
        }
        if !relation.always_holds(low, high) {
            self.conditions.push(condition);
        }
        Ok(())
    }

    /// Requires `a` and `b` to be equal, and returns one of them, preferring a fixed size.
    pub fn agree(&mut self, a: &Size, b: &Size) -> Checked<Size> {
        self.require("the operands' sizes must agree", a.clone(), Relation::Equal, b.clone())?;
        Ok(if b.is_fixed() { b } else { a }.clone())
    }

    fn broadcast(&mut self, shapes: &[&[Size]]) -> Checked<Vec<Size>> {
        let rank = shapes.iter().map(|shape| shape.len()).max().unwrap_or(0);
        let mut result = vec![Size::from(1); rank];
        for shape in shapes {
            for (size, own) in result.iter_mut().rev().zip(shape.iter().rev()) {
                if own.as_fixed() != Some(1) {
                    *size = if size.as_fixed() == Some(1) { own.clone() } else { self.agree(size, own)? };
                }
            }
        }
        Ok(result)
    }

    /// Requires `first` and `second` to be equal on all axes except `axis`, and returns the merged sizes.
    fn agree_beside(&mut self, first: &[Size], second: &[Size], axis: u32) -> Checked<Vec<Size>> {
        let size =
            |(own, (a, b)): (u32, (&Size, _))| if own == axis { Ok(a.clone()) } else { self.agree(a, b) };
        (0..).zip(first.iter().zip(second)).map(size).collect()
    }

    /// Keeps each result between one element and its capacity on every axis.
    pub fn bound(&mut self, results: &[Descriptor]) -> Checked<()> {
        let mut all = std::mem::take(&mut self.sizes);
        for (sizes, result) in all.iter_mut().zip(results) {
            for (size, &capacity) in sizes.iter_mut().zip(&result.shape) {
                if size.is_fixed() {
                    self.require(
                        "a fixed size is its own bound",
                        size.clone(),
                        Relation::Equal,
                        capacity.into(),
                    )?;
                    continue;
                }
                self.require("its result must not be empty", size.clone(), Relation::AtLeast, 1.into())?;
                self.require(
                    "its result must fit its bound",
                    capacity.into(),
                    Relation::AtLeast,
                    size.clone(),
                )?;
                // Broadcasting is decided from the capacity, so an axis with a capacity of 1 must have the
                // fixed size 1.
                if capacity == 1 {
                    *size = 1.into();
                }
            }
        }
        self.sizes = all;
        Ok(())
    }
}

pub(super) fn fixed<'a>(what: &'static str, sizes: impl IntoIterator<Item = &'a Size>) -> Checked<()> {
    let varying = sizes.into_iter().find(|size| !size.is_fixed());
    varying.map_or(Ok(()), |size| Err(Invalid::MustBeFixed { what, size: size.to_string() }))
}

/// The positions of a window of `taps` along one side of an image.
pub(crate) fn positions(image: &Size, window: &Window, side: usize, taps: u32, rounds_up: bool) -> Size {
    let (stride, reach) =
        (i64::from(window.strides[side]), i64::from(taps - 1) * i64::from(window.dilations[side]));
    let room = image.clone() + window.padding[2 * side] + window.padding[2 * side + 1] - reach - 1;
    (if rounds_up { room.divided_up(stride) } else { room.divided(stride) }) + 1
}

impl Builder {
    pub(super) fn sizes_of(&self, value: Value) -> Vec<Size> {
        let capacity = || self.values[value.index()].shape.iter().map(|&size| size.into()).collect();
        self.dynamics.sizes.get(&value).map_or_else(capacity, |sizes| sizes.to_vec())
    }

    /// Fills in the sizes of `results`, whose shapes follow from the capacities of the operands.
    pub(super) fn infer(
        &self,
        operator: &Operator,
        results: &[Descriptor],
        found: &mut Inference,
    ) -> Checked<()> {
        use Operator::*;
        let operands: Vec<Vec<Size>> =
            operator.operands().into_iter().map(|value| self.sizes_of(value)).collect();
        let (all, others) =
            (Vec::from_iter(operands.iter().map(Vec::as_slice)), operands[1..].iter().flatten());
        let (x, capacity) = (all[0], |axis: usize| Size::from(results[0].shape[axis]));
        let along = |axis: u32, size: Size| [&x[..axis as usize], &[size], &x[axis as usize + 1..]].concat();
        let reduced = |axes: &[u32]| {
            let keeps = results[0].rank() == x.len();
            let size = |(axis, size): (u32, &Size)| match axes.contains(&axis) {
                true => keeps.then(|| 1.into()),
                false => Some(size.clone()),
            };
            (0..).zip(x).filter_map(size).collect()
        };
        let image = |layout: InputLayout, side: &dyn Fn(usize, usize) -> Size| {
            let (mut sizes, [_, channels, height, width]) = (x.to_vec(), layout.axes());
            (sizes[channels], sizes[height], sizes[width]) =
                (capacity(channels), side(0, height), side(1, width));
            sizes
        };
        let sizes = match *operator {
            Unary { .. } | Cast { .. } | Clamp { .. } | Reverse { .. } | Triangular { .. } => x.to_vec(),
            Softmax { .. } | CumulativeSum { .. } => x.to_vec(),
            Binary { .. } | Where { .. } => found.broadcast(&all)?,
            QuantizeLinear { scale, .. } | DequantizeLinear { scale, .. } => {
                let counts = &self.values[scale.index()].shape;
                for (axis, blocks) in (0..x.len()).cycle().zip(others) {
                    if counts[axis] == results[0].shape[axis] {
                        found.agree(&x[axis], blocks)?;
                    } else if counts[axis] > 1 {
                        fixed("an axis of blocks", [&x[axis], blocks])?;
                    }
                }
                x.to_vec()
            }
            Tile { input } => {
                let times = results[0]
                    .shape
                    .iter()
                    .zip(&self.values[input.index()].shape)
                    .map(|(all, one)| all / one);
                x.iter().zip(times).map(|(size, times)| size.clone() * times).collect()
            }
            Transpose { ref permutation, .. } => {
                permutation.iter().map(|&axis| x[axis as usize].clone()).collect()
            }
            Split { axis, .. } => {
                fixed("the axis", [&x[axis as usize]])?;
                found.sizes =
                    results.iter().map(|part| along(axis, part.shape[axis as usize].into())).collect();
                return Ok(());
            }
            Concat { axis, .. } => all[1..].iter().try_fold(x.to_vec(), |sizes, piece| {
                let mut sizes = found.agree_beside(&sizes, piece, axis)?;
                sizes[axis as usize] = sizes[axis as usize].clone() + &piece[axis as usize];
                Ok(sizes)
            })?,
            Pad { input, ref beginning, mode, .. } => {
                let mut sizes = Vec::new();
                for (axis, (size, own)) in x.iter().zip(&self.values[input.index()].shape).enumerate() {
                    let (before, both) = (beginning[axis], results[0].shape[axis] - own);
                    if mode == PaddingMode::Reflection {
                        let least = Size::from(before.max(both - before)) + 1;
                        found.require(
                            "a reflection needs elements",
                            size.clone(),
                            Relation::AtLeast,
                            least,
                        )?;
                    }
                    sizes.push(size.clone() + both);
                }
                sizes
            }
            Gather { axis, .. } => [&x[..axis as usize], all[1], &x[axis as usize + 1..]].concat(),
            GatherElements { axis, .. } => found.agree_beside(all[1], x, axis)?,
            ScatterElements { axis, .. } => {
                found.broadcast(&all[1..])?;
                found.agree_beside(x, all[1], axis)?
            }
            GatherNd { .. } | ScatterNd { .. } => {
                let (length, tuples) = all[1].split_last().expect("the indices have an axis");
                fixed("the last axis of indices", [length])?;
                let slices = [tuples, &x[length.range().1 as usize..]].concat();
                match all.get(2) {
                    Some(updates) => found.broadcast(&[&slices, updates]).map(|_| x.to_vec())?,
                    None => slices,
                }
            }
            Reduce { ref axes, .. } => reduced(axes),
            ArgMin { axis, .. } | ArgMax { axis, .. } => reduced(&[axis]),
            BatchNormalization { axis, .. } => {
                fixed("the channels", others.chain([&x[axis as usize]])).map(|()| x.to_vec())?
            }
            InstanceNormalization { layout, .. } => {
                fixed("the channels", others.chain([&x[layout.axes()[1]]])).map(|()| x.to_vec())?
            }
            LayerNormalization { ref axes, .. } => {
                let normalized = Vec::from_iter(axes.iter().map(|&axis| x[axis as usize].clone()));
                found.broadcast(&[&[&normalized[..]], &all[1..]].concat()).map(|_| x.to_vec())?
            }
            Matmul { .. } => {
                let [(a_batch, [m, k]), (b_batch, [other_k, n])] =
                    [x, all[1]].map(|sizes| sizes.split_last_chunk().expect("a matrix has two axes"));
                found.agree(k, other_k)?;
                [found.broadcast(&[a_batch, b_batch])?, vec![m.clone(), n.clone()]].concat()
            }
            Gemm { a_transpose, b_transpose, .. } => {
                let (a, b) = (usize::from(a_transpose), usize::from(b_transpose));
                found.agree(&x[1 - a], &all[1][b])?;
                let product = [x[a].clone(), all[1][1 - b].clone()];
                found.broadcast(&[&[&product[..]], &all[2..]].concat())?
            }
            Pool2d { size, ref window, layout, .. } => {
                fixed("the channels", [&x[layout.axes()[1]]])?;
                if found.is_global && (window.padding, window.dilations) != ([0; 4], [1; 2]) {
                    fixed(
                        "the image under a padded or dilated window of its own size",
                        layout.axes()[2..].iter().map(|&axis| &x[axis]),
                    )?;
                }
                image(layout, &|side, axis| match found.is_global || x[axis].is_fixed() {
                    true => capacity(axis),
                    false => positions(&x[axis], window, side, size[side], found.rounds_up),
                })
            }
            Conv2d(Convolution { filter, ref window, input_layout, filter_layout, .. }) => {
                fixed("the channels and the filter", others.chain([&x[input_layout.axes()[1]]]))?;
                let taps = |side: usize| self.values[filter.index()].shape[filter_layout.axes()[2 + side]];
                image(input_layout, &|side, axis| positions(&x[axis], window, side, taps(side), false))
            }
            ConvTranspose2d(Convolution { input, ref window, input_layout, .. }) => {
                fixed("the channels and the filter", others.chain([&x[input_layout.axes()[1]]]))?;
                let missing = |axis: usize| Size::from(self.values[input.index()].shape[axis]) - &x[axis];
                image(input_layout, &|side, axis| capacity(axis) - missing(axis) * window.strides[side])
            }
            Gru { .. } | Lstm { .. } => return fixed("every operand", operands.iter().flatten()),
            Input | Constant(_) | Reshape { .. } | Expand { .. } | Slice { .. } | Resample2d { .. } => {
                unreachable!("its method gives the sizes")
            }
        };
        found.sizes = vec![sizes];
        Ok(())
    }
}
