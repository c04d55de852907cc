//! What grows, flows and is built on the sample landscape.

use hypso_tilecover::glam::Vec2;
use serde_json::{Value as Json, json};

use super::erosion::Drainage;
use super::field::{Field, cell_center};
use super::landscape::{HEIGHTS, LAKE_V, WIDTH_M, from_valley_m, noise, valley_u};
use super::{LAKE_LEVEL_M, place, places};

/// The north-west corner of the square that has features. It is two landscapes wide.
const CORNER: Vec2 = Vec2::new(-0.5, -1.0);

/// Where the bridge crosses the lake.
const BRIDGE_V: f32 = LAKE_V - 0.02;

/// The sample's forest, lake, rivers, roads, bridge, trail, peaks and towns, as GeoJSON. Each has a `kind`.
pub fn features() -> Json {
    let heights_m = &*HEIGHTS;
    let mut features = vec![
        feature("forest", "MultiPolygon", areas(forest(heights_m))),
        feature("lake", "MultiPolygon", areas(|uv| LAKE_LEVEL_M + 0.5 - heights_m.at(uv))),
        feature(
            "river",
            "LineString",
            line(along_valley(|v| 110.0 * (75.0 * v).sin() + 50.0 * (190.0 * v).sin())),
        ),
    ];
    features.extend(streams(heights_m).map(|stream| feature("stream", "LineString", line(stream))));
    for (side, kind) in [(1.0, "road"), (-1.0, "lane")] {
        features.push(feature(kind, "LineString", line(smoothed(shore_road(heights_m, side), 3))));
    }
    let portals = [-1.0, 1.0].map(|side| on_side(heights_m, side, BRIDGE_V, 120.0));
    let mut bridge = feature("road", "LineString", line(portals));
    bridge["properties"]["brunnel"] = "bridge".into();
    features.push(bridge);
    features.extend(
        [-1.0, 1.0].map(|side| feature("road", "LineString", line(approach(heights_m, side)))),
    );
    features.push(feature("trail", "LineString", line(smoothed(trail(heights_m), 2))));
    features.extend(places::peaks(heights_m).chain(places::towns(heights_m, portals[0])));
    json!({"type": "FeatureCollection", "features": features})
}

pub(super) fn feature(kind: &str, geometry: &str, coordinates: Json) -> Json {
    json!({"type": "Feature", "properties": {"kind": kind}, "geometry": {"type": geometry, "coordinates": coordinates}})
}

pub(super) fn line(points: impl IntoIterator<Item = Vec2>) -> Json {
    points.into_iter().map(place).map(|place| json!([place.lon_deg, place.lat_deg])).collect()
}

/// The polygons in which `level` is above zero.
fn areas(level: impl Fn(Vec2) -> f32 + Sync) -> Json {
    const SIDE: usize = 512;
    // The landscape repeats, so one period is sampled and then laid out twice each way.
    let period = Field::from_fn(SIDE, |uv| level(CORNER + uv));
    let levels = (0..4 * SIDE * SIDE)
        .map(|i| period.values[period.index(i as i32, (i / (2 * SIDE)) as i32)]);
    let levels: Vec<_> = levels.map(f64::from).collect();
    let contours = contour::ContourBuilder::new(2 * SIDE, 2 * SIDE, true).contours(&levels, &[0.0]);
    let polygons = contours.iter().flatten().flat_map(|contour| contour.geometry());
    let rings = polygons.filter(|polygon| polygon.exterior().0.len() > 8).map(|polygon| {
        let rings = std::iter::once(polygon.exterior()).chain(polygon.interiors());
        Json::from_iter(rings.map(|ring| {
            line(ring.coords().map(|at| CORNER + Vec2::new(at.x as f32, at.y as f32) / SIDE as f32))
        }))
    });
    rings.collect()
}

/// Above zero under the tree line, off the farmed floor and off the cliffs, with clearings.
fn forest(heights_m: &Field) -> impl Fn(Vec2) -> f32 + Sync {
    let patches = noise(5, 60.0, 4);
    move |uv| {
        let (height_m, patch) = (heights_m.at(uv), patches(uv));
        let rise_m = |step: Vec2| heights_m.at(uv + step * 50.0 / WIDTH_M) - height_m;
        let slope = rise_m(Vec2::X).hypot(rise_m(Vec2::Y)) / 50.0;
        let margins = [
            (1_500.0 - height_m) / 450.0,
            (height_m - LAKE_LEVEL_M - 25.0) / 80.0,
            (slope - 0.14) * 5.0,
            (0.95 - slope) * 3.0,
            0.3,
        ];
        margins.into_iter().fold(f32::MAX, f32::min) + 0.8 * patch
    }
}

/// A line down the valley, `east_m` from its middle.
fn along_valley(east_m: impl Fn(f32) -> f32) -> Vec<Vec2> {
    let vs = (0..=1_200).map(|i| CORNER.y + i as f32 / 600.0);
    vs.map(|v| Vec2::new(valley_u(v) + east_m(v) / WIDTH_M, v)).collect()
}

/// A road that keeps above the lake and the river, on the east `side` (1) or the west (-1).
fn shore_road(heights_m: &Field, side: f32) -> Vec<Vec2> {
    along_valley(|v| (on_side(heights_m, side, v, 22.0).x - valley_u(v)) * WIDTH_M)
}

/// A road that climbs from the shore road to the bridge.
fn approach(heights_m: &Field, side: f32) -> Vec<Vec2> {
    let shares = (0..=60).map(|step| step as f32 / 60.0);
    smoothed(
        shares
            .map(|share| on_side(heights_m, side, BRIDGE_V + 0.07 * share, 120.0 - 98.0 * share))
            .collect(),
        3,
    )
}

/// The place on one `side` of the valley that is `above_m` over the lake.
fn on_side(heights_m: &Field, side: f32, v: f32, above_m: f32) -> Vec2 {
    let at = |step: u32| Vec2::new(valley_u(v) + side * 10.0 * step as f32 / WIDTH_M, v);
    (30..200).map(at).find(|&uv| heights_m.at(uv) > LAKE_LEVEL_M + above_m).unwrap_or(at(200))
}

/// Each channel that drains over a square kilometre, down to where it joins another.
fn streams(heights_m: &Field) -> impl Iterator<Item = Vec<Vec2>> {
    let side = heights_m.side;
    let drainage =
        Drainage::new(heights_m, |index| from_valley_m(cell_center(side, index)) < 100.0, 0);
    let least_cells = 1e6 / (WIDTH_M / side as f32).powi(2);
    let mut channels: Vec<_> =
        (0..side * side).filter(|&index| drainage.cells_drained[index] > least_cells).collect();
    channels.sort_by(|&a, &b| drainage.cells_drained[a].total_cmp(&drainage.cells_drained[b]));
    let mut drawn = vec![false; side * side];
    channels.into_iter().filter_map(move |mut index| {
        let mut points = vec![cell_center(side, index)];
        while !std::mem::replace(&mut drawn[index], true) {
            index = drainage.receivers[index] as usize;
            // The shortest way, where it crosses the landscape's edge.
            let step = cell_center(side, index) - points[points.len() - 1];
            points.push(points[points.len() - 1] + step - step.round());
        }
        (points.len() > 12).then(|| smoothed(points, 2))
    })
}

/// A path that zigzags up from the lake's east shore, at a gradient that people can walk.
fn trail(heights_m: &Field) -> Vec<Vec2> {
    const STEP_M: f32 = 20.0;
    const GRADIENT: f32 = 0.16;
    let start_v = LAKE_V + 0.07;
    let (mut at, mut turn, mut points) =
        (Vec2::new(valley_u(start_v) + 600.0 / WIDTH_M, start_v), 1.0, Vec::new());
    for step in 0..420 {
        points.push(at);
        let rise_m = |axis: Vec2| {
            heights_m.at(at + axis * 60.0 / WIDTH_M) - heights_m.at(at - axis * 60.0 / WIDTH_M)
        };
        let uphill = Vec2::new(rise_m(Vec2::X), rise_m(Vec2::Y)) / 120.0 + Vec2::X * 0.12;
        turn = if step % 17 == 0 { -turn } else { turn };
        let aside = Vec2::from_angle(turn * (GRADIENT / uphill.length()).min(1.0).acos());
        at += aside.rotate(uphill.normalize_or(Vec2::X)) * STEP_M / WIDTH_M;
    }
    points
}

fn smoothed(mut points: Vec<Vec2>, rounds: usize) -> Vec<Vec2> {
    for _ in 0..rounds {
        let inner: Vec<_> =
            points.windows(3).map(|near| (near[0] + 2.0 * near[1] + near[2]) / 4.0).collect();
        points[1..=inner.len()].copy_from_slice(&inner);
    }
    points
}
