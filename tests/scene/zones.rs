//! Violent steps, and the budget of sweeps.

use ccd::mesh::{self, Mesh};
use ccd::response::{self, Error, Options, Stats};
use ccd::scene::{Body, ResolveOptions, Scene};
use glam::{DVec3, dvec3};

use crate::flight::mean;
use crate::shapes::{Sheet, moved, positions};

/// Its edges are about 1 long.
fn wavy(cells: u32) -> Sheet {
    let side = f64::from(cells);
    let sheet = Sheet::new(cells, side, dvec3(-side / 2.0, -side / 2.0, 0.0));
    sheet.mapped(|p| p + DVec3::Z * 2.0 * (0.21 * p.x + 0.3).sin() * (0.17 * p.y + 0.15).cos())
}

fn plate(height: f64) -> Sheet {
    Sheet::new(1, 200.0, dvec3(-90.0, -110.0, height))
}

/// Four close sheets that are thrown through one another.
fn fast_pile() -> (Sheet, Vec<DVec3>) {
    let layer = |level: f64| wavy(12).mapped(|p| p + dvec3(0.13, 0.07, 0.4) * level);
    let pile = (1..4).fold(layer(0.0), |pile, level| pile.joined(&layer(level.into())));
    let throw = |level: f64| {
        moved(
            &layer(level).points,
            dvec3(3.0 * level, 0.0, 30.0 * (1.5 - level)),
        )
    };
    (pile, (0..4).flat_map(|level| throw(level.into())).collect())
}

/// The last `scripted` vertices are obstacles. It confirms that the step is clear.
fn resolve(
    sheet: &Sheet,
    end: &[DVec3],
    scripted: usize,
    options: Options,
) -> Result<(Vec<DVec3>, Stats), Error> {
    let (start, free) = (&sheet.points, end.len() - scripted);
    let mut mesh = Mesh::new(start.len(), &sheet.triangles).unwrap();
    let masses = [vec![1.0; free], vec![0.0; scripted]].concat();
    let step = response::resolve(&mut mesh, start, end, &masses, options.friction(0.3))?;
    assert!(
        mesh.is_clear(start, step.positions(), mesh::Options::new())
            .unwrap()
    );
    assert_eq!(step.positions()[free..], end[free..]);
    Ok((step.positions().to_vec(), step.stats()))
}

#[test]
fn thrown_and_imploding_sheets_keep_their_momentum() {
    let imploded = moved(&wavy(24).mapped(|p| -0.1 * p).points, DVec3::X);
    for (sheet, end) in [fast_pile(), (wavy(24), imploded)] {
        for thickness in [0.0, 0.05] {
            let (resolved, stats) =
                resolve(&sheet, &end, 0, Options::new().thickness(thickness)).unwrap();
            assert!(mean(&resolved).distance(mean(&end)) < 1e-9, "{stats:?}");
            assert!(stats.frozen_zones == 0 && stats.sweeps < 40, "{stats:?}");
        }
    }
}

#[test]
fn cloth_thrown_at_the_floor_lands_flat_on_it() {
    let (cloth, floor) = (wavy(20), plate(-2.5));
    let end = [
        moved(&cloth.points, dvec3(1.0, 0.0, -10.0)),
        floor.points.clone(),
    ]
    .concat();
    for thickness in [0.0, 0.05] {
        let (resolved, _) = resolve(
            &cloth.joined(&floor),
            &end,
            4,
            Options::new().thickness(thickness),
        )
        .unwrap();
        assert!(resolved.iter().all(|point| point.z < -2.3), "{thickness}");
    }
}

#[test]
fn wall_ploughs_a_sheet_ahead_of_it_with_nothing_frozen() {
    let (cloth, wall) = (wavy(24), plate(0.0).mapped(|p| dvec3(-14.0, p.x, p.y)));
    let end = [cloth.points.clone(), moved(&wall.points, 8.0 * DVec3::X)].concat();
    for thickness in [0.0, 0.05] {
        let (resolved, stats) = resolve(
            &cloth.joined(&wall),
            &end,
            4,
            Options::new().thickness(thickness),
        )
        .unwrap();
        assert!(resolved.iter().all(|point| point.x >= -6.0));
        assert!(stats.frozen_zones == 0 && stats.sweeps < 40, "{stats:?}");
    }
}

#[test]
fn spent_budget_holds_back_what_still_collides_and_no_more() {
    let ((pile, thrown), far) = (fast_pile(), Sheet::cloth(500.0));
    let end = [thrown, moved(&far.points, DVec3::X)].concat();
    for budget in [0, 1, 3] {
        let options = Options::new().thickness(0.05).max_sweeps(budget);
        let (resolved, stats) = resolve(&pile.joined(&far), &end, 0, options).unwrap();
        assert!(
            stats.held_back > 0 && stats.sweeps <= budget + 12,
            "{stats:?}"
        );
        assert_eq!(resolved[pile.points.len()..], end[pile.points.len()..]);
    }
}

#[test]
fn what_is_held_back_rides_with_the_lift_that_it_is_on() {
    let (pile, thrown) = fast_pile();
    let lift = plate(-2.5);
    let raised = moved(&lift.points, dvec3(40.0, 0.0, 90.0));
    let end = [moved(&thrown, 40.0 * DVec3::X), raised.clone()].concat();
    for options in [Options::new().max_sweeps(1), Options::new().max_work(0)] {
        let (resolved, stats) = resolve(&pile.joined(&lift), &end, 4, options).unwrap();
        assert!(stats.held_back > 0 && stats.forced_stops == 0, "{stats:?}");
        assert!(resolved.iter().all(|point| point.z >= 87.5));
        assert!((mean(&resolved[..thrown.len()]).x - 40.0).abs() < 10.0);
    }
}

#[test]
fn work_stays_within_its_bound_and_a_smaller_budget_keeps_the_momentum() {
    let (pile, thrown) = fast_pile();
    let options = Options::new().thickness(0.05);
    let (_, unlimited) = resolve(&pile, &thrown, 0, options).unwrap();
    for budget in [0, 1, 2] {
        let (resolved, stats) = resolve(&pile, &thrown, 0, options.max_work(budget)).unwrap();
        assert!(
            stats.work <= 2 * budget + 8 && stats.sweeps < unlimited.sweeps,
            "{stats:?}"
        );
        assert!(mean(&resolved).distance(mean(&thrown)) < 1e-9, "{stats:?}");
    }
}

#[test]
fn stopping_everything_for_the_sake_of_rounding_is_counted() {
    // Doubles near 1 cannot hold the particle's height over the triangle.
    let start = [DVec3::ZERO, DVec3::X, DVec3::Y, dvec3(0.25, 0.25, 1e-30)];
    for options in [ResolveOptions::new(), ResolveOptions::new().max_sweeps(0)] {
        let mut scene = Scene::new();
        let body = scene
            .insert(Body::deformable(&start, &[[0, 1, 2]]).unwrap())
            .unwrap();
        scene.set_target(body, &moved(&start, DVec3::Z)).unwrap();
        let report = scene.resolve_with(options).unwrap();
        assert_eq!((report.stats().forced_stops, report.let_go()), (1, &[][..]));
        assert_eq!(positions(&scene, body), start);
    }
}

#[test]
fn bead_slips_out_of_a_wide_wedge_and_is_pinched_in_a_narrow_one_unless_it_cannot_be_let_go() {
    for (slope, is_pinched) in [(0.5, false), (0.01, true)] {
        let jaw = Sheet::new(1, 200.0, dvec3(-60.0, -110.0, 0.0))
            .mapped(|p| p + DVec3::Z * (0.1 + slope * p.x));
        let (bead, closed) = (
            Sheet::particles(&[0.05 * DVec3::Z]),
            moved(&jaw.points, -0.3 * DVec3::Z),
        );
        let mut scene = Scene::new();
        let [_, jaws, body] = [plate(0.0).fixed(), jaw.scripted(), bead.deformable()]
            .map(|body| scene.insert(body).unwrap());
        scene.set_target(jaws, &closed).unwrap();
        let report = scene.resolve().unwrap();
        let end = positions(&scene, body)[0];
        assert!(
            end.z > 0.0 && end.distance(bead.points[0]) <= 4.0 * 0.3,
            "{end}"
        );
        assert_eq!(!report.let_go().is_empty(), is_pinched);
        assert!(
            report
                .let_go()
                .iter()
                .all(|pair| pair.bodies().contains(&jaws))
        );

        // A wedge of less than a degree takes the solver more passes than it has.
        let jaw = jaw.mapped(|p| p.with_z(0.1 + slope.max(0.15) * p.x));
        let all = bead.joined(&plate(0.0)).joined(&jaw);
        let end = [&all.points[..5], &moved(&jaw.points, -0.3 * DVec3::Z)].concat();
        let mut mesh = Mesh::new(9, &all.triangles).unwrap();
        mesh.set_obstacles(1..9).unwrap();
        let masses = [[1.0].as_slice(), &[0.0; 8]].concat();
        let step =
            response::resolve(&mut mesh, &all.points, &end, &masses, Options::new()).unwrap();
        assert_eq!(step.positions()[0].x > 4.0 * 0.3, is_pinched);
    }
}

#[test]
fn pinch_is_unresolved_without_the_advice_to_shorten_the_step() {
    let all = Sheet::particles(&[DVec3::Z])
        .joined(&plate(0.0))
        .joined(&plate(2.0));
    let end = [&all.points[..5], &plate(-1.0).points].concat();
    let mut mesh = Mesh::new(9, &all.triangles).unwrap();
    mesh.set_obstacles(1..9).unwrap();
    let masses = [[1.0].as_slice(), &[0.0; 8]].concat();
    let error =
        response::resolve(&mut mesh, &all.points, &end, &masses, Options::new()).unwrap_err();
    let message = error.to_string();
    assert!(
        message.contains("no room") && !message.contains("shorter"),
        "{message}"
    );
}

#[test]
fn cloth_keeps_its_thickness_away_from_a_press_or_a_pinch() {
    for height in [0.004, -0.02] {
        let (cloth, mut scene) = (Sheet::new(12, 1.2, dvec3(-0.63, -0.61, 0.01)), Scene::new());
        let press = Sheet::cube().mapped(|p| 0.3 * p + dvec3(0.0, 0.0, 0.18));
        let bodies = [
            Sheet::floor().fixed(),
            press.scripted(),
            cloth.deformable().radius(0.01),
        ];
        let [_, ram, body] = bodies.map(|body| scene.insert(body).unwrap());
        scene
            .set_target(ram, &moved(&press.points, (height - 0.03) * DVec3::Z))
            .unwrap();
        scene
            .set_target(body, &moved(&cloth.points, -0.02 * DVec3::Z))
            .unwrap();
        assert_eq!(scene.resolve().unwrap().let_go().is_empty(), height > 0.0);
        for point in positions(&scene, body) {
            let least = if point.abs().max_element() > 0.45 {
                0.0099
            } else {
                0.0
            };
            assert!(point.z > least, "{height}: {point}");
        }
    }
}

#[test]
fn scripted_motion_carries_what_is_only_a_rounding_away_from_it() {
    // With no friction the cloth slides down the slope, so the lift must be wide enough to keep it.
    let lift = Sheet::new(4, 16.0, dvec3(-8.0, -8.0, 0.0));
    let cloth = Sheet::cloth(0.0);
    let place = |sheet: &Sheet, ulps: f64| {
        let tilted = |p: DVec3| p + dvec3(0.0, 0.0, 12.0 + 0.25 * p.x + ulps * 2.0_f64.powi(-20));
        sheet.clone().mapped(tilted)
    };
    let all = place(&lift, 0.0).joined(&place(&cloth, 1.0));
    let mut mesh = Mesh::new(all.points.len(), &all.triangles).unwrap();
    mesh.set_obstacles(0..25).unwrap();
    let masses = [vec![0.0; 25], vec![1.0; 49]].concat();
    let mut start = Vec::from_iter(all.points.iter().map(|point| point.as_vec3()));
    for step in 0..20 {
        let mut end = start.clone();
        end[..25]
            .iter_mut()
            .for_each(|point| *point += glam::vec3(0.01, 0.02, 0.7));
        let resolved = response::resolve(&mut mesh, &start, &end, &masses, Options::new())
            .unwrap()
            .into_positions();
        let is_clear = mesh.is_clear(&start, &resolved, mesh::Options::new());
        assert!(is_clear.unwrap(), "step {step}");
        assert_eq!(resolved[..25], end[..25], "step {step}");
        // The lift rises by 0.7 in each step, so cloth that was left behind would be far below it.
        // Its vertices are rounded to `f32`, so it is flat only to within about 1e-5.
        let centre = resolved[12].as_dvec3();
        for point in &resolved[25..] {
            let offset = point.as_dvec3() - centre;
            let height = offset.z - 0.25 * offset.x;
            let is_over_the_lift = offset.x.abs().max(offset.y.abs()) < 8.0;
            assert!(
                is_over_the_lift && (-1e-4..0.05).contains(&height),
                "step {step}: {offset}"
            );
        }
        start = resolved;
    }
}

#[test]
fn sheet_that_is_thicker_than_its_edges_is_not_held_rigid() {
    let sheet = wavy(8).mapped(|p| 0.02 * p);
    let end = sheet.clone().mapped(|p| p * dvec3(0.9, 1.0, 1.5)).points;
    let (_, stats) = resolve(&sheet, &end, 0, Options::new().thickness(0.05)).unwrap();
    assert_eq!(stats.rigid_zones, 0);
}

#[test]
fn thickness_gives_way_between_plates_that_leave_less_room() {
    let plates = |half: f64| plate(-half).joined(&plate(half));
    let end = wavy(8).joined(&plates(0.01)).points;
    let (resolved, _) = resolve(
        &wavy(8).joined(&plates(2.5)),
        &end,
        8,
        Options::new().thickness(0.05),
    )
    .unwrap();
    assert!(resolved[..81].iter().all(|point| point.z.abs() < 0.01));
}
