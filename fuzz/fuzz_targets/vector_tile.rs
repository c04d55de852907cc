//! Vector tiles, to triangles and labels.
#![no_main]

mod common;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| common::use_mvt(bytes));
