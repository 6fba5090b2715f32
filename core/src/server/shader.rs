//! Learns from a client's shader what it does with each binding, and compiles it with runtime checks.

use std::collections::VecDeque;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use naga::valid::{Capabilities, GlobalUse, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Statement, StorageAccess, TypeInner};

use super::dialect;
use crate::error::{contain_panic, refuse};
use crate::gpu::Object;
use crate::gpu::wire::protocol::{Id, Source};
use crate::kernel::{Access, ENTRY_POINT, Features, Module, Shader, Target, TexelFormat};
use crate::resource::Store;
use crate::runtime::{Context, Threading};
use crate::{Error, ErrorKind, Result};

/// How many of one client's shaders are compiled at once.
const MAX_COMPILATIONS: usize = 4;
/// Drivers inline every call. These bound the expressions, and the bytes of local arrays, that come of it.
const MAX_EXPRESSIONS: u64 = 1 << 20;
const MAX_LOCAL_BYTES: u64 = 32 << 10;

/// What a shader does with one binding.
pub(super) struct BindingUse {
    pub access: Access,
    /// Kernels declare their inputs writable too, so this is what a read-only loan goes by.
    pub is_written: bool,
    pub min_bytes: u64,
}

pub(super) struct Compiled {
    pub object: Object,
    pub slots: Vec<BindingUse>,
    pub stored_format: Option<TexelFormat>,
}

/// The shaders that are being compiled, in the order of their requests.
#[derive(Default)]
pub(super) struct Compilations(VecDeque<Compilation>);

struct Compilation {
    id: Id,
    receiver: mpsc::Receiver<Result<Compiled>>,
    result: Option<Result<Compiled>>,
}

impl Compilation {
    fn wait(&mut self, timeout: Duration) -> bool {
        self.result = self.result.take().or_else(|| match self.receiver.recv_timeout(timeout) {
            Ok(result) => Some(result),
            Err(mpsc::RecvTimeoutError::Timeout) => None,
            Err(_) => Some(Err(Error::new(ErrorKind::Cancelled, "the host has dropped the compiler's job"))),
        });
        self.result.is_some()
    }
}

impl Compilations {
    pub fn is_idle(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_room(&self) -> bool {
        self.0.len() < MAX_COMPILATIONS
    }

    /// Compiles on another thread where the context has one, so that the thread which serves is not held up.
    pub fn start(&mut self, context: &Context, id: Id, source: &Source<'_>) {
        let shader =
            Shader { source: source.wgsl.into(), bindings: source.bindings.iter().map(|it| it.0).collect() };
        let stored_format = source.stored_format.map(|format| format.0);
        let features = Features { subgroups: source.uses_subgroups, stored_format, ..Features::default() };
        let ((sender, receiver), store, timeline) =
            (mpsc::channel(), context.store().clone(), context.timeline());
        // A send fails only if the client has ended.
        let job = Arc::new(move || {
            drop(sender.send(contain_panic(|| compile(&store, &shader, features)).flatten()))
        });
        let has_threads = context.store().gpu.capabilities.thread_safe
            && !matches!(timeline.hub.threading, Threading::None);
        let elsewhere = job.clone();
        if !has_threads || timeline.run_later("wnn-compile", Box::new(move || elsewhere())).is_err() {
            job();
        }
        self.0.push_back(Compilation { id, receiver, result: None });
    }

    pub fn wait(&mut self, timeout: Duration) {
        self.0.front_mut().map(|oldest| oldest.wait(timeout));
    }

    pub fn take_finished(&mut self) -> Option<(Id, Result<Compiled>)> {
        let index = self.0.iter_mut().position(|compilation| compilation.wait(Duration::ZERO))?;
        let Compilation { id, result, .. } = self.0.remove(index)?;
        Some((id, result?))
    }
}

fn compile(store: &Store, shader: &Shader, features: Features) -> Result<Compiled> {
    let (target, stored_format) = (store.target(), features.stored_format);
    check_layout(store, &shader.bindings, features)?;
    let source = dialect::check(&shader.source)?;
    let invalid =
        |message| Error::new(ErrorKind::Operation, format_args!("the shader is invalid: {message}"));
    let module = naga::front::wgsl::parse_str(&source).map_err(|error| invalid(error.to_string()))?;
    let info = Validator::new(ValidationFlags::all(), capabilities(target)).validate(&module);
    let info = info.map_err(|error| invalid(error.emit_to_string(&source)))?;
    let entry = match &module.entry_points[..] {
        [entry] if entry.name == ENTRY_POINT && entry.stage == naga::ShaderStage::Compute => entry,
        _ => refuse!(Operation, "the shader must have one entry point, a compute shader named {ENTRY_POINT}"),
    };
    check_size(&module, &info, entry, target)?;

    let slot = |&access| BindingUse {
        access,
        is_written: access == Access::Texture && stored_format.is_some(),
        min_bytes: 0,
    };
    let mut slots: Vec<_> = shader.bindings.iter().map(slot).collect();
    for (handle, variable) in module.global_variables.iter() {
        let Some(binding) = &variable.binding else { continue };
        let inner = &module.types[variable.ty].inner;
        let slot = slots.get_mut(binding.binding as usize).filter(|_| binding.group == 0);
        let Some(slot) =
            slot.filter(|slot| Some(slot.access) == access_of(variable.space, inner, stored_format))
        else {
            refuse!(
                Operation,
                "binding {} of the shader is not as the pipeline describes it",
                binding.binding
            )
        };
        slot.is_written |= info.get_entry_point(0)[handle].intersects(GlobalUse::WRITE | GlobalUse::ATOMIC);
        slot.min_bytes = slot.min_bytes.max(inner.size(module.to_ctx()).into());
    }
    let module = Module { shader: Arc::new(Shader { source, bindings: shader.bindings.clone() }), features };
    let object = store.gpu.create(|device| device.create_untrusted_pipeline(&module))?;
    Ok(Compiled { object, slots, stored_format })
}

/// All that a client's shader may use. Matrices are not among it, since nothing checks the bounds of their accesses.
fn capabilities(target: &Target) -> Capabilities {
    let mut allowed = Capabilities::STORAGE_TEXTURE_16BIT_NORM_FORMATS;
    allowed.set(Capabilities::SHADER_FLOAT16, target.float16);
    allowed.set(Capabilities::SHADER_INT64, target.int64);
    allowed.set(Capabilities::SUBGROUP | Capabilities::SUBGROUP_BARRIER, target.subgroup_sizes.is_some());
    allowed
}

fn check_layout(store: &Store, bindings: &[Access], features: Features) -> Result<()> {
    let count = |kinds: &[Access]| bindings.iter().filter(|access| kinds.contains(access)).count();
    // The two planes of a texture can be read together, but nothing may be bound beside one that is written.
    let max_textures = if features.stored_format.is_some() { 1 } else { 2 };
    if count(&[Access::Read, Access::ReadWrite]) > store.target().max_storage_buffers as usize
        || count(&[Access::Uniform]) > 2
        || count(&[Access::Texture]) > max_textures
        || bindings.len() > 1000
    {
        refuse!(Operation, "the shader has more bindings than the device allows");
    }
    let can_store = |format| store.gpu.capabilities.storage_formats.contains(&format);
    if !features.stored_format.is_none_or(can_store)
        || features.subgroups && store.target().subgroup_sizes.is_none()
    {
        refuse!(Operation, "the shader needs a feature or a storage format that the device lacks");
    }
    Ok(())
}

fn access_of(space: AddressSpace, inner: &TypeInner, stored_format: Option<TexelFormat>) -> Option<Access> {
    match (space, inner) {
        (AddressSpace::Uniform, _) => Some(Access::Uniform),
        (AddressSpace::Storage { access }, _) if access.contains(StorageAccess::STORE) => {
            Some(Access::ReadWrite)
        }
        (AddressSpace::Storage { .. }, _) => Some(Access::Read),
        (_, TypeInner::Image { dim: naga::ImageDimension::D2, arrayed: false, class }) => {
            let is_stored = matches!(class, naga::ImageClass::Storage { .. });
            (is_stored == stored_format.is_some()).then_some(Access::Texture)
        }
        _ => None,
    }
}

/// What a function comes to, once its calls are inlined.
#[derive(Clone, Copy, Default)]
struct Inlined {
    expressions: u64,
    local_bytes: u64,
}

/// Refuses a shader that is too large for the device, or for a driver's compiler and its stack.
fn check_size(
    module: &naga::Module,
    info: &ModuleInfo,
    entry: &naga::EntryPoint,
    target: &Target,
) -> Result<()> {
    let bytes = |ty: naga::Handle<naga::Type>| u64::from(module.types[ty].inner.size(module.to_ctx()));
    let in_space = |space| -> u64 {
        module.global_variables.iter().filter(|(_, it)| it.space == space).map(|(_, it)| bytes(it.ty)).sum()
    };
    let [x, y, z] = entry.workgroup_size.map(u64::from);
    if x * y * z > target.max_workgroup_invocations.into()
        || in_space(AddressSpace::WorkGroup) > target.max_workgroup_bytes.into()
    {
        refuse!(
            Operation,
            "the shader's workgroup has more invocations or more memory than the device allows"
        );
    }

    // A function comes after those that it calls.
    let mut functions: Vec<Inlined> = Vec::new();
    let helpers = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    for (function, analysis) in helpers.chain([(&entry.function, info.get_entry_point(0))]) {
        let variables = function.local_variables.iter().map(|(_, variable)| &module.types[variable.ty].inner);
        // An array that is loaded whole is local too, wherever it came from.
        let values =
            function.expressions.iter().map(|(handle, _)| analysis[handle].ty.inner_with(&module.types));
        let arrays = variables.chain(values).filter(|inner| matches!(inner, TypeInner::Array { .. }));
        let local_bytes = arrays.map(|inner| u64::from(inner.size(module.to_ctx()))).sum();
        let mut total = Inlined { expressions: function.expressions.len() as u64 + 1, local_bytes };
        add_calls(&function.body, &functions, &mut total);
        if total.expressions > MAX_EXPRESSIONS
            || total.local_bytes + in_space(AddressSpace::Private) > MAX_LOCAL_BYTES
        {
            refuse!(
                Operation,
                "with its calls inlined, the shader has too many expressions or too large arrays"
            );
        }
        functions.push(total);
    }
    Ok(())
}

fn add_calls(block: &naga::Block, functions: &[Inlined], total: &mut Inlined) {
    for statement in block {
        match statement {
            Statement::Call { function, .. } => {
                total.expressions += functions[function.index()].expressions;
                total.local_bytes += functions[function.index()].local_bytes;
            }
            Statement::Block(inner) => add_calls(inner, functions, total),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                add_calls(first, functions, total);
                add_calls(second, functions, total);
            }
            Statement::Switch { cases, .. } => {
                cases.iter().for_each(|case| add_calls(&case.body, functions, total))
            }
            _ => {}
        }
    }
}
