use webnn_core::compile::{Options, Place, Tuning};
use webnn_core::graph::*;

use crate::nets::{Net, programs, result, step_names};

/// A cache with one row replaced. `peek` adds an output that needs the old cache and the new one.
fn cache_update(peek: bool) -> Network {
    let mut net = Net::new();
    let (cache, row) = (net.input("cache", &[1000, 64]), net.input("row", &[1, 64]));
    let at = net.0.input("at", Descriptor::new(DataType::Int32, [1, 1])).unwrap();
    let updated = net.0.scatter_nd(&cache, &at, &row, "").unwrap();
    let y = if peek { net.0.sub(&updated, &cache, "") } else { net.0.neg(&updated, "") }.unwrap();
    net.0.finish(&[("updated", &updated), ("y", &y)], &[("cache", "updated")]).unwrap()
}

#[test]
fn a_scatter_into_state_touches_only_the_update() {
    for program in programs(&cache_update(false), &Options::default()) {
        assert_eq!(step_names(&program), ["scatterND", "neg"]);
        assert_eq!(program.steps[0].workgroups, [1; 3]);
        assert_eq!(result(&program, &program.steps[0]).place, Place::Input(0));
        assert!(program.scratch_blocks.is_empty());
    }
}

#[test]
fn state_that_is_read_after_its_update_is_written_last() {
    for program in programs(&cache_update(true), &Options::default()) {
        let writers = program.steps.iter().map(|step| result(&program, step).place == Place::Input(0));
        assert_eq!(writers.collect::<Vec<_>>(), [false, false, false, true]);
    }
}

#[test]
fn no_step_outweighs_a_slice() {
    let mut net = Net::new();
    let y = net.residual(224);
    for program in programs(&net.network(&y), &Options { slice_count: 16, ..Default::default() }) {
        let costs = program.steps.iter().map(|step| step.cost);
        assert!(costs.clone().max().unwrap() * 32 <= costs.sum(), "a step is over half of a slice");
    }
}

#[test]
fn a_tuned_schedule_is_the_one_that_was_tried() {
    let mut net = Net::new();
    let x = net.input("x", &[100, 64]);
    let y = net.dense(&x, 200);
    let network = net.network(&y);
    let default = programs(&network, &Options::default());
    for (target, tried) in
        programs(&network, &Options { trial: Some(1), ..Default::default() }).iter().enumerate()
    {
        let [trial] = tried.trials[..] else { panic!("{:?}", tried.trials) };
        assert_ne!(tried.shaders, default[target].shaders);
        let with = |schedule| {
            let options = Options { tuning: Tuning::from([(trial.problem, schedule)]), ..Default::default() };
            programs(&network, &options)[target].shaders.clone()
        };
        assert_eq!(with(trial.schedule), tried.shaders);
        assert_eq!(with(!trial.schedule), default[target].shaders, "an unknown schedule is ignored");
    }
}

#[test]
fn long_chains_need_little_stack() {
    let compile = || {
        let mut net = Net::new();
        let x = net.input("x", &[4, 6]);
        let views = (0..500).fold(x, |x, _| net.0.transpose(&x, &Default::default()).unwrap());
        let y = (0..3_000).fold(views, |x, number| match number % 15 {
            0 => net.0.neg(&x, "").unwrap(),
            _ if number % 2 == 0 => net.0.reshape(&x, &[4, 6], "").unwrap(),
            _ => net.0.transpose(&x, &Default::default()).unwrap(),
        });
        let y = (0..5_000).fold(y, |x, number| net.with(BinaryOp::Add, &x, number.into()));
        webnn_core::compile::compile(&net.network(&y), &crate::nets::targets()[0]).unwrap()
    };
    let program = std::thread::Builder::new().stack_size(512 << 10).spawn(compile).unwrap().join().unwrap();
    assert!(program.shaders.len() < 20, "{} shaders", program.shaders.len());
}
