//! The `ccd` program on the public data sets, in the folder that `CCD_DATA` names.

use std::fs;

use crate::program::{ccd, sweep_json};
use crate::support::{Scratch, assert_holds};

fn data(name: &str) -> String {
    let folder = std::env::var("CCD_DATA").expect("CCD_DATA must name the data folder");
    format!("{folder}/{name}")
}

#[test]
#[ignore = "needs CCD_DATA"]
fn public_queries_have_no_miss_and_no_false_alarm() {
    let (out, _) = ccd(&["queries", &data("queries")], 0);
    assert_holds(&out, "queries: 15207, touching: 10057");
    assert_holds(&out, "15207 checked, 0 misses, 0 false alarms");
}

#[test]
#[ignore = "needs CCD_DATA"]
fn hard_cases_have_the_right_parity_and_time() {
    // The folder also holds rigid motions, in a layout that the program does not read.
    let [generated, reported] = ["cases/generated.csv", "cases/reported.csv"].map(data);
    let (out, _) = ccd(&["queries", &generated, &reported], 0);
    assert_holds(&out, "0 misses, 0 false alarms");
    assert_eq!(out.matches("4947 checked, 0 wrong").count(), 2);
}

/// A pair as `kind,v0,v1,v2,v3`, and the bits of its time.
type Impact = (String, u64);

/// The sorted rows of a file whose first five columns are the pair and whose last is the time.
fn read_impacts(path: &str, keep: impl Fn(&[&str]) -> bool) -> Vec<Impact> {
    let text = fs::read_to_string(path).unwrap();
    let rows = text
        .lines()
        .skip(1)
        .map(|row| Vec::from_iter(row.split(',')));
    let impact = |cells: Vec<&str>| {
        let time: f64 = cells.last().unwrap().parse().unwrap();
        (cells[..5].join(","), time.to_bits())
    };
    let mut impacts: Vec<_> = rows.filter(|cells| keep(cells)).map(impact).collect();
    impacts.sort();
    impacts
}

fn assert_sweep_matches(scene: &str, options: &[&str], expected: &[Impact]) {
    let scratch = Scratch::new();
    let [start, end] = ["start", "end"].map(|frame| data(&format!("scenes/{scene}/{frame}.ply")));
    let sweep = |more: &[&str]| sweep_json(&[&[&*start, &*end], options, more].concat(), 1);
    let earliest = expected
        .iter()
        .map(|&(_, bits)| bits)
        .min()
        .map(f64::from_bits);

    let all = scratch.path("all.csv");
    let summary = sweep(&["--impacts", &all]);
    let found = read_impacts(&all, |_| true);
    let difference = found.iter().zip(expected).find(|(a, b)| a != b);
    assert_eq!(difference, None, "{options:?}");
    assert_eq!(found.len(), expected.len(), "{options:?}");
    assert_eq!(summary["first"].as_f64(), earliest, "{options:?}");
    for (name, kind) in [("vertex_face", "vf"), ("edge_edge", "ee")] {
        let of_kind = expected.iter().filter(|(pair, _)| pair.starts_with(kind));
        assert_eq!(summary[name], of_kind.count(), "{options:?}");
    }

    let first = scratch.path("first.csv");
    let summary = sweep(&["--first", "--impacts", &first]);
    assert_eq!(summary["first"].as_f64(), earliest, "{options:?}");
    let found = read_impacts(&first, |_| true);
    assert!(
        found.len() == 1 && expected.contains(&found[0]),
        "{found:?}"
    );
}

/// The counts of intersecting pairs that are not 0 are those that CGAL finds.
fn assert_scene_matches(scene: &str, intersections_at_start: usize) {
    let reference = data(&format!("scenes/{scene}/impacts.csv"));
    let touching = read_impacts(&reference, |_| true);
    let odd = read_impacts(&reference, |cells| cells[5] == "1");
    for threads in ["1", "2"] {
        assert_sweep_matches(scene, &["--threads", threads], &touching);
        assert_sweep_matches(scene, &["--threads", threads, "--parity"], &odd);
    }
    let start = data(&format!("scenes/{scene}/start.ply"));
    for threads in ["1", "2"] {
        let status = i32::from(intersections_at_start > 0);
        let (out, _) = ccd(&["check", &start, "--threads", threads], status);
        let summary = format!("self-intersections: {intersections_at_start} (");
        assert_holds(out.lines().last().unwrap(), &summary);
        assert_eq!(out.matches(" meets ").count(), intersections_at_start);
    }
}

#[test]
#[ignore = "needs CCD_DATA"]
fn cloth_funnel_has_exactly_the_known_impacts_and_intersections() {
    assert_scene_matches("cloth-funnel", 309);
}

#[test]
#[ignore = "needs CCD_DATA"]
fn armadillo_rollers_has_exactly_the_known_impacts_and_intersections() {
    assert_scene_matches("armadillo-rollers", 0);
}

#[test]
#[ignore = "needs CCD_DATA"]
fn rod_twist_has_exactly_the_known_impacts_and_intersections() {
    assert_scene_matches("rod-twist", 0);
}

#[test]
#[ignore = "needs CCD_DATA"]
fn cloth_ball_has_exactly_the_known_impacts_and_intersections() {
    assert_scene_matches("cloth-ball", 63_602);
}
