//! Pair queries from the query files, where culling settles little.

use std::hint::black_box;
use std::time::Instant;

use ccd::Kind;
use ccd::io::QueryRecord;

use crate::Result;
use crate::data::{self, SCENES, Scene};
use crate::meter::Meter;
use crate::workload::{Workload, has_impact};

fn by_kind<'a>(records: impl IntoIterator<Item = &'a QueryRecord>) -> Workload {
    let mut workload = Workload::default();
    for record in records {
        let list = match record.kind {
            Kind::EdgeEdge => &mut workload.edge_edge,
            _ => &mut workload.vertex_face,
        };
        list.push((record.start, record.end));
    }
    workload
}

pub fn workload(folder: &str) -> Result<Workload> {
    Ok(by_kind(&data::queries(&format!("queries/{folder}"))?))
}

fn time_of_impact(query: &QueryRecord) -> std::result::Result<Option<f64>, ccd::Error> {
    ccd::toi::until(query.kind, query.start, query.end, query.gap, 1.0)
}

pub fn handcrafted(meter: &Meter) -> Result<()> {
    let queries = workload("handcrafted")?;
    queries.time_touch(meter);
    queries.time_parity(meter);
    queries.time_toi(meter, "toi", 0.0);
    Ok(())
}

pub fn touching(meter: &Meter) -> Result<()> {
    let mut records = data::queries("queries/simulation")?;
    records.retain(|record| record.touch == Some(true));
    let queries = by_kind(&records);
    queries.time_touch(meter);
    queries.time_parity(meter);
    queries.time_toi(meter, "toi", 0.0);

    for name in SCENES {
        let gap = Scene::load(name)?.thin_gap();
        for record in records.iter_mut().filter(|record| record.family == name) {
            record.gap = gap;
        }
    }
    if let Some(stray) = records.iter().find(|record| record.gap == 0.0) {
        return Err(format!("no scene named {} gives a gap", stray.family).into());
    }
    let time = |metric, records: &[QueryRecord]| {
        meter.per_query(metric, records.len(), || {
            let records = black_box(records).iter();
            records.filter(|r| has_impact(time_of_impact(r))).count()
        })
    };
    time("toi, gap", &records);
    // A pair that starts within the gap needs no root, and flatters the mean.
    let total = records.len();
    records.retain(|record| time_of_impact(record) != Ok(Some(0.0)));
    meter.share("start outside the gap", records.len(), total);
    time("toi, gap, start outside it", &records);
    Ok(())
}

pub fn slowest(file: &str, meter: &Meter) -> Result<()> {
    let records = data::queries(&format!("cases/{file}"))?;
    type Question = fn(&QueryRecord) -> bool;
    let questions: [(&str, Question); 3] = [
        ("touch", |q| match q.kind {
            Kind::EdgeEdge => ccd::edge_edge(q.start, q.end),
            _ => ccd::vertex_face(q.start, q.end),
        }),
        ("parity", |q| match q.kind {
            Kind::EdgeEdge => ccd::segment_segment(q.start, q.end),
            _ => ccd::point_triangle(q.start, q.end),
        }),
        ("toi", |q| has_impact(time_of_impact(q))),
    ];
    for (name, ask) in questions {
        // Each row's best pass counts, so that an interruption is not taken for a slow row.
        let mut best = vec![f64::INFINITY; records.len()];
        for _ in 0..3 {
            for (best, record) in best.iter_mut().zip(&records) {
                let clock = Instant::now();
                black_box(ask(black_box(record)));
                *best = best.min(clock.elapsed().as_secs_f64());
            }
        }
        let mean = best.iter().sum::<f64>() / best.len() as f64;
        meter.report(&format!("mean {name}"), mean * 1e6, "us");
        let rows = best.iter().zip(&records);
        if let Some((seconds, record)) = rows.max_by(|a, b| a.0.total_cmp(b.0)) {
            meter.report(&format!("slowest {name}"), seconds * 1e6, "us");
            meter.count(&format!("line of slowest {name}"), record.line);
        }
    }
    Ok(())
}
