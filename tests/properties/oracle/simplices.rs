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

    let point = &in_integers(a, b, positions);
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

/// Does one of a few likely planes show that [`simplices_meet`] is false? This is far quicker.
///
/// Let `top` be the greatest height of `a` along some direction. If the shared vertices are at
/// `top` and the others of `b` are above it, all of `b` is above `a` except what they share.
pub fn plane_separates(a: &[u32], b: &[u32], positions: &[[f64; 3]]) -> bool {
    let point = in_integers(a, b, positions);
    let minus = |p: &Point, q: &Point| [0, 1, 2].map(|k| &p[k] - &q[k]);
    let cross =
        |p: &Point, q: &Point| [(1, 2), (2, 0), (0, 1)].map(|(i, j)| &p[i] * &q[j] - &p[j] * &q[i]);
    [(a, b), (b, a)].into_iter().any(|(a, b)| {
        let [lower, upper] = [a, b].map(|simplex| Vec::from_iter(simplex.iter().map(&point)));
        let [p, q, r] = &lower[..] else { return false };
        let separates = |direction: &Point| {
            let height = |p: &Point| -> BigInt { (0..3).map(|k| &p[k] * &direction[k]).sum() };
            let top = lower.iter().map(height).max().unwrap();
            b.iter()
                .zip(&upper)
                .all(|(vertex, p)| match a.contains(vertex) {
                    true => height(p) == top,
                    false => height(p) > top,
                })
        };
        let normal = cross(&minus(q, p), &minus(r, p));
        let across = |[from, to]: [&Point; 2]| cross(&minus(to, from), &normal);
        let sum = |points: &[Point]| [0, 1, 2].map(|k| points.iter().map(|p| &p[k]).sum());
        let has_own_vertex = b.iter().any(|vertex| !a.contains(vertex));
        has_own_vertex
            && (separates(&normal)
                || separates(&normal.each_ref().map(|x| -x))
                || separates(&minus(&sum(&upper), &sum(&lower)))
                || [[p, q], [q, r], [r, p]]
                    .into_iter()
                    .any(|side| separates(&across(side))))
    })
}

/// Gives a vertex's position, scaled so that those of both simplices are whole numbers.
fn in_integers(a: &[u32], b: &[u32], positions: &[[f64; 3]]) -> impl Fn(&u32) -> Point {
    let coordinates = |&vertex: &u32| positions[vertex as usize].map(Dyadic::new);
    let all = a.iter().chain(b).flat_map(coordinates);
    let shift = all.map(|x| x.shift).max().unwrap();
    move |vertex| coordinates(vertex).map(|x| x.scaled(shift))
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
