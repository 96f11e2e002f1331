//! One body of a world: a part, which worlds may share, and the settings of this use of it.

use std::sync::Arc;

use fearless_simd::dispatch;

use super::neighbours::Neighbours;
use super::part::Part;
use super::rules::{CHANGED, FREE, Gaps, Groups};
use super::star;
use crate::broad::{Node, Tags};
use crate::course::{HalfSpace, Motion};
use crate::point::Xyz;
use crate::simd::best_level;
use crate::{Error, threads};

const STARS_PER_JOB: usize = 512;

/// How a body meets others.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    /// The least radius of its vertices.
    pub(crate) radius: f64,
    /// The part of that which a response certifies, and its share of the least radius.
    pub(crate) core: f64,
    pub(crate) core_share: f64,
    /// With this, all of its radius is core, and a response stops things this much further out.
    pub(crate) skin: Option<f64>,
    /// Its surface is closed, and a response keeps things out of it.
    pub(crate) is_solid: bool,
    /// A response can move it.
    pub(crate) is_pushed: bool,
    /// These apply between bodies. A part's own groups apply within it.
    pub(crate) groups: [u32; 2],
    /// Two bodies collide only if one of them is free.
    pub(crate) is_free: bool,
    /// It is in the tree of bodies that is not fitted again for each step.
    pub(crate) is_fixed: bool,
    pub(crate) collides_with_itself: bool,
}

impl Settings {
    pub(crate) const FREE: Self = Self {
        radius: 0.0,
        core: 0.0,
        core_share: 0.0,
        skin: None,
        is_solid: false,
        is_pushed: true,
        groups: Groups::ALL.0,
        is_free: true,
        is_fixed: false,
        collides_with_itself: true,
    };
}

/// What a rigid body has beside its part.
#[derive(Clone)]
pub(crate) struct Rigid {
    pub(crate) motion: Motion,
    /// In its own frame, about the pivot. Only a response reads it.
    pub(crate) inverse_inertia: [Xyz; 3],
    /// A sweep of changes looks at its pairs.
    pub(crate) is_changed: bool,
}

/// How much of what was computed from the tracks is out of date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stale {
    Nothing,
    /// What depends on the vertices that are marked as changed.
    Changes,
    Everything,
}

#[derive(Clone)]
pub(crate) struct Instance {
    part: Arc<Part>,
    pub(crate) settings: Settings,
    /// With this, the part is in a frame of its own and never changes.
    pub(crate) rigid: Option<Box<Rigid>>,
    /// With this, the part is its point.
    pub(crate) half_space: Option<Box<HalfSpace>>,
    /// With these, neighbours collide only by touching.
    pub(crate) neighbours: Option<Neighbours>,
    /// Some track may end elsewhere than it starts.
    pub(crate) has_target: bool,
    /// A flag for each vertex that a sweep of changes looks at, or empty for none.
    changed: Vec<bool>,
    tree_state: Stale,
    /// For each vertex, the time up to which its star is clear.
    pub(super) stars: Vec<f32>,
    star_state: Stale,
    star_gaps: Gaps,
}

impl Instance {
    /// The part's tree must be fitted, unless its tracks are loaded through [`Self::part_mut`].
    pub(crate) fn new(part: Arc<Part>, settings: Settings) -> Self {
        Self {
            part,
            settings,
            rigid: None,
            half_space: None,
            neighbours: None,
            has_target: false,
            changed: Vec::new(),
            tree_state: Stale::Nothing,
            stars: Vec::new(),
            star_state: Stale::Everything,
            star_gaps: Gaps::NONE,
        }
    }

    #[inline(always)]
    pub(crate) fn part(&self) -> &Part {
        &self.part
    }

    /// Copies the part first if it is shared.
    pub(crate) fn part_mut(&mut self) -> &mut Part {
        (self.tree_state, self.star_state) = (Stale::Everything, Stale::Everything);
        self.changed.clear();
        Arc::make_mut(&mut self.part)
    }

    /// The part, in which only the tracks of flagged vertices may be changed. The next sweep of
    /// changes looks at the pairs with such a vertex.
    pub(crate) fn part_with_changes(&mut self, changed: &[bool]) -> &mut Part {
        for state in [&mut self.tree_state, &mut self.star_state] {
            // Changes that were never dealt with are no longer flagged.
            *state = if *state == Stale::Nothing {
                Stale::Changes
            } else {
                Stale::Everything
            };
        }
        self.changed.clear();
        self.changed.extend_from_slice(changed);
        Arc::make_mut(&mut self.part)
    }

    /// For a rigid body. A sweep of changes looks at it if it `is_changed`.
    pub(crate) fn set_motion(&mut self, motion: Motion, is_changed: bool) {
        if let Some(rigid) = &mut self.rigid {
            (rigid.motion, rigid.is_changed, self.has_target) = (motion, is_changed, true);
        }
    }

    /// The flag of a rigid body that has changed as a whole.
    #[inline(always)]
    fn whole_change(&self) -> u8 {
        self.rigid
            .as_ref()
            .map_or(0, |rigid| u8::from(rigid.is_changed) * CHANGED)
    }

    /// The next sweep of changes finds none in this body.
    pub(crate) fn forget_changes(&mut self) {
        self.rigid
            .iter_mut()
            .for_each(|rigid| rigid.is_changed = false);
        for state in [&mut self.tree_state, &mut self.star_state] {
            if *state == Stale::Changes {
                *state = Stale::Everything;
            }
        }
        self.changed.clear();
    }

    /// Makes the body stay where it is at the start (0) or at the end (1).
    pub(crate) fn rest_at(&mut self, frame: usize) {
        self.has_target = false;
        if let Some(rigid) = &mut self.rigid {
            (rigid.motion, rigid.is_changed) = (rigid.motion.resting(frame), false);
            return;
        }
        threads::for_each_chunk(&mut self.part_mut().tracks, 1 << 13, |_, tracks| {
            tracks
                .as_flattened_mut()
                .iter_mut()
                .for_each(|couple| *couple = [couple[frame]; 2]);
        });
    }

    /// The radius of a primitive.
    #[inline(always)]
    pub(crate) fn radius_of(&self, vertices: &[u32]) -> f64 {
        self.radius_over(self.part.radius_of(vertices))
    }

    /// A radius of the part, or the body's if that is larger.
    #[inline(always)]
    pub(super) fn radius_over(&self, radius: f64) -> f64 {
        if radius > self.settings.radius {
            radius
        } else {
            self.settings.radius
        }
    }

    /// The tags of a primitive or a cell.
    #[inline(always)]
    pub(super) fn tags_of(&self, vertices: &[u32]) -> Tags {
        Tags {
            groups: self.part.groups_of(vertices),
            flags: self.part.flags_of(vertices, &self.changed) | self.whole_change(),
            ..Node::BLANK.tags
        }
    }

    /// The tags of one of the part's nodes, which may still have the flag of earlier changes.
    #[inline(always)]
    pub(super) fn tags_at(&self, node: &Node) -> Tags {
        let outdated = if self.changed.is_empty() { CHANGED } else { 0 };
        Tags {
            flags: node.tags.flags & !outdated | self.whole_change(),
            ..node.tags
        }
    }

    /// The leaf that stands for this body in a tree of bodies, unless it has no cells.
    pub(super) fn as_leaf(&self, body: u32) -> Option<Node> {
        let mut node = *self.part.tree.node(self.part.tree.root()?);
        if let Some(corners) = self.outline(&node) {
            node.set_corners(corners);
        }
        let bound = if self.settings.is_free { 0 } else { FREE };
        node.radius = self.radius_over(node.radius);
        node.tags = Tags {
            groups: self.settings.groups,
            flags: self.tags_at(&node).flags & !bound,
            least: body,
            hub: Tags::NO_HUB,
        };
        Some(node)
    }

    /// How many vertices [`Self::prepare`] has to read.
    pub(super) fn work(&self, gaps: Gaps) -> usize {
        let is_ready =
            self.tree_state == Stale::Nothing && self.stale_stars(gaps) == Stale::Nothing;
        if is_ready { 0 } else { self.part.tracks.len() }
    }

    pub(crate) fn prepare_neighbours(&mut self, gaps: Gaps) -> Result<(), Error> {
        let is_needed = self.settings.collides_with_itself && gaps.stretch > 0.0;
        match self.neighbours.as_mut().filter(|_| is_needed) {
            Some(neighbours) => neighbours.prepare(&self.part, self.settings.radius, gaps),
            None => Ok(()),
        }
    }

    /// Brings the tree and the stars up to date.
    pub(super) fn prepare(&mut self, gaps: Gaps) {
        if self.tree_state != Stale::Nothing {
            let skips_unchanged = self.tree_state == Stale::Changes;
            Arc::make_mut(&mut self.part).fit(&self.changed, skips_unchanged);
            self.tree_state = Stale::Nothing;
        }
        let stale = self.stale_stars(gaps);
        if stale != Stale::Nothing {
            self.test_stars(gaps, stale == Stale::Changes);
            (self.star_state, self.star_gaps) = (Stale::Nothing, gaps);
        }
    }

    fn stale_stars(&self, gaps: Gaps) -> Stale {
        match self.settings.collides_with_itself {
            false => Stale::Nothing,
            true if gaps == self.star_gaps => self.star_state,
            true => Stale::Everything,
        }
    }

    fn test_stars(&mut self, gaps: Gaps, skips_unchanged: bool) {
        let mut stars = core::mem::take(&mut self.stars);
        let (rings, tracks) = (&self.part.topology.rings, &self.part.tracks[..]);
        if stars.len() != tracks.len() {
            stars = vec![0.0; tracks.len()];
        }
        threads::for_each_chunk(&mut stars, STARS_PER_JOB, |first, stars| {
            dispatch!(best_level(), simd => for (star, centre) in stars.iter_mut().zip(first as u32..) {
                let ring = rings.get(centre);
                let is_changed = |&vertex: &u32| self.changed[vertex as usize];
                if skips_unchanged && !is_changed(&centre) && !ring.iter().any(is_changed) {
                    continue;
                }
                let radius = self.radius_of(ring).max(self.radius_of(&[centre]));
                let reach = gaps.reach([radius; 2]);
                *star = if reach > 0.0 {
                    star::clear_until::<_, true>(simd, centre, ring, tracks, reach)
                } else {
                    star::clear_until::<_, false>(simd, centre, ring, tracks, reach)
                };
            });
        });
        self.stars = stars;
    }
}
