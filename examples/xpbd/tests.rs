//! Coarse runs of each scene through the command line's own path.

use super::*;
use scenes::PINCH;

fn short_run(arguments: &str) -> Summary {
    let folder = tempfile::tempdir().unwrap();
    let fixed = ["xpbd", "--small", "--width", "16", "--out"].into_iter();
    let words = fixed
        .chain(folder.path().to_str())
        .chain(arguments.split(' '));
    let summary = run(&Arguments::try_parse_from(words).unwrap()).unwrap();
    assert!(summary.stretch < 0.05, "{arguments}: {summary}");
    summary
}

#[test]
fn nothing_intersects_and_nothing_is_let_go_without_a_pinch() {
    for arguments in [
        "drape --frames 50",
        "twist --frames 170",
        "hair --frames 50",
        "beads --frames 40",
    ] {
        let summary = short_run(arguments);
        assert!(
            summary.tangled.is_empty() && summary.let_go.is_empty(),
            "{arguments}: {summary}"
        );
    }
}

#[test]
fn pinched_cloth_intersects_only_while_the_ball_is_down() {
    let summary = short_run("pinch --frames 170");
    let time = |frame: &u32| *frame as f32 * engine::DT;
    assert!(!summary.let_go.is_empty());
    assert!(
        summary
            .tangled
            .iter()
            .map(time)
            .all(|time| time > PINCH[1] - 0.3 && time < PINCH[2] + 0.4),
        "{summary}"
    );
}

/// The coarse cloth does not stretch in a pinch. Without a limit, the fine one has an edge that is 172% too long.
#[test]
fn stretch_limit_spares_the_ring_round_a_pinch() {
    let (mut show, mut summary) = (scenes::pinch(64).unwrap(), Summary::default());
    show.stage.limit_stretch(1.02).unwrap();
    (0..79).for_each(|_| summary.step(&mut show).unwrap());
    assert!(
        !summary.let_go.is_empty() && summary.most_stretch < 0.37,
        "{summary}"
    );
}

#[test]
fn the_character_never_tangles_lets_go_only_while_it_sits_and_comes_to_rest() {
    for limbs in [Limbs::Capsules, Limbs::Meshes, Limbs::CapsuleTests] {
        let (mut show, mut summary) = (Character::new(limbs, true).unwrap(), Summary::default());
        (1..rig::FRAMES).for_each(|_| summary.step(&mut show).unwrap());
        assert_eq!(
            summary.tangled.is_empty(),
            limbs != Limbs::CapsuleTests,
            "{limbs:?}: {summary}"
        );
        let is_seated = |frame| rig::SITTING.contains(frame);
        assert!(summary.let_go.iter().all(is_seated), "{limbs:?}: {summary}");
        assert!(summary.final_speed < 0.1, "{limbs:?}: {summary}");
    }
}

#[test]
fn cape_through_the_chest_and_leg_through_the_skirt_come_free_within_a_second() {
    use glam::{Quat, Vec3A};
    type Turn = fn(Vec3A) -> Quat;
    let starts: [(usize, Turn); 4] = [
        (0, |_| Quat::from_rotation_x(-0.9)),
        (0, |_| Quat::from_rotation_x(-1.15)),
        (1, |_| Quat::from_rotation_y(0.8)),
        (1, |pin| Quat::from_rotation_y(5.3 * pin.x.max(0.0))),
    ];
    for limbs in [Limbs::Capsules, Limbs::Meshes] {
        for (index, (garment, turn)) in starts.into_iter().enumerate() {
            let (mut show, mut summary) =
                (Character::new(limbs, false).unwrap(), Summary::default());
            show.swing(garment, turn).unwrap();
            assert!(show.is_tangled().unwrap(), "{limbs:?}, {index}");
            (1..engine::STEPS_PER_SECOND).for_each(|_| summary.step(&mut show).unwrap());
            let report = show.step().unwrap().unwrap();
            assert!(
                report.tangles().is_empty() && report.let_go().is_empty(),
                "{limbs:?}, {index}: {summary}"
            );
        }
    }
}
