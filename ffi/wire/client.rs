//! The client of the wire, and what it borrows from the host.

use webnn_core::{HostDevice, ImportOptions, Result};

use super::transport::{TransportCallbacks, WNNWireTransport};
use crate::abi::{Chain, In, WNNStringView};
use crate::buffer::WNNBuffer;
use crate::context::{Child, WNNContext, WNNContextOptions, create_context};
use crate::instance::WNNInstance;
use crate::texture::WNNTexture;

/// Creates a context on the device of the @ref WNNWireServer at the other end of `transport`, and waits for its answer.
/// It needs no driver. All of this header works on it, except sharing objects with a native API. The options that choose
/// an adapter have no effect.
///
/// The context is lost when the stream closes, or when the server ends the client. Creating and destroying it wait until
/// the host serves it or closes the stream, so one thread cannot be both ends.
///
/// Ownership: the caller releases the result. The context uses the transport until it is destroyed or its
/// last reference is gone.
/// Errors: reported, and the result is `NULL`. It is an error if the server has another version of the
/// library.
#[unsafe(no_mangle)]
pub extern "C" fn wnnInstanceCreateWireContext(
    instance: WNNInstance,
    transport: In<WNNWireTransport>,
    options: Option<&WNNContextOptions>,
) -> WNNContext {
    let transport = TransportCallbacks::new(&transport);
    instance.call(|instance| {
        let device = HostDevice::wire(transport?);
        create_context(options, |settings| instance.core.create_context_on_with(device, &settings))
    })
}

/// The argument of wnnContextBorrowBuffer() and wnnContextBorrowTexture().
#[repr(C)]
pub struct WNNBorrowDescriptor {
    next_in_chain: Chain,
    /// If it is empty, the name is the label.
    label: WNNStringView,
    /// The name under which the host has lent it.
    name: WNNStringView,
    /// The client's queue that owns it at first.
    queue_index: u32,
}

impl WNNBorrowDescriptor {
    fn convert(&self) -> Result<(&str, ImportOptions<'_>)> {
        self.next_in_chain.expect_empty("WNNBorrowDescriptor")?;
        let options = ImportOptions { label: self.label.get("label")?, queue: self.queue_index as usize };
        Ok((self.name.get("name")?, options))
    }
}

/// The buffer that the host has lent to this client with wnnWireServerLendBuffer(). The buffer covers exactly
/// the lent range. If the loan is read-only, any call that would write it is refused.
#[cfg_attr(codegen, timeline(context, "The call waits for the server's answer"))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextBorrowBuffer(
    context: WNNContext,
    descriptor: In<WNNBorrowDescriptor>,
) -> WNNBuffer {
    context.call(|context| {
        let (name, options) = descriptor.get("descriptor")?.convert()?;
        Ok(Child::new(context, context.borrow_buffer(name, &options)?))
    })
}

/// The texture that the host has lent to this client with wnnWireServerLendTexture().
#[cfg_attr(codegen, timeline(context, "The call waits for the server's answer"))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextBorrowTexture(
    context: WNNContext,
    descriptor: In<WNNBorrowDescriptor>,
) -> WNNTexture {
    context.call(|context| {
        let (name, options) = descriptor.get("descriptor")?.convert()?;
        Ok(Child::new(context, context.borrow_texture(name, &options)?))
    })
}
