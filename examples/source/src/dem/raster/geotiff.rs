use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

use geotiff_reader::{GeoTiffFile, GeoTiffOpenOptions};
use hypso_tilecover::glam::{DAffine2, UVec2};
use lru::LruCache;
use parking_lot::Mutex;
use tiff_reader::{ExtraSample, Ifd, TiffError};

use super::{Crs, Raster, Read};

/// The files that are open, by serial. A folder can have more than a process may open.
static OPEN: LazyLock<Mutex<LruCache<u64, Arc<GeoTiffFile>>>> =
    LazyLock::new(|| Mutex::new(LruCache::new(NonZeroUsize::new(16).expect("it is not zero"))));

/// How a file's numbers become metres.
struct GeoTiff {
    serial: u64,
    no_data: Option<f64>,
    scale_m: f64,
    offset_m: f64,
    /// By how many times it is halved. `None` where the file has no such level.
    levels: Vec<Option<Level>>,
}

/// Where in a file one level is. GDAL marks voids by a mask, by an alpha band, and by leaving blocks out.
struct Level {
    /// `None` for the full picture.
    overview: Option<usize>,
    /// Among the file's directories.
    mask: Option<usize>,
    has_alpha: bool,
    /// Sorted.
    missing_blocks: Vec<u32>,
}

impl Level {
    fn find(file: &GeoTiffFile, level: u8) -> Option<Self> {
        let size = [file.width(), file.height()].map(|side| side.div_ceil(1 << level));
        let fits = |ifd: &Ifd| [ifd.width(), ifd.height()] == size;
        let overviews = [None].into_iter().chain((0..file.overview_count()).map(Some));
        let mut stored =
            overviews.filter_map(|overview| Some((overview, directory(file, overview)?)));
        let (overview, ifd) =
            stored.find(|(overview, ifd)| fits(ifd) && (overview.is_none() || !is_mask(ifd)))?;
        let mask = file.tiff().ifds().iter().position(|mask| is_mask(mask) && fits(mask));
        if mask.is_none() && level > 0 && file.tiff().ifds().iter().any(is_mask) {
            return None;
        }
        let is_alpha = |extra: &ExtraSample| {
            matches!(extra, ExtraSample::AssociatedAlpha | ExtraSample::UnassociatedAlpha)
        };
        let lengths =
            ifd.tile_byte_counts().or_else(|| ifd.strip_byte_counts()).unwrap_or_default();
        Some(Self {
            overview,
            mask,
            has_alpha: file.band_count() == 2
                && ifd.extra_samples().is_ok_and(|extras| extras.iter().any(is_alpha)),
            missing_blocks: (0..)
                .zip(lengths)
                .filter_map(|(block, length)| (length == 0).then_some(block))
                .collect(),
        })
    }
}

fn directory(file: &GeoTiffFile, overview: Option<usize>) -> Option<&Ifd> {
    overview.map_or_else(
        || file.tiff().ifd(file.base_ifd_index()).ok(),
        |index| file.overview_ifd(index).ok(),
    )
}

fn open_file(path: &Path) -> Result<GeoTiffFile, String> {
    std::fs::metadata(path).map_err(|cause| cause.to_string())?;
    // Decoded blocks are kept by the caller.
    let options = GeoTiffOpenOptions { block_cache_bytes: 4 << 20, ..Default::default() };
    GeoTiffFile::open_with_options(path, options)
        .map_err(|cause| format!("it cannot be read as a GeoTIFF ({cause})"))
}

pub(super) fn open(path: &Path, crs: Option<&str>) -> Result<Raster, String> {
    static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);
    const GDAL_METADATA: u16 = 42112;
    let file = open_file(path)?;
    let ifd = file.tiff().ifd(file.base_ifd_index()).map_err(|cause| cause.to_string())?;
    if file.band_count() > 2 && ifd.bits_per_sample().is_ok_and(|bits| bits.first() == Some(&8)) {
        return Err("it is a colour picture, and not heights".into());
    }
    let own_crs = file.epsg().map(|code| format!("EPSG:{code}"));
    // A projection of the file's own making has only its datum's code.
    let is_custom =
        file.crs().model_type == 1 && file.crs().projected_epsg().is_none_or(|code| code == 32767);
    let crs = crs.or(own_crs.as_deref().filter(|_| !is_custom)).ok_or(
        "its coordinate system has no EPSG code; name one, or a PROJ string, with --dem-crs",
    )?;
    let at = file.transform().ok_or("it does not say where on Earth it is")?;

    let metadata = ifd.tag(GDAL_METADATA).and_then(|tag| tag.value.as_str()).unwrap_or_default();
    let item = |role: &str| {
        Some(metadata.split_once(&format!("role=\"{role}\">"))?.1.split_once('<')?.0.trim())
    };
    let number = |role| item(role).and_then(|text| text.parse::<f64>().ok());
    let unit_m = match (file.crs().vertical_units(), file.crs().vertical_epsg(), item("unittype")) {
        (Some(9003), ..)
        | (_, Some(5702 | 6360), _)
        | (.., Some("US survey foot" | "ftUS" | "us-ft")) => 1200.0 / 3937.0,
        (Some(9002), ..) | (_, Some(8228), _) | (.., Some("ft" | "foot" | "feet")) => 0.3048,
        _ => 1.0,
    };
    let size = UVec2::new(file.width(), file.height());
    let stored = stored_block(ifd);
    let width = stored.x * 256_u32.div_ceil(stored.x);
    Ok(Raster {
        path: path.to_owned(),
        size,
        block: UVec2::new(width, stored.y * (65_536 / width).div_ceil(stored.y).max(1)),
        crs: Crs::parse(crs)?.into(),
        crs_from_pixel: DAffine2::from_cols_array(&[
            at.pixel_width,
            at.skew_y,
            at.skew_x,
            at.pixel_height,
            at.origin_x,
            at.origin_y,
        ]),
        reader: Box::new(GeoTiff {
            serial: NEXT_SERIAL.fetch_add(1, Ordering::Relaxed),
            no_data: file.nodata().and_then(|text| text.trim().parse().ok()),
            scale_m: unit_m * number("scale").unwrap_or(1.0),
            offset_m: unit_m * number("offset").unwrap_or(0.0),
            levels: (0..=size.max_element().max(1).ilog2() as u8)
                .map(|level| Level::find(&file, level))
                .collect(),
        }),
    })
}

impl GeoTiff {
    /// Many files use -9999, or their type's least value, for no data without saying so.
    #[inline]
    fn height_m(&self, value: f64) -> f32 {
        let height_m = value * self.scale_m + self.offset_m;
        let is_void = self.no_data.is_some_and(|no_data| no_data as f32 == value as f32)
            || value == -9999.0
            || height_m.abs() > 30_000.0;
        if is_void { f32::NAN } else { height_m as f32 }
    }
}

impl Read for GeoTiff {
    fn read(
        &self,
        path: &Path,
        level: u8,
        corner: UVec2,
        size: UVec2,
    ) -> Result<Option<Vec<f32>>, String> {
        let Some(Some(level)) = self.levels.get(usize::from(level)) else { return Ok(None) };
        let file =
            OPEN.lock().try_get_or_insert(self.serial, || open_file(path).map(Arc::new))?.clone();
        let ifd = directory(&file, level.overview).ok_or("it has changed since it was opened")?;

        let unreadable = |cause| format!("its pixels cannot be read ({cause})");
        let mut heights_m = read_band(&file, ifd, 0, [corner, size], |value| self.height_m(value))
            .map_err(unreadable)?;

        let mask = level.mask.and_then(|index| Some((file.tiff().ifds().get(index)?, 0)));
        if let Some((ifd, band)) = mask.or(level.has_alpha.then_some((ifd, 1))) {
            let voids = read_band(&file, ifd, band, [corner, size], |value| {
                if value == 0.0 { f32::NAN } else { 0.0 }
            })
            .map_err(unreadable)?;
            heights_m.iter_mut().zip(voids).for_each(|(height_m, void)| *height_m += void);
        }
        if !level.missing_blocks.is_empty() {
            let (block, columns) = (stored_block(ifd), ifd.width().div_ceil(stored_block(ifd).x));
            for (height_m, index) in heights_m.iter_mut().zip(0..) {
                let at = (corner + UVec2::new(index % size.x, index / size.x)) / block;
                if level.missing_blocks.binary_search(&(at.y * columns + at.x)).is_ok() {
                    *height_m = f32::NAN;
                }
            }
        }
        Ok(Some(heights_m))
    }
}

/// The size of the tiles or strips that `ifd` is stored in.
fn stored_block(ifd: &Ifd) -> UVec2 {
    let size = UVec2::new(ifd.width(), ifd.height());
    ifd.tile_width()
        .zip(ifd.tile_height())
        .map_or(size.with_y(ifd.rows_per_strip()), UVec2::from)
        .clamp(UVec2::ONE, size.max(UVec2::ONE))
}

fn is_mask(ifd: &Ifd) -> bool {
    const TRANSPARENCY_MASK: u16 = 4;
    ifd.photometric_interpretation() == Some(TRANSPARENCY_MASK)
}

fn read_band(
    file: &GeoTiffFile,
    ifd: &Ifd,
    band: usize,
    [corner, size]: [UVec2; 2],
    convert: impl Fn(f64) -> f32,
) -> Result<Vec<f32>, TiffError> {
    let [left, top, width, height] =
        [corner.x, corner.y, size.x, size.y].map(|pixels| pixels as usize);
    macro_rules! read {
        ($sample:ty) => {
            file.tiff()
                .read_band_window_from_ifd::<$sample>(ifd, band, top, left, height, width)
                .map(|values| values.iter().map(|&value| convert(value.into())).collect())
        };
    }
    let first = |values: Result<Vec<u16>, _>| {
        values.ok().and_then(|values| values.first().copied()).unwrap_or(1)
    };
    match (first(ifd.sample_format()), first(ifd.bits_per_sample())) {
        (3, 64) => read!(f64),
        (3, _) => read!(f32),
        (2, 32) => read!(i32),
        (2, 16) => read!(i16),
        (2, _) => read!(i8),
        (_, 32) => read!(u32),
        (_, 16) => read!(u16),
        _ => read!(u8),
    }
}
