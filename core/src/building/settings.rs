//! What a caller can choose for one build.

use std::time::Duration;

use super::BuildMonitor;
use crate::compile::{self, Precision};

#[derive(Clone, Debug, Default)]
pub struct BuildOptions {
    pub label: String,
    /// Into how many slices an execution will divide the graph. Costly kernels become several steps so
    /// that the slices can be even. 0 counts as 1.
    pub slice_count: u32,
    /// Says that the graph will run in the caller's scratch memory or in an execution's, so that the build
    /// reserves none for the default queue.
    pub external_scratch: bool,
    /// How long the build may spend on timing schedules, on the default queue. The context keeps what
    /// it finds for all later builds. Results are the same either way.
    pub tuning_budget: Duration,
}

/// All options of a build. It extends [`BuildOptions`], which cannot gain fields without breaking its users.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BuildSettings {
    pub options: BuildOptions,
    pub precision: Precision,
    /// See [`compile::Choices`].
    pub scratch_budget: Option<u64>,
    pub exact_receptive_fields: bool,
    pub monitor: Option<BuildMonitor>,
}

impl BuildSettings {
    /// The settings that the compiler's first stages need.
    pub fn choices(&self) -> compile::Choices {
        let Self { precision, scratch_budget, exact_receptive_fields, .. } = *self;
        compile::Choices { precision, scratch_budget, exact_receptive_fields }
    }
}

impl From<BuildOptions> for BuildSettings {
    fn from(options: BuildOptions) -> Self {
        Self { options, ..Self::default() }
    }
}
