//! deskhand's errors under this vocabulary's codes.

use deskhand_core::{Code, Error, Sent};
use serde_json::json;

use crate::Reply;

pub(super) struct Failure {
    /// Set where the cause is known better than deskhand's code tells.
    code: Option<&'static str>,
    error: Error,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { code: None, error }
    }
}

impl Failure {
    pub fn new(code: &'static str, error: Error) -> Self {
        Self { code: Some(code), error }
    }

    /// For an error in finding or starting an app.
    pub fn of_app(error: Error) -> Self {
        match error.code {
            Code::NotFound => Self::new("APP_NOT_FOUND", error),
            Code::Ambiguous => Self::new("AMBIGUOUS_APP", error),
            _ => error.into(),
        }
    }

    pub fn reply(self, tool: &str) -> Reply {
        let Self { code, error } = self;
        let code = code.unwrap_or(match (error.code, tool) {
            (Code::NotActionable | Code::Unsupported, "set_value") => "NOT_SETTABLE",
            (
                Code::NotActionable | Code::Unsupported | Code::NotFound | Code::Ambiguous | Code::InvalidArgument,
                "select_text",
            ) => "NOT_SELECTABLE",
            (Code::NotActionable | Code::Unsupported, "get_app_state") => "STRUCTURED_STATE_UNAVAILABLE",
            (Code::NotActionable | Code::Unsupported, _) | (Code::NotFound, "perform_action") => "ACTION_UNAVAILABLE",
            (Code::NotFound | Code::Ambiguous | Code::StaleRef, _) => "ELEMENT_UNAVAILABLE",
            (Code::StaleFrame | Code::UserIntervened, _) => "STALE_STATE",
            (Code::InvalidArgument, _) => "INVALID_ARGUMENT",
            (Code::LaunchFailed, _) => "LAUNCH_FAILED",
            (Code::BackgroundUnavailable, _) => "FOREGROUND_REQUIRED",
            (Code::AppNotResponding | Code::Timeout, _) => "TIMEOUT",
            (Code::NotAllowed, _) => "NOT_AUTHORIZED",
            (Code::PermissionDenied, _) => "PERMISSION_DENIED",
            (Code::ControllerBusy, _) => "CONTROLLER_BUSY",
            (Code::ControlStopped, _) => "CONTROL_STOPPED",
            (Code::ScreenLocked, _) => "SCREEN_LOCKED",
            (Code::NoDesktop, _) => "HELPER_UNAVAILABLE",
            (Code::ScriptError | Code::Internal, _) => "INTERNAL",
        });
        let mut data =
            json!({"code": code, "message": error.message, "actionSent": error.sent != Sent::No, "retry": error.retry});
        if error.code == Code::ControllerBusy {
            data["retry"] = "never".into();
            data["details"] = json!({"owner": owner(&error.message)});
        }
        Reply { is_error: true, error: Some(error), ..Reply::json(data) }
    }
}

/// The engine quotes it after these words.
fn owner(message: &str) -> String {
    let quoted = message.split_once(" in use by ").map_or("", |(_, rest)| rest);
    serde_json::Deserializer::from_str(quoted).into_iter().find_map(Result::ok).unwrap_or_else(|| message.to_owned())
}
