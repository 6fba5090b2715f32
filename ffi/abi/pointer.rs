//! Pointers to the caller's memory.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::{ptr, slice};

use webnn_core::{Error, Result};

use super::{Nullable, null_error, type_error};

/// No call has a use for a longer array, and copying one could exhaust memory.
const MAX_ARRAY_LENGTH: usize = 1 << 24;

/// A pointer that must not be null. One that may be is an `Option<&T>`.
#[repr(transparent)]
pub struct In<'a, T>(Option<&'a T>);

impl<'a, T> In<'a, T> {
    pub fn get(&self, name: &str) -> Result<&'a T> {
        self.0.ok_or_else(|| null_error(name))
    }
}

/// A pointer for a result, which must not be null.
#[repr(transparent)]
pub struct Out<'a, T>(*mut T, PhantomData<&'a mut T>);

impl<'a, T> Out<'a, T> {
    /// Stores `value` without reading what is there, which may be uninitialised.
    pub fn write(self, name: &str, value: T) -> Result<()> {
        if self.0.is_null() {
            return Err(null_error(name));
        }
        // SAFETY: the caller gave a writable `T`.
        unsafe { self.0.write(value) };
        Ok(())
    }

    /// For a struct with a chain, which the caller has to initialise.
    pub fn get(self, name: &str) -> Result<&'a mut T> {
        // SAFETY: the caller gave a writable `T`, and the types of the header are valid for any bits.
        unsafe { self.0.as_mut() }.ok_or_else(|| null_error(name))
    }
}

impl<T> Nullable<Out<'_, T>> {
    /// Stores `value` if the caller wants it.
    pub fn write(self, value: T) {
        let _ = self.0.write("", value);
    }
}

/// A count and a pointer, which are two fields in C.
#[repr(C)]
pub struct Array<T> {
    count: usize,
    items: *const T,
}

impl<T> Array<T> {
    /// Joins two parameters.
    ///
    /// # Safety
    /// `items` is null or points to `count` items, for as long as the array is used.
    pub unsafe fn from_raw(count: usize, items: *const T) -> Self {
        Self { count, items }
    }

    /// `None` if the pointer is null.
    pub fn optional(&self, name: &str) -> Result<Option<&[T]>> {
        let count = self.count;
        if self.items.is_null() && count == 0 {
            Ok(None)
        } else if self.items.is_null() {
            Err(type_error(format!("{name} is NULL, but its count is {count}")))
        } else if count > MAX_ARRAY_LENGTH {
            Err(type_error(format!("{name} has {count} elements, above the limit of {MAX_ARRAY_LENGTH}")))
        } else if count == 0 {
            Ok(Some(&[]))
        } else if !self.items.is_aligned() {
            Err(type_error(format!("{name} is not aligned to {} bytes", align_of::<T>())))
        } else {
            // SAFETY: the caller gave `count` items, and the pointer and the size are checked.
            Ok(Some(unsafe { slice::from_raw_parts(self.items, count) }))
        }
    }

    pub fn get(&self, name: &str) -> Result<&[T]> {
        Ok(self.optional(name)?.unwrap_or_default())
    }

    /// Converts each item. An error says which one is wrong.
    pub fn convert<'a, U>(&'a self, name: &str, convert: impl Fn(&'a T) -> Result<U>) -> Result<Vec<U>> {
        let items = self.get(name)?.iter().enumerate();
        let at = |index, error: Error| Error::new(error.kind(), format!("{name}[{index}]: {error}"));
        items.map(|(index, item)| convert(item).map_err(|error| at(index, error))).collect()
    }
}

/// An opaque pointer that is only passed back to the caller.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Userdata(*mut c_void);

// SAFETY: the library never reads through it, and the header says on which threads callbacks run.
unsafe impl Send for Userdata {}
// SAFETY: as for `Send`.
unsafe impl Sync for Userdata {}

/// # Safety
/// `data` is null or points to `size` bytes that nobody writes during `'a`.
pub unsafe fn bytes<'a>(data: *const c_void, size: usize) -> Result<&'a [u8]> {
    // SAFETY: by the contract of this function and the checks of `byte_range`.
    Ok(unsafe { &*byte_range(data.cast_mut(), size)? })
}

/// # Safety
/// `data` is null or points to `size` bytes that nobody else uses during `'a`.
pub unsafe fn bytes_mut<'a>(data: *mut c_void, size: usize) -> Result<&'a mut [u8]> {
    // SAFETY: by the contract of this function and the checks of `byte_range`.
    Ok(unsafe { &mut *byte_range(data, size)? })
}

fn byte_range(data: *mut c_void, size: usize) -> Result<*mut [u8]> {
    if size == 0 {
        Ok(ptr::slice_from_raw_parts_mut(ptr::dangling_mut(), 0))
    } else if data.is_null() {
        Err(type_error(format!("data is NULL, but its size is {size}")))
    } else if size > isize::MAX as usize || data.addr().checked_add(size).is_none() {
        Err(type_error(format!("a size of {size} bytes is more than memory can hold")))
    } else {
        Ok(ptr::slice_from_raw_parts_mut(data.cast(), size))
    }
}
