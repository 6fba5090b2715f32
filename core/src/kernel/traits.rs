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
    /// The most sums of a product that an invocation can keep in registers, beside all else that it needs.
    pub max_sums_per_invocation: u32,
    /// It is used only on a target that has subgroups and float16.
    pub matrix_unit: Option<MatrixUnit>,
    /// Whether float16 is loaded, stored and rounded as `f16`. It is used only on a target that has it.
    pub native_float16: bool,
    /// Whether `dot4I8Packed` may be used.
    pub packed_dot: bool,
    /// Whether the shader compiler folds the infinities, NaNs and subnormals that it can see, even behind a cast from
    /// bits. Metal's does, as wgpu leaves fast math on, and so do Direct3D's.
    pub folds_special_floats: bool,
    /// Whether that compiler may be FXC, which gets the low bits of an integer `min` wrong, and takes minutes or fails
    /// in unrolling a long loop.
    pub may_be_fxc: bool,
}

/// An instruction with which a subgroup multiplies square float16 matrices and adds to a float32 one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct MatrixUnit {
    /// The side of each matrix.
    pub size: u32,
    /// The least and the greatest size of a subgroup that executes it.
    pub subgroup_sizes: (u32, u32),
    pub dialect: MatrixDialect,
}

/// How a device's WGSL spells matrices. No standard does yet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MatrixDialect {
    /// wgpu's cooperative matrices.
    #[default]
    Wgpu,
    /// Dawn's subgroup matrices.
    Dawn,
}

impl MatrixUnit {
    /// `None` unless WGSL has matrices of `size`, and the subgroups' sizes are powers of 2 from 4 to 128.
    pub fn new(size: u32, subgroup_sizes: (u32, u32)) -> Option<Self> {
        let (least, most) = subgroup_sizes;
        let is_subgroup = |size: u32| size.is_power_of_two() && (4..=128).contains(&size);
        let is_valid = matches!(size, 8 | 16) && is_subgroup(least) && is_subgroup(most) && least <= most;
        is_valid.then_some(Self { size, subgroup_sizes, dialect: MatrixDialect::default() })
    }
}

/// An optional instruction that makes kernels faster, if the device has it and gets it right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum FastPath {
    /// Loads, stores and rounding of float16 by the device.
    NativeFloat16,
    /// Cooperative matrices, for products, convolutions and attention in float16.
    MatrixUnits,
    /// Dot products of four bytes, for products in 8-bit integers.
    PackedDot,
}

impl FastPath {
    pub const ALL: &[Self] = &[Self::NativeFloat16, Self::MatrixUnits, Self::PackedDot];
}

impl std::fmt::Display for FastPath {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::NativeFloat16 => "native float16",
            Self::MatrixUnits => "matrix units",
            Self::PackedDot => "packed dot products",
        })
    }
}

impl Traits {
    /// The traits of a typical device of the target's class, with no fast path.
    pub fn new(target: Target) -> Self {
        let max_loop_iterations = (target.class == DeviceClass::Software).then_some(MESA_LOOP_CAP);
        Self {
            target,
            max_loop_iterations,
            max_sums_per_invocation: 32,
            matrix_unit: None,
            native_float16: false,
            packed_dot: false,
            folds_special_floats: false,
            may_be_fxc: false,
        }
    }

    /// Whether kernels may use `path`. The schedules for software drivers use none: there they are slower.
    pub fn has(&self, path: FastPath) -> bool {
        self.class() == DeviceClass::Gpu
            && match path {
                FastPath::NativeFloat16 => self.native_float16 && self.target.float16,
                FastPath::MatrixUnits => {
                    self.matrix_unit.is_some() && self.target.subgroup_sizes.is_some() && self.target.float16
                }
                FastPath::PackedDot => self.packed_dot,
            }
    }

    pub fn switch_off(&mut self, path: FastPath) {
        match path {
            FastPath::NativeFloat16 => self.native_float16 = false,
            FastPath::MatrixUnits => self.matrix_unit = None,
            FastPath::PackedDot => self.packed_dot = false,
        }
    }

    /// The matrix unit, if kernels may use it.
    pub(crate) fn usable_matrix_unit(&self) -> Option<MatrixUnit> {
        self.matrix_unit.filter(|_| self.has(FastPath::MatrixUnits))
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

    /// The most bits that cost one access.
    pub(crate) fn access_bits(&self) -> u32 {
        match self.machine().pays_per_component {
            true if self.target.int64 => 64,
            true => 32,
            false => 128,
        }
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
    /// How many sums fit in registers, if they are so few that the rest live in memory.
    pub sums_in_registers: Option<u32>,
    /// How many kernels that differ only in their parameters may each have a shader of their own.
    pub max_specialized: usize,
    /// The most neighbours that one invocation of an element-wise kernel computes.
    pub longest_run: u32,
    /// How many rows of a contraction's weights lie side by side.
    pub packed_rows: u32,
    /// Whether each of those rows has 128 bits along `k` together, rather than one element.
    pub packs_along_k: bool,
    /// How many times as fast as single multiply-adds a matrix unit is.
    pub matrix_speedup: f64,
    /// The fewest channels that repay Winograd's transforms.
    pub winograd_channels: u32,
}

const GPU: Machine = Machine {
    access: 24.0,
    dispatch: 1e7,
    busy_invocations: 32 << 10,
    pays_per_component: false,
    unrolls_loops: false,
    sums_in_registers: None,
    max_specialized: 4,
    longest_run: 4,
    packed_rows: 32,
    packs_along_k: true,
    matrix_speedup: 8.0,
    winograd_channels: 64,
};

/// A software driver compiles slowly, on one thread, and gains little from knowing the parameters.
const SOFTWARE: Machine = Machine {
    access: 70.0,
    dispatch: 1e6,
    busy_invocations: 256,
    pays_per_component: true,
    unrolls_loops: true,
    sums_in_registers: Some(8),
    max_specialized: 1,
    longest_run: 8,
    packed_rows: 16,
    packs_along_k: false,
    matrix_speedup: 0.5,
    winograd_channels: 32,
};
