//! Collision response.

use std::ffi::c_void;
use std::mem::offset_of;
use std::sync::Mutex;

use ccd::mesh::Pair;
use ccd::response::{resolve_with, Impulse, Memory, Options, Stats};

use crate::arrays::{check_length, exact_ccd_array, in_precision, Positions};
use crate::growing::{self, Growing};
use crate::handle::{self, lock, Handle};
use crate::mesh::exact_ccd_mesh;
use crate::options::exact_ccd_options;
use crate::pointers::{slice, List};
use crate::results::exact_ccd_pair;
use crate::status::exact_ccd_status::{self, EXACT_CCD_INVALID_ARGUMENT};
use crate::status::guard;

/// What the last response did. The next one starts from its pushes, so piles come to rest sooner if one of these
/// serves every step of a simulation.
pub struct exact_ccd_response(Mutex<Record>);

#[derive(Default)]
pub(crate) struct Record {
    memory: Memory,
    impulses: Vec<Impulse>,
    stats: Stats,
    conflicts: Vec<Pair>,
}

impl Handle for exact_ccd_response {
    type State = Record;

    fn name() -> &'static str {
        "response"
    }

    fn state(&self) -> &Mutex<Record> {
        &self.0
    }
}

/// Changes the proposed positions `end` until the step from `start` is free of collisions, which the exact test
/// certifies on `positions` as they are rounded. Those are as for exact_ccd_mesh_safe_step.
///
/// `inverse_masses` has one column, of either precision. A vertex with 0 is pinned or scripted, and arrives where
/// `end` says. `response` may be NULL. If no step is found, only its conflicts change.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_mesh_resolve(
    mesh: *mut exact_ccd_mesh,
    start: exact_ccd_array,
    end: exact_ccd_array,
    inverse_masses: exact_ccd_array,
    options: *const exact_ccd_options,
    response: *mut exact_ccd_response,
    positions: *mut c_void,
    capacity: usize,
) -> exact_ccd_status {
    guard(|| {
        let state = &mut *lock(mesh)?;
        if state.dimension == 2 {
            return Err(EXACT_CCD_INVALID_ARGUMENT.because("a mesh in a plane has no response"));
        }
        let (step, mesh) = (state.step(start, end)?, &mut state.mesh);
        let positions = Positions::new(positions, capacity, start)?;
        check_length("inverse_masses", inverse_masses.rows, "rows", &[start.rows])?;
        let masses = inverse_masses.numbers("inverse_masses")?;

        let given = exact_ccd_options::read(options)?;
        let (keeps, mut options) = (
            given.keeps(),
            Options::new()
                .thickness(given.gap)
                .friction(given.friction)
                .detection(given.detection()?)
                .check_start(given.check_start)
                .max_sweeps(given.max_sweeps)
                .max_work(given.max_work),
        );
        if given.max_stretch != 0.0 {
            options = options.max_stretch(given.max_stretch);
        }
        if !given.vertex_friction.is_null() || given.vertex_friction_count > 0 {
            let (numbers, count) = (given.vertex_friction, given.vertex_friction_count);
            options = options.friction_per_vertex(slice("vertex_friction", numbers, count)?);
        }
        if let Some(keeps) = &keeps {
            options = options.filter(keeps);
        }

        let own = exact_ccd_response(Mutex::default());
        let record = &mut *lock(response.as_ref().unwrap_or(&own))?;
        in_precision!(step, |start, end| {
            let outcome = resolve_with(mesh, start, end, &masses, options, &mut record.memory);
            let resolved =
                outcome.inspect_err(|error| record.conflicts = error.pairs().to_vec())?;
            record.conflicts.clear();
            (record.impulses, record.stats) = (resolved.impulses().to_vec(), resolved.stats());
            positions.fill(resolved.positions())
        })
    })
}

/// Makes a response that remembers nothing. After the vertices are renumbered, make a new one.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_response_new(
    response: *mut *mut exact_ccd_response,
) -> exact_ccd_status {
    handle::create("response", response, || {
        Ok(exact_ccd_response(Mutex::default()))
    })
}

/// Frees a response, or does nothing with NULL.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_response_free(response: *mut exact_ccd_response) {
    handle::free(response);
}

/// What one contact did: `pair.vertices[i]` received `weights[i] * impulse`, even if it was pinned.
#[repr(C)]
pub struct exact_ccd_impulse {
    /// The primitives.
    pub pair: exact_ccd_pair,
    /// Those of the first primitive sum to 1, and those of the second to -1.
    pub weights: [f64; 4],
    /// Of unit length, from the second primitive towards the first.
    pub normal: [f64; 3],
    /// Mass times displacement, with friction. Divide by the step's length for momentum.
    pub impulse: [f64; 3],
}

/// Lists what each contact did.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_response_impulses(
    response: *const exact_ccd_response,
    items: *mut exact_ccd_impulse,
    capacity: usize,
    count: *mut usize,
) -> exact_ccd_status {
    let of = |push: &Impulse| exact_ccd_impulse {
        pair: push.pair().into(),
        weights: push.weights(),
        normal: push.normal(),
        impulse: push.impulse(),
    };
    guard(|| List::new(items, capacity, count)?.fill(&lock(response)?.impulses, of))
}

/// Lists the pairs that were the cause of EXACT_CCD_START_IN_CONTACT or EXACT_CCD_UNRESOLVED.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_response_conflicts(
    response: *const exact_ccd_response,
    items: *mut exact_ccd_pair,
    capacity: usize,
    count: *mut usize,
) -> exact_ccd_status {
    guard(|| {
        List::new(items, capacity, count)?.fill(&lock(response)?.conflicts, |&pair| pair.into())
    })
}

/// What each stage of a response did. Later versions may add fields at the end.
#[repr(C)]
pub struct exact_ccd_stats {
    /// Pairs within the gap that pushed on each other.
    pub repulsions: usize,
    /// Inelastic impulses, over all rounds.
    pub impulses: usize,
    /// Groups of vertices that needed constraints after the rounds with friction.
    pub projected_zones: usize,
    /// Impact zones that had to move rigidly.
    pub rigid_zones: usize,
    /// Rigid zones that lost their own motion, and were carried along by what they touch.
    pub frozen_zones: usize,
    /// Vertices that were given a stiffer motion because the budget was spent.
    pub held_back: usize,
    /// Continuous collision queries.
    pub sweeps: usize,
    /// The time spent finding pairs.
    pub detection_seconds: f64,
    /// All that the step did, as a multiple of one plain sweep of it. It is counted, not timed.
    pub work: usize,
    /// 1 if something had to stay where it stood, as nothing else was sure to be clear, and otherwise 0.
    pub forced_stops: usize,
}

impl Growing for exact_ccd_stats {
    fn name() -> &'static str {
        "stats"
    }

    fn earlier_sizes() -> &'static [usize] {
        const { &[offset_of!(Self, work)] }
    }
}

impl From<Stats> for exact_ccd_stats {
    fn from(stats: Stats) -> Self {
        Self {
            repulsions: stats.repulsions,
            impulses: stats.impulses,
            projected_zones: stats.projected_zones,
            rigid_zones: stats.rigid_zones,
            frozen_zones: stats.frozen_zones,
            held_back: stats.held_back,
            sweeps: stats.sweeps,
            detection_seconds: stats.detection_time.as_secs_f64(),
            work: stats.work,
            forced_stops: stats.forced_stops,
        }
    }
}

/// Fills in the stats. Pass `sizeof(exact_ccd_stats)` as the size.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_response_stats(
    response: *const exact_ccd_response,
    stats: *mut exact_ccd_stats,
    size: usize,
) -> exact_ccd_status {
    guard(|| growing::write(stats, size, lock(response)?.stats.into()))
}
