//! Collects contacts from [estimates](super::estimates), for a solver whose result will be guarded.
//!
//! The traversal, the rule of the normal cone and the removal of duplicates are those of exact
//! contacts. Only the closest points are found in another way, and a rigid body's points are taken
//! along their chords. A pair that cannot be estimated stays in its queue, and gets an exact contact.

use super::closest_points::ClosestPoints;
use super::contacts::{ForSolver, RawContact};
use super::estimates::{CAPACITY, Estimate, Estimates, NOISE};
use super::thick_loose::for_each_exposed_vertex;
use crate::Kind;
use crate::array::Each;
use crate::body::{Bodies, PrimitivePair, Rules};
use crate::broad::Horizon;
use crate::pair::Culled;
use crate::polygon::MovingPair;
use crate::simd::set_bits;
use crate::traverse::{Candidate, Collector, Findings, PairQueues};

pub(crate) struct Estimated;

impl Collector for Estimated {
    type Item = RawContact;

    fn horizon(&self) -> Horizon {
        Horizon::new(1.0)
    }

    fn triage(
        &self,
        queues: &mut PairQueues,
        (bodies, rules): (&Bodies, &Rules),
        found: &mut Findings<RawContact>,
    ) {
        let mut triage = Triage {
            bodies,
            rules,
            estimates: Estimates::new(),
            found: &mut found.list,
        };
        for [with_faces, with_edges, of_edges, of_vertices] in queues.by_kind() {
            for queue in [&mut *with_faces, &mut *with_edges] {
                if queue
                    .chunk_by(|a, b| a.bodies == b.bodies)
                    .any(|run| has_loose(bodies, run[0].bodies))
                {
                    queue.retain(|pair| {
                        !for_each_exposed_vertex(pair, bodies, |part| match part.indices.kind {
                            Kind::VertexEdge => of_edges.push(part),
                            _ => of_vertices.push(part),
                        })
                    });
                }
            }
            triage.settle::<true>(with_edges);
            for queue in [with_faces, of_edges, of_vertices] {
                triage.settle::<false>(queue);
            }
        }
    }

    fn collect(&self, candidate: &Candidate, found: &mut Findings<RawContact>) {
        ForSolver.collect(candidate, found);
    }
}

fn has_loose(bodies: &Bodies, owners: [u32; 2]) -> bool {
    let has = |body: u32| bodies[body].shape().topology.has_scattered();
    has(owners[0]) || has(owners[1])
}

struct Triage<'a> {
    bodies: &'a Bodies,
    rules: &'a Rules<'a>,
    estimates: Estimates,
    found: &'a mut Vec<RawContact>,
}

impl Triage<'_> {
    /// Takes the pairs that can be estimated out of a queue, and lists their contacts. `QUAD` is for
    /// pairs of edges.
    fn settle<const QUAD: bool>(&mut self, queue: &mut Vec<PrimitivePair>) {
        let mut kept = 0;
        for first in (0..queue.len()).step_by(CAPACITY) {
            let pairs = &queue[first..queue.len().min(first + CAPACITY)];
            let [needs_ends, is_plane] = self.load::<QUAD>(pairs);
            let verdicts = self.estimates.run::<QUAD>(pairs.len());
            // Where two triangles' edges are closest at an end, a vertex and a face say the same.
            let counts = if QUAD {
                verdicts.inside | needs_ends
            } else {
                !is_plane
            };
            for lane in set_bits(verdicts.met & counts) {
                self.list(
                    pairs[lane],
                    self.estimates.get(lane, pairs[lane].indices.kind),
                );
            }
            for lane in set_bits(verdicts.unsure | is_plane) {
                queue[kept] = queue[first + lane];
                kept += 1;
            }
        }
        queue.truncate(kept);
    }

    /// Returns the lanes that may have a loose edge, and those with a half-space.
    #[inline(always)]
    fn load<const QUAD: bool>(&mut self, pairs: &[PrimitivePair]) -> [u64; 2] {
        let (bodies, mut first, mut marks) = (self.bodies, 0, [0; 2]);
        for run in pairs.chunk_by(|a, b| a.bodies == b.bodies) {
            let (owners, gaps) = (run[0].bodies, self.rules.gaps_between(run[0].bodies));
            let lengths = |pair: &PrimitivePair| {
                let radii = bodies.radii(pair);
                [gaps.gap(radii), gaps.reach(radii)]
            };
            let [own, other] = owners.each(|body| bodies[body].shape());
            if bodies.is_straight(owners) && own.radii.is_empty() && other.radii.is_empty() {
                let sources = [own, if QUAD { own } else { other }, other, other]
                    .each(|shape| &shape.trajectories[..]);
                let lengths = lengths(&run[0]);
                for (pair, lane) in run.iter().zip(first..) {
                    let point = |i: usize| &sources[i][pair.indices.vertices[i] as usize];
                    let points = [point(0), point(1), point(2), point(3)];
                    self.estimates.load::<QUAD>(lane, points, lengths);
                }
            } else {
                for (pair, lane) in run.iter().zip(first..) {
                    let points = bodies.trajectories(pair);
                    self.estimates
                        .load::<QUAD>(lane, points.each_ref(), lengths(pair));
                }
            }
            let lanes = u64::MAX >> (64 - run.len()) << first;
            if !(own.topology.has_only_triangles() && other.topology.has_only_triangles()) {
                marks[0] |= lanes;
            }
            if bodies[owners[1]].geometry.half_space().is_some() {
                marks[1] |= lanes;
            }
            first += run.len();
        }
        marks
    }

    /// Lists a pair's contact if it is a local minimum, and the rules allow it.
    #[inline(always)]
    fn list(&mut self, mut pair: PrimitivePair, estimate: Estimate) {
        let (bodies, rules) = (self.bodies, self.rules);
        bodies.wind(&mut pair);
        let gap = rules.gaps.gap(bodies.radii(&pair));
        let candidate = Candidate {
            bodies,
            rules,
            pair: &pair,
            moving: MovingPair {
                kind: pair.indices.kind,
                trajectories: &bodies.trajectories(&pair),
            },
            turning: None,
            culled: Culled::Open,
            reach: gap,
        };
        let closest = ClosestPoints {
            candidate: &candidate,
            time: estimate.time,
            weights: estimate.weights,
            normal: estimate.normal.into(),
            distance: estimate.distance,
            gap,
            size: estimate.size,
            noise: f64::from(NOISE) * estimate.size + LEAN * estimate.distance,
        };
        // Cloth that slides over a floor would otherwise catch its rim on each of the floor's vertices.
        let is_sheltered =
            || !bodies[pair.bodies[0]].is_deformable() && closest.has_closer_own_edge();
        if !(closest.has_closer_adjacent() || is_sheltered())
            && bodies.allows(rules, &pair)
            && !bodies.are_neighbours(rules.gaps, &pair)
            && rules.filter.is_none_or(|filter| filter(pair))
        {
            self.found.push(RawContact::of(&closest));
        }
    }
}

/// Two squared distances can tie in `f32` while their directions differ by this angle. So a normal may
/// lean this far over a seam, or the faces on both sides could each defer to the other.
const LEAN: f64 = 1e-3;
