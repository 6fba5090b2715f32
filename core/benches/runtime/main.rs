//! What the runtime itself costs: recording, submitting again, and dividing an inference into slices.
//!
//! Each figure is the median of interleaved rounds. The exit status says whether all met their targets.

mod direct;
mod handwritten;
mod networks;

use std::process::ExitCode;
use std::time::Instant;

use ash::vk::Handle as _;
use webnn_core::graph::Network;
use webnn_core::*;

const RECORDINGS: usize = 1000;
const SLICES: u32 = 16;

fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

/// The median of each of the figures that `round` gives.
fn medians(rounds: usize, mut round: impl FnMut() -> Vec<f64>) -> Vec<f64> {
    let all: Vec<_> = (0..rounds).map(|_| round()).collect();
    let median = |index: usize| {
        let mut values: Vec<_> = all.iter().map(|figures| figures[index]).collect();
        values.sort_by(f64::total_cmp);
        values[rounds / 2]
    };
    (0..all[0].len()).map(median).collect()
}

/// A graph from "x" to "y", with a tensor for each.
struct Workload {
    context: Context,
    graph: Graph,
    x: Tensor,
    y: Tensor,
}

impl Workload {
    fn new(context: &Context, network: Network, slice_count: u32) -> Self {
        let graph = context.build(network, &BuildOptions { slice_count, ..Default::default() }).unwrap();
        let [x, y] = [graph.inputs(), graph.outputs()]
            .map(|ports| context.create_tensor(&ports[0].descriptor, &Default::default()).unwrap());
        Self { context: context.clone(), graph, x, y }
    }

    fn record(&self, count: usize) -> CommandBuffer {
        let mut encoder = self.context.create_command_encoder("");
        for _ in 0..count {
            encoder.dispatch(&self.graph, &[("x", &self.x)], &[("y", &self.y)]).unwrap();
        }
        encoder.finish()
    }

    /// The time from the submit until the work is done.
    fn run(&self, commands: &CommandBuffer) -> f64 {
        let queue = self.context.default_queue();
        seconds(|| queue.run(commands).and_then(|()| queue.wait_idle()).unwrap())
    }
}

/// Prints a figure with its target, which is an upper bound if `at_most`. Returns whether it is met.
fn report(what: &str, figure: f64, unit: &str, at_most: bool, target: f64) -> bool {
    let (met, bound) = if at_most { (figure <= target, "at most") } else { (figure >= target, "at least") };
    println!(
        "{what:<58} {figure:>6.2}{unit:<3}  {bound} {target}{unit}{}",
        if met { "" } else { "  MISSED" }
    );
    met
}

fn recording(small: &Workload, large: &Workload) -> Vec<bool> {
    let each = medians(101, || {
        [small, large].map(|it| seconds(|| drop(it.record(RECORDINGS))) / RECORDINGS as f64).into()
    });
    let on_threads = |count| {
        let work = || (0..200).for_each(|_| drop(large.record(RECORDINGS)));
        seconds(|| std::thread::scope(|scope| (0..count).for_each(|_| drop(scope.spawn(work)))))
    };
    let speedup = medians(21, || vec![2.0 * on_threads(1) / on_threads(2)]);
    vec![
        report("recording a dispatch of 1 kernel", each[0] * 1e6, " µs", true, 1.0),
        report("recording a dispatch of 100 kernels", each[1] * 1e6, " µs", true, 1.0),
        report("recording on two threads, against one", speedup[0], "x", false, 1.7),
    ]
}

fn submitting(large: &Workload) -> Vec<bool> {
    let (queue, commands) = (large.context.default_queue(), large.record(1));
    let direct = direct::Direct::new(&large.graph, large.context.adapter_info());
    let times = medians(301, || {
        let ours = seconds(|| queue.run(&commands).unwrap());
        queue.wait_idle().unwrap();
        let theirs = seconds(|| direct.submit());
        direct.wait();
        vec![ours, ours / theirs]
    });
    let what = format!("submitting 100 kernels again ({:.0} µs), against wgpu-core", times[0] * 1e6);
    vec![report(&what, times[1], "x", true, 1.3)]
}

fn recording_for_vulkan() -> Vec<bool> {
    let Some(engine) = handwritten::Engine::open() else {
        println!("recording into a VkCommandBuffer: this machine has no Vulkan");
        return Vec::new();
    };
    let context = Instance::default().create_context_on(engine.lend(), &Default::default()).unwrap();
    let large = Workload::new(&context, networks::chain(&context, 100).unwrap(), 1);
    let (queue, pass, steps) = (context.default_queue(), large.record(1), engine.prepare(&large.graph));
    context.flush().unwrap();
    let times = medians(2001, || {
        // SAFETY: it is recording, and its ticket is told that it is never submitted.
        let encoder = unsafe { HostEncoder::vulkan(engine.begin().as_raw() as _) };
        let ours = seconds(|| queue.record(&encoder, &[&pass]).and_then(Ticket::abandon).unwrap());
        let commands = engine.begin();
        vec![ours, ours / seconds(|| engine.record(commands, &steps))]
    });
    let what = format!("100 steps into a VkCommandBuffer ({:.1} µs), against by hand", times[0] * 1e6);
    vec![report(&what, times[1], "x", true, 1.3)]
}

fn slicing(context: &Context) -> Vec<bool> {
    let [whole, sliced] =
        [1, SLICES].map(|count| Workload::new(context, networks::resnet18(context).unwrap(), count));
    let profile = context.create_profile(&sliced.graph, "", 0).ok();
    let create = |profile| {
        let bindings =
            Bindings { inputs: &[("x", &sliced.x)], outputs: &[("y", &sliced.y)], scratch: &[], profile };
        context
            .create_execution(&sliced.graph, &ExecutionDescriptor { bindings, ..Default::default() })
            .unwrap()
    };
    let record_slices = |execution: &Execution| -> Vec<_> {
        let record = |_| {
            let mut encoder = context.create_command_encoder("");
            encoder.dispatch_slice(execution).unwrap();
            encoder.finish()
        };
        execution.slice_ends().into_iter().map(record).collect()
    };
    let (single, execution) = (whole.record(1), create(None));
    let measure = |by: &str| {
        let passes = record_slices(&execution);
        let times = medians(15, || {
            let mut times: Vec<_> = passes.iter().map(|pass| sliced.run(pass)).collect();
            times.push(times.iter().sum::<f64>() / whole.run(&single));
            times
        });
        let (total, times) = times.split_last().unwrap();
        let slowest =
            times.iter().copied().fold(0.0, f64::max) * times.len() as f64 / times.iter().sum::<f64>();
        [
            report(
                &format!("ResNet-18 in {SLICES} slices by {by}: slowest, against mean"),
                slowest,
                "x",
                true,
                1.5,
            ),
            report("  all of them, against one dispatch", *total, "x", true, 1.15),
        ]
    };
    let mut results = measure("estimates").to_vec();
    if let Some(profile) = &profile {
        let passes = record_slices(&create(Some(profile)));
        let costs = medians(5, || {
            passes.iter().for_each(|pass| context.default_queue().run(pass).unwrap());
            context.read_profile(profile).unwrap().iter().map(|time| (time.end - time.start) as f64).collect()
        });
        let costs: Vec<_> = costs.into_iter().map(|cost| cost as u64).collect();
        execution.set_slices(SLICES as usize, Some(&costs)).unwrap();
        results.extend(measure("timings"));
    }
    results
}

fn main() -> ExitCode {
    let context = Instance::default().create_context(&Default::default()).unwrap();
    println!("{} ({})", context.adapter_info().name, context.adapter_info().driver);
    let [small, large] =
        [1, 100].map(|count| Workload::new(&context, networks::chain(&context, count).unwrap(), 1));
    assert_eq!(large.graph.steps().len(), 100);
    let results =
        [recording(&small, &large), submitting(&large), recording_for_vulkan(), slicing(&context)].concat();
    if results.contains(&false) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
