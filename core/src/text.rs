//! Users' names, on their way to a terminal.

use std::fmt::{self, Display, Write};

/// Shows a value with an escape in place of each character that a terminal would obey.
#[derive(Clone, Copy, Debug)]
pub struct Plain<T> {
    value: T,
    keeps_lines: bool,
}

impl<T: Display> Plain<T> {
    /// For a name, which stays on one line.
    pub fn name(value: T) -> Self {
        Self { value, keeps_lines: false }
    }

    /// For a message, which keeps its line breaks.
    pub fn lines(value: T) -> Self {
        Self { value, keeps_lines: true }
    }
}

impl<T: Display> Display for Plain<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.to_string().chars().try_for_each(|character| match character {
            '\n' if self.keeps_lines => f.write_char('\n'),
            // U+FFFE and U+FFFF are not allowed in XML.
            _ if reorders_text(character) || matches!(character, '\u{fffe}' | '\u{ffff}') => {
                write!(f, "{}", character.escape_unicode())
            }
            _ if character.is_control() => write!(f, "{}", character.escape_debug()),
            _ => f.write_char(character),
        })
    }
}

/// Whether the character has Unicode's property `Bidi_Control`.
fn reorders_text(character: char) -> bool {
    matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
