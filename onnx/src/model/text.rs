//! The strings of a file. Protobuf's second version, which ONNX uses, lets them be any bytes.

use std::fmt::Write;

/// Writes each byte that is not UTF-8 as `\xNN`, so that different names stay different.
pub fn text(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        chunk.invalid().iter().for_each(|byte| write!(text, "\\x{byte:02x}").unwrap_or_default());
    }
    text
}

pub fn texts(list: &[Vec<u8>]) -> Vec<String> {
    list.iter().map(|bytes| text(bytes)).collect()
}
