//! Passes across a process boundary. A client's context needs no driver: its commands go through a stream of bytes to a
//! server, which runs them on a context of the host's and trusts nothing that it receives.

pub mod transport;

pub mod client;
pub mod server;
