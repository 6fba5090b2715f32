//! Winograd's minimal filtering (Lavin and Gray, 2015) for 3x3 convolutions with many channels.
//!
//! A tile of 4x4 results takes 36 multiplications rather than 144, and one of 2x2 takes 16 rather than
//! 36. The price is larger weights and a little accuracy.

use super::Lowering;
use super::convolution::NchwConvolution;
use super::pooling::sliding;
use crate::graph::{DataType, Size, Window};
use crate::kernel::primitive::{AffineRule, Fold, NodeId, Primitive, count};
use crate::kernel::schedule::{MAX_WINOGRAD_BYTES, Winograd, transform_run};

/// The matrices for the input, the filter and the result.
type Transforms = [&'static [&'static [f32]]; 3];

const TILE_2: Transforms = [
    &[&[1., 0., -1., 0.], &[0., 1., 1., 0.], &[0., -1., 1., 0.], &[0., 1., 0., -1.]],
    &[&[1., 0., 0.], &[0.5, 0.5, 0.5], &[0.5, -0.5, 0.5], &[0., 0., 1.]],
    &[&[1., 1., 1., 0.], &[0., 1., -1., -1.]],
];

const TILE_4: Transforms = [
    &[
        &[4., 0., -5., 0., 1., 0.],
        &[0., -4., -4., 1., 1., 0.],
        &[0., 4., -4., -1., 1., 0.],
        &[0., -2., -1., 2., 1., 0.],
        &[0., 2., -1., -2., 1., 0.],
        &[0., 4., 0., -5., 0., 1.],
    ],
    &[
        &[1. / 4., 0., 0.],
        &[-1. / 6., -1. / 6., -1. / 6.],
        &[-1. / 6., 1. / 6., -1. / 6.],
        &[1. / 24., 1. / 12., 1. / 6.],
        &[1. / 24., -1. / 12., 1. / 6.],
        &[0., 0., 1.],
    ],
    &[
        &[1., 1., 1., 1., 1., 0.],
        &[0., 1., -1., 2., -2., 0.],
        &[0., 1., 1., 4., 4., 0.],
        &[0., 1., -1., 8., -8., 1.],
    ],
];

/// Packs the real tiles of an image contiguously. At the maximum width, the largest buffers of a network
/// would consist of short runs between gaps, which wastes memory bandwidth.
struct TilePacking {
    /// The real numbers of images, of rows of tiles, and of runs of tiles in a row.
    sizes: [Size; 3],
    bounds: [u32; 3],
    /// How many tiles one invocation of a transform takes. They stay adjacent.
    run: u32,
}

impl TilePacking {
    /// Returns the real sizes and the maximum shape: the axes `outer`, then the runs of tiles on one axis if
    /// `is_packed` or else on three, then the tiles of a run.
    fn layout(&self, outer: &[u32], is_packed: bool) -> (Vec<Size>, Vec<u32>) {
        let (sizes, bounds) = match is_packed {
            true => (vec![Size::product(&self.sizes)], vec![self.bounds.iter().product()]),
            false => (self.sizes.to_vec(), self.bounds.to_vec()),
        };
        let all = outer.iter().map(|&size| size.into()).chain(sizes).chain([self.run.into()]);
        (all.collect(), [outer, &bounds, &[self.run]].concat())
    }

    fn repack(&self, lowering: &mut Lowering, x: NodeId, outer: &[u32], packs: bool) -> NodeId {
        let ((from, own), (to, new)) = (self.layout(outer, !packs), self.layout(outer, packs));
        let x = lowering.reshape(x, &own);
        lowering.repack_node(x, &from, &to, &new)
    }

    /// From `[side, side, channels, images, rows, columns]` to `[side, side, channels, tiles]`.
    fn pack(&self, lowering: &mut Lowering, data: NodeId) -> NodeId {
        let outer = &lowering.shape(data)[..3];
        let packed = self.repack(lowering, data, outer, true);
        lowering.reshape(packed, &[outer, &[self.bounds.iter().product::<u32>() * self.run]].concat())
    }

    fn unpack(&self, lowering: &mut Lowering, product: NodeId, outer: &[u32]) -> NodeId {
        let product = self.mark(lowering, product);
        self.repack(lowering, product, outer, false)
    }

    /// Notes that only the real tiles are needed along the last axis of `packed`.
    fn mark(&self, lowering: &mut Lowering, packed: NodeId) -> NodeId {
        let mut sizes = Vec::from_iter(lowering.shape(packed).iter().map(|&size| Size::from(size)));
        *sizes.last_mut().expect("it has tiles") = Size::product(&self.sizes) * self.run;
        lowering.real.insert(packed, sizes.into());
        packed
    }
}

impl Lowering<'_> {
    /// The NCHW result, or `None` if the direct method is better.
    pub(super) fn winograd(&mut self, convolution: &NchwConvolution) -> Option<NodeId> {
        let NchwConvolution {
            inputs: ref pieces,
            filter,
            window,
            groups,
            shape: [batch, outputs, height, width],
            pooling,
            ..
        } = *convolution;
        let taps = self.shape(filter);
        // Quantised weights would take sixteen times their memory once transformed.
        let is_weight = self.out.is_constant(filter) && !self.is_dequantized(filter);
        if self.exact_receptive_fields
            || !is_weight
            || pieces.iter().all(|&piece| self.out.is_constant(piece))
        {
            return None;
        }
        let is_float16 = pieces.iter().chain([&filter]).all(|&id| self.out.graph.holds_float16(id));
        let inputs = taps[1];
        let problem =
            Winograd { taps: [taps[2], taps[3]], window, groups, channels: [inputs, outputs], is_float16 };
        let tile = problem.tile(self.traits)?;
        let [for_input, for_filter, for_result] = if tile == 4 { TILE_4 } else { TILE_2 };
        let (side, [rows, columns]) = (tile + 2, Winograd::tiles(self.traits, tile, [height, width]));
        let binding = self.traits.target.max_binding_bytes;
        if problem.bytes(self.traits, tile, [batch, height, width]) > MAX_WINOGRAD_BYTES.min(binding)
            || count(&[inputs, outputs, side, side, 4]) > binding
        {
            return None;
        }
        let tiles = batch * rows * columns;
        let packing = self.tile_packing(convolution, tile, [batch, rows, columns]);

        let window = Window { strides: [tile, tile], ..window };
        let rules = [
            AffineRule::of(3),
            AffineRule::of(2),
            convolution.bounded(0, sliding(&window, 0, 4, 0)),
            convolution.bounded(1, sliding(&window, 1, 5, 1)),
        ];
        let transform = |&piece: &NodeId| {
            let data =
                self.view(piece, &[side, side, self.shape(piece)[1], batch, rows, columns], rules.clone());
            match &packing {
                Some(packing) => {
                    let data = packing.pack(self, data);
                    let data = self.transform(data, for_input, None);
                    packing.mark(self, data)
                }
                None => self.transform(data, for_input, None),
            }
        };
        let data: Vec<NodeId> = pieces.iter().map(transform).collect();
        let data = self.concat(&data, 2);
        let data = self.reshape(data, &[side * side, inputs, tiles]);
        let data = self.permute(data, &[0, 2, 1]);

        let weights = self.permute(filter, &[2, 3, 0, 1]);
        let weights = self.transform(weights, for_filter, None);
        let weights = self.reshape(weights, &[side * side, outputs, inputs]);

        let product = self.contract(weights, data);
        let product = match &packing {
            Some(packing) => packing.unpack(self, product, &[side, side, outputs]),
            None => product,
        };
        let product = self.reshape(product, &[side, side, outputs, batch, rows, columns]);
        let result = self.transform(product, for_result, pooling);
        let [tile, height, width] =
            [tile, height, width].map(|size| if pooling.is_some() { size / 2 } else { size });
        let result = self.permute(result, &[3, 2, 4, 0, 5, 1]);
        let result = self.reshape(result, &[batch, outputs, rows * tile, columns * tile]);
        Some(self.slice(result, &[0; 4], &[1; 4], &[batch, outputs, height, width]))
    }

    /// Returns `None` unless the width varies. `grid` is the maximum number of images, rows of tiles and
    /// columns of tiles.
    fn tile_packing(&self, convolution: &NchwConvolution, tile: u32, grid: [u32; 3]) -> Option<TilePacking> {
        let sizes = self.network.sizes(self.network.calls[self.origin].outputs[0])?;
        let [batch, _, height, width] = convolution.layout.axes().map(|axis| sizes[axis].clone());
        let (run, pooled) =
            (transform_run(self.traits, grid[2]), if convolution.pooling.is_some() { 2 } else { 1 });
        let (rows, runs) =
            ((height * pooled).divided_up(tile.into()), (width * pooled).divided_up((tile * run).into()));
        let sizes = [batch, rows, runs];
        (!sizes[2].is_fixed() && Size::product(&sizes).is_manageable()).then(|| TilePacking {
            sizes,
            bounds: [grid[0], grid[1], grid[2] / run],
            run,
        })
    }

    /// Whether a constant is computed from less than 12 bits of data per element.
    fn is_dequantized(&self, id: NodeId) -> bool {
        let footprint = self.out.facts[id.index()].footprint.unwrap_or(u64::MAX);
        footprint < self.out.graph[id].count() * 3 / 2
    }

    fn transform(&mut self, tiles: NodeId, matrix: &[&[f32]], pooling: Option<Fold>) -> NodeId {
        let mut shape = self.shape(tiles);
        shape[..2].fill(matrix.len() as u32 / if pooling.is_some() { 2 } else { 1 });
        let matrix = matrix.iter().map(|row| row.iter().map(|weight| weight.to_bits()).collect()).collect();
        self.node(Primitive::Transform { matrix, pooling }, &[tiles], DataType::Float32, &shape)
    }
}
