use std::time::Duration;

/// How long to wait after a tile's `failures`-th failure in a row: half a second, doubling up to
/// about a minute.
pub fn retry_delay(failures: u32) -> Duration {
    Duration::from_millis(250 << failures.clamp(1, 8))
}
