mod half_spaces;
mod motions;
mod searches;

use num_rational::BigRational;

fn exact(value: f64) -> BigRational {
    BigRational::from_float(value).unwrap()
}
