//! Everything that calls Windows.

mod apps;
mod capture;
mod clipboard;
mod compositor;
mod events;
mod focus;
pub mod guard;
mod host;
mod hwnd;
mod input;
pub mod job;
mod launch;
mod list;
mod process;
mod tree;
pub mod witness;
mod worker;

use std::sync::Arc;

use deskhand_core::{Backend, Capabilities, Code, Desktop, Error, Events, Platform, Result, Sent};
use windows::Win32::UI::HiDpi::{DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2, SetProcessDpiAwarenessContext};

/// The desktop of this process's session.
struct Session {
    _hooks: events::Pump,
}

pub fn connect(events: &Arc<Events>) -> Result<Backend> {
    let id = process::session();
    if id == 0 {
        return Err(Code::NoDesktop.because(
            "this process runs in session 0, as services and SSH logins do, and sees no windows; start deskhand \
             from the user's own desktop session",
        ));
    }
    // All coordinates are then physical pixels. It fails only where that is already set.
    // SAFETY: takes a constant.
    let _ = unsafe { SetProcessDpiAwarenessContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2) };
    windows_core::init_mta().map_err(failed)?;
    let session = Arc::new(Session { _hooks: events::listen(events.clone())? });
    let capabilities = Capabilities {
        accessibility: true,
        capture: true,
        covered_capture: true,
        background_input: true,
        real_input: true,
        pointer_position: true,
        window_actions: true,
        workspaces: false,
        clipboard: true,
        escape: true,
    };
    let id = format!("session-{id}");
    Ok(Backend {
        desktop: Desktop { platform: Platform::Windows, id, private: false, capabilities, notice: None },
        tree: Arc::new(tree::Trees::new(events.clone())),
        windows: session.clone(),
        input: session.clone(),
        capture: session.clone(),
        clipboard: session.clone(),
        host: session,
    })
}

fn failed(error: windows_core::Error) -> Error {
    crate::formats::error(error.code().0 as u32, &error.message())
}

fn gone() -> Error {
    crate::formats::error(crate::formats::ELEMENT_NOT_AVAILABLE, "")
}

/// An action that failed in an unforeseen way may have been done all the same.
fn failed_to_act(error: windows_core::Error) -> Error {
    let error = failed(error);
    if matches!(error.code, Code::AppNotResponding | Code::Internal) { error.sent(Sent::Maybe) } else { error }
}

/// The text in a buffer that Windows has filled, up to its NUL.
fn from_wide(buffer: &[u16]) -> String {
    String::from_utf16_lossy(buffer.split(|&unit| unit == 0).next().unwrap_or_default())
}

fn to_wide(text: &str) -> Vec<u16> {
    text.encode_utf16().chain([0]).collect()
}
