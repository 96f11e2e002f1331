//! What counts as a collision.

use super::impact::Site;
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
    Parity,
}

/// The flags of a vertex or a node. It is not an obstacle; it has changed since the last sweep; it
/// has a triangle; it has an edge.
pub(super) const FREE: u8 = 1;
pub(super) const CHANGED: u8 = 2;
pub(super) const FACE: u8 = 4;
pub(super) const EDGE: u8 = 8;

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
/// Rounding keeps order, so larger radii never give a smaller result. That is why a node needs only
/// the largest radius below it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Gaps {
    /// The part of the gap that all pairs have.
    pub(crate) added: f64,
    /// A search looks this many gaps far, and then the margin further.
    pub(crate) stretch: f64,
    pub(crate) margin: f64,
}

impl Gaps {
    /// Pairs must touch, whatever their radii.
    pub(crate) const NONE: Self = Self {
        added: 0.0,
        stretch: 0.0,
        margin: 0.0,
    };

    pub(crate) const fn new(added: f64, margin: f64) -> Self {
        Self {
            added,
            stretch: 1.0,
            margin,
        }
    }

    #[inline(always)]
    pub(crate) fn gap(self, [first, second]: [f64; 2]) -> f64 {
        finite((first + second) + self.added)
    }

    #[inline(always)]
    pub(crate) fn reach(self, radii: [f64; 2]) -> f64 {
        finite(self.gap(radii) * self.stretch + self.margin)
    }
}

#[inline(always)]
fn finite(sum: f64) -> f64 {
    if sum < f64::MAX { sum } else { f64::MAX }
}

#[derive(Clone, Copy)]
pub(crate) struct Rules<'a> {
    pub(crate) gaps: Gaps,
    /// Passes over the pairs with no vertex that is marked as changed.
    pub(crate) only_changed: bool,
    pub(crate) filter: Option<&'a (dyn Fn(Site) -> bool + Sync)>,
}

impl<'a> Rules<'a> {
    pub(crate) const fn new(gaps: Gaps) -> Self {
        Self {
            gaps,
            only_changed: false,
            filter: None,
        }
    }

    pub(crate) fn filtered(self, filter: &'a Option<impl Fn(Site) -> bool + Sync>) -> Self {
        let filter = filter.as_ref().map(|filter| filter as _);
        Self { filter, ..self }
    }

    /// Whether things with these groups and flags may collide.
    #[inline(always)]
    pub(super) fn allows(&self, [first, second]: [Tags; 2]) -> bool {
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
