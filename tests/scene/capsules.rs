//! Cloth against bodies that are much thicker than its triangles are wide.

use crate::contact_set::Engine;
use crate::shapes::{Sheet, moved};
use ccd::scene::Body;
use glam::{DVec3, dvec3};

const RADIUS: f64 = 0.1;
const CLOTH_RADIUS: f64 = 0.002;

/// Gives a point's offset from the nearest point of a limb's axis.
type FromAxis = fn(DVec3) -> DVec3;

/// A limb along x, a ball, and a chain of two limbs, with a fine sheet that lies on each.
fn wrapped() -> Vec<(Body<f64>, Sheet, FromAxis)> {
    let axis: FromAxis = |point| point.with_x(0.0);
    let limb = |points: &[DVec3], edges| {
        Body::scripted(points, &[])
            .unwrap()
            .edges(edges)
            .radius(RADIUS)
    };
    let [left, middle, right] = [-DVec3::X, DVec3::ZERO, DVec3::X];
    let bodies = [
        (limb(&[left, right], &[[0, 1]]), axis),
        (limb(&[middle], &[]), |point| point),
        (limb(&[left, middle, right], &[[0, 1], [1, 2]]), axis),
    ];
    let with_sheet = |(body, offset): (_, fn(DVec3) -> DVec3)| {
        let wrap =
            |point: DVec3| point - offset(point) + offset(point).normalize() * (RADIUS + 0.01);
        (
            body,
            Sheet::new(20, 0.3, dvec3(-0.14, -0.16, RADIUS)).mapped(wrap),
            offset,
        )
    };
    bodies.map(with_sheet).into()
}

#[test]
fn every_vertex_that_moves_into_a_thick_body_has_a_contact_of_its_own() {
    for (body, sheet, offset) in wrapped() {
        let mut engine = Engine::default();
        engine.scene.insert(body).unwrap();
        let cloth = engine.add(
            sheet.deformable().radius(CLOTH_RADIUS),
            &sheet.points,
            DVec3::ZERO,
        );
        let targets = Vec::from_iter(
            sheet
                .points
                .iter()
                .map(|&point| point - 0.03 * offset(point).normalize()),
        );

        for end in engine.projected(targets) {
            assert!(offset(end).length() > RADIUS + 0.99 * CLOTH_RADIUS, "{end}");
        }
        let mut is_held = vec![false; sheet.points.len()];
        for contact in engine.scene.contacts(0.0).unwrap() {
            for ((body, vertex), weight) in
                contact.pair().points().into_iter().zip(contact.weights())
            {
                if body == cloth && weight.abs() > 0.999 {
                    is_held[vertex as usize] = true;
                }
            }
        }
        assert!(!is_held.contains(&false));
    }
}

#[test]
fn a_smooth_sheet_has_no_contact_with_itself_at_any_margin_but_a_fold_has() {
    let bent = |turns: f64| {
        let (radius, sheet) = (
            1.0 / (turns * std::f64::consts::TAU),
            Sheet::new(30, 1.0, DVec3::ZERO),
        );
        sheet.mapped(|point| {
            dvec3(
                radius * (point.x / radius).sin(),
                point.y,
                radius * (point.x / radius).cos(),
            )
        })
    };
    for (turns, has_contacts) in [(0.3, false), (0.97, true)] {
        let (mut scene, sheet) = (ccd::scene::Scene::new(), bent(turns));
        let cloth = scene
            .insert(sheet.deformable().radius(CLOTH_RADIUS))
            .unwrap();
        scene
            .set_target(cloth, &moved(&sheet.points, DVec3::ONE))
            .unwrap();
        for margin in [0.03, 0.06] {
            assert_eq!(!scene.contacts(margin).unwrap().is_empty(), has_contacts);
        }
    }
}
