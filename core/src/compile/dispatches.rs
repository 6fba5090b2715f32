//! Generates each region's kernel, divides those that are too costly, and has similar ones share a shader.

use rustc_hash::FxHashMap;

use super::Options;
use super::fuse::Fused;
use super::lower::Lowered;
use crate::kernel::schedule::{self, Machine};
use crate::kernel::{self, Kernel, MAX_WORKGROUPS, Shader, Target, Template, Unsupported};

/// Slices end between steps, so steps must be several times finer for slices to come out even.
const STEPS_PER_SLICE: u64 = 4;

/// All or a part of a region's kernel.
pub(super) struct Dispatch<'a> {
    pub fused: &'a Fused,
    pub shader: usize,
    pub workgroups: [u32; 3],
    /// The contents of the shader's uniform buffer, if it has one.
    pub parameters: Vec<u32>,
    pub cost: u64,
}

/// The dispatches of one template.
#[derive(Default)]
struct Family {
    /// Each distinct list of numbers, and its position in order of appearance.
    variants: FxHashMap<Vec<u32>, usize>,
    /// Pairs of a dispatch and its variant.
    members: Vec<(usize, usize)>,
}

/// The region that has no kernel, and why.
type Failure<'a> = (&'a Fused, Unsupported);

/// The dispatches in order, and their shaders.
pub(super) fn generate<'a>(
    lowered: &Lowered,
    regions: &'a [Fused],
    target: &Target,
    options: &Options,
) -> Result<(Vec<Dispatch<'a>>, Vec<Shader>), Failure<'a>> {
    let once = |fused: &Fused| lowered.is_constant(fused.region.result);
    let cost = |fused: &Fused| schedule::kernel_cost(&lowered.graph, &fused.region, target);
    let total = regions.iter().filter(|fused| !once(fused)).map(cost).fold(0, u64::saturating_add);
    let limit = match options.slice_count {
        0 | 1 => u64::MAX,
        slices => (total / (STEPS_PER_SLICE * u64::from(slices))).max(Machine::of(target).dispatch as u64),
    };

    let (mut dispatches, mut families) = (Vec::new(), FxHashMap::<(Template, bool), Family>::default());
    for fused in regions {
        let cost = cost(fused);
        let sliced = cost > limit && !once(fused);
        let Kernel { template, mut numbers, mut workgroups } =
            kernel::generate(&lowered.graph, &fused.region, target, sliced, |id| lowered.is_constant(id))
                .map_err(|reason| (fused, reason))?;
        let family = families.entry((template, sliced || once(fused))).or_default();
        let groups = u64::from(workgroups[0]);
        let parts =
            if sliced { cost.div_ceil(limit).max(groups.div_ceil(MAX_WORKGROUPS)).min(groups) } else { 1 };
        for part in 0..parts {
            if sliced {
                numbers[0] = (groups * part / parts) as u32;
                workgroups[0] = (groups * (part + 1) / parts) as u32 - numbers[0];
            }
            let next = family.variants.len();
            family.members.push((dispatches.len(), *family.variants.entry(numbers.clone()).or_insert(next)));
            let cost = (u128::from(cost) * u128::from(workgroups[0]) / u128::from(groups)) as u64;
            dispatches.push(Dispatch { fused, shader: 0, workgroups, parameters: Vec::new(), cost });
        }
    }

    let mut families = Vec::from_iter(families);
    families.sort_by_key(|(_, family)| family.members[0]);
    let mut shaders = FxHashMap::<Shader, usize>::default();
    for ((template, always_shared), family) in families {
        let mut variants = vec![&[][..]; family.variants.len()];
        family.variants.iter().for_each(|(numbers, &position)| variants[position] = numbers);
        let mut add = |(shader, parameters): (Shader, Vec<Vec<u32>>)| {
            let next = shaders.len();
            let shader = *shaders.entry(shader).or_insert(next);
            parameters.into_iter().map(move |parameters| (shader, parameters))
        };
        let shared = always_shared || variants.len() > schedule::max_specialized(target);
        let instances: Vec<(usize, Vec<u32>)> = match shared
            .then(|| template.instantiate(&variants))
            .flatten()
        {
            Some(shared) => add(shared).collect(),
            None => variants.chunks(1).filter_map(|own| template.instantiate(own)).flat_map(add).collect(),
        };
        for (dispatch, variant) in family.members {
            (dispatches[dispatch].shader, dispatches[dispatch].parameters) = instances[variant].clone();
        }
    }
    let mut shaders = Vec::from_iter(shaders);
    shaders.sort_by_key(|&(_, index)| index);
    Ok((dispatches, shaders.into_iter().map(|(shader, _)| shader).collect()))
}
