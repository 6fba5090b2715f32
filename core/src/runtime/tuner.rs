//! Times the schedules of a network's contractions on the device, and keeps the fastest of each.
//!
//! A kernel is timed alone, on buffers of zeros, so that tuning needs no weights. The costliest problems
//! come first. One that the budget cuts short is not recorded, so a later build takes it up again.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::LogLevel;
use super::build::{Cancelled, check_wanted, finish_uploads};
use super::pipelines::create_pipelines;
use super::timeline::Timeline;
use crate::command::Pins;
use crate::compile::{self, Binding, Place, Program, Step, Trial, WeightSource};
use crate::gpu::{Dispatch, Object, Op, Pass, Synchronization};
use crate::graph::Network;
use crate::kernel::{Access, Shader};
use crate::resource::{Memory, Pipeline, Purpose};
use crate::{ErrorKind, Result};

/// The schedules take turns this often, and each counts with its best time.
const ROUNDS: usize = 3;
/// A kernel is repeated until it takes about this long, so that submitting and waiting count for little.
const SAMPLE: Duration = Duration::from_millis(4);
const MAX_REPEATS: u128 = 256;
/// A schedule must beat the estimated best by more than the noise of a measurement.
const MARGIN: f64 = 0.97;

/// One schedule's kernel, apart from its program.
struct Candidate {
    schedule: u64,
    shader: Arc<Shader>,
    /// Each binding is the whole of the buffer with its own index.
    step: Step,
    /// The index and the contents of its uniform buffer, which holds sizes and so cannot be zeros.
    parameters: Option<(usize, Vec<u8>)>,
}

#[derive(Default)]
struct Problem {
    /// The estimated cost of all its steps.
    cost: u64,
    /// The estimated best comes first.
    candidates: Vec<Candidate>,
}

/// A candidate on the device.
struct Contestant {
    pipeline: Arc<Pipeline>,
    bind_group: Object,
    workgroups: [u32; 3],
    buffers: Vec<Arc<Memory>>,
}

struct Tuner<'a> {
    timeline: &'a Arc<Timeline>,
    cancelled: Cancelled<'a>,
    start: Instant,
    budget: Duration,
}

/// Adds to the context's tuning what it lacks for `network`, as far as the budget goes.
pub(super) fn tune(
    timeline: &Arc<Timeline>,
    network: &Network,
    budget: Duration,
    cancelled: Cancelled<'_>,
) -> Result<()> {
    let (tuner, store) = (Tuner { timeline, cancelled, start: Instant::now(), budget }, &timeline.store);
    let mut tuned = 0;
    let result = tuner.problems(network).and_then(|problems| {
        problems.iter().try_for_each(|(key, problem)| {
            let schedule = tuner.fastest(&problem.candidates)?;
            store.tuning.lock().insert(*key, schedule);
            tuned += 1;
            Ok(())
        })
    });
    check_wanted(store, cancelled)?;
    let outcome = match result {
        Ok(()) => "none is left".into(),
        Err(error) if error.kind() == ErrorKind::Cancelled => "the budget is spent".into(),
        // The graph may well build without the schedule or the memory that failed.
        Err(error) => format!("the next failed: {error}"),
    };
    let seconds = tuner.start.elapsed().as_secs_f64();
    timeline.hub.log(LogLevel::Info, &format!("tuned {tuned} kernels in {seconds:.1} s, and {outcome}"));
    Ok(())
}

impl Candidate {
    fn new(program: &Program, trial: Trial) -> Self {
        let step = &program.steps[trial.step];
        let shader = &program.shaders[step.shader];
        let uniform = shader.bindings.iter().position(|&access| access == Access::Uniform);
        let parameters = uniform.and_then(|index| {
            let Place::Weight(weight) = step.bindings[index].place else { return None };
            let WeightSource::Constant(constant) = &program.weights[weight].source else { return None };
            Some((index, constant.host_bytes()?.to_vec()))
        });
        let own = |(index, binding): (usize, &Binding)| Binding {
            place: Place::Scratch(index),
            offset: 0,
            size: binding.size,
        };
        let step = Step { bindings: step.bindings.iter().enumerate().map(own).collect(), ..step.clone() };
        Self { schedule: trial.schedule, shader: Arc::new(shader.clone()), step, parameters }
    }
}

impl Tuner<'_> {
    fn should_stop(&self) -> bool {
        self.start.elapsed() >= self.budget || (self.cancelled)()
    }

    /// Fails as a cancelled build does once the budget is spent.
    fn check(&self) -> Result<()> {
        check_wanted(&self.timeline.store, &|| self.should_stop())
    }

    /// Those that have a choice and have not been tuned, the costliest first.
    fn problems(&self, network: &Network) -> Result<Vec<(u64, Problem)>> {
        let store = &self.timeline.store;
        let mut options = compile::Options { tuning: store.tuning.lock().clone(), ..Default::default() };
        let mut problems = BTreeMap::<u64, Problem>::new();
        for rank in 0.. {
            self.check()?;
            options.trial = Some(rank);
            let program = compile::compile_with(network, store.target(), &options)?;
            if program.trials.is_empty() {
                break;
            }
            for &trial in &program.trials {
                let problem = problems.entry(trial.problem).or_default();
                if rank == 0 {
                    problem.cost = problem.cost.saturating_add(program.steps[trial.step].cost);
                }
                if problem.candidates.iter().all(|known| known.schedule != trial.schedule) {
                    problem.candidates.push(Candidate::new(&program, trial));
                }
            }
        }
        let mut problems =
            Vec::from_iter(problems.into_iter().filter(|(_, problem)| problem.candidates.len() > 1));
        problems.sort_by_key(|(_, problem)| Reverse(problem.cost));
        Ok(problems)
    }

    fn fastest(&self, candidates: &[Candidate]) -> Result<u64> {
        let contestants = self.prepare(candidates)?;
        // A driver may finish compiling a kernel on its first dispatch.
        contestants.iter().try_for_each(|contestant| self.time(contestant, 1).map(drop))?;
        let once = self.time(&contestants[0], 1)?;
        let repeats = (SAMPLE.as_nanos() / once.as_nanos().max(1)).clamp(1, MAX_REPEATS) as usize;
        let mut times = vec![Duration::MAX; contestants.len()];
        for _ in 0..ROUNDS {
            for (best, contestant) in times.iter_mut().zip(&contestants) {
                *best = self.time(contestant, repeats)?.min(*best);
            }
        }
        times[0] = times[0].mul_f64(MARGIN);
        let winner = (0..times.len()).min_by_key(|&index| times[index]).unwrap_or(0);
        Ok(candidates[winner].schedule)
    }

    fn prepare(&self, candidates: &[Candidate]) -> Result<Vec<Contestant>> {
        let store = &self.timeline.store;
        let shaders =
            candidates.iter().enumerate().map(|(index, each)| (index, each.shader.clone(), "tuning"));
        let pipelines = create_pipelines(store, shaders.collect(), &|| self.should_stop())?;
        let allocate = |size| Memory::allocate(store, "tuning", size, Purpose::Buffer, 0);
        // The candidates differ little in what they bind, so they share all buffers of one size.
        let mut shared = Vec::<Arc<Memory>>::new();
        let mut contestants = Vec::new();
        for (index, Candidate { step, parameters, .. }) in candidates.iter().enumerate() {
            let mut buffers = Vec::<Arc<Memory>>::new();
            for (position, &Binding { size, .. }) in step.bindings.iter().enumerate() {
                let is_free = |memory: &&Arc<Memory>| {
                    memory.size == size && !buffers.iter().any(|used| Arc::ptr_eq(used, memory))
                };
                let memory = match (parameters, shared.iter().find(is_free)) {
                    (Some((uniform, bytes)), _) if *uniform == position => {
                        let memory = allocate(size)?;
                        self.timeline.lock(|state| state.write(0, &memory, 0, bytes))?;
                        memory
                    }
                    (_, Some(memory)) => memory.clone(),
                    (_, None) => allocate(size).inspect(|memory| shared.push(memory.clone()))?,
                };
                buffers.push(memory);
            }
            let locate = |place| match place {
                Place::Scratch(position) => (&*buffers[position], 0),
                _ => unreachable!("a candidate binds buffers of its own"),
            };
            let pipeline = pipelines[&index].clone();
            let bind_group = store.bind_step(0, &pipeline, step, locate)?;
            contestants.push(Contestant { pipeline, bind_group, workgroups: step.workgroups, buffers });
        }
        Ok(contestants)
    }

    fn time(&self, contestant: &Contestant, repeats: usize) -> Result<Duration> {
        self.check()?;
        let Contestant { pipeline, bind_group, workgroups, buffers } = contestant;
        let dispatch = || Dispatch {
            pipeline: pipeline.object.clone(),
            bind_group: bind_group.clone(),
            workgroups: *workgroups,
            label: None,
        };
        let dispatches = std::iter::repeat_with(dispatch).take(repeats).collect();
        let ops = [Op::Pass(Pass { dispatches, ..Pass::default() })];
        let (pins, start) = (|| Pins::of(buffers.clone()), Instant::now());
        self.timeline.lock(|state| state.submit(0, &ops, &Synchronization::default(), None, pins))?;
        finish_uploads(self.timeline).map(|()| start.elapsed())
    }
}
