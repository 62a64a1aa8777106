//! The two input channels, and what they share.

mod inject;
mod person;
mod posted;
mod takeover;

use std::time::Duration;

use deskhand_core::keys::Key;
use deskhand_core::{Channel, Code, Deadline, Error, Input, Result, Window};
use windows::Win32::UI::Input::KeyboardAndMouse::*;

use super::Session;
use super::hwnd::Hwnd;
pub use inject::{idle, nudge, release_after};

pub fn not_in_front() -> Error {
    Code::PermissionDenied.because("Windows did not let the window come to the front; ask the user to click it")
}

pub fn is_clicking() -> bool {
    // SAFETY: takes constants.
    [VK_LBUTTON, VK_RBUTTON].iter().any(|button| unsafe { GetAsyncKeyState(button.0.into()) } < 0)
}

/// The keyboard layout of a window's thread.
struct Layout(HKL);

impl Layout {
    fn of(window: Option<Hwnd>) -> Self {
        // SAFETY: plain values.
        Self(unsafe { GetKeyboardLayout(window.map_or(0, |window| window.makers().0)) })
    }

    fn virtual_keys(&self, key: Key) -> Option<Vec<u16>> {
        // SAFETY: plain values.
        crate::keys::virtual_keys(key, |unit| unsafe { VkKeyScanExW(unit, self.0) })
    }

    fn scan_code(&self, code: u16) -> u16 {
        // SAFETY: plain values.
        unsafe { MapVirtualKeyExW(code.into(), MAPVK_VK_TO_VSC, Some(self.0)) as u16 }
    }
}

impl Input for Session {
    fn background(&self, window: &Window, deadline: Deadline) -> Result<Box<dyn Channel>> {
        Ok(Box::new(posted::Posted::open(Hwnd::of(window)?, deadline)?))
    }

    fn takeover(&self, window: Option<&Window>, hand_back: bool, deadline: Deadline) -> Result<Box<dyn Channel>> {
        Ok(Box::new(takeover::Takeover::open(window.map(Hwnd::of).transpose()?, hand_back, deadline)?))
    }

    fn user_idle(&self) -> Option<Duration> {
        idle()
    }
}
