//! What an inference needs to fit into a frame: executions, conversions of textures, and profiles.

use std::sync::atomic::Ordering::Relaxed;

use super::{CallbackMode, Context, Future};
use crate::Result;
use crate::command::{Execution, ExecutionDescriptor};
use crate::resource::{
    Conversion, ConversionOptions, ConversionSettings, Graph, Profile, StepTime, Tensor, Texture,
};

impl Context {
    /// Prepares an inference whose steps can be recorded a few at a time.
    pub fn create_execution(&self, graph: &Graph, descriptor: &ExecutionDescriptor<'_>) -> Result<Execution> {
        self.settled(Execution::new(self.store(), graph, descriptor))
    }

    /// Prepares a conversion. The first one for a data type, direction and format compiles a kernel.
    pub fn create_conversion(
        &self,
        texture: &Texture,
        tensor: &Tensor,
        options: &ConversionOptions<'_>,
    ) -> Result<Conversion> {
        self.create_conversion_with(texture, tensor, &(*options).into())
    }

    pub fn create_conversion_with(
        &self,
        texture: &Texture,
        tensor: &Tensor,
        settings: &ConversionSettings<'_>,
    ) -> Result<Conversion> {
        let conversion = self.settled(Conversion::new(self.store(), texture, tensor, settings))?;
        if !self.store().gpu.capabilities.inline_writes {
            for (uniforms, words) in conversion.uniforms() {
                // Whichever queue runs the conversion owns the tensor, and so is ordered after this write.
                let owner = |_: &_| Ok(tensor.buffer().resource.queue.load(Relaxed));
                self.timeline().write(owner, uniforms, 0, bytemuck::cast_slice(words))?;
            }
        }
        Ok(conversion)
    }

    /// Creates a profile for the dispatches of `graph` on the queue with the given index.
    pub fn create_profile(&self, graph: &Graph, label: &str, queue: usize) -> Result<Profile> {
        self.settled(Profile::new(self.store(), graph, label, queue))
    }

    /// Waits for the earlier work of the profile's queue, and returns a time for each step.
    pub fn read_profile(&self, profile: &Profile) -> Result<Vec<StepTime>> {
        let ticks = profile.ticks();
        self.store().check_owns(&ticks.resource.store, profile.name())?;
        let mut bytes = vec![0; ticks.size() as usize];
        self.read(ticks, 0, &mut bytes).map(|()| profile.times(&bytes))
    }

    /// The future form of [`Self::read_profile`].
    pub fn read_profile_async(
        &self,
        profile: &Profile,
        mode: CallbackMode,
        callback: impl FnOnce(Result<Vec<StepTime>>) + Send + 'static,
    ) -> Future {
        let (ticks, held) = (profile.ticks(), profile.clone());
        let range =
            self.store().check_owns(&ticks.resource.store, profile.name()).map(|()| (ticks, 0, ticks.size()));
        self.read_async(range, || Ok(()), mode, move |bytes| callback(bytes.map(|bytes| held.times(&bytes))))
    }
}
