//! Runs a property on seeded cases.

use proptest::prelude::{Strategy, any};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use rand::{Rng, SeedableRng};
use std::cell::RefCell;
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

/// Panics with the first case for which `property` does.
#[track_caller]
pub fn for_all<S: Strategy>(cases: u32, strategy: S, property: impl Fn(S::Value)) {
    let config = Config {
        cases: cases * effort(),
        failure_persistence: None,
        ..Config::default()
    };
    // Each property gets cases of its own.
    let line = u64::from(std::panic::Location::caller().line());
    let key = [seed(), line, 0, 0].map(u64::to_le_bytes);
    let random = TestRng::from_seed(RngAlgorithm::ChaCha, key.as_flattened());
    let outcome = TestRunner::new_with_rng(config, random).run(&strategy, |case| {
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
