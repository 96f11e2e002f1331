//! Decides which vertices have gone through an open surface, which has no inside to tell by.
//!
//! The edges that the surface cuts divide a body into regions. The largest region is taken to be on
//! the right side, and the side changes across each edge that is cut an odd number of times.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use crate::array::Each;
use crate::body::Topology;
use crate::point::Xyz;
use crate::predicates::{Sign, orient3d};
use crate::response::tuning::FRONT_BIAS;

const NO_REGION: usize = usize::MAX;

/// Where a surface cuts an edge.
#[derive(Default)]
pub(super) struct Cut {
    /// Each cut, as a share of the edge. They are exact, so a cut through the seam of two faces
    /// counts once.
    places: Vec<f64>,
    first_end_is_in_front: bool,
}

impl Cut {
    pub fn add(&mut self, place: f64, first_end: Xyz, [a, b, c]: [Xyz; 3]) {
        if self.places.iter().all(|&other| place < other) {
            self.first_end_is_in_front = orient3d(a, b, c, first_end) == Ok(Sign::Positive);
        }
        if !self.places.contains(&place) {
            self.places.push(place);
        }
    }

    pub fn is_odd(&self) -> bool {
        self.places.len() % 2 == 1
    }
}

#[derive(Default)]
struct Region {
    vertices: Vec<u32>,
    is_in_front: bool,
    /// The regions on the other side of the surface.
    opposite: Vec<usize>,
}

/// The vertices on the wrong side, in order. One that touches the surface is on neither side, and
/// joins no regions.
pub(super) fn vertices_through(
    topology: &Topology,
    cuts: &BTreeMap<[u32; 2], Cut>,
    is_touching: impl Fn(&u32) -> bool,
) -> Vec<u32> {
    let (mut region_of, mut regions) =
        (vec![NO_REGION; topology.vertex_count], Vec::<Region>::new());
    let is_divided = |a: u32, b: u32| cuts.get(&[a.min(b), a.max(b)]).is_some_and(Cut::is_odd);
    for (edge, cut) in cuts
        .iter()
        .filter(|(edge, cut)| cut.is_odd() && !edge.iter().any(&is_touching))
    {
        for &seed in edge {
            if region_of[seed as usize] != NO_REGION {
                continue;
            }
            let (mut vertices, mut visited) = (vec![seed], 0);
            region_of[seed as usize] = regions.len();
            while let Some(&vertex) = vertices.get(visited) {
                visited += 1;
                for next in topology.adjacent().get(vertex) {
                    if region_of[*next as usize] == NO_REGION
                        && !is_touching(next)
                        && !is_divided(vertex, *next)
                    {
                        region_of[*next as usize] = regions.len();
                        vertices.push(*next);
                    }
                }
            }
            regions.push(Region {
                vertices,
                ..Region::default()
            });
        }
        let [first, second] = edge.each(|end| region_of[end as usize]);
        regions[if cut.first_end_is_in_front {
            first
        } else {
            second
        }]
        .is_in_front = true;
        regions[first].opposite.push(second);
        regions[second].opposite.push(first);
    }

    let weight =
        |region: &Region| region.vertices.len() * if region.is_in_front { FRONT_BIAS } else { 1 };
    let by_weight = (regions.iter().map(weight)).zip((0..regions.len()).map(Reverse));
    let mut order = BinaryHeap::from_iter(by_weight);
    let (mut is_seen, mut through) = (vec![false; regions.len()], Vec::new());
    while let Some((_, Reverse(largest))) = order.pop() {
        let mut queue = std::collections::VecDeque::from([(largest, false)]);
        while let Some((region, is_through)) = queue.pop_front() {
            if !core::mem::replace(&mut is_seen[region], true) {
                through.extend(regions[region].vertices.iter().filter(|_| is_through));
                queue.extend(
                    regions[region]
                        .opposite
                        .iter()
                        .map(|&next| (next, !is_through)),
                );
            }
        }
    }
    through.sort_unstable();
    through
}
