//! Reading the numbers of the command line.

use std::ffi::OsString;

use hypso_map::LonLat;

/// Puts a space before a list that starts with a negative number, so that it is not read as flags.
pub fn shield_negative(argument: OsString) -> OsString {
    match argument.to_str() {
        Some(text)
            if matches!(text.as_bytes(), [b'-', b'0'..=b'9' | b'.', ..]) && text.contains(',') =>
        {
            format!(" {text}").into()
        }
        _ => argument,
    }
}

/// A finite number.
pub fn number(text: &str) -> Result<f64, String> {
    let parsed = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    parsed.ok_or_else(|| format!("`{}` is not a finite number", text.trim()))
}

/// Numbers with commas between them.
pub fn list(text: &str) -> Result<Vec<f64>, String> {
    text.split(',').map(number).collect()
}

/// `X,Y`.
pub fn pair(text: &str) -> Result<[f64; 2], String> {
    list(text)?.try_into().map_err(|_| "it must be two numbers with a comma between them".into())
}

/// `LON,LAT`.
pub fn place(text: &str) -> Result<LonLat, String> {
    match pair(text)? {
        [lon, _] if lon.abs() > 360.0 => {
            Err(format!("the longitude {lon} is not from -360 to 360"))
        }
        [_, lat] if lat.abs() > 90.0 => {
            Err(format!("the latitude {lat} is not from -90 to 90; the longitude comes first"))
        }
        [lon, lat] => Ok(LonLat::new(lon, lat)),
    }
}

/// `LON,LAT` or `LON,LAT,METRES`.
pub fn point(text: &str) -> Result<(LonLat, Option<f64>), String> {
    match text.rsplit_once(',').filter(|(rest, _)| rest.contains(',')) {
        Some((rest, metres)) => Ok((place(rest)?, Some(number(metres)?))),
        None => Ok((place(text)?, None)),
    }
}

/// `WxH`.
pub fn size(text: &str) -> Result<[u32; 2], String> {
    let (width, height) = text.split_once(['x', 'X']).unwrap_or((text, ""));
    let side = |text: &str| text.trim().parse().ok().filter(|&side| side > 0);
    side(width).zip(side(height)).map(Into::into).ok_or_else(|| "it must be like 1280x720".into())
}

/// A number from `low` to `high`.
pub fn within(low: f64, high: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        Some(number(text)?)
            .filter(|number| (low..=high).contains(number))
            .ok_or(format!("it must be from {low} to {high}"))
    }
}

/// A date and a time with its offset from UTC.
pub fn moment(text: &str) -> Result<std::time::SystemTime, String> {
    let time = chrono::DateTime::parse_from_rfc3339(text.trim()).map_err(|cause| {
        format!("{cause}; it must be like 2026-06-21T19:30:00+02:00, or end in Z for UTC")
    })?;
    let is_known = hypso_map::sun_at(time.into(), LonLat::default()).is_some();
    is_known.then_some(time.into()).ok_or("the sun is known up to the year 6000".into())
}

/// Up to 16 numbers. The rest are 0.
pub fn parameters(text: &str) -> Result<[f32; 16], String> {
    let numbers =
        Some(list(text)?).filter(|numbers| numbers.len() <= 16).ok_or("there can be at most 16")?;
    Ok(std::array::from_fn(|index| numbers.get(index).map_or(0.0, |&number| number as f32)))
}
