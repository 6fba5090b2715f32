//! Whether the cost of a build is linear in the size of the graph. The exit status says so.

use std::process::ExitCode;
use std::time::Instant;

use peak_alloc::PeakAlloc;
use webnn_core::graph::{BinaryOp, Builder, DataType, Descriptor, Operand};
use webnn_core::{Context, Instance, Result};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const SIZES: [usize; 2] = [10_000, 100_000];
const MAX_RATIO: f64 = 12.0;
const ROUNDS: usize = 5;
const STACK_BYTES: usize = 512 << 10;

/// Adds about that many operators after an input, and returns the outputs.
type Shape = fn(&mut Builder, Operand, usize) -> Result<Vec<Operand>>;

fn with(builder: &mut Builder, op: BinaryOp, x: &Operand, index: usize) -> Result<Operand> {
    let number = builder.scalar(DataType::Float32, (index as f64 + 2.0).into())?;
    builder.binary(op, x, &number, "")
}

const SHAPES: [(&str, Shape); 4] = [
    ("deep, fused", |builder, x, count| {
        Ok(vec![(0..count).try_fold(x, |x, index| with(builder, BinaryOp::Add, &x, index))?])
    }),
    ("deep, a kernel each", |builder, x, count| {
        Ok(vec![(0..count).try_fold(x, |x, _| builder.matmul(&x, &x, ""))?])
    }),
    ("wide, all alive at once", |builder, x, count| {
        let mut layer = (0..count / 2).map(|_| builder.matmul(&x, &x, "")).collect::<Result<Vec<_>>>()?;
        let first = layer.swap_remove(0);
        Ok(vec![layer.iter().try_fold(first, |sum, term| builder.add(&sum, term, ""))?])
    }),
    ("wide, an output each", |builder, x, count| {
        (0..count).map(|index| with(builder, BinaryOp::Mul, &x, index)).collect()
    }),
];

/// The seconds, and the most heap in use, from the first call on the builder until the graph is ready.
fn cost(context: &Context, shape: Shape, count: usize) -> Result<[f64; 2]> {
    HEAP.reset_peak_usage();
    let (before, start) = (HEAP.current_usage(), Instant::now());
    let mut builder = context.create_builder();
    let x = builder.input("x", Descriptor::new(DataType::Float32, [4, 4]))?;
    let outputs = shape(&mut builder, x, count)?;
    let names: Vec<_> = (0..outputs.len()).map(|index| format!("y{index}")).collect();
    let outputs: Vec<_> = names.iter().map(String::as_str).zip(&outputs).collect();
    let _graph = context.build(builder.finish(&outputs, &[])?, &Default::default())?;
    Ok([start.elapsed().as_secs_f64(), (HEAP.peak_usage() - before) as f64])
}

fn measure() -> Result<bool> {
    let (instance, mut met) = (Instance::default(), true);
    println!("Building {} operators, against {}: at most {MAX_RATIO}x", SIZES[1], SIZES[0]);
    for (name, shape) in SHAPES {
        let mut best = [[f64::MAX; 2]; 2];
        for _ in 0..ROUNDS {
            for (best, count) in best.iter_mut().zip(SIZES) {
                let cost = cost(&instance.create_context(&Default::default())?, shape, count)?;
                *best = [0, 1].map(|figure| best[figure].min(cost[figure]));
            }
        }
        let [small, large @ [seconds, bytes]] = best;
        let [time, heap] = [0, 1].map(|figure| large[figure] / small[figure]);
        let missed = if time.max(heap) > MAX_RATIO { "  MISSED" } else { "" };
        println!("{name:<26} {seconds:6.2} s {time:5.1}x   {:5.0} MB {heap:5.1}x{missed}", bytes / 1e6);
        met &= missed.is_empty();
    }
    Ok(met)
}

fn main() -> ExitCode {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(measure).unwrap();
    if thread.join().unwrap().unwrap() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
