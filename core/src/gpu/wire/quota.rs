//! Counts what a client holds against its limits.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::refuse;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Cost {
    pub bytes: u64,
    pub objects: u64,
}

pub(crate) struct Quota {
    pub limit: Cost,
    used: Mutex<Cost>,
}

/// Counts until it is dropped.
pub(crate) struct Charge {
    quota: Arc<Quota>,
    cost: Cost,
}

impl Quota {
    pub fn new(limit: Cost) -> Arc<Self> {
        Arc::new(Self { limit, used: Mutex::default() })
    }

    pub fn used(&self) -> Cost {
        *self.used.lock()
    }

    pub fn charge(self: &Arc<Self>, cost: Cost) -> Result<Charge> {
        let (limit, mut used) = (self.limit, self.used.lock());
        if cost.bytes > limit.bytes - used.bytes {
            let (limit, used) = (limit.bytes, used.bytes);
            refuse!(OutOfMemory, "the server allows the client {limit} bytes, of which it holds {used}");
        }
        if cost.objects > limit.objects - used.objects {
            let (limit, used) = (limit.objects, used.objects);
            refuse!(OutOfMemory, "the server allows the client {limit} objects, of which it holds {used}");
        }
        used.bytes += cost.bytes;
        used.objects += cost.objects;
        Ok(Charge { quota: self.clone(), cost })
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        let mut used = self.quota.used.lock();
        used.bytes -= self.cost.bytes;
        used.objects -= self.cost.objects;
    }
}
