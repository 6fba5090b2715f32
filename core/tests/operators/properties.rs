//! Random graphs against the reference. The seed also picks the device.
//!
//! For a longer run, or to repeat a failure, set `WEBNN_TEST_SEEDS=1000..3000`.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use webnn_core::graph::OPERATORS;

use crate::case::Problem;
use crate::device::DEVICES;
use crate::random::{PATTERNS, Random, main_operand};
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
                seed + index,
                &random.single(operator, data_type),
            );
        }
    }
    tally.assert_clean();
}

#[test]
fn random_graphs_match_the_reference() {
    let mut tally = Tally::default();
    for seed in seeds(0..200) {
        tally.check(&format!("seed {seed}"), seed, &Random::new(seed).graph());
    }
    tally.assert_clean();
}

#[test]
fn the_blocks_of_real_models_match_the_reference() {
    let mut tally = Tally::default();
    for (index, (name, pattern)) in (0..).zip(PATTERNS) {
        for seed in seeds(0..8) {
            tally.check(
                &format!("{name}, seed {seed}"),
                seed,
                &Random::new(seed << 16 | index).pattern(pattern),
            );
        }
    }
    tally.assert_clean();
}

fn seeds(default: Range<u64>) -> Range<u64> {
    let Ok(range) = std::env::var("WEBNN_TEST_SEEDS") else { return default };
    let parsed = range.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    parsed.expect("WEBNN_TEST_SEEDS is a range such as 1000..3000")
}

#[derive(Default)]
struct Tally {
    failures: Vec<String>,
    problems: u32,
    /// The sum over the problems of the share of their elements that the reference pins down.
    tight: f64,
}

impl Tally {
    fn check(&mut self, name: &str, device: u64, problem: &Problem) {
        let expected = reference::evaluate(problem);
        let elements = || expected.iter().flat_map(|tensor| &tensor.elements);
        self.problems += 1;
        self.tight +=
            elements().filter(|element| element.is_tight()).count() as f64 / elements().count() as f64;
        let device = &DEVICES[device as usize % DEVICES.len()];
        let outcome = catch_unwind(AssertUnwindSafe(|| device.check(problem, &expected)));
        if let Err(failure) = outcome.unwrap_or_else(|_| Err(format!("panicked\n{}", problem.listing))) {
            self.failures.push(format!("{name} {failure}"));
        }
    }

    fn assert_clean(mut self) {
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
