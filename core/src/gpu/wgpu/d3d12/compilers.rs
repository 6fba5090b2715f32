//! Finds a shader compiler for each adapter.
//!
//! A wgpu instance has one compiler, and silently omits the adapters that it cannot serve.

use std::sync::Arc;

use wgpu_core::instance::{Instance, InstanceBuilder};
use wgpu_hal::api::Dx12;
use wgpu_hal::{ExposedAdapter, Instance as _};
use wgpu_types as wgt;
use windows::Win32::Foundation::LUID;
use windows::Win32::System::LibraryLoader::{GET_MODULE_HANDLE_EX_FLAG_PIN, GetModuleHandleExW};
use windows::core::w;

use crate::gpu::wgpu::adapter::instance_descriptor;
use crate::gpu::{HlslCompiler, HlslSettings};

const WARP: (u32, u32) = (0x1414, 0x8c);

pub struct Found {
    pub instance: Arc<Instance>,
    pub exposed: ExposedAdapter<Dx12>,
    pub compiler: HlslCompiler,
    pub luid: LUID,
}

/// Each adapter with the best compiler that `settings` allow. Adds a message to `problems` wherever the
/// settings cannot be met.
pub fn find(settings: &HlslSettings, flags: wgt::InstanceFlags, problems: &mut Vec<String>) -> Vec<Found> {
    let compilers = settings.compiler.map_or(vec![HlslCompiler::Dxc, HlslCompiler::Fxc], |only| vec![only]);
    let (mut found, mut missing) = (Vec::<Found>::new(), Vec::new());
    for compiler in compilers {
        let instance = match create_instance(compiler, settings, flags) {
            Ok(instance) => instance,
            // Most machines have no DXC, and nobody has asked for it.
            Err(_)
                if compiler == HlslCompiler::Dxc
                    && settings.compiler.is_none()
                    && settings.dxc_path.is_none() =>
            {
                continue;
            }
            Err(problem) => {
                problems.push(problem);
                continue;
            }
        };
        // SAFETY: the hal instance, its factory and its adapters are only queried.
        unsafe {
            let Some(hal) = instance.as_hal::<Dx12>() else { continue };
            for exposed in hal.enumerate_adapters(None) {
                let Ok(description) = exposed.adapter.raw_adapter().GetDesc1() else { continue };
                let luid = description.AdapterLuid;
                if found.iter().all(|other| other.luid != luid) {
                    found.push(Found { instance: instance.clone(), exposed, compiler, luid });
                }
            }
            let all = (0..)
                .map_while(|index| hal.raw_factory4().EnumAdapters1(index).and_then(|it| it.GetDesc1()).ok());
            missing = all.filter(|one| found.iter().all(|other| other.luid != one.AdapterLuid)).collect();
        }
        if missing.is_empty() {
            break;
        }
    }
    let needs = match settings.compiler {
        Some(HlslCompiler::Dxc) => "feature level 11.0 and, for DXC, Shader Model 6",
        _ => "feature level 11.0",
    };
    // Without a GPU, Windows lists WARP twice, and wgpu takes the second.
    for adapter in missing.iter().filter(|adapter| (adapter.VendorId, adapter.DeviceId) != WARP) {
        let name = String::from_utf16_lossy(&adapter.Description);
        let name = name.split('\0').next().unwrap_or_default();
        problems.push(format!("{name} is left out of Direct3D 12, which needs {needs}"));
    }
    found
}

fn create_instance(
    compiler: HlslCompiler,
    settings: &HlslSettings,
    flags: wgt::InstanceFlags,
) -> Result<Arc<Instance>, String> {
    let dxc_path = settings.dxc_path.as_deref().unwrap_or("dxcompiler.dll");
    let (shader_compiler, file) = match compiler {
        HlslCompiler::Fxc => (wgt::Dx12Compiler::Fxc, "d3dcompiler_47.dll"),
        HlslCompiler::Dxc => (wgt::Dx12Compiler::DynamicDxc { dxc_path: dxc_path.into() }, dxc_path),
    };
    let mut descriptor = wgt::InstanceDescriptor { flags, ..instance_descriptor(false) };
    descriptor.backend_options.dx12.shader_compiler = shader_compiler;
    let (mut builder, mut problem) = (InstanceBuilder::new("libwebnn", descriptor, None), None);
    builder.try_add_custom_hal(Dx12, |descriptor| {
        // SAFETY: the descriptor is wgpu-core's own.
        let created = unsafe { wgpu_hal::dx12::Instance::init(descriptor) };
        created.inspect_err(|error| problem = Some(format!("Direct3D 12 cannot start with {file}: {error}")))
    });
    // Pin `dxgi.dll`, which wgpu may unload with the instance, before the last adapter is released.
    // SAFETY: the name is terminated, and there is room for the handle.
    let _ =
        unsafe { GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN, w!("dxgi.dll"), &mut Default::default()) };
    problem.map_or_else(|| Ok(builder.build()), Err)
}
