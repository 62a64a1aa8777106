//! Gives the person their focus and their pointer back after a takeover.

use std::time::Duration;

use deskhand_core::{Code, Deadline, Result, Window, WindowId};

use super::RealInput;
use super::takeover::Takeover;
use crate::device::Event;
use crate::shell::Scene;
use crate::wlroots::pointer;

/// For a menu to open, before the focus goes back.
const LINGER: Duration = Duration::from_millis(100);
/// In units of [`LINGER`].
const LONGEST_LINGER: u32 = 6;

/// The last takeover, until the person does something.
pub struct Last {
    pid: u32,
    /// What was not handed back because a menu was open. The next input to that app makes up for it.
    owed: Option<Scene>,
}

impl RealInput {
    /// What is to be handed back after input to this window.
    pub(super) fn borrow(&self, window: &Window, hand_back: bool, deadline: Deadline) -> Result<Option<Scene>> {
        let mut scene = self.shell.scene(deadline)?;
        let mut last = self.last.lock();
        last.take_if(|_| self.activity.user_idle().is_some_and(|idle| idle <= self.activity.since_ours()));
        // On sway an open menu gets the keys whichever window has the focus, and it may have opened after a hand-back.
        let in_front = scene.focused().map(|focused| focused.pid);
        let suspect = last.as_ref().map(|last| last.pid).filter(|_| scene.pointer.is_none()).or(in_front);
        if suspect != Some(window.pid) && self.shell.has_menu(&scene, deadline) {
            return Err(Code::UserIntervened.because("another app has a menu open; try again once it has closed"));
        }
        let earlier = last.replace(Last { pid: window.pid, owed: None });
        if let Some(owed) =
            earlier.filter(|last| last.pid == window.pid && in_front == Some(last.pid)).and_then(|last| last.owed)
        {
            return Ok(Some(owed));
        }
        if hand_back && scene.pointer.is_none() {
            scene.pointer = pointer::position(&self.link.path, deadline);
        }
        Ok(hand_back.then_some(scene))
    }
}

impl Takeover {
    /// The scene once a menu has had the time to open or to close, and whether the app has one open.
    fn settled(&self, pid: u32, deadline: Deadline) -> Result<(Scene, bool)> {
        let mut rounds = 1..LONGEST_LINGER;
        loop {
            std::thread::sleep(LINGER);
            let scene = self.input.shell.scene(deadline)?;
            let has_menu =
                scene.focused().is_some_and(|now| now.pid == pid) && self.input.shell.has_menu(&scene, deadline);
            if has_menu == self.asked_for_menu || rounds.next().is_none() {
                return Ok((scene, has_menu));
            }
        }
    }

    pub(super) fn hand_back(&mut self, deadline: Deadline) -> Result<()> {
        let (Some(before), Some(&Window { id, pid, .. })) = (self.before.take(), self.window.as_ref()) else {
            return Ok(());
        };
        // XWayland takes keys and the focus by different roads, and a paste needs the focus until it has begun.
        let _ = self.catch_up(deadline.within(Duration::from_secs(1)));
        // Before the pointer goes back, which the focus may follow.
        let (scene, has_menu) = self.settled(pid, deadline)?;
        if has_menu {
            *self.input.last.lock() = Some(Last { pid, owed: Some(before) });
            return Ok(());
        }
        if let (Some(theirs), Some(_)) = (before.pointer, self.pointer) {
            self.emit(&[Event::Move(theirs)], deadline)?;
        }
        // A window that the person has turned to meanwhile keeps the focus.
        let still_ours = scene.focused().is_none_or(|now| now.id == id.0 || now.pid == pid) || scene.find(id).is_err();
        match before
            .focused()
            .filter(|theirs| still_ours && (theirs.id != id.0 || scene.focused().is_some_and(|now| now.id == id.0)))
            .map(|theirs| WindowId(theirs.id))
        {
            Some(theirs) if scene.find(theirs).is_ok() => self.input.focus(theirs, deadline).map(drop).or(Ok(())),
            _ => Ok(()),
        }
    }
}
