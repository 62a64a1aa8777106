//! One entry point for set-up, tests, benchmarks and releases.

fn main() {}
