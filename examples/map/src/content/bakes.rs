use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use hypso_render::tilecover::TileId;
use hypso_style::{LayerPaint, Paint, RasterTile, Values, VectorTile};

use super::draped::{Finder, Share};

/// The draws that paint this frame's pages, as plain data.
#[derive(Debug, Default)]
pub(crate) struct Bakes {
    pub(crate) draws: Vec<Draw>,
    /// Of the tiles' indices.
    pub(crate) runs: Vec<Range<u32>>,
    pub(crate) paints: Vec<Paint>,
    /// One for each draw.
    pub(crate) placements: Vec<Placement>,
    /// For each tile whose paints are in `paints`: its serial, and where they start.
    first_paints: Vec<(u64, usize)>,
}

#[derive(Debug)]
pub(crate) struct Draw {
    pub(crate) page: TileId,
    pub(crate) layer: usize,
    pub(crate) subject: Subject,
}

#[derive(Debug)]
pub(crate) enum Subject {
    /// Some of the runs.
    Shapes {
        tile: Arc<VectorTile>,
        runs: Range<usize>,
        is_textured: bool,
        /// How many the page has drawn by then.
        indices_before: usize,
    },
    Picture(Arc<RasterTile>),
}

/// Puts a tile on a page. `shapes.wgsl` and `picture.wgsl` say what the numbers are.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Placement([[f32; 4]; 3]);

impl Bakes {
    pub(crate) fn update(&mut self, pages: impl Iterator<Item = TileId>, finder: &mut Finder<'_>) {
        self.draws.clear();
        self.runs.clear();
        self.paints.clear();
        self.placements.clear();
        self.first_paints.clear();
        for page in pages {
            let (frame, mut drawn) = (finder.frame(page), 0);
            finder.for_each_share(page, |layer, shown, share, zoom| match share {
                Share::Picture(tile) => self.add_picture(
                    page,
                    shown.index,
                    tile,
                    picture_adjustments(&layer.at_zoom(zoom)),
                ),
                Share::Heat(heatmap) => {
                    let adjustments = [
                        [1.0, 0.0, 0.0, layer.at_zoom(zoom).share("heatmap-opacity")],
                        [1.0, 0.0, 0.0, 0.0],
                    ];
                    heatmap.picture(layer, zoom).into_iter().for_each(|tile| {
                        self.add_picture(page, shown.index, Arc::new(tile), adjustments)
                    });
                }
                Share::Shapes(painted) => {
                    let start = self.runs.len();
                    let Some(LayerPaint { first, is_textured }) =
                        painted.add_runs(&layer.id, frame, &mut self.runs)
                    else {
                        return;
                    };
                    let first_paint =
                        (self.first_paint(painted.tile.serial, &painted.paints) + first) as f32;
                    let rect = painted.tile.id.rect_in(page);
                    let place =
                        [rect.min.x, rect.min.y, rect.max.x - rect.min.x, frame.side_px.into()]
                            .map(|value| value as f32);
                    self.placements.push(Placement([
                        place,
                        [painted.width_px, first_paint, 0.0, 0.0],
                        [0.0; 4],
                    ]));
                    let subject = Subject::Shapes {
                        tile: painted.tile.clone(),
                        runs: start..self.runs.len(),
                        is_textured,
                        indices_before: drawn,
                    };
                    drawn += self.runs[start..].iter().map(Range::len).sum::<usize>();
                    self.draws.push(Draw { page, layer: shown.index, subject });
                }
            });
        }
    }

    fn first_paint(&mut self, serial: u64, paints: &[Paint]) -> usize {
        self.first_paints
            .iter()
            .find(|(known, _)| *known == serial)
            .map(|&(_, first)| first)
            .unwrap_or_else(|| {
                self.first_paints.push((serial, self.paints.len()));
                self.paints.extend_from_slice(paints);
                self.paints.len() - paints.len()
            })
    }

    fn add_picture(
        &mut self,
        page: TileId,
        layer: usize,
        tile: Arc<RasterTile>,
        [mix, levels]: [[f32; 4]; 2],
    ) {
        let rect = page.rect_in(tile.id);
        let place =
            [rect.min.x, rect.min.y, rect.max.x - rect.min.x, 0.0].map(|value| value as f32);
        self.placements.push(Placement([place, mix, levels]));
        self.draws.push(Draw { page, layer, subject: Subject::Picture(tile) });
    }
}

/// A raster layer's hue and saturation as channel weights, and its contrast and brightness as a line.
fn picture_adjustments(values: &Values<'_>) -> [[f32; 4]; 2] {
    let (sin, cos) = values.number("raster-hue-rotate").to_radians().sin_cos();
    let spin = [2.0 * cos, -cos - 3_f32.sqrt() * sin, -cos + 3_f32.sqrt() * sin];
    let gain = |name: &str, most: f32| match values.number(name).clamp(-1.0, 1.0) {
        amount @ ..=0.0 => 1.0 + amount,
        amount => 1.0 / (most - amount).max(1e-3),
    };
    let [own, next, last] =
        spin.map(|weight| (1.0 + weight * gain("raster-saturation", 1.001)) / 3.0);
    let (contrast, low) = (gain("raster-contrast", 1.0), values.share("raster-brightness-min"));
    let range = values.share("raster-brightness-max") - low;
    let is_nearest =
        ["resampling", "raster-resampling"].iter().any(|name| values.text(name) == "nearest");
    [
        [own, next, last, values.share("raster-opacity")],
        [
            contrast * range,
            low + 0.5 * (1.0 - contrast) * range,
            f32::from(u8::from(is_nearest)),
            0.0,
        ],
    ]
}
