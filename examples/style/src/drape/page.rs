use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use hypso_render::tilecover::TileId;
use hypso_render::tilecover::glam::{DVec2, Vec2};
use rustc_hash::FxBuildHasher;

use super::Paint;
use super::mesh::{Chunk, cells};
use super::paint::Painted;
use crate::VectorTile;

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

    /// Appends the indices of the triangles that a layer draws on `page`.
    pub fn add_indices(&self, layer_id: &str, page: PageFrame, indices: &mut Vec<u32>) {
        for chunk in self.chunks_on(layer_id, page) {
            indices.extend_from_slice(
                &self.tile.mesh.indices[chunk.indices.start as usize..chunk.indices.end as usize],
            );
        }
    }

    /// Hashes what a layer draws on `page`, and nothing else of the tile.
    pub fn fingerprint(&self, layer_id: &str, page: PageFrame, hasher: &mut impl Hasher) {
        for chunk in self.chunks_on(layer_id, page) {
            (self.tile.id, chunk.fingerprint, self.fingerprints[chunk.class as usize]).hash(hasher);
        }
    }

    fn chunks_on(&self, layer_id: &str, page: PageFrame) -> impl Iterator<Item = &Chunk> {
        let rect = page.id.rect_in(self.tile.id);
        let (min, max) = (rect.min.as_vec2(), rect.max.as_vec2());
        let (texel, px) = ((max.x - min.x) / page.side_px as f32, self.width_px.recip());
        let shapes = self.tile.layers.get(layer_id);
        let reaches = shapes.iter().flat_map(|shapes| {
            self.paints[shapes.classes.clone()].iter().filter(|paint| paint.color[3] > 0.0).map(
                |paint| {
                    shapes.spread * ((paint.outer_px.max(0.0) + paint.offset_px.abs()) * px + texel)
                        + Vec2::from(paint.translate_px).length() * px
                },
            )
        });
        let (range, wanted) =
            shapes.zip(reaches.reduce(f32::max)).map_or((0..0, 0), |(shapes, reach)| {
                (shapes.chunks.clone(), cells(min - reach, max + reach))
            });
        let near =
            self.tile.mesh.cells[range.clone()].iter().zip(&self.tile.mesh.chunks[range]).filter(
                move |(cells, _)| *cells & wanted & 0xffff != 0 && (*cells & wanted) >> 16 != 0,
            );
        near.map(|(_, chunk)| chunk).filter(move |chunk| {
            let paint = &self.paints[chunk.class as usize];
            let half_width = paint.outer_px.max(0.0) * px;
            let reach = chunk.spread * (half_width + paint.offset_px.abs() * px + texel);
            let shift = Vec2::from(paint.translate_px) * px;
            let is_visible = paint.color[3] > 0.0
                && (half_width == 0.0 || half_width > 0.5 * INVISIBLE_TEXELS * texel);
            is_visible
                && (chunk.min + shift - reach).cmplt(max).all()
                && (chunk.max + shift + reach).cmpgt(min).all()
        })
    }
}
