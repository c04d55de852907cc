use std::time::Duration;

use hypso_render::camera::Rig;
use hypso_render::tilecover::glam::DVec2;
use winit::event::{ElementState, MouseButton, MouseScrollDelta, Touch, TouchPhase, WindowEvent};
use winit::keyboard::ModifiersState;

use crate::{Gesture, Map};

/// A pointer that moves further than this many physical pixels has not clicked.
const CLICK_PX: f64 = 12.0;
const DOUBLE_CLICK: Duration = Duration::from_millis(350);

/// What a logical pixel of a right-drag adds to the bearing and to the pitch.
const DEGREES_PER_PX: DVec2 = DVec2::new(0.3, -0.25);

/// The zoom levels in one notch of a wheel, and in one logical pixel of a touchpad's scroll.
const LEVELS_PER_NOTCH: f64 = 0.35;
const LEVELS_PER_PX: f64 = 0.006;

/// Turns the mouse, the touchpad and fingers into gestures.
#[derive(Debug, Default)]
pub struct Pointer {
    /// `None` outside the window.
    pub position: Option<DVec2>,
    /// The keys that are held.
    pub modifiers: ModifiersState,
    drag: Option<Drag>,
    pressed_at: DVec2,
    last_click: Option<(Duration, DVec2)>,
    fingers: Vec<(u64, DVec2)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Drag {
    Pan,
    Turn,
    Look,
}

impl Pointer {
    /// Steers `map` by `event`, and returns the pixel of a click or a tap. A second one zooms in.
    pub fn handle(
        &mut self,
        event: &WindowEvent,
        now: Duration,
        map: &mut Map,
    ) -> Option<[f64; 2]> {
        map.set_time(now);
        let at = self
            .steer(event, now, map.rig())
            .filter(|at| at.distance(self.pressed_at) < CLICK_PX)?;
        let is_double = self.last_click.take().is_some_and(|(time, place)| {
            now.saturating_sub(time) < DOUBLE_CLICK && place.distance(at) < CLICK_PX
        });
        if is_double {
            map.zoom_towards(at.into(), if self.modifiers.shift_key() { -1.0 } else { 1.0 });
            return None;
        }
        self.last_click = Some((now, at));
        Some(at.into())
    }

    /// Returns where the pointer was let go, if it was.
    fn steer(&mut self, event: &WindowEvent, now: Duration, rig: &mut Rig) -> Option<DVec2> {
        let viewport = rig.camera().viewport();
        let about = self.position.unwrap_or(viewport.center_px());
        let is_first_person = rig.camera().orbit().pitch_deg > rig.max_pitch_deg || rig.is_posed();
        let mut steer = |gesture| rig.steer(gesture, now);
        match *event {
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::CursorLeft { .. } if self.drag.is_none() => self.position = None,
            WindowEvent::CursorMoved { position, .. } => {
                let to = *self.position.insert(DVec2::new(position.x, position.y));
                let turn_deg = (to - about) / viewport.pixel_ratio() * DEGREES_PER_PX;
                match self.drag? {
                    Drag::Pan => steer(Gesture::DragTo(to)),
                    Drag::Turn => {
                        steer(Gesture::Turn { bearing_deg: turn_deg.x, pitch_deg: turn_deg.y })
                    }
                    // The view follows the hand, at about the rate at which the picture moves.
                    Drag::Look => steer(Gesture::Look {
                        bearing_deg: -0.25 * turn_deg.x,
                        pitch_deg: -0.25 * turn_deg.y,
                    }),
                }
            }
            WindowEvent::MouseInput { state: ElementState::Pressed, button, .. } => {
                self.pressed_at = about;
                steer(Gesture::Grab(about));
                let pans = button == MouseButton::Left && !self.modifiers.control_key();
                let turn = if is_first_person || self.modifiers.shift_key() {
                    Drag::Look
                } else {
                    Drag::Turn
                };
                self.drag = Some(if pans { Drag::Pan } else { turn });
            }
            WindowEvent::MouseInput { .. } | WindowEvent::Focused(false) => {
                let drag = self.drag.take()?;
                steer(Gesture::Release);
                return Some(about).filter(|_| drag == Drag::Pan);
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let levels = match delta {
                    MouseScrollDelta::LineDelta(_, notches) => {
                        f64::from(notches) * LEVELS_PER_NOTCH
                    }
                    MouseScrollDelta::PixelDelta(scroll) => {
                        scroll.y / viewport.pixel_ratio() * LEVELS_PER_PX
                    }
                };
                steer(Gesture::Zoom { levels, about });
            }
            WindowEvent::PinchGesture { delta, .. } => {
                steer(Gesture::Zoom { levels: (1.0 + delta).log2(), about })
            }
            WindowEvent::RotationGesture { delta, .. } => {
                steer(Gesture::Turn { bearing_deg: delta.into(), pitch_deg: 0.0 })
            }
            WindowEvent::Touch(touch) => {
                return self.touch(touch, viewport.pixel_ratio(), steer);
            }
            _ => {}
        }
        None
    }

    /// One finger pans, two pinch, and three pitch.
    fn touch(
        &mut self,
        Touch { id, phase, location, .. }: Touch,
        pixel_ratio: f64,
        mut steer: impl FnMut(Gesture),
    ) -> Option<DVec2> {
        let at = DVec2::new(location.x, location.y);
        let Some(index) = self.fingers.iter().position(|(known, _)| *known == id) else {
            self.fingers.push((id, at));
            self.pressed_at = at;
            steer(Gesture::Grab(self.fingers[0].1));
            return None;
        };
        let from = std::mem::replace(&mut self.fingers[index].1, at);
        if phase != TouchPhase::Moved {
            self.fingers.remove(index);
            steer(
                self.fingers.first().map_or(Gesture::Release, |&(_, other)| Gesture::Grab(other)),
            );
            return Some(at).filter(|_| self.fingers.is_empty());
        }
        steer(match self.fingers[..] {
            [_] => Gesture::DragTo(at),
            [_, _] => Gesture::Pinch {
                from: [from, self.fingers[1 - index].1],
                to: [at, self.fingers[1 - index].1],
            },
            _ => Gesture::Turn {
                bearing_deg: 0.0,
                pitch_deg: (at - from).y / pixel_ratio * DEGREES_PER_PX.y / 3.0,
            },
        });
        None
    }
}
