//! Random programs, checked against reachability by brute force and against running them in order.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::{collection, option};
use webnn_core::*;

use crate::common::*;

const QUEUES: usize = 4;
const BUFFERS: usize = 3;

/// Choices are relative to the state of the model, so that many submits are valid.
#[derive(Clone, Debug)]
struct Choice {
    queue: usize,
    /// A queue, and how far below one more than its last value the wait is.
    waits: Vec<(usize, u64)>,
    /// A buffer to which a number is added.
    add: Option<(usize, i32)>,
    transfer: Option<(usize, usize)>,
    rise: Option<u64>,
}

fn choices() -> impl Strategy<Value = Vec<Choice>> {
    let distance = prop_oneof![1 => Just(0), 12 => Just(1), 6 => 2..5u64];
    let choice = (
        0..QUEUES,
        collection::vec((0..QUEUES, distance), 0..3),
        option::weighted(0.25, (0..BUFFERS, 1..100)),
        option::weighted(0.3, (0..BUFFERS, 0..QUEUES)),
        option::weighted(0.6, prop_oneof![1 => Just(0), 15 => 1..3u64]),
    );
    collection::vec(
        choice.prop_map(|(queue, waits, add, transfer, rise)| Choice { queue, waits, add, transfer, rise }),
        60,
    )
}

struct Accepted {
    queue: usize,
    signal: Option<u64>,
    /// The submits that directly precede it.
    after: Vec<usize>,
}

#[derive(Default)]
struct Model {
    submits: Vec<Accepted>,
    /// The owner of each buffer, and the submit that made it so.
    owners: [(usize, Option<usize>); BUFFERS],
    values: [i32; BUFFERS],
}

impl Model {
    fn last(&self, queue: usize) -> Option<usize> {
        self.submits.iter().rposition(|submit| submit.queue == queue)
    }

    fn signaled(&self, queue: usize) -> u64 {
        self.submits
            .iter()
            .filter(|submit| submit.queue == queue)
            .filter_map(|submit| submit.signal)
            .max()
            .unwrap_or(0)
    }

    /// Whether `queue` may use `buffer` in a submit that directly follows those in `after`.
    fn may_use(&self, queue: usize, buffer: usize, after: &[usize]) -> bool {
        let mut reached: Vec<_> = (0..self.submits.len()).map(|index| after.contains(&index)).collect();
        for index in (0..reached.len()).rev() {
            if reached[index] {
                self.submits[index].after.iter().for_each(|&earlier| reached[earlier] = true);
            }
        }
        let (owner, transfer) = self.owners[buffer];
        owner == queue && transfer.is_none_or(|transfer| reached[transfer])
    }

    /// Applies a submit if it is valid.
    fn submit(&mut self, choice: &Choice, waits: &[(usize, u64)], signal: Option<u64>) -> Option<()> {
        let Choice { queue, add, transfer, .. } = *choice;
        let mut after = Vec::from_iter(self.last(queue));
        for &(other, value) in waits.iter().filter(|(_, value)| *value > 0) {
            after.push(
                self.submits
                    .iter()
                    .position(|submit| submit.queue == other && submit.signal >= Some(value))?,
            );
        }
        let valid = signal.is_none_or(|value| value > self.signaled(queue))
            && add.is_none_or(|(buffer, _)| self.may_use(queue, buffer, &after))
            && transfer.is_none_or(|(buffer, to)| to != queue && self.may_use(queue, buffer, &after));
        valid.then(|| {
            if let Some((buffer, number)) = add {
                self.values[buffer] = self.values[buffer] % 1000 * 3 + number;
            }
            if let Some((buffer, to)) = transfer {
                self.owners[buffer] = (to, Some(self.submits.len()));
            }
            self.submits.push(Accepted { queue, signal, after });
        })
    }
}

/// `out = a % 1000 * 3 + b`, whose applications do not commute.
fn mixer(context: &Context) -> Graph {
    let network = network(context, &ints(1), |builder, a, b| {
        let [three, thousand] = [3, 1000].map(|value| constant(builder, &[value]));
        let quotient = builder.div(a, &thousand, "")?;
        let whole = builder.mul(&quotient, &thousand, "")?;
        let remainder = builder.sub(a, &whole, "")?;
        let scaled = builder.mul(&remainder, &three, "")?;
        builder.add(&scaled, b, "")
    });
    build(context, "", network)
}

static DEVICES: LazyLock<[(Context, Graph); 2]> = LazyLock::new(|| {
    contexts(QUEUES).map(|context| {
        let graph = mixer(&context);
        (context, graph)
    })
});

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_validator_agrees_with_brute_force(choices in choices(), device in 0..2usize) {
        let (context, graph) = &DEVICES[device];
        let queues: Vec<_> = (0..QUEUES).map(|index| context.queue(index).unwrap()).collect();
        // The queues have run other programs, so values count from where those left off.
        let bases: Vec<_> = queues.iter().map(Queue::signaled_value).collect();
        let tensors = [(); BUFFERS].map(|()| tensor(context, "", &[0]));
        let mut model = Model::default();

        for choice in choices {
            let below = |&(other, distance): &(usize, u64)| (other, (model.signaled(other) + 1).saturating_sub(distance));
            let waits: Vec<_> = choice.waits.iter().map(below).collect();
            let signal = choice.rise.map(|rise| model.signaled(choice.queue) + rise);
            let mut encoder = context.create_command_encoder("");
            if let Some((buffer, number)) = choice.add {
                let [number, out] = [number, 0].map(|value| tensor_on(context, choice.queue, "", &[value]));
                encoder.dispatch(graph, &[("a", &tensors[buffer]), ("b", &number)], &[("out", &out)]).unwrap();
                encoder.copy_tensor(&out, &tensors[buffer]).unwrap();
            }
            let transfer = |(buffer, to): (usize, usize)| {
                Transfer { resource: Transferable::Buffer(tensors[buffer].buffer()), to: &queues[to] }
            };
            let result = queues[choice.queue].submit(&Submit {
                waits: &waits.iter().map(|&(other, value)| (&queues[other], bases[other] + value)).collect::<Vec<_>>(),
                command_buffers: &[&encoder.finish()],
                transfers: choice.transfer.map(transfer).as_slice(),
                signal: signal.map(|value| bases[choice.queue] + value),
                ..Default::default()
            });
            prop_assert_eq!(result.is_ok(), model.submit(&choice, &waits, signal).is_some(), "{:?}", result);

            for (buffer, tensor) in tensors.iter().enumerate() {
                let owner = model.owners[buffer].0;
                let arrived = model.may_use(owner, buffer, model.last(owner).as_slice());
                prop_assert_eq!(context.write_tensor_at(tensor, 0, &[]).is_ok(), arrived);
            }
        }

        let last: Vec<_> = queues.iter().map(|queue| (queue, queue.signaled_value() + 1)).collect();
        last.iter().for_each(|(queue, value)| queue.signal(*value).unwrap());
        queues.iter().for_each(|queue| queue.submit(&Submit { waits: &last, ..Default::default() }).unwrap());
        prop_assert_eq!(tensors.each_ref().map(|tensor| read(context, tensor)[0]), model.values);
    }
}
