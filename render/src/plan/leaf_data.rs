use hypso_elevation::{Borders, LeafData, Snapshot};
use hypso_tilecover::{DemTile, HeightRange, Priority, TileId};
use rustc_hash::FxHashMap;

/// Several views' worth of nodes.
const MOST_KEPT: usize = 4096;

/// The leaf data of each DEM, kept from frame to frame until its data changes.
#[derive(Debug, Default)]
pub(crate) struct KnownLeaves(Vec<OfDem>);

#[derive(Debug, Default)]
struct OfDem {
    version: u64,
    known: FxHashMap<Request, Known>,
    wants: Vec<(DemTile, Priority)>,
}

/// Which leaf data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Request {
    pub(crate) tile: TileId,
    pub(crate) dem_tile: DemTile,
    /// `None` for a node of the walk, of which only the range is read.
    pub(crate) borders: Option<Borders>,
    /// Whether the ground ends at the DEM's bounds.
    pub(crate) clips: bool,
}

#[derive(Debug)]
pub(crate) struct Known {
    pub(crate) leaf_data: LeafData,
    /// Empty but for a node of the walk.
    pub(crate) range: HeightRange,
    /// What `leaf_data` says, without the cache misses of asking it.
    pub(crate) may_have_voids: bool,
    pub(crate) own_tile: Option<DemTile>,
    pub(crate) fingerprint: u64,
    wants: std::ops::Range<usize>,
}

impl KnownLeaves {
    /// Lets go of the grids that `dems` no longer have.
    pub(crate) fn follow(&mut self, dems: &[Snapshot]) {
        self.0.resize_with(dems.len(), OfDem::default);
        for (own, snapshot) in self.0.iter_mut().zip(dems) {
            if std::mem::replace(&mut own.version, snapshot.version()) != snapshot.version()
                || own.known.len() > MOST_KEPT
            {
                own.known.clear();
                own.wants.clear();
            }
        }
    }

    /// `want` hears of the tiles that it depends on, whether it is new or not.
    pub(crate) fn get(
        &mut self,
        (dem, snapshot): (usize, &Snapshot),
        request: Request,
        mut want: impl FnMut(DemTile, Priority),
    ) -> &Known {
        let OfDem { known, wants, .. } = &mut self.0[dem];
        let known = known.entry(request).or_insert_with(|| {
            let (Request { tile, dem_tile, borders, clips }, first) = (request, wants.len());
            let note = |tile, priority| wants.push((tile, priority));
            let mut leaf_data = match borders {
                Some(borders) => snapshot.leaf_data(tile, dem_tile, borders, note),
                None => snapshot.bounding_leaf_data(tile, dem_tile, note),
            };
            if clips {
                leaf_data = leaf_data.clipped(snapshot.coverage().bounds);
            }
            let range =
                if borders.is_none() { leaf_data.height_range() } else { HeightRange::EMPTY };
            Known {
                may_have_voids: leaf_data.may_have_voids(),
                own_tile: leaf_data.tile(),
                fingerprint: leaf_data.fingerprint(),
                leaf_data,
                range,
                wants: first..wants.len(),
            }
        });
        wants[known.wants.clone()].iter().for_each(|&(tile, priority)| want(tile, priority));
        known
    }
}
