//! Tensor contents in files beside the model.

use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use bytes::Bytes;

use super::format;
use crate::fault::{Fault, Result, ensure, refuse};
use crate::proto::Entry;

/// Reads each file once, so that tensors which name the same bytes cost nothing more.
pub struct ExternalData {
    folder: Option<PathBuf>,
    /// Where a file may be once links are followed.
    roots: Vec<PathBuf>,
    files: HashMap<PathBuf, Bytes>,
}

impl ExternalData {
    pub fn in_folder(folder: Option<&Path>) -> Self {
        let folder = folder.map(|folder| Path::new(".").join(folder));
        let roots = folder.iter().flat_map(fs::canonicalize).collect();
        Self { folder, roots, files: HashMap::new() }
    }

    /// A model hub's cache keeps a model and its data as links into one other folder. So where the
    /// model is itself a link, the folder that it leads to is the model's too.
    pub fn beside(model: &Path) -> Self {
        let mut external = Self::in_folder(model.parent());
        external.roots.extend(fs::canonicalize(model).ok().and_then(|path| Some(path.parent()?.to_owned())));
        external
    }

    pub fn read(&mut self, entries: &[Entry], default_length: u64) -> Result<Bytes> {
        let entry = |key: &str| entries.iter().find(|entry| entry.key == key).map(|entry| &entry.value);
        let number = |key: &str, default: u64| match entry(key).map_or(Ok(default), |text| text.parse()) {
            Ok(number) => Ok(number),
            Err(_) => refuse!("the {key} of its external data is not a number of bytes"),
        };
        let Some(location) = entry("location") else { refuse!("its external data has no location") };
        let (offset, length) = (number("offset", 0)?, number("length", default_length)?);
        let file = self.file(location)?;
        let end = offset.saturating_add(length);
        let size = file.len();
        ensure!(
            !file.starts_with(format::LFS_SIGNATURE),
            "its external data {location:?} is {}",
            format::LFS_POINTER
        );
        ensure!(
            end <= size as u64,
            "its external data ends at byte {end}, but {location:?} is truncated at {size} bytes"
        );
        Ok(file.slice(offset as usize..end as usize))
    }

    fn file(&mut self, location: &str) -> Result<&Bytes> {
        let Some(folder) = &self.folder else {
            refuse!("its data is in the file {location:?}: load the model from a path, or name its folder")
        };
        let outside =
            || Fault::Refused(format!("its external data {location:?} is outside the model's folder"));
        let unreadable =
            |error| Fault::Refused(format!("cannot read its external data {location:?}: {error}"));
        let descends = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if !Path::new(location).components().all(descends) {
            return Err(outside());
        }
        let path = fs::canonicalize(folder.join(location)).map_err(unreadable)?;
        if !self.roots.iter().any(|root| path.starts_with(root)) {
            return Err(outside());
        }
        if !self.files.contains_key(&path) {
            ensure!(path.is_file(), "its external data {location:?} is not a regular file");
            self.files.insert(path.clone(), fs::read(&path).map_err(unreadable)?.into());
        }
        Ok(&self.files[&path])
    }
}
