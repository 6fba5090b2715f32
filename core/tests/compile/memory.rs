use std::collections::{BTreeMap, BTreeSet};

use webnn_core::compile::{Binding, Place, Program};
use webnn_core::graph::*;

use crate::nets::{Net, result};

/// The most bytes of scratch that hold live values at once. Each value here has one writer.
fn live_bytes(program: &Program) -> u64 {
    let in_scratch = |binding: &&Binding| matches!(binding.place, Place::Scratch(_));
    let (mut live, mut most) = (BTreeMap::new(), 0);
    for step in program.steps.iter().rev() {
        live.extend(step.bindings.iter().filter(in_scratch).map(|binding| (binding.offset, binding.size)));
        most = most.max(live.values().sum());
        if let Some(result) = Some(result(program, step)).filter(in_scratch) {
            live.remove(&result.offset);
        }
    }
    most
}

/// The weights that a dispatch binds.
fn kept(program: &Program) -> BTreeSet<(u128, u64)> {
    let places = program.steps.iter().flat_map(|step| &step.bindings).map(|binding| binding.place);
    let weights = places.filter_map(|place| {
        if let Place::Weight(index) = place { Some(&program.weights[index]) } else { None }
    });
    weights.map(|weight| (weight.key, weight.byte_length)).collect()
}

#[test]
fn scratch_is_close_to_what_is_alive_at_once() {
    let networks: [fn(&mut Net) -> Operand; 3] = [
        |net| net.residual(224),
        Net::mobile,
        |net| {
            let x = net.input("x", &[128, 384]);
            (0..6).fold(x, |x, _| net.encode(&x))
        },
    ];
    for network in networks {
        let mut net = Net::new();
        let y = network(&mut net);
        for program in net.programs(&y) {
            let (scratch, live) = (program.scratch_blocks.iter().sum::<u64>(), live_bytes(&program));
            assert!(live <= scratch && scratch * 5 <= live * 6, "{scratch} bytes for {live}");
        }
    }
}

#[test]
fn quantised_weights_stay_quantised() {
    for (data_type, rows) in [(DataType::Int8, 1), (DataType::Uint4, 1), (DataType::Uint4, 64)] {
        let mut net = Net::new();
        let x = net.input("x", &[rows, 512]);
        let (weight, zero) =
            (net.typed_weight(data_type, &[512, 1024]), net.typed_weight(data_type, &[16, 1024]));
        let scale = net.weight(&[16, 1024]);
        let given: u64 =
            [&weight, &zero, &scale].iter().map(|operand| operand.descriptor().byte_length()).sum();
        let weight = net.0.dequantize_linear(&weight, &scale, &zero, "").unwrap();
        let y = net.0.matmul(&x, &weight, "").unwrap();
        for program in net.programs(&y) {
            let bytes: u64 = kept(&program).iter().map(|weight| weight.1).sum();
            assert!(bytes * 10 <= given * 11, "{bytes} bytes for {given}");
            assert!(program.scratch_blocks.iter().sum::<u64>() < 512 * 1024 * 4);
        }
    }
}

#[test]
fn graphs_of_other_sizes_share_packed_weights() {
    let descriptor = Descriptor::new(DataType::Float32, [384, 1536]);
    let constant = Constant::from_bytes(vec![0u8; descriptor.byte_length() as usize]);
    let weights = [1, 7, 49, 128, 1000].map(|rows| {
        let mut net = Net::new();
        let x = net.input("x", &[rows, 384]);
        let weight = net.0.constant(descriptor.clone(), constant.clone()).unwrap();
        let y = net.0.matmul(&x, &weight, "").unwrap();
        net.programs(&y).map(|program| kept(&program))
    });
    assert!(weights.iter().all(|own| *own == weights[0]), "{weights:?}");
}

#[test]
fn tied_embeddings_are_kept_once() {
    let mut net = Net::new();
    let (table, token) = (net.weight(&[1000, 64]), Descriptor::new(DataType::Int32, [1]));
    let token = net.0.input("token", token).unwrap();
    let x = net.0.gather(&table, &token, &Default::default()).unwrap();
    let y = net.0.gemm(&x, &table, &GemmOptions { b_transpose: true, ..Default::default() }).unwrap();
    for program in net.programs(&y) {
        assert_eq!(kept(&program).len(), 1);
    }
}

#[test]
fn what_no_convolution_can_take_in_is_stored_in_strips() {
    let mut net = Net::new();
    let x = net.input("x", &[1, 16, 540, 960]);
    let mode = InterpolationMode::Linear;
    let doubled = Resample2dOptions { mode, scales: Some(vec![2.0; 2]), ..Default::default() };
    let large = net.0.resample2d(&x, &doubled).unwrap();
    let y = net.convolve(&large, 16, 3, 1, 1);
    let y = net.0.gelu(&y, "").unwrap();
    let thinned = Pool2dOptions {
        window_dimensions: Some(vec![3; 2]),
        strides: Some(vec![2; 2]),
        ..Default::default()
    };
    let y = net.0.max_pool2d(&y, &thinned).unwrap();
    for program in net.programs(&y) {
        assert!(program.scratch_blocks.iter().sum::<u64>() < large.descriptor().byte_length() * 2 / 3);
    }
}

#[test]
fn a_network_whose_receptive_field_exceeds_a_binding_is_spread() {
    let mut net = Net::new();
    net.0.set_large_values(true);
    let image = net.input("x", &[1, 1, 256, 4096]);
    let mut x = net.convolve(&image, 64, 1, 1, 1);
    for _ in 0..5 {
        let (padding, dilations) = (Some(vec![50, 50, 250, 250]), Some(vec![50, 250]));
        let filter = net.weight(&[64, 64, 3, 3]);
        x = net.0.conv2d(&x, &filter, &Conv2dOptions { padding, dilations, ..Default::default() }).unwrap();
    }
    let y = net.convolve(&x, 1, 1, 1, 1);
    for program in net.programs(&y) {
        assert!(program.steps.len() < 200, "{} steps", program.steps.len());
    }
}
