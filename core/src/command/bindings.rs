//! Checks the tensors of a dispatch against its graph and against each other.

use smallvec::{SmallVec, smallvec};

use crate::Result;
use crate::error::refuse;
use crate::resource::{Buffer, DimensionSizes, Graph, MemoryKey, Profile, Store, Tensor};

/// What a graph runs on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bindings<'a> {
    pub inputs: &'a [(&'a str, &'a Tensor)],
    pub outputs: &'a [(&'a str, &'a Tensor)],
    /// A buffer and an aligned offset for each of [`Graph::scratch_blocks`], or nothing for the
    /// library's own scratch memory. Graphs that do not run at the same time can share it.
    pub scratch: &'a [(&'a Buffer, u64)],
    /// Receives the time of each step, which makes the steps run further apart.
    pub profile: Option<&'a Profile>,
}

/// What a dispatch does with a range.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Input,
    Output,
    /// An input that is updated in place.
    State,
    /// The output that names a state again. The program never binds it.
    Alias,
    Scratch,
}

/// Where a graph finds a range.
#[derive(Clone, Copy)]
pub(super) enum Route<B> {
    InPlace,
    /// In a copy, in the queue's staging memory.
    Staged,
    /// In a copy in this buffer, because it has to outlast the pass.
    StagedIn(B),
}

/// A range of a buffer, which `B` identifies.
#[derive(Clone, Copy)]
pub(super) struct BufferSpan<B> {
    pub buffer: B,
    pub offset: u64,
    pub size: u64,
}

impl<'a> BufferSpan<&'a Buffer> {
    pub fn of(tensor: &'a Tensor) -> Self {
        Self { buffer: tensor.buffer(), offset: tensor.offset(), size: tensor.padded_byte_length() }
    }
}

/// One input, output or scratch block of a dispatch.
#[derive(Clone, Copy)]
pub(super) struct Slot<B> {
    pub span: BufferSpan<B>,
    pub role: Role,
    pub route: Route<B>,
}

impl<B> Slot<B> {
    pub fn map<'a, C>(&'a self, mut convert: impl FnMut(&'a B) -> C) -> Slot<C> {
        let BufferSpan { ref buffer, offset, size } = self.span;
        let span = BufferSpan { buffer: convert(buffer), offset, size };
        let route = match &self.route {
            Route::InPlace => Route::InPlace,
            Route::Staged => Route::Staged,
            Route::StagedIn(buffer) => Route::StagedIn(convert(buffer)),
        };
        Slot { span, role: self.role, route }
    }
}

type List<T> = SmallVec<[T; 8]>;

impl<'a> Bindings<'a> {
    pub(super) fn tensors(&self) -> impl Iterator<Item = &'a Tensor> {
        self.inputs.iter().chain(self.outputs).map(|(_, tensor)| *tensor)
    }

    /// Returns a slot for each of the graph's inputs, then outputs, then the scratch that was given. Also
    /// returns the size of each of the graph's dimensions.
    pub(super) fn resolve(
        &self,
        store: &Store,
        graph: &Graph,
    ) -> Result<(List<Slot<&'a Buffer>>, DimensionSizes)> {
        graph.check(store)?;
        if let Some(profile) = self.profile.filter(|profile| profile.graph().address() != graph.address()) {
            refuse!(Type, "{} was created for another graph than {}", profile.name(), graph.name());
        }
        let mut tensors = in_port_order(store, graph, false, self.inputs)?;
        tensors.extend(in_port_order(store, graph, true, self.outputs)?);
        let sizes = graph.measure(&tensors)?;

        let alignment = u64::from(store.target().offset_alignment);
        let input_count = graph.inputs().len();
        let slot = |(index, tensor): (usize, &&'a Tensor)| Slot {
            span: BufferSpan::of(tensor),
            role: if index < input_count { Role::Input } else { Role::Output },
            route: if tensor.offset().is_multiple_of(alignment) { Route::InPlace } else { Route::Staged },
        };
        let mut slots: List<_> = tensors.iter().enumerate().map(slot).collect();
        for &(input, output) in graph.states() {
            if tensors[input] != tensors[input_count + output] {
                let (input, output) = (&graph.inputs()[input].name, &graph.outputs()[output].name);
                refuse!(Type, "output '{output}' updates input '{input}' in place: bind one tensor to both");
            }
            slots[input].role = Role::State;
            slots[input_count + output].role = Role::Alias;
        }

        let blocks = graph.scratch_blocks();
        if !self.scratch.is_empty() && self.scratch.len() != blocks.len() {
            let (name, given) = (graph.name(), self.scratch.len());
            refuse!(Type, "{name} needs {} scratch blocks, but {given} were given", blocks.len());
        }
        for (index, (&(buffer, offset), &size)) in self.scratch.iter().zip(blocks).enumerate() {
            buffer.resource.check(store)?;
            buffer.check_range(offset, size)?;
            if !offset.is_multiple_of(alignment) {
                refuse!(
                    Type,
                    "the offset of scratch block {index} is {offset}, not a multiple of {alignment}"
                );
            }
            if buffer.is_constant() {
                refuse!(Type, "scratch block {index} lies in a constant tensor");
            }
            slots.push(Slot {
                span: BufferSpan { buffer, offset, size },
                role: Role::Scratch,
                route: Route::InPlace,
            });
        }

        let mut written = slots.iter().filter(|slot| slot.role != Role::Input);
        written.try_for_each(|slot| slot.span.buffer.resource.check_writable())?;
        separate(graph, &tensors, &mut slots)?;
        for slot in slots.iter().filter(|slot| matches!(slot.route, Route::Staged)) {
            let why = "a view that is unaligned or overlaps another is copied";
            slot.span.buffer.check_copies(slot.role != Role::Output, slot.role != Role::Input, why)?;
        }
        Ok((slots, sizes))
    }
}

fn in_port_order<'a>(
    store: &Store,
    graph: &Graph,
    output: bool,
    named: &[(&str, &'a Tensor)],
) -> Result<List<&'a Tensor>> {
    let (side, ports) = if output { ("output", graph.outputs()) } else { ("input", graph.inputs()) };
    let mut tensors: List<Option<&Tensor>> = smallvec![None; ports.len()];
    for &(name, tensor) in named {
        tensor.check(store)?;
        let Some(index) = graph.port_index(output, name) else {
            let known: Vec<_> = ports.iter().take(16).map(|port| port.name.as_str()).collect();
            refuse!(Type, "{} has no {side} '{name}': it has {known:?}", graph.name());
        };
        if tensor.is_constant() {
            refuse!(Type, "{side} '{name}' is {}, a constant, which only a builder takes", tensor.name());
        }
        if tensors[index].replace(tensor).is_some() {
            refuse!(Type, "{side} '{name}' is given twice");
        }
    }
    if let Some(index) = tensors.iter().position(Option::is_none) {
        refuse!(Type, "{side} '{}' of {} has no tensor", ports[index].name, graph.name());
    }
    Ok(tensors.into_iter().flatten().collect())
}

/// Sorts the slots of a dispatch by their memory, and by their offset within it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SlotOrder {
    memory: MemoryKey,
    offset: u64,
    /// The address of the slot's tensor, so that two uses of one tensor are adjacent. Scratch has none.
    tensor: Option<usize>,
    index: usize,
}

/// Refuses a written range that overlaps another, and stages an input that overlaps an input, since
/// kernels declare inputs writable and WebGPU forbids such bindings to overlap.
fn separate(graph: &Graph, tensors: &[&Tensor], slots: &mut [Slot<&Buffer>]) -> Result<()> {
    let describe = |index: usize| match index.checked_sub(graph.inputs().len()) {
        None => format!("input '{}'", graph.inputs()[index].name),
        Some(output) if index < tensors.len() => format!("output '{}'", graph.outputs()[output].name),
        Some(_) => format!("scratch block {}", index - tensors.len()),
    };
    let key = |(index, slot): (usize, &Slot<&Buffer>)| {
        let (memory, offset) = (slot.span.buffer.resource.memory_key(), slot.span.offset);
        let tensor = tensors.get(index).map(|tensor| tensor.address());
        (slot.role != Role::Alias).then_some(SlotOrder { memory, offset, tensor, index })
    };
    let mut order: List<_> = slots.iter().enumerate().filter_map(key).collect();
    order.sort_unstable();

    for group in order.chunk_by(|a, b| a.memory == b.memory) {
        // `furthest` is the slot that ends last so far. A written slot may overlap nothing, so any slot that
        // reaches into one finds it there.
        let (mut furthest, mut end, mut end_in_place) = (0, 0, 0);
        for (position, &SlotOrder { offset, tensor, index, .. }) in group.iter().enumerate() {
            if let Some(&SlotOrder { tensor: previous, index: twin, .. }) = group[..position].last()
                && tensor.is_some()
                && tensor == previous
            {
                let name = tensors[index].name();
                refuse!(Type, "{name} is both {} and {}: use a tensor once", describe(twin), describe(index));
            }
            if offset < end && (slots[index].role != Role::Input || slots[furthest].role != Role::Input) {
                let (a, b, name) =
                    (describe(furthest), describe(index), slots[index].span.buffer.resource.name());
                refuse!(Type, "{a} and {b} overlap at byte {offset} of {name}, and one of them is written");
            }
            let slot = &mut slots[index];
            if offset < end_in_place {
                slot.route = Route::Staged;
            } else if matches!(slot.route, Route::InPlace) {
                end_in_place = offset + slot.span.size;
            }
            if offset + slot.span.size > end {
                (furthest, end) = (index, offset + slot.span.size);
            }
        }
    }
    Ok(())
}
