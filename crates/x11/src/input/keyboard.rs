//! Finds a key for any keysym, by binding a spare keycode where the keymap has none.
//!
//! An app looks a keycode up when it handles the event, not when that was sent. So a binding is changed or removed
//! only after the app has caught up.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use deskhand_core::{Code, Deadline};
use x11rb::protocol::xproto::Window;

use super::Shared;
use super::debts::Debts;
use super::keymap::{self, Binding, Keymap, Press, SHIFT};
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
            let full = keymap.spare().next().is_none();
            if presses.len() == keysyms.len() || (full && !presses.is_empty()) {
                return Ok((keymap, presses));
            }
            if deadline.passed() {
                return refuse(
                    Code::Unsupported,
                    "the keymap has no spare key for this character; use `paste` or `set`",
                );
            }
            let mut missing: Vec<_> =
                keysyms.iter().copied().filter(|keysym| keymap.find(*keysym, group).is_none()).collect();
            let mut seen = HashSet::new();
            missing.retain(|keysym| seen.insert(*keysym));
            let unbound: Vec<_> =
                missing.iter().copied().filter(|keysym| self.find(&keymap, *keysym, group).is_none()).collect();
            let reuse = unbound.len() > 2 * keymap.spare().count() && !self.bound().is_empty();
            if reuse {
                self.catch_up(deadline)?;
            }
            if !self.bind(if reuse { &missing } else { &unbound }, reuse)? {
                // Another process is using them all.
                std::thread::sleep(Duration::from_millis(10));
            }
            keymap = Keymap::read(&server, self.device)?;
        }
    }

    fn bound(&self) -> &[Binding] {
        match self.bindings.iter().last() {
            Some(Undo::Bindings(bindings)) => bindings,
            _ => &[],
        }
    }

    fn find(&self, keymap: &Keymap, keysym: u32, group: u8) -> Option<Press> {
        let ours = self.bound().iter().find(|binding| binding.keysyms.contains(&keysym) && keymap.has(**binding));
        let Some(ours) = ours else { return keymap.find(keysym, group) };
        Some(Press { code: ours.code, modifiers: if ours.keysyms[0] == keysym { 0 } else { SHIFT }, group })
    }

    /// Binds the first `keysyms` to spare keycodes, with `reuse` also to those bound before. False if there are none.
    fn bind(&mut self, keysyms: &[u32], reuse: bool) -> Result<bool> {
        let server = self.watch.server.clone();
        // No other process may choose the same keycodes meanwhile.
        let _grab = server.grab()?;
        let keymap = Keymap::read(&server, keymap::core_keyboard())?;
        let mut bound: Vec<_> = self.bound().iter().copied().filter(|binding| keymap.has(*binding)).collect();
        let free = bound.iter().map(|binding| binding.code).filter(|_| reuse).chain(keymap.spare());
        let binding = |(code, pair): (u8, &[u32])| Binding { code, keysyms: [pair[0], pair[pair.len() - 1]] };
        let new: Vec<_> = free.zip(keysyms.chunks(2)).map(binding).collect();
        if new.is_empty() {
            return Ok(false);
        }
        bound.retain(|old| new.iter().all(|new| new.code != old.code));
        let undo = Undo::Bindings([bound, new.clone()].concat());
        self.bindings.owe(undo.clone())?;
        keymap.change(&server, &new.iter().map(|new| (new.code, Some(new.keysyms))).collect::<Vec<_>>())?;
        self.bindings.forget(|old| *old != undo);
        Ok(true)
    }

    fn catch_up(&self, deadline: Deadline) -> Result<()> {
        let window = if self.window.is_some() { self.window } else { self.watch.server.active()? };
        self.watch.catch_up(window.unwrap_or(self.watch.server.root), deadline)
    }

    /// Leaves the keymap as it was found.
    pub fn restore(&mut self, deadline: Deadline) -> Result<()> {
        let caught_up = if self.bound().is_empty() { Ok(()) } else { self.catch_up(deadline) };
        self.bindings.pay(|_| true);
        caught_up
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        let _ = self.restore(Deadline::after(DROP_PATIENCE));
    }
}
