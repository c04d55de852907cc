//! Mountains as rivers would leave them.
//!
//! In a range that rises as fast as it is worn down, a channel's slope falls with the area that it
//! drains (Flint's law). So heights follow from the drainage network, summed up from the valley
//! floor, and the network follows from the heights. A few rounds of that at each resolution, from
//! coarse to fine, give branching valleys and sharp ridges at every scale.

use rayon::prelude::*;

use super::field::Field;

const STEPS: [[i32; 2]; 8] = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [-1, 1], [1, -1], [-1, -1]];

/// Where the water of each cell goes.
pub(super) struct Drainage {
    /// The next cell downstream, or the cell itself in a pit or on the valley floor.
    pub(super) receivers: Vec<u32>,
    /// The cells, each before its receiver.
    order: Vec<u32>,
    /// The cells that drain through each, itself included.
    pub(super) cells_drained: Vec<f32>,
}

impl Drainage {
    /// Routes water downhill. `seed` varies the choice among lower cells, which hides the grid.
    pub(super) fn new(
        heights_m: &Field,
        is_outlet: impl Fn(usize) -> bool + Sync,
        seed: u32,
    ) -> Self {
        let receiver = |index: usize| {
            let (mut best, mut best_pull, mut dice) =
                (index, 0.0, scramble(index as u32 ^ seed << 24));
            for (turn, step) in STEPS.into_iter().enumerate() {
                let other = heights_m.beside(index, step);
                let fall = (heights_m.values[index] - heights_m.values[other])
                    * if turn < 4 { 1.0 } else { 0.707 };
                let pull = fall * (12 + (dice & 15)) as f32;
                (best, best_pull) =
                    if pull > best_pull { (other, pull) } else { (best, best_pull) };
                dice >>= 4;
            }
            if is_outlet(index) { index as u32 } else { best as u32 }
        };
        let receivers: Vec<_> = (0..heights_m.values.len()).into_par_iter().map(receiver).collect();

        let mut donors = vec![0_u8; receivers.len()];
        for (index, &receiver) in receivers.iter().enumerate() {
            donors[receiver as usize] += u8::from(receiver as usize != index);
        }
        let (mut order, mut cells_drained) =
            (Vec::with_capacity(donors.len()), vec![1.0; donors.len()]);
        for mut index in 0..donors.len() {
            while donors[index] == 0 {
                donors[index] = u8::MAX;
                order.push(index as u32);
                let receiver = receivers[index] as usize;
                if receiver != index {
                    cells_drained[receiver] += cells_drained[index];
                    donors[receiver] -= 1;
                    index = receiver;
                }
            }
        }
        Self { receivers, order, cells_drained }
    }

    /// Moves each cell by `rate` of the way to the height that its `slope` gives it.
    pub(super) fn grade(
        &self,
        heights_m: &mut Field,
        cell_m: f32,
        rate: f32,
        slope: impl Fn(usize, f32) -> f32,
    ) {
        let side = heights_m.side;
        for &index in self.order.iter().rev() {
            let (index, receiver) = (index as usize, self.receivers[index as usize] as usize);
            if receiver != index {
                let diagonal = (index ^ receiver) % side != 0 && (index ^ receiver) >= side;
                let run_m = if diagonal { std::f32::consts::SQRT_2 * cell_m } else { cell_m };
                let floor_m = heights_m.values[receiver];
                let graded_m =
                    floor_m + run_m * slope(index, self.cells_drained[index] * cell_m * cell_m);
                let height_m = &mut heights_m.values[index];
                *height_m = (*height_m + rate * (graded_m - *height_m)).max(floor_m + 0.01);
            }
        }
    }
}

/// Raises each pit over the lowest of its rim, so that the next round drains it.
pub(super) fn fill_pits(
    heights_m: &mut Field,
    drainage: &Drainage,
    is_outlet: impl Fn(usize) -> bool,
) {
    for (index, &receiver) in drainage.receivers.iter().enumerate() {
        if receiver as usize == index && !is_outlet(index) {
            let rim_m = STEPS.map(|step| heights_m.values[heights_m.beside(index, step)]);
            heights_m.values[index] = rim_m.iter().sum::<f32>() / 8.0 + 1.0;
        }
    }
}

/// Mixes each cell with its neighbours by its `share`, as soil creeps.
pub(super) fn creep(heights_m: &Field, share: impl Fn(usize) -> f32 + Sync) -> Field {
    let values = heights_m.values.par_iter().enumerate().map(|(index, &height_m)| {
        let around_m = STEPS.map(|step| heights_m.values[heights_m.beside(index, step)]);
        let mean_m = (2.0 * around_m[..4].iter().sum::<f32>()
            + around_m[4..].iter().sum::<f32>()
            + 4.0 * height_m)
            / 16.0;
        height_m + share(index) * (mean_m - height_m)
    });
    Field { side: heights_m.side, values: values.collect() }
}

/// A hash with no pattern that shows.
fn scramble(mut bits: u32) -> u32 {
    for multiplier in [0x7feb_352d, 0x846c_a68b] {
        bits = (bits ^ bits >> 16).wrapping_mul(multiplier);
    }
    bits ^ bits >> 16
}
