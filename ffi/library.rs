//! The library as a whole: its version and its table of functions.

use crate::abi::{WNNStringView, guard};

include!(concat!(env!("OUT_DIR"), "/exports.rs"));

/// Any function of the library. Cast it to the function's own `WNNProc...` type to call it.
pub type WNNProc = Option<unsafe extern "C" fn()>;

/// The function of this header that has the name, or `NULL` if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGetProcAddress(name: WNNStringView) -> WNNProc {
    // SAFETY: the addresses are those of C functions, and the caller restores the signature.
    let procedure = |address| unsafe { std::mem::transmute::<*const (), unsafe extern "C" fn()>(address) };
    guard(|| Ok(address(name.get("name")?).map(procedure)))
}

/// The version of the library, in the form of @ref WNN_MAKE_VERSION.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGetVersion() -> u32 {
    let parts =
        [env!("CARGO_PKG_VERSION_MAJOR"), env!("CARGO_PKG_VERSION_MINOR"), env!("CARGO_PKG_VERSION_PATCH")];
    parts.iter().fold(0, |version, part| version * 1000 + part.parse().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    /// Compares each file under `generated` with its twin, and counts them.
    fn compare(generated: &Path, committed: &Path) -> usize {
        if generated.is_dir() {
            let names = fs::read_dir(generated).unwrap().map(|entry| entry.unwrap().file_name());
            return names.map(|name| compare(&generated.join(&name), &committed.join(&name))).sum();
        }
        let is_current = fs::read(committed).ok() == fs::read(generated).ok();
        assert!(is_current, "{} is out of date: run `make header`", committed.display());
        1
    }

    #[test]
    fn generated_files_are_up_to_date() {
        let generated = Path::new(env!("OUT_DIR")).join("committed");
        assert!(compare(&generated, Path::new(env!("CARGO_MANIFEST_DIR"))) > 0);
    }
}
