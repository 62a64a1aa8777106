//! Desktops, witness apps and an MCP client for tests and benchmarks.
