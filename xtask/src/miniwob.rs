//! MiniWoB++ in Chromium on a private desktop. The harness and the policies are in `bench/miniwob`.

use anyhow::{Result, ensure};

use crate::setup;
use crate::shell::{binary, cargo, command, run, workspace};

/// Only the suite's pages are used, so not the Selenium that its Python needs.
const REQUIREMENTS: &str = "--no-deps miniwob==1.1.0 pillow==13.1.0";

pub fn task(arguments: &[String]) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "this runs on a private desktop, which needs Linux");
    setup::packages(&[setup::DESKTOP, "chromium"])?;
    let python = setup::python("miniwob", REQUIREMENTS)?.join("python");
    run(&mut cargo("build --package deskhand"))?;
    run(command(python, "-B bench/miniwob/run.py")
        .args(arguments)
        .env("PYTHONPATH", workspace().join("sdk/python/src"))
        .env("DESKHAND_BIN", binary()?))
}
