//! Any set of tiles becomes a partition whose grids can be stitched.

use hypso_tilecover::glam::DVec2;
use hypso_tilecover::*;
use proptest::prelude::*;

/// Tiles of very different zooms, crowded round the antimeridian so that many touch.
fn tiles() -> impl Strategy<Value = Vec<WorldTile>> {
    let tile = (1..13_u8, -1.5..1.5, -1.5..1.5).prop_map(|(z, x, y)| {
        let offset = DVec2::new(x, y) / f64::from(2_u32 << z);
        WorldTile::at(DVec2::new(1.0, 0.5) + offset, z).unwrap()
    });
    prop::collection::vec(tile, 1..10)
}

fn touch(a: WorldTile, b: WorldTile) -> bool {
    a.rect().min.cmple(b.rect().max).all() && b.rect().min.cmple(a.rect().max).all()
}

#[test]
fn a_coarse_tile_splits_only_towards_the_fine_one_inside_it() {
    let fine = TileId::new(3, 0, 0).unwrap();
    let cover = Cover::from_tiles([TileId::ROOT.into(), fine.into()]);
    assert_eq!(cover.leaves().len(), 3 + 3 + 4);
    assert_eq!(cover.leaves()[0].id, fine);
}

#[test]
fn a_fine_edge_steps_to_its_coarse_neighbours_cells() {
    let [west, east] = [(1, 0), (2, 2)].map(|(z, x)| TileId::new(z, x, 0).unwrap().into());
    let mut stitches = Vec::new();
    Cover::from_tiles([west, east]).stitch(|index| [8, 16][index], &mut stitches);
    assert_eq!(stitches[0].edge_steps, [1, 1, 1, 1]);
    assert_eq!(stitches[1].edge_steps, [4, 1, 1, 1]);
    assert_eq!(stitches[1].corner_owners, [0, 1, 0, 1]);
}

proptest! {
    #[test]
    fn a_partition_covers_the_same_ground_once_and_no_coarser(tiles in tiles()) {
        let cover = Cover::from_tiles(tiles.iter().copied());
        for tile in &tiles {
            let inside = cover.leaves().iter().filter(|leaf| tile.contains(**leaf));
            let area: f64 = inside.map(|leaf| leaf.id.width().powi(2)).sum();
            prop_assert_eq!(area, tile.id.width().powi(2));
        }
        for (index, &leaf) in cover.leaves().iter().enumerate() {
            prop_assert!(tiles.iter().any(|tile| tile.contains(leaf)), "ground was invented");
            prop_assert_eq!(cover.index_at(leaf.rect().center()), Some(index));
            for &other in &cover.leaves()[..index] {
                prop_assert!(!leaf.contains(other) && !other.contains(leaf));
                let step = leaf.id.z().abs_diff(other.id.z());
                prop_assert!(step <= MAX_LEVEL_STEP || !touch(leaf, other));
            }
        }
    }

    #[test]
    fn no_cell_is_wider_than_a_leaf_it_touches(tiles in tiles(), wishes in any::<[u8; 16]>()) {
        let (cover, mut stitches) = (Cover::from_tiles(tiles), Vec::new());
        let wish = |index: usize| 1 << (wishes[index % 16] % 7);
        cover.stitch(wish, &mut stitches);
        for (index, (&leaf, stitch)) in cover.leaves().iter().zip(&stitches).enumerate() {
            prop_assert!((wish(index)..=MAX_CELLS).contains(&stitch.cells));
            prop_assert!(stitch.edge_steps.iter().all(|&step| step <= stitch.cells));
            let cell = leaf.id.width() / f64::from(stitch.cells);
            let mut touched = cover.leaves().iter().filter(|&&other| touch(leaf, other));
            prop_assert!(touched.all(|other| cell <= other.id.width()));
        }
    }
}
