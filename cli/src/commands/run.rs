//! `wnn run`.

use std::io::{IsTerminal, Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use webnn_core::graph::Number;
use webnn_core::text::Plain;
use webnn_onnx::Model;
use wnn::array::{Array, Kind};
use wnn::files;

use super::{Building, Setup, progress, with_advice};

pub const EXAMPLES: &str = "\
Examples:
  wnn run model.onnx --input in.npz --output out.npz
  wnn run model.onnx --input image=cat.npy --input mask=mask.npy --output out.npz

In Python, numpy.savez(\"in.npz\", image=array) writes the inputs and numpy.load(\"out.npz\") reads the outputs.";

#[derive(clap::Args)]
pub struct RunArguments {
    /// An .onnx file
    model: PathBuf,
    /// Where to write the outputs: an .npz file, or an .npy file if there is one output. `-` is standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    setup: Setup,
    #[command(flatten)]
    building: Building,
}

pub fn execute(arguments: &RunArguments, out: &mut impl Write) -> Result<()> {
    let RunArguments { setup, output, .. } = arguments;
    let model = Model::from_path(&arguments.model)?;
    if let Some(path) = output {
        files::check_destination(path, model.outputs().len())?;
        ensure!(
            !(files::is_standard(path) && stdout().is_terminal()),
            "standard output is a terminal, and an .npz file is binary; redirect it, or name a file"
        );
    }
    setup.check_destinations(&arguments.model, &model, &arguments.files(), Some(&arguments.building))?;
    let inputs = setup.inputs(&model)?;
    inputs.check_complete(&model)?;
    let instance = setup.device.instance();
    let context = arguments.building.context(setup, &instance)?;
    let imported = setup.import(&context, &model, &inputs).map_err(with_advice)?;
    drop(model);
    let session = arguments.building.build(setup, &context, imported)?;
    let results = progress::during("running", || session.run(&inputs))?;
    if let Some(path) = output {
        files::write_arrays(path, &results)?;
    }
    for (name, array) in &results {
        writeln!(out, "{}: {array} = [{}]", Plain::name(name), preview(array))?;
    }
    Ok(())
}

impl RunArguments {
    pub fn files(&self) -> Vec<&Path> {
        self.output.iter().map(PathBuf::as_path).collect()
    }
}

/// The first few elements.
fn preview(array: &Array) -> String {
    const SHOWN: usize = 6;
    let text = |(position, element): (usize, Number)| match array.dtype.kind {
        _ if position == SHOWN => "...".into(),
        Kind::Bool => (element.to_f64() != 0.0).to_string(),
        Kind::Float => format!("{:?}", element.to_f64() as f32),
        Kind::Int | Kind::Uint => element.to_string(),
    };
    array.elements().take(SHOWN + 1).enumerate().map(text).collect::<Vec<_>>().join(", ")
}
