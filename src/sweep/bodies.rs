//! The bodies of a world, under two trees: one for those that move and one for those that do not.

use core::ops::Index;

use super::impact::Site;
use super::instance::Instance;
use super::rules::{Gaps, Rules};
use crate::broad::{Node, Tree};
use crate::course::Motion;
use crate::{Error, threads};

/// Less work than this, in vertices, is not worth a thread.
const VERTICES_PER_JOB: usize = 2048;

/// A tree with a leaf for each body, whose tags name that body as their least id.
#[derive(Clone, Default)]
pub(super) struct Canopy {
    pub(super) tree: Tree,
    /// A body has come, gone or been changed by more than a step.
    is_stale: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Bodies {
    /// A body's number is its place here.
    slots: Vec<Option<Instance>>,
    /// For the moving bodies and for the fixed ones.
    pub(super) canopies: [Canopy; 2],
    /// The bodies that move or that collide with themselves, in order. No other is read by a step.
    active: Vec<u32>,
    /// How many are rigid or half-spaces.
    pub(super) curved_count: usize,
    /// Counts the changes that may have added a pair.
    pub(super) revision: u64,
}

impl Index<u32> for Bodies {
    type Output = Instance;

    #[inline(always)]
    fn index(&self, body: u32) -> &Instance {
        self.slots[body as usize]
            .as_ref()
            .expect("only present bodies are named")
    }
}

impl Bodies {
    /// Puts a body in a slot, or empties it. The slot exists or is the next.
    pub(crate) fn set(&mut self, body: u32, instance: Option<Instance>) {
        self.slots
            .resize_with(self.slots.len().max(body as usize + 1), || None);
        let slot = &mut self.slots[body as usize];
        for instance in slot.iter().chain(&instance) {
            self.canopies[usize::from(instance.settings.is_fixed)].is_stale = true;
        }
        let is_curved = |slot: &Option<Instance>| {
            usize::from(slot.as_ref().is_some_and(|body| !body.is_straight()))
        };
        self.curved_count = self.curved_count + is_curved(&instance) - is_curved(slot);
        *slot = instance;
        self.revision += 1;
    }

    /// For changes to anything but [`Settings::is_fixed`](super::Settings::is_fixed).
    pub(crate) fn edit(&mut self, body: u32) -> &mut Instance {
        self.revision += 1;
        self.canopies[usize::from(self[body].settings.is_fixed)].is_stale = true;
        self.moving(body)
    }

    /// For changes to the tracks of a body that is not fixed.
    pub(crate) fn moving(&mut self, body: u32) -> &mut Instance {
        self.slots[body as usize]
            .as_mut()
            .expect("only present bodies are named")
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, &Instance)> + Clone {
        (0..)
            .zip(&self.slots)
            .filter_map(|(body, slot)| Some((body, slot.as_ref()?)))
    }

    /// The bodies that are not fixed, in order.
    pub(crate) fn each_moving(&mut self) -> impl Iterator<Item = (u32, &mut Instance)> {
        let present = (0..)
            .zip(&mut self.slots)
            .filter_map(|(body, slot)| Some((body, slot.as_mut()?)));
        present.filter(|(_, instance)| !instance.settings.is_fixed)
    }

    /// The bodies that have a target, in order.
    pub(crate) fn each_with_target(&mut self) -> impl Iterator<Item = (u32, &mut Instance)> {
        self.each_moving()
            .filter(|(_, instance)| instance.has_target)
    }

    /// Exchanges the start and the end of every track.
    pub(crate) fn reverse_step(&mut self) {
        for (_, instance) in self.each_with_target() {
            if let Some(motion) = instance.motion() {
                let ([c0, c1], [q0, q1]) = (motion.centres, motion.quaternions);
                instance.set_motion(Motion::of(motion.pivot, [c1, c0], [q1, q0]), false);
                continue;
            }
            instance
                .part_mut()
                .tracks
                .as_flattened_mut()
                .iter_mut()
                .for_each(|couple| couple.reverse());
        }
    }

    /// Whether any vertex may have a radius.
    pub(crate) fn has_radii(&self) -> bool {
        self.iter().any(|(_, instance)| {
            instance.settings.radius > 0.0 || !instance.part().radii.is_empty()
        })
    }

    pub(crate) fn has_skins(&self) -> bool {
        self.iter()
            .any(|(_, instance)| instance.settings.skin.is_some())
    }

    /// A share of the gap that covers the cores of every pair.
    pub(crate) fn core_share(&self) -> f64 {
        let shares = self
            .iter()
            .map(|(_, instance)| instance.settings.core_share);
        // The allowance is for the rounding of the sums and of the product.
        shares.fold(0.0, f64::max) * (1.0 + 8.0 * f64::EPSILON)
    }

    pub(super) fn active(&self) -> &[u32] {
        &self.active
    }

    /// Measures the paths between neighbours.
    pub(super) fn prepare_neighbours(&mut self, gaps: Gaps) -> Result<(), Error> {
        if self.canopies.iter().any(|canopy| canopy.is_stale) {
            let mut active = core::mem::take(&mut self.active);
            let is_active = |instance: &Instance| {
                !instance.settings.is_fixed || instance.settings.collides_with_itself
            };
            active.clear();
            active.extend(
                self.iter()
                    .filter(|(_, instance)| is_active(instance))
                    .map(|(body, _)| body),
            );
            self.active = active;
        }
        for &body in &self.active {
            self.slots[body as usize]
                .iter_mut()
                .try_for_each(|instance| instance.prepare_neighbours(gaps))?;
        }
        Ok(())
    }

    /// Brings every tree and star up to date. [`Self::prepare_neighbours`] comes first.
    pub(super) fn prepare_trees(&mut self, gaps: Gaps) {
        let work: usize = self.active.iter().map(|&body| self[body].work(gaps)).sum();
        if self.canopies[1].is_stale || work > 0 {
            // Fixed bodies that come before or after all active ones need not even be looked at.
            let span = match (self.active.first(), self.active.last()) {
                (Some(&first), Some(&last)) if !self.canopies[1].is_stale => {
                    first as usize..last as usize + 1
                }
                _ => 0..self.slots.len(),
            };
            let size = span.len().div_ceil((work / VERTICES_PER_JOB).max(1)).max(1);
            threads::for_each_chunk(&mut self.slots[span], size, |_, slots| {
                slots
                    .iter_mut()
                    .flatten()
                    .for_each(|instance| instance.prepare(gaps));
            });
        }
        let mut canopies = core::mem::take(&mut self.canopies);
        for (canopy, is_fixed) in canopies.iter_mut().zip([false, true]) {
            if canopy.is_stale {
                let members = self
                    .iter()
                    .filter(|(_, instance)| instance.settings.is_fixed == is_fixed);
                let leaves = members.filter_map(|(body, instance)| instance.as_leaf(body));
                canopy.tree.reset(leaves.clone().count());
                canopy
                    .tree
                    .leaves_mut()
                    .iter_mut()
                    .zip(leaves)
                    .for_each(|(place, leaf)| *place = leaf);
            } else if is_fixed {
                continue;
            } else {
                threads::for_each_chunk(canopy.tree.leaves_mut(), VERTICES_PER_JOB, |_, leaves| {
                    for leaf in leaves {
                        let body = leaf.tags.least;
                        *leaf = self[body].as_leaf(body).unwrap_or(Node::BLANK);
                    }
                });
            }
            canopy.tree.fit(|leaf| leaf.centre(0));
            canopy.is_stale = false;
        }
        self.canopies = canopies;
    }

    /// The radii of a site's two primitives.
    #[inline(always)]
    pub(crate) fn radii(&self, site: &Site) -> [f64; 2] {
        let [first, second] = site.primitives();
        [
            self[site.bodies[0]].radius_of(first),
            self[site.bodies[1]].radius_of(second),
        ]
    }

    /// Whether the groups and flags let a site collide.
    #[inline(always)]
    pub(super) fn allows(&self, rules: &Rules, site: &Site) -> bool {
        let [first, second] = site.primitives();
        rules.allows([
            self[site.bodies[0]].tags_of(first),
            self[site.bodies[1]].tags_of(second),
        ])
    }

    /// Whether the groups alone let a site of one body collide.
    pub(crate) fn groups_agree(&self, site: &Site) -> bool {
        let part = self[site.bodies[0]].part();
        let [first, second] = site.primitives().map(|vertices| part.groups_of(vertices));
        first[0] & second[1] != 0 && second[0] & first[1] != 0
    }

    /// Whether a site's primitives are neighbours, which collide only by touching.
    #[inline(always)]
    pub(super) fn are_neighbours(&self, gaps: Gaps, site: &Site) -> bool {
        let instance = &self[site.bodies[0]];
        let neighbours = instance
            .neighbours
            .as_ref()
            .filter(|_| site.bodies[0] == site.bodies[1]);
        neighbours.is_some_and(|neighbours| {
            let radii = self.radii(site);
            neighbours.joins(instance.part(), site, radii, gaps.gap(radii))
        })
    }

    /// Notes the winding of a site's face, which only results need.
    #[inline(always)]
    pub(super) fn wind(&self, site: &mut Site) {
        if let Some(triangle) = site.pair.triangle() {
            let [_, least, middle, _] = site.pair.vertices;
            let face = self[site.bodies[1]].part().topology.triangles[triangle as usize];
            site.pair.ranks =
                face.map(|vertex| u8::from(least < vertex) + u8::from(middle < vertex));
        }
    }
}
