//! Random graphs under small scratch budgets and bindings, against the reference.

use webnn_core::compile::{Choices, Plan};
use webnn_core::{BuildSettings, ErrorKind};

use crate::case::Problem;
use crate::device::Device;
use crate::properties::{Tally, device, seeds};
use crate::random::{PATTERNS, Random};

pub fn scratch(device: &Device, problem: &Problem, budget: Option<u64>) -> webnn_core::Result<u64> {
    let (traits, mut choices) = (device.context.traits(), Choices::default());
    choices.scratch_budget = budget;
    let program = Plan::with(&problem.network, &traits, &choices).program(&Default::default())?;
    Ok(program.scratch_blocks.iter().sum())
}

/// The least budget, as the refusal of none at all gives it.
pub fn least_budget(device: &Device, problem: &Problem) -> u64 {
    scratch(device, problem, Some(0)).unwrap_or_else(|error| {
        assert_eq!(error.kind(), ErrorKind::Operation);
        let number = error.message().split_once("would do is ").and_then(|(_, rest)| rest.split(' ').next());
        number.unwrap_or_else(|| panic!("{error}")).parse().unwrap()
    })
}

fn problem(seed: u64) -> Problem {
    match seed % 3 {
        0 => Random::new(seed).graph(),
        1 => Random::new(seed).image_network(),
        _ => Random::new(seed).pattern(PATTERNS[seed as usize / 3 % PATTERNS.len()].1),
    }
}

#[test]
fn any_budget_from_the_least_up_is_met() {
    let (mut tally, mut divided) = (Tally::default(), 0);
    for seed in seeds(0..24) {
        let (device, problem) = (device(seed), problem(seed));
        let (least, plain) = (least_budget(device, &problem), scratch(device, &problem, None).unwrap());
        assert!(least <= plain);
        if least == plain {
            continue;
        }
        divided += 1;
        let budget = least + (plain - least) * (seed / 3 % 4) / 4;
        assert!(
            scratch(device, &problem, Some(budget)).unwrap() <= budget,
            "seed {seed}\n{}",
            problem.listing
        );
        let mut settings = BuildSettings::default();
        settings.scratch_budget = Some(budget);
        tally.check(&format!("seed {seed}, budget {budget}"), &device.building_with(settings), &problem);
    }
    tally.assert_clean();
    assert!(divided > 0);
}

#[test]
fn values_and_weights_larger_than_a_binding_are_divided() {
    let mut tally = Tally::default();
    for seed in seeds(0..10) {
        let problem =
            if seed % 2 == 0 { Random::new(seed).image_network() } else { Random::new(seed).tied_table() };
        let network = &problem.network;
        let ports = network.inputs().iter().chain(network.outputs());
        let largest_port =
            ports.map(|port| network.descriptor(port.value).padded_byte_length()).fold(4096, u64::max);
        let values = network.nodes().iter().flat_map(|node| &node.outputs);
        let largest = values.map(|&value| network.descriptor(value).byte_length()).max().unwrap();
        // All that one result depends on must fit too, and these images are not much larger than that.
        let binding = (largest / (2 + seed % 3)).next_multiple_of(4).max(largest_port);
        assert!(binding < largest);
        tally.check(
            &format!("seed {seed}, binding {binding}"),
            &device(seed).with_bindings_of(binding),
            &problem,
        );
    }
    tally.assert_clean();
}
