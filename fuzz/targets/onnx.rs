//! Loads, imports and compiles arbitrary bytes. Any refusal is fine, and any panic is a finding.

#![no_main]

use webnn_core::compile::compile;
use webnn_core::graph::Builder;
use webnn_core::kernel::{DeviceClass, Target};
use webnn_onnx::{ImportOptions, Model, Output};

/// Compiling a larger network would only slow the search.
const MAX_COMPILED_NODES: usize = 200;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(model) = Model::from_bytes(bytes.to_vec(), None) else { return };
    let dimensions = model.free_dimensions().into_iter().map(|name| (name.into(), 2)).collect();
    let target = Target::baseline(if bytes.len().is_multiple_of(2) {
        DeviceClass::Gpu
    } else {
        DeviceClass::Software
    });
    let mut builder = Builder::new(target.max_binding_bytes);
    let Ok(outputs) = model.import(&mut builder, &ImportOptions { dimensions, ..Default::default() }) else {
        return;
    };
    if let Ok(network) = builder.finish(&Output::named_operands(&outputs), &[])
        && network.nodes().len() <= MAX_COMPILED_NODES
    {
        let _ = compile(&network, &target);
    }
});
