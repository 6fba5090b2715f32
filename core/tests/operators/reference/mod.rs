//! A naive evaluator of networks in float64 and i128. It shares no code with the compiler.

mod contraction;
mod elementwise;
mod movement;
mod real;
mod recurrent;
mod reduction;
mod tensor;

use std::cmp::Ordering;
use std::collections::HashMap;

use movement::{Lookup, remap};
pub use real::Real;
pub use tensor::{Element, Tensor};
use tensor::{pick, place, shape_of, widen};
use webnn_core::graph::{
    Affine, Convolution, Descriptor, InputLayout, InterpolationMode, Network, Node, Operator, Value,
};

use crate::case::Problem;

/// The outputs of `problem`, in order.
pub fn evaluate(problem: &Problem) -> Vec<Tensor> {
    let network = &problem.network;
    let mut evaluation = Evaluation { network, tensors: HashMap::new() };
    for port in network.inputs() {
        let tensor = Tensor::from_bytes(network.descriptor(port.value), &problem.inputs[&port.name]);
        evaluation.tensors.insert(port.value, tensor);
    }
    for node in network.nodes() {
        for (&value, tensor) in node.outputs.iter().zip(evaluation.node(node)) {
            evaluation.tensors.insert(value, tensor.stored_as(network.descriptor(value)));
        }
    }
    network.outputs().iter().map(|port| evaluation.tensor(port.value).clone()).collect()
}

struct Evaluation<'a> {
    network: &'a Network,
    tensors: HashMap<Value, Tensor>,
}

impl Evaluation<'_> {
    fn tensor(&self, value: Value) -> &Tensor {
        &self.tensors[&value]
    }

    fn node(&self, node: &Node) -> Vec<Tensor> {
        match node.operator {
            Operator::Input => vec![],
            Operator::Gru { cell, .. } | Operator::Lstm { cell, .. } => {
                recurrent::evaluate(self, &node.operator, cell)
            }
            Operator::Split { input, axis } => {
                let (axis, mut start) = (axis as usize, 0);
                let part = |&value| {
                    let shape = shape_of(self.network.descriptor(value));
                    let part = remap(
                        self.tensor(input),
                        &shape,
                        |each, at| if each == axis { start + at } else { at },
                    );
                    start += shape[axis];
                    part
                };
                node.outputs.iter().map(part).collect()
            }
            _ => vec![self.single(&node.operator, self.network.descriptor(node.outputs[0]))],
        }
    }

    /// The elements of the result in order, though perhaps in another shape.
    fn single(&self, operator: &Operator, result: &Descriptor) -> Tensor {
        let t = |value| self.tensor(value);
        let (shape, data_type) = (&shape_of(result), result.data_type);
        let each = |f: &dyn Fn(&[usize]) -> Element| Tensor::generate(shape, f);
        let block = |value, index: &[usize]| {
            let sizes = t(value).shape.iter().zip(shape);
            t(value).at(&index
                .iter()
                .zip(sizes)
                .map(|(at, (blocks, size))| at * blocks / size)
                .collect::<Vec<_>>())
        };
        let affine = |affine: Affine| [affine.scale, affine.bias].map(|operand| operand.map(t));
        match *operator {
            Operator::Constant(ref constant) => Tensor::from_bytes(result, constant.host_bytes().unwrap()),

            Operator::Unary { op, input } => each(&|i| elementwise::unary(op, t(input).at(i))),
            Operator::Binary { op, a, b } => {
                each(&|i| elementwise::binary(op, t(a).broadcast(i), t(b).broadcast(i)))
            }
            Operator::Where { condition, true_value, false_value } => {
                each(&|i| match t(condition).broadcast(i).int() {
                    Some(0) => t(false_value).broadcast(i),
                    Some(_) => t(true_value).broadcast(i),
                    None => Element::Unknown,
                })
            }
            Operator::Cast { input } => each(&|i| elementwise::cast(t(input).at(i), data_type)),
            Operator::Clamp { input, min, max } => each(&|i| elementwise::clamp(t(input).at(i), min, max)),
            Operator::QuantizeLinear { input, scale, zero_point } => each(&|i| {
                elementwise::quantize(t(input).at(i), block(scale, i), block(zero_point, i), data_type)
            }),
            Operator::DequantizeLinear { input, scale, zero_point } => {
                each(&|i| elementwise::dequantize(t(input).at(i), block(scale, i), block(zero_point, i)))
            }

            Operator::Reshape { input } => t(input).clone(),
            Operator::Expand { input } => each(&|i| t(input).broadcast(i)),
            Operator::Tile { input } => remap(t(input), shape, |axis, at| at % t(input).shape[axis]),
            Operator::Transpose { input, ref permutation } => t(input).transposed(&widen(permutation)),
            Operator::Reverse { input, ref axes } => {
                remap(
                    t(input),
                    shape,
                    |axis, at| if axes.contains(&(axis as u32)) { shape[axis] - 1 - at } else { at },
                )
            }
            Operator::Slice { input, ref starts, ref strides } => {
                remap(t(input), shape, |axis, at| starts[axis] as usize + at * strides[axis] as usize)
            }
            Operator::Concat { ref inputs, axis } => {
                movement::concat(&inputs.iter().copied().map(t).collect::<Vec<_>>(), shape, axis as usize)
            }
            Operator::Pad { input, ref beginning, mode, value } => {
                movement::pad(t(input), shape, beginning, mode, value.into())
            }
            Operator::Triangular { input, upper, diagonal } => {
                movement::triangular(t(input), upper, diagonal)
            }
            Operator::Resample2d { input, mode, axes } => {
                let result = movement::resample(t(input), shape, mode, &widen(&axes));
                if data_type.is_float() || mode == InterpolationMode::NearestNeighbor {
                    return result;
                }
                each(&|i| elementwise::whole(result.real(i).stepwise(f64::round_ties_even)).into())
            }

            Operator::Gather { input, indices, axis } => {
                Lookup::Slices { indices: t(indices), axis: axis as usize }.gather(t(input), shape)
            }
            Operator::GatherElements { input, indices, axis } => {
                Lookup::Elements { indices: t(indices), axis: axis as usize }.gather(t(input), shape)
            }
            Operator::GatherNd { input, indices } => {
                Lookup::Nd { indices: t(indices) }.gather(t(input), shape)
            }
            Operator::ScatterElements { input, indices, updates, axis } => {
                Lookup::Elements { indices: t(indices), axis: axis as usize }.scatter(t(input), t(updates))
            }
            Operator::ScatterNd { input, indices, updates } => {
                Lookup::Nd { indices: t(indices) }.scatter(t(input), t(updates))
            }

            Operator::Reduce { op, input, ref axes } => {
                t(input).reduce(&widen(axes), |all| reduction::reduce(op, all))
            }
            Operator::ArgMin { input, axis } => {
                t(input).reduce(&[axis as usize], |all| reduction::arg_extreme(all, Ordering::Less))
            }
            Operator::ArgMax { input, axis } => {
                t(input).reduce(&[axis as usize], |all| reduction::arg_extreme(all, Ordering::Greater))
            }
            Operator::CumulativeSum { input, axis, exclusive, reversed } => {
                reduction::cumulative_sum(t(input), axis as usize, exclusive, reversed)
            }
            Operator::Pool2d { op, input, size, window, layout } => {
                in_nchw(t(input), shape, layout, |input, shape| {
                    contraction::pool(op, &input, shape, &widen(&size), window)
                })
            }

            Operator::Softmax { input, axis } => reduction::softmax(t(input), axis as usize),
            Operator::BatchNormalization { input, mean, variance, affine: operands, axis, epsilon } => {
                let axes = [axis as usize];
                let along_axis = place(&vec![1; shape.len()], &axes, &pick(shape, &axes));
                let moments =
                    [mean, variance].map(|value| Tensor { shape: along_axis.clone(), ..t(value).clone() });
                reduction::normalize(t(input), moments, epsilon, affine(operands), &axes)
            }
            Operator::InstanceNormalization { input, affine: operands, layout, epsilon } => {
                let axes = layout.axes();
                let moments = reduction::moments(t(input), &axes[2..]);
                reduction::normalize(t(input), moments, epsilon, affine(operands), &axes[1..2])
            }
            Operator::LayerNormalization { input, affine: operands, ref axes, epsilon } => {
                let axes = widen(axes);
                reduction::normalize(
                    t(input),
                    reduction::moments(t(input), &axes),
                    epsilon,
                    affine(operands),
                    &axes,
                )
            }

            Operator::Matmul { a, b } => contraction::matmul(t(a), t(b), shape),
            Operator::Gemm { a, b, c, alpha, beta, a_transpose, b_transpose } => {
                let [a, b] = [(a, a_transpose), (b, b_transpose)]
                    .map(|(value, transpose)| t(value).transposed(if transpose { &[1, 0] } else { &[0, 1] }));
                let product = contraction::matmul(&a, &b, shape);
                each(&|i| {
                    let c = c.map(|c| Real::exact(beta) * t(c).broadcast(i).real());
                    Real::sum([Real::exact(alpha) * product.real(i)].into_iter().chain(c)).into()
                })
            }
            Operator::Conv2d(ref conv) => self.convolution(conv, conv.filter_layout.axes(), false, shape),
            Operator::ConvTranspose2d(ref conv) => {
                self.convolution(conv, conv.filter_layout.axes(), true, shape)
            }

            Operator::Input | Operator::Split { .. } | Operator::Gru { .. } | Operator::Lstm { .. } => {
                unreachable!()
            }
        }
    }

    fn convolution<L>(
        &self,
        conv: &Convolution<L>,
        filter_axes: [usize; 4],
        transposed: bool,
        shape: &[usize],
    ) -> Tensor {
        let (filter, bias) =
            (self.tensor(conv.filter).transposed(&filter_axes), conv.bias.map(|bias| self.tensor(bias)));
        let (window, groups) = (conv.window, conv.groups as usize);
        in_nchw(self.tensor(conv.input), shape, conv.input_layout, |input, shape| {
            contraction::Convolution { input, filter, bias, window, groups, transposed }.evaluate(shape)
        })
    }
}

/// Applies `f`, which takes and gives `nchw` images, to images in `layout`.
fn in_nchw(
    input: &Tensor,
    shape: &[usize],
    layout: InputLayout,
    f: impl FnOnce(Tensor, &[usize]) -> Tensor,
) -> Tensor {
    let axes = layout.axes();
    let result = f(input.transposed(&axes), &pick(shape, &axes));
    Tensor::generate(shape, |index| result.at(&pick(index, &axes)))
}
