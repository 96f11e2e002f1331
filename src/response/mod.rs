//! Collision response: turns a proposed step into one that the exact test certifies.
//!
//! [`resolve`] filters the step's velocities in three stages (Bridson, Fedkiw and Anderson 2002;
//! Harmon, Vouga, Tamstorf and Grinspun 2008):
//!
//! 1. Pairs that start closer than the thickness repel each other, with Coulomb friction.
//! 2. Each collision gets an inelastic impulse along the normal at t = 0.5, for a few rounds.
//! 3. What still collides is gathered into impact zones. They lose their approaching motion by an
//!    inelastic projection and, if that is not enough, move rigidly.
//!
//! The impulses are floating point. Whether the result collides is decided exactly, on the
//! positions as they are returned, so after rounding to `f32` if that is the caller's type.
//!
//! Among free vertices every stage keeps linear momentum (but see [`Stats::frozen_zones`]), and
//! stages 2 and 3 add no kinetic energy. Repulsion adds what it takes to restore the thickness.

mod constraint;
mod detector;
mod error;
mod friction;
mod impulses;
mod options;
mod outcome;
mod projection;
mod proposal;
mod repulsion;
mod rigid;
mod zones;

pub use error::Error;
pub use options::Options;
pub use outcome::{Resolved, Stats};

use crate::mesh::Mesh;
use crate::point::narrow;
use crate::{Point, Scalar};
use detector::Detector;
use proposal::Proposal;

/// Changes the proposed positions `end` until the step from `start` is free of collisions.
///
/// A vertex with an inverse mass of 0 is pinned or scripted: it arrives exactly where `end` says.
/// So does a vertex that is in no contact. The positions returned are a valid `start` for the next
/// step.
///
/// # Errors
///
/// [`Error::Unresolved`] if no certified step was found, as when scripted bodies crush the cloth:
/// try a shorter step. The other variants say what is wrong with the input.
///
/// # Examples
///
/// ```
/// use ccd::mesh::Mesh;
/// use ccd::response::{self, Options};
///
/// // A particle is shot at a pinned triangle.
/// let mut mesh = Mesh::new(4, &[[0, 1, 2]])?;
/// let start = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.25, 0.25, 1.0]];
/// let mut end = start;
/// end[3][2] = -100.0;
///
/// let options = Options::new().thickness(0.01).friction(0.3);
/// let step = response::resolve(&mut mesh, &start, &end, &[0.0, 0.0, 0.0, 1.0], options)?;
/// assert!(step.positions()[3][2] > 0.0);
/// assert_eq!(step.stats().impulses, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn resolve<T: Scalar, P: Point<T> + From<[T; 3]>>(
    mesh: &mut Mesh,
    start: &[P],
    end: &[P],
    inverse_masses: &[T],
    options: Options<'_>,
) -> Result<Resolved<P>, Error> {
    options.check(mesh.vertex_count())?;
    let mut proposal = Proposal::new(mesh.vertex_count(), start, end, inverse_masses)?;
    let stats = run_stages(mesh, &mut proposal, options)?;
    let positions = proposal.end().iter().map(|&point| narrow(point)).collect();
    Ok(Resolved { positions, stats })
}

fn run_stages(
    mesh: &mut Mesh,
    proposal: &mut Proposal,
    options: Options<'_>,
) -> Result<Stats, Error> {
    let mut stats = Stats::default();
    let mut detector = Detector::new(mesh, options.detection);
    if options.check_start {
        detector.check_untangled(proposal)?;
    }
    repulsion::apply(&mut detector, proposal, options, &mut stats)?;
    detector.sweep_all(proposal)?;
    impulses::apply(&mut detector, proposal, options.friction, &mut stats)?;
    projection::project_zones(&mut detector, proposal, &mut stats)?;
    rigid::rigidify_zones(&mut detector, proposal, &mut stats)?;
    stats.sweeps = detector.sweeps;
    stats.detection_time = detector.time;
    Ok(stats)
}
