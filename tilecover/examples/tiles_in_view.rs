//! Lists the tiles that a slanted view of the Alps needs, and the DEM tiles under them.

use std::collections::{BTreeMap, BTreeSet};

use hypso_tilecover::{Cover, DemRule, HeightRange, Lod, LonLat, Pinhole, View, ViewError};

fn main() -> Result<(), ViewError> {
    let above = Pinhole::above(LonLat::new(7.75, 46.02), 4_500.0, [1280.0, 720.0]);
    let view = View::new(Pinhole { pitch_rad: 72_f64.to_radians(), ..above })?;

    // An engine that has loaded some elevation answers with each tile's own range.
    let mut cover = Cover::default();
    cover.walk(&view, &Lod::default(), |_tile| HeightRange::new(1_500.0, 4_000.0));

    let (rule, mut by_zoom) = (DemRule::new(512, 256, 0..=12), BTreeMap::<u8, Vec<_>>::new());
    cover
        .leaves()
        .iter()
        .for_each(|leaf| by_zoom.entry(leaf.id.z()).or_default().push(rule.tile_for(leaf.id)));
    for (zoom, dem_tiles) in &by_zoom {
        println!(
            "zoom {zoom}: {} leaves on {} DEM tiles",
            dem_tiles.len(),
            BTreeSet::from_iter(dem_tiles).len()
        );
    }
    assert!(by_zoom.len() > 2, "far ground is coarser");
    Ok(())
}
