//! From a backend's tree to what an agent reads, in three stages: trim, compare, print.

pub mod diff;
pub mod print;
pub mod text;
pub mod trim;
