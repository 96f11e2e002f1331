//! Which primitives of one body are so near along its edges that they collide only by touching.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use super::lists::Lists;
use super::pair::PrimitivePair;
use super::rules::Gaps;
use super::shape::Shape;
use crate::Error;
use crate::array::Each;
use crate::number::vector::per_axis;
use crate::number::{larger, smaller};
use crate::point::{Xyz, trajectories};
use crate::polygon::{MovingPair, StartsWithin};
use crate::predicates::Question;

/// The most vertices that may be within twice the gap of one, along the edges.
pub(super) const MOST_NEIGHBOURS: usize = 4096;

#[derive(Clone)]
pub(crate) struct Neighbours {
    rest: Arc<[Xyz]>,
    paths: Option<Arc<Paths>>,
}

struct Paths {
    /// For each vertex, the vertices near it in ascending order, each with the rest length of the
    /// shortest path to it. The list reaches far enough for any pair in which this vertex's
    /// primitive is the thicker of the two.
    lengths: Lists<(u32, f64)>,
    /// The largest body radius and added gap for which the lists reach far enough.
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

    /// The rest positions must be finite.
    pub(crate) fn new(rest: Arc<[Xyz]>) -> Self {
        Self { rest, paths: None }
    }

    /// Call this when the shape's radii have changed.
    pub(crate) fn forget_paths(&mut self) {
        self.paths = None;
    }

    /// Measures the paths that these gaps need, unless that has been done.
    pub(crate) fn prepare(&mut self, shape: &Shape, radius: f64, gaps: Gaps) -> Result<(), Error> {
        let suffices = |paths: &Paths| radius <= paths.covers[0] && gaps.added <= paths.covers[1];
        let has_no_gap = radius == 0.0 && gaps.added == 0.0 && shape.radii.is_empty();
        if has_no_gap || self.paths.as_deref().is_some_and(suffices) {
            return Ok(());
        }
        let adjacent = shape.topology.adjacent();
        let mut lengths = Lists::with_capacity(self.rest.len(), 0);
        let (mut is_reached, mut reached) = (vec![false; self.rest.len()], Vec::new());
        let mut queue = BinaryHeap::new();
        for from in 0..self.rest.len() as u32 {
            let thickest = shape
                .radius_of(adjacent.get(from))
                .max(shape.radius_of(&[from]));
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

    /// `libm` gives the same length on every platform, and `hypot` cannot overflow early.
    fn rest_length(&self, from: u32, to: u32) -> f64 {
        let [x, y, z] = [0, 1, 2].each(|k| self.rest[from as usize][k] - self.rest[to as usize][k]);
        libm::hypot(libm::hypot(x, y), z)
    }

    /// Whether a pair's primitives, which have these radii and this gap, are neighbours.
    pub(super) fn joins(
        &self,
        shape: &Shape,
        pair: &PrimitivePair,
        radii: [f64; 2],
        gap: f64,
    ) -> bool {
        let Some(paths) = self.paths.as_ref().filter(|_| gap > 0.0) else {
            return false;
        };
        let [first, second] = pair.primitives();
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
        let has_two_edges = |from: u32, to: u32| shape.topology.are_within_two_edges(from, to);
        let rest = |vertex: u32| self.rest[vertex as usize];
        let rests_within_gap = || {
            let rest = pair.indices.vertices.each(rest);
            let moving = MovingPair {
                kind: pair.indices.kind,
                trajectories: &trajectories(&rest, &rest),
            };
            StartsWithin { moving, gap }.decide()
        };
        // Rounding keeps order, so a rounded difference above a float is above it exactly too.
        let apart_along_an_axis = {
            let ([a, b, c, d], is_edge) = (pair.indices.vertices.each(rest), first.len() == 2);
            let (own, other) = if is_edge { (b, c) } else { (a, b) };
            let [x, y, z] = per_axis!(k => {
                let [low, high] = [smaller, larger].each(|pick| {
                    [pick(a[k], own[k]), pick(pick(other[k], c[k]), d[k])]
                });
                larger(low[0] - high[1], low[1] - high[0])
            });
            larger(larger(x, y), z)
        };
        // A path is no shorter than the way across. An edge's rounded length is at least its rounded
        // extent along the axis, so the 4,096 differences and sums of a path lose under 2⁻³⁹ of that
        // way, which 2.001 covers. Where the gap is subnormal, those of a short path are exact. A product
        // that overflows rules nothing out, and finite rest positions give no NaN.
        (apart_along_an_axis <= 2.001 * gap && any(&has_short_path))
            || (apart_along_an_axis <= gap && any(&has_two_edges) && rests_within_gap())
    }
}
