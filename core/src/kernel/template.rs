//! Shaders with their numbers taken out, so that kernels which differ only in sizes, offsets or
//! constants can share one pipeline and pass the differences in a uniform buffer.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::wgsl::float_literal;
use super::{Access, Shader};

/// What stands in a template's text for a `u32`, and for an `f32`.
const INTEGER: char = '\u{1}';
const FLOAT: char = '\u{2}';

/// The words in the smallest uniform binding that any device allows.
const MAX_PARAMETERS: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Template {
    buffers: String,
    /// Workgroup memory and functions.
    prelude: String,
    main: String,
    bindings: Vec<Access>,
}

impl Template {
    /// The template, and the bits of the numbers that were in `main`.
    pub(super) fn new(
        buffers: String,
        bindings: Vec<Access>,
        prelude: String,
        main: &str,
    ) -> (Self, Vec<u32>) {
        let (mut text, mut numbers) = (String::with_capacity(main.len()), Vec::new());
        for mut line in main.split_inclusive('\n') {
            // The lane of a subgroup operation must be a constant.
            while let Some(start) = number_start(line).filter(|_| !line.contains("subgroup")) {
                let length = line[start..].find([' ', ',', ';', ')', ']']).unwrap_or(line.len() - start);
                let token = &line[start..start + length];
                let integer =
                    token.strip_suffix('u').and_then(|digits| Some((INTEGER, digits.parse().ok()?)));
                let float = || Some((FLOAT, token.strip_suffix('f')?.parse::<f32>().ok()?.to_bits()));
                text += &line[..start];
                match integer.or_else(float) {
                    Some((hole, bits)) => {
                        text.push(hole);
                        numbers.push(bits);
                    }
                    None => text += token,
                }
                line = &line[start + length..];
            }
            text += line;
        }
        (Self { buffers, prelude, main: text, bindings }, numbers)
    }

    /// One shader for all of `variants`, and each one's parameters, which are empty if there is only
    /// one. `None` if they differ in too many numbers.
    pub fn instantiate(&self, variants: &[&[u32]]) -> Option<(Shader, Vec<Vec<u32>>)> {
        let mut parameters = vec![Vec::new(); variants.len()];
        let mut slots = FxHashMap::<Vec<u32>, usize>::default();
        let mut main = String::with_capacity(2 * self.main.len());
        for (hole, piece) in self.main.split_inclusive([INTEGER, FLOAT]).enumerate() {
            let Some(text) = piece.strip_suffix([INTEGER, FLOAT]) else {
                main += piece;
                break;
            };
            let (values, float): (Vec<u32>, _) =
                (variants.iter().map(|own| own[hole]).collect(), piece.ends_with(FLOAT));
            let (first, next) = (values[0], slots.len());
            let slot = values.iter().any(|&value| value != first).then(|| {
                *slots.entry(values).or_insert_with_key(|values| {
                    parameters.iter_mut().zip(values).for_each(|(own, &value)| own.push(value));
                    next
                })
            });
            let _ = match slot.map(|slot| format!("parameters[{}][{}]", slot / 4, slot % 4)) {
                Some(parameter) if float => write!(main, "{text}bitcast<f32>({parameter})"),
                Some(parameter) => write!(main, "{text}{parameter}"),
                None if float => write!(main, "{text}{}", float_literal(f32::from_bits(first))),
                None => write!(main, "{text}{first}u"),
            };
        }

        let (mut source, mut bindings) = (self.buffers.clone(), self.bindings.clone());
        if !slots.is_empty() {
            let (binding, vectors) = (bindings.len(), slots.len().div_ceil(4));
            let _ = writeln!(
                source,
                "@group(0) @binding({binding}) var<uniform> parameters: array<vec4<u32>, {vectors}>;"
            );
            bindings.push(Access::Uniform);
            parameters.iter_mut().for_each(|own| own.resize(4 * vectors, 0));
        }
        (slots.len() <= MAX_PARAMETERS)
            .then(|| (Shader { source: source + &self.prelude + &main, bindings }, parameters))
    }
}

/// The first digit that is not part of a name.
fn number_start(text: &str) -> Option<usize> {
    let starts = |pair: &[u8]| matches!(pair[0], b' ' | b'(' | b'[' | b'-') && pair[1].is_ascii_digit();
    text.as_bytes().windows(2).position(starts).map(|before| before + 1)
}
