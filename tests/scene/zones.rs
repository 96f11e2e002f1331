//! Violent steps, and the budget of sweeps.

use ccd::mesh::{self, Mesh};
use ccd::response::{self, Error, Options, Stats};
use ccd::scene::{ResolveOptions, Scene};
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
fn scripted_motion_into_what_is_held_back_is_unresolved_or_let_go() {
    let (cloth, lift) = (wavy(8), plate(-2.5));
    let raised = moved(&lift.points, 9.0 * DVec3::Z);
    let end = [cloth.points.clone(), raised.clone()].concat();
    let outcome = resolve(&cloth.joined(&lift), &end, 4, Options::new().max_sweeps(1));
    assert!(matches!(outcome, Err(Error::Unresolved { .. })));
    resolve(&cloth.joined(&lift), &end, 4, Options::new()).unwrap();

    let mut scene = Scene::new();
    let [body, lift] =
        [cloth.deformable(), lift.scripted()].map(|body| scene.insert(body).unwrap());
    scene.set_target(lift, &raised).unwrap();
    let report = scene
        .resolve_with(ResolveOptions::new().max_sweeps(1))
        .unwrap();
    assert!(!report.let_go().is_empty());
    assert_eq!(
        (positions(&scene, body), positions(&scene, lift)),
        (cloth.points, raised)
    );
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
    let all = place(&lift, 0.0).joined(&place(&cloth, 2.0));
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
