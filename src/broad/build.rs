//! The shape of a tree: items sorted along a Morton curve and cut where their codes differ.

use core::ops::Range;

use crate::array::Each;
use crate::number::vector::per_axis;
use crate::point::Xyz;
use crate::threads;

/// The most children of a branch, and the most cells of a leaf.
pub(crate) const WIDTH: usize = 8;

const BITS_PER_AXIS: u32 = 10;
const ITEMS_PER_JOB: usize = 2048;

/// Items in an order that keeps near ones together. A range is sorted when it is first cut.
#[derive(Clone, Default)]
pub(crate) struct Order {
    /// A code in the upper half and an item in the lower.
    keys: Vec<u64>,
    /// Where each group begins, and where the last ends.
    cuts: Vec<usize>,
}

impl Order {
    /// Starts again, with the items `0..count`.
    pub(super) fn reset(&mut self, count: usize) {
        self.keys.clear();
        self.keys.extend(0..count as u64);
    }

    pub(crate) fn item(&self, place: usize) -> usize {
        self.keys[place] as u32 as usize
    }

    /// Sorts the items `0..count` into groups of at most [`WIDTH`].
    pub(crate) fn group(&mut self, count: usize, centre: impl Fn(usize) -> Xyz + Sync) {
        self.reset(count);
        self.cuts.clear();
        self.cuts.push(0);
        self.add_groups(0..count, &centre);
    }

    pub(crate) fn group_count(&self) -> usize {
        self.cuts.len() - 1
    }

    pub(crate) fn places(&self, group: usize) -> Range<usize> {
        self.cuts[group]..self.cuts[group + 1]
    }

    fn add_groups(&mut self, range: Range<usize>, centre: &(impl Fn(usize) -> Xyz + Sync)) {
        if range.len() > WIDTH {
            let cut = self.cut(range.clone(), centre);
            self.add_groups(range.start..cut, centre);
            self.add_groups(cut..range.end, centre);
        } else if !range.is_empty() {
            self.cuts.push(range.end);
        }
    }

    /// Cuts a range into the children of a branch. Those that are not needed are empty.
    pub(super) fn children(
        &mut self,
        range: Range<usize>,
        centre: &(impl Fn(usize) -> Xyz + Sync),
    ) -> [Range<usize>; WIDTH] {
        if range.len() <= WIDTH {
            let place = |child: usize| (range.start + child).min(range.end);
            return core::array::from_fn(|child| place(child)..place(child + 1));
        }
        let mut parts = [const { 0..0 }; WIDTH];
        parts[0] = range;
        for next in 1..WIDTH {
            let largest = (0..next).max_by_key(|&part| parts[part].len()).unwrap_or(0);
            if parts[largest].len() <= WIDTH {
                break;
            }
            let cut = self.cut(parts[largest].clone(), centre);
            parts[next] = cut..parts[largest].end;
            parts[largest].end = cut;
        }
        parts
    }

    /// Where the highest bit that differs among the codes turns on.
    fn cut(&mut self, range: Range<usize>, centre: &(impl Fn(usize) -> Xyz + Sync)) -> usize {
        let keys = &mut self.keys[range.clone()];
        let differing = |keys: &[u64]| (keys[0] ^ keys[keys.len() - 1]) >> 32;
        if differing(keys) == 0 {
            encode(keys, centre);
        }
        range.start
            + match differing(keys).checked_ilog2() {
                Some(bit) => keys.partition_point(|key| key >> (32 + bit) & 1 == 0),
                None => keys.len() / 2,
            }
    }
}

/// Gives items codes within their own bounding cube, so that a cluster is resolved however small it
/// is, and sorts them.
fn encode(keys: &mut [u64], centre: &(impl Fn(usize) -> Xyz + Sync)) {
    // Halving keeps the extent from overflowing.
    let point = |key: u64| centre(key as u32 as usize).each(|x| 0.5 * x);
    let union = |[low, high]: [Xyz; 2], other: [Xyz; 2]| {
        [
            per_axis!(k => if other[0][k] < low[k] { other[0][k] } else { low[k] }),
            per_axis!(k => if other[1][k] > high[k] { other[1][k] } else { high[k] }),
        ]
    };
    let nothing = [[f64::MAX; 3], [f64::MIN; 3]];
    let bounds = |_, keys: &[u64]| keys.iter().map(|&key| [point(key); 2]).fold(nothing, union);
    let [low, high] = threads::reduce_chunks(keys, ITEMS_PER_JOB, bounds, union).unwrap_or(nothing);
    let extent = (0..3).map(|k| high[k] - low[k]).fold(0.0, f64::max);
    if extent == 0.0 {
        return;
    }
    threads::for_each_chunk(keys, ITEMS_PER_JOB, |_, keys| {
        for key in keys {
            let point = point(*key);
            let [x, y, z] = per_axis!(k => {
                let step = (point[k] - low[k]) / extent * (SPREAD.len() as f64 - 0.5);
                SPREAD[step as u32 as usize % SPREAD.len()] << k
            });
            *key = u64::from(x | y | z) << 32 | u64::from(*key as u32);
        }
    });
    threads::sort_by_key(keys, |&key| key);
}

/// Each number with two zeros after each of its bits.
static SPREAD: [u32; 1 << BITS_PER_AXIS] = {
    let mut spread = [0; 1 << BITS_PER_AXIS];
    let mut number = 1;
    while number < spread.len() {
        spread[number] = spread[number / 2] << 3 | (number as u32 & 1);
        number += 1;
    }
    spread
};
