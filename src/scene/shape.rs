//! A body's geometry, and the shape that is built from it once and then shared.

use std::sync::{Arc, OnceLock};

use crate::array::Each;
use crate::body::{Shape, Topology, check_radius};
use crate::point::{Xyz, widen};
use crate::predicates::{Sign, orient3d};
use crate::{Error, Scalar};

#[derive(Clone)]
pub(super) struct ShapeSource<T> {
    pub(super) positions: Arc<Vec<[T; 3]>>,
    pub(super) triangles: Vec<[u32; 3]>,
    pub(super) edges: Vec<[u32; 2]>,
    pub(super) tetrahedra: Vec<[u32; 4]>,
    /// The positions in which the tetrahedra tell inside from outside, if not the present ones.
    pub(super) rest: Option<Arc<[Xyz]>>,
    pub(super) radii: Option<Vec<f64>>,
    /// These two are emptied by any change to the other fields.
    pub(super) shape: OnceLock<Result<Arc<Shape>, Error>>,
    pub(super) closedness: OnceLock<Result<(), Error>>,
}

impl<T: Scalar> ShapeSource<T> {
    pub(super) fn shape(&self) -> Result<Arc<Shape>, Error> {
        // Building uses threads, so it must not happen inside the lock, where others could wait.
        let built = self
            .shape
            .get()
            .cloned()
            .unwrap_or_else(|| self.build().map(Arc::new));
        self.shape.get_or_init(|| built).clone()
    }

    pub(super) fn check_closed(&self, shape: &Shape) -> Result<(), Error> {
        self.closedness
            .get_or_init(|| self.find_opening(shape))
            .clone()
    }

    /// Each edge must be walked as often one way as the other. Vertices in one place count as one,
    /// since meshes for drawing are split along their seams.
    fn find_opening(&self, shape: &Shape) -> Result<(), Error> {
        let place =
            |vertex: u32| widen(self.positions[vertex as usize]).each(|x| (x + 0.0).to_bits());
        let sides = shape
            .topology
            .triangles
            .iter()
            .flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let mut sides = Vec::from_iter(sides.map(|edge| {
            let [from, to] = edge.each(place);
            ([from.min(to), from.max(to)], from.cmp(&to) as i64, edge)
        }));
        sides.sort_unstable();
        for uses in sides.chunk_by(|first, second| first.0 == second.0) {
            let edge = uses[0].2;
            match uses.iter().map(|&(_, way, _)| way).sum::<i64>() {
                0 => {}
                sum if sum % 2 == 0 => return Err(Error::MixedWinding { edge }),
                _ => return Err(Error::OpenSurface { edge }),
            }
        }
        Ok(())
    }

    fn build(&self) -> Result<Shape, Error> {
        let count = self.positions.len();
        Error::check_elements("tetrahedron", &self.tetrahedra, count)?;
        let triangles = [&self.triangles[..], &self.surface()?].concat();
        let mut shape = Shape::new(Topology::new(count, &triangles, &self.edges)?);
        if !self.tetrahedra.is_empty() {
            let mut is_in_solid = vec![false; count];
            self.tetrahedra
                .as_flattened()
                .iter()
                .for_each(|&vertex| is_in_solid[vertex as usize] = true);
            shape.drop_particles(|vertex| is_in_solid[vertex as usize]);
        }
        if let Some(radii) = &self.radii {
            Error::check_count("radii", radii.len(), count)?;
            radii.iter().copied().try_for_each(check_radius)?;
            shape.radii.clone_from(radii);
        }
        shape.load_frame(&self.positions)?;
        shape.fit(&[], false);
        Ok(shape)
    }

    /// The faces that only one tetrahedron has, wound anticlockwise as seen from outside.
    fn surface(&self) -> Result<Vec<[u32; 3]>, Error> {
        let mut faces = Vec::with_capacity(4 * self.tetrahedra.len());
        for &(mut vertices) in &self.tetrahedra {
            vertices.sort_unstable();
            let [a, b, c, d] = vertices;
            faces.extend([
                ([a, b, c], d),
                ([a, b, d], c),
                ([a, c, d], b),
                ([b, c, d], a),
            ]);
        }
        faces.sort_unstable();
        let mut surface = Vec::new();
        for uses in faces.chunk_by(|first, second| first.0 == second.0) {
            if let &[([a, b, c], inner)] = uses {
                let [p, q, r, s] = [a, b, c, inner].each(|vertex| match &self.rest {
                    Some(rest) => rest[vertex as usize],
                    None => widen(self.positions[vertex as usize]),
                });
                let faces_inward = orient3d(p, q, r, s)? == Sign::Positive;
                surface.push(if faces_inward { [a, c, b] } else { [a, b, c] });
            }
        }
        Ok(surface)
    }
}
