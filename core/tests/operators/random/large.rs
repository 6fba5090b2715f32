//! Graphs whose intermediates and weights are larger than their inputs and outputs.

use serde_json::json;
use webnn_core::graph::DataType;

use super::Random;
use crate::case::{Id, Problem};

const CHANNELS: u32 = 8;

impl Random {
    /// One channel in and one out. Between them, a random chain of what image networks are made of.
    pub fn image_network(mut self) -> Problem {
        let data_type = self.pick(&[DataType::Float32, DataType::Float32, DataType::Float16]);
        let shape = [1, 1, self.rng.u32(22..34), self.rng.u32(14..22)];
        let input = self.between(data_type, &shape, false, [-1.0, 1.0]);
        let mut x = self.convolve(input, CHANNELS, 3);
        for _ in 0..self.rng.u8(2..5) {
            x = self.image_step(x);
        }
        let output = self.convolve(x, 1, 1);
        self.case.finish(&[output], &[])
    }

    /// Embeddings that are also the last layer's weights.
    pub fn tied_table(mut self) -> Problem {
        let (words, width) = (self.rng.u32(150..300), self.rng.u32(15..24));
        let table = self.between(DataType::Float32, &[words, width], true, [-1.0, 1.0]);
        let drawn = [self.rng.i32(0..words as i32), -1, i32::MAX];
        let bytes = drawn.iter().flat_map(|index| index.to_le_bytes()).collect();
        let tokens = self.case.leaf(webnn_core::graph::Descriptor::new(DataType::Int32, [3]), bytes, false);
        let embedded = self.call("gather", json!([table, tokens]));
        let logits = if self.rng.bool() {
            self.call("gemm", json!([embedded, table, { "bTranspose": true }]))
        } else {
            let transposed = self.call("transpose", json!([table]));
            self.call("matmul", json!([embedded, transposed]))
        };
        self.case.finish(&[logits], &[])
    }

    fn convolve(&mut self, x: Id, outputs: u32, side: u32) -> Id {
        let descriptor = self.case.descriptor(x);
        let inputs = descriptor.shape[1];
        let filter = self.weights(descriptor.data_type, &[outputs, inputs, side, side], inputs * side * side);
        let dilation = self.rng.u32(1..=2);
        let options = json!({ "padding": vec![side / 2 * dilation; 4], "dilations": [dilation, dilation] });
        self.call("conv2d", json!([x, filter, options]))
    }

    fn image_step(&mut self, x: Id) -> Id {
        let descriptor = self.case.descriptor(x);
        let (data_type, &[_, channels, height, width]) = (descriptor.data_type, &descriptor.shape[..]) else {
            unreachable!()
        };
        let (is_small, padding) = (height * width < 900, [(); 4].map(|()| self.rng.u32(0..3)));
        let mode = self.pick(&["nearest-neighbor", "linear"]);
        match self.rng.u8(..13) {
            0 => {
                let (operator, rounding) =
                    (self.pick(&["maxPool2d", "averagePool2d"]), self.pick(&["floor", "ceil"]));
                let options = json!({
                    "windowDimensions": [3, 2], "strides": [2, 2], "padding": padding, "outputShapeRounding": rounding,
                });
                let pooled = self.call(operator, json!([x, options]));
                let inner = self.convolve(pooled, channels, 3);
                let restored =
                    self.call("resample2d", json!([inner, { "mode": mode, "sizes": [height, width] }]));
                let joined = self.call("concat", json!([[restored, x], 1]));
                self.convolve(joined, CHANNELS, 1)
            }
            1 if is_small => self.call("resample2d", json!([x, { "mode": mode, "scales": [1.5, 1] }])),
            2 if is_small => {
                let taps = self.rng.u32(1..=4);
                let filter = self.weights(data_type, &[channels, CHANNELS, taps, 3], channels * 4);
                let options =
                    json!({ "strides": [2, 1], "padding": padding, "dilations": [self.rng.u32(1..=2), 1] });
                self.call("convTranspose2d", json!([x, filter, options]))
            }
            3 => {
                let mode = self.pick(&["constant", "edge", "reflection"]);
                let [before, after] = [0, 2].map(|at| [0, 0, padding[at] * 2, padding[at + 1]]);
                self.call("pad", json!([x, before, after, { "mode": mode }]))
            }
            4 => self.call("instanceNormalization", json!([x])),
            5 => {
                let mean = self.call("averagePool2d", json!([x]));
                let gate = self.call("sigmoid", json!([mean]));
                self.call("mul", json!([x, gate]))
            }
            6 if is_small => {
                let wide = self.convolve(x, 2 * CHANNELS, 1);
                let blocks = self.call("reshape", json!([wide, [1, CHANNELS, 2, height, width]]));
                let moved = self.call("transpose", json!([blocks, { "permutation": [0, 1, 3, 2, 4] }]));
                self.call("reshape", json!([moved, [1, CHANNELS, 2 * height, width]]))
            }
            7 => {
                let operator = self.pick(&["reverse", "triangular"]);
                self.call(operator, json!([x]))
            }
            8 => {
                let halves = self.call_many("split", json!([x, [5, height - 5], { "axis": 2 }]));
                self.call("concat", json!([[halves[1], halves[0]], 2]))
            }
            9 | 10 => {
                let convolved = self.convolve(x, channels, 3);
                let active = self.call("relu", json!([convolved]));
                let options = json!({ "windowDimensions": [2, 2], "strides": [2, 2] });
                let pooled = self.call("maxPool2d", json!([active, options]));
                let restored =
                    self.call("resample2d", json!([pooled, { "mode": mode, "sizes": [height, width] }]));
                let joined = self.call("concat", json!([[x, restored], 1]));
                self.convolve(joined, CHANNELS, 3)
            }
            _ => {
                let y = self.convolve(x, channels, 3);
                let y = self.call("relu", json!([y]));
                self.call("add", json!([x, y]))
            }
        }
    }
}
