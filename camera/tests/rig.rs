//! Gestures, poses and flights.

use std::time::Duration;

use hypso_camera::tilecover::glam::{DVec2, DVec3};
use hypso_camera::tilecover::{LonLat, metres_per_unit};
use hypso_camera::*;
use proptest::prelude::*;

const MS: Duration = Duration::from_millis(1);
const HOME: LonLat = LonLat::new(6.887, 45.879);
const MIDDLE: DVec2 = DVec2::new(400.0, 300.0);

fn orbit(zoom: f64, pitch_deg: f64) -> Orbit {
    Orbit { center: HOME, zoom, pitch_deg, ..Orbit::default() }
}

fn from_home_m(world: DVec2) -> DVec2 {
    (world - HOME.to_world()) * metres_per_unit(HOME.to_world().y)
}

fn place(east_m: f64, south_m: f64) -> LonLat {
    LonLat::from_world(
        HOME.to_world() + DVec2::new(east_m, south_m) / metres_per_unit(HOME.to_world().y),
    )
}

/// A rig, its ground as a function of the metres from home, and a clock of 16 ms frames.
struct Session {
    rig: Rig,
    ground_m: Box<dyn Fn(DVec2) -> Option<f64>>,
    now: Duration,
}

impl Session {
    fn new(orbit: Orbit, ground_m: impl Fn(DVec2) -> Option<f64> + 'static) -> Self {
        let rig = Rig::new(Camera::new(orbit, Viewport::new(800, 600, 1.0).unwrap()).unwrap());
        let mut session = Self { rig, ground_m: Box::new(ground_m), now: Duration::ZERO };
        session.frame();
        session
    }

    fn frame(&mut self) -> Camera {
        self.now += 16 * MS;
        *self.rig.update(self.now, &mut |world| (self.ground_m)(from_home_m(world)))
    }

    fn steer(&mut self, gesture: Gesture) -> Camera {
        self.rig.steer(gesture, self.now);
        self.frame()
    }

    /// Every frame until no more is due.
    fn run(&mut self) -> Vec<Camera> {
        let frames = Vec::from_iter(
            (0..2_000).map_while(|_| self.rig.next_update(self.now).map(|_| self.frame())),
        );
        assert!(frames.len() < 2_000, "it never comes to rest");
        frames
    }

    fn clearance_m(&self) -> Option<f64> {
        let eye = self.rig.camera().eye();
        Some(eye.z - (self.ground_m)(from_home_m(eye.truncate()))?)
    }
}

fn summit_m(at: DVec2) -> Option<f64> {
    Some((3_800.0 - 0.6 * at.length()).max(1_000.0))
}

fn metres_between(a: DVec3, b: DVec3) -> f64 {
    (from_home_m(a.truncate()) - from_home_m(b.truncate())).extend(a.z - b.z).length()
}

#[test]
fn the_floor_holds_at_and_below_sea_level() {
    let altitudes_m = [-430.0, 0.0, 15.0, 3_000.0]
        .map(|ground_m| Clearance::default().least_altitude_m(ground_m));
    assert_eq!(altitudes_m, [-428.0, 2.0, 17.0, 3_200.0]);
}

#[test]
fn a_close_zoom_on_a_high_summit_is_kept_though_a_gesture_could_not_reach_it() {
    let mut session = Session::new(orbit(16.27, 70.0), summit_m);
    assert_eq!((session.frame().orbit().zoom, session.frame().focus().z), (16.27, 3_800.0));
    session.rig.jump_to(orbit(21.0, 0.0)).unwrap();
    assert_eq!(session.frame().orbit().zoom, 21.0);
    // It is inside the clearance already. That stops a zoom in, and drives no zoom out.
    assert!(
        (session.steer(Gesture::Zoom { levels: 1.0, about: MIDDLE }).orbit().zoom - 21.0).abs()
            < 1e-6
    );
}

#[test]
fn a_drag_keeps_the_grabbed_ground_under_the_pointer_and_then_glides_to_rest() {
    let mut session = Session::new(orbit(13.0, 55.0), summit_m);
    let held = place(700.0, 900.0).to_world().extend(summit_m(DVec2::new(700.0, 900.0)).unwrap());
    let start = session.frame().view().project(held).unwrap();
    session.steer(Gesture::Grab(start));
    for step in 1..=10 {
        let pointer = start + DVec2::new(-12.0, -7.0) * f64::from(step);
        assert!(
            session.steer(Gesture::DragTo(pointer)).view().project(held).unwrap().distance(pointer)
                < 0.01
        );
    }
    let released = session.steer(Gesture::Release).eye();
    let frames = session.run();
    let steps_m =
        Vec::from_iter(frames.windows(2).map(|pair| metres_between(pair[0].eye(), pair[1].eye())));
    assert!(metres_between(released, frames[frames.len() - 1].eye()) > 500.0);
    // It only ever slows, through the moment when the focus finds the ground again.
    assert!(steps_m.windows(2).all(|pair| pair[1] <= pair[0] + 0.01));
    let focus = session.frame().focus();
    assert!((focus.z - summit_m(from_home_m(focus.truncate())).unwrap()).abs() < 0.01);
}

#[test]
fn a_drag_at_the_horizon_travels_a_bounded_way() {
    let mut session = Session::new(orbit(14.0, 85.0), |_| Some(0.0));
    let before = session.steer(Gesture::Grab(DVec2::new(400.0, 223.0)));
    let after = session.steer(Gesture::DragTo(DVec2::new(400.0, 233.0)));
    assert!(
        (metres_between(before.focus(), after.focus()) / before.metres_per_px() - 120.0).abs()
            < 0.1
    );
}

#[test]
fn finer_data_does_not_move_the_eye_in_or_after_a_gesture() {
    let mut session = Session::new(orbit(11.0, 60.0), |_| Some(500.0));
    let eye = session.steer(Gesture::Grab(MIDDLE)).eye();
    session.ground_m = Box::new(|_| Some(1_400.0));
    assert_eq!(session.frame().eye(), eye);
    session.steer(Gesture::Release);
    let rested = session.run().pop().unwrap();
    assert!(metres_between(rested.eye(), eye) < 0.01 && (rested.focus().z - 1_400.0).abs() < 0.01);
}

#[test]
fn a_zoom_holds_its_pivot_and_the_focuss_height_and_works_over_sky() {
    let mut session = Session::new(orbit(13.0, 80.0), |_| Some(2_000.0));
    let (pivot, about) =
        (session.frame().view().ray(DVec2::new(600.0, 400.0)), DVec2::new(600.0, 400.0));
    let pivot = pivot.at((2_000.0 - pivot.origin.z) / pivot.direction.z);
    let out = session.steer(Gesture::Zoom { levels: -1.0, about });
    assert!(out.view().project(pivot).unwrap().distance(about) < 0.5 && out.focus().z == 2_000.0);
    assert_eq!(
        session.steer(Gesture::Zoom { levels: -1.0, about: DVec2::ZERO }).orbit().zoom,
        11.0
    );
}

#[test]
fn a_pinch_takes_its_scale_and_angle_from_the_screen() {
    let mut session = Session::new(orbit(10.0, 70.0), |_| Some(0.0));
    let fingers = |half: DVec2| [DVec2::new(500.0, 400.0) - half, DVec2::new(500.0, 400.0) + half];
    let pinch = Gesture::Pinch {
        from: fingers(DVec2::X * 50.0),
        to: fingers(DVec2::from_angle(0.1) * 100.0),
    };
    let orbit = session.steer(pinch).orbit();
    assert!(
        (orbit.zoom - 11.0).abs() < 1e-9 && (orbit.bearing_deg + 0.1_f64.to_degrees()).abs() < 1e-9
    );
}

#[test]
fn an_eye_at_head_height_on_a_summit_can_look_up_and_is_not_thrown_by_a_drag() {
    let mut session = Session::new(orbit(5.0, 0.0), summit_m);
    let pose = Pose {
        eye: HOME,
        eye_m: 3_801.7,
        look_at: place(0.0, -5_000.0),
        look_at_m: Some(4_300.0),
        roll_deg: 20.0,
    };
    session.rig.set_pose(pose).unwrap();
    let posed = session.frame();
    assert!(
        posed.orbit().pitch_deg > 95.0
            && posed.orbit().roll_deg == 20.0
            && posed.view().pinhole().near_m < 0.1
    );
    assert!(
        metres_between(
            session.steer(Gesture::Look { bearing_deg: 40.0, pitch_deg: 5.0 }).eye(),
            posed.eye()
        ) < 0.01
    );
    session.steer(Gesture::Grab(MIDDLE));
    assert!((session.steer(Gesture::DragTo(MIDDLE + 3.0)).eye().z - 3_801.7).abs() < 0.1);

    session.rig.set_pose(Pose { eye_m: 0.0, look_at_m: None, ..pose }).unwrap();
    assert!(
        (session.frame().eye().z - 3_801.7).abs() < 1e-6
            && (session.frame().focus().z - 1_000.0).abs() < 1e-6
    );
    assert_eq!(
        session.rig.set_pose(Pose { eye_m: f64::NAN, ..pose }).unwrap_err().name,
        "the eye's altitude"
    );
}

#[test]
fn a_flight_clears_a_ridge_smoothly_and_ends_as_a_jump_would_though_its_height_comes_late() {
    let ridge_m =
        |at: DVec2| Some(500.0 + (2_500.0 - (at.x - 6_000.0).abs()).max(0.0) + 0.02 * at.x);
    let target = Orbit { center: place(12_000.0, 0.0), bearing_deg: 90.0, ..orbit(15.0, 70.0) };
    for flies in [false, true] {
        let mut session =
            Session::new(orbit(15.0, 70.0), move |at| ridge_m(at).filter(|_| at.x < 10_000.0));
        if flies {
            session.rig.fly_to(target, 4_000 * MS)
        } else {
            session.rig.ease_to(target, 4_000 * MS)
        }
        .unwrap();
        let mut frames = Vec::from_iter((0..200).map(|_| session.frame()));
        assert!(
            session
                .rig
                .ahead(session.now)
                .unwrap()
                .focus()
                .truncate()
                .distance(target.center.to_world())
                < 1e-12
        );
        session.ground_m = Box::new(ridge_m);
        frames.extend(session.run());

        assert!(frames.iter().all(|camera| camera.orbit().pitch_deg == 70.0
            && camera.clearance_m().is_none_or(|m| m > 50.0)));
        assert!(frames.windows(2).all(|pair| (pair[1].eye().z - pair[0].eye().z).abs() < 0.06 * pair[0].distance_m()));
        assert_eq!(frames.pop(), Some(Session::new(target, ridge_m).frame()));
    }
}

#[test]
fn following_a_track_looks_along_it_and_ignores_its_hairpins() {
    let zigzag = (0..=200).map(|i| place(50.0 * f64::from(i), 40.0 * f64::from(i % 2)));
    let mut session = Session::new(orbit(5.0, 0.0), |at| Some(800.0 + 0.1 * at.x));
    session.rig.follow(Track::new(zigzag).unwrap(), 14.0, 65.0, 5_000 * MS).unwrap();
    let frames = session.run();
    assert!(frames.iter().all(|camera| (camera.orbit().bearing_deg - 90.0).abs() < 3.0
        && camera.clearance_m() > Some(100.0)));
    assert!((from_home_m(frames[frames.len() / 2].focus().truncate()).x - 5_000.0).abs() < 100.0);
    assert_eq!(Track::new([HOME, HOME]), None);
}

#[derive(Clone, Debug)]
enum Event {
    Gesture(Gesture),
    /// Data of another level, or none, arrives.
    Ground(Option<f64>),
    Jump(Orbit),
    Fly(Orbit),
    Wait,
}

fn any_orbit() -> impl Strategy<Value = Orbit> {
    let center = prop_oneof![
        (-9e3..9e3, -9e3..9e3).prop_map(|(x, y)| place(x, y)),
        (-180.0..180.0, -85.0..85.0).prop_map(|(x, y)| LonLat::new(x, y))
    ];
    (center, 0.0..22.0, 0.0..100.0, -180.0..180.0).prop_map(
        |(center, zoom, pitch_deg, bearing_deg)| Orbit {
            center,
            zoom,
            pitch_deg,
            bearing_deg,
            roll_deg: 0.0,
        },
    )
}

fn event() -> impl Strategy<Value = Event> {
    let pixel = || (-50.0..850.0, -50.0..650.0).prop_map(DVec2::from);
    let gesture = prop_oneof![
        pixel().prop_map(Gesture::Grab),
        pixel().prop_map(Gesture::DragTo),
        pixel().prop_map(Gesture::DragTo),
        Just(Gesture::Release),
        (prop_oneof![-3.0..6.0, Just(f64::NAN)], pixel())
            .prop_map(|(levels, about)| Gesture::Zoom { levels, about }),
        (-90.0..90.0, -40.0..60.0)
            .prop_map(|(bearing_deg, pitch_deg)| Gesture::Turn { bearing_deg, pitch_deg }),
        (-90.0..90.0, -40.0..60.0)
            .prop_map(|(bearing_deg, pitch_deg)| Gesture::Look { bearing_deg, pitch_deg }),
        ([pixel(), pixel()], [pixel(), pixel()]).prop_map(|(from, to)| Gesture::Pinch { from, to }),
    ];
    prop_oneof![
        10 => gesture.prop_map(Event::Gesture),
        2 => prop::option::of(0.0..1.0).prop_map(Event::Ground),
        1 => any_orbit().prop_map(Event::Jump),
        1 => any_orbit().prop_map(Event::Fly),
        2 => Just(Event::Wait),
    ]
}

proptest! {
    #[test]
    fn whatever_happens_the_eye_stays_over_the_ground_and_can_zoom_out(
        start in any_orbit(), events in prop::collection::vec(event(), 1..40),
    ) {
        let terrain = |detail: Option<f64>| move |at: DVec2| {
            Some(1_500.0 + 1_900.0 * (at.x / 2e3).sin() * (at.y / 3e3).cos() + 300.0 * detail? * (at.x / 170.0 + at.y / 230.0).sin())
        };
        let mut session = Session::new(start, terrain(Some(0.0)));
        for event in events {
            let before = *session.rig.camera();
            match event {
                Event::Gesture(gesture) => session.rig.steer(gesture, session.now),
                Event::Ground(detail) => session.ground_m = Box::new(terrain(detail)),
                Event::Jump(orbit) => session.rig.jump_to(orbit).unwrap(),
                Event::Fly(orbit) => session.rig.fly_to(orbit, 200 * MS).unwrap(),
                Event::Wait => session.now += 120 * MS,
            }
            let was_flying = session.rig.ahead(session.now).is_some();
            let after = session.frame();
            prop_assert!(after.orbit().check().is_ok() && after.view().clip_from_local().is_finite());
            prop_assert!(session.clearance_m().is_none_or(|clearance_m| clearance_m > 0.0));
            if let (Event::Gesture(Gesture::DragTo(_)), false) = (event, was_flying) {
                let moved = after.focus().truncate() - before.focus().truncate();
                let moved_m = moved.with_x(moved.x - moved.x.round()).length() * metres_per_unit(before.focus().y);
                prop_assert!(moved_m < 20.0 * before.distance_m(), "the drag ran away");
            }
        }
        session.steer(Gesture::Release);
        session.run();
        let zoom = session.frame().orbit().zoom;
        let out = session.steer(Gesture::Zoom { levels: -0.5, about: DVec2::ZERO }).orbit().zoom;
        prop_assert!(out <= (zoom - 0.5).max(-2.0) + 1e-9);
    }

    #[test]
    fn a_pose_survives_the_trip_to_an_orbit_and_back(
        orbit in any_orbit(), zoom in 6.0..22.0, pitch_deg in 0.1..179.0, roll_deg in -180.0..180.0, fov_deg in 10.0..120.0,
    ) {
        let orbit = Orbit { center: LonLat { lat_deg: orbit.center.lat_deg * 0.9, ..orbit.center }, zoom, pitch_deg, roll_deg, ..orbit };
        let mut camera = Camera::new(orbit, Viewport::new(800, 600, 2.0).unwrap()).unwrap();
        camera.set_fov_deg(fov_deg).unwrap();
        camera.set_focus_height_m(-400.0).unwrap();
        let mut other = camera;
        other.set_orbit(Orbit::default()).unwrap();
        other.set_pose(camera.pose(), &mut |_| None).unwrap();
        // At zoom 22 the eye is 10 cm aside, and a world position rounds to 10 nm.
        let (back, turn) = (other.orbit(), other.orbit().bearing_deg - orbit.bearing_deg);
        prop_assert!((back.zoom - zoom).abs() < 1e-6 && (back.pitch_deg - pitch_deg).abs() < 1e-4);
        prop_assert!(turn.to_radians().cos() > 1.0 - 1e-9 && back.roll_deg == roll_deg);
    }
}
