//! The kill switch. It is a file, so that it binds every process of the user and outlasts them all.

use std::path::{Path, PathBuf};

use deskhand_core::{Code, Error, Result, home};

pub struct StopSwitch {
    folder: PathBuf,
}

const EVERYONE: &str = "all";

impl StopSwitch {
    /// `home` is [`deskhand_core::home::root`].
    pub fn new(home: &Path) -> Self {
        Self { folder: home.join("stopped") }
    }

    /// Ends the input of every client until [`StopSwitch::resume`].
    pub fn stop(&self) -> Result<()> {
        self.stop_client(EVERYONE)
    }

    /// Whether [`StopSwitch::stop`] holds.
    pub fn is_stopped(&self) -> bool {
        self.folder.join(EVERYONE).exists()
    }

    /// Lifts every stop, and tells whether there was one.
    pub fn resume(&self) -> Result<bool> {
        match std::fs::remove_dir_all(&self.folder) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(false),
            result => result.map(|()| true).map_err(|error| self.unwritable(&error)),
        }
    }

    pub(crate) fn stop_client(&self, client: &str) -> Result<()> {
        home::create_private(&self.folder)?;
        std::fs::write(self.folder.join(client), "").map_err(|error| self.unwritable(&error))
    }

    pub(crate) fn check(&self, client: &str) -> Result<()> {
        if self.folder.exists() && [EVERYONE, client].iter().any(|name| self.folder.join(name).exists()) {
            let next = "tell the person what was done and what remains. Only they lift this, with `deskhand resume`";
            return Err(Code::ControlStopped.because(format!("input has been stopped; {next}")));
        }
        Ok(())
    }

    pub(crate) fn forget(&self, client: &str) {
        let _ = std::fs::remove_file(self.folder.join(client));
    }

    fn unwritable(&self, error: &std::io::Error) -> Error {
        Code::PermissionDenied
            .because(format!("cannot change {}: {error}; mend its permissions", self.folder.display()))
    }
}
