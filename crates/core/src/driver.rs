//! What front ends call.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::command::Command;
use crate::outcome::Outcome;
use crate::{Deadline, Result};

/// One client's view of a desktop, with its own refs, frames and leases. Calls block, and may overlap.
pub trait Driver: Send + Sync {
    fn execute(&self, command: &Command, context: &Context) -> Result<Outcome>;
}

/// What belongs to one call.
#[derive(Clone, Default)]
pub struct Context {
    pub cancel: Cancel,
    /// The client's own way to reach the person. Without one they are asked on their desktop.
    pub ask: Option<Ask>,
    /// Refuse whatever would change the desktop.
    pub read_only: bool,
}

pub type Ask = Arc<dyn Fn(&str, Deadline) -> Answer + Send + Sync>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Answer {
    Granted,
    Denied,
    /// There is nobody to ask.
    NoUi,
    Unanswered,
}

#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
