//! Any window of any file at any power of two, whether the file has overviews or not.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use hypso_tilecover::glam::{DVec2, UVec2};
use lru::LruCache;
use parking_lot::Mutex;

use super::{Raster, Sample};

/// The memory for blocks of the finest level, and of each other. Each level has its own, so that
/// reading a whole file for a coarse view does not push out what was made of it.
const BUDGET_BYTES: [usize; 2] = [112 << 20, 28 << 20];

type Block = Arc<OnceLock<Result<Vec<f32>, String>>>;

#[derive(Default)]
pub(super) struct Pyramids(Mutex<BTreeMap<u8, Level>>);

struct Level {
    /// By file and corner, each with its size in bytes.
    blocks: LruCache<(usize, UVec2), (Block, usize)>,
    bytes: usize,
}

/// Some of a level's pixels.
pub(super) struct Window {
    level: u8,
    corner: UVec2,
    size: UVec2,
    /// The size of the file's finest level.
    extent: DVec2,
    heights_m: Vec<f32>,
}

fn size_at(raster: &Raster, level: u8) -> UVec2 {
    raster.size.map(|side| side.div_ceil(1 << level))
}

impl Pyramids {
    /// The window that holds the samples round `pixels`, which count in the finest level.
    pub(super) fn around(
        &self,
        file: usize,
        raster: &Raster,
        level: u8,
        pixels: &[DVec2],
    ) -> Result<Window, String> {
        let in_level = pixels
            .iter()
            .filter(|pixel| pixel.is_finite())
            .map(|pixel| *pixel / f64::from(1 << level));
        let (low, high) = in_level
            .fold((DVec2::MAX, DVec2::MIN), |(low, high), pixel| (low.min(pixel), high.max(pixel)));
        let [corner, end] =
            [low - 0.5, high + 1.5].map(|limit| limit.as_uvec2().min(size_at(raster, level)));
        let size = end.saturating_sub(corner);
        Ok(Window {
            level,
            corner,
            size,
            extent: raster.size.as_dvec2(),
            heights_m: self.read(file, raster, level, corner, size)?,
        })
    }

    fn read(
        &self,
        file: usize,
        raster: &Raster,
        level: u8,
        corner: UVec2,
        size: UVec2,
    ) -> Result<Vec<f32>, String> {
        // Reduced blocks are small, unless the file can only be read in whole rows.
        let is_striped = raster.block.x >= raster.size.x;
        let step = if level == 0 || !is_striped {
            raster.block
        } else {
            raster.block.with_y(raster.block.y.min(256))
        };
        let (end, mut heights_m) = (corner + size, vec![0.0; size.x as usize * size.y as usize]);
        let starts = |axis: usize| {
            (corner[axis] / step[axis] * step[axis]..end[axis]).step_by(step[axis] as usize)
        };
        for start in starts(1)
            .flat_map(|y| starts(0).map(move |x| UVec2::new(x, y)))
            .filter(|_| size.min_element() > 0)
        {
            let block_size = step.min(size_at(raster, level) - start);
            let block =
                self.slot(level, (file, start), 4 * block_size.x as usize * block_size.y as usize);
            let block_m =
                block.get_or_init(|| self.make(file, raster, level, start, block_size)).as_ref()?;
            let (from, to) = (start.max(corner), (start + block_size).min(end));
            for y in from.y..to.y {
                let index = |origin: UVec2, width: u32| {
                    (y - origin.y) as usize * width as usize + (from.x - origin.x) as usize
                };
                let count = (to.x - from.x) as usize;
                heights_m[index(corner, size.x)..][..count]
                    .copy_from_slice(&block_m[index(start, block_size.x)..][..count]);
            }
        }
        Ok(heights_m)
    }

    fn slot(&self, level: u8, key: (usize, UVec2), bytes: usize) -> Block {
        let mut levels = self.0.lock();
        let Level { blocks, bytes: held } = levels
            .entry(level)
            .or_insert_with(|| Level { blocks: LruCache::unbounded(), bytes: 0 });
        let (block, _) = blocks.get_or_insert(key, || {
            *held += bytes;
            (Block::default(), bytes)
        });
        let block = block.clone();
        while *held > BUDGET_BYTES[usize::from(level > 0)] && blocks.len() > 1 {
            *held -= blocks.pop_lru().map_or(0, |(_, (_, bytes))| bytes);
        }
        block
    }

    /// Reads a block, or else takes the means of the next finer level where half of it is known.
    fn make(
        &self,
        file: usize,
        raster: &Raster,
        level: u8,
        corner: UVec2,
        size: UVec2,
    ) -> Result<Vec<f32>, String> {
        if let Some(heights_m) = raster.reader.read(&raster.path, level, corner, size)? {
            return Ok(heights_m);
        }
        let finer_level = level.checked_sub(1).ok_or("it has no pixels")?;
        let finer_size = (2 * size).min(size_at(raster, finer_level) - 2 * corner);
        let (finer_m, width) =
            (self.read(file, raster, finer_level, 2 * corner, finer_size)?, finer_size.x as usize);
        let rows = finer_m
            .chunks(2 * width)
            .flat_map(|pair| pair[..width].chunks(2).zip(pair[pair.len() - width..].chunks(2)));
        let mean_m = |(upper, lower): (&[f32], &[f32])| {
            let four_m = [upper[0], upper[upper.len() - 1], lower[0], lower[lower.len() - 1]];
            let (sum_m, count) = four_m
                .iter()
                .filter(|height_m| !height_m.is_nan())
                .fold((0.0, 0.0), |(sum_m, count), height_m| (sum_m + height_m, count + 1.0));
            if count < 2.0 { f32::NAN } else { sum_m / count }
        };
        Ok(rows.map(mean_m).collect())
    }
}

impl Window {
    /// Adds its share to each of `samples`, which lie evenly from `from` to just short of `to`.
    pub(super) fn add_run(&self, [from, to]: [DVec2; 2], samples: &mut [Sample]) {
        let ([start, end], width) =
            ([from, to].map(|pixel| self.position(pixel)), self.size.x as usize);
        let is_interior = [start, end]
            .iter()
            .all(|at| at.cmpge(DVec2::ZERO).all() && at.cmplt(self.size.as_dvec2() - 1.0).all());
        let count = samples.len() as f64;
        let carefully = |index: u32| self.sample(from.lerp(to, f64::from(index) / count));
        if !is_interior {
            return (0..).zip(samples).for_each(|(index, sample)| sample.add(carefully(index)));
        }
        let corner = start.min(end).as_uvec2();
        let (mut at, step) =
            ((start - corner.as_dvec2()).as_vec2(), ((end - start) / count).as_vec2());
        for (index, sample) in (0..).zip(samples) {
            let (x, y) = (at.x as i32, at.y as i32);
            let first = (corner.y as usize + y as usize) * width + corner.x as usize + x as usize;
            let height_m = match self.heights_m.get(first..first + width + 2) {
                Some(&[north_west, north_east, .., south_west, south_east]) => {
                    let across = |west: f32, east: f32| west + (east - west) * (at.x - x as f32);
                    across(north_west, north_east)
                        + (across(south_west, south_east) - across(north_west, north_east))
                            * (at.y - y as f32)
                }
                _ => f32::NAN,
            };
            let whole = Sample { sum_m: height_m, weight: 1.0, is_on_known_pixel: true };
            sample.add(if height_m.is_nan() { carefully(index) } else { whole });
            at += step;
        }
    }

    /// With its own pixels' centres at whole numbers.
    fn position(&self, pixel: DVec2) -> DVec2 {
        pixel / f64::from(1 << self.level) - self.corner.as_dvec2() - 0.5
    }

    /// Its share of the bilinear sample at a position in the file's finest level.
    pub(super) fn sample(&self, pixel: DVec2) -> Sample {
        let at = self.position(pixel);
        let (mut sample, is_inside) =
            (Sample::default(), pixel.cmpge(DVec2::ZERO).all() && pixel.cmple(self.extent).all());
        if !(at.cmpgt(DVec2::NEG_ONE).all() && at.cmplt(self.size.as_dvec2()).all()) {
            return sample;
        }
        let first = (at + 1.0).as_ivec2() - 1;
        let share = (at - first.as_dvec2()).as_vec2();
        for (y, weight_y) in [(first.y, 1.0 - share.y), (first.y + 1, share.y)] {
            for (x, weight_x) in [(first.x, 1.0 - share.x), (first.x + 1, share.x)] {
                let is_held = (x as u32) < self.size.x && (y as u32) < self.size.y;
                let height_m = if is_held {
                    self.heights_m[y as usize * self.size.x as usize + x as usize]
                } else {
                    f32::NAN
                };
                if !height_m.is_nan() {
                    (sample.sum_m, sample.weight) = (
                        sample.sum_m + weight_x * weight_y * height_m,
                        sample.weight + weight_x * weight_y,
                    );
                    sample.is_on_known_pixel |= is_inside && weight_x.min(weight_y) >= 0.5;
                }
            }
        }
        sample
    }
}
