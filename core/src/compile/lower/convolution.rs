//! Convolutions: contractions with a view of overlapping windows, which is never stored.

use super::Lowering;
use super::pooling::sliding;
use crate::compile::rewrite::FusedConvolution;
use crate::graph::{self, InputLayout, PoolOp, Size, Window};
use crate::kernel::DeviceClass;
use crate::kernel::pair::{Pair, Side};
use crate::kernel::primitive::{AffineRule, Edge, Fold, Func, MemoryOrder, NodeId, POOLED, Pooling, Shape};

/// A convolution seen as NCHW and OIHW, whatever its layouts.
pub(super) struct NchwConvolution {
    /// The inputs, to be concatenated along the channels. There may be several only if `groups` is 1.
    pub inputs: Vec<NodeId>,
    pub filter: NodeId,
    pub bias: Option<NodeId>,
    pub window: Window,
    pub groups: u32,
    pub layout: InputLayout,
    /// The real height and width of the input, where they vary.
    pub lengths: [Option<Size>; 2],
    /// The result's batch, channels, height and width, before any pooling.
    pub shape: [u32; 4],
    /// A fused 2x2 pooling. `Fold::Sum` stands for an average.
    pub pooling: Option<Fold>,
}

impl NchwConvolution {
    /// Limits `rule`, which indexes the input's height (`side` 0) or width, to the real length of that axis.
    pub fn bounded(&self, side: usize, rule: AffineRule) -> AffineRule {
        rule.within(self.lengths[side].clone())
    }
}

impl Lowering<'_> {
    pub(super) fn convolution<L>(
        &mut self,
        operator: &graph::Convolution<L>,
        filter_axes: [usize; 4],
        shape: &[u32],
    ) -> NchwConvolution {
        let layout = operator.input_layout;
        NchwConvolution {
            inputs: vec![self.permute(self.id(operator.input), &layout.axes())],
            filter: self.permute(self.id(operator.filter), &filter_axes),
            bias: operator.bias.map(|bias| self.id(bias)),
            window: operator.window,
            groups: operator.groups,
            layout,
            lengths: [2, 3].map(|axis| self.lengths(operator.input).of(layout.axes()[axis])),
            shape: layout.axes().map(|axis| shape[axis]),
            pooling: None,
        }
    }

    pub(super) fn fused_convolution(&mut self, fused: &FusedConvolution, shape: &[u32]) -> NodeId {
        let mut convolution =
            self.convolution(&fused.convolution, fused.convolution.filter_layout.axes(), shape);
        for &input in &fused.further_inputs {
            convolution.inputs.push(self.permute(self.id(input), &convolution.layout.axes()));
        }
        if let Some(folded) = fused.normalization {
            self.fold_normalization(&mut convolution, folded);
        }
        convolution.shape[2..].iter_mut().for_each(|size| *size *= fused.pooled());
        convolution.pooling = fused.pooling.map(|op| if op == PoolOp::Max { Fold::Max } else { Fold::Sum });
        self.convolve(convolution)
    }

    fn with_rounded_factors(&mut self, convolution: NchwConvolution) -> NchwConvolution {
        NchwConvolution {
            inputs: convolution.inputs.iter().map(|&input| self.rounded(input)).collect(),
            filter: self.rounded(convolution.filter),
            ..convolution
        }
    }

    pub(super) fn convolve(&mut self, mut convolution: NchwConvolution) -> NodeId {
        for side in (0..2).filter(|&side| convolution.lengths[side].is_none()).collect::<Vec<_>>() {
            let NchwConvolution { inputs, filter, window, shape, .. } = &mut convolution;
            let (axis, size, untrimmed) = (2 + side, self.shape(*filter)[2 + side], *window);
            let mut taps = 0..size;
            for input in inputs {
                *window = untrimmed;
                taps = self.trim_taps(input, axis, window, side, size, shape[axis]);
            }
            *filter = self.narrow(*filter, axis, taps.start, taps.len() as u32);
        }
        let convolution = &self.with_rounded_factors(convolution);
        let NchwConvolution { filter, window, groups, shape, .. } = *convolution;
        let taps = self.shape(filter);
        let result = if taps[1] == 1 && shape[1] / groups <= 2 && convolution.pooling.is_none() {
            self.depthwise(convolution)
        } else if let Some(result) = self.winograd(convolution) {
            result
        } else {
            let filter = self.reshape(filter, &[groups, shape[1] / groups, taps[1], taps[2], taps[3]]);
            self.correlate(convolution, filter, [shape[2], shape[3]], |side, at, tap| {
                sliding(&window, side, at, tap)
            })
        };
        self.with_bias(convolution, result)
    }

    pub(super) fn convolve_transposed(&mut self, convolution: NchwConvolution) -> NodeId {
        let convolution = &self.with_rounded_factors(convolution);
        let NchwConvolution { filter, window, groups, shape: [batch, channels, height, width], .. } =
            *convolution;
        let Window { padding, strides, dilations } = window;
        let taps = self.shape(filter);
        let filter = self.reshape(filter, &[taps[0], groups, taps[1] / groups, taps[2], taps[3]]);
        let filter = self.permute(filter, &[1, 0, 2, 3, 4]);
        if (0..2).any(|side| {
            dilations[side] > 1 || strides[side] > taps[2 + side] || padding[2 * side] > taps[2 + side]
        }) {
            let result = self.correlate(convolution, filter, [height, width], |side, at, tap| {
                let terms = [(at, 1), (tap, -i64::from(dilations[side]))];
                AffineRule::new(&terms, padding[2 * side].into()).divided(strides[side]).edge(Edge::Fill)
            });
            return self.with_bias(convolution, result);
        }

        // Each output phase (position modulo the stride) uses only every stride-th tap. So each phase is
        // computed as an extra output channel of an ordinary convolution, and the phases are interleaved
        // afterwards.
        let (inputs, [sy, sx]) = (taps[1] / groups, strides);
        let [ty, tx] = [0, 1].map(|side| taps[2 + side].div_ceil(strides[side]));
        let tap = |side: usize| {
            AffineRule::new(&[(2 + side, 1), (5 + side, strides[side].into())], 0).edge(Edge::Fill)
        };
        let rules = [AffineRule::of(0), AffineRule::of(1), AffineRule::of(4), tap(0), tap(1)];
        let phases = self.view(filter, &[groups, taps[0], sy, sx, inputs, ty, tx], rules);
        let phases = self.reshape(phases, &[groups, taps[0] * sy * sx, inputs, ty, tx]);
        let [rows, columns] = [(height + padding[0]).div_ceil(sy), (width + padding[2]).div_ceil(sx)];
        let result = self.correlate(convolution, phases, [rows, columns], |_, at, tap| {
            AffineRule::new(&[(at, 1), (tap, -1)], 0).edge(Edge::Fill)
        });
        let result = self.reshape(result, &[batch, channels, sy, sx, rows, columns]);
        let result = self.permute(result, &[0, 1, 4, 2, 5, 3]);
        let result = self.reshape(result, &[batch, channels, rows * sy, columns * sx]);
        let result = self.slice(result, &[0, 0, padding[0], padding[2]], &[1; 4], &convolution.shape);
        self.with_bias(convolution, result)
    }

    /// Convolves with a filter of `[groups, outputs, inputs, taps, taps]`, and returns
    /// `[batch, groups * outputs, height, width]`.
    ///
    /// `rule(side, position_axis, tap_axis)` gives the input coordinate along the height (`side` 0) or the
    /// width.
    fn correlate(
        &mut self,
        convolution: &NchwConvolution,
        filter: NodeId,
        [height, width]: [u32; 2],
        rule: impl Fn(usize, usize, usize) -> AffineRule,
    ) -> NodeId {
        let (batch, [groups, outputs]) = (convolution.shape[0], [0, 1].map(|axis| self.shape(filter)[axis]));
        let (mut first, mut terms) = (0, Vec::new());
        for &input in &convolution.inputs {
            let channels = self.shape(input)[1] / groups;
            let filter = self.narrow(filter, 2, first, channels);
            terms.push(self.factors(convolution, input, filter, [height, width], &rule));
            first += channels;
        }
        let longest = terms.iter().max_by_key(|(operands, _)| self.out.graph[operands.rows].count());
        let (orders, is_nhwc) =
            (longest.expect("there is an input").1, convolution.layout == InputLayout::Nhwc);
        let terms = terms.iter().map(|(operands, _)| operands.swapped_if(is_nhwc)).collect();
        let side = if is_nhwc { Side::Rows } else { Side::Columns };
        let pooling = convolution.pooling.map(|fold| Pooling { fold, side });
        let product = self.sum_of_products(terms, orders.swapped_if(is_nhwc), pooling);
        let product = if is_nhwc { self.permute(product, &[0, 2, 1]) } else { product };
        let [height, width] = [height, width].map(|size| if pooling.is_some() { size / 2 } else { size });
        let product = self.reshape(product, &[groups * outputs, batch, height, width]);
        self.permute(product, &[1, 0, 2, 3])
    }

    /// Returns the two operands of the contraction for one input, which are the filter and the input's
    /// windows, and their orders in memory.
    fn factors(
        &mut self,
        convolution: &NchwConvolution,
        input: NodeId,
        filter: NodeId,
        [height, width]: [u32; 2],
        rule: impl Fn(usize, usize, usize) -> AffineRule,
    ) -> (Pair<NodeId>, Pair<MemoryOrder>) {
        let batch = convolution.shape[0];
        let [groups, _, inputs, ty, tx] = self.shape(filter)[..] else {
            unreachable!("a filter has five axes")
        };
        // With the channels innermost, a tap's address and padding are computed once for all channels. With
        // the taps innermost, neighbouring results share loads, which matters more on a software driver.
        let order = self.window_access(convolution, width, tx);
        let taps_last = inputs < tx || matches!(order, MemoryOrder::Sliding { .. });
        let (k_order, k) =
            if taps_last { ([4, 5, 6], [inputs, ty, tx]) } else { ([5, 6, 4], [ty, tx, inputs]) };
        let channel = AffineRule::new(&[(0, inputs.into()), (4, 1)], 0);
        let rules = [
            AffineRule::of(1),
            channel,
            convolution.bounded(0, rule(0, 2, 5)),
            convolution.bounded(1, rule(1, 3, 6)),
        ];
        let windows = self.view(input, &[groups, batch, height, width, inputs, ty, tx], rules);
        let mut windows = self.permute(windows, &[&[0, 1, 2, 3], &k_order[..]].concat());
        if convolution.pooling.is_some() {
            // Results that are pooled together become neighbours.
            let split =
                self.reshape(windows, &[&[groups, batch * height / 2, 2, width / 2, 2], &k[..]].concat());
            windows = self.permute(split, &[0, 1, 3, 2, 4, 5, 6, 7]);
        }
        let windows = self.reshape(windows, &[&[groups, batch * height * width], &k[..]].concat());
        // Pack before permuting: the order of `k` may depend on the image's width, but packed weights are
        // shared between sizes.
        let packs_now = self.traits.class() == DeviceClass::Software && !self.out.is_constant(windows);
        let filter = if packs_now { self.packed(filter) } else { filter };
        let filter = self.permute(filter, &[&[0, 1], &k_order.map(|axis| axis - 2)[..]].concat());
        let plain = ty * tx == 1 && convolution.window.strides == [1, 1] && convolution.pooling.is_none();
        let order = if plain || self.out.is_constant(windows) { self.order(windows) } else { order };
        (Pair::new(filter, windows), Pair::new(self.order(filter), order))
    }

    /// The order in memory of windows that are `taps` wide, for an output that is `width` wide.
    fn window_access(&self, convolution: &NchwConvolution, width: u32, taps: u32) -> MemoryOrder {
        let Window { strides: [_, stride], dilations: [_, dilation], .. } = convolution.window;
        let slides = self.traits.class() == DeviceClass::Software && (2..=7).contains(&taps) && dilation == 1;
        match convolution.layout {
            InputLayout::Nchw if slides && width.is_multiple_of(2) => {
                MemoryOrder::Sliding { stride, width, taps }
            }
            InputLayout::Nchw => MemoryOrder::Scattered,
            InputLayout::Nhwc => MemoryOrder::AlongK,
        }
    }

    /// With one input channel per group there is no matrix to tile, so each result is a small dot product.
    fn depthwise(&mut self, convolution: &NchwConvolution) -> NodeId {
        let NchwConvolution { ref inputs, filter, window, groups, layout, shape, .. } = *convolution;
        let windows: Shape = shape.into_iter().chain(self.shape(filter)[2..].iter().copied()).collect();
        let channel = AffineRule::of(1).divided(shape[1] / groups);
        let rules = [
            AffineRule::of(0),
            channel,
            convolution.bounded(0, sliding(&window, 0, 2, 4)),
            convolution.bounded(1, sliding(&window, 1, 3, 5)),
        ];
        let operands = [self.view(inputs[0], &windows, rules), self.spread(filter, &windows, &[1, 0, 4, 5])];
        let to_nchw = layout.axes();
        let order =
            self.window_order(layout).map(|axis| to_nchw.iter().position(|&own| own == axis).unwrap_or(0));
        let operands = operands.map(|operand| self.permute(operand, &[&order[..], &[4, 5]].concat()));
        let overlap = self.overlap(&window, [windows[4], windows[5]], layout);
        let result = self.fold_last(Fold::Sum, &operands, 2, overlap);
        self.unpermute(result, &order)
    }

    /// Permutes an NCHW result back to the operator's layout, divides a fused average pooling, and adds the
    /// bias.
    fn with_bias(&mut self, convolution: &NchwConvolution, result: NodeId) -> NodeId {
        let axes = convolution.layout.axes();
        let mut result = self.unpermute(result, &axes);
        if convolution.pooling == Some(Fold::Sum) {
            result = self.map_with(Func::Div, result, POOLED as f32);
        }
        let bias = convolution.bias.map(|bias| self.spread(bias, &self.shape(result), &axes[1..2]));
        self.scale_and_shift(result, None, bias)
    }
}
