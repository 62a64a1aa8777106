//! The trace and view pages in a real browser.

use anyhow::Result;

use crate::shell::{cargo, command, run, workspace};
use crate::{mcp, setup};

fn install() -> Result<()> {
    mcp::install("browser", "playwright-core@1.64.1")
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
    let mut record = cargo("run --package deskhand -- run --desktop private --trace target/picture --timeout 200");
    run(record.arg("xtask/src/picture.js").env("GSETTINGS_BACKEND", "memory"))?;
    run(&mut cargo("run --package deskhand -- trace target/picture --save target/picture/trace.html"))?;
    let page = format!("file://{}", workspace().join("target/picture/trace.html").display());
    let mut node = command("node", "crates/deskhand/tests/clients/pages.mjs");
    run(node.arg(workspace().join("target/npm/browser")).args(["picture", &page, "target/picture/trace.png"]))?;
    run(&mut command("pngquant", "--force --nofs --strip --output docs/trace.png target/picture/trace.png"))
}
