//! How the crate's public types cross the wire. They do not implement serde's traits themselves, which would make
//! this format a part of their interface.

use serde::{Deserialize, Serialize};

use crate::ErrorKind;
use crate::gpu::{AdapterInfo, AdapterKind, Backend};
use crate::kernel::{Access, DeviceClass, MatrixUnit, Target, TexelFormat, Traits};

#[derive(Serialize, Deserialize)]
#[serde(remote = "AdapterInfo")]
pub struct AdapterInfoDef {
    name: String,
    driver: String,
    vendor_id: u32,
    device_id: u32,
    #[serde(with = "AdapterKindDef")]
    kind: AdapterKind,
    #[serde(with = "BackendDef")]
    backend: Backend,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "AdapterKind")]
enum AdapterKindDef {
    Discrete,
    Integrated,
    Software,
    Unknown,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Backend")]
enum BackendDef {
    Vulkan,
    Metal,
    D3d12,
    WebGpu,
    Unknown,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Traits")]
pub struct TraitsDef {
    #[serde(with = "TargetDef")]
    target: Target,
    max_loop_iterations: Option<u64>,
    max_sums_per_invocation: u32,
    /// A client gets none, since no shader compiler checks the bounds of a matrix's loads and stores.
    #[serde(skip)]
    matrix_unit: Option<MatrixUnit>,
    native_float16: bool,
    packed_dot: bool,
    folds_special_floats: bool,
    may_be_fxc: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Target")]
struct TargetDef {
    #[serde(with = "DeviceClassDef")]
    class: DeviceClass,
    max_binding_bytes: u64,
    max_buffer_bytes: u64,
    offset_alignment: u32,
    max_storage_buffers: u32,
    max_workgroup_bytes: u32,
    max_workgroup_invocations: u32,
    subgroup_sizes: Option<(u32, u32)>,
    int64: bool,
    float16: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "DeviceClass")]
enum DeviceClassDef {
    Gpu,
    Software,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Access")]
pub enum AccessDef {
    Read,
    ReadWrite,
    Uniform,
    Texture,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "TexelFormat")]
pub enum TexelFormatDef {
    Rgba8Unorm,
    Rgba8UnormSrgb,
    Bgra8Unorm,
    Bgra8UnormSrgb,
    Rgba16Float,
    Rgba32Float,
    R8Unorm,
    R32Float,
    Rgb10A2Unorm,
    Rg11B10Ufloat,
    Rg16Float,
    R16Float,
    Rg8Unorm,
    R16Unorm,
    Rg16Unorm,
    Nv12,
    P010,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ErrorKind")]
pub enum ErrorKindDef {
    Type,
    InvalidState,
    NotSupported,
    Operation,
    Unknown,
    OutOfMemory,
    Cancelled,
    Busy,
}
