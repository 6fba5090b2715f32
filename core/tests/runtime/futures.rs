//! Callback modes, destruction, error scopes and the end of an instance.

use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use webnn_core::CallbackMode::{AllowProcessEvents, AllowSpontaneous, WaitAnyOnly};
use webnn_core::*;

use crate::common::*;

/// A callback, and where its result arrives.
fn mailbox<T: Send>() -> (impl FnOnce(Result<T>) + Send, Receiver<Result<T>>) {
    let (sender, receiver) = mpsc::channel();
    (move |result| sender.send(result).unwrap(), receiver)
}

fn own_instance() -> (Instance, Context) {
    let instance = Instance::default();
    let context = instance.create_context(&Default::default()).unwrap();
    (instance, context)
}

#[test]
fn each_mode_delivers_only_where_it_allows() {
    let (instance, context) = own_instance();
    let data = tensor(&context, "", &[258]);
    let [waited, processed, spontaneous] = [WaitAnyOnly, AllowProcessEvents, AllowSpontaneous].map(|mode| {
        let (callback, result) = mailbox();
        (context.read_tensor_async(&data, mode, callback), result)
    });
    let expected = Ok(vec![2, 1, 0, 0]);
    assert_eq!(spontaneous.1.recv().unwrap(), expected, "it arrives while the caller sleeps");
    assert!(processed.1.try_recv().is_err());
    instance.process_events();
    assert_eq!(processed.1.try_recv().unwrap(), expected);
    assert!(waited.1.try_recv().is_err());
    for _ in 0..2 {
        assert_eq!(instance.wait_any(&[waited.0], Duration::MAX).unwrap(), [true]);
    }
    assert_eq!(waited.1.try_iter().collect::<Vec<_>>(), [expected]);

    let never = context.lost_async(WaitAnyOnly, drop);
    assert_eq!(instance.wait_any(&[never], Duration::from_millis(2)).unwrap(), [false]);
    assert_refused(instance.wait_any(&[Future(999)], Duration::ZERO), ErrorKind::Type, &["999"]);
}

#[test]
fn destroying_fails_what_is_pending_and_all_that_follows() {
    let (instance, context) = own_instance();
    let graph = adder(&context, 1);
    let [a, b, out] = ["a", "b", "out"].map(|label| tensor(&context, label, &[1]));
    let [(on_a, read_a), (on_b, read_b)] = [mailbox(), mailbox()];
    let (on_loss, loss) = mailbox();
    context.read_tensor_async(&a, AllowProcessEvents, on_a);
    a.destroy();
    context.default_queue().wait_idle().unwrap();
    instance.process_events();
    assert_refused(read_a.try_recv().unwrap(), ErrorKind::InvalidState, &["pending", "[a]"]);

    context.read_tensor_async(&b, AllowProcessEvents, on_b);
    context.lost_async(AllowProcessEvents, on_loss);
    context.destroy();
    instance.process_events();
    assert_eq!(loss.try_recv().unwrap().unwrap().reason, LossReason::Destroyed);
    let results = [
        read_b.try_recv().unwrap().map(drop),
        dispatch(&context, &graph, [&a, &b, &out]),
        context.write_tensor(&b, &[0; 4]),
        context.create_tensor(&ints(1), &Default::default()).map(drop),
        context.build(summing_network(&context, 1), &Default::default()).map(drop),
        context.default_queue().signal(1),
    ];
    results.into_iter().for_each(|result| assert_refused(result, ErrorKind::InvalidState, &["destroyed"]));
    assert_eq!(context.memory(), MemoryTotals::default());
}

#[test]
fn a_pending_future_keeps_its_context() {
    let (instance, context) = own_instance();
    let [(on_read, data), (on_loss, loss)] = [mailbox(), mailbox()];
    let future = context.read_tensor_async(&tensor(&context, "", &[9]), WaitAnyOnly, on_read);
    context.lost_async(AllowSpontaneous, |loss| on_loss(loss.map(|_| Vec::new())));
    drop(context);
    assert!(loss.try_recv().is_err());
    instance.wait_any(&[future], Duration::MAX).unwrap();
    assert_eq!(data.try_recv().unwrap(), Ok(vec![9, 0, 0, 0]));
    assert!(loss.try_recv().unwrap().is_ok());
}

#[test]
fn releasing_the_instance_completes_every_future_once() {
    let (instance, context) = own_instance();
    let ((on_build, built), (on_loss, loss), (on_late, late)) = (mailbox(), mailbox(), mailbox());
    context.build_async(summing_network(&context, 3), &Default::default(), WaitAnyOnly, on_build);
    context.lost_async(WaitAnyOnly, on_loss);
    drop(instance);
    assert_eq!(built.try_iter().count(), 1);
    assert_refused(loss.try_recv().unwrap(), ErrorKind::Cancelled, &["instance"]);

    let data = tensor(&context, "", &[4]);
    context.read_tensor_async(&data, WaitAnyOnly, on_late);
    assert_refused(late.try_recv().unwrap(), ErrorKind::Cancelled, &["instance"]);
    assert_eq!(read(&context, &data), [4]);
}

#[test]
fn a_callback_may_call_anything() {
    let (instance, context) = own_instance();
    let (graph, (done, result)) = (adder(&context, 1), mailbox());
    let [a, b, out] = [2, 3, 0].map(|value| tensor(&context, "", &[value]));
    context.clone().read_tensor_async(&a.clone(), AllowSpontaneous, move |_| {
        dispatch(&context, &graph, [&a, &b, &out]).unwrap();
        let future = context.default_queue().work_done_async(WaitAnyOnly, drop);
        instance.wait_any(&[future], Duration::MAX).unwrap();
        let sum = read(&context, &out);
        context.destroy();
        drop((instance, context));
        done(Ok(sum));
    });
    assert_eq!(result.recv().unwrap(), Ok(vec![5]));
}

#[test]
fn errors_go_to_a_scope_of_their_thread_then_the_handler_then_the_log() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let (logged, handled) = (seen.clone(), seen.clone());
    let log: Logger = Arc::new(move |_, line| logged.lock().unwrap().push(format!("log {line}")));
    let context =
        Instance::new(InstanceDescriptor { log: Some(log) }).create_context(&Default::default()).unwrap();
    let report = |kind, message| context.report(&Error::new(kind, message));

    context.push_error_scope(None);
    context.push_error_scope(Some(ErrorKind::OutOfMemory));
    report(ErrorKind::Type, "first");
    report(ErrorKind::Type, "second");
    thread::scope(|scope| drop(scope.spawn(|| report(ErrorKind::Type, "elsewhere"))));
    assert_eq!(context.pop_error_scope(), Ok(None));
    assert_eq!(context.pop_error_scope().unwrap().unwrap().message(), "first");
    assert_refused(context.pop_error_scope(), ErrorKind::InvalidState, &["no open error scope"]);

    context.on_uncaptured_error(Some(Arc::new(move |error| {
        handled.lock().unwrap().push(format!("handler {error}"))
    })));
    report(ErrorKind::Unknown, "last");
    assert_eq!(*seen.lock().unwrap(), ["log elsewhere", "handler last"]);
}
