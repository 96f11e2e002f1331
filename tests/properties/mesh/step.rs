//! Meshes in motion, and their impacts by brute force.

use crate::generate::{grid_point, pick, rotation};
use crate::query::Query;
use crate::runner::Random;
use ccd::Kind;
use ccd::mesh::{Element, Impact, Mesh};
use glam::DVec3;
use rand::{Rng, seq::SliceRandom};
use std::collections::BTreeSet;

/// A pair and its time.
pub type Hit = (Kind, [u32; 4], f64);

pub fn hit(impact: &Impact) -> Hit {
    (
        impact.pair().kind(),
        impact.pair().vertices(),
        impact.time(),
    )
}

#[derive(Clone, Debug, Default)]
pub struct Step {
    pub triangles: Vec<[u32; 3]>,
    /// They may repeat, or be sides of triangles.
    pub edges: Vec<[u32; 2]>,
    pub obstacles: Vec<u32>,
    pub start: Vec<[f64; 3]>,
    pub end: Vec<[f64; 3]>,
    /// Suits the step's size, or is 0.
    pub gap: f64,
}

impl Step {
    pub fn any(random: &mut Random) -> Self {
        match random.random_ratio(2, 3) {
            true => Self::soup(random),
            false => Self::sheets(random.random_range(1..=2), random),
        }
        .placed(random)
    }

    /// Triangles, rods and particles on shared vertices, so seldom a manifold.
    pub fn soup(random: &mut Random) -> Self {
        let mut vertices: Vec<u32> = (0..random.random_range(3..14)).collect();
        let (faces, rods) = (random.random_range(0..8), pick(&[0, 0, 2, 5], random));
        let mut triples = (0..faces + rods).map(|_| {
            vertices.shuffle(random);
            [vertices[0], vertices[1], vertices[2]]
        });
        let mut step = Self {
            triangles: triples.by_ref().take(faces).collect(),
            edges: triples.map(|[a, b, _]| [a, b]).collect(),
            start: vec![[0.0; 3]; vertices.len()],
            ..Self::default()
        };
        step.scatter(random);
        step
    }

    /// New positions for the same topology: on a grid, in a plane, on a line or anywhere.
    pub fn scatter(&mut self, random: &mut Random) {
        let (reach, pace) = (
            pick(&[1, 2, 4], random),
            pick(&[0.0, 0.25, 1.0, 2.0], random),
        );
        let shapes = [
            [1.0; 3],
            [1.0; 3],
            [1.0; 3],
            [1.0, 0.0, 1.0],
            [0.0, 0.0, 1.0],
        ];
        let (shape, on_grid) = (
            DVec3::from(pick(&shapes, random)),
            random.random_ratio(2, 3),
        );
        let mut point = |reach: i32| match on_grid {
            true => shape * DVec3::from(grid_point(reach, random)),
            false => shape * (DVec3::from(random.random::<[f64; 3]>()) * 2.0 - 1.0),
        };
        self.start.fill_with(|| point(reach).into());
        let moved = |&p: &[f64; 3]| (DVec3::from(p) + pace * point(1)).into();
        self.end = self.start.iter().map(moved).collect();
        self.gap = pick(&[0.0, 0.0, 0.125, 0.5], random);
    }

    /// One sheet of unit cells falls on another, or slides over it.
    pub fn sheets(cells: u32, random: &mut Random) -> Self {
        let mut step = Self::default();
        let (bumps, fall) = (pick(&[0.0, 0.3], random), pick(&[0.0, 0.5, 1.0], random));
        let slide = DVec3::from(grid_point(2, random)).with_z(0.0) / 4.0;
        for (height, motion) in [(0.0, DVec3::ZERO), (0.5, slide - fall * DVec3::Z)] {
            let (first, row) = (step.start.len() as u32, cells + 1);
            for (i, j) in (0..row * row).map(|k| (k % row, k / row)) {
                let point = DVec3::new(i.into(), j.into(), height);
                let mut bump = || bumps * DVec3::from(random.random::<[f64; 3]>());
                step.start.push((point + bump()).into());
                step.end.push((point + motion + bump()).into());
                if i < cells && j < cells {
                    let [a, b, c, d] = [0, 1, row + 1, row].map(|k| first + j * row + i + k);
                    step.triangles.extend([[a, b, c], [a, c, d]]);
                }
            }
        }
        step.gap = pick(&[0.0, 0.0, 0.125, 0.5], random);
        step
    }

    /// Puts the step where boxes of f32 are at their worst, and picks obstacles.
    pub fn placed(mut self, random: &mut Random) -> Self {
        let exponent = pick(&[0, 0, 0, 0, 0, 127, 200, 1018, -147, -200, -1066], random);
        let scale = 2.0_f64.powi(exponent / 2) * 2.0_f64.powi(exponent - exponent / 2);
        let offsets = [0.0, 0.0, 0.1, 1e7 + 0.1, -1e13];
        let offset = pick(&offsets[..if exponent > 1000 { 3 } else { 5 }], random);
        let turn = match random.random_ratio(1, 4) {
            true => rotation(random),
            false => glam::DMat3::IDENTITY,
        };
        // A shared velocity changes no answer, but stretches every swept box.
        let drift = DVec3::from(grid_point(1, random)) * pick(&[0.0, 0.0, 16.0], random);
        for (frame, shift) in [(&mut self.start, DVec3::ZERO), (&mut self.end, drift)] {
            for point in frame {
                *point = ((turn * DVec3::from(*point) + shift + offset) * scale).into();
            }
        }
        if random.random_ratio(1, 10) {
            let outlier = random.random_range(0..self.start.len());
            self.start[outlier][0] = 1e40;
        }
        self.gap *= scale;
        let share = pick(&[0.0, 0.0, 0.5, 0.9], random);
        self.obstacles = (self.vertices().filter(|_| random.random_bool(share))).collect();
        self
    }

    pub fn mesh(&self) -> Mesh {
        let mut mesh = Mesh::with_edges(self.start.len(), &self.triangles, &self.edges).unwrap();
        mesh.set_obstacles(self.obstacles.iter().copied()).unwrap();
        mesh
    }

    pub fn vertices(&self) -> std::ops::Range<u32> {
        0..self.start.len() as u32
    }

    fn sides(&self) -> BTreeSet<[u32; 2]> {
        let sides = |&[a, b, c]: &[u32; 3]| [[a, b], [b, c], [c, a]].map(sorted);
        self.triangles.iter().flat_map(sides).collect()
    }

    pub fn loose_edges(&self) -> BTreeSet<[u32; 2]> {
        &self.edges.iter().copied().map(sorted).collect() - &self.sides()
    }

    pub fn all_edges(&self) -> BTreeSet<[u32; 2]> {
        &self.sides() | &self.loose_edges()
    }

    pub fn particles(&self) -> Vec<u32> {
        let used: BTreeSet<u32> = self.all_edges().into_iter().flatten().collect();
        self.vertices().filter(|v| !used.contains(v)).collect()
    }

    pub fn are_all_obstacles(&self, vertices: &[u32]) -> bool {
        vertices.iter().all(|v| self.obstacles.contains(v))
    }

    /// The triangles, loose edges and particles with their vertices, in order.
    pub fn elements(&self) -> Vec<(Element, Vec<u32>)> {
        let triangles = (0..).zip(&self.triangles);
        let triangles = triangles.map(|(index, face)| (Element::Triangle(index), face.to_vec()));
        let edges = (self.loose_edges().into_iter()).map(|e| (Element::Edge(e), e.to_vec()));
        let particles = (self.particles().into_iter()).map(|v| (Element::Vertex(v), vec![v]));
        triangles.chain(edges).chain(particles).collect()
    }

    /// The box that holds these vertices throughout the step.
    pub fn bounds(&self, vertices: &[u32]) -> Bounds {
        let ends = |&v: &u32| [self.start[v as usize], self.end[v as usize]].map(DVec3::from);
        let points = || vertices.iter().flat_map(ends);
        Bounds {
            low: points().fold(DVec3::INFINITY, DVec3::min),
            high: points().fold(DVec3::NEG_INFINITY, DVec3::max),
        }
    }

    /// The pairs that the documentation of `ccd::mesh` lists, in order, less some whose boxes are
    /// more than `reach` apart.
    pub fn pairs(&self, reach: f64) -> Vec<(Kind, [u32; 4])> {
        let (edges, loose, particles) = (self.all_edges(), self.loose_edges(), self.particles());
        let are_joined = |e: &[u32; 2], f: &[u32; 2]| e.iter().any(|v| f.contains(v));
        let edges = Vec::from_iter(edges);
        let face_boxes = Vec::from_iter(self.triangles.iter().map(|face| self.bounds(face)));
        let edge_boxes = Vec::from_iter(edges.iter().map(|edge| self.bounds(edge)));
        let mut pairs = Vec::new();
        for v in self.vertices() {
            let near = self.bounds(&[v]).near(&face_boxes, reach);
            let faces = near.into_iter().map(|index| sorted(self.triangles[index]));
            let faces = faces.filter(|face| !face.contains(&v));
            pairs.extend(faces.map(|[a, b, c]| (Kind::VertexFace, [v, a, b, c])));
            let own_edges = Vec::from_iter(edges.iter().filter(|e| e[0] == v || e[1] == v));
            for rod in loose.iter().filter(|rod| !rod.contains(&v)) {
                if own_edges.iter().all(|e| are_joined(e, rod)) {
                    pairs.push((Kind::VertexEdge, [v, rod[0], rod[1], rod[1]]));
                }
            }
        }
        for (index, e) in edges.iter().enumerate() {
            let near = edge_boxes[index].near(&edge_boxes[index..], reach);
            let later = near.into_iter().map(|offset| edges[index + offset]);
            let later = later.filter(|f| !are_joined(e, f));
            pairs.extend(later.map(|f| (Kind::EdgeEdge, [e[0], e[1], f[0], f[1]])));
        }
        for (index, &a) in particles.iter().enumerate() {
            let later = particles[index + 1..].iter();
            pairs.extend(later.map(|&b| (Kind::VertexVertex, [a, b, b, b])));
        }
        pairs.retain(|(_, vertices)| !self.are_all_obstacles(vertices));
        pairs.sort_unstable();
        pairs
    }

    pub fn query(&self, kind: Kind, vertices: [u32; 4]) -> Query {
        Query {
            kind,
            start: vertices.map(|v| self.start[v as usize]),
            end: vertices.map(|v| self.end[v as usize]),
            gap: self.gap,
        }
    }

    /// The impacts, from a query on every pair.
    pub fn hits(&self) -> Vec<Hit> {
        self.hits_among(self.pairs(f64::INFINITY))
    }

    /// The same impacts, without queries on pairs whose boxes stay more than the gap apart.
    pub fn hits_by_boxes(&self) -> Vec<Hit> {
        self.hits_among(self.pairs(self.gap))
    }

    fn hits_among(&self, pairs: Vec<(Kind, [u32; 4])>) -> Vec<Hit> {
        let with_time =
            |(kind, vertices)| Some((kind, vertices, self.query(kind, vertices).time()?));
        pairs.into_iter().filter_map(with_time).collect()
    }
}

/// A box along the axes.
pub struct Bounds {
    low: DVec3,
    high: DVec3,
}

impl Bounds {
    /// The indices of the boxes that no axis shows to be more than `reach` from this one.
    ///
    /// Rounding is monotonic, so a difference that rounds to more than `reach` is more.
    pub fn near(&self, others: &[Self], reach: f64) -> Vec<usize> {
        let exceeds_reach = |d: DVec3| d.x > reach || d.y > reach || d.z > reach;
        let mut near = Vec::new();
        for (index, other) in others.iter().enumerate() {
            if !exceeds_reach(self.low - other.high) && !exceeds_reach(other.low - self.high) {
                near.push(index);
            }
        }
        near
    }
}

pub fn sorted<const N: usize>(mut vertices: [u32; N]) -> [u32; N] {
    vertices.sort_unstable();
    vertices
}
