//! What the host has lent to one client.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use super::LoanAccess;
use crate::error::refuse;
use crate::gpu::wire::protocol::{BufferTerms, Format, MAX_LABEL_BYTES, TextureTerms, shortened};
use crate::resource::{Buffer, Resource, Store, Texture};
use crate::{Error, ErrorKind, Result};

pub(super) struct Loan {
    name: String,
    pub item: Item,
    is_revoked: AtomicBool,
}

pub(super) enum Item {
    Buffer { buffer: Buffer, offset: u64, terms: BufferTerms },
    Texture { texture: Texture, terms: TextureTerms },
}

impl Item {
    fn resource(&self) -> &Arc<Resource> {
        match self {
            Self::Buffer { buffer, .. } => &buffer.resource,
            Self::Texture { texture, .. } => &texture.resource,
        }
    }

    /// Whether two loans share memory. The client assumes that they never do, and orders and checks its
    /// commands accordingly.
    fn overlaps(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.resource(), other.resource());
        match (self, other) {
            (Self::Buffer { offset: a, terms: first, .. }, Self::Buffer { offset: b, terms: second, .. }) => {
                ours.memory_key() == theirs.memory_key() && *a < b + second.size && *b < a + first.size
            }
            (Self::Texture { .. }, Self::Texture { .. }) => {
                let identity = ours.identity.get();
                Arc::ptr_eq(ours, theirs) || identity.is_some() && identity == theirs.identity.get()
            }
            _ => false,
        }
    }
}

impl Loan {
    /// The host's resource, if the client may still use it.
    pub fn resource(&self) -> Result<&Arc<Resource>> {
        let resource = self.item.resource();
        if self.is_revoked.load(Ordering::Acquire) || resource.is_destroyed() {
            refuse!(InvalidState, "the host has taken back the loan {:?}", self.name);
        }
        Ok(resource)
    }

    pub fn check_writable(&self) -> Result<()> {
        let (Item::Buffer { terms: BufferTerms { is_read_only, .. }, .. }
        | Item::Texture { terms: TextureTerms { is_read_only, .. }, .. }) = self.item;
        if is_read_only {
            refuse!(Type, "the loan {:?} is read-only", self.name);
        }
        Ok(())
    }
}

#[derive(Default)]
pub(super) struct Loans(Mutex<LoanTable>);

#[derive(Default)]
struct LoanTable {
    by_name: BTreeMap<String, Arc<Loan>>,
    count: u64,
    is_closed: bool,
}

impl Loans {
    pub fn lend_buffer(
        &self,
        store: &Store,
        name: &str,
        buffer: &Buffer,
        bytes: Range<u64>,
        access: LoanAccess,
    ) -> Result<()> {
        buffer.resource.check(store)?;
        if buffer.is_constant() {
            refuse!(Type, "{} holds a constant tensor, which cannot be lent", buffer.resource.name());
        }
        let (offset, size) = (bytes.start, bytes.end.saturating_sub(bytes.start));
        let alignment = store.target().offset_alignment;
        buffer.check_range(offset, size)?;
        if !offset.is_multiple_of(alignment.into()) || size == 0 || !size.is_multiple_of(4) {
            refuse!(
                Type,
                "a loan of {size} bytes at offset {offset}: the offset must be a multiple of {alignment}, and the size \
                 a positive multiple of 4"
            );
        }
        let is_read_only = access == LoanAccess::ReadOnly;
        self.add(name, access, |number| {
            let copy_source = buffer.check_copies(true, false, "").is_ok();
            let copy_destination = !is_read_only && buffer.check_copies(false, true, "").is_ok();
            let terms = BufferTerms { number, size, is_read_only, copy_source, copy_destination };
            Item::Buffer { buffer: buffer.clone(), offset, terms }
        })
    }

    pub fn lend_texture(
        &self,
        store: &Store,
        name: &str,
        texture: &Texture,
        access: LoanAccess,
    ) -> Result<()> {
        texture.resource.check(store)?;
        let (info, is_read_only) = (texture.info(), access == LoanAccess::ReadOnly);
        if is_read_only && !info.sampled {
            refuse!(
                Type,
                "{} needs the usage of a sampled texture to be lent read-only",
                texture.resource.name()
            );
        }
        let terms = TextureTerms {
            size: info.size,
            format: texture.format().map(Format),
            is_read_only,
            sampled: info.sampled,
            copy_destination: !is_read_only && info.copy_destination,
            storage: !is_read_only && texture.takes_stores,
        };
        self.add(name, access, |_| Item::Texture { texture: texture.clone(), terms })
    }

    fn add(&self, name: &str, access: LoanAccess, make: impl FnOnce(u64) -> Item) -> Result<()> {
        if name.is_empty() || name.len() > MAX_LABEL_BYTES {
            refuse!(
                Type,
                "the name of a loan has from 1 to {MAX_LABEL_BYTES} bytes, but this has {}",
                name.len()
            );
        }
        let mut table = self.0.lock();
        if table.is_closed {
            refuse!(InvalidState, "the client has ended");
        }
        if table.by_name.contains_key(name) {
            refuse!(InvalidState, "there is a loan {name:?} already: revoke it first");
        }
        let item = make(table.count);
        if access == LoanAccess::Writable {
            // The host may itself be the client of a server.
            item.resource().check_writable()?;
        }
        if let Some(other) = table.by_name.values().find(|other| other.item.overlaps(&item)) {
            refuse!(Type, "the loan {name:?} would overlap the loan {:?}", other.name);
        }
        table.count += 1;
        table
            .by_name
            .insert(name.into(), Arc::new(Loan { name: name.into(), item, is_revoked: false.into() }));
        Ok(())
    }

    pub fn find(&self, name: &str) -> Result<Arc<Loan>> {
        let Some(loan) = self.0.lock().by_name.get(name).cloned() else { return Err(missing(name)) };
        loan.resource()?;
        Ok(loan)
    }

    pub fn revoke(&self, name: &str) -> Result<()> {
        let mut table = self.0.lock();
        let (loan, is_closed) = (table.by_name.remove(name), table.is_closed);
        drop(table);
        match loan {
            Some(loan) => loan.is_revoked.store(true, Ordering::Release),
            None if is_closed => {}
            None => return Err(missing(name)),
        }
        Ok(())
    }

    /// Drops every loan, and refuses new ones from now on.
    pub fn close(&self) {
        let closed = LoanTable { is_closed: true, ..LoanTable::default() };
        // Dropping a loan may call the host, so the loans are dropped after the lock is released.
        let _loans = std::mem::replace(&mut *self.0.lock(), closed);
    }
}

fn missing(name: &str) -> Error {
    let name = shortened(name, MAX_LABEL_BYTES);
    Error::new(ErrorKind::Type, format_args!("the host has lent nothing by the name {name:?}"))
}
