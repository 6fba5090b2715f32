//! Loans of textures, on a host that shares its wgpu-core device.

use wgpu_types as wgt;

use super::*;

const SIDE: u32 = 4;

/// A context, and a texture of it that can be sampled and copied to.
fn host_with_texture() -> (Context, Texture) {
    let descriptor = wgt::InstanceDescriptor::new_without_display_handle();
    let instance = wgpu_core::instance::Instance::new("host", descriptor, None);
    let adapter = instance.enumerate_adapters(wgt::Backends::PRIMARY, false).remove(0);
    let (device, queue) = adapter.request_device(&Default::default()).unwrap();
    let texture = device.create_texture(&wgt::TextureDescriptor {
        label: None,
        size: wgt::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgt::TextureDimension::D2,
        format: wgt::TextureFormat::Rgba8Unorm,
        usage: wgt::TextureUsages::TEXTURE_BINDING | wgt::TextureUsages::COPY_DST,
        view_formats: Vec::new(),
        texture_binding_view_dimension: None,
    });
    let host =
        Instance::default().create_context_on(HostDevice::wgpu(device, queue), &Default::default()).unwrap();
    let texture = HostTexture::wgpu(texture, Subresource::default()).unwrap();
    let texture = host.import_texture(&texture, &Default::default(), ()).unwrap();
    (host, texture)
}

/// Its object 1 is the texture, and 2 a buffer of four rows of 256 bytes.
fn borrower(host: &Context, texture: &Texture, access: LoanAccess) -> Hostile {
    let mut client = Hostile::new(host);
    client.server.lend_texture("picture", texture, access).unwrap();
    assert_eq!([client.borrow("picture"), client.buffer(1024)], [1, 2]);
    client
}

fn copy(row_bytes: u32, plane: u8, origin: [u32; 2], size: [u32; 2]) -> [Command<'static>; 1] {
    [Command::CopyToTexture { source: 2, row_bytes, texture: 1, plane, origin, size }]
}

#[test]
fn a_copy_stays_inside_the_texture_and_the_buffer() {
    let (host, texture) = host_with_texture();
    let cases = [
        (copy(256, 0, [1, 0], [SIDE; 2]), "do not fit in a texture"),
        (copy(256, 0, [0, u32::MAX], [1, 2]), "do not fit in a texture"),
        (copy(256, 0, [0, 0], [0, 1]), "do not fit in a texture"),
        (copy(256, 1, [0, 0], [1, 1]), "no plane 1"),
        (copy(16, 0, [0, 0], [SIDE; 2]), "unaligned"),
        (copy(0, 0, [0, 0], [SIDE; 2]), "too short"),
        (copy(512, 0, [0, 0], [SIDE; 2]), "do not fit in a buffer"),
    ];
    for (commands, cause) in cases {
        assert_says(borrower(&host, &texture, LoanAccess::Writable).submit(&commands), cause);
    }
    let client = borrower(&host, &texture, LoanAccess::Writable);
    assert_says(client.server.lend_texture("again", &texture, LoanAccess::ReadOnly), "overlap");
}

#[test]
fn a_read_only_texture_is_read_and_not_written() {
    let (host, texture) = host_with_texture();
    let whole = copy(256, 0, [0, 0], [SIDE; 2]);
    let mut painter = borrower(&host, &texture, LoanAccess::Writable);
    painter.write(2, 0, &[255; 1024]).unwrap();
    painter.submit(&whole).unwrap();
    assert_says(borrower(&host, &texture, LoanAccess::ReadOnly).submit(&whole), "read-only");

    let shader = |declared: &str, body: &str| {
        kernel("", body).replacen("var<storage, read_write> a: array<u32>", &format!("var a: {declared}"), 1)
    };
    let (mut reader, bindings) =
        (borrower(&host, &texture, LoanAccess::ReadOnly), [Access::Texture, Access::ReadWrite]);
    let store = shader("texture_storage_2d<rgba8unorm, write>", "textureStore(a, vec2(0), vec4(0.0));");
    assert_says(reader.pipeline_of(&store, &bindings), "not as the pipeline describes");
    let load = shader("texture_2d<f32>", "b[0] = pack4x8unorm(textureLoad(a, vec2(3), 0));");
    let pipeline = reader.pipeline_of(&load, &bindings).unwrap();
    let bindings = vec![WireBinding::Texture { texture: 1, plane: 0 }, WireBinding::Buffer(span(2, 0, 4))];
    let group = reader.create(NewObject::BindGroup { pipeline, bindings }).unwrap();
    reader.dispatch(group, [1; 3]).unwrap();
    assert_eq!(reader.read(span(2, 0, 4)), Ok(vec![u32::MAX]));

    reader.server.revoke_loan("picture").unwrap();
    assert_says(reader.dispatch(group, [1; 3]), "taken back");
}
