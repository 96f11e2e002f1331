//! Later frames, read against the first.

use ccd::io::{Animation, AnimationFrame};

use crate::support::{Scratch, assert_holds, drop_facets, obj, text_stl};

const DART: [[f64; 3]; 5] = [
    [0., 0., 0.],
    [2., 1., 0.],
    [4., 0., 0.],
    [2., 4., 0.],
    [2., 2., 5.],
];

fn read(extension: &str, texts: &[String], set: fn(Animation) -> Animation) -> Vec<AnimationFrame> {
    let scratch = Scratch::new();
    let write = |(index, text)| scratch.write(&format!("{index}.{extension}"), text);
    let frames = set(Animation::new(texts.iter().enumerate().map(write)));
    frames.map(Result::unwrap).collect()
}

#[test]
fn later_frames_get_the_triangles_of_the_first_however_they_list_their_faces() {
    let mut convex = DART;
    convex[1][1] = -1.0;
    let texts = [
        obj(&DART, "f 1 2 3 4\nf 1 2 5\nl 3 5 4"),
        obj(&convex, "f 1 2 3 4\nf 1 2 5\nl 3 5 4"),
        obj(&convex, "f 5 2 1\nf 3 2 1 4\nl 4 5\nl 3 5"),
        obj(&convex, "f 2 3 4 1\nf 2 5 1\nl 3 5 4"),
        obj(&convex, "f 1 2 4\nf 2 3 4\nf 1 2 5\nl 3 5 4"),
        obj(&convex, "f 1 2 3\nf 1 3 4\nf 1 2 5\nl 3 5 4"),
    ];
    let frames = read("obj", &texts, |animation| animation);
    assert!(!frames[0].mesh().triangles().contains(&[0, 1, 2]));
    for (index, frame) in frames.iter().enumerate().skip(1) {
        assert_eq!(
            (frame.topology_change(), frame.is_relisted()),
            (None, index > 1)
        );
        assert_eq!(frame.mesh().triangles(), frames[0].mesh().triangles());
        assert_eq!(frame.mesh().positions(), convex);
    }
    let frames = read("obj", &texts, |animation| animation.triangulate_each(true));
    assert_eq!(frames[1].mesh().triangles()[0], [0, 1, 2]);
}

#[test]
fn other_faces_start_a_new_run() {
    for (faces, cause) in [
        (
            "f 3 2 1\nf 1 2 5",
            "triangle 1 is [0, 2, 3] in one and [0, 1, 4]",
        ),
        (
            "f 1 2 3\nf 1 2 3",
            "triangle 1 is [0, 2, 3] in one and [0, 1, 2]",
        ),
        ("f 1 2 3\nf 1 3 4\nl 4 5", "0 and 1 edges"),
    ] {
        let texts = ["f 1 2 3\nf 1 3 4", faces, faces].map(|faces| obj(&DART, faces));
        let frames = read("obj", &texts, |animation| animation);
        assert_holds(frames[1].topology_change().unwrap(), cause);
        assert_eq!(frames[2].topology_change(), None);
        assert_eq!(frames[2].mesh(), frames[1].mesh());
    }
}

#[test]
fn only_vertices_that_coincide_throughout_a_run_are_welded() {
    let frame = |x: f64, more: &str| obj(&[[0.0; 3], [-0.0; 3], [x, 0., 0.], [1.0; 3]], more);
    let texts = [
        frame(0., ""),
        frame(0., ""),
        frame(1., ""),
        frame(0., ""),
        frame(0., "l 3 4"),
    ];
    let frames = read("obj", &texts, |animation| animation.weld(true));
    let counts = Vec::from_iter(frames.iter().map(|frame| frame.mesh().positions().len()));
    assert_eq!(counts, [3, 3, 3, 3, 2]);
    assert_eq!([0, 1, 2].map(|v| frames[0].vertex_in_file(v)), [0, 2, 3]);
    assert_eq!(frames[4].mesh().edges(), [[0, 1]]);
    assert_eq!(frames[4].file().edges(), [[2, 3]]);
}

#[test]
fn stl_corners_that_only_touch_for_a_while_are_not_welded() {
    let touching = |corner: usize| {
        let mut facets = drop_facets(1.0);
        facets[2][corner] = facets[0][corner];
        facets
    };
    let texts = [touching(0), touching(1), drop_facets(1.0), touching(2)].map(|f| text_stl(&f));
    for frame in read("stl", &texts, |animation| animation) {
        assert_eq!(frame.topology_change(), None);
        assert_eq!(frame.mesh().triangles(), [[0, 1, 2], [0, 2, 3], [4, 5, 6]]);
    }
}

#[test]
fn stl_facets_in_another_order_are_not_taken_for_motion() {
    let [a, b, c] = drop_facets(1.0);
    let turned = [a[1], a[2], a[0]];
    for later in [[c, a, b], [turned, b, c]] {
        let texts = [[a, b, c], [a, b, c], later, later].map(|facets| text_stl(&facets));
        let frames = read("stl", &texts, |animation| animation);
        let changes = Vec::from_iter(frames.iter().map(|f| f.topology_change().is_some()));
        assert_eq!(changes, [false, false, true, false]);
        assert!(frames.iter().all(|f| f.mesh().positions().len() == 7));
    }
}

#[test]
fn an_error_comes_in_its_turn_and_is_the_last_item() {
    let scratch = Scratch::new();
    let good = scratch.write("a.stl", text_stl(&drop_facets(1.0)));
    for good_count in 0..3 {
        let paths = [vec![&*good; good_count], vec!["missing.stl", &good]].concat();
        let outcomes = Vec::from_iter(Animation::new(paths).map(|frame| frame.is_ok()));
        assert_eq!(outcomes, [vec![true; good_count], vec![false]].concat());
    }
}

#[test]
fn memory_does_not_grow_with_the_number_of_frames() {
    let scratch = Scratch::new();
    let path = scratch.write("a.stl", text_stl(&[drop_facets(1.0); 20].concat()));
    let peak = |count: usize| {
        let frames = Animation::new(vec![&path; count]).drop_unused(true);
        allocation_counter::measure(|| assert_eq!(frames.flatten().count(), count)).bytes_max
    };
    assert_eq!(peak(50), peak(5));
}
