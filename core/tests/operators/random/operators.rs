//! Random arguments for each operator.

use serde_json::{Value as Json, json};
use webnn_core::graph::{DataType, Descriptor, MAX_RANK, Number, Signature};

use super::{Random, number};
use crate::case::Id;

impl Random {
    /// Applies `operator` to `x`, which is within its limits, with random options and other operands.
    pub(super) fn apply(&mut self, operator: &str, x: Id) -> Vec<Id> {
        let Descriptor { data_type, shape } = self.case.descriptor(x);
        let (rank, signature) = (shape.len(), Signature::of(operator).unwrap());
        let axis = self.rng.usize(..rank.max(1));
        let flag = self.rng.bool();
        let [alpha, beta] =
            [(); 2].map(|()| self.pick(&[None, Some(0.0), Some(1.0), Some(-0.75), Some(1.3)]));
        let epsilon = self.pick(&[None, Some(0.01), Some(1.0)]);
        let arguments = match operator {
            "log" | "sqrt" | "reduceLogSum" => {
                let x = self.call("abs", json!([x]));
                if operator == "reduceLogSum" { json!([x, { "axes": self.axes(rank) }]) } else { json!([x]) }
            }
            "elu" | "leakyRelu" => json!([x, { "alpha": alpha }]),
            "hardSigmoid" | "linear" => json!([x, { "alpha": alpha, "beta": beta }]),
            "cast" => json!([x, self.data_type(signature.outputs[0].data_types).name()]),
            "clamp" => {
                let mut bounds = [(); 2].map(|()| number(&mut self.rng, data_type, flag));
                bounds.sort_by(|&a, &b| exact(a).partial_cmp(&exact(b)).unwrap());
                let [min, max] = bounds.map(|bound| self.chance(0.8).then(|| number_json(bound)));
                json!([x, { "minValue": min, "maxValue": max }])
            }
            "pow" if data_type.is_float() && flag => {
                let shape = if self.rng.bool() { &shape[..] } else { &[] };
                let constant = self.rng.bool();
                json!([x, self.leaf_of(data_type, shape, constant, |rng| Number::Int(rng.i64(-3..=4)))])
            }
            "pow" if data_type.is_float() => {
                json!([self.call("abs", json!([x])), self.partner(data_type, &shape)])
            }
            "where" => {
                let [condition, other] =
                    [DataType::Uint8, data_type].map(|each| self.broadcast_operand(each, &shape));
                if flag { json!([condition, x, other]) } else { json!([condition, other, x]) }
            }
            "quantizeLinear" | "dequantizeLinear" => {
                let blocks: Vec<_> =
                    shape.iter().map(|&size| if self.rng.bool() { 1 } else { self.divisor(size) }).collect();
                let other = self.data_type(signature.outputs[0].data_types);
                let [float, integer] =
                    if data_type.is_float() { [data_type, other] } else { [other, data_type] };
                json!([x, self.between(float, &blocks, flag, [0.02, 0.6]), self.operand(integer, &blocks)])
            }

            "reshape" | "expand" | "tile" | "transpose" | "reverse" | "slice" | "split" | "concat"
            | "pad" | "triangular" => self.movement(operator, x, axis),
            "gather" | "gatherElements" | "gatherND" | "scatterElements" | "scatterND" => {
                self.indexing(operator, x, axis)
            }

            "argMin" | "argMax" => {
                json!([x, axis, { "keepDimensions": flag, "outputDataType": self.pick(&["int32", "int64"]) }])
            }
            "cumulativeSum" => json!([x, axis, { "exclusive": flag, "reversed": self.rng.bool() }]),
            _ if operator.starts_with("reduce") => {
                json!([x, { "axes": self.chance(0.85).then(|| self.axes(rank)), "keepDimensions": flag }])
            }
            "softmax" => json!([x, axis]),
            "batchNormalization" => {
                let sizes = [shape[axis]];
                let (mean, variance) =
                    (self.operand(data_type, &sizes), self.between(data_type, &sizes, flag, [0.1, 3.0]));
                let [scale, bias] = [(); 2].map(|()| self.optional(data_type, &sizes));
                json!([x, mean, variance, { "scale": scale, "bias": bias, "axis": axis, "epsilon": epsilon }])
            }
            "instanceNormalization" => {
                let (layout, channels) = if flag { ("nchw", shape[1]) } else { ("nhwc", shape[3]) };
                let [scale, bias] = [(); 2].map(|()| self.optional(data_type, &[channels]));
                json!([x, { "scale": scale, "bias": bias, "layout": layout, "epsilon": epsilon }])
            }
            "layerNormalization" => {
                let axes = self.chance(0.8).then(|| self.axes(rank));
                let sizes: Vec<_> =
                    axes.clone().unwrap_or((1..rank).collect()).iter().map(|&axis| shape[axis]).collect();
                let [scale, bias] = [(); 2].map(|()| self.optional(data_type, &sizes));
                json!([x, { "scale": scale, "bias": bias, "axes": axes, "epsilon": epsilon }])
            }

            "matmul" => {
                let (batch, &[rows, columns]) = shape.split_last_chunk().unwrap();
                let mut other = self.partner_shape(batch);
                other.drain(..other.len().saturating_sub(MAX_RANK - 2));
                other.extend(if flag { [columns, self.size()] } else { [self.size(), rows] });
                let other = self.operand(data_type, &other);
                if flag { json!([x, other]) } else { json!([other, x]) }
            }
            "gemm" => {
                let (rows, depth) = (shape[usize::from(flag)], shape[usize::from(!flag)]);
                let (columns, b_transpose) = (self.size(), self.rng.bool());
                let b =
                    self.operand(data_type, &if b_transpose { [columns, depth] } else { [depth, columns] });
                let c = self.chance(0.7).then(|| self.broadcast_operand(data_type, &[rows, columns]));
                json!([x, b, { "c": c, "alpha": alpha, "beta": beta, "aTranspose": flag, "bTranspose": b_transpose }])
            }
            "conv2d" | "convTranspose2d" => self.convolution(x, operator == "convTranspose2d", flag),
            "averagePool2d" | "l2Pool2d" | "maxPool2d" => self.pooling(x, flag),
            "resample2d" => self.resampling(x),
            "gru" | "gruCell" | "lstm" | "lstmCell" => self.recurrent(operator, x),

            _ if signature.inputs.len() == 2 => {
                let other = self.partner(data_type, &shape);
                if flag { json!([x, other]) } else { json!([other, x]) }
            }
            _ => json!([x]),
        };
        self.call_many(operator, arguments)
    }

    /// A shape that broadcasts together with `shape`, and may make it grow.
    fn partner_shape(&mut self, shape: &[u32]) -> Vec<u32> {
        let kept = &shape[self.rng.usize(..=shape.len())..];
        let vary = |&size: &u32| if size == 1 { self.rng.u32(1..=2) } else { self.pick(&[1, size, size]) };
        let mut partner: Vec<_> = kept.iter().map(vary).collect();
        if kept.len() == shape.len() && shape.len() < MAX_RANK && self.chance(0.3) {
            partner.insert(0, self.rng.u32(1..=3));
        }
        partner
    }

    fn partner(&mut self, data_type: DataType, shape: &[u32]) -> Id {
        let shape = if self.chance(0.4) { shape.to_vec() } else { self.partner_shape(shape) };
        self.operand(data_type, &shape)
    }

    fn movement(&mut self, operator: &str, x: Id, axis: usize) -> Json {
        let Descriptor { data_type, mut shape } = self.case.descriptor(x);
        let (rank, count) = (shape.len(), shape.iter().product());
        // About two axes grow, whatever the rank.
        let growth =
            |this: &mut Self| if this.rng.usize(..rank.max(2)) < 2 { this.rng.u32(0..=2) } else { 0 };
        match operator {
            "reshape" => {
                let most = self.pick(&[4, MAX_RANK]);
                let rank = self.rng.usize(usize::from(count > 1)..=most);
                json!([x, self.factors(count, rank)])
            }
            "expand" => {
                shape.splice(..0, vec![1; self.rng.usize(..=(MAX_RANK - rank).min(2))]);
                json!([
                    x,
                    shape
                        .iter()
                        .map(|&size| if size == 1 { 1 + growth(self) } else { size })
                        .collect::<Vec<_>>()
                ])
            }
            "tile" => json!([x, shape.iter().map(|_| 1 + growth(self)).collect::<Vec<_>>()]),
            "transpose" => json!([x, { "permutation": self.chance(0.9).then(|| self.permutation(rank)) }]),
            "reverse" => json!([x, { "axes": self.chance(0.8).then(|| self.axes(rank)) }]),
            "slice" => {
                let starts: Vec<_> = shape.iter().map(|&size| self.rng.u32(..=size / 2)).collect();
                let size =
                    |(size, start): (&u32, &u32)| self.rng.u32((size - start).div_ceil(2)..=size - start);
                let sizes: Vec<_> = shape.iter().zip(&starts).map(size).collect();
                let strides =
                    self.rng.bool().then(|| shape.iter().map(|_| 1 + growth(self)).collect::<Vec<_>>());
                json!([x, starts, sizes, { "strides": strides }])
            }
            "split" => {
                let (mut sizes, mut rest) = (Vec::new(), shape[axis]);
                while rest > 0 {
                    sizes.push(self.rng.u32(1..=rest));
                    rest -= sizes[sizes.len() - 1];
                }
                let count = self.divisor(shape[axis]);
                json!([x, if count <= 5 && self.rng.bool() { json!(count) } else { json!(sizes) }, { "axis": axis }])
            }
            "concat" => {
                let mut inputs = vec![x];
                for _ in 0..self.pick(&[0, 1, 1, 1, 2, 3, 9]) {
                    shape[axis] = self.pick(&[shape[axis].min(9), 1, 2, 3]);
                    inputs.push(self.operand(data_type, &shape));
                }
                self.rng.shuffle(&mut inputs);
                json!([inputs, axis])
            }
            "pad" => {
                let mode = self.pick(&["constant", "edge", "reflection"]);
                let limit = |size: u32| if mode == "reflection" { size - 1 } else { u32::MAX };
                let [before, after] = [(); 2]
                    .map(|()| shape.iter().map(|&size| growth(self).min(limit(size))).collect::<Vec<_>>());
                let value = self.rng.bool().then(|| number_json(number(&mut self.rng, data_type, false)));
                json!([x, before, after, { "mode": mode, "value": value }])
            }
            _ => {
                let diagonal = self.pick(&[0, 0, 1, -1, 2, -3, 7, i32::MIN, i32::MAX]);
                json!([x, { "upper": self.rng.bool(), "diagonal": diagonal }])
            }
        }
    }

    fn indexing(&mut self, operator: &str, x: Id, axis: usize) -> Json {
        let Descriptor { data_type, shape } = self.case.descriptor(x);
        let options = json!({ "axis": axis });
        if operator.ends_with("Elements") {
            let mut sizes = shape.clone();
            sizes[axis] =
                self.rng.u32(1..=if operator == "gatherElements" { 6 } else { shape[axis].div_ceil(2) });
            let indices = self.indices(&sizes, &[shape[axis]]);
            return match operator {
                "gatherElements" => json!([x, indices, options]),
                _ => json!([x, indices, self.operand(data_type, &sizes), options]),
            };
        }
        let coordinates = if operator == "gather" { 1 } else { axis + 1 };
        let outer_rank = self.rng.usize(..=(MAX_RANK - shape.len() + coordinates).min(2));
        let outer: Vec<_> = (0..outer_rank).map(|_| self.rng.u32(1..=3)).collect();
        if operator == "gather" {
            return json!([x, self.indices(&outer, &[shape[axis]]), options]);
        }
        let indices = self.indices(&[&outer[..], &[coordinates as u32]].concat(), &shape[..coordinates]);
        match operator {
            "gatherND" => json!([x, indices]),
            _ => json!([x, indices, self.operand(data_type, &[&outer, &shape[coordinates..]].concat())]),
        }
    }

    /// Indices into axes of `sizes` in turn. A few are negative or far out of range.
    fn indices(&mut self, shape: &[u32], sizes: &[u32]) -> Id {
        let data_type = self.pick(&[DataType::Int32, DataType::Uint32, DataType::Int64]);
        let (constant, mut sizes) = (self.rng.bool(), sizes.iter().map(|&size| i64::from(size)).cycle());
        self.leaf_of(data_type, shape, constant, |rng| match (rng.u8(..10), sizes.next().unwrap()) {
            (0, _) => number(rng, data_type, false),
            (1 | 2, size) => Number::Int(rng.i64(-size - 1..=size)),
            (_, size) => Number::Int(rng.i64(0..size)),
        })
    }

    fn recurrent(&mut self, operator: &str, x: Id) -> Json {
        let Descriptor { data_type, mut shape } = self.case.descriptor(x);
        let (lstm, cell) = (operator.starts_with("lstm"), operator.ends_with("Cell"));
        let mut x = x;
        if !cell && shape[0] > 4 {
            shape[0] = 4;
            x = self.call("slice", json!([x, [0, 0, 0], shape]));
        }
        let (&[batch, features], size) = (shape.last_chunk().unwrap(), self.size());
        let direction = self.pick(&["forward", "backward", "both"]);
        let directions = if cell { vec![] } else { vec![1 + u32::from(direction == "both")] };
        let with = |shape: &[u32]| [&directions, shape].concat();
        let rows = (3 + u32::from(lstm)) * size;
        let [weight, recurrent_weight] =
            [features, size].map(|columns| self.weights(data_type, &with(&[rows, columns]), columns));
        let [bias, recurrent_bias] = [(); 2].map(|()| self.optional(data_type, &with(&[rows])));
        let activation = |_| self.pick(&["relu", "sigmoid", "tanh"]);
        let activations: Vec<_> = (0..2 + usize::from(lstm)).map(activation).collect();
        let activations = self.rng.bool().then_some(activations);
        let mut options =
            json!({ "bias": bias, "recurrentBias": recurrent_bias, "activations": activations });
        if lstm {
            options["peepholeWeight"] = json!(self.optional(data_type, &with(&[3 * size])));
            options["layout"] = json!(self.pick(&["iofg", "ifgo"]));
        } else {
            options["resetAfter"] = json!(self.rng.bool());
            options["layout"] = json!(self.pick(&["zrn", "rzn"]));
        }
        let mut arguments = vec![json!(x), json!(weight), json!(recurrent_weight)];
        for state in &["initialHiddenState", "initialCellState"][..1 + usize::from(lstm)] {
            if cell {
                arguments.push(json!(self.operand(data_type, &[batch, size])));
            } else {
                options[state] = json!(self.optional(data_type, &with(&[batch, size])));
            }
        }
        if !cell {
            options["direction"] = json!(direction);
            options["returnSequence"] = json!(self.rng.bool());
            arguments.push(json!(shape[0]));
        }
        arguments.extend([json!(size), options]);
        arguments.into()
    }

    /// Weights that keep a sum of `terms` products near 1. Most are constant.
    pub(super) fn weights(&mut self, data_type: DataType, shape: &[u32], terms: u32) -> Id {
        let (constant, limit) = (self.chance(0.7), f64::from(terms).sqrt().recip());
        self.between(data_type, shape, constant, [-limit, limit])
    }
}

/// Orders numbers of one data type without rounding them.
fn exact(number: Number) -> (i128, f64) {
    match number {
        Number::Float(value) => (0, value),
        Number::Int(value) => (value.into(), 0.0),
        Number::Uint(value) => (value.into(), 0.0),
    }
}

fn number_json(number: Number) -> Json {
    if let Number::Float(value) = number { json!(value) } else { json!({ "bigint": number.to_string() }) }
}
