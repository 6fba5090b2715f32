//! The stream of bytes between a client and its server.

use std::ffi::c_void;
use std::io;
use std::time::Duration;

use parking_lot::Mutex;
use webnn_core::{Result, Transport};

use crate::abi::{Chain, In, Userdata, null_error};
use crate::future::{Loan, WNNReleaseCallbackInfo};

/// What a transport's callback returns once the stream is closed.
pub const WNN_WIRE_CLOSED: usize = usize::MAX;

/// Sends up to `size` bytes, and waits at most `timeoutNS` for room. Returns how many it has sent, which is 0 if the time
/// ran out, or @ref WNN_WIRE_CLOSED.
pub type WNNWireSendCallback = Option<
    extern "C" fn(
        data: *const c_void,
        size: usize,
        timeout_ns: u64,
        userdata1: Userdata,
        userdata2: Userdata,
    ) -> usize,
>;

/// Receives up to `size` bytes, and waits at most `timeoutNS` for the first. Returns how many it has received, which is 0
/// if the time ran out, or @ref WNN_WIRE_CLOSED if none are left and the other end is gone.
pub type WNNWireReceiveCallback = Option<
    extern "C" fn(
        data: *mut c_void,
        size: usize,
        timeout_ns: u64,
        userdata1: Userdata,
        userdata2: Userdata,
    ) -> usize,
>;

/// One end of a reliable, ordered stream of bytes in both directions, such as a socket or a pair of pipes.
///
/// The callbacks run on any thread, and must not call the library. A `send` may overlap a `receive`, but never another
/// `send`. Their timeouts are at most 20 ms, and often 0.
#[repr(C)]
pub struct WNNWireTransport {
    next_in_chain: Chain,
    send: WNNWireSendCallback,
    receive: WNNWireReceiveCallback,
    userdata1: Userdata,
    userdata2: Userdata,
    /// Runs after the last call of `send` or `receive`, even if the creation of the context or server fails.
    /// Close the stream in it, so that the other end notices.
    release_callback_info: WNNReleaseCallbackInfo,
}

pub struct TransportCallbacks {
    send: extern "C" fn(*const c_void, usize, u64, Userdata, Userdata) -> usize,
    receive: extern "C" fn(*mut c_void, usize, u64, Userdata, Userdata) -> usize,
    userdata: [Userdata; 2],
    _loan: Mutex<Loan>,
}

impl TransportCallbacks {
    /// Call it before anything else can fail, so that the release callback runs in any case.
    pub fn new(transport: &In<WNNWireTransport>) -> Result<Self> {
        let transport = transport.get("transport")?;
        let loan = Loan::new(&transport.release_callback_info);
        transport.next_in_chain.expect_empty("WNNWireTransport")?;
        transport.release_callback_info.get("releaseCallbackInfo")?;
        Ok(Self {
            send: transport.send.ok_or_else(|| null_error("send"))?,
            receive: transport.receive.ok_or_else(|| null_error("receive"))?,
            userdata: [transport.userdata1, transport.userdata2],
            _loan: loan.into(),
        })
    }
}

fn count(result: usize) -> io::Result<usize> {
    match result {
        WNN_WIRE_CLOSED => Ok(0),
        0 => Err(io::ErrorKind::TimedOut.into()),
        count => Ok(count),
    }
}

impl Transport for TransportCallbacks {
    fn send(&self, bytes: &[u8], timeout: Duration) -> io::Result<usize> {
        let [first, second] = self.userdata;
        count((self.send)(bytes.as_ptr().cast(), bytes.len(), timeout.as_nanos() as u64, first, second))
    }

    fn receive(&self, bytes: &mut [u8], timeout: Duration) -> io::Result<usize> {
        let [first, second] = self.userdata;
        count((self.receive)(
            bytes.as_mut_ptr().cast(),
            bytes.len(),
            timeout.as_nanos() as u64,
            first,
            second,
        ))
    }
}
