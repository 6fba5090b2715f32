//! Joins *sibling* products, which share their first operand, into one product with all their columns. A
//! transformer's queries, keys and values are an example. The joined product has more workgroups to fill the
//! device, and takes one dispatch.
//!
//! The biases and scales that follow the products are joined too, so that they stay in the epilogue. Each
//! sibling then becomes a slice. A join that fails midway leaves only calls that nothing reads.

use std::collections::BTreeMap;

use super::{IntegerFactor, IntegerProduct, Operation, Rewritten};
use crate::graph::{BinaryOp, Constant, DataType, Descriptor, Number, Operator, Value};

/// A product with the element-wise steps that follow it.
struct Sibling {
    product: Value,
    steps: Vec<EpilogueStep>,
    /// The result of the last step.
    result: Value,
    origins: Vec<u32>,
}

#[derive(Clone, Copy)]
enum EpilogueStep {
    Cast(DataType),
    /// A binary operator whose other operand has one element per column, or is a scalar.
    Binary(BinaryOp, Value),
}

impl EpilogueStep {
    fn is_like(self, other: Self) -> bool {
        match (self, other) {
            (Self::Cast(own), Self::Cast(other)) => own == other,
            (Self::Binary(own, _), Self::Binary(other, _)) => own == other,
            _ => false,
        }
    }
}

pub(super) fn join(graph: &mut Rewritten) {
    let mut readers = vec![Vec::new(); graph.value_count()];
    let mut families = BTreeMap::<Value, Vec<Value>>::new();
    for (index, call) in graph.calls.iter().enumerate() {
        call.operation.operands().iter().for_each(|operand| readers[operand.index()].push(index));
        let (shared, weights) = match &call.operation {
            Operation::IntegerProduct(product) => (product.rows.values, product.columns.values),
            operation => match operation.as_operator() {
                Some(&(Operator::Matmul { a, b } | Operator::Gemm { a, b, .. })) => (a, b),
                _ => continue,
            },
        };
        if !graph.is_constant(shared) && graph.is_constant(weights) && graph.descriptor(weights).rank() == 2 {
            families.entry(shared).or_default().push(call.outputs[0]);
        }
    }
    for products in families.into_values().filter(|products| products.len() > 1) {
        let siblings: Vec<Sibling> =
            products.into_iter().filter_map(|product| follow(graph, &readers, product)).collect();
        let Some(joined) =
            (siblings.len() > 1).then(|| Joiner::new(graph, &siblings).join(&siblings)).flatten()
        else {
            continue;
        };
        let rank = graph.descriptor(joined).rank();
        let mut starts = vec![0; rank];
        for Sibling { result, .. } in siblings {
            let (producer, width) = (graph.producer(result), graph.descriptor(result).shape[rank - 1]);
            let slice = Operator::Slice { input: joined, starts: starts.clone(), strides: vec![1; rank] };
            graph.calls[producer].operation = slice.into();
            graph.calls[producer].origins.clear();
            starts[rank - 1] += width;
        }
    }
}

/// Collects the element-wise steps after `product`. Returns `None` if a join would push work that is now in
/// its epilogue into an extra kernel.
fn follow(graph: &Rewritten, readers: &[Vec<usize>], product: Value) -> Option<Sibling> {
    let origins = graph.calls[graph.producer(product)].origins.to_vec();
    let mut sibling = Sibling { product, steps: Vec::new(), result: product, origins };
    while let (&[reader], 1) = (&readers[sibling.result.index()][..], graph.readers(sibling.result)) {
        let (call, own) = (&graph.calls[reader], sibling.result);
        let result = graph.descriptor(call.outputs[0]);
        let step = match call.operation.as_operator() {
            Some(Operator::Cast { .. }) => EpilogueStep::Cast(result.data_type),
            Some(&Operator::Binary { op: op @ (BinaryOp::Add | BinaryOp::Mul), a, b }) if b == own => {
                EpilogueStep::Binary(op, a)
            }
            Some(&Operator::Binary {
                op: op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div),
                a,
                b,
            }) if a == own => EpilogueStep::Binary(op, b),
            _ => break,
        };
        if matches!(step, EpilogueStep::Binary(_, operand) if !is_per_column(graph, operand))
            || result.shape != graph.descriptor(own).shape
        {
            return None;
        }
        sibling.steps.push(step);
        sibling.origins.extend(&call.origins);
        sibling.result = call.outputs[0];
    }
    let takes_a_view = |&reader: &usize| match &graph.calls[reader].operation {
        Operation::Attention(_) => true,
        operation => matches!(
            operation.as_operator(),
            Some(
                Operator::Reshape { .. }
                    | Operator::Transpose { .. }
                    | Operator::Slice { .. }
                    | Operator::Split { .. }
                    | Operator::Matmul { .. }
            )
        ),
    };
    let own = &readers[sibling.result.index()];
    (own.len() == graph.readers(sibling.result) as usize && own.iter().all(takes_a_view)).then_some(sibling)
}

fn is_per_column(graph: &Rewritten, value: Value) -> bool {
    graph.descriptor(value).shape.iter().rev().skip(1).all(|&size| size == 1)
}

/// Adds the calls of a joined product.
struct Joiner<'g, 'a> {
    graph: &'g mut Rewritten<'a>,
    /// The number of columns of each sibling.
    widths: Vec<u32>,
}

impl<'g, 'a> Joiner<'g, 'a> {
    fn new(graph: &'g mut Rewritten<'a>, siblings: &[Sibling]) -> Self {
        let width = |sibling: &Sibling| graph.descriptor(sibling.result).shape.last().copied().unwrap_or(1);
        Self { widths: siblings.iter().map(width).collect(), graph }
    }

    fn join(mut self, siblings: &[Sibling]) -> Option<Value> {
        let products: Vec<Value> = siblings.iter().map(|sibling| sibling.product).collect();
        let operation = self.product(&products)?;
        let mut descriptor = self.widened(&products, self.graph.descriptor(products[0]).rank() - 1)?;
        let mut joined = self.graph.add(operation, descriptor.clone());
        let producer = self.graph.producer(joined);
        self.graph.calls[producer].origins =
            siblings.iter().flat_map(|sibling| sibling.origins.iter().copied()).collect();

        // The longest list of steps is applied to all siblings. One that lacks a step gets the identity
        // operand for it.
        let longest = &siblings.iter().max_by_key(|sibling| sibling.steps.len())?.steps;
        let mut remaining: Vec<_> = siblings.iter().map(|sibling| sibling.steps.iter().peekable()).collect();
        for &step in longest {
            let own: Vec<Option<&EpilogueStep>> =
                remaining.iter_mut().map(|steps| steps.next_if(|own| own.is_like(step))).collect();
            let operator = match step {
                EpilogueStep::Cast(data_type) => {
                    descriptor.data_type = data_type;
                    own.iter().all(Option::is_some).then_some(Operator::Cast { input: joined })?
                }
                EpilogueStep::Binary(op, _) => {
                    let neutral = match op {
                        BinaryOp::Add => -0.0,
                        BinaryOp::Sub => 0.0,
                        _ => 1.0,
                    };
                    let operand = |own: &Option<&EpilogueStep>| match own {
                        Some(EpilogueStep::Binary(_, operand)) => *operand,
                        _ => self.scalar(descriptor.data_type, neutral),
                    };
                    let operands: Vec<Value> = own.iter().map(operand).collect();
                    Operator::Binary { op, a: joined, b: self.columns(&operands)? }
                }
            };
            joined = self.add_stored(operator, descriptor.clone())?;
        }
        let fits = descriptor.padded_byte_length() <= self.graph.traits.target.max_binding_bytes;
        (fits && remaining.iter_mut().all(|steps| steps.peek().is_none())).then_some(joined)
    }

    fn product(&mut self, products: &[Value]) -> Option<Operation<'a>> {
        let operations: Vec<Operation> = products
            .iter()
            .map(|&value| self.graph.calls[self.graph.producer(value)].operation.clone())
            .collect();
        if let Operation::IntegerProduct(first) = &operations[0] {
            let all = operations.iter().map(|operation| match operation {
                Operation::IntegerProduct(product) => Some(&**product),
                _ => None,
            });
            let columns = self.integer_columns(first, &all.collect::<Option<Vec<_>>>()?)?;
            return Some(Operation::IntegerProduct(
                IntegerProduct { rows: first.rows.clone(), columns }.into(),
            ));
        }
        let (mut shared_options, mut weights, mut addends) = (Vec::new(), Vec::new(), Vec::new());
        for operation in &operations {
            let (options, b, c) = match *operation.as_operator()? {
                Operator::Matmul { b, .. } => (None, b, None),
                Operator::Gemm { b, c, alpha, beta, a_transpose, b_transpose, .. } => {
                    (Some((alpha, beta, a_transpose, b_transpose, c.is_some())), b, c)
                }
                _ => return None,
            };
            shared_options.push(options);
            weights.push(b);
            addends.extend(c);
        }
        if shared_options.iter().any(|options| *options != shared_options[0]) {
            return None;
        }
        let mut operator = operations[0].as_operator()?.clone();
        match &mut operator {
            Operator::Gemm { b, c, b_transpose, .. } => {
                *b = self.weights(&weights, usize::from(!*b_transpose))?;
                if let Some(c) = c {
                    *c = self.columns(&addends)?;
                }
            }
            Operator::Matmul { b, .. } => *b = self.weights(&weights, 1)?,
            _ => return None,
        }
        Some(operator.into())
    }

    fn integer_columns(&mut self, first: &IntegerProduct, all: &[&IntegerProduct]) -> Option<IntegerFactor> {
        let graph = &*self.graph;
        let is_like = |own: &IntegerFactor, first: &IntegerFactor| {
            (&own.k, own.transposed, own.scale.is_some())
                == (&first.k, first.transposed, first.scale.is_some())
        };
        let agrees = |own: &&IntegerProduct| {
            is_like(&own.rows, &first.rows)
                && is_like(&own.columns, &first.columns)
                && graph.are_equivalent(own.rows.zero_point, first.rows.zero_point)
                && own
                    .rows
                    .scale
                    .zip(first.rows.scale)
                    .is_none_or(|(own, first)| graph.are_equivalent(own, first))
        };
        if !all.iter().all(agrees) {
            return None;
        }
        let axis = usize::from(!first.columns.transposed);
        let each = |part: fn(&IntegerFactor) -> Option<Value>| {
            all.iter().filter_map(|own| part(&own.columns)).collect::<Vec<_>>()
        };
        let values = self.weights(&each(|own| Some(own.values)), axis)?;
        let zero_point = self.blocks(&each(|own| Some(own.zero_point)), axis)?;
        let scale = match first.columns.scale {
            Some(_) => Some(self.blocks(&each(|own| own.scale), axis)?),
            None => None,
        };
        Some(IntegerFactor { values, zero_point, scale, ..first.columns.clone() })
    }

    /// Concatenates weight matrices along `axis`. Quantised weights stay quantised. Fails if a matrix has
    /// another reader, since it would then be stored twice.
    fn weights(&mut self, parts: &[Value], axis: usize) -> Option<Value> {
        let (graph, descriptor) = (&*self.graph, self.widened(parts, axis)?);
        let operators =
            parts.iter().map(|&part| graph.operator(part).filter(|_| graph.readers(part) == 1).cloned());
        let operators: Vec<Operator> = operators.collect::<Option<_>>()?;
        let operands =
            |number: usize| operators.iter().map(|operator| operator.operands()[number]).collect::<Vec<_>>();
        let all = |is_such: fn(&Operator) -> bool| operators.iter().all(is_such);
        let operator = if all(|operator| matches!(operator, Operator::Constant(_))) {
            return self.add_stored(Operator::Concat { inputs: parts.into(), axis: axis as u32 }, descriptor);
        } else if all(
            |operator| matches!(operator, Operator::Transpose { permutation, .. } if permutation == &[1, 0]),
        ) {
            Operator::Transpose { input: self.weights(&operands(0), 1 - axis)?, permutation: vec![1, 0] }
        } else if all(|operator| matches!(operator, Operator::DequantizeLinear { .. })) {
            let input = self.weights(&operands(0), axis)?;
            let (scale, zero_point) = (self.blocks(&operands(1), axis)?, self.blocks(&operands(2), axis)?);
            Operator::DequantizeLinear { input, scale, zero_point }
        } else {
            return None;
        };
        Some(self.graph.add(operator.into(), descriptor))
    }

    /// Joins constants that have, along `axis`, either one element or one for each column.
    fn blocks(&mut self, parts: &[Value], axis: usize) -> Option<Value> {
        let mut inputs = Vec::new();
        for (&part, width) in parts.iter().zip(self.widths.clone()) {
            let mut descriptor = self.graph.descriptor(part).clone();
            if !self.graph.is_constant(part)
                || ![1, width].contains(&std::mem::replace(&mut descriptor.shape[axis], width))
            {
                return None;
            }
            inputs.push(self.graph.add(Operator::Expand { input: part }.into(), descriptor));
        }
        let (descriptor, number) = (self.widened(&inputs, axis)?, self.graph.number(parts[0]));
        let is_uniform =
            parts.iter().all(|&part| self.graph.number(part).map(f64::to_bits) == number.map(f64::to_bits));
        match number.filter(|_| is_uniform && descriptor.data_type.bits() <= 32) {
            Some(number) => {
                let input = self.scalar(descriptor.data_type, number);
                Some(self.graph.add(Operator::Expand { input }.into(), descriptor))
            }
            None => self.add_stored(Operator::Concat { inputs, axis: axis as u32 }, descriptor),
        }
    }

    /// Concatenates operands that have one element per column, or are scalars, into one vector.
    fn columns(&mut self, parts: &[Value]) -> Option<Value> {
        let graph = &*self.graph;
        if !parts.iter().all(|&part| is_per_column(graph, part)) {
            return None;
        }
        let vector = |this: &mut Self, part: Value| {
            let descriptor = this.graph.descriptor(part);
            let flat = Descriptor::new(descriptor.data_type, [descriptor.element_count() as u32]);
            this.graph.add(Operator::Reshape { input: part }.into(), flat)
        };
        if parts.iter().all(|&part| graph.is_constant(part)) {
            let vectors: Vec<Value> = parts.iter().map(|&part| vector(self, part)).collect();
            return self.blocks(&vectors, 0);
        }
        // Dynamic quantisation multiplies the scales of each sibling's weights by that of their common input.
        let factors = parts.iter().map(|&part| match *graph.operator(part)? {
            Operator::Binary { op: BinaryOp::Mul, a, b } => {
                Some(if graph.is_constant(a) { (b, a) } else { (a, b) })
            }
            _ => None,
        });
        let (common, own): (Vec<Value>, Vec<Value>) =
            factors.collect::<Option<Vec<_>>>()?.into_iter().unzip();
        let is_common = |&value: &Value| value == common[0] && graph.descriptor(value).element_count() == 1;
        if !common.iter().all(is_common) || !own.iter().all(|&value| graph.is_constant(value)) {
            return None;
        }
        let (a, b) = (vector(self, common[0]), self.columns(&own)?);
        let descriptor = self.graph.descriptor(b).clone();
        Some(self.graph.add(Operator::Binary { op: BinaryOp::Mul, a, b }.into(), descriptor))
    }

    /// The descriptor of `parts` concatenated along `axis`, if they agree in type and on all other axes.
    fn widened(&self, parts: &[Value], axis: usize) -> Option<Descriptor> {
        let total = self.widths.iter().try_fold(0u32, |total, &width| total.checked_add(width))?;
        let mut widened = parts.iter().map(|&part| {
            let mut descriptor = self.graph.descriptor(part).clone();
            descriptor.shape[axis] = total;
            descriptor
        });
        let first = widened.next()?;
        widened.all(|other| other == first).then_some(first)
    }

    /// Adds a call whose result may be stored. Returns `None` if it would exceed a binding.
    fn add_stored(&mut self, operator: Operator, descriptor: Descriptor) -> Option<Value> {
        descriptor.validate(self.graph.traits.target.max_binding_bytes).ok()?;
        Some(self.graph.add(operator.into(), descriptor))
    }

    fn scalar(&mut self, data_type: DataType, value: f64) -> Value {
        let descriptor = Descriptor::new(data_type, []);
        let bytes = Number::Float(value).to_bits(data_type).to_le_bytes()
            [..descriptor.byte_length() as usize]
            .to_vec();
        self.graph.add(Operator::Constant(Constant::from_bytes(bytes)).into(), descriptor)
    }
}
