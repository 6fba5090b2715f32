//! Generates `webnn.json`, the headers, the Python operators and the regular exports from the declarations in `ffi/`.

mod codegen;

use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> codegen::Result<()> {
    println!("cargo::rerun-if-changed=ffi");
    println!("cargo::rustc-check-cfg=cfg(codegen)");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let source = codegen::read(Path::new("ffi"))?;
    fs::write(out.join("exports.rs"), codegen::exports(&source))?;

    // The generators read the description back, so whatever they need is there for other bindings too.
    let json = serde_json::to_string_pretty(&source.api)? + "\n";
    let api = serde_json::from_str(&json)?;

    // `make header` copies this tree over the repository, and a test compares the two.
    let mut committed = codegen::python(&api);
    committed.push(("include/webnn.json".into(), json));
    committed.push(("include/webnn.h".into(), codegen::header(&api, &out)?));
    committed.push(("include/webnn.hpp".into(), codegen::cpp(&api)));
    committed.push(("c-tests/conformance/generated.hpp".into(), codegen::conformance(&api)));
    for (path, text) in committed {
        let path = out.join("committed").join(path);
        fs::create_dir_all(path.parent().ok_or("a generated file has no folder")?)?;
        fs::write(path, text)?;
    }
    name_shared_library(&out)
}

/// Gives the shared library the versioned name under which programs look for it.
fn name_shared_library(out: &Path) -> codegen::Result<()> {
    let major = env!("CARGO_PKG_VERSION_MAJOR");
    let (flag, name, file) = if env::var("CARGO_CFG_TARGET_VENDOR")? == "apple" {
        ("-install_name,@rpath/", format!("libwebnn.{major}.dylib"), "libwebnn.dylib")
    } else if env::var_os("CARGO_CFG_UNIX").is_some() {
        // Rust's `std` leaves a destructor with each thread that calls the library, and the C library does not
        // count it as a use. If `dlclose` unmapped the code, such a thread would crash as it ends.
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
        if env::var("CARGO_CFG_TARGET_OS")? == "android" {
            // An APK takes no version in the name, and Android 15 has pages of 16 KiB.
            println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libwebnn.so,-z,max-page-size=16384");
            return Ok(());
        }
        ("-soname,", format!("libwebnn.so.{major}"), "libwebnn.so")
    } else {
        return Ok(());
    };
    println!("cargo::rustc-link-arg-cdylib=-Wl,{flag}{name}");

    // Cargo makes no file of that name, without which a program linked in its folder cannot start.
    // The link may exist already, and CMake makes its own, so a failure is of no consequence.
    #[cfg(unix)]
    if let Some(profile) = out.ancestors().nth(3) {
        let _ = std::os::unix::fs::symlink(file, profile.join(name));
    }
    #[cfg(not(unix))]
    let _ = (file, out);
    Ok(())
}
