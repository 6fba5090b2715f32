//! Records a pass.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::bindings::{BufferSpan, Slot};
use super::pass::{RecordedCommand, RecordedPass, Run, RunProfile};
use super::{Bindings, CommandBuffer, Execution};
use crate::error::refuse;
use crate::resource::{Buffer, Conversion, Graph, Profile, Resource, Store, Tensor};
use crate::{Error, ErrorKind, Result};

/// Records a standalone pass on the calling thread, without touching the device.
///
/// The pass keeps alive all that it names. A call that fails records nothing and makes the finished
/// command buffer invalid, so one check of the submit is enough.
pub struct CommandEncoder {
    pass: RecordedPass,
    /// Maps the address of each object that the pass holds to its index in the pass's list for that type.
    held: FxHashMap<usize, usize>,
    open_groups: usize,
}

/// The index of an object in `list`, to which it is added the first time.
fn hold<T: Clone>(
    held: &mut FxHashMap<usize, usize>,
    list: &mut Vec<T>,
    address: usize,
    object: &T,
) -> usize {
    *held.entry(address).or_insert_with(|| {
        list.push(object.clone());
        list.len() - 1
    })
}

impl CommandEncoder {
    pub(crate) fn new(store: &Arc<Store>, label: &str) -> Self {
        let pass = RecordedPass {
            store: store.clone(),
            label: label.to_owned(),
            commands: Vec::new(),
            slots: Vec::new(),
            graphs: Vec::new(),
            tensors: Vec::new(),
            resources: Vec::new(),
            executions: Vec::new(),
            conversions: Vec::new(),
            profiles: Vec::new(),
            error: None,
        };
        Self { pass, held: FxHashMap::default(), open_groups: 0 }
    }

    pub fn label(&self) -> &str {
        &self.pass.label
    }

    /// Replaces the label, which the command buffer gets too.
    pub fn set_label(&mut self, label: &str) {
        label.clone_into(&mut self.pass.label);
    }

    /// Runs a graph. Its inputs and outputs may be views of one buffer if no output overlaps another.
    pub fn dispatch(
        &mut self,
        graph: &Graph,
        inputs: &[(&str, &Tensor)],
        outputs: &[(&str, &Tensor)],
    ) -> Result<()> {
        self.dispatch_with(graph, &Bindings { inputs, outputs, ..Default::default() })
    }

    /// Runs a graph, optionally in the caller's scratch memory or with a profile.
    pub fn dispatch_with(&mut self, graph: &Graph, bindings: &Bindings<'_>) -> Result<()> {
        self.record(|this| {
            let (slots, sizes) = bindings.resolve(&this.pass.store, graph)?;
            let run = this.run(graph, bindings.tensors(), slots, 0..graph.steps().len(), bindings.profile);
            Ok(RecordedCommand::Run(Run { sizes, ..run }))
        })
    }

    /// Runs the next `count` steps of an execution, or as many as remain.
    pub fn dispatch_steps(&mut self, execution: &Execution, count: usize) -> Result<()> {
        self.advance(execution, |next| {
            if count == 0 {
                refuse!(Type, "the number of steps is 0");
            }
            Ok(next.saturating_add(count))
        })
    }

    /// Runs the next of the slices into which an execution is divided.
    pub fn dispatch_slice(&mut self, execution: &Execution) -> Result<()> {
        self.advance(execution, |next| Ok(execution.slice_end(next)))
    }

    /// Copies between tensors of one data type and number of elements.
    pub fn copy_tensor(&mut self, source: &Tensor, destination: &Tensor) -> Result<()> {
        self.record(|this| {
            let (from, to) = (this.check_operand(source)?, this.check_operand(destination)?);
            let (a, b) = (source.descriptor(), destination.descriptor());
            if a.data_type != b.data_type || a.element_count() != b.element_count() {
                refuse!(
                    Type,
                    "cannot copy {}, which is {a}, to {}, which is {b}",
                    source.name(),
                    destination.name()
                );
            }
            let is_one_buffer = from.buffer.resource.memory_key() == to.buffer.resource.memory_key();
            if is_one_buffer && from.offset.abs_diff(to.offset) < from.size {
                refuse!(Type, "cannot copy {} to {}, which overlaps it", source.name(), destination.name());
            }
            from.buffer.check_copies(true, false, "it is the source of a copy")?;
            to.buffer.check_copies(false, true, "it is the destination of a copy")?;
            Ok(RecordedCommand::Copy {
                source: this.hold_span(source),
                destination: this.hold_span(destination),
            })
        })
    }

    /// Sets every element to zero.
    pub fn clear_tensor(&mut self, tensor: &Tensor) -> Result<()> {
        self.record(|this| {
            this.check_operand(tensor)?.buffer.check_copies(false, true, "it is cleared")?;
            Ok(RecordedCommand::Clear(this.hold_span(tensor)))
        })
    }

    /// Converts a texture to a tensor, or a tensor to a texture.
    pub fn convert(&mut self, conversion: &Conversion) -> Result<()> {
        self.record(|this| {
            let texture = &conversion.texture().resource;
            texture.check(&this.pass.store)?;
            this.check_operand(conversion.tensor())?;
            let (buffer, texture) = (this.hold_span(conversion.tensor()).buffer, this.hold_resource(texture));
            let conversion =
                hold(&mut this.held, &mut this.pass.conversions, conversion.address(), conversion);
            Ok(RecordedCommand::Convert { conversion, buffer, texture })
        })
    }

    /// Opens a named group, which graphics debuggers show.
    pub fn push_debug_group(&mut self, label: &str) -> Result<()> {
        self.open_groups += 1;
        self.record(|_| Ok(RecordedCommand::PushDebugGroup(label.into())))
    }

    pub fn pop_debug_group(&mut self) -> Result<()> {
        self.record(|this| {
            let Some(open) = this.open_groups.checked_sub(1) else {
                refuse!(InvalidState, "no debug group is open")
            };
            this.open_groups = open;
            Ok(RecordedCommand::PopDebugGroup)
        })
    }

    /// Makes the pass invalid. A language binding calls this when its own checks have refused a command.
    pub fn fail(&mut self, error: Error) {
        self.pass.error.get_or_insert(error);
    }

    pub fn finish(mut self) -> CommandBuffer {
        if self.open_groups > 0 {
            let message = format!("{} debug groups are still open", self.open_groups);
            self.fail(Error::new(ErrorKind::InvalidState, message));
        }
        CommandBuffer(Arc::new(self.pass))
    }

    fn record(&mut self, make: impl FnOnce(&mut Self) -> Result<RecordedCommand>) -> Result<()> {
        let command = make(self).inspect_err(|error| self.fail(error.clone()))?;
        self.pass.commands.push(command);
        Ok(())
    }

    /// Records the next steps of `execution`. `end` maps the first of those steps to the end of the range.
    fn advance(&mut self, execution: &Execution, end: impl FnOnce(usize) -> Result<usize>) -> Result<()> {
        self.record(|this| {
            execution.check(&this.pass.store)?;
            let steps = execution.take_steps(end)?;
            let run = this.run(
                execution.graph(),
                execution.tensors(),
                execution.slots(),
                steps,
                execution.profile(),
            );
            let sizes = execution.sizes().clone();
            let execution = hold(&mut this.held, &mut this.pass.executions, execution.address(), execution);
            Ok(RecordedCommand::Run(Run { execution: Some(execution), sizes, ..run }))
        })
    }

    fn run<'a>(
        &mut self,
        graph: &Graph,
        tensors: impl IntoIterator<Item = &'a Tensor>,
        slots: impl IntoIterator<Item = Slot<&'a Buffer>>,
        steps: Range<usize>,
        profile: Option<&Profile>,
    ) -> Run {
        for tensor in tensors {
            hold(&mut self.held, &mut self.pass.tensors, tensor.address(), tensor);
        }
        let first = self.pass.slots.len();
        for slot in slots {
            let slot = slot.map(|buffer| self.hold_resource(&buffer.resource));
            self.pass.slots.push(slot);
        }
        let graph = hold(&mut self.held, &mut self.pass.graphs, graph.address(), graph);
        let profile = profile.map(|profile| {
            let ticks = self.hold_resource(&profile.ticks().resource);
            let profile = hold(&mut self.held, &mut self.pass.profiles, profile.address(), profile);
            RunProfile { profile, ticks }
        });
        Run {
            graph,
            slots: first..self.pass.slots.len(),
            steps,
            sizes: Default::default(),
            execution: None,
            profile,
        }
    }

    fn check_operand<'a>(&self, tensor: &'a Tensor) -> Result<BufferSpan<&'a Buffer>> {
        tensor.check(&self.pass.store)?;
        if tensor.is_constant() {
            refuse!(Type, "{} is a constant, which only a builder takes", tensor.name());
        }
        Ok(BufferSpan::of(tensor))
    }

    fn hold_span(&mut self, tensor: &Tensor) -> BufferSpan<usize> {
        hold(&mut self.held, &mut self.pass.tensors, tensor.address(), tensor);
        let BufferSpan { buffer, offset, size } = BufferSpan::of(tensor);
        BufferSpan { buffer: self.hold_resource(&buffer.resource), offset, size }
    }

    fn hold_resource(&mut self, resource: &Arc<Resource>) -> usize {
        hold(&mut self.held, &mut self.pass.resources, Arc::as_ptr(resource).addr(), resource)
    }
}
