//! Which grants this process has.

use deskhand_core::{Check, Code, Result};
use objc2_application_services::AXIsProcessTrusted;
use objc2_core_graphics::{CGPreflightListenEventAccess, CGPreflightScreenCaptureAccess};

use super::{private, process};
use crate::grants::Grant;

/// Never puts a prompt on the screen.
pub fn granted(grant: Grant) -> bool {
    match grant {
        // SAFETY: it takes no arguments.
        Grant::Accessibility => unsafe { AXIsProcessTrusted() },
        Grant::ScreenRecording => CGPreflightScreenCaptureAccess(),
        Grant::InputMonitoring => CGPreflightListenEventAccess(),
    }
}

pub fn check(grant: Grant) -> Check {
    // SAFETY: it takes any number, and gives -1 for one that is no process.
    let responsible =
        private::responsibility_get_pid_responsible_for_pid.map(|get| unsafe { get(std::process::id().cast_signed()) });
    grant.check(granted(grant), responsible.and_then(|pid| process::program(pid.try_into().ok()?)).as_deref())
}

pub fn require(grant: Grant) -> Result<()> {
    if granted(grant) { Ok(()) } else { Err(Code::PermissionDenied.because(check(grant).detail)) }
}
