//! What the compiler knows about a device.

/// Which schedules suit a device. What is fast on one class is slow on the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DeviceClass {
    Gpu,
    /// A driver that runs shaders on the CPU, such as lavapipe.
    Software,
}

/// The features and limits that a program may rely on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub class: DeviceClass,
    /// The largest storage binding, and so the largest tensor.
    pub max_binding_bytes: u64,
    pub max_buffer_bytes: u64,
    /// The alignment of the offsets of storage and uniform bindings.
    pub offset_alignment: u32,
    pub max_storage_buffers: u32,
    pub max_workgroup_bytes: u32,
    pub max_workgroup_invocations: u32,
    /// The least and the greatest size of a subgroup, if shaders may use subgroup operations.
    pub subgroup_sizes: Option<(u32, u32)>,
    /// Whether shaders may use `u64`.
    pub int64: bool,
    /// Whether shaders may use `f16`.
    pub float16: bool,
}

impl Target {
    /// WebGPU's default limits and no optional feature, at which every graph runs.
    pub const fn baseline(class: DeviceClass) -> Self {
        Self {
            class,
            max_binding_bytes: 128 << 20,
            max_buffer_bytes: 256 << 20,
            offset_alignment: 256,
            max_storage_buffers: 8,
            max_workgroup_bytes: 16 << 10,
            max_workgroup_invocations: 256,
            subgroup_sizes: None,
            int64: false,
            float16: false,
        }
    }
}
