//! A query as a file holds it.

use crate::Kind;
use crate::rigid::Motion;

/// One query from a file. Every number in it is finite.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct QueryRecord {
    /// Which primitives the points describe.
    pub kind: Kind,
    /// The points at t = 0. A pair with fewer than four repeats its last.
    pub start: [[f64; 3]; 4],
    /// The points at t = 1.
    pub end: [[f64; 3]; 4],
    /// For a query between rigid bodies, their motions. `start` and `end` are then both the local points.
    pub motions: Option<Box<[Motion; 2]>>,
    /// The distance at which the time of impact is taken. It is 0 or more.
    pub gap: f64,
    /// The `family` column, or for a file of fractions the folder that names its scene.
    pub family: String,
    /// The line on which the query starts, counted from 1.
    pub line: usize,
    /// Whether the primitives touch, if the file says. This ignores `gap`.
    pub touch: Option<bool>,
    /// The root parity, if the file says. This ignores `gap`.
    pub parity: Option<bool>,
    /// The time of impact, if the file says. `Some(None)` is "never".
    pub toi: Option<Option<f64>>,
}
