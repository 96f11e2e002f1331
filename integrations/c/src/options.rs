//! The settings of mesh queries and of the response, in a struct that can grow.

use std::ffi::c_void;
use std::mem::offset_of;
use std::panic::RefUnwindSafe;

use ccd::mesh::{Detection, Options, Pair};

use crate::growing::{self, Growing};
use crate::results::exact_ccd_pair;
use crate::status::exact_ccd_status::{self, EXACT_CCD_INVALID_ARGUMENT};
use crate::status::{guard_serial, Outcome};

/// Which test decides that a pair collides: EXACT_CCD_TOUCH or EXACT_CCD_PARITY.
pub type exact_ccd_detection = u32;

/// The detection that finds every contact.
pub const EXACT_CCD_TOUCH: exact_ccd_detection = 0;
/// The detection that ignores a vertex which passes through and comes back. It takes no gap. With a mesh's radii, a
/// pair counts only if its bare primitives cross, and its time is when it first comes within the radii. So it keeps
/// no thickness.
pub const EXACT_CCD_PARITY: exact_ccd_detection = 1;

pub(crate) fn by_parity(detection: exact_ccd_detection) -> Outcome<bool> {
    match detection {
        EXACT_CCD_TOUCH | EXACT_CCD_PARITY => Ok(detection == EXACT_CCD_PARITY),
        _ => Err(EXACT_CCD_INVALID_ARGUMENT
            .because(format!("detection is {detection}, but must be 0 or 1"))),
    }
}

/// Whether a pair counts. It is called from several threads at once, and only for pairs that come close. It must
/// always give a pair the same answer, and must return: it may not throw or `longjmp`.
pub type exact_ccd_filter =
    Option<unsafe extern "C" fn(pair: *const exact_ccd_pair, context: *mut c_void) -> bool>;

/// The settings of a mesh query. Begin with exact_ccd_options_init, or pass NULL for the defaults.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct exact_ccd_options {
    /// Tells the library which fields there are, so that later versions can add more at the end.
    pub size: usize,
    /// Pairs collide when they are at most this far apart, beyond their radii. A response rests things at this
    /// distance. Neighbours in one surface count too, so keep it below the height of the smallest triangle, or
    /// call exact_ccd_mesh_set_neighbour_rule. The default is 0.
    pub gap: f64,
    /// The default is EXACT_CCD_TOUCH.
    pub detection: exact_ccd_detection,
    /// The default is NULL, with which every pair counts.
    pub filter: exact_ccd_filter,
    /// What the filter is passed.
    pub filter_context: *mut c_void,
    /// For safe and local steps: the share of the time to an impact that is taken. The default is 0.8.
    pub step_fraction: f64,
    /// For safe and local steps: pairs may approach to this share of their gap, so that resting things can slide.
    /// With 0, the default, a pair within its gap stops the step.
    pub approach: f64,
    /// For a response: Coulomb's coefficient. The default is 0.
    pub friction: f64,
    /// For a response: a coefficient for each vertex, in place of `friction`. The default is NULL.
    pub vertex_friction: *const f64,
    /// How many of those there are.
    pub vertex_friction_count: usize,
    /// For a response: whether to look for intersections at the start. The result of the previous step has none.
    /// The default is true.
    pub check_start: bool,
    /// For a response: what still collides after this many sweeps is held back. The default is SIZE_MAX.
    pub max_sweeps: usize,
    /// For a response: the same for all its work, in plain sweeps of the step. Most steps take 1 to 3. The default
    /// is SIZE_MAX.
    pub max_work: usize,
    /// For a response: a correction pulls its neighbours along, so that edges stay within about this multiple, such
    /// as 1.1, of their length in the shape given to exact_ccd_mesh_set_rest. With 0, the default, there is no limit.
    pub max_stretch: f64,
}

impl Growing for exact_ccd_options {
    fn name() -> &'static str {
        "options"
    }

    fn earlier_sizes() -> &'static [usize] {
        const { &[offset_of!(Self, max_work)] }
    }
}

/// Sets the defaults. Pass `sizeof(exact_ccd_options)` as the size.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_options_init(
    options: *mut exact_ccd_options,
    size: usize,
) -> exact_ccd_status {
    guard_serial(|| {
        growing::write(
            options,
            size,
            exact_ccd_options {
                size,
                ..exact_ccd_options::defaults()
            },
        )
    })
}

/// A filter of the pairs `P`, and its context.
#[derive(Clone, Copy)]
pub(crate) struct Callback<P>(
    pub(crate) unsafe extern "C" fn(*const P, *mut c_void) -> bool,
    pub(crate) *mut c_void,
);

// SAFETY: the header requires that a filter can be called from several threads at once.
unsafe impl<P> Sync for Callback<P> {}
// SAFETY: as for `Sync`.
unsafe impl<P> Send for Callback<P> {}

impl<P> Callback<P> {
    pub(crate) unsafe fn keeps(&self, pair: P) -> bool {
        self.0(&pair, self.1)
    }
}

impl exact_ccd_options {
    fn defaults() -> Self {
        Self {
            size: size_of::<Self>(),
            gap: 0.0,
            detection: EXACT_CCD_TOUCH,
            filter: None,
            filter_context: std::ptr::null_mut(),
            step_fraction: 0.8,
            approach: 0.0,
            friction: 0.0,
            vertex_friction: std::ptr::null(),
            vertex_friction_count: 0,
            check_start: true,
            max_sweeps: usize::MAX,
            max_work: usize::MAX,
            max_stretch: 0.0,
        }
    }

    pub(crate) unsafe fn read(options: *const Self) -> Outcome<Self> {
        if options.is_null() {
            return Ok(Self::defaults());
        }
        growing::read(options, Self::defaults())
    }

    pub(crate) fn detection(&self) -> Outcome<Detection> {
        Ok(match by_parity(self.detection)? {
            true => Detection::Parity,
            false => Detection::Touch,
        })
    }

    pub(crate) unsafe fn keeps(&self) -> Option<impl Fn(Pair) -> bool + Sync + RefUnwindSafe> {
        let callback = Callback(self.filter?, self.filter_context);
        Some(move |pair: Pair| callback.keeps(pair.into()))
    }

    /// Runs a mesh query with these settings.
    pub(crate) unsafe fn apply<R>(&self, query: impl FnOnce(Options) -> Outcome<R>) -> Outcome<R> {
        let mut options = Options::new()
            .gap(self.gap)
            .detection(self.detection()?)
            .step_fraction(self.step_fraction);
        if self.approach != 0.0 {
            options = options.approach(self.approach);
        }
        query(
            self.keeps()
                .as_ref()
                .map_or(options, |keeps| options.filter(keeps)),
        )
    }
}
