//! Tickets: what is kept alive for the caller's encoder or command buffer.

use parking_lot::Mutex;
use webnn_core::{Context, Error, ErrorKind, HostEncoder, Queue, Result, Ticket};

use crate::abi::{Array, Handle, Unchecked};
use crate::context::{Child, Named};
use crate::encoder::WNNCommandBuffer;
use crate::error::WNNStatus;

/// Keeps alive the resources that were recorded into the caller's encoder or command buffer, until
/// wnnTicketRetire(). Releasing a ticket without retiring it counts as @ref WNNTicketOutcome_Submitted.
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
    /// What became of the caller's encoder or command buffer.
    pub enum WNNTicketOutcome {
        /// It has been submitted, and will not be submitted again. The library submits a marker after it, and
        /// releases the resources once the device reaches that marker.
        Submitted = 1,
        /// It will never be submitted. Executions that had steps recorded into it start over.
        Abandoned = 2,
        /// The caller has seen the device finish it, as by a fence, and will not submit it again. The
        /// resources are released at once, and no queue is used.
        Completed = 3,
    }
}

/// Tells the library what became of the recorded commands. A ticket can be retired only once.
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
