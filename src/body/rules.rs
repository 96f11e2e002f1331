//! What counts as a collision: the test, the groups and flags, the gap and the caller's filter.

use super::pair::PrimitivePair;
use crate::Error;
use crate::broad::Tags;

/// Which test decides that a pair collides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Detection {
    /// Every contact.
    #[default]
    Touch,
    /// Only contacts with odd root [parity](crate::parity). This ignores a vertex that passes
    /// through and comes back, and cannot be combined with a gap.
    ///
    /// A mesh's [radii](crate::mesh::Mesh::set_radii) play no part in whether a pair counts: its bare primitives
    /// must have odd parity. They only set its time, which is when it first comes within them. So a pair can
    /// enter the radii, or rest inside them, and be no impact.
    Parity,
}

// The flags of a primitive. A node of a tree has those of everything below it.

/// One of its vertices is not an obstacle. Two things without this flag are never tested.
pub(super) const FREE: u8 = 1;
/// One of its vertices was changed by the last edit of the step.
pub(super) const CHANGED: u8 = 2;
/// It has a triangle.
pub(crate) const FACE: u8 = 4;
/// It has an edge.
pub(crate) const EDGE: u8 = 8;

/// In the top-level tree: it has a body that the query cannot [pass over](Rules::known_until).
pub(crate) const AWAKE: u8 = 16;

/// Which of 32 groups something is in, and which it collides with.
///
/// Two things collide only if each is in a group that the other collides with.
///
/// ```
/// use ccd::scene::Groups;
///
/// const HAIR: u32 = 1 << 0;
/// // Strands meet everything but each other.
/// let strand = Groups::new(HAIR, !HAIR);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Groups(pub(crate) [u32; 2]);

impl Groups {
    /// In every group, and colliding with every group. This is the default.
    pub const ALL: Self = Self([u32::MAX; 2]);

    /// Each mask has a bit for each group.
    pub const fn new(membership: u32, filter: u32) -> Self {
        Self([membership, filter])
    }

    /// The groups that it is in.
    pub const fn membership(self) -> u32 {
        self.0[0]
    }

    /// The groups that it collides with.
    pub const fn filter(self) -> u32 {
        self.0[1]
    }
}

impl Default for Groups {
    fn default() -> Self {
        Self::ALL
    }
}

/// Accepts a radius whose sum with another cannot overflow.
pub(crate) fn check_radius(radius: f64) -> Result<(), Error> {
    Error::check_parameter(
        (0.0..=1e300).contains(&radius),
        "radius",
        radius,
        "between 0 and 1e300",
    )
}

/// How near two primitives must come, given their radii.
///
/// ```text
/// gap   = radius + radius + added     the distance at which they collide
/// reach = gap · scale + margin        the distance within which a query wants to hear of them
/// ```
///
/// Rounding keeps order, so larger radii never give a smaller result. That is why a node needs only
/// the largest radius below it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Gaps {
    /// A gap that all pairs have on top of their radii, such as a query's gap or a thickness.
    pub(crate) added: f64,
    /// It is below 1 for a query that lets pairs sink into their gap, and 0 if they must touch.
    pub(crate) scale: f64,
    pub(crate) margin: f64,
    pub(crate) smooth_patches: SmoothPatches,
}

/// What a query does with triangles on one [smooth patch](super::smoothness).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SmoothPatches {
    /// They are like any others.
    Tested,
    /// They get next to no margin.
    Spared,
    /// They are not looked at, so the query's answer is not exact.
    Skipped,
}

impl Gaps {
    /// Pairs must touch, whatever their radii.
    pub(crate) const NONE: Self = Self {
        added: 0.0,
        scale: 0.0,
        margin: 0.0,
        smooth_patches: SmoothPatches::Tested,
    };

    pub(crate) const fn new(added: f64, margin: f64) -> Self {
        Self {
            added,
            scale: 1.0,
            margin,
            smooth_patches: SmoothPatches::Tested,
        }
    }

    /// The share of the margin that triangles on one smooth patch keep, so that a vertex and a face
    /// can stand in for two edges that are closer by a rounding error.
    pub(crate) const SMOOTH_SHARE: f64 = 1.0 / 256.0;

    /// The gaps between triangles on one smooth patch.
    #[inline(always)]
    pub(crate) fn on_smooth_patch(self) -> Self {
        match self.smooth_patches {
            SmoothPatches::Spared => Self {
                margin: self.margin * Self::SMOOTH_SHARE,
                ..self
            },
            SmoothPatches::Tested | SmoothPatches::Skipped => self,
        }
    }

    #[inline(always)]
    pub(crate) fn gap(self, [first, second]: [f64; 2]) -> f64 {
        finite((first + second) + self.added)
    }

    #[inline(always)]
    pub(crate) fn reach(self, radii: [f64; 2]) -> f64 {
        finite(self.gap(radii) * self.scale + self.margin)
    }
}

#[inline(always)]
fn finite(sum: f64) -> f64 {
    if sum < f64::MAX { sum } else { f64::MAX }
}

/// Which pairs a query looks at.
#[derive(Clone, Copy)]
pub(crate) struct Rules<'a> {
    pub(crate) gaps: Gaps,
    /// A margin for each body, or empty. The gaps then have the largest of them.
    pub(crate) margins: &'a [f64],
    /// Skips the pairs that the last edit of the step has not changed.
    pub(crate) only_changed: bool,
    /// Skips the pairs of bodies that have both been still since this query, by the bodies' clock, because
    /// their results are known. With 0 it skips none.
    pub(crate) known_until: u64,
    /// Two edges on straight paths may be skipped unless they start within reach.
    pub(crate) only_resting_edges: bool,
    pub(crate) filter: Option<&'a (dyn Fn(PrimitivePair) -> bool + Sync)>,
}

impl<'a> Rules<'a> {
    pub(crate) const fn new(gaps: Gaps) -> Self {
        Self {
            gaps,
            margins: &[],
            only_changed: false,
            known_until: 0,
            only_resting_edges: false,
            filter: None,
        }
    }

    pub(crate) fn filtered(
        self,
        filter: &'a Option<impl Fn(PrimitivePair) -> bool + Sync>,
    ) -> Self {
        let filter = filter.as_ref().map(|filter| filter as _);
        Self { filter, ..self }
    }

    pub(crate) fn treating(mut self, smooth_patches: SmoothPatches) -> Self {
        self.gaps.smooth_patches = smooth_patches;
        self
    }

    /// The gaps between two bodies, which have the larger of their margins.
    #[inline(always)]
    pub(crate) fn gaps_between(&self, [first, second]: [u32; 2]) -> Gaps {
        let margin = |body: u32| self.margins.get(body as usize);
        match (margin(first), margin(second)) {
            (Some(first), Some(second)) => Gaps {
                margin: first.max(*second),
                ..self.gaps
            },
            _ => self.gaps,
        }
    }

    /// Whether things with these groups and flags may collide.
    #[inline(always)]
    pub(crate) fn allows(&self, [first, second]: [Tags; 2]) -> bool {
        let needed = if self.only_changed {
            FREE | CHANGED
        } else {
            FREE
        };
        (first.groups[0] & second.groups[1] != 0)
            & (second.groups[0] & first.groups[1] != 0)
            & ((first.flags | second.flags) & needed == needed)
    }
}
