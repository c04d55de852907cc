//! GeoTIFF and HGT files, alone or by the folder, as one source of tiles.

mod crs;
mod geotiff;
mod hgt;
mod pyramid;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hypso_elevation::{Coverage, Grid};
use hypso_tilecover::glam::{DAffine2, DVec2, UVec2};
use hypso_tilecover::{MAX_ZOOM, Rect, TileId, nearest_copy};

use super::{DemSource, Native, PATCH};
use crate::{Error, Location};
use crs::Crs;
use pyramid::{Pyramids, Window};

const TIFF: [&str; 2] = [".tif", ".tiff"];
const HGT: [&str; 2] = [".hgt", ".hgt.zip"];

/// A tile's pixels are projected this far apart, and the rest are interpolated.
const CONTROL_STEP: usize = 16;

/// A file of heights on a grid of its own. Its pixels' corners are at whole numbers.
struct Raster {
    path: PathBuf,
    size: UVec2,
    /// The piece that it can read at least cost.
    block: UVec2,
    crs: Arc<Crs>,
    crs_from_pixel: DAffine2,
    reader: Box<dyn Read>,
}

trait Read: Send + Sync {
    /// The heights of a window of the level that is reduced `2^level` times, unless the file has no
    /// such level.
    fn read(
        &self,
        path: &Path,
        level: u8,
        corner: UVec2,
        size: UVec2,
    ) -> Result<Option<Vec<f32>>, String>;
}

/// A raster, and where it lies on the map.
struct Placed {
    raster: Raster,
    rect: Rect,
    /// The world units between its samples.
    posting: f64,
}

/// Any number of files as one seamless source. Only their headers are read until heights are needed.
pub(super) struct Rasters {
    name: String,
    /// The finest first.
    files: Vec<Placed>,
    coverage: Coverage,
    pyramids: Pyramids,
}

impl Rasters {
    /// `None` if `location` is neither such a file nor a folder of them. `crs` overrides the files' own.
    pub(super) fn open(location: &Location, crs: Option<&str>) -> Result<Option<Self>, Error> {
        let is_raster = |location: &Location| location.ends_with(&TIFF) || location.ends_with(&HGT);
        let mut paths = match location.path() {
            Some(folder) if folder.is_dir() => {
                let entries = std::fs::read_dir(folder)
                    .map_err(|cause| Error::new(location, cause))?
                    .flatten();
                // macOS leaves a hidden twin beside each file that it copies.
                let shown =
                    entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
                Vec::from_iter(
                    shown
                        .map(|entry| entry.path())
                        .filter(|path| is_raster(&path.as_path().into())),
                )
            }
            Some(path) if is_raster(location) => vec![path.to_owned()],
            None if is_raster(location) => {
                return Err(Error::new(location, "GeoTIFF and HGT must be local files"));
            }
            _ => Vec::new(),
        };
        paths.sort();
        let open = |path: &PathBuf| {
            let raster = if Location::from(path.as_path()).ends_with(&HGT) {
                hgt::open(path)
            } else {
                geotiff::open(path, crs)
            };
            raster.and_then(Placed::new).map_err(|cause| Error::new(path.display(), cause))
        };
        let mut files = paths.iter().map(open).collect::<Result<Vec<_>, _>>()?;
        files.sort_by_key(|file| (2.0 * file.posting.log2()) as i32);
        let Some(bounds) = files.iter().map(|file| file.rect).reduce(Rect::union) else {
            return Ok(None);
        };
        let zoom_for = |width: f64| -width.log2();
        let last_zoom =
            ((zoom_for(files[0].posting * PATCH as f64) - 0.05).ceil() as u8).min(MAX_ZOOM);
        let first_zoom = (zoom_for((bounds.max - bounds.min).max_element()) as u8).min(last_zoom);
        let coverage = Coverage { tile_px: PATCH as u32, zooms: first_zoom..=last_zoom, bounds };
        Ok(Some(Self {
            name: location.to_string(),
            files,
            coverage,
            pyramids: Pyramids::default(),
        }))
    }

    fn patch_m(&self, first: DVec2, step: f64) -> Result<Vec<f32>, Error> {
        const CONTROLS: usize = PATCH / CONTROL_STEP + 1;
        let mut samples = vec![Sample::default(); PATCH * PATCH];
        let control = |i: usize| {
            first
                + DVec2::new((i % CONTROLS) as f64, (i / CONTROLS) as f64)
                    * CONTROL_STEP as f64
                    * step
        };
        let reach = Rect { min: first - step, max: first + PATCH as f64 * step };
        for (index, file) in self.files.iter().enumerate().filter(|(_, file)| file.is_near(reach)) {
            // The file's copy of the world is chosen once, so that no jump falls inside the patch.
            let shift = DVec2::X * (file.rect.center().x - reach.center().x).round();
            let pixels = Vec::from_iter(
                (0..CONTROLS * CONTROLS).map(|i| file.pixel_in_copy(control(i) + shift)),
            );
            let window =
                self.window(index, (step / file.posting).log2().round().min(24.0) as u8, &pixels)?;
            for (i, run) in samples.chunks_mut(CONTROL_STEP).enumerate() {
                let (column, y) = (i % (CONTROLS - 1), i / (CONTROLS - 1));
                let (corner, share) = (
                    y / CONTROL_STEP * CONTROLS + column,
                    (y % CONTROL_STEP) as f64 / CONTROL_STEP as f64,
                );
                window.add_run(
                    [corner, corner + 1].map(|top| pixels[top].lerp(pixels[top + CONTROLS], share)),
                    run,
                );
            }
        }
        Ok(samples.into_iter().map(|sample| sample.height_m().unwrap_or(f32::NAN)).collect())
    }

    /// The part of a file that these pixel positions of its finest level need.
    fn window(&self, index: usize, level: u8, pixels: &[DVec2]) -> Result<Window, Error> {
        let raster = &self.files[index].raster;
        self.pyramids
            .around(index, raster, level, pixels)
            .map_err(|cause| Error::new(raster.path.display(), cause))
    }
}

impl Placed {
    fn new(raster: Raster) -> Result<Self, String> {
        let (size, off_map) = (
            raster.size.as_dvec2(),
            "it lies outside its coordinate system, so that is probably the wrong one",
        );
        let world =
            |pixel: DVec2| raster.crs.to_world(raster.crs_from_pixel.transform_point2(pixel));
        let middle = world(0.5 * size).ok_or(off_map)?;
        let beside = |axis: DVec2| {
            world(0.5 * size + axis)
                .map(|other| other.distance(middle))
                .filter(|&step| step > 0.0)
                .ok_or(off_map)
        };
        let posting = beside(DVec2::X)?.min(beside(DVec2::Y)?);
        let points = (0..17 * 17)
            .filter_map(|i| world(size * DVec2::new((i % 17).into(), (i / 17).into()) / 16.0));
        let points = points.map(|point| {
            if raster.crs.is_geographic() { point } else { nearest_copy(point, middle) }
        });
        let rect = points
            .map(|point| Rect { min: point, max: point })
            .fold(Rect { min: middle, max: middle }, Rect::union);
        Ok(Self { raster, rect, posting })
    }

    /// Whether a sample in `rect` can need any of its pixels.
    fn is_near(&self, Rect { min, max }: Rect) -> bool {
        self.rect.overlaps_wrapped(&Rect {
            min: min - 2.0 * self.posting,
            max: max + 2.0 * self.posting,
        })
    }

    fn pixel(&self, world: DVec2) -> DVec2 {
        self.pixel_in_copy(nearest_copy(world, self.rect.center()))
    }

    fn pixel_in_copy(&self, world: DVec2) -> DVec2 {
        self.raster.crs_from_pixel.inverse().transform_point2(self.raster.crs.coordinates(world))
    }
}

/// A bilinear sample, gathered from each file that has any of its four pixels.
#[derive(Clone, Copy, Default)]
struct Sample {
    sum_m: f32,
    weight: f32,
    is_on_known_pixel: bool,
}

impl Sample {
    const WHOLE: f32 = 0.9999;

    /// The first file that has all four pixels gives the height alone.
    fn add(&mut self, other: Self) {
        if self.weight < Self::WHOLE {
            let own = if other.weight < Self::WHOLE { *self } else { Self::default() };
            *self = Self {
                sum_m: own.sum_m + other.sum_m,
                weight: own.weight + other.weight,
                is_on_known_pixel: own.is_on_known_pixel || other.is_on_known_pixel,
            };
        }
    }

    fn height_m(self) -> Option<f32> {
        self.is_on_known_pixel.then_some(self.sum_m / self.weight)
    }
}

impl DemSource for Rasters {
    fn name(&self) -> &str {
        &self.name
    }

    fn coverage(&self) -> Coverage {
        self.coverage.clone()
    }

    fn grid(&self, tile: TileId) -> Result<Option<Grid>, Error> {
        let step = tile.width() / PATCH as f64;
        super::grid_if_any(self, self.patch_m(tile.rect().min + 0.5 * step, step)?)
    }

    fn native_patch_m(&self, first: DVec2, step: f64) -> Result<Option<Vec<f32>>, Error> {
        self.patch_m(first, step).map(Some)
    }

    fn native_height_m(&self, world: DVec2) -> Result<Native, Error> {
        let mut sample = Sample::default();
        for (index, file) in self.files.iter().enumerate() {
            if file.is_near(Rect { min: world, max: world }) {
                let pixel = file.pixel(world);
                sample.add(self.window(index, 0, &[pixel])?.sample(pixel));
            }
        }
        Ok(sample.height_m().map_or(Native::Unknown, Native::Known))
    }

    fn native_posting(&self, world: DVec2) -> Option<f64> {
        self.files.iter().find(|file| file.rect.contains_wrapped(world)).map(|file| file.posting)
    }

    fn is_resampled(&self) -> bool {
        true
    }
}
