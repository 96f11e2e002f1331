//! Changes where a step ends, and can undo that.
//!
//! Safe steps, local steps and the response all work the same way: move some targets, commit them to
//! the bodies, sweep what has changed, and repeat until the sweep is clear. After an error or a panic they
//! roll back, so that a call that fails changes nothing.

use super::undo::or_undo;
use crate::Scalar;
use crate::body::{Bodies, BodyState};
use crate::number::vector::per_axis;
use crate::pair_motion::Motion;
use crate::point::{Xyz, between, position};
use crate::world::World;

/// Where a body is to end the step.
#[derive(Clone)]
enum Target {
    /// A position for each vertex.
    Points(Vec<Xyz>),
    /// The motion to a rigid body's end pose. It is kept whole, because the sign of its first
    /// quaternion depends on the second.
    Pose(Box<Motion>),
}

impl Default for Target {
    fn default() -> Self {
        Self::Points(Vec::new())
    }
}

impl Target {
    /// Copies a body's present target, into this one's memory where that suits.
    fn read(&mut self, state: &BodyState) {
        let ends = state
            .shape()
            .trajectories
            .iter()
            .map(|own| position(own, 1));
        match (state.motion(), &mut *self) {
            (Some(motion), Self::Pose(own)) => **own = *motion,
            (Some(motion), Self::Points(_)) => *self = Self::Pose(Box::new(*motion)),
            (None, Self::Points(own)) => {
                own.clear();
                own.extend(ends);
            }
            (None, Self::Pose(_)) => *self = Self::Points(ends.collect()),
        }
    }

    /// Gives a body this target. The next sweep of changes looks at the marked vertices.
    fn write(&self, state: &mut BodyState, is_marked: &[bool]) {
        match self {
            Self::Points(points) => {
                state.has_target = true;
                let trajectories = &mut state.shape_with_changes(is_marked).trajectories;
                for (own, point) in trajectories.iter_mut().zip(points) {
                    (0..3).for_each(|axis| own[axis][1] = point[axis]);
                }
            }
            Self::Pose(motion) => state.set_motion(**motion, true),
        }
    }
}

/// The edit of one body's target.
///
/// A *mover* is a part that can be moved by itself: a vertex, or the whole of a rigid body.
#[derive(Clone, Default)]
pub(crate) struct BodyEdit {
    /// False while the other fields are left over from an earlier edit.
    is_open: bool,
    original: Target,
    edited: Target,
    /// For each mover, whether the sweep after the next commit has to look at its pairs.
    is_marked: Vec<bool>,
}

/// How many movers a body has.
pub(super) fn mover_count(state: &BodyState) -> usize {
    state
        .motion()
        .map_or(state.shape().trajectories.len(), |_| 1)
}

impl BodyEdit {
    /// Has the next sweep of changes look at a mover's pairs. A mover whose target changes must be
    /// marked, or the change is not committed.
    pub(crate) fn mark(&mut self, mover: usize) {
        self.is_marked[mover] = true;
    }

    /// Sets the target of a vertex of a body that is not rigid.
    pub(crate) fn set_point(&mut self, vertex: usize, point: Xyz) {
        debug_assert!(matches!(self.edited, Target::Points(_)));
        if let Target::Points(points) = &mut self.edited {
            points[vertex] = point;
        }
    }

    /// Sets the motion of a rigid body.
    pub(crate) fn set_motion(&mut self, motion: Motion) {
        debug_assert!(matches!(self.edited, Target::Pose(_)));
        if let Target::Pose(own) = &mut self.edited {
            **own = motion;
        }
    }

    /// Sends a mover a share of the way to its original target, rounded to `T`, and marks it.
    pub(crate) fn shorten<T: Scalar>(&mut self, state: &BodyState, mover: usize, share: f64) {
        let end = |from: f64, to: f64| T::nearest(between(from, to, share)).into();
        match &self.original {
            Target::Points(points) => {
                let (from, to) = (state.shape().position(mover as u32, 0), points[mover]);
                self.set_point(mover, per_axis!(k => end(from[k], to[k])));
            }
            // The centre and the quaternion are both linear in time, so this stays on the same path.
            Target::Pose(motion) => {
                let ([c0, c1], [q0, q1]) = (motion.centres, motion.quaternions);
                let turned: [f64; 4] = core::array::from_fn(|i| end(q0[i], q1[i]));
                // A subnormal quaternion can round to zero.
                let turned = if turned == [0.0; 4] { q0 } else { turned };
                let centre = per_axis!(k => end(c0[k], c1[k]));
                self.set_motion(Motion::of(motion.pivot, [c0, centre], [q0, turned]));
            }
        }
        self.mark(mover);
    }
}

/// The edit of a whole step. A body's target is copied only when it is first edited.
#[derive(Clone, Default)]
pub(crate) struct Edit {
    /// By the bodies' indices.
    bodies: Vec<BodyEdit>,
}

impl Edit {
    /// Starts another edit, in the memory of the last.
    pub(crate) fn begin(&mut self) {
        self.bodies.iter_mut().for_each(|edit| edit.is_open = false);
    }

    /// The edit of a body that is not fixed.
    pub(crate) fn body(&mut self, bodies: &Bodies, body: u32) -> &mut BodyEdit {
        if self.bodies.len() <= body as usize {
            self.bodies
                .resize_with(body as usize + 1, BodyEdit::default);
        }
        let (edit, state) = (&mut self.bodies[body as usize], &bodies[body]);
        debug_assert!(!state.settings.is_fixed(), "a fixed body has no target");
        if !core::mem::replace(&mut edit.is_open, true) {
            edit.original.read(state);
            edit.edited.read(state);
            edit.is_marked.clear();
            edit.is_marked.resize(mover_count(state), false);
        }
        edit
    }

    /// Gives the bodies their edited targets. A sweep of changes then looks at the movers that were
    /// marked since the last commit, and at no others.
    pub(crate) fn commit(&mut self, bodies: &mut Bodies) {
        for (body, state) in bodies.each_moving() {
            match self.bodies.get_mut(body as usize) {
                Some(edit) if edit.is_open && edit.is_marked.contains(&true) => {
                    edit.edited.write(state, &edit.is_marked);
                    edit.is_marked.fill(false);
                }
                _ => state.forget_changes(),
            }
        }
    }

    /// Gives the bodies back their original targets, and ends the edit.
    pub(crate) fn rollback(&mut self, bodies: &mut Bodies) {
        for (body, edit) in (0..).zip(&mut self.bodies) {
            if core::mem::take(&mut edit.is_open) {
                edit.is_marked.fill(true);
                edit.original.write(bodies.moving(body), &edit.is_marked);
            }
        }
    }
}

impl World {
    /// Runs `work` with a new edit, and rolls that back unless it succeeds.
    pub(super) fn edited<R, E>(
        &mut self,
        work: impl FnOnce(&mut Self, &mut Edit) -> Result<R, E>,
    ) -> Result<R, E> {
        or_undo(
            (self, Edit::default()),
            |(world, edit)| work(world, edit),
            |(world, edit)| edit.rollback(&mut world.bodies),
        )
    }
}
