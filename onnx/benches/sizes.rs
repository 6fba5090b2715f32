//! What sizes at dispatch cost: a graph with bounds against fixed ones, and recording at a new size.
//!
//! The argument is the folder that `python -m bench.sizes` has filled. The exit status says whether all targets are met.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use webnn_core::graph::{Descriptor, Size};
use webnn_core::{CommandBuffer, Context, Graph, Instance, Tensor};
use webnn_onnx::{ImportSettings, Model, Output};

const ROUNDS: usize = 9;
const MAX_RATIO: f64 = 1.3;
const MAX_RECORDING_MICROSECONDS: f64 = 50.0;

type Sizes<'a> = &'a [(&'a str, u32)];

/// A file, its bounds, and sizes that make a quarter of the work.
const WORKLOADS: [(&str, Sizes, Sizes); 4] = [
    (
        "minilm",
        &[("batch_size", 1), ("sequence_length", 512)],
        &[("batch_size", 1), ("sequence_length", 128)],
    ),
    ("minilm", &[("batch_size", 4), ("sequence_length", 128)], &[("batch_size", 2), ("sequence_length", 64)]),
    ("unet-float32", &[("h", 288), ("w", 512)], &[("h", 144), ("w", 256)]),
    ("mlp", &[("batch", 4096)], &[("batch", 1024)]),
];

fn build(context: &Context, model: &Model, sizes: Sizes, is_bounded: bool) -> Graph {
    let (mut settings, mut builder) = (ImportSettings::default(), context.create_builder());
    let map = if is_bounded { &mut settings.bounds } else { &mut settings.options.dimensions };
    map.extend(sizes.iter().map(|&(name, size)| (name.into(), size)));
    let outputs = model.import_with(&mut builder, &settings).unwrap().outputs;
    let network = builder.finish(&Output::named_operands(&outputs), &[]).unwrap();
    context.build(network, &Default::default()).unwrap()
}

/// A pass on new tensors, and the seconds that recording it took.
fn record(context: &Context, graph: &Graph, sizes: Sizes) -> (CommandBuffer, f64) {
    let size = |size: &Size| {
        size.evaluate(&|own| sizes.iter().find(|given| *given.0 == *own.name).unwrap().1) as u32
    };
    let tensor = |descriptor: &Descriptor| context.create_tensor(descriptor, &Default::default()).unwrap();
    let inputs = graph.inputs().iter().enumerate().map(|(index, port)| {
        let shape = Vec::from_iter(graph.input_sizes(index).iter().map(size));
        (&*port.name, tensor(&Descriptor::new(port.descriptor.data_type, shape)))
    });
    let outputs = graph.outputs().iter().zip(graph.output_descriptors(sizes).unwrap());
    let tensors: [Vec<(&str, Tensor)>; 2] =
        [inputs.collect(), outputs.map(|(port, own)| (&*port.name, tensor(&own))).collect()];
    let [inputs, outputs] =
        tensors.each_ref().map(|side| Vec::from_iter(side.iter().map(|(name, tensor)| (*name, tensor))));

    let (start, mut encoder) = (Instant::now(), context.create_command_encoder(""));
    encoder.dispatch(graph, &inputs, &outputs).unwrap();
    (encoder.finish(), start.elapsed().as_secs_f64())
}

fn run(context: &Context, pass: &CommandBuffer) -> f64 {
    let (start, queue) = (Instant::now(), context.default_queue());
    queue.run(pass).and_then(|()| queue.wait_idle()).unwrap();
    start.elapsed().as_secs_f64()
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn verdict(is_met: bool) -> &'static str {
    if is_met { "" } else { "  MISSED" }
}

fn measure(context: &Context, folder: &Path, (name, bounds, quarter): (&str, Sizes, Sizes)) -> bool {
    let model = Model::from_path(folder.join(format!("{name}.onnx"))).unwrap();
    let (bounded, mut all_met) = (build(context, &model, bounds, true), true);
    for sizes in [bounds, quarter] {
        let fixed = build(context, &model, sizes, false);
        let passes = [&bounded, &fixed].map(|graph| record(context, graph, sizes).0);
        let rounds = Vec::from_iter((0..ROUNDS).map(|_| passes.each_ref().map(|pass| run(context, pass))));
        let [own, other] = [0, 1].map(|side| 1e3 * median(rounds.iter().map(|times| times[side])));
        let ratio = median(rounds.iter().map(|[own, other]| own / other));
        let shape =
            Vec::from_iter(sizes.iter().zip(bounds).map(|(size, max)| format!("{} of {}", size.1, max.1)))
                .join(", ");
        println!(
            "{name:<13} {shape:<24} {own:7.1} ms, fixed {other:7.1} ms: {ratio:.2}x, at most {MAX_RATIO}x{}",
            verdict(ratio <= MAX_RATIO)
        );
        all_met &= ratio <= MAX_RATIO;
    }
    if let [batch @ ("batch_size", _), (length, max)] = *bounds {
        let time = 1e6 * median((1..=max).map(|size| record(context, &bounded, &[batch, (length, size)]).1));
        let is_met = time <= MAX_RECORDING_MICROSECONDS;
        println!(
            "{name:<13} recording at a new size: {time:.1} µs, at most {MAX_RECORDING_MICROSECONDS}{}",
            verdict(is_met)
        );
        all_met &= is_met;
    }
    all_met
}

fn main() -> ExitCode {
    let folder = PathBuf::from(std::env::args_os().nth(1).expect("the argument is the folder of the models"));
    let instance = Instance::default();
    let context = instance.create_context(&Default::default()).unwrap();
    println!("Graphs with bounds on {}", context.adapter_info().name);
    let results = WORKLOADS.map(|workload| measure(&context, &folder, workload));
    if results.contains(&false) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
