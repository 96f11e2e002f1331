//! A scene, in either precision.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;

use ccd::Error;
use ccd::scene::{self, ResolveOptions, StepOptions};
use pyo3::prelude::*;

use super::body::{Body, BodyHandle, groups};
use super::precision::{Either, Real, either, narrowed, points};
use super::records::{self, PairTuple, ReportTuple};
use crate::arrays::{Array, Step};
use crate::bytes::Bytes;
use crate::filter;
use crate::records::{ABSENT, ContactTuple, contact};
use crate::response::{Budget, Memory};
use crate::threads::in_turn;

pub type AnyScene = Either<scene::Scene<f32>, scene::Scene<f64>>;

/// The tuple `(step_fraction, approach)`.
type Policy = (f64, Option<f64>);

/// The share of the step, its first impact, and whether it starts in contact.
type SafeTuple = (f64, Option<(PairTuple, f64)>, bool);

/// Python threads that share one take turns.
#[pyclass(frozen, module = "exact_ccd._native")]
pub struct Scene(Mutex<AnyScene>);

impl Scene {
    /// Waits for the scene and works on it, both without the GIL.
    pub fn with<R: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut AnyScene) -> Result<R, Error> + Send,
    ) -> PyResult<R> {
        filter::refuse_inside("scene")?;
        in_turn(py, &self.0, "scene", |scene| {
            match catch_unwind(AssertUnwindSafe(|| work(scene))) {
                Ok(result) => result.map(Ok),
                Err(payload) => Ok(Err(*payload
                    .downcast::<PyErr>()
                    .unwrap_or_else(|panic| resume_unwind(panic)))),
            }
        })?
    }
}

/// [`Scene::with`], for a body that is compiled for both precisions.
macro_rules! on_scene {
    ($own:expr, $py:expr, |$scene:ident| $body:expr) => {
        $own.with($py, |any| either!(any, |$scene| $body))
    };
}

/// The same for a call that cannot fail.
macro_rules! with_scene {
    ($own:expr, $py:expr, |$scene:ident| $body:expr) => {
        $own.with($py, |any| {
            let result = either!(any, |$scene| $body);
            Ok(result)
        })
    };
}

#[pymethods]
impl Scene {
    #[new]
    fn new(is_float32: bool) -> Self {
        Self(Mutex::new(match is_float32 {
            true => Either::Single(scene::Scene::new()),
            false => Either::Double(scene::Scene::new()),
        }))
    }

    fn copy(&self, py: Python<'_>) -> PyResult<Self> {
        self.with(py, |scene| Ok(Self(Mutex::new(scene.clone()))))
    }

    /// Inserts a body, or puts it in the place of another.
    fn put(&self, py: Python<'_>, body: &Body, old: Option<BodyHandle>) -> PyResult<BodyHandle> {
        fn put<T: Real>(
            scene: &mut scene::Scene<T>,
            body: &scene::Body<T>,
            old: Option<BodyHandle>,
        ) -> Result<BodyHandle, Error> {
            match old {
                Some(old) => scene.replace(old.0, body.clone()).map(|()| old),
                None => scene.insert(body.clone()).map(BodyHandle),
            }
        }
        self.with(py, |scene| match (scene, &body.0) {
            (Either::Single(scene), Either::Single(body)) => put(scene, body, old),
            (Either::Double(scene), Either::Double(body)) => put(scene, body, old),
            _ => unreachable!("the body has the scene's type"),
        })
    }

    fn remove(&self, py: Python<'_>, body: BodyHandle) -> PyResult<()> {
        on_scene!(self, py, |scene| scene.remove(body.0))
    }

    fn bodies(&self, py: Python<'_>) -> PyResult<Vec<BodyHandle>> {
        with_scene!(self, py, |scene| scene.bodies().map(BodyHandle).collect())
    }

    fn contains(&self, py: Python<'_>, body: BodyHandle) -> PyResult<bool> {
        with_scene!(self, py, |scene| scene.contains(body.0))
    }

    fn positions(&self, py: Python<'_>, body: BodyHandle) -> PyResult<Bytes> {
        on_scene!(self, py, |scene| Ok(scene
            .positions(body.0)?
            .to_vec()
            .into()))
    }

    fn world_positions(&self, py: Python<'_>, body: BodyHandle, t: f64) -> PyResult<Bytes> {
        on_scene!(self, py, |scene| {
            let (motion, local) = (scene.motion(body.0)?, scene.positions(body.0)?);
            Ok(local
                .iter()
                .map(|&point| motion.position(point, t))
                .collect())
        })
    }

    fn triangles(&self, py: Python<'_>, body: BodyHandle) -> PyResult<Bytes> {
        on_scene!(self, py, |scene| Ok(scene
            .triangles(body.0)?
            .to_vec()
            .into()))
    }

    fn pose(&self, py: Python<'_>, body: BodyHandle) -> PyResult<Bytes> {
        on_scene!(self, py, |scene| {
            let (centre, rotation) = scene.pose(body.0)?;
            Ok(centre.into_iter().chain(rotation).collect())
        })
    }

    fn set_target(&self, py: Python<'_>, body: BodyHandle, frame: Step) -> PyResult<()> {
        on_scene!(self, py, |scene| scene.set_target(body.0, &points(&frame)))
    }

    fn teleport(&self, py: Python<'_>, body: BodyHandle, frame: Step) -> PyResult<()> {
        on_scene!(self, py, |scene| scene.teleport(body.0, &points(&frame)))
    }

    fn set_pose(
        &self,
        py: Python<'_>,
        body: BodyHandle,
        centre: [f64; 3],
        rotation: [f64; 4],
        is_target: bool,
    ) -> PyResult<()> {
        fn set<T: Real>(
            scene: &mut scene::Scene<T>,
            body: BodyHandle,
            (centre, rotation): ([T; 3], [T; 4]),
            is_target: bool,
        ) -> Result<(), Error> {
            match is_target {
                true => scene.set_target_pose(body.0, centre, rotation),
                false => scene.teleport_pose(body.0, centre, rotation),
            }
        }
        on_scene!(self, py, |scene| set(
            scene,
            body,
            (narrowed(centre), narrowed(rotation)),
            is_target
        ))
    }

    fn set_groups(&self, py: Python<'_>, body: BodyHandle, masks: [u32; 2]) -> PyResult<()> {
        on_scene!(self, py, |scene| scene.set_groups(body.0, groups(masks)))
    }

    fn set_inverse_masses(
        &self,
        py: Python<'_>,
        body: BodyHandle,
        masses: Array<f64>,
    ) -> PyResult<()> {
        on_scene!(self, py, |scene| scene
            .set_inverse_masses(body.0, masses.flat()))
    }

    fn set_filter(&self, py: Python<'_>, function: Option<Py<PyAny>>) -> PyResult<()> {
        let Some(function) = function else {
            return with_scene!(self, py, |scene| scene.clear_filter());
        };
        // No answer would do after an exception, since `resolve` would take the step by it. A scene is unchanged
        // when its filter unwinds, so the exception travels that way, to `with`.
        let keeps = move |pair| {
            filter::call(&function, records::pair(pair))
                .unwrap_or_else(|error| resume_unwind(Box::new(error)))
        };
        with_scene!(self, py, |scene| scene.set_filter(keeps))
    }

    fn set_result_limit(&self, py: Python<'_>, limit: Option<usize>) -> PyResult<()> {
        with_scene!(self, py, |scene| scene.set_result_limit(limit))
    }

    fn memory(&self, py: Python<'_>) -> PyResult<Memory> {
        with_scene!(self, py, |scene| Memory(scene.memory().clone()))
    }

    fn set_memory(&self, py: Python<'_>, memory: Option<&Memory>) -> PyResult<()> {
        let memory = memory.map(|memory| memory.0.clone()).unwrap_or_default();
        with_scene!(self, py, |scene| *scene.memory_mut() = memory)
    }

    fn is_clear(&self, py: Python<'_>) -> PyResult<bool> {
        on_scene!(self, py, |scene| scene.is_clear())
    }

    fn first_impact(&self, py: Python<'_>) -> PyResult<Option<(PairTuple, f64, ContactTuple)>> {
        on_scene!(self, py, |scene| {
            let Some(first) = scene.first_impact()? else {
                return Ok(None);
            };
            let (pair, time) = (first.pair(), first.time());
            Ok(Some((
                records::pair(pair),
                time,
                contact(scene.contact(pair, time)?),
            )))
        })
    }

    fn impacts(&self, py: Python<'_>, with_contacts: bool) -> PyResult<Bytes> {
        on_scene!(self, py, |scene| match scene.impacts()? {
            impacts if with_contacts => records::impacts_with_contacts(scene, &impacts),
            impacts => Ok(records::impacts(&impacts)),
        })
    }

    fn contacts(&self, py: Python<'_>, margin: f64, skips_let_go: bool) -> PyResult<Bytes> {
        on_scene!(self, py, |scene| {
            let mut found = scene.contacts(margin)?;
            if skips_let_go {
                let is_let_go = found.iter().map(|contact| scene.is_let_go(contact.pair()));
                let mut is_let_go = is_let_go.collect::<Result<Vec<_>, _>>()?.into_iter();
                found.retain(|_| is_let_go.next() == Some(false));
            }
            Ok(records::contacts(scene, &found))
        })
    }

    fn close_pairs(&self, py: Python<'_>, margin: f64, at_targets: bool) -> PyResult<Bytes> {
        on_scene!(self, py, |scene| Ok(records::pairs(&match at_targets {
            true => scene.close_pairs_at_targets(margin)?,
            false => scene.close_pairs(margin)?,
        })))
    }

    fn intersections(&self, py: Python<'_>) -> PyResult<Bytes> {
        on_scene!(self, py, |scene| {
            let found = scene.intersections()?;
            Ok(records::intersections(scene, &found))
        })
    }

    fn is_tangled(&self, py: Python<'_>) -> PyResult<bool> {
        on_scene!(self, py, |scene| scene.is_tangled())
    }

    fn keep_candidates(&self, py: Python<'_>, margin: f64, slack: f64) -> PyResult<()> {
        on_scene!(self, py, |scene| scene.keep_candidates(margin, slack))
    }

    fn drop_candidates(&self, py: Python<'_>) -> PyResult<()> {
        with_scene!(self, py, |scene| scene.drop_candidates())
    }

    fn candidate_builds(&self, py: Python<'_>) -> PyResult<u64> {
        with_scene!(self, py, |scene| scene.candidate_builds())
    }

    fn casts(&self, py: Python<'_>, paths: Step, radius: f64, masks: [u32; 2]) -> PyResult<Bytes> {
        on_scene!(self, py, |scene| each_path(
            scene,
            &paths,
            |scene, from, to| {
                let found = scene.cast_ball(from, to, radius, groups(masks))?;
                Ok(records::surface_point(scene, found))
            }
        ))
    }

    fn nearest_points(
        &self,
        py: Python<'_>,
        frame: Step,
        limit: f64,
        masks: [u32; 2],
    ) -> PyResult<Bytes> {
        on_scene!(self, py, |scene| each_path(
            scene,
            &frame,
            |scene, point, _| {
                let found = scene.nearest_point(point, limit, groups(masks))?;
                Ok(records::surface_point(scene, found))
            }
        ))
    }

    fn solids_at(&self, py: Python<'_>, frame: Step, masks: [u32; 2]) -> PyResult<Bytes> {
        on_scene!(self, py, |scene| each_path(
            scene,
            &frame,
            |scene, point, _| {
                let found = scene.solid_at(point, groups(masks))?;
                Ok([found.map_or(ABSENT, |body| body.index().into())])
            }
        ))
    }

    fn advance(&self, py: Python<'_>) -> PyResult<()> {
        with_scene!(self, py, |scene| scene.advance())
    }

    fn safe_step(&self, py: Python<'_>, policy: Policy) -> PyResult<SafeTuple> {
        let step = on_scene!(self, py, |scene| scene.safe_step(step_options(policy)))?;
        let impact = step
            .impact()
            .map(|impact| (records::pair(impact.pair()), impact.time()));
        Ok((step.time(), impact, step.starts_in_contact()))
    }

    /// The shares of each body that had a target, and the pairs in contact.
    fn local_step(
        &self,
        py: Python<'_>,
        policy: Policy,
    ) -> PyResult<(Vec<(BodyHandle, Bytes)>, Bytes)> {
        on_scene!(self, py, |scene| {
            let step = scene.local_step(step_options(policy))?;
            let moved = scene.bodies().filter(|&body| !step.shares(body).is_empty());
            let shares = moved.map(|body| (BodyHandle(body), step.shares(body).to_vec().into()));
            Ok((shares.collect(), records::pairs(step.in_contact())))
        })
    }

    fn resolve(&self, py: Python<'_>, cores_only: bool, budget: Budget) -> PyResult<ReportTuple> {
        on_scene!(self, py, |scene| {
            let report = scene.resolve_with(resolve_options(budget).cores_only(cores_only))?;
            Ok(records::report(scene, &report))
        })
    }
}

/// A row of results for each row of a step.
fn each_path<T: Real, const N: usize>(
    scene: &mut scene::Scene<T>,
    paths: &Step,
    ask: impl Fn(&mut scene::Scene<T>, [T; 3], [T; 3]) -> Result<[i64; N], Error>,
) -> Result<Bytes, Error> {
    let (starts, ends) = (T::frame(paths, 0), T::frame(paths, 1));
    let mut words = Vec::with_capacity(N * starts.len());
    for (&from, &to) in starts.iter().zip(&*ends) {
        words.extend(ask(scene, from, to)?);
    }
    Ok(words.into())
}

fn step_options((step_fraction, approach): Policy) -> StepOptions {
    let options = StepOptions::new().step_fraction(step_fraction);
    approach.map_or(options, |share| options.approach(share))
}

pub fn resolve_options((sweeps, work): Budget) -> ResolveOptions {
    let options = ResolveOptions::new().max_sweeps(sweeps.unwrap_or(usize::MAX));
    options.max_work(work.unwrap_or(usize::MAX))
}
