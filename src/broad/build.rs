//! The shape of the tree: cells sorted along a Morton curve and cut where their codes differ.

use core::ops::Range;

use super::boxes::Box8;
use super::children::{Children, Item, LEAF, WIDTH};
use crate::threads;

const BITS_PER_AXIS: u32 = 10;

#[derive(Clone, Default)]
pub(crate) struct Builder {
    pub(crate) leaves: Vec<Children>,
    pub(crate) branches: Vec<Children>,
    centres: Vec<[f32; 4]>,
    /// A code in the upper half and a cell in the lower.
    keys: Vec<u64>,
    spare_keys: Vec<u64>,
}

impl Builder {
    /// Returns the root of a tree over at least one cell, grouped by where they start.
    pub(crate) fn build(&mut self, cells: &[impl Item], boxes: &[[Box8; 2]]) -> u32 {
        threads::map_into(cells, &mut self.centres, |cell| {
            let [a, b, c] = cell.points().map(|vertex| &boxes[vertex as usize][0]);
            core::array::from_fn(|axis| a[axis] + b[axis] + c[axis])
        });
        self.keys.clear();
        self.keys.extend(0..cells.len() as u64);
        self.leaves.clear();
        self.branches.clear();
        self.node(0..cells.len())
    }

    fn node(&mut self, range: Range<usize>) -> u32 {
        let mut children = Children::default();
        if range.len() <= WIDTH {
            children.count = range.len() as u8;
            for (id, &key) in children.ids.iter_mut().zip(&self.keys[range]) {
                *id = key as u32;
            }
            self.leaves.push(children);
            return (self.leaves.len() - 1) as u32 | LEAF;
        }
        let mut parts = [const { 0..0 }; WIDTH];
        parts[0] = range;
        children.count = 1;
        for next in 1..WIDTH {
            let largest = (0..next).max_by_key(|&part| parts[part].len()).unwrap_or(0);
            if parts[largest].len() <= WIDTH {
                break;
            }
            let cut = self.cut(parts[largest].clone());
            parts[next] = cut..parts[largest].end;
            parts[largest].end = cut;
            children.count += 1;
        }
        for (id, part) in children
            .ids
            .iter_mut()
            .zip(parts)
            .take(children.count.into())
        {
            *id = self.node(part);
        }
        self.branches.push(children);
        (self.branches.len() - 1) as u32
    }

    /// Where the highest bit that differs among the codes turns on.
    fn cut(&mut self, range: Range<usize>) -> usize {
        let differing = |keys: &[u64]| (keys[range.start] ^ keys[range.end - 1]) >> 32;
        if differing(&self.keys) == 0 {
            self.encode(range.clone());
        }
        match differing(&self.keys).checked_ilog2() {
            Some(bit) => {
                range.start + self.keys[range].partition_point(|key| key >> (32 + bit) & 1 == 0)
            }
            None => range.start.midpoint(range.end),
        }
    }

    /// Gives cells codes within their own bounding cube, so that a cluster is resolved however
    /// small it is, and sorts them.
    fn encode(&mut self, range: Range<usize>) {
        let keys = &mut self.keys[range];
        let (mut low, mut high) = ([f32::MAX; 4], [f32::MIN; 4]);
        for &key in keys.iter() {
            for (axis, &x) in self.centres[key as u32 as usize].iter().enumerate() {
                low[axis] = if x < low[axis] { x } else { low[axis] };
                high[axis] = if x > high[axis] { x } else { high[axis] };
            }
        }
        let extent = (0..3)
            .map(|axis| high[axis] - low[axis])
            .fold(0.0, f32::max);
        if extent == 0.0 {
            return;
        }
        let scale = (SPREAD.len() as f32 - 0.5) / extent;
        for key in keys.iter_mut() {
            let centre = self.centres[*key as u32 as usize];
            let spread = |axis: usize| {
                SPREAD[((centre[axis] - low[axis]) * scale) as u32 as usize % SPREAD.len()] << axis
            };
            *key = u64::from(spread(0) | spread(1) | spread(2)) << 32 | u64::from(*key as u32);
        }
        if keys.len() < 1024 {
            keys.sort_unstable();
        } else {
            radix_sort(keys, &mut self.spare_keys);
        }
    }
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

/// Sorts by code, several times faster than comparisons do.
fn radix_sort(keys: &mut [u64], spare: &mut Vec<u64>) {
    const DIGITS: usize = 1 << BITS_PER_AXIS;
    let digit =
        |key: u64, pass: usize| (key >> (32 + pass as u32 * BITS_PER_AXIS)) as usize % DIGITS;
    let mut places = [[0_u32; DIGITS]; 3];
    for &key in keys.iter() {
        (0..3).for_each(|pass| places[pass][digit(key, pass)] += 1);
    }
    spare.clear();
    spare.extend_from_slice(keys);
    let (mut from, mut to) = (&mut spare[..], keys);
    for (pass, places) in places.iter_mut().enumerate() {
        let mut total = 0;
        for place in places.iter_mut() {
            total += core::mem::replace(place, total);
        }
        for &key in from.iter() {
            let place = &mut places[digit(key, pass)];
            to[*place as usize] = key;
            *place += 1;
        }
        (from, to) = (to, from);
    }
}
