use hypso_tilecover::Rect;
use hypso_tilecover::glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;

/// The cells across the world. One is about 100 m wide in the middle latitudes.
const CELLS: f64 = 262_144.0;

/// A rectangle over more cells than this is tried by every search, which bounds the memory.
const MOST_CELLS: i64 = 64;

/// Finds which of many small rectangles of the world can meet another.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct RectIndex {
    by_cell: FxHashMap<IVec2, Vec<usize>>,
    large: Vec<usize>,
    len: usize,
}

impl RectIndex {
    /// Adds one. They count from 0.
    pub(crate) fn push(&mut self, rect: Rect) {
        match cells(rect) {
            Some(cells) => {
                cells.for_each(|cell| self.by_cell.entry(cell).or_default().push(self.len))
            }
            None => self.large.push(self.len),
        }
        self.len += 1;
    }

    /// All that meet `rect`, and some more. One can come several times.
    pub(crate) fn near(&self, rect: Rect) -> impl Iterator<Item = usize> {
        let cells = cells(rect);
        let all = 0..if cells.is_none() { self.len } else { 0 };
        let small =
            cells.into_iter().flatten().filter_map(|cell| self.by_cell.get(&cell)).flatten();
        small.chain(&self.large).copied().chain(all)
    }
}

/// `None` if they are too many.
fn cells(rect: Rect) -> Option<impl Iterator<Item = IVec2>> {
    let [first, last] = [rect.min, rect.max].map(|corner: DVec2| (corner * CELLS).as_ivec2());
    let count = |axis: usize| i64::from(last[axis]) - i64::from(first[axis]) + 1;
    let rows = (count(0).saturating_mul(count(1)) <= MOST_CELLS && count(0) > 0)
        .then_some(first.y..=last.y)?;
    Some(rows.flat_map(move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y))))
}

#[cfg(test)]
proptest::proptest! {
    #[test]
    fn it_misses_no_rectangle_that_meets_the_one_asked_for(
        boxes in proptest::collection::vec([0.0..30.0, 0.0..30.0, 0.0..12.0, 0.0..12.0_f64], 1..30),
    ) {
        let rect = |&[x, y, width, height]: &[f64; 4]| Rect {
            min: 0.5 + DVec2::new(x, y) / CELLS,
            max: 0.5 + DVec2::new(x + width, y + height) / CELLS,
        };
        let (asked, mut index) = (rect(&boxes[0]), RectIndex::default());
        boxes.iter().for_each(|corners| index.push(rect(corners)));
        for (number, own) in boxes.iter().map(rect).enumerate() {
            let meets = own.min.cmple(asked.max).all() && asked.min.cmple(own.max).all();
            proptest::prop_assert!(!meets || index.near(asked).any(|found| found == number));
        }
    }
}
