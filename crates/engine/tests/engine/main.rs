//! The engine on a desktop that lives in memory.

mod desk;
mod fake;
mod kept;
mod pixels;
mod properties;
mod reading;
mod safety;
mod steps;
