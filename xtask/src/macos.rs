//! All that Linux can check of the macOS code: it can be linted here, but neither linked nor run.

use anyhow::Result;

use crate::cross;

pub fn clippy() -> Result<()> {
    cross::clippy(cross::MACOS)
}
