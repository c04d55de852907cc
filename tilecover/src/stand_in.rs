use crate::TileId;

/// The coarsest of the `available` tiles that lie inside `tile`, at any depth, to stand in for it.
///
/// None of them holds another. They replace the contents of `found`, sorted. For a stand-in from
/// above, search [`TileId::lineage`].
///
/// ```
/// use hypso_tilecover::{TileId, coarsest_descendants};
///
/// let [west, inside_west, east] =
///     [(1, 0, 0), (3, 1, 1), (4, 9, 2)].map(|(z, x, y)| TileId::new(z, x, y).unwrap());
/// let mut found = Vec::new();
/// coarsest_descendants(TileId::ROOT, [east, inside_west, west], &mut found);
/// assert_eq!(found, [west, east]);
/// ```
pub fn coarsest_descendants(
    tile: TileId,
    available: impl IntoIterator<Item = TileId>,
    found: &mut Vec<TileId>,
) {
    // One pass over what is cached, because walking down the tree costs 4^depth lookups.
    found.clear();
    found.extend(available.into_iter().filter(|&other| other != tile && tile.contains(other)));
    found.sort_unstable_by_key(|&id| (crate::WorldTile::from(id).z_order(), id.z()));
    found.dedup_by(|later, kept| kept.contains(*later));
    found.sort_unstable();
}
