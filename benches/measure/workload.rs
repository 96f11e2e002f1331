//! A list of queries, and what can be measured on any such list.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::hint::black_box;

use ccd::{Kind, internals};

use crate::cubic;
use crate::meter::Meter;

pub type Points = [[f64; 3]; 4];
pub type Query = (Points, Points);

/// The kinds are kept apart, as an engine keeps them, so that no time goes on choosing.
#[derive(Default)]
pub struct Workload {
    pub vertex_face: Vec<Query>,
    pub edge_edge: Vec<Query>,
}

pub fn has_impact(time: Result<Option<f64>, ccd::Error>) -> bool {
    black_box(time).expect("the input is finite").is_some()
}

/// Not inlined, so that each loop is compiled by itself and has a name in a profile.
#[inline(never)]
pub fn count_hits(
    queries: impl Iterator<Item = Query>,
    ask: impl Fn(Points, Points) -> bool,
) -> usize {
    queries.filter(|&(start, end)| ask(start, end)).count()
}

impl Workload {
    pub fn len(&self) -> usize {
        self.vertex_face.len() + self.edge_edge.len()
    }

    fn with_kinds(&self) -> impl Iterator<Item = (Kind, &Query)> {
        let vertex_face = self.vertex_face.iter().map(|q| (Kind::VertexFace, q));
        vertex_face.chain(self.edge_edge.iter().map(|q| (Kind::EdgeEdge, q)))
    }

    /// Times one call per query, and returns how many said yes.
    pub fn time_calls(
        &self,
        meter: &Meter,
        metric: &str,
        vertex_face: impl Fn(Points, Points) -> bool,
        edge_edge: impl Fn(Points, Points) -> bool,
    ) -> usize {
        meter.per_query(metric, self.len(), || {
            let queries = black_box(self);
            count_hits(queries.vertex_face.iter().copied(), &vertex_face)
                + count_hits(queries.edge_edge.iter().copied(), &edge_edge)
        })
    }

    /// As [`Self::time_calls`], with a figure for each kind.
    pub fn time_kinds(
        &self,
        meter: &Meter,
        metric: &str,
        vertex_face: impl Fn(Points, Points) -> bool,
        edge_edge: impl Fn(Points, Points) -> bool,
    ) -> usize {
        let (faces, edges) = (&self.vertex_face, &self.edge_edge);
        let face_hits = meter.per_query(&format!("{metric}, vf"), faces.len(), || {
            count_hits(black_box(faces).iter().copied(), &vertex_face)
        });
        let edge_hits = meter.per_query(&format!("{metric}, ee"), edges.len(), || {
            count_hits(black_box(edges).iter().copied(), &edge_edge)
        });
        face_hits + edge_hits
    }

    pub fn time_touch(&self, meter: &Meter) -> usize {
        self.time_calls(meter, "touch", ccd::vertex_face, ccd::edge_edge)
    }

    pub fn time_parity(&self, meter: &Meter) -> usize {
        self.time_calls(meter, "parity", ccd::point_triangle, ccd::segment_segment)
    }

    pub fn time_toi(&self, meter: &Meter, metric: &str, gap: f64) -> usize {
        let gap = black_box(gap);
        self.time_calls(
            meter,
            metric,
            |start, end| has_impact(ccd::toi::vertex_face(start, end, gap)),
            |start, end| has_impact(ccd::toi::edge_edge(start, end, gap)),
        )
    }

    /// Judges the cubic solver by the exact answers.
    pub fn report_cubic_errors(&self, meter: &Meter) {
        let is_touching =
            |(kind, (start, end)): (Kind, &Query)| internals::touch_stage(kind, start, end).0;
        let exact: Vec<_> = self.with_kinds().map(is_touching).collect();
        meter.count("queries", self.len());
        meter.count("queries that touch", exact.iter().filter(|&&t| t).count());
        for tolerance in cubic::TOLERANCES {
            let (mut misses, mut false_alarms) = (0, 0);
            for ((kind, &(start, end)), &touches) in self.with_kinds().zip(&exact) {
                let reported = match kind {
                    Kind::EdgeEdge => cubic::edge_edge(start, end, tolerance),
                    _ => cubic::vertex_face(start, end, tolerance),
                };
                misses += usize::from(touches && !reported);
                false_alarms += usize::from(reported && !touches);
            }
            meter.count(&format!("cubic misses at {tolerance:e}"), misses);
            meter.count(
                &format!("cubic false alarms at {tolerance:e}"),
                false_alarms,
            );
        }
    }

    pub fn report_stages(&self, meter: &Meter) {
        self.report_shares(meter, "touch", |k, s, e| internals::touch_stage(k, s, e).1);
        self.report_shares(meter, "parity", |k, s, e| {
            internals::parity_stage(k, s, e).1
        });
        self.report_shares(meter, "toi", |k, s, e| internals::toi_stage(k, s, e, 0.0).1);
    }

    pub fn report_shares<S: Ord + Debug>(
        &self,
        meter: &Meter,
        question: &str,
        stage_of: impl Fn(Kind, &Points, &Points) -> S,
    ) {
        let mut counts = BTreeMap::new();
        for (kind, (start, end)) in self.with_kinds() {
            *counts.entry(stage_of(kind, start, end)).or_insert(0) += 1;
        }
        for (stage, count) in counts {
            meter.share(
                &format!("stage of {question}: {stage:?}"),
                count,
                self.len(),
            );
        }
    }
}
