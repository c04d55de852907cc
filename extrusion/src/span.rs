use hypso_tilecover::glam::{DVec2, DVec3};
use hypso_tilecover::{Ray, Rect, TileId, clip_line, nearest_copy};

use crate::chain::{Chain, chains, nearest_on};
use crate::rect_index::RectIndex;

/// Whether a way runs over the ground or through it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SpanKind {
    /// It is never under the ground.
    Bridge,
    /// It is never over the ground.
    Tunnel,
}

/// The share of a bridge or a tunnel that one tile has.
#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    pub(crate) kind: SpanKind,
    /// World positions: at least two, and none twice in a row.
    pub(crate) points: Vec<DVec2>,
    /// The ground that it was cut to.
    pub(crate) part: TileId,
    pub(crate) source_zoom: u8,
    tag: u64,
}

impl Piece {
    /// The pieces of `line`, from a tile of `source_zoom`, that lie in `part` of that tile.
    ///
    /// Parts must not overlap, and [`Cover`](hypso_tilecover::Cover) makes such parts of any tiles.
    /// `tag` is the host's own. A line that is not finite has no pieces.
    pub fn cut(
        kind: SpanKind,
        line: &[DVec2],
        part: TileId,
        source_zoom: u8,
        tag: u64,
    ) -> Vec<Self> {
        let mut pieces = Vec::new();
        if line.iter().all(|point| point.is_finite()) {
            clip_line(line.iter().copied(), &part.rect(), |inside, _| {
                let mut points = inside.to_vec();
                points.dedup_by(|later, kept| later.distance(*kept) < 1e-12);
                let source_zoom = source_zoom.min(part.z());
                pieces.extend((points.len() > 1).then_some(Self {
                    kind,
                    points,
                    part,
                    source_zoom,
                    tag,
                }));
            });
        }
        pieces
    }

    /// Whether it is of a bridge or of a tunnel.
    pub fn kind(&self) -> SpanKind {
        self.kind
    }

    /// The host's number for it.
    pub fn tag(&self) -> u64 {
        self.tag
    }

    /// The width of its source tile, in world units.
    pub(crate) fn source_width(&self) -> f64 {
        (-f64::from(self.source_zoom)).exp2()
    }
}

/// Bridges and tunnels, each a straight chord between the ground at its two portals.
///
/// Pieces join end to end across tiles and zooms, so all those of one span share one chord.
///
/// ```
/// use hypso_extrusion::tilecover::TileId;
/// use hypso_extrusion::tilecover::glam::DVec2;
/// use hypso_extrusion::{Piece, SpanKind, Spans};
///
/// // A gorge 80 m deep runs along the edge between two tiles, and a bridge crosses it.
/// let [west, east] = [8191, 8192].map(|x| TileId::new(14, x, 8192).unwrap());
/// let gorge_m = |at: DVec2, _zoom| Some(if (at.x - 0.5).abs() < 4e-6 { 420.0 } else { 500.0 });
/// let bridge = [DVec2::new(0.5 - 5e-6, 0.500_03), DVec2::new(0.5 + 5e-6, 0.500_03)];
///
/// let pieces = [west, east].map(|tile| Piece::cut(SpanKind::Bridge, &bridge, tile, 14, 0));
/// let decks = Spans::new(pieces.concat()).decks(gorge_m);
/// assert!(decks.iter().flat_map(|(_, line)| line).all(|point| point.z == 500.0));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Spans {
    pieces: Vec<Piece>,
    /// The longest first.
    chains: Vec<Chain>,
}

/// Where the pieces of some [`Spans`] lie, with z in true metres.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Decks {
    laid: Vec<(Piece, Rect, Vec<DVec3>)>,
    index: RectIndex,
}

impl Spans {
    /// Joins `pieces`.
    pub fn new(pieces: Vec<Piece>) -> Self {
        Self { chains: chains(&pieces), pieces }
    }

    /// The tile beyond each end at which a span is cut and does not go on, at that piece's zoom.
    ///
    /// Its portal lies that way, perhaps off screen. Until it is given, the cut counts as the portal.
    pub fn open_ends(&self) -> impl Iterator<Item = TileId> {
        self.chains.iter().flat_map(|chain| chain.ends(&self.pieces)).filter_map(|(piece, end)| {
            let uv = (end - piece.part.rect().min) / piece.part.width();
            let outward = uv.map(|at| f64::from(at > 1.0 - 1e-6) - f64::from(at < 1e-6));
            TileId::at(end + outward * 1e-3 * piece.part.width(), piece.source_zoom)
                .filter(|_| outward != DVec2::ZERO)
        })
    }

    /// Lays every piece along its chord. A span whose portals' ground is unknown is left out.
    ///
    /// `ground_m` gives the true height at a world position, and is told the finest source zoom of
    /// the span that asks. A ramp that ends on a longer span starts from that one's deck.
    pub fn decks(&self, mut ground_m: impl FnMut(DVec2, u8) -> Option<f32>) -> Decks {
        let mut decks = Decks::default();
        for chain in &self.chains {
            let zoom = chain
                .links
                .iter()
                .map(|link| self.pieces[link.piece].source_zoom)
                .max()
                .unwrap_or(0);
            let mut ground_m =
                |world| ground_m(world, zoom).filter(|m| m.is_finite()).map(f64::from);
            let portals_m = chain.ends(&self.pieces).map(|(piece, end)| {
                let touching = decks.nearest(end, piece.source_width() / 4_096.0, |other, _| {
                    other.kind == piece.kind
                });
                touching.map(f64::from).or_else(|| ground_m(end))
            });
            let [Some(start_m), Some(end_m)] = portals_m else { continue };
            for link in &chain.links {
                let piece = &self.pieces[link.piece];
                let chords_m = link
                    .distances
                    .map(|distance| start_m + (end_m - start_m) * distance / chain.length);
                let rects = piece.points.iter().map(|&point| Rect { min: point, max: point });
                let rect = rects.reduce(Rect::union).unwrap_or(Rect::WORLD);
                decks.index.push(rect);
                decks.laid.push((piece.clone(), rect, lay(piece, chords_m, &mut ground_m)));
            }
        }
        decks
    }
}

/// A piece along its chord, but on the ground wherever that is in a bridge's way or under a tunnel.
fn lay(
    piece: &Piece,
    [start_m, end_m]: [f64; 2],
    ground_m: &mut impl FnMut(DVec2) -> Option<f64>,
) -> Vec<DVec3> {
    /// The ground is looked at this often across a source tile.
    const STEPS: f64 = 128.0;
    let (length, mut distance, mut line) = (crate::chain::length(&piece.points), 0.0, Vec::new());
    let mut add = |point: DVec2, distance: f64| {
        let chord_m = start_m + (end_m - start_m) * distance / length;
        let ground_m = ground_m(point).unwrap_or(chord_m);
        line.push(point.extend(if piece.kind == SpanKind::Bridge {
            chord_m.max(ground_m)
        } else {
            chord_m.min(ground_m)
        }));
    };
    // A line that winds to and fro takes longer steps, so that its cost stays bounded.
    let length: f64 = piece.points.array_windows().map(|[from, to]| from.distance(*to)).sum();
    let width = piece.source_width().max(length / 4.0);
    add(piece.points[0], 0.0);
    for &[from, to] in piece.points.array_windows() {
        let steps = (STEPS * from.distance(to) / width).ceil() as u32;
        for share in (1..=steps).map(|step| f64::from(step) / f64::from(steps)) {
            add(from.lerp(to, share), distance + share * from.distance(to));
        }
        distance += from.distance(to);
    }
    line
}

impl Decks {
    /// Each piece with its line, which runs the way that the piece does.
    pub fn iter(&self) -> impl Iterator<Item = (&Piece, &[DVec3])> {
        self.laid.iter().map(|(piece, _, line)| (piece, &line[..]))
    }

    /// The height of the deck that runs by `world`, for a label on it. With a `direction`, a deck
    /// that crosses it does not count, so the name of the road underneath stays there.
    pub fn height_m(&self, world: DVec2, direction: Option<DVec2>, reach: f64) -> Option<f32> {
        let is_along = |way: DVec2| direction.is_none_or(|own| own.angle_to(way).sin().abs() < 0.5);
        self.nearest(world, reach, |_, way| is_along(way))
    }

    /// Where `ray` comes down through the level of each bridge or tunnel within `reach` of it, by the ray's
    /// parameter. The ray's heights are true ones too.
    pub fn crossings(&self, ray: Ray, reach: f64) -> impl Iterator<Item = (f64, &Piece)> {
        self.iter().filter_map(move |(piece, line)| {
            let crossings = line.array_windows().filter_map(|&[from, to]| {
                let t = (from.z.midpoint(to.z) - ray.origin.z) / ray.direction.z;
                let at = nearest_copy(ray.at(t).truncate(), from.truncate());
                let gap = from
                    .lerp(to, nearest_on([from.truncate(), to.truncate()], at))
                    .truncate()
                    .distance(at);
                (t > 0.0 && gap <= reach).then_some((gap, t))
            });
            crossings.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, t)| (t, piece))
        })
    }

    /// The height of the nearest point within `reach`, on a segment whose piece and way `count`.
    fn nearest(
        &self,
        world: DVec2,
        reach: f64,
        counts: impl Fn(&Piece, DVec2) -> bool,
    ) -> Option<f32> {
        let near = self.index.near(Rect { min: world - reach, max: world + reach });
        let near = near.map(|index| &self.laid[index]).filter(|(_, rect, _)| {
            world.clamp(rect.min, rect.max).distance_squared(world) <= reach * reach
        });
        let segments =
            near.flat_map(|(piece, _, line)| line.array_windows().map(move |ends| (piece, ends)));
        let points = segments
            .filter(|(piece, [from, to])| counts(piece, (to - from).truncate()))
            .map(|(_, &[from, to])| {
                let point = from.lerp(to, nearest_on([from.truncate(), to.truncate()], world));
                (point.truncate().distance(world), point.z as f32)
            });
        points
            .filter(|&(gap, _)| gap <= reach)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, height_m)| height_m)
    }
}
