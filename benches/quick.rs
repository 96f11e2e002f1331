//! Criterion benchmarks on generated input: `cargo bench --bench quick`.

use std::hint::black_box;

use ccd::batch::Batch;
use ccd::mesh::{Mesh, Options};
use criterion::{Criterion, Throughput};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

type Points = [[f64; 3]; 4];

const QUERY_COUNT: usize = 4096;

fn random_queries(coordinate: impl Fn(&mut Xoshiro256PlusPlus) -> f64) -> Vec<(Points, Points)> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut points = || [[(); 3]; 4].map(|point| point.map(|()| coordinate(&mut random)));
    (0..QUERY_COUNT).map(|_| (points(), points())).collect()
}

fn each<T>(queries: &[(Points, Points)], ask: impl Fn(Points, Points) -> T) {
    for &(start, end) in black_box(queries) {
        black_box(ask(start, end));
    }
}

fn pairs(criterion: &mut Criterion, name: &str, queries: &[(Points, Points)]) {
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(queries.len() as u64));
    let mut bench = |name: &str, run: &dyn Fn()| {
        group.bench_function(name, |bencher| bencher.iter(run));
    };
    bench("vertex_face", &|| each(queries, ccd::vertex_face));
    bench("edge_edge", &|| each(queries, ccd::edge_edge));
    bench("point_triangle", &|| each(queries, ccd::point_triangle));
    bench("segment_segment", &|| each(queries, ccd::segment_segment));
    bench("batch", &|| {
        drop(black_box(Batch::new(queries).edge_edge()))
    });
    for (name, gap) in [("toi", 0.0), ("toi with a gap", 1e-3)] {
        bench(name, &|| {
            each(queries, |start, end| ccd::toi::edge_edge(start, end, gap))
        });
    }
    group.finish();
}

/// A rippled sheet comes down until its troughs have gone through another.
fn sheets(criterion: &mut Criterion) {
    const SIDE: u32 = 64;
    let frame = |height: f64| {
        let vertex = |index: u32| {
            let [x, y] = [index % SIDE, index / SIDE % SIDE].map(f64::from);
            match index < SIDE * SIDE {
                true => [x, y, 0.1 * (0.2 * x + 0.3 * y).sin()],
                false => [x + 0.3, y + 0.4, height + (0.3 * x).sin() * (0.2 * y).cos()],
            }
        };
        Vec::from_iter((0..2 * SIDE * SIDE).map(vertex))
    };
    let (start, end) = (frame(1.5), frame(0.5));
    let triangles: Vec<_> = (0..2 * SIDE * SIDE)
        .filter(|v| v % SIDE < SIDE - 1 && v / SIDE % SIDE < SIDE - 1)
        .flat_map(|v| [[v, v + 1, v + SIDE], [v + 1, v + SIDE + 1, v + SIDE]])
        .collect();
    let mut mesh = Mesh::new(start.len(), &triangles).unwrap();

    let mut group = criterion.benchmark_group("sheets");
    group.bench_function("first impact", |bencher| {
        bencher.iter(|| mesh.first_impact(&start, &end, Options::new()).unwrap());
    });
    group.bench_function("all impacts", |bencher| {
        bencher.iter(|| mesh.impacts(&start, &end, Options::new()).unwrap());
    });
    group.bench_function("intersections", |bencher| {
        bencher.iter(|| mesh.intersections(&end).unwrap());
    });
    group.finish();
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(std::time::Duration::from_millis(200))
        .measurement_time(std::time::Duration::from_secs(1))
        .configure_from_args();
    let uniform = random_queries(|random| random.random());
    // Small integers are often coplanar or collinear, which sends queries to the exact stages.
    let grid = random_queries(|random| f64::from(random.random_range(-1..=1)));
    pairs(&mut criterion, "uniform", &uniform);
    pairs(&mut criterion, "grid", &grid);
    sheets(&mut criterion);
    criterion.final_summary();
}
