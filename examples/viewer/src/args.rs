//! The arguments that commands share.

use anyhow::{Result, ensure};
use hypso_map::render::SurfaceShader;
use hypso_map::render::camera::Rig;
use hypso_map::source::{Dem, Location, Signal, SourceSpec, open_dem};
use hypso_map::{Camera, Caption, Map, Orbit, Providers, Source, Style, TrackLook, Viewport};

use crate::numbers;

/// The command line is at fault, and not the data. It exits with 2.
#[derive(Debug)]
pub struct Usage(pub String);

impl std::fmt::Display for Usage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Usage {}

pub fn usage(cause: impl ToString) -> anyhow::Error {
    Usage(cause.to_string()).into()
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Elevation")]
pub struct DemArgs {
    /// TileJSON, a {z}/{x}/{y} template or folder, PMTiles, MBTiles, GeoTIFF, HGT, or a folder of
    /// those two. Repeat it to stack sources, best first. It replaces a style's terrain
    #[arg(long, value_name = "SRC")]
    dem: Vec<String>,
    /// An EPSG code or a PROJ string that replaces a GeoTIFF's own coordinate system
    #[arg(long, value_name = "CRS")]
    dem_crs: Option<String>,
    /// The encoding, where the source does not say [default: mapbox]
    #[arg(long, value_parser = ["mapbox", "terrarium", "gsi"])]
    encoding: Option<String>,
}

impl DemArgs {
    /// The elevation alone, or else the built-in sample's.
    pub fn open(&self) -> Result<Dem> {
        let mut spec = SourceSpec::new(
            self.dem.first().map_or(hypso_map::source::sample::DEM_URL, String::as_str),
        );
        spec.overrides.under = self.dem.get(1..).map(Vec::from);
        spec.defaults.crs.clone_from(&self.dem_crs);
        spec.defaults.encoding.clone_from(&self.encoding);
        Ok(Dem::new(open_dem(&spec)?, &Signal::default()))
    }
}

#[derive(Clone, Debug, clap::Args)]
pub struct MapArgs {
    /// A MapLibre style [default: relief on --dem, or else the built-in sample]
    pub style: Option<String>,
    /// The picture's size in logical pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = numbers::size)]
    pub size: [u32; 2],
    /// The picture's pixels in a logical one
    #[arg(long, value_name = "R", default_value = "1", value_parser = numbers::within(0.1, 16.0))]
    pixel_ratio: f64,
    /// The terrain's vertical scale
    #[arg(long, value_name = "X", allow_negative_numbers = true, value_parser = numbers::within(0.0, 1000.0))]
    exaggeration: Option<f64>,
    /// A TrueType or OpenType font, for letters that the style's glyphs do not give
    #[arg(long, value_name = "FILE")]
    font: Option<String>,
    /// Light the map by the sun at this moment, with shadows, as in 2026-06-21T19:30:00+02:00
    #[arg(long, value_name = "RFC3339", value_parser = numbers::moment)]
    time: Option<std::time::SystemTime>,
    /// A WGSL function that paints the ground
    #[arg(long, value_name = "FILE")]
    pub surface: Option<String>,
    /// Up to 16 numbers for that function
    #[arg(long, value_name = "A,B,…", requires = "surface", allow_negative_numbers = true, value_parser = numbers::parameters)]
    surface_parameters: Option<[f32; 16]>,
    /// Lift the bridges of OpenMapTiles data off the ground, and sink its tunnels
    #[arg(long)]
    bridges: bool,
    /// The size of every cache, as a share of its default
    #[arg(long, value_name = "SHARE", default_value = "1", value_parser = numbers::within(0.05, 16.0))]
    memory: f64,
    /// Leave the sources' credits out of pictures. Most licences then need them beside it
    #[arg(long)]
    no_attribution: bool,
    #[command(flatten)]
    dem: DemArgs,
    #[command(flatten)]
    pub overlays: OverlayArgs,
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Overlays")]
pub struct OverlayArgs {
    /// Raster tiles to drape: TileJSON, a template or a folder
    #[arg(long, value_name = "SRC")]
    imagery: Option<String>,
    /// GPX or GeoJSON to draw on the ground
    #[arg(long, value_name = "FILE")]
    pub track: Option<String>,
    /// Draw the track at its own altitudes, as for a flight
    #[arg(long, requires = "track")]
    track_altitude: bool,
    /// The track's colour, as in CSS
    #[arg(long, value_name = "COLOR", requires = "track")]
    track_color: Option<String>,
    /// The track's width in logical pixels
    #[arg(long, value_name = "PX", requires = "track", value_parser = numbers::within(0.1, 100.0))]
    track_width: Option<f64>,
    /// Draw contour lines this far apart
    #[arg(long, value_name = "METRES", value_parser = numbers::within(0.01, 10_000.0))]
    contours: Option<f64>,
    /// Colour slopes from 30° up, as avalanche maps do
    #[arg(long)]
    slope_angles: bool,
    /// Colour slopes by the way that they face
    #[arg(long)]
    aspects: bool,
}

impl OverlayArgs {
    fn add_to(&self, style: &mut Style) -> Result<()> {
        self.imagery.iter().try_for_each(|url| style.add_imagery(url))?;
        if self.aspects {
            style.add_aspects()?;
        }
        if self.slope_angles {
            style.add_slope_angles()?;
        }
        self.contours.iter().try_for_each(|&interval_m| style.add_contours(interval_m))?;
        let default = TrackLook::default();
        let look = TrackLook {
            color: self.track_color.clone().unwrap_or(default.color),
            width_px: self.track_width.unwrap_or(default.width_px),
            has_altitudes: self.track_altitude,
        };
        Ok(self.track.iter().try_for_each(|url| style.add_track(url, &look))?)
    }
}

impl MapArgs {
    /// The style, with what the options add to it.
    pub fn style(&self) -> Result<Style> {
        let mut style = match (&self.style, self.dem.dem.first()) {
            (Some(path), _) => Style::load(&Location::parse(path)?)?,
            (None, Some(dem)) => Style::relief(dem)?,
            (None, None) => Style::sample(),
        };
        if let (Some(_), Some(dem)) = (&self.style, self.dem.dem.first()) {
            style.set_dem(dem)?;
        }
        if let [_, under @ ..] = &self.dem.dem[..]
            && !under.is_empty()
        {
            style.set_dems_under(under)?;
        }
        self.dem.dem_crs.iter().try_for_each(|crs| style.set_default_crs(crs))?;
        if let Some(encoding) = &self.dem.encoding {
            style.set_default_encoding(encoding)?;
        }
        if let Some(exaggeration) = self.exaggeration {
            style.set_exaggeration(exaggeration as f32)?;
        }
        if let Some(font) = &self.font {
            style.set_font(Location::parse(font)?);
        }
        if self.bridges {
            style.add_bridges()?;
        }
        if self.time.is_some() {
            style.add_daylight()?;
        }
        self.overlays.add_to(&mut style)?;
        Ok(style)
    }

    /// Gives `map` the surface shader. If that does not compile, it returns why, and the map has none.
    pub fn set_surface(&self, map: &mut Map) -> Result<Option<String>> {
        map.surface = None;
        let Some(path) = &self.surface else { return Ok(None) };
        let location = Location::parse(path)?;
        match SurfaceShader::new(&location.read_text()?) {
            Ok(shader) => {
                map.surface.insert(shader).parameters = self.surface_parameters.unwrap_or_default()
            }
            Err(error) => {
                return Ok(Some(format!("{location}: {error}; the ground is drawn without it")));
            }
        }
        Ok(None)
    }

    /// The credits that go on the map's pictures.
    pub fn attribution(&self, map: &Map) -> Option<Caption> {
        (!self.no_attribution)
            .then(|| Caption::attribution(&map.attribution(), map.camera().viewport()))
    }

    /// The elevation of the map's terrain.
    pub fn open_terrain(&self) -> Result<Dem> {
        let style = self.style()?;
        let source = style.terrain().and_then(|terrain| style.sources().get(&terrain.source));
        let Some(Source::Dem(spec)) = source else {
            return Err(usage("the style has no terrain; name one with --dem"));
        };
        Ok(Dem::new(open_dem(spec)?, &Signal::default()))
    }

    fn viewport(&self) -> Result<Viewport> {
        let [width, height] =
            self.size.map(|side| (f64::from(side) * self.pixel_ratio).round().max(1.0) as u32);
        Viewport::new(width, height, self.pixel_ratio).map_err(usage)
    }

    /// The map, with its default camera.
    pub fn open(&self) -> Result<Map> {
        self.open_with(self.style()?, Providers::default())
    }

    /// The same, with a style that a command has added to.
    pub fn open_with(&self, style: Style, providers: Providers) -> Result<Map> {
        let mut map = Map::with_providers(style, self.viewport()?, providers)?;
        self.start(&mut map).map(|()| map)
    }

    /// Makes `map` what [`open`](Self::open) would give. It keeps the tiles that it can.
    pub fn reopen(&self, map: &mut Map) -> Result<()> {
        map.set_style(self.style()?)?;
        *map.rig() = Rig::new(Camera::new(Orbit::default(), self.viewport()?)?);
        map.jump_to(map.default_orbit())?;
        self.start(map)
    }

    fn start(&self, map: &mut Map) -> Result<()> {
        (map.daytime, map.memory_share) = (self.time, self.memory);
        self.set_surface(map)?.iter().for_each(|fault| eprintln!("warning: {fault}"));
        if let Some((path, track)) =
            self.overlays.track.as_ref().zip(map.geojson(Style::TRACK_SOURCE))
        {
            let path = Location::parse(path)?;
            ensure!(track.rect().is_some(), "{path}: it holds no track");
            let has_altitudes = track.lines().flatten().any(|point| point.z.is_finite());
            ensure!(
                has_altitudes || !self.overlays.track_altitude,
                "{path}: its points have no altitudes"
            );
        }
        if self.style.is_none() && self.dem.dem.is_empty() {
            // The sample's view is composed for 720 rows, and a thumbnail should show the same.
            let orbit = map.camera().orbit();
            map.jump_to(Orbit {
                zoom: orbit.zoom + (f64::from(self.size[1]) / 720.0).log2(),
                ..orbit
            })?;
        }
        Ok(())
    }
}
