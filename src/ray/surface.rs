//! A point and a closed surface.

use alloc::vec::Vec;

use crate::array::Each;
use crate::point::{Xyz, check_finite, widen};
use crate::predicates::{Cast, Question};
use crate::ray_triangle::Crossing;
use crate::{Error, Point, Scalar};

/// Where a point is, relative to a closed surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// A ray from it crosses the surface an odd number of times.
    Inside,
    /// It is on a face.
    On,
    /// A ray from it crosses the surface an even number of times.
    Outside,
}

/// A closed surface of triangles and quads. A quad is the bilinear patch of its corners, so it need
/// not be planar. Faces may have any orientation and may cross each other.
///
/// ```
/// use ccd::ray::{ClosedSurface, Location};
///
/// let pyramid = ClosedSurface::new(
///     &[[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 2.0, 0.0], [0.0, 2.0, 0.0], [1.0, 1.0, 1.0]],
///     &[[0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]],
///     &[[0, 1, 2, 3]],
/// )?;
/// assert_eq!(pyramid.locate([1.0, 1.0, 0.5])?, Location::Inside);
/// assert_eq!(pyramid.locate([1.0, 1.0, 0.0])?, Location::On);
/// # Ok::<(), ccd::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ClosedSurface {
    triangles: Vec<[Xyz; 3]>,
    quads: Vec<[Xyz; 4]>,
}

impl ClosedSurface {
    /// Copies a surface. A quad's vertices go round its rim.
    ///
    /// # Errors
    ///
    /// A position that is not finite, a face with a vertex that is out of range or repeated, or an
    /// edge that an odd number of faces use.
    pub fn new<T: Scalar, P: Point<T>>(
        positions: &[P],
        triangles: &[[u32; 3]],
        quads: &[[u32; 4]],
    ) -> Result<Self, Error> {
        let positions: Vec<Xyz> = positions.iter().copied().map(widen).collect();
        check_finite(&positions, None)?;
        Error::check_elements("triangle", triangles, positions.len())?;
        Error::check_elements("quad", quads, positions.len())?;

        let mut edges: Vec<[u32; 2]> = triangles
            .iter()
            .flat_map(rim)
            .chain(quads.iter().flat_map(rim))
            .collect();
        edges.sort_unstable();
        if let Some(uses) = edges
            .chunk_by(PartialEq::eq)
            .find(|uses| uses.len() % 2 == 1)
        {
            return Err(Error::OpenSurface { edge: uses[0] });
        }
        let position = |vertex: u32| positions[vertex as usize];
        Ok(Self {
            triangles: triangles.iter().map(|face| face.each(position)).collect(),
            quads: quads.iter().map(|face| face.each(position)).collect(),
        })
    }

    /// Where a point is, exactly, in time proportional to the number of faces.
    ///
    /// # Errors
    ///
    /// The point is not finite.
    pub fn locate<T: Scalar>(&self, point: impl Point<T>) -> Result<Location, Error> {
        let point = widen(point);
        check_finite(&[point], None)?;
        let (origin, direction) = (point, None);
        let triangles = self.triangles.iter().map(|corners| {
            Cast {
                origin,
                direction,
                corners,
            }
            .decide()
        });
        let quads = self.quads.iter().map(|corners| {
            Cast {
                origin,
                direction,
                corners,
            }
            .decide()
        });
        let crossings = triangles.chain(quads);
        Ok(match crossings.fold(Crossing::Even, Crossing::and) {
            Crossing::Even => Location::Outside,
            Crossing::Odd => Location::Inside,
            Crossing::On => Location::On,
        })
    }
}

fn rim<const N: usize>(face: &[u32; N]) -> [[u32; 2]; N] {
    core::array::from_fn(|i| {
        let (a, b) = (face[i], face[(i + 1) % N]);
        [a.min(b), a.max(b)]
    })
}
