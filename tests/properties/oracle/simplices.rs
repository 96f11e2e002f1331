//! Intersection of points, edges and triangles that do not move.

use super::polynomial::Dyadic;
use num_bigint::{BigInt, Sign};

/// Do two simplices have a common point outside the vertex or edge that they share?
///
/// The common points are `Σ λᵢ aᵢ = Σ μⱼ bⱼ`, with weights that sum to 1 and are not negative. That
/// is a polytope, and it lies in the shared simplex when all its corners do.
pub fn simplices_meet(a: &[u32], b: &[u32], positions: &[[f64; 3]]) -> bool {
    let is_below = |a: &[u32], b: &[u32], axis: usize| {
        let at = |vertex: &u32| positions[*vertex as usize][axis];
        a.iter().all(|i| b.iter().all(|j| at(i) < at(j)))
    };
    if (0..3).any(|axis| is_below(a, b, axis) || is_below(b, a, axis)) {
        return false;
    }

    let coordinates = |&vertex: &u32| positions[vertex as usize].map(Dyadic::new);
    let all = a.iter().chain(b).flat_map(coordinates);
    let shift = all.map(|x| x.shift).max().unwrap();
    let point = |vertex: &u32| coordinates(vertex).map(|x| x.scaled(shift));
    let shared: Vec<Point> = a.iter().filter(|v| b.contains(v)).map(point).collect();
    let [a, b] = [a, b].map(|simplex| simplex.iter().map(point).collect::<Vec<Point>>());
    if let [p, q, r] = &shared[..] {
        // The same triangle twice overlaps itself, unless it is all edge.
        let is_between = |[x, y, z]: [&Point; 3]| holds(&[x.clone(), y.clone()], z.clone());
        return ![[p, q, r], [q, r, p], [r, p, q]]
            .into_iter()
            .any(is_between);
    }
    common_corners(&a, &b).any(|(corner, denominator)| {
        let scaled = |p: &Point| p.each_ref().map(|x| x * &denominator);
        !holds(&shared.iter().map(scaled).collect::<Vec<_>>(), corner)
    })
}

fn holds(simplex: &[Point], point: Point) -> bool {
    common_corners(&[point], simplex).next().is_some()
}

type Point = [BigInt; 3];

/// The polytope's corners, each as a point and its denominator: the solutions in which the points
/// with a weight are independent.
fn common_corners(a: &[Point], b: &[Point]) -> impl Iterator<Item = (Point, BigInt)> {
    let column = |index: usize| -> [BigInt; 5] {
        let is_first = index < a.len();
        let [x, y, z] = match is_first {
            true => a[index].clone(),
            false => b[index - a.len()].each_ref().map(|x| -x),
        };
        [x, y, z, is_first.into(), (!is_first).into()]
    };
    let count = a.len() + b.len();
    (1..1_usize << count).filter_map(move |subset| {
        let chosen: Vec<usize> = (0..count).filter(|i| subset >> i & 1 == 1).collect();
        let columns = chosen.iter().map(|&index| column(index));
        let (weights, denominator) = solve(columns.collect(), [0, 0, 0, 1, 1].map(BigInt::from))?;
        let is_negative = |weight: &BigInt| weight.sign() * denominator.sign() == Sign::Minus;
        let of_first = || chosen.iter().zip(&weights).filter(|&(&i, _)| i < a.len());
        let corner = [0, 1, 2].map(|axis| of_first().map(|(&i, w)| w * &a[i][axis]).sum());
        (!weights.iter().any(is_negative)).then_some((corner, denominator))
    })
}

/// The only solution of a linear system, as numerators and a denominator, by Bareiss's elimination.
fn solve(mut columns: Vec<[BigInt; 5]>, right: [BigInt; 5]) -> Option<(Vec<BigInt>, BigInt)> {
    let unknowns = columns.len();
    columns.push(right);
    let mut divisor = BigInt::from(1);
    for step in 0..unknowns {
        let pivot_row = (step..5).find(|&row| columns[step][row] != BigInt::ZERO)?;
        columns.iter_mut().for_each(|c| c.swap(step, pivot_row));
        let pivot = columns[step].clone();
        for column in &mut columns[step + 1..] {
            for row in (0..5).filter(|&row| row != step) {
                column[row] =
                    (&column[row] * &pivot[step] - &pivot[row] * &column[step]) / &divisor;
            }
        }
        divisor = pivot[step].clone();
    }
    let (solution, rest) = columns[unknowns].split_at(unknowns);
    (rest.iter().all(|x| *x == BigInt::ZERO)).then(|| (solution.to_vec(), divisor))
}
