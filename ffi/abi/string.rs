//! Strings.

use std::ffi::{CStr, c_char};

use webnn_core::Result;

use super::{bytes, type_error};

/// The length of a @ref WNNStringView that ends at a null character.
pub const WNN_STRLEN: usize = usize::MAX;

/// UTF-8 text. `{NULL, WNN_STRLEN}` and any view of length 0 are the empty string.
///
/// A view from the library has an explicit length and may have no terminator: print it with `%.*s`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WNNStringView {
    data: *const c_char,
    /// In bytes.
    #[cfg_attr(codegen, default(WNN_STRLEN))]
    length: usize,
}

impl WNNStringView {
    /// A view for C, whose lifetime the header states. Rust must not read it back.
    pub(crate) fn new(text: &str) -> Self {
        Self { data: if text.is_empty() { c"".as_ptr() } else { text.as_ptr().cast() }, length: text.len() }
    }

    pub fn get(&self, name: &str) -> Result<&str> {
        let text = match (self.data.is_null(), self.length) {
            (true, WNN_STRLEN) => &[],
            // SAFETY: with this length the caller gave a terminated string.
            (false, WNN_STRLEN) => unsafe { CStr::from_ptr(self.data) }.to_bytes(),
            // SAFETY: the caller gave that many bytes.
            (_, length) => unsafe { bytes(self.data.cast(), length) }
                .map_err(|error| type_error(format!("{name}: {error}")))?,
        };
        str::from_utf8(text)
            .map_err(|error| type_error(format!("{name} is not UTF-8 at byte {}", error.valid_up_to())))
    }
}

impl Default for WNNStringView {
    fn default() -> Self {
        Self::new("")
    }
}
