use hypso_tilecover::TileId;

use super::Archive;
use crate::{Error, Location};

/// Tiles that are each a file or a URL of their own.
pub(super) struct Templates {
    pub(super) base: Location,
    /// At least one.
    pub(super) templates: Vec<String>,
    pub(super) is_tms: bool,
}

impl Templates {
    fn location(&self, tile: TileId) -> Result<Location, Error> {
        let template = &self.templates[(tile.x() + tile.y()) as usize % self.templates.len()];
        self.base.join(&expand(template, tile, self.is_tms))
    }
}

impl Archive for Templates {
    fn read(&self, tile: TileId) -> Result<Option<Vec<u8>>, Error> {
        self.location(tile)?.read_if_present()
    }

    fn name_of(&self, tile: TileId) -> Option<String> {
        Some(self.location(tile).ok()?.to_string())
    }

    fn is_remote(&self) -> bool {
        self.location(TileId::ROOT).is_ok_and(|location| location.path().is_none())
    }
}

fn expand(template: &str, tile: TileId, is_tms: bool) -> String {
    /// Half the width of EPSG:3857, which measures on the equatorial radius.
    const HALF_WORLD_M: f64 = 20_037_508.342_789_244;
    let (z, x, y, rect) = (tile.z(), tile.x(), tile.y(), tile.rect());
    let digits =
        (0..z).rev().map(|bit| char::from(b'0' + ((x >> bit & 1) + 2 * (y >> bit & 1)) as u8));
    let metres = [rect.min.x, 1.0 - rect.max.y, rect.max.x, 1.0 - rect.min.y];
    let bbox = metres.map(|share| ((2.0 * share - 1.0) * HALF_WORLD_M).to_string()).join(",");
    template
        .replace("{z}", &z.to_string())
        .replace("{x}", &x.to_string())
        .replace("{y}", &if is_tms { (1 << z) - 1 - y } else { y }.to_string())
        .replace("{quadkey}", &digits.collect::<String>())
        .replace("{prefix}", &format!("{:x}{:x}", x % 16, y % 16))
        .replace("{bbox-epsg-3857}", &bbox)
        .replace("{bbox}", &bbox)
        .replace("{ratio}", "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_token_is_filled_in() {
        let tile = TileId::new(3, 3, 5).unwrap();
        assert_eq!(
            expand("{z}/{x}/{y}{ratio}.png?{quadkey}&{prefix}", tile, false),
            "3/3/5.png?213&35"
        );
        assert_eq!(expand("{y}", tile, true), "2");
        let north_east = TileId::new(1, 1, 0).unwrap();
        assert_eq!(
            expand("{bbox-epsg-3857}", north_east, false),
            "0,0,20037508.342789244,20037508.342789244"
        );
    }
}
