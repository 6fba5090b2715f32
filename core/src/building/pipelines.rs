//! Compiles shaders on the device.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustc_hash::FxHashMap;

use super::BuildMonitor;
use super::waiting::{Cancelled, check_wanted};
use crate::kernel::Module;
use crate::resource::{Pipeline, Store};
use crate::runtime::thread_builder;
use crate::{Error, ErrorKind, Result};

/// Finds or compiles the pipeline of each shader, given with its index and a name, on all cores.
pub(super) fn create_pipelines(
    store: &Arc<Store>,
    modules: Vec<(usize, Module, &str)>,
    cancelled: Cancelled<'_>,
    monitor: &BuildMonitor,
) -> Result<FxHashMap<usize, Arc<Pipeline>>> {
    let (mut pipelines, mut missing) = (FxHashMap::default(), Vec::new());
    for (index, module, name) in modules {
        match store.pipelines.get(&module.shader) {
            Some(pipeline) => drop(pipelines.insert(index, pipeline)),
            None => missing.push((index, module, name)),
        }
    }
    // The longest first, so that no core is left with one at the end.
    missing.sort_by_key(|(_, module, _)| std::cmp::Reverse(module.shader.source.len()));

    monitor.expect_shaders(missing.len());

    let next = AtomicUsize::new(0);
    let compile = |(index, module, name): &(usize, Module, &str)| {
        let pipeline = check_wanted(store, cancelled).and_then(|()| store.compile(name, module));
        pipeline
            .inspect(|_| monitor.count_shader())
            .map(|pipeline| (*index, pipeline))
            .inspect_err(|_| next.store(missing.len(), Ordering::Relaxed))
    };
    let work = || -> Result<Vec<_>> {
        std::iter::from_fn(|| missing.get(next.fetch_add(1, Ordering::Relaxed))).map(compile).collect()
    };
    let cores = if store.gpu.capabilities.thread_safe {
        std::thread::available_parallelism().map_or(1, usize::from)
    } else {
        0
    };
    std::thread::scope(|scope| {
        // The caller's thread, whose stack may be small, compiles only what no worker could.
        let spawn = |_| thread_builder("wnn-compile").spawn_scoped(scope, work).ok();
        let workers: Vec<_> = (0..cores.min(missing.len())).filter_map(spawn).collect();
        let results: Vec<_> = workers.into_iter().map(|worker| worker.join()).collect();
        for result in results.into_iter().chain([Ok(work())]) {
            pipelines
                .extend(result.map_err(|_| Error::new(ErrorKind::Unknown, "a compiler thread panicked"))??);
        }
        Ok(pipelines)
    })
}

#[cfg(test)]
mod tests {
    use crate::kernel::{Module, Shader};
    use crate::{ErrorKind, Instance};

    #[test]
    fn a_failure_has_the_compilers_own_message() {
        let context = Instance::default().create_context(&Default::default()).unwrap();
        for (body, message) in [
            ("let x = undeclared_name;", "no definition in scope for identifier: `undeclared_name`"),
            ("var x = 1u; let y = sqrt(x);", "sqrt"),
            ("break;", "outside of a `loop`"),
        ] {
            let source = format!("@compute @workgroup_size(1) fn main() {{ {body} }}");
            let module =
                Module { shader: Shader { source, bindings: vec![] }.into(), features: Default::default() };
            let error = context.store().compile("relu", &module).err().unwrap();
            assert_eq!(error.kind(), ErrorKind::Operation);
            assert!(
                error.message().contains("the kernel of relu") && error.message().contains(message),
                "{error}"
            );
        }
    }
}
