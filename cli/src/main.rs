//! The `wnn` tool.

#![forbid(unsafe_code)]

mod commands;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use commands::{bench, info, run};

const EXAMPLES: &str = "\
Examples:
  wnn info                                  list the adapters
  wnn info model.onnx                       a model's inputs, outputs, kernels and memory
  wnn run model.onnx --input in.npz --output out.npz
  wnn bench model.onnx --dim batch=1 --json";

/// Inspects, runs and times ONNX models on a GPU, through libwebnn.
#[derive(Parser)]
#[command(name = "wnn", version, after_help = EXAMPLES)]
enum Command {
    /// List the adapters, or describe a model and the kernels that it compiles to
    #[command(after_help = info::EXAMPLES)]
    Info(info::InfoArguments),
    /// Run a model on NumPy arrays
    #[command(after_help = run::EXAMPLES)]
    Run(run::RunArguments),
    /// Time a model's build and its runs
    #[command(after_help = bench::EXAMPLES)]
    Bench(bench::BenchArguments),
}

fn main() -> ExitCode {
    let command = Command::parse();
    let files = match &command {
        Command::Info(arguments) => arguments.files(),
        Command::Run(arguments) => arguments.files(),
        Command::Bench(arguments) => arguments.files(),
    };
    // If a file is written to standard output, the report goes to standard error instead.
    let out: &mut Box<dyn Write> = &mut match files.into_iter().any(wnn::files::is_standard) {
        true => Box::new(io::stderr()),
        false => Box::new(io::stdout().lock()),
    };
    let result = match command {
        Command::Info(arguments) => info::execute(&arguments, out),
        Command::Run(arguments) => run::execute(&arguments, out),
        Command::Bench(arguments) => bench::execute(&arguments, out),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        // A reader such as `head` has seen enough.
        Err(error)
            if error
                .downcast_ref()
                .is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            wnn::note(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
