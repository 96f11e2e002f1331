//! The contacts of a particle with a flat floor, and with a crease.

use super::spec::Real;
use crate::generate::pick;
use crate::runner::{Census, Random, for_seeds};
use ccd::scene::{Body, ContactPoint, Scene};
use glam::{DVec2, DVec3, dvec2, dvec3};
use rand::{Rng, seq::SliceRandom};

/// Triangles that cover the square from −4 to 4: a grid, or a fan round the origin.
fn tiling(random: &mut Random) -> (Vec<DVec2>, Vec<[u32; 3]>) {
    let (mut points, mut triangles) = (Vec::new(), Vec::new());
    if random.random() {
        for a in 0..81 {
            points.push(dvec2(f64::from(a % 9), f64::from(a / 9)) - 4.0);
            if a % 9 < 8 && a / 9 < 8 {
                let [b, c, d] = [a + 1, a + 10, a + 9];
                triangles.extend(pick(
                    &[[[a, b, c], [a, c, d]], [[a, b, d], [b, c, d]]],
                    random,
                ));
            }
        }
    } else {
        let per_side = pick(&[1, 4, 16], random);
        points.push(DVec2::ZERO);
        for k in 0..4 * per_side {
            let on_first_side = dvec2(
                4.0,
                8.0 * f64::from(k % per_side) / f64::from(per_side) - 4.0,
            );
            points.push((0..k / per_side).fold(on_first_side, |point, _| point.perp()));
            triangles.push([0, 1 + k, 1 + (k + 1) % (4 * per_side)]);
        }
    }
    triangles.shuffle(random);
    triangles
        .iter_mut()
        .for_each(|face| face.rotate_left(random.random_range(0..3)));
    (points, triangles)
}

/// A place over a vertex, over a seam or over a face.
fn spot(random: &mut Random) -> DVec2 {
    let anywhere = f64::from(random.random_range(-128..128)) / 64.0;
    DVec2::from([(); 2].map(|()| pick(&[0.0, 0.0, 1.0, -0.5, anywhere, anywhere], random)))
}

fn contacts<T: Real>(
    (floor, triangles): (&[DVec3], &[[u32; 3]]),
    path: [[T; 3]; 2],
    [radius, margin]: [f64; 2],
) -> Vec<ContactPoint> {
    let floor = Vec::from_iter(floor.iter().map(|point| point.to_array().map(T::round)));
    let mut scene = Scene::<T>::new();
    scene
        .insert(Body::fixed(&floor, triangles).unwrap())
        .unwrap();
    let particle = Body::deformable(&path[..1], &[]).unwrap().radius(radius);
    let particle = scene.insert(particle).unwrap();
    scene.set_target(particle, &path[1..]).unwrap();
    scene.contacts(margin).unwrap()
}

/// `nudges` give the floats beside one.
fn check_flat_floor<T: Real>(
    far: f64,
    nudges: [fn(T) -> T; 2],
    random: &mut Random,
    census: &Census,
) {
    // Every number has few bits, so the floor is exactly flat in either precision.
    let slope = pick(&[DVec2::ZERO, dvec2(0.5, 0.0), dvec2(0.25, -0.75)], random);
    let (offset, turns) = (pick(&[0.0, 0.0, far], random), random.random_range(0..3));
    let turned = |v: DVec3| DVec3::from([0, 1, 2].map(|k| v[(k + turns) % 3]));
    let normal = turned((-slope).extend(1.0)).normalize();
    let place = |at: DVec2, height: f64| {
        turned(at.extend(slope.dot(at)) + height * (-slope).extend(1.0)) + offset
    };
    let (points, triangles) = tiling(random);
    let floor = Vec::from_iter(points.into_iter().map(|point| place(point, 0.0)));

    let lengths = pick(
        &[
            [0.0, 0.0],
            [0.0, 0.25],
            [0.125, 0.0],
            [0.125, 0.125],
            [0.5, 1.0],
        ],
        random,
    );
    let low = pick(&[0.0, 0.5, 0.5], random) * lengths[0];
    let heights = pick(&[[low, low], [low, -0.5], [2.0, low], [2.0, -1.0]], random);
    let from = spot(random);
    let to = if random.random() { from } else { spot(random) };
    let mut path =
        [place(from, heights[0]), place(to, heights[1])].map(|p| p.to_array().map(T::round));
    // On the floor itself, a nudge could put the particle below it, or out of reach.
    let is_nudged = !heights.contains(&0.0) && random.random();
    if is_nudged {
        let (axis, nudge) = (random.random_range(0..3), pick(&nudges, random));
        path.iter_mut()
            .for_each(|point| point[axis] = nudge(point[axis]));
    }

    // This far along the floor, the distances of two features still round to the same float.
    let aside = spot(random) * pick(&[0.0, 0.0, 0.0, 1e-13, 1e-11, 1e-9, 1e-7], random);
    if slope == DVec2::ZERO || !heights.contains(&0.0) {
        let aside = turned(aside.extend(slope.dot(aside)));
        path = path.map(|point| [0, 1, 2].map(|k| T::round(point[k].into() + aside[k])));
    }

    let found = contacts((&floor, &triangles), path, lengths);
    let case =
        format!("{from} to {to}, heights {heights:?}, {lengths:?}, slope {slope}: {found:?}");
    assert_eq!(found.len(), 1, "{case}");
    assert!(
        DVec3::from(found[0].normal()).abs_diff_eq(normal, 1e-9),
        "{case}"
    );
    let height = normal.dot(DVec3::from(path[0].map(Into::into)) - floor[0]);
    assert!((found[0].distance() - height).abs() < 1e-9, "{case}");
    census.count("still", from == to && heights[0] == heights[1]);
    census.count("sliding", from != to && heights[0] == heights[1]);
    census.count(
        "falling on a vertex",
        [from, to] == [DVec2::ZERO; 2] && heights[0] == 2.0,
    );
    census.count("lying on the floor", heights[0] == 0.0);
    census.count(
        "one float off a seam",
        is_nudged && from == to && from.x == from.y,
    );
}

#[test]
fn a_particle_over_a_flat_floor_has_one_contact_with_its_normal() {
    let census = Census::default();
    for_seeds(1000, |random| {
        check_flat_floor(1024.0, [f32::next_up, f32::next_down], random, &census);
        check_flat_floor(1e9, [f64::next_up, f64::next_down], random, &census);
    });
    census.assert_each_occurred(20);
}

/// The normals, ordered by x, for a still particle over the surface `z = slope·|x|`.
fn crease_normals(slope: f64, particle: DVec3, random: &mut Random) -> Vec<DVec3> {
    let (points, triangles) = loop {
        // The coarsest fan has no edges along the crease.
        match tiling(random) {
            (points, triangles) if triangles.len() > 4 => break (points, triangles),
            _ => {}
        }
    };
    let surface = Vec::from_iter(
        points
            .iter()
            .map(|point| point.extend(slope * point.x.abs())),
    );
    let found = contacts(
        (&surface, &triangles),
        [particle.to_array(); 2],
        [0.25, 1.0],
    );
    let mut normals = Vec::from_iter(found.iter().map(|one| DVec3::from(one.normal())));
    normals.sort_by(|a, b| a.x.total_cmp(&b.x));
    normals
}

#[test]
fn a_particle_beside_a_lone_triangle_has_a_contact_however_near_the_corner() {
    let corners = [DVec3::ZERO, DVec3::X, DVec3::Y];
    for (first, exponent) in (0..3).flat_map(|first| (1..17).map(move |power| (first, power))) {
        let (along, face) = (
            0.1_f64.powi(exponent),
            [0, 1, 2].map(|k| corners[(first + k) % 3]),
        );
        for particle in [[-0.25, along, 0.25], [along, -0.25, 0.25]] {
            let found = contacts((&face, &[[0, 1, 2]]), [particle; 2], [0.5, 0.0]);
            assert_eq!(found.len(), 1, "{particle:?}");
        }
    }
}

#[test]
fn a_particle_that_hits_a_rim_within_its_plane_is_pushed_back_along_the_plane() {
    let face = [DVec3::ZERO, DVec3::X, DVec3::Y];
    let found = contacts(
        (&face, &[[0, 1, 2]]),
        [[-0.25, 0.5, 0.0], [0.25, 0.5, 0.0]],
        [0.0; 2],
    );
    assert_eq!(
        (found[0].normal(), found[0].distance()),
        ([-1.0, 0.0, 0.0], 0.25)
    );
}

#[test]
fn a_particle_in_a_valley_has_a_contact_with_each_side() {
    for_seeds(100, |random| {
        let slope = pick(&[0.25, 1.0, 2.0], random);
        let particle = dvec3(pick(&[0.0, 0.01, -0.1], random), spot(random).y, 0.5);
        let normals = crease_normals(slope, particle, random);
        assert_eq!(normals.len(), 2, "{particle} {normals:?}");
        for (normal, side) in normals.into_iter().zip([-slope, slope]) {
            assert!(normal.abs_diff_eq(dvec3(side, 0.0, 1.0).normalize(), 1e-12));
        }
    });
}

#[test]
fn a_particle_over_a_ridge_has_one_contact_with_its_nearest_point() {
    let census = Census::default();
    for_seeds(200, |random| {
        let slope = pick(&[0.25, 1.0, 2.0], random);
        let particle = dvec3(
            pick(&[0.0, 0.01, -0.125, 0.5, -0.75], random),
            spot(random).y,
            0.5,
        );
        // Beyond the ridge's cone of normals, one of its sides is nearer.
        let across = particle.x.clamp(-0.5 * slope, 0.5 * slope);
        let normals = crease_normals(-slope, particle, random);
        assert_eq!(normals.len(), 1, "{particle} {normals:?}");
        assert!(normals[0].abs_diff_eq(dvec3(across, 0.0, 0.5).normalize(), 1e-12));
        census.count("the ridge", across == particle.x);
        census.count("a side", across != particle.x);
    });
    census.assert_each_occurred(20);
}
