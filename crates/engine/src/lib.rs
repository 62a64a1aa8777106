//! Every rule of deskhand, above the OS seam.

use std::path::PathBuf;
use std::sync::Arc;

use deskhand_core::command::Command;
use deskhand_core::outcome::Outcome;
use deskhand_core::{Backend, Code, Context, Driver, Events, Result};

/// Connects to the desktop: on the first call that needs it, and again after it was lost.
pub type Connect = Box<dyn Fn(&Arc<Events>) -> Result<Backend> + Send + Sync>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Takeover {
    #[default]
    Auto,
    Ask,
    Never,
}

/// The owner's bounds on one client.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Policy {
    pub read_only: bool,
    pub allow: Vec<String>,
    pub deny: Vec<String>,
    pub takeover: Takeover,
}

/// One desktop, shared by any number of clients.
pub struct Engine;

/// One client.
pub struct Session;

/// The person's kill switch for every client.
pub struct StopSwitch;

impl StopSwitch {
    /// `home` is [`deskhand_core::home::root`].
    pub fn new(_home: &std::path::Path) -> Self {
        Self
    }

    pub fn stop(&self) -> Result<()> {
        Ok(())
    }

    /// Whether it had been stopped.
    pub fn resume(&self) -> Result<bool> {
        Ok(false)
    }
}

impl Engine {
    /// `home` is [`deskhand_core::home::root`].
    pub fn new(_home: PathBuf, _connect: Connect) -> Arc<Self> {
        Arc::new(Self)
    }

    /// `client` names the owner of its leases to other clients.
    pub fn session(self: &Arc<Self>, _client: &str, _policy: Policy) -> Session {
        Session
    }
}

impl Session {
    /// The same client, with its refs, frames and leases, under another policy.
    pub fn with_policy(&self, _policy: Policy) -> Session {
        Session
    }
}

impl Driver for Session {
    fn execute(&self, command: &Command, _context: &Context) -> Result<Outcome> {
        Err(Code::Unsupported.because(format!("{} is not built yet", command.name())))
    }
}
