//! Decides whether anything has gone through anything in a step, with none of the guard's code.

use ccd::mesh::Options;
use exact_ccd_rapier::Report;
use rapier3d::parry::query::sweep_toi::Sweep;
use rapier3d::prelude::*;

use crate::worlds::Frame;

/// The straight pieces that a turning path is cut into.
const PIECES: usize = 16;

/// A rigid collider, and what its maker knows of it.
pub struct Thing {
    pub collider: ColliderHandle,
    /// Half its thickness, or infinity for a sheet or what is fixed.
    pub half: f32,
    /// Points in the middle of it. If it is the thinner of two, they must not reach the other.
    pub middle: Vec<Vector>,
    /// Its shape less what may be lost to rounding it off: nothing may reach this.
    pub inner: SharedShape,
}

/// A world at one moment.
pub struct Snapshot {
    bodies: RigidBodySet,
    soft_bodies: SoftBodySet,
    frame: Frame,
}

impl Snapshot {
    pub fn of(world: &PhysicsWorld) -> Self {
        Self {
            bodies: world.bodies.clone(),
            soft_bodies: world.soft_bodies.clone(),
            frame: Frame::of(world),
        }
    }
}

pub struct Judge<'a> {
    pub before: &'a Snapshot,
    pub world: &'a PhysicsWorld,
    pub report: &'a Report,
    /// Pairs of bodies that a joint lets overlap.
    pub exempt: &'a [[RigidBodyHandle; 2]],
}

impl Judge<'_> {
    /// What has crossed though the report does not name it.
    pub fn faults(&self, things: &[Thing]) -> Vec<String> {
        let mut faults = Vec::new();
        for (thin, thick) in things
            .iter()
            .flat_map(|a| things.iter().map(move |b| (a, b)))
        {
            if thin.half < thick.half && self.is_guarded([thin.collider, thick.collider]) {
                let goes_in =
                    |&point: &Vector| self.enters(thick, |t| self.pose(thin.collider, t) * point);
                if thin.middle.iter().any(goes_in) {
                    faults.push(self.describe([thin.collider, thick.collider]));
                }
            }
        }
        for (handle, body) in self.world.soft_bodies() {
            let mesh = body.collision_mesh().unwrap().collider();
            // A tear renumbers the particles. The check of the frames covers those steps.
            let before = self.before.soft_bodies.get(handle);
            let Some(before) =
                before.filter(|own| own.topology_version() == body.topology_version())
            else {
                continue;
            };
            let paths = Vec::from_iter(before.particle_positions().zip(body.particle_positions()));
            for thing in things
                .iter()
                .filter(|own| !self.is_named([own.collider, mesh]))
            {
                let goes_in =
                    |&(from, to): &(Vector, Vector)| self.enters(thing, |t| from.lerp(to, t));
                let [from, to] = [0.0, 1.0].map(|t| self.centre(thing.collider, t));
                let is_pierced = |corners: &[u32; 3]| {
                    let [a, b, c] = corners.map(|own| paths[own as usize]);
                    ccd::vertex_face([from, a.0, b.0, c.0], [to, a.1, b.1, c.1])
                };
                if paths.iter().any(goes_in)
                    || (thing.middle.len() == 1 && body.boundary().iter().any(is_pierced))
                {
                    faults.push(self.describe([mesh, thing.collider]));
                }
            }
        }
        if self.soft_bodies_cross() {
            faults.push("soft bodies cross each other".into());
        }
        faults
    }

    fn soft_bodies_cross(&self) -> bool {
        let is_soft = |own: &ColliderHandle| {
            self.world
                .colliders
                .get(*own)
                .is_some_and(|own| own.deformable_mesh_ref().is_some())
        };
        if self
            .report
            .let_go()
            .iter()
            .any(|pair| pair.iter().all(is_soft))
        {
            return false;
        }
        let (before, after) = (&self.before.frame, Frame::of(self.world));
        let is_soft = move |vertices: &[u32]| vertices.iter().all(|&own| own < after.first_rigid);
        let mut mesh = after.mesh();
        if (&before.triangles, &before.edges) == (&after.triangles, &after.edges) {
            let impacts = mesh
                .impacts(&before.points, &after.points, Options::new())
                .unwrap();
            impacts.iter().any(|own| is_soft(&own.pair().vertices()))
        } else {
            let soft = Frame {
                triangles: after
                    .triangles
                    .iter()
                    .copied()
                    .filter(|own| is_soft(own))
                    .collect(),
                ..after
            };
            soft.mesh().is_tangled(&soft.points).unwrap()
        }
    }

    fn is_named(&self, [a, b]: [ColliderHandle; 2]) -> bool {
        let is_pair = |pair: &[ColliderHandle; 2]| *pair == [a, b] || *pair == [b, a];
        self.report.let_go().iter().any(is_pair)
            || [a, b]
                .iter()
                .any(|own| self.report.left_out().contains(own))
    }

    fn is_guarded(&self, pair: [ColliderHandle; 2]) -> bool {
        let [a, b] = pair.map(|own| &self.world.colliders[own]);
        let bodies = Vec::from_iter([a, b].into_iter().filter_map(Collider::parent));
        let is_watched = |own: &RigidBodyHandle| {
            self.world.bodies[*own].is_ccd_enabled() || self.report.corrected_bodies().contains(own)
        };
        a.parent() != b.parent()
            && bodies.iter().any(is_watched)
            && bodies
                .iter()
                .any(|&own| self.world.bodies[own].is_dynamic())
            && a.solver_groups().test(b.solver_groups())
            && !self
                .exempt
                .iter()
                .any(|own| own.iter().all(|body| bodies.contains(body)))
            && !self.is_named(pair)
    }

    fn pose(&self, collider: ColliderHandle, t: f32) -> Pose {
        let own = &self.world.colliders[collider];
        let Some(body) = own.parent() else {
            return *own.position();
        };
        let (from, to) = (&self.before.bodies[body], &self.world.bodies[body]);
        let sweep = Sweep::from_poses(from.position(), to.position(), to.local_center_of_mass());
        sweep.transform_at(t) * own.position_wrt_parent().unwrap()
    }

    fn centre(&self, collider: ColliderHandle, t: f32) -> Vector {
        self.pose(collider, t).translation
    }

    /// Whether a point that starts outside a thing reaches it.
    fn enters(&self, thing: &Thing, path: impl Fn(f32) -> Vector) -> bool {
        let at = |piece: usize| {
            let t = piece as f32 / PIECES as f32;
            self.pose(thing.collider, t)
                .inverse_transform_point(path(t))
        };
        let points = Vec::from_iter((0..=PIECES).map(at));
        let mut rays = points
            .windows(2)
            .filter(|ends| ends[0] != ends[1])
            .map(|ends| Ray::new(ends[0], ends[1] - ends[0]));
        !thing.inner.contains_local_point(points[0])
            && rays.any(|ray| thing.inner.intersects_local_ray(&ray, 1.0))
    }

    fn describe(&self, pair: [ColliderHandle; 2]) -> String {
        let [a, b] = pair.map(|handle| {
            let own = &self.world.colliders[handle];
            let kind = own.parent().map(|body| self.world.bodies[body].body_type());
            format!(
                "{:?} {} on {kind:?}",
                own.shape().shape_type(),
                handle.into_raw_parts().0
            )
        });
        format!("{a} has gone into {b}")
    }
}
