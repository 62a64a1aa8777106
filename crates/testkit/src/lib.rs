//! Desktops, witness apps and an MCP client for tests and benchmarks. Whatever goes wrong here panics.
#![cfg(target_os = "linux")]

mod cover;
mod desktop;
mod mcp;
mod observer;
mod process;
mod reply;
mod wayland;
mod witness;

use std::fmt::Debug;
use std::time::{Duration, Instant};

pub use cover::Cover;
pub use desktop::{Desktop, Home};
pub use mcp::Mcp;
pub use observer::{Observer, Snapshot, XWindow};
pub use process::{Output, Process, Run, family, is_running, memory_kb, signal};
pub use reply::{Image, Reply};
pub use rustix::process::Signal;
pub use serde_json::{Value, json};
pub use wayland::Compositor;
pub use witness::{CANVAS_COLOUR, CANVAS_SIZE, Fixture, Toolkit, Witness};

/// How long anything may take, on a loaded machine.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Polls until `look` gives a value; its last error tells what was seen instead.
#[track_caller]
fn poll<T>(mut look: impl FnMut() -> Result<T, String>) -> T {
    let began = Instant::now();
    loop {
        match look() {
            Ok(value) => return value,
            Err(seen) if began.elapsed() > PATIENCE => panic!("waited in vain for {seen:.2000}"),
            Err(_) => {
                std::thread::sleep((began.elapsed() / 8).clamp(Duration::from_millis(1), Duration::from_millis(100)))
            }
        }
    }
}

/// Polls until `look` gives a value.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    poll(|| look().ok_or_else(|| what.to_owned()))
}

/// Polls until `holds`.
#[track_caller]
pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    eventually(what, || holds().then_some(()));
}

/// Polls until `look` gives `expected`.
#[track_caller]
pub fn until_eq<T: Debug + PartialEq<U>, U: Debug>(mut look: impl FnMut() -> T, expected: U) {
    poll(|| match look() {
        seen if seen == expected => Ok(()),
        seen => Err(format!("{expected:?}; last saw {seen:?}")),
    });
}
