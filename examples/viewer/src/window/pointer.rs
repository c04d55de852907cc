use std::time::Duration;

use hypso_map::Gesture;
use hypso_map::render::camera::Rig;
use hypso_map::render::tilecover::glam::DVec2;
use winit::event::{ElementState, MouseButton, MouseScrollDelta, Touch, TouchPhase, WindowEvent};
use winit::keyboard::ModifiersState;

const DOUBLE_CLICK: Duration = Duration::from_millis(350);

/// What a logical pixel of a right-drag adds to the bearing and to the pitch.
const DEGREES_PER_PX: DVec2 = DVec2::new(0.3, -0.25);

/// The zoom levels in one notch of a wheel, and in one logical pixel of a touchpad's scroll.
const LEVELS_PER_NOTCH: f64 = 0.35;
const LEVELS_PER_PX: f64 = 0.006;

/// Turns the mouse, the touchpad and fingers into gestures.
#[derive(Default)]
pub struct Pointer {
    /// `None` outside the window.
    pub position: Option<DVec2>,
    pub modifiers: ModifiersState,
    drag: Option<Drag>,
    last_click: Option<(Duration, DVec2)>,
    fingers: Vec<(u64, DVec2)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Drag {
    Pan,
    Turn,
    Look,
}

/// A double click or a double tap, which zooms by a level.
pub struct DoubleClick(pub DVec2);

impl Pointer {
    /// Steers `rig` by `event`.
    pub fn handle(
        &mut self,
        event: &WindowEvent,
        now: Duration,
        rig: &mut Rig,
    ) -> Option<DoubleClick> {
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
                return self.click(now, about).filter(|_| drag == Drag::Pan);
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
                return self.touch(touch, now, viewport.pixel_ratio(), steer);
            }
            _ => {}
        }
        None
    }

    /// One finger pans, two pinch, and three pitch.
    fn touch(
        &mut self,
        Touch { id, phase, location, .. }: Touch,
        now: Duration,
        pixel_ratio: f64,
        mut steer: impl FnMut(Gesture),
    ) -> Option<DoubleClick> {
        let at = DVec2::new(location.x, location.y);
        let Some(index) = self.fingers.iter().position(|(known, _)| *known == id) else {
            self.fingers.push((id, at));
            steer(Gesture::Grab(self.fingers[0].1));
            return None;
        };
        let from = std::mem::replace(&mut self.fingers[index].1, at);
        if phase != TouchPhase::Moved {
            self.fingers.remove(index);
            steer(
                self.fingers.first().map_or(Gesture::Release, |&(_, other)| Gesture::Grab(other)),
            );
            return self.click(now, at).filter(|_| self.fingers.is_empty());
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

    fn click(&mut self, now: Duration, at: DVec2) -> Option<DoubleClick> {
        let is_second = |(time, place): (Duration, DVec2)| {
            now - time < DOUBLE_CLICK && place.distance(at) < 12.0
        };
        let is_double = self.last_click.take().is_some_and(is_second);
        self.last_click = (!is_double).then_some((now, at));
        is_double.then_some(DoubleClick(at))
    }
}
