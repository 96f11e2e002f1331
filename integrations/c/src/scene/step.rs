//! The ways to take a scene's step: as it is, shortened, or resolved.

use ccd::scene::{ResolveOptions, StepOptions};

use super::either;
use super::ids::exact_ccd_body_id;
use super::report::{exact_ccd_report, Recipient};
use super::results::exact_ccd_scene_impact;
use super::store::{exact_ccd_scene, on_scene};
use crate::growing::{self, Growing};
use crate::handle::lock;
use crate::pointers::{List, Output};
use crate::status::{exact_ccd_status, guard, guard_serial, Outcome};

/// The settings of a scene's step. Begin with exact_ccd_scene_options_init, or pass NULL for the defaults.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct exact_ccd_scene_options {
    /// Tells the library which fields there are, so that later versions can add more at the end.
    pub size: usize,
    /// For a response: act only where bodies' cores would meet, and leave thickness to your solver. The default is
    /// false, but a contact set's response is always so.
    pub cores_only: bool,
    /// For a response: what still collides after this many sweeps is held back. The default is SIZE_MAX.
    pub max_sweeps: usize,
    /// For a response: the same for all its work, in plain sweeps of the step. Most steps take 1 to 3, and a pinch
    /// between meshes about 25. The default is SIZE_MAX.
    pub max_work: usize,
    /// For safe and local steps: the share of the time to an impact that is taken. The default is 0.8.
    pub step_fraction: f64,
    /// For safe and local steps: pairs may approach to this share of their gap, so that resting things can slide.
    /// With 0, the default, a pair within its gap stops the step.
    pub approach: f64,
}

impl Growing for exact_ccd_scene_options {
    fn name() -> &'static str {
        "options"
    }
}

/// Sets the defaults. Pass `sizeof(exact_ccd_scene_options)` as the size.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_options_init(
    options: *mut exact_ccd_scene_options,
    size: usize,
) -> exact_ccd_status {
    guard_serial(|| growing::write(options, size, exact_ccd_scene_options::defaults(size)))
}

impl exact_ccd_scene_options {
    fn defaults(size: usize) -> Self {
        Self {
            size,
            cores_only: false,
            max_sweeps: usize::MAX,
            max_work: usize::MAX,
            step_fraction: 0.8,
            approach: 0.0,
        }
    }

    pub(crate) unsafe fn read(options: *const Self) -> Outcome<Self> {
        let defaults = Self::defaults(size_of::<Self>());
        match options.is_null() {
            true => Ok(defaults),
            false => growing::read(options, defaults),
        }
    }

    pub(crate) fn of_response(self) -> ResolveOptions {
        let options = ResolveOptions::new().cores_only(self.cores_only);
        options.max_sweeps(self.max_sweeps).max_work(self.max_work)
    }

    fn of_step(self) -> StepOptions {
        let options = StepOptions::new().step_fraction(self.step_fraction);
        match self.approach == 0.0 {
            true => options,
            false => options.approach(self.approach),
        }
    }
}

/// Changes the targets until the step is clear, and takes it. `options` and `report` may be NULL.
///
/// Pairs land and rest at their gap, with friction. Scripted bodies and pinned vertices arrive exactly. In a pinch or
/// from a tangled start it does not fail: it lets go of as little as it can, reports that, and pushes back what has
/// gone through.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_resolve(
    scene: *mut exact_ccd_scene,
    options: *const exact_ccd_scene_options,
    report: *mut exact_ccd_report,
) -> exact_ccd_status {
    on_scene!(scene, |scene, ids| {
        let (options, recipient) = (
            exact_ccd_scene_options::read(options)?,
            Recipient::new(report)?,
        );
        let report = scene.resolve_with(options.of_response())?;
        recipient.set(scene, ids, report)
    })
}

/// Takes the step as it is: the targets become the positions.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_advance(scene: *mut exact_ccd_scene) -> exact_ccd_status {
    on_scene!(scene, |scene, _| {
        scene.advance();
        Ok(())
    })
}

/// Draws all targets back to `step_fraction` of the way to the first impact, if there is one. The step is then clear
/// as it is rounded, and exact_ccd_scene_advance takes it.
///
/// `*time` is the share that is left. It is 0, and the targets are cleared, when the step starts in contact. `impact`
/// may be NULL, or gets what has cut the step short.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_safe_step(
    scene: *mut exact_ccd_scene,
    options: *const exact_ccd_scene_options,
    time: *mut f64,
    impact: *mut exact_ccd_scene_impact,
) -> exact_ccd_status {
    on_scene!(scene, |scene, ids| {
        let time = Output::new("time", time)?;
        let impact = (!impact.is_null())
            .then(|| Output::new("impact", impact))
            .transpose()?;
        let step = scene.safe_step(exact_ccd_scene_options::read(options)?.of_step())?;
        time.set(step.time())?;
        impact.map_or(Ok(()), |impact| impact.set(ids.impact(step.impact())))
    })
}

/// Like exact_ccd_scene_safe_step, but draws back only the vertices that would collide. Those of a pair that starts
/// in contact stay where they are.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_local_step(
    scene: *mut exact_ccd_scene,
    options: *const exact_ccd_scene_options,
) -> exact_ccd_status {
    guard(|| {
        let (stage, options) = (
            &mut *lock(scene)?,
            exact_ccd_scene_options::read(options)?.of_step(),
        );
        let step = either!(&mut stage.scene, |scene| scene.local_step(options))?;
        stage.local_step = Some((step, stage.ids.clone()));
        Ok(())
    })
}

/// Lists the share of its own step that the last exact_ccd_scene_local_step left each of a body's vertices. There
/// are none for a body that had no target, and a rigid body has one for all.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_local_shares(
    scene: *const exact_ccd_scene,
    id: exact_ccd_body_id,
    items: *mut f64,
    capacity: usize,
    count: *mut usize,
) -> exact_ccd_status {
    guard_serial(|| {
        let stage = lock(scene)?;
        let body = stage.ids.handle(id)?;
        // A body that was inserted since may have the index of one that took part.
        let step = stage
            .local_step
            .as_ref()
            .filter(|(_, ids)| ids.of(body) == id);
        let shares = step.map_or(&[][..], |(step, _)| step.shares(body));
        List::new(items, capacity, count)?.fill(shares, |&share| share)
    })
}
