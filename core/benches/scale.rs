//! Whether the cost of a build is linear in the size of the graph. The exit status says so.

use std::env;
use std::process::{Command, ExitCode};
use std::time::Instant;

use webnn_core::graph::{BinaryOp, Builder, DataType, Descriptor, Operand};
use webnn_core::{Context, Instance, Result};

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
        let branch = |index| with(builder, BinaryOp::Mul, &x, index).and_then(|y| builder.matmul(&y, &x, ""));
        let mut layer = (0..count / 3).map(branch).collect::<Result<Vec<_>>>()?;
        let first = layer.swap_remove(0);
        Ok(vec![layer.iter().try_fold(first, |sum, term| builder.add(&sum, term, ""))?])
    }),
    ("wide, an output each", |builder, x, count| {
        (0..count).map(|index| with(builder, BinaryOp::Mul, &x, index)).collect()
    }),
];

/// The most memory that this process has had resident. Only Linux tells.
fn peak_bytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kibibytes = status.split_whitespace().skip_while(|&word| word != "VmHWM:").nth(1);
    1024.0 * kibibytes.and_then(|number| number.parse().ok()).unwrap_or(f64::NAN)
}

/// The seconds, and the growth of peak memory, from the first call on the builder until the graph is ready.
fn cost(context: &Context, shape: Shape, count: usize) -> Result<[f64; 2]> {
    let (before, start) = (peak_bytes(), Instant::now());
    let mut builder = context.create_builder();
    let x = builder.input("x", Descriptor::new(DataType::Float32, [4, 4]))?;
    let outputs = shape(&mut builder, x, count)?;
    let names: Vec<_> = (0..outputs.len()).map(|index| format!("y{index}")).collect();
    let outputs: Vec<_> = names.iter().map(String::as_str).zip(&outputs).collect();
    let _graph = context.build(builder.finish(&outputs, &[])?, &Default::default())?;
    Ok([start.elapsed().as_secs_f64(), peak_bytes() - before])
}

/// Each build has a new process, so that none inherits a heap that another has fragmented.
fn cost_apart(shape: usize, count: usize) -> Vec<f64> {
    let mut command = Command::new(env::current_exe().unwrap());
    let output = command.args([shape, count].map(|number| number.to_string())).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).split_whitespace().flat_map(str::parse).collect()
}

/// Prints the medians over interleaved rounds, and returns whether they meet the target.
fn compare(shape: usize) -> bool {
    let round = |_| {
        let [small, large] = SIZES.map(|count| cost_apart(shape, count));
        [large[0], large[0] / small[0], large[1] / 1e6, large[1] / small[1]]
    };
    let mut rounds: Vec<_> = (0..ROUNDS).map(round).collect();
    let [seconds, time, megabytes, memory] = [0, 1, 2, 3].map(|figure| {
        rounds.sort_by(|a, b| a[figure].total_cmp(&b[figure]));
        rounds[ROUNDS / 2][figure]
    });
    let (name, missed) = (SHAPES[shape].0, if time.max(memory) > MAX_RATIO { "  MISSED" } else { "" });
    println!("{name:<26} {seconds:6.2} s {time:5.1}x   {megabytes:5.0} MB {memory:5.1}x{missed}");
    missed.is_empty()
}

fn main() -> ExitCode {
    if let [shape, count] = env::args().flat_map(|argument| argument.parse()).collect::<Vec<usize>>()[..] {
        let build =
            move || cost(&Instance::default().create_context(&Default::default())?, SHAPES[shape].1, count);
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(build).unwrap();
        let [seconds, bytes] = thread.join().unwrap().unwrap();
        println!("{seconds} {bytes}");
        return ExitCode::SUCCESS;
    }
    println!("Building {} operators, against {}: at most {MAX_RATIO}x", SIZES[1], SIZES[0]);
    let misses = (0..SHAPES.len()).filter(|&shape| !compare(shape)).count();
    ExitCode::from(misses as u8)
}
