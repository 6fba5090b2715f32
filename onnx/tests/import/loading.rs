//! Files that are not models, and external data.

use std::fs;
use std::path::Path;

use prost::Message;
use webnn_core::graph::Operator;
use webnn_onnx::Model;

use crate::proto::{Entry, TensorProto};
use crate::writer::*;

fn with_weight(weight: TensorProto) -> Vec<u8> {
    model(graph("2", nodes(&["y = Add x w"]), vec![weight])).encode_to_vec()
}

fn external(location: &str, offset: &str) -> Vec<u8> {
    let entries = [("location", location), ("offset", offset)];
    let external_data = entries.map(|(key, value)| Entry { key: key.into(), value: value.into() }).into();
    with_weight(TensorProto { external_data, data_location: 1, ..tensor("w", FLOAT32, &[2], vec![]) })
}

fn weight_of(model: &Model) -> Vec<u8> {
    let network = import(model, &Default::default()).unwrap();
    let constant = network.nodes().iter().find_map(|node| match &node.operator {
        Operator::Constant(constant) => constant.host_bytes(),
        _ => None,
    });
    constant.unwrap().to_vec()
}

fn load_from(folder: &Path, bytes: Vec<u8>) -> webnn_core::Result<Model> {
    fs::write(folder.join("model.onnx"), bytes).unwrap();
    Model::from_path(folder.join("model.onnx"))
}

#[test]
fn other_formats_are_named() {
    let cases: [(&[u8], &str); 9] = [
        (b"", "is empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 90\n", "Git LFS pointer"),
        (b"PK\x03\x04\x14\0\0\0", "zip archive"),
        (b"\x10\0\0\0\0\0\0\0{\"a\":{}}        ", "safetensors"),
        (b"\x1c\0\0\0TFL3\0\0", "TensorFlow Lite"),
        (b"\x14\0\0\0ORTM\0\0", "with `optimized_model_filepath` set to \"model.onnx\""),
        (b"<!DOCTYPE html><html>", "web page"),
        (b"ir_version: 8\ngraph {\n}", "text"),
        (b"\xff\x00\xfe\x01", "is not an ONNX model"),
    ];
    for (bytes, expected) in cases {
        assert_contains(Model::from_bytes(bytes, None).unwrap_err(), expected);
    }
}

#[test]
fn every_prefix_of_a_model_is_called_truncated() {
    let whole = with_weight(zeros("w", &[2]));
    let folder = folder("prefixes");
    for length in 1..whole.len() {
        assert_contains(load_from(&folder, whole[..length].to_vec()).unwrap_err(), "truncated");
        assert_contains(Model::from_bytes(whole[..length].to_vec(), None).unwrap_err(), "truncated");
    }
}

#[test]
fn a_missing_file_is_named() {
    assert_contains(Model::from_path("no/such.onnx").unwrap_err(), "cannot read no/such.onnx");
}

#[test]
fn a_tensor_must_have_the_data_that_its_shape_calls_for() {
    let error = |dims: &[i64]| {
        Model::from_bytes(with_weight(tensor("w", FLOAT32, dims, vec![0; 8])), None).unwrap_err()
    };
    assert_contains(error(&[1 << 30]), "\"w\": float32[1073741824] takes 4294967296 bytes, not 8");
    assert_contains(error(&[1 << 40, 1 << 40]), "more than 2147483647 elements");
    assert_contains(error(&[-1, -2]), "negative");
}

#[test]
fn external_data_is_read_beside_the_model_or_from_a_named_folder() {
    let folder = folder("external");
    fs::create_dir(folder.join("data")).unwrap();
    fs::write(folder.join("data/w.bin"), (0..12).collect::<Vec<u8>>()).unwrap();
    let bytes = external("./data/w.bin", "4");
    assert_eq!(weight_of(&load_from(&folder, bytes.clone()).unwrap()), [4, 5, 6, 7, 8, 9, 10, 11]);
    assert_eq!(weight_of(&Model::from_bytes(bytes.clone(), Some(&folder)).unwrap())[0], 4);
    assert_contains(Model::from_bytes(bytes, None).unwrap_err(), "load the model from a path");

    let error = |location, offset| load_from(&folder, external(location, offset)).unwrap_err();
    assert_contains(error("data/w.bin", "5"), "truncated at 12 bytes");
    assert_contains(error("data/w.bin", "18446744073709551615"), "truncated");
    assert_contains(error("data/w.bin", "-1"), "not a number");
    assert_contains(error("absent.bin", "0"), "cannot read its external data \"absent.bin\"");
    assert_contains(error("data", "0"), "not a regular file");
    fs::write(folder.join("lfs"), "version https://git-lfs.github.com/spec/v1\n").unwrap();
    assert_contains(error("lfs", "100"), "Git LFS pointer");
    assert_contains(error("lfs", "0"), "Git LFS pointer");
}

#[test]
fn tensors_may_share_external_bytes_but_not_multiply_them() {
    let folder = folder("overlap");
    fs::write(folder.join("w.bin"), [1; 12]).unwrap();
    let twice = |offset| [external("w.bin", "0"), external("w.bin", offset)].concat();
    assert!(load_from(&folder, twice("0")).is_ok());
    assert_contains(load_from(&folder, twice("4")).unwrap_err(), "overlap");
}

#[test]
fn external_data_cannot_leave_the_folder() {
    let outer = folder("escape");
    let (inner, private) = (outer.join("model"), outer.join("private.bin"));
    fs::create_dir(&inner).unwrap();
    fs::write(&private, [0; 8]).unwrap();
    let mut locations = vec!["../private.bin", "a/../../private.bin", private.to_str().unwrap()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&private, inner.join("link")).unwrap();
        std::os::unix::fs::symlink(&outer, inner.join("up")).unwrap();
        locations.extend(["link", "up/private.bin"]);
    }
    for location in locations {
        assert_contains(
            load_from(&inner, external(location, "0")).unwrap_err(),
            "outside the model's folder",
        );
    }
}

#[cfg(unix)]
#[test]
fn a_model_and_its_data_may_be_links_into_one_folder() {
    let cache = folder("hub");
    for (name, bytes) in [("model.onnx", external("w.bin", "0")), ("w.bin", vec![7; 8])] {
        let [blob, link] = ["blobs", "snapshot"].map(|part| {
            fs::create_dir_all(cache.join(part)).unwrap();
            cache.join(part).join(name)
        });
        fs::write(&blob, bytes).unwrap();
        std::os::unix::fs::symlink(blob, link).unwrap();
    }
    assert_eq!(weight_of(&Model::from_path(cache.join("snapshot/model.onnx")).unwrap()), [7; 8]);
}

#[test]
fn nodes_need_not_be_in_order() {
    let model = load(&model(graph("2", nodes(&["y = Add b a", "b = Neg a", "a = Relu x"]), vec![])));
    assert_eq!(operators(&import(&model, &Default::default()).unwrap()), ["relu", "neg", "add"]);
}

#[test]
fn names_need_not_be_utf8() {
    let mut graph = graph("2", nodes(&["y = Mystery x"]), vec![]);
    graph.input[0].name = b"x\xff".into();
    (graph.node[0].name, graph.node[0].input) = (b"caf\xe9".into(), vec![b"x\xff".into()]);
    assert_eq!(load(&model(graph.clone())).inputs()[0].name, "x\\xff");
    assert_contains(refusal(&model(graph)), r#"Mystery "caf\\xe9": unsupported operator"#);
}

#[cfg(target_os = "linux")]
#[test]
fn the_name_of_external_data_need_not_be_utf8() {
    use std::os::unix::ffi::OsStrExt;
    let folder = folder("latin1");
    fs::write(folder.join(std::ffi::OsStr::from_bytes(b"\xe9.bin")), [7; 8]).unwrap();
    let external_data = vec![Entry { key: "location".into(), value: b"\xe9.bin".into() }];
    let bytes =
        with_weight(TensorProto { external_data, data_location: 1, ..tensor("w", FLOAT32, &[2], vec![]) });
    assert_eq!(weight_of(&load_from(&folder, bytes).unwrap()), [7; 8]);
}
