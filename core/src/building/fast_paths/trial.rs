//! Runs a problem with a fast path and without it, and compares the results and the times.

use std::sync::Arc;

use super::FastPathState;
use super::problems::{TestProblem, problem};
use crate::building::pipelines::create_pipelines;
use crate::building::timing::{Contestant, race};
use crate::building::waiting::{Cancelled, finish_uploads};
use crate::command::Pins;
use crate::compile::{Place, Plan, Precision};
use crate::error::refuse;
use crate::gpu::{BufferKind, Op, Synchronization};
use crate::kernel::{FastPath, Module, Traits};
use crate::resource::{Memory, Purpose};
use crate::runtime::Timeline;
use crate::{ErrorKind, Result};

/// A fast path is switched off if it takes more than this many times as long as the plain path. A smaller
/// difference may be noise.
const CLEARLY_SLOWER: f64 = 1.4;

/// The verdict, and the reason for it.
pub(super) fn run(
    timeline: &Arc<Timeline>,
    path: FastPath,
    cancelled: Cancelled<'_>,
) -> Result<(FastPathState, String)> {
    let (store, problem) = (&timeline.store, problem(path)?);
    let [plain, fast] = [None, Some(path)].map(|kept| {
        let mut traits = store.gpu.capabilities.traits.clone();
        FastPath::ALL
            .iter()
            .filter(|&&other| Some(other) != kept)
            .for_each(|&other| traits.switch_off(other));
        prepare(timeline, &problem, &traits, cancelled)
    });
    let (plain, expected) = plain?;
    let (fast, actual) = match fast {
        Err(error) if error.kind() == ErrorKind::Operation => {
            return Ok((FastPathState::Wrong, error.to_string()));
        }
        fast => fast?,
    };
    let wrong =
        expected.chunks(4).zip(actual.chunks(4)).filter(|(expected, actual)| expected != actual).count();
    if wrong > 0 {
        let reason =
            format!("{wrong} of {} words of a result differ from the plain path's", expected.len() / 4);
        return Ok((FastPathState::Wrong, reason));
    }
    let times = race(timeline, &[plain, fast], cancelled)?;
    let ratio = times[1].div_duration_f64(times[0]);
    let verdict = if ratio > CLEARLY_SLOWER { FastPathState::Slower } else { FastPathState::InUse };
    Ok((verdict, format!("a small problem takes {ratio:.2} times as long as on the plain path")))
}

/// Compiles the problem for `traits` and runs it once. Returns the kernel and its result.
fn prepare(
    timeline: &Arc<Timeline>,
    problem: &TestProblem,
    traits: &Traits,
    cancelled: Cancelled<'_>,
) -> Result<(Contestant, Vec<u8>)> {
    let store = &timeline.store;
    let compiled = Plan::new(&problem.network, traits, Precision::Declared).finish(&Default::default())?;
    let [step] = &compiled.program.steps[..] else {
        refuse!(Unknown, "internal error: a check is not one kernel")
    };
    let module = Module {
        shader: compiled.program.shaders[step.shader].clone().into(),
        features: compiled.features[step.shader],
    };
    // The pipeline gets no name. With debug labels on, a Vulkan device does not survive the failure of a
    // named pipeline.
    let pipelines = create_pipelines(timeline, vec![(0, module, "")], cancelled, &Default::default())?;
    let buffers = step.bindings.iter().map(|binding| {
        let memory = Memory::allocate(store, "check", binding.size, Purpose::Buffer, 0)?;
        if let Place::Input(index) = binding.place {
            timeline.write(|_| Ok(0), &memory, 0, &problem.inputs[index])?;
        }
        Ok(memory)
    });
    let buffers = buffers.collect::<Result<Vec<_>>>()?;
    let result = buffers[buffers.len() - 1].clone();
    let contestant = Contestant::new(store, pipelines[&0].clone(), step.workgroups, buffers)?;
    contestant.time(timeline, 1, cancelled)?;
    Ok((contestant, download(timeline, result, cancelled)?))
}

fn download(timeline: &Arc<Timeline>, memory: Arc<Memory>, cancelled: Cancelled<'_>) -> Result<Vec<u8>> {
    let (gpu, mut bytes) = (&timeline.store.gpu, vec![0; memory.size as usize]);
    let readback =
        gpu.create(|device| device.create_buffer("check", memory.size, BufferKind::Readback, 0))?;
    let ops = vec![Op::Download { source: memory.range(0, memory.size), readback: readback.clone() }];
    timeline
        .lock(|state| state.submit(0, ops, &Synchronization::default(), None, || Pins::of(vec![memory])))?;
    finish_uploads(timeline, cancelled)?;
    gpu.call(|device| device.read_in_place(0, &readback, 0, &mut bytes))?;
    Ok(bytes)
}
