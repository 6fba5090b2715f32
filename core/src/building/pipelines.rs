//! Compiles shaders on the device.

use std::sync::Arc;

use parking_lot::{Condvar, Mutex};
use rustc_hash::FxHashMap;

use super::BuildMonitor;
use super::waiting::{Cancelled, check_wanted};
use crate::error::contain_panic;
use crate::kernel::Module;
use crate::resource::{CompiledShader, Store};
use crate::runtime::{Threading, Timeline, thread_builder};
use crate::{Error, Result};

/// The shaders of one build, from which any number of threads take one at a time.
struct Backlog {
    store: Arc<Store>,
    monitor: BuildMonitor,
    state: Mutex<BacklogState>,
    changed: Condvar,
}

#[derive(Default)]
struct BacklogState {
    /// The index, module and name of each shader that is yet to be compiled. Threads take from the end.
    waiting: Vec<(usize, Module, String)>,
    under_way: usize,
    done: FxHashMap<usize, Arc<CompiledShader>>,
    failure: Option<Error>,
}

/// Finds or compiles the pipeline of each shader, given with its index and a name, on all cores.
pub(super) fn create_pipelines(
    timeline: &Timeline,
    modules: Vec<(usize, Module, &str)>,
    cancelled: Cancelled<'_>,
    monitor: &BuildMonitor,
) -> Result<FxHashMap<usize, Arc<CompiledShader>>> {
    let (store, mut state) = (timeline.store.clone(), BacklogState::default());
    for (index, module, name) in modules {
        match store.pipelines.get(&module.shader) {
            Some(pipeline) => drop(state.done.insert(index, pipeline)),
            None => state.waiting.push((index, module, name.to_owned())),
        }
    }
    // Start the longest shaders first, so that no core is left compiling one alone at the end.
    state.waiting.sort_by_key(|(_, module, _)| module.shader.source.len());
    monitor.expect_shaders(state.waiting.len());

    let most_threads = if store.gpu.capabilities.thread_safe { state.waiting.len() } else { 0 };
    let backlog =
        Arc::new(Backlog { store, monitor: monitor.clone(), state: state.into(), changed: Condvar::new() });
    match &timeline.hub.threading {
        // The caller's thread may have a small stack, so it compiles only if no worker could be started.
        Threading::Own => std::thread::scope(|scope| {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            for _ in 0..cores.min(most_threads) {
                let _ = thread_builder("wnn-compile").spawn_scoped(scope, || backlog.work(cancelled));
            }
        }),
        Threading::Jobs(system) => {
            for _ in 1..system.worker_count().min(most_threads) {
                let backlog = Arc::downgrade(&backlog);
                system.start(Box::new(move || backlog.upgrade().iter().for_each(|it| it.work(&|| false))));
            }
        }
        Threading::None => {}
    }
    backlog.work(cancelled);
    backlog.finish()
}

impl Backlog {
    fn work(&self, cancelled: Cancelled<'_>) {
        while let Some((index, module, name)) = self.take() {
            let compile = || {
                check_wanted(&self.store, cancelled)?;
                self.store.compile(&name, &module).inspect(|_| self.monitor.count_shader())
            };
            let compiled = contain_panic(compile).flatten();
            let mut state = self.state.lock();
            state.under_way -= 1;
            match compiled {
                Ok(pipeline) => drop(state.done.insert(index, pipeline)),
                Err(error) => {
                    state.waiting.clear();
                    state.failure.get_or_insert(error);
                }
            }
            self.changed.notify_all();
        }
    }

    fn take(&self) -> Option<(usize, Module, String)> {
        let mut state = self.state.lock();
        state.waiting.pop().inspect(|_| state.under_way += 1)
    }

    /// Waits for the shaders that are being compiled. It never waits for a job that has not started.
    fn finish(&self) -> Result<FxHashMap<usize, Arc<CompiledShader>>> {
        let mut state = self.state.lock();
        self.changed.wait_while(&mut state, |state| state.under_way > 0);
        let BacklogState { done, failure, .. } = std::mem::take(&mut *state);
        drop(state);
        failure.map_or(Ok(done), Err)
    }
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
