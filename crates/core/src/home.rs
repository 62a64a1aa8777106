//! Where one user's deskhand processes meet: the stop switch, leases, sockets and named desktops.

use std::fs::DirBuilder;
use std::path::{Path, PathBuf};

use crate::{Code, Result};

/// `DESKHAND_HOME`, else `~/.deskhand`. It hangs on the home folder alone, because MCP clients strip the other
/// variables, and every client must find the same stop switch.
pub fn root() -> Result<PathBuf> {
    let chosen = std::env::var_os("DESKHAND_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
    chosen
        .or_else(|| Some(std::env::home_dir()?.join(".deskhand")))
        .ok_or_else(|| Code::PermissionDenied.because("this user has no home folder; set DESKHAND_HOME"))
}

/// A folder under [`root`] that only this user can enter.
pub fn folder(name: &str) -> Result<PathBuf> {
    let path = root()?.join(name);
    create_private(&path)?;
    Ok(path)
}

/// Creates a folder, and any above it, that only this user can enter.
pub fn create_private(path: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).map_err(|error| {
        Code::PermissionDenied.because(format!("cannot create {}: {error}; choose a writable folder", path.display()))
    })
}
