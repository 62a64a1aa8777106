//! Checks the MCP server with the protocol's own SDKs and suites.

use anyhow::Result;

use crate::setup;
use crate::shell::{cargo, command, run, workspace};

/// The official clients for Python and TypeScript.
pub fn clients() -> Result<()> {
    setup::python("mcp", "mcp==2.4.1")?;
    install("mcp-client", "@modelcontextprotocol/client@2.6.0")?;
    test("official_sdks")
}

/// The conformance suite, for each era of the protocol, and the inspector.
pub fn suites() -> Result<()> {
    install("mcp-suites", "@modelcontextprotocol/conformance@0.1.16 @modelcontextprotocol/inspector@2.19.0")?;
    install("mcp-suites-2026", "@modelcontextprotocol/conformance@0.2.0-alpha.12")?;
    test("official_suites")
}

pub fn install(folder: &str, packages: &str) -> Result<()> {
    let options =
        format!("install --silent --no-audit --no-fund --ignore-scripts --prefer-offline {packages} --prefix");
    run(command("npm", &options).arg(workspace().join("target/npm").join(folder)))
}

fn test(name: &str) -> Result<()> {
    run(&mut cargo(&format!("test --workspace --test it -- --ignored mcp_clients::{name}")))
}
