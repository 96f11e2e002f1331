//! Constraint rows, and projected Gauss-Seidel on the displacements and turns of the bodies.

mod constraint;
mod gauss_seidel;
mod proposal;
mod row;
mod spin;
mod stretch;
#[cfg(test)]
mod tests;

pub(crate) use constraint::{Constraint, Purpose};
pub(crate) use gauss_seidel::Solver;
pub(crate) use proposal::Proposal;
pub(crate) use row::Row;
pub(crate) use spin::Vector;
pub(crate) use stretch::{Edges, StretchRow};
