//! When a tetrahedron first has no volume. Its points are those of a vertex-face pair, whose polygon has the
//! same volume.

use fearless_simd::Level;

use super::certify::round_down;
use super::dispatch::Culled;
use super::search::{Found, Search};
use crate::polygon::{Feature, MovingPair, exact};

/// For finite points that culling has left. The time is rounded down.
pub(crate) fn first_flat_time(level: Level, moving: MovingPair, culled: Culled) -> Option<f64> {
    if culled.suits_float_roots() {
        match Search::new(level, &moving, 0.0, Feature::Volume, 1.0).run([0.0, 1.0]) {
            Found::Nothing => return None,
            Found::Root(bracket) => {
                if let Ok(time) = round_down(&moving, 0.0, &bracket) {
                    return Some(time);
                }
            }
            Found::Unknown { .. } => {}
        }
    }
    exact::first_flat_time(moving)
}
