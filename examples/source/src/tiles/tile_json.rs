use hypso_elevation::Encoding;
use hypso_tilecover::{MAX_ZOOM, Rect};
use serde::Deserialize;
use serde_json::{Map, Value, json};

/// The keys that TileJSON and a style's source have in common. Each may be left out.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TileJson {
    /// URL templates.
    pub tiles: Option<Vec<String>>,
    /// The first zoom.
    #[serde(deserialize_with = "whole")]
    pub minzoom: Option<u8>,
    /// The last zoom.
    #[serde(deserialize_with = "whole")]
    pub maxzoom: Option<u8>,
    /// West, south, east and north, in degrees.
    pub bounds: Option<[f64; 4]>,
    /// Longitude, latitude and zoom of a view worth seeing.
    pub center: Option<Vec<f64>>,
    /// `xyz` or `tms`.
    pub scheme: Option<String>,
    /// The pixels that a tile spans.
    #[serde(deserialize_with = "whole")]
    pub tile_size: Option<u32>,
    /// `mapbox`, `terrarium`, `gsi` or `custom`.
    pub encoding: Option<String>,
    /// For `custom`: the metres in a step of red.
    pub red_factor: Option<f32>,
    /// For `custom`: the metres in a step of green.
    pub green_factor: Option<f32>,
    /// For `custom`: the metres in a step of blue.
    pub blue_factor: Option<f32>,
    /// For `custom`: the metres to subtract.
    pub base_shift: Option<f32>,
    /// The credit, as HTML.
    pub attribution: Option<String>,
    /// For GeoTIFF: an EPSG code or a PROJ string that replaces the file's own.
    #[serde(rename = "hypso:crs")]
    pub crs: Option<String>,
    /// For a DEM: the URLs of those that fill in where it has no data, best first.
    #[serde(rename = "hypso:under")]
    pub under: Option<Vec<String>>,
}

/// JSON has one kind of number, and some programs write 12 as `12.0`.
fn whole<'de, D: serde::Deserializer<'de>, T: TryFrom<i64>>(
    json: D,
) -> Result<Option<T>, D::Error> {
    let exactly = |number: f64| {
        T::try_from(number as i64).ok().filter(|_| number.fract() == 0.0).ok_or(number)
    };
    let whole = Option::<f64>::deserialize(json)?.map(exactly).transpose();
    whole.map_err(|number| {
        serde::de::Error::custom(format_args!("{number} is not a whole number in range"))
    })
}

impl TileJson {
    /// These keys, and those of `other` that they leave out.
    pub fn or(self, other: Self) -> Self {
        Self {
            tiles: self.tiles.or(other.tiles),
            minzoom: self.minzoom.or(other.minzoom),
            maxzoom: self.maxzoom.or(other.maxzoom),
            bounds: self.bounds.or(other.bounds),
            center: self.center.or(other.center),
            scheme: self.scheme.or(other.scheme),
            tile_size: self.tile_size.or(other.tile_size),
            encoding: self.encoding.or(other.encoding),
            red_factor: self.red_factor.or(other.red_factor),
            green_factor: self.green_factor.or(other.green_factor),
            blue_factor: self.blue_factor.or(other.blue_factor),
            base_shift: self.base_shift.or(other.base_shift),
            attribution: self.attribution.or(other.attribution),
            crs: self.crs.or(other.crs),
            under: self.under.or(other.under),
        }
    }

    /// What an archive's metadata says. MBTiles writes numbers and lists as text, and so do the
    /// PMTiles that are converted from it. A key that makes no sense is left out.
    pub(crate) fn from_metadata(metadata: Map<String, Value>) -> Self {
        Self { scheme: None, ..Self::from_document(metadata) }
    }

    /// What a TileJSON file says. By its specification, a value that is invalid counts as absent.
    pub(crate) fn from_document(document: Map<String, Value>) -> Self {
        let keys = document.into_iter().filter_map(|(key, value)| {
            let text = value.as_str().unwrap_or("?");
            let parsed =
                [text.to_owned(), format!("[{text}]")].map(|json| serde_json::from_str(&json).ok());
            let mut readings = [value.clone()].into_iter().chain(parsed.into_iter().flatten());
            // Either zoom makes sense alone, whatever the other's default is.
            let is_valid = |keys: &Self| keys.minzoom.is_some() || keys.check().is_ok();
            readings.find_map(|value| Self::deserialize(json!({&key: value})).ok().filter(is_valid))
        });
        keys.fold(Self::default(), Self::or)
    }

    /// The zooms, by default 0 to 22.
    pub fn zooms(&self) -> std::ops::RangeInclusive<u8> {
        self.minzoom.unwrap_or(0)..=self.maxzoom.unwrap_or(22).min(MAX_ZOOM)
    }

    /// The bounds, by default the world.
    pub fn rect(&self) -> Rect {
        self.bounds.map_or(Rect::WORLD, Rect::from_degrees)
    }

    /// The DEM encoding, by default Terrain-RGB.
    pub fn dem_encoding(&self) -> Result<Encoding, String> {
        match self.encoding.as_deref() {
            None | Some("mapbox") => Ok(Encoding::Mapbox),
            Some("terrarium") => Ok(Encoding::Terrarium),
            Some("gsi") => Ok(Encoding::Gsi),
            Some("custom") => Ok(Encoding::Custom {
                factors_m: [self.red_factor, self.green_factor, self.blue_factor]
                    .map(|factor| factor.unwrap_or(1.0)),
                base_shift_m: self.base_shift.unwrap_or(0.0),
            }),
            Some(other) => {
                Err(format!("the encoding `{other}` is not mapbox, terrarium, gsi or custom"))
            }
        }
    }

    pub(crate) fn is_tms(&self) -> bool {
        self.scheme.as_deref() == Some("tms")
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        if self.zooms().is_empty() {
            return Err("`minzoom` is greater than `maxzoom`".into());
        }
        if let Some(bounds @ [_, south, _, north]) = self.bounds
            && (south > north || north > 90.0 || south < -90.0)
        {
            return Err(format!("`bounds` is west, south, east and north, but it is {bounds:?}"));
        }
        match (self.scheme.as_deref(), self.tile_size) {
            (_, Some(0)) => Err("`tileSize` is 0".into()),
            (None | Some("xyz" | "tms"), _) => Ok(()),
            (Some(other), _) => Err(format!("the scheme `{other}` is not xyz or tms")),
        }
    }
}

#[test]
fn a_whole_number_may_have_a_point() {
    let zoom = |number: f64| {
        TileJson::deserialize(json!({"maxzoom": number})).ok().map(|keys| keys.maxzoom)
    };
    assert_eq!([12.0, 12.5, -1.0].map(zoom), [Some(Some(12)), None, None]);
}

#[test]
fn an_invalid_value_in_a_document_counts_as_absent() {
    let document = json!({"bounds": [-180, -90.0001, 180, 90], "scheme": "XYZ", "maxzoom": 9});
    let keys = TileJson::from_document(document.as_object().unwrap().clone());
    assert_eq!(keys, TileJson { maxzoom: Some(9), ..TileJson::default() });
}
