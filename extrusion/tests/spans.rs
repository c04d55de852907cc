//! Bridges and tunnels against closed forms.

use hypso_extrusion::tilecover::glam::DVec2;
use hypso_extrusion::tilecover::{Cover, TileId};
use hypso_extrusion::*;
use proptest::prelude::*;

const HOME: TileId = TileId::new(12, 2_177, 1_437).unwrap();

fn world(x: f64, y: f64) -> DVec2 {
    HOME.to_world(DVec2::new(x, y))
}

/// A valley from north to south whose floor is at x = 0.5, on a rise to the east.
fn valley_m(at: DVec2, _zoom: u8) -> Option<f32> {
    let x = (at.x - HOME.rect().min.x) / HOME.width();
    Some((100.0 * x + 1_000.0 * (x - 0.5).abs()) as f32)
}

/// `line` as a tile has it: on a grid of 4,096.
fn pieces(kind: SpanKind, line: &[DVec2], part: TileId, zoom: u8) -> Vec<Piece> {
    let steps = 4_096.0 * f64::from(zoom).exp2();
    Piece::cut(
        kind,
        &Vec::from_iter(line.iter().map(|point| (point * steps).round() / steps)),
        part,
        zoom,
        0,
    )
}

proptest! {
    #[test]
    fn the_pieces_of_a_span_lie_on_one_chord_whatever_their_tiles_and_zooms(
        west in (0.05..0.3, 0.3..0.7), east in (0.7..0.95, 0.3..0.7), joint in 0.2..0.8, is_tunnel: bool,
        finer in prop::collection::vec((0.0..1.0, 0.0..1.0, 13..=14_u8), 0..12),
    ) {
        let (from, to) = (world(west.0, west.1), world(east.0, east.1));
        let (kind, sign) = if is_tunnel { (SpanKind::Tunnel, -1.0) } else { (SpanKind::Bridge, 1.0) };
        let ground_m = |at, zoom| Some(sign * valley_m(at, zoom)?);
        let tiles = Vec::from_iter(finer.iter().map(|&(x, y, zoom)| TileId::at(world(x, y), zoom).unwrap()).chain([HOME]));
        let mut all = Vec::new();
        for part in Cover::from_tiles(tiles.iter().map(|&tile| tile.into())).leaves() {
            let zoom = part.id.lineage().find(|tile| tiles.contains(tile)).unwrap().z();
            // Two ways that meet head on, as where a road changes its speed limit.
            all.extend([from, to].iter().flat_map(|&end| pieces(kind, &[end, from.lerp(to, joint)], part.id, zoom)));
        }
        let decks = Spans::new(all).decks(ground_m);
        let [from_m, to_m] = [from, to].map(|end| f64::from(ground_m(end, 0).unwrap()));
        prop_assert!(decks.iter().count() >= 2);
        for point in decks.iter().flat_map(|(_, line)| line) {
            let chord_m = from_m + (to_m - from_m) * from.distance(point.truncate()) / from.distance(to);
            // A portal can be rounded by 0.8 m, on a slope of a sixth.
            prop_assert!((point.z - chord_m).abs() < 0.5, "{} m is not {chord_m} m", point.z);
        }
    }
}

#[test]
fn a_portal_off_screen_is_asked_for() {
    let [west, east, ..] = HOME.children().unwrap();
    let of = |tile| pieces(SpanKind::Bridge, &[world(0.3, 0.2), world(0.7, 0.2)], tile, 13);
    assert_eq!(Vec::from_iter(Spans::new(of(west)).open_ends()), [east]);
    assert_eq!(Spans::new([of(west), of(east)].concat()).open_ends().count(), 0);
}

#[test]
fn a_ramp_starts_on_its_deck_and_only_a_label_along_a_deck_rides_it() {
    let lines = [[world(0.25, 0.5), world(0.75, 0.5)], [world(0.5, 0.5), world(0.5, 0.6)]];
    let decks = Spans::new(
        lines.iter().flat_map(|line| pieces(SpanKind::Bridge, line, HOME, 12)).collect(),
    )
    .decks(valley_m);
    let height_m = |x, y, direction| {
        decks.height_m(world(x, y), direction, 1e-3 * HOME.width()).map(f32::round)
    };
    assert_eq!([height_m(0.5, 0.5, None), height_m(0.5, 0.55, None)], [Some(300.0), Some(175.0)]);
    assert_eq!(
        [DVec2::NEG_X, DVec2::Y].map(|way| height_m(0.4, 0.5, Some(way))),
        [Some(290.0), None]
    );
}

#[test]
fn a_bridge_is_never_buried_and_waits_for_its_portals() {
    let spans =
        Spans::new(pieces(SpanKind::Bridge, &[world(0.25, 0.5), world(0.75, 0.5)], HOME, 12));
    let over_a_ridge = spans.decks(|at, zoom| Some(-valley_m(at, zoom)?));
    assert_eq!(over_a_ridge.height_m(world(0.5, 0.5), None, 1e-9), Some(-50.0));
    assert_eq!(
        spans
            .decks(|at, zoom| valley_m(at, zoom).filter(|_| at.x < world(0.7, 0.0).x))
            .iter()
            .count(),
        0
    );
}
