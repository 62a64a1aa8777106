//! The trace and view pages in a real browser.

use anyhow::Result;

use crate::setup;
use crate::shell::{cargo, command, run, workspace};

fn install() -> Result<()> {
    // Its latest versions refuse Node 18, which Debian 12 and Ubuntu 24.04 have.
    setup::node("browser", "playwright-core@1.58.2")
}

pub fn test() -> Result<()> {
    install()?;
    run(&mut cargo("test --workspace --test it -- --ignored traces::pages"))
}

/// Traces a task in Mousepad, and photographs its page.
pub fn picture() -> Result<()> {
    setup::packages(&[setup::DESKTOP, "chromium pngquant"])?;
    install()?;
    let _ = std::fs::remove_dir_all(workspace().join("target/picture"));
    let deskhand = |arguments: &str| {
        let mut cargo = cargo(&format!("run --quiet --package deskhand -- {arguments}"));
        // Mousepad starts with its default settings, and the daemon does not linger.
        run(cargo.env("GSETTINGS_BACKEND", "memory").env("DESKHAND_IDLE", "2"))
    };
    deskhand("desktop start picture")?;
    deskhand("run --desktop picture --trace target/picture --timeout 200 xtask/src/picture.js")
        .and(deskhand("desktop stop picture"))?;
    deskhand("trace target/picture --save target/picture/trace.html")?;
    let page = format!("file://{}", workspace().join("target/picture/trace.html").display());
    let mut node = command("node", "crates/deskhand/tests/clients/pages.mjs");
    run(node.arg(workspace().join("target/npm/browser")).args(["picture", &page, "target/picture/trace.png"]))?;
    run(&mut command("pngquant", "--force --nofs --strip --output docs/trace.png target/picture/trace.png"))
}
