//! Sweeps in which the caller judges each pair that culling leaves.

use super::bodies::Bodies;
use super::candidates::Survivor;
use super::collect::{Collector, Found};
use super::impact::Site;
use super::rules::Rules;
use crate::broad::Horizon;
use crate::course::Course;
use crate::polygon::MovingPair;

/// A pair that may come within reach during the step.
#[derive(Clone, Copy)]
pub(crate) struct Suspect<'a> {
    pub(super) bodies: &'a Bodies,
    pub(super) rules: &'a Rules<'a>,
    survivor: &'a Survivor<'a>,
}

impl<'a> Suspect<'a> {
    #[inline(always)]
    pub(crate) fn site(&self) -> &'a Site {
        self.survivor.site
    }

    #[inline(always)]
    pub(crate) fn course(&self) -> Course<'a> {
        self.survivor.course()
    }

    /// The course, if it is not straight.
    #[inline(always)]
    pub(super) fn curved(&self) -> Option<&'a Course<'a>> {
        self.survivor.curved
    }

    /// Where its points start and end.
    #[inline(always)]
    pub(crate) fn moving(&self) -> MovingPair<'a> {
        self.survivor.moving
    }

    #[inline(always)]
    pub(crate) fn reach(&self) -> f64 {
        self.survivor.reach
    }

    /// Neighbours have no reach, and so no gap.
    #[inline(always)]
    pub(crate) fn gap(&self) -> f64 {
        if self.reach() == 0.0 {
            return 0.0;
        }
        self.rules.gaps.gap(self.bodies.radii(self.site()))
    }

    /// Whether one or two edges join its primitives.
    pub(crate) fn is_within_two_edges(&self) -> bool {
        let ([body, other], [first, second]) = (self.site().bodies, self.site().primitives());
        let topology = &self.bodies[body].part().topology;
        let joins = |&a: &u32| second.iter().any(|&b| topology.are_within_two_edges(a, b));
        body == other && first.iter().any(joins)
    }

    /// Whether both bodies have a skin, so that the gap is all core and no thickness.
    #[inline(always)]
    pub(crate) fn has_skins(&self) -> bool {
        let has_skin = |body: u32| self.bodies[body].settings.skin.is_some();
        has_skin(self.site().bodies[0]) && has_skin(self.site().bodies[1])
    }

    /// The sum of the two primitives' cores.
    #[inline(always)]
    pub(crate) fn core(&self) -> f64 {
        let core = |side: usize| {
            let instance = &self.bodies[self.site().bodies[side]];
            match instance.settings.skin {
                Some(_) => instance.radius_of(self.site().primitives()[side]),
                None => instance.settings.core,
            }
        };
        (core(0) + core(1)).min(self.reach())
    }
}

/// Keeps what a function makes of each suspect.
pub(super) struct Judge<'a, F> {
    pub(super) bodies: &'a Bodies,
    pub(super) rules: &'a Rules<'a>,
    pub(super) verdict: F,
}

impl<T, F: Fn(Suspect) -> Option<T> + Sync> Collector for Judge<'_, F> {
    type Item = T;

    fn horizon(&self) -> Horizon {
        Horizon::new(1.0)
    }

    fn collect(&self, survivor: &Survivor, found: &mut Found<T>) {
        found.list.extend((self.verdict)(Suspect {
            bodies: self.bodies,
            rules: self.rules,
            survivor,
        }));
    }
}
