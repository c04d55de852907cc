//! The sample's named peaks, and its towns. All the names are made up.

use hypso_tilecover::glam::Vec2;
use serde_json::{Value as Json, json};

use super::features::{feature, line};
use super::field::{Field, cell_center};
use super::landscape::{LAKE_V, WIDTH_M, valley_u};
use super::{LAKE_LEVEL_M, place};

/// From the highest down.
const PEAKS: &str = "Great Horn,Storm Peak,The Anvil,Mount Ember,Raven Crag,Silver Tooth,Cloud Head,\
    Twin Spire,Mount Larch,Frost Dome,The Saddler,Eagle Stone,Grey Warden,Mount Juniper";

/// The town's blocks along each side, and how wide each is.
const BLOCKS: i32 = 12;
const BLOCK_M: f32 = 62.0;

fn point(kind: &str, name: &str, uv: Vec2, height_m: f32) -> Json {
    let mut point = feature(kind, "Point", json!([place(uv).lon_deg, place(uv).lat_deg]));
    (point["properties"]["name"], point["properties"]["ele"]) =
        (name.into(), (height_m.round() as i32).into());
    point
}

/// The highest summits north of the lake that are at least 1.5 km from a higher one.
pub(super) fn peaks(heights_m: &Field) -> impl Iterator<Item = Json> {
    let is_top = |&index: &usize| {
        let around = (0..9).map(|i| heights_m.beside(index, [i % 3 - 1, i / 3 - 1]));
        around.into_iter().all(|other| heights_m.values[other] <= heights_m.values[index])
    };
    let tops = (0..heights_m.values.len())
        .filter(is_top)
        .map(|index| (cell_center(heights_m.side, index), heights_m.values[index]));
    let mut tops =
        Vec::from_iter(tops.filter(|(uv, _)| uv.y < LAKE_V + 0.05 && (0.2..0.8).contains(&uv.x)));
    tops.sort_by(|a, b| b.1.total_cmp(&a.1));
    let is_lone = |&(rank, &(uv, _)): &(usize, &(Vec2, f32))| {
        tops[..rank].iter().all(|(higher, _)| higher.distance(uv) * WIDTH_M > 1_500.0)
    };
    let lone = tops.iter().enumerate().filter(is_lone).zip(PEAKS.split(','));
    Vec::from_iter(lone.map(|((_, &(uv, height_m)), name)| point("peak", name, uv, height_m)))
        .into_iter()
}

/// A town at the lake's south end, and one on the hillside over the bridge's west `portal`.
pub(super) fn towns(heights_m: &Field, portal: Vec2) -> Vec<Json> {
    let on_valley = |v: f32| Vec2::new(valley_u(v), v);
    let shore = (0..400)
        .map(|step| on_valley(LAKE_V + step as f32 / 2_000.0))
        .find(|&uv| heights_m.at(uv) > LAKE_LEVEL_M + 3.0);
    let center = shore.unwrap_or_default() + Vec2::new(330.0, 120.0) / WIDTH_M;
    let lake = point("water", "Mirror Lake", on_valley(LAKE_V), LAKE_LEVEL_M);
    let hillside = portal + Vec2::new(-170.0, 260.0) / WIDTH_M;
    [
        vec![lake],
        town(heights_m, "Lakefoot", center, 1.0..130.0),
        town(heights_m, "Highbridge", hillside, 130.0..330.0),
    ]
    .concat()
}

/// Its name, and a house on each block whose height over the lake is in `site_m`.
fn town(heights_m: &Field, name: &str, center: Vec2, site_m: std::ops::Range<f32>) -> Vec<Json> {
    let mut features = vec![point("town", name, center, heights_m.at(center))];
    for block in 0..BLOCKS * BLOCKS {
        let offset =
            Vec2::new((block % BLOCKS) as f32, (block / BLOCKS) as f32) - 0.5 * BLOCKS as f32;
        // A number from 0 to 1 that differs from block to block.
        let chance = (block as f32 * 0.618_034).fract();
        let half_m = Vec2::new(12.0 + 11.0 * chance, 21.0 - 10.0 * chance);
        let corner = |sign: [f32; 2]| {
            center
                + Vec2::from_angle(0.35).rotate(offset * BLOCK_M + half_m * Vec2::from(sign))
                    / WIDTH_M
        };
        let ring = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0]].map(corner);
        let is_buildable =
            ring.iter().all(|&uv| site_m.contains(&(heights_m.at(uv) - LAKE_LEVEL_M)));
        if is_buildable && offset.length() < 3.0 + 3.5 * chance {
            let mut house = feature("building", "Polygon", json!([line(ring)]));
            house["properties"]["height"] =
                json!((9.0 + 22.0 * chance / (1.0 + 0.3 * offset.length())).round());
            features.push(house);
        }
    }
    features
}
