//! Checks the MCP server with the protocol's own SDKs and suites.

use anyhow::Result;

use crate::setup;
use crate::shell::{cargo, run};

/// The official clients for Python and TypeScript.
pub fn clients() -> Result<()> {
    setup::python("mcp", "mcp==2.4.1")?;
    setup::node("mcp-client", "@modelcontextprotocol/client@2.6.0")?;
    test("official_sdks")
}

/// The conformance suite, for each era of the protocol, and the inspector.
pub fn suites() -> Result<()> {
    setup::node("mcp-suites", "@modelcontextprotocol/conformance@0.1.16 @modelcontextprotocol/inspector@2.19.0")?;
    setup::node("mcp-suites-2026", "@modelcontextprotocol/conformance@0.2.0-alpha.12")?;
    test("official_suites")
}

fn test(name: &str) -> Result<()> {
    run(&mut cargo(&format!("test --workspace --test it -- --ignored mcp_clients::{name}")))
}
