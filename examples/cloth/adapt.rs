//! Remeshing: finer triangles where the cloth bends, coarser where it lies flat.

use ccd::remesh::{Counts, Remesher, Sizing, VertexData};
use glam::{DVec2, DVec3};

use crate::common::shapes::{self, Shape};
use crate::world::{Vertex, World};

/// How much a target length may grow in one pass, per metre a second. Cloth at rest is not
/// coarsened, since each collapse would stir it again.
const COARSENING: f64 = 0.3;

/// The range of target edge lengths.
#[derive(Clone, Copy)]
pub struct Refinement {
    pub shortest_edge: f64,
    pub longest_edge: f64,
}

impl Refinement {
    /// A sheet at the coarsest level.
    pub fn coarse_sheet(self, size: DVec2, place: impl Fn(DVec2) -> DVec3) -> Shape {
        let cells = (size / (0.9 * self.longest_edge)).ceil().as_uvec2();
        shapes::sheet(size, (cells + 1).into(), place)
    }

    pub fn adapt(self, world: &mut World, thickness: f64) -> Result<Counts, ccd::Error> {
        let sizing = Sizing::new(self.shortest_edge, self.longest_edge);
        let mut targets = sizing.target_lengths(&world.positions, &world.triangles)?;
        for (target, vertex) in targets.iter_mut().zip(&mut world.vertices) {
            let growth = 1.0 + COARSENING * vertex.velocity.length();
            *target = target.min(vertex.target_length * growth);
            vertex.target_length = *target;
        }
        let mut data = world.vertices.clone();
        (0..)
            .zip(&mut data)
            .for_each(|(index, vertex)| vertex.former_index = Some(index));
        let mut remesher = Remesher::new(&world.positions, &world.triangles, data)?;
        remesher.freeze(world.obstacle_vertices())?;
        // Not needed for safety, but a pair made much closer than the thickness gets a kick.
        remesher.set_clearance(thickness / 2.0)?;
        remesher.allow_close_splits(true);
        let counts = remesher.adapt(&targets)?;
        let mesh = remesher.finish();
        (world.positions, world.triangles) = (mesh.positions, mesh.triangles);
        world.vertices = mesh.data;
        Ok(counts)
    }
}

/// Masses follow from the rest areas, whose sum no operation changes.
impl VertexData for Vertex {
    fn split(a: &mut Self, b: &mut Self) -> Self {
        Self {
            velocity: a.velocity.midpoint(b.velocity),
            support: a.support.midpoint(b.support),
            rest: a.rest.midpoint(b.rest),
            target_length: a.target_length.midpoint(b.target_length),
            body: a.body,
            former_index: None,
        }
    }

    fn rest_position(&self) -> Option<[f64; 3]> {
        Some(self.rest.extend(0.0).into())
    }
}
