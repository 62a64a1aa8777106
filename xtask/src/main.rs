//! One entry point for set-up, tests, benchmarks and releases.

mod bench;
mod check;
mod cross;
mod dist;
mod mcp;
mod miniwob;
mod pages;
mod sdk;
mod setup;
mod shell;
mod wayland;
mod windows;

use anyhow::{Result, bail};

use crate::shell::{cargo, run};

type Task = fn(&[String]) -> Result<()>;

const TASKS: &[(&str, &str, Task)] = &[
    ("demo", "do a real task in Mousepad on a private desktop", demo),
    ("test", "run every test; with words, only the Rust tests whose names have them", check::test),
    ("macos", "lint the workspace and its tests for macOS", |_| cross::clippy(cross::MACOS)),
    ("lint", "check formatting, lints and types; --all-systems adds Windows and macOS", check::lint),
    ("bench", "time deskhand beside its peers; with section names, only those", bench::run),
    ("mcp", "run the MCP conformance suite and the inspector; needs Node 24", |_| mcp::suites()),
    ("dist", "pack a wheel, an npm tarball and an archive; --binary PATH skips the build", dist::task),
    ("fleet", "run 16 desktops on a local Ray cluster of two nodes", |_| sdk::fleet()),
    ("picture", "trace a task in Mousepad, and write docs/trace.png", |_| pages::picture()),
    ("miniwob", "solve MiniWoB++ in Chromium with scripted policies; with task names, only those", miniwob::task),
    ("sdk", "generate, lint or test the Node and Python packages alone", sdk::task),
    ("windows", "lint and build for Windows, and drive Win32 programs under Wine", windows::all),
    ("wayland", "run the desktop tests on headless sway, GNOME and KWin, or on those named", wayland::run),
    ("setup", "install all that the tests need; the other tasks do so by themselves", |_| setup::for_tests()),
];

fn demo(arguments: &[String]) -> Result<()> {
    setup::packages(&[setup::DESKTOP])?;
    run(cargo("run --package deskhand -- demo").args(arguments))
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let Some((_, _, task)) = TASKS.iter().find(|(name, ..)| arguments.first().is_some_and(|first| first == name))
    else {
        let tasks: Vec<_> = TASKS.iter().map(|(name, help, _)| format!("  cargo xtask {name:<9} {help}")).collect();
        bail!("name a task:\n{}", tasks.join("\n"));
    };
    task(&arguments[1..])
}
