//! The whole map in an application's own window and device: `cargo run --release -p embedded-map`.
//!
//! A boat crosses the lake and leaves a track, and a click names the feature under it.

use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hypso_map::{Device, Map, MapRenderer, Pointer, Quality, Style, Targets, Viewport, wgpu};
use serde_json::json;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

/// How often the boat reports, and how many times.
const FIX_INTERVAL: Duration = Duration::from_millis(250);
const FIXES: u32 = 24;

struct App {
    map: Map,
    pointer: Pointer,
    track: Vec<[f64; 2]>,
    started: Instant,
    screen: Option<Screen>,
}

struct Screen {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    device: Device,
    renderer: MapRenderer,
    targets: Option<Targets>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut style = Style::sample();
    style.set_source(
        "boat",
        json!({"type": "geojson", "data": {"type": "FeatureCollection", "features": []}}),
    )?;
    let (line, circle) = (
        json!({"line-color": "white", "line-width": 3}),
        json!({"circle-color": "red", "circle-radius": 9}),
    );
    style.add_layer(json!({"id": "wake", "type": "line", "source": "boat", "paint": line, "metadata": {"hypso:live": true}}), None)?;
    style.add_layer(json!({"id": "boat", "type": "circle", "source": "boat", "paint": circle, "filter": ["==", "$type", "Point"]}), None)?;

    let (map, event_loop) = (Map::new(style, Viewport::new(1, 1, 1.0)?)?, EventLoop::new()?);
    let proxy = event_loop.create_proxy();
    map.set_waker(move || _ = proxy.send_event(()));
    Ok(event_loop.run_app(&mut App {
        map,
        pointer: Pointer::default(),
        track: Vec::new(),
        started: Instant::now(),
        screen: None,
    })?)
}

impl App {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<Screen, Box<dyn Error>> {
        let window = Arc::new(
            event_loop.create_window(Window::default_attributes().with_title("Click a feature"))?,
        );
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(
                Box::new(event_loop.owned_display_handle()),
            ));
        let surface = instance.create_surface(window.clone())?;
        let adapter = pollster::block_on(instance.request_adapter(&wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        }))?;
        let (device, queue) =
            pollster::block_on(adapter.request_device(&Device::descriptor(&adapter)))?;
        let config = surface
            .get_default_config(&adapter, 1, 1)
            .ok_or("the adapter cannot draw to the window")?;
        let device = Device::new(adapter, device, queue);
        self.map.detail = device.detail(Quality::Interactive);
        let renderer =
            MapRenderer::new(&device.device, device.options(config.format, Quality::Interactive));
        Ok(Screen { window, surface, config, device, renderer, targets: None })
    }

    fn sail(&mut self) -> Result<(), hypso_map::Error> {
        let (lake, left) = (
            hypso_map::source::sample::lake_center(),
            f64::from(FIXES) - 1.0 - self.track.len() as f64,
        );
        self.track.push([lake.lon_deg + 0.002 * (0.4 * left).sin(), lake.lat_deg - 0.0004 * left]);
        let shapes = json!([{"type": "LineString", "coordinates": self.track}, {"type": "Point", "coordinates": self.track.last()}]);
        self.map.set_geojson("boat", json!({"type": "Feature", "properties": {"name": "Swift"}, "geometry": {"type": "GeometryCollection", "geometries": shapes}}))
    }

    fn handle(&mut self, event: &WindowEvent) -> Result<(), Box<dyn Error>> {
        let (Some(screen), now) = (&mut self.screen, self.started.elapsed()) else { return Ok(()) };
        if let Some(pixel) = self.pointer.handle(event, now, &mut self.map) {
            let features = self.map.features_at(pixel)?;
            let names = features
                .iter()
                .map(|feature| format!("{} {}", feature.layer, json!(feature.properties)));
            let name = Vec::from_iter(names).join(" over ");
            screen.window.set_title(&name);
            println!("clicked {name}");
        }
        let size = screen.window.inner_size();
        let (WindowEvent::RedrawRequested, Ok(viewport)) =
            (event, Viewport::new(size.width, size.height, screen.window.scale_factor()))
        else {
            return Ok(());
        };

        let gpu = screen.device.gpu();
        screen.targets.take_if(|targets| targets.size_px() != viewport.size_px());
        let targets = screen.targets.get_or_insert_with(|| {
            [screen.config.width, screen.config.height] = viewport.size_px();
            screen.surface.configure(gpu.device, &screen.config);
            Targets::new(
                gpu.device,
                &screen.device.options(screen.config.format, Quality::Interactive),
                viewport.size_px(),
            )
        });
        let (wgpu::CurrentSurfaceTexture::Success(frame)
        | wgpu::CurrentSurfaceTexture::Suboptimal(frame)) = screen.surface.get_current_texture()
        else {
            screen.targets = None;
            return Ok(());
        };
        self.map.set_viewport(viewport);
        self.map.update(now, screen.device.bake_cost());
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        screen.renderer.prepare(gpu, &mut encoder, &self.map);
        screen.renderer.draw(&mut targets.begin_pass(
            &mut encoder,
            &frame.texture.create_view(&Default::default()),
            wgpu::Color::WHITE,
        ));
        gpu.queue.submit([encoder.finish()]);
        gpu.queue.present(frame);

        let boat = self.map.project(hypso_map::source::sample::lake_center(), 0.0);
        if let Some(boat) = boat.filter(|_| {
            self.track.len() == FIXES as usize
                && self.map.next_frame(now).is_none()
                && self.map.is_settled()
        }) {
            println!("moored at {:.0} {:.0}", boat.pixel[0], boat.pixel[1]);
        }
        Ok(())
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.screen = Some(self.open(event_loop).expect("a window opens"));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if event == WindowEvent::CloseRequested {
            event_loop.exit();
        }
        self.handle(&event).unwrap_or_else(|error| eprintln!("{error}"));
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let next_fix = |fixes: usize| (fixes < FIXES as usize).then(|| FIX_INTERVAL * fixes as u32);
        let now = self.started.elapsed();
        if next_fix(self.track.len()).is_some_and(|at| at <= now) {
            self.sail().expect("the track is valid");
        }
        let next_frame = self.map.next_frame(now);
        self.screen
            .iter()
            .filter(|_| next_frame.is_some_and(|at| at <= now))
            .for_each(|screen| screen.window.request_redraw());
        let wake = next_frame.into_iter().chain(next_fix(self.track.len())).min();
        event_loop.set_control_flow(
            wake.map_or(ControlFlow::Wait, |at| ControlFlow::WaitUntil(self.started + at)),
        );
    }
}
