//! The store of a world's bodies, and the two top-level trees over them.
//!
//! One tree has the bodies that can move, and is refitted for each query. The other has the fixed
//! bodies, and is fitted only when one of them is added or edited. So a large level costs a step
//! nothing until something comes near it.

use core::ops::Index;

use super::geometry::Settings;
use super::rules::{AWAKE, Gaps, Rules};
use super::state::BodyState;
use crate::broad::{Node, Tree};
use crate::pair_motion::Motion;
use crate::{Error, threads};

/// Less work than this, in vertices, is not worth a thread.
const VERTICES_PER_JOB: usize = 2048;

/// A tree with a leaf for each body that has cells. The leaf's [`min_id`](crate::broad::Tags::min_id)
/// is the body's index.
#[derive(Clone, Default)]
pub(crate) struct TopLevelTree {
    pub(crate) tree: Tree,
    /// A body has been added, removed or edited, so the leaves must be listed again.
    is_stale: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Bodies {
    /// A body's index is its place here. A removed body leaves `None`.
    slots: Vec<Option<BodyState>>,
    /// The tree of the bodies that can move, and that of the fixed ones.
    pub(crate) top_levels: [TopLevelTree; 2],
    /// The bodies that can move or that collide with themselves, in order. Only these need
    /// preparing for a query.
    active: Vec<u32>,
    /// How many bodies need the turning tests: the rigid ones and the half-spaces.
    pub(crate) turning_count: usize,
    /// Counts the edits other than setting a target. Kept candidates are out of date when it
    /// differs.
    pub(crate) revision: u64,
    /// Counts the queries.
    pub(crate) clock: u64,
    /// No body has been changed since the trees were fitted.
    is_fitted: bool,
}

impl Index<u32> for Bodies {
    type Output = BodyState;

    #[inline(always)]
    fn index(&self, body: u32) -> &BodyState {
        self.slots[body as usize]
            .as_ref()
            .expect("only present bodies are named")
    }
}

impl Bodies {
    /// Puts a body in a slot, or empties it. The slot exists or is the next.
    pub(crate) fn set(&mut self, body: u32, state: Option<BodyState>) {
        self.slots
            .resize_with(self.slots.len().max(body as usize + 1), || None);
        let slot = &mut self.slots[body as usize];
        for state in slot.iter().chain(&state) {
            self.top_levels[usize::from(state.settings.is_fixed())].is_stale = true;
        }
        let is_turning = |slot: &Option<BodyState>| {
            usize::from(
                slot.as_ref()
                    .is_some_and(|body| !body.geometry.is_straight()),
            )
        };
        self.turning_count = self.turning_count + is_turning(&state) - is_turning(slot);
        *slot = state;
        self.is_fitted = false;
        self.revision += 1;
    }

    /// A body, for any change but to its type or its kind of geometry.
    pub(crate) fn edit(&mut self, body: u32) -> &mut BodyState {
        self.revision += 1;
        self.top_levels[usize::from(self[body].settings.is_fixed())].is_stale = true;
        self.moving(body)
    }

    /// A body, for changes to its trajectories or its motion alone. It marks no top-level tree as
    /// stale, so a fixed body must be changed through [`Self::edit`].
    pub(crate) fn moving(&mut self, body: u32) -> &mut BodyState {
        self.is_fitted = false;
        self.slots[body as usize]
            .as_mut()
            .expect("only present bodies are named")
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, &BodyState)> + Clone {
        (0..)
            .zip(&self.slots)
            .filter_map(|(body, slot)| Some((body, slot.as_ref()?)))
    }

    /// The bodies that are not fixed, in order.
    pub(crate) fn each_moving(&mut self) -> impl Iterator<Item = (u32, &mut BodyState)> {
        self.is_fitted = false;
        let present = (0..)
            .zip(&mut self.slots)
            .filter_map(|(body, slot)| Some((body, slot.as_mut()?)));
        present.filter(|(_, state)| !state.settings.is_fixed())
    }

    /// The bodies that have a target, in order.
    pub(crate) fn each_with_target(&mut self) -> impl Iterator<Item = (u32, &mut BodyState)> {
        self.each_moving().filter(|(_, state)| state.has_target)
    }

    /// Exchanges the start and the end of every trajectory.
    pub(crate) fn reverse_step(&mut self) {
        for (_, state) in self.each_with_target() {
            if let Some(motion) = state.motion() {
                let ([c0, c1], [q0, q1]) = (motion.centres, motion.quaternions);
                state.set_motion(Motion::of(motion.pivot, [c1, c0], [q1, q0]), false);
                continue;
            }
            state
                .shape_mut()
                .trajectories
                .as_flattened_mut()
                .iter_mut()
                .for_each(|couple| couple.reverse());
        }
    }

    /// Whether any vertex may have a radius.
    pub(crate) fn has_radii(&self) -> bool {
        self.iter()
            .any(|(_, state)| state.settings.radius > 0.0 || !state.shape().radii.is_empty())
    }

    pub(crate) fn active(&self) -> &[u32] {
        &self.active
    }

    fn list_active(&self) -> impl Iterator<Item = u32> {
        let is_active = |settings: Settings| !settings.is_fixed() || settings.collides_with_itself;
        self.iter()
            .filter_map(move |(body, state)| is_active(state.settings).then_some(body))
    }

    /// Whether two bodies have both been still from a query on.
    pub(crate) fn are_still_since(&self, [first, second]: [u32; 2], query: u64) -> bool {
        self[first].is_still_since(query) && self[second].is_still_since(query)
    }

    /// Lists the active bodies again if there has been an edit.
    fn refresh_active(&mut self) {
        if self.top_levels.iter().any(|top_level| top_level.is_stale) {
            let mut active = core::mem::take(&mut self.active);
            active.clear();
            active.extend(self.list_active());
            self.active = active;
        }
    }

    /// Notes which bodies are still, and measures the paths between their neighbours.
    pub(crate) fn begin_query(&mut self, gaps: Gaps) -> Result<(), Error> {
        self.refresh_active();
        self.clock += 1;
        for &body in &self.active {
            if let Some(state) = &mut self.slots[body as usize] {
                if !state.has_target {
                    state.still_since.get_or_insert(self.clock);
                }
                state.prepare_neighbours(gaps)?;
            }
        }
        Ok(())
    }

    /// Brings every tree and star up to date. [`Self::begin_query`] comes first.
    pub(crate) fn prepare_trees(&mut self, rules: &Rules) {
        self.prepare(Some(rules));
    }

    /// Brings the trees alone up to date, for a question about one point. It takes no time if they are.
    pub(crate) fn fit_trees(&mut self) {
        if !self.is_fitted {
            self.refresh_active();
            self.prepare(None);
        }
    }

    fn prepare(&mut self, rules: Option<&Rules>) {
        let work: usize = self.active.iter().map(|&body| self[body].work(rules)).sum();
        if self.top_levels[1].is_stale || work > 0 {
            // Fixed bodies that come before or after all active ones need not even be looked at.
            let span = match (self.active.first(), self.active.last()) {
                (Some(&first), Some(&last)) if !self.top_levels[1].is_stale => {
                    first as usize..last as usize + 1
                }
                _ => 0..self.slots.len(),
            };
            let size = span.len().div_ceil((work / VERTICES_PER_JOB).max(1)).max(1);
            threads::for_each_chunk(&mut self.slots[span], size, |_, slots| {
                slots
                    .iter_mut()
                    .flatten()
                    .for_each(|state| state.prepare(rules));
            });
        }
        let was_edited = self.top_levels.iter().any(|top_level| top_level.is_stale);
        let mut top_levels = core::mem::take(&mut self.top_levels);
        let as_leaf = |body: u32| {
            let (state, mut leaf) = (&self[body], self[body].as_leaf(body)?);
            if !state.settings.is_fixed()
                && rules.is_some_and(|rules| !state.is_still_since(rules.known_until))
            {
                leaf.tags.flags |= AWAKE;
            }
            Some(leaf)
        };
        for (top_level, is_fixed) in top_levels.iter_mut().zip([false, true]) {
            if top_level.is_stale {
                let members = self
                    .iter()
                    .filter(|(_, state)| state.settings.is_fixed() == is_fixed);
                let leaves = members.filter_map(|(body, _)| as_leaf(body));
                top_level.tree.reset(leaves.clone().count());
                top_level
                    .tree
                    .leaves_mut()
                    .iter_mut()
                    .zip(leaves)
                    .for_each(|(place, leaf)| *place = leaf);
            } else if is_fixed {
                continue;
            } else {
                threads::for_each_chunk(
                    top_level.tree.leaves_mut(),
                    VERTICES_PER_JOB,
                    |_, leaves| {
                        for leaf in leaves {
                            *leaf = as_leaf(leaf.tags.min_id).unwrap_or(Node::BLANK);
                        }
                    },
                );
            }
            top_level.tree.fit(|leaf| leaf.centre(0));
            top_level.is_stale = false;
        }
        (self.top_levels, self.is_fitted) = (top_levels, true);
        // The check reads every body, which only a query after an edit does anyway.
        if cfg!(debug_assertions) && was_edited {
            self.assert_well_formed();
        }
    }

    /// Panics unless what is derived from the bodies agrees with them. The trees must be prepared.
    pub(crate) fn assert_well_formed(&self) {
        self.iter()
            .for_each(|(_, state)| state.assert_well_formed());
        let turning = self
            .iter()
            .filter(|(_, state)| !state.geometry.is_straight());
        assert_eq!(
            self.turning_count,
            turning.count(),
            "the count of turning bodies is right"
        );
        assert!(
            self.list_active().eq(self.active.iter().copied()),
            "the active bodies are listed"
        );
        for (top_level, is_fixed) in self.top_levels.iter().zip([false, true]) {
            let members = self.iter().filter(|(_, state)| {
                state.settings.is_fixed() == is_fixed && state.shape().tree.root().is_some()
            });
            let leaves = top_level.tree.leaves().iter().map(|leaf| leaf.tags.min_id);
            assert!(
                leaves.eq(members.map(|(body, _)| body)),
                "each body with cells has one leaf, in the top-level tree of its type"
            );
        }
    }
}
