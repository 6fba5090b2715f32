//! The options that choose a device, and what to use of it.

use anyhow::{Context as _, Result};
use webnn_core::{
    Adapter, Ceiling, Context, ContextSettings, FastPathMode, Instance, InstanceSettings, kernel,
};

/// Where to run a model.
#[derive(clap::Args)]
pub struct Device {
    /// The adapter's number in `wnn info`, or a part of its name [default: the fastest]
    #[arg(long)]
    adapter: Option<String>,
    /// Choose only among the adapters of this graphics API [default: any]
    #[arg(long, value_name = "API")]
    backend: Option<Backend>,
    /// The shader compiler for Direct3D 12 [default: dxc where it can be used, and otherwise fxc]
    #[arg(long, value_name = "COMPILER")]
    hlsl_compiler: Option<HlslCompiler>,
    /// Where DXC's library is [default: dxcompiler.dll, wherever Windows finds it]
    #[arg(long, value_name = "FILE")]
    dxc_path: Option<String>,
    /// Keep to WebGPU's default limits, with no optional feature
    #[arg(long)]
    baseline: bool,
    /// Use the schedules for this class of device [default: the adapter's]
    #[arg(long, value_name = "CLASS")]
    device_class: Option<DeviceClass>,
    /// Whether to use matrix units, native float16 and packed dot products
    #[arg(long, value_name = "MODE", default_value = "checked")]
    fast_paths: FastPaths,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Backend {
    Vulkan,
    Metal,
    D3d12,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum HlslCompiler {
    Fxc,
    Dxc,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum DeviceClass {
    Gpu,
    Software,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FastPaths {
    /// Those that prove right, and no slower, on a small problem
    Checked,
    /// All that the device offers
    Trusted,
    Off,
}

impl Device {
    pub fn instance(&self) -> Instance {
        let mut settings = InstanceSettings::default();
        settings.hlsl.compiler = self.hlsl_compiler.map(|compiler| match compiler {
            HlslCompiler::Fxc => webnn_core::HlslCompiler::Fxc,
            HlslCompiler::Dxc => webnn_core::HlslCompiler::Dxc,
        });
        settings.hlsl.dxc_path = self.dxc_path.clone();
        Instance::with(settings)
    }

    pub fn context(&self, instance: &Instance, cache: Option<Vec<u8>>) -> Result<Context> {
        let mut settings = self.context_settings();
        settings.options.adapter =
            self.adapter.as_ref().map(|wanted| self.find(instance, wanted)).transpose()?;
        settings.options.cache = cache.map(Into::into);
        Ok(instance.create_context_with(&settings)?)
    }

    /// The settings that the options ask for, except for the choice of an adapter.
    pub fn context_settings(&self) -> ContextSettings {
        let mut settings = ContextSettings::default();
        settings.backend = self.backend();
        settings.options.ceiling = if self.baseline { Ceiling::BASELINE } else { Ceiling::NONE };
        settings.options.device_class = self.device_class.map(|class| match class {
            DeviceClass::Gpu => kernel::DeviceClass::Gpu,
            DeviceClass::Software => kernel::DeviceClass::Software,
        });
        settings.fast_paths = match self.fast_paths {
            FastPaths::Checked => FastPathMode::Checked,
            FastPaths::Trusted => FastPathMode::Trusted,
            FastPaths::Off => FastPathMode::Off,
        };
        settings
    }

    fn backend(&self) -> Option<webnn_core::Backend> {
        self.backend.map(|backend| match backend {
            Backend::Vulkan => webnn_core::Backend::Vulkan,
            Backend::Metal => webnn_core::Backend::Metal,
            Backend::D3d12 => webnn_core::Backend::D3d12,
        })
    }

    /// On Windows one GPU has the same name under two APIs, so the back end decides between those.
    fn find(&self, instance: &Instance, wanted: &str) -> Result<Adapter> {
        let adapters = instance.adapters();
        let has_backend =
            |adapter: &&Adapter| self.backend().is_none_or(|backend| backend == adapter.info().backend);
        let has_name =
            |adapter: &&Adapter| adapter.info().name.to_lowercase().contains(&wanted.to_lowercase());
        // Only a long number, such as 4090, is likely to be a part of a name.
        let may_be_name = wanted.len() > 2 || wanted.parse::<u8>().is_err();
        let found = match wanted.parse().ok().and_then(|number: usize| adapters.get(number)) {
            Some(numbered) => Some(numbered).filter(has_backend),
            None if may_be_name => adapters.iter().filter(has_backend).find(has_name),
            None => None,
        };
        let through = self.backend().map_or(String::new(), |backend| format!(" through {backend:?}"));
        found
            .cloned()
            .with_context(|| format!("there is no adapter {wanted:?}{through}; `wnn info` lists them"))
    }
}
