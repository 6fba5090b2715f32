//! Writes an output file atomically, and to standard output if it is named `-`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// Whether `path` stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    ["-", "/dev/stdin", "/dev/stdout"].iter().any(|name| path.as_os_str() == *name)
}

/// Checks that [`write_whole`] will succeed, space allowing.
pub fn check_writable(path: &Path) -> Result<()> {
    let check = || {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        ensure!(folder.is_dir(), "there is no folder {}", folder.display());
        ensure!(!path.is_dir(), "it is a folder");
        if !is_standard(path) && !is_stream(path) {
            Replacement::begin(path)?;
        }
        Ok(())
    };
    check().with_context(|| format!("cannot write {}", path.display()))
}

/// Leaves either the whole new file, or what was there before.
pub fn write_whole(path: &Path, contents: &[u8]) -> Result<()> {
    let write = || -> Result<()> {
        if is_standard(path) {
            let mut out = io::stdout().lock();
            return Ok(out.write_all(contents).and_then(|()| out.flush())?);
        }
        if is_stream(path) {
            return Ok(fs::write(path, contents)?);
        }
        let mut replacement = Replacement::begin(path)?;
        replacement.file.write_all(contents)?;
        Ok(fs::rename(&replacement.partial, &replacement.target)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Whether `path` is a device or a pipe, which must be written in place and not replaced.
fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| !metadata.is_file())
}

/// A temporary file beside the target. It is deleted on drop, unless it has been renamed.
struct Replacement {
    target: PathBuf,
    partial: PathBuf,
    file: File,
}

impl Replacement {
    fn begin(path: &Path) -> Result<Self> {
        // Follow a symbolic link, even a dangling one, so that its target is replaced and the link is not.
        let linked = || fs::read_link(path).map(|link| path.with_file_name("").join(link));
        let target = fs::canonicalize(path).or_else(|_| linked()).unwrap_or_else(|_| path.into());
        let old = target.metadata().ok();
        if let Some(old) = &old {
            ensure!(!old.permissions().readonly(), "it is read-only");
            File::options().write(true).open(&target)?;
        }
        // A process that was killed may have left a temporary file with the same number.
        let mut names =
            (std::process::id()..).map(|number| target.with_file_name(format!(".wnn-{number}.partial")));
        let partial = names.find(|name| !name.is_symlink() && !name.exists()).context("no name is free")?;
        let mut options = File::options();
        // Keep the new file private until it has the old file's owner and permissions.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, if old.is_some() { 0o600 } else { 0o666 });
        let file =
            options.write(true).create_new(true).open(&partial).context("its folder takes no new file")?;
        let replacement = Self { target, partial, file };
        if let Some(old) = old {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only root may change a file's owner, so fall back to changing its group, which any member
                // may do.
                let _ = fchown(&replacement.file, Some(old.uid()), Some(old.gid()))
                    .or_else(|_| fchown(&replacement.file, None, Some(old.gid())));
            }
            replacement.file.set_permissions(old.permissions())?;
        }
        Ok(replacement)
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.partial);
    }
}
