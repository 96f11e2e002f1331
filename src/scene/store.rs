//! A scene, and the calls that change its bodies.

use core::fmt;
use std::sync::Arc;

use super::body::Body;
use super::handle::{BodyHandle, Slots};
use super::record::{PerVertex, Record};
use super::report::ReportLists;
use super::results::Pair;
use crate::body::{BodyState, Groups};
use crate::point::{check_frame, trajectory};
use crate::response::{Memory, Workspace};
use crate::tangle::{DeepTangle, Tangles};
use crate::world::World;
use crate::{Error, Frame, Point, Scalar, threads};

pub(super) type Filter = dyn Fn(Pair) -> bool + Send + Sync;

/// Bodies whose positions are `f32` or `f64`. See the [module](super).
///
/// A clone shares the fixed bodies, takes the same handles, and gives the same results bit for bit.
///
/// # Errors
///
/// Every call that takes a handle refuses one that is stale or from another scene. Positions must be
/// finite and one per vertex.
#[derive(Clone)]
pub struct Scene<T> {
    /// A body has the same index in both.
    pub(crate) world: World,
    pub(super) records: Slots<Record<T>>,
    pub(super) filter: Option<Arc<Filter>>,
    /// Those of the positions, if they are known. A clear step leaves none.
    pub(super) tangles: Option<Tangles>,
    /// Those of the last step that was resolved.
    pub(super) deep_tangles: Vec<DeepTangle>,
    pub(super) memory: Memory,
    /// The last report's lists, which the next reuses unless the caller still has them.
    pub(super) lists: Arc<ReportLists>,
    pub(super) workspace: Workspace,
}

impl<T: Scalar> Scene<T> {
    /// A scene with no bodies.
    pub fn new() -> Self {
        Self {
            world: World::default(),
            records: Slots::new(),
            filter: None,
            tangles: None,
            deep_tangles: Vec::new(),
            memory: Memory::new(),
            lists: Arc::default(),
            workspace: Workspace::default(),
        }
    }

    /// Adds a body. It fails if one of the body's settings is invalid.
    pub fn insert(&mut self, body: Body<T>) -> Result<BodyHandle, Error> {
        let (state, record) = body.build()?;
        let handle = self.records.insert(record);
        self.world.bodies.set(handle.index(), Some(state));
        self.tangles = None;
        Ok(handle)
    }

    /// Takes a body out, which makes its handle stale.
    pub fn remove(&mut self, body: BodyHandle) -> Result<(), Error> {
        self.records.remove(body)?;
        self.world.bodies.set(body.index(), None);
        self.memory.forget_body(body.index());
        self.tangles.take_if(|tangles| !tangles.is_empty());
        Ok(())
    }

    /// Puts another body in the place of one, as after a tear or remeshing. The handle stays valid,
    /// and the target is cleared.
    ///
    /// No setting carries over. Give the new body its [rest](Body::rest) shape, or its neighbours are
    /// judged as it is now. Copies of a split vertex touch, and [`resolve`](Self::resolve) parts them. A
    /// vertex that has lost all its triangles is a particle.
    pub fn replace(&mut self, body: BodyHandle, with: Body<T>) -> Result<(), Error> {
        let record = self.records.get_mut(body)?;
        let state;
        (state, *record) = with.build()?;
        self.world.bodies.set(body.index(), Some(state));
        self.memory.forget_body(body.index());
        self.tangles = None;
        Ok(())
    }

    /// Moves a fixed, scripted or deformable body without sweeping it, and clears its target. Its
    /// rest shape stays.
    pub fn teleport<P: Point<T>>(
        &mut self,
        body: BodyHandle,
        positions: &[P],
    ) -> Result<(), Error> {
        // Editing copies a shared body and outdates kept candidates, so the checks come first.
        let count = self.records.get(body)?.positions.len();
        self.check_has_positions(body)?;
        Error::check_count("positions", positions.len(), count)?;
        check_frame(positions, None)?;
        self.edit(body).shape_mut().load_frame(positions)?;
        self.edit(body).has_target = false;
        self.memory.forget_body(body.index());
        let stored = Arc::make_mut(&mut self.records.get_mut(body)?.positions);
        threads::fill(stored, positions.len(), |vertex| positions[vertex].into());
        Ok(())
    }

    /// Says where a body is to be at the end of the step. It fails for a fixed body, and for a
    /// rigid one, which takes a [pose](Self::set_target_pose).
    pub fn set_target<P: Point<T>>(&mut self, body: BodyHandle, target: &[P]) -> Result<(), Error> {
        let (index, start) = (body.index(), &self.records.get(body)?.positions);
        if self.world.bodies[index].settings.is_fixed() {
            return Err(Error::FixedBody { index });
        }
        self.check_has_positions(body)?;
        Error::check_count("target", target.len(), start.len())?;
        check_frame(target, Some(Frame::End))?;
        let state = self.world.bodies.moving(index);
        state.has_target = true;
        threads::fill(&mut state.shape_mut().trajectories, start.len(), |vertex| {
            trajectory(start[vertex], target[vertex].into())
        });
        Ok(())
    }

    /// Changes which other bodies a body collides with.
    pub fn set_groups(&mut self, body: BodyHandle, groups: Groups) -> Result<(), Error> {
        self.records.get(body)?;
        self.edit(body).settings.groups = groups.0;
        Ok(())
    }

    /// Changes a deformable body's inverse masses, as when a vertex is pinned or let go.
    pub fn set_inverse_masses<R: Scalar>(
        &mut self,
        body: BodyHandle,
        inverse_masses: &[R],
    ) -> Result<(), Error> {
        let (record, inverse_masses) =
            (self.records.get_mut(body)?, PerVertex::each(inverse_masses));
        record.check_inverse_masses(&inverse_masses, &self.world.bodies[body.index()].settings)?;
        record.inverse_masses = inverse_masses;
        self.world.forget_choices();
        Ok(())
    }

    /// Keeps only the pairs for which `filter` is true, in every query and in the response. An
    /// intersection is dropped when any pair of its two elements is.
    ///
    /// It is called from any thread, in no fixed order, and only for pairs that come close. So it
    /// saves little time, where [`Groups`] save all of it.
    pub fn set_filter(&mut self, filter: impl Fn(Pair) -> bool + Send + Sync + 'static) {
        self.filter = Some(Arc::new(filter));
        self.tangles = None;
    }

    /// Keeps every pair again.
    pub fn clear_filter(&mut self) {
        (self.filter, self.tangles) = (None, None);
    }

    /// Makes a query fail quickly with [`Error::TooManyResults`] when it would list more than this.
    /// A body that has collapsed, or a margin as large as the scene, gives a result for every pair.
    /// Contacts count before their duplicates are removed.
    pub fn set_result_limit(&mut self, limit: Option<usize>) {
        self.world.limit = limit;
    }

    /// The bodies, in the order of their indices.
    pub fn bodies(&self) -> impl Iterator<Item = BodyHandle> {
        self.records.handles()
    }

    /// Whether a handle names a body of this scene.
    pub fn contains(&self, body: BodyHandle) -> bool {
        self.records.get(body).is_ok()
    }

    /// Where a body is at the start of the step. Those of a rigid body are in its own frame, and
    /// its [motion](Self::motion) places them.
    pub fn positions(&self, body: BodyHandle) -> Result<&[[T; 3]], Error> {
        Ok(&self.records.get(body)?.positions)
    }

    /// A body's triangles, which results name by their index.
    pub fn triangles(&self, body: BodyHandle) -> Result<&[[u32; 3]], Error> {
        self.records.get(body)?;
        Ok(&self.world.bodies[body.index()].shape().topology.triangles)
    }

    /// The handle is valid.
    fn check_has_positions(&self, body: BodyHandle) -> Result<(), Error> {
        let (index, state) = (body.index(), &self.world.bodies[body.index()]);
        let reason = match state.motion() {
            _ if state.geometry.is_straight() => return Ok(()),
            Some(_) => "is rigid, so it takes a pose and not positions",
            None => "is a half-space, which only `replace` can move",
        };
        Err(Error::WrongKindOfBody { index, reason })
    }

    /// For a change that may bring pairs together. The handle is valid.
    fn edit(&mut self, body: BodyHandle) -> &mut BodyState {
        self.tangles = None;
        self.world.bodies.edit(body.index())
    }
}

impl<T: Scalar> Default for Scene<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> fmt::Debug for Scene<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene")
            .field("bodies", &self.records.handles().count())
            .finish_non_exhaustive()
    }
}
