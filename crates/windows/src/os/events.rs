//! WinEvents as change signals, and the message-pumping thread that hooks need.

use std::cell::OnceCell;
use std::sync::{Arc, mpsc};

use deskhand_core::{Code, Events, Result};
use windows::Win32::Foundation::{HWND, LPARAM, WPARAM};
use windows::Win32::System::Threading::GetCurrentThreadId;
use windows::Win32::UI::Accessibility::{HWINEVENTHOOK, SetWinEventHook};
use windows::Win32::UI::WindowsAndMessaging::*;
use windows_core::Owned;

use super::hwnd::Hwnd;
use super::{failed, focus};

/// A thread that pumps messages until this is dropped.
pub struct Pump(u32);

impl Pump {
    /// What `install` returns lives as long as the thread.
    pub fn start<T>(install: impl FnOnce() -> windows_core::Result<T> + Send + 'static) -> Result<Self> {
        let (sender, started) = mpsc::channel();
        std::thread::spawn(move || {
            let mut message = MSG::default();
            // SAFETY: `message` outlives the calls. Peeking gives the thread its queue before anybody posts to it.
            unsafe {
                let _ = PeekMessageW(&mut message, None, 0, 0, PM_NOREMOVE);
                let installed = install().map_err(failed);
                let _ = sender.send(installed.as_ref().map(|_| Self(GetCurrentThreadId())).map_err(Clone::clone));
                while installed.is_ok() && GetMessageW(&mut message, None, 0, 0).0 > 0 {}
            }
        });
        started.recv().map_err(|_| Code::Internal.because("the hook thread ended"))?
    }
}

impl Drop for Pump {
    fn drop(&mut self) {
        // SAFETY: plain values.
        let _ = unsafe { PostThreadMessageW(self.0, WM_QUIT, WPARAM(0), LPARAM(0)) };
    }
}

thread_local! {
    static EVENTS: OnceCell<Arc<Events>> = const { OnceCell::new() };
}

pub fn listen(events: Arc<Events>) -> Result<Pump> {
    Pump::start(move || {
        EVENTS.with(|cell| drop(cell.set(events)));
        let ranges =
            [(EVENT_SYSTEM_FOREGROUND, EVENT_SYSTEM_MINIMIZEEND), (EVENT_OBJECT_DESTROY, EVENT_OBJECT_UNCLOAKED)];
        // SAFETY: out of context, the callback runs on this thread, which also owns and removes the hooks.
        Ok(ranges.map(|(first, last)| unsafe {
            Owned::new(SetWinEventHook(first, last, None, Some(signal), 0, 0, WINEVENT_OUTOFCONTEXT))
        }))
    })
}

extern "system" fn signal(_: HWINEVENTHOOK, event: u32, window: HWND, object: i32, _: i32, _: u32, _: u32) {
    let Some(window) = Hwnd::new(window).filter(|_| object != OBJID_CURSOR.0 && object != OBJID_CARET.0) else {
        return;
    };
    let root = window.root();
    if event == EVENT_OBJECT_FOCUS && window != root && window.thread_state().hwndFocus == window.raw() {
        focus::choose(window);
    }
    EVENTS.with(|events| match events.get() {
        Some(events) if window == root && (object == OBJID_WINDOW.0 || event < EVENT_OBJECT_CREATE) => {
            events.windows_changed();
        }
        Some(events) => events.tree_changed(root.app_pid()),
        None => {}
    });
}
