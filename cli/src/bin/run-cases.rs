//! Does for many models what `wnn run` does for one, on one context. The tests use it.
//!
//! Each line of standard input names a folder with `model.onnx` and `in.npz`, and perhaps with the bounds of
//! some dimensions in `bounds.json`. The results go to its `out.npz`, and one line of JSON answers: `null`, or the `stage` that failed and its `message`.

use std::path::Path;

use anyhow::Result;
use serde_json::json;
use webnn_core::{Context, Instance};
use webnn_onnx::{ImportSettings, Model};
use wnn::files;
use wnn::session::{Imported, Inputs};

fn main() -> Result<()> {
    let instance = Instance::default();
    let context = instance.create_context(&Default::default())?;
    for folder in std::io::stdin().lines() {
        let mut stage = "import";
        let failure = run(&context, Path::new(&folder?), &mut stage).err();
        println!(
            "{}",
            json!(failure.map(|error| json!({ "stage": stage, "message": format!("{error:#}") })))
        );
    }
    Ok(())
}

fn run(context: &Context, folder: &Path, stage: &mut &str) -> Result<()> {
    let model = Model::from_path(folder.join("model.onnx"))?;
    let mut inputs = Inputs::default();
    inputs.add(&model, &folder.join("in.npz").to_string_lossy())?;
    let (mut settings, bounds) = (ImportSettings::default(), folder.join("bounds.json"));
    if bounds.exists() {
        settings.bounds = serde_json::from_slice(&std::fs::read(bounds)?)?;
    }
    let imported = Imported::with_settings(context, &model, settings, &inputs)?;
    *stage = "run";
    files::write_arrays(&folder.join("out.npz"), &imported.build(context, &Default::default())?.run(&inputs)?)
}
