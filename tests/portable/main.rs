//! Answers that must be the same, bit for bit, on every target.
//!
//! `cargo test` runs these checks on the host. `.ci/targets` builds the same files as a program
//! for other targets. So they use nothing but this library and open no file: the test dependencies
//! are slow to cross-compile, and WebAssembly has no file system.

#[cfg(feature = "std")]
mod mesh;
mod pairs;
#[cfg(all(target_arch = "wasm32", not(test)))]
mod wasm;

#[cfg(not(test))]
fn main() {
    #[cfg(target_arch = "wasm32")]
    wasm::show_panics();
    pairs::time_is_rounded_down_even_with_extended_precision();
    pairs::single_calls_give_the_known_answers();
    pairs::batches_give_the_known_answers();
    #[cfg(feature = "std")]
    mesh::impacts_equal_brute_force();
}
