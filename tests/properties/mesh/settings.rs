//! Radii, groups, the neighbour rule and unused vertices, against brute force.

use super::step::Step;
use crate::generate::pick;
use crate::runner::{Census, Random, for_seeds};
use crate::scene::model::assert_same;
use crate::scene::pair::Pair;
use crate::scene::rules::Rules;
use crate::scene::spec::{Place, Spec, any_groups, any_shape};
use ccd::mesh::{Mesh, Options};
use rand::Rng;

/// Changes one setting of a mesh and of its description. An empty list turns a setting off.
fn change(mut mesh: Mesh, spec: &mut Spec, scale: f64, random: &mut Random) -> Mesh {
    let count = spec.step.start.len();
    let listed = if random.random_ratio(1, 5) { 0 } else { count };
    match random.random_range(0..8) {
        0 | 1 => {
            let sizes = [0.0, 0.0, 0.0625, 0.1, pick(&[0.1, 0.5], random)];
            spec.radii = (0..listed).map(|_| scale * pick(&sizes, random)).collect();
            mesh.set_radii(&spec.radii).unwrap();
            spec.radii.resize(count, 0.0);
        }
        2 | 3 => {
            // Runs of vertices share their groups, so that whole nodes of the tree can be pruned.
            let runs = [(); 3].map(|()| any_groups(random));
            spec.vertex_groups = (0..listed).map(|vertex| runs[3 * vertex / count]).collect();
            mesh.set_groups(&spec.vertex_groups).unwrap();
        }
        4 | 5 => {
            let rest = &pick(&[&spec.step.start, &spec.step.end], random)[..listed];
            mesh.set_neighbour_rule(rest).unwrap();
            spec.rest = (listed > 0).then(|| rest.to_vec());
        }
        6 => {
            spec.step.obstacles = spec.step.vertices().filter(|_| random.random()).collect();
            mesh.set_obstacles(spec.step.obstacles.clone()).unwrap();
        }
        _ => {
            spec.dropped = spec.step.vertices().collect();
            return mesh.without_unused_vertices();
        }
    }
    mesh
}

fn check(mesh: &mut Mesh, spec: &Spec, scale: f64, random: &mut Random, census: &Census) {
    let (specs, Step { start, end, .. }) = ([Some(spec.clone())], &spec.step);
    let mut rules = Rules::new(&specs, census);
    if random.random_ratio(1, 4) {
        let found = mesh.intersections(start).unwrap();
        let found = Vec::from_iter(found.iter().map(|one| ([0; 2], one.elements())));
        assert_same(&found, &rules.intersections());
    }
    let length = scale * pick(&[0.0, 0.0, 0.125, 0.3], random);
    let filter = |pair| Pair::from(pair).passes_filter();
    rules.has_filter = random.random_ratio(1, 4);
    let options = if rules.has_filter {
        Options::new().filter(&filter)
    } else {
        Options::new()
    };
    if random.random_ratio(1, 3) {
        let found = mesh.close_pairs(end, length, options).unwrap();
        let found = Vec::from_iter(found.into_iter().map(Pair::from));
        return assert_same(&found, &rules.close_pairs(1, length));
    }
    rules.added_gap = length;
    let (expected, options) = (rules.hits(0.0), options.gap(length));
    let hit = |impact: ccd::mesh::Impact| (Pair::from(impact.pair()), impact.time());
    let found = mesh.impacts(start, end, options).unwrap();
    assert_same(&Vec::from_iter(found.into_iter().map(hit)), &expected);
    let earliest = expected.iter().copied().min_by(|a, b| a.1.total_cmp(&b.1));
    assert_eq!(
        mesh.first_impact(start, end, options).unwrap().map(hit),
        earliest
    );
    assert_eq!(mesh.is_clear(start, end, options), Ok(expected.is_empty()));
}

#[test]
fn answers_equal_brute_force_as_settings_change() {
    let census = Census::default();
    for_seeds(100, |random| {
        let place = Place::any::<f64>(random);
        let mut step = match random.random_ratio(1, 10) {
            true => Step::sheets(4, random),
            false => any_shape(random),
        };
        place.put::<f64>(&mut step, random);
        let mut mesh = step.mesh();
        let mut spec = Spec {
            rest: None,
            ..Spec::plain(step, 0.0)
        };
        for _ in 0..5 {
            for _ in 0..random.random_range(0..4) {
                mesh = change(mesh, &mut spec, place.scale, random);
            }
            check(&mut mesh, &spec, place.scale, random, &census);
            if random.random_ratio(1, 6) {
                let (start, end) = (&spec.step.start, &spec.step.end);
                mesh.keep_candidates(start, end, 0.2 * place.scale, 0.0)
                    .unwrap();
            }
        }
    });
    census.assert_each_occurred(3);
}
