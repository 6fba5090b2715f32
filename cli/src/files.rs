//! Reads and writes the user's files.

use std::fs;
use std::io::{Cursor, Read, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::array::Array;
use crate::npy;

/// What a file of arrays holds.
pub enum Arrays {
    /// An `.npy` file.
    One(Array),
    /// An `.npz` file. An array that cannot be read is an error only for whoever needs it.
    Named(Vec<(String, Result<Array>)>),
}

/// Goes by the contents, whatever the file is called.
pub fn read(path: &Path) -> Result<Arrays> {
    let read = || {
        let mut file = fs::File::open(path)?;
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
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    ensure!(folder.is_dir(), "cannot write {}: there is no folder {}", path.display(), folder.display());
    ensure!(!path.is_dir(), "cannot write {}: it is a folder", path.display());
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
            archive.start_file(format!("{name}.npy"), options)?;
            npy::write(&mut archive, array)?;
        }
        archive.finish()?;
    }
    write_whole(path, bytes.get_ref())
}

/// Leaves either the whole new file, or what was there before.
pub fn write_whole(path: &Path, contents: &[u8]) -> Result<()> {
    let write = || {
        // A device or a pipe must not be replaced, and a link must keep leading to the file.
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return fs::write(path, contents);
        }
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let partial = target.with_file_name(format!(".wnn-{}.partial", std::process::id()));
        let mut file = fs::File::create_new(&partial)?;
        let written = file.write_all(contents).and_then(|()| fs::rename(&partial, &target));
        written.inspect_err(|_| drop(fs::remove_file(&partial)))
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
