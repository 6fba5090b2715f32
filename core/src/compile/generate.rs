//! Generates each region's kernel, splits costly kernels into several dispatches, and lets similar kernels
//! share a shader.

use rustc_hash::FxHashMap;

use super::Plan;
use super::fuse::FusedRegion;
use super::schedule::{Fingerprints, Scheduled};
use crate::Result;
use crate::graph::Size;
use crate::kernel::schedule::Schedule;
use crate::kernel::{self, Kernel, MAX_WORKGROUPS, Module, Parameter, SharedShader, SizeTable, Template};

/// Slices end between steps, so steps must be several times finer for slices to come out even.
const STEPS_PER_SLICE: u64 = 4;

pub(super) struct Generated<'a> {
    /// The dispatches, in the order in which they run.
    pub dispatches: Vec<GeneratedDispatch<'a>>,
    /// The distinct shaders, in the order of their first use.
    pub modules: Vec<Module>,
    /// The varying sizes that the kernels read from the uniform buffer of sizes.
    pub sizes: Vec<Size>,
}

/// One dispatch: a region's whole kernel, or a range of its workgroups.
pub(super) struct GeneratedDispatch<'a> {
    pub fused: &'a FusedRegion,
    /// An index into [`Generated::modules`].
    pub module: usize,
    pub workgroups: [u32; 3],
    /// How many of `workgroups` are needed, if that depends on the sizes at dispatch.
    pub needed_workgroups: Option<Size>,
    pub reads_sizes: bool,
    /// The contents of the shader's uniform buffer, if it has one.
    pub uniform: Vec<u32>,
    pub cost: u64,
    pub trial: Option<Fingerprints>,
}

/// The dispatches that were generated from one template.
#[derive(Default)]
struct Users {
    /// Each distinct list of parameters, and its position in order of appearance.
    variants: FxHashMap<Vec<Parameter>, usize>,
    /// For each dispatch, its index and the position of its parameters in `variants`.
    dispatches: Vec<(usize, usize)>,
}

/// A template, and whether its kernels share a shader however few they are.
type Group = (Template, bool);

pub(super) fn generate<'a>(
    plan: &'a Plan,
    schedules: &[Scheduled],
    slice_count: u32,
) -> Result<Generated<'a>> {
    let regions = || plan.regions.iter().zip(schedules);
    let costs = regions().filter(|(fused, _)| !plan.runs_once(fused)).map(|(_, scheduled)| scheduled.cost);
    let max_cost = match u64::from(slice_count) {
        0 | 1 => u64::MAX,
        slices => (costs.fold(0, u64::saturating_add) / (STEPS_PER_SLICE * slices))
            .max(plan.traits.machine().dispatch as u64),
    };

    let sizes = SizeTable::default();
    let (mut dispatches, mut groups) = (Vec::new(), FxHashMap::<Group, Users>::default());
    for (fused, &Scheduled { ref schedule, cost, trial }) in regions() {
        let sliced = cost > max_cost && !plan.runs_once(fused);
        let Kernel { template, mut parameters, mut workgroups, needed_workgroups, reads_sizes } =
            plan.kernel(fused, schedule, &sizes, sliced)?;
        let users = groups.entry((template, sliced || plan.runs_once(fused))).or_default();
        let total = u64::from(workgroups[0]);
        let parts =
            if sliced { cost.div_ceil(max_cost).max(total.div_ceil(MAX_WORKGROUPS)).min(total) } else { 1 };
        for part in 0..parts {
            let [start, end] = [part, part + 1].map(|border| (total * border / parts) as u32);
            workgroups[0] = end - start;
            for parameter in &mut parameters {
                if let Parameter::FirstWorkgroup(first) = parameter {
                    *first = start;
                }
            }
            let next = users.variants.len();
            users
                .dispatches
                .push((dispatches.len(), *users.variants.entry(parameters.clone()).or_insert(next)));
            let cost = (u128::from(cost) * u128::from(workgroups[0]) / u128::from(total)) as u64;
            let needed_workgroups = needed_workgroups.clone().map(|needed| needed - start);
            dispatches.push(GeneratedDispatch {
                fused,
                module: 0,
                workgroups,
                needed_workgroups,
                reads_sizes,
                uniform: Vec::new(),
                cost,
                trial,
            });
        }
    }
    let modules = instantiate(groups, &mut dispatches, plan.traits.machine().max_specialized);
    Ok(Generated { dispatches, modules, sizes: sizes.sizes() })
}

/// Turns the templates into shaders, and sets the shader and the uniform buffer of each dispatch.
fn instantiate(
    groups: FxHashMap<Group, Users>,
    dispatches: &mut [GeneratedDispatch],
    max_specialized: usize,
) -> Vec<Module> {
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, users)| users.dispatches[0]);
    let mut modules = FxHashMap::<Module, usize>::default();
    let mut add = |module: Module| {
        let next = modules.len();
        *modules.entry(module).or_insert(next)
    };
    for ((template, always_shared), users) in groups {
        let mut variants = vec![&[][..]; users.variants.len()];
        users.variants.iter().for_each(|(parameters, &position)| variants[position] = parameters);
        let shared = (always_shared || variants.len() > max_specialized).then(|| template.share(&variants));
        let instances: Vec<(usize, Vec<u32>)> = match shared.flatten() {
            Some(SharedShader { module, uniforms }) => std::iter::repeat(add(module)).zip(uniforms).collect(),
            None => variants.iter().map(|own| (add(template.specialize(own)), Vec::new())).collect(),
        };
        for (dispatch, variant) in users.dispatches {
            (dispatches[dispatch].module, dispatches[dispatch].uniform) = instances[variant].clone();
        }
    }
    let mut modules = Vec::from_iter(modules);
    modules.sort_by_key(|&(_, index)| index);
    modules.into_iter().map(|(module, _)| module).collect()
}

impl Plan<'_> {
    pub(super) fn kernel(
        &self,
        fused: &FusedRegion,
        schedule: &Schedule,
        sizes: &SizeTable,
        sliced: bool,
    ) -> Result<Kernel> {
        let is_weight = |id| self.lowered.is_constant(id);
        kernel::generate(&self.lowered.graph, &fused.region, schedule, self.traits, sizes, sliced, is_weight)
            .map_err(|reason| self.refusal(fused, reason))
    }
}
