//! Tensor contents in files beside the model.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};

use bytes::Bytes;

use super::format;
use super::stream::read_exactly;
use super::text::text;
use crate::fault::{Fault, Result, ensure, refuse};
use crate::proto::Entry;

/// Reads external data. Each tensor gets its own allocation, and the total read from a file never exceeds the
/// file's size.
pub struct ExternalData {
    folder: Option<PathBuf>,
    /// Where a file may be once links are followed.
    roots: Vec<PathBuf>,
    files: HashMap<PathBuf, Ranges>,
}

/// What has been read of one file.
#[derive(Default)]
struct Ranges {
    /// By offset and length, for tensors that name the same bytes.
    contents: HashMap<(u64, u64), Bytes>,
    total: u64,
}

impl ExternalData {
    pub fn in_folder(folder: Option<&Path>) -> Self {
        let folder = folder.map(|folder| Path::new(".").join(folder));
        let roots = folder.iter().flat_map(fs::canonicalize).collect();
        Self { folder, roots, files: HashMap::new() }
    }

    /// Looks for data in the model's folder. If the model is a symbolic link, the folder of its target is
    /// allowed too, because a model hub's cache stores a model and its data as links into one shared folder.
    pub fn beside(model: &Path) -> Self {
        let mut external = Self::in_folder(model.parent());
        external.roots.extend(fs::canonicalize(model).ok().and_then(|path| Some(path.parent()?.to_owned())));
        external
    }

    /// The files that have been read, with links followed.
    pub fn into_files(self) -> Vec<PathBuf> {
        let mut files: Vec<_> = self.files.into_keys().collect();
        files.sort();
        files
    }

    pub fn read(&mut self, entries: &[Entry], default_length: u64) -> Result<Bytes> {
        let entry =
            |key: &str| entries.iter().find(|entry| entry.key == key.as_bytes()).map(|entry| &entry.value);
        let number =
            |key: &str, default: u64| match entry(key).map_or(Ok(default), |value| text(value).parse()) {
                Ok(number) => Ok(number),
                Err(_) => refuse!("the {key} of its external data is not a number of bytes"),
            };
        let Some(file_name) = entry("location") else { refuse!("its external data has no location") };
        let location = &text(file_name);
        let (offset, length) = (number("offset", 0)?, number("length", default_length)?);
        let path = self.resolve(location, &relative_path(file_name))?;
        let ranges = self.files.entry(path.clone()).or_default();
        if let Some(contents) = ranges.contents.get(&(offset, length)) {
            return Ok(contents.clone());
        }
        let unreadable = |error| unreadable(location, error);
        let mut file = fs::File::open(path).map_err(unreadable)?;
        let (size, end) = (file.metadata().map_err(unreadable)?.len(), offset.saturating_add(length));
        let signature =
            read_exactly(&file, size.min(format::LFS_SIGNATURE.len() as u64)).map_err(unreadable)?;
        ensure!(
            signature != format::LFS_SIGNATURE,
            "its external data {location:?} is {}",
            format::LFS_POINTER
        );
        ensure!(
            end <= size,
            "its external data ends at byte {end}, but {location:?} is truncated at {size} bytes"
        );
        ranges.total += length;
        ensure!(ranges.total <= size, "the tensors in {location:?} overlap");
        let contents = file
            .seek(SeekFrom::Start(offset))
            .and_then(|_| read_exactly(file, length))
            .map_err(unreadable)?;
        ranges.contents.insert((offset, length), contents.clone());
        Ok(contents)
    }

    /// `location` is `relative` as text.
    fn resolve(&self, location: &str, relative: &Path) -> Result<PathBuf> {
        let Some(folder) = &self.folder else {
            refuse!("its data is in the file {location:?}: load the model from a path, or name its folder")
        };
        let outside =
            || Fault::Refused(format!("its external data {location:?} is outside the model's folder"));
        let descends = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if !relative.components().all(descends) {
            return Err(outside());
        }
        let path = fs::canonicalize(folder.join(relative)).map_err(|error| unreadable(location, error))?;
        if !self.roots.iter().any(|root| path.starts_with(root)) {
            return Err(outside());
        }
        ensure!(path.is_file(), "its external data {location:?} is not a regular file");
        Ok(path)
    }
}

#[cfg(unix)]
fn relative_path(bytes: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
fn relative_path(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

fn unreadable(location: &str, error: io::Error) -> Fault {
    Fault::Refused(format!("cannot read its external data {location:?}: {error}"))
}
