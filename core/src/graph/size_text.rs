//! Sizes as text, which is how C and the languages that bind it give and get them.

use super::invalid::Checked;
use super::{Dimension, Invalid, Size};

const MAX_DEPTH: u32 = 32;

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Quotes a name that is not an identifier in backticks, and doubles any backticks inside it.
pub(super) fn quoted(name: &str) -> String {
    let is_word =
        name.chars().all(is_word_character) && !name.starts_with(|first: char| first.is_ascii_digit());
    if is_word { name.into() } else { format!("`{}`", name.replace('`', "``")) }
}

pub(super) fn parse(text: &str, dimensions: &[Dimension]) -> Checked<Size> {
    let mut parser = Parser { rest: text, dimensions, depth: 0 };
    let size =
        parser.sum().and_then(|size| parser.rest.trim().is_empty().then_some(size).ok_or(parser.stuck()));
    size.map_err(|cause| Invalid::SizeText { text: text.into(), cause })
}

type Arithmetic = fn(Size, Size) -> Size;

struct Parser<'a> {
    rest: &'a str,
    dimensions: &'a [Dimension],
    depth: u32,
}

impl Parser<'_> {
    fn take(&mut self, symbol: &str) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, symbol: &str) -> Result<(), String> {
        if self.take(symbol) { Ok(()) } else { Err(self.stuck()) }
    }

    fn stuck(&self) -> String {
        match self.rest.trim() {
            "" => "it ends too early".into(),
            rest => format!("{rest:?} is out of place"),
        }
    }

    /// A chain of what `operand` reads, joined by two operators of equal precedence.
    fn chain(
        &mut self,
        operand: fn(&mut Self) -> Result<Size, String>,
        operators: [(&str, Arithmetic); 2],
    ) -> Result<Size, String> {
        let mut size = operand(self)?;
        while let Some((_, apply)) = operators.iter().find(|(symbol, _)| self.take(symbol)) {
            size = Some(apply(size, operand(self)?)).filter(Size::is_manageable).ok_or("it is too long")?;
        }
        Ok(size)
    }

    fn sum(&mut self) -> Result<Size, String> {
        self.chain(Self::product, [("+", |a, b| a + b), ("-", |a, b| a - b)])
    }

    fn product(&mut self) -> Result<Size, String> {
        self.chain(Self::factor, [("*", |a, b| a * b), ("/", |a, b| a.divided(b))])
    }

    fn factor(&mut self) -> Result<Size, String> {
        self.depth += 1;
        let size = if self.depth > MAX_DEPTH {
            return Err("it is nested too deeply".into());
        } else if self.take("-") {
            self.factor()? * -1
        } else if self.take("(") {
            let inner = self.sum()?;
            self.expect(")").map(|()| inner)?
        } else if let Some(function) = ["min(", "max("].into_iter().find(|function| self.take(function)) {
            let (a, (), b, ()) = (self.sum()?, self.expect(",")?, self.sum()?, self.expect(")")?);
            if function == "min(" { a.least(b) } else { a.greatest(b) }
        } else {
            self.name_or_number()?
        };
        self.depth -= 1;
        Ok(size)
    }

    fn name_or_number(&mut self) -> Result<Size, String> {
        let mut pieces = Vec::new();
        while self.take("`") {
            let (piece, rest) = self.rest.split_once('`').ok_or("a backtick is not closed")?;
            pieces.push(piece);
            self.rest = rest;
        }
        if pieces.is_empty() {
            let text = self.rest.trim_start();
            let (word, rest) =
                text.split_at(text.find(|next| !is_word_character(next)).unwrap_or(text.len()));
            if word.is_empty() {
                return Err(self.stuck());
            }
            self.rest = rest;
            if let Ok(number) = word.parse::<i64>() {
                return Ok(number.into());
            }
            pieces.push(word);
        }
        let name = pieces.join("`");
        let dimension = self.dimensions.iter().find(|dimension| *dimension.name == name);
        dimension.cloned().map(Size::from).ok_or_else(|| format!("no input has a dimension {name:?}"))
    }
}
