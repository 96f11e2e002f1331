//! Spreads the pushes at intersections over the surface around them, so that it moves as cloth and not as spikes.

use crate::body::Lists;
use crate::response::Vector;

/// A push for each vertex near an intersection.
pub(crate) struct Field {
    /// Those vertices, ring by ring.
    pub region: Vec<u32>,
    /// For every vertex. It is zero outside the region.
    pub pushes: Vec<Vector>,
    /// For every vertex: 1 at an intersection, and falling to 0 outside the region.
    shares: Vec<f64>,
}

impl Field {
    /// One with no pushes, for a surface with this many vertices.
    pub fn new(count: usize) -> Self {
        Self {
            region: Vec::new(),
            pushes: vec![Vector::zeros(); count],
            shares: vec![0.0; count],
        }
    }

    /// Replaces the pushes. A vertex that is given several gets their mean. Each of `width` rings round those takes
    /// the mean of the ring before, and they fade to nothing.
    pub fn spread(
        &mut self,
        adjacent: &Lists<u32>,
        pushed: impl Iterator<Item = (u32, Vector)>,
        width: usize,
    ) {
        self.leave_out(|_| true);
        let Self {
            region,
            pushes,
            shares,
        } = self;
        for (vertex, push) in pushed {
            if shares[vertex as usize] == 0.0 {
                region.push(vertex);
            }
            pushes[vertex as usize] += push;
            shares[vertex as usize] += 1.0;
        }
        for &vertex in region.iter() {
            pushes[vertex as usize] /= core::mem::replace(&mut shares[vertex as usize], 1.0);
        }
        let (given, mut ring) = (region.len(), 0..region.len());
        for left in (1..=width).rev() {
            let share = left as f64 / (width + 1) as f64;
            for index in ring.clone() {
                for &next in adjacent.get(region[index]) {
                    if shares[next as usize] == 0.0 {
                        shares[next as usize] = share;
                        region.push(next);
                    }
                }
            }
            ring = ring.end..region.len();
            for &vertex in &region[ring.clone()] {
                let inner = adjacent
                    .get(vertex)
                    .iter()
                    .filter(|&&next| shares[next as usize] > share);
                pushes[vertex as usize] = mean(inner, pushes) * (left as f64 / (left + 1) as f64);
            }
        }
        // Opposed pushes would leave a crease where they meet.
        for &vertex in (0..3).flat_map(|_| &region[given..]) {
            pushes[vertex as usize] = mean(adjacent.get(vertex).iter(), pushes);
        }
    }

    /// Adds what smooths the pushed surface, most at the intersections. That undoes the crumples and tiny loops
    /// that have no sides to go by. `strength` is a share of the way to the mean of a vertex's neighbours.
    pub fn smooth(
        &mut self,
        adjacent: &Lists<u32>,
        position: impl Fn(u32) -> Vector,
        strength: f64,
    ) {
        let Self {
            region,
            pushes,
            shares,
        } = self;
        for _ in 0..2 {
            let at = |vertex: u32| position(vertex) + pushes[vertex as usize];
            let changes = Vec::from_iter(region.iter().map(|&vertex| {
                let around = adjacent.get(vertex);
                let sum: Vector = around.iter().map(|&next| at(next) - at(vertex)).sum();
                sum * (strength * shares[vertex as usize] / around.len().max(1) as f64)
            }));
            region
                .iter()
                .zip(changes)
                .for_each(|(&vertex, change)| pushes[vertex as usize] += change);
        }
    }

    /// Takes vertices out of the region, such as those that cannot move.
    pub fn leave_out(&mut self, is_left_out: impl Fn(u32) -> bool) {
        for vertex in self.region.extract_if(.., |vertex| is_left_out(*vertex)) {
            (self.pushes[vertex as usize], self.shares[vertex as usize]) = (Vector::zeros(), 0.0);
        }
    }
}

/// The mean of some of the values. There must be at least one.
fn mean<'a>(indices: impl Iterator<Item = &'a u32>, values: &[Vector]) -> Vector {
    let (count, sum) = indices.fold((0.0, Vector::zeros()), |(count, sum), &index| {
        (count + 1.0, sum + values[index as usize])
    });
    sum / count
}
