use serde_json::{Value as Json, json};

use crate::{Error, Location};

/// Reads GeoJSON, or GPX as GeoJSON.
///
/// A GPX track or route becomes a `MultiLineString` and a waypoint a `Point`, each with its `name`.
/// Heights become third coordinates.
pub fn read_geojson(location: &Location) -> Result<Json, Error> {
    let bytes = location.read()?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    if !text.trim_start().starts_with('<') {
        return serde_json::from_str(&text).map_err(|cause| {
            Error::new(location, format_args!("it is not GeoJSON or GPX: {cause}"))
        });
    }
    // XML declares its own encoding, so its parser gets the bytes.
    let gpx = gpx::read(&bytes[..]).map_err(|cause| {
        let detail = std::error::Error::source(&cause).map(|detail| format!(": {detail}"));
        Error::new(
            location,
            format_args!("it is not valid GPX: {cause}{}", detail.unwrap_or_default()),
        )
    })?;

    let position = |point: &gpx::Waypoint| {
        Vec::from_iter([point.point().x(), point.point().y()].into_iter().chain(point.elevation))
    };
    let line = |points: &[gpx::Waypoint]| Vec::from_iter(points.iter().map(position));
    let feature = |name: &Option<String>, kind: &str, coordinates: Json| json!({"type": "Feature", "properties": {"name": name}, "geometry": {"type": kind, "coordinates": coordinates}});
    let tracks = gpx.tracks.iter().map(|track| {
        feature(
            &track.name,
            "MultiLineString",
            track.segments.iter().map(|segment| line(&segment.points)).collect(),
        )
    });
    let routes = gpx
        .routes
        .iter()
        .map(|route| feature(&route.name, "MultiLineString", json!([line(&route.points)])));
    let waypoints =
        gpx.waypoints.iter().map(|point| feature(&point.name, "Point", position(point).into()));
    Ok(
        json!({"type": "FeatureCollection", "features": Vec::from_iter(tracks.chain(routes).chain(waypoints))}),
    )
}
