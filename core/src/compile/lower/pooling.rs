//! Pooling: a reduction over a view of overlapping windows.

use std::ops::Range;

use super::Lowering;
use crate::graph::{DataType, InputLayout, PoolOp, ReduceOp, Size, Value, Window, positions};
use crate::kernel::DeviceClass;
use crate::kernel::primitive::{AffineRule, Edge, Fold, Func, NodeId, Overlap, Shape};

/// The coordinate of a window's element along the height (`side` 0) or the width, from the axes that
/// hold the window's position and the element's place in it.
pub(super) fn sliding(window: &Window, side: usize, position: usize, tap: usize) -> AffineRule {
    let terms = [(position, window.strides[side].into()), (tap, window.dilations[side].into())];
    AffineRule::new(&terms, -i64::from(window.padding[2 * side])).edge(Edge::Fill)
}

/// Which of the `size` taps of the window at `position` lie inside an axis of `length`, rather than in the
/// padding.
fn taps_inside(window: &Window, side: usize, position: u32, size: u32, length: u32) -> Range<u32> {
    let start = i64::from(position) * i64::from(window.strides[side]) - i64::from(window.padding[2 * side]);
    let reach =
        |end: i64| ((end - start).max(0) as u64).div_ceil(window.dilations[side].into()).min(size.into());
    reach(0) as u32..reach(length.into()) as u32
}

impl Lowering<'_> {
    /// Drops the outer taps that read only padding at all `positions` of the window along one side, which is
    /// `axis` of `x`. Returns the remaining taps, and adjusts `x` and `window` to match.
    pub(super) fn trim_taps(
        &mut self,
        x: &mut NodeId,
        axis: usize,
        window: &mut Window,
        side: usize,
        size: u32,
        positions: u32,
    ) -> Range<u32> {
        let length = self.shape(*x)[axis];
        let [latest, earliest] =
            [positions - 1, 0].map(|position| taps_inside(window, side, position, size, length));
        let skipped = u64::from(latest.start) * u64::from(window.dilations[side]);
        let cropped = skipped.saturating_sub(window.padding[2 * side].into());
        if latest.start >= earliest.end || cropped >= length.into() {
            return 0..size;
        }
        *x = self.narrow(*x, axis, cropped as u32, length - cropped as u32);
        window.padding[2 * side] -= (skipped - cropped) as u32;
        latest.start..earliest.end
    }

    pub(super) fn pool(
        &mut self,
        op: PoolOp,
        input: Value,
        mut size: [u32; 2],
        mut window: Window,
        layout: InputLayout,
        result: Value,
    ) -> NodeId {
        let (mut x, lengths, shape) =
            (self.id(input), self.lengths(input), &self.network.descriptor(result).shape);
        let (own, spatial) = (self.shape(x), &layout.axes()[2..]);
        let counts = [0, 1].map(|side| {
            let taps =
                |position| taps_inside(&window, side, position, size[side], own[spatial[side]]).len() as u32;
            Vec::from_iter((0..shape[spatial[side]]).map(taps))
        });
        if (0..2).all(|side| counts[side] == [own[spatial[side]]]) {
            let op = match op {
                PoolOp::Average => ReduceOp::Mean,
                PoolOp::L2 => ReduceOp::L2,
                PoolOp::Max => ReduceOp::Max,
            };
            return self.reduce(op, x, &lengths, spatial);
        }

        for (side, &axis) in spatial.iter().enumerate().filter(|(_, axis)| lengths.of(**axis).is_none()) {
            size[side] =
                self.trim_taps(&mut x, axis, &mut window, side, size[side], shape[axis]).len() as u32;
        }
        let fold = if op == PoolOp::Max { Fold::Max } else { Fold::Sum };
        let order = self.window_order(layout);
        let windows: Shape = order.iter().map(|&axis| shape[axis]).chain(size).collect();
        let rules = (0..4).map(|axis| {
            let position = order.iter().position(|&own| own == axis).expect("the order has every axis");
            match spatial.iter().position(|&own| own == axis) {
                Some(side) => sliding(&window, side, position, 4 + side).within(lengths.of(axis)),
                None => AffineRule::of(position),
            }
        });
        let windows = self.filled_view(x, &windows, rules, fold.neutral(self.data_type(x)));
        let operands = if op == PoolOp::L2 { &[windows, windows][..] } else { &[windows] };
        let overlap = if op == PoolOp::L2 { Overlap::Window } else { self.overlap(&window, size, layout) };
        let folded = self.fold_last(fold, operands, 2, overlap);
        let folded = self.unpermute(folded, &order);

        // On an axis that varies, a window is sure to lie inside the image only if there is no padding and
        // the number of windows is rounded down.
        let is_whole = |side: usize, length: &Size| {
            window.padding[2 * side..][..2] == [0; 2]
                && self.lengths(result).of(spatial[side])
                    == Some(positions(length, &window, side, size[side], false))
        };
        let cut = [0, 1].map(|side| lengths.of(spatial[side]).filter(|length| !is_whole(side, length)));
        let mut taps = |data_type, word: fn(u32) -> u32| {
            [0, 1].map(|side| {
                let taps = match cut[side].clone() {
                    None => self.table(data_type, &Vec::from_iter(counts[side].iter().copied().map(word))),
                    Some(length) => {
                        let (one, rule) =
                            (self.float(1.0), sliding(&window, side, 0, 1).within(Some(length)));
                        let ones = self.broadcast(one, &[own[spatial[side]]]);
                        let ones = self.view(ones, &[shape[spatial[side]], size[side]], [rule]);
                        let taps = self.fold_last(Fold::Sum, &[ones], 1, Overlap::None);
                        let taps = self.map_with(Func::Max, taps, f32::from_bits(word(0)));
                        self.cast(taps, data_type)
                    }
                };
                self.spread(taps, shape, &[spatial[side]])
            })
        };
        match op {
            PoolOp::L2 => self.map(Func::Sqrt, [folded]),
            PoolOp::Average => {
                let taps = taps(DataType::Float32, |taps| (taps.max(1) as f32).to_bits());
                let taps = self.map(Func::Mul, taps);
                self.map(Func::Div, [folded, taps])
            }
            PoolOp::Max if (0..2).any(|side| counts[side].contains(&0) || cut[side].is_some()) => {
                let taps = taps(DataType::Uint32, |taps| taps);
                let (any, zero) = (self.map(Func::Min, taps), self.literal(self.data_type(folded), 0.0));
                self.map(Func::Select, [any, folded, zero])
            }
            PoolOp::Max => folded,
        }
    }

    /// How windows of `size` overlap, once their axes are in [`Self::window_order`].
    pub(super) fn overlap(&self, window: &Window, size: [u32; 2], layout: InputLayout) -> Overlap {
        let is_last = self.window_order(layout) == layout.axes();
        let touch = window.dilations == [1, 1] && (0..2).all(|side| window.strides[side] <= size[side]);
        if is_last && touch { Overlap::Sliding { strides: window.strides } } else { Overlap::Window }
    }

    /// The order in which a kernel iterates over the axes of the result. A GPU needs neighbouring invocations
    /// to access neighbouring memory. A software driver gains more from sharing loads along a row.
    pub(super) fn window_order(&self, layout: InputLayout) -> [usize; 4] {
        if self.traits.class() == DeviceClass::Gpu { [0, 1, 2, 3] } else { layout.axes() }
    }
}
