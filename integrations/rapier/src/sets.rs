//! The parts of a Rapier world, and Rapier's rules for which colliders meet.

use rapier3d::parry::query::DefaultQueryDispatcher;
use rapier3d::parry::utils::PoseOpt;
use rapier3d::prelude::*;

/// The parts of a world that [`Guard::after_step`](crate::Guard::after_step) needs, under the names
/// that [`PhysicsWorld`] gives them.
#[expect(missing_docs, reason = "Rapier documents them")]
pub struct Sets<'a> {
    pub integration_parameters: &'a IntegrationParameters,
    pub physics_pipeline: &'a PhysicsPipeline,
    pub broad_phase: &'a BroadPhaseBvh,
    pub narrow_phase: &'a NarrowPhase,
    pub bodies: &'a mut RigidBodySet,
    pub colliders: &'a mut ColliderSet,
    pub impulse_joints: &'a ImpulseJointSet,
    pub multibody_joints: &'a MultibodyJointSet,
    pub soft_bodies: &'a mut SoftBodySet,
    /// Those that the step was given, or `&()`.
    pub hooks: &'a dyn PhysicsHooks,
}

impl<'a> Sets<'a> {
    /// Those of a whole world.
    pub fn of(world: &'a mut PhysicsWorld, hooks: &'a dyn PhysicsHooks) -> Self {
        Self {
            integration_parameters: &world.integration_parameters,
            physics_pipeline: &world.physics_pipeline,
            broad_phase: &world.broad_phase,
            narrow_phase: &world.narrow_phase,
            bodies: &mut world.bodies,
            colliders: &mut world.colliders,
            impulse_joints: &world.impulse_joints,
            multibody_joints: &world.multibody_joints,
            soft_bodies: &mut world.soft_bodies,
            hooks,
        }
    }

    pub(crate) fn parent(&self, collider: ColliderHandle) -> Option<&RigidBody> {
        self.bodies.get(self.colliders[collider].parent()?)
    }

    /// The soft body and the mesh, if a collider is of one.
    pub(crate) fn mesh(
        &self,
        collider: ColliderHandle,
    ) -> Option<(SoftBodyHandle, &SoftCollisionMesh)> {
        let found = self.colliders[collider].deformable_mesh_ref()?;
        Some((
            found.body,
            self.soft_bodies.get(found.body)?.mesh(found.id)?,
        ))
    }

    /// The colliders that were in a box when Rapier's step ended, and a few more.
    pub(crate) fn colliders_in<'s>(
        &'s self,
        bounds: &'s Aabb,
    ) -> impl Iterator<Item = ColliderHandle> + 's {
        let (dispatcher, filter) = (&DefaultQueryDispatcher, QueryFilter::default());
        let queries =
            self.broad_phase
                .as_query_pipeline(dispatcher, self.bodies, self.colliders, filter);
        let found = queries.bvh.intersect_aabb(bounds);
        found.filter_map(|slot| Some(self.colliders.get_unknown_gen(slot)?.1))
    }

    /// Those of a body that stop things, but for the meshes of a soft body.
    pub(crate) fn rigid_colliders(&self, body: &RigidBody) -> impl Iterator<Item = ColliderHandle> {
        let colliders = body.colliders().iter().copied();
        colliders.filter(|&own| self.is_solid(own) && self.mesh(own).is_none())
    }

    /// The overlap that Rapier leaves alone.
    pub(crate) fn slop(&self) -> f32 {
        self.integration_parameters.allowed_linear_error().max(0.0)
    }

    /// The distance from which Rapier's contacts act.
    pub(crate) fn reach(&self) -> f32 {
        self.integration_parameters.prediction_distance()
    }

    /// Rapier's contacts for two colliders at any poses. There are none for shapes that it does not support.
    pub(crate) fn manifolds(
        &self,
        pair: [ColliderHandle; 2],
        [first, second]: [Pose; 2],
    ) -> Vec<ContactManifold> {
        let ([a, b], mut manifolds) = (
            pair.map(|own| self.colliders[own].shape()),
            Vec::<ContactManifold>::new(),
        );
        let dispatcher = self.narrow_phase.query_dispatcher();
        dispatcher
            .contact_manifolds(
                &first.inv_mul(&second),
                a,
                b,
                self.reach(),
                &mut manifolds,
                &mut None,
            )
            .ok();
        for own in &mut manifolds {
            own.data.normal = own.subshape_pos1().prepend_to(&first).rotation * own.local_n1;
        }
        manifolds
    }

    /// Whether Rapier had a contact between two colliders when its step began.
    pub(crate) fn are_in_contact(&self, [a, b]: [ColliderHandle; 2]) -> bool {
        self.narrow_phase
            .contact_pair(a, b)
            .is_some_and(ContactPair::has_any_active_contact)
    }

    /// Whether a collider stops anything.
    pub(crate) fn is_solid(&self, collider: ColliderHandle) -> bool {
        let own = &self.colliders[collider];
        let is_enabled = |body: &RigidBody| {
            let soft_body = body.soft_body().and_then(|own| self.soft_bodies.get(own));
            body.is_enabled() && soft_body.is_none_or(SoftBody::is_enabled)
        };
        own.is_enabled() && !own.is_sensor() && self.parent(collider).is_none_or(is_enabled)
    }

    /// Whether a collider is made of many elements.
    pub(crate) fn is_mesh(&self, collider: ColliderHandle) -> bool {
        use ShapeType::{HeightField, Polyline, TriMesh, Voxels};
        let shape = self.colliders[collider].shape().shape_type();
        matches!(shape, TriMesh | Polyline | HeightField | Voxels)
    }

    /// Rapier lets triangle meshes, soft or rigid, fall through these. So the guard has to carry them.
    pub(crate) fn is_ground(&self, collider: ColliderHandle) -> bool {
        let shape = self.colliders[collider].shape().shape_type();
        matches!(shape, ShapeType::HeightField | ShapeType::Voxels)
    }

    /// Whether the first collider is such ground, and the second such a mesh.
    pub(crate) fn carries(&self, ground: ColliderHandle, other: ColliderHandle) -> bool {
        self.is_ground(ground)
            && (self.mesh(other).is_some() || self.colliders[other].shape().as_trimesh().is_some())
    }

    /// Whether the guard may change a body's pose and velocity. A multibody's links take theirs from
    /// its joints, and the frame of a soft body from its particles.
    pub(crate) fn is_free(&self, body: RigidBodyHandle) -> bool {
        self.bodies[body].body_type() == RigidBodyType::Dynamic
            && self.multibody_joints.rigid_body_link(body).is_none()
    }

    /// Whether Rapier would keep two different colliders apart.
    pub(crate) fn collide(&self, pair: [ColliderHandle; 2]) -> bool {
        if !(pair.iter().all(|&own| self.is_solid(own))
            && self.may_meet(pair)
            && self.bodies_collide(pair))
        {
            return false;
        }
        let [a, b] = pair.map(|handle| &self.colliders[handle]);
        let flags = match (a.active_hooks() | b.active_hooks())
            .contains(ActiveHooks::FILTER_CONTACT_PAIRS)
        {
            true => self.hooks.filter_contact_pair(&self.context(pair)),
            false => Some(SolverFlags::default()),
        };
        // Rapier's solver for soft bodies reads neither the flags nor the solver groups.
        flags.is_some_and(|flags| {
            pair.iter().any(|&own| self.mesh(own).is_some())
                || (flags.contains(SolverFlags::COMPUTE_RIGID_IMPULSES)
                    && a.solver_groups().test(b.solver_groups()))
        })
    }

    /// Whether Rapier would notice that two colliders overlap, of which one is a sensor.
    pub(crate) fn sense(&self, pair: [ColliderHandle; 2]) -> bool {
        let [a, b] = pair.map(|handle| &self.colliders[handle]);
        let is_filtered =
            (a.active_hooks() | b.active_hooks()).contains(ActiveHooks::FILTER_INTERSECTION_PAIR);
        a.parent() != b.parent()
            && self.may_meet(pair)
            && (!is_filtered || self.hooks.filter_intersection_pair(&self.context(pair)))
    }

    fn may_meet(&self, pair: [ColliderHandle; 2]) -> bool {
        let [a, b] = pair.map(|handle| &self.colliders[handle]);
        let kinds = pair.map(|own| {
            self.parent(own)
                .map_or(RigidBodyType::Fixed, RigidBody::body_type)
        });
        let types = a.active_collision_types() | b.active_collision_types();
        a.is_enabled()
            && b.is_enabled()
            && types.test(kinds[0], kinds[1])
            && a.collision_groups().test(b.collision_groups())
    }

    fn bodies_collide(&self, pair: [ColliderHandle; 2]) -> bool {
        let [Some(a), Some(b)] = pair.map(|collider| self.colliders[collider].parent()) else {
            return true;
        };
        let soft_body = self.bodies[a].soft_body();
        let shared = soft_body.filter(|_| soft_body == self.bodies[b].soft_body());
        let mut joints = self.impulse_joints.joints_between(a, b);
        a != b
            && shared.is_none_or(|body| meshes_collide(&self.soft_bodies[body], pair))
            && joints.all(|(_, joint)| joint.data.contacts_enabled)
            && self.links_collide(a, b)
    }

    fn links_collide(&self, a: RigidBodyHandle, b: RigidBodyHandle) -> bool {
        let joints = self.multibody_joints;
        let [first, second] = [a, b].map(|body| joints.rigid_body_link(body).map(|l| l.multibody));
        let shared = first.filter(|_| first == second);
        let joint = joints.joint_between(a, b);
        (shared.and_then(|index| joints.get_multibody(index)))
            .is_none_or(|multibody| multibody.self_contacts_enabled())
            && joint.is_none_or(|(_, _, link)| link.joint.data.contacts_enabled)
    }

    fn context(&self, [collider1, collider2]: [ColliderHandle; 2]) -> PairFilterContext<'_> {
        PairFilterContext {
            bodies: self.bodies,
            colliders: self.colliders,
            collider1,
            collider2,
            rigid_body1: self.colliders[collider1].parent(),
            rigid_body2: self.colliders[collider2].parent(),
        }
    }
}

/// Two colliders of one soft body meet only if both are meshes with self contacts, on clusters that
/// share no particle.
fn meshes_collide(body: &SoftBody, pair: [ColliderHandle; 2]) -> bool {
    let particles = |collider| {
        let mesh = body.mesh_of(collider)?;
        let cluster = body.cluster(mesh.id().cluster)?;
        mesh.self_contacts_enabled().then(|| cluster.particles())
    };
    let [Some(first), Some(second)] = pair.map(particles) else {
        return false;
    };
    first.iter().all(|own| second.binary_search(own).is_err())
}
