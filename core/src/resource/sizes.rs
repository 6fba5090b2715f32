//! The sizes that a dispatch gives a graph's dimensions.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use smallvec::{SmallVec, smallvec};

use super::{Graph, Memory, Purpose, Store, Tensor};
use crate::Result;
use crate::compile::NamedDescriptor;
use crate::error::refuse;
use crate::graph::{Descriptor, Dimension, Size};

/// The size of each of a graph's dimensions in one dispatch.
pub(crate) type DimensionSizes = SmallVec<[u32; 4]>;

/// Writes bytes to newly allocated memory, before the next work on its queue.
pub(crate) type SizesWriter<'a> = &'a dyn Fn(&Arc<Memory>, &[u8]) -> Result<()>;

/// How many lists of sizes a graph keeps on the device.
const KEPT: usize = 16;

impl Graph {
    /// The named dimensions, whose sizes each dispatch takes from its inputs. The descriptors of the inputs
    /// and outputs give the maximum sizes.
    pub fn dimensions(&self) -> &[Dimension] {
        &self.sizing().dimensions
    }

    pub fn input_sizes(&self, index: usize) -> &[Size] {
        &self.sizing().ports[..self.inputs().len()][index]
    }

    pub fn output_sizes(&self, index: usize) -> &[Size] {
        &self.sizing().ports[self.inputs().len() + index]
    }

    /// [`Self::input_sizes`] as text that lives as long as the graph.
    pub fn input_size_texts(&self, index: usize) -> &[String] {
        &self.sizing().port_texts()[..self.inputs().len()][index]
    }

    /// [`Self::output_sizes`] as text that lives as long as the graph.
    pub fn output_size_texts(&self, index: usize) -> &[String] {
        &self.sizing().port_texts()[self.inputs().len() + index]
    }

    /// The descriptors that the outputs must have when the dimensions have these sizes. Fails for sizes that
    /// a dispatch would refuse.
    pub fn output_descriptors(&self, sizes: &[(&str, u32)]) -> Result<Vec<Descriptor>> {
        let size = |Dimension { name, .. }: &Dimension| match sizes.iter().find(|given| *given.0 == **name) {
            Some(&(_, size)) => Ok(size),
            None => refuse!(Type, "the dimension '{name}' of {} has no size", self.name()),
        };
        let given = self.dimensions().iter().map(size).collect::<Result<DimensionSizes>>()?;
        self.sizing().check(&given)?;
        let descriptor = |(index, port): (usize, &NamedDescriptor)| {
            Descriptor::new(
                port.descriptor.data_type,
                self.shape_at(self.output_sizes(index), &given).to_vec(),
            )
        };
        Ok(self.outputs().iter().enumerate().map(descriptor).collect())
    }

    fn shape_at(&self, sizes: &[Size], given: &[u32]) -> SmallVec<[u32; 8]> {
        sizes.iter().map(|size| self.sizing().value(size, given) as u32).collect()
    }

    /// Checks `tensors`, which are the inputs followed by the outputs, and returns the size of each dimension
    /// that they imply.
    pub(crate) fn measure(&self, tensors: &[&Tensor]) -> Result<DimensionSizes> {
        let (sizing, input_count) = (self.sizing(), self.inputs().len());
        let ports = || self.inputs().iter().chain(self.outputs()).zip(&sizing.ports).zip(tensors).enumerate();
        let (mut given, mut sources): (DimensionSizes, SmallVec<[&str; 4]>) =
            (smallvec![0; sizing.dimensions.len()], smallvec![""; sizing.dimensions.len()]);
        for (index, ((NamedDescriptor { name, descriptor: most }, sizes), tensor)) in ports() {
            if index == input_count {
                sizing.check(&given)?;
            }
            let (has, is_input) = (tensor.descriptor(), index < input_count);
            let fits = has.data_type == most.data_type
                && match is_input {
                    _ if given.is_empty() => has.shape == most.shape,
                    true => {
                        let fits = |(size, &own): (&Size, &u32)| {
                            size.as_fixed().is_none_or(|size| size == own.into())
                        };
                        has.rank() == sizes.len() && sizes.iter().zip(&has.shape).all(fits)
                    }
                    false => self.shape_at(sizes, &given)[..] == has.shape,
                };
            if !fits {
                let (side, shape) = match is_input {
                    true => ("input", format!("{sizes:?}")),
                    false => ("output", format!("{:?}", self.shape_at(sizes, &given))),
                };
                refuse!(
                    Type,
                    "{side} '{name}' must be {}{shape}, but {} is {has}",
                    most.data_type,
                    tensor.name()
                );
            }
            for (size, &own) in sizes
                .iter()
                .zip(&has.shape)
                .filter(|_| is_input && !given.is_empty())
                .collect::<SmallVec<[_; 8]>>()
            {
                let Some(position) = size.as_dimension().and_then(|own| sizing.position(&own.name)) else {
                    continue;
                };
                if ![0, own].contains(&given[position]) {
                    let (earlier, source) = (given[position], sources[position]);
                    refuse!(
                        Type,
                        "the dimension '{size}' is {earlier} in input '{source}', but {own} in input '{name}'"
                    );
                }
                (given[position], sources[position]) = (own, name);
            }
        }
        Ok(given)
    }
}

/// A cache of small, immutable buffers, each with the sizes of a recent dispatch. A pass copies one into the
/// buffer that the kernels read. Passes of different sizes can therefore be in flight together, and no bind
/// group depends on the sizes.
#[derive(Default)]
pub(super) struct SizeBuffers(Mutex<VecDeque<SizeBuffer>>);

struct SizeBuffer {
    queue: usize,
    words: Vec<u32>,
    memory: Arc<Memory>,
}

impl SizeBuffers {
    pub fn holding(
        &self,
        words: Vec<u32>,
        store: &Arc<Store>,
        queue: usize,
        upload: SizesWriter,
    ) -> Result<Arc<Memory>> {
        if let Some(kept) = self.0.lock().iter().find(|kept| kept.queue == queue && kept.words == words) {
            return Ok(kept.memory.clone());
        }
        let memory = Memory::allocate(store, "sizes", 4 * words.len() as u64, Purpose::Scratch, queue)?;
        upload(&memory, bytemuck::cast_slice(&words))?;
        store.gpu.postpone_releases(|| {
            let mut kept = self.0.lock();
            kept.truncate(KEPT - 1);
            kept.push_front(SizeBuffer { queue, words, memory: memory.clone() });
        });
        Ok(memory)
    }
}
