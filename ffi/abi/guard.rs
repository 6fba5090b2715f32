//! The guard that every export runs under. It stops panics, and reports errors.

use std::any::{Any, type_name};
use std::panic::{AssertUnwindSafe, catch_unwind};

use webnn_core::{Error, ErrorKind, Result};

use super::{CEnum, Flags, Unchecked, WNNBool, WNNStringView};
use crate::error::{log_to_stderr, set_last_error};

/// What an export returns to C, and the Rust value that it stands for on success.
pub trait Outcome {
    type Value;

    fn success(value: Self::Value) -> Self;
    fn failure(error: &Error) -> Self;
}

/// Runs the body of an export that has no object to report to.
pub fn guard<R: Outcome>(body: impl FnOnce() -> Result<R::Value>) -> R {
    guard_reporting(export_name(&body), log_to_stderr, body)
}

/// Runs the body of an export, and passes any error to `report`. `export` gives the name to put before the
/// message, or "" if the messages of `body` already have it.
pub fn guard_reporting<R: Outcome>(
    export: impl FnOnce() -> &'static str,
    report: impl FnOnce(&Error),
    body: impl FnOnce() -> Result<R::Value>,
) -> R {
    let error = match catch(body) {
        Ok(value) => return R::success(value),
        Err(error) => match export() {
            "" => error,
            export => Error::new(error.kind(), format!("{export}: {error}")),
        },
    };
    // The last error is set second, since a callback that hears of this one may cause another.
    let _ = catch(|| {
        // A caller that asked not to wait expects this answer, and its log should not fill with it.
        if error.kind() != ErrorKind::Busy {
            report(&error);
        }
        Ok(())
    });
    set_last_error(&error);
    R::failure(&error)
}

/// Turns a panic into an error.
pub fn catch<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| Err(panic_error(&*panic)))
}

fn panic_error(panic: &(dyn Any + Send)) -> Error {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
    Error::new(ErrorKind::Unknown, format!("internal error: {}", text.unwrap_or("a panic with no message")))
}

/// The name of the export in which a closure is written. It is read from the path of the closure's type,
/// which spares every export from spelling it twice.
pub fn export_name<F>(_closure: &F) -> impl FnOnce() -> &'static str + use<F> {
    || {
        let mut words = type_name::<F>().split(|letter: char| !letter.is_alphanumeric());
        words.find(|word| word.starts_with("wnn")).unwrap_or("libwebnn")
    }
}

/// Implements [`Outcome`] for results that are zero after an error.
macro_rules! zero_on_failure {
    ($([$($generics:tt)*] $result:ty, $value:ty;)*) => {$(
        impl<$($generics)*> Outcome for $result {
            type Value = $value;

            fn success(value: $value) -> Self {
                value.into()
            }

            fn failure(_: &Error) -> Self {
                Self::default()
            }
        }
    )*};
}

zero_on_failure! {
    [] (), ();
    [] u32, u32;
    [] u64, u64;
    [] usize, usize;
    [] f64, f64;
    [] WNNBool, bool;
    [] WNNStringView, Self;
    [T] Option<T>, Self;
    [E: CEnum] Unchecked<E>, Self;
    [F] Flags<F>, Self;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::{WNNStatus, take_last_error};

    #[test]
    fn a_panic_becomes_an_error_with_its_message_and_the_name_of_the_export() {
        fn wnnExample(count: usize) -> WNNStatus {
            guard(|| -> Result<_> { panic!("{count} is too many") })
        }
        assert_eq!(wnnExample(3), WNNStatus::UnknownError);
        let expected = Error::new(ErrorKind::Unknown, "wnnExample: internal error: 3 is too many");
        assert_eq!(take_last_error(), Some(expected));
    }
}
