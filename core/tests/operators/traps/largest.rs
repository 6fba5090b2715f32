//! Tensors at the binding limit, in every proportion. Running them all would take minutes, so these are
//! only compiled: the compiler refuses a kernel whose loops or indices a driver could not be trusted with.

use serde_json::{Value as Json, json};
use webnn_core::compile::compile;
use webnn_core::graph::DataType::{self, Float16, Float32, Int4, Int32, Int64, Uint8};
use webnn_core::graph::{Builder, Descriptor};

use crate::calls;
use crate::device::DEVICES;

const BYTES: u32 = 128 << 20;

type Input<'a> = (DataType, &'a [u32]);

/// Collects the refusals, so that one run shows them all.
#[derive(Default)]
struct Refusals(Vec<String>);

impl Refusals {
    fn compile(&mut self, operator: &str, inputs: &[Input], rest: Json) {
        let mut builder = Builder::new(BYTES.into());
        let input = |(n, &(data_type, shape))| {
            builder.input(&format!("{n}"), Descriptor::new(data_type, shape)).unwrap()
        };
        let operands: Vec<_> = inputs.iter().enumerate().map(input).collect();
        let results =
            calls::call(&mut builder, &operands, operator, &calls::after_operands(inputs.len(), &rest))
                .unwrap();
        let network = builder.finish(&[("y", &results[0])], &[]).unwrap();
        let error = DEVICES
            .iter()
            .find_map(|device| Some((device.name, compile(&network, device.context.target()).err()?)));
        self.0.extend(error.map(|(device, error)| format!("{inputs:?} {rest} with {device}: {error}")));
    }

    fn assert_none(self) {
        assert!(self.0.is_empty(), "{}", self.0.join("\n"));
    }
}

/// Matrices of `data_type` that fill a binding.
fn matrices(data_type: DataType) -> [[u32; 2]; 5] {
    let count = BYTES / data_type.bits() * 8;
    [1, 3, 5001, count / 3, count].map(|rows| [rows, count / rows])
}

#[test]
fn operators_along_an_axis_take_the_largest_tensors() {
    let mut refusals = Refusals::default();
    for data_type in [Float32, Float16, Int64, Uint8, Int4] {
        for (shape, axis) in matrices(data_type).iter().flat_map(|shape| [(shape, 0), (shape, 1)]) {
            let (x, one) = ((data_type, &shape[..]), [1, 1]);
            let mut calls = vec![("transpose", json!([])), ("reverse", json!([{ "axes": [axis] }]))];
            if data_type.bits() >= 8 {
                calls.push(("reduceMax", json!([{ "axes": [axis] }])));
                refusals.compile("pow", &[x, (data_type, &one)], json!([]));
                refusals.compile(
                    "scatterND",
                    &[x, (Int32, &[1 << 20, 2]), (data_type, &[1 << 20])],
                    json!([]),
                );
            }
            if data_type.bits() >= 8 && shape[1 - axis] <= BYTES / 4 {
                calls.push(("argMax", json!([axis])));
            }
            if data_type.bits() >= 16 {
                calls.extend([
                    ("cumulativeSum", json!([axis])),
                    ("reduceProduct", json!([{ "axes": [axis] }])),
                ]);
            }
            if data_type.is_float() {
                calls.push(("softmax", json!([axis])));
                calls.extend(
                    ["layerNormalization", "reduceLogSumExp", "reduceMean"]
                        .map(|name| (name, json!([{ "axes": [axis] }]))),
                );
            }
            calls.into_iter().for_each(|(operator, rest)| refusals.compile(operator, &[x], rest));
        }
    }
    refusals.assert_none();
}

#[test]
fn products_and_windows_take_the_largest_tensors() {
    let mut refusals = Refusals::default();
    for data_type in [Float32, Float16] {
        for [rows, columns] in matrices(data_type) {
            let (image, narrow) = ((data_type, &[1, 1, rows, columns][..]), rows.min(columns));
            refusals.compile("matmul", &[image, (data_type, &[columns, narrow])], json!([]));
            refusals.compile("matmul", &[(data_type, &[narrow, rows]), image], json!([]));
            refusals.compile("conv2d", &[image, image], json!([{ "padding": [1, 1, 1, 1] }]));
            refusals.compile(
                "conv2d",
                &[(data_type, &[1, rows, 1, columns]), (data_type, &[narrow, rows, 1, 1])],
                json!([]),
            );
            for operator in ["conv2d", "convTranspose2d"] {
                refusals.compile(
                    operator,
                    &[image, (data_type, &[1, 1, 3, 3])],
                    json!([{ "padding": [1, 1, 1, 1] }]),
                );
            }
            for operator in ["averagePool2d", "maxPool2d", "instanceNormalization"] {
                refusals.compile(operator, &[image], json!([]));
            }
        }
    }
    let [rows, columns] = matrices(Float32)[2];
    let image = (Float32, &[1, 1, rows, columns][..]);
    for mode in ["nearest-neighbor", "linear"] {
        refusals.compile("resample2d", &[image], json!([{ "sizes": [columns, rows], "mode": mode }]));
    }
    refusals.compile("averagePool2d", &[image], json!([{ "windowDimensions": [63, 63] }]));
    refusals.assert_none();
}
