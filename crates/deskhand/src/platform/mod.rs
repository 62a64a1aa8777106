//! The one place where a backend is chosen by operating system.
//!
//! `run` runs `main`, or the helper process that the first argument names. `connector` leads to the user's own desktop,
//! a new one (`private`) or a named one. `witness` is the program that shows the self-test's window.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
pub mod wayland;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "macos")]
pub use deskhand_macos::{connect, run};
#[cfg(target_os = "linux")]
pub use linux::{connector, run, witness};
#[cfg(windows)]
pub use windows::{connect, run};

#[cfg(not(target_os = "linux"))]
pub fn connector(desktop: Option<&str>) -> deskhand_engine::Connect {
    let refusal = deskhand_core::Code::Unsupported.because("only Linux has private desktops; leave out --desktop");
    if desktop.is_none() { Box::new(connect) } else { Box::new(move |_| Err(refusal.clone())) }
}

#[cfg(not(target_os = "linux"))]
pub fn witness(_desktop: &mut Option<String>) -> deskhand_core::Result<(std::process::Command, ())> {
    let mut program = std::process::Command::new(std::env::current_exe().map_err(crate::shutdown::internal)?);
    program.arg("--witness");
    Ok((program, ()))
}
