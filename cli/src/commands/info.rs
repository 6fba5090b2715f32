//! `wnn info`.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use webnn_core::compile::{Place, Plan, Program};
use webnn_core::graph::Network;
use webnn_core::kernel::{FastPath, Target};
use webnn_core::text::Plain;
use webnn_core::{Context, ErrorKind, FastPathState};
use webnn_onnx::Model;
use wnn::files;

use super::{Setup, dimension_flags, graphviz, progress, size, with_advice};

pub const EXAMPLES: &str = "\
Examples:
  wnn info
  wnn info minilm.onnx --dim batch_size=1 --dim sequence_length=128
  wnn info resnet18.onnx --graphviz resnet18.dot --wgsl shaders";

#[derive(clap::Args)]
pub struct InfoArguments {
    /// An .onnx file. Without one, the adapters are listed
    model: Option<PathBuf>,
    /// Write the compiled graph for Graphviz
    #[arg(long, value_name = "FILE", requires = "model")]
    graphviz: Option<PathBuf>,
    /// Write each shader to FOLDER/NUMBER.wgsl
    #[arg(long, value_name = "FOLDER", requires = "model")]
    wgsl: Option<PathBuf>,
    /// Write the primitives and the schedule of each kernel
    #[arg(long, value_name = "FILE", requires = "model")]
    primitives: Option<PathBuf>,
    #[command(flatten)]
    setup: Setup,
}

impl InfoArguments {
    pub fn files(&self) -> Vec<&Path> {
        self.graphviz.iter().chain(&self.primitives).map(PathBuf::as_path).collect()
    }
}

pub fn execute(arguments: &InfoArguments, out: &mut impl Write) -> Result<()> {
    match &arguments.model {
        Some(path) => describe_model(path, arguments, out),
        None => list_adapters(&arguments.setup, out),
    }
}

fn list_adapters(setup: &Setup, out: &mut impl Write) -> Result<()> {
    let instance = setup.device.instance();
    let chosen = setup.device.context(&instance, None)?.adapter_info().clone();
    for (number, adapter) in instance.adapters().into_iter().enumerate() {
        let info = adapter.info().clone();
        writeln!(out, "Adapter {number}: {}{}", info.name, if info == chosen { " (in use)" } else { "" })?;
        writeln!(
            out,
            "  Kind      {:?}, through {:?}\n  Driver    {}",
            info.kind, info.backend, info.driver
        )?;
        let mut settings = setup.device.context_settings();
        settings.options.adapter = Some(adapter);
        match instance
            .create_context_with(&settings)
            .and_then(|context| context.check_fast_paths().map(|()| context))
        {
            Ok(context) => {
                if let Some(compiler) = context.hlsl_compiler() {
                    writeln!(out, "  Compiler  {}", format!("{compiler:?}").to_uppercase())?;
                }
                describe_target(context.target(), out)?;
                describe_fast_paths(&context, out)?;
            }
            Err(error) => writeln!(out, "  Unusable  {error}")?,
        }
    }
    Ok(())
}

fn describe_target(target: &Target, out: &mut impl Write) -> Result<()> {
    let subgroups = target.subgroup_sizes.map(|(least, most)| match least == most {
        true => format!("subgroups of {least}"),
        false => format!("subgroups of {least} to {most}"),
    });
    let types = [(target.float16, "float16"), (target.int64, "int64")];
    let features: Vec<_> = types
        .into_iter()
        .filter(|(is_supported, _)| *is_supported)
        .map(|(_, name)| name.to_owned())
        .chain(subgroups)
        .collect();
    writeln!(out, "  Features  {}", if features.is_empty() { "none".into() } else { features.join(", ") })?;
    let (tensor, buffer) = (size(target.max_binding_bytes), size(target.max_buffer_bytes));
    let (bindings, workgroup) = (target.max_storage_buffers, size(target.max_workgroup_bytes.into()));
    Ok(writeln!(
        out,
        "  Limits    {tensor} a tensor, {buffer} a buffer, {bindings} bindings, {workgroup} a workgroup"
    )?)
}

fn describe_fast_paths(context: &Context, out: &mut impl Write) -> Result<()> {
    let class = format!("{:?}", context.target().class).to_lowercase();
    writeln!(out, "  Class     {class}")?;
    for &path in FastPath::ALL {
        let matrix = context.traits().matrix_unit.filter(|_| path == FastPath::MatrixUnits);
        let state = match (context.fast_path_state(path), matrix) {
            (FastPathState::InUse, Some(matrix)) => format!("in use, {0}x{0}x{0}", matrix.size),
            (FastPathState::InUse, None) => "in use".into(),
            (FastPathState::Off, _) => "off".into(),
            (FastPathState::Wrong, _) => "off, for wrong results".into(),
            (FastPathState::Slower, _) => "off, for being slower".into(),
            (FastPathState::Unchecked, _) => "unchecked".into(),
            _ => "unavailable".into(),
        };
        writeln!(out, "  Fast path {path}: {state}")?;
    }
    Ok(())
}

fn describe_model(path: &Path, arguments: &InfoArguments, out: &mut impl Write) -> Result<()> {
    let (model, setup) = (Model::from_path(path)?, &arguments.setup);
    setup.check_destinations(path, &model, &arguments.files(), None)?;
    ensure!(!arguments.wgsl.as_deref().is_some_and(files::is_standard), "--wgsl needs a folder");
    let opset = model.opset().map_or(String::new(), |opset| format!(", opset {opset}"));
    writeln!(out, "{}{opset}", Plain::name(path.display()))?;
    let optional = Some(("Optional inputs", model.optional_inputs())).filter(|(_, ports)| !ports.is_empty());
    for (title, ports) in
        [Some(("Inputs", model.inputs())), optional, Some(("Outputs", model.outputs()))].into_iter().flatten()
    {
        writeln!(out, "{title}")?;
        ports
            .iter()
            .try_for_each(|port| writeln!(out, "  {}: {}", Plain::name(&port.name), Plain::name(port)))?;
    }

    let instance = setup.device.instance();
    let context = setup.device.context(&instance, None)?;
    let writes_files =
        arguments.graphviz.is_some() || arguments.wgsl.is_some() || arguments.primitives.is_some();
    let network = match setup.import(&context, &model, &setup.inputs(&model)?) {
        Err(error)
            if !error.unset_dimensions.is_empty()
                && error.error.kind() == ErrorKind::Type
                && !writes_files =>
        {
            return Ok(writeln!(
                out,
                "For its kernels and memory, add {}",
                Plain::name(dimension_flags(&error))
            )?);
        }
        imported => imported.map_err(with_advice)?.network.context("no output has any elements")?,
    };
    context.check_fast_paths()?;
    let traits = context.traits();
    let choices = setup.build_settings(Default::default()).choices();
    let plan = progress::during("compiling", || Plan::with(&network, &traits, &choices));
    if let Some(file) = &arguments.primitives {
        files::write_whole(file, Plain::lines(&plan).to_string().as_bytes())?;
    }
    let program = progress::during("compiling", || plan.program(&Default::default()))?;
    if let Some(file) = &arguments.graphviz {
        files::write_whole(file, graphviz::render(&program).as_bytes())?;
    }
    if let Some(folder) = &arguments.wgsl {
        std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        for (number, shader) in program.shaders.iter().enumerate() {
            files::write_whole(&folder.join(format!("{number}.wgsl")), shader.source.as_bytes())?;
        }
    }
    writeln!(out, "Compiled for {}", context.adapter_info().name)?;
    describe_fast_paths(&context, out)?;
    describe_program(&program, &network, out)
}

fn describe_program(program: &Program, network: &Network, out: &mut impl Write) -> Result<()> {
    let total: f64 = program.steps.iter().map(|step| step.cost as f64).sum();
    writeln!(out, "  Kernel  Shader  Est. cost  Operators")?;
    for (number, step) in program.steps.iter().enumerate() {
        let share = 100.0 * step.cost as f64 / total.max(1.0);
        writeln!(
            out,
            "  {number:6}  {:6}  {share:8.1}%  {}",
            step.shader,
            Plain::name(step.operators.join(", "))
        )?;
    }
    for output in network.outputs() {
        let (data_type, sizes) = (network.descriptor(output.value).data_type, network.sizes(output.value));
        writeln!(
            out,
            "  Result   {}: {}",
            Plain::name(&output.name),
            Plain::name(format_args!("{data_type}{sizes:?}"))
        )?;
    }
    let places = program.steps.iter().flat_map(|step| &step.bindings).map(|binding| binding.place);
    let weights: BTreeSet<_> = places
        .filter_map(|place| if let Place::Weight(index) = place { Some(index) } else { None })
        .collect();
    let ports = program.inputs.iter().chain(&program.outputs);
    writeln!(out, "  Kernels  {}", program.steps.len())?;
    writeln!(
        out,
        "  Weights  {}",
        size(weights.into_iter().map(|index| program.weights[index].byte_length).sum())
    )?;
    writeln!(out, "  Scratch  {}", size(program.scratch_blocks.iter().sum()))?;
    Ok(writeln!(out, "  Tensors  {}", size(ports.map(|port| port.descriptor.byte_length()).sum()))?)
}
