//! Graphs that reach the schedules and the rewrites which small random ones do not.

use serde_json::json;
use webnn_core::graph::DataType::{self, Float16, Float32, Int4, Int8, Int32, Uint4, Uint8};
use webnn_core::graph::Number;

use super::Random;
use super::patterns::Pattern;
use super::windows::arrange;
use crate::case::Id;

pub const KERNELS: [(&str, Pattern); 13] = [
    ("tiled product", Random::tiled_product),
    ("split sum", Random::split_sum),
    ("matrix and vector", Random::matrix_and_vector),
    ("implicit product", Random::implicit_product),
    ("taps in the padding", Random::taps_in_padding),
    ("sliding windows", Random::sliding_windows),
    ("fused attention", Random::fused_attention),
    ("decoding", Random::decoding),
    ("siblings", Random::siblings),
    ("integer product", Random::integer_product),
    ("dynamic quantisation", Random::dynamic_quantization),
    ("transposition", Random::transposition),
    ("joined and pooled convolution", Random::joined_and_pooled),
];

impl Random {
    fn small_floats(&mut self, data_type: DataType, shape: &[u32], constant: bool) -> Id {
        self.between(data_type, shape, constant, [-1.0, 1.0])
    }

    fn number(&mut self, data_type: DataType, shape: &[u32], value: f64) -> Id {
        self.leaf_of(data_type, shape, true, |_| Number::Float(value))
    }

    /// A matrix that lies in memory one way or the other.
    fn matrix(&mut self, data_type: DataType, [rows, columns]: [u32; 2], constant: bool) -> Id {
        if self.rng.bool() {
            return self.small_floats(data_type, &[rows, columns], constant);
        }
        let stored = self.small_floats(data_type, &[columns, rows], constant);
        self.call("transpose", json!([stored]))
    }

    /// Weights of `[depth, columns]` that are dequantised in blocks of `block` along `depth`.
    fn quantized_matrix(
        &mut self,
        data_type: DataType,
        integer: DataType,
        [depth, columns]: [u32; 2],
        block: u32,
    ) -> Id {
        let [codes, zero] = [depth, depth / block].map(|length| self.leaf(integer, &[columns, length], true));
        let scale = self.between(data_type, &[columns, depth / block], true, [0.001, 0.01]);
        let weights = self.call("dequantizeLinear", json!([codes, scale, zero]));
        self.call("transpose", json!([weights]))
    }

    fn product_of(&mut self, data_type: DataType, [rows, depth, columns]: [u32; 3]) -> Id {
        let a = self.matrix(data_type, [rows, depth], false);
        let b = match self.pick(&[None, None, None, None, Some(Uint4), Some(Int8)]) {
            Some(integer) => {
                let block = if depth.is_multiple_of(32) { 32 } else { depth };
                self.quantized_matrix(data_type, integer, [depth, columns], block)
            }
            None => {
                let constant = self.rng.bool();
                self.matrix(data_type, [depth, columns], constant)
            }
        };
        self.call("matmul", json!([a, b]))
    }

    fn tiled_product(&mut self, data_type: DataType) -> Id {
        let [rows, columns] = [(); 2].map(|()| self.pick(&[5, 16, 33, 64, 100, 129, 256]));
        let depth = self.pick(&[5, 8, 27, 32, 40, 64]);
        self.product_of(data_type, [rows, depth, columns])
    }

    fn split_sum(&mut self, data_type: DataType) -> Id {
        let [rows, columns] = [(); 2].map(|()| self.pick(&[5, 8, 17, 32, 49]));
        let depth = self.pick(&[48, 97, 128, 200, 384, 1000, 2304]);
        self.product_of(data_type, [rows, depth, columns])
    }

    fn matrix_and_vector(&mut self, data_type: DataType) -> Id {
        let mut sizes = [
            self.pick(&[1, 1, 1, 2, 3, 4]),
            self.pick(&[7, 64, 100, 576, 1031]),
            self.pick(&[1, 9, 64, 200]),
        ];
        if self.chance(0.25) {
            sizes.reverse();
        }
        self.product_of(data_type, sizes)
    }

    /// One or two convolutions, of which the first may store its result as the second wants it.
    fn implicit_product(&mut self, data_type: DataType) -> Id {
        let layout = self.pick(&["nchw", "nchw", "nhwc"]);
        let (mut channels, height, width) =
            (self.pick(&[3, 9, 16, 24]), self.rng.u32(5..=14), self.rng.u32(5..=20));
        let mut x =
            self.small_floats(data_type, &arrange(layout, "nchw", [1, channels, height, width]), false);
        for layer in 0..self.rng.u8(1..=2) {
            if layer > 0 && self.rng.bool() {
                x = self.call("maxPool2d", json!([x, { "windowDimensions": [2, 2], "layout": layout }]));
            }
            if layer > 0 && self.chance(0.3) {
                let negated = self.call("neg", json!([x]));
                (x, channels) = (self.call("concat", json!([[x, negated], layout.find('c')])), 2 * channels);
            }
            let (outputs, size, stride) =
                (self.pick(&[3, 8, 16, 40]), self.pick(&[1, 3, 3, 5]), self.pick(&[1, 1, 2]));
            let filter = self.weights(data_type, &[outputs, channels, size, size], channels * size * size);
            let bias = self.small_floats(data_type, &[outputs], true);
            let options = json!({ "padding": vec![size / 2; 4], "strides": [stride, stride], "inputLayout": layout, "bias": bias });
            let convolved = self.call("conv2d", json!([x, filter, options]));
            (x, channels) = (self.call("relu", json!([convolved])), outputs);
        }
        x
    }

    /// A convolution between a concatenation and a pooling, as on the levels of a U-Net.
    pub fn joined_and_pooled(&mut self, data_type: DataType) -> Id {
        let (layout, batch) = (self.pick(&["nchw", "nchw", "nhwc"]), self.pick(&[1, 1, 2]));
        let (is_wide, [height, width]) = (self.chance(0.25), [(); 2].map(|()| self.rng.u32(4..=9) * 2));
        let [height, width] = if is_wide { [height / 2, width / 2] } else { [height, width] };
        let widths = Vec::from_iter(
            (0..self.rng.u8(1..=3)).map(|_| if is_wide { 33 } else { self.pick(&[1, 3, 8, 16]) }),
        );
        let mut piece = |&channels: &u32| {
            let (scale, constant) = (if is_wide { 1 } else { self.rng.u32(1..=2) }, self.chance(0.1));
            let shape = arrange(layout, "nchw", [batch, channels, height / scale, width / scale]);
            let small = self.small_floats(data_type, &shape, constant);
            let axes = [layout.find('h'), layout.find('w')];
            self.call("resample2d", json!([small, { "sizes": [height, width], "axes": axes }]))
        };
        let pieces: Vec<Id> = widths.iter().map(&mut piece).collect();
        let joined = self.call("concat", json!([pieces, layout.find('c')]));

        let (channels, outputs) = (widths.iter().sum(), if is_wide { 64 } else { self.pick(&[2, 16, 24]) });
        let (size, stride) = if is_wide { (3, 1) } else { (self.pick(&[1, 2, 3, 3]), self.pick(&[1, 1, 2])) };
        let filter = self.weights(data_type, &[outputs, channels, size, size], channels * size * size);
        let bias = self.small_floats(data_type, &[outputs], true);
        let padding = [(); 4].map(|()| self.rng.u32(..=2));
        let options =
            json!({ "padding": padding, "strides": [stride, stride], "inputLayout": layout, "bias": bias });
        let convolved = self.call("conv2d", json!([joined, filter, options]));
        let (activation, pooling) = self.pick(&[
            (Some("relu"), "maxPool2d"),
            (Some("leakyRelu"), "maxPool2d"),
            (Some("neg"), "maxPool2d"),
            (None, "maxPool2d"),
            (None, "averagePool2d"),
        ]);
        let active = activation.map_or(convolved, |activation| self.call(activation, json!([convolved])));
        let rounding = self.pick(&["floor", "floor", "ceil"]);
        let options = json!({
            "windowDimensions": [2, 2], "strides": [2, 2], "layout": layout, "outputShapeRounding": rounding,
        });
        self.call(pooling, json!([active, options]))
    }

    fn taps_in_padding(&mut self, data_type: DataType) -> Id {
        let [(height, top), (width, left)] = [(); 2].map(|()| (self.rng.u32(1..=6), self.rng.u32(0..=14)));
        let (dilations, strides) = ([self.rng.u32(1..=7), self.rng.u32(1..=7)], [self.rng.u32(1..=2), 1]);
        let after =
            |side: usize, size: u32, before: u32| (2 * dilations[side] + 1).saturating_sub(size + before);
        let padding = [top, after(0, height, top) + self.rng.u32(..3), left, after(1, width, left)];
        let x = self.small_floats(data_type, &[1, 4, height, width], false);
        let mut options = json!({ "padding": padding, "dilations": dilations, "strides": strides });
        let Some(groups) = self.pick(&[Some(1), Some(4), None]) else {
            options["windowDimensions"] = json!([3, 3]);
            let operator = self.pick(&["averagePool2d", "maxPool2d"]);
            return self.call(operator, json!([x, options]));
        };
        let filter = self.small_floats(data_type, &[8, 4 / groups, 3, 3], true);
        options["groups"] = json!(groups);
        self.call("conv2d", json!([x, filter, options]))
    }

    /// Pooling and depthwise convolution of enough results to be computed in strips, most of which overhang.
    fn sliding_windows(&mut self, data_type: DataType) -> Id {
        let (channels, [rows, columns]) =
            (self.rng.u32(8..=12), [(); 2].map(|()| self.pick(&[1, 2, 3, 3, 5])));
        let strides = [rows, columns].map(|size| self.rng.u32(1..=size.min(2)));
        let [height, width] = strides.map(|stride| stride * self.rng.u32(29..=41));
        let padding = [rows, rows, columns, columns].map(|size| self.rng.u32(..size));
        let mut x = self.small_floats(data_type, &[1, channels, height + 2, width + 3], false);
        if self.chance(0.3) {
            x = self.call("slice", json!([x, [0, 0, 1, 2], [1, channels, height, width]]));
        }
        let mut options = json!({ "padding": padding, "strides": strides });
        if self.chance(0.4) {
            options["windowDimensions"] = json!([rows, columns]);
            let operator = self.pick(&["averagePool2d", "maxPool2d"]);
            return self.call(operator, json!([x, options]));
        }
        let outputs = channels * self.pick(&[1, 1, 2]);
        let filter = self.small_floats(data_type, &[outputs, 1, rows, columns], true);
        options["groups"] = json!(channels);
        self.call("conv2d", json!([x, filter, options]))
    }

    fn fused_attention(&mut self, data_type: DataType) -> Id {
        let queries = self.pick(&[5, 16, 33, 70]);
        self.attention_of(data_type, queries)
    }

    fn decoding(&mut self, data_type: DataType) -> Id {
        let queries = self.pick(&[1, 1, 2, 3, 4]);
        self.attention_of(data_type, queries)
    }

    /// With grouped heads, a cache, and each of the forms in which exporters write the steps.
    fn attention_of(&mut self, data_type: DataType, queries: u32) -> Id {
        let (groups, sharing, past) = (self.rng.u32(1..=2), self.rng.u32(1..=2), self.pick(&[0, 3, 60, 131]));
        let (heads, keys, depth) = (groups * sharing, past + queries, self.pick(&[5, 16, 32, 40, 64, 136]));
        let features = if self.chance(0.7) { depth } else { self.pick(&[3, 24, 130]) };
        let widens = data_type == Float16 && self.chance(0.3);
        let working = if widens { Float32 } else { data_type };
        let widened = |this: &mut Self, x| if widens { this.call("cast", json!([x, "float32"])) } else { x };

        let q = self.small_floats(data_type, &[queries, heads, depth], false);
        let q = self.call("transpose", json!([q, { "permutation": [1, 0, 2] }]));
        let mut q = widened(self, q);
        let [k, v] = [depth, features].map(|width| {
            let mut all = self.small_floats(data_type, &[groups, 1, queries, width], false);
            if past > 0 {
                let cache = self.small_floats(data_type, &[groups, 1, past, width], false);
                all = self.call("concat", json!([[cache, all], 2]));
            }
            let repeated = self.call("expand", json!([all, [groups, sharing, keys, width]]));
            self.call("reshape", json!([repeated, [heads, keys, width]]))
        });
        let k = widened(self, k);
        let mut k = self.call("transpose", json!([k, { "permutation": [0, 2, 1] }]));
        // Large enough that the weights are far from even.
        let scale = self.number(working, &[], 4.0 / f64::from(depth).sqrt());
        match self.rng.u8(..4) {
            0 => q = self.call("mul", json!([q, scale])),
            1 => k = self.call("mul", json!([scale, k])),
            _ => {}
        }
        let mut scores = self.call("matmul", json!([q, k]));
        scores = self.call("mul", json!([scores, scale]));
        if self.chance(0.2) {
            scores = self.call("tanh", json!([scores]));
        }
        scores = self.call("reshape", json!([scores, [groups, sharing, queries, keys]]));
        if self.rng.bool() {
            let mask = self.broadcast_operand(working, &[groups, sharing, queries, keys]);
            scores = self.call("add", json!([mask, scores]));
        }
        if self.rng.bool() {
            let ones = self.number(Uint8, &[queries, keys], 1.0);
            let causal = self.call("triangular", json!([ones, { "upper": false, "diagonal": past }]));
            let hidden = self.number(working, &[], -1e4);
            scores = self.call("where", json!([causal, scores, hidden]));
        }
        let scores = if widens { self.call("cast", json!([scores, "float16"])) } else { scores };
        let weights = self.call("softmax", json!([scores, 3]));
        let weights = self.call("reshape", json!([weights, [heads, queries, keys]]));
        self.call("matmul", json!([weights, v]))
    }

    /// Projections of one input, each with some of a bias and a scale, which meet again after a view.
    fn siblings(&mut self, data_type: DataType) -> Id {
        let (rows, depth) = (self.pick(&[1, 7, 32]), self.pick(&[32, 64]));
        let (x, form) = (self.small_floats(data_type, &[rows, depth], false), self.rng.u8(..4));
        let pieces = (0..self.rng.u8(2..=3)).map(|_| {
            let columns = self.pick(&[3, 16, 40]);
            let bias = self.small_floats(data_type, &[columns], true);
            let mut y = if form == 0 {
                let weights = self.small_floats(data_type, &[columns, depth], true);
                self.call("gemm", json!([x, weights, { "bTranspose": true, "c": bias }]))
            } else {
                let weights = match form {
                    1 => self.quantized_matrix(data_type, Int4, [depth, columns], 16),
                    _ => self.small_floats(data_type, &[depth, columns], true),
                };
                self.call("matmul", json!([x, weights]))
            };
            if self.chance(0.7) {
                y = self.call("add", json!([bias, y]));
            }
            if self.chance(0.3) {
                let scale = self.between(data_type, &[], true, [0.5, 2.0]);
                y = self.call("div", json!([y, scale]));
            }
            self.call("transpose", json!([y]))
        });
        let pieces: Vec<Id> = pieces.collect();
        self.call("concat", json!([pieces, 0]))
    }

    /// Bytes with a zero point for each of `blocks`, which may all be the middle of their range.
    fn bytes(&mut self, shape: [u32; 2], blocks: [u32; 2], constant: bool) -> [Id; 2] {
        let (integer, middle) = self.pick(&[(Int8, 0.0), (Uint8, 128.0)]);
        let zero = if self.chance(0.4) {
            self.number(integer, &blocks, middle)
        } else {
            self.leaf(integer, &blocks, constant)
        };
        [self.leaf(integer, &shape, constant), zero]
    }

    /// Scaled, or exact in runs along `k` that are added as integers.
    fn integer_product(&mut self, _: DataType) -> Id {
        let [rows, columns] = [self.pick(&[1, 3, 9, 40]), self.pick(&[2, 16, 70])];
        let (depth, constant) = (self.pick(&[3, 32, 61, 200, 1100]), self.chance(0.7));
        let blocks = [[self.pick(&[1, rows]), 1], [1, self.pick(&[1, columns])]];
        let ([a, a_zero], [b, b_zero]) =
            (self.bytes([rows, depth], blocks[0], false), self.bytes([depth, columns], blocks[1], constant));
        if self.rng.bool() {
            let [a, b] = [(a, a_zero, blocks[0]), (b, b_zero, blocks[1])].map(|(bytes, zero, blocks)| {
                let scale = self.between(Float32, &blocks, true, [0.001, 0.01]);
                self.call("dequantizeLinear", json!([bytes, scale, zero]))
            });
            return self.call("matmul", json!([a, b]));
        }
        let runs = (0..depth).step_by(128).map(|start| {
            let length = (depth - start).min(128);
            let a = self.call("slice", json!([a, [0, start], [rows, length]]));
            let b = self.call("slice", json!([b, [start, 0], [length, columns]]));
            let [a, b] = [(a, a_zero, blocks[0]), (b, b_zero, blocks[1])].map(|(bytes, zero, blocks)| {
                let one = self.number(Float32, &[], 1.0);
                let ones = self.call("expand", json!([one, blocks]));
                self.call("dequantizeLinear", json!([bytes, ones, zero]))
            });
            let product = self.call("matmul", json!([a, b]));
            self.call("cast", json!([product, Int32.name()]))
        });
        let runs: Vec<Id> = runs.collect();
        let sums = runs.into_iter().reduce(|sum, run| self.call("add", json!([sum, run]))).unwrap();
        self.call("cast", json!([sums, "float32"]))
    }

    /// A tensor relative to its own range.
    fn dynamic_quantization(&mut self, data_type: DataType) -> Id {
        let shape = [self.pick(&[1, 5, 64]), self.pick(&[7, 384, 1100])];
        let x = self.between(data_type, &shape, false, [-3.0, 2.0]);
        let [low, high] = ["reduceMin", "reduceMax"].map(|operator| self.call(operator, json!([x])));
        let (range, shifted) = (self.call("sub", json!([high, low])), self.call("sub", json!([x, low])));
        self.call("div", json!([shifted, range]))
    }

    fn transposition(&mut self, data_type: DataType) -> Id {
        let data_type = self.pick(&[data_type, data_type, Uint8, DataType::Int64]);
        let shape = [self.pick(&[2, 9]), self.pick(&[100, 128, 131]), self.pick(&[96, 101, 104])];
        let (x, permutation) =
            (self.leaf(data_type, &shape, false), self.pick(&[[0, 2, 1], [2, 1, 0], [2, 0, 1]]));
        self.call("transpose", json!([x, { "permutation": permutation }]))
    }
}
