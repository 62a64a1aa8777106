//! Deadlines for calls that cannot be cancelled: they run on a thread that is left behind if they hang.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use deskhand_core::{Code, Deadline, Error, Result, Sent};
use parking_lot::Mutex;
use windows::Win32::UI::WindowsAndMessaging::WS_DISABLED;

use super::hwnd::Hwnd;
use super::list;

/// The reads that were left behind, by window.
static HUNG: Mutex<Vec<(Hwnd, thread::JoinHandle<()>)>> = Mutex::new(Vec::new());

pub fn silent() -> Error {
    Code::AppNotResponding.because("the app does not answer; try again later")
}

/// Fails at once while an earlier read of the window still hangs, so that threads do not pile up.
pub fn read<T: Send + 'static>(
    window: Hwnd,
    deadline: Deadline,
    call: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let mut hung = HUNG.lock();
    hung.retain(|(_, thread)| !thread.is_finished());
    if hung.iter().any(|(other, _)| *other == window) {
        return Err(silent());
    }
    drop(hung);
    let (sender, receiver) = channel();
    let thread = thread::spawn(move || drop(sender.send(call())));
    receiver.recv_timeout(deadline.left()).unwrap_or_else(|_| {
        HUNG.lock().push((window, thread));
        Err(silent())
    })
}

/// `None` if the call has not returned by the deadline, or by the time that `enough` holds.
pub fn run<T: Send + 'static>(
    deadline: Deadline,
    enough: impl Fn() -> bool,
    call: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    let (sender, receiver) = channel();
    thread::spawn(move || drop(sender.send(call())));
    loop {
        match receiver.recv_timeout(deadline.left().min(Duration::from_millis(20))) {
            Err(RecvTimeoutError::Timeout) if !deadline.passed() && !enough() => {}
            answer => return answer.ok(),
        }
    }
}

/// An accessible action. One that opens a dialog or a menu may not return before that closes.
pub fn act(window: Hwnd, deadline: Deadline, call: impl FnOnce() -> Result<()> + Send + 'static) -> Result<()> {
    let signs = || (window.has(WS_DISABLED), list::popups(window).len());
    let before = signs();
    run(deadline, || signs() > before, call)
        .unwrap_or_else(|| if signs() > before { Ok(()) } else { Err(silent().sent(Sent::Maybe)) })
}

/// For states that no event announces.
pub fn poll<T>(deadline: Deadline, look: impl FnMut() -> Option<T>) -> Option<T> {
    deadline.poll(Duration::from_millis(2), look)
}
