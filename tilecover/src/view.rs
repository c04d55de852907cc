use glam::{DMat4, DVec2, DVec3, DVec4};

use crate::{HeightRange, LonLat, Rect, metres_per_unit};

/// A perspective camera over the world, as plain numbers. [`View::new`] checks them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pinhole {
    /// The eye's world position, with z in metres.
    pub eye: DVec3,
    /// The compass direction of the view, clockwise from north.
    pub bearing_rad: f64,
    /// The angle from straight down. Above a right angle, the camera looks up.
    pub pitch_rad: f64,
    /// The turn about the line of sight. Positive banks to the right.
    pub roll_rad: f64,
    /// The vertical field of view.
    pub fov_y_rad: f64,
    /// The width and height of the picture, in physical pixels.
    pub size_px: DVec2,
    /// The metres in one world unit. One value serves a whole view: see [`metres_per_unit`].
    pub metres_per_unit: f64,
    /// The depth at which drawing starts.
    pub near_m: f64,
    /// The depth at which drawing ends.
    pub far_m: f64,
}

impl Pinhole {
    /// MapLibre's vertical field of view, which puts the eye 1.5 picture heights from the centre.
    pub const DEFAULT_FOV_Y_RAD: f64 = 0.643_501_108_793_284_4;

    /// A camera that looks straight down on `place`, north up, and sees from 1 m to 100 km.
    pub fn above(place: LonLat, altitude_m: f64, size_px: [f64; 2]) -> Self {
        let world = place.to_world();
        Self {
            eye: world.extend(altitude_m),
            bearing_rad: 0.0,
            pitch_rad: 0.0,
            roll_rad: 0.0,
            fov_y_rad: Self::DEFAULT_FOV_Y_RAD,
            size_px: size_px.into(),
            metres_per_unit: metres_per_unit(world.y),
            near_m: 1.0,
            far_m: 100_000.0,
        }
    }

    /// The line of sight as a unit vector of east, south and up.
    pub fn forward(&self) -> DVec3 {
        let (sin_bearing, cos_bearing) = self.bearing_rad.sin_cos();
        let (sin_pitch, cos_pitch) = self.pitch_rad.sin_cos();
        DVec3::new(sin_bearing * sin_pitch, -cos_bearing * sin_pitch, -cos_pitch)
    }
}

/// A [`Pinhole`] holds a value that no camera can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a view needs {0}")]
pub struct ViewError(&'static str);

/// A half-line through the world, with z in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: DVec3,
    /// How far it travels as its parameter grows by one.
    pub direction: DVec3,
}

impl Ray {
    /// The ray that is at `from` at parameter 0 and at `to` at 1.
    pub fn through(from: DVec3, to: DVec3) -> Self {
        Self { origin: from, direction: to - from }
    }

    /// The point at parameter `t`.
    #[inline]
    pub fn at(&self, t: f64) -> DVec3 {
        self.origin + self.direction * t
    }

    /// The part of the parameters `span` for which the ray is over `rect`, if there is one.
    #[inline]
    pub fn clip(&self, rect: &Rect, span: [f64; 2]) -> Option<[f64; 2]> {
        let span = self.clip_axis(0, [rect.min.x, rect.max.x], span)?;
        self.clip_axis(1, [rect.min.y, rect.max.y], span)
    }

    /// The part of the parameters `span` for which the ray is within `heights`, if there is one.
    #[inline]
    pub fn clip_heights(&self, heights: HeightRange, span: [f64; 2]) -> Option<[f64; 2]> {
        let limits = [heights.min_m, heights.max_m].map(f64::from);
        if heights.is_empty() { None } else { self.clip_axis(2, limits, span) }
    }

    #[inline]
    fn clip_axis(&self, axis: usize, [low, high]: [f64; 2], span: [f64; 2]) -> Option<[f64; 2]> {
        let (origin, step) = (self.origin[axis], self.direction[axis]);
        if step == 0.0 {
            return (low..=high).contains(&origin).then_some(span);
        }
        let (a, b) = ((low - origin) / step, (high - origin) / step);
        let (enter, leave) = if step > 0.0 { (a, b) } else { (b, a) };
        let (start, end) = (enter.max(span[0]), leave.min(span[1]));
        (start <= end).then_some([start, end])
    }
}

/// A checked [`Pinhole`], ready to project points, cast rays and cull boxes.
///
/// Its *local* space has the eye at the origin and counts metres east, south and up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pinhole: Pinhole,
    right: DVec3,
    up: DVec3,
    forward: DVec3,
    focal_px: f64,
    /// Inward normals of the planes through the eye that bound what is seen.
    inward: [DVec3; 5],
    ground_rect: Rect,
}

/// How far past the picture's edge ground still counts as seen: a mesh is not exactly its DEM.
const CULL_MARGIN_PX: f64 = 8.0;

impl View {
    /// Checks `pinhole`.
    pub fn new(pinhole: Pinhole) -> Result<Self, ViewError> {
        let Pinhole { eye, bearing_rad, pitch_rad, roll_rad, fov_y_rad, size_px, .. } = pinhole;
        let Pinhole { metres_per_unit, near_m, far_m, .. } = pinhole;
        let need = |holds: bool, what| if holds { Ok(()) } else { Err(ViewError(what)) };
        let positive = |value: f64| value > 0.0 && value.is_finite();
        need(eye.is_finite(), "a finite eye")?;
        need((bearing_rad + pitch_rad + roll_rad).is_finite(), "finite angles")?;
        need(fov_y_rad > 0.0 && fov_y_rad < 3.0, "a field of view between 0 and 3 radians")?;
        need(positive(size_px.x) && positive(size_px.y), "a size above zero")?;
        need(positive(metres_per_unit), "a scale above zero")?;
        need(positive(near_m) && positive(far_m - near_m), "0 < near < far")?;

        let forward = pinhole.forward();
        let level_right = DVec3::new(bearing_rad.cos(), bearing_rad.sin(), 0.0);
        let level_up = forward.cross(level_right);
        let (sin_roll, cos_roll) = roll_rad.sin_cos();
        let right = level_right * cos_roll - level_up * sin_roll;
        let up = level_up * cos_roll + level_right * sin_roll;

        let focal_px = 0.5 * size_px.y / (0.5 * fov_y_rad).tan();
        let reach = (0.5 * size_px + CULL_MARGIN_PX) / focal_px;
        let (wide, tall) = (forward * reach.x, forward * reach.y);
        let inward = [wide + right, wide - right, tall + up, tall - up, forward];

        let far_center = eye.truncate() + forward.truncate() * far_m / metres_per_unit;
        let far_half = (right.abs() * reach.x + up.abs() * reach.y).truncate() * far_m;
        let ground_rect = Rect {
            min: eye.truncate().min(far_center - far_half / metres_per_unit),
            max: eye.truncate().max(far_center + far_half / metres_per_unit),
        };
        Ok(Self { pinhole, right, up, forward, focal_px, inward, ground_rect })
    }

    /// The numbers that the view was made from.
    #[inline]
    pub fn pinhole(&self) -> &Pinhole {
        &self.pinhole
    }

    /// The eye's world position, with z in metres.
    #[inline]
    pub fn eye(&self) -> DVec3 {
        self.pinhole.eye
    }

    /// The picture's rightward, upward and forward unit vectors, in local space.
    #[inline]
    pub fn axes(&self) -> [DVec3; 3] {
        [self.right, self.up, self.forward]
    }

    /// The inward normals, in local space, of the four planes through the eye that bound the picture.
    pub fn side_planes(&self) -> [DVec3; 4] {
        [0, 1, 2, 3].map(|side| self.inward[side])
    }

    /// The pixels that one metre spans at a depth of one metre.
    #[inline]
    pub fn focal_px(&self) -> f64 {
        self.focal_px
    }

    /// A rectangle that holds all the ground in view.
    pub fn ground_rect(&self) -> Rect {
        self.ground_rect
    }

    /// A world position in local space.
    #[inline]
    pub fn to_local(&self, world: DVec3) -> DVec3 {
        (world - self.pinhole.eye) * self.local_per_world()
    }

    /// The depth of a world position along the line of sight. Negative behind the eye.
    #[inline]
    pub fn depth_m(&self, world: DVec3) -> f64 {
        self.to_local(world).dot(self.forward)
    }

    /// The pixel of a world position, counted from the top left. `None` behind the eye.
    #[inline]
    pub fn project(&self, world: DVec3) -> Option<DVec2> {
        let local = self.to_local(world);
        let depth_m = local.dot(self.forward);
        let offset_m = DVec2::new(local.dot(self.right), -local.dot(self.up));
        (depth_m > 0.0).then(|| 0.5 * self.pinhole.size_px + offset_m * (self.focal_px / depth_m))
    }

    /// The ray from the eye through `pixel`. Its parameter is the depth in metres.
    pub fn ray(&self, pixel: DVec2) -> Ray {
        let offset = (pixel - 0.5 * self.pinhole.size_px) / self.focal_px;
        let local = self.forward + self.right * offset.x - self.up * offset.y;
        Ray { origin: self.pinhole.eye, direction: local / self.local_per_world() }
    }

    /// The projection of local space. Depth is reversed: 1 at the near plane and 0 at the far one.
    pub fn clip_from_local(&self) -> DMat4 {
        let Pinhole { near_m, far_m, size_px, .. } = self.pinhole;
        let scale = 2.0 * self.focal_px / size_px;
        let depth_scale = near_m / (far_m - near_m);
        let rows: [DVec4; 4] = [
            (self.right * scale.x).extend(0.0),
            (self.up * scale.y).extend(0.0),
            (self.forward * -depth_scale).extend(far_m * depth_scale),
            self.forward.extend(0.0),
        ];
        DMat4::from_cols(rows[0], rows[1], rows[2], rows[3]).transpose()
    }

    /// Whether any of the box over `rect` may be in view. It errs only towards `true`.
    pub fn sees(&self, rect: &Rect, heights: HeightRange) -> bool {
        if heights.is_empty()
            || rect.min.cmpgt(self.ground_rect.max).any()
            || rect.max.cmplt(self.ground_rect.min).any()
        {
            return false;
        }
        let low = self.to_local(rect.min.extend(heights.min_m.into()));
        let high = self.to_local(rect.max.extend(heights.max_m.into()));
        let (center, half) = (low.midpoint(high), 0.5 * (high - low));
        let furthest_along = |axis: DVec3| center.dot(axis) + half.dot(axis.abs());
        self.inward.iter().all(|&normal| furthest_along(normal) >= 0.0)
            && -furthest_along(-self.forward) <= self.pinhole.far_m
    }

    #[inline]
    fn local_per_world(&self) -> DVec3 {
        DVec3::new(self.pinhole.metres_per_unit, self.pinhole.metres_per_unit, 1.0)
    }
}
