use std::cell::RefCell;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use fearless_simd::{Level, dispatch};
use hypso_drape::{Content, Job};
use hypso_elevation::Window;
use hypso_tilecover::TileId;
use rustc_hash::{FxBuildHasher, FxHasher};
use smallvec::SmallVec;

use super::Frame;
use super::ground_cover::{Reading, is_loading};
use super::layout::PageLayout;
use super::leaf_data::{Known, KnownLeaves};
use crate::{Hillshade, Layer};

/// Stands for unknown ground in a page of heights. `contours.wgsl` knows it too.
const NO_HEIGHT_M: f32 = -1e9;

/// The texels that one job takes from the DEMs.
#[derive(Debug, Default)]
pub(crate) struct PageData {
    /// What to paint, from the bottom up. Empty for a job that only seeds.
    pub(crate) steps: Vec<Step>,
    /// For each plane of slopes, every mip level, as `slope.wgsl` decodes them. Empty if the
    /// slot holds them already.
    pub(crate) slopes: [Vec<Vec<u16>>; 2],
    /// Likewise empty if the slot holds them already.
    pub(crate) heights_m: Vec<f32>,
}

/// Some of the scene's layers, ready to paint.
#[derive(Debug)]
pub(crate) struct Step {
    pub(crate) layers: Range<usize>,
    /// A square picture of them, or `None` if they are the host's.
    pub(crate) texels: Option<Vec<[u8; 4]>>,
}

/// Says what pages would hold, and makes their texels.
pub(crate) struct PageMaker<'a> {
    frame: &'a Frame<'a>,
    layout: PageLayout,
    reading: Reading,
    known: RefCell<&'a mut KnownLeaves>,
    paint_fingerprint: u64,
    shading_dems: SmallVec<[usize; 4]>,
}

impl<'a> PageMaker<'a> {
    pub(crate) fn new(
        frame: &'a Frame<'a>,
        layout: PageLayout,
        reading: Reading,
        known: &'a mut KnownLeaves,
    ) -> Self {
        let mut hasher = FxHasher::default();
        for layer in &frame.scene.layers {
            std::mem::discriminant(layer).hash(&mut hasher);
            match layer {
                Layer::Background(color) => color.to_bytes().hash(&mut hasher),
                Layer::Tint(tint) => tint.fingerprint(&mut hasher),
                _ => {}
            }
        }
        Self {
            shading_dems: frame.shading_dems().map(|(dem, _)| dem).collect(),
            frame,
            layout,
            reading,
            known: known.into(),
            paint_fingerprint: hasher.finish(),
        }
    }

    /// The content of `tile`'s page, given that of the host's layers.
    pub(crate) fn content(&self, tile: TileId, host: Content) -> Content {
        let (data_fingerprint, has_data) = self.data_fingerprint(tile);
        match host {
            Content::Empty => Content::Empty,
            Content::Partial { fingerprint } | Content::Complete { fingerprint } => Content::new(
                FxBuildHasher.hash_one((self.paint_fingerprint, data_fingerprint, fingerprint)),
                has_data && host.is_complete(),
            ),
        }
    }

    /// The texels for `job`. `held` is the fingerprint of the DEM data that its slot holds.
    pub(crate) fn data(&self, job: &Job, held: &mut u64) -> PageData {
        let (tile, side) = (job.page.tile, self.layout.budget.side_px);
        let windows: Vec<_> =
            (0..self.frame.dems.len()).map(|_| std::cell::OnceCell::new()).collect();
        let window = |dem: usize| -> Option<&(Window, u8)> {
            let read = || {
                self.with_known(dem, tile, |Known { leaf_data, .. }| {
                    Some((leaf_data.window()?, leaf_data.tile()?.id().z()))
                })
            };
            windows.get(dem)?.get_or_init(read).as_ref()
        };

        let mut data = PageData::default();
        let fingerprint = self.data_fingerprint(tile).0;
        if std::mem::replace(held, fingerprint) != fingerprint {
            let texels = side.pow(2) as usize;
            data.slopes = [0, 1].map(|plane| match self.layout.slope_dems[plane].map(window) {
                None => Vec::new(),
                Some(None) => self.with_mips(vec![0x8080; texels]),
                Some(Some((window, zoom))) => {
                    let gain = if plane == 0 && self.layout.has_true_slopes {
                        1.0
                    } else {
                        Hillshade::gain(*zoom)
                    };
                    self.with_mips(packed_slopes(window, side, gain))
                }
            });
            if let Some(dem) = self.layout.height_dem {
                data.heights_m = window(dem)
                    .map_or(vec![f32::NAN; texels], |(window, _)| window.heights_m(side));
                data.heights_m
                    .iter_mut()
                    .for_each(|height_m| *height_m = height_m.max(NO_HEIGHT_M));
            }
        }

        let layers = self.frame.scene.layers.iter().enumerate().skip(self.frame.scene.backdrop().1);
        for (index, layer) in layers.filter(|_| job.bakes) {
            let texels = match layer {
                Layer::Background(color) => Some(vec![color.to_bytes()]),
                Layer::Tint(tint) if let Some((window, _)) = window(tint.dem) => {
                    Some(tint.texels(window, side))
                }
                Layer::HostDraped => None,
                _ => continue,
            };
            match data.steps.last_mut() {
                Some(Step { layers, texels: None }) if texels.is_none() && layers.end == index => {
                    layers.end += 1
                }
                _ => data.steps.push(Step { layers: index..index + 1, texels }),
            }
        }
        data
    }

    fn with_known<T>(&self, dem: usize, tile: TileId, read: impl FnOnce(&Known) -> T) -> T {
        let snapshot = &self.frame.dems[dem];
        read(self.known.borrow_mut().get(
            (dem, snapshot),
            self.reading.request(snapshot, tile),
            |_, _| {},
        ))
    }

    /// Also says whether every DEM has data for `tile`, or never will.
    fn data_fingerprint(&self, tile: TileId) -> (u64, bool) {
        let (mut hasher, mut has_data) = (FxHasher::default(), true);
        (1, tile).hash(&mut hasher);
        for &dem in &self.shading_dems {
            self.with_known(dem, tile, |known| {
                known.fingerprint.hash(&mut hasher);
                has_data &= !is_loading(&known.leaf_data);
            });
        }
        (hasher.finish(), has_data)
    }

    fn with_mips(&self, texels: Vec<u16>) -> Vec<Vec<u16>> {
        // Spread over 32 bits, both bytes of four texels add up at once.
        let spread = |texel: u16| (u32::from(texel) | u32::from(texel) << 8) & 0x00ff_00ff;
        let halve = |finer: &Vec<u16>| {
            let side = finer.len().isqrt();
            let mut coarser = vec![0; finer.len() / 4];
            dispatch!(Level::new(), _ => {
                for (rows, means) in finer.chunks_exact(2 * side).zip(coarser.chunks_exact_mut((side / 2).max(1))) {
                    let (upper, lower) = (rows[..side].as_chunks::<2>().0, rows[side..].as_chunks::<2>().0);
                    for (texel, (a, b)) in means.iter_mut().zip(upper.iter().zip(lower)) {
                        let sum = spread(a[0]) + spread(a[1]) + spread(b[0]) + spread(b[1]);
                        let mean = (sum + 0x0002_0002) >> 2 & 0x00ff_00ff;
                        *texel = (mean | mean >> 8) as u16;
                    }
                }
            });
            Some(coarser)
        };
        std::iter::successors(Some(texels), halve).take(self.layout.mip_levels() as usize).collect()
    }
}

/// Packs each slope as the level part of its unit normal, which spends the 8 bits on gentle ground.
fn packed_slopes(window: &Window, side: u32, gain: f32) -> Vec<u16> {
    let mut texels = vec![0; side.pow(2) as usize];
    let mut rows = texels.chunks_exact_mut(side as usize);
    window.for_slope_rows(side, |east, south| {
        let row = rows.next().unwrap_or_default();
        dispatch!(Level::new(), _ => pack(east, south, gain, row));
    });
    texels
}

#[inline(always)]
fn pack(east: &[f32], south: &[f32], gain: f32, texels: &mut [u16]) {
    for (texel, (east, south)) in texels.iter_mut().zip(east.iter().zip(south)) {
        let (east, south) = (east * gain, south * gain);
        let scale = 127.0 / (1.0 + east * east + south * south).sqrt();
        // Adding 2^23 leaves the rounded value in the low bits, and unlike a cast it vectorises.
        let byte = |slope: f32| (slope * scale + (128.0 + 8_388_608.0)).to_bits() & 0xff;
        *texel = ((byte(east) | byte(south) << 8) as u16).to_le();
    }
}
