//! One pair query, and the library's answers to it.

use ccd::{Error, Kind, toi};

pub type Points = [[f64; 3]; 4];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Query {
    pub kind: Kind,
    /// A pair with fewer than four points repeats its last.
    pub start: Points,
    pub end: Points,
    pub gap: f64,
}

impl Query {
    pub fn with_gap(self, gap: f64) -> Self {
        Self { gap, ..self }
    }

    pub fn coordinates(&self) -> impl Iterator<Item = f64> {
        self.start.into_iter().chain(self.end).flatten()
    }

    pub fn map_points(self, mut map: impl FnMut([f64; 3]) -> [f64; 3]) -> Self {
        let (start, end) = (self.start.map(&mut map), self.end.map(&mut map));
        Self { start, end, ..self }
    }

    pub fn map_coordinates(self, mut map: impl FnMut(f64) -> f64) -> Self {
        self.map_points(|point| point.map(&mut map))
    }

    /// Point `i` becomes the old point `order[i]`.
    pub fn reordered(self, order: [usize; 4]) -> Self {
        let (start, end) = (order.map(|i| self.start[i]), order.map(|i| self.end[i]));
        Self { start, end, ..self }
    }

    pub fn touch(&self) -> bool {
        match self.kind {
            Kind::EdgeEdge => ccd::edge_edge(self.start, self.end),
            _ => ccd::vertex_face(self.start, self.end),
        }
    }

    pub fn parity(&self) -> bool {
        match self.kind {
            Kind::EdgeEdge => ccd::segment_segment(self.start, self.end),
            _ => ccd::point_triangle(self.start, self.end),
        }
    }

    pub fn try_time(&self) -> Result<Option<f64>, Error> {
        let ([a, b, c, _], [d, e, f, _]) = (self.start, self.end);
        match self.kind {
            Kind::VertexFace => toi::vertex_face(self.start, self.end, self.gap),
            Kind::EdgeEdge => toi::edge_edge(self.start, self.end, self.gap),
            Kind::VertexEdge => toi::vertex_edge([a, b, c], [d, e, f], self.gap),
            Kind::VertexVertex => toi::vertex_vertex([a, b], [d, e], self.gap),
        }
    }

    pub fn time(&self) -> Option<f64> {
        self.try_time().unwrap()
    }
}
