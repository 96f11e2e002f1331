//! What a node of the tree holds.

pub(crate) const WIDTH: usize = 8;

/// Set in the id of a node whose children are cells.
pub(crate) const LEAF: u32 = 1 << 31;

/// What a node holds.
#[derive(Clone, Copy, Default)]
pub(crate) struct Children {
    pub(crate) ids: [u32; WIDTH],
    pub(crate) count: u8,
}

/// What the tree sorts: a box around three points, of which some may repeat.
pub(crate) trait Item: Sync {
    fn points(&self) -> [u32; 3];
}
