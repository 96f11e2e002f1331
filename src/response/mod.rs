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
mod stages;
mod zones;

pub use error::Error;
pub use options::Options;
pub use outcome::{Resolved, Stats};

pub(crate) use error::{Failure, write_first};
pub(crate) use proposal::Material;
pub(crate) use stages::{Plan, Workspace};

use crate::mesh::Mesh;
use crate::point::{narrow, position};
use crate::sweep::{Gaps, Rules, Site};
use crate::{Point, Scalar};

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
    crate::Error::check_count("start", start.len(), mesh.vertex_count())?;
    crate::Error::check_count("end", end.len(), mesh.vertex_count())?;
    crate::Error::check_count("inverse_masses", inverse_masses.len(), mesh.vertex_count())?;
    mesh.part_mut().load_step(start, end)?;
    for (vertex, value) in inverse_masses.iter().map(|&value| value.into()).enumerate() {
        if !(0.0..f64::INFINITY).contains(&value) {
            return Err(Error::InvalidInverseMass { vertex, value });
        }
    }
    let filter = options
        .filter
        .map(|filter| move |site: Site| filter(site.pair));
    let plan = Plan {
        materials: &|_, vertex| Material {
            inverse_mass: inverse_masses[vertex as usize].into(),
            friction: Some(options.friction.of(vertex)),
        },
        rules: Rules::new(Gaps::NONE).filtered(&filter),
        thickness: options.thickness,
        detection: options.detection,
        check_start: options.check_start,
    };
    let stats = Workspace::default()
        .resolve::<T>(&mut mesh.world, &plan)
        .map_err(Failure::into_error)?;
    let positions = mesh
        .part()
        .tracks
        .iter()
        .map(|track| narrow(position(track, 1)))
        .collect();
    Ok(Resolved { positions, stats })
}
