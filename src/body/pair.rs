//! Pairs of primitives, within one mesh and between bodies.

use core::fmt;

use super::cell::Element;
use crate::array::Each;
use crate::contact::{self, Contact};
use crate::point::{check_finite, widen};
use crate::{Error, Frame, Kind, Point, Scalar};

/// Two primitives of a mesh. Pairs are ordered by kind and then by vertices.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pair {
    pub(crate) kind: Kind,
    pub(crate) vertices: [u32; 4],
    /// 0 unless the pair has a face.
    pub(crate) triangle: u32,
    /// The face's winding: for each of its vertices in the order given, its place in ascending
    /// order.
    pub(crate) ranks: [u8; 3],
}

impl Pair {
    /// Which primitives these are.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The vertices in the order of the [`Kind`], the last repeated when there are fewer than four.
    /// Those of a face or an edge ascend, and of two edges or two vertices the smaller is first.
    pub fn vertices(&self) -> [u32; 4] {
        self.vertices
    }

    /// The index in [`Mesh::triangles`](crate::mesh::Mesh::triangles) of a vertex-face pair's face.
    pub fn triangle(&self) -> Option<u32> {
        (self.kind == Kind::VertexFace).then_some(self.triangle)
    }

    /// A vertex-face pair's face as it was given, so with its winding.
    ///
    /// ```
    /// let positions = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0], [1.0, 1.0, 0.0]];
    /// let mut mesh = ccd::mesh::Mesh::new(4, &[[1, 0, 2]])?;
    /// let pair = mesh.close_pairs(&positions, 0.0, Default::default())?[0];
    /// assert_eq!((pair.vertices(), pair.face()), ([3, 0, 1, 2], Some([1, 0, 2])));
    /// # Ok::<(), ccd::Error>(())
    /// ```
    pub fn face(&self) -> Option<[u32; 3]> {
        let face = self.ranks.each(|rank| self.vertices[1 + usize::from(rank)]);
        (self.kind == Kind::VertexFace).then_some(face)
    }

    /// The closest points and the normal at time `t` of a step, in floating point.
    ///
    /// # Errors
    ///
    /// The positions lack one of the pair's vertices or it is not finite, or `t` is not in `[0, 1]`.
    pub fn contact<T: Scalar, P: Point<T>>(
        &self,
        start: &[P],
        end: &[P],
        t: f64,
    ) -> Result<Contact, Error> {
        Error::check_count("end", end.len(), start.len())?;
        Error::check_indices("pair", &[self.vertices], start.len())?;
        Error::check_parameter((0.0..=1.0).contains(&t), "t", t, "between 0 and 1")?;
        let gather = |positions: &[P], frame| {
            let points = self
                .vertices
                .each(|vertex| widen(positions[vertex as usize]));
            match (0..4).find(|&i| check_finite(&points[i..=i], None).is_err()) {
                Some(i) => Err(Error::NonFinitePoint {
                    point: self.vertices[i] as usize,
                    frame: Some(frame),
                }),
                None => Ok(points),
            }
        };
        Ok(contact::of_finite(
            self.kind,
            &gather(start, Frame::Start)?,
            &gather(end, Frame::End)?,
            t,
        ))
    }
}

impl fmt::Debug for Pair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pair")
            .field("kind", &self.kind)
            .field("vertices", &self.vertices)
            .field("triangle", &self.triangle)
            .finish()
    }
}

impl fmt::Display for Pair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [a, b, c, d] = self.vertices;
        match self.kind {
            Kind::VertexFace => write!(f, "vertex {a} and face ({b}, {c}, {d})"),
            Kind::EdgeEdge => write!(f, "edge ({a}, {b}) and edge ({c}, {d})"),
            Kind::VertexEdge => write!(f, "vertex {a} and edge ({b}, {c})"),
            Kind::VertexVertex => write!(f, "vertex {a} and vertex {b}"),
        }
    }
}

/// Two primitives of a world, in one body or in two. Pairs are ordered by their two bodies, the
/// smaller first, and then by their indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PrimitivePair {
    /// The body of the first primitive and that of the second. Of two edges or two vertices, the
    /// one in the smaller body is first.
    pub(crate) bodies: [u32; 2],
    /// The vertices and the triangle, each by its index in its own body.
    pub(crate) indices: Pair,
}

impl PrimitivePair {
    /// A face's winding is not yet known: see [`Bodies::wind`](super::Bodies::wind).
    #[inline(always)]
    pub(crate) fn new(bodies: [u32; 2], kind: Kind, vertices: [u32; 4], triangle: u32) -> Self {
        let indices = Pair {
            kind,
            vertices,
            triangle,
            ranks: [0; 3],
        };
        Self { bodies, indices }
    }

    /// A vertex of the first body against the second body, which is a half-space.
    pub(crate) fn of_half_space(bodies: [u32; 2], vertex: u32) -> Self {
        Self::new(bodies, Kind::VertexVertex, [vertex, 0, 0, 0], 0)
    }

    /// Two edges, each with its smaller vertex first, in either order.
    #[inline(always)]
    pub(crate) fn of_edges([first, second]: [u32; 2], [a, b, c, d]: [u32; 4]) -> Self {
        let is_in_order = (first, a) < (second, c);
        let (bodies, vertices) = if is_in_order {
            ([first, second], [a, b, c, d])
        } else {
            ([second, first], [c, d, a, b])
        };
        Self::new(bodies, Kind::EdgeEdge, vertices, 0)
    }

    /// The body that one of the pair's four vertices belongs to.
    #[inline(always)]
    pub(crate) fn body_of(&self, point: usize) -> u32 {
        self.bodies[usize::from(point >= self.indices.kind.first_count())]
    }

    /// The vertices of the first primitive and those of the second.
    #[inline(always)]
    pub(crate) fn primitives(&self) -> [&[u32]; 2] {
        let kind = self.indices.kind;
        self.indices.vertices[..kind.point_count()]
            .split_at(kind.first_count())
            .into()
    }

    /// The two primitives, as elements of their bodies.
    pub(crate) fn elements(&self) -> [Element; 2] {
        self.primitives().each(|vertices| match *vertices {
            [vertex] => Element::Vertex(vertex),
            [a, b] => Element::Edge([a, b]),
            _ => Element::Triangle(self.indices.triangle),
        })
    }

    /// Sorts pairs in their order.
    pub(crate) fn sort(pairs: &mut [Self]) {
        crate::threads::sort_by_key(pairs, Self::order);
    }

    /// A key that sorts pairs in their order, with few comparisons.
    #[inline(always)]
    pub(crate) fn order(&self) -> (u64, u64, u64, u64) {
        let [first, second] = self.bodies;
        let [a, b, c, d] = self.indices.vertices.each(u64::from);
        (
            Self::order_of_bodies(self.bodies),
            // A kind has two bits, and a vertex at most 31.
            (self.indices.kind as u64) << 62 | a << 31 | b,
            c << 32 | d,
            u64::from(first > second) << 32 | u64::from(self.indices.triangle),
        )
    }

    #[inline(always)]
    pub(crate) fn order_of_bodies([first, second]: [u32; 2]) -> u64 {
        u64::from(first.min(second)) << 32 | u64::from(first.max(second))
    }
}
