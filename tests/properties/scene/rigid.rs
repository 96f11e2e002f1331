//! Scenes with rigid bodies and half-spaces, against every pair tried in turn.

use std::collections::BTreeSet;

use super::model::{assert_same, hit};
use super::pair::Pair;
use super::probes::{against, answer, least};
use super::spec::any_shape;
use crate::generate::{grid_point, pick};
use crate::mesh::step::{Step, sorted};
use crate::oracle::Turn;
use crate::query::Query;
use crate::rigid::pair_of;
use crate::runner::{Census, Random, for_seeds, on_threads};
use ccd::Kind;
use ccd::rigid::{self, Motion};
use ccd::scene::{Body, BodyHandle, Element, Groups, Scene, StepOptions};
use ccd::toi::{self, HalfSpace};
use glam::DVec3;
use rand::Rng;

#[derive(Clone)]
struct Member {
    handle: BodyHandle,
    step: Step,
    motion: Option<Motion>,
    half_space: Option<HalfSpace>,
    radius: f64,
    /// It meets fixed bodies.
    is_free: bool,
}

#[derive(Clone)]
struct Model {
    scene: Scene<f64>,
    members: Vec<Member>,
}

impl Model {
    /// Its bodies have no self-collision, which other properties cover.
    fn any(random: &mut Random) -> Self {
        let (mut scene, mut members) = (Scene::new(), Vec::new());
        let (is_on_grid, spread) = (random.random_ratio(1, 4), pick(&[0.0, 1.0, 2.0], random));
        for index in 0..random.random_range(2..5) {
            let mut step = match random.random_range(0..6) {
                0 => Step::sheets(4, random),
                _ => any_shape(random),
            };
            let mut turn = if is_on_grid {
                Turn::on_a_grid(random)
            } else {
                Turn::any(random)
            };
            let shift = DVec3::from(grid_point(1, random)) * spread;
            let shifted = |point: &mut [f64; 3]| *point = (DVec3::from(*point) + shift).into();
            let role = if index == 0 {
                0
            } else {
                random.random_range(0..6)
            };
            let (mut half_space, radius) = (None, pick(&[0.0, 0.0, 0.0625], random));
            match role {
                0..3 => turn.centres.iter_mut().for_each(shifted),
                _ => step.start.iter_mut().chain(&mut step.end).for_each(shifted),
            }
            if role != 3 {
                step.end = step.start.clone();
            }
            let (points, triangles) = (&step.start, &step.triangles);
            let body = match role {
                0..3 => Body::rigid(points, triangles)
                    .unwrap()
                    .edges(&step.edges)
                    .pivot(turn.pivot)
                    .pose(turn.centres[0], turn.quaternions[0]),
                3 => Body::deformable(points, triangles)
                    .unwrap()
                    .edges(&step.edges)
                    .self_collision(false),
                4 => Body::fixed(points, triangles).unwrap().edges(&step.edges),
                _ => {
                    let normal = DVec3::from(grid_point(1, random)).with_z(1.0);
                    half_space = Some(HalfSpace::new(-normal * spread, normal).unwrap());
                    Body::half_space(-normal * spread, normal).unwrap()
                }
            };
            let body = match role {
                0 => body
                    .inverse_mass(1.0)
                    .inverse_inertia(glam::DMat3::IDENTITY.to_cols_array_2d()),
                _ => body,
            };
            let handle = scene.insert(body.radius(radius)).unwrap();
            match role {
                0..3 => scene
                    .set_target_pose(handle, turn.centres[1], turn.quaternions[1])
                    .unwrap(),
                3 => scene.set_target(handle, &step.end).unwrap(),
                _ => {}
            }
            members.push(Member {
                handle,
                step,
                motion: (role < 3).then(|| turn.motion()),
                half_space,
                radius,
                is_free: role < 4,
            });
        }
        Self { scene, members }
    }

    /// `reach` turns a pair's gap into the distance that counts.
    fn hits(&self, reach: impl Fn(f64) -> f64) -> Vec<(Pair, f64)> {
        let mut hits = Vec::new();
        for (a, b) in self
            .members
            .iter()
            .flat_map(|a| self.members.iter().map(move |b| (a, b)))
        {
            let (bodies, gap) = (
                [a.handle.index(), b.handle.index()],
                reach(a.radius + b.radius),
            );
            if bodies[0] == bodies[1] || !(a.is_free || b.is_free) || a.half_space.is_some() {
                continue;
            }
            let mut add = |kind: Kind, vertices: [u32; 4]| {
                let owner = |point: usize| {
                    if point > usize::from(kind == Kind::EdgeEdge) {
                        b
                    } else {
                        a
                    }
                };
                let at = |frame: fn(&Step) -> &Vec<[f64; 3]>, point: usize| {
                    frame(&owner(point).step)[vertices[point] as usize]
                };
                let (from, to) = (
                    |point| at(|step| &step.start, point),
                    |point| at(|step| &step.end, point),
                );
                let time = match (&b.half_space, &a.motion) {
                    (Some(half_space), Some(motion)) => {
                        rigid::vertex_plane(from(0), motion, half_space, gap)
                    }
                    (Some(half_space), None) => toi::vertex_plane(from(0), to(0), half_space, gap),
                    (None, _) => {
                        let query = Query {
                            kind,
                            start: [0, 1, 2, 3].map(from),
                            end: [0, 1, 2, 3].map(to),
                            gap,
                        };
                        pair_of(&query, [a.motion.as_ref(), b.motion.as_ref()]).time_of_impact(gap)
                    }
                };
                hits.extend(time.unwrap().map(|time| {
                    (
                        Pair {
                            bodies,
                            kind,
                            vertices,
                        },
                        time,
                    )
                }));
            };
            if b.half_space.is_some() {
                a.step
                    .vertices()
                    .for_each(|vertex| add(Kind::VertexVertex, [vertex, 0, 0, 0]));
                continue;
            }
            for (vertex, [x, y, z]) in a.step.vertices().flat_map(|vertex| {
                b.step
                    .triangles
                    .iter()
                    .map(move |&face| (vertex, sorted(face)))
            }) {
                add(Kind::VertexFace, [vertex, x, y, z]);
            }
            let edges = b.step.all_edges();
            for [p, q] in a
                .step
                .all_edges()
                .into_iter()
                .filter(|_| bodies[0] < bodies[1])
            {
                edges
                    .iter()
                    .for_each(|&[x, y]| add(Kind::EdgeEdge, [p, q, x, y]));
            }
            for particle in a.step.particles() {
                b.step
                    .loose_edges()
                    .into_iter()
                    .for_each(|[x, y]| add(Kind::VertexEdge, [particle, x, y, y]));
                for other in b
                    .step
                    .particles()
                    .into_iter()
                    .filter(|_| bodies[0] < bodies[1])
                {
                    add(Kind::VertexVertex, [particle, other, other, other]);
                }
            }
        }
        hits.sort_by_key(|(pair, _)| (sorted(pair.bodies), pair.kind, pair.vertices, pair.bodies));
        hits
    }

    /// Makes the members' steps those to where a scene has got to.
    fn end_at(&mut self, scene: &Scene<f64>) {
        for member in &mut self.members {
            if member.motion.is_some() {
                let [(c0, q0), (c1, q1)] =
                    [&self.scene, scene].map(|scene| scene.pose(member.handle).unwrap());
                let mut twin = self.scene.clone();
                twin.set_target_pose(member.handle, c1, q1).unwrap();
                assert_eq!(twin.pose(member.handle), Ok((c0, q0)));
                member.motion = Some(twin.motion(member.handle).unwrap());
            } else if member.half_space.is_none() {
                member.step.end = scene.positions(member.handle).unwrap().to_vec();
            }
        }
    }
}

fn pairs(hits: &[(Pair, f64)]) -> Vec<Pair> {
    hits.iter().map(|hit| hit.0).collect()
}

#[test]
fn every_query_follows_the_true_paths() {
    let census = Census::default();
    for_seeds(80, |random| {
        let mut model = Model::any(random);
        let expected = model.hits(|gap| gap);
        let scene = &mut model.scene.clone();
        let (impacts, first) = on_threads(random.random_range(1..4), || {
            (scene.impacts().unwrap(), scene.first_impact().unwrap())
        });
        assert_same(&Vec::from_iter(impacts.iter().map(hit)), &expected);
        assert_eq!(
            first.as_ref().map(hit),
            expected.iter().copied().min_by(|a, b| a.1.total_cmp(&b.1))
        );
        assert_eq!(scene.is_clear(), Ok(expected.is_empty()));
        for impact in impacts.iter().filter(|impact| impact.time() > 0.0) {
            let gap: f64 = impact
                .pair()
                .bodies()
                .iter()
                .map(|body| model.members[body.index() as usize].radius)
                .sum();
            assert!(
                (scene
                    .contact(impact.pair(), impact.time())
                    .unwrap()
                    .distance()
                    - gap)
                    .abs()
                    < 1e-9
            );
        }

        let wider = model.hits(|gap| gap + 0.1);
        let close = wider.iter().filter(|hit| hit.1 == 0.0).map(|hit| hit.0);
        assert_same(
            &Vec::from_iter(scene.close_pairs(0.1).unwrap().into_iter().map(Pair::from)),
            &Vec::from_iter(close),
        );
        let contacts = BTreeSet::from_iter(
            scene
                .contacts(0.1)
                .unwrap()
                .iter()
                .map(|contact| Pair::from(contact.pair())),
        );
        assert!(contacts.is_subset(&BTreeSet::from_iter(pairs(&wider))));
        let couples = BTreeSet::from_iter(contacts.iter().map(|pair| sorted(pair.bodies)));
        let has_contact = |(pair, _): &(Pair, f64)| couples.contains(&sorted(pair.bodies));
        assert!(expected.iter().all(has_contact) || scene.is_tangled().unwrap());

        let at_targets = model.scene.close_pairs_at_targets(0.1).unwrap();
        model.scene.advance();
        assert_eq!(model.scene.close_pairs(0.1).unwrap(), at_targets);
        census.count("later", first.is_some_and(|first| first.time() > 0.0));
        census.count("clear", first.is_none());
        census.count(
            "plane",
            impacts
                .iter()
                .any(|impact| impact.pair().kind() == ccd::scene::PairKind::VertexPlane),
        );
    });
    census.assert_each_occurred(3);
}

/// Quarter turns and whole shifts leave floats, so a plain body can stand in for a rigid one.
#[test]
fn intersections_are_those_of_the_placed_body() {
    let census = Census::default();
    for_seeds(150, |random| {
        let mut scenes = [Scene::new(), Scene::new()];
        for _ in 0..3 {
            let mut step = any_shape(random);
            step.start
                .as_flattened_mut()
                .iter_mut()
                .for_each(|x| *x = (*x * 4.0).round() / 4.0);
            let (centre, rotation) = (
                grid_point(1, random),
                pick(
                    &[[0., 0., 1., 1.], [1., 1., 1., 1.], [0., 3., 0., 0.]],
                    random,
                ),
            );
            let motion = Motion::new(centre, rotation, centre, rotation).unwrap();
            let placed =
                Vec::from_iter(step.start.iter().map(|&point| motion.position(point, 0.0)));
            let plain = Body::deformable(&placed, &step.triangles)
                .unwrap()
                .self_collision(false);
            let rigid = Body::rigid(&step.start, &step.triangles)
                .unwrap()
                .pose(centre, rotation);
            scenes[0]
                .insert(
                    pick(&[&rigid, &rigid, &plain], random)
                        .clone()
                        .edges(&step.edges),
                )
                .unwrap();
            scenes[1].insert(plain.edges(&step.edges)).unwrap();
        }
        let [found, expected] = scenes.map(|mut scene| scene.intersections().unwrap());
        assert_same(&found, &expected);
        census.count("tangled", !found.is_empty());
        census.count("clear", found.is_empty());
    });
    census.assert_each_occurred(20);
}

#[test]
fn shortened_and_resolved_steps_are_clear_but_for_what_they_report() {
    let census = Census::default();
    for_seeds(60, |random| {
        let model = Model::any(random);
        let taken = |mut scene: Scene<f64>, reach: fn(f64) -> f64| {
            let mut model = model.clone();
            scene.advance();
            model.end_at(&scene);
            pairs(&model.hits(reach))
        };
        let [mut safe, mut local, mut resolved] = [(); 3].map(|()| model.scene.clone());
        let step = safe.safe_step(StepOptions::new()).unwrap();
        assert_eq!(taken(safe, |gap| gap).is_empty(), !step.starts_in_contact());
        let in_contact = Vec::from_iter(
            local
                .local_step(StepOptions::new())
                .unwrap()
                .in_contact()
                .iter()
                .map(|&pair| Pair::from(pair)),
        );
        assert_same(&taken(local, |gap| gap), &in_contact);
        let report = resolved.resolve().unwrap();
        assert_same(
            &taken(resolved, |_| 0.0),
            &Vec::from_iter(report.let_go().iter().map(|&pair| Pair::from(pair))),
        );
        census.count("shortened", step.time() > 0.0 && step.time() < 1.0);
        census.count(
            "mended",
            report.let_go().is_empty() && !report.impulses().is_empty(),
        );
    });
    census.assert_each_occurred(3);
}

#[test]
fn casts_at_rigid_bodies_and_half_spaces_equal_brute_force() {
    let census = Census::default();
    for_seeds(100, |random| {
        let Model { mut scene, members } = Model::any(random);
        for _ in 0..5 {
            let path = [grid_point(3, random), grid_point(1, random)];
            let (radius, mut answers) = (pick(&[0.0, 0.25], random), Vec::new());
            for member in &members {
                let (body, gap) = (member.handle.index(), radius + member.radius);
                if let Some(half_space) = &member.half_space {
                    let time = toi::vertex_plane(path[0], path[1], half_space, gap).unwrap();
                    answers.extend(time.map(|time| (time, body, Element::Vertex(0))));
                    continue;
                }
                // A cast sees the pose at the start, whatever the target is.
                let pose = member.motion.map(|_| {
                    let mut still = scene.clone();
                    let (centre, rotation) = still.pose(member.handle).unwrap();
                    still
                        .set_target_pose(member.handle, centre, rotation)
                        .unwrap();
                    still.motion(member.handle).unwrap()
                });
                for (element, vertices) in member.step.elements() {
                    let query = against(path, &vertices, &member.step.start, gap);
                    let time = pair_of(&query, [None, pose.as_ref()]).time_of_impact(gap);
                    answers.extend(time.unwrap().map(|time| (time, body, element)));
                }
            }
            let found = scene
                .cast_ball(path[0], path[1], radius, Groups::ALL)
                .unwrap();
            assert_eq!(found.map(answer), least(answers));
            let member = found.map(|(_, point)| &members[point.body().index() as usize]);
            census.count("a miss", found.is_none());
            census.count(
                "a rigid body",
                member.is_some_and(|member| member.motion.is_some()),
            );
            census.count(
                "a half-space",
                member.is_some_and(|member| member.half_space.is_some()),
            );
        }
    });
    census.assert_each_occurred(10);
}
