//! The lints and the tests. Every step runs, also after another has failed.

use std::time::Instant;

use anyhow::{Result, ensure};

use crate::shell::{cargo, command, run};
use crate::{cross, setup};

type Step = (&'static str, fn() -> Result<()>);

const LINTS: &[Step] = &[
    ("rustfmt", || run(&mut cargo("fmt --all --check"))),
    ("clippy", || run(&mut cargo("clippy --quiet --workspace --all-targets -- -D warnings"))),
    ("ruff", ruff),
    ("generated SDK files", crate::sdk::generated_files),
    ("biome and tsc", crate::sdk::javascript_lints),
    ("mypy", crate::sdk::python_types),
];

/// The code of other systems, which needs their toolchains.
const CROSS_LINTS: &[Step] =
    &[("clippy for macOS", || cross::clippy(cross::MACOS)), ("clippy for Windows", || cross::clippy(cross::MSVC))];

/// Steps after the first find the binary in `target/debug`.
const TESTS: &[Step] = &[
    ("Rust tests", || rust_tests(&[])),
    ("desktop tests on sway", crate::wayland::shared_tests_on_sway),
    ("MCP clients", crate::mcp::clients),
    ("pages in a browser", crate::pages::test),
    ("Node package", crate::sdk::node_tests),
    ("Python package", crate::sdk::python_tests),
];

pub fn lint(arguments: &[String]) -> Result<()> {
    ensure!(arguments.is_empty() || arguments == ["--all-systems"], "lint takes only --all-systems");
    steps(&[LINTS, if arguments.is_empty() { &[] } else { CROSS_LINTS }].concat())
}

pub fn test(filters: &[String]) -> Result<()> {
    // The download and the build wait for different things.
    std::thread::scope(|scope| {
        let build = scope.spawn(|| run(&mut cargo("test --quiet --workspace --no-run")));
        setup::for_tests().and(build.join().expect("the build does not panic"))
    })?;
    if filters.is_empty() { steps(TESTS) } else { rust_tests(filters) }
}

fn rust_tests(filters: &[String]) -> Result<()> {
    run(cargo("test --workspace --no-fail-fast --").args(filters))
}

fn ruff() -> Result<()> {
    let ruff = setup::python("ruff", "ruff==0.17.8")?.join("ruff");
    run(&mut command(&ruff, "check")).and(run(&mut command(&ruff, "format --check")))
}

fn steps(steps: &[Step]) -> Result<()> {
    let mut failed = Vec::new();
    for (name, step) in steps {
        let began = Instant::now();
        let verdict =
            step().inspect_err(|_| failed.push(*name)).map_or_else(|error| format!("{error:#}"), |()| "ok".into());
        eprintln!("== {name}: {verdict} ({} s)", began.elapsed().as_secs());
    }
    ensure!(failed.is_empty(), "failed: {}", failed.join(", "));
    Ok(())
}
