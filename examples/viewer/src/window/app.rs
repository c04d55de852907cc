use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use hypso_map::render::camera::AutoFlatten;
use hypso_map::source::Location;
use hypso_map::{Map, Orbit, Pointer, Quality};
use winit::application::ApplicationHandler;
use winit::event::{ElementState, KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use super::keys::{self, Request};
use super::overlay::Overlay;

use super::screen::Screen;
use crate::args::MapArgs;

/// How often the style's file is checked for a new save.
const WATCH_INTERVAL: Duration = Duration::from_millis(250);

/// What other threads tell the window.
#[derive(Clone, Copy, Debug)]
pub enum Wake {
    TileArrived,
    StyleSaved,
}

pub struct App {
    map: Map,
    args: MapArgs,
    home: Orbit,
    /// `None` until the window has opened.
    screen: Option<Screen>,
    pointer: Pointer,
    overlay: Overlay,
    /// Whether something that the map does not know of has changed.
    is_dirty: bool,
    logs_frames: bool,
    /// How many frames in a row have lost their device.
    losses: u32,
    started: Instant,
    outcome: Result<()>,
}

impl App {
    pub fn new(
        mut map: Map,
        args: MapArgs,
        logs_frames: bool,
        event_loop: &EventLoop<Wake>,
    ) -> Self {
        let proxy = event_loop.create_proxy();
        map.set_waker(move || _ = proxy.send_event(Wake::TileArrived));
        map.switch().auto = AutoFlatten::default();
        args.style
            .iter()
            .chain(&args.surface)
            .for_each(|path| watch(path.into(), event_loop.create_proxy()));
        let (home, pointer, overlay) =
            (map.camera().orbit(), Pointer::default(), Overlay::default());
        Self {
            map,
            args,
            home,
            screen: None,
            pointer,
            overlay,
            is_dirty: true,
            logs_frames,
            losses: 0,
            started: Instant::now(),
            outcome: Ok(()),
        }
    }

    pub fn outcome(self) -> Result<()> {
        self.outcome
    }

    fn draw(&mut self) {
        let Some((viewport, screen)) =
            self.screen.as_mut().and_then(|screen| Some((screen.viewport()?, screen)))
        else {
            return;
        };
        let start = self.started.elapsed();
        self.map.set_viewport(viewport);
        self.map.update(start, screen.device.bake_cost());
        screen.renderer.set_captions(
            screen.device.gpu(),
            &self.overlay.captions(&self.map, self.pointer.position),
        );
        self.is_dirty = !screen.draw(&self.map);

        let time = self.started.elapsed() - start;
        self.overlay.note_frame(time);
        if self.logs_frames {
            eprintln!("frame: {time:.1?}, {:?}, {:?}", self.map.switch().phase(), self.map.stats());
        }
    }

    /// Starts again on a new device if the last frame lost its own. Three in a row is too many.
    fn mend_screen(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let Some(fault) = self.screen.as_ref().and_then(Screen::fault) else {
            self.losses = 0;
            return Ok(());
        };
        self.losses += 1;
        anyhow::ensure!(self.losses < 3, "{fault}");
        eprintln!("warning: {fault}; starting again");
        // A window can have only one surface, so the old one goes first.
        let window = self.screen.take().map(|screen| screen.window);
        self.screen = window.map(|window| Screen::on(window, event_loop)).transpose()?;
        self.map.forget_gpu();
        Ok(())
    }

    fn press(&mut self, event: &KeyEvent, event_loop: &ActiveEventLoop) -> Result<()> {
        let shift = self.pointer.modifiers.shift_key();
        match keys::press(&event.logical_key, shift, &mut self.map, self.home)? {
            Some(Request::Say(message)) => self.overlay.message = Some(message),
            Some(Request::ToggleHelp) => self.overlay.shows_help ^= true,
            Some(Request::ToggleFigures) => self.overlay.shows_figures ^= true,
            Some(Request::Screenshot) => self.save_screenshot()?,
            Some(Request::PrintCamera) => {
                println!("{}", crate::camera_args::describe(&mut self.map))
            }
            Some(Request::Quit) => event_loop.exit(),
            None => {}
        }
        Ok(())
    }

    /// Saves the map with its attribution alone, under the first name that is free.
    fn save_screenshot(&mut self) -> Result<()> {
        let Some(screen) = &mut self.screen else { return Ok(()) };
        let names = (1..).map(|number| PathBuf::from(format!("hypso-{number:03}.png")));
        let path = names.into_iter().find(|path| !path.exists()).unwrap_or_default();
        screen
            .renderer
            .set_captions(screen.device.gpu(), &self.overlay.captions(&self.map, None)[..1]);
        crate::output::save_picture(screen.screenshot()?, &path)?;
        eprintln!("saved {}", path.display());
        self.overlay.message = Some(format!("saved {}", path.display()));
        Ok(())
    }

    fn reload_style(&mut self) {
        let reloaded = self.args.style().and_then(|style| Ok(self.map.set_style(style)?));
        let fault = reloaded.and_then(|()| self.args.set_surface(&mut self.map));
        self.overlay.style_error = fault.unwrap_or_else(|error| Some(format!("{error:#}")));
        match &self.overlay.style_error {
            Some(error) => eprintln!("error: {error}"),
            None => self.map.warnings().iter().for_each(|warning| eprintln!("warning: {warning}")),
        }
    }
}

impl ApplicationHandler<Wake> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let style = self.args.style.as_deref().and_then(|style| Location::parse(style).ok());
        let title = style.map_or("hypso".into(), |style| format!("hypso: {style}"));
        if self.screen.is_none() {
            match Screen::open(event_loop, &title, self.args.size) {
                Ok(screen) => {
                    self.map.detail = self.screen.insert(screen).device.detail(Quality::Interactive)
                }
                Err(error) => {
                    self.outcome = Err(error);
                    event_loop.exit();
                }
            }
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, wake: Wake) {
        if let Wake::StyleSaved = wake {
            self.reload_style();
            self.is_dirty = true;
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let now = self.started.elapsed();
        self.map.set_time(now);
        let result = match &event {
            WindowEvent::RedrawRequested => {
                self.draw();
                if let Err(error) = self.mend_screen(event_loop) {
                    self.outcome = Err(error);
                    event_loop.exit();
                }
                return;
            }
            WindowEvent::CloseRequested | WindowEvent::Destroyed => return event_loop.exit(),
            WindowEvent::KeyboardInput {
                event: key @ KeyEvent { state: ElementState::Pressed, .. },
                is_synthetic: false,
                ..
            } => {
                (self.overlay.message, self.is_dirty) = (None, true);
                self.press(key, event_loop)
            }
            _ => {
                use WindowEvent::{CursorLeft, CursorMoved, Occluded, Resized, ScaleFactorChanged};
                self.is_dirty |= matches!(
                    event,
                    Resized(_)
                        | ScaleFactorChanged { .. }
                        | Occluded(false)
                        | CursorMoved { .. }
                        | CursorLeft { .. }
                );
                self.pointer.handle(&event, now, &mut self.map);
                Ok(())
            }
        };
        if let Err(error) = result {
            self.overlay.message = Some(format!("{error:#}"));
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let now = self.started.elapsed();
        let screen = self.screen.as_ref().filter(|screen| screen.viewport().is_some());
        let due = self.is_dirty.then_some(now).or(self.map.next_frame(now));
        event_loop.set_control_flow(match screen.zip(due) {
            Some((_, at)) if at > now => ControlFlow::WaitUntil(self.started + at),
            Some((screen, _)) => {
                screen.window.request_redraw();
                ControlFlow::Wait
            }
            None => ControlFlow::Wait,
        });
    }
}

/// Tells the window of each save. Editors often replace a file, which polling its path survives.
fn watch(path: PathBuf, proxy: EventLoopProxy<Wake>) {
    let stamp =
        move || std::fs::metadata(&path).and_then(|file| Ok((file.modified()?, file.len()))).ok();
    let mut last = stamp();
    std::thread::spawn(move || {
        loop {
            std::thread::sleep(WATCH_INTERVAL);
            let Some(now) = stamp() else { continue };
            if last.replace(now) != Some(now) && proxy.send_event(Wake::StyleSaved).is_err() {
                return;
            }
        }
    });
}
