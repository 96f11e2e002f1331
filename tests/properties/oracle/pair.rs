//! Time of impact and parity, straight from their definitions.
//!
//! Two primitives are within a gap when one pair of their features is: two vertices, a vertex and
//! the inside of an edge, or the two interiors. The first such time is 0 or a root of some feature
//! pair's `distance² − gap²`. A pair for which that is always zero can only come into range at its
//! rim, where a smaller pair has the root.

use super::polynomial::{Dyadic, Polynomial};
use crate::query::Query;
use ccd::Kind;
use num_bigint::{BigInt, Sign};

/// How the roots of the contact equation lie in its domain, the prism or the cube.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Roots {
    OnBoundary,
    Odd,
    Even,
}

/// The first time at which the distance is at most the query's gap, rounded down.
pub fn time_of_impact(query: &Query) -> Option<f64> {
    first_time(&Pair::new(query))
}

/// A rigid body's pivot, centres and quaternions.
#[derive(Clone, Copy, Debug)]
pub struct Turn {
    pub pivot: [f64; 3],
    pub centres: [[f64; 3]; 2],
    pub quaternions: [[f64; 4]; 2],
}

/// The same when the points of either primitive are local to a rigid body.
pub fn rigid_time_of_impact(query: &Query, turns: [Option<Turn>; 2]) -> Option<f64> {
    let of_turns = turns.iter().flatten().flat_map(|turn| {
        [
            &turn.pivot,
            turn.centres.as_flattened(),
            turn.quaternions.as_flattened(),
        ]
        .concat()
    });
    let shift = query
        .coordinates()
        .chain([query.gap])
        .chain(of_turns)
        .map(|x| Dyadic::new(x).shift)
        .max()
        .unwrap();
    let integer = |x: f64| Dyadic::new(x).scaled(shift);
    let line =
        |from: f64, to: f64| Polynomial::new(vec![integer(from), integer(to) - integer(from)]);
    let quaternions = turns.map(|turn| {
        let [q0, q1] = turn?.quaternions;
        let cosine: BigInt = (0..4).map(|i| integer(q0[i]) * integer(q1[i])).sum();
        let sign = if cosine.sign() == Sign::Minus {
            -1.0
        } else {
            1.0
        };
        Some((
            [0, 1, 2].map(|i| line(sign * q0[i], q1[i])),
            line(sign * q0[3], q1[3]),
        ))
    });
    let norms = quaternions.each_ref().map(|q| {
        q.as_ref()
            .map_or(Polynomial::new(vec![1.into()]), |(v, w)| {
                &dot(v, v) + &(w * w)
            })
    });
    // Each point, times both norms.
    let points = [0, 1, 2, 3].map(|i| {
        let side = usize::from(i > usize::from(query.kind == Kind::EdgeEdge));
        let x = [0, 1, 2].map(|k| line(query.start[i][k], query.end[i][k]));
        let Some((turn, (v, w))) = turns[side].zip(quaternions[side].as_ref()) else {
            return x.map(|x| &x * &norms[1 - side]);
        };
        let x = [0, 1, 2].map(|k| &x[k] - &line(turn.pivot[k], turn.pivot[k]));
        let inner = cross(v, &x);
        let outer = cross(v, &[0, 1, 2].map(|k| &inner[k] + &(w * &x[k])));
        [0, 1, 2].map(|k| {
            let unturned = &(&x[k] + &line(turn.centres[0][k], turn.centres[1][k])) * &norms[side];
            &(&unturned + &(&outer[k] + &outer[k])) * &norms[1 - side]
        })
    });
    let gap = &line(query.gap, query.gap) * &(&norms[0] * &norms[1]);
    first_time(&Pair {
        is_edge_edge: query.kind == Kind::EdgeEdge,
        points,
        squared_gap: &gap * &gap,
    })
}

/// The first time at which the query's four points are in one plane, rounded down.
pub fn first_flat_time(query: &Query) -> Option<f64> {
    let (_, volume) = Pair::new(query).interior();
    match volume.sign_at(&Dyadic::new(0.0)) {
        Sign::NoSign => Some(0.0),
        _ => volume
            .roots()
            .into_iter()
            .next()
            .map(|root| root.rounded_down()),
    }
}

fn first_time(pair: &Pair) -> Option<f64> {
    let features = pair.features();
    if features.iter().any(|f| f.is_close_at(&Dyadic::new(0.0))) {
        return Some(0.0);
    }
    let first_roots = features.iter().filter_map(|feature| {
        let mut roots = feature.excess.roots().into_iter();
        roots.find(|root| feature.applies(|p| root.sign_of(p)))
    });
    first_roots.map(|root| root.rounded_down()).reduce(f64::min)
}

/// Is the distance at time `t` at most the query's gap?
pub fn is_within_gap(query: &Query, t: f64) -> bool {
    let features = Pair::new(query).features();
    features.iter().any(|f| f.is_close_at(&Dyadic::new(t)))
}

/// Do the primitives ever touch? The gap is ignored.
pub fn touch(query: &Query) -> bool {
    let features = Pair::new(&query.with_gap(0.0)).features();
    features.iter().any(Feature::is_ever_close)
}

/// The root parity. The gap is ignored.
pub fn parity(query: &Query) -> bool {
    roots(query) != Roots::Even
}

pub fn roots(query: &Query) -> Roots {
    let pair = Pair::new(&query.with_gap(0.0));
    let (interior, volume) = pair.interior();
    let at_an_end = [0.0, 1.0].map(|t| interior.is_close_at(&Dyadic::new(t)));
    if at_an_end.contains(&true) || pair.rim().iter().any(Feature::is_ever_close) {
        return Roots::OnBoundary;
    }
    // Away from the boundary the primitives span a plane, so a root has the volume's multiplicity.
    let mut roots = volume.roots();
    roots.retain(|root| root.has_odd_multiplicity() && interior.applies(|p| root.sign_of(p)));
    [Roots::Even, Roots::Odd][roots.len() % 2]
}

/// Two points, a point and a line, a point and a plane, or two lines.
struct Feature {
    /// `(distance² − gap²) · scale`.
    excess: Polynomial,
    /// Zero when the line or plane is not defined, and positive otherwise.
    scale: Polynomial,
    /// None is negative while the closest points lie on the primitives.
    limits: Vec<Polynomial>,
}

impl Feature {
    fn applies(&self, sign_of: impl Fn(&Polynomial) -> Sign) -> bool {
        self.limits.iter().all(|p| sign_of(p) != Sign::Minus) && sign_of(&self.scale) == Sign::Plus
    }

    fn is_close_at(&self, t: &Dyadic) -> bool {
        self.excess.sign_at(t) != Sign::Plus && self.applies(|p| p.sign_at(t))
    }

    /// Leaves out times at which a smaller feature pair is the first to be close.
    fn is_ever_close(&self) -> bool {
        self.is_close_at(&Dyadic::new(0.0))
            || (self.excess.roots().iter()).any(|root| self.applies(|p| root.sign_of(p)))
    }
}

type Vector = [Polynomial; 3];

/// A query scaled to integers, with each point a function of time.
struct Pair {
    is_edge_edge: bool,
    points: [Vector; 4],
    squared_gap: Polynomial,
}

impl Pair {
    /// A vertex-edge or vertex-vertex pair is a vertex and a collapsed face.
    fn new(query: &Query) -> Self {
        let numbers = query.coordinates().chain([query.gap]);
        let shift = numbers.map(|x| Dyadic::new(x).shift).max().unwrap();
        let integer = |x: f64| Dyadic::new(x).scaled(shift);
        let path = |i: usize, axis: usize| {
            let (from, to) = (integer(query.start[i][axis]), integer(query.end[i][axis]));
            Polynomial::new(vec![from.clone(), to - from])
        };
        Self {
            is_edge_edge: query.kind == Kind::EdgeEdge,
            points: [0, 1, 2, 3].map(|i| [0, 1, 2].map(|axis| path(i, axis))),
            squared_gap: Polynomial::new(vec![integer(query.gap).pow(2)]),
        }
    }

    fn features(&self) -> Vec<Feature> {
        let mut features = self.rim();
        features.push(self.interior().0);
        features
    }

    fn rim(&self) -> Vec<Feature> {
        let (corners, sides): (&[[usize; 2]], &[[usize; 3]]) = if self.is_edge_edge {
            let sides = &[[0, 2, 3], [1, 2, 3], [2, 0, 1], [3, 0, 1]];
            (&[[0, 2], [0, 3], [1, 2], [1, 3]], sides)
        } else {
            let sides = &[[0, 1, 2], [0, 2, 3], [0, 3, 1]];
            (&[[0, 1], [0, 2], [0, 3]], sides)
        };
        let corners = corners.iter().map(|&[a, b]| self.point_point(a, b));
        let sides = sides.iter().map(|&[p, a, b]| self.point_line(p, a, b));
        corners.chain(sides).collect()
    }

    fn point_point(&self, a: usize, b: usize) -> Feature {
        let offset = self.between(a, b);
        Feature {
            excess: &dot(&offset, &offset) - &self.squared_gap,
            scale: Polynomial::new(vec![1.into()]),
            limits: Vec::new(),
        }
    }

    fn point_line(&self, point: usize, a: usize, b: usize) -> Feature {
        let (offset, edge) = (self.between(a, point), self.between(a, b));
        let (area, scale) = (cross(&offset, &edge), dot(&edge, &edge));
        let along = dot(&offset, &edge);
        Feature {
            excess: &dot(&area, &area) - &(&self.squared_gap * &scale),
            limits: vec![&scale - &along, along],
            scale,
        }
    }

    /// The two interiors, and the volume that the four points span.
    fn interior(&self) -> (Feature, Polynomial) {
        // The closest points solve `offset = α·first + β·second + γ·normal`.
        let [offset, first, second] = match self.is_edge_edge {
            true => [(0, 2), (0, 1), (3, 2)],
            false => [(1, 0), (1, 2), (1, 3)],
        }
        .map(|(from, to)| self.between(from, to));
        let normal = cross(&first, &second);
        let (scale, volume) = (dot(&normal, &normal), dot(&offset, &normal));
        let alpha = dot(&cross(&offset, &second), &normal);
        let beta = dot(&cross(&first, &offset), &normal);
        let mut limits = match self.is_edge_edge {
            true => vec![&scale - &alpha, &scale - &beta],
            false => vec![&scale - &(&alpha + &beta)],
        };
        limits.extend([alpha, beta]);
        let excess = &(&volume * &volume) - &(&self.squared_gap * &scale);
        let feature = Feature {
            excess,
            scale,
            limits,
        };
        (feature, volume)
    }

    fn between(&self, from: usize, to: usize) -> Vector {
        [0, 1, 2].map(|axis| &self.points[to][axis] - &self.points[from][axis])
    }
}

fn dot(a: &Vector, b: &Vector) -> Polynomial {
    &(&(&a[0] * &b[0]) + &(&a[1] * &b[1])) + &(&a[2] * &b[2])
}

fn cross(a: &Vector, b: &Vector) -> Vector {
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| &(&a[i] * &b[j]) - &(&a[j] * &b[i]))
}
