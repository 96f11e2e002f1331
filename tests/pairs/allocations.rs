use std::hint::black_box;

use ccd::internals::{self, Stage};

use crate::known_answers::generated_cases;

#[test]
fn only_the_exact_stage_allocates() {
    let (mut float_queries, mut exact_allocations) = (0, 0);
    for query in generated_cases() {
        let (kind, start, end) = (query.kind, &query.start, &query.end);
        let calls: [&dyn Fn() -> Stage; 3] = [
            &|| internals::touch_stage(kind, start, end).1,
            &|| internals::parity_stage(kind, start, end).1,
            &|| internals::toi_stage(kind, start, end, query.gap).1,
        ];
        for call in calls {
            let mut stage = Stage::Exact;
            let allocations = allocation_counter::measure(|| stage = black_box(call())).count_total;
            if stage == Stage::Exact {
                exact_allocations += allocations;
            } else {
                assert_eq!(allocations, 0, "{stage:?} {query:?}");
                float_queries += 1;
            }
        }
    }
    assert!(float_queries > 5000 && exact_allocations > 0);
}
