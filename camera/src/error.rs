use std::ops::RangeInclusive;

/// A camera value that is out of range or not a number. The camera stays as it was.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{name} must be from {} to {}, but it is {value}", .allowed.start(), .allowed.end())]
pub struct CameraError {
    /// Which value.
    pub name: &'static str,
    /// What was given.
    pub value: f64,
    /// What would do.
    pub allowed: RangeInclusive<f64>,
}

pub(crate) fn check(
    name: &'static str,
    value: f64,
    allowed: RangeInclusive<f64>,
) -> Result<f64, CameraError> {
    if allowed.contains(&value) { Ok(value) } else { Err(CameraError { name, value, allowed }) }
}
