//! `wnn bench`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use serde_json::json;
use webnn_core::graph::{Descriptor, Number};
use webnn_onnx::{Model, Port};
use wnn::array::pack;
use wnn::files;
use wnn::session::{Inputs, Session};

use super::profile::Timings;
use super::{Building, Setup, progress, size, with_advice};

pub const EXAMPLES: &str = "\
Examples:
  wnn bench resnet18.onnx
  wnn bench minilm.onnx --dim batch_size=1 --dim sequence_length=128 --json
  wnn bench minilm.onnx --input in.npz --runs 50
  wnn bench resnet18.onnx --tune 60 --cache resnet18.cache
  wnn bench resnet18.onnx --profile --trace trace.json

Each run uploads the inputs and reads the outputs back. An input that is not given is random.";

/// Without `--runs`, runs go on until there are this many and they have taken this long.
const MIN_RUNS: usize = 5;
const MIN_TOTAL_MS: f64 = 2000.0;

#[derive(clap::Args)]
pub struct BenchArguments {
    /// An .onnx file
    model: PathBuf,
    /// Print one JSON object, with times in milliseconds
    #[arg(long)]
    json: bool,
    /// How many runs to time after the first [default: as many as fit in 2 s, and at least 5]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    runs: Option<u32>,
    /// Also report the device's time for each kernel
    #[arg(long)]
    profile: bool,
    /// Write the device's time for each kernel as a trace that Perfetto opens
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    #[command(flatten)]
    setup: Setup,
    #[command(flatten)]
    building: Building,
}

impl BenchArguments {
    pub fn files(&self) -> Vec<&Path> {
        self.trace.iter().map(PathBuf::as_path).collect()
    }
}

pub fn execute(arguments: &BenchArguments, out: &mut impl Write) -> Result<()> {
    let setup = &arguments.setup;
    let (model, load_ms) = timed(|| Ok(Model::from_path(&arguments.model)?))?;
    setup.check_destinations(&arguments.model, &model, &arguments.files(), Some(&arguments.building))?;
    let mut inputs = setup.inputs(&model)?;
    let instance = setup.device.instance();
    let (context, context_ms) = timed(|| arguments.building.context(setup, &instance))?;
    let ports = model.inputs().to_vec();
    let (session, build_ms) = timed(|| {
        let imported = setup.import(&context, &model, &inputs).map_err(with_advice)?;
        drop(model);
        arguments.building.build(setup, &context, imported)
    })?;
    add_random(&mut inputs, &session, &ports);

    let (first_ms, mut times) = progress::during("running", || measure(&session, &inputs, arguments.runs))?;
    let samples_ms = times.clone();
    times.sort_by(f64::total_cmp);
    let (runs, min_ms, max_ms) = (times.len(), times[0], times[times.len() - 1]);
    let median_ms = times[(runs - 1) / 2].midpoint(times[runs / 2]);
    let (adapter, graph) = (context.adapter_info(), session.graph.as_ref());
    let (kernels, weight_bytes) = graph.map_or((0, 0), |graph| (graph.steps().len(), graph.weight_bytes()));
    let scratch_bytes: u64 = graph.map_or(0, |graph| graph.scratch_blocks().iter().sum());
    let is_profiled = arguments.profile || arguments.trace.is_some();
    let timings =
        is_profiled.then(|| progress::during("profiling", || Timings::measure(&session))).transpose()?;
    if let (Some(path), Some(timings)) = (&arguments.trace, &timings) {
        files::write_whole(path, timings.to_trace().to_string().as_bytes())?;
    }
    let timings = timings.filter(|_| arguments.profile);
    if arguments.json {
        let mut report = json!({
            "adapter": adapter.name, "driver": adapter.driver,
            "context_ms": context_ms, "load_ms": load_ms, "build_ms": build_ms, "first_ms": first_ms,
            "median_ms": median_ms, "min_ms": min_ms, "max_ms": max_ms, "runs": runs, "samples_ms": samples_ms,
            "kernels": kernels, "weight_bytes": weight_bytes, "scratch_bytes": scratch_bytes,
        });
        if let Some(timings) = timings {
            report["profile"] = timings.to_json();
        }
        return Ok(writeln!(out, "{report}")?);
    }
    timings.map_or(Ok(()), |timings| timings.write_table(out))?;
    writeln!(out, "Adapter  {} ({})", adapter.name, adapter.driver)?;
    writeln!(
        out,
        "Graph    {kernels} kernels, {} of weights, {} of scratch",
        size(weight_bytes),
        size(scratch_bytes)
    )?;
    writeln!(out, "Load     {load_ms:.1} ms\nBuild    {build_ms:.1} ms\nFirst    {first_ms:.3} ms")?;
    Ok(writeln!(out, "Median   {median_ms:.3} ms ({runs} runs, from {min_ms:.3} to {max_ms:.3})")?)
}

/// The result, and the milliseconds that it took.
fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64() * 1e3))
}

/// The time of the first run, and those of the others.
fn measure(session: &Session, inputs: &Inputs, runs: Option<u32>) -> Result<(f64, Vec<f64>)> {
    let run = || timed(|| session.run(inputs)).map(|(_, time)| time);
    let (first, mut times, mut total) = (run()?, Vec::new(), 0.0);
    while runs.map_or(times.len() < MIN_RUNS || total < MIN_TOTAL_MS, |runs| times.len() < runs as usize) {
        times.push(run()?);
        total += times[times.len() - 1];
    }
    Ok((first, times))
}

/// Floats are from -1 to 1. Narrow integers cover their range, and wide ones, which are usually
/// indices or masks, are 0 or 1.
fn add_random(inputs: &mut Inputs, session: &Session, ports: &[Port]) {
    let mut state = 1_u64;
    for tensor in &session.input_tensors {
        let descriptor @ &Descriptor { data_type, .. } = tensor.descriptor();
        let is_bool = ports.iter().any(|port| port.name == tensor.label() && port.is_bool());
        let element = |_| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            match data_type {
                _ if data_type.is_float() => Number::Float(state as i64 as f64 / i64::MAX as f64),
                _ if data_type.bits() <= 8 && !is_bool => Number::from_bits(state >> 56, data_type),
                _ => Number::Uint(state >> 63),
            }
        };
        let random =
            || (descriptor.shape.clone(), pack(data_type, (0..descriptor.element_count()).map(element)));
        inputs.0.entry(tensor.label().into()).or_insert_with(random);
    }
}
