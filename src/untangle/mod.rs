//! Repairs meshes that intersect, and certifies the result.
//!
//! ```
//! use ccd::untangle::{Layer, Options, untangle};
//!
//! // A tent has a corner in the ground.
//! let ground = [[-9.0, -9.0, 0.0], [9.0, -9.0, 0.0], [0.0, 9.0, 0.0]];
//! let tent = [[0.0_f32, 0.0, -0.1], [1.0, 0.0, 1.0], [0.0, 1.0, 1.0]];
//! let layers = [Layer::new(&ground, &[[0, 1, 2]])?.fixed(), Layer::new(&tent, &[[0, 1, 2]])?];
//!
//! let result = untangle(&layers, Options::new().gap(0.01))?;
//! assert!(result.is_clear());
//! assert!(result.positions(1)[0][2] > 0.01 && result.movement(1).largest < 0.2);
//! # Ok::<(), ccd::Error>(())
//! ```
//!
//! Layers are listed innermost first. Where two cross, the later one ends outside. The topology stays, seams that
//! are not welded stay shut, and vertices far from any fault keep their bits.
//!
//! The search for a shape is floating point, and may fail. Whether that shape [is clear](Untangled::is_clear) is
//! decided exactly, on the positions as they are returned. The same call gives the same bits on any number of
//! threads.
//!
//! An [`Untangler`] does the same for an animation, and makes the steps between its frames clear too.

mod blend;
mod follow;
mod hems;
mod layer;
mod outcome;
mod outfit;
mod outward;
mod relax;
mod retreat;
mod seams;
mod settle;
mod tuning;

pub use follow::Untangler;
pub use layer::{Layer, Options};
pub use outcome::{Fault, Movement, Untangled};

use crate::{Error, Scalar};

/// Moves the vertices of one frame as little as it can, until nothing intersects and nothing is within the gap.
///
/// If it cannot finish, the result is the best that it has found, and lists what is left.
///
/// # Errors
///
/// The gap or a layer's setting is invalid, or the gap is so large that a vertex has
/// [too many neighbours](crate::scene#neighbours).
pub fn untangle<T: Scalar>(layers: &[Layer<T>], options: Options) -> Result<Untangled<T>, Error> {
    Untangler::new(options).next_frame(layers)
}
