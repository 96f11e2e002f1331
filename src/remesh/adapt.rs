//! One pass of operations towards a target edge length.

use super::shape::{Shape, distance};
use super::{Counts, Remesher, Tally, VertexData};
use crate::Error;
use crate::array::Each;

/// Edges longer than this many targets are split.
const TOO_LONG: f64 = 4.0 / 3.0;
/// Edges shorter than this many are collapsed. It is below half of `TOO_LONG`, so that a target
/// that wavers does not split and collapse the same edge by turns.
const TOO_SHORT: f64 = 0.6;
/// A flip must raise the worse triangle's quality by this factor, so that ties are left alone.
const WORTH_A_FLIP: f64 = 1.05;

impl<P, D: VertexData> Remesher<P, D> {
    /// Makes one pass towards a target edge length per vertex, such as [`Sizing`](super::Sizing)
    /// gives. An edge's target is the mean of those at its ends.
    ///
    /// It splits edges over 4/3 of their target, collapses those under 0.6 of it, then flips edges
    /// where that improves the triangles. A pass at most halves an edge, which suits a simulation
    /// that remeshes every few steps. To go further, finish and start again.
    ///
    /// # Errors
    ///
    /// A target is not positive and finite, or there is not one for each vertex index so far.
    pub fn adapt(&mut self, target_lengths: &[f64]) -> Result<Counts, Error> {
        Error::check_count("target lengths", target_lengths.len(), self.data.len())?;
        for &target in target_lengths {
            let valid = target > 0.0 && target.is_finite();
            Error::check_parameter(valid, "a target length", target, "finite and positive")?;
        }
        let mut targets = target_lengths.to_vec();
        let splits = self.split_long_edges(&mut targets);
        let collapses = self.collapse_short_edges(&targets);
        let flips = self.flip_poor_edges(&targets);
        Ok(Counts {
            splits,
            flips,
            collapses,
        })
    }

    fn split_long_edges(&mut self, targets: &mut Vec<f64>) -> Tally {
        let mut tally = Tally::default();
        let long = self.edges_by_length(|edge| self.stretch(edge, targets) > TOO_LONG);
        // The longest first, since splitting a triangle's longest side keeps its angles open.
        for [a, b] in long.into_iter().rev() {
            let outcome = self.split([a, b]);
            if outcome.is_ok() {
                targets.push(targets[a as usize].midpoint(targets[b as usize]));
            }
            tally.record(&outcome);
        }
        tally
    }

    fn collapse_short_edges(&mut self, targets: &[f64]) -> Tally {
        let mut tally = Tally::default();
        for [a, b] in self.edges_by_length(|edge| self.stretch(edge, targets) < TOO_SHORT) {
            let mut outcome = None;
            // The newer vertex first, which tends to undo an earlier split.
            for (removed, kept) in [(b, a), (a, b)] {
                if outcome != Some(Ok(())) && self.collapse_helps(removed, kept, targets) {
                    outcome = Some(self.collapse(removed, kept));
                }
            }
            if let Some(outcome) = outcome {
                tally.record(&outcome);
            }
        }
        tally
    }

    fn flip_poor_edges(&mut self, targets: &[f64]) -> Tally {
        let mut tally = Tally::default();
        for edge in self.unfrozen_edges() {
            if self.flip_helps(edge, targets) {
                tally.record(&self.flip(edge));
            }
        }
        tally
    }

    /// Does the edge still exist, and would the next pass leave the new edges whole?
    fn collapse_helps(&self, removed: u32, kept: u32, targets: &[f64]) -> bool {
        let star = self.surface.star(removed).iter();
        let mut neighbours = star.flat_map(|&id| self.surface.opposite_side(id, removed));
        let stays_whole = |other: u32| {
            self.stretch([kept, other], targets) <= TOO_LONG || self.surface.has_edge([kept, other])
        };
        self.surface.has_edge([removed, kept]) && neighbours.all(stays_whole)
    }

    fn flip_helps(&self, [a, b]: [u32; 2], targets: &[f64]) -> bool {
        let Some([c, d]) = self.surface.hinge([a, b]).map(|w| w.each(|wing| wing.tip)) else {
            return false;
        };
        let quality = |face: [u32; 3]| Shape::of(face.each(|v| self.at_rest(v))).quality;
        let before = quality([a, b, c]).min(quality([b, a, d]));
        let after = quality([a, d, c]).min(quality([b, c, d]));
        after > WORTH_A_FLIP * before
            && self.stretch([c, d], targets) <= self.stretch([a, b], targets).max(TOO_LONG)
    }

    /// The wanted edges, the shortest first.
    fn edges_by_length(&self, is_wanted: impl Fn([u32; 2]) -> bool) -> Vec<[u32; 2]> {
        let mut edges = self.unfrozen_edges();
        edges.retain(|&edge| is_wanted(edge));
        // The bits of lengths sort as the lengths do.
        edges.sort_by_cached_key(|&edge| self.length(edge).to_bits());
        edges
    }

    /// Leaves out the obstacles, whose refusals would swamp the counts.
    fn unfrozen_edges(&self) -> Vec<[u32; 2]> {
        let is_frozen = |vertex: u32| self.surface.is_frozen(vertex);
        let mut edges = self.surface.edges();
        edges.retain(|&edge| {
            !edge.into_iter().all(is_frozen) || !self.surface.wings(edge).any(|w| is_frozen(w.tip))
        });
        edges
    }

    fn length(&self, [a, b]: [u32; 2]) -> f64 {
        distance(self.at_rest(a), self.at_rest(b))
    }

    /// An edge's length over its target.
    fn stretch(&self, [a, b]: [u32; 2], targets: &[f64]) -> f64 {
        self.length([a, b]) / targets[a as usize].midpoint(targets[b as usize])
    }
}
