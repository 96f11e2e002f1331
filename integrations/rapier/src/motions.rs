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

#[derive(Clone, Default)]
pub(crate) struct Motions {
    /// The bodies that are not fixed, each with its pose at the start, in the order of their handles.
    /// Their ends are in Rapier's set.
    poses: Vec<(RigidBodyHandle, Pose)>,
    /// The same for the step before.
    earlier: Vec<(RigidBodyHandle, Pose)>,
    /// The enabled soft bodies.
    pub soft: BTreeMap<Index, Tracks>,
}

impl Motions {
    pub fn note_starts(&mut self, bodies: &RigidBodySet, soft_bodies: &SoftBodySet) {
        std::mem::swap(&mut self.poses, &mut self.earlier);
        self.poses.clear();
        let movable = bodies.iter().filter(|(_, body)| !body.is_fixed());
        (self.poses).extend(movable.map(|(handle, body)| (handle, *body.position())));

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
        // A multibody's first step puts its links where its joints say, which is a teleport.
        for link in sets
            .multibody_joints
            .multibodies()
            .flat_map(|own| own.links())
        {
            let handle = link.rigid_body_handle();
            if let (None, Some(index)) = (find(&self.earlier, handle), find(&self.poses, handle)) {
                self.poses[index].1 = *sets.bodies[handle].position();
            }
        }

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

    /// A body's poses at the start and at the end.
    pub fn poses(&self, handle: RigidBodyHandle, bodies: &RigidBodySet) -> [Pose; 2] {
        let end = *bodies[handle].position();
        [
            find(&self.poses, handle).map_or(end, |index| self.poses[index].1),
            end,
        ]
    }

    /// The rigid bodies that are not fixed, each with its poses.
    pub fn rigid<'a>(
        &self,
        bodies: &'a RigidBodySet,
    ) -> impl Iterator<Item = (&'a RigidBody, [Pose; 2])> {
        self.poses.iter().filter_map(|&(handle, start)| {
            let body = bodies.get(handle)?;
            Some((body, [start, *body.position()]))
        })
    }
}

fn find(poses: &[(RigidBodyHandle, Pose)], body: RigidBodyHandle) -> Option<usize> {
    let slot = |handle: RigidBodyHandle| handle.into_raw_parts().0;
    let found = poses.binary_search_by_key(&slot(body), |&(own, _)| slot(own));
    found.ok().filter(|&index| poses[index].0 == body)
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
