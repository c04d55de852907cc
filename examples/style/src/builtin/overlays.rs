use hypso_render::tilecover::LonLat;
use hypso_source::{Error, Location, read_geojson};
use serde_json::{Value as Json, json};

use super::under_the_roads;
use crate::style::Document;
use crate::{GeoData, LayerKind, Style};

/// How [`Style::add_track`] draws a track.
#[derive(Clone, Debug, PartialEq)]
pub struct TrackLook {
    /// Any CSS colour.
    pub color: String,
    /// In logical pixels.
    pub width_px: f64,
    /// Whether it flies at its own altitudes, with its shadow on the ground.
    pub has_altitudes: bool,
}

impl Default for TrackLook {
    fn default() -> Self {
        Self { color: "#e5242f".into(), width_px: 3.5, has_altitudes: false }
    }
}

impl Style {
    /// The name of the source that [`add_track`](Self::add_track) adds.
    pub const TRACK_SOURCE: &str = "hypso-track";

    /// Drapes the raster tiles at `url` over the ground cover, under the roads.
    pub fn add_imagery(&mut self, url: &str) -> Result<(), Error> {
        self.edit_document(|document| {
            // Unlike a style's, such tiles are nearly always 256 px, and those of 512 only get sharper.
            document.set_source(
                "hypso-imagery",
                json!({"type": "raster", "url": url, "tileSize": 256}),
            );
            let layers = document.layers();
            // Photographs have shadows of their own, so they go over the hillshade.
            layers.insert(
                under_the_roads(layers),
                json!({"id": "hypso-imagery", "type": "raster", "source": "hypso-imagery"}),
            );
            Ok(())
        })
    }

    /// Draws the lines of the GPX or GeoJSON file at `url` over all that is draped, and its points
    /// with their names.
    pub fn add_track(&mut self, url: &str, look: &TrackLook) -> Result<(), Error> {
        let line = |id: &str, color: &str, width_px: f64, metadata: Json| {
            let (layout, paint) = (
                json!({"line-cap": "round", "line-join": "round"}),
                json!({"line-color": color, "line-width": width_px}),
            );
            json!({"id": id, "type": "line", "source": Self::TRACK_SOURCE, "layout": layout, "paint": paint, "metadata": metadata})
        };
        // Live lines keep their width on screen, however far away or steep the ground is.
        let metadata = json!({"hypso:live": true, "hypso:altitude": look.has_altitudes});
        let shadow = line(
            "hypso-track-shadow",
            "rgba(0, 0, 0, 0.35)",
            0.6 * look.width_px,
            json!({"hypso:live": true}),
        );
        let casing = line("hypso-track-casing", "white", look.width_px + 2.5, metadata.clone());
        let lines = look
            .has_altitudes
            .then_some(shadow)
            .into_iter()
            .chain([casing, line("hypso-track", &look.color, look.width_px, metadata)]);
        let ends = if look.has_altitudes { json!([]) } else { track_ends(url)? };
        self.edit_document(|document| {
            document.set_source(
                "hypso-track-ends",
                json!({"type": "geojson", "data": {"type": "FeatureCollection", "features": ends}}),
            );
            document.set_source(Self::TRACK_SOURCE, json!({"type": "geojson", "data": url}));
            let layers = document.layers();
            let index = layers
                .iter()
                .rposition(|layer| layer["type"] != "symbol")
                .map_or(0, |last| last + 1);
            layers.splice(index..index, lines);
            layers.extend(waypoint_layers(&look.color));
            Ok(())
        })
    }

    /// Draws contours from the terrain's DEM, under the roads, and labels them.
    pub fn add_contours(&mut self, interval_m: f64) -> Result<(), Error> {
        let paint = json!({"line-color": "#7a4a1e", "line-opacity": 0.7, "line-width": 0.7});
        self.add_dem_layer(json!({"id": "hypso-contours", "type": "hypso-contours", "paint": paint, "metadata": {"hypso:interval": interval_m}}))?;
        let mut labels = builtin_layer("contour-labels");
        labels["source"] = self.json()["terrain"]["source"].clone();
        labels["metadata"] = json!({"hypso:interval": interval_m});
        // Over all that is draped, and under every other label.
        let over = self
            .layers()
            .iter()
            .rev()
            .take_while(|layer| layer.kind == LayerKind::Symbol)
            .last()
            .map(|layer| layer.id.clone());
        self.add_layer(labels, over.as_deref())
    }

    /// Lifts the bridges of OpenMapTiles data off the ground, and sinks its tunnels into it.
    pub fn add_bridges(&mut self) -> Result<(), Error> {
        self.edit_document(|document| {
            let is_road = |layer: &&mut Json| {
                layer["source-layer"] == "transportation"
                    && (layer["type"] == "line" || layer["type"] == "fill")
            };
            for layer in document.layers().iter_mut().filter(is_road) {
                if !layer["metadata"].is_object() {
                    layer["metadata"] = json!({});
                }
                layer["metadata"]["hypso:spans"] = "brunnel".into();
            }
            Ok(())
        })
    }

    /// Adds what suits a sunlit map: a sky if it has none, and contact shadows round the feet of
    /// buildings, as a blurred line under each layer of them.
    pub fn add_daylight(&mut self) -> Result<(), Error> {
        /// A width of some metres at the middle latitudes.
        fn metres(width_m: f64) -> Json {
            json!([
                "interpolate",
                ["exponential", 2],
                ["zoom"],
                14,
                0.3 * width_m,
                24,
                307.2 * width_m
            ])
        }
        self.edit_document(|document| {
document.add_sky();
for layer in std::mem::take(document.layers()) {
if layer["type"] == "fill-extrusion" && layer["layout"]["visibility"] != "none" {
let mut shadow = layer.clone();
shadow["id"] = format!("hypso-contact-{}", layer["id"].as_str().unwrap_or_default()).into();
(shadow["type"], shadow["metadata"], shadow["layout"]) = ("line".into(), json!({}), json!({"line-join": "bevel"}));
let opacity = json!(["interpolate", ["linear"], ["zoom"], 14.5, 0, 15.5, 0.2]);
shadow["paint"] = json!({"line-color": "#141a28", "line-opacity": opacity, "line-width": metres(9.0), "line-blur": metres(4.5)});
document.layers().push(shadow); }
document.layers().push(layer); }
Ok(()) })
    }

    /// Colours the slopes from 30° up in the classes of avalanche maps.
    pub fn add_slope_angles(&mut self) -> Result<(), Error> {
        let classes = json!([
            "step",
            ["elevation"],
            "transparent",
            30,
            "#f2e50a",
            35,
            "#f46f24",
            40,
            "#de055b",
            45,
            "#8d4bb5"
        ]);
        self.add_dem_layer(tint("slope", classes))
    }

    /// Colours slopes by the way that they face: north blue, east green, south yellow and west red.
    pub fn add_aspects(&mut self) -> Result<(), Error> {
        let wheel = json!([
            "interpolate",
            ["linear"],
            ["elevation"],
            0,
            "#2b59d9",
            90,
            "#1fb26b",
            180,
            "#f7d92b",
            270,
            "#e0463c",
            360,
            "#2b59d9"
        ]);
        self.add_dem_layer(tint("aspect", wheel))
    }

    fn add_dem_layer(&mut self, mut layer: Json) -> Result<(), Error> {
        self.edit_document(|document: &mut Document| {
            layer["source"] = document.json["terrain"]["source"].clone();
            if layer["source"].is_null() {
                return Err("it has no `terrain` to take heights from".into());
            }
            let layers = document.layers();
            layers.insert(under_the_roads(layers), layer);
            Ok(())
        })
    }
}

fn builtin_layer(name: &str) -> Json {
    let mut layers: Json =
        serde_json::from_str(include_str!("overlays.json")).expect("the overlays are JSON");
    layers[name].take()
}

/// The last and the first point of a track, as features. On a round trip the first lies on top.
fn track_ends(url: &str) -> Result<Json, Error> {
    let location = Location::parse(url)?;
    let track =
        GeoData::new(read_geojson(&location)?).map_err(|cause| Error::new(&location, cause))?;
    let ends = [(false, track.lines().flatten().last()), (true, track.lines().flatten().next())].into_iter().filter_map(|(is_start, point)| {
        let LonLat { lon_deg, lat_deg } = LonLat::from_world(point?.truncate());
        Some(json!({"type": "Feature", "properties": {"start": is_start}, "geometry": {"type": "Point", "coordinates": [lon_deg, lat_deg]}}))
    });
    Ok(ends.collect())
}

fn waypoint_layers(color: &str) -> [Json; 3] {
    let mut dots = builtin_layer("waypoints");
    dots["paint"]["circle-color"] = color.into();
    [dots, builtin_layer("track-ends"), builtin_layer("waypoint-names")]
}

fn tint(measure: &str, colors: Json) -> Json {
    let paint = json!({"color-relief-color": colors, "color-relief-opacity": 0.5});
    json!({"id": format!("hypso-{measure}"), "type": "color-relief", "paint": paint, "metadata": {"hypso:measure": measure}})
}
