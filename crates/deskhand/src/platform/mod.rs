//! The one place where a backend is chosen by operating system.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
use linux as system;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(target_os = "macos")]
use macos as system;
#[cfg(windows)]
mod windows;
#[cfg(windows)]
use windows as system;

use std::process::ExitCode;

use deskhand_engine::Connect;

/// Connects to the user's own desktop, a new one (`private`) or a named one.
pub fn connector(desktop: Option<&str>) -> Connect {
    system::connector(desktop)
}

/// Runs `main`, or the helper process that the first argument names.
pub fn run(main: fn() -> ExitCode) -> ExitCode {
    system::run(main)
}
