//! Passes across a process boundary. A client's context needs no driver: its commands go through a stream of
//! bytes to a server, which runs them on the host's context and trusts nothing that it receives.

pub mod transport;

pub mod client;
pub mod server;
