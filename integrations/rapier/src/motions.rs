//! Where everything started the step, and where the particles are to end it.

use std::collections::BTreeMap;

use rapier3d::data::Index;
use rapier3d::prelude::*;

use crate::geometry::place;
use crate::sets::Sets;
use crate::tears::Lineage;

/// The step of one soft body's particles.
#[derive(Clone)]
pub(crate) struct Tracks {
    pub start: Vec<Vector>,
    /// Where Rapier took them.
    pub target: Vec<Vector>,
    /// The same with the guard's corrections so far.
    pub end: Vec<Vector>,
    pub lineage: Lineage,
    /// The particles that started in one place with a twin, each with that place and another near it.
    pub copies: BTreeMap<usize, [Vector; 2]>,
}

/// How a body that is not fixed began the step. Its end is in Rapier's set.
#[derive(Clone, Copy)]
struct Start {
    body: RigidBodyHandle,
    pose: Pose,
    velocity: Vector,
    /// It has bounced between two of Rapier's CCD substeps, so that its path is not known.
    is_bent: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Motions {
    /// By the slots of the bodies.
    starts: Vec<Option<Start>>,
    /// Some rigid body has CCD enabled.
    pub has_bullets: bool,
    /// Where the last step left the links of multibodies.
    links: BTreeMap<Index, Pose>,
    /// The enabled soft bodies.
    pub soft: BTreeMap<Index, Tracks>,
}

/// The angle between two poses, or up to 11% more.
pub(crate) fn turn_between(poses: [Pose; 2]) -> f32 {
    // The quaternions are 2 sin(θ/4) apart. Up to half a turn, θ is at most π/√2 times that.
    let [q, r] = poses.map(|pose| pose.rotation);
    2.23 * (q - r)
        .length_squared()
        .min((q + r).length_squared())
        .sqrt()
}

impl Motions {
    pub fn note_starts(&mut self, bodies: &RigidBodySet, soft_bodies: &SoftBodySet) {
        self.starts.clear();
        self.has_bullets = false;
        for (body, own) in bodies.iter() {
            self.has_bullets |= own.is_ccd_enabled();
            if !own.is_fixed() {
                self.starts.resize(slot(body), None);
                self.starts.push(Some(Start {
                    body,
                    pose: *own.position(),
                    velocity: own.linvel(),
                    is_bent: false,
                }));
            }
        }

        let mut known = std::mem::take(&mut self.soft);
        for (handle, body) in soft_bodies.iter().filter(|(_, body)| body.is_enabled()) {
            let tracks = known.remove(&handle.0).filter(|own| own.lineage.fits(body));
            let mut tracks = tracks.unwrap_or_else(|| Tracks::new(body));
            tracks.start.clear();
            tracks.start.extend(body.particle_positions());
            self.soft.insert(handle.0, tracks);
        }
    }

    pub fn note_ends(&mut self, sets: &Sets) {
        self.place_links(sets);
        self.find_bent_paths(sets);

        let soft_bodies = &*sets.soft_bodies;
        let enabled = || soft_bodies.iter().filter(|(_, body)| body.is_enabled());
        let is_known = |handle: SoftBodyHandle, body| {
            self.soft
                .get(&handle.0)
                .is_some_and(|own| own.lineage.fits(body))
        };
        let torn = enabled().filter(|&(handle, body)| !is_known(handle, body));
        let torn = Vec::from_iter(torn.map(|(handle, body)| (handle.0, self.piece(handle, body))));
        self.soft.extend(torn);
        self.soft.retain(|&index, tracks| {
            let body = soft_bodies.get(SoftBodyHandle(index));
            let body = body.filter(|body| body.is_enabled());
            tracks.target.clear();
            (tracks.target).extend(body.into_iter().flat_map(|body| body.particle_positions()));
            body.is_some()
        });
        let (at_start, at_end) = (
            self.copies(|own| &own.start),
            self.copies(|own| &own.target),
        );
        for (body, tracks) in &mut self.soft {
            let [at_start, at_end] =
                [&at_start, &at_end].map(|all| all.get(body).map_or(&[][..], Vec::as_slice));
            tracks.copies = tracks.lineage.part(&mut tracks.start, at_start);
            tracks.lineage.part(&mut tracks.target, at_end);
            tracks.end.clone_from(&tracks.target);
        }
    }

    /// Rapier begins its step by putting each link where the root and the joints say, which is a teleport.
    fn place_links(&mut self, sets: &Sets) {
        let earlier = std::mem::take(&mut self.links);
        for multibody in sets.multibody_joints.multibodies() {
            let root = multibody.root().rigid_body_handle();
            let [root_start, _] = self.poses(root, sets.bodies);
            for link in multibody.links().map(MultibodyLink::rigid_body_handle) {
                let [start, end] = self.poses(link, sets.bodies);
                self.links.insert(link.0, end);
                let pose = match (earlier.get(&root.0), earlier.get(&link.0)) {
                    _ if link == root => start,
                    (Some(&root_was), Some(&was)) if was == start && root_was == root_start => {
                        start
                    }
                    (Some(root_was), Some(&was)) if was == start => {
                        root_start * root_was.inv_mul(&was)
                    }
                    // It is new, or the caller has moved it.
                    _ => end,
                };
                if let Some(Some(own)) = self.starts.get_mut(slot(link)) {
                    own.pose = pose;
                }
            }
        }
    }

    fn find_bent_paths(&mut self, sets: &Sets) {
        let parameters = sets.integration_parameters;
        if parameters.max_ccd_substeps <= 1 || sets.physics_pipeline.counters.ccd.num_substeps <= 1
        {
            return;
        }
        for start in self.starts.iter_mut().flatten() {
            let body = sets
                .bodies
                .get(start.body)
                .filter(|body| body.body_type() == RigidBodyType::Dynamic);
            // A change of velocity in the middle of the step takes a body this far from its chord.
            let bend = body.map_or(0.0, |body| {
                body.linvel().distance(start.velocity) * parameters.dt / 4.0
            });
            start.is_bent = bend > parameters.prediction_distance();
        }
    }

    /// The tracks of what a tear has left of a body, or split off one.
    fn piece(&self, handle: SoftBodyHandle, body: &SoftBody) -> Tracks {
        let mut piece = Tracks::new(body);
        let whole = self.soft.get(&handle.0);
        if let Some(whole) = whole.or_else(|| self.soft.get(&body.origin()?.0)) {
            let sources = whole.lineage.sources(&piece.lineage);
            for (start, source) in piece.start.iter_mut().zip(sources) {
                *start = source.map_or(*start, |source| whole.start[source as usize]);
            }
        }
        piece
    }

    /// The copies that a tear makes of a particle are in one place, which an exact test calls touching.
    /// For each body, this lists those that still are in one frame.
    fn copies(&self, frame: fn(&Tracks) -> &[Vector]) -> BTreeMap<Index, Vec<usize>> {
        let mut places = Vec::new();
        for (&body, tracks) in self.soft.iter().filter(|(_, own)| own.lineage.is_torn()) {
            let own = frame(tracks).iter().enumerate();
            places.extend(own.map(|(particle, &at)| (place(at), body, particle)));
        }
        places.sort_unstable();
        let mut copies = BTreeMap::<_, Vec<_>>::new();
        let twins = places
            .chunk_by(|a, b| a.0 == b.0)
            .filter(|run| run.len() > 1);
        for &(_, body, particle) in twins.flatten() {
            copies.entry(body).or_default().push(particle);
        }
        copies
    }

    fn start(&self, body: RigidBodyHandle) -> Option<&Start> {
        self.starts
            .get(slot(body))?
            .as_ref()
            .filter(|own| own.body == body)
    }

    pub fn is_bent(&self, body: RigidBodyHandle) -> bool {
        self.start(body).is_some_and(|start| start.is_bent)
    }

    /// A body's poses at the start and at the end.
    pub fn poses(&self, handle: RigidBodyHandle, bodies: &RigidBodySet) -> [Pose; 2] {
        let end = *bodies[handle].position();
        [self.start(handle).map_or(end, |start| start.pose), end]
    }

    pub fn collider_poses(&self, handle: ColliderHandle, sets: &Sets) -> [Pose; 2] {
        let collider = &sets.colliders[handle];
        match collider.parent().zip(collider.position_wrt_parent()) {
            Some((body, local)) => self.poses(body, sets.bodies).map(|pose| pose * local),
            None => [*collider.position(); 2],
        }
    }

    /// The rigid bodies that are not fixed, each with its poses.
    pub fn rigid<'a>(
        &self,
        bodies: &'a RigidBodySet,
    ) -> impl Iterator<Item = (RigidBodyHandle, &'a RigidBody, [Pose; 2])> {
        self.starts.iter().flatten().filter_map(|start| {
            let body = bodies.get(start.body)?;
            Some((start.body, body, [start.pose, *body.position()]))
        })
    }
}

fn slot(body: RigidBodyHandle) -> usize {
    body.into_raw_parts().0 as usize
}

impl Tracks {
    pub fn corrected(&self) -> impl Iterator<Item = usize> {
        (0..self.end.len()).filter(|&own| self.end[own] != self.target[own])
    }

    fn new(body: &SoftBody) -> Self {
        Self {
            start: body.particle_positions().collect(),
            target: Vec::new(),
            end: Vec::new(),
            lineage: Lineage::of(body),
            copies: BTreeMap::new(),
        }
    }
}
