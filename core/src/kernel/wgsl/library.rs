//! The functions that shaders may call. Each shader gets only those that it needs.

use std::sync::LazyLock;

/// Each function's name with its opening parenthesis, and its text. Callees come before callers.
static FUNCTIONS: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
    let files = [include_str!("float.wgsl"), include_str!("integer.wgsl")];
    let paragraphs = files.into_iter().flat_map(|file| file.split("\n\n"));
    paragraphs
        .filter_map(|paragraph| {
            let text = &paragraph[paragraph.find("fn ")?..];
            Some((&text[3..=text.find('(')?], text.trim_end()))
        })
        .collect()
});

/// The functions that `source` calls, directly or not.
pub(super) fn called_by(source: &str) -> String {
    let mut needed = String::new();
    for (name, text) in FUNCTIONS.iter().rev() {
        if source.contains(name) || needed.contains(name) {
            needed = format!("{text}\n\n{needed}");
        }
    }
    needed
}
