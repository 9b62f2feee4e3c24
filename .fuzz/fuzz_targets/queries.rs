#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| wikic_fuzz::queries::check(input));
