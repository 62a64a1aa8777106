//! The macOS backend. Only `system` calls the OS; all other modules are plain logic, and are tested on every host.

#![cfg_attr(not(target_os = "macos"), allow(dead_code))]

mod act;
mod ax;
mod bundles;
mod describe;
#[cfg(test)]
mod fake;
mod gesture;
mod grants;
mod keys;
mod person;
mod roles;
mod screens;
mod surfaces;
#[cfg(target_os = "macos")]
mod system;
mod walk;

#[cfg(target_os = "macos")]
pub use system::{connect, run};
