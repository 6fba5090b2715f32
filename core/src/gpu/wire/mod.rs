//! The wire: its protocol, and the back end that is its client. The other end is in `crate::server`.
//!
//! The client trusts the server, and the server trusts nothing. Both run the same [`Quota`] and the same [`Parts`] on the
//! same messages, so the client knows what the server will accept without asking.

#![forbid(unsafe_code)]

mod client;
mod encode;
mod link;
mod mirrors;
mod parts;
pub(crate) mod protocol;
mod quota;
mod transport;

pub(crate) use parts::Parts;
pub(crate) use quota::{Charge, Cost, Quota};
pub use transport::Transport;
pub(crate) use transport::{Inbox, Outbox};
