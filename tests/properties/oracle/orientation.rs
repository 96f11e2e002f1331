//! Orientation as a rational determinant.

use num_bigint::BigInt;
use num_rational::BigRational;

/// The sign of the determinant of `points[i] − points[0]`, for one more point than dimensions.
pub fn orientation<const N: usize>(points: &[[f64; N]]) -> i32 {
    fn determinant(rows: &[Vec<BigRational>]) -> BigRational {
        let Some((first, rest)) = rows.split_first() else {
            return BigInt::from(1).into();
        };
        let cofactor = |column: usize| {
            let without = |row: &Vec<_>| [&row[..column], &row[column + 1..]].concat();
            let minor = determinant(&rest.iter().map(without).collect::<Vec<_>>());
            if column.is_multiple_of(2) {
                minor
            } else {
                -minor
            }
        };
        (0..rows.len()).map(|j| &first[j] * cofactor(j)).sum()
    }
    let exact = |x: f64| BigRational::from_float(x).unwrap();
    let row = |p: &[f64; N]| (0..N).map(|k| exact(p[k]) - exact(points[0][k])).collect();
    let rows: Vec<Vec<BigRational>> = points[1..].iter().map(row).collect();
    determinant(&rows).numer().cmp(&BigInt::ZERO) as i32
}
