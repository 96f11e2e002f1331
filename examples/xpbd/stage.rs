//! An engine with the picture of its bodies, and the calls that put bodies in both.

use ccd::scene::{Body, BodyHandle, Report};
use glam::Vec3A;

use crate::common::Result;
use crate::common::frame::{Frame, Look};
use crate::common::render::Camera;
use crate::common::shapes::Shape;
use crate::engine::Engine;
use crate::solver::Link;

/// The ends of a link, and its compliance when it is too short and when it is too long.
pub type LinkPlan = ([u32; 2], [f32; 2]);

pub struct Stage {
    pub engine: Engine,
    /// It begins with the solver's vertices.
    pub frame: Frame,
    pub camera: Camera,
    /// The deformable bodies, as they were inserted.
    deformables: Vec<(BodyHandle, Body<f32>)>,
}

/// A scene that is being played.
pub trait Show: Send {
    fn stage(&mut self) -> &mut Stage;

    /// Takes a step, and gives the guard's report if it has a guard.
    fn step(&mut self) -> Result<Option<Report>>;

    /// Whether anything has gone through anything.
    fn is_tangled(&mut self) -> Result<bool> {
        Ok(self.stage().engine.scene.is_tangled()?)
    }
}

impl Stage {
    pub fn new(camera: Camera, substeps: u32, drag: f32) -> Self {
        let mut engine = Engine::default();
        (engine.solver.substeps, engine.solver.drag) = (substeps, drag);
        Self {
            engine,
            frame: Frame::default(),
            camera,
            deformables: Vec::new(),
        }
    }

    /// Gives every deformable body a stretch limit. Call it before the first step.
    pub fn limit_stretch(&mut self, ratio: f32) -> Result<()> {
        for (handle, body) in &self.deformables {
            let body = body.clone().max_stretch(ratio);
            self.engine.scene.replace(*handle, body)?;
        }
        Ok(())
    }

    /// Brings the picture up to date with the solver.
    pub fn redraw(&mut self) {
        let positions = &mut self.frame.shape.positions;
        for (drawn, position) in positions.iter_mut().zip(&self.engine.solver.positions) {
            *drawn = position.as_dvec3();
        }
    }

    /// Adds a body to the solver, the scene and the picture. `make` gets its positions in `f32`.
    pub fn add(
        &mut self,
        (shape, look): (&Shape, Look),
        inverse_mass: impl Fn(usize) -> f32,
        make: impl FnOnce(&[Vec3A]) -> Result<Body<f32>>,
    ) -> Result<(BodyHandle, Body<f32>)> {
        let Engine {
            scene,
            solver,
            contacts,
            ..
        } = &mut self.engine;
        let first = solver.positions.len();
        solver
            .positions
            .extend(shape.positions.iter().map(|point| point.as_vec3a()));
        solver
            .velocities
            .resize(solver.positions.len(), Vec3A::ZERO);
        solver.travels.resize(solver.positions.len(), Vec3A::ZERO);
        solver
            .inverse_masses
            .extend((0..shape.positions.len()).map(inverse_mass));
        let body =
            make(&solver.positions[first..])?.inverse_masses(&solver.inverse_masses[first..]);
        let handle = scene.insert(body.clone())?;
        contacts.place(handle, first);
        self.frame.add(shape, look);
        Ok((handle, body))
    }

    /// The body is as thick as it looks.
    pub fn add_deformable(
        &mut self,
        (shape, look): (&Shape, Look),
        links: &[LinkPlan],
        friction: f32,
        is_pinned: impl Fn(usize) -> bool,
    ) -> Result<BodyHandle> {
        let first = self.engine.solver.positions.len();
        let make = |positions: &[Vec3A]| {
            let body = Body::deformable(positions, &shape.triangles)?.edges(&shape.edges);
            Ok(body.radius(look.radius).friction(friction))
        };
        let (handle, body) =
            self.add((shape, look), |vertex| f32::from(!is_pinned(vertex)), make)?;
        self.deformables.push((handle, body));
        let position = |end: u32| shape.positions[end as usize].as_vec3a();
        self.engine
            .solver
            .add_links(links.iter().map(|&(ends, compliance)| Link {
                ends: ends.map(|end| first + end as usize),
                length: position(ends[0]).distance(position(ends[1])),
                compliance,
                excess: 0.0,
            }));
        Ok(handle)
    }
}
