//! The core's modules are layers, in the order in which `lib.rs` declares them.

use std::fs;
use std::path::{Path, PathBuf};

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")].into_iter().filter(|path| path.exists()).collect(),
    }
}

#[test]
fn no_layer_uses_a_later_one() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let lib = fs::read_to_string(root.join("lib.rs")).unwrap();
    let layers = lib
        .lines()
        .filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';'));
    let layers = Vec::from_iter(layers);
    assert!(layers.contains(&"runtime"));
    for (position, layer) in layers.iter().enumerate() {
        for path in sources(&root.join(layer)) {
            let text = fs::read_to_string(&path).unwrap();
            let uses = |later: &&&str| {
                text.lines().any(|line| !line.contains("//") && line.contains(&format!("crate::{later}::")))
            };
            assert_eq!(layers[position + 1..].iter().find(uses), None, "in {}", path.display());
        }
    }
}
