//! Edges that are flipped from one frame to the next.
//!
//! ```text
//!     c            c
//!    / \          /|\
//!   a---b   ->   a | b
//!    \ /          \|/
//!     d            d
//! ```

use std::collections::{BTreeMap, HashMap};

/// How two lists of triangles differ.
pub(super) struct Flips {
    /// The pairs of triangles whose shared edge is flipped.
    pub count: usize,
    /// Whether all other triangles are in both lists.
    pub is_only_difference: bool,
}

/// Each triangle takes part in at most one flip. Winding and order do not matter.
pub(super) fn between(earlier: &[[u32; 3]], later: &[[u32; 3]]) -> Flips {
    // How many more times each triangle is in the earlier list than in the later one.
    let mut surplus = BTreeMap::new();
    for (triangles, sign) in [(earlier, 1_i64), (later, -1)] {
        for &triangle in triangles {
            *surplus.entry(sorted(triangle)).or_insert(0) += sign;
        }
    }
    surplus.retain(|_, count| *count != 0);

    let removed = Vec::from_iter(surplus.keys().copied().filter(|key| surplus[key] > 0));
    // For each edge, the third corner of the last removed triangle that has it.
    let mut opposite = HashMap::new();
    let mut count = 0;
    for [p, q, r] in removed {
        for [a, b, c] in [[p, q, r], [p, r, q], [q, r, p]] {
            let Some(d) = opposite.insert([a, b], c) else {
                continue;
            };
            let triangles = [[a, b, c], [a, b, d], [c, d, a], [c, d, b]].map(sorted);
            let changes = triangles.into_iter().zip([1, 1, -1, -1]);
            let is_open = |(key, sign)| surplus.get(&key).is_some_and(|n| n.signum() == sign);
            if changes.clone().all(is_open) {
                changes.for_each(|(key, sign)| *surplus.entry(key).or_default() -= sign);
                count += 1;
            }
        }
    }
    Flips {
        count,
        is_only_difference: surplus.values().all(|&count| count == 0),
    }
}

fn sorted(mut triangle: [u32; 3]) -> [u32; 3] {
    triangle.sort_unstable();
    triangle
}
