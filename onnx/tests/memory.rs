//! Loading, importing and building need at most 1.5 times a model's size on the heap. The device's copy
//! and the driver's own memory do not pass through Rust's allocator, so they are not counted.

use peak_alloc::PeakAlloc;
use prost::Message;
use webnn_core::Instance;
use webnn_onnx::{Model, Output};

#[path = "../src/proto.rs"]
mod proto;
#[allow(dead_code)]
#[path = "import/writer.rs"]
mod writer;

use writer::*;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

#[test]
fn a_model_is_held_once_and_its_graphs_share_it_on_the_device() {
    // One weight is raw and one is a list of floats, and each is half of the model.
    let raw = zeros("a", &[2048, 2048]);
    let listed = proto::TensorProto {
        float_data: vec![raw.raw_data.clone()],
        ..tensor("b", FLOAT32, &raw.dims, vec![])
    };
    let steps = nodes(&["t = Transpose a", "h = MatMul x t", "y = MatMul h b"]);
    let path = folder("memory").join("model.onnx");
    std::fs::write(&path, model(graph("batch 2048", steps, vec![raw, listed])).encode_to_vec()).unwrap();
    let size = path.metadata().unwrap().len();
    let instance = Instance::default();
    let context = instance.create_context(&Default::default()).unwrap();

    HEAP.reset_peak_usage();
    let before = HEAP.current_usage();
    let model = Model::from_path(&path).unwrap();
    let build = |batch| {
        let mut builder = context.create_builder();
        let outputs = model.import(&mut builder, &sized(&[("batch", batch)])).unwrap();
        context
            .build(builder.finish(&Output::named_operands(&outputs), &[]).unwrap(), &Default::default())
            .unwrap()
    };
    let _first = build(16);
    let peak = (HEAP.peak_usage() - before) as u64;
    assert!((size..=size * 3 / 2).contains(&peak), "{peak} bytes for a model of {size}");

    let _second = build(24);
    let weights = context.memory().weights;
    assert!(weights < size + size / 20, "{weights} bytes on the device for a model of {size}");
    std::fs::remove_file(path).unwrap();
}
