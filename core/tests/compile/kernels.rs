//! Which kernels the blocks of transformers and image networks become.

use webnn_core::compile::{Options, Place, Plan, Precision, Program};
use webnn_core::graph::*;
use webnn_core::kernel::{DeviceClass, MatrixUnit, Target, Traits};

use crate::nets::{Net, step_names};

/// A GPU that has every fast path.
fn gpu(matrix_size: u32) -> Traits {
    let target =
        Target { subgroup_sizes: Some((32, 64)), float16: true, ..Target::baseline(DeviceClass::Gpu) };
    let mut traits = Traits::new(target);
    (traits.native_float16, traits.packed_dot) = (true, true);
    traits.matrix_unit = MatrixUnit::new(matrix_size, (32, 64));
    traits
}

fn compile(network: &Network, traits: &Traits, precision: Precision) -> Program {
    Plan::new(network, traits, precision).program(&Options::default()).unwrap()
}

/// How many of the steps have `text` in their shader.
fn steps_with(program: &Program, text: &str) -> usize {
    program.steps.iter().filter(|step| program.shaders[step.shader].source.contains(text)).count()
}

fn encoder() -> Network {
    let mut net = Net::new();
    let x = net.input("x", &[128, 384]);
    let y = net.encode(&x);
    net.network(&y)
}

#[test]
fn attention_is_one_step_that_stores_no_scores() {
    let mut net = Net::new();
    let [queries, keys, values] = ["q", "k", "v"].map(|name| net.input(name, &[8, 300, 64]));
    let mask = net.input("mask", &[300, 300]);
    let order = TransposeOptions { permutation: Some(vec![0, 2, 1]), ..Default::default() };
    let keys = net.0.transpose(&keys, &order).unwrap();
    let scores = net.0.matmul(&queries, &keys, "").unwrap();
    let scores = net.with(BinaryOp::Div, &scores, 8.0);
    let scores = net.0.add(&scores, &mask, "").unwrap();
    let weights = net.0.softmax(&scores, 2, "").unwrap();
    let y = net.0.matmul(&weights, &values, "").unwrap();
    for program in net.programs(&y) {
        assert_eq!(step_names(&program), ["transpose matmul div add softmax matmul"]);
        assert!(program.scratch_blocks.is_empty());
    }
}

#[test]
fn the_projections_of_one_input_are_one_step() {
    let steps = step_names(&compile(&encoder(), &gpu(16), Precision::Declared));
    assert_eq!(steps[0].matches("matmul").count(), 3, "{steps:?}");
    assert_eq!(steps.len(), 5, "projections, attention, normalisation and two more products: {steps:?}");
}

#[test]
fn float32_reaches_the_matrix_units_only_at_float16_precision() {
    for size in [8, 16] {
        let matrix = format!("coop_mat{size}x{size}");
        assert_eq!(steps_with(&compile(&encoder(), &gpu(size), Precision::Declared), "coop_mat"), 0);
        assert_eq!(steps_with(&compile(&encoder(), &gpu(size), Precision::Float16), &matrix), 4);
    }
}

#[test]
fn float16_precision_halves_the_weights() {
    let [declared, narrowed] = [Precision::Declared, Precision::Float16].map(|precision| {
        let program = compile(&encoder(), &gpu(16), precision);
        let bindings = program.steps.iter().flat_map(|step| &step.bindings);
        let weights = bindings.filter(|binding| matches!(binding.place, Place::Weight(_)));
        weights.map(|binding| binding.size).sum::<u64>()
    });
    assert!(narrowed * 100 < declared * 51, "{narrowed} bytes against {declared}");
}

#[test]
fn a_product_of_bytes_uses_packed_dot_products() {
    let mut net = Net::new();
    let x = net.0.input("x", Descriptor::new(DataType::Uint8, [64, 256])).unwrap();
    let weights = net.typed_weight(DataType::Int8, &[256, 64]);
    let [x, weights] = [x, weights].map(|bytes| {
        let (scale, zero) = (net.weight(&[1, 1]), net.typed_weight(bytes.descriptor().data_type, &[1, 1]));
        net.0.dequantize_linear(&bytes, &scale, &zero, "").unwrap()
    });
    let y = net.0.matmul(&x, &weights, "").unwrap();
    assert_eq!(steps_with(&compile(&net.network(&y), &gpu(16), Precision::Declared), "dot4I8Packed"), 1);
}

#[test]
fn a_matrix_times_a_vector_is_one_step() {
    let mut net = Net::new();
    let x = net.input("x", &[1, 4096]);
    let y = net.dense(&x, 4096);
    assert_eq!(step_names(&compile(&net.network(&y), &gpu(16), Precision::Declared)), ["matmul add"]);
}

#[test]
fn taps_that_read_only_padding_cost_nothing() {
    let [dilated, pointwise] = [(3, 36), (1, 0)].map(|(size, reach)| {
        let mut net = Net::new();
        let (x, filter) = (net.input("x", &[1, 64, 20, 20]), net.weight(&[64, 64, size, size]));
        let (padding, dilations) = (Some(vec![reach; 4]), Some(vec![reach.max(1); 2]));
        let y =
            net.0.conv2d(&x, &filter, &Conv2dOptions { padding, dilations, ..Default::default() }).unwrap();
        net.programs(&y).map(|program| program.steps.iter().map(|step| step.cost).sum::<u64>())
    });
    assert_eq!(dilated, pointwise);
}

#[test]
fn a_large_transpose_is_tiled() {
    let mut net = Net::new();
    let x = net.input("x", &[1000, 1000]);
    let y = net.0.transpose(&x, &Default::default()).unwrap();
    let plan = Plan::new(&net.network(&y), &gpu(16), Precision::Declared).to_string();
    assert!(plan.contains("schedule Transpose"), "{plan}");
}

#[test]
fn only_a_driver_that_caps_loops_gets_long_sums_in_parts() {
    let mut net = Net::new();
    let x = net.input("x", &[64, 1 << 15]);
    let y = net.dense(&x, 4);
    let network = net.network(&y);
    let capped = Traits::new(Target::baseline(DeviceClass::Software));
    let mut free = capped.clone();
    free.max_loop_iterations = None;
    let [capped, free] =
        [capped, free].map(|traits| compile(&network, &traits, Precision::Declared).steps.len());
    assert_eq!((capped, free), (2, 1));
}

#[test]
fn a_plan_prints_its_kernels() {
    let mut net = Net::new();
    let x = net.input("x", &[1, 4, 6, 6]);
    let y = net.convolve(&x, 4, 3, 1, 4);
    let y = net.0.relu(&y, "last").unwrap();
    insta::assert_snapshot!(Plan::new(&net.network(&y), &gpu(16), Precision::Declared));
}
