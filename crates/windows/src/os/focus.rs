//! The foreground window, and the control that gets a window's keys. Windows forgets the latter while the window is
//! in the background, and focusing a control there can activate it; so that choice is kept here.

use std::collections::BTreeMap;
use std::time::Duration;

use deskhand_core::{Code, Deadline, Result};
use parking_lot::Mutex;
use windows::Win32::System::Threading::{AttachThreadInput, GetCurrentThreadId};
use windows::Win32::UI::Input::KeyboardAndMouse::SetFocus;
use windows::Win32::UI::WindowsAndMessaging::*;

use super::hwnd::{self, Hwnd};
use super::{input, worker};

/// By top-level window: the chosen control, and the one that really had the focus at that time.
static CHOSEN: Mutex<BTreeMap<Hwnd, (Hwnd, Option<Hwnd>)>> = Mutex::new(BTreeMap::new());

static ACTIVATED: Mutex<Option<Hwnd>> = Mutex::new(None);

/// The window that we last brought to the front.
pub fn last_activated() -> Option<Hwnd> {
    *ACTIVATED.lock()
}

/// Parts of a window may run on threads of their own, each with a focus; the deepest counts.
fn real(root: Hwnd) -> Option<Hwnd> {
    let mut threads: Vec<Hwnd> = [root].into_iter().chain(hwnd::enumerate(Some(root))).collect();
    threads.dedup_by_key(|window| window.makers());
    threads.iter().rev().filter_map(|part| Hwnd::new(part.thread_state().hwndFocus)).find(|focus| focus.root() == root)
}

pub fn choose(control: Hwnd) {
    let root = control.root();
    let (real, mut chosen) = (real(root), CHOSEN.lock());
    chosen.retain(|root, _| root.pid() != 0);
    chosen.insert(root, (control, real));
}

/// Makes it the control that gets the window's keys.
pub fn give(control: Hwnd, deadline: Deadline) -> Result<()> {
    if Hwnd::foreground() == Some(control.root()) && !apply(control, deadline) {
        return Err(Code::NotActionable.because("the element does not take the focus; click it"));
    }
    choose(control);
    Ok(())
}

/// Where the window's keys go, if that is known.
pub fn of(root: Hwnd) -> Option<Hwnd> {
    let (real, choice) = (real(root), CHOSEN.lock().get(&root).copied());
    let still_holds =
        |&(control, then): &(Hwnd, _)| control.root() == root && control.shows() && (real.is_none() || real == then);
    choice.filter(still_holds).map(|(control, _)| control).or(real).or_else(|| {
        let passive = |part: &Hwnd| matches!(&*part.class(), "Static" | "msctls_statusbar32");
        match hwnd::enumerate(Some(root)).into_iter().filter(|part| part.shows() && !passive(part)).collect::<Vec<_>>()
            [..]
        {
            [] => Some(root),
            [only] => Some(only),
            _ => None,
        }
    })
}

/// Gives a control of the foreground window the real focus.
pub fn apply(control: Hwnd, deadline: Deadline) -> bool {
    let root = control.root();
    let has_it = move || real(root).is_some_and(|focus| focus == control || focus.parent() == control);
    has_it()
        || worker::run(
            deadline,
            || false,
            move || {
                // SAFETY: plain values. This thread ends right after, hung or not, and takes the attachment with it.
                unsafe {
                    let (ours, theirs) = (GetCurrentThreadId(), control.makers().0);
                    let _ = PeekMessageW(&mut MSG::default(), None, 0, 0, PM_NOREMOVE);
                    let _ = AttachThreadInput(ours, theirs, true);
                    let _ = SetFocus(Some(control.raw()));
                    let _ = AttachThreadInput(ours, theirs, false);
                }
                has_it()
            },
        ) == Some(true)
}

/// Brings a window to the front. False if Windows does not allow it.
pub fn activate(window: Hwnd, deadline: Deadline) -> bool {
    *ACTIVATED.lock() = Some(window);
    let in_front = || (Hwnd::foreground() == Some(window) && !window.has(WS_MINIMIZE)).then_some(());
    if in_front().is_some() {
        return true;
    }
    // SAFETY: plain values.
    unsafe {
        if window.has(WS_MINIMIZE) {
            let _ = ShowWindowAsync(window.raw(), SW_RESTORE);
        }
        if !SetForegroundWindow(window.raw()).as_bool() {
            // The foreground lock yields to the process that sent the last input.
            input::nudge();
            let _ = SetForegroundWindow(window.raw());
        }
    }
    worker::poll(deadline.within(Duration::from_secs(1)), in_front).is_some()
}

/// Whether this is a choice of ours or of the app's, and not a guess.
pub fn was_chosen(control: Hwnd) -> bool {
    CHOSEN.lock().get(&control.root()).is_some_and(|(chosen, _)| *chosen == control)
}
