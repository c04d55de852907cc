//! A viewshed on the map's own grid, as a GeoTIFF or as tiles to drape.

use std::io::{Cursor, Seek, Write};

use anyhow::Result;
use hypso_map::render::elevation::{Observer, Visibility};
use hypso_map::render::tilecover::glam::DVec2;
use hypso_map::render::tilecover::{Rect, metres_per_unit};
use hypso_map::source::{Dem, DemReader, Error, TileJson, TileSet};
use image::{ImageFormat, RgbaImage};
use tiff::encoder::{TiffEncoder, colortype::Gray8};
use tiff::tags::Tag;

/// The most cells from the observer to the rim. A larger radius gets larger cells.
const MAX_RADIUS_CELLS: f64 = 4_000.0;

/// As `gdal_viewshed` writes them.
const VISIBLE: u8 = 255;
const HIDDEN: u8 = 0;
const NO_DATA: u8 = 127;

pub struct SeenGround {
    rect: Rect,
    side: usize,
    pub cell_m: f64,
    cells: Vec<u8>,
}

impl SeenGround {
    pub fn new(dem: &Dem, observer: &Observer, radius_m: f64, resolution_m: f64) -> Result<Self> {
        let cell_m = resolution_m.max(radius_m / MAX_RADIUS_CELLS);
        let (radius, cell) =
            ((radius_m / cell_m).ceil() as usize, cell_m / metres_per_unit(observer.world.y));
        let (side, reach) = (2 * radius + 1, (radius as f64 + 0.5) * cell);
        let rect = Rect { min: observer.world - reach, max: observer.world + reach };
        let seen =
            observer.viewshed(&DemReader::new(dem.source().clone()).raster_m(rect, side)?, cell_m);
        let mut cells = Vec::from_iter(seen.into_iter().map(|seen| match seen {
            Visibility::Visible => VISIBLE,
            Visibility::Hidden => HIDDEN,
            Visibility::Unknown => NO_DATA,
        }));
        for (y, row) in cells.chunks_mut(side).enumerate() {
            let half_chord =
                ((radius_m / cell_m).powi(2) - y.abs_diff(radius).pow(2) as f64).sqrt() as usize;
            row[..radius - half_chord].fill(NO_DATA);
            row[radius + half_chord + 1..].fill(NO_DATA);
        }
        Ok(Self { rect, side, cell_m, cells })
    }

    pub fn visible_km2(&self) -> f64 {
        self.cells.iter().filter(|&&cell| cell == VISIBLE).count() as f64
            * (self.cell_m / 1e3).powi(2)
    }

    /// In EPSG:3857.
    pub fn write_geotiff(&self, file: impl Write + Seek) -> Result<()> {
        const WORLD_M: f64 = std::f64::consts::TAU * 6_378_137.0;
        let (corner_m, cell_m) = (
            (self.rect.min - 0.5) * WORLD_M,
            (self.rect.max.x - self.rect.min.x) * WORLD_M / self.side as f64,
        );
        let mut encoder = TiffEncoder::new(file)?;
        let mut image = encoder.new_image::<Gray8>(self.side as u32, self.side as u32)?;
        image.encoder().write_tag(Tag::ModelPixelScaleTag, &[cell_m, cell_m, 0.0][..])?;
        image
            .encoder()
            .write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, corner_m.x, -corner_m.y, 0.0][..])?;
        // Three keys: it is projected, a pixel is an area, and the system's code.
        image.encoder().write_tag(
            Tag::GeoKeyDirectoryTag,
            &[1_u16, 1, 0, 3, 1024, 0, 1, 1, 1025, 0, 1, 1, 3072, 0, 1, 3857][..],
        )?;
        image.encoder().write_tag(Tag::GdalNodata, &*NO_DATA.to_string())?;
        Ok(image.write_data(&self.cells)?)
    }

    /// Yellow where the ground is seen, and dimmed where it is hidden.
    pub fn into_tiles(self) -> TileSet {
        TileSet::from_fn(
            "the viewshed",
            TileJson { tile_size: Some(256), ..TileJson::default() },
            move |tile| {
                let picture = RgbaImage::from_fn(256, 256, |x, y| {
                    let offset = tile.rect().min
                        + (DVec2::new(x.into(), y.into()) + 0.5) / 256.0 * tile.width()
                        - self.rect.min;
                    let at = offset.with_x(offset.x.rem_euclid(1.0))
                        / (self.rect.max - self.rect.min)
                        * self.side as f64;
                    let is_inside = at.y >= 0.0 && at.max_element() < self.side as f64;
                    match is_inside.then(|| self.cells[at.y as usize * self.side + at.x as usize]) {
                        Some(VISIBLE) => [255, 214, 10, 150].into(),
                        Some(HIDDEN) => [20, 24, 60, 70].into(),
                        _ => [0; 4].into(),
                    }
                });
                let mut file = Cursor::new(Vec::new());
                picture
                    .write_to(&mut file, ImageFormat::Png)
                    .map_err(|cause| Error::new("the viewshed", cause))?;
                Ok(Some(file.into_inner()))
            },
        )
    }
}
