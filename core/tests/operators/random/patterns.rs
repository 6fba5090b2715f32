//! The building blocks of real models, at sizes that cross the edges of tiles.

use std::f64::consts::SQRT_2;

use serde_json::json;
use webnn_core::graph::DataType::{self, Float16, Float32, Int4, Int8, Uint4, Uint8};

use super::windows::arrange;
use super::{EDGES, Random, main_operand};
use crate::case::{Id, Problem};

pub type Pattern = fn(&mut Random, DataType) -> Id;

pub const PATTERNS: [(&str, Pattern); 12] = [
    ("product", Random::product),
    ("projection", Random::projection),
    ("any convolution", Random::any_convolution),
    ("convolution block", Random::convolution_block),
    ("pooling", Random::image_filter),
    ("rows", Random::rows),
    ("integer rows", Random::integer_rows),
    ("attention", Random::attention),
    ("spelled-out normalisation", Random::spelled_out_normalization),
    ("recurrence", Random::recurrence),
    ("wide convolution", Random::wide_convolution),
    ("spelled-out GELU", Random::spelled_out_gelu),
];

impl Random {
    /// `pattern`, followed by a few operators that may fuse into its stores.
    pub fn pattern(mut self, pattern: Pattern) -> Problem {
        let data_type = self.pick(&[Float32, Float32, Float16]);
        self.pattern_of(pattern, data_type)
    }

    pub fn pattern_of(mut self, pattern: Pattern, data_type: DataType) -> Problem {
        const TAIL: [&str; 10] =
            ["add", "mul", "relu", "gelu", "clamp", "cast", "transpose", "reshape", "slice", "concat"];
        self.medium = true;
        let mut x = pattern(&mut self, data_type);
        self.medium = false;
        for _ in 0..self.rng.u8(..3) {
            let operator = self.pick(&TAIL);
            x = self.conform(x, main_operand(operator));
            x = self.apply(operator, x)[0];
        }
        self.finish(vec![x])
    }

    fn input(&mut self, data_type: DataType, shape: &[u32]) -> Id {
        self.leaf(data_type, shape, false)
    }

    /// Sizes from [`EDGES`], some of them doubled or more, whose product is at most `budget`.
    fn sizes<const N: usize>(&mut self, budget: u64) -> [u32; N] {
        loop {
            let sizes = [(); N].map(|()| self.pick(&EDGES) * self.pick(&[1, 1, 1, 2, 4]));
            if (budget / 30..=budget).contains(&sizes.iter().map(|&size| u64::from(size)).product()) {
                return sizes;
            }
        }
    }

    fn product(&mut self, data_type: DataType) -> Id {
        let [rows, columns] = self.sizes(10_000);
        let (operator, shape) = match self.rng.u8(..3) {
            0 => ("gemm", vec![rows, columns]),
            1 => ("matmul", vec![rows, columns]),
            _ => ("matmul", vec![self.rng.u32(1..=3), rows.div_ceil(2), columns]),
        };
        let x = self.input(data_type, &shape);
        self.apply(operator, x)[0]
    }

    /// A few rows times a matrix of weights, which may be quantised in blocks.
    fn projection(&mut self, data_type: DataType) -> Id {
        let (rows, block) = (self.pick(&[1, 1, 1, 2, 5, 33]), self.pick(&[1, 3, 8, 16, 32]));
        let [blocks, columns] = self.sizes(u64::from(100_000 / block / rows.min(8)));
        let (depth, transposed) = (blocks * block, self.rng.bool());
        let x = self.input(data_type, &[rows, depth]);
        let oriented = |depth, columns| if transposed { [columns, depth] } else { [depth, columns] };
        let mut weights = match self.pick(&[None, None, Some(Int4), Some(Uint4), Some(Int8), Some(Uint8)]) {
            None => self.weights(data_type, &oriented(depth, columns), depth),
            Some(integer) => {
                let blocks = self.pick(&[
                    oriented(blocks, columns),
                    oriented(blocks, columns),
                    oriented(1, columns),
                    [1, 1],
                ]);
                let [codes, zero] =
                    [oriented(depth, columns), blocks].map(|shape| self.leaf(integer, &shape, true));
                let scale = self.between(data_type, &blocks, true, [0.001, 0.01]);
                self.call("dequantizeLinear", json!([codes, scale, zero]))
            }
        };
        if transposed {
            weights = self.call("transpose", json!([weights]));
        }
        self.call("matmul", json!([x, weights]))
    }

    fn image(&mut self, data_type: DataType, layout: &str, budget: u64) -> (Id, u32) {
        let [channels, height, width] = self.sizes(budget);
        let batch = self.pick(&[1, 1, 2]);
        (
            self.input(data_type, &arrange(layout, "nchw", [batch, channels, height.div_ceil(batch), width])),
            channels,
        )
    }

    fn any_convolution(&mut self, data_type: DataType) -> Id {
        let (layout, transposed) = (self.pick(&["nchw", "nhwc"]), self.chance(0.3));
        let (x, _) = self.image(data_type, layout, if transposed { 1200 } else { 4000 });
        let arguments = self.convolution(x, transposed, layout == "nchw");
        self.call(if transposed { "convTranspose2d" } else { "conv2d" }, arguments)
    }

    /// Dense, pointwise and depthwise convolutions with batch normalisation, activations and residuals.
    fn convolution_block(&mut self, data_type: DataType) -> Id {
        let (layout, filter_layout) =
            self.pick(&[("nchw", "oihw"), ("nchw", "oihw"), ("nhwc", "ohwi"), ("nhwc", "hwio")]);
        let (mut x, mut channels) = self.image(data_type, layout, 4000);
        for _ in 0..self.rng.u8(1..=3) {
            let (size, stride) = self.pick(&[(1, 1), (1, 1), (1, 2), (3, 1), (3, 1), (3, 2), (5, 1)]);
            let groups = if size == 5 || self.chance(0.3) { channels } else { 1 };
            let room = (20_000 * channels / self.case.descriptor(x).element_count() as u32).max(1);
            let outputs = if groups > 1 || self.chance(0.3) { channels } else { self.size().min(room) };
            let shape = arrange(filter_layout, "oihw", [outputs, channels / groups, size, size]);
            let filter = self.weights(data_type, &shape, channels / groups * size * size);
            let options = json!({
                "padding": vec![size / 2; 4], "strides": [stride, stride], "groups": groups, "inputLayout": layout,
                "filterLayout": filter_layout, "bias": self.optional(data_type, &[outputs]),
            });
            let mut y = self.call("conv2d", json!([x, filter, options]));
            if self.chance(0.4) {
                let [mean, variance, scale, bias] =
                    [(); 4].map(|()| self.between(data_type, &[outputs], true, [0.5, 1.5]));
                let options = json!({ "scale": scale, "bias": bias, "axis": layout.find('c') });
                y = self.call("batchNormalization", json!([y, mean, variance, options]));
            }
            if self.case.descriptor(y) == self.case.descriptor(x) && self.rng.bool() {
                y = self.call("add", json!([y, x]));
            }
            if let Some(activation) = self.pick(&[None, Some("relu"), Some("relu"), Some("hardSwish")]) {
                y = self.call(activation, json!([y]));
            }
            (x, channels) = (y, outputs);
        }
        x
    }

    /// Enough channels and pixels for Winograd's method.
    fn wide_convolution(&mut self, data_type: DataType) -> Id {
        let (layout, batch) = (self.pick(&["nchw", "nhwc"]), self.pick(&[1, 1, 2]));
        let [inputs, outputs] = [(); 2].map(|()| self.pick(&[32, 33, 40]));
        let [height, width] = [(); 2].map(|()| self.rng.u32(8..=19 / batch));
        let x = self.input(data_type, &arrange(layout, "nchw", [batch, inputs, height, width]));
        let filter = self.between(data_type, &[outputs, inputs, 3, 3], true, [-0.1, 0.1]);
        let (padding, bias) = ([(); 4].map(|()| self.pick(&[0, 1, 1])), self.optional(data_type, &[outputs]));
        self.call("conv2d", json!([x, filter, { "padding": padding, "inputLayout": layout, "bias": bias }]))
    }

    fn image_filter(&mut self, data_type: DataType) -> Id {
        let (x, _) = self.image(data_type, "nchw", 12_000);
        let operator =
            self.pick(&["averagePool2d", "maxPool2d", "l2Pool2d", "resample2d", "instanceNormalization"]);
        self.apply(operator, x)[0]
    }

    fn rows(&mut self, data_type: DataType) -> Id {
        let operators = "softmax softmax layerNormalization layerNormalization reduceSum reduceMean reduceMax reduceL2 \
                         reduceLogSumExp argMax cumulativeSum transpose";
        self.on_rows(operators, data_type)
    }

    fn integer_rows(&mut self, _: DataType) -> Id {
        let data_type =
            self.pick(&[DataType::Int32, DataType::Uint32, DataType::Int64, DataType::Uint64, Int8, Uint8]);
        self.on_rows(
            "reduceSum reduceProduct reduceMin argMin cumulativeSum transpose gatherElements scatterElements",
            data_type,
        )
    }

    /// One of `operators` on a tensor with a long axis.
    fn on_rows(&mut self, operators: &str, data_type: DataType) -> Id {
        let allowed = |operator: &&str| main_operand(operator).data_types.contains(data_type);
        let operator = self.pick(&operators.split(' ').filter(allowed).collect::<Vec<_>>());
        // The reference's scan is quadratic.
        let (budget, longest) = if operator == "cumulativeSum" { (2000, 1025) } else { (30_000, 20_000) };
        let length =
            self.pick(&[63, 64, 65, 127, 128, 255, 256, 257, 384, 1000, 1025, 4097, 20_000]).min(longest);
        let [a, b] = [self.size(), self.pick(&[1, 1, 2, 3])];
        let mut shape = vec![a.min(budget / length / b).max(1), b, length];
        if self.rng.bool() {
            self.rng.shuffle(&mut shape);
        }
        let x = self.input(data_type, &shape);
        self.apply(operator, x)[0]
    }

    fn attention(&mut self, data_type: DataType) -> Id {
        let (heads, depth) = (self.rng.u32(1..=3), self.pick(&[3, 8, 16, 20, 32, 64]));
        let (queries, keys) =
            (if self.chance(0.3) { 1 } else { self.size() }, self.size() + self.pick(&[0, 0, 64]));
        let shared = self.pick(&[heads, heads, 1]);
        let [q, k, v] =
            [(queries, heads, [0, 2, 1, 3]), (keys, shared, [0, 2, 3, 1]), (keys, shared, [0, 2, 1, 3])].map(
                |(tokens, heads, permutation)| {
                    let x = self.between(data_type, &[1, tokens, heads * depth], false, [-1.0, 1.0]);
                    let x = self.call("reshape", json!([x, [1, tokens, heads, depth]]));
                    self.call("transpose", json!([x, { "permutation": permutation }]))
                },
            );
        let mut scores = self.call("matmul", json!([q, k]));
        let (scale, operator) = (self.between(data_type, &[], true, [0.5, 2.0]), self.pick(&["mul", "div"]));
        scores = self.call(operator, json!([scores, scale]));
        let shape = [1, heads, queries, keys];
        scores = match self.rng.u8(..3) {
            0 => scores,
            1 => {
                let mask = self.broadcast_operand(data_type, &shape);
                self.call("add", json!([scores, mask]))
            }
            _ => {
                let ones = self.between(Uint8, &shape[2..], true, [1.0, 1.0]);
                let causal = self.call("triangular", json!([ones, { "upper": false }]));
                let hidden = self.leaf_of(data_type, &[], true, |_| f64::NEG_INFINITY.into());
                self.call("where", json!([causal, scores, hidden]))
            }
        };
        let weights = self.call("softmax", json!([scores, 3]));
        let mixed = self.call("matmul", json!([weights, v]));
        let merged = self.call("transpose", json!([mixed, { "permutation": [0, 2, 1, 3] }]));
        self.call("reshape", json!([merged, [1, queries, heads * depth]]))
    }

    /// Layer or RMS normalisation as exporters write it.
    fn spelled_out_normalization(&mut self, data_type: DataType) -> Id {
        let shape = [self.size(), self.pick(&[5, 64, 100, 384, 577])];
        let options = json!({ "axes": [1], "keepDimensions": true });
        let mut x = self.input(data_type, &shape);
        if self.rng.bool() {
            let mean = self.call("reduceMean", json!([x, options]));
            x = self.call("sub", json!([x, mean]));
        }
        let [two, epsilon] = [2.0, 1e-3].map(|value| self.between(data_type, &[], true, [value, value]));
        let squares =
            if self.rng.bool() { self.call("pow", json!([x, two])) } else { self.call("mul", json!([x, x])) };
        let variance = self.call("reduceMean", json!([squares, options]));
        let variance = self.call("add", json!([variance, epsilon]));
        let deviation = self.call("sqrt", json!([variance]));
        let (x, scale) = (self.call("div", json!([x, deviation])), self.operand(data_type, &shape[1..]));
        self.call("mul", json!([x, scale]))
    }

    /// GELU as exporters write it, and near misses that must not be taken for it.
    fn spelled_out_gelu(&mut self, data_type: DataType) -> Id {
        let shape = [self.size(), self.size()];
        let x = self.input(data_type, &shape);
        let [root, one, half] = [SQRT_2, 1.0, 0.5].map(|value| {
            let value = self.pick(&[value, value, value, value, 1.01 * value]);
            self.between(data_type, &[], true, [value, value])
        });
        let scaled = self.call("div", json!([x, root]));
        let error = self.call("erf", json!([scaled]));
        let mut factors = [self.call("add", json!([error, one])), x, half];
        self.rng.shuffle(&mut factors);
        let product = self.call("mul", json!(factors[..2]));
        self.call("mul", json!([factors[2], product]))
    }

    fn recurrence(&mut self, data_type: DataType) -> Id {
        let shape = [self.rng.u32(1..=3), self.pick(&[1, 2, 5]), self.size()];
        let (x, operator) = (self.input(data_type, &shape), self.pick(&["gru", "lstm"]));
        *self.apply(operator, x).last().unwrap()
    }
}
