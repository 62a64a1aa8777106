//! A toolchain for Windows and macOS targets on Linux: rustup's where it can fetch them, else conda-forge's.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use crate::shell::{run, workspace};

pub const MSVC: &str = "x86_64-pc-windows-msvc";
pub const MACOS: &str = "aarch64-apple-darwin";
const CONDA_RUST: &str = "1.96.0";

/// Where downloads that serve every checkout are kept.
pub fn cache() -> Result<PathBuf> {
    let folder = std::env::home_dir().context("this user has no home folder")?.join(".cache/deskhand");
    std::fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// The output of all cross builds. It is a folder of its own, as their compiler may not be the host's.
pub fn target_dir() -> PathBuf {
    workspace().join("target/cross")
}

/// Writes a shell script beside the cross builds.
pub fn script(name: &str, text: &str) -> Result<PathBuf> {
    let path = target_dir().join(name);
    std::fs::create_dir_all(target_dir())?;
    std::fs::write(&path, format!("#!/bin/sh\n{text}\n"))?;
    run(Command::new("chmod").arg("+x").arg(&path))?;
    Ok(path)
}

/// Lints the whole workspace, tests included, as `target` sees it.
pub fn clippy(target: &str) -> Result<()> {
    // Nothing is linked, so the C in dependencies need not be compiled. For MSVC, its archive must exist all the same.
    let tool = script("no-c", r#"for word; do case $word in -out:*) : > "${word#-out:}";; cq) : > "$2";; esac; done"#)?;
    let no_c = ["CC", "AR"].map(|name| (format!("{name}_{}", target.replace('-', "_")), &tool));
    // A build with its own standard library compiles macros differently, so the two would undo each other's work.
    let folder = target_dir().join("lint");
    run(cargo("clippy", target)?.envs(no_c).env("CARGO_TARGET_DIR", folder).args([
        "--workspace",
        "--all-targets",
        "--",
        "-D",
        "warnings",
    ]))
}

/// `cargo SUBCOMMAND --target TARGET`, with a standard library for that target.
pub fn cargo(subcommand: &str, target: &str) -> Result<Command> {
    let conda = cache()?.join("rust");
    let rustup = || Command::new("rustup").args(["target", "add", target]).stderr(Stdio::null()).status();
    let mut cargo = Command::new("cargo");
    if !conda.join("lib/rustlib").join(MACOS).exists() && rustup().is_ok_and(|status| status.success()) {
        cargo.arg(subcommand);
    } else {
        install(&conda)?;
        let bin = conda.join("bin");
        let path = std::env::var_os("PATH").unwrap_or_default();
        // Cargo looks for subcommands in its home before `PATH`, where it would find rustup's clippy.
        cargo = Command::new(bin.join(if subcommand == "clippy" { "cargo-clippy" } else { "cargo" }));
        cargo.env("PATH", std::env::join_paths([bin.clone()].into_iter().chain(std::env::split_paths(&path)))?);
        cargo.env("CARGO", bin.join("cargo")).env("RUSTC", bin.join("rustc")).arg(subcommand);
        if ![MSVC, MACOS].contains(&target) {
            cargo.env("RUSTC_BOOTSTRAP", "1").arg("-Zbuild-std");
        }
    }
    cargo.current_dir(workspace()).env("CARGO_TARGET_DIR", target_dir()).args(["--target", target]);
    Ok(cargo)
}

fn install(prefix: &Path) -> Result<()> {
    let micromamba = |verb: &[&str], packages: [String; 2]| {
        let packages = packages.map(|package| format!("{package}={CONDA_RUST}"));
        run(Command::new("micromamba")
            .args(verb)
            .args(["-y", "-q", "-c", "conda-forge", "-p"])
            .arg(prefix)
            .args(packages))
    };
    if !prefix.join("bin/cargo").exists() {
        micromamba(&["create"], ["rust".into(), "rust-src".into()])?;
    }
    if !prefix.join("lib/rustlib").join(MACOS).exists() {
        micromamba(&["install", "--no-deps"], [MSVC, MACOS].map(|target| format!("rust-std-{target}")))?;
    }
    Ok(())
}
