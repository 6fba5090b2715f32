//! Checks the reference itself, and the builder, against the Web Platform Tests in `WEBNN_WPT_DIR`.
//!
//! It needs that data, so it is a target of its own: `cargo test -p webnn-core --test reference`.

#![expect(dead_code, reason = "the modules are shared with the operators tests")]

mod calls;
mod case;
mod reference;

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use case::{Case, Id, pack};
use reference::Element;
use serde_json::{Value as Json, json};
use webnn_core::graph::{DataType, Descriptor, Number};

#[test]
fn the_reference_gives_what_the_conformance_cases_expect() {
    let folder = PathBuf::from(std::env::var_os("WEBNN_WPT_DIR").expect("WEBNN_WPT_DIR names the data"));
    let (mut count, mut failures) = (0, Vec::new());
    for file in fs::read_dir(folder.join("conformance")).unwrap() {
        for case in serde_json::from_slice::<Vec<Json>>(&fs::read(file.unwrap().path()).unwrap()).unwrap() {
            // The few huge cases test dispatch sizes, and would take the naive reference minutes.
            if items(&case["graph"]["inputs"]).all(|input| descriptor(input).element_count() < 1 << 20) {
                count += 1;
                failures.extend(check(&case).err().map(|failure| format!("{}: {failure}", case["name"])));
            }
        }
    }
    println!("{count} cases");
    assert!(count > 0 && failures.is_empty(), "{}", failures.join("\n"));
}

fn check(case: &Json) -> Result<(), String> {
    let (graph, mut builder, mut ids) = (&case["graph"], Case::new(), HashMap::new());
    for input in items(&graph["inputs"]) {
        let descriptor = descriptor(input);
        let bytes = pack(descriptor.data_type, numbers(input));
        ids.insert(input["name"].to_string(), builder.leaf(descriptor, bytes, input["constant"] == true));
    }
    for operator in items(&graph["operators"]) {
        let arguments =
            items(&operator["arguments"]).map(|argument| resolve(&argument["value"], &ids)).collect();
        let results = builder.call_many(operator["name"].as_str().unwrap(), arguments);
        ids.extend(items(&operator["outputs"]).map(Json::to_string).zip(results));
    }
    let expected: Vec<_> = items(&graph["expectedOutputs"]).collect();
    let outputs: Vec<_> = expected.iter().map(|output| ids[&output["name"].to_string()]).collect();
    for (&id, output) in outputs.iter().zip(&expected) {
        assert_eq!(builder.descriptor(id), descriptor(output), "{}", case["name"]);
    }
    for (tensor, output) in reference::evaluate(&builder.finish(&outputs, &[])).iter().zip(expected) {
        let data_type = descriptor(output).data_type;
        for (index, (&element, wanted)) in tensor.elements.iter().zip(numbers(output)).enumerate() {
            if !within(&case["tolerance"], data_type, element, wanted) {
                return Err(format!("element {index} is {element:?}, not {wanted}"));
            }
        }
    }
    Ok(())
}

fn within(tolerance: &Json, data_type: DataType, actual: Element, expected: Number) -> bool {
    let limit = tolerance["value"].as_f64().unwrap();
    if let Some(expected) = Element::from(expected).int().filter(|_| !data_type.is_float()) {
        return actual.int().is_some_and(|actual| (actual - expected).abs() as f64 <= limit);
    }
    let (actual, expected) = (Number::Float(actual.real().value).cast(data_type).to_f64(), expected.to_f64());
    let rank = |x: f64| Number::Float(x.abs()).to_bits(data_type) as f64 * x.signum();
    let distance =
        if tolerance["metric"] == "ULP" { rank(actual) - rank(expected) } else { actual - expected };
    distance.abs() <= limit || actual.is_nan() && expected.is_nan()
}

fn items(array: &Json) -> impl Iterator<Item = &Json> {
    array.as_array().unwrap().iter()
}

fn descriptor(tensor: &Json) -> Descriptor {
    let shape: Vec<_> = items(&tensor["shape"]).map(|size| size.as_u64().unwrap() as u32).collect();
    Descriptor::new(calls::data_type(&tensor["dataType"]), shape)
}

fn numbers(tensor: &Json) -> Vec<Number> {
    match tensor.get("fill") {
        Some(fill) => vec![calls::number(fill); descriptor(tensor).element_count() as usize],
        None => items(&tensor["data"]).map(calls::number).collect(),
    }
}

/// Replaces the names of operands with their numbers.
fn resolve(value: &Json, ids: &HashMap<String, Id>) -> Json {
    match value {
        Json::Object(members) if members.contains_key("operand") => {
            json!(ids[&members["operand"].to_string()])
        }
        Json::Object(members) => {
            members.iter().map(|(name, value)| (name.clone(), resolve(value, ids))).collect()
        }
        Json::Array(values) => values.iter().map(|value| resolve(value, ids)).collect(),
        _ => value.clone(),
    }
}
