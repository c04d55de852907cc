use std::time::Duration;

use crate::{AutoFlatten, Rig};

/// How long a map stays flat for its terrain's tiles. Late 3D beats one pinned by a lost tile.
const WARMING_TIMEOUT: Duration = Duration::from_millis(2_500);

/// Where a [`Switch`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// A plain 2D map.
    Flat,
    /// Still flat, while the terrain's tiles load.
    Warming,
    /// Rising or falling.
    Ramping,
    /// Full 3D.
    Terrain,
    /// The application sets the height itself.
    Manual,
}

/// What a flat map still pays for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FlatMode {
    /// Nothing. Before it rises, it waits for the terrain's tiles.
    #[default]
    Unloaded,
    /// The terrain's tiles, so that it rises at once.
    Loaded,
}

/// The switch between 2D and 3D. Multiply the exaggeration by its [`rise`](Self::rise).
///
/// ```
/// use std::time::Duration;
/// use hypso_camera::{Phase, Switch};
///
/// let (mut switch, ms) = (Switch::default(), Duration::from_millis(1));
/// switch.set_flat(true);
/// switch.update(0 * ms, true);
/// switch.update(150 * ms, true);
/// assert_eq!((switch.phase(), switch.rise()), (Phase::Ramping, 0.5));
/// switch.update(300 * ms, true);
/// assert!(switch.phase() == Phase::Flat && !switch.loads_terrain());
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Switch {
    /// The rule that [`judge`](Self::judge) applies. It starts off.
    pub auto: AutoFlatten,
    /// What a flat map pays for.
    pub mode: FlatMode,
    /// How long the ground takes to rise. By default 500 ms.
    pub rise_time: Duration,
    /// How long it takes to fall. By default 300 ms.
    pub fall_time: Duration,
    /// These two are apart, so that the rule releases only what it set.
    flat_by_app: bool,
    flat_by_rule: bool,
    manual: Option<f64>,
    /// From 0 to 1, evenly in time.
    progress: f64,
    warming_since: Option<Duration>,
    /// `None` unless it was ramping then.
    last_update: Option<Duration>,
}

impl Default for Switch {
    fn default() -> Self {
        Self {
            auto: AutoFlatten::OFF,
            mode: FlatMode::default(),
            rise_time: Duration::from_millis(500),
            fall_time: Duration::from_millis(300),
            flat_by_app: false,
            flat_by_rule: false,
            manual: None,
            progress: 1.0,
            warming_since: None,
            last_update: None,
        }
    }
}

impl Switch {
    /// Asks for a flat map, or stops asking. It also ends manual control.
    pub fn set_flat(&mut self, flat: bool) {
        (self.flat_by_app, self.manual) = (flat, None);
    }

    /// Whether the application has asked for a flat map.
    pub fn is_set_flat(&self) -> bool {
        self.flat_by_app
    }

    /// Takes manual control, from 0 for flat to 1, until [`set_flat`](Self::set_flat). A flat map
    /// still waits for its tiles first.
    pub fn set_rise(&mut self, rise: f64) {
        self.manual = Some(if rise > 0.0 { rise.min(1.0) } else { 0.0 });
    }

    /// Applies the automatic rule to ground with this range of heights, once `rig` has been placed.
    pub fn judge(&mut self, rig: &Rig, relief_m: f64) {
        self.flat_by_rule =
            rig.is_placed() && self.auto.wants_flat(rig.camera(), relief_m, self.flat_by_rule);
    }

    /// Moves on to the time `now`. `has_tiles` says whether the terrain in view has loaded, and
    /// counts only if the last frame was loading it.
    pub fn update(&mut self, now: Duration, has_tiles: bool) {
        let (goal, elapsed) =
            (self.goal(), self.last_update.take().map(|last| now.saturating_sub(last)));
        if self.progress == 0.0
            && goal > 0.0
            && elapsed.is_none()
            && self.mode == FlatMode::Unloaded
        {
            let is_warm = self
                .warming_since
                .is_some_and(|since| has_tiles || now.saturating_sub(since) >= WARMING_TIMEOUT);
            if !is_warm {
                self.warming_since.get_or_insert(now);
                return;
            }
        }
        self.warming_since = None;
        let time = if goal > self.progress { self.rise_time } else { self.fall_time };
        let step = if time.is_zero() || self.manual.is_some() {
            1.0
        } else {
            elapsed.unwrap_or_default().div_duration_f64(time)
        };
        self.progress = goal.clamp(self.progress - step, self.progress + step);
        self.last_update = (self.progress != goal).then_some(now);
    }

    /// Where it is.
    pub fn phase(&self) -> Phase {
        match self {
            Self { warming_since: Some(_), .. } => Phase::Warming,
            Self { manual: Some(_), .. } => Phase::Manual,
            Self { last_update: Some(_), .. } => Phase::Ramping,
            Self { progress: 0.0, .. } => Phase::Flat,
            _ => Phase::Terrain,
        }
    }

    /// How much of its height the ground has, from 0 to 1.
    pub fn rise(&self) -> f64 {
        let progress = self.progress;
        if self.manual.is_some() { progress } else { progress * progress * (3.0 - 2.0 * progress) }
    }

    /// Whether the terrain's tiles are wanted.
    pub fn loads_terrain(&self) -> bool {
        self.mode == FlatMode::Loaded
            || self.progress > 0.0
            || matches!(self.phase(), Phase::Warming | Phase::Ramping)
    }

    /// When an update is next due, unless a tile or a change comes first.
    pub fn next_update(&self, now: Duration) -> Option<Duration> {
        let timeout = self
            .warming_since
            .filter(|_| self.goal() > 0.0)
            .map(|since| since.saturating_add(WARMING_TIMEOUT));
        timeout.or((self.progress != self.goal() || self.warming_since.is_some()).then_some(now))
    }

    fn goal(&self) -> f64 {
        self.manual.unwrap_or(if self.flat_by_app || self.flat_by_rule { 0.0 } else { 1.0 })
    }
}
