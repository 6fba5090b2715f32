//! Reads and writes the user's files.

use std::fs;
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::array::Array;
use crate::npy;
use crate::output::check_writable;
pub use crate::output::{is_standard, write_whole};

/// What a file of arrays holds.
pub enum Arrays {
    /// An `.npy` file.
    One(Array),
    /// An `.npz` file. An unreadable array is an error only if it is used.
    Named(Vec<(String, Result<Array>)>),
}

/// Detects the format from the contents, not from the file's name. `-` is standard input.
pub fn read(path: &Path) -> Result<Arrays> {
    let read = || {
        let mut file: Box<dyn Read> =
            if is_standard(path) { Box::new(io::stdin()) } else { Box::new(fs::File::open(path)?) };
        let mut bytes = Vec::new();
        Read::by_ref(&mut file).take(npy::MAGIC.len() as u64).read_to_end(&mut bytes)?;
        if bytes == npy::MAGIC {
            return npy::read(npy::MAGIC.chain(file)).map(Arrays::One);
        }
        ensure!(!bytes.is_empty(), "it is empty");
        ensure!(
            bytes.starts_with(b"PK"),
            "it is neither an .npy nor an .npz file; write one with numpy.savez"
        );
        file.read_to_end(&mut bytes)?;
        read_archive(Cursor::new(bytes)).map(Arrays::Named)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

fn read_archive(reader: impl Read + Seek) -> Result<Vec<(String, Result<Array>)>> {
    let mut archive = ZipArchive::new(reader).context("it is a truncated or damaged archive")?;
    let count = archive.len();
    let entry = |index| {
        let name = archive.name_for_index(index).unwrap_or_default();
        let name = name.strip_suffix(".npy").unwrap_or(name).to_owned();
        (name, archive.by_index(index).map_err(Into::into).and_then(npy::read))
    };
    Ok((0..count).map(entry).collect())
}

/// Checks, before any long work, that `count` arrays can be written to `path`.
pub fn check_destination(path: &Path, count: usize) -> Result<()> {
    check_writable(path)?;
    if holds_one(path) && count != 1 {
        bail!("an .npy file holds one array, and the model has {count} outputs; name an .npz file");
    }
    Ok(())
}

fn holds_one(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "npy")
}

/// Writes an `.npy` file if `path` is named like one, and otherwise an `.npz` file.
pub fn write_arrays(path: &Path, arrays: &[(String, Array)]) -> Result<()> {
    let mut bytes = Cursor::new(Vec::new());
    if let ([(_, array)], true) = (arrays, holds_one(path)) {
        npy::write(&mut bytes, array)?;
    } else {
        let mut archive = ZipWriter::new(&mut bytes);
        let options =
            SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
        for (name, array) in arrays {
            ensure!(
                !name.contains('\0'),
                "NumPy would cut the name {name:?} short; an .npy file needs no name"
            );
            archive.start_file(format!("{name}.npy"), options)?;
            npy::write(&mut archive, array)?;
        }
        archive.finish()?;
    }
    write_whole(path, bytes.get_ref())
}
