//! The sparse system of an implicit step, and its solver.
//!
//! Single precision is enough for velocities, and halves the memory that each iteration reads.

use glam::{Mat3A, Vec3A};
use rayon::prelude::*;

const ROWS_PER_TASK: usize = 4096;
const MOST_ITERATIONS: usize = 300;

/// A symmetric positive definite matrix of 3 × 3 blocks, in compressed rows.
pub struct BlockMatrix {
    row_starts: Vec<usize>,
    columns: Vec<u32>,
    blocks: Vec<Mat3A>,
    diagonal: Vec<u32>,
}

impl BlockMatrix {
    /// Has a block for each two vertices that share a group, and on the diagonal.
    pub fn new<'a>(size: usize, groups: impl Iterator<Item = &'a [u32]>) -> Self {
        let mut rows: Vec<Vec<u32>> = (0..size as u32).map(|row| vec![row]).collect();
        for group in groups {
            for &vertex in group {
                rows[vertex as usize].extend(group);
            }
        }
        let (mut row_starts, mut columns) = (vec![0], Vec::new());
        for mut row in rows {
            row.sort_unstable();
            row.dedup();
            columns.extend(row);
            row_starts.push(columns.len());
        }
        let mut matrix = Self {
            blocks: vec![Mat3A::ZERO; columns.len()],
            row_starts,
            columns,
            diagonal: Vec::new(),
        };
        matrix.diagonal = (0..size as u32).map(|v| matrix.slots([v])[0][0]).collect();
        matrix
    }

    /// Where the blocks of a group are kept, for [`Self::add`].
    pub fn slots<const N: usize>(&self, group: [u32; N]) -> [[u32; N]; N] {
        group.map(|row| {
            let start = self.row_starts[row as usize];
            let columns = &self.columns[start..self.row_starts[row as usize + 1]];
            group.map(|column| (start + columns.partition_point(|&c| c < column)) as u32)
        })
    }

    pub fn set_to_diagonal(&mut self, values: impl Iterator<Item = f32>) {
        self.blocks.fill(Mat3A::ZERO);
        for (&slot, value) in self.diagonal.iter().zip(values) {
            self.blocks[slot as usize] = Mat3A::IDENTITY * value;
        }
    }

    pub fn add(&mut self, slot: u32, block: Mat3A) {
        self.blocks[slot as usize] += block;
    }

    /// Improves `x` by preconditioned conjugate gradients until `is_small` accepts the residual.
    pub fn solve(&self, rhs: &[Vec3A], x: &mut [Vec3A], is_small: impl Fn(&[Vec3A]) -> bool) {
        let invert = |&slot: &u32| self.blocks[slot as usize].inverse();
        let preconditioner: Vec<Mat3A> = self.diagonal.iter().map(invert).collect();
        let mut scratch = vec![Vec3A::ZERO; x.len()];
        self.multiply(x, &mut scratch);
        let mut residual: Vec<Vec3A> = rhs.iter().zip(&scratch).map(|(b, ax)| b - ax).collect();
        let mut direction = vec![Vec3A::ZERO; x.len()];
        let mut previous_norm = f32::INFINITY;
        for _ in 0..MOST_ITERATIONS {
            if is_small(&residual) {
                break;
            }
            for ((z, block), r) in scratch.iter_mut().zip(&preconditioner).zip(&residual) {
                *z = *block * *r;
            }
            let norm = dot(&residual, &scratch);
            for (p, z) in direction.iter_mut().zip(&scratch) {
                *p = z + *p * (norm / previous_norm);
            }
            previous_norm = norm;
            self.multiply(&direction, &mut scratch);
            let length = norm / dot(&direction, &scratch);
            add_scaled(x, &direction, length);
            add_scaled(&mut residual, &scratch, -length);
        }
    }

    fn multiply(&self, x: &[Vec3A], product: &mut [Vec3A]) {
        let tasks = product.par_chunks_mut(ROWS_PER_TASK).enumerate();
        tasks.for_each(|(task, product)| {
            let rows = self.row_starts[task * ROWS_PER_TASK..].windows(2);
            for (sum, row) in product.iter_mut().zip(rows) {
                let blocks = self.blocks[row[0]..row[1]].iter();
                let terms = blocks.zip(&self.columns[row[0]..row[1]]);
                *sum = terms.map(|(block, &j)| *block * x[j as usize]).sum();
            }
        });
    }
}

fn dot(a: &[Vec3A], b: &[Vec3A]) -> f32 {
    let products = a.iter().zip(b).map(|(a, b)| a * b);
    products.sum::<Vec3A>().element_sum()
}

fn add_scaled(sum: &mut [Vec3A], terms: &[Vec3A], factor: f32) {
    for (sum, term) in sum.iter_mut().zip(terms) {
        *sum += term * factor;
    }
}
