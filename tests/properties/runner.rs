//! Runs a property on seeded cases.

use proptest::prelude::{Strategy, any};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use rand::{Rng, SeedableRng};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt::Debug;

pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// A whole number from the environment.
pub fn setting(name: &str, default: u64) -> u64 {
    let Some(text) = std::env::var_os(name) else {
        return default;
    };
    let number = text.to_string_lossy().replace('_', "").parse();
    number.unwrap_or_else(|_| panic!("{name} is {text:?}, but must be a whole number"))
}

pub fn seed() -> u64 {
    setting("CCD_SEED", 0)
}

pub fn effort() -> u32 {
    setting("CCD_EFFORT", 1).try_into().unwrap()
}

/// The values that a plain generator makes.
pub fn drawn<T: Debug>(draw: impl Fn(&mut Random) -> T) -> impl Strategy<Value = T> {
    // A smaller seed is no simpler a case.
    let seeds = any::<u64>().no_shrink();
    seeds.prop_map(move |seed| draw(&mut Random::seed_from_u64(seed)))
}

/// The 64-bit FNV-1a hash. The standard library's hashers may change with the version of Rust.
fn stable_hash(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

/// The generator for the running test's next property.
///
/// It depends on the test's name and on how many properties that test has run. So each property
/// gets cases of its own, and they stay the same when code moves within its file. The test harness
/// runs each test on a new thread with the test's name, even with `--test-threads=1`.
fn next_generator() -> TestRng {
    thread_local!(static PROPERTIES_RUN: Cell<u64> = const { Cell::new(0) });
    let thread = std::thread::current();
    let name = (thread.name().filter(|&name| name != "main"))
        .expect("a property must start on its test's own thread, so call `on_threads` inside it");
    let index = PROPERTIES_RUN.replace(PROPERTIES_RUN.get() + 1);
    let key = [seed(), stable_hash(name), index, 0].map(u64::to_le_bytes);
    TestRng::from_seed(RngAlgorithm::ChaCha, key.as_flattened())
}

/// Panics with the first case for which `property` does.
#[track_caller]
pub fn for_all<S: Strategy>(cases: u32, strategy: S, property: impl Fn(S::Value)) {
    let config = Config {
        cases: cases * effort(),
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new_with_rng(config, next_generator()).run(&strategy, |case| {
        property(case);
        Ok(())
    });
    if let Err(failure) = outcome {
        panic!("{failure}");
    }
}

/// Runs a property with a generator of its own, so that it can draw as it goes.
#[track_caller]
pub fn for_seeds(cases: u32, property: impl Fn(&mut Random)) {
    let seeds = drawn(|random| random.random::<u64>());
    for_all(cases, seeds, |seed| {
        property(&mut Random::seed_from_u64(seed))
    });
}

/// Runs `work` in a pool of this many threads.
pub fn on_threads<R: Send>(count: usize, work: impl FnOnce() -> R + Send) -> R {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build();
    pool.unwrap().install(work)
}

/// Counts the interesting cases, so that a property cannot pass for want of them.
#[derive(Debug, Default)]
pub struct Census(RefCell<BTreeMap<&'static str, usize>>);

impl Census {
    pub fn count(&self, case: &'static str, occurs: bool) {
        *self.0.borrow_mut().entry(case).or_default() += usize::from(occurs);
    }

    /// Every case that was looked for must have occurred this often.
    #[track_caller]
    pub fn assert_each_occurred(&self, times: usize) {
        let counts = self.0.borrow();
        let is_enough = !counts.is_empty() && counts.values().all(|&count| count >= times);
        assert!(is_enough, "{counts:?}");
    }
}

#[test]
fn cases_depend_on_the_name_of_the_test_and_not_on_the_line() {
    let cases = || {
        let seen = RefCell::new(Vec::new());
        for_all(3, any::<u64>(), |case| seen.borrow_mut().push(case));
        seen.into_inner()
    };
    let cases_on_another_line = || {
        let seen = RefCell::new(Vec::new());
        for_all(3, any::<u64>(), |case| seen.borrow_mut().push(case));
        seen.into_inner()
    };
    let in_test = |name: &str, cases: fn() -> Vec<u64>| {
        let thread = std::thread::Builder::new().name(name.into());
        let twice = thread.spawn(move || [cases(), cases()]);
        twice.unwrap().join().unwrap()
    };
    let own_name = "runner::cases_depend_on_the_name_of_the_test_and_not_on_the_line";
    let own = [cases(), cases()];
    assert_eq!(own, in_test(own_name, cases_on_another_line));
    assert_ne!(own[0], in_test("another_test", cases)[0]);
    assert_ne!(own[0], own[1], "a second property must get new cases");
    // This is one of FNV's published test vectors.
    assert_eq!(stable_hash("foobar"), 0x8594_4171_f739_67e8);
}

/// A pool's threads have no name, so all tests would get the same cases there.
#[test]
#[should_panic(expected = "its test's own thread")]
fn a_property_refuses_to_start_inside_a_pool() {
    on_threads(1, || for_seeds(1, |_| ()));
}
