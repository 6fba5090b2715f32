//! Runs problems on a device, under each set of schedules and limits.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::{LazyLock, Mutex};

use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use webnn_core::compile::Precision;
use webnn_core::kernel::{DeviceClass, MatrixDialect, MatrixUnit, Shader};
use webnn_core::{
    Bindings, BufferDescriptor, BuildSettings, Cache, Ceiling, Context, ContextOptions, ContextSettings,
    FastPathMode, Instance, Result, TensorOptions, compile,
};

use crate::case::{Problem, unpack};
use crate::reference::Tensor;

pub struct Device {
    pub name: &'static str,
    pub context: Context,
    settings: ContextSettings,
    building: BuildSettings,
}

/// One adapter five ways, so that every schedule runs whatever the adapter is.
pub static DEVICES: LazyLock<[Device; 5]> = LazyLock::new(|| {
    [
        ("software schedules", DeviceClass::Software, Ceiling::NONE, FastPathMode::Off),
        ("GPU schedules", DeviceClass::Gpu, Ceiling::NONE, FastPathMode::Off),
        ("software schedules at baseline", DeviceClass::Software, Ceiling::BASELINE, FastPathMode::Off),
        ("GPU schedules at baseline", DeviceClass::Gpu, Ceiling::BASELINE, FastPathMode::Off),
        ("GPU schedules with fast paths", DeviceClass::Gpu, Ceiling::NONE, FastPathMode::Trusted),
    ]
    .map(|(name, class, ceiling, fast_paths)| {
        let mut settings = ContextSettings::from(ContextOptions {
            device_class: Some(class),
            ceiling,
            ..Default::default()
        });
        settings.fast_paths = fast_paths;
        Device::open(name, settings)
    })
});

impl Device {
    fn open(name: &'static str, settings: ContextSettings) -> Self {
        static INSTANCE: LazyLock<Instance> = LazyLock::new(|| Instance::new(Default::default()));
        Self {
            name,
            context: INSTANCE.create_context_with(&settings).unwrap(),
            settings,
            building: Default::default(),
        }
    }

    /// The same context, whose builds have other settings.
    pub fn building_with(&self, building: BuildSettings) -> Self {
        Self { name: self.name, context: self.context.clone(), settings: self.settings.clone(), building }
    }

    pub fn with_bindings_of(&self, bytes: u64) -> Self {
        let mut settings = self.settings.clone();
        settings.options.ceiling.max_binding_bytes = bytes;
        Self::open(self.name, settings)
    }

    /// A twin that is tuned to the schedules of `rank` for `problem`, if any of its kernels has so many.
    pub fn tuned_to(&self, problem: &Problem, rank: usize) -> Option<Self> {
        let (options, traits) =
            (compile::Options { trial: Some(rank), ..Default::default() }, self.context.traits());
        let program =
            compile::Plan::new(&problem.network, &traits, Precision::Declared).program(&options).unwrap();
        let tuning = program.trials.iter().map(|trial| (trial.problem, trial.schedule)).collect();
        let mut settings = self.settings.clone();
        settings.options.cache =
            Some(Cache { tuning, pipelines: vec![] }.to_bytes(self.context.adapter_info()).into());
        (!program.trials.is_empty()).then(|| Self::open(self.name, settings))
    }

    /// The bytes of each output.
    pub fn run(&self, problem: &Problem) -> Result<Vec<Vec<u8>>> {
        self.run_at(problem, Precision::Declared)
    }

    pub fn run_at(&self, problem: &Problem, precision: Precision) -> Result<Vec<Vec<u8>>> {
        let (context, mut settings) = (&self.context, self.building.clone());
        settings.precision = precision;
        let graph = context.build_with(problem.network.clone(), &settings)?;
        graph.shaders().iter().for_each(|shader| translate(shader));
        if self.settings.fast_paths == FastPathMode::Trusted {
            self.leave_dawn_shaders(problem, precision)?;
        }
        let options = TensorOptions { readable: true, writable: true, ..Default::default() };
        let tensor = |descriptor, bytes: &[u8]| {
            let tensor = context.create_tensor(descriptor, &options)?;
            context.write_tensor(&tensor, bytes).map(|()| tensor)
        };

        let mut inputs = Vec::new();
        for port in graph.inputs() {
            inputs.push((&*port.name, tensor(&problem.tensors[&port.name], &problem.inputs[&port.name])?));
        }
        // Outputs start dirty, so that an element that is never written cannot pass for a zero.
        let mut contents: Vec<_> = graph
            .outputs()
            .iter()
            .map(|port| vec![0x5a; problem.tensors[&port.name].byte_length() as usize])
            .collect();
        let mut outputs = Vec::new();
        for (position, port) in graph.outputs().iter().enumerate() {
            outputs.push(match graph.states().iter().find(|state| state.1 == position) {
                Some(state) => (&*port.name, inputs[state.0].1.clone()),
                None => (&*port.name, tensor(&problem.tensors[&port.name], &contents[position])?),
            });
        }

        let [bound_inputs, bound_outputs] = [&inputs, &outputs]
            .map(|ports| ports.iter().map(|(name, tensor)| (*name, tensor)).collect::<Vec<_>>());
        // The scratch starts as NaN, which spoils any result that reads what this dispatch has not written.
        let mut blocks = Vec::new();
        for &size in graph.scratch_blocks() {
            let block =
                context.create_buffer(&BufferDescriptor { size, writable: true, ..Default::default() })?;
            context.write_buffer(&block, 0, &vec![0xff; size as usize])?;
            blocks.push(block);
        }
        let scratch = &Vec::from_iter(blocks.iter().map(|block| (block, 0)));
        context.dispatch_with(
            &graph,
            &Bindings { inputs: &bound_inputs, outputs: &bound_outputs, scratch, profile: None },
        )?;
        for ((_, tensor), bytes) in outputs.iter().zip(&mut contents) {
            context.read_tensor(tensor, bytes)?;
        }
        Ok(contents)
    }

    /// Leaves the shaders that Dawn would get if it had this device's features and lavapipe's matrices.
    fn leave_dawn_shaders(&self, problem: &Problem, precision: Precision) -> Result<()> {
        let (mut traits, mut matrix) = (self.context.traits(), MatrixUnit::new(8, (8, 8)).unwrap());
        matrix.dialect = MatrixDialect::Dawn;
        (traits.matrix_unit, traits.target.int64) = (Some(matrix), false);
        let program = compile::Plan::new(&problem.network, &traits, precision).program(&Default::default())?;
        for shader in program.shaders.iter().filter(|shader| shader.source.contains("subgroup_matrix")) {
            leave(&shader.source);
        }
        Ok(())
    }

    /// Runs `problem` and describes the first output that `expected` does not accept.
    pub fn check(&self, problem: &Problem, expected: &[Tensor]) -> Result<(), String> {
        let report = |what: String| format!("with {}: {what}\n{}", self.name, problem.listing);
        let results = self.run(problem).map_err(|error| report(error.to_string()))?;
        for ((port, bytes), expected) in problem.network.outputs().iter().zip(results).zip(expected) {
            let pairs = unpack(&problem.tensors[&port.name], &bytes).zip(&expected.elements);
            let mut wrong = pairs.enumerate().filter(|&(_, (actual, expected))| !expected.accepts(actual));
            if let Some((index, (actual, expected))) = wrong.next() {
                let (name, more) = (&port.name, wrong.count());
                return Err(report(format!(
                    "{name}[{index}] is {actual}, not {expected:?}; {more} more are wrong"
                )));
            }
        }
        Ok(())
    }
}

/// Leaves a shader for tools/check_kernels_on_dawn.py, and says whether it is new.
fn leave(source: &str) -> bool {
    static DONE: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let mut done = DONE.lock().unwrap();
    if !done.insert(source.into()) {
        return false;
    }
    // `make kit` takes this program to machines that have no such folder.
    // Runs that go side by side would clear each other's files.
    if std::env::var_os("CARGO").is_none() || std::env::var_os("WEBNN_TEST_SIDE_BY_SIDE").is_some() {
        return true;
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("kernels");
    if done.len() == 1 {
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder).unwrap();
    }
    fs::write(folder.join(format!("{}.wgsl", done.len())), source).unwrap();
    true
}

/// Asserts that the back ends for D3D12 and Metal take `shader`, whatever this machine runs.
fn translate(shader: &Shader) {
    let source = &shader.source;
    if !leave(source) {
        return;
    }
    let module = naga::front::wgsl::parse_str(source).unwrap();
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).unwrap();

    // D3D12 offers no matrices, so it is given none.
    if !module.types.iter().any(|(_, each)| matches!(each.inner, naga::TypeInner::CooperativeMatrix { .. })) {
        let options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_2, ..Default::default() };
        let written =
            hlsl::Writer::new(String::new(), &options, &Default::default()).write(&module, &info, None);
        let entry_points =
            written.unwrap_or_else(|error| panic!("HLSL: {error}\n{source}")).entry_point_names;
        assert!(entry_points.iter().all(Result::is_ok), "HLSL: {entry_points:?}\n{source}");
    }

    let options = msl::Options { lang_version: (2, 4), ..Default::default() };
    let written = msl::write_string(&module, &info, &options, &Default::default());
    let entry_points = written.unwrap_or_else(|error| panic!("MSL: {error}\n{source}")).1.entry_point_names;
    assert!(entry_points.iter().all(Result::is_ok), "MSL: {entry_points:?}\n{source}");
}
