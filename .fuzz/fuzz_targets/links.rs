#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| wikic_fuzz::links::check(input));
