//! One moment of a simulation, as the pictures and files show it.

use glam::{DVec2, DVec3};

use super::shapes::{self, Shape};

pub type Colour = [u8; 3];

pub const DYES: [Colour; 4] = [
    [226, 84, 72],
    [250, 190, 70],
    [72, 178, 160],
    [92, 136, 226],
];
pub const STEEL: Colour = [176, 186, 200];
pub const CHALK: Colour = [246, 244, 240];

#[derive(Clone, Copy)]
pub struct Look {
    pub colour: Colour,
    /// The side of the pattern's squares, in rest coordinates.
    pub checker: Option<f64>,
    pub has_wireframe: bool,
    /// That of its loose edges and particles.
    pub radius: f64,
}

impl Look {
    pub const fn new(colour: Colour, checker: Option<f64>) -> Self {
        Self {
            colour,
            checker,
            has_wireframe: false,
            radius: 0.0,
        }
    }
}

/// All bodies as one shape, with a look for each vertex.
#[derive(Clone, Default)]
pub struct Frame {
    pub shape: Shape,
    pub looks: Vec<Look>,
}

impl Frame {
    pub fn add(&mut self, shape: &Shape, look: Look) {
        self.shape.append(shape);
        self.looks.resize(self.shape.positions.len(), look);
    }

    /// With triangles round its loose edges and particles, so that they can be drawn.
    pub fn fleshed_out(&self) -> Self {
        let (
            Shape {
                positions,
                triangles,
                edges,
                ..
            },
            mut frame,
        ) = (&self.shape, self.clone());
        let mut is_particle = vec![true; positions.len()];
        for &vertex in triangles.as_flattened().iter().chain(edges.as_flattened()) {
            is_particle[vertex as usize] = false;
        }
        for (vertex, &look) in self
            .looks
            .iter()
            .enumerate()
            .filter(|&(vertex, _)| is_particle[vertex])
        {
            frame.add(
                &shapes::capsule(look.radius, 0.0, 3, |point| point + positions[vertex]),
                look,
            );
        }
        for &[a, b] in edges {
            let (look, [from, to]) = (
                self.looks[a as usize],
                [a, b].map(|end| positions[end as usize]),
            );
            let (x, y) = (to - from).normalize_or(DVec3::Z).any_orthonormal_pair();
            let place = |rest: DVec2| {
                let round = DVec2::from_angle(std::f64::consts::TAU * rest.x) * look.radius;
                from.lerp(to, rest.y + 0.5) + x * round.x + y * round.y
            };
            frame.add(&shapes::sheet(DVec2::ONE, [6, 2], place), look);
        }
        frame
    }
}
