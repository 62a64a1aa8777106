//! The one place where a backend is chosen by operating system.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
use linux as system;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(target_os = "linux")]
pub mod wayland;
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

#[cfg(target_os = "linux")]
pub use linux::witness;

/// The program that shows the self-test's window.
#[cfg(not(target_os = "linux"))]
pub fn witness(_desktop: &mut Option<String>) -> deskhand_core::Result<(std::process::Command, ())> {
    let mut program = std::process::Command::new(std::env::current_exe().map_err(crate::shutdown::internal)?);
    program.arg("--witness");
    Ok((program, ()))
}
