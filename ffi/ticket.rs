//! What is held for an encoder or a command buffer of the caller's.

use parking_lot::Mutex;
use webnn_core::{Context, Error, ErrorKind, HostEncoder, Queue, Result, Ticket};

use crate::abi::{Array, Handle, Unchecked};
use crate::context::{Child, Named};
use crate::encoder::WNNCommandBuffer;
use crate::error::WNNStatus;

/// Holds what was recorded into an encoder or a command buffer of the caller's, until the caller says what became of
/// it. Releasing a ticket that is not retired counts as @ref WNNTicketOutcome_Submitted.
pub type WNNTicket = Handle<Child<Mutex<Option<Ticket>>>>;

impl Named for Mutex<Option<Ticket>> {
    const NAME: &str = "ticket";
}

pub fn record(
    context: &Context,
    queue: &Queue,
    encoder: &HostEncoder,
    passes: &Array<WNNCommandBuffer>,
) -> Result<Child<Mutex<Option<Ticket>>>> {
    let passes = passes.convert("commandBuffers", |pass| Ok(&pass.get("the entry")?.core))?;
    Ok(Child::new(context, Mutex::new(Some(queue.record(encoder, &passes)?))))
}

c_enum! {
    /// What became of an encoder or a command buffer of the caller's.
    pub enum WNNTicketOutcome {
        /// It has been submitted for the last time. The library submits a marker after it, and lets go of the resources
        /// once that is done.
        Submitted = 1,
        /// It never will be. The executions that it advanced start over.
        Abandoned = 2,
        /// The device has finished with it, as the caller's fence shows, and it will not be submitted again. The
        /// resources are let go at once, with no use of a queue.
        Completed = 3,
    }
}

/// Says, once, what became of the recording.
///
/// Ownership: unchanged. The handle still has to be released.
#[cfg_attr(codegen, timeline(queue, "the queue that recorded"))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnTicketRetire(ticket: WNNTicket, outcome: Unchecked<WNNTicketOutcome>) -> WNNStatus {
    ticket.call(|ticket| {
        let outcome = outcome.get("outcome")?;
        let ticket = ticket.core.lock().take();
        let ticket =
            ticket.ok_or_else(|| Error::new(ErrorKind::InvalidState, "the ticket is already retired"))?;
        match outcome {
            WNNTicketOutcome::Submitted => ticket.submitted(),
            WNNTicketOutcome::Abandoned => ticket.abandon(),
            WNNTicketOutcome::Completed => {
                ticket.completed();
                Ok(())
            }
        }
    })
}
