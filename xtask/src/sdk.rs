//! The Node and Python packages: their generated parts, their linters and their tests.

mod bindings;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail, ensure};

use crate::setup;
use crate::shell::{binary, cargo, command, run, workspace};

const PYTHON_TOOLS: &str = "mypy==2.5.0 pytest==9.2.0 ipython==8.12.3 \
    gymnasium==1.4.0 pillow==13.1.0 types-tqdm==4.70.0.20270102 \
    anthropic==2.25.0 google-genai==3.12.0 openai==3.77.0 openai-agents==0.30.0 --no-compile --editable sdk/python";

pub fn task(arguments: &[String]) -> Result<()> {
    match arguments.first().map(String::as_str) {
        Some("generate") => stale().try_for_each(|(path, source)| Ok(std::fs::write(path, source)?)),
        Some("lint") => javascript_lints().and(python_types()),
        Some("test") => run(&mut cargo("build --package deskhand")).and_then(|()| node_tests().and(python_tests())),
        _ => bail!("sdk takes generate, lint or test"),
    }
}

/// The generated files that are not as they should be.
fn stale() -> impl Iterator<Item = (PathBuf, String)> {
    let found = |path: &Path| std::fs::read_to_string(path).unwrap_or_default().replace("\r\n", "\n");
    let files = bindings::files().into_iter().map(|(path, source)| (workspace().join("sdk").join(path), source));
    files.filter(move |(path, source)| found(path) != *source)
}

pub fn generated_files() -> Result<()> {
    ensure!(stale().next().is_none(), "the SDKs' types lag behind the commands; run `cargo xtask sdk generate`");
    Ok(())
}

fn npm(arguments: &str) -> Result<Command> {
    let mut npm = setup::npm(arguments)?;
    npm.current_dir(workspace().join("sdk/js"));
    Ok(npm)
}

/// Checks the package's source with tsc, and writes its `.d.ts` files.
pub fn javascript_types() -> Result<()> {
    run(&mut npm("install --silent --no-audit --no-fund --no-save")?)?;
    run(&mut npm("run --silent types")?)
}

/// tsc, and Biome on all JavaScript.
pub fn javascript_lints() -> Result<()> {
    javascript_types().and(run(&mut npm("run --silent lint")?))
}

fn python(arguments: &str) -> Result<Command> {
    let mut python = command(setup::python("sdk", PYTHON_TOOLS)?.join("python"), arguments);
    python.current_dir(workspace().join("sdk/python"));
    Ok(python)
}

pub fn python_types() -> Result<()> {
    run(&mut python("-m mypy")?)
}

/// The tests drive real apps on private desktops, which only Linux has.
fn with_binary(mut tests: Command) -> Result<()> {
    if cfg!(target_os = "linux") { run(tests.env("DESKHAND_BIN", binary()?)) } else { Ok(()) }
}

pub fn node_tests() -> Result<()> {
    with_binary(npm("test --silent")?)
}

pub fn python_tests() -> Result<()> {
    with_binary(python("-m pytest -q")?).and(run(&mut cargo("test --workspace --test it -- --ignored manual::")))
}

pub fn fleet() -> Result<()> {
    setup::packages(&[setup::DESKTOP])?;
    run(&mut cargo("build --package deskhand"))?;
    let tools = "psutil==7.2.2 pytest==9.2.0 ray==2.61.0 --editable sdk/python[ray]";
    with_binary(command(
        setup::python("fleet", tools)?.join("python"),
        "-m pytest -qs sdk/python/tests/fleet_on_ray.py",
    ))
}
