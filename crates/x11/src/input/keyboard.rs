//! Finds a key for any keysym, by binding a spare keycode where the keymap has none.
//!
//! An app looks a keycode up when it handles the event, not when that was sent. So a binding is changed or removed
//! only after the app has caught up.

use std::sync::Arc;
use std::time::Duration;

use deskhand_core::{Code, Deadline};
use x11rb::protocol::xproto::{ConnectionExt as _, Window};

use super::Shared;
use super::debts::Debts;
use super::keymap::{self, Keymap, Press};
use super::undo::Undo;
use crate::fault::{Result, refuse};
use crate::watch::Watch;

/// How long a channel that is dropped waits for its app before it takes the bindings back.
const DROP_PATIENCE: Duration = Duration::from_secs(1);

pub struct Keyboard {
    watch: Arc<Watch>,
    device: u16,
    /// The window that the keys go to; without one, the active window.
    window: Option<Window>,
    bindings: Debts,
}

impl Keyboard {
    pub fn new(shared: &Shared, device: u16, window: Option<Window>) -> Self {
        Self { watch: shared.watch.clone(), device, window, bindings: shared.debts() }
    }

    /// The presses for as many of the first `keysyms` as there are keys for, at least one. They hold until the next call.
    pub fn resolve(&mut self, keysyms: &[u32], deadline: Deadline) -> Result<(Keymap, Vec<Press>)> {
        let server = self.watch.server.clone();
        // Read each time, since the person may load another keymap or switch the layout at any moment.
        let group = keymap::state(&server)?.group.into();
        let mut keymap = Keymap::read(&server, self.device)?;
        loop {
            let presses: Vec<_> = keysyms.iter().map_while(|keysym| self.find(&keymap, *keysym, group)).collect();
            if presses.len() == keysyms.len() || (!presses.is_empty() && keymap.spare().next().is_none()) {
                return Ok((keymap, presses));
            }
            let mut reusable = Vec::new();
            if keymap.spare().next().is_none() {
                self.catch_up(deadline)?;
                reusable.extend(self.bound().map(|(code, _)| code));
            }
            if !self.bind(keysyms, group, &reusable)? {
                // Another process may be using them all.
                std::thread::sleep(Duration::from_millis(10));
            }
            if deadline.passed() {
                return refuse(
                    Code::Unsupported,
                    "the keymap has no spare key for this character; use `paste` or `set`",
                );
            }
            keymap = Keymap::read(&server, self.device)?;
        }
    }

    fn bound(&self) -> impl Iterator<Item = (u8, u32)> {
        self.bindings.iter().filter_map(|undo| match *undo {
            Undo::Binding { code, keysym } => Some((code, keysym)),
            _ => None,
        })
    }

    fn find(&self, keymap: &Keymap, keysym: u32, group: u8) -> Option<Press> {
        let ours = self.bound().find(|&(code, bound)| bound == keysym && keymap.codes(keysym).any(|held| held == code));
        ours.map(|(code, _)| Press { code, modifiers: 0, group }).or_else(|| keymap.find(keysym, group))
    }

    /// Binds the first of the missing `keysyms` to spare and `reusable` keycodes. False if there are none.
    fn bind(&mut self, keysyms: &[u32], group: u8, reusable: &[u8]) -> Result<bool> {
        let server = self.watch.server.clone();
        // No other process may choose the same keycodes meanwhile.
        let _grab = server.grab()?;
        let keymap = Keymap::read(&server, self.device)?;
        let intact = |code: &u8| {
            self.bound().any(|(bound, keysym)| bound == *code && keymap.codes(keysym).any(|held| held == bound))
        };
        let mut free: Vec<u8> = keymap.spare().chain(reusable.iter().copied().filter(intact)).collect();
        let mut chosen: Vec<(u8, u32)> = Vec::new();
        for &keysym in keysyms {
            if let Some(press) =
                self.find(&keymap, keysym, group).filter(|press| !chosen.iter().any(|new| new.0 == press.code))
            {
                free.retain(|code| *code != press.code);
            } else if !chosen.iter().any(|new| new.1 == keysym) {
                let Some(code) = free.pop() else { break };
                chosen.push((code, keysym));
            }
        }
        for &(code, keysym) in &chosen {
            self.bindings.owe(Undo::Binding { code, keysym })?;
            // On both levels, or the server would make a pair of small and capital letter out of it.
            server.x.change_keyboard_mapping(1, code, 2, &[keysym, keysym])?;
        }
        server.focus()?;
        let replaced = |code, keysym| chosen.iter().any(|new| new.0 == code && new.1 != keysym);
        self.bindings.forget(|undo| matches!(*undo, Undo::Binding { code, keysym } if replaced(code, keysym)));
        Ok(!chosen.is_empty())
    }

    fn catch_up(&self, deadline: Deadline) -> Result<()> {
        let window = if self.window.is_some() { self.window } else { self.watch.server.active()? };
        self.watch.catch_up(window.unwrap_or(self.watch.server.root), deadline)
    }

    /// Leaves the keymap as it was found.
    pub fn restore(&mut self, deadline: Deadline) -> Result<()> {
        let caught_up = if self.bound().next().is_some() { self.catch_up(deadline) } else { Ok(()) };
        self.bindings.pay(|_| true);
        caught_up
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        let _ = self.restore(Deadline::after(DROP_PATIENCE));
    }
}
