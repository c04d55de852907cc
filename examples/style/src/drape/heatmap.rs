use std::hash::{Hash, Hasher};

use hypso_render::tilecover::glam::Vec2;
use hypso_render::tilecover::{Rect, TileId};
use image::RgbaImage;

use super::{PageFrame, PaintedTile};
use crate::{Layer, RasterTile};

/// A kernel's peak, and its radius in standard deviations, as in MapLibre.
const PEAK: f32 = 0.398_942_3;
const SIGMAS_IN_RADIUS: f32 = 3.0;

/// How many radii out a kernel is summed. At one it still has a hundredth of its peak.
const REACH: f32 = 1.35;

/// The points of a heatmap layer that warm one page.
#[derive(Debug)]
pub struct Heatmap {
    page: PageFrame,
    /// Each with its radius and its weight. Lengths count pages.
    points: Vec<(Vec2, f32, f32)>,
}

impl Heatmap {
    /// One with no points yet.
    pub fn new(page: PageFrame) -> Self {
        Self { page, points: Vec::new() }
    }

    /// Adds those of a layer's points that lie within `part`, which is `tile` or lies inside it.
    pub fn add(&mut self, layer_id: &str, tile: &PaintedTile, part: TileId) {
        let Rect { min, max } = part.rect_in(tile.tile.id);
        let mut in_page = tile.tile.id.rect_in(self.page.id);
        let (scale, world) = (in_page.max.x - in_page.min.x, self.page.id.width().recip());
        // The short way round the world.
        in_page.min.x -= (part.rect_in(self.page.id).center().x / world).round()
            * world
            * f64::from(u8::from(part.z() > 0));
        for (class, points) in
            tile.tile.layers.get(layer_id).iter().flat_map(|shapes| &shapes.paths)
        {
            let paint = &tile.paints[*class as usize];
            let (radius, weight) = (paint.outer_px / tile.width_px * scale as f32, paint.color[3]);
            let own = points
                .iter()
                .map(|point| point.as_dvec2())
                .filter(|point| point.cmpge(min).all() && point.cmplt(max).all());
            let placed = own.map(|point| (in_page.min + point * scale).as_vec2());
            let near = placed.filter(|point| {
                weight > 0.0 && (*point - 0.5).abs().max_element() < 0.5 + REACH * radius
            });
            self.points.extend(near.map(|point| (point, radius, weight)));
        }
    }

    /// Hashes its picture.
    pub fn fingerprint(&self, hasher: &mut impl Hasher) {
        for (point, radius, weight) in &self.points {
            [point.x, point.y, *radius, *weight].map(f32::to_bits).hash(hasher);
        }
    }

    /// Its picture in the layer's colours, before `heatmap-opacity`. `None` if that is clear.
    pub fn picture(&self, layer: &Layer, zoom: f64) -> Option<RasterTile> {
        let colors = layer
            .at_zoom(zoom)
            .ramp("heatmap-color", |context, at| context.heatmap_density = Some(at));
        if self.points.is_empty() && colors[0][3] == 0 {
            return None;
        }
        // Nodes need only be dense enough for the narrowest kernel, which bounds the work per point.
        let least_radius = self.points.iter().map(|point| point.1).fold(f32::MAX, f32::min);
        let cells = (12.0 / least_radius).clamp(4.0, self.page.side_px as f32) as usize;
        let densities = self.densities(cells);
        let image = RgbaImage::from_fn(self.page.side_px, self.page.side_px, |x, y| {
            let at =
                (Vec2::new(x as f32, y as f32) + 0.5) * cells as f32 / self.page.side_px as f32;
            let (corner, within) = (at.y as usize * (cells + 1) + at.x as usize, at.fract());
            let row = |start: usize| {
                densities[start] + (densities[start + 1] - densities[start]) * within.x
            };
            let density = row(corner) + (row(corner + cells + 1) - row(corner)) * within.y;
            colors[usize::from((density * 255.0 + 0.5) as u8)].into()
        });
        Some(RasterTile::new(self.page.id, image))
    }

    /// The sum of the kernels at the corners of `cells` squared cells.
    fn densities(&self, cells: usize) -> Vec<f32> {
        let (mut densities, mut across) = (vec![0.0; (cells + 1).pow(2)], Vec::new());
        for &(point, radius, weight) in &self.points {
            let (point, radius) = (point * cells as f32, radius * cells as f32);
            let nodes = |middle: f32| {
                (middle - REACH * radius).ceil() as usize
                    ..((middle + REACH * radius + 1.0) as usize).min(cells + 1)
            };
            let kernel = |node: usize, middle: f32| {
                (-0.5 * (SIGMAS_IN_RADIUS * (node as f32 - middle) / radius).powi(2)).exp()
            };
            across.clear();
            across.extend(nodes(point.x).map(|x| kernel(x, point.x)));
            for y in nodes(point.y).filter(|_| !across.is_empty()) {
                let (row, height) = (
                    &mut densities[y * (cells + 1) + nodes(point.x).start..],
                    PEAK * weight * kernel(y, point.y),
                );
                row.iter_mut().zip(&across).for_each(|(density, share)| *density += height * share);
            }
        }
        densities
    }
}
