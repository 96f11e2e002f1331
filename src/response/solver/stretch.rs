//! The stretch limit: rows that keep edges from growing too long (Provot 1995; Bridson, Fedkiw and
//! Anderson 2002).
//!
//! An edge gets its row when one of its ends is first corrected. So cloth that touches nothing costs
//! nothing, and the rows spread outwards from a contact only as far as its pull does.

use super::proposal::Proposal;
use super::spin::Vector;
use crate::body::Bodies;
use crate::response::material::Materials;
use crate::response::tuning::{SNAGGED, STRETCH_TOLERANCE};

/// Keeps an edge's end length at `longest` or less.
#[derive(Clone)]
pub(crate) struct StretchRow {
    pub dofs: [u32; 2],
    /// From the second end to the first, at the start.
    edge: Vector,
    /// The limit, or the length at the targets if that is more.
    longest: f64,
    /// The length that it pulls the edge back to. That is a little less, so that what the solver leaves
    /// undone is no snag.
    aimed_at: f64,
    /// The length beyond which the edge is snagged.
    snagged: f64,
    /// The share of a pull that moves each end.
    shares: [f64; 2],
    /// The tick at which it was last relaxed.
    pub tick: u64,
}

impl StretchRow {
    #[inline]
    fn end_edge(&self, proposal: &Proposal) -> Vector {
        self.edge + (proposal.displacement(self.dofs[0]) - proposal.displacement(self.dofs[1]))
    }

    pub fn is_snagged(&self, proposal: &Proposal) -> bool {
        self.end_edge(proposal).norm() > self.snagged
    }

    /// Pulls the ends together if the edge is too long, `factor` times as far as needed, and says which of them
    /// it has moved.
    #[inline]
    pub fn relax(&self, factor: f64, proposal: &mut Proposal) -> [bool; 2] {
        let edge = self.end_edge(proposal);
        if edge.norm_squared() <= self.longest * self.longest {
            return [false; 2];
        }
        let pull = edge * (factor * (1.0 - self.aimed_at / edge.norm()));
        [(0, -1.0), (1, 1.0)].map(|(end, sign)| {
            let (dof, share) = (self.dofs[end], self.shares[end]);
            if share > 0.0 {
                proposal.set_displacement(dof, proposal.displacement(dof) + pull * (sign * share));
            }
            share > 0.0
        })
    }

    /// Leaves the ends alone that something else now moves.
    fn hold(&mut self, is_held: impl Fn(u32) -> bool) {
        match self.dofs.map(is_held) {
            [false, false] => {}
            held => self.shares = [0, 1].map(|end| f64::from(!held[end] && self.shares[end] > 0.0)),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Vertex {
    /// Its edges have no rows yet.
    Waiting,
    /// They have, or will get none.
    Done,
}

#[derive(Clone, Default)]
pub(crate) struct StretchRows {
    pub rows: Vec<StretchRow>,
    /// By dof. It is empty if no body has a limit.
    vertices: Vec<Vertex>,
}

/// What the rows are made from.
#[derive(Clone, Copy)]
pub(crate) struct Edges<'a> {
    pub bodies: &'a Bodies,
    pub materials: &'a dyn Materials,
    /// Whether an impact zone moves a dof.
    pub is_held: &'a dyn Fn(u32) -> bool,
}

impl StretchRows {
    /// Removes the rows. The bodies that have a limit can get new ones.
    pub fn reset(&mut self, proposal: &Proposal, bodies: &Bodies, materials: &dyn Materials) {
        self.rows.clear();
        self.vertices.clear();
        for (body, state) in bodies.iter() {
            if materials.stretch_limit(body).is_some() {
                self.vertices.resize(proposal.len() as usize, Vertex::Done);
                let first = proposal.dof(body, 0) as usize;
                self.vertices[first..][..state.shape().topology.vertex_count].fill(Vertex::Waiting);
            }
        }
    }

    /// Whether any body has a limit.
    pub fn is_on(&self) -> bool {
        !self.vertices.is_empty()
    }

    /// Gives rows to the edges of every vertex that has been corrected, and has all rows relaxed again.
    pub fn update(&mut self, proposal: &Proposal, edges: Edges) {
        for dof in 0..self.vertices.len() as u32 {
            if proposal.displacement(dof) != proposal.asked(dof) {
                self.add_edges_of(dof, proposal, edges);
            }
        }
        for row in &mut self.rows {
            row.hold(edges.is_held);
            row.tick = 0;
        }
    }

    #[inline]
    pub fn add_edges_of(&mut self, dof: u32, proposal: &Proposal, edges: Edges) {
        if self.vertices.get(dof as usize) == Some(&Vertex::Waiting) {
            self.add_new_edges(dof, proposal, edges);
        }
    }

    fn add_new_edges(&mut self, dof: u32, proposal: &Proposal, edges: Edges) {
        self.vertices[dof as usize] = Vertex::Done;
        let [body, vertex] = proposal.owner(dof);
        let Some((ratio, rest)) = edges.materials.stretch_limit(body) else {
            return;
        };
        for &next in edges.bodies[body].shape().topology.adjacent().get(vertex) {
            let dofs = [dof, proposal.dof(body, next)];
            if self.vertices[dofs[1] as usize] == Vertex::Done {
                continue;
            }
            let rest = Vector::from(rest[vertex as usize]) - Vector::from(rest[next as usize]);
            let limit = ratio * rest.norm();
            let edge = proposal.start(dofs[0]) - proposal.start(dofs[1]);
            let asked = (edge + (proposal.asked(dofs[0]) - proposal.asked(dofs[1]))).norm();
            let weights = dofs.map(|dof| proposal.inverse_mass(dof));
            let weights = weights.map(|weight| weight / weights[0].max(weights[1]));
            let mut row = StretchRow {
                dofs,
                edge,
                longest: limit.max(asked),
                aimed_at: (1.0 - STRETCH_TOLERANCE) * limit.max(asked),
                snagged: (SNAGGED * limit).max(asked),
                shares: weights.map(|weight| weight / (weights[0] + weights[1])),
                tick: 0,
            };
            row.hold(edges.is_held);
            self.rows.push(row);
        }
    }
}
