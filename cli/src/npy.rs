//! NumPy's `.npy` format, versions 1 to 3. `npyz` parses and writes the header, and the elements stay plain bytes.

use std::io::{self, Read, Write};

use anyhow::{Context, Result, bail, ensure};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};

use crate::array::{Array, Dtype, Kind};

pub const MAGIC: &[u8] = b"\x93NUMPY";
/// The limit on an array's size. It exceeds any tensor that a device takes, and stops a small compressed file
/// from expanding without bound.
const MAX_BYTES: u64 = 1 << 32;
const MAX_HEADER_BYTES: u64 = 1 << 16;
/// The parser's time doubles with each level of brackets. An array of numbers has two pairs.
const MAX_HEADER_BRACKETS: usize = 8;
const READABLE: &str = "only bool, integers, float16, float32 and float64 are read";

pub fn read(mut reader: impl Read) -> Result<Array> {
    let header = read_header(&mut reader)?;
    let (dtype, endianness) = element_type(header.dtype())?;
    let shape: Result<Vec<u32>, _> = header.shape().iter().map(|&size| size.try_into()).collect();
    let shape = shape.ok().context("its shape is damaged or too large")?;
    let length = shape.iter().fold(dtype.size as u64, |length, &size| length.saturating_mul(size.into()));
    ensure!(length <= MAX_BYTES, "{dtype}{shape:?} is larger than any tensor");

    let mut bytes = take(&mut reader, length)?;
    // This read also makes an archive verify its checksum.
    ensure!(
        reader.read(&mut [0])? == 0,
        "more data follows its array; several arrays belong in an .npz file"
    );
    if endianness == Endianness::Big {
        bytes.chunks_exact_mut(dtype.size).for_each(<[u8]>::reverse);
    }
    if header.order() == Order::Fortran && !bytes.is_empty() {
        bytes = row_major(&bytes, &shape, dtype.size);
    }
    Ok(Array { dtype, shape, bytes })
}

pub fn write(mut writer: impl Write, array: &Array) -> io::Result<()> {
    let type_char = match array.dtype.kind {
        Kind::Bool => TypeChar::Bool,
        Kind::Int => TypeChar::Int,
        Kind::Uint => TypeChar::Uint,
        Kind::Float => TypeChar::Float,
    };
    let dtype = DType::Plain(format!("<{type_char}{}", array.dtype.size).parse().map_err(io::Error::other)?);
    let shape: Vec<u64> = array.shape.iter().map(|&size| size.into()).collect();
    WriteOptions::new_header_only().dtype(dtype).shape(&shape).writer(&mut writer).write_header_only()?;
    writer.write_all(&array.bytes)
}

/// Reads `length` bytes, allocating only as many as the file really has.
fn take(reader: &mut impl Read, length: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(length).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 == length, "it is truncated by {} bytes", length - bytes.len() as u64);
    Ok(bytes)
}

/// `npyz` trusts the header's length and nesting, so both are checked before it sees the text.
fn read_header(reader: &mut impl Read) -> Result<NpyHeader> {
    let start = take(reader, 8)?;
    ensure!(start.starts_with(MAGIC), "it is not a NumPy array");
    let length = take(reader, if start[6] == 1 { 2 } else { 4 })?;
    let length = length.iter().rev().fold(0, |length, &byte| length << 8 | u64::from(byte));
    ensure!(length <= MAX_HEADER_BYTES, "its header is damaged");
    let text = normalize(&String::from_utf8_lossy(&take(reader, length)?));
    ensure!(!text.contains("'descr':["), "it holds records; {READABLE}");
    ensure!(text.matches(['(', '[', '{']).count() <= MAX_HEADER_BRACKETS, "its header is damaged");

    let header = [MAGIC, &[2, 0], &(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
    NpyHeader::from_reader(&header[..]).context("its header is damaged")
}

/// Rewrites the spellings that NumPy reads and `npyz` does not: Python 2's `3L`, and a type without a byte order.
fn normalize(header: &str) -> String {
    let mut text = header.replace([' ', '\n', '\r', '\0', 'L', '<', '=', '|'], "").replace('"', "'");
    if !text.contains("'descr':'>") {
        text = text.replace("'descr':'", "'descr':'<");
    }
    text
}

fn element_type(dtype: DType) -> Result<(Dtype, Endianness)> {
    let DType::Plain(plain) = dtype else { bail!("it holds records; {READABLE}") };
    let size = plain.size_field() as usize;
    let kind = match plain.type_char() {
        TypeChar::Bool => Kind::Bool,
        TypeChar::Int => Kind::Int,
        TypeChar::Uint => Kind::Uint,
        TypeChar::Float if size <= 8 => Kind::Float,
        TypeChar::Object => bail!("it holds pickled Python objects; {READABLE}"),
        TypeChar::ByteStr | TypeChar::UnicodeStr => bail!("it holds strings; {READABLE}"),
        TypeChar::Complex => bail!("it holds complex numbers; {READABLE}"),
        _ => bail!("it holds elements of type \"{plain}\"; {READABLE}"),
    };
    Ok((Dtype { kind, size }, plain.endianness()))
}

fn row_major(column_major: &[u8], shape: &[u32], element_size: usize) -> Vec<u8> {
    let element = |mut position: usize| {
        let mut source = 0;
        for &size in shape.iter().rev() {
            source = source * size as usize + position % size as usize;
            position /= size as usize;
        }
        &column_major[source * element_size..][..element_size]
    };
    (0..column_major.len() / element_size).flat_map(element).copied().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(header: &str, data: &[u8]) -> Vec<u8> {
        [MAGIC, &[1, 0], &(header.len() as u16).to_le_bytes(), header.as_bytes(), data].concat()
    }

    fn header(descr: &str, shape: &str) -> String {
        format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}, }}  \n")
    }

    #[test]
    fn headers_of_old_and_foreign_writers_are_read() {
        let expected =
            Array { dtype: Dtype { kind: Kind::Int, size: 2 }, shape: vec![1, 2], bytes: vec![1, 0, 2, 0] };
        for header in [
            header("'<i2'", "(1L, 2L)"),
            header("'=i2'", "(1, 2)"),
            header("'|i2'", "(1,2,)"),
            header("'i2'", "(1, 2)"),
            r#"{"shape": (1, 2), "fortran_order": True, "descr": "<i2"}"#.into(),
        ] {
            assert_eq!(read(&file(&header, &expected.bytes)[..]).unwrap(), expected, "{header}");
        }
    }

    #[test]
    fn a_refusal_says_why() {
        for (header, message) in [
            (header("[('a', '<i4'), ('b', '<f4')]", "(1,)"), "it holds records"),
            (header("'<M8[ns]'", "(1,)"), "elements of type \"<M8[ns]\""),
            (header("'<f16'", "(1,)"), "elements of type \"<f16\""),
            (header("'|S3'", "(1,)"), "it holds strings"),
            (header("'<f4'", "(4294967296,)"), "its shape is damaged or too large"),
            (header("'<f4'", "(4294967295, 4294967295, 4294967295)"), "larger than any tensor"),
            (header("'<f4'", "(-1,)"), "dimension cannot be negative"),
            (header("'<f4'", &"(".repeat(60_000)), "its header is damaged"),
            ("{'descr': '<f4', 'fortran_order': False}".into(), "missing key 'shape'"),
        ] {
            let error = format!("{:#}", read(&file(&header, &[])[..]).unwrap_err());
            assert!(error.contains(message), "{error}");
        }
    }

    #[test]
    fn what_is_written_is_read_back() {
        for (shape, count) in [(vec![], 1), (vec![3], 3), (vec![0, 2], 0), (vec![2, 3], 6)] {
            for (kind, size) in [(Kind::Bool, 1), (Kind::Int, 8), (Kind::Uint, 1), (Kind::Float, 2)] {
                let array =
                    Array { dtype: Dtype { kind, size }, shape: shape.clone(), bytes: vec![1; count * size] };
                let mut bytes = Vec::new();
                write(&mut bytes, &array).unwrap();
                assert_eq!(read(&bytes[..]).unwrap(), array);
            }
        }
    }
}
