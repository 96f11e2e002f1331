//! A soft body's collision mesh, whose vertices are its particles or ride in its cells.

use rapier3d::prelude::*;

use crate::geometry::{Geometry, faces_inwards};

/// How often each correction is applied to the cells under a skin, whose vertices share particles.
const SKIN_PASSES: usize = 32;

/// The particles that a vertex follows, with their weights.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Anchor {
    particles: [u32; 4],
    weights: [f32; 4],
}

impl Anchor {
    pub fn all(body: &SoftBody, mesh: &SoftCollisionMesh) -> impl Iterator<Item = Self> {
        let all = (0..mesh.vertex_count()).map(|vertex| mesh.vertex_anchors(body, vertex));
        all.map(|(particles, weights)| Self { particles, weights })
    }

    pub fn terms(&self) -> impl Iterator<Item = (usize, f32)> {
        let all = self.particles.into_iter().zip(self.weights);
        let used = all.take_while(|&(particle, _)| particle != u32::MAX);
        used.map(|(particle, weight)| (particle as usize, weight))
    }

    /// It rounds as Rapier does.
    pub fn position(&self, particles: &[Vector]) -> Vector {
        let terms = self.terms();
        terms.fold(Vector::ZERO, |sum, (p, weight)| sum + particles[p] * weight)
    }
}

/// All of a mesh that does not change as it moves. Comparing this finds tears, and also another world
/// with the same handles, which `topology_version` would not.
#[derive(PartialEq)]
pub(crate) struct Layout {
    pub body: SoftBodyHandle,
    anchors: Vec<Anchor>,
    elements: Vec<[u32; 3]>,
    is_solid: bool,
    is_skinned: bool,
}

impl Layout {
    pub fn of(handle: SoftBodyHandle, body: &SoftBody, mesh: &SoftCollisionMesh) -> Self {
        Self {
            body: handle,
            anchors: Anchor::all(body, mesh).collect(),
            elements: mesh.indices().to_vec(),
            is_solid: mesh.is_solid(),
            is_skinned: mesh.is_skinned(),
        }
    }
}

pub(crate) struct Surface {
    pub body: SoftBodyHandle,
    /// One for each vertex that an element uses, and then for each particle inside a solid. Those would
    /// otherwise fly on through the floor that stops its surface.
    pub anchors: Vec<Anchor>,
    pub first_inner: u32,
    pub is_skinned: bool,
}

impl Surface {
    /// Gives also its elements, where the particles are now.
    pub fn new(layout: &Layout, body: &SoftBody) -> (Self, Geometry) {
        let (mut anchors, mut geometry) = (Vec::new(), Geometry::default());
        let mut numbers = vec![None; layout.anchors.len()];
        for &[a, b, c] in &layout.elements {
            // The segments of a rope have no third vertex.
            geometry.add_element([a, b, if c == u32::MAX { b } else { c }].map(|vertex| {
                *numbers[vertex as usize].get_or_insert_with(|| {
                    anchors.push(layout.anchors[vertex as usize]);
                    anchors.len() as u32 - 1
                })
            }));
        }
        let first_inner = anchors.len() as u32;
        if !layout.is_skinned && !body.cells().is_empty() {
            let unused = layout
                .anchors
                .iter()
                .zip(numbers)
                .filter(|(_, number)| number.is_none());
            anchors.extend(unused.map(|(anchor, _)| anchor));
        }
        let surface = Self {
            first_inner,
            body: layout.body,
            anchors,
            is_skinned: layout.is_skinned,
        };
        geometry.points = surface.points(&Vec::from_iter(body.particle_positions()));
        geometry.is_open = !layout.is_solid;
        // Rapier takes a soft body that is wound inwards to be as solid as any.
        if layout.is_solid && faces_inwards(&geometry.points, &geometry.triangles) {
            geometry.triangles.iter_mut().for_each(|own| own.reverse());
        }
        (surface, geometry)
    }

    pub fn points(&self, particles: &[Vector]) -> Vec<[f32; 3]> {
        let anchors = self.anchors.iter();
        anchors
            .map(|own| own.position(particles).to_array())
            .collect()
    }

    /// The vertices of a skin share the body's mass equally.
    pub fn inverse_masses(&self, body: &SoftBody) -> Vec<f32> {
        let of_skin = self
            .is_skinned
            .then(|| self.anchors.len() as f32 / body.mass());
        let inverse_mass = |anchor: &Anchor| {
            let own = anchor.terms().map(|(p, _)| body.particles()[p].inv_mass());
            let lightest = own.reduce(f32::max).unwrap_or(0.0);
            of_skin.filter(|_| lightest > 0.0).unwrap_or(lightest)
        };
        self.anchors.iter().map(inverse_mass).collect()
    }

    /// Moves the particles so that the vertices go from `asked` to `points`, or for a skin at least as
    /// far in that direction.
    pub fn follow(
        &self,
        body: &SoftBody,
        asked: &[[f32; 3]],
        points: &[[f32; 3]],
        particles: &mut [Vector],
    ) {
        let all = self.anchors.iter().zip(asked).zip(points);
        let changed = all.filter(|((_, asked), point)| asked != point);
        let changed =
            Vec::from_iter(changed.map(|((anchor, &asked), &point)| {
                (anchor, Vector::from(asked), Vector::from(point))
            }));
        if !self.is_skinned {
            for (anchor, _, point) in changed {
                particles[anchor.particles[0] as usize] = point;
            }
            return;
        }
        let share = |(p, weight): (usize, f32)| weight * body.particles()[p].inv_mass();
        for &(anchor, asked, point) in changed.iter().cycle().take(SKIN_PASSES * changed.len()) {
            let direction = (point - asked).normalize_or_zero();
            let compliance: f32 = anchor.terms().map(|term| term.1 * share(term)).sum();
            let lack = direction.dot(point - anchor.position(particles));
            if lack > 0.0 && compliance > 0.0 {
                for term in anchor.terms() {
                    particles[term.0] += direction * (lack * share(term) / compliance);
                }
            }
        }
    }
}

/// Whether a body collides through a mesh that rides in its cells.
pub(crate) fn has_skin(body: &SoftBody) -> bool {
    body.meshes()
        .any(|mesh| mesh.is_skinned() && mesh.collision_enabled())
}
