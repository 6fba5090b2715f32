//! Pieces of WGSL that keep their parameters apart from their text.

use std::fmt;
use std::rc::Rc;

use smallvec::SmallVec;

use crate::kernel::template::Parameter;

/// An expression or a statement. It is not `Display`, since formatting it would lose its parameters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    /// Kept behind a pointer, since generators recurse with many expressions on the caller's stack.
    written: Rc<Written>,
    /// The depth of the innermost block that defines a name in it.
    pub level: usize,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Written {
    /// The WGSL text, with a gap for each of `parameters`.
    text: String,
    parameters: SmallVec<[Parameter; 1]>,
}

impl Expr {
    /// A name that the whole shader sees, or a literal that is the same in all kernels of one shader.
    pub fn global(text: impl fmt::Display) -> Self {
        Self::name(text, 0)
    }

    pub(super) fn name(text: impl fmt::Display, level: usize) -> Self {
        Self { level, ..Self::compose(text.to_string(), &[]) }
    }

    /// Use [`wgsl`] instead. `text` holds the text of each of `operands` once, in order.
    pub fn compose(text: String, operands: &[&dyn Fragment]) -> Self {
        let parameters = operands.iter().flat_map(|operand| operand.parameters()).collect();
        Self {
            written: Rc::new(Written { text, parameters }),
            level: operands.iter().map(|operand| operand.level()).max().unwrap_or(0),
        }
    }

    /// `items` with `separator` between them.
    pub fn join(items: &[Self], separator: &str) -> Self {
        let texts: Vec<&str> = items.iter().map(|item| item.text()).collect();
        let operands: Vec<&dyn Fragment> = items.iter().map(|item| item as _).collect();
        Self::compose(texts.join(separator), &operands)
    }
}

/// What [`wgsl`] takes as a positional argument. A `u32` or an `f32` becomes a [`Parameter`].
pub trait Fragment {
    fn text(&self) -> &str;
    fn parameters(&self) -> SmallVec<[Parameter; 1]>;
    fn level(&self) -> usize;

    /// This is a method so that the macro accepts both a value and a reference.
    fn as_operand(&self) -> &dyn Fragment
    where
        Self: Sized,
    {
        self
    }
}

impl Fragment for Expr {
    fn text(&self) -> &str {
        &self.written.text
    }

    fn parameters(&self) -> SmallVec<[Parameter; 1]> {
        self.written.parameters.clone()
    }

    fn level(&self) -> usize {
        self.level
    }
}

impl<T: Into<Parameter> + Copy> Fragment for T {
    fn text(&self) -> &str {
        (*self).into().gap()
    }

    fn parameters(&self) -> SmallVec<[Parameter; 1]> {
        [(*self).into()].into()
    }

    fn level(&self) -> usize {
        0
    }
}

/// Formats an [`Expr`]. Positional arguments are [`Fragment`]s, which are evaluated twice; captured ones are
/// plain text.
macro_rules! wgsl {
    ($format:literal $(, $operand:expr)* $(,)?) => {{
        #[allow(unused_imports, reason = "there may be no operand")]
        use $crate::kernel::wgsl::Fragment;
        let text = format!($format $(, ($operand).text())*);
        $crate::kernel::wgsl::Expr::compose(text, &[$(($operand).as_operand()),*])
    }};
}
pub(crate) use wgsl;

/// Names a pure expression, which is formatted as by [`wgsl`].
macro_rules! emit {
    ($code:expr, $($format:tt)+) => {{
        let expression = $crate::kernel::wgsl::wgsl!($($format)+);
        $code.bind(expression)
    }};
}
pub(crate) use emit;
