mod batches;
mod brackets;
mod cull_bounds;
mod culling;
mod hard_inputs;
#[cfg(feature = "std")]
mod horizons;
mod known_answers;
mod nearest;
mod separation;
mod verdicts;

use crate::Kind;
use crate::point::{Trajectory, Xyz, position, trajectories};
use crate::polygon::MovingPair;

/// A pair that owns its points.
#[derive(Clone, Copy, Debug)]
struct Query {
    kind: Kind,
    trajectories: [Trajectory; 4],
    gap: f64,
}

impl Query {
    /// From the 12 coordinates at the start and the 12 at the end.
    fn new(kind: Kind, coordinates: &[f64], gap: f64) -> Self {
        let [start, end] = [0, 12].map(|frame| {
            kind.padded([0, 3, 6, 9].map(|point| [0, 1, 2].map(|k| coordinates[frame + point + k])))
        });
        let trajectories = trajectories(&start, &end);
        Self {
            kind,
            trajectories,
            gap,
        }
    }

    fn moving(&self) -> MovingPair<'_> {
        MovingPair {
            kind: self.kind,
            trajectories: &self.trajectories,
        }
    }

    fn frames(&self) -> ([Xyz; 4], [Xyz; 4]) {
        let frame = |frame| {
            self.trajectories
                .map(|trajectory| position(&trajectory, frame))
        };
        (frame(0), frame(1))
    }
}

const KINDS: [Kind; 4] = [
    Kind::VertexFace,
    Kind::EdgeEdge,
    Kind::VertexEdge,
    Kind::VertexVertex,
];

/// A row of `tests/data/generated.csv`.
struct Case {
    family: &'static str,
    query: Query,
    parity: bool,
    time: Option<f64>,
}

/// Some rows of each family and kind.
fn cases() -> impl Iterator<Item = Case> {
    let rows = include_str!("../../../tests/data/generated.csv").lines();
    rows.skip(1).step_by(3).map(|row| {
        let fields: Vec<_> = row.split(',').collect();
        let kind = KINDS.into_iter().find(|kind| kind.to_string() == fields[1]);
        let coordinates: Vec<f64> = fields[5..].iter().map(|x| x.parse().unwrap()).collect();
        Case {
            family: fields[0],
            query: Query::new(kind.unwrap(), &coordinates, fields[2].parse().unwrap()),
            parity: fields[3] == "1",
            time: fields[4].parse().ok(),
        }
    })
}
