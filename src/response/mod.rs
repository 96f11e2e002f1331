//! Collision response: turns a proposed step into one that the exact test certifies.
//!
//! [`resolve`] filters the step's velocities (Bridson, Fedkiw and Anderson 2002; Harmon, Vouga,
//! Tamstorf and Grinspun 2008). It goes through these phases until a sweep finds nothing too close:
//!
//! 1. Start: pairs land at their gap and rest there, with Coulomb friction.
//! 2. Impulses: each pair that still comes too close gets an inelastic constraint, and all constraints
//!    are solved together.
//! 3. Projection: the same without friction.
//! 4. Rigid zones: what still collides is gathered into impact zones, which move rigidly.
//! 5. Holding back: once the [budget](Options::max_work) is spent, what collides gets a stiffer motion, and at
//!    last rides with what it touches.
//!
//! The impulses are floating point. Whether the result collides is decided exactly, on the
//! positions as they are returned, so after rounding to `f32` if that is the caller's type.
//!
//! # Laws
//!
//! No vertex ends further from its target than 4 times the *relative motion*, plus the gaps and the pushes out of
//! overlaps. The relative motion is the largest difference between the displacements that are asked of any two
//! vertices, in the bodies that touch. So a motion that all have in common allows nothing more. There are two
//! exceptions. [`resolve`] cannot let go, so it returns a larger correction rather than fail. And steps that
//! rounding or the budget has [forced to stop](Stats::forced_stops) are counted.
//!
//! Among free vertices every phase keeps linear momentum, but for those steps, [frozen zones](Stats::frozen_zones)
//! and a [stretch limit](Options::max_stretch) that the solver cannot meet. Only such a limit and restoring a
//! distance add kinetic energy.

mod attempt;
mod best;
mod budget;
mod correction;
mod detector;
mod distances;
mod error;
mod holding;
mod islands;
mod material;
mod memory;
mod options;
mod outcome;
mod phase;
mod plan;
mod rows;
mod solver;
mod thickness;
mod throws;
pub(crate) mod tuning;
mod validity;
mod violation;
mod workspace;
mod zones;

pub use error::Error;
pub use memory::Memory;
pub use options::Options;
pub use outcome::{Impulse, Resolved, Stats};

pub(crate) use budget::Budget;
pub(crate) use distances::Rhs;
pub(crate) use error::Failure;
pub(crate) use material::{Core, Materials, check_stretch, friction_at};
pub(crate) use plan::Plan;
pub(crate) use solver::{Row, Vector};
pub(crate) use workspace::Workspace;

use std::time::Duration;

use crate::body::{Gaps, PrimitivePair, Rules};
use crate::mesh::Mesh;
use crate::point::Xyz;
use crate::{Point, Scalar};
use detector::timed;
use options::Friction;

/// Changes the proposed positions `end` until the step from `start` is free of collisions.
///
/// A vertex with an inverse mass of 0 is pinned or scripted: it arrives exactly where `end` says.
/// So does a vertex that no collision reaches. The positions returned are a valid `start` for the next
/// step.
///
/// # Errors
///
/// [`Error::Unresolved`] if no certified step was found, as when scripted bodies crush the cloth.
/// The other variants say what is wrong with the input.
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
    mesh.shape_mut().load_step(start, end)?;
    for (vertex, value) in inverse_masses.iter().map(|&value| value.into()).enumerate() {
        if !(0.0..f64::INFINITY).contains(&value) {
            return Err(Error::InvalidInverseMass { vertex, value });
        }
    }
    let rest = mesh.rest.clone();
    if options.max_stretch.is_some() && rest.is_none() {
        return Err(Error::Input(crate::Error::UnsuitableSetting {
            name: "max_stretch",
            only_for: "a mesh with a rest shape, which `Mesh::set_rest` gives it",
        }));
    }
    let filter = options
        .filter
        .map(|filter| move |pair: PrimitivePair| filter(pair.indices));
    let plan = Plan {
        materials: &MeshMaterials {
            inverse_masses,
            friction: options.friction,
            stretch_limit: options.max_stretch.zip(rest.as_deref()),
        },
        rules: Rules::new(Gaps::new(options.thickness, 0.0)).filtered(&filter),
        detection: options.detection,
        cores_only: false,
        budget: options.budget,
        memory,
        may_let_go: false,
        depenetration: &|_| Vec::new(),
    };
    let (world, mut workspace, mut checking) =
        (&mut mesh.world, Workspace::default(), Duration::ZERO);
    let mut run = || {
        if options.check_start {
            timed(&mut checking, || validity::check_start(world, &plan.rules))?;
        }
        let (stats, _) = workspace.resolve::<T>(world, &plan, None)?;
        timed(&mut checking, || validity::check_end(world, &plan.rules))?;
        Ok(stats)
    };
    let mut stats = run().map_err(Failure::into_error)?;
    stats.detection_time += checking;
    workspace.remember(memory);

    Ok(Resolved {
        positions: mesh.ends(),
        stats,
        impulses: workspace
            .impulses()
            .map(|impulse| impulse.map_pair(|pair| pair.indices))
            .collect(),
    })
}

/// The materials of a mesh, which is a world of one body.
struct MeshMaterials<'a, M> {
    inverse_masses: &'a [M],
    friction: Friction<'a>,
    stretch_limit: Option<(f64, &'a [Xyz])>,
}

impl<M: Scalar> Materials for MeshMaterials<'_, M> {
    fn inverse_mass(&self, _: u32, vertex: u32) -> f64 {
        self.inverse_masses[vertex as usize].into()
    }

    fn friction(&self, _: u32, vertex: u32) -> Option<f64> {
        Some(self.friction.of(vertex))
    }

    fn stretch_limit(&self, _: u32) -> Option<(f64, &[Xyz])> {
        self.stretch_limit
    }
}
