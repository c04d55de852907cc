use std::time::Duration;

use hypso_tilecover::glam::DVec2;

use crate::gesture::Hand;
use crate::{Camera, Clearance, Gesture, Ground};

/// A glide loses two thirds of its speed in this time, and is over after six of them.
const GLIDE: Duration = Duration::from_millis(280);

/// A wheel or a key has no release, so its gesture ends after this pause.
const PAUSE: Duration = Duration::from_millis(200);

/// A drag's speed is its mean over about this long.
const SPEED_MEMORY: Duration = Duration::from_millis(50);

/// How often the focus is put back on the ground after one gesture, as finer data arrives. The
/// limit stops it from hopping for ever between two levels of data.
const MAX_REFOCUSES: u8 = 4;

/// The camera in someone's hands. Its eye moves only as they move it, or to clear the ground.
#[derive(Clone, Debug, Default)]
pub(crate) struct Steering {
    /// `None` between gestures.
    hand: Option<Hand>,
    last_input: Duration,
    last_update: Duration,
    /// Of the focus, in world units a second.
    velocity: DVec2,
    refocuses: u8,
}

impl Steering {
    pub(crate) fn apply(
        &mut self,
        camera: &mut Camera,
        gesture: Gesture,
        at: Duration,
        limits: (Clearance, f64),
        ground: &mut impl Ground,
    ) {
        let (clearance, max_pitch_deg) = limits;
        let hand = self.hand.get_or_insert_with(|| Hand::new(camera, clearance, ground));
        let pause = at.saturating_sub(std::mem::replace(&mut self.last_input, at));
        let kept = (-pause.div_duration_f64(SPEED_MEMORY)).exp();
        let before = std::mem::take(&mut self.velocity) * kept;
        match gesture {
            Gesture::Grab(pixel) => hand.grab(camera, pixel, ground),
            Gesture::DragTo(pixel) => {
                self.velocity = before
                    + hand.drag_to(camera, pixel) * (1.0 - kept) / pause.as_secs_f64().max(1e-6)
            }
            Gesture::Release => {
                // However hard the fling, it stops within a couple of pictures.
                let picture = camera.distance_m() / camera.view().pinhole().metres_per_unit;
                let flings = hand.grip.take().is_some() && before.length() > 0.05 * picture;
                self.velocity =
                    if flings { before.clamp_length_max(6.0 * picture) } else { DVec2::ZERO };
                self.last_update = at;
            }
            Gesture::Zoom { levels, about } => hand.zoom(camera, levels, about, ground),
            Gesture::Turn { bearing_deg, pitch_deg } => {
                camera.turn(bearing_deg, pitch_deg, max_pitch_deg)
            }
            Gesture::Look { bearing_deg, pitch_deg } => camera.look(bearing_deg, pitch_deg),
            Gesture::Pinch { from, to } => {
                let ([middle, new_middle], [span, new_span]) =
                    ([from, to].map(|[a, b]| a.midpoint(b)), [from, to].map(|[a, b]| b - a));
                let grip = hand.grip.take();
                hand.grab(camera, middle, ground);
                let held = camera.view().ray(middle);
                if span.length().min(new_span.length()) >= 1.0 {
                    hand.zoom(camera, (new_span.length() / span.length()).log2(), middle, ground);
                    camera.turn(-span.angle_to(new_span).to_degrees(), 0.0, max_pitch_deg);
                }
                hand.regrip(camera, held);
                hand.drag_to(camera, new_middle);
                hand.grip = grip.and(hand.grip);
            }
        }
        hand.keep_clear(camera, ground);
    }

    pub(crate) fn update(&mut self, camera: &mut Camera, now: Duration, ground: &mut impl Ground) {
        let elapsed = now.saturating_sub(std::mem::replace(&mut self.last_update, now));
        if let Some(hand) = self.hand.filter(|hand| hand.grip.is_none()) {
            if self.velocity != DVec2::ZERO {
                let kept = (-elapsed.div_duration_f64(GLIDE)).exp();
                camera.move_focus((self.velocity * GLIDE.as_secs_f64() * (1.0 - kept)).extend(0.0));
                hand.keep_clear(camera, ground);
                self.velocity *= kept;
            }
            if now >= self.ends_at() {
                (self.hand, self.velocity, self.refocuses) = (None, DVec2::ZERO, 0);
            }
        }
        camera.lift_out_of(ground);
        if self.hand.is_none() && self.refocuses < MAX_REFOCUSES && camera.refocus(ground) {
            self.refocuses += 1;
            camera.lift_out_of(ground);
        }
    }

    /// When it next changes with no more input.
    pub(crate) fn next_change(&self, now: Duration) -> Option<Duration> {
        let is_free = self.hand.is_some_and(|hand| hand.grip.is_none());
        is_free.then(|| if self.velocity == DVec2::ZERO { self.ends_at() } else { now })
    }

    fn ends_at(&self) -> Duration {
        self.last_input.saturating_add(if self.velocity == DVec2::ZERO { PAUSE } else { 6 * GLIDE })
    }
}
