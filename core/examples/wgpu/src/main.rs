//! Records a graph into a `wgpu::CommandEncoder`, on a `wgpu::Buffer` and between two shaders of the
//! program's own, with three frames in flight and no readback until the end.

use webnn_core::graph::{DataType, Descriptor};
use webnn_core::{CommandBuffer, Context, HostBuffer, HostDevice, HostEncoder, ImportOptions, Instance};
use wgpu::BufferUsages;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const FRAMES: usize = 12;
const IN_FLIGHT: usize = 3;

const SHADERS: &str = "
struct Slot { x: array<f32, 64>, y: array<f32, 64> }
struct World { frame: u32, screen: array<array<f32, 64>> }
@group(0) @binding(0) var<storage, read_write> slots: array<Slot, 3>;
@group(0) @binding(1) var<storage, read_write> world: World;

@compute @workgroup_size(64)
fn produce(@builtin(local_invocation_index) i: u32) {
    slots[world.frame % 3].x[i] = f32(world.frame) - f32(i);
}

@compute @workgroup_size(64)
fn consume(@builtin(local_invocation_index) i: u32) {
    world.screen[world.frame][i] = slots[world.frame % 3].y[i] + 0.5;
}";

/// Records y = relu(x) * 2 once for each slot of the program's buffer.
fn record_passes(context: &Context, slots: &wgpu::Buffer) -> Result<Vec<CommandBuffer>> {
    let descriptor = Descriptor::new(DataType::Float32, [64]);
    let mut builder = context.create_builder();
    let x = builder.input("x", descriptor.clone())?;
    let positive = builder.relu(&x, "")?;
    let y = builder.add(&positive, &positive, "")?;
    let graph = context.build(builder.finish(&[("y", &y)], &[])?, &Default::default())?;

    // SAFETY: the library never maps or destroys a buffer that it has borrowed.
    let slots = HostBuffer::wgpu(unsafe { slots.as_core() }.ok_or("not a native buffer")?);
    let slots = context.import_buffer(&slots, &ImportOptions::default(), ())?;
    let record = |slot: u64| {
        let x = slots.create_view(512 * slot, &descriptor, "x")?;
        let y = slots.create_view(512 * slot + 256, &descriptor, "y")?;
        let mut encoder = context.create_command_encoder("inference");
        encoder.dispatch(&graph, &[("x", &x)], &[("y", &y)])?;
        Ok(encoder.finish())
    };
    (0..IN_FLIGHT as u64).map(record).collect()
}

/// Returns what records one of the program's own shaders.
fn kernel(
    device: &wgpu::Device,
    name: &str,
    buffers: [&wgpu::Buffer; 2],
) -> impl Fn(&mut wgpu::CommandEncoder) + use<> {
    let source = wgpu::ShaderSource::Wgsl(SHADERS.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: Some(name),
        compilation_options: Default::default(),
        cache: None,
    });
    let entries = [0, 1]
        .map(|i| wgpu::BindGroupEntry { binding: i, resource: buffers[i as usize].as_entire_binding() });
    let layout = &pipeline.get_bind_group_layout(0);
    let group =
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
    move |encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
    }
}

fn main() -> Result<()> {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let buffer = |size: usize, usage| {
        device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: size as u64,
            usage,
            mapped_at_creation: false,
        })
    };
    let slots = buffer(512 * IN_FLIGHT, BufferUsages::STORAGE);
    let world =
        buffer(4 + 256 * FRAMES, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST);
    let [produce, consume] = ["produce", "consume"].map(|name| kernel(&device, name, [&slots, &world]));

    let (core_device, core_queue) = device.as_core().zip(queue.as_core()).ok_or("not a native device")?;
    let instance = Instance::default();
    let context =
        instance.create_context_on(HostDevice::wgpu(core_device, core_queue), &Default::default())?;
    let passes = record_passes(&context, &slots)?;

    let mut submissions = Vec::new();
    for frame in 0..FRAMES {
        if let Some(oldest) = frame.checked_sub(IN_FLIGHT) {
            let submission_index = submissions.get(oldest).cloned();
            device.poll(wgpu::PollType::Wait { submission_index, timeout: None })?;
        }
        queue.write_buffer(&world, 0, &(frame as u32).to_le_bytes());
        let mut encoder = device.create_command_encoder(&Default::default());
        produce(&mut encoder);
        let host_encoder = HostEncoder::wgpu(encoder.as_core().ok_or("not a native encoder")?);
        let ticket = context.replay(&host_encoder, &[&passes[frame % IN_FLIGHT]])?;
        consume(&mut encoder);
        submissions.extend(queue.submit([encoder.finish()]));
        ticket.submitted()?;
    }

    // From here on the device is the program's alone.
    context.destroy();
    let screen = buffer(256 * FRAMES, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(&world, 4, &screen, 0, screen.size());
    queue.submit([encoder.finish()]);
    screen.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    let shown = screen.get_mapped_range(..)?;
    let expected = (0..FRAMES * 64).map(|at| 2.0 * (at / 64).saturating_sub(at % 64) as f32 + 0.5);
    let wrong = expected.zip(bytemuck::cast_slice::<u8, f32>(&shown)).filter(|(a, b)| a != *b).count();
    println!("{FRAMES} frames, {wrong} wrong values");
    if wrong == 0 { Ok(()) } else { Err("the frames are wrong".into()) }
}
