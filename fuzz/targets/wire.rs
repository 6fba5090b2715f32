//! Gives a server arbitrary bytes as its client's stream. Its device is a mock, which asserts that every command is valid
//! and keeps to the loans. The corpus starts with what a real client sends.

#![no_main]

mod mock_device;

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mock_device::Mock;
use webnn_core::graph::{DataType, Descriptor};
use webnn_core::*;

/// Where `cargo fuzz` looks, from the project's root.
const CORPUS: &str = "fuzz/corpus/wire";

type Stream = Arc<Mutex<VecDeque<u8>>>;

#[derive(Default)]
struct End {
    outgoing: Stream,
    incoming: Stream,
    /// All that was sent.
    record: Arc<Mutex<Vec<u8>>>,
    /// Whether the stream closes once it is empty.
    is_finite: bool,
}

impl Transport for End {
    fn send(&self, bytes: &[u8], _: Duration) -> io::Result<usize> {
        if !self.is_finite {
            self.outgoing.lock().unwrap().extend(bytes);
            self.record.lock().unwrap().write_all(bytes)?;
        }
        Ok(bytes.len())
    }

    fn receive(&self, bytes: &mut [u8], _: Duration) -> io::Result<usize> {
        match self.incoming.lock().unwrap().read(bytes)? {
            0 if !self.is_finite => Err(io::ErrorKind::WouldBlock.into()),
            count => Ok(count),
        }
    }
}

/// Serves `end` to its last byte, with three loans. Afterwards the device holds nothing of the client's.
fn serve(end: End) -> Result<bool> {
    let mut settings = InstanceSettings::default();
    settings.threading = Threading::None;
    let (instance, mock) = (Instance::with(settings), Arc::new(Mock::default()));
    let context = instance.create_context_on(mock.device(), &Default::default()).unwrap();
    let mut limits = WireServerSettings::default();
    (limits.max_memory_size, limits.max_object_count, limits.max_in_flight) = (1 << 20, 256, 2);
    let server = context.create_wire_server(end, &limits).unwrap();

    let buffer = context.import_buffer(&mock.host_buffer(), &Default::default(), ()).unwrap();
    let texture = context.import_texture(&mock.host_texture(), &Default::default(), ()).unwrap();
    server.lend_buffer("r", &buffer, mock_device::READ_ONLY, LoanAccess::ReadOnly).unwrap();
    server.lend_buffer("w", &buffer, mock_device::WRITABLE, LoanAccess::Writable).unwrap();
    server.lend_texture("t", &texture, LoanAccess::Writable).unwrap();

    let outcome = server.serve(Duration::MAX);
    context.default_queue().wait_idle().unwrap();
    assert_eq!((server.usage(), context.memory().buffers), (WireUsage::default(), 0));
    outcome
}

/// The stream of a real client that does `work`.
fn record(work: impl FnOnce(&Context) -> Result<()>) -> Vec<u8> {
    let client = End::default();
    let server =
        End { outgoing: client.incoming.clone(), incoming: client.outgoing.clone(), ..End::default() };
    let (record, thread) = (client.record.clone(), std::thread::spawn(|| serve(server)));
    let options = ContextOptions { debug_labels: true, ..Default::default() };
    let context = Instance::default().create_context_on(HostDevice::wire(client), &options).unwrap();
    work(&context).unwrap();
    context.destroy();
    assert_eq!(thread.join().unwrap(), Ok(true));
    record.lock().unwrap().clone()
}

fn floats() -> Descriptor {
    Descriptor::new(DataType::Float32, [4, 2, 2])
}

fn borrow(context: &Context, name: &str) -> Result<Tensor> {
    context.borrow_buffer(name, &Default::default())?.create_view(0, &floats(), "")
}

fn transfers(context: &Context) -> Result<()> {
    let options = TensorOptions { readable: true, writable: true, ..Default::default() };
    let (own, lent) = (context.create_tensor(&floats(), &options)?, borrow(context, "w")?);
    context.write_tensor(&own, &[1; 64])?;
    let mut encoder = context.create_command_encoder("");
    encoder.push_debug_group("g")?;
    encoder.copy_tensor(&own, &lent)?;
    encoder.copy_tensor(&borrow(context, "r")?, &lent)?;
    encoder.pop_debug_group()?;
    encoder.clear_tensor(&lent)?;
    let pass = encoder.finish();
    (0..2).try_for_each(|_| context.default_queue().run(&pass))?;
    context.read_tensor(&lent, &mut [0; 64])
}

fn dispatches(context: &Context) -> Result<()> {
    let mut builder = context.create_builder();
    let x = builder.input("x", floats())?;
    let y = builder.relu(&x, "")?;
    let graph = context.build(builder.finish(&[("y", &y)], &[])?, &Default::default())?;
    let (x, y, profile) =
        (borrow(context, "r")?, borrow(context, "w")?, context.create_profile(&graph, "", 0)?);
    let bindings = Bindings { inputs: &[("x", &x)], outputs: &[("y", &y)], ..Default::default() };
    context.dispatch_with(&graph, &bindings)?;
    context.dispatch_with(&graph, &Bindings { profile: Some(&profile), ..bindings })
}

fn conversion(context: &Context, direction: ConversionDirection) -> Result<()> {
    let (texture, tensor) = (context.borrow_texture("t", &Default::default())?, borrow(context, "w")?);
    let options = ConversionOptions { direction, ..Default::default() };
    let mut encoder = context.create_command_encoder("");
    encoder.convert(&context.create_conversion(&texture, &tensor, &options)?)?;
    context.default_queue().run(&encoder.finish())
}

fn write_seeds() {
    let seeds = [
        record(transfers),
        record(dispatches),
        record(|context| conversion(context, ConversionDirection::TextureToTensor)),
        record(|context| conversion(context, ConversionDirection::TensorToTexture)),
    ];
    std::fs::create_dir_all(CORPUS).unwrap();
    for (index, seed) in seeds.iter().enumerate() {
        std::fs::write(format!("{CORPUS}/seed-{index}"), seed).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(init: write_seeds(), |bytes: &[u8]| {
    let incoming = Arc::new(Mutex::new(bytes.to_vec().into()));
    if let Err(error) = serve(End { incoming, is_finite: true, ..End::default() }) {
        assert_ne!(error.kind(), ErrorKind::Unknown, "{error}");
    }
});
