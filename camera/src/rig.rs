use std::sync::Arc;
use std::time::Duration;

use crate::flight::Flight;
use crate::route::Route;
use crate::steering::Steering;
use crate::{Camera, CameraError, Clearance, Gesture, Ground, Orbit, Pose, Track};

/// A [`Camera`] over time: jumps, poses, gestures and flights.
///
/// Orders take effect in [`update`](Self::update), which is given the time and the ground. Times
/// count from any start that stays fixed.
///
/// ```
/// use std::time::Duration;
/// use hypso_camera::{Camera, Gesture, Orbit, Rig, Viewport};
///
/// let orbit = Orbit { zoom: 12.0, ..Orbit::default() };
/// let mut rig = Rig::new(Camera::new(orbit, Viewport::new(800, 600, 1.0)?)?);
/// let mut plateau = |_world| Some(3_000.0);
///
/// // However far the wheel turns, the eye stops a sixteenth of its altitude over the ground.
/// rig.steer(Gesture::Zoom { levels: 10.0, about: [400.0, 300.0].into() }, Duration::ZERO);
/// assert_eq!(rig.update(Duration::ZERO, &mut plateau).eye().z.round(), 3_200.0);
/// # Ok::<(), hypso_camera::CameraError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Rig {
    camera: Camera,
    mode: Mode,
    inputs: Vec<(Gesture, Duration)>,
    is_placed: bool,
    follows_ground: bool,
    /// How close gestures and flights come to the ground. A jump or a pose may be closer.
    pub clearance: Clearance,
    /// How far a [`Gesture::Turn`] may pitch. By default 85.
    pub max_pitch_deg: f64,
}

#[derive(Clone, Debug)]
enum Mode {
    /// The centre and zoom stay as they were given, and the eye follows the ground.
    At(Orbit),
    Posed(Pose),
    Steered(Steering),
    Flying(Flight),
}

impl Rig {
    /// A rig that holds `camera`.
    pub fn new(camera: Camera) -> Self {
        let (mode, clearance) = (Mode::At(camera.orbit()), Clearance::default());
        Self {
            camera,
            mode,
            inputs: Vec::new(),
            is_placed: false,
            follows_ground: false,
            clearance,
            max_pitch_deg: 85.0,
        }
    }

    /// The camera as of the last update or jump.
    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    /// Changes the viewport, the field of view or the view distance.
    pub fn adjust<T>(&mut self, mut change: impl FnMut(&mut Camera) -> T) -> T {
        if let Mode::Flying(Flight {
            route: Route::Between { from: camera, .. } | Route::Along { like: camera, .. },
            ..
        }) = &mut self.mode
        {
            change(camera);
        }
        change(&mut self.camera)
    }

    /// Whether it has had any order. Until then, its camera is only a default.
    pub fn is_placed(&self) -> bool {
        self.is_placed
    }

    /// Whether it holds a [`Pose`].
    pub fn is_posed(&self) -> bool {
        matches!(self.mode, Mode::Posed(_))
    }

    /// Goes to `orbit` at once. The result depends on the ground alone, and not on where it was.
    pub fn jump_to(&mut self, orbit: Orbit) -> Result<(), CameraError> {
        self.camera.set_orbit(orbit)?;
        self.enter(Mode::At(orbit));
        Ok(())
    }

    /// Goes to `pose` at once.
    pub fn set_pose(&mut self, pose: Pose) -> Result<(), CameraError> {
        self.camera.set_pose(pose, &mut |_| None)?;
        self.enter(Mode::Posed(pose));
        Ok(())
    }

    /// Moves straight to `orbit`, over any ridges.
    pub fn ease_to(&mut self, orbit: Orbit, duration: Duration) -> Result<(), CameraError> {
        self.start_flight(
            orbit,
            Route::Between { from: self.camera.into(), to: orbit, arcs: false },
            duration,
        )
    }

    /// Flies to `orbit`, zooming out on the way as far as the distance calls for.
    pub fn fly_to(&mut self, orbit: Orbit, duration: Duration) -> Result<(), CameraError> {
        self.start_flight(
            orbit,
            Route::Between { from: self.camera.into(), to: orbit, arcs: true },
            duration,
        )
    }

    /// Flies along `track` at an even speed, looking the way that it goes.
    pub fn follow(
        &mut self,
        track: Track,
        zoom: f64,
        pitch_deg: f64,
        duration: Duration,
    ) -> Result<(), CameraError> {
        let (orbit, mut like) =
            (Orbit { center: track.start(), zoom, pitch_deg, ..Orbit::default() }, self.camera);
        like.set_orbit(orbit)?;
        self.start_flight(
            orbit,
            Route::Along { track: Arc::new(track), like: like.into() },
            duration,
        )
    }

    /// Takes a gesture that was made at the time `at`. One with a value that is not finite is ignored.
    pub fn steer(&mut self, gesture: Gesture, at: Duration) {
        if gesture.is_finite() {
            self.inputs.push((gesture, at));
            self.is_placed = true;
        }
    }

    /// Has the next update put the focus on the ground and keep the zoom, even in a gesture. Call
    /// it when the exaggeration changes.
    pub fn ground_was_rescaled(&mut self) {
        self.follows_ground = true;
    }

    /// Brings the camera to the time `now`. Its eye is then over any ground that is known.
    pub fn update(&mut self, now: Duration, ground: &mut impl Ground) -> &Camera {
        if std::mem::take(&mut self.follows_ground) && matches!(self.mode, Mode::Steered(_)) {
            self.camera.rest_on(ground);
        }
        if !self.inputs.is_empty() && !matches!(self.mode, Mode::Steered(_)) {
            // A camera that has not been drawn yet is not on the ground.
            self.advance(now, ground);
            self.mode = Mode::Steered(Steering::default());
        }
        if let Mode::Steered(steering) = &mut self.mode {
            for (gesture, at) in self.inputs.drain(..) {
                steering.apply(
                    &mut self.camera,
                    gesture,
                    at,
                    (self.clearance, self.max_pitch_deg),
                    ground,
                );
            }
        }
        self.advance(now, ground);
        &self.camera
    }

    /// When an update is next due, unless an order or new ground comes first.
    pub fn next_update(&self, now: Duration) -> Option<Duration> {
        match &self.mode {
            _ if !self.inputs.is_empty() => Some(now),
            Mode::Flying(_) => Some(now),
            Mode::Steered(steering) => steering.next_change(now),
            Mode::At(_) | Mode::Posed(_) => None,
        }
    }

    /// In a flight, a camera that is still to come, whose tiles are worth loading: the last one, or
    /// along a track the next that sees other ground.
    pub fn ahead(&self, now: Duration) -> Option<Camera> {
        let Mode::Flying(flight) = &self.mode else { return None };
        Some(flight.ahead(now))
    }

    fn advance(&mut self, now: Duration, ground: &mut impl Ground) {
        // Orbits and poses were checked when they were given.
        match &mut self.mode {
            Mode::At(orbit) => {
                let _ = self.camera.set_orbit(*orbit);
                self.camera.rest_on(ground);
            }
            Mode::Posed(pose) => _ = self.camera.set_pose(*pose, ground),
            Mode::Steered(steering) => steering.update(&mut self.camera, now, ground),
            Mode::Flying(flight) => {
                self.camera = flight.camera_at(now, self.clearance, ground);
                if flight.share(now) == 1.0 {
                    self.mode = match flight.route {
                        Route::Between { to, .. } => Mode::At(to),
                        Route::Along { .. } => Mode::Steered(Steering::default()),
                    };
                    self.advance(now, ground);
                }
            }
        }
    }

    fn start_flight(
        &mut self,
        orbit: Orbit,
        route: Route,
        duration: Duration,
    ) -> Result<(), CameraError> {
        orbit.check()?;
        self.enter(Mode::Flying(Flight::new(route, duration, self.camera.focus.z)));
        Ok(())
    }

    fn enter(&mut self, mode: Mode) {
        (self.mode, self.is_placed) = (mode, true);
        self.inputs.clear();
    }
}
