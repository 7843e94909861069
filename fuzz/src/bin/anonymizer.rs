#![no_main]
libfuzzer_sys::fuzz_target!(|data: &[u8]| kraftlog::fuzzing::anonymizer(data));
