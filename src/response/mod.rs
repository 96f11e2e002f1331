//! Collision response: turns a proposed step into one that the exact test certifies.
//!
//! [`resolve`] filters the step's velocities in three stages (Bridson, Fedkiw and Anderson 2002;
//! Harmon, Vouga, Tamstorf and Grinspun 2008):
//!
//! 1. Pairs land at their thickness and rest there, with Coulomb friction.
//! 2. A sweep finds what still comes too close. Each such pair gets an inelastic constraint, all
//!    constraints are solved together, and the step is swept again.
//! 3. What outlasts those rounds is gathered into impact zones, which move rigidly.
//!
//! The impulses are floating point. Whether the result collides is decided exactly, on the
//! positions as they are returned, so after rounding to `f32` if that is the caller's type.
//!
//! Among free vertices every stage keeps linear momentum (but see [`Stats::frozen_zones`] and
//! [`Stats::held_back`]). Only restoring the thickness adds kinetic energy.

mod attempt;
mod breach;
mod constraint;
mod crush;
mod detector;
mod error;
mod friction;
mod memory;
mod options;
mod outcome;
mod plan;
mod proposal;
mod remedy;
mod rigid;
mod solver;
mod spin;
mod tangles;
mod thickness;
mod through;
mod twist;
mod validity;
mod way_out;
mod workspace;
mod zones;

pub use error::Error;
pub use memory::Memory;
pub use options::Options;
pub use outcome::{Impulse, Resolved, Stats};

pub(crate) use error::Failure;
pub(crate) use plan::Plan;
pub(crate) use proposal::Material;
pub(crate) use tangles::Tangles;
pub(crate) use workspace::Workspace;

use std::time::Duration;

use crate::mesh::Mesh;
use crate::sweep::{Gaps, Rules, Site};
use crate::{Point, Scalar};
use detector::timed;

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
    resolve_with(
        mesh,
        start,
        end,
        inverse_masses,
        options,
        &mut Memory::new(),
    )
}

/// [`resolve`], starting from the pushes of the previous step, which it replaces with its own.
///
/// Pass the same [`Memory`] for every step of a simulation. Piles then come to rest sooner, and
/// friction holds better. The inverse masses need not have the precision of the positions.
///
/// # Errors
///
/// As for [`resolve`]. The memory is then as it was.
pub fn resolve_with<T: Scalar, P: Point<T> + From<[T; 3]>>(
    mesh: &mut Mesh,
    start: &[P],
    end: &[P],
    inverse_masses: &[impl Scalar],
    options: Options<'_>,
    memory: &mut Memory,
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
        rules: Rules::new(Gaps::new(options.thickness, 0.0)).filtered(&filter),
        detection: options.detection,
        cores_only: false,
        max_sweeps: options.max_sweeps,
        memory,
        tangles: None,
    };
    let (world, mut workspace, mut checking) =
        (&mut mesh.world, Workspace::default(), Duration::ZERO);
    let mut run = || {
        if options.check_start {
            timed(&mut checking, || validity::check_start(world, &plan.rules))?;
        }
        let (stats, _) = workspace.resolve::<T>(world, &plan)?;
        timed(&mut checking, || validity::check_end(world, &plan.rules))?;
        Ok(stats)
    };
    let mut stats = run().map_err(Failure::into_error)?;
    stats.detection_time += checking;
    workspace.remember(memory);
    let impulses = workspace.impulses.iter();
    Ok(Resolved {
        positions: mesh.ends(),
        stats,
        impulses: impulses
            .map(|impulse| impulse.map_pair(|site| site.pair))
            .collect(),
    })
}
