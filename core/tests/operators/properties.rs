//! Random graphs against the reference. The seed also picks the device.
//!
//! For a longer run, or to repeat a failure, set `WEBNN_TEST_SEEDS=1000..3000`.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use webnn_core::graph::{DataType, OPERATORS};

use crate::case::Problem;
use crate::device::{DEVICES, Device};
use crate::random::{KERNELS, PATTERNS, Random, main_operand};
use crate::reference;

#[test]
fn every_operator_takes_every_data_type_that_it_lists() {
    let mut tally = Tally::default();
    let pairs = OPERATORS
        .iter()
        .flat_map(|&(name, _)| main_operand(name).data_types.iter().map(move |each| (name, each)));
    for (index, (operator, data_type)) in (0..).zip(pairs) {
        for seed in seeds(0..1) {
            let random = Random::new(seed << 16 | index);
            tally.check(
                &format!("{operator}, seed {seed}"),
                device(seed + index),
                &random.single(operator, data_type),
            );
        }
    }
    tally.assert_clean();
}

#[test]
fn random_graphs_match_the_reference() {
    let mut tally = Tally::default();
    for seed in seeds(0..250) {
        tally.check(&format!("seed {seed}"), device(seed), &Random::new(seed).graph());
    }
    tally.assert_clean();
}

#[test]
fn the_blocks_of_real_models_match_the_reference() {
    let mut tally = Tally::default();
    for (index, (name, pattern)) in (0..).zip(PATTERNS) {
        for seed in seeds(0..10) {
            tally.check(
                &format!("{name}, seed {seed}"),
                device(seed),
                &Random::new(seed << 16 | index).pattern(pattern),
            );
        }
    }
    tally.assert_clean();
}

/// `make test-drivers` runs this on every driver and size of subgroup that is to be had.
#[test]
fn kernels_match_the_reference() {
    let mut tally = Tally::default();
    for (index, (name, pattern)) in (0..).zip(KERNELS) {
        for seed in seeds(0..10) {
            // The last device has the matrix units, which only float16 reaches.
            let (device, data_type) = match seed % 10 {
                turn @ ..5 => {
                    (device(turn), if seed / 10 % 2 == 0 { DataType::Float32 } else { DataType::Float16 })
                }
                5 => (device(index % 4), DataType::Float16),
                6 => (device(0), DataType::Float32),
                _ => (device(4), DataType::Float16),
            };
            let problem = Random::new(seed << 16 | index).pattern_of(pattern, data_type);
            tally.check(&format!("{name}, seed {seed}"), device, &problem);
        }
    }
    tally.assert_clean();
}

#[test]
fn kernels_give_the_same_bits_however_they_are_tuned() {
    let mut compared = 0;
    for seed in seeds(0..20) {
        let ((name, pattern), device) = (KERNELS[seed as usize / DEVICES.len() % 4], device(seed));
        let problem = Random::new(seed)
            .pattern_of(pattern, [DataType::Float16, DataType::Float32][seed as usize % 3 % 2]);
        if let Some(tuned) = device.tuned_to(&problem, seed as usize % 3 + 1) {
            compared += 1;
            assert!(tuned.run(&problem) == device.run(&problem), "{name}, seed {seed}\n{}", problem.listing);
        }
    }
    assert!(compared > 0);
}

#[test]
fn every_schedule_that_the_tuner_may_choose_matches_the_reference() {
    let mut tally = Tally::default();
    for seed in seeds(0..70) {
        let (device, rank) = (device(seed), seed as usize / DEVICES.len() % 7 + 1);
        let drawn = (0..PATTERNS.len()).map(|index| {
            let (name, pattern) = PATTERNS[(seed as usize * 5 + index) % PATTERNS.len()];
            (name, Random::new(seed << 16 | index as u64).pattern(pattern))
        });
        let mut tuned =
            drawn.filter_map(|(name, problem)| Some((name, device.tuned_to(&problem, rank)?, problem)));
        match tuned.next() {
            Some((name, device, problem)) => tally.check(&format!("{name}, seed {seed}"), &device, &problem),
            // Few tiles keep the order of a GPU's sums.
            None => assert!(rank >= 6, "seed {seed} found no schedule of rank {rank}"),
        }
    }
    tally.assert_clean();
}

pub fn device(seed: u64) -> &'static Device {
    &DEVICES[seed as usize % DEVICES.len()]
}

pub fn seeds(default: Range<u64>) -> Range<u64> {
    let Ok(range) = std::env::var("WEBNN_TEST_SEEDS") else { return default };
    let parsed = range.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    parsed.expect("WEBNN_TEST_SEEDS is a range such as 1000..3000")
}

#[derive(Default)]
pub struct Tally {
    failures: Vec<String>,
    problems: u32,
    /// The sum over the problems of the share of their elements that the reference pins down.
    tight: f64,
}

impl Tally {
    pub fn check(&mut self, name: &str, device: &Device, problem: &Problem) {
        self.check_against(name, device, problem, &reference::evaluate(problem));
    }

    pub fn check_against(
        &mut self,
        name: &str,
        device: &Device,
        problem: &Problem,
        expected: &[reference::Tensor],
    ) {
        let elements = || expected.iter().flat_map(|tensor| &tensor.elements);
        self.problems += 1;
        self.tight +=
            elements().filter(|element| element.is_tight()).count() as f64 / elements().count() as f64;
        let outcome = catch_unwind(AssertUnwindSafe(|| device.check(problem, expected)));
        if let Err(failure) = outcome.unwrap_or_else(|_| Err(format!("panicked\n{}", problem.listing))) {
            self.failures.push(format!("{name} {failure}"));
        }
    }

    pub fn assert_clean(mut self) {
        let (failed, problems) = (self.failures.len(), self.problems);
        // The shortest are the easiest to debug.
        self.failures.sort_by_key(String::len);
        assert!(
            failed == 0,
            "{failed} of {problems} failed:\n{}",
            self.failures[..failed.min(12)].join("\n")
        );
        let tight = self.tight / f64::from(problems);
        println!("{problems} problems, with {:.1}% of their elements pinned down", 100.0 * tight);
        assert!(problems < 50 || tight > 0.85, "the reference accepts too much");
    }
}
