//! NumPy's `.npy` format, versions 1 to 3.

use std::io::{self, Read, Write};

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::array::{Array, Dtype, Kind};

pub const MAGIC: &[u8] = b"\x93NUMPY";
const KINDS: [(char, Kind); 4] = [('b', Kind::Bool), ('i', Kind::Int), ('u', Kind::Uint), ('f', Kind::Float)];
/// Above any tensor that a device takes, and a bound on what a small compressed file can become.
const MAX_BYTES: u64 = 1 << 32;
const MAX_HEADER_BYTES: u64 = 1 << 16;

pub fn read(mut reader: impl Read) -> Result<Array> {
    let mut take = |length: u64| -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        reader.by_ref().take(length).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 == length, "it is truncated by {} bytes", length - bytes.len() as u64);
        Ok(bytes)
    };
    let start = take(8)?;
    ensure!(start.starts_with(MAGIC), "it is not a NumPy array");
    let header_length = take(if start[6] == 1 { 2 } else { 4 })?;
    let header_length = header_length.iter().rev().fold(0, |length, &byte| length << 8 | u64::from(byte));
    ensure!(header_length <= MAX_HEADER_BYTES, "its header is damaged");
    let header = String::from_utf8_lossy(&take(header_length)?).replace(' ', "").replace('"', "'");
    let field = |name: &str, end: char| {
        let value = header.split_once(&format!("'{name}':")).and_then(|(_, rest)| rest.split(end).next());
        value.with_context(|| format!("its header has no {name}"))
    };

    let (dtype, is_big_endian) = parse_dtype(field("descr", ',')?.trim_matches(['\'', '}', '\n']))?;
    let sizes = field("shape", ')')?.trim_start_matches('(').split(',').filter(|size| !size.is_empty());
    let shape = sizes.map(|size| size.trim_end_matches('L').parse()).collect::<Result<Vec<u32>, _>>();
    let shape = shape.map_err(|_| anyhow!("its shape is damaged or too large"))?;
    let length = shape.iter().fold(dtype.size as u64, |length, &size| length.saturating_mul(size.into()));
    ensure!(length <= MAX_BYTES, "{dtype}{shape:?} is larger than any tensor");
    let is_fortran = field("fortran_order", ',')?.starts_with("True");

    let mut bytes = take(length)?;
    // An archive checks its checksum on reaching the end.
    ensure!(
        reader.read(&mut [0])? == 0,
        "more data follows its array; several arrays belong in an .npz file"
    );
    if is_big_endian {
        bytes.chunks_exact_mut(dtype.size).for_each(<[u8]>::reverse);
    }
    if is_fortran && !bytes.is_empty() {
        bytes = row_major(&bytes, &shape, dtype.size);
    }
    Ok(Array { dtype, shape, bytes })
}

/// The type, and whether it is big-endian.
fn parse_dtype(text: &str) -> Result<(Dtype, bool)> {
    let code = text.trim_start_matches(['<', '>', '|', '=']);
    let known =
        KINDS.iter().find_map(|&(letter, kind)| Some((kind, code.strip_prefix(letter)?.parse().ok()?)));
    match known {
        Some((kind @ Kind::Bool, size @ 1) | (kind @ Kind::Float, size @ (2 | 4 | 8)))
        | Some((kind @ (Kind::Int | Kind::Uint), size @ (1 | 2 | 4 | 8))) => {
            Ok((Dtype { kind, size }, text.starts_with('>')))
        }
        _ => {
            let contents = match code.chars().next() {
                Some('O') => "pickled Python objects",
                Some('U' | 'S') => "strings",
                Some('c') => "complex numbers",
                Some('[') => "records",
                _ => &format!("elements of type {text:?}"),
            };
            bail!("it holds {contents}; only bool, integers, float16, float32 and float64 are read")
        }
    }
}

fn row_major(column_major: &[u8], shape: &[u32], element_size: usize) -> Vec<u8> {
    let count = column_major.len() / element_size;
    let element = |position: usize| {
        let step = |(source, rest): (usize, usize), &size: &u32| {
            (source * size as usize + rest % size as usize, rest / size as usize)
        };
        &column_major[shape.iter().rev().fold((0, position), step).0 * element_size..][..element_size]
    };
    (0..count).flat_map(element).copied().collect()
}

pub fn write(mut writer: impl Write, array: &Array) -> io::Result<()> {
    let Dtype { kind, size } = array.dtype;
    let letter = KINDS.iter().find(|entry| entry.1 == kind).map_or('V', |entry| entry.0);
    let shape: String = array.shape.iter().map(|size| format!("{size}, ")).collect();
    let header = format!("{{'descr': '<{letter}{size}', 'fortran_order': False, 'shape': ({shape}), }}");
    // The data starts at a multiple of 64, after the magic, the version and the length.
    let length = (10 + header.len() + 1).next_multiple_of(64) - 10;
    writer.write_all(&[MAGIC, &[1, 0], &(length as u16).to_le_bytes()].concat())?;
    writeln!(writer, "{header:width$}", width = length - 1)?;
    writer.write_all(&array.bytes)
}
