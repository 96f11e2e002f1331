//! Single precision with glam: bullets that a discrete test would miss hit a moving target.

use ccd::batch::Batch;
use ccd::{Kind, contact, toi};
use glam::{Vec3, vec3};

fn main() -> Result<(), ccd::Error> {
    let target = [
        vec3(-1.0, -1.0, 0.0),
        vec3(1.0, -1.0, 0.0),
        vec3(0.0, 1.0, 0.0),
    ];
    let moved = target.map(|corner| corner + 0.5 * Vec3::X);

    // Each bullet passes the target's plane within the one step.
    let queries: Vec<([Vec3; 4], [Vec3; 4])> = (-4..=4)
        .map(|lane| {
            let muzzle = vec3(0.25 * lane as f32, 0.0, 30.0);
            let spent = muzzle - 100.0 * Vec3::Z;
            (
                [muzzle, target[0], target[1], target[2]],
                [spent, moved[0], moved[1], moved[2]],
            )
        })
        .collect();

    let hits = Batch::new(&queries).vertex_face();
    for (&(start, end), hit) in queries.iter().zip(hits) {
        assert_eq!(hit, ccd::vertex_face(start, end));
        match toi::vertex_face(start, end, 0.0)? {
            Some(time) => {
                let contact = contact::vertex_face(start, end, time)?;
                let [point, normal] = [contact.points()[0], contact.normal()]
                    .map(|xyz| glam::DVec3::from(xyz).as_vec3());
                println!("hit at t = {time:.3}, at {point:.2}, normal {normal:.2}");
            }
            None => println!("miss"),
        }
    }

    let thick = Batch::new(&queries).toi(Kind::VertexFace, 0.25)?;
    println!(
        "{} hit with a radius of 0.25",
        thick.iter().flatten().count()
    );
    Ok(())
}
