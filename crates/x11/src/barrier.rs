//! Ways to wait until an app, or the window manager, has caught up with us.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use deskhand_core::{Code, Deadline};
use x11rb::connection::Connection as _;
use x11rb::protocol::xproto::{ClientMessageEvent, ConfigureWindowAux, ConnectionExt as _, Window};

use crate::fault::{Result, refuse, unless_gone};
use crate::watch::Watch;

const MANAGER_PATIENCE: Duration = Duration::from_secs(2);
/// How long a process must sleep to count as having nothing left to do.
const REST: Duration = Duration::from_millis(40);
/// A process that is always busy is not waited for any longer.
const REST_PATIENCE: Duration = Duration::from_secs(2);
/// The wait for a process that cannot be watched.
const BLIND_REST: Duration = Duration::from_millis(250);
const GLANCE: Duration = Duration::from_millis(4);

static PINGS: AtomicU32 = AtomicU32::new(1);

pub fn not_responding<T>() -> Result<T> {
    refuse(Code::AppNotResponding, "the app is not taking events from its window; wait for it, then observe")
}

impl Watch {
    /// Waits until the app has read all events so far, or the window is gone. False if it takes no pings.
    pub fn ping(&self, window: Window, deadline: Deadline) -> Result<bool> {
        let atoms = &self.server.atoms;
        if !self.server.property(window, atoms.WM_PROTOCOLS)?.numbers()?.contains(&atoms._NET_WM_PING) {
            return Ok(!self.exists(window)?);
        }
        // Every client of the server sees the answer, so the token must differ from other processes'.
        let token = PINGS.fetch_add(1, Ordering::Relaxed).wrapping_add(std::process::id().reverse_bits());
        self.heard().pings.insert(token, false);
        let answered = self.await_answer(window, token, deadline);
        self.heard().pings.remove(&token);
        answered.map(|()| true)
    }

    fn await_answer(&self, window: Window, token: u32, deadline: Deadline) -> Result<()> {
        let atoms = &self.server.atoms;
        let ping = ClientMessageEvent::new(32, window, atoms.WM_PROTOCOLS, [atoms._NET_WM_PING, token, window, 0, 0]);
        self.server.send(window, ping)?;
        loop {
            let changes = self.heard().changes;
            if !self.exists(window)? {
                return Ok(());
            }
            // A window that was withdrawn first is destroyed without a change being heard.
            let look_again = deadline.within(Duration::from_millis(50));
            self.wait(look_again, |heard| heard.pings[&token] || heard.changes != changes)?;
            if self.heard().pings[&token] {
                return Ok(());
            }
            if deadline.passed() {
                return not_responding();
            }
        }
    }

    fn exists(&self, window: Window) -> Result<bool> {
        Ok(unless_gone(self.server.x.get_geometry(window)?.reply())?.is_some())
    }

    /// A ping or, for an app that takes none, a wait until its process rests.
    pub fn catch_up(&self, window: Window, deadline: Deadline) -> Result<()> {
        if self.ping(window, deadline)? { Ok(()) } else { self.await_rest(window, deadline) }
    }

    pub fn await_rest(&self, window: Window, deadline: Deadline) -> Result<()> {
        let pid = self.server.pid(window)?.get()?;
        let (began, mut busy, mut last) = (Instant::now(), Instant::now(), None);
        loop {
            let now = activity(pid);
            let stopped = matches!(now, Some(('T' | 't', _)));
            if now != last || now.is_some_and(|(state, _)| matches!(state, 'R' | 'D')) {
                (busy, last) = (Instant::now(), now);
            }
            if stopped && deadline.passed() {
                return not_responding();
            }
            let rested = busy.elapsed() >= if now.is_some() { REST } else { BLIND_REST };
            if !stopped && (rested || began.elapsed() > REST_PATIENCE || deadline.passed()) {
                return Ok(());
            }
            std::thread::sleep(GLANCE);
            // The app may be asleep only because it waits for a busy server.
            self.server.focus()?;
        }
    }

    /// Waits until the window manager has handled all that it was asked so far, by having it move our hidden window.
    pub fn pass_manager(&self, deadline: Deadline) -> Result<()> {
        let _turn = self.manager_turn.lock();
        let x = self.heard().hidden_x % 1000 + 1;
        self.server.x.configure_window(self.server.hidden, &ConfigureWindowAux::new().x(i32::from(x)))?;
        self.server.x.flush()?;
        self.wait(deadline.within(MANAGER_PATIENCE), |heard| heard.hidden_x == x)?;
        Ok(())
    }
}

/// A process's state, and the clock ticks that it has used.
fn activity(pid: u32) -> Option<(char, u64)> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let mut fields = stat.rsplit_once(") ")?.1.split(' ');
    let state = fields.next()?.chars().next()?;
    Some((state, fields.skip(10).take(2).filter_map(|ticks| ticks.parse::<u64>().ok()).sum()))
}
