use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use hypso_render::tilecover::TileId;
use hypso_render::tilecover::glam::{DVec2, Vec2};
use rustc_hash::FxBuildHasher;

use super::Paint;
use super::mesh::{Chunk, cells};
use super::paint::Painted;
use crate::VectorTile;
use crate::tile::LayerShapes;

/// A line thinner than this many texels leaves no mark on a page.
const INVISIBLE_TEXELS: f32 = 0.02;

/// A tile with its paint at one zoom.
#[derive(Debug)]
pub struct PaintedTile {
    /// The shapes.
    pub tile: Arc<VectorTile>,
    /// By class.
    pub paints: Vec<Paint>,
    /// The logical pixels across the tile.
    pub width_px: f32,
    /// By class: changes when its look on the ground does.
    fingerprints: Vec<u64>,
}

/// A page, and the texels along its side.
#[derive(Clone, Copy, Debug)]
pub struct PageFrame {
    /// The ground that it shows.
    pub id: TileId,
    /// Its texels along a side.
    pub side_px: u32,
}

/// What a draw of one layer of a tile must know of its paints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LayerPaint {
    /// The index in [`PaintedTile::paints`] that its vertices' classes count from.
    pub first: usize,
    /// Whether any has a pattern, dashes or a gradient.
    pub is_textured: bool,
}

impl PaintedTile {
    pub(super) fn new(tile: Arc<VectorTile>, painted: &[Painted], zoom: f64) -> Self {
        let world_px = 512.0 * zoom.exp2();
        let paints = Vec::from_iter(painted.iter().map(|&Painted { paint, .. }| {
            let periods =
                tile.id.rect().min * world_px / DVec2::from(paint.period_px.map(f64::from));
            Paint {
                phase: if paint.texture == 1.0 {
                    periods.fract().as_vec2().into()
                } else {
                    [0.0; 2]
                },
                ..paint
            }
        }));
        let fingerprints = painted.iter().map(|Painted { paint, texture_fingerprint }| {
            let sizes_px = [
                paint.outer_px.max(0.0),
                paint.translate_px[0],
                paint.translate_px[1],
                paint.period_px[0],
            ];
            let scale = sizes_px.iter().any(|&px| px != 0.0).then_some(zoom.to_bits());
            FxBuildHasher.hash_one((
                bytemuck::bytes_of(&Paint { atlas_rect: [0.0; 4], ..*paint }),
                texture_fingerprint,
                scale,
            ))
        });
        Self {
            width_px: (world_px * tile.id.width()) as f32,
            fingerprints: fingerprints.collect(),
            tile,
            paints,
        }
    }

    /// Appends the runs of the tile's indices that a layer draws on `page`. `None` if there are none.
    pub fn add_runs(
        &self,
        layer_id: &str,
        page: PageFrame,
        runs: &mut Vec<Range<u32>>,
    ) -> Option<LayerPaint> {
        /// Drawing this many indices that are off the page costs less than one more draw.
        const LONGEST_GAP: u32 = 192;
        let (shapes, before) = (self.tile.layers.get(layer_id)?, runs.len());
        for figure in 0..shapes.chunks.len() {
            let first = runs.len();
            self.for_chunks_on(shapes, figure, page, |chunk| match runs[first..].last_mut() {
                Some(run) if chunk.indices.start <= run.end + LONGEST_GAP => {
                    run.end = chunk.indices.end
                }
                _ => runs.push(chunk.indices.clone()),
            });
        }
        (runs.len() > before).then(|| LayerPaint {
            first: shapes.classes.start,
            is_textured: self.paints[shapes.classes.clone()]
                .iter()
                .any(|paint| paint.texture != 0.0),
        })
    }

    /// Hashes what a layer draws on `page`, and nothing else of the tile.
    pub fn fingerprint(&self, layer_id: &str, page: PageFrame, hasher: &mut impl Hasher) {
        let Some(shapes) = self.tile.layers.get(layer_id) else { return };
        let fingerprints = &self.fingerprints[shapes.classes.clone()];
        for figure in 0..shapes.chunks.len() {
            self.for_chunks_on(shapes, figure, page, |chunk| {
                (self.tile.id, chunk.fingerprint, fingerprints[chunk.class as usize]).hash(hasher);
            });
        }
    }

    fn for_chunks_on(
        &self,
        shapes: &LayerShapes,
        figure: usize,
        page: PageFrame,
        mut visit: impl FnMut(&Chunk),
    ) {
        let (range, paints) = (shapes.chunks[figure].clone(), &self.paints[shapes.classes.clone()]);
        if range.is_empty() {
            return;
        }
        let rect = page.id.rect_in(self.tile.id);
        let (min, max) = (rect.min.as_vec2(), rect.max.as_vec2());
        let (texel, px) = ((max.x - min.x) / page.side_px as f32, self.width_px.recip());
        let half_width =
            |paint: &Paint| (paint.outer_px.max(0.0) + paint.offset_px.abs()) * px + texel;
        let is_visible = |paint: &&Paint| {
            paint.color[3] > 0.0
                && (paint.outer_px <= 0.0 || paint.outer_px * px > 0.5 * INVISIBLE_TEXELS * texel)
        };
        let reaches = paints.iter().filter(is_visible).map(|paint| {
            shapes.spread * half_width(paint) + Vec2::from(paint.translate_px).length() * px
        });
        let Some(wanted) = reaches.reduce(f32::max).map(|reach| cells(min - reach, max + reach))
        else {
            return;
        };
        let chunks = &self.tile.chunks;
        for (cells, chunk) in chunks.cells[range.clone()].iter().zip(&chunks.all[range]) {
            if cells & wanted & 0xffff != 0 && (cells & wanted) >> 16 != 0 {
                let paint = &paints[chunk.class as usize];
                let (reach, shift) =
                    (chunk.spread * half_width(paint), Vec2::from(paint.translate_px) * px);
                if is_visible(&paint)
                    && (chunk.min + shift - reach).cmplt(max).all()
                    && (chunk.max + shift + reach).cmpgt(min).all()
                {
                    visit(chunk);
                }
            }
        }
    }
}
