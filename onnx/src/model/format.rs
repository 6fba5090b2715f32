//! Says what a file is, when it is not an ONNX model.

use prost::encoding::{WireType, decode_key, decode_varint};

/// For each format: the offset of its signature, the signature, and its name with advice for the user.
const SIGNATURES: &[(usize, &[u8], &str)] = &[
    (0, LFS_SIGNATURE, LFS_POINTER),
    (0, b"PK\x03\x04", ZIP),
    (0, b"\x1f\x8b", "a gzip archive; unpack it first"),
    (257, b"ustar", "a tar archive; unpack it first"),
    (0, b"GGUF", "a GGUF file; get an ONNX export of the model that it was made from"),
    (4, b"TFL3", "a TensorFlow Lite model; convert it with `python -m tf2onnx.convert --tflite`"),
    (4, b"ORTM", ORT),
    (
        0,
        b"\x89HDF",
        "an HDF5 file, such as a Keras model; convert it with `python -m tf2onnx.convert --keras`",
    ),
    (0, b"\x93NUMPY", "a NumPy array"),
    (0, b"\x89PNG", "a PNG image"),
    (0, b"\xff\xd8\xff", "a JPEG image"),
    (0, b"\x80\x02", PICKLE),
    (0, b"\x80\x04", PICKLE),
    (5, b"\0\0\0{", SAFETENSORS),
    (0, b"7767517", "an ncnn model; get an ONNX export of the model that it was made from"),
    (0, b"<!DOCTYPE", WEB_PAGE),
    (0, b"<!doctype", WEB_PAGE),
    (0, b"<html", WEB_PAGE),
];
pub const LFS_SIGNATURE: &[u8] = b"version https://git-lfs";
pub const LFS_POINTER: &str = "a Git LFS pointer; fetch the real file with `git lfs pull`";
const ORT: &str = "a model in ONNX Runtime's own .ort format; use the .onnx file that it was converted from, \
    or have ONNX Runtime write one: open a session on it, with `optimized_model_filepath` set to \"model.onnx\" \
    and `graph_optimization_level` to ORT_DISABLE_ALL";
const PICKLE: &str =
    "a Python pickle, such as a PyTorch checkpoint; export the model with `torch.onnx.export`";
const SAFETENSORS: &str = "a safetensors file, which has weights but no graph; load them into their model, and \
    export that with `torch.onnx.export` or `optimum-cli export onnx`";
const WEB_PAGE: &str = "a web page, perhaps from a failed download; fetch the raw file";
const ZIP: &str = "a zip archive, such as a PyTorch or Keras checkpoint or an .npz file; unpack it, or export \
    the model with `torch.onnx.export` or Keras's `export`";

/// The format that a signature gives away.
fn identify(bytes: &[u8]) -> Option<&'static str> {
    let has = |offset: usize, signature| bytes.get(offset..).is_some_and(|rest| rest.starts_with(signature));
    SIGNATURES.iter().find(|&&(offset, signature, _)| has(offset, signature)).map(|entry| entry.2)
}

/// Completes "the file is ..." for bytes that did not decode as a model.
pub fn diagnose(bytes: &[u8], cause: &str) -> String {
    let is_text = |byte: &u8| *byte >= b' ' || byte.is_ascii_whitespace();
    if bytes.is_empty() {
        "empty".into()
    } else if let Some(format) = identify(bytes) {
        format!("not an ONNX model but {format}")
    } else if bytes.iter().take(512).all(is_text) {
        "not a binary ONNX model but text; if it is a model as text, `onnx.load` and `onnx.save` convert it"
            .into()
    } else if bytes[0] != IR_VERSION_KEY {
        "not an ONNX model".into()
    } else if let Some(needed) = promised_length(bytes) {
        format!("truncated: it has {} bytes of at least {needed}", bytes.len())
    } else {
        format!("damaged or truncated, or not an ONNX model: {cause}")
    }
}

/// The byte that every writer begins a model with.
const IR_VERSION_KEY: u8 = 0x08;

/// The file length that the top-level fields require, if the bytes end in the middle of one.
fn promised_length(bytes: &[u8]) -> Option<u64> {
    let mut rest = bytes;
    loop {
        let (_, wire_type) = decode_key(&mut rest).ok()?;
        let value = decode_varint(&mut rest).ok()?;
        match wire_type {
            WireType::Varint => {}
            WireType::LengthDelimited if value <= rest.len() as u64 => rest = &rest[value as usize..],
            WireType::LengthDelimited => return value.checked_add((bytes.len() - rest.len()) as u64),
            _ => return None,
        }
    }
}
