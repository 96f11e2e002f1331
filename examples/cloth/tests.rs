//! Short runs of each scene through the command line's own path.

use std::fs;
use std::path::Path;

use glam::DVec2;

use super::*;
use common::shapes;
use world::{Body, Role, World};

fn run_in(folder: &Path, arguments: &str) -> Result<Summary> {
    let fixed = ["cloth", "--size", "small", "--width", "32", "--out"].into_iter();
    let words = fixed.chain(folder.to_str()).chain(arguments.split(' '));
    run(&Arguments::try_parse_from(words)?)
}

fn file_names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap());
    let mut names: Vec<_> = entries
        .map(|entry| entry.file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

/// A run fails if a step is not certified or a frame intersects.
fn short_run(arguments: &str) -> Summary {
    let folder = tempfile::tempdir().unwrap();
    let summary = run_in(folder.path(), arguments).unwrap();
    assert_eq!(file_names(folder.path()).len(), summary.frames + 2);
    assert!(summary.response.repulsions > 0, "{summary}");
    assert!(summary.rigid_share() < 0.05, "{summary}");
    assert!(summary.stretch < 0.1, "{summary}");
    assert!(summary.mass_drift < 1e-12, "{summary}");
    assert!((0.5..4.0).contains(&summary.peak_speed), "{summary}");
    summary
}

#[test]
fn strip_folds_without_intersections() {
    let summary = short_run("strip --frames 16");
    assert_eq!(summary.operations.total().accepted, 0);
}

#[test]
fn sheet_on_the_ball_is_refined_without_intersections() {
    let summary = short_run("ball --frames 18 --wireframe");
    assert!(summary.operations.splits.accepted > 100, "{summary}");
}

#[test]
fn layers_land_on_each_other_without_intersections() {
    let summary = short_run("layers --frames 12 --touch");
    assert!(summary.operations.splits.accepted > 100, "{summary}");
}

#[test]
fn sheets_that_crash_need_impact_zones() {
    let folder = tempfile::tempdir().unwrap();
    let summary = run_in(folder.path(), "crash --frames 3").unwrap();
    assert!(summary.response.projected_zones > 0, "{summary}");
    assert_eq!(summary.response.frozen_zones, 0);
}

#[test]
fn crushed_sheet_gets_shorter_steps_and_then_an_error() {
    let door = Role::Spinning {
        rate: 20.0,
        from: -1.0,
        until: 1.0,
    };
    let mut world = World::default();
    for (angle, side, role) in [
        (0.0, 1.0, door),
        (0.06, 0.1, Role::Cloth),
        (0.12, 1.0, Role::Fixed),
    ] {
        let place = |rest: DVec2| (DVec2::from_angle(angle) * (1.0 + rest.x)).extend(rest.y);
        let body = Body {
            role,
            friction: 0.5,
            colour: [0; 3],
            checker: None,
        };
        world.add(shapes::sheet(DVec2::splat(side), [3, 3], place), body);
    }
    let scene = Scene {
        world,
        ..Scene::new(Name::Strip, Size::Small)
    };
    let mut simulation = Simulation::new(scene, Detection::Parity).unwrap();
    let error = simulation.advance_frame().unwrap_err();
    assert!(error.to_string().contains("forces a collision"), "{error}");
    assert!(simulation.summary.shortened_steps > 0);
    // The last certified step has taken the door almost to the wall.
    let door_angle = simulation.world.position(0).truncate().to_angle();
    assert!((0.119..0.12).contains(&door_angle), "{door_angle}");
}

#[test]
fn earlier_run_is_kept_unless_overwrite_is_given_and_then_leaves_no_frame() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("notes.txt"), "mine").unwrap();
    run_in(folder.path(), "strip --frames 2").unwrap();
    let first_run = file_names(folder.path());

    let error = run_in(folder.path(), "strip --frames 1").err().unwrap();
    assert!(error.to_string().contains("--overwrite"));
    assert_eq!(file_names(folder.path()), first_run);

    run_in(folder.path(), "strip --frames 1 --overwrite").unwrap();
    let expected = ["cloth.gif", "cloth.png", "frame_0000.ply", "notes.txt"];
    assert_eq!(file_names(folder.path()), expected);
}
