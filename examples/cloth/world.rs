//! Every body of a scene, as one triangle mesh.

use glam::{DQuat, DVec2, DVec3};

use crate::common::frame::{Colour, Frame, Look};
use crate::common::shapes::Shape;

/// What a vertex carries besides its position, also through remeshing.
#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    pub velocity: DVec3,
    /// The acceleration that contacts are expected to give it, from the last step.
    pub support: DVec3,
    /// Its place in the flat, unstretched sheet. On an obstacle this only places the pattern.
    pub rest: DVec2,
    /// The edge length that remeshing last aimed for here.
    pub target_length: f64,
    pub body: usize,
    /// Its index before the last remeshing, unless that made it.
    pub former_index: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct Body {
    pub role: Role,
    /// A contact uses the geometric mean of its two bodies' coefficients.
    pub friction: f64,
    pub colour: Colour,
    /// The side of the pattern's squares, in rest coordinates.
    pub checker: Option<f64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Cloth,
    Fixed,
    /// Turns about the z axis at `rate` radians a second, between two times.
    Spinning {
        rate: f64,
        from: f64,
        until: f64,
    },
}

impl Role {
    /// How an obstacle turns in the step that begins at `time`.
    pub fn turn(self, time: f64, dt: f64) -> DQuat {
        const RAMP_SECONDS: f64 = 0.4;
        let Self::Spinning { rate, from, until } = self else {
            return DQuat::IDENTITY;
        };
        let throttle = ((time - from).min(until - time) / RAMP_SECONDS).clamp(0.0, 1.0);
        DQuat::from_rotation_z(rate * throttle * dt)
    }
}

#[derive(Default)]
pub struct World {
    pub positions: Vec<DVec3>,
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
    pub bodies: Vec<Body>,
}

impl World {
    pub fn add(&mut self, shape: Shape, body: Body) {
        let offset = self.positions.len() as u32;
        self.positions.extend(shape.positions);
        self.vertices.extend(shape.rest.iter().map(|&rest| Vertex {
            velocity: DVec3::ZERO,
            support: DVec3::ZERO,
            rest,
            target_length: f64::INFINITY,
            body: self.bodies.len(),
            former_index: None,
        }));
        let renumber = |triangle: &[u32; 3]| triangle.map(|vertex| vertex + offset);
        self.triangles.extend(shape.triangles.iter().map(renumber));
        self.bodies.push(body);
    }

    pub fn frame(&self, has_wireframe: bool) -> Frame {
        let look = |vertex: &Vertex| {
            let Body {
                role,
                colour,
                checker,
                ..
            } = self.bodies[vertex.body];
            Look {
                has_wireframe: has_wireframe && role == Role::Cloth,
                ..Look::new(colour, checker)
            }
        };
        Frame {
            shape: Shape {
                positions: self.positions.clone(),
                rest: self.vertices.iter().map(|vertex| vertex.rest).collect(),
                triangles: self.triangles.clone(),
                edges: Vec::new(),
            },
            looks: self.vertices.iter().map(look).collect(),
        }
    }

    pub fn body(&self, vertex: u32) -> &Body {
        &self.bodies[self.vertices[vertex as usize].body]
    }

    pub fn is_cloth(&self, vertex: u32) -> bool {
        self.body(vertex).role == Role::Cloth
    }

    pub fn obstacle_vertices(&self) -> impl Iterator<Item = u32> {
        (0..self.positions.len() as u32).filter(|&vertex| !self.is_cloth(vertex))
    }

    pub fn cloth_triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        let triangles = self.triangles.iter().copied();
        triangles.filter(|triangle| self.is_cloth(triangle[0]))
    }

    pub fn position(&self, vertex: u32) -> DVec3 {
        self.positions[vertex as usize]
    }

    pub fn rest(&self, vertex: u32) -> DVec2 {
        self.vertices[vertex as usize].rest
    }

    /// Unsigned, so a triangle turned over in the rest sheet would show as a gain of mass.
    pub fn rest_area(&self, triangle: [u32; 3]) -> f64 {
        let [a, b, c] = triangle.map(|vertex| self.rest(vertex));
        (b - a).perp_dot(c - a).abs() / 2.0
    }

    /// The topology for collision queries, in which obstacles are not tested against each other.
    pub fn collision_mesh(&self) -> Result<ccd::mesh::Mesh, ccd::Error> {
        let mut mesh = ccd::mesh::Mesh::new(self.positions.len(), &self.triangles)?;
        mesh.set_obstacles(self.obstacle_vertices())?;
        Ok(mesh)
    }
}
