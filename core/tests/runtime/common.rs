//! Small graphs and tensors of `int32`, whose results are exact.

use std::fmt::Debug;
use std::sync::LazyLock;

use webnn_core::graph::{Builder, Constant, DataType, Descriptor, Network, Operand};
use webnn_core::*;

pub static INSTANCE: LazyLock<Instance> = LazyLock::new(Instance::default);

pub fn context(options: ContextOptions) -> Context {
    INSTANCE.create_context(&options).unwrap()
}

/// A context that reads and writes in place where the device allows it, and one that always stages.
pub fn contexts(queue_count: usize) -> [Context; 2] {
    [Ceiling::NONE, Ceiling::BASELINE]
        .map(|ceiling| context(ContextOptions { ceiling, queue_count, ..Default::default() }))
}

pub fn ints(count: usize) -> Descriptor {
    Descriptor::new(DataType::Int32, [count as u32])
}

pub fn constant(builder: &mut Builder, values: &[i32]) -> Operand {
    let bytes: Vec<u8> = bytemuck::cast_slice(values).to_vec();
    builder.constant(ints(values.len()), Constant::from_bytes(bytes)).unwrap()
}

/// A network from inputs `a` and `b` to output `out`.
pub fn network(
    context: &Context,
    descriptor: &Descriptor,
    body: impl FnOnce(&mut Builder, &Operand, &Operand) -> Result<Operand>,
) -> Network {
    let mut builder = context.create_builder();
    let [a, b] = ["a", "b"].map(|name| builder.input(name, descriptor.clone()).unwrap());
    let out = body(&mut builder, &a, &b).unwrap();
    builder.finish(&[("out", &out)], &[]).unwrap()
}

pub fn build(context: &Context, label: &str, network: Network) -> Graph {
    context.build(network, &BuildOptions { label: label.into(), ..Default::default() }).unwrap()
}

/// `out = a + b`.
pub fn adder(context: &Context, count: usize) -> Graph {
    build(context, "adder", network(context, &ints(count), |builder, a, b| builder.add(a, b, "")))
}

/// Running sums of running sums, which take several steps and scratch memory. See [`summed`].
pub fn summing_network(context: &Context, count: usize) -> Network {
    network(context, &ints(count), |builder, a, b| {
        (0..6).try_fold(a.clone(), |value, _| {
            let sum = builder.add(&value, b, "")?;
            builder.cumulative_sum(&sum, 0, &Default::default())
        })
    })
}

pub fn summed(a: &[i32], b: &[i32]) -> Vec<i32> {
    let pass = |values: Vec<i32>, _| {
        let sums = values.iter().zip(b).scan(0, |sum, (value, b)| {
            *sum += value + b;
            Some(*sum)
        });
        sums.collect()
    };
    (0..6).fold(a.to_vec(), pass)
}

pub fn tensor_on(context: &Context, queue: usize, label: &str, values: &[i32]) -> Tensor {
    let options = TensorOptions { label, readable: true, writable: true, queue };
    let tensor = context.create_tensor(&ints(values.len()), &options).unwrap();
    write(context, &tensor, values);
    tensor
}

pub fn tensor(context: &Context, label: &str, values: &[i32]) -> Tensor {
    tensor_on(context, 0, label, values)
}

pub fn buffer(context: &Context, size: u64) -> Buffer {
    let descriptor = BufferDescriptor { label: "arena", size, readable: true, writable: true, queue: 0 };
    context.create_buffer(&descriptor).unwrap()
}

pub fn write(context: &Context, tensor: &Tensor, values: &[i32]) {
    context.write_tensor(tensor, bytemuck::cast_slice(values)).unwrap();
}

pub fn read(context: &Context, tensor: &Tensor) -> Vec<i32> {
    let mut values = vec![0; tensor.descriptor().element_count() as usize];
    context.read_tensor(tensor, bytemuck::cast_slice_mut(&mut values)).unwrap();
    values
}

pub fn dispatch(context: &Context, graph: &Graph, [a, b, out]: [&Tensor; 3]) -> Result<()> {
    context.dispatch(graph, &[("a", a), ("b", b)], &[("out", out)])
}

pub fn record(context: &Context, graph: &Graph, [a, b, out]: [&Tensor; 3]) -> CommandBuffer {
    let mut encoder = context.create_command_encoder("pass");
    encoder.dispatch(graph, &[("a", a), ("b", b)], &[("out", out)]).unwrap();
    encoder.finish()
}

#[track_caller]
pub fn assert_refused<T: Debug>(result: Result<T>, kind: ErrorKind, words: &[&str]) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(words.iter().all(|word| error.message().contains(word)), "{error}");
}
