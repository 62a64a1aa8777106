//! The lints and the tests. Every step runs, also after another has failed.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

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

/// Real apps now and then lose a race. Up to three such tests get one more try, and are named; any other failure stands.
fn rust_tests(filters: &[String]) -> Result<()> {
    let mut tests = cargo("test --workspace --no-fail-fast --").args(filters).stdout(Stdio::piped()).spawn()?;
    let (mut failed, mut failed_suites) = (Vec::new(), 0);
    for line in BufReader::new(tests.stdout.take().context("no output")?).split(b'\n') {
        let line = String::from_utf8_lossy(&line?).into_owned();
        println!("{line}");
        failed.extend(line.strip_prefix("test ").and_then(|rest| rest.strip_suffix(" ... FAILED")).map(str::to_owned));
        failed_suites += usize::from(line.starts_with("test result: FAILED"));
    }
    if tests.wait()?.success() {
        return Ok(());
    }
    let real_apps = || cargo("test --workspace --test it -- --exact --test-threads 1");
    let listed = String::from_utf8(real_apps().arg("--list").args(&failed).output()?.stdout)?;
    let on_real_apps = failed.iter().all(|name| listed.contains(&format!("{name}: test")));
    ensure!(failed_suites == 1 && failed.len() <= 3 && on_real_apps, "tests failed: {}", failed.join(", "));
    run(real_apps().args(&failed))?;
    eprintln!("FLAKY, passed only on a second try: {}", failed.join(", "));
    Ok(())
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
