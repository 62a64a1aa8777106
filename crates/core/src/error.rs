//! The one error type: a stable code, what happened and what to do, and whether input may have been sent.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantArray, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    InvalidArgument,
    NotFound,
    Ambiguous,
    StaleRef,
    StaleFrame,
    NotActionable,
    LaunchFailed,
    BackgroundUnavailable,
    UserIntervened,
    AppNotResponding,
    Timeout,
    NotAllowed,
    PermissionDenied,
    ControllerBusy,
    ControlStopped,
    ScreenLocked,
    NoDesktop,
    Unsupported,
    ScriptError,
    Internal,
}

/// Whether input reached the app. Ordered, so that the worse of two is their maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Sent {
    No,
    Maybe,
    Yes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Retry {
    Retry,
    Reobserve,
    Never,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Error {
    pub code: Code,
    /// What happened, and what to do next.
    pub message: String,
    pub sent: Sent,
    pub retry: Retry,
}

impl Code {
    /// An error with this code, for which nothing was sent.
    pub fn because(self, message: impl Into<String>) -> Error {
        use Code::*;
        let retry = match self {
            NotFound | Ambiguous | StaleRef | StaleFrame | NotActionable | UserIntervened | Timeout | Internal => {
                Retry::Reobserve
            }
            AppNotResponding | ControllerBusy | ScreenLocked | NoDesktop => Retry::Retry,
            _ => Retry::Never,
        };
        Error { code: self, message: message.into(), sent: Sent::No, retry }
    }
}

impl Error {
    /// Records that input was, or may have been, sent. Such a call is never safe to simply repeat.
    pub fn sent(mut self, sent: Sent) -> Self {
        self.sent = self.sent.max(sent);
        if self.sent != Sent::No && self.retry == Retry::Retry {
            self.retry = Retry::Reobserve;
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} (sent: {}, retry: {})", self.code, self.message, self.sent, self.retry)
    }
}

impl std::error::Error for Error {}
