//! The server of the wire, and what the host lends through it.

use std::time::Duration;

use webnn_core::{LoanAccess, Result, WireServer, WireServerSettings};

use super::transport::{TransportCallbacks, WNNWireTransport};
use crate::abi::{Chain, Handle, In, Out, Unchecked, WNNStringView};
use crate::buffer::WNNBuffer;
use crate::context::{Child, Named, WNNContext};
use crate::error::WNNStatus;
use crate::texture::WNNTexture;

/// The size of a loan that reaches to the end of its buffer.
pub const WNN_WHOLE_SIZE: u64 = u64::MAX;

/// Runs the commands of one client on a context, which can have any number of servers. Releasing the last reference
/// destroys it.
pub type WNNWireServer = Handle<Child<WireServer>>;

impl Named for WireServer {
    const NAME: &str = "server";
}

c_enum! {
    /// What a client may do with a loan. It can always read it.
    #[converts_to(LoanAccess)]
    pub enum WNNLoanAccess {
        ReadOnly = 1,
        Writable = 2,
    }
}

/// Where a client's work runs, and how much it may hold. A call of the client that would exceed the limit on
/// memory or objects fails with @ref WNNStatus_OutOfMemory.
#[repr(C)]
pub struct WNNWireServerOptions {
    next_in_chain: Chain,
    /// Names the client in errors.
    label: WNNStringView,
    /// The queue that runs all of the client's queues. It must own a lent buffer or texture whenever the
    /// client uses it.
    queue_index: u32,
    /// With this many of the client's submits unfinished, the server reads no further request.
    #[cfg_attr(codegen, default(16))]
    max_submits_in_flight: u32,
    /// The bytes of the client's buffers, weights and scratch memory. Loans do not count.
    #[cfg_attr(codegen, default(2147483648))]
    max_memory_size: u64,
    /// Buffers, bind groups, query sets and loans count as one each, and a pipeline as one for each KiB of its shader.
    #[cfg_attr(codegen, default(32768))]
    max_object_count: u64,
}

impl WNNWireServerOptions {
    fn convert(&self) -> Result<WireServerSettings> {
        self.next_in_chain.expect_empty("WNNWireServerOptions")?;
        let mut settings = WireServerSettings::default();
        settings.label = self.label.get("label")?.into();
        settings.queue = self.queue_index as usize;
        settings.max_in_flight = self.max_submits_in_flight as usize;
        settings.max_memory_size = self.max_memory_size;
        settings.max_object_count = self.max_object_count;
        Ok(settings)
    }
}

/// Creates the server for the client at the other end of `transport`. Nothing is received until wnnWireServerServe().
///
/// Ownership: the caller releases the result. The server uses the transport until the client ends.
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextCreateWireServer(
    context: WNNContext,
    transport: In<WNNWireTransport>,
    options: Option<&WNNWireServerOptions>,
) -> WNNWireServer {
    let transport = TransportCallbacks::new(&transport);
    context.call(|context| {
        let (transport, settings) = (transport?, options.map(WNNWireServerOptions::convert).transpose()?);
        Ok(Child::new(context, context.create_wire_server(transport, &settings.unwrap_or_default())?))
    })
}

/// Runs the client's requests on this thread, until the client ends or the time runs out. Give it a thread and
/// @ref WNN_TIMEOUT_INFINITE, or call it in each frame: with a timeout of 0 it runs the requests that have arrived, and starts
/// none after 5 ms. One request, such as a large allocation, can take longer. If the context has no threads of its own and
/// no jobs, shaders are compiled here too, which needs a stack of 8 MiB.
///
/// Errors: returned as the status. It is @ref WNNStatus_TimedOut while the client is still connected, and
/// @ref WNNStatus_Success once it has destroyed its context. An error says why the client was ended: it has
/// died, or sent a message that is malformed, oversized or out of turn. Once the client has ended, all that
/// it held is released, and further calls return the same. A call while another thread is serving is refused,
/// and changes nothing.
#[cfg_attr(
    codegen,
    timeline(
        queue,
        "the server's queue, on which the client's submits take place in the order of their arrival"
    )
)]
#[unsafe(no_mangle)]
pub extern "C" fn wnnWireServerServe(server: WNNWireServer, timeout_ns: u64) -> WNNStatus {
    WNNStatus::of_wait(|has_left| {
        server.call(|server| {
            *has_left = server.serve(Duration::from_nanos(timeout_ns))?;
            Ok(())
        })
    })
}

/// The argument of wnnWireServerLendBuffer().
#[repr(C)]
pub struct WNNBufferLoanDescriptor {
    next_in_chain: Chain,
    /// The name by which the client borrows it, of 1 to 256 bytes.
    name: WNNStringView,
    buffer: WNNBuffer,
    /// A multiple of `viewOffsetAlignment` in @ref WNNLimits.
    offset: u64,
    /// A positive multiple of 4, or @ref WNN_WHOLE_SIZE.
    #[cfg_attr(codegen, default(WNN_WHOLE_SIZE))]
    size: u64,
    #[cfg_attr(codegen, default(ReadOnly))]
    access: Unchecked<WNNLoanAccess>,
}

/// Lets the client borrow a range of a buffer, which overlaps no other loan to that client. The client can reach no other
/// byte of the buffer. It may be called while another thread is serving.
///
/// Ownership: the server keeps the buffer until the client ends, or until the loan is revoked and the client has let go of it.
#[unsafe(no_mangle)]
pub extern "C" fn wnnWireServerLendBuffer(
    server: WNNWireServer,
    descriptor: In<WNNBufferLoanDescriptor>,
) -> WNNStatus {
    server.call(|server| {
        let descriptor = descriptor.get("descriptor")?;
        descriptor.next_in_chain.expect_empty("WNNBufferLoanDescriptor")?;
        let (buffer, offset) = (descriptor.buffer.get("buffer")?, descriptor.offset);
        let end = if descriptor.size == WNN_WHOLE_SIZE {
            buffer.size()
        } else {
            offset.saturating_add(descriptor.size)
        };
        server.lend_buffer(
            descriptor.name.get("name")?,
            buffer,
            offset..end,
            descriptor.access.or_default("access")?,
        )
    })
}

/// The argument of wnnWireServerLendTexture().
#[repr(C)]
pub struct WNNTextureLoanDescriptor {
    next_in_chain: Chain,
    /// The name by which the client borrows it, of 1 to 256 bytes.
    name: WNNStringView,
    texture: WNNTexture,
    #[cfg_attr(codegen, default(ReadOnly))]
    access: Unchecked<WNNLoanAccess>,
}

/// Like wnnWireServerLendBuffer(), for a texture that the host has imported. Each of the client's submits
/// that uses the texture expects it in the layout or state that the import names, so import it with the same
/// one before and after.
///
/// Ownership: as for wnnWireServerLendBuffer().
#[unsafe(no_mangle)]
pub extern "C" fn wnnWireServerLendTexture(
    server: WNNWireServer,
    descriptor: In<WNNTextureLoanDescriptor>,
) -> WNNStatus {
    server.call(|server| {
        let descriptor = descriptor.get("descriptor")?;
        descriptor.next_in_chain.expect_empty("WNNTextureLoanDescriptor")?;
        let (name, texture) = (descriptor.name.get("name")?, descriptor.texture.get("texture")?);
        server.lend_texture(name, texture, descriptor.access.or_default("access")?)
    })
}

/// Takes a loan back, and frees its name. A client that uses it in any later request is ended, so tell the client first.
/// Destroying the buffer or the texture has the same effect on the client.
#[unsafe(no_mangle)]
pub extern "C" fn wnnWireServerRevokeLoan(server: WNNWireServer, name: WNNStringView) -> WNNStatus {
    server.call(|server| server.revoke_loan(name.get("name")?))
}

/// What a client holds, as @ref WNNWireServerOptions counts it.
#[repr(C)]
pub struct WNNWireUsage {
    next_in_chain: Chain,
    memory_size: u64,
    object_count: u64,
    submits_in_flight: u32,
}

/// Gives what the client holds now.
#[unsafe(no_mangle)]
pub extern "C" fn wnnWireServerGetUsage(server: WNNWireServer, usage: Out<WNNWireUsage>) -> WNNStatus {
    server.call(|server| {
        let (usage, held) = (usage.get("usage")?, server.usage());
        usage.next_in_chain.expect_empty("WNNWireUsage")?;
        usage.memory_size = held.memory_size;
        usage.object_count = held.object_count;
        usage.submits_in_flight = held.in_flight as u32;
        Ok(())
    })
}

/// The label from the server's options.
#[unsafe(no_mangle)]
pub extern "C" fn wnnWireServerGetLabel(server: WNNWireServer) -> WNNStringView {
    server.call(|server| Ok(WNNStringView::new(server.label())))
}

/// Ends the client, whose context is then lost, and frees what it holds once its work is done. It does not
/// wait. If another thread is in wnnWireServerServe(), that call ends the client, and returns a
/// @ref WNNStatus_InvalidStateError.
///
/// Ownership: unchanged. The handle still has to be released.
#[unsafe(no_mangle)]
pub extern "C" fn wnnWireServerDestroy(server: WNNWireServer) -> WNNStatus {
    server.call(|server| {
        server.destroy();
        Ok(())
    })
}
