//! Double precision with nalgebra: a tetrahedron drops on a floor in steps that never tunnel.

use ccd::mesh::{Mesh, Options, SafeStep};
use nalgebra::{Point3, Vector3};

fn main() -> Result<(), ccd::Error> {
    let mut positions = vec![
        Point3::new(-9.0, -9.0, 0.0),
        Point3::new(9.0, -9.0, 0.0),
        Point3::new(0.0, 9.0, 0.0),
        Point3::new(0.0, 0.0, 5.0),
        Point3::new(1.0, 0.0, 6.0),
        Point3::new(0.0, 1.0, 6.0),
        Point3::new(-1.0, -1.0, 6.0),
    ];
    let triangles = [[0, 1, 2], [3, 4, 5], [3, 5, 6], [3, 6, 4], [4, 6, 5]];
    let mut mesh = Mesh::new(positions.len(), &triangles)?;
    mesh.set_obstacles(0..3)?;
    let options = Options::new().gap(0.01);

    for step in 0..6 {
        let mut proposed = positions.clone();
        for point in &mut proposed[3..] {
            *point -= 2.0 * Vector3::z();
        }
        match mesh.safe_step(&positions, &proposed, options)? {
            SafeStep::Full { positions: end, .. } => positions = end,
            SafeStep::Partial {
                positions: end,
                impact,
                ..
            } => {
                let normal = Vector3::from(impact.contact(&positions, &proposed)?.normal());
                println!("stopping short of {}, normal {normal:?}", impact.pair());
                positions = end;
            }
            SafeStep::InContact { pair, .. } => println!("already in contact: {pair}"),
        }
        assert!(mesh.intersections(&positions)?.is_empty());
        println!("step {step}: the tip is at height {:.4}", positions[3].z);
    }
    Ok(())
}
