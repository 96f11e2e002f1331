//! What counts as a collision.

use super::impact::Pair;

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

#[derive(Clone, Copy)]
pub(crate) struct Rules<'a> {
    pub(crate) gap: f64,
    pub(crate) detection: Detection,
    /// A pair needs a flagged vertex in each of these. See [`any_flagged`].
    pub(crate) flags: [&'a [bool]; 2],
    pub(crate) filter: Option<&'a (dyn Fn(Pair) -> bool + Sync)>,
}

impl Rules<'_> {
    pub(super) fn wants(&self, pair: Pair) -> bool {
        self.flags
            .iter()
            .all(|flags| any_flagged(flags, &pair.vertices))
            && self.filter.is_none_or(|filter| filter(pair))
    }
}

/// Whether any of the vertices is flagged. No flags at all stand for every vertex.
pub(crate) fn any_flagged(flags: &[bool], vertices: &[u32]) -> bool {
    flags.is_empty() || vertices.iter().any(|&vertex| flags[vertex as usize])
}
