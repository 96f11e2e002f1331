//! Pairs of a mesh's primitives, and their impacts.

use core::fmt;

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
    /// For each of the face's vertices as they were given, how many of the others are smaller.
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
        let face = self.ranks.map(|rank| self.vertices[1 + usize::from(rank)]);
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
                .map(|vertex| widen(positions[vertex as usize]));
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

/// A pair that collides during a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Impact {
    pub(crate) pair: Pair,
    pub(crate) time: f64,
}

impl Impact {
    /// The primitives that collide.
    pub fn pair(&self) -> Pair {
        self.pair
    }

    /// The exact [time of impact](crate::toi), rounded down.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The closest points and the normal at the time of impact, for the step that it was found in.
    ///
    /// # Errors
    ///
    /// As for [`Pair::contact`].
    pub fn contact<T: Scalar, P: Point<T>>(
        &self,
        start: &[P],
        end: &[P],
    ) -> Result<Contact, Error> {
        self.pair.contact(start, end, self.time)
    }
}

/// A pair in a world of several bodies. Sites are ordered by their two bodies, the smaller first,
/// and then by their pairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    /// The body of the first primitive and that of the second. Of two edges or two vertices, the
    /// one in the smaller body is first.
    pub(crate) bodies: [u32; 2],
    pub(crate) pair: Pair,
}

impl Site {
    /// The body that one of the pair's four vertices belongs to.
    #[inline(always)]
    pub(crate) fn body_of(&self, point: usize) -> u32 {
        self.bodies[usize::from(point >= self.pair.kind.first_count())]
    }

    /// The vertices of the first primitive and those of the second.
    #[inline(always)]
    pub(crate) fn primitives(&self) -> [&[u32]; 2] {
        let kind = self.pair.kind;
        self.pair.vertices[..kind.point_count()]
            .split_at(kind.first_count())
            .into()
    }

    /// Orders as the sites do, in few comparisons.
    #[inline(always)]
    pub(crate) fn order(&self) -> (u64, u128, u64) {
        let [first, second] = self.bodies;
        // A vertex has at most 31 bits.
        let push = |key: u128, &vertex: &u32| key << 31 | u128::from(vertex);
        (
            Self::order_of_bodies(self.bodies),
            self.pair.vertices.iter().fold(self.pair.kind as u128, push),
            u64::from(first > second) << 32 | u64::from(self.pair.triangle),
        )
    }

    #[inline(always)]
    pub(super) fn order_of_bodies([first, second]: [u32; 2]) -> u64 {
        u64::from(first.min(second)) << 32 | u64::from(first.max(second))
    }
}

/// A site that collides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hit {
    pub(crate) site: Site,
    pub(crate) time: f64,
}

impl Hit {
    /// By time, and then by site. Times are not negative, so their bits order as they do.
    pub(crate) fn order(&self) -> (u64, (u64, u128, u64)) {
        (self.time.to_bits(), self.site.order())
    }

    pub(crate) fn impact(&self) -> Impact {
        Impact {
            pair: self.site.pair,
            time: self.time,
        }
    }
}
