//! Turns the X library's errors into deskhand's.

use std::io;

use deskhand_core::{Code, Error};
use x11rb::errors::{ConnectionError, ReplyError, ReplyOrIdError};
use x11rb::protocol::ErrorKind;

/// An [`Error`] that `?` can make from the X library's errors.
#[derive(Debug)]
pub struct Fault(pub Error);

pub type Result<T> = std::result::Result<T, Fault>;

pub fn refuse<T>(code: Code, message: impl Into<String>) -> Result<T> {
    Err(Fault(code.because(message)))
}

/// `None` where the server refused the request, as it does when the window has just closed.
pub fn unless_gone<T>(reply: std::result::Result<T, ReplyError>) -> Result<Option<T>> {
    match reply {
        Ok(reply) => Ok(Some(reply)),
        Err(ReplyError::X11Error(_)) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        fault.0
    }
}

impl From<ConnectionError> for Fault {
    fn from(error: ConnectionError) -> Self {
        Self(match error {
            ConnectionError::IoError(error) if error.kind() == io::ErrorKind::TimedOut => Code::Timeout
                .because("the X server does not answer: it is frozen, or another program holds it; try again later"),
            ConnectionError::IoError(_) => {
                Code::NoDesktop.because("the connection to the X server was lost; try again once the desktop is back")
            }
            ConnectionError::UnsupportedExtension => {
                Code::Unsupported.because("the X server lacks an extension that this needs; run `deskhand doctor`")
            }
            other => Code::Internal.because(format!("the X connection failed: {other}")),
        })
    }
}

impl From<ReplyError> for Fault {
    fn from(error: ReplyError) -> Self {
        match error {
            ReplyError::ConnectionError(error) => error.into(),
            ReplyError::X11Error(error) if matches!(error.error_kind, ErrorKind::Window | ErrorKind::Drawable) => {
                Self(Code::NotFound.because("the window has closed; `list` shows what is open"))
            }
            ReplyError::X11Error(error) => Self(Code::Internal.because(format!(
                "the X server refused {} with a {:?} error",
                error.request_name.unwrap_or("a request"),
                error.error_kind
            ))),
        }
    }
}

impl From<ReplyOrIdError> for Fault {
    fn from(error: ReplyOrIdError) -> Self {
        match error {
            ReplyOrIdError::ConnectionError(error) => error.into(),
            ReplyOrIdError::X11Error(error) => ReplyError::X11Error(error).into(),
            ReplyOrIdError::IdsExhausted => Self(Code::NoDesktop.because("the X connection is used up; try again")),
        }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self(Code::Internal.because(format!("a system call failed: {error}")))
    }
}
