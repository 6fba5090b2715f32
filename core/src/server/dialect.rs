//! Keeps a client's WGSL to the small part of the language that the library's generators write.
//!
//! naga parses and folds constants by recursion, and allocates whatever a constant needs. A few lines of valid WGSL
//! could therefore overflow the server's stack or exhaust its memory, which no error would report. So this looks at the
//! text before naga does.

use crate::Result;
use crate::error::refuse;
use crate::gpu::wire::protocol::MAX_SHADER_BYTES;

/// This bounds the depth of an expression.
const MAX_SYMBOLS_IN_STATEMENT: usize = 160;
const MAX_BLOCK_DEPTH: usize = 32;
/// naga follows the names in declarations by recursion, so each may add a level.
const MAX_GLOBALS: usize = 1024;

/// `@size` and `@align` are left out, since a compiler may write out their padding word by word.
const ATTRIBUTES: [&str; 5] = ["binding", "builtin", "compute", "group", "workgroup_size"];

/// How often a keyword may occur. Named constants and types can double in size with each line, and each `else` and each
/// function may add a level of recursion. So may each jump, since Mesa nests all that follows one in a branch.
const KEYWORD_LIMITS: [(&str, usize); 10] = [
    ("alias", 0),
    ("const", 0),
    ("const_assert", 0),
    ("override", 0),
    ("struct", 1),
    ("else", 32),
    ("fn", 256),
    ("return", 512),
    ("break", 256),
    ("continue", 256),
];

/// The text without its comments, if it is within the dialect.
pub(super) fn check(wgsl: &str) -> Result<String> {
    if wgsl.len() > MAX_SHADER_BYTES {
        refuse!(Operation, "the shader has {} bytes, and the limit is {MAX_SHADER_BYTES}", wgsl.len());
    }
    // What is compiled is what was checked, so naga cannot see a comment where this saw none.
    let lines = wgsl.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code));
    let code = lines.collect::<Vec<_>>().join("\n");
    if code.contains("/*") || !code.bytes().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace())
    {
        refuse!(Operation, "the shader has a block comment, or a character that is not ASCII");
    }
    for (keyword, limit) in KEYWORD_LIMITS {
        if words(&code).filter(|word| *word == keyword).count() > limit {
            refuse!(Operation, "the shader has `{keyword}` more than {limit} times");
        }
    }
    check_attributes(&code)?;
    let (mut depth, mut globals) = (0usize, 0);
    for statement in code.split_inclusive([';', '{', '}']) {
        depth =
            (depth + usize::from(statement.ends_with('{'))).saturating_sub(statement.ends_with('}').into());
        let symbols =
            statement.chars().filter(|&symbol| symbol.is_ascii_punctuation() && !"_,".contains(symbol));
        if symbols.count() > MAX_SYMBOLS_IN_STATEMENT || depth > MAX_BLOCK_DEPTH {
            refuse!(Operation, "the shader has a statement that is too long, or nested too deeply");
        }
        globals += usize::from(depth == 0 && statement.ends_with(';'));
        if globals > MAX_GLOBALS {
            refuse!(Operation, "the shader has more than {MAX_GLOBALS} global variables");
        }
        check_array_types(statement)?;
    }
    Ok(code)
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
}

fn check_attributes(code: &str) -> Result<()> {
    let mut names = code.split('@').skip(1).map(|rest| words(rest).next().unwrap_or_default());
    if !names.all(|name| ATTRIBUTES.contains(&name)) {
        refuse!(Operation, "the shader has an attribute other than {}", ATTRIBUTES.join(", "));
    }
    Ok(())
}

/// An array type may only be that of a variable. Anywhere else it could make a constant of gigabytes of zeros.
fn check_array_types(statement: &str) -> Result<()> {
    for (at, word) in statement.match_indices("array") {
        let (before, after) = (&statement[..at], &statement[at + word.len()..]);
        let is_of_variable = || before.trim_end().ends_with(':') && words(before).any(|word| word == "var");
        if after.trim_start().starts_with('<') && !is_of_variable() {
            refuse!(Operation, "the shader names an array type elsewhere than as the type of a variable");
        }
    }
    Ok(())
}
