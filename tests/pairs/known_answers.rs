use std::path::{Path, PathBuf};

use ccd::internals::{self, Stage};
use ccd::io::{QueryRecord, read_queries};

pub fn generated_cases() -> Vec<QueryRecord> {
    read_queries(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/generated.csv")).unwrap()
}

fn external(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("CCD_DATA").expect("CCD_DATA names the data folder")).join(path)
}

fn queries_under(folder: &Path) -> Vec<QueryRecord> {
    let mut queries = Vec::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            queries.extend(queries_under(&path));
        } else if path.extension().is_some_and(|extension| extension == "csv") {
            queries.extend(read_queries(path).unwrap());
        }
    }
    queries
}

/// How many queries of a data set come with each answer.
#[derive(Debug, Default, PartialEq)]
struct Known {
    touches: usize,
    parities: usize,
    times: usize,
}

/// Checks the filtered and the exact path against each other, and against the answers that the
/// queries come with, of which there must be as many as `expected` says.
fn assert_every_path_is_right(queries: &[QueryRecord], expected: Known) {
    let mut checked = Known::default();
    for query in queries {
        let QueryRecord {
            kind,
            start,
            end,
            gap,
            ..
        } = query;
        let time = internals::exact_toi(*kind, start, end, *gap);
        if let Some(known) = query.toi {
            assert_eq!(time, known, "{query:?}");
            checked.times += 1;
        }
        assert_eq!(
            internals::toi_stage(*kind, start, end, *gap).0,
            time,
            "{query:?}"
        );

        let parity = internals::exact_parity(*kind, start, end);
        if let Some(known) = query.parity {
            assert_eq!(parity, known, "{query:?}");
            checked.parities += 1;
        }
        assert_eq!(
            internals::parity_stage(*kind, start, end).0,
            parity,
            "{query:?}"
        );
        assert_eq!(
            internals::parity_without_culling(*kind, start, end),
            parity,
            "{query:?}"
        );

        if *gap == 0.0 {
            assert_eq!(Some(time.is_some()), query.touch, "{query:?}");
            checked.touches += 1;
            assert_eq!(
                internals::exact_touch(*kind, start, end),
                time.is_some(),
                "{query:?}"
            );
            assert_eq!(
                internals::touch_stage(*kind, start, end).0,
                time.is_some(),
                "{query:?}"
            );
        }
    }
    assert_eq!(checked, expected);
}

fn exact_share(queries: &[QueryRecord], stage: impl Fn(&QueryRecord) -> Stage) -> f64 {
    queries
        .iter()
        .filter(|query| stage(query) == Stage::Exact)
        .count() as f64
        / queries.len() as f64
}

#[test]
fn generated_cases_are_right_on_every_path() {
    let queries = generated_cases();
    assert_eq!(queries.len(), 4900);
    // A case with a gap does not say whether the pair touches.
    let known = Known {
        touches: 4000,
        parities: 4900,
        times: 4900,
    };
    assert_every_path_is_right(&queries, known);
}

#[test]
fn queries_in_general_position_need_no_integers() {
    let mut queries = generated_cases();
    // Some rows are scaled out of the float stages' range.
    let is_moderate = |query: &QueryRecord| (1e-9..1e9).contains(&query.start[0][0].abs());
    queries.retain(|query| {
        query.family.ends_with("uniform") && query.kind.point_count() == 4 && is_moderate(query)
    });
    assert!(queries.len() > 200);
    assert_eq!(
        exact_share(&queries, |q| internals::touch_stage(
            q.kind, &q.start, &q.end
        )
        .1),
        0.0
    );
    assert_eq!(
        exact_share(&queries, |q| internals::parity_stage(
            q.kind, &q.start, &q.end
        )
        .1),
        0.0
    );
    assert_eq!(
        exact_share(&queries, |q| internals::toi_stage(
            q.kind, &q.start, &q.end, q.gap
        )
        .1),
        0.0
    );
}

#[test]
#[ignore = "needs CCD_DATA"]
fn reported_cases_are_right_on_every_path() {
    let queries = read_queries(external("cases/reported.csv")).unwrap();
    let known = Known {
        touches: 42,
        parities: 47,
        times: 47,
    };
    assert_every_path_is_right(&queries, known);
}

#[test]
#[ignore = "needs CCD_DATA"]
fn public_queries_are_right_and_mostly_settled_in_floats() {
    for (folder, count, most_exact) in [
        ("queries/handcrafted", 5029, 0.05),
        ("queries/simulation", 10_178, 0.01),
    ] {
        let queries = queries_under(&external(folder));
        assert_eq!(queries.len(), count);
        // These sets say only whether a pair touches.
        let known = Known {
            touches: count,
            parities: 0,
            times: 0,
        };
        assert_every_path_is_right(&queries, known);
        let share = exact_share(&queries, |q| {
            internals::touch_stage(q.kind, &q.start, &q.end).1
        });
        assert!(share <= most_exact, "{folder}: {share}");
    }
}
