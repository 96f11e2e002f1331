//! Safe steps that also keep tetrahedra from inverting.

use super::{Impact, Mesh, Options, Pair};
use crate::step::Blockers;
use crate::toi::Inversion;
use crate::traverse::Hit;
use crate::{Error, Point, Scalar};

/// The outcome of [`Mesh::safe_step_of_solid`] or [`Mesh::local_step_of_solid`].
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct SolidStep<P> {
    pub(super) positions: Vec<P>,
    pub(super) shares: Vec<f64>,
    first: Blockers,
    pub(super) in_contact: Vec<Pair>,
    flat: Vec<usize>,
}

impl<P> SolidStep<P> {
    /// The positions to move to. On the way nothing collides and no tetrahedron loses its volume, apart from what
    /// starts [in contact](Self::in_contact) or [flat](Self::flat).
    pub fn positions(&self) -> &[P] {
        &self.positions
    }

    /// The positions, without a copy.
    pub fn into_positions(self) -> Vec<P> {
        self.positions
    }

    /// The share of its own step that each vertex takes.
    pub fn shares(&self) -> &[f64] {
        &self.shares
    }

    /// The least of the shares. After a safe step that is every vertex's.
    pub fn time(&self) -> f64 {
        self.shares.iter().copied().fold(1.0, f64::min)
    }

    /// The first impact of the whole step.
    pub fn impact(&self) -> Option<Impact> {
        self.first.hit.as_ref().map(Hit::impact)
    }

    /// The first inversion of the whole step.
    pub fn inversion(&self) -> Option<Inversion> {
        self.first.inversion
    }

    /// Pairs that are in contact at the start, and so hold their vertices there. A safe step names only the first.
    pub fn in_contact(&self) -> &[Pair] {
        &self.in_contact
    }

    /// The same for tetrahedra that start with no volume.
    pub fn flat(&self) -> &[usize] {
        &self.flat
    }
}

impl Mesh {
    /// [`safe_step`](Self::safe_step), which also stops short of the first [inversion](crate::toi::tetrahedron) of
    /// some tetrahedra over the mesh's vertices.
    ///
    /// Make the mesh from the solid's surface, [without](Self::without_unused_vertices) its inner vertices.
    ///
    /// ```
    /// use ccd::mesh::{Mesh, Options};
    ///
    /// let [a, b, c] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    /// let mut mesh = Mesh::new(4, &[[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]])?;
    /// let (start, end) = ([a, b, c, [-1.0, -1.0, 1.0]], [a, b, c, [-1.0, -1.0, -1.0]]);
    /// let step = mesh.safe_step_of_solid(&start, &end, &[[0, 1, 2, 3]], Options::new())?;
    /// assert_eq!((step.time(), step.inversion().unwrap().time()), (0.4, 0.5));
    /// # Ok::<(), ccd::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of the [module](super#errors), and a tetrahedron with a vertex that is out of range or repeated.
    pub fn safe_step_of_solid<T: Scalar, P: Point<T> + From<[T; 3]>>(
        &mut self,
        start: &[P],
        end: &[P],
        tetrahedra: &[[u32; 4]],
        options: Options,
    ) -> Result<SolidStep<P>, Error> {
        Error::check_elements("tetrahedron", tetrahedra, self.vertex_count())?;
        self.shape_mut().load_step(start, end)?;
        let step = options.apply(0.0, |rules| {
            self.world
                .shorten::<T>(options.detection, rules, options.policy, tetrahedra)
        })?;
        Ok(SolidStep {
            positions: if step.time == 0.0 {
                start.to_vec()
            } else {
                self.ends()
            },
            shares: vec![step.time; start.len()],
            first: step.first,
            in_contact: step
                .at_start
                .hit
                .iter()
                .map(|hit| hit.pair.indices)
                .collect(),
            flat: step
                .at_start
                .inversion
                .iter()
                .map(Inversion::element)
                .collect(),
        })
    }

    /// [`local_step`](Self::local_step), which also shortens the vertices of tetrahedra that would invert.
    ///
    /// # Errors
    ///
    /// As for [`safe_step_of_solid`](Self::safe_step_of_solid).
    pub fn local_step_of_solid<T: Scalar, P: Point<T> + From<[T; 3]>>(
        &mut self,
        start: &[P],
        end: &[P],
        tetrahedra: &[[u32; 4]],
        options: Options,
    ) -> Result<SolidStep<P>, Error> {
        Error::check_elements("tetrahedron", tetrahedra, self.vertex_count())?;
        self.shape_mut().load_step(start, end)?;
        let mut step = options.apply(0.0, |rules| {
            self.world
                .shorten_locally::<T>(options.detection, rules, options.policy, tetrahedra)
        })?;
        Ok(SolidStep {
            positions: self.ends(),
            shares: step.shares.swap_remove(Self::BODY as usize),
            first: step.first,
            in_contact: step.in_contact.iter().map(|pair| pair.indices).collect(),
            flat: step.flat,
        })
    }
}
