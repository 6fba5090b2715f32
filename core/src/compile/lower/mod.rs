//! Lowers operations to primitives. Algorithms and weight layouts are chosen here, because they decide which
//! primitives there are. Schedules are chosen later.
//!
//! Every node comes after its operands. Lowering may leave nodes that nothing reads, and fusion ignores them.

mod attention;
mod contraction;
mod convolution;
mod elementwise;
mod indexing;
mod movement;
mod nodes;
mod normalization;
mod packing;
mod pooling;
mod ports;
mod quantization;
mod recurrent;
mod reduction;
mod resample;
mod sizes;
mod views;
mod winograd;

use hashbrown::HashTable;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Choices;
use super::rewrite::{Operation, OperationCall, Resample, Rewritten};
use crate::graph::dynamic::{Extension, Sizes};
use crate::graph::{Constant, DataType, Operator, Value};
use crate::kernel::Traits;
use crate::kernel::primitive::{Fold, Func, NodeId, Norm, Primitive, PrimitiveGraph};

/// The longest chain of views that a kernel looks through.
const MAX_VIEW_DEPTH: u32 = 16;

#[derive(Default)]
pub(super) struct Lowered {
    pub graph: PrimitiveGraph,
    pub facts: Vec<Facts>,
    pub constants: FxHashMap<u64, Constant>,
    pub inputs: Vec<NodeId>,
    /// The node of each output. They are distinct, and none is an input or a constant.
    pub outputs: Vec<NodeId>,
    pub states: Vec<StatePair>,
}

/// What is known of a node beyond its definition.
#[derive(Clone, Copy, Debug)]
pub(super) struct Facts {
    /// The index of the call that the node was lowered from.
    pub origin: usize,
    /// The total bytes of the constants that the node is computed from. `None` if it depends on an input.
    pub footprint: Option<u64>,
    /// The length of the longest chain of views that ends in this node. `map_depth` is the same for
    /// element-wise nodes, not counting the views between them.
    view_depth: u32,
    pub map_depth: u32,
}

/// An output that updates an input.
#[derive(Clone, Copy, Debug)]
pub(super) struct StatePair {
    pub input: usize,
    pub output: usize,
    /// The node that copies the output over the input, after all other steps.
    pub commit: NodeId,
}

impl Lowered {
    pub fn is_constant(&self, id: NodeId) -> bool {
        self.facts[id.index()].footprint.is_some()
    }

    /// Whether a constant should be recomputed where it is read rather than stored. That holds if it is
    /// larger than its sources, as dequantised weights are, or if its sources are tiny.
    pub fn is_derived(&self, id: NodeId) -> bool {
        let bytes = self.graph[id].bytes();
        self.facts[id.index()]
            .footprint
            .is_some_and(|footprint| footprint <= 16 || bytes > footprint.max(16 << 10))
    }
}

struct Lowering<'a> {
    network: &'a Rewritten<'a>,
    traits: &'a Traits,
    out: Lowered,
    /// Finds an existing node that equals a new one. It stores only ids, because nodes are too large to keep
    /// twice.
    known: HashTable<NodeId>,
    /// The node of each value of the network.
    values: Vec<Option<NodeId>>,
    /// The nodes that gathers read.
    tables: FxHashSet<NodeId>,
    /// The index of the call that is being lowered.
    origin: usize,
    /// The index of the first node of the band that is being lowered. Earlier nodes are not reused, unless
    /// they are constant, because that would keep them in memory across bands.
    band_start: usize,
    exact_receptive_fields: bool,
    /// The sizes at dispatch of each node whose sizes vary.
    real: FxHashMap<NodeId, Sizes>,
    /// For each output whose sizes vary, and each band of such an output, the sizes of the caller's tensor.
    packed: FxHashMap<Value, Sizes>,
    /// For each output whose sizes vary, the node that represents the caller's tensor.
    written: FxHashMap<Value, NodeId>,
}

pub(super) fn lower(network: &Rewritten, traits: &Traits, choices: &Choices) -> Lowered {
    let mut lowering = Lowering {
        network,
        traits,
        out: Lowered::default(),
        known: HashTable::new(),
        values: vec![None; network.value_count()],
        tables: FxHashSet::default(),
        origin: 0,
        band_start: 0,
        exact_receptive_fields: choices.exact_receptive_fields,
        real: FxHashMap::default(),
        packed: FxHashMap::default(),
        written: FxHashMap::default(),
    };
    lowering.add_inputs();
    let gathered = packing::gathered(network);
    for (index, call) in network.calls.iter().enumerate() {
        lowering.origin = index;
        for (id, &value) in lowering.call(call).into_iter().zip(&call.outputs) {
            let mut id = lowering.retype(id, network.stored_type(value));
            if !matches!(call.operation, Operation::Place { .. }) {
                id = lowering.with_real_sizes(id, value);
                if let Some(sizes) = lowering.packed.get(&value).cloned() {
                    id = lowering.write_output(value, id, &sizes);
                    id = lowering.with_real_sizes(id, value);
                }
            }
            debug_assert_eq!(lowering.shape(id)[..], network.descriptor(value).shape, "{:?}", call.operation);
            if lowering.out.facts[id.index()].view_depth > MAX_VIEW_DEPTH {
                id = lowering.pin(id);
            }
            lowering.values[value.index()] = Some(id);
            if gathered.contains(&value) {
                lowering.tables.insert(id);
            }
        }
    }
    lowering.add_outputs();
    if !lowering.real.is_empty() {
        super::demand::mark(&mut lowering.out, &lowering.real);
    }
    lowering.out
}

impl Lowering<'_> {
    fn id(&self, value: Value) -> NodeId {
        self.values[value.index()].expect("operands come before their readers")
    }

    /// Whether the call that is being lowered multiplies in float16, although its operands are float32.
    fn rounds_factors(&self) -> bool {
        self.network.calls[self.origin].rounds_factors
    }

    /// The node of an operand of a product, rounded to float16 if the call asks for that.
    fn factor(&mut self, value: Value) -> NodeId {
        self.rounded(self.id(value))
    }

    fn rounded(&mut self, id: NodeId) -> NodeId {
        match self.data_type(id) {
            DataType::Float32 if self.rounds_factors() => {
                self.node(Primitive::Map(Func::Identity), &[id], DataType::Float16, &self.shape(id))
            }
            _ => id,
        }
    }

    fn call(&mut self, OperationCall { operation, outputs, .. }: &OperationCall) -> Vec<NodeId> {
        let result = self.network.descriptor(outputs[0]);
        vec![match operation {
            Operation::Operator(operator) => return self.operator(operator, outputs),
            Operation::Extension(extension, operator) => match (extension, operator) {
                (Extension::Range { start, step }, _) => self.range(start, *step, &result.shape),
                (Extension::Starts(starts), Operator::Slice { input, strides, .. }) => {
                    self.shifted_slice(self.id(*input), starts, strides, &result.shape)
                }
                _ => self.repack(operator.operands()[0], outputs[0]),
            },
            Operation::Normalize { norm, input, axes: list } => self.normalize(*norm, *input, &axes(list)),
            Operation::Convolution(fused) => self.fused_convolution(fused, &result.shape),
            Operation::Resample(resample) => self.resample(resample, &result.shape),
            Operation::Attention(attention) => self.attention(attention, &result.shape),
            Operation::IntegerProduct(product) => self.integer_product(product, result),
            Operation::Place { band, starts, target } => {
                self.place(self.id(*band), starts, target, outputs[0])
            }
            Operation::Assemble(writes) => {
                let writes = writes.iter().map(|&write| self.id(write)).collect();
                self.assemble_writes(writes)
            }
            &Operation::EndOfRange { input, greatest } => self.end_of_range(input, greatest, &result.shape),
        }]
    }

    fn operator(&mut self, operator: &Operator, outputs: &[Value]) -> Vec<NodeId> {
        let result = self.network.descriptor(outputs[0]);
        let (data_type, shape) = (self.network.stored_type(outputs[0]), &result.shape[..]);
        let lengths = &operator.operands().first().map(|&input| self.lengths(input)).unwrap_or_default();
        let id = match *operator {
            Operator::Input => self.id(outputs[0]),
            Operator::Constant(ref constant) => self.constant(constant, result),

            Operator::Unary { op, input } => self.unary(op, self.id(input)),
            Operator::Binary { op, a, b } => self.binary(op, self.id(a), self.id(b)),
            Operator::Where { condition, true_value, false_value } => {
                self.map(Func::Select, [condition, true_value, false_value].map(|value| self.id(value)))
            }
            Operator::Cast { input } => self.cast(self.id(input), result.data_type),
            Operator::Clamp { input, min, max } => self.clamp(self.id(input), min, max),
            Operator::QuantizeLinear { input, scale, zero_point } => {
                self.quantize(self.id(input), self.id(scale), self.id(zero_point))
            }
            Operator::DequantizeLinear { input, scale, zero_point } => {
                self.dequantize(self.id(input), self.id(scale), self.id(zero_point))
            }

            Operator::Reshape { input } => self.reshape(self.id(input), shape),
            Operator::Expand { input } => self.broadcast(self.id(input), shape),
            Operator::Tile { input } => self.tile(self.id(input), lengths, shape),
            Operator::Transpose { input, ref permutation } => {
                self.permute(self.id(input), &axes(permutation))
            }
            Operator::Reverse { input, axes: ref list } => self.reverse(self.id(input), lengths, &axes(list)),
            Operator::Slice { input, ref starts, ref strides } => {
                self.slice(self.id(input), starts, strides, shape)
            }
            Operator::Split { input, axis } => {
                return self.split(self.id(input), axis as usize, outputs);
            }
            Operator::Concat { ref inputs, axis } => {
                let pieces: Vec<NodeId> =
                    inputs.iter().map(|&value| self.retype(self.id(value), data_type)).collect();
                let length = |&value: &Value| self.network.sizes_or_shape(value).swap_remove(axis as usize);
                self.concat_real(&pieces, axis as usize, &Vec::from_iter(inputs.iter().map(length)))
            }
            Operator::Pad { input, ref beginning, mode, value } => {
                self.pad(self.id(input), lengths, beginning, mode, value, shape)
            }
            Operator::Triangular { input, upper, diagonal } => {
                self.triangular(self.id(input), upper, diagonal)
            }
            Operator::Resample2d { input, mode, axes } => {
                self.resample(&Resample::whole(self.network, input, outputs[0], mode, axes), shape)
            }

            Operator::Gather { input, indices, axis } => {
                let indices = self.resolved(self.id(indices), lengths.of(axis as usize));
                self.gather(self.id(input), indices, axis as usize)
            }
            Operator::GatherElements { input, indices, axis } => {
                let indices = self.resolved(self.id(indices), lengths.of(axis as usize));
                self.gather_elements(self.id(input), indices, axis as usize)
            }
            Operator::GatherNd { input, indices } => {
                self.gather_nd(self.id(input), lengths, self.id(indices), shape)
            }
            Operator::ScatterElements { input, indices, updates, axis } => {
                let indices = self.resolved(self.id(indices), lengths.of(axis as usize));
                self.scatter_elements(self.id(input), indices, updates, axis as usize)
            }
            Operator::ScatterNd { input, indices, updates } => {
                self.scatter_nd(self.id(input), lengths, self.id(indices), updates)
            }

            Operator::Reduce { op, input, axes: ref list } => {
                let reduced = self.reduce(op, self.id(input), lengths, &axes(list));
                self.reshape(reduced, shape)
            }
            Operator::ArgMin { input, axis } => {
                self.arg(Fold::Min, self.id(input), lengths, axis as usize, result)
            }
            Operator::ArgMax { input, axis } => {
                self.arg(Fold::Max, self.id(input), lengths, axis as usize, result)
            }
            Operator::CumulativeSum { input, axis, exclusive, reversed } => {
                self.cumulative_sum(self.id(input), lengths, axis as usize, exclusive, reversed)
            }
            Operator::Pool2d { op, input, size, window, layout } => {
                self.pool(op, input, size, window, layout, outputs[0])
            }

            Operator::Softmax { input, axis } => self.normalize(Norm::Softmax, input, &[axis as usize]),
            Operator::BatchNormalization { input, mean, variance, affine, axis, epsilon } => {
                self.batch_normalization(input, [mean, variance], affine, axis as usize, epsilon)
            }
            Operator::InstanceNormalization { input, affine, layout, epsilon } => {
                let [_, channels, height, width] = layout.axes();
                self.standardize(input, &[height, width], epsilon, affine, &[channels])
            }
            Operator::LayerNormalization { input, affine, axes: ref list, epsilon } => {
                self.standardize(input, &axes(list), epsilon, affine, &axes(list))
            }

            Operator::Matmul { a, b } => {
                let [own, other] = [a, b].map(|value| self.network.descriptor(value).rank());
                let ([a, b], depth) = self.factors_along([(a, own - 1), (b, other - 2)]);
                self.with_loop_length(depth, |this| this.matmul(a, b, shape))
            }
            Operator::Gemm { a, b, c, alpha, beta, a_transpose, b_transpose } => {
                let c = c.map(|c| (self.id(c), beta));
                let ([a, b], depth) =
                    self.factors_along([(a, usize::from(!a_transpose)), (b, b_transpose.into())]);
                self.with_loop_length(depth, |this| this.gemm([(a, a_transpose), (b, b_transpose)], alpha, c))
            }
            Operator::Conv2d(ref convolution) => {
                let convolution = self.convolution(convolution, convolution.filter_layout.axes(), shape);
                self.convolve(convolution)
            }
            Operator::ConvTranspose2d(ref convolution) => {
                let convolution = self.convolution(convolution, convolution.filter_layout.axes(), shape);
                self.convolve_transposed(convolution)
            }

            Operator::Gru { ref cell, reset_after, layout, activations } => {
                return self.gru(cell, reset_after, layout, activations);
            }
            Operator::Lstm { ref cell, cell_state, peephole_weight, layout, activations } => {
                return self.lstm(cell, cell_state, peephole_weight, layout, activations);
            }
        };
        vec![id]
    }
}

fn axes(list: &[u32]) -> Vec<usize> {
    list.iter().map(|&axis| axis as usize).collect()
}
