//! Bodies that turn, beside linear pairs and beside parry.

use ccd::internals::{Stage, rigid_time};
use ccd::rigid::{self, Motion};
use ccd::scene::{Body, BodyHandle, PairKind, Scene};
use ccd::{Kind, toi};
use glam::{DQuat, DVec2, DVec3, dvec3};
use parry3d_f64::math::{Pose, Rotation, Vector};
use parry3d_f64::query::{
    self, NonlinearRigidMotion, Sweep, SweepCompositeFastShape, SweepToiStatus, ToiProxy,
};
use parry3d_f64::shape::TriMesh;

use crate::common::shapes::{self, Shape};
use crate::meter::Meter;
use crate::{Arguments, Result};

/// A body's centres and rotations at both ends of a step.
#[derive(Clone, Copy)]
struct Throw([(DVec3, DQuat); 2]);

impl Throw {
    /// The same for the same seed. It turns by `angle` about some axis.
    fn new(seed: u32, from: DVec3, to: DVec3, angle: f64) -> Self {
        let vector = |salt: f64| {
            dvec3(1.0, 2.0, 3.0).map(|x| (12.9898 * x * (f64::from(seed) + salt)).sin())
        };
        let start = DQuat::from_scaled_axis(2.0 * vector(0.3));
        Self([
            (from, start),
            (
                to,
                DQuat::from_axis_angle(vector(0.7).normalize(), angle) * start,
            ),
        ])
    }

    fn motion(self) -> Motion {
        let [(c0, q0), (c1, q1)] = self.0;
        Motion::new(c0, q0, c1, q1).expect("the poses are finite")
    }

    fn poses(self) -> [Pose; 2] {
        self.0.map(|(centre, rotation)| {
            Pose::from_parts(vector(centre), Rotation::from_array(rotation.to_array()))
        })
    }

    /// Between the same poses, but at a constant angular speed.
    fn uniform(self) -> NonlinearRigidMotion {
        let [(c0, q0), (c1, q1)] = self.0;
        NonlinearRigidMotion::new(
            self.poses()[0],
            Vector::ZERO,
            vector(c1 - c0),
            vector((q1 * q0.inverse()).to_scaled_axis()),
        )
    }

    fn apply(self, scene: &mut Scene<f64>, body: BodyHandle) {
        let [(c0, q0), (c1, q1)] = self.0;
        scene
            .teleport_pose(body, c0, q0)
            .expect("the body is rigid");
        scene
            .set_target_pose(body, c1, q1)
            .expect("the body is rigid");
    }
}

fn vector(point: DVec3) -> Vector {
    Vector::from_array(point.to_array())
}

/// A bumpy ball of radius 1, with `16·steps²` triangles or a few less.
fn rock(steps: u32) -> Shape {
    shapes::capsule(1.0, 0.0, steps, |p| {
        p * dvec3(1.2, 1.0, 0.8) * (1.0 + 0.15 * (5.0 * p.x).sin() * (4.0 * p.y + 3.0 * p.z).cos())
    })
}

fn parry_mesh(shape: &Shape) -> Result<TriMesh> {
    Ok(TriMesh::new(
        shape.positions.iter().copied().map(vector).collect(),
        shape.triangles.clone(),
    )?)
}

pub fn measure(arguments: &Arguments) -> Result<()> {
    for degrees in [5.0_f64, 45.0] {
        two_meshes(
            &arguments.meter(&format!("two rocks, {degrees}°")),
            degrees.to_radians(),
            !arguments.today_only,
        )?;
    }
    box_on_terrain(&arguments.meter("box on terrain"))?;
    crowd(&arguments.meter("tumbling rocks"))?;
    tetrahedra(&arguments.meter("tetrahedra"));
    Ok(())
}

fn two_meshes(meter: &Meter, angle: f64, has_parry: bool) -> Result<()> {
    const CASES: u32 = 3;
    let (shape, mut scene) = (rock(25), Scene::new());
    let (body, mesh) = (
        Body::rigid(&shape.positions, &shape.triangles)?,
        parry_mesh(&shape)?,
    );
    let bodies = [scene.insert(body.clone())?, scene.insert(body)?];
    let (scene, mut times) = (std::cell::RefCell::new(scene), Vec::new());
    let throws = |case: u32| {
        [-1.0, 1.0].map(|side: f64| {
            Throw::new(
                2 * case + u32::from(side > 0.0),
                1.45 * side * DVec3::X,
                0.75 * side * DVec3::X,
                angle,
            )
        })
    };
    for throws @ [a, b] in (0..CASES).map(throws) {
        let (today, _) = meter.best(
            || (),
            |()| {
                let scene = &mut scene.borrow_mut();
                (0..2).for_each(|side| throws[side].apply(scene, bodies[side]));
                scene.first_impact()
            },
        );
        let (parry, cast) = meter.best(
            || (),
            |()| {
                has_parry.then(|| {
                    query::cast_shapes_nonlinear(
                        &a.uniform(),
                        &mesh,
                        &b.uniform(),
                        &mesh,
                        0.0,
                        1.0,
                        true,
                    )
                })
            },
        );
        cast.transpose()?;
        times.push([today, parry]);
    }
    for (index, name) in ["today", "parry"]
        .into_iter()
        .enumerate()
        .take(1 + usize::from(has_parry))
    {
        let total: f64 = times.iter().map(|times| times[index]).sum();
        meter.report(
            &format!("first impact, mean, {name}"),
            1e3 * total / f64::from(CASES),
            "ms",
        );
    }
    let worst = times
        .iter()
        .map(|[today, parry]| parry / today)
        .fold(f64::MAX, f64::min);
    if has_parry {
        meter.report("times faster than parry, worst case", worst, "×");
    }

    // The pairs that come within an edge's length are what a narrow phase has to tell apart.
    let (scene, throws) = (&mut scene.borrow_mut(), throws(0));
    let nearer =
        throws.map(|Throw([start, end])| Throw([(0.7 * start.0, start.1), (1.05 * end.0, end.1)]));
    (0..2).for_each(|side| nearer[side].apply(scene, bodies[side]));
    let mut thick = scene.clone();
    thick.replace(
        bodies[0],
        Body::rigid(&shape.positions, &shape.triangles)?.radius(0.06),
    )?;
    nearer[0].apply(&mut thick, bodies[0]);
    let motions = nearer.map(Throw::motion);
    let listed = Vec::from_iter(thick.impacts()?.iter().map(|impact| {
        let pair = impact.pair();
        let kind = if pair.kind() == PairKind::EdgeEdge {
            Kind::EdgeEdge
        } else {
            Kind::VertexFace
        };
        let of = |body: BodyHandle| &motions[body.index() as usize];
        let placed = [0.0, 1.0].map(|t| {
            pair.points()
                .map(|(body, vertex)| of(body).position(shape.positions[vertex as usize], t))
        });
        (
            kind,
            pair.vertices()
                .map(|vertex| shape.positions[vertex as usize]),
            pair.bodies().map(of),
            placed,
        )
    }));
    let pair = |index: usize| {
        let (kind, points, [a, b], _) = listed[index];
        rigid::Pair::new(kind, points, a, b).expect("the points are finite")
    };
    let answers = Vec::from_iter((0..listed.len()).map(|index| rigid_time(&pair(index), 0.0)));
    meter.count("pairs", listed.len());
    meter.share(
        "settled in floats",
        answers
            .iter()
            .filter(|answer| answer.1 != Stage::Exact)
            .count(),
        listed.len(),
    );
    for (name, is_hit) in [("clear", false), ("colliding", true)] {
        let chosen =
            Vec::from_iter((0..listed.len()).filter(|&index| answers[index].0.is_some() == is_hit));
        let count =
            |hits: &dyn Fn(usize) -> bool| chosen.iter().filter(|&&index| hits(index)).count();
        meter.per_query(&format!("{name} pair, rigid"), chosen.len(), || {
            count(&|index| pair(index).time_of_impact(0.0) != Ok(None))
        });
        meter.per_query(&format!("{name} pair, on chords"), chosen.len(), || {
            count(&|index| {
                let (kind, _, _, [start, end]) = listed[index];
                toi::until(kind, start, end, 0.0, 1.0) != Ok(None)
            })
        });
    }
    Ok(())
}

/// parry's sweep follows the same path, so its times can be judged.
fn box_on_terrain(meter: &Meter) -> Result<()> {
    const CASES: u32 = 1000;
    /// Rapier's default.
    const SLOP: f64 = 0.005;
    let terrain = shapes::sheet(DVec2::splat(20.0), [72; 2], |p| {
        p.extend(0.3 * (1.3 * p.x).sin() * p.y.cos())
    });
    let cube = crate::scenes::boxes(12, 0.0);
    let corners = Vec::from_iter(
        cube.start
            .iter()
            .map(|&corner| (DVec3::from(corner) - 0.5) * dvec3(2.0, 0.4, 0.1)),
    );
    let mut scene = Scene::new();
    scene.insert(Body::fixed(&terrain.positions, &terrain.triangles)?)?;
    let body = scene.insert(Body::rigid(&corners, &cube.triangles)?)?;
    let throws = Vec::from_iter((0..CASES).map(|seed| {
        let at = 8.0 * dvec3(f64::from(seed).sin(), (1.7 * f64::from(seed)).cos(), 0.0);
        Throw::new(seed, at + 1.4 * DVec3::Z, at + dvec3(0.3, 0.1, 0.5), 1.0)
    }));
    let scene = std::cell::RefCell::new(scene);
    let exact = meter.per_query("first impact, today", throws.len(), || {
        let scene = &mut scene.borrow_mut();
        Vec::from_iter(throws.iter().map(|throw| {
            throw.apply(scene, body);
            scene
                .first_impact()
                .expect("there is no limit")
                .map(|impact| impact.time())
        }))
    });
    let (mesh, points) = (
        parry_mesh(&terrain)?,
        Vec::from_iter(corners.iter().copied().map(vector)),
    );
    let proxy = &ToiProxy::from_points(&points, 0.0);
    let swept = meter.per_query("first impact, parry", throws.len(), || {
        Vec::from_iter(throws.iter().map(|throw| {
            let [start, end] = throw.poses();
            let sweep = &Sweep::from_poses(&start, &end, Vector::ZERO);
            let fast = SweepCompositeFastShape {
                proxy,
                sweep,
                local_centroid: Vector::ZERO,
                min_extent: 0.05,
            };
            let output = query::sweep_time_of_impact_composite(
                &mesh,
                &Pose::IDENTITY,
                fast,
                false,
                false,
                1.0,
                SLOP,
            );
            output
                .filter(|output| output.status != SweepToiStatus::Separated)
                .map(|output| output.fraction)
        }))
    });
    let count = |holds: fn(f64, f64) -> bool| {
        exact
            .iter()
            .zip(&swept)
            .filter(|(exact, swept)| holds(exact.unwrap_or(2.0), swept.unwrap_or(2.0)))
            .count()
    };
    meter.count("impacts in 1,000 throws", count(|exact, _| exact <= 1.0));
    meter.count(
        "that parry misses",
        count(|exact, swept| exact <= 1.0 && swept > 1.0),
    );
    meter.count(
        "that it finds late",
        count(|exact, swept| swept <= 1.0 && swept > exact),
    );
    meter.count(
        "that it finds early, or invents",
        count(|exact, swept| swept < exact),
    );
    Ok(())
}

fn crowd(meter: &Meter) -> Result<()> {
    let shape = rock(4);
    let body = Body::rigid(&shape.positions, &shape.triangles)?;
    for side in [5_u32, 10, 20] {
        let (mut scene, mut throws) = (Scene::new(), Vec::new());
        for seed in 0..side.pow(3) {
            let at = 2.6
                * DVec3::from([1, side, side * side].map(|stride| f64::from(seed / stride % side)));
            let drift = dvec3(1.0, 2.0, 3.0).map(|x| 0.25 * (7.3 * x * f64::from(seed)).sin());
            throws.push((
                scene.insert(body.clone())?,
                Throw::new(seed, at, at + drift, 0.3),
            ));
        }
        let scene = std::cell::RefCell::new(scene);
        let impacts = meter.per_query(
            &format!("all impacts of {}, each", throws.len()),
            throws.len(),
            || {
                let scene = &mut scene.borrow_mut();
                throws
                    .iter()
                    .for_each(|(body, throw)| throw.apply(scene, *body));
                scene.impacts()
            },
        );
        meter.count(&format!("impacts among {}", throws.len()), impacts?.len());
    }
    Ok(())
}

fn tetrahedra(meter: &Meter) {
    let point = |i: u32, t: f64| {
        let angle = 2.0 * f64::from(i);
        dvec3(angle.cos(), angle.sin(), 0.3 * f64::from(i)) + 0.05 * t * (7.0 * angle).sin()
    };
    let [start, end] = [0.0, 1.0].map(|t| Vec::from_iter((0..100_003).map(|i| point(i, t))));
    let list = Vec::from_iter((0..100_000).map(|i| [i, i + 1, i + 2, i + 3]));
    let _ = meter.per_query("in a list", list.len(), || {
        toi::first_inversion(&start, &end, &list)
    });
    meter.per_query("one by one", list.len(), || {
        let inverts = |corners: &&[u32; 4]| {
            toi::tetrahedron(
                corners.map(|v| start[v as usize]),
                corners.map(|v| end[v as usize]),
            ) != Ok(None)
        };
        list.iter().filter(inverts).count()
    });
}
