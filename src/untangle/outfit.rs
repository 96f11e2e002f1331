//! All layers of one frame as one mesh, and the exact questions about it.

use super::layer::Layer;
use super::outcome::{Fault, Movement, Untangled};
use super::seams::{Stitch, find_seams};
use super::tuning::{CLEARANCE, HEADROOM};
use crate::array::Each;
use crate::body::{Bodies, Detection, Element, Gaps, Lists, PrimitivePair, Rules, Topology};
use crate::point::{narrow, widen};
use crate::query::{ElementPair, Event};
use crate::response::Vector;
use crate::scene::{Body, BodyHandle, Scene};
use crate::{Error, Scalar};

pub(super) struct Outfit {
    pub input: Vec<Vector>,
    pub is_free: Vec<bool>,
    /// The mean length of each vertex's edges.
    pub sizes: Vec<f64>,
    /// The median of those.
    pub size: f64,
    pub gap: f64,
    pub seams: Vec<Stitch>,
    /// The vertices that an edge or a stitch joins to each.
    pub around: Lists<u32>,
    /// The first vertex and the first triangle of each layer, and then the totals.
    pub firsts: Vec<[u32; 2]>,
    is_f32: Vec<bool>,
    /// It has one body, whose pairs collide at the gap.
    pub scene: Scene<f64>,
    pub body: BodyHandle,
}

impl Outfit {
    pub fn new<T: Scalar>(layers: &[Layer<T>], gap: f64) -> Result<Self, Error> {
        Error::check_parameter(
            (0.0..=1e300).contains(&gap),
            "gap",
            gap,
            "between 0 and 1e300",
        )?;
        let (mut input, mut triangles, mut edges) = (Vec::<Vector>::new(), Vec::new(), Vec::new());
        let (mut firsts, mut is_free, mut is_f32) = (vec![[0; 2]], Vec::new(), Vec::new());
        for layer in layers {
            layer.check()?;
            let first = input.len() as u32;
            input.extend(
                layer
                    .positions
                    .iter()
                    .map(|&point| Vector::from(widen(point))),
            );
            let count = input.len();
            Error::check_parameter(
                count < 1 << 31,
                "the number of vertices",
                count as f64,
                "below 2^31",
            )?;
            triangles.extend(
                layer
                    .triangles
                    .iter()
                    .map(|corners| corners.each(|vertex| first + vertex)),
            );
            edges.extend(
                layer
                    .edges
                    .iter()
                    .map(|ends| ends.each(|vertex| first + vertex)),
            );
            firsts.push([count as u32, triangles.len() as u32]);
            is_f32.resize(count, layer.is_f32);
            is_free.resize(count, true);
            layer
                .fixed
                .iter()
                .for_each(|vertex| is_free[(first + vertex) as usize] = false);
        }
        let weights = Vec::from_iter(is_free.iter().map(|&is_free| f64::from(is_free)));
        let mut scene = Scene::new();
        let body = Body::deformable(&input, &triangles)?.edges(&edges);
        let body = scene.insert(body.radius(gap / 2.0).inverse_masses(&weights))?;

        let topology = &scene.world.bodies[0].shape().topology;
        let mut sizes = Vec::from_iter((0..).zip(&input).map(|(vertex, point)| {
            let ends = topology.adjacent().get(vertex);
            ends.iter()
                .map(|&end| (input[end as usize] - point).norm())
                .sum::<f64>()
                / ends.len() as f64
        }));
        let mut known = Vec::from_iter(sizes.iter().copied().filter(|size| size.is_normal()));
        known.sort_unstable_by(f64::total_cmp);
        let size =
            known
                .get(known.len() / 2)
                .copied()
                .unwrap_or(if gap > 0.0 { 4.0 * gap } else { 1.0 });
        sizes
            .iter_mut()
            .filter(|own| !own.is_normal())
            .for_each(|own| *own = size);
        let seams = find_seams(topology, &input, |vertex| {
            firsts.partition_point(|first| first[0] <= vertex)
        })?;
        let stitches = seams.iter().map(
            |&Stitch {
                 vertices: [own, a, b],
                 weights,
             }| [own, if weights[1] < -0.5 { a } else { b }],
        );
        let links = topology.edges().iter().copied().chain(stitches);
        let around = Lists::of(input.len(), links.flat_map(|[a, b]| [(a, b), (b, a)]));
        Ok(Self {
            input,
            is_free,
            sizes,
            size,
            gap,
            seams,
            around,
            firsts,
            is_f32,
            scene,
            body,
        })
    }

    pub fn bodies(&self) -> &Bodies {
        &self.scene.world.bodies
    }

    pub fn topology(&self) -> &Topology {
        &self.bodies()[0].shape().topology
    }

    pub fn layer_of(&self, vertex: u32) -> usize {
        self.firsts.partition_point(|first| first[0] <= vertex) - 1
    }

    pub fn place(&mut self, positions: &[Vector]) -> Result<(), Error> {
        self.scene.teleport(self.body, positions)
    }

    fn intersections(&mut self) -> Result<Vec<ElementPair>, Error> {
        Ok(self
            .scene
            .world
            .intersections(&Rules::new(Gaps::NONE), false)?
            .to_vec())
    }

    fn close_pairs(&mut self) -> Result<Vec<PrimitivePair>, Error> {
        if self.gap == 0.0 {
            return Ok(Vec::new());
        }
        let hits = self
            .scene
            .world
            .all(Event::Closeness, &Rules::new(Gaps::new(0.0, 0.0)))?;
        Ok(hits.iter().map(|hit| hit.pair).collect())
    }

    /// The intersections of what is placed, but for those that no motion can end: between fixed things, and of a
    /// triangle that is listed twice.
    pub fn crossings(&mut self) -> Result<Vec<ElementPair>, Error> {
        let mut found = self.intersections()?;
        found.retain(|pair| {
            let [first, second] = pair
                .elements
                .each(|element| self.topology().corners(element));
            self.has_free(&[first, second].concat())
                && !first.iter().all(|corner| second.contains(corner))
        });
        Ok(found)
    }

    /// The pairs of those crossings, and the close pairs that are not fixed.
    pub fn faults(&mut self) -> Result<Vec<PrimitivePair>, Error> {
        let (crossings, mut pairs) = (self.crossings()?, self.close_pairs()?);
        pairs.retain(|pair| self.has_free(&pair.indices.vertices));
        pairs.extend(
            crossings
                .iter()
                .flat_map(|crossing| crossing.pairs(self.bodies())),
        );
        Ok(pairs)
    }

    fn has_free(&self, vertices: &[u32]) -> bool {
        vertices.iter().any(|&vertex| self.is_free[vertex as usize])
    }

    /// Whether nothing touches on the straight way.
    pub fn is_clear_step(&mut self, from: &[Vector], to: &[Vector]) -> Result<bool, Error> {
        self.place(from)?;
        self.scene.set_target(self.body, to)?;
        Ok(!self
            .scene
            .world
            .any(Event::Impact(Detection::Touch), &Rules::new(Gaps::NONE))?)
    }

    /// The distance at which a pair with these vertices is to rest.
    pub fn clearance(&self, vertices: [u32; 4]) -> f64 {
        let vertices = vertices.each(|vertex| vertex as usize);
        let size = vertices
            .iter()
            .map(|&vertex| self.sizes[vertex])
            .fold(f64::MAX, f64::min);
        let precision = if vertices.iter().any(|&vertex| self.is_f32[vertex]) {
            f32::EPSILON.into()
        } else {
            f64::EPSILON
        };
        (CLEARANCE * size)
            .max(HEADROOM * self.gap + 4.0 * precision * self.input[vertices[0]].amax())
    }

    /// The share of the edges whose length differs from the input's by more than some share of that.
    pub fn share_strained(&self, positions: &[Vector], most: f64) -> f64 {
        let edges = self.topology().edges();
        let strained = edges.iter().filter(|&&[a, b]| {
            let [now, given] = [positions, &self.input]
                .each(|points| (points[a as usize] - points[b as usize]).norm());
            (now - given).abs() > most * given
        });
        strained.count() as f64 / edges.len().max(1) as f64
    }

    /// The positions as they will be stored. What has not moved has the input's bits, with the sign of any zero.
    pub fn rounded(&self, positions: &[Vector]) -> Vec<Vector> {
        let round = |((point, input), &is_f32): ((&Vector, &Vector), &bool)| {
            let rounded = if is_f32 {
                point.map(|x| f64::from(x as f32))
            } else {
                *point
            };
            let has_moved =
                point != input && rounded != *input && rounded.iter().all(|x| x.is_finite());
            if has_moved { rounded } else { *input }
        };
        positions
            .iter()
            .zip(&self.input)
            .zip(&self.is_f32)
            .map(round)
            .collect()
    }

    /// Certifies positions that have been rounded.
    pub fn outcome<T: Scalar>(
        &mut self,
        positions: &[Vector],
        is_jump: bool,
    ) -> Result<Untangled<T>, Error> {
        self.place(positions)?;
        let intersections = self.intersections()?;
        let close_pairs = self.close_pairs()?;
        let spans = self
            .firsts
            .windows(2)
            .map(|pair| pair[0][0] as usize..pair[1][0] as usize);
        let movement = |span: core::ops::Range<usize>| {
            let mut movement = Movement::default();
            for vertex in span
                .clone()
                .filter(|&vertex| positions[vertex] != self.input[vertex])
            {
                let distance = (positions[vertex] - self.input[vertex]).norm();
                movement.vertices += 1;
                movement.mean += distance / span.len() as f64;
                movement.largest = movement.largest.max(distance);
            }
            movement
        };
        let stored = |span| {
            positions[span as core::ops::Range<usize>]
                .iter()
                .map(|&point| narrow(point.into()))
                .collect()
        };
        Ok(Untangled {
            positions: spans.clone().map(stored).collect(),
            movements: spans.map(movement).collect(),
            intersections: intersections
                .iter()
                .map(|pair| self.fault(pair.elements))
                .collect(),
            close_pairs: close_pairs
                .iter()
                .map(|pair| self.fault(pair.elements()))
                .collect(),
            is_jump,
        })
    }

    fn fault(&self, elements: [Element; 2]) -> Fault {
        let [first, second] = elements.each(|element| {
            let layer = self.layer_of(self.topology().corners(element)[0]);
            let [vertex, triangle] = self.firsts[layer];
            (
                layer,
                match element {
                    Element::Triangle(index) => Element::Triangle(index - triangle),
                    Element::Edge(ends) => Element::Edge(ends.each(|end| end - vertex)),
                    Element::Vertex(index) => Element::Vertex(index - vertex),
                },
            )
        });
        let (first, second) = (first.min(second), first.max(second));
        Fault {
            layers: [first.0, second.0],
            elements: [first.1, second.1],
        }
    }
}
