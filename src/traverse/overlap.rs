//! What the traversal hands to the tests of leaves.

use crate::broad::CellPairs;

/// A piece of the step, from one tick to another.
pub(super) type Span = [u16; 2];

/// The ticks in a whole step.
pub(super) const TICKS: u16 = 1024;
pub(super) const WHOLE_STEP: Span = [0, TICKS];

/// Two leaves whose boxes come within reach of each other.
#[derive(Clone, Copy)]
pub(crate) struct LeafOverlap {
    pub(crate) bodies: [u32; 2],
    /// The index of each leaf in its body's tree.
    pub(crate) leaves: [u32; 2],
    /// When the boxes may overlap. Only the turning tests narrow it.
    pub(super) span: Span,
    pub(crate) reach: f64,
    /// The pairs of cells that this overlap is for. Those on a smooth patch have a shorter reach
    /// than the rest, and so an overlap of their own.
    pub(super) cell_pairs: CellPairs,
    pub(super) is_smooth: bool,
}
