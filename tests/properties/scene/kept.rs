//! Kept candidates change no answer, and are found again only when positions leave their region.

use super::model::Model;
use super::spec::{Frame, Place, Real, Role, Spec};
use crate::generate::pick;
use crate::mesh::step::Step;
use crate::runner::{Census, Random, for_seeds};
use ccd::mesh::{Mesh, Options};
use ccd::scene::{Scene, StepOptions};
use rand::Rng;

/// The positions at a time of the step, each coordinate moved by one of `shifts`.
fn near(step: &Step, time: f64, shifts: &[f64], random: &mut Random) -> Frame {
    let mut at = |from: f64, to: f64| from + time * (to - from) + pick(shifts, random);
    let paths = step.start.iter().zip(&step.end);
    paths
        .map(|(from, to)| [0, 1, 2].map(|k| at(from[k], to[k])))
        .collect()
}

/// Every answer of a scene, printed so that all bits count.
fn answers<T: Real>(scene: &mut Scene<T>, margin: f64) -> String {
    let close = (
        scene.close_pairs(margin),
        scene.close_pairs_at_targets(margin),
    );
    let impacts = (scene.is_clear(), scene.first_impact(), scene.impacts());
    format!(
        "{:?}",
        (
            close,
            impacts,
            scene.contacts(margin),
            scene.safe_step(StepOptions::new())
        )
    )
}

fn check_line_search<T: Real>(random: &mut Random, census: &Census) {
    let mut model = Model::<T>::any_at(Place::PLAIN, random);
    let (margin, slack) = (model.any_margin(random), pick(&[0.01, 0.25], random));
    let mut keeping = model.scene.clone();
    keeping.keep_candidates(margin, slack).unwrap();
    let mut bodies = Vec::from_iter(model.scene.bodies());
    bodies
        .retain(|&body| model.spec(body).role != Role::Fixed && !model.spec(body).radii.is_empty());
    for is_inside in [true, true, true, false] {
        // The region is tested at the time that suits the fastest coordinate, so a shift of that
        // one counts twice for the others.
        let shift = slack * if is_inside { 0.4 } else { 100.0 / slack };
        let time = pick(&[0.0, 0.3, 0.5, 1.0], random);
        for &body in &bodies {
            let target = T::narrow(&near(
                &model.spec(body).step,
                time,
                &[-shift, shift],
                random,
            ));
            keeping.set_target(body, &target).unwrap();
            model.scene.set_target(body, &target).unwrap();
        }
        let margin = pick(&[0.0, margin], random);
        let expected = answers(&mut model.scene, margin);
        let close = keeping.close_pairs_at_targets(margin).unwrap();
        let has_left = !is_inside && !bodies.is_empty();
        assert_eq!(keeping.candidate_builds(), 1 + u64::from(has_left));
        assert_eq!(answers(&mut keeping, margin), expected);
        census.count(
            "pairs are close inside the region",
            is_inside && !close.is_empty(),
        );
        census.count("the region is left", has_left);
    }
}

#[test]
fn a_line_search_in_a_scene_finds_its_candidates_once() {
    let census = Census::default();
    for_seeds(25, |random| {
        check_line_search::<f32>(random, &census);
        check_line_search::<f64>(random, &census);
    });
    census.assert_each_occurred(20);
}

#[test]
fn a_mesh_gives_the_same_answers_in_and_around_its_region() {
    let census = Census::default();
    for_seeds(100, |random| {
        let place = Place::any::<f64>(random);
        let Spec { step, radii, .. } = Spec::any::<f64>(place, random);
        let mut plain = step.mesh();
        plain.set_radii(&radii).unwrap();
        let [distance, slack] = [(); 2].map(|()| place.scale * pick(&[0.0, 0.1, 0.25], random));
        let mut keeping = plain.clone();
        keeping
            .keep_candidates(&step.start, &step.end, distance, slack)
            .unwrap();
        for _ in 0..3 {
            let shift = slack * pick(&[0.0, 0.4, 0.4, 1.0 - 1e-12, 1.0, 1.5], random);
            let [start, end] = [(); 2].map(|()| {
                near(
                    &step,
                    pick(&[0.0, 0.5, 0.7, 1.0], random),
                    &[-shift, shift],
                    random,
                )
            });
            // The last share asks for more than the candidates are meant for.
            let [gap, margin] = pick(&[[0.0, 1.0], [0.5, 0.5], [1.0, 0.0], [1.0, 2.0]], random);
            let (options, margin) = (Options::new().gap(gap * distance), margin * distance);
            let answers = |mesh: &mut Mesh| {
                (
                    mesh.impacts(&start, &end, options),
                    mesh.contacts(&start, &end, margin, options),
                    mesh.safe_step(&start, &end, options)
                        .map(|safe| safe.time()),
                    mesh.close_pairs(&end, distance, options),
                )
            };
            let (mut keeping, expected) = (keeping.clone(), answers(&mut plain));
            assert_eq!(answers(&mut keeping), expected);
            let has_impacts = !expected.0.unwrap().is_empty();
            census.count("kept", has_impacts && keeping.candidate_builds() == 1);
            census.count("found again", has_impacts && keeping.candidate_builds() > 1);
        }
    });
    census.assert_each_occurred(20);
}

#[test]
fn a_pair_that_uses_all_its_slack_along_every_axis_is_still_found() {
    let census = Census::default();
    for_seeds(200, |random| {
        let (slack, apart) = (
            random.random_range(0.01..1.0),
            pick(&[0.0, 0.01, 1.0], random),
        );
        let shift = slack * pick(&[1.0 - 1e-13, 1.0, 1.0 + 1e-13], random);
        // The face is across the diagonal, so the boxes overlap and only the distance decides.
        let face = [[8.0, -8.0, 0.0], [0.0, 8.0, -8.0], [-8.0, 0.0, 8.0]];
        let at = |shift: f64| {
            let [a, b, c] = face.map(|corner| corner.map(|x| x + shift));
            [a, b, c, [apart + 2.0 * slack - shift; 3]]
        };
        let (start, distance) = (at(0.0), 3.0_f64.sqrt() * apart + 1e-11);
        let mut mesh = Mesh::new(4, &[[0, 1, 2]]).unwrap();
        mesh.keep_candidates(&start, &start, distance, slack)
            .unwrap();
        assert_eq!(
            mesh.close_pairs(&at(shift), distance, Options::new())
                .unwrap()
                .len(),
            1
        );
        assert!(shift <= slack || mesh.candidate_builds() == 2);
        census.count("kept", mesh.candidate_builds() == 1);
        census.count("found again", mesh.candidate_builds() == 2);
    });
    census.assert_each_occurred(20);
}
