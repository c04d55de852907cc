use std::time::Duration;

/// How long a camera must keep still to be at rest.
const SETTLE: Duration = Duration::from_millis(300);

/// Whether someone is steering.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    /// The camera moved a moment ago. Bakes get 16 ms a frame.
    Moving,
    /// It has kept still for 300 ms. Bakes get 60 ms a frame.
    AtRest,
}

/// Tells [`Motion`] from the times at which the camera moved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pace {
    rests_at: Duration,
}

impl Pace {
    /// Notes that the camera moved. Times count from any start that stays fixed.
    pub fn moved(&mut self, now: Duration) {
        self.rests_at = now.saturating_add(SETTLE);
    }

    /// The motion at `now`.
    pub fn motion(&self, now: Duration) -> Motion {
        if now < self.rests_at { Motion::Moving } else { Motion::AtRest }
    }

    /// When the camera comes to rest. Nothing else will ask for the frame that is due then.
    pub fn rests_at(&self) -> Duration {
        self.rests_at
    }
}

/// How much loading a frame may do, beyond its limit in time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LoadMode {
    /// No limit in count.
    Quality,
    /// 32 tiles and 16 bakes a frame.
    #[default]
    Balanced,
    /// 8 tiles and 4 bakes a frame.
    Performance,
}

impl LoadMode {
    /// How many newly loaded tiles a frame may take up.
    pub fn max_tiles(self) -> usize {
        match self {
            Self::Quality => usize::MAX,
            Self::Balanced => 32,
            Self::Performance => 8,
        }
    }

    /// How many pages a frame may bake, if each takes `bake_cost`. Always at least one.
    pub fn max_bakes(self, motion: Motion, bake_cost: Duration) -> usize {
        let time = Duration::from_millis(if motion == Motion::Moving { 16 } else { 60 });
        let count = match self {
            Self::Quality => usize::MAX,
            Self::Balanced => 16,
            Self::Performance => 4,
        };
        (time.div_duration_f64(bake_cost) as usize).clamp(1, count)
    }
}
