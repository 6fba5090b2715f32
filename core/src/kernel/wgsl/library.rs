//! The functions that shaders may call. Each shader gets only those that it needs.

use std::collections::BTreeSet;
use std::sync::LazyLock;

/// A function of the library, by its position there. Callees come before their callers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Function(usize);

struct Definition {
    name: String,
    text: String,
    callees: Vec<Function>,
}

static LIBRARY: LazyLock<Vec<Definition>> =
    LazyLock::new(|| read(&[include_str!("float.wgsl"), include_str!("integer.wgsl")]));

static HIDDEN: LazyLock<Vec<Definition>> = LazyLock::new(|| read(&[include_str!("hidden.wgsl")]));

/// A function runs from a line that starts with `fn` to one that is a closing brace.
fn read(files: &[&str]) -> Vec<Definition> {
    let (mut lines, mut library) = (files.iter().flat_map(|file| file.lines()), Vec::<Definition>::new());
    while let Some(signature) = lines.find(|line| line.starts_with("fn ")) {
        let body: String =
            lines.by_ref().take_while(|&line| line != "}").flat_map(|line| [line, "\n"]).collect();
        let words: BTreeSet<&str> = body.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let callees = (0..library.len()).filter(|&at| words.contains(&*library[at].name)).map(Function);
        library.push(Definition {
            name: signature["fn ".len()..].chars().take_while(|&c| c != '(').collect(),
            text: format!("{signature}\n{body}}}\n\n"),
            callees: callees.collect(),
        });
    }
    library
}

impl Function {
    pub fn named(name: &str) -> Self {
        let position = LIBRARY.iter().position(|definition| definition.name == name);
        Self(position.unwrap_or_else(|| panic!("the WGSL library has no function {name}")))
    }
}

/// The text of `functions`, and of all that they call. With `hides`, they need a variable `hidden_zero`.
pub(super) fn definitions(mut functions: BTreeSet<Function>, hides: bool) -> String {
    let mut texts = Vec::new();
    while let Some(Function(position)) = functions.pop_last() {
        let replacement = HIDDEN.iter().find(|other| hides && other.name == LIBRARY[position].name);
        texts.push(&*replacement.unwrap_or(&LIBRARY[position]).text);
        functions.extend(&LIBRARY[position].callees);
    }
    texts.into_iter().rev().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_ends_make_no_difference() {
        let unix = include_str!("float.wgsl").replace("\r\n", "\n");
        let [unix, windows] = [&unix, &unix.replace('\n', "\r\n")].map(|file| {
            let definitions = read(&[file]).into_iter();
            definitions.map(|each| (each.name, each.text, each.callees.len())).collect::<Vec<_>>()
        });
        assert!(unix.iter().any(|(name, _, callees)| name == "exp_f32" && *callees == 3));
        assert_eq!(unix, windows);
    }
}
