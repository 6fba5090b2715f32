//! All that is peculiar to a device or its driver, as data. The compiler learns nothing of it elsewhere.

use super::{DeviceClass, Target};

/// Mesa 22 silently leaves a shader's loops after 65,535 iterations in all.
pub(crate) const MESA_LOOP_CAP: u64 = 60_000;

/// What a program may rely on, and what makes it fast.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Traits {
    pub target: Target,
    /// The most iterations that one invocation may run in all its loops, if the driver has a limit.
    pub max_loop_iterations: Option<u64>,
}

impl Traits {
    /// The traits of a typical device of the target's class.
    pub fn new(target: Target) -> Self {
        let max_loop_iterations = (target.class == DeviceClass::Software).then_some(MESA_LOOP_CAP);
        Self { target, max_loop_iterations }
    }

    pub(crate) fn class(&self) -> DeviceClass {
        self.target.class
    }

    pub(crate) fn machine(&self) -> &'static Machine {
        match self.target.class {
            DeviceClass::Gpu => &GPU,
            DeviceClass::Software => &SOFTWARE,
        }
    }

    /// Whether buffers are accessed as `u64`s, so that two neighbouring words cost no more than one.
    pub(crate) fn pairs_words(&self) -> bool {
        self.machine().pays_per_component && self.target.int64
    }

    /// The most elements that one invocation may fold. The margin is for kernels that walk a row
    /// several times.
    pub(crate) fn max_fold(&self) -> u64 {
        self.max_loop_iterations.map_or(u32::MAX.into(), |cap| 1 << (cap / 4).max(64).ilog2())
    }
}

/// How a class of device spends its time. Costs are in the time of one multiply-add.
pub(crate) struct Machine {
    /// Accessing one element of a buffer, in one invocation.
    pub access: f64,
    /// A dispatch that does nothing.
    pub dispatch: f64,
    /// About as many invocations as keep the device busy.
    pub busy_invocations: u64,
    /// Whether an access costs by its components, whatever their size, as a gather on a CPU does.
    pub pays_per_component: bool,
    /// Whether the driver unrolls every loop whose bound it knows, and then compiles several times slower.
    pub unrolls_loops: bool,
    /// How many kernels that differ only in their parameters may each have a shader of their own.
    pub max_specialized: usize,
    /// The most neighbours that one invocation of an element-wise kernel computes.
    pub longest_run: u32,
    /// How many rows of a contraction's weights lie side by side.
    pub packed_rows: u32,
    /// The fewest channels that repay Winograd's transforms.
    pub winograd_channels: u32,
}

const GPU: Machine = Machine {
    access: 24.0,
    dispatch: 1e7,
    busy_invocations: 32 << 10,
    pays_per_component: false,
    unrolls_loops: false,
    max_specialized: 4,
    longest_run: 4,
    packed_rows: 32,
    winograd_channels: 64,
};

/// A software driver compiles slowly, on one thread, and gains little from knowing the parameters.
const SOFTWARE: Machine = Machine {
    access: 70.0,
    dispatch: 1e6,
    busy_invocations: 256,
    pays_per_component: true,
    unrolls_loops: true,
    max_specialized: 1,
    longest_run: 8,
    packed_rows: 16,
    winograd_channels: 32,
};
