use webnn_core::graph::*;

use crate::nets::{Net, step_names};

#[track_caller]
fn assert_steps(net: Net, output: &Operand, expected: &[&str]) {
    for program in net.programs(output) {
        assert_eq!(step_names(&program), expected);
    }
}

#[test]
fn a_chain_with_views_is_one_step_and_dead_operators_none() {
    let mut net = Net::new();
    let x = net.input("x", &[6, 10]);
    net.0.exp(&x, "dead").unwrap();
    let y = net.0.reshape(&x, &[4, 15], "").unwrap();
    let gate = net.0.sigmoid(&y, "gate").unwrap();
    let y = net.0.mul(&y, &gate, "").unwrap();
    let y = net.0.transpose(&y, &Default::default()).unwrap();
    assert_steps(net, &y, &["reshape sigmoid [gate] mul transpose"]);
}

#[test]
fn batch_normalization_moves_into_the_weights_and_the_rest_into_the_epilogue() {
    let mut net = Net::new();
    let x = net.input("x", &[1, 8, 9, 9]);
    let y = net.convolve(&x, 8, 3, 1, 1);
    let y = net.0.add(&x, &y, "").unwrap();
    let y = net.0.relu(&y, "").unwrap();
    for program in net.programs(&y) {
        assert_eq!(step_names(&program), ["conv2d batchNormalization add relu"]);
        assert_eq!(program.steps[0].bindings.len(), 4, "input, filter, bias and result");
    }
}

#[test]
fn work_on_constants_leaves_the_dispatch() {
    let mut net = Net::new();
    let (x, a, b) = (net.input("x", &[8, 8]), net.weight(&[8, 8]), net.weight(&[8, 8]));
    let product = net.0.matmul(&a, &b, "").unwrap();
    let product = net.0.tanh(&product, "").unwrap();
    let y = net.0.add(&x, &product, "").unwrap();
    assert_steps(net, &y, &["add"]);
}

#[test]
fn what_a_window_reads_many_times_is_computed_once() {
    let mut net = Net::new();
    let x = net.input("x", &[1, 2, 90, 90]);
    let y = net.0.exp(&x, "").unwrap();
    let options = Pool2dOptions { window_dimensions: Some(vec![3, 3]), ..Default::default() };
    let y = net.0.max_pool2d(&y, &options).unwrap();
    assert_steps(net, &y, &["exp", "maxPool2d"]);
}

#[test]
fn pieces_of_a_concatenation_are_written_where_they_belong() {
    let mut net = Net::new();
    let x = net.input("x", &[1000, 8]);
    let [a, b] = [3, 5].map(|outputs| net.dense(&x, outputs));
    let y = net.0.concat(&[&a, &b], 1, "").unwrap();
    assert_steps(net, &y, &["matmul add concat"; 2]);
}

#[test]
fn normalizations_written_out_are_one_step() {
    for centred in [true, false] {
        let mut net = Net::new();
        let x = net.input("x", &[5, 96]);
        let row = ReduceOptions { axes: Some(vec![1]), keep_dimensions: true, ..Default::default() };
        let mean = net.0.reduce_mean(&x, &row).unwrap();
        let x = if centred { net.0.sub(&x, &mean, "").unwrap() } else { x };
        let squares = net.with(BinaryOp::Pow, &x, 2.0);
        let variance = net.0.reduce_mean(&squares, &row).unwrap();
        let variance = net.with(BinaryOp::Add, &variance, 1e-5);
        let deviation = net.0.sqrt(&variance, "").unwrap();
        let y = net.0.div(&x, &deviation, "").unwrap();
        let centring = if centred { "reduceMean sub " } else { "" };
        assert_steps(net, &y, &[&format!("{centring}pow reduceMean add sqrt div")]);
    }
}

#[test]
fn only_the_true_gelu_is_recognised() {
    for (divisor, recognised) in [(std::f64::consts::SQRT_2, true), (1.4, false)] {
        let mut net = Net::new();
        let x = net.input("x", &[7]);
        let scaled = net.with(BinaryOp::Div, &x, divisor);
        let error = net.0.erf(&scaled, "").unwrap();
        let gate = net.with(BinaryOp::Add, &error, 1.0);
        let gated = net.0.mul(&x, &gate, "").unwrap();
        let y = net.with(BinaryOp::Mul, &gated, 0.5);
        assert_eq!(net.programs(&y)[0].shaders[0].source.contains("gelu_f32"), recognised);
    }
}

#[test]
fn equal_layers_and_the_steps_of_a_sequence_share_shaders() {
    let shaders = |layers: u32| {
        let mut net = Net::new();
        let x = net.input("x", &[16, 384]);
        let x = (0..layers).fold(x, |x, _| net.encode(&x));
        let x = net.0.reshape(&x, &[layers * 2, 8 / layers, 384], "").unwrap();
        let (weight, recurrent) = (net.weight(&[1, 32, 384]), net.weight(&[1, 32, 8]));
        let y = net.0.lstm(&x, &weight, &recurrent, layers * 2, 8, &Default::default()).unwrap();
        net.programs(&y[0]).map(|program| program.shaders.len())
    };
    let (few, many) = (shaders(2), shaders(8));
    assert!(many.iter().zip(few).all(|(&many, few)| many <= few), "{many:?} against {few:?}");
}

#[test]
fn what_lies_around_a_convolution_is_not_stored() {
    let mut net = Net::new();
    let (small, skip) = (net.input("small", &[1, 16, 64, 64]), net.input("skip", &[1, 8, 128, 128]));
    let doubled = Resample2dOptions { scales: Some(vec![2.0; 2]), ..Default::default() };
    let large = net.0.resample2d(&small, &doubled).unwrap();
    let joined = net.0.concat(&[&large, &skip], 1, "").unwrap();
    let y = net.convolve(&joined, 16, 3, 1, 1);
    let y = net.0.relu(&y, "").unwrap();
    let halved = Pool2dOptions {
        window_dimensions: Some(vec![2; 2]),
        strides: Some(vec![2; 2]),
        ..Default::default()
    };
    let y = net.0.max_pool2d(&y, &halved).unwrap();
    assert_steps(net, &y, &["resample2d concat conv2d batchNormalization relu maxPool2d"]);
}

#[test]
fn windows_that_are_gathered_are_not_stored() {
    let mut net = Net::new();
    let (signal, weights) = (net.input("signal", &[8000]), net.weight(&[64, 48]));
    let starts = (0..200i32).flat_map(|frame| (0..64).flat_map(move |at| (32 * frame + at).to_le_bytes()));
    let starts = Constant::from_bytes(starts.collect::<Vec<u8>>());
    let starts = net.0.constant(Descriptor::new(DataType::Int32, [200, 64]), starts).unwrap();
    let frames = net.0.gather(&signal, &starts, &Default::default()).unwrap();
    let y = net.0.matmul(&frames, &weights, "").unwrap();
    assert_steps(net, &y, &["gather matmul"]);
}
