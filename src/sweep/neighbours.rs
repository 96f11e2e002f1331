//! Which primitives of one body are so near along its edges that they collide only by touching.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use super::impact::Site;
use super::lists::Lists;
use super::part::Part;
use super::rules::Gaps;
use crate::Error;
use crate::point::{Xyz, tracks};
use crate::polygon::{MovingPair, StartsWithin};
use crate::predicates::Question;

/// The most vertices that may be within twice the gap of one, along the edges.
pub(crate) const MOST_NEIGHBOURS: usize = 4096;

#[derive(Clone)]
pub(crate) struct Neighbours {
    rest: Arc<[Xyz]>,
    paths: Option<Arc<Paths>>,
}

struct Paths {
    /// For each vertex, the others in order, each with the rest length of the shortest path to it.
    /// It has all that matter for a pair in which this vertex's primitive is the thicker one.
    lengths: Lists<(u32, f64)>,
    /// The body's radius and the added gap, up to which that holds.
    covers: [f64; 2],
}

impl Neighbours {
    /// Accepts a finite rest position for each of `count` vertices.
    pub(crate) fn check_rest(rest: &[Xyz], count: usize) -> Result<(), Error> {
        Error::check_count("rest", rest.len(), count)?;
        let is_bad = |point: &Xyz| point.iter().any(|x| !x.is_finite());
        match rest.iter().position(is_bad) {
            Some(vertex) => Err(Error::NonFiniteRestPosition { vertex }),
            None => Ok(()),
        }
    }

    /// The positions are finite.
    pub(crate) fn new(rest: Arc<[Xyz]>) -> Self {
        Self { rest, paths: None }
    }

    /// For when the part's radii have changed.
    pub(crate) fn forget_paths(&mut self) {
        self.paths = None;
    }

    /// Measures the paths that these gaps need, unless that has been done.
    pub(crate) fn prepare(&mut self, part: &Part, radius: f64, gaps: Gaps) -> Result<(), Error> {
        let suffices = |paths: &Paths| radius <= paths.covers[0] && gaps.added <= paths.covers[1];
        let has_no_gap = radius == 0.0 && gaps.added == 0.0 && part.radii.is_empty();
        if has_no_gap || self.paths.as_deref().is_some_and(suffices) {
            return Ok(());
        }
        let adjacent = part.topology.adjacent();
        let mut lengths = Lists::with_capacity(self.rest.len(), 0);
        let (mut is_reached, mut reached) = (vec![false; self.rest.len()], Vec::new());
        let mut queue = BinaryHeap::new();
        for from in 0..self.rest.len() as u32 {
            let thickest = part
                .radius_of(adjacent.get(from))
                .max(part.radius_of(&[from]));
            let longest = 2.0 * gaps.gap([thickest.max(radius); 2]);
            // Dijkstra's search. Lengths are not negative, so their bits order as they do.
            queue.push(Reverse((0, from)));
            while let Some(Reverse((bits, vertex))) = queue.pop() {
                if core::mem::replace(&mut is_reached[vertex as usize], true) {
                    continue;
                }
                if reached.len() > MOST_NEIGHBOURS {
                    return Err(Error::TooManyNeighbours {
                        vertex: from,
                        limit: MOST_NEIGHBOURS,
                    });
                }
                reached.push((vertex, f64::from_bits(bits)));
                for &next in adjacent
                    .get(vertex)
                    .iter()
                    .filter(|&&next| !is_reached[next as usize])
                {
                    let length = f64::from_bits(bits) + self.rest_length(vertex, next);
                    if length <= longest {
                        queue.push(Reverse((length.to_bits(), next)));
                    }
                }
            }
            reached.sort_unstable_by_key(|&(vertex, _)| vertex);
            lengths.push(&reached);
            for (vertex, _) in reached.drain(..) {
                is_reached[vertex as usize] = false;
            }
        }
        let covers = [radius, gaps.added];
        self.paths = Some(Arc::new(Paths { lengths, covers }));
        Ok(())
    }

    /// The same on every platform, and free of overflow.
    fn rest_length(&self, from: u32, to: u32) -> f64 {
        let [x, y, z] = [0, 1, 2].map(|k| self.rest[from as usize][k] - self.rest[to as usize][k]);
        libm::hypot(libm::hypot(x, y), z)
    }

    /// Whether a site's primitives, which have these radii and this gap, are neighbours.
    pub(super) fn joins(&self, part: &Part, site: &Site, radii: [f64; 2], gap: f64) -> bool {
        let Some(paths) = self.paths.as_ref().filter(|_| gap > 0.0) else {
            return false;
        };
        let [first, second] = site.primitives();
        let (thicker, thinner) = if radii[0] >= radii[1] {
            (first, second)
        } else {
            (second, first)
        };
        let any = |holds: &dyn Fn(u32, u32) -> bool| {
            thicker
                .iter()
                .any(|&from| thinner.iter().any(|&to| holds(from, to)))
        };
        let has_short_path = |from: u32, to: u32| {
            let lengths = paths.lengths.get(from);
            let place = lengths.binary_search_by_key(&to, |&(vertex, _)| vertex);
            place.is_ok_and(|place| lengths[place].1 <= 2.0 * gap)
        };
        let has_two_edges = |from: u32, to: u32| part.topology.are_within_two_edges(from, to);
        let rests_within_gap = || {
            let rest = site.pair.vertices.map(|vertex| self.rest[vertex as usize]);
            let moving = MovingPair {
                kind: site.pair.kind,
                tracks: &tracks(&rest, &rest),
            };
            StartsWithin { moving, gap }.decide()
        };
        any(&has_short_path) || (any(&has_two_edges) && rests_within_gap())
    }
}
