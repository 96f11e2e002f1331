//! Bodies as an engine has them: fixed, scripted, rigid and deformable, with radii and groups.
//!
//! ```
//! use ccd::scene::{Body, Scene};
//!
//! let floor = [[-9.0, -9.0, 0.0], [9.0, -9.0, 0.0], [0.0, 9.0, 0.0]];
//! let patch = |z: f32| [[0.0, 0.0, z], [1.0, 0.0, z], [0.0, 1.0, z]];
//!
//! let mut scene = Scene::<f32>::new();
//! let level = scene.insert(Body::fixed(&floor, &[[0, 1, 2]])?)?;
//! let cloth = scene.insert(Body::deformable(&patch(1.0), &[[0, 1, 2]])?.radius(0.5))?;
//!
//! scene.set_target(cloth, &patch(-1.0))?;
//! let first = scene.first_impact()?.unwrap();
//! assert_eq!((first.time(), first.pair().bodies()), (0.25, [cloth, level]));
//! assert_eq!(scene.contacts(0.1)?.len(), 3);
//!
//! scene.resolve()?;
//! assert!(scene.positions(cloth)?.iter().all(|point| point[2] > 0.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # A step
//!
//! 1. Give each body that moves its [target](Scene::set_target). The others stay where they are.
//! 2. Ask what you like. All queries are about the step from the positions to the targets.
//! 3. [`resolve`](Scene::resolve) changes the targets until the step is clear, and takes it.
//!    [`advance`](Scene::advance) takes it as it is.
//!
//! With a solver of your own, use a [`ContactSet`]: it finds the contacts on the way to your prediction,
//! projects them in your substeps, and guards the result. The scene keeps no velocities: they
//! are the change in [positions](Scene::positions), less any [pushes](Report::pushes).
//!
//! Bodies that get no target cost next to nothing, since the scene remembers what it has found among
//! them. A [filter](Scene::set_filter) turns that off, as it may answer differently each time.
//!
//! At any time you can [cast a ray](Scene::cast_ray) or [a ball](Scene::cast_ball), and ask for the
//! [nearest point](Scene::nearest_point) or [what a point is inside](Scene::solid_at).
//!
//! A call that fails changes nothing, and neither does one that a [filter](Scene::set_filter)'s panic unwinds.
//!
//! # Which pairs collide
//!
//! Vertices meet faces and edges meet edges, as in a [mesh](crate::mesh#which-pairs-are-tested). An
//! edge or a face has the largest radius of its vertices, and a pair collides at the `f64` sum of its
//! two radii, its *gap*. Two bodies are tested if one is deformable or rigid and their [`Groups`] agree. A
//! deformable body is tested against itself. [`Body`] changes these defaults, and a
//! [filter](Scene::set_filter) decides anything finer.
//!
//! # Neighbours
//!
//! Two primitives of one body with a gap above 0 are *neighbours* when
//!
//! - a path of edges joins them whose length at rest is at most twice their gap, or
//! - one or two edges join them, and they are within their gap at rest.
//!
//! Neighbours collide only by touching, whatever the margin. Path lengths are floating point.
//! So a rope can be thicker than its segments are long, and still bend. The shape at rest is the one
//! that was inserted, unless [another](Body::rest) is given. A vertex may have up to 4,096 others
//! within twice its gap.
//!
//! # Rigid bodies
//!
//! A [rigid](Body::rigid) body keeps its vertices in a frame of its own, and has a
//! [pose](Scene::set_target_pose) as its target. Every query follows its
//! [true path](crate::rigid::Motion), exactly.
//!
//! ```
//! use ccd::scene::{Body, Scene};
//!
//! let mut scene = Scene::<f64>::new();
//! scene.insert(Body::half_space([0.0, 0.0, -0.9], [0.0, 0.0, 1.0])?)?;
//! let rod = Body::rigid(&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0]], &[])?.edges(&[[0, 1]]);
//! let rod = scene.insert(rod)?;
//!
//! // It is level before and after this half turn, and swings into the ground between.
//! scene.set_target_pose(rod, [0.0; 3], [0.0, 1.0, 0.0, 0.0])?;
//! assert!(!scene.is_clear()?);
//! # Ok::<(), ccd::Error>(())
//! ```
//!
//! [`resolve`](Scene::resolve) takes it to its target, unless it has an
//! [inverse mass](Body::inverse_mass). Then impulses change its pose, and the new path is swept again.
//!
//! # When a step cannot be clear
//!
//! Scripted bodies pinch cloth, and meshes are authored touching or crossing. [`Scene::resolve`] then
//! lets go of as little as it can, [reports it](Report::let_go), and certifies the rest.
//!
//! - In a pinch, fixed bodies win: the cloth stays on the floor, and the scripted body passes through. What could
//!   leave a wedge only by being [thrown](crate::response#laws) counts as pinched.
//! - With a clear start and nothing scripted or pinned, nothing is ever let go.
//! - What touches or has gone through is pushed back, by up to half an edge in a step, unless an
//!   obstacle is in the way. All around it is guarded, and so is it once it has come free. The report
//!   [lists those pushes](Report::pushes), so that you can keep them out of your velocities.
//! - The wrong side of a [solid](Body::solid) is its inside. Any other surface cuts a body into
//!   regions, and the largest is taken to be right. One in front, by the winding, counts four times.
//!
//! # Order
//!
//! Results are ordered by their two bodies, the one with the smaller [index](BodyHandle::index)
//! first, and then by [kind](PairKind) and [vertices](Pair::vertices). They depend neither on earlier
//! queries nor on the number of threads.

mod body;
mod contact_row;
mod contact_set;
mod handle;
mod layout;
mod probes;
mod queries;
mod record;
mod report;
mod resolve;
mod results;
mod rigid;
mod shape;
mod step;
mod store;

pub use crate::body::{Element, Groups};
pub use body::Body;
pub use contact_row::ContactRow;
pub use contact_set::ContactSet;
pub use handle::BodyHandle;
pub use probes::SurfacePoint;
pub use report::{Push, Report};
pub use resolve::ResolveOptions;
pub use results::{Impact, Intersection, Pair, PairKind};
pub use step::{LocalStep, SafeStep, StepOptions};
pub use store::Scene;

/// A constraint between two primitives of a scene.
pub type ContactPoint = crate::manifold::ContactPoint<Pair>;
