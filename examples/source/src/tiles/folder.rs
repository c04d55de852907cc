use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hypso_tilecover::{LonLat, Rect, TileId};

use super::TileJson;

/// Past this many files in one zoom's folder, its extent is taken as unknown.
const MAX_FILES_PER_ZOOM: usize = 50_000;

/// The template of a `z/x/y` folder, with the extension of the first tile in it.
pub(super) fn template_of(folder: &Path) -> Option<String> {
    let numbered = |folder: PathBuf| {
        let paths =
            std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        paths.filter(|path| stem(path).is_some_and(|stem| stem.parse::<u32>().is_ok()))
    };
    let tile = numbered(folder.to_owned()).flat_map(numbered).flat_map(numbered).next()?;
    let name = tile.file_name()?.to_str()?;
    let template = format!("{{z}}/{{x}}/{{y}}{}", name.strip_prefix(stem(&tile)?)?);
    Some(folder.join(template).to_str()?.to_owned())
}

fn stem(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()?.split(['.', '@']).next()
}

/// Finds the zooms and extent of the files that match `template`, and one of those tiles.
pub(super) fn survey(template: &Path) -> Option<(TileJson, TileId)> {
    let is_fixed = |path: &&Path| !path.to_string_lossy().contains('{');
    let root = template.ancestors().find(is_fixed)?;
    let patterns: Vec<_> =
        template.strip_prefix(root).ok()?.iter().filter_map(|part| part.to_str()).collect();
    let mut found = Survey::default();
    found.walk(&Path::new(".").join(root), &patterns, [None; 3]);

    let ((&minzoom, coarsest), (&maxzoom, finest)) =
        found.zooms.first_key_value().zip(found.zooms.last_key_value())?;
    let rect = found.zooms.values().fold(coarsest.rect, |rect, level| rect.union(level.rect));
    let [north_west, south_east] = [rect.min, rect.max].map(LonLat::from_world);
    let bounds = [north_west.lon_deg, south_east.lat_deg, south_east.lon_deg, north_west.lat_deg];
    // The finest tiles are where the interest is.
    let (center, width) = (
        LonLat::from_world(finest.rect.center()),
        (finest.rect.max - finest.rect.min).max_element(),
    );
    let keys = TileJson {
        minzoom: Some(minzoom),
        maxzoom: Some(maxzoom),
        bounds: (coarsest.files < MAX_FILES_PER_ZOOM).then_some(bounds),
        center: Some(vec![center.lon_deg, center.lat_deg, 1.0 - width.log2()]),
        ..TileJson::default()
    };
    Some((keys, finest.first))
}

#[derive(Default)]
struct Survey {
    zooms: BTreeMap<u8, Level>,
}

struct Level {
    first: TileId,
    rect: Rect,
    files: usize,
}

impl Survey {
    /// `known` holds the z, x and y that the folders above have given.
    fn walk(&mut self, path: &Path, patterns: &[&str], known: [Option<u32>; 3]) -> Option<()> {
        let Some((pattern, deeper)) = patterns.split_first() else {
            let tile = TileId::new(known[0]?.try_into().ok()?, known[1]?, known[2]?)?;
            let level = self.zooms.entry(tile.z()).or_insert(Level {
                first: tile,
                rect: tile.rect(),
                files: 0,
            });
            (level.rect, level.files) = (level.rect.union(tile.rect()), level.files + 1);
            return Some(());
        };
        for entry in std::fs::read_dir(path).ok()?.flatten() {
            let level = known[0].and_then(|zoom| self.zooms.get(&zoom.try_into().ok()?));
            if level.is_some_and(|level| level.files >= MAX_FILES_PER_ZOOM) {
                break;
            }
            if let Some(known) =
                entry.file_name().to_str().and_then(|name| matches(pattern, name, known))
            {
                self.walk(&entry.path(), deeper, known);
            }
        }
        Some(())
    }
}

/// Reads the numbers out of a file's `name`, if it fits `pattern`.
fn matches(pattern: &str, name: &str, mut known: [Option<u32>; 3]) -> Option<[Option<u32>; 3]> {
    let Some((literal, rest)) = pattern.split_once('{') else {
        return (pattern == name).then_some(known);
    };
    let ((token, rest), name) = (rest.split_once('}')?, name.strip_prefix(literal)?);
    let digits = name.bytes().take_while(u8::is_ascii_digit).count();
    known[["z", "x", "y"].iter().position(|axis| *axis == token)?] =
        Some(name[..digits].parse().ok()?);
    matches(rest, &name[digits..], known)
}
