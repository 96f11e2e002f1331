#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| exact_ccd_fuzz::frames(bytes));
