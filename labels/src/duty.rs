use std::time::Duration;

/// The most time that placing gets in one frame.
const FRAME: Duration = Duration::from_millis(2);

/// The share of time that it earns. With one frame's worth in hand, that is 90 ms in any second.
const SHARE: f64 = 0.088;

/// Rations placing to 2 ms a frame and 90 ms a second.
///
/// ```
/// use std::time::Duration;
/// use hypso_labels::Duty;
///
/// let (mut duty, ms) = (Duty::default(), Duration::from_millis(1));
/// assert_eq!(duty.allowance(1_000 * ms), 2 * ms);
/// duty.spend(2 * ms);
/// assert_eq!(duty.allowance(1_010 * ms), Duration::from_micros(880));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Duty {
    /// What has been spent and not yet earned back.
    owed: Duration,
    last: Duration,
}

impl Duty {
    /// How long the frame at `now` may place for. Times count from any start that stays fixed.
    pub fn allowance(&mut self, now: Duration) -> Duration {
        let elapsed = now.saturating_sub(std::mem::replace(&mut self.last, now));
        self.owed = self.owed.saturating_sub(elapsed.mul_f64(SHARE));
        FRAME.saturating_sub(self.owed)
    }

    /// Notes how long it did place for.
    pub fn spend(&mut self, time: Duration) {
        self.owed = self.owed.saturating_add(time);
    }
}
