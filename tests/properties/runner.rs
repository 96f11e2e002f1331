//! Runs a property on seeded cases.

use proptest::prelude::{Strategy, any};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use rand::SeedableRng;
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
