//! How large a correction may be, which keeps a response from throwing things.
//!
//! An *island* is a set of dynamic bodies that touch, directly or through each other. Its *relative
//! motion* is the largest difference between the displacements that are asked of any two vertices, in
//! its bodies and in the obstacles that they touch. No vertex is to end further from its target than
//!
//! ```text
//! GENTLE · relative motion + the largest gap + the pushes out of overlaps
//! ```
//!
//! Moving every vertex by one and the same asked displacement is always within that.

use std::collections::HashMap;

use super::solver::{Proposal, Vector};
use super::tuning::{GENTLE, LEAST_ROUNDINGS};
use crate::body::Bodies;

/// The axes of a cube, and the diagonals of its faces and of itself. Along one of them, any set of
/// points is more than 0.88 as wide as its diameter.
const DIRECTIONS: [[f64; 3]; 13] = {
    let (a, b) = (core::f64::consts::FRAC_1_SQRT_2, 0.577_350_269);
    [
        [1.0, 0.0, 0.0],
        [0.0, 1.0, 0.0],
        [0.0, 0.0, 1.0],
        [a, a, 0.0],
        [a, -a, 0.0],
        [a, 0.0, a],
        [a, 0.0, -a],
        [0.0, a, a],
        [0.0, a, -a],
        [b, b, b],
        [b, b, -b],
        [b, -b, b],
        [b, -b, -b],
    ]
};

/// The most vertices of a rigid body that are read. Leaving some out can only lower the limit.
const RIGID_SAMPLES: usize = 64;

const NO_ISLAND: u32 = u32::MAX;

/// The displacements that are asked of some bodies.
#[derive(Clone, Copy)]
struct Spread {
    /// The least and the largest along each of the [`DIRECTIONS`].
    low: [f64; 13],
    high: [f64; 13],
    /// One of them.
    sample: Vector,
    has_scripted_motion: bool,
}

impl Spread {
    fn of(body: u32, proposal: &Proposal, bodies: &Bodies) -> Self {
        let state = &bodies[body];
        let count = state.shape().topology.vertex_count;
        let (count, stride) = match state.motion() {
            _ if state.settings.is_fixed() => (1, 1),
            Some(_) => (count, count.div_ceil(RIGID_SAMPLES).max(1)),
            None => (count, 1),
        };
        let mut spread = Self {
            low: [f64::INFINITY; 13],
            high: [f64::NEG_INFINITY; 13],
            sample: Vector::zeros(),
            has_scripted_motion: false,
        };
        for vertex in (0..count as u32).step_by(stride) {
            let asked = proposal.asked_of_vertex(body, vertex, bodies);
            for (k, direction) in DIRECTIONS.into_iter().enumerate() {
                let along = asked.dot(&Vector::from(direction));
                spread.low[k] = spread.low[k].min(along);
                spread.high[k] = spread.high[k].max(along);
            }
            spread.sample = asked;
            spread.has_scripted_motion |=
                asked != Vector::zeros() && !proposal.is_free(proposal.dof(body, vertex));
        }
        spread
    }

    fn merge(&mut self, other: &Self) {
        for k in 0..DIRECTIONS.len() {
            self.low[k] = self.low[k].min(other.low[k]);
            self.high[k] = self.high[k].max(other.high[k]);
        }
        self.has_scripted_motion |= other.has_scripted_motion;
    }

    /// A lower bound on the relative motion.
    fn width(&self) -> f64 {
        let widths = (0..DIRECTIONS.len()).map(|k| self.high[k] - self.low[k]);
        widths.fold(0.0, f64::max)
    }
}

/// A body's node in the union-find forest. `spread` and the fields after it count only in a root.
#[derive(Clone, Copy)]
struct Island {
    parent: u32,
    /// The largest push out of an overlap that this body has been asked for.
    push: f64,
    spread: Spread,
    relative_motion: f64,
    gap: f64,
    /// The sum of `push` over the bodies, since pushes add up in a stack.
    pushes: f64,
}

/// The shares of too large a correction that are within the limit, and within the pushes out of overlaps alone.
#[derive(Clone, Copy)]
pub(crate) struct Excess {
    pub limit: f64,
    pub pushes: f64,
}

#[derive(Clone, Default)]
pub(crate) struct Islands {
    /// By the bodies' indices.
    nodes: Vec<u32>,
    islands: Vec<Island>,
    obstacles: HashMap<u32, Spread>,
    /// The two bodies that were joined last. Pairs come in the order of their bodies.
    last: Option<[u32; 2]>,
    /// Corrections may have any size.
    pub is_unlimited: bool,
    /// A limit on corrections or on stretch has changed the step.
    pub has_limited: bool,
}

impl Islands {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.islands.clear();
        self.obstacles.clear();
        (self.last, self.is_unlimited, self.has_limited) = (None, false, false);
    }

    /// Notes that two bodies touch at this gap, and that they are to be pushed this far out of an overlap.
    pub fn touch(
        &mut self,
        owners: [u32; 2],
        [gap, push]: [f64; 2],
        proposal: &Proposal,
        bodies: &Bodies,
    ) {
        let is_dynamic = |body: u32| bodies[body].settings.is_dynamic();
        let [own, other] = match owners {
            [first, _] if is_dynamic(first) => owners,
            [first, second] if is_dynamic(second) => [second, first],
            _ => return,
        };
        let node = self.node(own, proposal, bodies);
        let root = self.root(node);
        if self.last.replace(owners) != Some(owners) {
            let spread = if is_dynamic(other) {
                let other = self.node(other, proposal, bodies);
                self.absorb(root, self.root(other))
            } else {
                let spread = self.obstacles.entry(other);
                *spread.or_insert_with(|| Spread::of(other, proposal, bodies))
            };
            let island = &mut self.islands[root];
            island.spread.merge(&spread);
            island.relative_motion = island.spread.width();
        }
        let more = (push - self.islands[node].push).max(0.0);
        self.islands[node].push += more;
        self.islands[root].pushes += more;
        self.islands[root].gap = self.islands[root].gap.max(gap);
    }

    /// Points every node straight at its root. Call it after a batch of [`touch`](Self::touch).
    pub fn flatten(&mut self) {
        for node in 0..self.islands.len() {
            self.compress(node);
        }
    }

    /// `None` unless a free dof's correction is too large.
    pub fn excess(&mut self, dof: u32, proposal: &Proposal, bodies: &Bodies) -> Option<Excess> {
        let island = self.of(dof, proposal).filter(|_| !self.is_unlimited)?;
        let limit = GENTLE * island.relative_motion + island.gap + island.pushes;
        let (size, pushes) = (
            proposal.correction_beyond(dof, limit, bodies)?,
            island.pushes,
        );
        let limit = limit + LEAST_ROUNDINGS * proposal.rounding_of(dof);
        self.has_limited |= size > limit;
        (size > limit).then(|| Excess {
            limit: limit / size,
            pushes: pushes / size,
        })
    }

    /// Whether anything has been pushed out of an overlap.
    pub fn has_pushes(&self) -> bool {
        self.islands.iter().any(|island| island.push > 0.0)
    }

    /// Whether a dof has been pushed, and its correction is more than the relative motion alone could call for.
    pub fn exceeds_motion(&self, dof: u32, proposal: &Proposal, bodies: &Bodies) -> bool {
        let limit = self
            .of(dof, proposal)
            .filter(|island| island.pushes > 0.0)
            .map(|island| GENTLE * island.relative_motion);
        limit.is_some_and(|limit| proposal.correction_beyond(dof, limit, bodies).is_some())
    }

    /// Whether anything in a dof's island, or that it touches, is scripted to move.
    pub fn is_driven(&self, dof: u32, proposal: &Proposal) -> bool {
        self.of(dof, proposal)
            .is_some_and(|island| island.spread.has_scripted_motion)
    }

    /// A displacement that is not too large a correction for anything in a dof's island.
    pub fn safe_displacement(&self, dof: u32, proposal: &Proposal) -> Vector {
        self.of(dof, proposal)
            .map_or(proposal.asked(dof), |island| island.spread.sample)
    }

    /// The same number for all dofs of one island.
    pub fn index_of(&self, dof: u32, proposal: &Proposal) -> Option<usize> {
        let node = self.nodes.get(proposal.owner(dof)[0] as usize);
        node.filter(|&&node| node != NO_ISLAND)
            .map(|&node| self.root(node as usize))
    }

    fn of(&self, dof: u32, proposal: &Proposal) -> Option<&Island> {
        Some(&self.islands[self.index_of(dof, proposal)?])
    }

    fn node(&mut self, body: u32, proposal: &Proposal, bodies: &Bodies) -> usize {
        if self.nodes.len() <= body as usize {
            self.nodes.resize(body as usize + 1, NO_ISLAND);
        }
        if self.nodes[body as usize] == NO_ISLAND {
            let (parent, spread) = (
                self.islands.len() as u32,
                Spread::of(body, proposal, bodies),
            );
            self.nodes[body as usize] = parent;
            self.islands.push(Island {
                parent,
                push: 0.0,
                spread,
                relative_motion: spread.width(),
                gap: 0.0,
                pushes: 0.0,
            });
        }
        let node = self.nodes[body as usize] as usize;
        self.compress(node);
        node
    }

    fn root(&self, mut node: usize) -> usize {
        while self.islands[node].parent as usize != node {
            node = self.islands[node].parent as usize;
        }
        node
    }

    fn compress(&mut self, mut node: usize) {
        let root = self.root(node);
        while node != root {
            node = core::mem::replace(&mut self.islands[node].parent, root as u32) as usize;
        }
    }

    /// Makes one root a child of another, and returns its spread.
    fn absorb(&mut self, root: usize, other: usize) -> Spread {
        let absorbed = self.islands[other];
        if other != root {
            self.islands[other].parent = root as u32;
            self.islands[root].pushes += absorbed.pushes;
            self.islands[root].gap = self.islands[root].gap.max(absorbed.gap);
        }
        absorbed.spread
    }
}
