//! The tuner, and the cache that carries its results to another context.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use webnn_core::graph::{DataType, Descriptor, Network};
use webnn_core::kernel::DeviceClass;
use webnn_core::*;

use crate::common::*;

const SIDE: usize = 12;
const AMPLE: Duration = Duration::from_secs(3600);

type Log = Arc<Mutex<Vec<String>>>;

fn open(cache: &[u8]) -> (Context, Log) {
    let log = Log::default();
    let lines = log.clone();
    let logger = move |_, line: &str| lines.lock().unwrap().push(line.into());
    let instance = Instance::new(InstanceDescriptor { log: Some(Arc::new(logger)) });
    // A GPU's schedules compile sooner than those of a software driver.
    let options = ContextOptions {
        cache: Some(cache.to_vec().into()),
        device_class: Some(DeviceClass::Gpu),
        ..Default::default()
    };
    (instance.create_context(&options).unwrap(), log)
}

fn matrix() -> Descriptor {
    Descriptor::new(DataType::Float32, [SIDE as u32; 2])
}

fn product(context: &Context) -> Network {
    network(context, &matrix(), |builder, a, b| builder.matmul(a, b, ""))
}

fn tuned(context: &Context, tuning_budget: Duration) -> Graph {
    context.build(product(context), &BuildOptions { tuning_budget, ..Default::default() }).unwrap()
}

fn run(context: &Context, graph: &Graph) -> Vec<i32> {
    let options = TensorOptions { readable: true, writable: true, ..Default::default() };
    let [a, b, out] = [(); 3].map(|()| context.create_tensor(&matrix(), &options).unwrap());
    let values: Vec<_> = (0..SIDE * SIDE).map(|index| (index as f32).sin().to_bits() as i32).collect();
    [&a, &b].into_iter().for_each(|tensor| write(context, tensor, &values));
    dispatch(context, graph, [&a, &b, &out]).unwrap();
    read(context, &out)
}

fn cache_of(context: &Context) -> Cache {
    Cache::from_bytes(&context.cache_data().unwrap(), context.adapter_info()).unwrap()
}

#[test]
fn tuning_keeps_results_and_carries_over_to_another_context() {
    let (first, log) = open(&[]);
    let expected = run(&first, &tuned(&first, Duration::ZERO));
    tuned(&first, Duration::from_nanos(1));
    assert!(cache_of(&first).tuning.is_empty());
    assert!(log.lock().unwrap().pop().unwrap().contains("the budget is spent"));

    let graph = tuned(&first, AMPLE);
    assert_eq!(run(&first, &graph), expected);
    let cache = cache_of(&first);
    assert_eq!(cache.tuning.len(), 1);
    assert_eq!(cache.pipelines.is_empty(), first.adapter_info().backend != Backend::Vulkan);
    assert_eq!(first.memory().buffers, 0);

    let (second, log) = open(&first.cache_data().unwrap());
    assert_eq!(tuned(&second, AMPLE).shaders(), graph.shaders());
    let log = log.lock().unwrap();
    assert!(
        matches!(&log[..], [line] if line.starts_with("tuned 0 kernels") && line.ends_with("none is left"))
    );
}

#[test]
fn a_build_follows_the_cache() {
    let (context, _) = open(&[]);
    let options = compile::Options { trial: Some(1), ..Default::default() };
    let tried = compile::compile_with(&product(&context), context.target(), &options).unwrap();
    let tuning = [(tried.trials[0].problem, tried.trials[0].schedule)].into();
    let (cached, _) = open(&Cache { tuning, pipelines: vec![] }.to_bytes(context.adapter_info()));
    let [plain, other] = [&context, &cached].map(|context| tuned(context, Duration::ZERO));
    assert_eq!(*other.shaders()[0], tried.shaders[0]);
    assert_ne!(other.shaders(), plain.shaders());
    assert_eq!(run(&cached, &other), run(&context, &plain));
}

#[test]
fn a_cache_that_does_not_fit_is_ignored_with_a_warning() {
    let adapter = &context(Default::default()).adapter_info().clone();
    let cache = Cache { tuning: [(1, 2)].into(), pipelines: vec![] };
    let whole = cache.to_bytes(adapter);
    let cases = [
        (b"PK\x03\x04".to_vec(), "not a cache"),
        (whole[..whole.len() - 1].to_vec(), "damaged"),
        ([&whole[..8], &[2], &whole[9..]].concat(), "format 2"),
        (cache.to_bytes(&AdapterInfo { device_id: !adapter.device_id, ..adapter.clone() }), "another device"),
        (cache.to_bytes(&AdapterInfo { driver: "older".into(), ..adapter.clone() }), "version of the driver"),
        (Cache { tuning: [].into(), pipelines: vec![7; 100] }.to_bytes(adapter), "ignoring the pipelines"),
    ];
    for (bytes, cause) in cases {
        let (context, log) = open(&bytes);
        assert!(matches!(&log.lock().unwrap()[..], [line] if line.contains(cause)), "{log:?}");
        assert!(cache_of(&context).tuning.is_empty());
        adder(&context, 4);
    }
}

#[test]
fn format_1_keeps_opening() {
    let stored = include_bytes!("format-1.cache");
    let adapter = &AdapterInfo {
        name: "Example".into(),
        driver: "1.2".into(),
        vendor_id: 3,
        device_id: 4,
        kind: AdapterKind::Discrete,
        backend: Backend::Vulkan,
    };
    let cache = Cache::from_bytes(stored, adapter).unwrap();
    assert_eq!(cache.pipelines, b"driver");

    // Its one entry still names a problem, and a schedule other than the default.
    let (network, target) =
        (product(&context(Default::default())), kernel::Target::baseline(DeviceClass::Gpu));
    let [default, tuned] = [[].into(), cache.tuning].map(|tuning| {
        compile::compile_with(&network, &target, &compile::Options { tuning, ..Default::default() }).unwrap()
    });
    assert_ne!(default.shaders, tuned.shaders);

    for bit in 0..8 * stored.len() {
        let mut damaged = stored.to_vec();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(Cache::from_bytes(&damaged, adapter).is_err());
        assert!(Cache::from_bytes(&stored[..bit / 8], adapter).is_err());
    }
}
