//! `ccd::untangle`, judged through the public queries of a mesh.

use std::f64::consts::TAU;

use ccd::mesh::{self, Element, Mesh};
use ccd::untangle::{Layer, Options, Untangled, Untangler, untangle};
use glam::{DVec2, DVec3, dvec2, dvec3};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::shapes::{Sheet, chain, moved};

const GAP: f64 = 0.001;

/// A layer that the tests can read.
#[derive(Clone)]
struct Part {
    sheet: Sheet,
    edges: Vec<[u32; 2]>,
    fixed: Vec<u32>,
}

impl From<Sheet> for Part {
    fn from(sheet: Sheet) -> Self {
        Self {
            sheet,
            edges: Vec::new(),
            fixed: Vec::new(),
        }
    }
}

impl Part {
    fn rod(from: DVec3, to: DVec3) -> Self {
        let points = Vec::from_iter((0..21).map(|i| from.lerp(to, f64::from(i) / 20.0)));
        Self {
            edges: chain(21),
            ..Sheet::particles(&points).into()
        }
    }

    fn fixed(sheet: Sheet) -> Self {
        Self {
            fixed: (0..sheet.points.len() as u32).collect(),
            ..sheet.into()
        }
    }

    fn layer(&self) -> Layer<f64> {
        let layer = Layer::new(&self.sheet.points, &self.sheet.triangles).unwrap();
        layer.edges(&self.edges).fixed_vertices(&self.fixed)
    }
}

fn layers(parts: &[Part]) -> Vec<Layer<f64>> {
    parts.iter().map(Part::layer).collect()
}

/// All parts as one mesh, and their positions.
fn joined(parts: &[Part]) -> (Mesh, Vec<DVec3>) {
    let (mut all, mut edges) = (Sheet::particles(&[]), Vec::new());
    for part in parts {
        edges.extend(
            part.edges
                .iter()
                .map(|edge| edge.map(|end| end + all.points.len() as u32)),
        );
        all = all.joined(&part.sheet);
    }
    let mut mesh = Mesh::with_edges(all.points.len(), &all.triangles, &edges).unwrap();
    mesh.set_neighbour_rule(&all.points).unwrap();
    (mesh, all.points)
}

fn points(result: &Untangled<f64>, layer: usize) -> Vec<DVec3> {
    moved(result.positions(layer), DVec3::ZERO)
}

/// Checks that a result says what is so, and gives all its positions.
fn audit(parts: &[Part], result: &Untangled<f64>, gap: f64) -> Vec<DVec3> {
    let (mut mesh, _) = joined(parts);
    let after = Vec::from_iter((0..parts.len()).flat_map(|layer| points(result, layer)));
    assert_eq!(
        mesh.intersections(&after).unwrap().len(),
        result.intersections().len()
    );
    if gap > 0.0 {
        let close = mesh
            .impacts(&after, &after, mesh::Options::new().gap(gap))
            .unwrap();
        assert_eq!(close.len(), result.close_pairs().len());
    }
    assert_eq!(
        result.is_clear(),
        result.intersections().len() + result.close_pairs().len() == 0
    );
    for (layer, part) in parts.iter().enumerate() {
        let after = points(result, layer);
        assert!(
            part.fixed
                .iter()
                .all(|&vertex| after[vertex as usize] == part.sheet.points[vertex as usize])
        );
        let count = after
            .iter()
            .zip(&part.sheet.points)
            .filter(|(a, b)| a != b)
            .count();
        assert_eq!(result.movement(layer).vertices, count);
    }
    after
}

/// Untangles parts that intersect, and checks that they are clear afterwards.
#[track_caller]
fn cleared(parts: &[Part], gap: f64) -> Untangled<f64> {
    let (mut mesh, before) = joined(parts);
    assert!(mesh.is_tangled(&before).unwrap());
    let result = untangle(&layers(parts), Options::new().gap(gap)).unwrap();
    audit(parts, &result, gap);
    assert!(
        result.is_clear(),
        "{:?}, {:?}",
        result.intersections(),
        result.close_pairs()
    );
    result
}

/// Checks that 99% of the edges are within 5% of their length, and none is longer by half a median edge.
#[track_caller]
fn assert_unstrained(parts: &[Part], result: &Untangled<f64>) {
    let ((mesh, before), after) = (
        joined(parts),
        Vec::from_iter((0..parts.len()).flat_map(|layer| points(result, layer))),
    );
    let lengths = mesh
        .edges()
        .iter()
        .map(|&[a, b]| [&before, &after].map(|own| own[a as usize].distance(own[b as usize])));
    let mut lengths = Vec::from_iter(lengths);
    lengths.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let strained = lengths
        .iter()
        .filter(|[was, is]| (is / was - 1.0).abs() > 0.05)
        .count();
    assert!(
        100 * strained <= lengths.len(),
        "{strained} of {}",
        lengths.len()
    );
    assert!(
        lengths
            .iter()
            .all(|[was, is]| is - was < 0.5 * lengths[lengths.len() / 2][0])
    );
}

/// A square about the origin, with a height at each place.
fn terrain(cells: u32, side: f64, height: impl Fn(DVec2) -> f64) -> Sheet {
    Sheet::new(cells, side, dvec3(-0.5, -0.5, 0.0) * side)
        .mapped(|p| p.with_z(height(p.truncate())))
}

fn dented(side: f64, height: f64, depth: f64) -> Sheet {
    terrain(25, side, |p| {
        height - depth * (-p.length_squared() * 200.0).exp()
    })
}

/// An open tube round the z axis, with a radius for each angle and height.
fn tube(around: u32, length: f64, radius: impl Fn(f64, f64) -> f64) -> Sheet {
    let (mut tube, rows) = (Sheet::particles(&[]), around / 2);
    for vertex in 0..around * rows {
        let (row, column) = (vertex / around, vertex % around);
        let (angle, z) = (
            TAU * f64::from(column) / f64::from(around),
            length * (f64::from(row) / f64::from(rows - 1) - 0.5),
        );
        tube.points
            .push((DVec2::from_angle(angle) * radius(angle, z)).extend(z));
        if let Some(below) = vertex.checked_sub(around) {
            let next = below - column + (column + 1) % around;
            tube.triangles
                .extend([[below, next, next + around], [below, next + around, vertex]]);
        }
    }
    tube
}

/// Style 0 leaves the winding, 1 reverses it, and 2 mixes the two.
fn wound(mut sheet: Sheet, style: u32) -> Sheet {
    for (index, triangle) in sheet.triangles.iter_mut().enumerate() {
        if style % 3 == 1 || (style % 3 == 2 && index * 7 % 5 < 2) {
            triangle.swap(0, 1);
        }
    }
    sheet
}

/// Checks that a ray from a point meets the layers in their order.
#[track_caller]
fn assert_in_order(parts: &[Part], result: &Untangled<f64>, [from, to]: [DVec3; 2]) {
    let times = parts.iter().enumerate().map(|(layer, part)| {
        let after = points(result, layer);
        let times = part.sheet.triangles.iter().filter_map(|corners| {
            let [a, b, c] = corners.map(|corner| after[corner as usize]);
            ccd::toi::vertex_face([from, a, b, c], [to, a, b, c], 0.0).unwrap()
        });
        times.reduce(f64::min).unwrap()
    });
    assert!(times.is_sorted());
}

#[test]
fn outfits_of_crossing_layers_end_in_their_order_and_unstrained_whatever_their_winding() {
    // In the last, each layer is mostly under the one before.
    for (count, spacing) in [(3, 0.0), (4, 0.002), (5, 0.001), (3, -0.002)] {
        let parts = Vec::from_iter((0..count).map(|layer| {
            let k = f64::from(layer);
            let radius = |angle: f64, z: f64| {
                0.2 + spacing * k
                    + 0.005 * ((3.0 + k) * angle + 9.0 * z + k).sin() * (14.0 * z + 2.0 * k).cos()
            };
            Part::from(wound(
                tube(36 + 3 * layer, 0.4 + 0.03 * k, radius),
                layer + count,
            ))
        }));
        let result = cleared(&parts, 0.0003);
        assert_unstrained(&parts, &result);
        for turn in (0..12).map(f64::from) {
            let from = DVec3::Z * 0.03 * (turn - 5.5);
            assert_in_order(
                &parts,
                &result,
                [from, from + DVec2::from_angle(turn).extend(0.0)],
            );
        }
    }
}

#[test]
fn of_two_closed_surfaces_the_later_ends_outside() {
    let (small, large) = (
        Sheet::ball(DVec3::ZERO, 0.2),
        Sheet::ball(dvec3(0.01, 0.003, 0.0), 0.202),
    );
    for (style, order) in [
        (0, [&small, &large]),
        (1, [&large, &small]),
        (2, [&small, &large]),
    ] {
        let parts = order.map(|ball| Part::from(wound(ball.clone(), style)));
        let result = cleared(&parts, GAP);
        for towards in [DVec3::X, DVec3::NEG_X, DVec3::Y] {
            assert_in_order(&parts, &result, [DVec3::Z * 0.01, towards]);
        }
    }
}

#[test]
fn flat_sheets_end_on_the_side_where_the_later_one_mostly_is() {
    for (style, side) in (0..3).flat_map(|style| [(style, 1.0), (style, -1.0)]) {
        let upper = dented(0.5, 0.01, 0.02).mapped(|p| p.with_z(side * p.z));
        let parts = [
            Part::fixed(wound(terrain(9, 0.6, |_| 0.0), style)),
            upper.into(),
        ];
        let result = cleared(&parts, GAP);
        assert!(points(&result, 1).iter().all(|point| side * point.z > GAP));
        assert!(result.movement(1).largest < 0.013);
    }
}

#[test]
fn vertices_far_from_any_fault_keep_their_bits_even_where_layers_nearly_touch() {
    // The sheets are only just beyond the gap, and the lower has zeros with a sign.
    let parts = [terrain(24, 1.0, |_| -0.0), dented(1.0, 1.01 * GAP, 0.006)].map(Part::from);
    let result = cleared(&parts, GAP);
    for (layer, part) in parts.iter().enumerate() {
        for (before, after) in part.sheet.points.iter().zip(result.positions(layer)) {
            assert!(
                before.length() < 0.4
                    || before.to_array().map(f64::to_bits) == after.map(f64::to_bits),
                "{before}"
            );
        }
    }
    let again = [0, 1].map(|layer| {
        Part::from(Sheet {
            points: points(&result, layer),
            ..parts[layer].sheet.clone()
        })
    });
    let again = untangle(&layers(&again), Options::new().gap(GAP)).unwrap();
    assert!(again.is_clear() && (0..2).all(|layer| again.movement(layer) == Default::default()));
}

#[test]
fn layers_that_are_only_too_close_are_parted_also_by_a_gap_wider_than_their_edges() {
    for gap in [0.01, 0.06] {
        let parts = [terrain(12, 0.5, |_| 0.0), terrain(13, 0.4, |_| 0.002)].map(Part::from);
        let result = untangle(&layers(&parts), Options::new().gap(gap)).unwrap();
        audit(&parts, &result, gap);
        assert!(
            result.is_clear() && result.movement(1).largest < gap,
            "{gap}"
        );
    }
}

#[test]
fn seam_that_is_not_welded_stays_shut_where_only_one_panel_is_pushed() {
    let panel = |x: f64| Sheet::new(15, 0.15, dvec3(x, -0.075, 0.0));
    let parts = [
        Part::fixed(Sheet::ball(dvec3(-0.02, 0.0, -0.015), 0.025)),
        panel(-0.1503).joined(&panel(0.0003)).into(),
    ];
    let after = points(&cleared(&parts, 0.0003), 1);
    assert!(after[7 * 16 + 15].z > 0.003);
    assert!(
        (0..16).all(|row| after[16 * row + 15].distance(after[256 + 16 * row]) < 0.0006 + 0.001)
    );
}

#[test]
fn meshes_that_cross_themselves_are_cleared() {
    let strip = |place: fn(DVec2) -> DVec3| {
        Sheet::new(30, 2.0, dvec3(-1.0, -1.0, 0.0)).mapped(|p| place(p.truncate()))
    };
    let fold = strip(|p| {
        let dent = 1.8 * (-18.0 * (p.x.abs() - 0.5).powi(2) - 7.0 * p.y * p.y).exp();
        dvec3(
            0.3 * p.x.hypot(0.07),
            0.15 * p.y,
            0.015 * (6.0 * p.x).tanh() * (1.0 - dent),
        )
    });
    let looped = strip(|p| {
        dvec3(
            0.5 * p.x.powi(3) - 0.2 * p.x,
            0.1 * p.y + 0.13 * p.x,
            0.3 * p.x * p.x,
        )
    });
    let balls = Sheet::ball(DVec3::ZERO, 0.15).joined(&Sheet::ball(dvec3(0.24, 0.01, 0.0), 0.12));
    for (sheet, style) in [fold, looped, balls].into_iter().zip(0..) {
        let parts = [wound(sheet, style).into()];
        assert!(cleared(&parts, GAP).movement(0).mean < 0.02, "{style}");
    }
}

#[test]
fn surfaces_that_coincide_are_parted() {
    let flat = || terrain(8, 0.5, |_| 0.0);
    for parts in [
        vec![flat(), flat(), flat()],
        vec![flat().joined(&flat())],
        vec![Sheet::ball(DVec3::ZERO, 0.2); 2],
    ] {
        let parts = Vec::from_iter(parts.into_iter().map(Part::from));
        let result = cleared(&parts, 0.0);
        assert!(result.movement(0).largest < 0.01);
        assert_unstrained(&parts, &result);
    }
}

#[test]
fn cloth_slides_off_the_short_end_of_a_leg_that_goes_right_through_it() {
    let leg = Sheet::ball(DVec3::ZERO, 1.0).mapped(|p| {
        dvec3(
            0.04 * p.x,
            0.04 * p.y,
            0.2 * p.z.clamp(-0.9, 0.9) + 0.02 * p.z + 0.12,
        )
    });
    let result = cleared(&[Part::fixed(leg), terrain(30, 0.6, |_| 0.0).into()], GAP);
    assert!(points(&result, 1)[480].z < -0.08);
}

#[test]
fn rods_and_particles_leave_surfaces_and_each_other() {
    let (head, sheet) = (
        Part::fixed(Sheet::ball(DVec3::ZERO, 0.1)),
        Part::from(terrain(10, 0.4, |_| 0.0)),
    );
    for offset in [0.07, 0.0] {
        let result = cleared(
            &[
                head.clone(),
                Part::rod(dvec3(offset, 0.0, -0.3), dvec3(offset, 0.0, 0.3)),
            ],
            GAP,
        );
        assert!(
            points(&result, 1)
                .iter()
                .all(|point| point.length() > 0.098)
        );
    }
    let needle = cleared(
        &[
            sheet.clone(),
            Part::rod(dvec3(0.01, 0.013, -0.04), dvec3(0.01, 0.013, 0.26)),
        ],
        GAP,
    );
    assert!(needle.movement(1).largest < 0.045);
    let _ = cleared(&DVec3::AXES.map(|axis| Part::rod(-axis, axis)), GAP);
    let _ = cleared(
        &[
            sheet,
            Sheet::particles(&[DVec3::ZERO, DVec3::ONE, DVec3::ONE]).into(),
        ],
        GAP,
    );
}

#[test]
fn what_cannot_be_parted_is_listed_and_the_rest_is_cleared() {
    let mut floor = terrain(6, 0.6, |_| 0.0);
    let mut upper = dented(0.5, 0.01, 0.02);
    upper.triangles.push(upper.triangles[0]);
    floor = floor.joined(
        &Sheet::new(1, 1.0, DVec3::ZERO)
            .mapped(|p| dvec3(0.28 + 0.001 * p.x, 0.26, 0.002 * p.y - 0.001)),
    );
    let parts = [Part::fixed(floor), upper.into()];
    let result = untangle(&layers(&parts), Options::new()).unwrap();
    audit(&parts, &result, 0.0);
    let (last, rest) = result.intersections().split_last().unwrap();
    assert_eq!(
        (last.layers(), last.elements()),
        ([1, 1], [0, 1250].map(Element::Triangle))
    );
    assert!(
        !result.is_clear() && !rest.is_empty() && rest.iter().all(|fault| fault.layers() == [0, 0])
    );
}

#[test]
fn gap_that_there_is_no_room_for_is_listed_and_nothing_is_made_to_cross() {
    let sheet = |cells, height| terrain(cells, 0.3, move |_| height);
    let parts = [
        Part::fixed(sheet(4, 0.0)),
        sheet(5, 0.001).into(),
        Part::fixed(sheet(6, 0.002)),
    ];
    let parts = parts.map(|part| {
        if part.fixed.is_empty() {
            Part {
                fixed: vec![0, 5, 30, 35],
                ..part
            }
        } else {
            part
        }
    });
    let result = untangle(&layers(&parts), Options::new().gap(0.0015)).unwrap();
    audit(&parts, &result, 0.0015);
    assert!(result.intersections().is_empty() && !result.close_pairs().is_empty());
}

#[test]
fn result_is_clear_after_rounding_to_f32_far_from_the_origin() {
    for (shift, gap) in [(0.0, 0.0), (300.0, 0.0), (300.0, GAP), (3000.0, GAP)] {
        let parts = [terrain(9, 0.6, |_| 0.0), dented(0.5, 0.01, 0.02)];
        let parts =
            parts.map(|sheet| Part::from(sheet.mapped(|p| (p + shift).as_vec3().as_dvec3())));
        let stored = untangle(
            &parts.each_ref().map(|part| part.layer().stored_as_f32()),
            Options::new().gap(gap),
        )
        .unwrap();
        audit(&parts, &stored, gap);
        let narrow = parts.each_ref().map(|Part { sheet, .. }| {
            Layer::new(
                &Vec::from_iter(sheet.points.iter().map(|p| p.as_vec3())),
                &sheet.triangles,
            )
            .unwrap()
        });
        let narrow = untangle(&narrow, Options::new().gap(gap)).unwrap();
        assert!(stored.is_clear() && narrow.is_clear(), "{shift}, {gap}");
        for layer in 0..2 {
            assert!(
                narrow
                    .positions(layer)
                    .iter()
                    .map(|p| p.map(f64::from))
                    .eq(stored.positions(layer).iter().copied())
            );
        }
    }
}

#[test]
fn unit_of_length_does_not_matter() {
    let parts = |scale: f64| {
        [
            terrain(3, 0.6, |_| 0.0),
            terrain(8, 0.5, |p| 0.3 * p.length_squared() - 0.005),
        ]
        .map(|sheet| sheet.mapped(|p| p * scale).into())
    };
    let largest = |scale: f64| cleared(&parts(scale), GAP * scale).movement(1).largest / scale;
    for scale in [1e-100, 1e-30, 1e3, 1e30, 1e100] {
        assert!((largest(scale) / largest(1.0) - 1.0).abs() < 0.1, "{scale}");
    }
    // Where squares of lengths are out of range, the search may fail. The report is true all the same.
    for parts in [1e-320, 1e-200, 1e200, f64::MAX].map(parts) {
        audit(
            &parts,
            &untangle(&layers(&parts), Options::new()).unwrap(),
            0.0,
        );
    }
}

#[test]
fn soups_of_any_shape_get_a_true_report_and_the_same_on_any_number_of_threads() {
    let mut cleared = 0;
    for seed in 0..24 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        // On a coarse lattice, triangles touch, coincide and have no area.
        let steps = [2, 5, 1000][seed as usize % 3];
        let parts = [0, 1].map(|_| {
            let points = (0..9).map(|_| {
                DVec3::from([0; 3].map(|_| random.random_range(0..steps).into())) / f64::from(steps)
            });
            let mut part = Part::from(Sheet::particles(&Vec::from_iter(points)));
            part.sheet.triangles = (0..3)
                .map(|_| [0, 3, 6].map(|first| first + random.random_range(0..3)))
                .collect();
            Part {
                edges: vec![[0, 1]],
                fixed: vec![random.random_range(0..9)],
                ..part
            }
        });
        let gap = 0.01 * (seed % 2) as f64;
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            pool.install(|| untangle(&layers(&parts), Options::new().gap(gap)).unwrap())
        });
        audit(&parts, &one, gap);
        assert!(one == three, "{seed}");
        cleared += u32::from(one.is_clear());
    }
    assert!(cleared >= 12, "{cleared}");
}

#[test]
fn bad_input_is_named_and_no_input_is_clear() {
    let layer = || Part::from(Sheet::cube()).layer();
    let message = |layer, gap| {
        untangle(&[layer], Options::new().gap(gap))
            .unwrap_err()
            .to_string()
    };
    for (message, cause) in [
        (message(layer(), f64::NAN), "gap"),
        (message(layer(), -1.0), "gap"),
        (message(layer().edges(&[[0, 8]]), 0.0), "edge 0"),
        (
            message(layer().fixed_vertices(&[0, 8]), 0.0),
            "fixed vertex 1",
        ),
        (
            Layer::new(&[DVec3::NAN], &[]).unwrap_err().to_string(),
            "finite",
        ),
    ] {
        assert!(message.contains(cause), "{message}");
    }
    assert!(untangle::<f32>(&[], Options::new()).unwrap().is_clear());
    assert!(
        untangle(
            &[Layer::new::<DVec3>(&[], &[]).unwrap(), layer()],
            Options::new()
        )
        .unwrap()
        .is_clear()
    );
}

/// Plays frames, checks each and each step, and gives the results.
fn play(frames: impl Iterator<Item = [Part; 2]>) -> Vec<Untangled<f64>> {
    let (mut untangler, mut before) = (Untangler::new(Options::new().gap(GAP)), None::<Vec<DVec3>>);
    let results = frames.map(|parts| {
        let result = untangler.next_frame(&layers(&parts)).unwrap();
        let after = audit(&parts, &result, GAP);
        let start = before.replace(after.clone()).unwrap_or(after.clone());
        let is_clear = start.len() == after.len()
            && joined(&parts)
                .0
                .is_clear(&start, &after, mesh::Options::new())
                .unwrap();
        assert!(result.is_clear());
        assert_eq!(result.is_jump(), !is_clear);
        result
    });
    results.collect()
}

fn ball_under_cloth(centre: DVec3) -> [Part; 2] {
    [
        Part::fixed(Sheet::ball(centre, 0.08)),
        terrain(20, 0.5, |_| 0.0).into(),
    ]
}

#[test]
fn ball_that_rolls_under_a_cloth_gives_no_jump_and_a_held_pose_does_not_creep() {
    let centre = |frame: i32| dvec2(0.03 * f64::from(frame.min(8) - 4), 0.01).extend(-0.06);
    let results = play((0..11).map(|frame| ball_under_cloth(centre(frame))));
    assert!(
        results
            .iter()
            .all(|result| !result.is_jump() && result.movement(1).largest < 0.03)
    );
    assert_eq!(results[8].positions(1), results[10].positions(1));
}

#[test]
fn ball_that_goes_right_through_a_cloth_is_one_jump_and_drags_nothing_away() {
    let results =
        play((0..16).map(|frame| ball_under_cloth(DVec3::Z * (0.03 * f64::from(frame) - 0.1))));
    assert_eq!(results.iter().filter(|result| result.is_jump()).count(), 1);
    assert_eq!(results[15].movement(1).vertices, 0);
}

#[test]
fn change_of_topology_is_a_jump() {
    let frames = [9, 9, 10, 10]
        .map(|cells| [terrain(cells, 0.6, |_| 0.0), dented(0.5, 0.01, 0.02)].map(Part::from));
    assert!(
        play(frames.into_iter())
            .iter()
            .map(Untangled::is_jump)
            .eq([false, false, true, false])
    );
}

#[test]
fn layer_that_is_fixed_in_a_later_frame_is_back_at_its_input() {
    let [floor, cloth] = [terrain(9, 0.6, |_| 0.0), dented(0.5, 0.01, 0.02)];
    let frames = [
        [Part::fixed(floor.clone()), cloth.clone().into()],
        [floor.into(), Part::fixed(cloth)],
    ];
    let results = play(frames.into_iter());
    assert!(results[0].movement(1).vertices > 0 && results[1].movement(1).vertices == 0);
}

#[test]
fn what_is_sunk_in_a_wide_coarse_floor_comes_out_on_its_larger_side() {
    for (side, is_flipped) in [(1.0, false), (1.0, true), (-1.0, false), (-1.0, true)] {
        let mut floor = terrain(1, 20.0, |_| 0.0);
        floor
            .triangles
            .iter_mut()
            .filter(|_| is_flipped)
            .for_each(|own| own.reverse());
        let ball = Sheet::ball(dvec3(1.0, 0.3, 0.07 * side), 0.1);
        let result = cleared(&[Part::fixed(floor), ball.into()], GAP);
        assert!(points(&result, 1).iter().all(|point| point.z * side > 0.0));
    }
}
