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

    pub fn of(self, vertex: u32) -> f64 {
        match self {
            Self::Uniform(coefficient) => coefficient,
            Self::PerVertex(coefficients) => coefficients[vertex as usize],
        }
    }
}

/// The geometric mean of a contact's two sides, on one of which the weights are positive and on the
/// other negative. A side with no coefficient takes the other's.
pub(super) fn between(coefficients: [Option<f64>; 4], weights: [f64; 4]) -> f64 {
    if coefficients == [coefficients[0]; 4] {
        return coefficients[0].unwrap_or(0.0);
    }
    let mut sides = [None; 2];
    for (coefficient, weight) in coefficients.into_iter().zip(weights) {
        if let Some(coefficient) = coefficient.filter(|_| weight != 0.0) {
            *sides[usize::from(weight < 0.0)].get_or_insert(0.0) += weight.abs() * coefficient;
        }
    }
    match sides {
        [Some(first), Some(second)] => first.sqrt() * second.sqrt(),
        [first, second] => first.or(second).unwrap_or(0.0),
    }
}
