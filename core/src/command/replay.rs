//! The one routine that lowers passes to the commands of the device.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;

use super::bindings::{BufferSpan, Role, Route};
use super::pass::{RecordedCommand, RecordedPass, Run, RunProfile};
use super::{CommandBuffer, Execution};
use crate::compile::sizing::SIZES_BYTES;
use crate::error::refuse;
use crate::gpu::{self, Dispatch, Dispatches, Op, Range};
use crate::resource::{Block, Conversion, Executable, Graph, Memory, Resource, SizesWriter, Store};
use crate::{Error, Result};

/// The objects that submitted work keeps alive until it is done.
#[derive(Default)]
pub(crate) struct Pins {
    pub memory: Vec<Arc<Memory>>,
    executables: SmallVec<[Arc<Executable>; 2]>,
    /// The commands, which keep their bind groups and other objects alive.
    pub ops: SmallVec<[Vec<Op>; 2]>,
}

impl Pins {
    pub fn of(memory: Vec<Arc<Memory>>) -> Self {
        Self { memory, ..Self::default() }
    }
}

/// Lowers passes for one queue. Lowering may allocate memory, so it runs outside the timeline's lock, and
/// only [`Self::check`] runs inside. Nothing that the caller can see changes before [`Self::commit`].
pub(crate) struct Replay<'a> {
    store: &'a Arc<Store>,
    queue: usize,
    upload: SizesWriter<'a>,
    pub ops: Vec<Op>,
    /// The debug groups that are open.
    groups: Vec<Arc<str>>,
    /// The writes of conversions' parameters. They go before all other commands, so that they do not split a
    /// compute pass.
    preamble: Vec<Op>,
    pins: Pins,
    passes: SmallVec<[&'a RecordedPass; 2]>,
    /// Each execution that advances, with the steps that it runs, in order.
    executions: Vec<(&'a Execution, &'a Run)>,
    /// Each use of a texture, and whether it writes.
    conversions: Vec<(&'a Resource, bool)>,
}

/// The pinned objects of one pass, in the order of its lists.
struct Pinned {
    memory: SmallVec<[Arc<Memory>; 8]>,
    executables: SmallVec<[Arc<Executable>; 2]>,
}

impl Pinned {
    fn range(&self, span: BufferSpan<usize>) -> Range {
        self.memory[span.buffer].range(span.offset, span.size)
    }
}

impl<'a> Replay<'a> {
    pub fn new(
        store: &'a Arc<Store>,
        queue: usize,
        command_buffers: &[&'a CommandBuffer],
        upload: SizesWriter<'a>,
    ) -> Result<Self> {
        let mut replay = Self {
            store,
            queue,
            upload,
            ops: Vec::new(),
            groups: Vec::new(),
            preamble: Vec::new(),
            pins: Pins::of(Vec::with_capacity(8)),
            passes: SmallVec::new(),
            executions: Vec::new(),
            conversions: Vec::new(),
        };
        command_buffers.iter().try_for_each(|commands| replay.append(commands))?;
        if !replay.preamble.is_empty() {
            replay.ops.splice(0..0, replay.preamble.drain(..));
        }
        Ok(replay)
    }

    fn append(&mut self, commands: &'a CommandBuffer) -> Result<()> {
        let pass = &*commands.0;
        self.store.check_owns(&pass.store, commands.name())?;
        if let Some(cause) = &pass.error {
            return Err(Error::new(cause.kind(), format_args!("{} is invalid: {cause}", commands.name())));
        }
        let executables = pass.graphs.iter().map(Graph::pin).collect::<Result<_>>()?;
        pass.tensors.iter().try_for_each(|tensor| tensor.check(self.store))?;
        let memory = pass.resources.iter().map(|resource| resource.pin()).collect::<Result<_>>()?;
        self.passes.push(pass);

        let pinned = Pinned { memory, executables };
        for command in &pass.commands {
            match command {
                RecordedCommand::Run(run) => self.run(pass, &pinned, run)?,
                RecordedCommand::Copy { source, destination } => {
                    let [from, to] =
                        [source, destination].map(|span| pass.resources[span.buffer].memory_key());
                    self.copy(pinned.range(*source), pinned.range(*destination), from == to)?;
                }
                RecordedCommand::Clear(span) => self.transfer(Op::Clear(pinned.range(*span))),
                &RecordedCommand::Convert { conversion, buffer, texture } => {
                    self.use_texture(
                        &pass.resources[texture],
                        pass.conversions[conversion].writes_texture(),
                    )?;
                    self.convert(
                        &pass.conversions[conversion],
                        &pinned.memory[buffer],
                        &pinned.memory[texture],
                    )?;
                }
                RecordedCommand::PushDebugGroup(label) => self.groups.push(label.clone()),
                RecordedCommand::PopDebugGroup => drop(self.groups.pop()),
            }
        }
        self.pins.memory.extend(pinned.memory);
        self.pins.executables.extend(pinned.executables);
        Ok(())
    }

    /// Every resource that the passes use.
    pub fn resources(&self) -> impl Iterator<Item = &'a Arc<Resource>> {
        self.passes.iter().flat_map(|pass| &pass.resources)
    }

    /// Checks that each pass starts at its execution's next step.
    pub fn check(&self) -> Result<()> {
        for (position, (execution, run)) in self.executions.iter().enumerate() {
            let earlier =
                self.executions[..position].iter().rfind(|(other, _)| other.address() == execution.address());
            let next = match earlier {
                Some((_, earlier)) => execution.step_after(&earlier.steps),
                None => execution.submitted().load(Relaxed),
            };
            if run.steps.start != next {
                refuse!(
                    InvalidState,
                    "{} is at step {next}, but the pass starts at step {}: submit its passes in the order of \
                     their recording, or reset it",
                    execution.name(),
                    run.steps.start
                );
            }
        }
        Ok(())
    }

    /// The executions that the passes advance.
    pub fn executions(&self) -> impl Iterator<Item = &Execution> {
        self.executions.iter().map(|(execution, _)| *execution)
    }

    /// Records that the device has accepted the commands, and returns the objects to keep alive for them.
    pub fn commit(&mut self) -> Pins {
        for (execution, run) in &self.executions {
            execution.submitted().store(execution.step_after(&run.steps), Relaxed);
        }
        std::mem::take(&mut self.pins)
    }

    fn run(&mut self, pass: &'a RecordedPass, pinned: &Pinned, run: &'a Run) -> Result<()> {
        let graph = &pass.graphs[run.graph];
        if let Some(execution) = run.execution {
            self.executions.push((&pass.executions[execution], run));
        }
        let (is_first, is_last) = (run.steps.start == 0, run.steps.end == graph.steps().len());

        let mut places = SmallVec::<[_; 8]>::new();
        let (mut copies_back, mut staged) = (Vec::new(), 0);
        for slot in &pass.slots[run.slots.clone()] {
            let stand_in = match slot.route {
                Route::Staged if slot.role != Role::Alias => {
                    staged += 1;
                    self.block(Block::Staging(staged - 1), slot.span.size)?
                }
                Route::StagedIn(buffer) => pinned.memory[buffer].clone(),
                _ => {
                    places.push((pinned.memory[slot.span.buffer].clone(), slot.span.offset));
                    continue;
                }
            };
            let (view, copy) = (pinned.range(slot.span), stand_in.range(0, slot.span.size));
            if is_first && slot.role != Role::Output {
                self.transfer(copy_op(view.clone(), copy.clone()));
            }
            if is_last && slot.role != Role::Input {
                copies_back.push(copy_op(copy, view));
            }
            places.push((stand_in, 0));
        }
        let port_count = graph.inputs().len() + graph.outputs().len();
        if places.len() == port_count {
            for (index, &size) in graph.scratch_blocks().iter().enumerate() {
                places.push((self.block(Block::Scratch(index), size)?, 0));
            }
        }

        let (sizing, executable, mut port_bytes) =
            (graph.sizing(), &pinned.executables[run.graph], Vec::new());
        if !run.sizes.is_empty() {
            port_bytes.extend(pass.slots[run.slots.clone()][..port_count].iter().map(|slot| slot.span.size));
            let (block, words) = (self.block(Block::Sizes, SIZES_BYTES)?, sizing.words(&run.sizes));
            if !words.is_empty() && self.store.gpu.capabilities.inline_writes {
                self.transfer(Op::Update { buffer: block.object.clone(), words });
            } else if !words.is_empty() {
                let source = executable.sizes(words, self.queue, self.upload)?;
                self.transfer(copy_op(source.range(0, source.size), block.range(0, source.size)));
                self.pins.memory.push(source);
            }
            places.push((block, 0));
        }

        let (ports, scratch) = places.split_at(port_count);
        let parts = executable.dispatches(run.steps.clone(), ports, &port_bytes, scratch)?;
        let dispatches =
            parts.iter().flat_map(|part| part.iter()).zip(run.steps.clone()).map(|(dispatch, step)| {
                Dispatch {
                    workgroups: sizing.workgroups(step, dispatch.workgroups, &run.sizes),
                    ..dispatch.clone()
                }
            });
        let has_work = |dispatch: &Dispatch| !dispatch.workgroups.contains(&0);
        if let Some(RunProfile { profile, ticks }) = run.profile {
            let profile = &pass.profiles[profile];
            // WebGPU has timestamps only at the ends of passes.
            self.ops.extend(dispatches.zip(run.steps.clone()).map(|(dispatch, step)| {
                let timestamps = Some(profile.queries(step));
                let alone = gpu::Pass::of(Some(dispatch).filter(has_work).into_iter().collect());
                Op::Pass(gpu::Pass { groups: self.groups.clone(), timestamps, ..alone })
            }));
            self.ops.extend(profile.resolve(run.steps.clone(), &pinned.memory[ticks]));
        } else if run.sizes.is_empty() {
            self.compute(parts);
        } else {
            self.compute(vec![Dispatches::once(dispatches.filter(has_work).collect())]);
        }
        copies_back.into_iter().for_each(|copy| self.transfer(copy));
        Ok(())
    }

    fn convert(&mut self, conversion: &Conversion, data: &Memory, texture: &Memory) -> Result<()> {
        let mut copies = Vec::new();
        for (index, part) in conversion.parts().iter().enumerate() {
            let rows = part.rows_size().map(|size| self.block(Block::Staging(index), size)).transpose()?;
            self.compute(vec![conversion.dispatch(index, data, rows.as_deref().unwrap_or(texture))?]);
            copies.extend(rows.map(|rows| conversion.copy(index, &rows, texture)));
        }
        copies.into_iter().for_each(|copy| self.transfer(copy));
        for (uniforms, words) in conversion.uniforms() {
            let is_written =
                |op: &Op| matches!(op, Op::Update { buffer, .. } if buffer.id() == uniforms.object.id());
            if self.store.gpu.capabilities.inline_writes && !self.preamble.iter().any(is_written) {
                self.preamble.push(Op::Update { buffer: uniforms.object.clone(), words: words.to_vec() });
            }
            self.pins.memory.push(uniforms.clone());
        }
        Ok(())
    }

    /// Refuses to write an image through one import and use it through another, since each import tracks its
    /// own layout and barriers.
    fn use_texture(&mut self, texture: &'a Resource, writes: bool) -> Result<()> {
        let Some(identity) = texture.identity.get() else { return Ok(()) };
        for &(other, other_writes) in &self.conversions {
            if other.identity.get() == Some(identity)
                && !std::ptr::eq(other, texture)
                && (writes || other_writes)
            {
                refuse!(
                    Type,
                    "{} and {} are the same part of one image, and one of them is written: import it once",
                    other.name(),
                    texture.name()
                );
            }
        }
        self.conversions.push((texture, writes));
        Ok(())
    }

    /// Copies a range. Devices refuse a copy within one buffer, so that goes through a staging block.
    fn copy(&mut self, mut source: Range, destination: Range, is_one_buffer: bool) -> Result<()> {
        if is_one_buffer {
            let detour = self.block(Block::Staging(0), source.size)?.range(0, source.size);
            self.transfer(copy_op(source, detour.clone()));
            source = detour;
        }
        self.transfer(copy_op(source, destination));
        Ok(())
    }

    /// Adds dispatches to the pass that is open, or to a new one.
    fn compute(&mut self, dispatches: Vec<Dispatches>) {
        match self.ops.last_mut() {
            Some(Op::Pass(open)) if open.groups == self.groups => open.dispatches.extend(dispatches),
            _ => self.ops.push(Op::Pass(gpu::Pass {
                groups: self.groups.clone(),
                dispatches,
                timestamps: None,
            })),
        }
    }

    /// Adds a command that must be outside a compute pass.
    fn transfer(&mut self, op: Op) {
        self.ops.extend(self.groups.iter().cloned().map(Op::PushDebugGroup));
        self.ops.push(op);
        self.ops.extend(self.groups.iter().map(|_| Op::PopDebugGroup));
    }

    fn block(&mut self, block: Block, size: u64) -> Result<Arc<Memory>> {
        let memory = self.store.block(self.queue, block, size)?;
        self.pins.memory.push(memory.clone());
        Ok(memory)
    }
}

fn copy_op(source: Range, destination: Range) -> Op {
    Op::Copy { source, destination: destination.buffer, offset: destination.offset }
}
