//! A scene, and the calls that change its bodies.

use std::ffi::c_void;
use std::sync::Mutex;

use ccd::scene::{BodyHandle, LocalStep, Scene};

use super::body::exact_ccd_body;
use super::ids::{exact_ccd_body_id, Ids};
use super::results::exact_ccd_scene_pair;
use super::{either, Either};
use crate::arrays::{exact_ccd_array, is_single};
use crate::handle::{self, lock, Handle};
use crate::mesh::exact_ccd_groups;
use crate::options::Callback;
use crate::pointers::{List, Output};
use crate::points::{exact_ccd_mut_points, exact_ccd_points, rounded};
use crate::status::exact_ccd_status::{self, EXACT_CCD_INVALID_ARGUMENT};
use crate::status::{guard, Outcome};

/// Bodies that come and go, with positions of one precision.
///
/// 1. Give each body that moves its target. The others stay where they are.
/// 2. Ask what you like. Queries are about the step from the positions to the targets.
/// 3. exact_ccd_scene_resolve changes the targets until the step is clear, and takes it. With a solver of your own,
///    use an exact_ccd_contact_set.
///
/// Two bodies are tested if one is deformable or rigid and their groups agree.
pub struct exact_ccd_scene(Mutex<Stage>);

#[derive(Clone)]
pub(crate) struct Stage {
    pub(crate) scene: Either<Scene<f32>, Scene<f64>>,
    pub(crate) ids: Ids,
    /// The last one, with the ids of its time.
    pub(crate) local_step: Option<(LocalStep, Ids)>,
    filter: Option<Callback<exact_ccd_scene_pair>>,
}

impl Handle for exact_ccd_scene {
    type State = Stage;

    fn name() -> &'static str {
        "scene"
    }

    fn state(&self) -> &Mutex<Stage> {
        &self.0
    }
}

/// The body of an exported function, with the scene in its own precision and the ids of its bodies.
macro_rules! on_scene {
    ($handle:expr, |$scene:ident $(: $scalar:ident)?, $ids:pat_param| $body:expr) => {
        $crate::status::guard(|| {
            let stage = &mut *$crate::handle::lock($handle)?;
            let $ids = &stage.ids;
            $crate::scene::either!(&mut stage.scene, |$scene $(: $scalar)?| $body)
        })
    };
}
pub(crate) use on_scene;

impl Stage {
    /// Inserts a body, or puts it in the place of another.
    unsafe fn put(
        &mut self,
        body: *const exact_ccd_body,
        old: Option<BodyHandle>,
    ) -> Outcome<BodyHandle> {
        let body = lock(body)?.clone();
        Ok(match (&mut self.scene, body, old) {
            (Either::Single(scene), Either::Single(body), None) => scene.insert(body)?,
            (Either::Double(scene), Either::Double(body), None) => scene.insert(body)?,
            (Either::Single(scene), Either::Single(body), Some(old)) => {
                scene.replace(old, body).map(|()| old)?
            }
            (Either::Double(scene), Either::Double(body), Some(old)) => {
                scene.replace(old, body).map(|()| old)?
            }
            _ => {
                return Err(EXACT_CCD_INVALID_ARGUMENT
                    .because("the body and the scene differ in precision"))
            }
        })
    }

    /// A filter has its own copy of the ids, so it is set again whenever a body is added.
    fn install_filter(&mut self) {
        if let Some(filter) = self.filter {
            let ids = self.ids.clone();
            // SAFETY: the header requires that the filter and its context stay valid while they are set.
            let keeps = move |pair| unsafe { filter.keeps(ids.pair(pair)) };
            either!(&mut self.scene, |scene| scene.set_filter(keeps));
        }
    }
}

/// Makes a scene with no bodies. `scalar_size` is `sizeof(double)` or `sizeof(float)`, and all its bodies and
/// positions have that precision.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_new(
    scalar_size: usize,
    scene: *mut *mut exact_ccd_scene,
) -> exact_ccd_status {
    handle::create("scene", scene, || {
        let scene = match is_single("the scene", scalar_size)? {
            true => Either::Single(Scene::new()),
            false => Either::Double(Scene::new()),
        };
        Ok(exact_ccd_scene(Mutex::new(Stage {
            scene,
            ids: Ids::default(),
            local_step: None,
            filter: None,
        })))
    })
}

/// Makes an independent scene that takes the same ids and gives the same bits. It shares the fixed bodies.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_clone(
    scene: *const exact_ccd_scene,
    clone: *mut *mut exact_ccd_scene,
) -> exact_ccd_status {
    handle::create("clone", clone, || {
        Ok(exact_ccd_scene(Mutex::new(lock(scene)?.clone())))
    })
}

/// Frees a scene, or does nothing with NULL.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_free(scene: *mut exact_ccd_scene) {
    handle::free(scene);
}

/// Adds a body as it is described now.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_insert(
    scene: *mut exact_ccd_scene,
    body: *const exact_ccd_body,
    id: *mut exact_ccd_body_id,
) -> exact_ccd_status {
    guard(|| {
        let (stage, id) = (&mut *lock(scene)?, Output::new("id", id)?);
        let inserted = stage.put(body, None)?;
        id.set(stage.ids.add(inserted))?;
        stage.install_filter();
        Ok(())
    })
}

/// Puts another body in the place of one, as after a tear or remeshing. The id stays valid. No setting and no target
/// carries over, so give the new body its rest shape.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_replace(
    scene: *mut exact_ccd_scene,
    id: exact_ccd_body_id,
    body: *const exact_ccd_body,
) -> exact_ccd_status {
    guard(|| {
        let stage = &mut *lock(scene)?;
        stage.put(body, Some(stage.ids.handle(id)?)).map(drop)
    })
}

/// Takes a body out.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_remove(
    scene: *mut exact_ccd_scene,
    id: exact_ccd_body_id,
) -> exact_ccd_status {
    guard(|| {
        let stage = &mut *lock(scene)?;
        let body = stage.ids.handle(id)?;
        either!(&mut stage.scene, |scene| scene.remove(body))?;
        stage.ids.remove(body);
        Ok(())
    })
}

/// Lists the bodies, in the order of their indices.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_bodies(
    scene: *const exact_ccd_scene,
    items: *mut exact_ccd_body_id,
    capacity: usize,
    count: *mut usize,
) -> exact_ccd_status {
    on_scene!(scene, |scene, ids| {
        let bodies = Vec::from_iter(scene.bodies());
        List::new(items, capacity, count)?.fill(&bodies, |&body| ids.of(body))
    })
}

/// Writes where a body is at the start of the step, to as many points as it has. A rigid body's are in its own frame.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_positions(
    scene: *const exact_ccd_scene,
    id: exact_ccd_body_id,
    positions: exact_ccd_mut_points,
) -> exact_ccd_status {
    on_scene!(scene, |scene, ids| {
        let (own, place) = (
            scene.positions(ids.handle(id)?)?,
            positions.typed("positions")?,
        );
        place.check_count("positions", own.len())?;
        place.write(own.iter().copied());
        Ok(())
    })
}

/// A triangle of a body.
#[repr(C)]
pub struct exact_ccd_triangle {
    /// In the order of its winding.
    pub vertices: [u32; 3],
}

/// Lists a body's triangles, which results name by their index. The surface of its tetrahedra comes last.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_triangles(
    scene: *const exact_ccd_scene,
    id: exact_ccd_body_id,
    items: *mut exact_ccd_triangle,
    capacity: usize,
    count: *mut usize,
) -> exact_ccd_status {
    on_scene!(scene, |scene, ids| {
        let (list, own) = (
            List::new(items, capacity, count)?,
            scene.triangles(ids.handle(id)?)?,
        );
        list.fill(own, |&vertices| exact_ccd_triangle { vertices })
    })
}

/// Writes a rigid body's centre, 3 numbers, and its quaternion x, y, z, w, at the start of the step.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_pose(
    scene: *const exact_ccd_scene,
    id: exact_ccd_body_id,
    centre: *mut f64,
    rotation: *mut f64,
) -> exact_ccd_status {
    on_scene!(scene, |scene, ids| {
        let places = (
            Output::new("centre", centre.cast())?,
            Output::new("rotation", rotation.cast())?,
        );
        let pose = scene.pose(ids.handle(id)?)?;
        places.0.set(pose.0.map(f64::from))?;
        places.1.set(pose.1.map(f64::from))
    })
}

/// Says where a scripted or deformable body is to be at the end of the step.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_set_target(
    scene: *mut exact_ccd_scene,
    id: exact_ccd_body_id,
    target: exact_ccd_points,
) -> exact_ccd_status {
    on_scene!(scene, |scene: T, ids| Ok(
        scene.set_target(ids.handle(id)?, &target.read::<T>("target")?)?
    ))
}

/// The same for a rigid body. It turns the shorter way round, and is swept along its arcs.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_set_target_pose(
    scene: *mut exact_ccd_scene,
    id: exact_ccd_body_id,
    centre: *const f64,
    rotation: *const f64,
) -> exact_ccd_status {
    on_scene!(scene, |scene: T, ids| {
        let (centre, rotation): ([T; 3], [T; 4]) =
            (rounded("centre", centre)?, rounded("rotation", rotation)?);
        Ok(scene.set_target_pose(ids.handle(id)?, centre, rotation)?)
    })
}

/// Moves a body without sweeping it, and clears its target. Its rest shape stays.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_teleport(
    scene: *mut exact_ccd_scene,
    id: exact_ccd_body_id,
    positions: exact_ccd_points,
) -> exact_ccd_status {
    on_scene!(scene, |scene: T, ids| Ok(
        scene.teleport(ids.handle(id)?, &positions.read::<T>("positions")?)?
    ))
}

/// The same for a rigid body.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_teleport_pose(
    scene: *mut exact_ccd_scene,
    id: exact_ccd_body_id,
    centre: *const f64,
    rotation: *const f64,
) -> exact_ccd_status {
    on_scene!(scene, |scene: T, ids| {
        let (centre, rotation): ([T; 3], [T; 4]) =
            (rounded("centre", centre)?, rounded("rotation", rotation)?);
        Ok(scene.teleport_pose(ids.handle(id)?, centre, rotation)?)
    })
}

/// Changes which other bodies a body collides with.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_set_groups(
    scene: *mut exact_ccd_scene,
    id: exact_ccd_body_id,
    groups: exact_ccd_groups,
) -> exact_ccd_status {
    on_scene!(scene, |scene, ids| Ok(
        scene.set_groups(ids.handle(id)?, groups.into())?
    ))
}

/// Changes a deformable body's inverse masses, as when a vertex is pinned or let go. They are one column of either
/// precision.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_set_inverse_masses(
    scene: *mut exact_ccd_scene,
    id: exact_ccd_body_id,
    inverse_masses: exact_ccd_array,
) -> exact_ccd_status {
    on_scene!(scene, |scene, ids| {
        let masses = inverse_masses.numbers("inverse_masses")?;
        Ok(scene.set_inverse_masses(ids.handle(id)?, &masses)?)
    })
}

/// An exact_ccd_filter for the pairs of a scene.
pub type exact_ccd_scene_filter =
    Option<unsafe extern "C" fn(pair: *const exact_ccd_scene_pair, context: *mut c_void) -> bool>;

/// Keeps only the pairs for which `filter` is true, in every query and response, or all of them again with NULL.
/// The scene and its clones keep `context`, so it must stay valid while they have this filter. Groups are much faster.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_set_filter(
    scene: *mut exact_ccd_scene,
    filter: exact_ccd_scene_filter,
    context: *mut c_void,
) -> exact_ccd_status {
    guard(|| {
        let stage = &mut *lock(scene)?;
        either!(&mut stage.scene, |scene| scene.clear_filter());
        stage.filter = filter.map(|function| Callback(function, context));
        stage.install_filter();
        Ok(())
    })
}

/// Makes a query fail quickly when it would list more results than this. SIZE_MAX, the default, is no limit.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_set_result_limit(
    scene: *mut exact_ccd_scene,
    limit: usize,
) -> exact_ccd_status {
    on_scene!(scene, |scene, _| {
        scene.set_result_limit((limit < usize::MAX).then_some(limit));
        Ok(())
    })
}
