//! Low-level hooks that notice the person during a takeover. They keep no keys.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use deskhand_core::{Code, Result};
use windows::Win32::Foundation::{LPARAM, LRESULT, WPARAM};
use windows::Win32::UI::Input::KeyboardAndMouse::VK_ESCAPE;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows_core::Owned;

use super::inject::OURS;
use crate::os::events::Pump;
use crate::os::list;

const STEPPED_IN: u8 = 1;
const ESCAPED: u8 = 2;

thread_local! {
    static SEEN: OnceCell<Arc<AtomicU8>> = const { OnceCell::new() };
}

pub struct Person {
    seen: Arc<AtomicU8>,
    _hooks: Pump,
}

impl Person {
    pub fn watch() -> Result<Self> {
        let seen = Arc::new(AtomicU8::new(0));
        let shared = seen.clone();
        let hooks = Pump::start(move || {
            SEEN.with(|cell| drop(cell.set(shared)));
            // SAFETY: low-level hooks run on this thread, which also owns and removes them.
            let hook =
                |kind, callback| unsafe { SetWindowsHookExW(kind, callback, None, 0).map(|hook| Owned::new(hook)) };
            Ok([hook(WH_KEYBOARD_LL, Some(on_key))?, hook(WH_MOUSE_LL, Some(on_mouse))?])
        })?;
        Ok(Self { seen, _hooks: hooks })
    }

    pub fn stepped_in(&self) -> bool {
        self.seen.load(Ordering::Relaxed) & STEPPED_IN != 0
    }

    pub fn check(&self) -> Result<()> {
        match self.seen.load(Ordering::Relaxed) {
            0 => Ok(()),
            STEPPED_IN => Err(Code::UserIntervened.because("the user took the keyboard or the mouse; observe again")),
            _ => Err(Code::ControlStopped.because("the user pressed Escape; ask them before going on")),
        }
    }
}

fn saw(what: u8) {
    SEEN.with(|seen| seen.get().map(|seen| seen.fetch_or(what, Ordering::Relaxed)));
}

unsafe extern "system" fn on_key(code: i32, message: WPARAM, event: LPARAM) -> LRESULT {
    // SAFETY: with code 0, `event` points to the hook's structure.
    if let Some(key) = (code == 0).then(|| unsafe { *(event.0 as *const KBDLLHOOKSTRUCT) })
        && key.dwExtraInfo != OURS
        && !key.flags.contains(LLKHF_UP)
        // For AltGr, Windows makes up a left Control with this scan code.
        && key.scanCode != 0x21D
    {
        if key.vkCode == u32::from(VK_ESCAPE.0) {
            saw(ESCAPED);
            // It is meant for us. In the app it could cancel a dialog or close a window.
            return LRESULT(1);
        }
        saw(STEPPED_IN);
    }
    // SAFETY: passes on what it got.
    unsafe { CallNextHookEx(None, code, message, event) }
}

unsafe extern "system" fn on_mouse(code: i32, message: WPARAM, event: LPARAM) -> LRESULT {
    // SAFETY: with code 0, `event` points to the hook's structure.
    if let Some(mouse) = (code == 0).then(|| unsafe { *(event.0 as *const MSLLHOOKSTRUCT) })
        && mouse.dwExtraInfo != OURS
    {
        // The pointer has not moved yet. A resting hand trembles by a pixel.
        let trembles = || list::pointer().is_ok_and(|at| at.x.abs_diff(mouse.pt.x).max(at.y.abs_diff(mouse.pt.y)) < 2);
        if message.0 != WM_MOUSEMOVE as usize || !trembles() {
            saw(STEPPED_IN);
        }
    }
    // SAFETY: passes on what it got.
    unsafe { CallNextHookEx(None, code, message, event) }
}
