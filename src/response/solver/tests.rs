//! The solver's invariants, on rows that no geometry has made.

use rand::Rng;

use super::{Constraint, Proposal, Purpose, Row, Solver, Vector};
use crate::Kind;
use crate::body::PrimitivePair;
use crate::mesh::Mesh;
use crate::response::{Materials, Rhs};
use crate::testing::{Random, pick, seeded};

const COUNT: u32 = 12;

struct InverseMasses(Vec<f64>);

impl Materials for InverseMasses {
    fn stretch_limit(&self, _: u32) -> Option<(f64, &[[f64; 3]])> {
        None
    }

    fn inverse_mass(&self, _: u32, vertex: u32) -> f64 {
        self.0[vertex as usize]
    }

    fn friction(&self, _: u32, _: u32) -> Option<f64> {
        None
    }
}

fn any_vector(random: &mut Random) -> Vector {
    Vector::from_fn(|_, _| random.random_range(-1.0..1.0))
}

/// Particles that move at random, with rows that forbid random pairs of them to approach.
fn contacts(inverse_masses: &[f64], random: &mut Random) -> (Solver, Proposal) {
    let mut mesh = Mesh::new(COUNT as usize, &[]).unwrap();
    let end = Vec::from_iter((0..COUNT).map(|_| <[f64; 3]>::from(any_vector(random))));
    mesh.shape_mut()
        .load_step(&[[0.0; 3]; COUNT as usize], &end)
        .unwrap();
    let materials = InverseMasses((0..COUNT).map(|_| pick(inverse_masses, random)).collect());
    let (mut solver, mut proposal) = (Solver::default(), Proposal::default());
    proposal.load::<f64>(&mesh.world.bodies, &materials);
    solver.reset(&proposal);
    for _ in 0..20 {
        let a = random.random_range(1..COUNT);
        let b = random.random_range(0..a);
        let row = Row {
            pair: PrimitivePair::new([0, 0], Kind::VertexVertex, [a, b, b, b], 0),
            weights: [1.0, -1.0, 0.0, 0.0],
            normal: any_vector(random).normalize(),
            rhs: Rhs {
                recovery: 0.0,
                wanted: 0.0,
                lowest: 0.0,
            },
            scale: 1.0,
            levers: None,
        };
        if let Some(constraint) =
            Constraint::new(row, Purpose::Impulse, pick(&[0.0, 0.5], random), &proposal)
        {
            solver.add(constraint);
        }
    }
    (solver, proposal)
}

#[test]
fn a_solve_keeps_momentum_and_adds_no_energy() {
    let random = &mut seeded();
    let totals = |proposal: &Proposal| {
        let each = (1..=COUNT).map(|dof| (proposal.displacement(dof), proposal.inverse_mass(dof)));
        let momentum: Vector = each.clone().map(|(moved, inverse)| moved / inverse).sum();
        (
            momentum,
            each.map(|(moved, inverse)| moved.norm_squared() / inverse)
                .sum::<f64>(),
        )
    };
    for _ in 0..100 {
        let (mut solver, mut proposal) = contacts(&[0.01, 1.0, 100.0], random);
        let (momentum, energy) = totals(&proposal);
        solver.solve(&mut proposal, None, usize::MAX);
        solver.assert_well_formed(&proposal);
        assert!(solver.constraints.iter().any(Constraint::is_pushing));
        assert!((totals(&proposal).0 - momentum).norm() < 1e-9 && totals(&proposal).1 < energy);
    }
}

#[test]
fn a_solve_leaves_what_is_pinned_where_it_was_going() {
    let random = &mut seeded();
    for _ in 0..100 {
        let (mut solver, mut proposal) = contacts(&[0.0, 1.0], random);
        solver.solve(&mut proposal, None, usize::MAX);
        solver.assert_well_formed(&proposal);
        for dof in (1..=COUNT).filter(|&dof| !proposal.is_free(dof)) {
            assert_eq!(proposal.displacement(dof), proposal.committed(dof));
        }
    }
}

#[test]
#[should_panic = "a contact never pulls"]
fn a_contact_that_pulls_is_noticed() {
    let (mut solver, proposal) = contacts(&[1.0], &mut seeded());
    solver.constraints[3].normal_impulse = -1e-9;
    solver.assert_well_formed(&proposal);
}

#[test]
#[should_panic = "Coulomb's cone"]
fn friction_without_a_normal_impulse_is_noticed() {
    let (mut solver, proposal) = contacts(&[1.0], &mut seeded());
    solver.constraints[3].tangent_impulse = Vector::x();
    solver.assert_well_formed(&proposal);
}
