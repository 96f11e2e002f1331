//! What the store derives from its bodies stays true to them.

use std::sync::Arc;

use rand::Rng;

use crate::body::{Bodies, BodyState, BodyType, Gaps, Geometry, Settings, Shape, Topology};
use crate::pair_motion::{HalfSpace, Motion};
use crate::testing::{pick, seeded};

/// A body of `count` particles.
fn particles(count: usize, geometry: Geometry, body_type: BodyType) -> BodyState {
    let mut shape = Shape::new(Topology::new(count, &[], &[]).unwrap());
    let points = Vec::from_iter((0..count).map(|x| [x as f64, 0.0, 0.0]));
    shape.load_frame(&points).unwrap();
    shape.fit(&[], false);
    let settings = Settings {
        body_type,
        collides_with_itself: geometry.is_straight() && count > 5,
        ..Settings::DEFORMABLE
    };
    BodyState::new(Arc::new(shape), geometry, settings)
}

fn prepare(bodies: &mut Bodies) {
    bodies.begin_query(Gaps::NONE).unwrap();
    bodies.prepare_trees(&crate::body::Rules::new(Gaps::NONE));
    bodies.assert_well_formed();
}

fn one_cloth() -> Bodies {
    let mut bodies = Bodies::default();
    bodies.set(
        0,
        Some(particles(3, Geometry::Deforming, BodyType::Dynamic)),
    );
    prepare(&mut bodies);
    bodies
}

#[test]
fn the_store_stays_well_formed_as_bodies_come_and_go() {
    let (random, mut bodies) = (&mut seeded(), Bodies::default());
    let (origin, unturned) = ([0.0; 3], [0.0, 0.0, 0.0, 1.0]);
    let rigid = Geometry::Rigid(Box::new(
        Motion::new(origin, unturned, origin, unturned).unwrap(),
    ));
    let ground = Geometry::HalfSpace(Box::new(HalfSpace::new(origin, [0.0, 0.0, 1.0]).unwrap()));
    let kinds = [
        None,
        Some(particles(0, Geometry::Deforming, BodyType::Dynamic)),
        Some(particles(20, Geometry::Deforming, BodyType::Dynamic)),
        Some(particles(2, Geometry::Deforming, BodyType::Fixed)),
        Some(particles(9, Geometry::Deforming, BodyType::Fixed)),
        Some(particles(3, rigid, BodyType::Scripted)),
        Some(particles(1, ground, BodyType::Fixed)),
    ];
    for step in 0..300 {
        bodies.set(random.random_range(0..=step.min(30)), pick(&kinds, random));
        if random.random() {
            prepare(&mut bodies);
        }
    }
    assert!(bodies.iter().count() > 15 && bodies.turning_count > 0);
}

#[test]
#[should_panic = "in the top-level tree of its type"]
fn a_body_in_the_wrong_tree_is_noticed() {
    let mut bodies = one_cloth();
    let settings = &mut bodies.moving(0).settings;
    (settings.body_type, settings.collides_with_itself) = (BodyType::Fixed, true);
    bodies.assert_well_formed();
}

#[test]
#[should_panic = "has an entry for each"]
fn a_list_that_misses_a_vertex_is_noticed() {
    let mut bodies = one_cloth();
    bodies.moving(0).shape_mut().radii = vec![1.0; 2];
    bodies.assert_well_formed();
}
