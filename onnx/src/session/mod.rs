//! Runs a model at whatever sizes it is given, with few builds.
//!
//! The first shapes get a fixed graph. Once sizes vary, one graph with bounds serves them all, and the bounds grow
//! geometrically. Where the model does not allow that, each set of shapes gets a fixed graph.

mod bounds;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;
use webnn_core::graph::{Builder, Constant, Descriptor, Dimension, Size};
use webnn_core::{BuildMonitor, BuildSettings, Context, Error, ErrorKind, Graph, LogLevel, Result, Tensor};

use crate::import::{ImportSettings, Imported, Input, Output};
use crate::model::{self, Model};
use bounds::{History, Shapes, SizesByInput};

/// How many graphs a session keeps.
const MAX_GRAPHS: usize = 8;

/// What a run gives for one input. The contents are read only if they decide a shape or a branch.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Feed<'a> {
    /// In the input's data type. The shape may have no elements.
    Host {
        shape: &'a [u32],
        bytes: &'a [u8],
    },
    Device(&'a Tensor),
}

/// What one run gives and wants.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Run<'a> {
    /// By name: every input of the model, and any of its optional ones.
    pub feeds: &'a [(&'a str, Feed<'a>)],
    /// The names of the outputs that are wanted, or none for all. A build leaves out the others.
    pub outputs: &'a [&'a str],
    /// For a build that the run calls for, in place of that in the session's settings.
    pub monitor: Option<&'a BuildMonitor>,
}

/// The graph for some feeds, and what it gives for them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunPlan {
    /// Absent if no output has elements. It lacks the inputs that are unused, empty or built in.
    pub graph: Option<Graph>,
    /// Those that are wanted, and any others that the graph has. Those without elements are not among the graph's.
    pub outputs: Vec<PlannedOutput>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlannedOutput {
    pub name: String,
    pub descriptor: Descriptor,
    /// Whether it is a `bool` in the model, and so a `uint8` that is 0 or 1.
    pub is_bool: bool,
}

/// A model with the graphs that have been built from it. Any thread may use it.
pub struct Session {
    context: Context,
    model: Arc<Model>,
    settings: BuildSettings,
    /// The most recently used first.
    graphs: Mutex<VecDeque<Built>>,
    /// The history of shapes for each recent mode. This lock is held during a build and `graphs` is not, so
    /// runs that need no build can continue.
    building: Mutex<VecDeque<(Mode, History)>>,
    builds: Mutex<u64>,
}

/// The properties of a run that need a separate graph, whatever the bounds: which inputs are given and
/// non-empty, the input values that are built into the graph, and the wanted outputs.
#[derive(Clone, PartialEq)]
struct Mode {
    filled: BTreeMap<String, bool>,
    outputs: Names,
    values: InputValues,
}

type Names = BTreeSet<String>;
type InputValues = BTreeMap<String, Vec<u8>>;
type Feeds<'a> = BTreeMap<&'a str, Feed<'a>>;

struct Built {
    mode: Mode,
    /// The input values that are built into the graph: those of the mode, and any that importing with bounds
    /// needed too.
    values: InputValues,
    inputs: SizesByInput,
    outputs: Vec<Output>,
    graph: Option<Graph>,
}

impl Feed<'_> {
    fn shape(&self) -> &[u32] {
        match self {
            Self::Host { shape, .. } => shape,
            Self::Device(tensor) => &tensor.descriptor().shape,
        }
    }

    fn read(&self, context: &Context) -> Result<Vec<u8>> {
        match self {
            Self::Host { bytes, .. } => Ok(bytes.to_vec()),
            Self::Device(tensor) => {
                let mut bytes = vec![0; tensor.descriptor().byte_length() as usize];
                context.read_tensor(tensor, &mut bytes).map(|()| bytes)
            }
        }
    }
}

impl Built {
    /// The size that the feeds give each dimension. `None` if their shapes do not fit the graph's inputs.
    fn dimension_sizes(&self, feeds: &Feeds) -> Option<BTreeMap<&Dimension, u32>> {
        let mut given = BTreeMap::<&Dimension, u32>::new();
        if feeds.len() != self.inputs.len() {
            return None;
        }
        for (name, sizes) in &self.inputs {
            let shape =
                feeds.get(name.as_str()).map(Feed::shape).filter(|shape| shape.len() == sizes.len())?;
            let mut fits = |(size, &own)| match Size::as_dimension(size) {
                Some(dimension) => {
                    (1..=dimension.max).contains(&own) && *given.entry(dimension).or_insert(own) == own
                }
                None => size.as_fixed() == Some(own.into()),
            };
            if !sizes.iter().zip(shape).all(&mut fits) {
                return None;
            }
        }
        Some(given)
    }

    /// Checks the conditions that the graph's operators put on the sizes of its dimensions.
    fn check(&self, given: &BTreeMap<&Dimension, u32>) -> Result<()> {
        let Some(graph) = &self.graph else { return Ok(()) };
        let sizes = Vec::from_iter(given.iter().map(|(dimension, &size)| (&*dimension.name, size)));
        graph.output_descriptors(&sizes).map(drop)
    }

    /// `None` unless the graph takes feeds of these shapes, and has the outputs.
    fn plan(&self, feeds: &Feeds, wanted: &Names) -> Option<RunPlan> {
        let given = self.dimension_sizes(feeds)?;
        if !wanted.is_subset(&self.mode.outputs) || self.check(&given).is_err() {
            return None;
        }
        let size = |size: &Size| size.evaluate(&|dimension| given[dimension]) as u32;
        let planned = |output: &Output| {
            let shape = output
                .operand
                .as_ref()
                .map_or(output.shape.clone(), |operand| operand.sizes().iter().map(size).collect());
            PlannedOutput {
                name: output.name.clone(),
                descriptor: Descriptor::new(output.data_type, shape),
                is_bool: output.is_bool,
            }
        };
        Some(RunPlan { graph: self.graph.clone(), outputs: self.outputs.iter().map(planned).collect() })
    }

    /// Whether some sizes vary, and on the same axes as those of `other`.
    fn varies_like(&self, other: &Self) -> bool {
        let fixed = |built: &Self| Vec::from_iter(built.inputs.values().flatten().map(Size::as_fixed));
        fixed(self).contains(&None) && fixed(self) == fixed(other)
    }
}

impl Session {
    /// It builds nothing until it is given feeds.
    pub fn new(context: &Context, model: Arc<Model>, settings: &BuildSettings) -> Self {
        let (graphs, building, builds) = Default::default();
        Self { context: context.clone(), model, settings: settings.clone(), graphs, building, builds }
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// How many graphs it has built.
    pub fn build_count(&self) -> u64 {
        *self.builds.lock()
    }

    /// The plan for `run`, if that needs no build.
    pub fn find(&self, run: &Run) -> Result<Option<RunPlan>> {
        self.find_checked(&self.checked(run.feeds)?, &self.wanted(run.outputs)?)
    }

    /// The plan for `run`, after a build if that is needed.
    pub fn prepare(&self, run: &Run) -> Result<RunPlan> {
        let (feeds, wanted) = (&self.checked(run.feeds)?, &self.wanted(run.outputs)?);
        if let Some(plan) = self.find_checked(feeds, wanted)? {
            return Ok(plan);
        }
        let mut histories = self.building.lock();
        if let Some(plan) = self.find_checked(feeds, wanted)? {
            return Ok(plan);
        }
        let mut settings = self.settings.clone();
        settings.monitor = run.monitor.cloned().or(settings.monitor);

        // Import at fixed shapes first. That costs little compared with a build, and gives the errors that
        // the caller should see.
        let shapes: Shapes = feeds.iter().map(|(&name, feed)| (name.into(), feed.shape().into())).collect();
        let fixed = self.import(feeds, &InputValues::new(), bounds::fixed(&shapes));
        let fixed = fixed.map_err(|error| self.with_empty_dimensions(error, &shapes))?;
        let filled = shapes.iter().map(|(name, shape)| (name.clone(), !shape.contains(&0))).collect();
        let mode = Mode { filled, outputs: wanted.clone(), values: fixed.values.clone() };
        let known =
            histories.iter().position(|(own, _)| *own == mode).and_then(|index| histories.remove(index));
        histories.truncate(MAX_GRAPHS);
        histories.push_front(known.unwrap_or_else(|| (mode.clone(), History::default())));
        let history = &mut histories[0].1;

        let proposal = history.propose(&self.model, &shapes);
        // A varying size cannot be broadcast or sliced to length 0, so a second attempt keeps the sizes that
        // are 1 fixed.
        let narrower = proposal.as_ref().and_then(|sizes| bounds::keeping_ones(sizes, &shapes));
        for (attempt, sizes) in proposal.into_iter().chain(narrower).enumerate() {
            let is_kept = self.graphs.lock().iter().any(|built| built.mode == mode && built.inputs == sizes);
            let build = || self.build(self.import(feeds, &mode.values, sizes)?, &mode, &settings);
            match (!is_kept).then(build).transpose() {
                Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
                Err(error) if attempt == 0 => {
                    history.give_up();
                    let message =
                        format!("the session builds for each shape, as bounds are refused: {error}");
                    self.context.log(LogLevel::Warning, &message);
                    break;
                }
                _ => {}
            }
            if let Some(plan) = self.find_checked(feeds, wanted)? {
                return Ok(plan);
            }
        }
        let refusal = self
            .graphs
            .lock()
            .iter()
            .filter(|built| built.mode == mode)
            .find_map(|built| built.check(&built.dimension_sizes(feeds)?).err());
        if let Some(error) = refusal {
            let message = format!(
                "the session builds for these shapes alone, as its graph with bounds refuses them: {error}"
            );
            self.context.log(LogLevel::Warning, &message);
        }
        self.build(fixed, &mode, &settings)?;
        self.find_checked(feeds, wanted)?
            .ok_or_else(|| Error::new(ErrorKind::Type, "a feed has changed during the build"))
    }

    /// A refused node is described by its own shapes, so this adds which dimensions of the inputs are 0.
    fn with_empty_dimensions(&self, error: Error, shapes: &Shapes) -> Error {
        if error.kind() != ErrorKind::NotSupported {
            return error;
        }
        let mut first_inputs = BTreeMap::new();
        for port in self.model.all_inputs() {
            let sizes = shapes.get(&port.name).into_iter().flatten();
            for (dimension, &size) in port.shape.iter().flatten().zip(sizes) {
                if let (model::Dimension::Free(name), 0) = (dimension, size) {
                    first_inputs.entry(name).or_insert(&port.name);
                }
            }
        }
        let line = |(name, input)| format!("\nThe input {input:?} is empty: its dimension {name:?} is 0.");
        Error::new(error.kind(), format!("{error}{}", String::from_iter(first_inputs.into_iter().map(line))))
    }

    fn checked<'a>(&self, list: &[(&'a str, Feed<'a>)]) -> Result<Feeds<'a>> {
        let (mut feeds, wrong) = (Feeds::new(), |message: String| Err(Error::new(ErrorKind::Type, message)));
        for &(name, feed) in list {
            let port = self.model.all_inputs().iter().find(|port| port.name == name);
            // The import reports a name or a type that it cannot take.
            if let Some((port, data_type)) = port.and_then(|port| Some((port, port.data_type?))) {
                let count =
                    feed.shape().iter().fold(1, |count: u64, &size| count.saturating_mul(size.into()));
                let length = count.saturating_mul(data_type.bits().into()).div_ceil(8);
                match feed {
                    Feed::Host { shape, bytes } if bytes.len() as u64 != length => {
                        let given = bytes.len();
                        return wrong(format!(
                            "the input {name:?} is {port}, so {shape:?} takes {length} bytes, not {given}"
                        ));
                    }
                    Feed::Device(tensor) if tensor.descriptor().data_type != data_type => {
                        return wrong(format!(
                            "the input {name:?} is {port}, but its tensor is {}",
                            tensor.descriptor()
                        ));
                    }
                    _ => {}
                }
            }
            if feeds.insert(name, feed).is_some() {
                return wrong(format!("the input {name:?} is given twice"));
            }
        }
        match self.model.inputs().iter().find(|port| !feeds.contains_key(port.name.as_str())) {
            Some(port) => wrong(format!("the input {:?} ({port}) is not given", port.name)),
            None => Ok(feeds),
        }
    }

    fn wanted(&self, names: &[&str]) -> Result<Names> {
        let all = Names::from_iter(self.model.outputs().iter().map(|port| port.name.clone()));
        match names.iter().find(|name| !all.contains(**name)) {
            Some(name) => {
                Err(Error::new(ErrorKind::Type, format!("the model has no output {name:?}; it has {all:?}")))
            }
            None if names.is_empty() => Ok(all),
            None => Ok(names.iter().map(|&name| name.into()).collect()),
        }
    }

    fn find_checked(&self, feeds: &Feeds, wanted: &Names) -> Result<Option<RunPlan>> {
        // Reading a tensor waits for the device, so it is done once, and without the lock.
        let mut contents = InputValues::new();
        loop {
            let mut graphs = self.graphs.lock();
            let may_match = |built: &Built| {
                built.values.iter().all(|(name, own)| contents.get(name).is_none_or(|read| read == own))
            };
            let mut candidates = graphs.iter().enumerate().filter(|(_, built)| may_match(built));
            let Some((index, plan)) =
                candidates.find_map(|(index, built)| Some((index, built.plan(feeds, wanted)?)))
            else {
                return Ok(None);
            };
            let Some(unread) =
                graphs[index].values.keys().find(|name| !contents.contains_key(*name)).cloned()
            else {
                graphs.make_contiguous()[..=index].rotate_right(1);
                return Ok(Some(plan));
            };
            drop(graphs);
            let bytes = feeds[unread.as_str()].read(&self.context)?;
            contents.insert(unread, bytes);
        }
    }

    fn import(&self, feeds: &Feeds, values: &InputValues, sizes: SizesByInput) -> Result<Unbuilt> {
        let mut settings = ImportSettings { sizes, ..Default::default() };
        for (&name, feed) in feeds {
            let shape = feed.shape().to_vec();
            let input = match values.get(name) {
                Some(bytes) => Input::Value { shape, contents: Constant::from_bytes(bytes.clone()) },
                None => Input::Shape(shape),
            };
            settings.options.inputs.insert(name.into(), input);
        }
        let read = |name: &str| feeds[name].read(&self.context).map(Constant::from_bytes);
        let (builder, imported) = self.model.import_with_values(&self.context, &mut settings, read)?;
        let (mut values, mut sizes) = (InputValues::new(), settings.sizes);
        for (name, input) in settings.options.inputs {
            if let Input::Value { shape, contents } = input {
                sizes.insert(name.clone(), shape.into_iter().map(Size::from).collect());
                values.insert(name, contents.host_bytes().unwrap_or_default().to_vec());
            }
        }
        Ok(Unbuilt { builder, imported, values, inputs: sizes })
    }

    /// Builds a graph and caches it. It replaces a graph with lower bounds, or else the least recently used
    /// one if the cache is full.
    fn build(&self, unbuilt: Unbuilt, mode: &Mode, settings: &BuildSettings) -> Result<()> {
        let Unbuilt { mut builder, mut imported, values, inputs } = unbuilt;
        let mut left = mode.outputs.clone();
        imported.outputs.retain(|output| left.remove(&output.name));
        imported.warnings.iter().for_each(|warning| self.context.log(LogLevel::Warning, &warning.message));
        let operands = Output::named_operands(&imported.outputs);
        let build = || self.context.build_with(builder.finish(&operands, &[])?, settings);
        let graph = (!operands.is_empty()).then(build).transpose()?;
        *self.builds.lock() += u64::from(graph.is_some());

        let built = Built { mode: mode.clone(), values, inputs, outputs: imported.outputs, graph };
        let is_outgrown =
            |old: &Built| built.varies_like(old) && (&old.mode, &old.values) == (mode, &built.values);
        let mut graphs = self.graphs.lock();
        graphs.retain(|old| !is_outgrown(old));
        graphs.truncate(MAX_GRAPHS - 1);
        graphs.push_front(built);
        Ok(())
    }
}

struct Unbuilt {
    builder: Builder,
    imported: Imported,
    values: InputValues,
    inputs: SizesByInput,
}
