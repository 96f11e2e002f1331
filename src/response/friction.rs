//! Coulomb's coefficient for a contact.

use crate::Error;

#[derive(Clone, Copy, Debug)]
pub(super) enum Friction<'a> {
    Uniform(f64),
    PerVertex(&'a [f64]),
}

impl Friction<'_> {
    pub fn check(self, vertex_count: usize) -> Result<(), Error> {
        let check = |&coefficient: &f64| Error::check_length("friction", coefficient);
        match self {
            Self::Uniform(coefficient) => check(&coefficient),
            Self::PerVertex(coefficients) => {
                Error::check_count("friction", coefficients.len(), vertex_count)?;
                coefficients.iter().try_for_each(check)
            }
        }
    }

    /// The weights are positive on one side of the contact and negative on the other.
    pub fn at(self, vertices: [u32; 4], weights: [f64; 4]) -> f64 {
        match self {
            Self::Uniform(coefficient) => coefficient,
            Self::PerVertex(coefficients) => {
                let mut sides = [0.0; 2];
                for (vertex, weight) in vertices.into_iter().zip(weights) {
                    sides[usize::from(weight < 0.0)] +=
                        weight.abs() * coefficients[vertex as usize];
                }
                sides[0].sqrt() * sides[1].sqrt()
            }
        }
    }
}
