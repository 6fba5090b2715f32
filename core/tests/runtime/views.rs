//! Buffers, the tensors that are laid over them, and partial transfers.

use webnn_core::graph::{DataType, Descriptor};
use webnn_core::*;

use crate::common::*;

const GUARD: u8 = 0xa5;

fn contents(context: &Context, buffer: &Buffer) -> Vec<u8> {
    let mut bytes = vec![0; buffer.size() as usize];
    context.read_buffer(buffer, 0, &mut bytes).unwrap();
    bytes
}

#[test]
fn bytes_around_views_stay_untouched() {
    for context in contexts(1) {
        for data_type in DataType::ALL {
            let descriptor = Descriptor::new(data_type, [if data_type.bits() == 4 { 10 } else { 7 }]);
            let mut builder = context.create_builder();
            let input = builder.input("in", descriptor.clone()).unwrap();
            let output = builder.identity(&input, "").unwrap();
            let graph = build(&context, "", builder.finish(&[("out", &output)], &[]).unwrap());
            let data: Vec<u8> = (1..=descriptor.byte_length() as u8).collect();
            let padded = descriptor.padded_byte_length() as usize;

            for offsets in [[0, 256, 512, 768], [4, 268, 516, 772], [256, 12, 76, 140]] {
                let arena = buffer(&context, 1024);
                context.write_buffer(&arena, 0, &[GUARD; 1024]).unwrap();
                let [input, output, copy, cleared] =
                    offsets.map(|at| arena.create_view(at, &descriptor, "").unwrap());
                context.write_tensor(&input, &data).unwrap();
                let mut encoder = context.create_command_encoder("");
                encoder.dispatch(&graph, &[("in", &input)], &[("out", &output)]).unwrap();
                encoder.copy_tensor(&output, &copy).unwrap();
                encoder.clear_tensor(&cleared).unwrap();
                context.default_queue().run(&encoder.finish()).unwrap();

                let mut bytes = contents(&context, &arena);
                for (at, expected) in offsets.into_iter().zip([&data, &data, &data, &vec![0; data.len()]]) {
                    let view = &mut bytes[at as usize..][..padded];
                    assert_eq!(&view[..data.len()], expected, "{data_type} at {at}");
                    view.fill(GUARD);
                }
                assert_eq!(bytes, [GUARD; 1024], "{data_type} at {offsets:?}");
            }
        }
    }
}

#[test]
fn inputs_may_overlap_and_outputs_may_not() {
    let context = context(Default::default());
    let (graph, arena) = (adder(&context, 128), buffer(&context, 2048));
    let values: Vec<i32> = (0..512).collect();
    context.write_buffer(&arena, 0, bytemuck::cast_slice(&values)).unwrap();
    let view = |offset| arena.create_view(offset, &ints(128), "").unwrap();
    for second in [0, 4, 256] {
        let out = view(1024);
        dispatch(&context, &graph, [&view(0), &view(second), &out]).unwrap();
        assert_eq!(read(&context, &out), (0..128).map(|i| 2 * i + second as i32 / 4).collect::<Vec<_>>());
    }
    for (b, out) in [(512, 1020), (1020, 512), (512, 512), (1024, 508)] {
        let result = dispatch(&context, &graph, [&view(0), &view(b), &view(out)]);
        assert_refused(result, ErrorKind::Type, &["output 'out'", "overlap", "[arena]"]);
    }
    let overlapping_copy = context.create_command_encoder("").copy_tensor(&view(0), &view(508));
    assert_refused(overlapping_copy, ErrorKind::Type, &["overlaps"]);
}

#[test]
fn partial_writes_and_reads_touch_only_their_bytes() {
    for context in contexts(1) {
        let arena = buffer(&context, 32);
        assert_eq!(contents(&context, &arena), [0; 32]);
        context.write_buffer(&arena, 4, &[1, 2, 3, 4]).unwrap();
        let view = arena.create_view(12, &Descriptor::new(DataType::Uint8, [11]), "").unwrap();
        context.write_tensor_at(&view, 8, &[7, 8, 9]).unwrap();
        context.write_tensor_at(&view, 4, &[5; 4]).unwrap();
        context.write_buffer(&arena, 32, &[]).unwrap();
        let expected = [0, 0, 0, 0, 1, 2, 3, 4, 0, 0, 0, 0, 0, 0, 0, 0, 5, 5, 5, 5, 7, 8, 9, 0];
        for (start, end) in (0..24).flat_map(|start| [(start, start), (start, start + 1), (start, 24)]) {
            let mut bytes = vec![GUARD; end - start];
            context.read_buffer(&arena, start as u64, &mut bytes).unwrap();
            assert_eq!(bytes, expected[start..end]);
        }
        let mut bytes = [0; 3];
        context.read_tensor_at(&view, 7, &mut bytes).unwrap();
        assert_eq!(bytes, [5, 7, 8]);
    }
}

#[test]
fn wrong_ranges_and_usages_are_refused() {
    let context = context(Default::default());
    let arena = buffer(&context, 16);
    let view = arena.create_view(4, &ints(2), "view").unwrap();
    let private =
        context.create_tensor(&ints(1), &TensorOptions { label: "private", ..Default::default() }).unwrap();
    let create = |size| context.create_buffer(&BufferDescriptor { size, ..Default::default() }).map(drop);
    let cases = [
        (create(0), "positive multiple of 4"),
        (create(u64::MAX - 3), "the device's limit"),
        (
            context
                .create_tensor(&Descriptor::new(DataType::Int64, [1 << 30]), &Default::default())
                .map(drop),
            "bytes",
        ),
        (arena.create_view(2, &ints(1), "").map(drop), "multiple of 4"),
        (arena.create_view(12, &ints(2), "").map(drop), "do not fit"),
        (arena.create_view(u64::MAX - 3, &ints(2), "").map(drop), "do not fit"),
        (context.write_buffer(&arena, 0, &[0; 3]), "multiples of 4"),
        (context.write_tensor(&view, &[0; 4]), "has 8 bytes, but the data has 4"),
        (context.write_tensor_at(&view, 0, &[0; 6]), "multiple of 4"),
        (context.read_tensor_at(&view, 7, &mut [0; 2]), "do not fit"),
        (context.write_tensor(&private, &[0; 4]), "tensor [private] was not created writable"),
        (context.read_tensor(&private, &mut [0; 4]), "tensor [private] was not created readable"),
    ];
    for (result, cause) in cases {
        assert_refused(result, ErrorKind::Type, &[cause]);
    }

    let sibling = arena.create_view(0, &ints(1), "sibling").unwrap();
    view.destroy();
    assert_eq!(read(&context, &sibling), [0], "destroying a view leaves its buffer");
    arena.destroy();
    assert_refused(context.read_tensor(&sibling, &mut [0; 4]), ErrorKind::Type, &["[arena]", "destroyed"]);
}
