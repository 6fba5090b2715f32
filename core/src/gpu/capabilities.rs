//! What a device is, what it can do, and how it may be called.

use super::HlslCompiler;
use crate::Result;
use crate::error::refuse;
use crate::kernel::{DeviceClass, MESA_LOOP_CAP, MatrixUnit, Target, TexelFormat, Traits};

const AMD: u32 = 0x1002;
const NVIDIA: u32 = 0x10de;

/// Describes a physical device and its driver.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AdapterInfo {
    pub name: String,
    pub driver: String,
    pub vendor_id: u32,
    pub device_id: u32,
    pub kind: AdapterKind,
    pub backend: Backend,
}

impl AdapterInfo {
    /// The traits of this adapter, with the features and limits of `target`.
    pub(crate) fn traits(&self, target: Target) -> Traits {
        let mesa =
            self.driver.split_once("Mesa ").and_then(|(_, version)| version.split('.').next()?.parse().ok());
        let is_gpu = matches!(self.kind, AdapterKind::Discrete | AdapterKind::Integrated);
        // If the host does not name its driver, that may be an old lavapipe.
        let has_no_cap = is_gpu || mesa.is_some_and(|major: u32| major >= 26);
        let target = Target { class: self.kind.class(), ..target };
        let mut traits = Traits::new(target);
        traits.max_loop_iterations = (!has_no_cap).then_some(MESA_LOOP_CAP);
        traits.native_float16 = true;
        // A WebGPU host does not say what it runs on.
        let may_be =
            |backend, is_here| self.backend == backend || is_here && !matches!(self.backend, Backend::Vulkan);
        traits.may_be_fxc = may_be(Backend::D3d12, cfg!(windows));
        traits.folds_special_floats =
            traits.may_be_fxc || may_be(Backend::Metal, cfg!(target_vendor = "apple"));
        // AMD and NVIDIA GPUs have 256 registers for an invocation. Apple's, Qualcomm's and others spill at
        // half that.
        if matches!(self.vendor_id, AMD | NVIDIA) {
            traits.max_sums_per_invocation = 64;
        }
        traits
    }

    /// Whether the driver can run `unit`. Lavapipe offers matrices at any subgroup size, but crashes if the
    /// subgroup is larger than the matrix size.
    pub(crate) fn survives(&self, unit: &MatrixUnit) -> bool {
        !self.driver.contains("llvmpipe") || unit.subgroup_sizes == (unit.size, unit.size)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AdapterKind {
    Discrete,
    Integrated,
    /// A driver that runs shaders on the CPU.
    Software,
    #[default]
    Unknown,
}

impl AdapterKind {
    pub(crate) fn class(self) -> DeviceClass {
        if self == Self::Software { DeviceClass::Software } else { DeviceClass::Gpu }
    }
}

/// The API through which the library reaches a device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    Vulkan,
    Metal,
    D3d12,
    WebGpu,
    #[default]
    Unknown,
}

/// The most that a context may use of its device, to reproduce a lesser one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ceiling {
    pub subgroups: bool,
    pub int64: bool,
    pub float16: bool,
    /// Whether writes and reads may skip staging on a device whose memory is the host's.
    pub mapped_memory: bool,
    pub max_binding_bytes: u64,
    pub max_buffer_bytes: u64,
    pub max_storage_buffers: u32,
    pub max_workgroup_bytes: u32,
    pub max_workgroup_invocations: u32,
}

impl Ceiling {
    /// All that the device offers.
    pub const NONE: Self = Self {
        subgroups: true,
        int64: true,
        float16: true,
        mapped_memory: true,
        max_binding_bytes: u64::MAX,
        max_buffer_bytes: u64::MAX,
        max_storage_buffers: u32::MAX,
        max_workgroup_bytes: u32::MAX,
        max_workgroup_invocations: u32::MAX,
    };

    /// WebGPU's default limits and no optional feature.
    pub const BASELINE: Self = {
        let target = Target::baseline(DeviceClass::Gpu);
        Self {
            subgroups: false,
            int64: false,
            float16: false,
            mapped_memory: false,
            max_binding_bytes: target.max_binding_bytes,
            max_buffer_bytes: target.max_buffer_bytes,
            max_storage_buffers: target.max_storage_buffers,
            max_workgroup_bytes: target.max_workgroup_bytes,
            max_workgroup_invocations: target.max_workgroup_invocations,
        }
    };

    /// Whether shaders may use any optional feature. Packed dot products, which have no field of their own,
    /// are allowed only if this holds.
    pub(crate) fn allows_features(&self) -> bool {
        self.subgroups || self.int64 || self.float16
    }

    /// Lowers the limits and features of `target` to this ceiling. Fails if kernels could no longer run.
    pub(crate) fn apply(&self, target: &Target) -> Result<Target> {
        let max_buffer_bytes = target.max_buffer_bytes.min(self.max_buffer_bytes) & !3;
        let lowered = Target {
            max_binding_bytes: target.max_binding_bytes.min(self.max_binding_bytes).min(max_buffer_bytes)
                & !3,
            max_buffer_bytes,
            max_storage_buffers: target.max_storage_buffers.min(self.max_storage_buffers),
            max_workgroup_bytes: target.max_workgroup_bytes.min(self.max_workgroup_bytes),
            max_workgroup_invocations: target.max_workgroup_invocations.min(self.max_workgroup_invocations),
            subgroup_sizes: target.subgroup_sizes.filter(|_| self.subgroups),
            int64: target.int64 && self.int64,
            float16: target.float16 && self.float16,
            ..target.clone()
        };
        let least = Self::BASELINE;
        let limits = [
            ("storage buffers", lowered.max_storage_buffers.into(), least.max_storage_buffers),
            ("bytes of workgroup memory", lowered.max_workgroup_bytes.into(), least.max_workgroup_bytes),
            (
                "workgroup invocations",
                lowered.max_workgroup_invocations.into(),
                least.max_workgroup_invocations,
            ),
            ("bytes in a binding", lowered.max_binding_bytes, 4096),
        ];
        for (what, has, needs) in limits {
            if has < u64::from(needs) {
                refuse!(NotSupported, "the context is limited to {has} {what}, but kernels need {needs}");
            }
        }
        Ok(lowered)
    }
}

impl Default for Ceiling {
    fn default() -> Self {
        Self::NONE
    }
}

/// The properties of a back end that the layers above depend on.
#[derive(Clone, Debug)]
pub(crate) struct Capabilities {
    pub info: AdapterInfo,
    pub traits: Traits,
    pub hlsl_compiler: Option<HlslCompiler>,
    pub lanes: usize,
    /// Whether the host can read and write any idle storage buffer in place.
    pub mapped_memory: bool,
    /// Nanoseconds per tick, if the device has timestamp queries.
    pub timestamp_period: Option<f32>,
    /// The API whose semaphores a submit takes, if the device is the caller's.
    pub semaphores: Option<Backend>,
    /// Whether submissions reach the queues only in `send_held`.
    pub holds_submissions: bool,
    /// Whether commands can carry data, as [`Op::Update`](super::Op::Update) does.
    pub inline_writes: bool,
    /// The formats that kernels can store to.
    pub storage_formats: Vec<TexelFormat>,
    /// Whether memory comes from the caller's allocator.
    pub has_allocator: bool,
    /// Whether a dispatch of no workgroups reaches the driver. Dawn drops it with a warning.
    pub empty_dispatches: bool,
    /// Whether the library's own threads may call the device.
    pub thread_safe: bool,
    /// Whether the library may make the device report progress, which blocking calls need.
    pub can_wait: bool,
    /// Whether the progress thread may wait too, so that futures complete without polling.
    pub can_wait_in_background: bool,
    /// Whether a submission that has failed counts as done, as on Metal.
    pub hides_failures: bool,
    /// Whether the device is in another process, which may end at any time.
    pub is_remote: bool,
    /// How many buffers, bind groups and other objects may exist at once, if the device limits that.
    pub max_objects: Option<u64>,
}

impl Capabilities {
    /// Adjusts the capabilities to the device's HLSL compiler.
    pub fn compiled_by(mut self, compiler: Option<HlslCompiler>) -> Self {
        self.hlsl_compiler = compiler;
        self.traits.may_be_fxc &= compiler != Some(HlslCompiler::Dxc);
        // For FXC, naga writes each dot product out.
        self.traits.packed_dot &= compiler != Some(HlslCompiler::Fxc);
        self
    }
}
