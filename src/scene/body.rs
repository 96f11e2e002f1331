//! The description of a body, before it is in a scene.

use core::fmt;
use std::sync::{Arc, OnceLock};

use super::record::{PerVertex, Pose, Record, check_inertia};
use super::shape::ShapeSource;
use crate::array::Each;
use crate::body::{
    BodyState, BodyType, Gaps, Geometry, Groups, Neighbours, Settings, check_radius,
};
use crate::point::{Xyz, check_frame, widen};
use crate::response::{Core, check_stretch};
use crate::rigid::Motion;
use crate::toi::HalfSpace;
use crate::{Error, Point, Scalar};

/// Triangles, loose edges and particles that share their vertices and their settings.
///
/// A vertex that nothing uses is a particle. The constructors check their arguments, and what is
/// wrong with a later setting is reported by [`Scene::insert`](super::Scene::insert).
///
/// Cloning is cheap. Clones share their tree, which is built when the first is inserted, so one
/// level can be in many scenes. A setting that takes a list of edges, tetrahedra or radii ends that.
///
/// ```
/// use ccd::scene::{Body, Scene};
///
/// // A rope 2 cm thick, with segments of 1 cm, that hangs from its first vertex.
/// let points: Vec<[f32; 3]> = (0..100).map(|i| [0.01 * i as f32, 0.0, 0.0]).collect();
/// let edges: Vec<[u32; 2]> = (1..100).map(|i| [i - 1, i]).collect();
/// let weights: Vec<f32> = (0..100).map(|i| if i == 0 { 0.0 } else { 1.0 }).collect();
/// let rope = Body::deformable(&points, &[])?.edges(&edges).radius(0.01).inverse_masses(&weights);
///
/// let mut scene = Scene::new();
/// scene.insert(rope)?;
/// assert!(scene.is_clear()?);
/// # Ok::<(), ccd::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Body<T> {
    source: Arc<ShapeSource<T>>,
    record: Record<T>,
    settings: Settings,
    rest: Option<Arc<[Xyz]>>,
    max_stretch: Option<f64>,
    /// These are kept apart until the body is inserted, which refuses them unless it is rigid.
    pose: Option<Pose<T>>,
    pivot: Option<Xyz>,
}

impl<T: Scalar> Body<T> {
    /// A body that never moves, such as a level. A step costs only what comes near it.
    ///
    /// # Errors
    ///
    /// A position is not finite, or a triangle has a vertex that is out of range or repeated.
    pub fn fixed<P: Point<T>>(positions: &[P], triangles: &[[u32; 3]]) -> Result<Self, Error> {
        let mut body = Self::scripted(positions, triangles)?;
        body.settings.body_type = BodyType::Fixed;
        Ok(body)
    }

    /// A body that always reaches its target, such as an animated character.
    ///
    /// # Errors
    ///
    /// As for [`fixed`](Self::fixed).
    pub fn scripted<P: Point<T>>(positions: &[P], triangles: &[[u32; 3]]) -> Result<Self, Error> {
        let mut body = Self::deformable(positions, triangles)?;
        body.settings.body_type = BodyType::Scripted;
        Ok(body
            .inverse_mass(0.0)
            .self_collision(false)
            .obstacle_collision(false))
    }

    /// A body that moves by its [pose](Self::pose), with its positions in a frame of its own. It
    /// meets bodies of every other kind, and other rigid ones.
    ///
    /// Its tree is built once and shared by its clones, so a step costs only what comes near it. It
    /// always reaches its target, unless it has an [inverse mass](Self::inverse_mass).
    ///
    /// # Errors
    ///
    /// As for [`fixed`](Self::fixed).
    pub fn rigid<P: Point<T>>(positions: &[P], triangles: &[[u32; 3]]) -> Result<Self, Error> {
        let mut body = Self::scripted(positions, triangles)?;
        body.record.geometry = Geometry::Rigid((
            [0.0; 3].each(T::nearest),
            [0.0, 0.0, 0.0, 1.0].each(T::nearest),
        ));
        Ok(body.obstacle_collision(true))
    }

    /// A fixed body that is all behind a plane, such as the ground. The normal points out of it.
    ///
    /// It meets the [vertices](super::PairKind::VertexPlane) of other bodies. Its own only vertex is
    /// the point.
    ///
    /// # Errors
    ///
    /// A coordinate is not finite, or the normal is zero.
    pub fn half_space(point: impl Point<T>, normal: impl Point<T>) -> Result<Self, Error> {
        let half_space = HalfSpace::new(point, normal)?;
        let mut body = Self::fixed(&[point], &[])?;
        body.record.geometry = Geometry::HalfSpace(Box::new(half_space));
        Ok(body)
    }

    /// A body that collisions push, such as cloth, hair or a soft solid.
    ///
    /// # Errors
    ///
    /// As for [`fixed`](Self::fixed).
    pub fn deformable<P: Point<T>>(positions: &[P], triangles: &[[u32; 3]]) -> Result<Self, Error> {
        check_frame(positions, None)?;
        Error::check_elements("triangle", triangles, positions.len())?;
        let positions = Arc::new(Vec::from_iter(positions.iter().map(|&point| point.into())));
        Ok(Self {
            source: Arc::new(ShapeSource {
                positions: positions.clone(),
                triangles: triangles.to_vec(),
                edges: Vec::new(),
                tetrahedra: Vec::new(),
                rest: None,
                radii: None,
                shape: OnceLock::new(),
                closedness: OnceLock::new(),
            }),
            record: Record {
                positions,
                geometry: Geometry::Deforming,
                inverse_masses: PerVertex::Same(1.0),
                friction: None,
                core: Core::NONE,
                inverse_inertia: None,
                stretch_limit: None,
            },
            settings: Settings::DEFORMABLE,
            rest: None,
            max_stretch: None,
            pose: None,
            pivot: None,
        })
    }

    /// Where a rigid body's pivot starts, and the quaternion `[x, y, z, w]` that it is turned by. By
    /// default it starts at the origin, unturned.
    pub fn pose(mut self, centre: impl Point<T>, rotation: impl Into<[T; 4]>) -> Self {
        self.pose = Some((centre.into(), rotation.into()));
        self
    }

    /// The point of a rigid body's frame that it turns about, which should be its centre of mass. It
    /// is the origin by default.
    pub fn pivot(mut self, pivot: impl Point<T>) -> Self {
        self.pivot = Some(widen(pivot));
        self
    }

    /// The inverse of a rigid body's inertia tensor, about its pivot and in its own frame. It is
    /// 0 by default, so that impulses do not turn the body. It counts only with an
    /// [inverse mass](Self::inverse_mass).
    ///
    /// It must be symmetric and have no negative eigenvalue, to within 10⁻⁴ of its largest entry.
    pub fn inverse_inertia(mut self, tensor: impl Into<[[T; 3]; 3]>) -> Self {
        self.record.inverse_inertia = Some(tensor.into().each(widen));
        self
    }

    /// Adds loose edges, such as those of a rope. One that a triangle has too counts once.
    pub fn edges(mut self, edges: &[[u32; 2]]) -> Self {
        self.source_mut().edges.extend_from_slice(edges);
        self
    }

    /// Adds a solid, of which only the surface collides. Its faces come after the body's own
    /// [triangles](super::Scene::triangles), and face outwards. Vertices keep their indices.
    pub fn tetrahedra(mut self, tetrahedra: &[[u32; 4]]) -> Self {
        let rest = self.rest.clone();
        let source = self.source_mut();
        source.tetrahedra.extend_from_slice(tetrahedra);
        source.rest = rest;
        self
    }

    /// Half the body's thickness, between 0 and 1e300. It is 0 by default.
    pub fn radius(mut self, radius: impl Into<f64>) -> Self {
        if self.source.radii.is_some() {
            self.source_mut().radii = None;
        }
        self.settings.radius = radius.into();
        self
    }

    /// A radius for each vertex, in place of [`radius`](Self::radius).
    pub fn radii<R: Scalar>(mut self, radii: &[R]) -> Self {
        self.source_mut().radii = Some(radii.iter().map(|&radius| radius.into()).collect());
        self.settings.radius = 0.0;
        self
    }

    /// The part of the radius that [`resolve`](super::Scene::resolve) certifies. It is 0 by default,
    /// and at most the least radius.
    ///
    /// A pair that starts further apart than the sum of its cores stays so, exactly. One that starts
    /// closer comes no closer, to within rounding.
    pub fn core(mut self, core: impl Into<f64>) -> Self {
        self.record.core = Core::Inner {
            radius: core.into(),
            share: 0.0,
        };
        self
    }

    /// Makes all of the radius the [core](Self::core), and puts a skin of this depth round it.
    ///
    /// It is for a [guard](super::ResolveOptions::cores_only) behind a solver that keeps things apart
    /// by itself. What the guard has to stop is left outside the skins, or as far away as it started.
    /// Unlike a larger radius, a skin makes no search wider, and queries do not know it. Two bodies
    /// with skins are only guarded from each other, even by a `resolve` that rests others at their gap.
    pub fn skin(mut self, depth: impl Into<f64>) -> Self {
        self.record.core = Core::Whole { skin: depth.into() };
        self
    }

    /// Says that the triangles enclose a volume, and are wound anticlockwise as seen from outside.
    ///
    /// [`resolve`](super::Scene::resolve) then stops only what comes from outside, and pushes out
    /// what is inside. That is where the winding number is not 0, so limbs may overlap.
    pub fn solid(mut self) -> Self {
        self.settings.is_solid = true;
        self
    }

    /// Lets a correction by [`resolve`](super::Scene::resolve) pull its neighbours along, so that the edges of a
    /// deformable body stay within about this multiple of their length at [rest](Self::rest). It is 1 or more,
    /// such as 1.1, and off by default.
    ///
    /// An edge that the targets make longer may stay so. No other is taken beyond 4/3 of the limit: where
    /// scripted motion would pull that far, the snag is [let go](super::Report::let_go).
    pub fn max_stretch(mut self, ratio: impl Into<f64>) -> Self {
        self.max_stretch = Some(ratio.into());
        self
    }

    /// The shape in which [neighbours](super#neighbours) and [stretch](Self::max_stretch) are judged, if not
    /// the one inserted. The faces of [tetrahedra](Self::tetrahedra) are wound by it too, so some of those may be
    /// inverted now.
    pub fn rest<P: Point<T>>(mut self, positions: &[P]) -> Self {
        self.rest = Some(positions.iter().map(|&point| widen(point)).collect());
        if !self.source.tetrahedra.is_empty() {
            self.source_mut().rest = self.rest.clone();
        }
        self
    }

    /// Coulomb's coefficient. A contact uses the geometric mean of its two sides. A body that has
    /// none takes that of what it touches, and between two such bodies there is no friction.
    pub fn friction(mut self, friction: impl Into<f64>) -> Self {
        self.record.friction = Some(PerVertex::Same(friction.into()));
        self
    }

    /// A coefficient for each vertex, in place of [`friction`](Self::friction).
    pub fn friction_per_vertex<R: Scalar>(mut self, friction: &[R]) -> Self {
        self.record.friction = Some(PerVertex::each(friction));
        self
    }

    /// The inverse mass of each vertex of a deformable body, 1 by default, or that of a whole
    /// rigid body, 0 by default.
    pub fn inverse_mass(mut self, inverse_mass: impl Into<f64>) -> Self {
        self.record.inverse_masses = PerVertex::Same(inverse_mass.into());
        self
    }

    /// The same for each vertex by itself. One with 0 is pinned: it always reaches its target.
    pub fn inverse_masses<R: Scalar>(mut self, inverse_masses: &[R]) -> Self {
        self.record.inverse_masses = PerVertex::each(inverse_masses);
        self
    }

    /// Which other bodies it collides with. By default that is all of them.
    pub fn groups(mut self, groups: Groups) -> Self {
        self.settings.groups = groups.0;
        self
    }

    /// Whether it collides with itself, whatever its groups. By default only a deformable body does.
    pub fn self_collision(mut self, collides: bool) -> Self {
        self.settings.collides_with_itself = collides;
        self
    }

    /// Whether it collides with fixed and scripted bodies. By default deformable and rigid bodies do.
    /// Two bodies are tested if either has this.
    pub fn obstacle_collision(mut self, collides: bool) -> Self {
        self.settings.meets_obstacles = collides;
        self
    }

    fn source_mut(&mut self) -> &mut ShapeSource<T> {
        let source = Arc::make_mut(&mut self.source);
        source.shape.take();
        source.closedness.take();
        source
    }

    /// Checks the settings that only a rigid body has, and those that it must not have. Returns the
    /// geometry as queries need it.
    fn placed_geometry(&mut self) -> Result<Geometry, Error> {
        let only_for_rigid = [
            ("pose", self.pose.is_some()),
            ("pivot", self.pivot.is_some()),
            ("inverse_inertia", self.record.inverse_inertia.is_some()),
        ];
        let misplaced = only_for_rigid.into_iter().find(|&(_, is_given)| is_given);
        let (centre, rotation) = match (&mut self.record.geometry, misplaced) {
            (Geometry::Rigid(pose), _) => {
                *pose = self.pose.unwrap_or(*pose);
                *pose
            }
            (_, Some((name, _))) => {
                return Err(Error::UnsuitableSetting {
                    name,
                    only_for: "a rigid body",
                });
            }
            (Geometry::Deforming, None) => return Ok(Geometry::Deforming),
            (Geometry::HalfSpace(own), None) => return Ok(Geometry::HalfSpace(own.clone())),
        };
        self.record
            .check_inverse_masses(&self.record.inverse_masses, &self.settings)?;
        if self.settings.collides_with_itself {
            return Err(Error::UnsuitableSetting {
                name: "self_collision",
                only_for: "a body that is not rigid",
            });
        }
        check_inertia(&self.record.inverse_inertia.unwrap_or_default())?;
        if self.record.inverse_masses.of(0) > 0.0 {
            self.settings.body_type = BodyType::Dynamic;
        }
        let motion = Motion::new(centre, rotation, centre, rotation)?
            .pivot(self.pivot.unwrap_or_default())?;
        Ok(Geometry::Rigid(Box::new(motion)))
    }

    /// Checks every setting.
    pub(super) fn build(mut self) -> Result<(BodyState, Record<T>), Error> {
        let geometry = self.placed_geometry()?;
        let Self {
            source,
            mut record,
            settings,
            mut rest,
            max_stretch,
            ..
        } = self;
        let count = record.positions.len();
        check_radius(settings.radius)?;
        record.check_inverse_masses(&record.inverse_masses, &settings)?;
        if let Some(friction) = &record.friction {
            friction.check("friction", count)?;
        }
        if let Some(rest) = &rest {
            Neighbours::check_rest(rest, count)?;
        }
        let shape = source.shape()?;
        let least_radius = shape
            .radii
            .iter()
            .copied()
            .reduce(f64::min)
            .unwrap_or(settings.radius);
        match &mut record.core {
            Core::Inner { radius, share } => {
                let is_valid = (0.0..=least_radius).contains(radius);
                Error::check_parameter(
                    is_valid,
                    "core",
                    *radius,
                    "between 0 and the least radius",
                )?;
                if *radius > 0.0 {
                    *share = *radius / least_radius;
                }
            }
            Core::Whole { skin } => {
                let is_valid = (0.0..=1e300).contains(skin);
                Error::check_parameter(is_valid, "skin", *skin, "between 0 and 1e300")?;
            }
        }
        if settings.is_solid {
            source.check_closed(&shape)?;
        }
        if settings.is_fixed() && settings.radius > 0.0 {
            // Things will rest on it, and on a large level the first of them would stall its step.
            shape.topology.prepare_for_contacts();
        }
        let mut state = BodyState::new(shape, geometry, settings);
        let inserted = || source.positions.iter().map(|&point| widen(point)).collect();

        if let Some(ratio) = max_stretch {
            check_stretch(ratio)?;
            if !settings.is_dynamic() || state.motion().is_some() {
                return Err(Error::UnsuitableSetting {
                    name: "max_stretch",
                    only_for: "a deformable body",
                });
            }
            record.stretch_limit = Some((ratio, rest.get_or_insert_with(inserted).clone()));
        }
        if settings.collides_with_itself && (settings.radius > 0.0 || source.radii.is_some()) {
            state.neighbours = Some(Neighbours::new(rest.unwrap_or_else(inserted)));
            state.prepare_neighbours(Gaps::new(0.0, 0.0))?;
        }
        Ok((state, record))
    }
}

impl<T> fmt::Debug for Body<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Body")
            .field("vertices", &self.record.positions.len())
            .field("triangles", &self.source.triangles.len())
            .finish_non_exhaustive()
    }
}
