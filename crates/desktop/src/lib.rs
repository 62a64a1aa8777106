//! Finds the user's desktop and runs private ones.
#![cfg(target_os = "linux")]

mod discovery;
mod environment;
mod private;
mod processes;
mod registry;
mod services;
mod supervisor;

pub use discovery::{Found, find};
pub use environment::Environment;
pub use private::{Lifetime, Private, Size};
pub use registry::{Named, list, named, stop};
pub use supervisor::{SUPERVISOR_MODE, supervisor_main};
