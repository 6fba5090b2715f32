//! The subcommands, and the options that they share.

pub mod bench;
mod device;
mod graphviz;
pub mod info;
mod profile;
mod progress;
pub mod run;

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use webnn_core::compile;
use webnn_core::{BuildOptions, BuildSettings, Cache, Context, Instance, UnusableCache};
use webnn_onnx::{ImportError, ImportSettings, Model};
use wnn::files;
use wnn::session::{Imported, Inputs, Session};

use device::Device;

/// How to size a model and where to run it.
#[derive(clap::Args)]
pub struct Setup {
    /// Arrays by name in an .npz file, or one as NAME=FILE.npy. Their shapes set the free dimensions. `-` is standard input
    #[arg(short, long, value_name = "FILE")]
    input: Vec<String>,
    /// The size of a free dimension. NAME=..MAX builds for any size up to MAX, and runs at that of the inputs, or else at MAX
    #[arg(short, long, value_name = "NAME=N", value_parser = dimension)]
    dim: Vec<(String, Extent)>,
    #[command(flatten)]
    device: Device,
    /// The data types to compute in
    #[arg(long, default_value = "declared")]
    precision: Precision,
    /// Keep the memory for intermediates within this, by computing large ones in bands
    #[arg(long, value_name = "MIB", value_parser = mebibytes)]
    scratch_budget: Option<u64>,
    /// Use no algorithm that spreads a large or non-finite value beyond its receptive field
    #[arg(long)]
    exact_receptive_fields: bool,
}

fn mebibytes(text: &str) -> Result<u64> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0);
    Ok((number.context("it must be a number of MiB, as in 192")? * f64::from(1 << 20)) as u64)
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Precision {
    /// The model's own
    Declared,
    /// float16 for the weights and the activations of a float32 model
    Float16,
}

/// How to build a model.
#[derive(clap::Args)]
pub struct Building {
    /// Spend up to this long on finding the fastest schedule of each kernel
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    tune: Option<Duration>,
    /// Keep the results of tuning and of checks, and the driver's pipelines, in this file
    #[arg(long, value_name = "FILE")]
    cache: Option<PathBuf>,
}

fn seconds(text: &str) -> Result<Duration> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.context("it must be a number of seconds, as in 30")
}

impl Building {
    fn context(&self, setup: &Setup, instance: &Instance) -> Result<Context> {
        setup.device.context(instance, self.cache.as_deref().map(read_cache).transpose()?)
    }

    fn build(&self, setup: &Setup, context: &Context, imported: Imported) -> Result<Session> {
        let options = BuildOptions { tuning_budget: self.tune.unwrap_or_default(), ..Default::default() };
        let settings = setup.build_settings(options);
        let session = progress::during("building", || imported.build_with(context, &settings))?;
        if let Some(path) = &self.cache {
            files::write_whole(path, &context.cache_data()?)?;
        }
        Ok(session)
    }
}

/// Returns no bytes if the file does not exist yet. A file of another kind is refused, since it would be
/// replaced.
fn read_cache(path: &Path) -> Result<Vec<u8>> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        result => result.with_context(|| format!("cannot read {}", path.display()))?,
    };
    if !bytes.is_empty() && Cache::from_bytes(&bytes, &Default::default()) == Err(UnusableCache::NotACache) {
        bail!("{} is not a cache; name another file", path.display());
    }
    Ok(bytes)
}

#[derive(Clone, Copy)]
enum Extent {
    Exactly(u32),
    UpTo(u32),
}

fn dimension(text: &str) -> Result<(String, Extent)> {
    let (name, size) = text.rsplit_once('=').context("it must be NAME=N, as in batch=1, or NAME=..MAX")?;
    let extent = match size.trim().strip_prefix("..") {
        Some(max) => max.parse().map(Extent::UpTo),
        None => size.trim().parse().map(Extent::Exactly),
    };
    Ok((name.into(), extent.map_err(|_| anyhow!("{size:?} is not a size"))?))
}

impl Setup {
    /// Checks, before any long work, that each of `outputs` and the cache can be written, and that none is a
    /// file to read or is named twice.
    fn check_destinations(
        &self,
        model_path: &Path,
        model: &Model,
        outputs: &[&Path],
        building: Option<&Building>,
    ) -> Result<()> {
        let inputs = self
            .input
            .iter()
            .flat_map(|input| [input.as_str(), input.split_once('=').map_or("", |named| named.1)]);
        // Standard input may be a file too.
        let inputs = inputs.map(|input| if input == "-" { "/dev/stdin" } else { input });
        let sources = inputs.map(Path::new).chain([model_path]).flat_map(fs::canonicalize);
        let sources: Vec<PathBuf> = sources.chain(model.external_files().iter().cloned()).collect();
        let cache = building.and_then(|building| building.cache.as_deref());
        ensure!(
            !cache.is_some_and(files::is_standard),
            "the cache is read and then written, so it must be a file"
        );
        let mut targets = Vec::new();
        for path in outputs.iter().copied().chain(cache) {
            files::check_destination(path, 1)?;
            let target = match files::is_standard(path) {
                true => path.into(),
                false => fs::canonicalize(path).or_else(|_| std::path::absolute(path))?,
            };
            let name = path.display();
            // Reading the cache refuses any file that is not one.
            let is_source = sources.contains(&target) && Some(path) != cache;
            ensure!(!is_source, "{name} is one of the files to read; write to another");
            ensure!(
                !targets.contains(&target),
                "{name} is named for two outputs; give each a file of its own"
            );
            targets.push(target);
        }
        Ok(())
    }

    fn build_settings(&self, options: BuildOptions) -> BuildSettings {
        let mut settings = BuildSettings::from(options);
        settings.precision = match self.precision {
            Precision::Declared => compile::Precision::Declared,
            Precision::Float16 => compile::Precision::Float16,
        };
        settings.scratch_budget = self.scratch_budget;
        settings.exact_receptive_fields = self.exact_receptive_fields;
        settings
    }

    fn inputs(&self, model: &Model) -> Result<Inputs> {
        let mut inputs = Inputs::default();
        self.input.iter().try_for_each(|argument| inputs.add(model, argument))?;
        Ok(inputs)
    }

    fn import(&self, context: &Context, model: &Model, inputs: &Inputs) -> Result<Imported, ImportError> {
        let mut settings = ImportSettings::default();
        for (name, extent) in self.dim.iter().cloned() {
            match extent {
                Extent::Exactly(size) => settings.options.dimensions.insert(name, size),
                Extent::UpTo(max) => settings.bounds.insert(name, max),
            };
        }
        Imported::with_settings(context, model, settings, inputs)
    }
}

/// The flags that would set the free dimensions which `error` lists.
fn dimension_flags(error: &ImportError) -> String {
    let flag = |name: &String| match name.chars().all(|c| c.is_alphanumeric() || "_:.-/".contains(c)) {
        true => format!("--dim {name}=N"),
        false => format!("--dim '{name}=N'"),
    };
    error.unset_dimensions.iter().map(flag).collect::<Vec<_>>().join(" ")
}

/// Adds advice on which flags would fix the error.
fn with_advice(error: ImportError) -> anyhow::Error {
    match (&error.unset_dimensions[..], &error.needed_values[..]) {
        ([_, ..], _) => anyhow!("{error}\nUse {}, or --input.", dimension_flags(&error)),
        (_, [_, ..]) => anyhow!(
            "{error}\nAn input that is given with --input is built in as a constant if a shape needs it."
        ),
        _ => error.into(),
    }
}

/// Formats a number of bytes in B, KiB or MiB.
fn size(bytes: u64) -> String {
    match bytes {
        ..1024 => format!("{bytes} B"),
        1024..0x10_0000 => format!("{:.1} KiB", bytes as f64 / 1024.0),
        _ => format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20)),
    }
}
