//! One body of a world: its shape and settings, and what has been computed from its present step.

use std::sync::Arc;

use super::cluster::MOST_PLAIN_VALENCE;
use super::geometry::{Geometry, Settings};
use super::neighbours::Neighbours;
use super::rules::{CHANGED, FREE, Gaps, Rules, SmoothPatches};
use super::shape::Shape;
use super::smoothness::Smoothness;
use super::star;
use super::stars::Stars;
use crate::broad::{Node, Tags};
use crate::pair_motion::Motion;
use crate::simd::{best_level, dispatch_f64};
use crate::{Error, threads};

const STARS_PER_JOB: usize = 512;

/// How much of what was computed from the trajectories is out of date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stale {
    Nothing,
    /// What depends on the vertices that are marked as changed.
    Changes,
    Everything,
}

#[derive(Clone)]
pub(crate) struct BodyState {
    shape: Arc<Shape>,
    pub(crate) geometry: Geometry,
    pub(crate) settings: Settings,
    /// `Some` turns the neighbour rule on: primitives that are near along the edges must touch to
    /// collide.
    pub(crate) neighbours: Option<Neighbours>,
    /// False if the body is known to end the step where it starts.
    pub(crate) has_target: bool,
    /// The first query, by the bodies' clock, since which it has had no target and has not been changed.
    pub(super) still_since: Option<u64>,
    /// The vertices that the last edit of the step has changed, or empty for none. A sweep with
    /// [`Rules::only_changed`](super::Rules::only_changed) looks at their pairs alone.
    changed: Vec<bool>,
    /// The same for a rigid body, which changes as a whole.
    is_pose_changed: bool,
    tree_state: Stale,
    pub(crate) stars: Stars,
    star_state: Stale,
    /// The gaps that the stars were tested with.
    star_gaps: Gaps,
    /// It is up to date with the stars, if their gaps single out smooth patches.
    pub(crate) smoothness: Smoothness,
}

impl BodyState {
    /// The shape's tree must be fitted, unless its trajectories are loaded through [`Self::shape_mut`].
    pub(crate) fn new(shape: Arc<Shape>, geometry: Geometry, settings: Settings) -> Self {
        Self {
            shape,
            settings,
            geometry,
            neighbours: None,
            has_target: false,
            still_since: None,
            changed: Vec::new(),
            is_pose_changed: false,
            tree_state: Stale::Nothing,
            stars: Stars::default(),
            star_state: Stale::Everything,
            star_gaps: Gaps::NONE,
            smoothness: Smoothness::default(),
        }
    }

    #[inline(always)]
    pub(crate) fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The shape, for any change. It is copied first if it is shared.
    pub(crate) fn shape_mut(&mut self) -> &mut Shape {
        (self.tree_state, self.star_state) = (Stale::Everything, Stale::Everything);
        self.changed.clear();
        self.still_since = None;
        Arc::make_mut(&mut self.shape)
    }

    /// The shape, for a caller who will move only the flagged vertices. Only their leaves and stars
    /// are then computed again.
    pub(crate) fn shape_with_changes(&mut self, changed: &[bool]) -> &mut Shape {
        for state in [&mut self.tree_state, &mut self.star_state] {
            // The new flags replace the old ones, so an earlier change that no query has seen
            // would be missed unless everything is computed again.
            *state = if *state == Stale::Nothing {
                Stale::Changes
            } else {
                Stale::Everything
            };
        }
        self.changed.clear();
        self.changed.extend_from_slice(changed);
        self.still_since = None;
        Arc::make_mut(&mut self.shape)
    }

    /// Replaces a rigid body's motion. With `is_changed`, a sweep of changes looks at its pairs.
    pub(crate) fn set_motion(&mut self, motion: Motion, is_changed: bool) {
        debug_assert!(self.motion().is_some(), "only a rigid body has a motion");
        self.still_since = None;
        if let Geometry::Rigid(own) = &mut self.geometry {
            (**own, self.is_pose_changed, self.has_target) = (motion, is_changed, true);
        }
    }

    /// [`CHANGED`] for a rigid body whose pose has been edited, and otherwise 0.
    #[inline(always)]
    fn pose_flag(&self) -> u8 {
        u8::from(self.is_pose_changed) * CHANGED
    }

    /// Clears the flags of the last edit, so that a sweep of changes passes over this body.
    pub(crate) fn forget_changes(&mut self) {
        self.is_pose_changed = false;
        for state in [&mut self.tree_state, &mut self.star_state] {
            if *state == Stale::Changes {
                *state = Stale::Everything;
            }
        }
        self.changed.clear();
    }

    /// Makes the body stay where it is at the start (0) or at the end (1).
    pub(crate) fn rest_at(&mut self, frame: usize) {
        (self.has_target, self.still_since) = (false, None);
        if let Geometry::Rigid(motion) = &mut self.geometry {
            (**motion, self.is_pose_changed) = (motion.resting(frame), false);
            return;
        }
        threads::for_each_chunk(
            &mut self.shape_mut().trajectories,
            1 << 13,
            |_, trajectories| {
                trajectories
                    .as_flattened_mut()
                    .iter_mut()
                    .for_each(|couple| *couple = [couple[frame]; 2]);
            },
        );
    }

    /// Whether it has been still from a query on, by the bodies' clock. A fixed body changes only
    /// with the bodies' revision.
    #[inline(always)]
    pub(crate) fn is_still_since(&self, query: u64) -> bool {
        self.still_since.is_some_and(|since| since <= query)
            || (self.settings.is_fixed() && query > 0)
    }

    /// Whether a response may move its vertices one by one.
    #[inline(always)]
    pub(crate) fn is_deformable(&self) -> bool {
        self.settings.is_dynamic() && self.geometry.is_straight()
    }

    /// The radius of a primitive.
    #[inline(always)]
    pub(crate) fn radius_of(&self, vertices: &[u32]) -> f64 {
        self.radius_over(self.shape.radius_of(vertices))
    }

    pub(crate) fn largest_radius(&self) -> f64 {
        let tree = &self.shape.tree;
        self.radius_over(tree.root().map_or(0.0, |root| tree.node(root).radius))
    }

    /// The larger of the body's radius and one from its shape.
    #[inline(always)]
    pub(crate) fn radius_over(&self, radius: f64) -> f64 {
        if radius > self.settings.radius {
            radius
        } else {
            self.settings.radius
        }
    }

    /// The tags of a primitive or a cell.
    #[inline(always)]
    pub(crate) fn tags_of(&self, vertices: &[u32]) -> Tags {
        Tags {
            groups: self.shape.groups_of(vertices),
            flags: self.shape.flags_of(vertices, &self.changed) | self.pose_flag(),
            ..Node::BLANK.tags
        }
    }

    /// The tags of a node of the shape's tree. The node may still be flagged from an edit that has
    /// since been forgotten, so that flag is masked.
    #[inline(always)]
    pub(crate) fn tags_at(&self, node: &Node) -> Tags {
        let outdated = if self.changed.is_empty() { CHANGED } else { 0 };
        Tags {
            flags: node.tags.flags & !outdated | self.pose_flag(),
            ..node.tags
        }
    }

    /// The leaf that stands for this body in a top-level tree, or `None` if it has no cells.
    pub(crate) fn as_leaf(&self, body: u32) -> Option<Node> {
        let mut node = *self.shape.tree.node(self.shape.tree.root()?);
        if let Some(corners) = self.outline(&node) {
            node.set_corners(corners);
        }
        let cleared = if self.settings.meets_obstacles {
            0
        } else {
            FREE
        };
        node.radius = self.radius_over(node.radius);
        node.tags = Tags {
            groups: self.settings.groups,
            flags: self.tags_at(&node).flags & !cleared,
            min_id: body,
            hub: Tags::NO_HUB,
        };
        Some(node)
    }

    /// Panics unless the body's parts agree with each other. It takes constant time.
    pub(crate) fn assert_well_formed(&self) {
        let (settings, count) = (&self.settings, self.shape.topology.vertex_count);
        let is_rigid = self.motion().is_some();
        assert!(
            !(settings.is_fixed() && self.has_target),
            "a fixed body has no target"
        );
        assert!(
            self.geometry.half_space().is_none() || (settings.is_fixed() && count == 1),
            "a half-space is a fixed body of one vertex"
        );
        assert!(
            !(is_rigid && settings.collides_with_itself),
            "a rigid body never meets itself"
        );
        assert!(
            if is_rigid {
                self.changed.is_empty()
            } else {
                !self.is_pose_changed
            },
            "a rigid body changes as a whole, and any other vertex by vertex"
        );
        let shape = &*self.shape;
        let lengths = [
            shape.trajectories.len(),
            shape.radii.len(),
            shape.groups.len(),
            shape.is_free.len(),
            self.changed.len(),
            self.stars.of_vertices.len(),
        ];
        assert!(
            lengths.iter().all(|&length| length == 0 || length == count),
            "a list for the vertices is empty or has an entry for each"
        );
    }

    /// How many vertices [`Self::prepare`] has to read.
    pub(crate) fn work(&self, rules: Option<&Rules>) -> usize {
        let is_ready = self.tree_state == Stale::Nothing
            && rules.is_none_or(|rules| self.stale_stars(rules) == Stale::Nothing);
        if is_ready {
            0
        } else {
            self.shape.trajectories.len()
        }
    }

    pub(crate) fn prepare_neighbours(&mut self, gaps: Gaps) -> Result<(), Error> {
        let is_needed = self.settings.collides_with_itself && gaps.scale > 0.0;
        match self.neighbours.as_mut().filter(|_| is_needed) {
            Some(neighbours) => neighbours.prepare(&self.shape, self.settings.radius, gaps),
            None => Ok(()),
        }
    }

    /// Brings the tree up to date, and with a query's rules the stars too.
    pub(crate) fn prepare(&mut self, rules: Option<&Rules>) {
        if cfg!(debug_assertions) {
            self.assert_well_formed();
        }
        if self.tree_state != Stale::Nothing {
            let skips_unchanged = self.tree_state == Stale::Changes;
            Arc::make_mut(&mut self.shape).fit(&self.changed, skips_unchanged);
            self.tree_state = Stale::Nothing;
        }
        let Some(rules) = rules else { return };
        let (stale, gaps) = (self.stale_stars(rules), rules.gaps);
        if stale != Stale::Nothing {
            self.test_stars(gaps, stale == Stale::Changes);
            if gaps.smooth_patches != SmoothPatches::Tested {
                self.smoothness.update(&self.shape, gaps.smooth_patches);
            }
            (self.star_state, self.star_gaps) = (Stale::Nothing, gaps);
        }
    }

    fn stale_stars(&self, rules: &Rules) -> Stale {
        match self.settings.collides_with_itself && !self.is_still_since(rules.known_until) {
            false => Stale::Nothing,
            true if rules.gaps == self.star_gaps => self.star_state,
            true => Stale::Everything,
        }
    }

    fn test_stars(&mut self, gaps: Gaps, skips_unchanged: bool) {
        let mut stars = core::mem::take(&mut self.stars.of_vertices);
        let (rings, trajectories) = (&self.shape.topology.rings, &self.shape.trajectories[..]);
        if stars.len() != trajectories.len() {
            stars = vec![0.0; trajectories.len()];
        }
        threads::for_each_chunk(&mut stars, STARS_PER_JOB, |first, stars| {
            dispatch_f64!(best_level(), simd => for (star, centre) in stars.iter_mut().zip(first as u32..) {
                let ring = rings.get(centre);
                let is_changed = |&vertex: &u32| self.changed[vertex as usize];
                if skips_unchanged && !is_changed(&centre) && !ring.iter().any(is_changed) {
                    continue;
                }
                // A hub is on no smooth patch, and its star must clear whole pairs of leaves.
                let is_hub = ring.len() > MOST_PLAIN_VALENCE;
                if gaps.smooth_patches == SmoothPatches::Skipped && !is_hub {
                    continue;
                }
                let radius = self.radius_of(ring).max(self.radius_of(&[centre]));
                let reach = if is_hub { gaps } else { gaps.on_smooth_patch() }.reach([radius; 2]);
                *star = if reach > 0.0 {
                    star::clear_until::<_, true>(simd, centre, ring, trajectories, reach)
                } else {
                    star::clear_until::<_, false>(simd, centre, ring, trajectories, reach)
                };
            });
        });
        self.stars.of_vertices = stars;
        self.stars.sum_up(&self.shape);
    }
}
