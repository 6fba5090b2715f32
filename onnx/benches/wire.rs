//! What the wire costs: a model in a client of another process, against the same model in one process.
//!
//! The argument is the model's file. The exit status says whether the target is met.

#[cfg(unix)]
fn main() -> std::process::ExitCode {
    unix::main()
}

#[cfg(not(unix))]
fn main() {
    println!("The benchmark of the wire needs Unix sockets.");
}

#[cfg(unix)]
mod unix {
    use std::io::{self, Read, Write};
    use std::os::fd::{AsFd, OwnedFd};
    use std::os::unix::net::UnixStream;
    use std::process::{Command, ExitCode};
    use std::time::{Duration, Instant};

    use rustix::event::{PollFd, PollFlags, poll};
    use webnn_core::{Context, Graph, HostDevice, Instance, Tensor, TensorOptions, Transport};
    use webnn_onnx::{Model, Output};

    const ROUNDS: usize = 41;
    const MAX_RATIO: f64 = 1.5;
    /// With this argument, the program is the server for the socket on its standard input.
    const SERVE: &str = "--serve";

    struct Socket(UnixStream);

    impl Socket {
        fn new(stream: UnixStream) -> Self {
            stream.set_nonblocking(true).unwrap();
            Self(stream)
        }

        fn transfer(
            &self,
            event: PollFlags,
            timeout: Duration,
            call: impl FnOnce(&UnixStream) -> io::Result<usize>,
        ) -> io::Result<usize> {
            poll(&mut [PollFd::new(&self.0, event)], Some(&timeout.try_into().unwrap()))?;
            call(&self.0)
        }
    }

    impl Transport for Socket {
        fn send(&self, bytes: &[u8], timeout: Duration) -> io::Result<usize> {
            self.transfer(PollFlags::OUT, timeout, |mut stream| stream.write(bytes))
        }

        fn receive(&self, bytes: &mut [u8], timeout: Duration) -> io::Result<usize> {
            self.transfer(PollFlags::IN, timeout, |mut stream| stream.read(bytes))
        }
    }

    /// A model of one input and one output, ready to run.
    struct Runner {
        context: Context,
        graph: Graph,
        tensors: [Tensor; 2],
        input: Vec<u8>,
        output: Vec<u8>,
    }

    impl Runner {
        fn new(context: Context, model: &Model) -> Self {
            let mut builder = context.create_builder();
            let outputs = model.import_with(&mut builder, &Default::default()).unwrap().outputs;
            let network = builder.finish(&Output::named_operands(&outputs), &[]).unwrap();
            let graph = context.build(network, &Default::default()).unwrap();
            let options = TensorOptions { readable: true, writable: true, ..Default::default() };
            let tensors = [&graph.inputs()[0], &graph.outputs()[0]]
                .map(|port| context.create_tensor(&port.descriptor, &options).unwrap());
            let input =
                (0..tensors[0].byte_length() / 4).flat_map(|index| (index as f32).sin().to_ne_bytes());
            let output = vec![0; tensors[1].byte_length() as usize];
            Self { context, graph, input: input.collect(), output, tensors }
        }

        /// The seconds for writing the input, dispatching, and reading the output.
        fn run(&mut self) -> f64 {
            let (start, [x, y]) = (Instant::now(), &self.tensors);
            let (inputs, outputs) =
                ([(&*self.graph.inputs()[0].name, x)], [(&*self.graph.outputs()[0].name, y)]);
            self.context.write_tensor(x, &self.input).unwrap();
            self.context.dispatch(&self.graph, &inputs, &outputs).unwrap();
            self.context.read_tensor(y, &mut self.output).unwrap();
            start.elapsed().as_secs_f64()
        }
    }

    fn median(values: impl Iterator<Item = f64>) -> f64 {
        let mut values = Vec::from_iter(values);
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    }

    pub fn main() -> ExitCode {
        let argument = std::env::args_os().nth(1).expect("the argument is the model's file");
        let instance = Instance::default();
        let own = instance.create_context(&Default::default()).unwrap();
        if argument == SERVE {
            let socket = Socket::new(io::stdin().as_fd().try_clone_to_owned().unwrap().into());
            own.create_wire_server(socket, &Default::default()).unwrap().serve(Duration::MAX).unwrap();
            return ExitCode::SUCCESS;
        }
        let (ours, theirs) = UnixStream::pair().unwrap();
        let program = std::env::current_exe().unwrap();
        let mut server = Command::new(program).arg(SERVE).stdin(OwnedFd::from(theirs)).spawn().unwrap();
        let client =
            instance.create_context_on(HostDevice::wire(Socket::new(ours)), &Default::default()).unwrap();

        println!("{} over the wire, on {}", argument.display(), own.adapter_info().name);
        let model = Model::from_path(argument).unwrap();
        let [mut remote, mut local] = [client, own].map(|context| Runner::new(context, &model));
        let rounds = Vec::from_iter((0..ROUNDS).map(|_| (remote.run(), local.run())));
        assert!(remote.output == local.output, "the results differ");
        drop(remote);
        assert!(server.wait().unwrap().success());

        let ratio = median(rounds.iter().map(|(remote, local)| remote / local));
        println!(
            "{:.1} ms, in one process {:.1} ms: {ratio:.2}x, at most {MAX_RATIO}x{}",
            1e3 * median(rounds.iter().map(|(remote, _)| *remote)),
            1e3 * median(rounds.iter().map(|(_, local)| *local)),
            if ratio <= MAX_RATIO { "" } else { "  MISSED" }
        );
        if ratio <= MAX_RATIO { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}
