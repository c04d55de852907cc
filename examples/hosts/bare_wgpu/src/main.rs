//! A bare wgpu program with its own device, pass and sample count, in which hypso is a guest.
//!
//! It paints rings onto a volcano and stands a pylon on its flank:
//! `cargo run --release -p bare-wgpu -- volcano.png`

use std::error::Error;

use hypso_render::camera::{Camera, Orbit, Viewport};
use hypso_render::elevation::{Coverage, Grid, Store};
use hypso_render::tilecover::glam::DVec2;
use hypso_render::tilecover::{LonLat, TileId, metres_per_unit};
use hypso_render::*;
use wgpu::util::DeviceExt;

const SIZE_PX: u32 = 512;
const CRATER: LonLat = LonLat::new(15.0, 37.75);
const PYLON: LonLat = LonLat::new(15.012, 37.738);

fn main() -> Result<(), Box<dyn Error>> {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let options = RendererOptions {
        color_format: wgpu::TextureFormat::Rgba8UnormSrgb,
        depth_format: wgpu::TextureFormat::Depth32Float,
        sample_count: 4,
        filtering: Filtering::AnisotropicInShader,
    };
    let mut terrain = TerrainRenderer::new(&device, options);
    let (wgsl, place) =
        ([PRELUDE_WGSL, include_str!("host.wgsl")], wgpu::vertex_attr_array![0 => Float32x3]);
    let buffers = [per_instance::<[f32; 3]>(&place)];
    let rings =
        Recipe::new(&device, "rings", &wgsl, &[]).reading(&buffers).on_page().build("rings_");
    let pylon = Recipe::new(&device, "pylon", &wgsl, &[terrain.bind_group_layout()])
        .reading(&buffers)
        .in_pass(&options, true)
        .build("pylon_");
    let instance_data = |values: [f32; 3]| {
        let (contents, usage) = (bytemuck::bytes_of(&values), wgpu::BufferUsages::VERTEX);
        device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    };
    let mut paint_rings = |pass: &mut wgpu::RenderPass<'_>, page: TileId, _layers| {
        let corner_m = from_crater_m(page.rect().min).as_vec2();
        let width_m = from_crater_m(page.rect().max).x as f32 - corner_m.x;
        pass.set_pipeline(&rings);
        pass.set_vertex_buffer(0, instance_data([corner_m.x, corner_m.y, width_m]).slice(..));
        pass.draw(0..3, 0..1);
    };

    let layers = vec![
        Layer::Background(Color::hex(0xc9c2a8)),
        Layer::HostDraped,
        Layer::Hillshade(Hillshade::default()),
    ];
    let scene = Scene { terrain: Some(0), layers, sky: Some(Sky::default()), ..Scene::default() };
    let orbit = Orbit { center: PYLON, zoom: 12.0, pitch_deg: 75.0, ..Orbit::default() };
    let mut camera = Camera::new(orbit, Viewport::new(SIZE_PX, SIZE_PX, 1.0)?)?;
    let (store, mut planner) = (Store::new(Coverage::world(64, 0..=14)), Planner::default());
    loop {
        let dems = [store.snapshot()];
        planner.rest_camera(&mut camera, &scene, &dems);
        let plan = planner.plan(Frame::new(&camera, &scene, &dems));
        let mut encoder = device.create_command_encoder(&Default::default());
        terrain.prepare(
            Gpu { device: &device, queue: &queue },
            &mut encoder,
            plan,
            &mut paint_rings,
        );
        queue.submit([encoder.finish()]);
        if plan.is_settled() {
            break;
        }
        for want in plan.missing() {
            store.insert(want.tile, volcano(want.tile.id())?);
        }
    }

    let picture = target(&device, options.color_format, 1);
    let multisampled = target(&device, options.color_format, options.sample_count);
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &multisampled,
            resolve_target: Some(&picture),
            depth_slice: None,
            ops: Default::default(),
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &target(&device, options.depth_format, options.sample_count),
            depth_ops: Some(wgpu::Operations {
                load: wgpu::LoadOp::Clear(0.0),
                ..Default::default()
            }),
            stencil_ops: None,
        }),
        ..Default::default()
    });
    terrain.draw(&mut pass);
    let local = camera.view().to_local(PYLON.to_world().extend(0.0)).as_vec3();
    pass.set_pipeline(&pylon);
    pass.set_bind_group(0, terrain.bind_group(), &[]);
    pass.set_vertex_buffer(0, instance_data([local.x, local.y, 900.0]).slice(..));
    pass.draw(0..12, 0..1);
    drop(pass);

    let (size, usage) = (
        4 * u64::from(SIZE_PX).pow(2),
        wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
    );
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    });
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIZE_PX), ..Default::default() };
    let (from, to) = (picture.texture(), wgpu::TexelCopyBufferInfo { buffer: &buffer, layout });
    encoder.copy_texture_to_buffer(from.as_image_copy(), to, from.size());
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    let path = std::env::args().nth(1).unwrap_or("volcano.png".into());
    Ok(image::save_buffer(
        path,
        &buffer.get_mapped_range(..)?,
        SIZE_PX,
        SIZE_PX,
        image::ColorType::Rgba8,
    )?)
}

fn from_crater_m(world: DVec2) -> DVec2 {
    (world - CRATER.to_world()) * metres_per_unit(CRATER.to_world().y)
}

/// Stands in for loading and decoding a tile.
fn volcano(tile: TileId) -> Result<Grid, elevation::GridError> {
    let heights_m = (0..64 * 64).map(|i| {
        let uv = (DVec2::new((i % 64).into(), (i / 64).into()) + 0.5) / 64.0;
        let from_rim_m = from_crater_m(tile.to_world(uv)).length() - 300.0;
        (2_000.0 * (-from_rim_m.abs() / 2_500.0).exp()) as f32
    });
    Grid::new(64, heights_m.collect())
}

fn target(
    device: &wgpu::Device,
    format: wgpu::TextureFormat,
    sample_count: u32,
) -> wgpu::TextureView {
    let copies = if sample_count == 1 {
        wgpu::TextureUsages::COPY_SRC
    } else {
        wgpu::TextureUsages::empty()
    };
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIZE_PX, height: SIZE_PX, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | copies,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&Default::default())
}
