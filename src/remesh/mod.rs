//! Edge splits, flips and collapses that never tangle a mesh.
//!
//! Each operation is a *pseudo-motion*: one vertex slides along a straight line and drags its
//! triangles with it. It is accepted only if exact tests show that those triangles sweep over no
//! vertex or edge, and that the new ones intersect nothing. So a mesh without intersections stays
//! so, and nothing changes sides. The tests use the positions as the caller's type holds them:
//! a rounded midpoint can poke through a close neighbour, and that split is refused.
//!
//! Boundaries and manifoldness are kept. Only a split makes a new position; a collapse moves one
//! end of an edge onto the other. An operation examines only the triangles around it, which it
//! finds by one descent of a box tree.
//!
//! ```
//! use ccd::remesh::{Remesher, Sizing};
//!
//! let positions = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
//! let triangles = [[0, 1, 2], [0, 2, 3]];
//! let targets = Sizing::new(0.1, 0.5).target_lengths(&positions, &triangles)?;
//!
//! let mut remesher = Remesher::new(&positions, &triangles, vec![(); 4])?;
//! let counts = remesher.adapt(&targets)?;
//! assert_eq!(counts.splits.accepted, 5);
//! assert_eq!(remesher.finish().triangles.len(), 8);
//! # Ok::<(), ccd::Error>(())
//! ```

mod adapt;
mod bounds;
mod box_tree;
mod data;
mod edit;
mod outcome;
mod safety;
mod shape;
mod sizing;
mod surface;

pub use data::{Change, Corner, Operation, VertexData};
pub use outcome::{Counts, Refusal, Remeshed, Tally};
pub use sizing::Sizing;

use crate::array::Each;
use crate::point::{Xyz, narrow, widen};
use crate::{Error, Point, Scalar};
use box_tree::BoxTree;
use edit::Edit;
use shape::Limits;
use surface::Surface;

/// A triangle mesh that is being changed, with points of type `P` and a `D` at each vertex.
///
/// Vertices keep their indices until [`finish`](Self::finish), and new ones are numbered on from
/// the last. A vertex that no triangle or loose edge uses is a particle: it is kept, and tested
/// against.
#[derive(Clone, Debug)]
pub struct Remesher<P, D = ()> {
    surface: Surface,
    tree: BoxTree,
    data: Vec<D>,
    input_vertex_count: usize,
    clearance: safety::Clearance,
    limits: Limits,
    narrow: fn(Xyz) -> P,
    widen: fn(P) -> Xyz,
}

impl<P, D: VertexData> Remesher<P, D> {
    /// Takes a mesh, obstacles included, and one `D` per vertex.
    ///
    /// The mesh should be free of intersections. That is not checked here; operations that would
    /// leave a new triangle in an existing intersection are refused.
    ///
    /// # Errors
    ///
    /// A position or a rest position is not finite, a triangle repeats a vertex or names one that
    /// does not exist, or `data` has the wrong length.
    pub fn new<T: Scalar>(
        positions: &[P],
        triangles: &[[u32; 3]],
        data: Vec<D>,
    ) -> Result<Self, Error>
    where
        P: Point<T> + From<[T; 3]>,
    {
        Self::with_edges(positions, triangles, &[], data)
    }

    /// Like [`new`](Self::new), for a mesh that also has loose edges, such as rods.
    ///
    /// Loose edges are tested against, but never changed. One may be attached to the surface: then
    /// no collapse removes its ends, and if it is also a triangle's side, that side stays whole.
    ///
    /// # Errors
    ///
    /// Those of `new`, or an edge repeats a vertex or names one that does not exist.
    ///
    /// ```
    /// use ccd::remesh::{Refusal, Remesher};
    ///
    /// // A rod passes above the old diagonal of a saddle, and below the new one.
    /// let saddle = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.1], [1.0, 1.0, 0.0], [0.0, 1.0, 0.1]];
    /// let positions = [&saddle[..], &[[-1.0, -1.0, 0.05], [2.0, 2.0, 0.05]]].concat();
    /// let triangles = [[0, 1, 2], [0, 2, 3]];
    /// let mut remesher = Remesher::with_edges(&positions, &triangles, &[[4, 5]], vec![(); 6])?;
    /// assert_eq!(remesher.flip([0, 2]), Err(Refusal::Collision));
    /// assert_eq!(remesher.finish().loose_edges, [[4, 5]]);
    /// # Ok::<(), ccd::Error>(())
    /// ```
    pub fn with_edges<T: Scalar>(
        positions: &[P],
        triangles: &[[u32; 3]],
        loose_edges: &[[u32; 2]],
        data: Vec<D>,
    ) -> Result<Self, Error>
    where
        P: Point<T> + From<[T; 3]>,
    {
        let widened = positions.iter().map(|&p| widen(p)).collect();
        let surface = Surface::new(widened, triangles, loose_edges)?;
        Error::check_count("data", data.len(), positions.len())?;
        let is_finite = |d: &D| d.rest_position().into_iter().flatten().all(f64::is_finite);
        if let Some(vertex) = data.iter().position(|d| !is_finite(d)) {
            return Err(Error::NonFiniteRestPosition { vertex });
        }
        Ok(Self {
            tree: BoxTree::new(surface.faces().map(|(id, face)| (id, surface.bounds(face)))),
            surface,
            data,
            input_vertex_count: positions.len(),
            clearance: safety::Clearance::default(),
            limits: Limits::default(),
            narrow: narrow::<T, P>,
            widen: widen::<T>,
        })
    }

    /// Marks vertices that must stay, such as pins and obstacles. A triangle whose three vertices
    /// are all frozen is tested against, but never changed.
    ///
    /// # Errors
    ///
    /// A vertex does not exist. Then none is frozen.
    pub fn freeze(&mut self, vertices: impl IntoIterator<Item = u32>) -> Result<(), Error> {
        let vertices: Vec<[u32; 1]> = vertices.into_iter().map(|vertex| [vertex]).collect();
        Error::check_indices("frozen vertex", &vertices, self.data.len())?;
        for [vertex] in vertices {
            self.surface.freeze(vertex);
        }
        Ok(())
    }

    /// Refuses operations that make a vertex-face or edge-edge pair, with no shared vertex, at this
    /// distance or less. The test is exact. The default is 0.
    ///
    /// Where layers are already that close nothing can change, unless you
    /// [allow close splits](Self::allow_close_splits).
    ///
    /// # Errors
    ///
    /// The clearance is negative or not finite.
    pub fn set_clearance(&mut self, clearance: f64) -> Result<(), Error> {
        Error::check_length("clearance", clearance)?;
        self.clearance.distance = clearance;
        Ok(())
    }

    /// Lets layers be refined where they are already within the [clearance](Self::set_clearance).
    ///
    /// A split moves the surface only by the rounding of its midpoint. So it is then held to the
    /// clearance only from the triangles that it is joined to. It still may not collide.
    pub fn allow_close_splits(&mut self, allow: bool) {
        self.clearance.allows_close_splits = allow;
    }

    /// Refuses operations that turn a triangle's normal by more than this angle, which keeps
    /// creases and folds. The default is 0.5 radians.
    ///
    /// # Errors
    ///
    /// The angle is not between 0 and π.
    pub fn set_max_turn(&mut self, radians: f64) -> Result<(), Error> {
        let valid = (0.0..=core::f64::consts::PI).contains(&radians);
        Error::check_parameter(valid, "max turn", radians, "between 0 and pi")?;
        self.limits.max_turn = radians;
        Ok(())
    }

    /// Refuses operations that make a triangle of lower quality than this, unless it replaces one
    /// as poor. Quality is `4√3 · area / Σ side²`: 1 for an equilateral triangle and 0 for a
    /// collapsed one. The default is 0.4.
    ///
    /// # Errors
    ///
    /// The quality is not between 0 and 1.
    pub fn set_min_quality(&mut self, quality: f64) -> Result<(), Error> {
        let valid = (0.0..=1.0).contains(&quality);
        Error::check_parameter(valid, "min quality", quality, "between 0 and 1")?;
        self.limits.min_quality = quality;
        Ok(())
    }

    /// The sides of the current triangles, each once with its smaller vertex first.
    pub fn edges(&self) -> Vec<[u32; 2]> {
        self.surface.edges()
    }

    /// The loose edges, as they were given.
    pub fn loose_edges(&self) -> &[[u32; 2]] {
        self.surface.loose_edges()
    }

    /// Puts a new vertex at the edge's midpoint, rounded to `P`, and returns its index.
    ///
    /// # Errors
    ///
    /// The reason why the mesh was left as it was.
    ///
    /// ```
    /// let positions = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [1.0, 1.0, 0.0]];
    /// let mut remesher = ccd::remesh::Remesher::new(&positions, &[[0, 1, 2]], vec![(); 3])?;
    /// assert_eq!(remesher.split([0, 1]), Ok(3));
    /// assert_eq!(remesher.finish().positions[3], [1.0, 0.0, 0.0]);
    /// # Ok::<(), ccd::Error>(())
    /// ```
    pub fn split(&mut self, edge: [u32; 2]) -> Result<u32, Refusal> {
        let edit = Edit::split(&self.surface, edge)?;
        let [a, b] = edge.each(|vertex| self.surface.position(vertex));
        let midpoint = [0, 1, 2].each(|axis| a[axis].midpoint(b[axis]));
        let [mut first, mut second] = edge.each(|vertex| self.data[vertex as usize].clone());
        let middle = D::split(&mut first, &mut second);

        let rounded = (self.widen)((self.narrow)(midpoint));
        self.surface.push_vertex(rounded);
        self.data.push(middle);
        let outcome = self.attempt(&edit, vec![(edge[0], first), (edge[1], second)]);
        if outcome.is_err() {
            self.surface.pop_vertex();
            self.data.pop();
        }
        outcome.map(|()| edit.to)
    }

    /// Replaces the edge by the other diagonal of its two triangles.
    ///
    /// # Errors
    ///
    /// The reason why the mesh was left as it was.
    ///
    /// ```
    /// use ccd::remesh::{Refusal, Remesher};
    ///
    /// let square = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.1], [1.0, 1.0, 0.0], [0.0, 1.0, 0.1]];
    /// let triangles = [[0, 1, 2], [0, 2, 3]];
    /// assert_eq!(Remesher::new(&square, &triangles, vec![(); 4])?.flip([0, 2]), Ok(()));
    ///
    /// // A particle above the old diagonal would be below the new one.
    /// let with_particle = [&square[..], &[[0.5, 0.5, 0.05]]].concat();
    /// let mut remesher = Remesher::new(&with_particle, &triangles, vec![(); 5])?;
    /// assert_eq!(remesher.flip([0, 2]), Err(Refusal::Collision));
    /// # Ok::<(), ccd::Error>(())
    /// ```
    pub fn flip(&mut self, edge: [u32; 2]) -> Result<(), Refusal> {
        let edit = Edit::flip(&self.surface, edge)?;
        self.attempt(&edit, Vec::new())
    }

    /// Moves `removed` along an edge onto `kept`. A boundary vertex can only move along the
    /// boundary, and only where that is straight to 1e-9 radians.
    ///
    /// # Errors
    ///
    /// The reason why the mesh was left as it was.
    ///
    /// ```
    /// use ccd::remesh::{Refusal, Remesher};
    ///
    /// let positions = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [2.0, 0.0, 0.0], [1.0, 1.0, 0.0]];
    /// let mut remesher = Remesher::new(&positions, &[[0, 1, 3], [1, 2, 3]], vec![(); 4])?;
    /// assert_eq!(remesher.collapse(3, 0), Err(Refusal::Boundary));
    /// assert_eq!(remesher.collapse(1, 0), Ok(()));
    /// # Ok::<(), ccd::Error>(())
    /// ```
    pub fn collapse(&mut self, removed: u32, kept: u32) -> Result<(), Refusal> {
        let (edit, boundary) = Edit::collapse(&self.surface, removed, kept)?;
        if boundary.is_some_and(|path| !shape::is_straight(path.each(|v| self.at_rest(v)))) {
            return Err(Refusal::Boundary);
        }
        let mut merged = self.data[kept as usize].clone();
        merged.absorb(&self.data[removed as usize]);
        self.attempt(&edit, vec![(kept, merged)])?;
        self.surface.remove_vertex(removed);
        Ok(())
    }

    /// Returns the mesh without its removed vertices. The others keep their order, and the new
    /// ones follow. So do the triangles.
    pub fn finish(self) -> Remeshed<P, D> {
        let mut mesh = Remeshed {
            positions: Vec::new(),
            triangles: Vec::new(),
            loose_edges: Vec::new(),
            data: Vec::new(),
            sources: Vec::new(),
        };
        let mut renumbered = Vec::with_capacity(self.data.len());
        for (vertex, data) in (0..).zip(self.data) {
            renumbered.push(mesh.positions.len() as u32);
            if !self.surface.is_removed(vertex) {
                let is_old = (vertex as usize) < self.input_vertex_count;
                (mesh.positions).push((self.narrow)(self.surface.position(vertex)));
                mesh.data.push(data);
                mesh.sources.push(is_old.then_some(vertex));
            }
        }
        let triangles = self.surface.triangles();
        (mesh.triangles).extend(triangles.map(|face| face.each(|v| renumbered[v as usize])));
        let loose_edges = self.surface.loose_edges().iter();
        (mesh.loose_edges).extend(loose_edges.map(|edge| edge.each(|v| renumbered[v as usize])));
        mesh
    }

    /// Applies the edit and the new data if every test passes, the cheap tests first.
    fn attempt(&mut self, edit: &Edit, new_data: Vec<(u32, D)>) -> Result<(), Refusal> {
        let corner_before = |vertex: u32| Corner {
            position: self.surface.position(vertex),
            data: &self.data[vertex as usize],
        };
        let corner_after = |vertex: u32| {
            let mut corner = corner_before(vertex);
            if let Some((_, data)) = new_data.iter().find(|(v, _)| *v == vertex) {
                corner.data = data;
            }
            corner
        };
        let removed = edit.removed.iter().map(|&id| self.surface.face(id));
        let change = Change {
            operation: edit.operation,
            before: removed.map(|face| face.each(corner_before)).collect(),
            after: (edit.added.iter().map(|face| face.each(corner_after))).collect(),
        };
        if !self.limits.allow(&change) {
            return Err(Refusal::Shape);
        }
        if !D::allows(&change) {
            return Err(Refusal::Vetoed);
        }
        safety::check(&self.surface, &self.tree, edit, self.clearance)?;

        for &face in &edit.added {
            let id = self.surface.add_face(face);
            (self.tree).insert_beside(edit.removed[0], id, self.surface.bounds(face));
        }
        for &id in &edit.removed {
            self.surface.remove_face(id);
            self.tree.remove(id);
        }
        for (vertex, data) in new_data {
            self.data[vertex as usize] = data;
        }
        Ok(())
    }

    /// Where a vertex is in the space in which lengths and quality are measured.
    fn at_rest(&self, vertex: u32) -> Xyz {
        let rest = self.data[vertex as usize].rest_position();
        rest.unwrap_or_else(|| self.surface.position(vertex))
    }
}
