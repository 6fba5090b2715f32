//! Decides which queue may use a resource, by following chains of signals and waits.
//!
//! No history of signals is kept. Instead, each transfer in transit stores one number for every queue that is
//! ordered after it: the last value that this queue had signalled before then. A wait for any higher value of
//! that queue is therefore ordered after the transfer too. The transfer arrives once its receiving queue is
//! ordered after it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

use crate::Result;
use crate::error::refuse;
use crate::resource::Resource;

/// What one submit does besides its commands. It waits first and signals last.
#[derive(Default)]
pub(super) struct Order<'a> {
    pub queue: usize,
    pub waits: Vec<(usize, u64)>,
    /// Each resource with its receiver.
    pub transfers: Vec<(&'a Arc<Resource>, usize)>,
    pub signal: Option<u64>,
}

struct Transit {
    /// Keeps the address, which is the key, from being reused.
    resource: Weak<Resource>,
    from: usize,
    to: usize,
    /// For each queue that is ordered after the transfer, the last value that it signalled before then.
    reached: Vec<Option<u64>>,
}

impl Transit {
    fn is_carried_by(&self, waits: &[(usize, u64)]) -> bool {
        waits.iter().any(|&(queue, value)| self.reached[queue].is_some_and(|before| value > before))
    }
}

pub(super) struct Ownership {
    signaled: Vec<u64>,
    transits: FxHashMap<usize, Transit>,
}

fn address(resource: &Arc<Resource>) -> usize {
    Arc::as_ptr(resource).addr()
}

impl Ownership {
    pub fn new(queue_count: usize) -> Self {
        Self { signaled: vec![0; queue_count], transits: FxHashMap::default() }
    }

    /// Checks the transfers and the signal of a submit, whose waits are for values that have been signalled.
    pub fn check(&self, order: &Order<'_>) -> Result<()> {
        let (queue, last) = (order.queue, self.signaled[order.queue]);
        if let Some(value) = order.signal.filter(|&value| value <= last) {
            refuse!(
                InvalidState,
                "queue {queue} has signalled {last}, so {value} does not rise: signal a higher value"
            );
        }
        let mut receivers = FxHashMap::default();
        for &(resource, to) in &order.transfers {
            let name = resource.name();
            self.check_owner(order, resource, "transfer")?;
            if to == queue {
                refuse!(
                    Type,
                    "{name} is transferred to queue {to}, which already owns it: leave the transfer out"
                );
            }
            if resource.tickets.load(Relaxed) > 0 {
                refuse!(
                    InvalidState,
                    "{name} is used by the caller's encoder: retire its ticket before the transfer"
                );
            }
            if receivers.insert(address(resource), to).is_some() {
                refuse!(Type, "{name} is transferred twice in one submit: list it once");
            }
        }
        Ok(())
    }

    pub fn check_uses<'a>(
        &self,
        order: &Order<'_>,
        mut resources: impl Iterator<Item = &'a Arc<Resource>>,
    ) -> Result<()> {
        resources.try_for_each(|resource| self.check_owner(order, resource, "use"))
    }

    /// Checks that the queue of a submit owns `resource` once the submit's waits have passed.
    fn check_owner(&self, order: &Order<'_>, resource: &Arc<Resource>, verb: &str) -> Result<()> {
        let (name, queue, owner) = (resource.name(), order.queue, resource.queue.load(Relaxed));
        if owner != queue {
            refuse!(
                InvalidState,
                "queue {queue} cannot {verb} {name}, which belongs to queue {owner}: have queue {owner} \
                 transfer it and signal, then wait for that value"
            );
        }
        match self.transits.get(&address(resource)) {
            Some(transit) if !transit.is_carried_by(&order.waits) => {
                refuse!(InvalidState, "queue {queue} cannot {verb} {name} yet: {}", self.advice(transit));
            }
            _ => Ok(()),
        }
    }

    /// The queue on which the host's reads and writes of `resource` take place.
    pub fn owner(&self, resource: &Arc<Resource>) -> Result<usize> {
        if let Some(transit) = self.transits.get(&address(resource)) {
            refuse!(InvalidState, "{} cannot be read or written: {}", resource.name(), self.advice(transit));
        }
        Ok(resource.queue.load(Relaxed))
    }

    fn advice(&self, transit: &Transit) -> String {
        let Transit { from, to, .. } = *transit;
        let before = transit.reached[from].unwrap_or_default();
        let signal = match self.signaled[from] > before {
            true => String::new(),
            false => format!(", which queue {from} has yet to signal"),
        };
        format!(
            "it is in transit from queue {from} to queue {to}, and no wait is ordered after the transfer: \
             make queue {to} wait for a value of queue {from} above {before}{signal}"
        )
    }

    /// Applies a submit that passed [`Self::check`] and that the device has taken.
    pub fn commit(&mut self, order: &Order<'_>) {
        let (queue, before) = (order.queue, self.signaled[order.queue]);
        if !order.waits.is_empty() || self.transits.len() == self.transits.capacity() {
            self.transits.retain(|_, transit| {
                if transit.is_carried_by(&order.waits) {
                    transit.reached[queue].get_or_insert(before);
                }
                transit.reached[transit.to].is_none() && transit.resource.strong_count() > 0
            });
        }
        for &(resource, to) in &order.transfers {
            let mut reached = vec![None; self.signaled.len()];
            reached[queue] = Some(before);
            resource.queue.store(to, Relaxed);
            self.transits.insert(
                address(resource),
                Transit { resource: Arc::downgrade(resource), from: queue, to, reached },
            );
        }
        self.signaled[queue] = order.signal.unwrap_or(before);
    }
}
