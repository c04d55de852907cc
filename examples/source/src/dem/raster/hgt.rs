use std::fs::File;
use std::path::Path;

use hypso_tilecover::glam::{DAffine2, DVec2, UVec2};

use super::{Crs, Raster, Read};

/// SRTM's format: one degree of big-endian metres, named for its south-west corner.
struct Hgt;

/// Gives `visit` the bytes, unzipped, and how many they are.
fn with_bytes<T>(
    path: &Path,
    visit: impl FnOnce(&mut dyn std::io::Read, u64) -> std::io::Result<T>,
) -> Result<T, String> {
    let attempt = || {
        let mut file = File::open(path)?;
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("hgt")) {
            return visit(&mut file, std::fs::metadata(path)?.len());
        }
        let mut archive = zip::ZipArchive::new(file)?;
        let largest = (0..archive.len())
            .max_by_key(|&index| archive.by_index(index).map_or(0, |member| member.size()));
        let mut member = archive.by_index(largest.unwrap_or(0))?;
        let length = member.size();
        visit(&mut member, length)
    };
    attempt().map_err(|cause| cause.to_string())
}

fn south_west(name: &str) -> Option<DVec2> {
    let degrees = |text: &str, signs: [char; 2]| {
        let sign = signs.iter().position(|&sign| text.to_uppercase().starts_with(sign))?;
        Some(f64::from(text.get(1..)?.parse::<u8>().ok()?) * [1.0, -1.0][sign])
    };
    Some(DVec2::new(degrees(name.get(3..7)?, ['E', 'W'])?, degrees(name.get(..3)?, ['N', 'S'])?))
}

pub(super) fn open(path: &Path) -> Result<Raster, String> {
    let length = with_bytes(path, |_, length| Ok(length))?;
    let side = [1201, 3601].into_iter().find(|&side| 2 * u64::from(side * side) == length);
    let side: u32 = side.ok_or(format!(
        "an HGT file has 1201 or 3601 samples squared, but this has {length} bytes"
    ))?;
    let corner = path
        .file_name()
        .and_then(|name| south_west(name.to_str()?))
        .ok_or("an HGT file's name must give its corner, as in N47E011.hgt")?;
    // Its outer samples lie on the whole degrees.
    let step = DVec2::new(1.0, -1.0) / f64::from(side - 1);
    let crs_from_pixel =
        DAffine2::from_scale_angle_translation(step, 0.0, corner + DVec2::Y - 0.5 * step);
    Ok(Raster {
        path: path.to_owned(),
        size: UVec2::splat(side),
        block: UVec2::splat(side),
        crs: Crs::Degrees.into(),
        crs_from_pixel,
        reader: Box::new(Hgt),
    })
}

impl Read for Hgt {
    /// Its one block is the whole file.
    fn read(
        &self,
        path: &Path,
        level: u8,
        _: UVec2,
        size: UVec2,
    ) -> Result<Option<Vec<f32>>, String> {
        if level > 0 {
            return Ok(None);
        }
        let mut bytes = vec![0; 2 * size.element_product() as usize];
        with_bytes(path, |file, _| file.read_exact(&mut bytes))?;
        let heights = bytes.as_chunks().0.iter().map(|&pair| i16::from_be_bytes(pair));
        Ok(Some(
            heights
                .map(|height_m| if height_m == i16::MIN { f32::NAN } else { height_m.into() })
                .collect(),
        ))
    }
}
