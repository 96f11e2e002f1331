//! Pair queries on a scene's candidates.

use std::hint::black_box;

use ccd::Kind::{EdgeEdge, VertexFace};
use ccd::batch::Batch;
use ccd::internals::{parity_without_culling, toi_stage};

use crate::candidates::Sample;
use crate::data::Scene;
use crate::meter::Meter;
use crate::workload::{Points, Query, Workload};
use crate::{Result, cubic};

/// The same queries in both forms: as indices into the scene, and copied out.
pub struct ScenePairs<'a> {
    scene: &'a Scene,
    indices: Sample,
    queries: Workload,
}

impl<'a> ScenePairs<'a> {
    pub fn new(scene: &'a Scene, indices: Sample) -> Self {
        let queries = Workload {
            vertex_face: gather(scene, &indices.vertex_face).collect(),
            edge_edge: gather(scene, &indices.edge_edge).collect(),
        };
        Self {
            scene,
            indices,
            queries,
        }
    }
}

fn gather<'a>(scene: &'a Scene, pairs: &'a [[u32; 4]]) -> impl Iterator<Item = Query> + 'a {
    pairs.iter().map(|pair| {
        let [a, b, c, d] = pair.map(|vertex| vertex as usize);
        let points = |frame: &[[f64; 3]]| [frame[a], frame[b], frame[c], frame[d]];
        (points(&scene.start), points(&scene.end))
    })
}

/// The loop of an engine that keeps positions in arrays.
#[inline(never)]
fn count_indexed_hits(
    scene: &Scene,
    pairs: &[[u32; 4]],
    ask: impl Fn(Points, Points) -> bool,
) -> usize {
    let (start, end, mut hits) = (&scene.start, &scene.end, 0);
    for &[a, b, c, d] in pairs {
        let (a, b, c, d) = (a as usize, b as usize, c as usize, d as usize);
        hits += usize::from(ask(
            [start[a], start[b], start[c], start[d]],
            [end[a], end[b], end[c], end[d]],
        ));
    }
    hits
}

/// Loads every coordinate and does next to nothing with it: the floor under a batch.
#[inline(never)]
fn read(queries: impl Iterator<Item = Query>) -> [u64; 12] {
    let mut mixed = [0; 12];
    for (start, end) in queries {
        let coordinates = start.as_flattened().iter().zip(end.as_flattened());
        for (bits, (start, end)) in mixed.iter_mut().zip(coordinates) {
            *bits ^= start.to_bits() ^ end.to_bits();
        }
    }
    mixed
}

fn count_true(answers: [Vec<bool>; 2]) -> usize {
    answers.iter().flatten().filter(|&&answer| answer).count()
}

/// A time means nothing if the answers are wrong.
fn check_agreement(hits: &[usize]) -> Result<()> {
    if hits.iter().any(|&count| count != hits[0]) {
        return Err(format!("forms of one query disagree on the number of hits: {hits:?}").into());
    }
    Ok(())
}

pub fn touch(pairs: &ScenePairs, meter: &Meter) -> Result<()> {
    let ScenePairs {
        scene,
        indices,
        queries,
    } = pairs;
    let count = queries.len();
    let (faces, edges) = (&indices.vertex_face[..], &indices.edge_edge[..]);

    let single = queries.time_touch(meter);
    let single_indexed = meter.per_query("touch, indexed", count, || {
        count_indexed_hits(scene, black_box(faces), ccd::vertex_face)
            + count_indexed_hits(scene, black_box(edges), ccd::edge_edge)
    });
    let batch = meter.per_query("touch batch", count, || {
        let vertex_face = Batch::new(&queries.vertex_face).vertex_face();
        [vertex_face, Batch::new(&queries.edge_edge).edge_edge()]
    });
    let batch_indexed = meter.per_query("touch batch, indexed", count, || -> Result<_> {
        let batch = |pairs| Batch::indexed(&scene.start, &scene.end, pairs);
        Ok([batch(faces)?.vertex_face(), batch(edges)?.edge_edge()])
    })?;
    meter.per_query("read", count, || {
        [&queries.vertex_face, &queries.edge_edge].map(|list| read(black_box(list).iter().copied()))
    });
    meter.per_query("read, indexed", count, || {
        [faces, edges].map(|pairs| read(gather(scene, black_box(pairs))))
    });
    check_agreement(&[
        single,
        single_indexed,
        count_true(batch),
        count_true(batch_indexed),
    ])
}

pub fn parity(ScenePairs { queries, .. }: &ScenePairs, meter: &Meter) -> Result<()> {
    let single = queries.time_parity(meter);
    let batch = meter.per_query("parity batch", queries.len(), || {
        let vertex_face = Batch::new(&queries.vertex_face).point_triangle();
        [
            vertex_face,
            Batch::new(&queries.edge_edge).segment_segment(),
        ]
    });
    check_agreement(&[single, count_true(batch)])
}

pub fn unculled(ScenePairs { queries, .. }: &ScenePairs, meter: &Meter) -> Result<()> {
    let culled = queries.time_kinds(meter, "parity", ccd::point_triangle, ccd::segment_segment);
    let unculled = queries.time_kinds(
        meter,
        "parity without culling",
        |start, end| parity_without_culling(VertexFace, &start, &end),
        |start, end| parity_without_culling(EdgeEdge, &start, &end),
    );
    check_agreement(&[culled, unculled])
}

pub fn toi(ScenePairs { scene, queries, .. }: &ScenePairs, meter: &Meter) -> Result<()> {
    for (suffix, gap) in [("", 0.0), (", gap", scene.thin_gap())] {
        let single = queries.time_toi(meter, &format!("toi{suffix}"), gap);
        let metric = format!("toi batch{suffix}");
        let batch = meter.per_query(&metric, queries.len(), || -> Result<_> {
            let vertex_face = Batch::new(&queries.vertex_face).toi(VertexFace, gap)?;
            Ok([
                vertex_face,
                Batch::new(&queries.edge_edge).toi(EdgeEdge, gap)?,
            ])
        })?;
        check_agreement(&[single, batch.iter().flatten().flatten().count()])?;
    }
    Ok(())
}

pub fn cubic(ScenePairs { queries, .. }: &ScenePairs, meter: &Meter) -> Result<()> {
    // The tightest tolerance leaves the solver the least to do.
    let [.., tolerance] = cubic::TOLERANCES;
    let vertex_face = |start, end| cubic::vertex_face(start, end, tolerance);
    let edge_edge = |start, end| cubic::edge_edge(start, end, tolerance);
    queries.time_calls(meter, "cubic", vertex_face, edge_edge);
    queries.time_kinds(meter, "cubic", vertex_face, edge_edge);
    queries.time_kinds(meter, "touch", ccd::vertex_face, ccd::edge_edge);
    queries.time_kinds(meter, "parity", ccd::point_triangle, ccd::segment_segment);
    queries.report_cubic_errors(meter);
    Ok(())
}

pub fn stages(ScenePairs { scene, queries, .. }: &ScenePairs, meter: &Meter) -> Result<()> {
    queries.report_stages(meter);
    let gap = scene.thin_gap();
    queries.report_shares(meter, "toi, gap", |k, s, e| toi_stage(k, s, e, gap).1);
    Ok(())
}
