//! Real input through XTEST. Each stroke is checked and sent under one server grab, so that no other client can move
//! the focus or a window in between.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use deskhand_core::keys::{Key, Named};
use deskhand_core::{Channel, Code, Deadline, Point, Sent, Stroke, WindowAction};
use x11rb::protocol::xproto::{
    AutoRepeatMode, BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ConnectionExt as _, EventMask, GrabMode, GrabStatus,
    KEY_PRESS_EVENT, KEY_RELEASE_EVENT, MOTION_NOTIFY_EVENT, Window,
};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

use super::debts::Debts;
use super::keyboard::Keyboard;
use super::keymap::{self, Keymap, Locks, Press};
use super::undo::{Undo, is_near, set_repeat};
use super::{Shared, button_number, coordinates, wheel_buttons};
use crate::fault::{Fault, Result, refuse};
use crate::server::{Grab, Server};

const FOCUS_PATIENCE: Duration = Duration::from_secs(3);
/// How long a grab, or a window on top, is given to go away. Window managers hold a short grab at each click.
const OBSTACLE_PATIENCE: Duration = Duration::from_millis(1500);
const GLANCE: Duration = Duration::from_millis(2);

pub struct Takeover {
    shared: Arc<Shared>,
    server: Arc<Server>,
    window: Option<Window>,
    keyboard: Keyboard,
    /// Keys, buttons and locks.
    held: Debts,
    /// The person's focus, pointer and stacking order, if they are to be handed back.
    borrowed: Option<Debts>,
    /// The keycodes that are down for each key, with the modifiers that they set.
    keys: Vec<(Key, Vec<u8>, u16)>,
    escapes: Vec<u8>,
    /// The person's presses and motions before this began.
    presses: u64,
    motions: u64,
    /// Where we found or left the pointer.
    pointer: Point,
    /// Once we have moved it, it may lag behind or be confined, so its place alone does not tell of the person.
    steering: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Device {
    Keyboard,
    Pointer,
}

impl Takeover {
    pub fn open(shared: Arc<Shared>, window: Option<Window>, hand_back: bool, deadline: Deadline) -> Result<Self> {
        let server = shared.watch.server.clone();
        let (presses, motions, device) = {
            let person = &shared.watch.heard().person;
            (person.presses, person.motions, person.xtest_keyboard.unwrap_or(keymap::core_keyboard()))
        };
        let escapes = Keymap::read(&server, keymap::core_keyboard())?.codes(xkeysym::key::Escape).collect();
        let pointer = server.pointer()?;
        let borrowed =
            window.filter(|_| hand_back).map(|_| shared.borrowed.resume(window).unwrap_or_else(|| shared.debts()));
        shared.takeovers.fetch_add(1, Ordering::Relaxed);
        let (keyboard, held) = (Keyboard::new(&shared, device, window), shared.debts());
        let keys = Vec::new();
        let mut takeover = Self {
            shared,
            server,
            window,
            keyboard,
            held,
            borrowed,
            keys,
            escapes,
            presses,
            motions,
            pointer,
            steering: false,
        };
        if let Some(window) = window {
            takeover.bring_forward(window, deadline)?;
        }
        Ok(takeover)
    }

    fn bring_forward(&mut self, window: Window, deadline: Deadline) -> Result<()> {
        let (server, watch) = (&self.server, &self.shared.watch);
        // Input for a frozen app would arrive whenever that wakes up.
        watch.ping(window, deadline)?;
        let (active, order) = (server.active()?, server.clients()?);
        // Window managers close an app's menu when they are asked to activate its window.
        if server.has_focus(window)? && (order.last() == Some(&window) || !server.menus(window)?.is_empty()) {
            return Ok(());
        }
        if let Some(borrowed) = &mut self.borrowed
            && !borrowed.iter().any(|undo| matches!(undo, Undo::Front { .. }))
        {
            let state = server.property(window, server.atoms._NET_WM_STATE)?.numbers()?;
            let minimized = state.contains(&server.atoms._NET_WM_STATE_HIDDEN);
            borrowed.owe(Undo::Front { taken: window, minimized, active, order })?;
        }
        server.perform(window, WindowAction::Raise)?;
        watch.pass_manager(deadline)?;
        // A window that never gets the focus can still be clicked; each key is checked by itself.
        let patience = deadline.within(FOCUS_PATIENCE);
        while !server.has_focus(window)? && !patience.passed() {
            std::thread::sleep(GLANCE);
        }
        // Some window managers move the pointer along with the focus.
        self.pointer = server.pointer()?;
        watch.ping(window, deadline).map(drop)
    }

    fn stroke(&mut self, stroke: &Stroke, deadline: Deadline) -> Result<()> {
        let server = self.server.clone();
        self.shared.watch.heard().last_input = self.window;
        match *stroke {
            Stroke::Move(point) if self.window.is_none() || self.is_dragging() => self.move_to(point),
            // A hover is nothing but a move, and is lost while a grab or another window is in the way.
            Stroke::Move(point) => {
                self.move_to(point)?;
                let _grab = self.clear_way(&server, Device::Pointer, deadline)?;
                self.fake(MOTION_NOTIFY_EVENT, 0)
            }
            Stroke::Button { button, down: true, .. } => {
                let number = self.physical(button_number(button))?;
                let _grab = self.clear_way(&server, Device::Pointer, deadline)?;
                self.held.owe(Undo::Button(number))?;
                self.fake(BUTTON_PRESS_EVENT, number)
            }
            Stroke::Button { button, down: false, .. } => {
                let number = self.physical(button_number(button))?;
                self.held.owe(Undo::Button(number))?;
                self.held.pay(|undo| *undo == Undo::Button(number));
                Ok(())
            }
            Stroke::Wheel { dx, dy } => {
                let numbers = wheel_buttons(dx, dy).map(|number| self.physical(number)).collect::<Result<Vec<_>>>()?;
                let _grab = self.clear_way(&server, Device::Pointer, deadline)?;
                for &number in &numbers {
                    self.held.owe(Undo::Button(number))?;
                    self.fake(BUTTON_PRESS_EVENT, number)?;
                    self.fake(BUTTON_RELEASE_EVENT, number)?;
                }
                server.x.sync()?;
                self.held.forget(|undo| matches!(undo, Undo::Button(number) if numbers.contains(number)));
                Ok(())
            }
            Stroke::Key { key, down: true } => self.press_key(key, deadline),
            Stroke::Key { key, down: false } => self.release_key(key),
            Stroke::Text(ref text) if text.is_empty() => self.check_person(),
            Stroke::Text(ref text) => {
                let keysyms: Vec<_> = text.chars().map(keymap::character_keysym).collect();
                let mut typed = 0;
                while typed < keysyms.len() {
                    let sent = if typed == 0 { Sent::No } else { Sent::Yes };
                    typed += self.type_some(&keysyms[typed..], deadline).map_err(|fault| Fault(fault.0.sent(sent)))?;
                }
                Ok(())
            }
        }
    }

    fn move_to(&mut self, point: Point) -> Result<()> {
        self.check_person()?;
        if !self.server.screen()?.contains(point) {
            let advice = "that point is off the screen, where the pointer cannot go; `perform` place the window first";
            return refuse(Code::NotActionable, advice);
        }
        if let Some(borrowed) = &mut self.borrowed {
            let home =
                borrowed.iter().find_map(|undo| if let Undo::Pointer { home, .. } = undo { Some(*home) } else { None });
            let undo = Undo::Pointer { home: home.unwrap_or(self.pointer), left: point };
            borrowed.owe(undo.clone())?;
            borrowed.forget(|old| matches!(old, Undo::Pointer { .. }) && *old != undo);
        }
        (self.pointer, self.steering) = (point, true);
        self.fake(MOTION_NOTIFY_EVENT, 0)?;
        Ok(self.server.x.sync()?)
    }

    /// The button that the person's mapping, such as one for the left hand, turns into `logical`.
    fn physical(&self, logical: u8) -> Result<u8> {
        let map = self.server.x.get_pointer_mapping()?.reply()?.map;
        Ok(map.iter().position(|mapped| *mapped == logical).map_or(logical, |index| index as u8 + 1))
    }

    fn press_key(&mut self, key: Key, deadline: Deadline) -> Result<()> {
        let server = self.server.clone();
        let (keymap, presses) = self.keyboard.resolve(&[keymap::keysym(key)], deadline)?;
        let _grab = self.clear_way(&server, Device::Keyboard, deadline)?;
        let found = Locks::of(&keymap::state(&server)?);
        let codes = self.codes(&keymap, presses[0]);
        if !is_lock(key) {
            self.held.owe(Undo::Locks(found))?;
            keymap.locks_for(presses[0], found).set(&server)?;
        }
        // The server's repeats would follow the focus into another window.
        let code = presses[0].code;
        let repeats = server.x.get_keyboard_control()?.reply()?.auto_repeats;
        if self.window.is_some() && repeats[usize::from(code / 8)] & 1 << (code % 8) != 0 {
            self.held.owe(Undo::Repeat(code))?;
            set_repeat(&server, code, AutoRepeatMode::OFF)?;
        }
        for &code in &codes {
            self.held.owe(Undo::Key(code))?;
            self.fake(KEY_PRESS_EVENT, code)?;
        }
        // This also takes back a switch of layout that a chord such as alt+shift has set off.
        self.held.pay(|undo| matches!(undo, Undo::Locks(_)));
        let modifiers = codes.iter().fold(0, |all, code| all | keymap.modifiers_of(*code));
        self.keys.push((key, codes, modifiers));
        Ok(())
    }

    fn release_key(&mut self, key: Key) -> Result<()> {
        if let Some(index) = self.keys.iter().rposition(|held| held.0 == key) {
            let (_, codes, _) = self.keys.remove(index);
            self.held.pay(|undo| matches!(undo, Undo::Key(code) | Undo::Repeat(code) if codes.contains(code)));
        }
        Ok(())
    }

    /// Types as many of the first `keysyms` as there are keys for, and tells how many.
    fn type_some(&mut self, keysyms: &[u32], deadline: Deadline) -> Result<usize> {
        let server = self.server.clone();
        let (keymap, presses) = self.keyboard.resolve(keysyms, deadline)?;
        let _grab = self.clear_way(&server, Device::Keyboard, deadline)?;
        let found = Locks::of(&keymap::state(&server)?);
        let (mut locks, mut passing) = (found, self.shared.debts());
        for &press in &presses {
            if locks != keymap.locks_for(press, found) {
                locks = keymap.locks_for(press, found);
                passing.owe(Undo::Locks(found))?;
                locks.set(&server)?;
            }
            let codes = self.codes(&keymap, press);
            for &code in &codes {
                passing.owe(Undo::Key(code))?;
                self.fake(KEY_PRESS_EVENT, code)?;
            }
            codes.iter().rev().try_for_each(|code| self.fake(KEY_RELEASE_EVENT, *code))?;
        }
        server.x.sync()?;
        passing.forget(|undo| matches!(undo, Undo::Key(_)));
        Ok(presses.len())
    }

    /// The keys to press in turn: those for its level that are not down yet, then its own.
    fn codes(&self, keymap: &Keymap, press: Press) -> Vec<u8> {
        let missing = press.modifiers & !self.modifiers();
        let levels = keymap.level_keys.iter().filter(|(_, mask)| mask & missing != 0);
        levels.map(|(code, _)| *code).chain([press.code]).collect()
    }

    fn modifiers(&self) -> u16 {
        self.keys.iter().fold(0, |all, (_, _, modifiers)| all | modifiers)
    }

    fn fake(&self, kind: u8, detail: u8) -> Result<()> {
        self.shared.watch.heard().person.announce(kind, detail);
        let (x, y) = coordinates(self.pointer);
        self.server.x.xtest_fake_input(kind, detail, CURRENT_TIME, self.server.root, x, y, 0)?;
        Ok(())
    }

    fn check_person(&self) -> Result<()> {
        let (escaped, pressed, moved) = {
            let person = &self.shared.watch.heard().person;
            let escaped = self.escapes.iter().any(|code| person.pressed_since(*code, self.presses));
            (escaped, person.presses != self.presses, person.motions != self.motions)
        };
        if escaped {
            return refuse(Code::ControlStopped, "the person pressed Escape; ask them before going on");
        }
        if pressed || ((moved || !self.steering) && !is_near(self.server.pointer()?, self.pointer)) {
            return refuse(Code::UserIntervened, "the person used the keyboard or the mouse; observe before going on");
        }
        Ok(())
    }

    /// A server grab under which input from `device` is sure to reach the window, and to mean what it should.
    fn clear_way<'a>(&self, server: &'a Server, device: Device, deadline: Deadline) -> Result<Grab<'a>> {
        let patience = deadline.within(OBSTACLE_PATIENCE);
        loop {
            let grab = server.grab()?;
            self.check_person()?;
            match self.obstacle(device)? {
                None => return Ok(grab),
                Some((code, what)) if patience.passed() => return refuse(code, what),
                Some(_) => drop(grab),
            }
            std::thread::sleep(GLANCE);
        }
    }

    /// What is in the way, if that may pass by itself.
    fn obstacle(&self, device: Device) -> Result<Option<(Code, &'static str)>> {
        let server = &self.server;
        if u16::from(keymap::state(server)?.base_mods) & !self.modifiers() != 0 {
            return Ok(Some((Code::UserIntervened, "the person is holding a modifier key; try again")));
        }
        if device == Device::Pointer && server.pointer()? != self.pointer {
            self.fake(MOTION_NOTIFY_EVENT, 0)?;
        }
        let Some(window) = self.window else { return Ok(None) };
        let menus = server.menus(window)?;
        let is_menu = |id| menus.iter().any(|menu| menu.id == id);
        let dragging = self.is_dragging();
        if device == Device::Keyboard && !server.has_focus(window)? && !is_menu(server.focus()?) {
            return refuse(
                Code::UserIntervened,
                "the window does not have the focus any more; observe before going on",
            );
        }
        if device == Device::Pointer && !dragging {
            let under = server.x.query_pointer(server.root)?.reply()?.child;
            if !is_menu(under) && server.lineage(window)?.last() != Some(&under) {
                return Ok(Some((Code::NotActionable, "another window stays on top of that point; move one of them")));
            }
        }
        // A grab gets the input whatever the focus is. Behind an open menu or a drag it is the app's own.
        if menus.is_empty() && !dragging && is_grabbed(server, device)? {
            let advice =
                "a program has seized the keyboard or the mouse, as an open menu does; try again once that is closed";
            return Ok(Some((Code::UserIntervened, advice)));
        }
        Ok(None)
    }

    fn is_dragging(&self) -> bool {
        self.held.iter().any(|undo| matches!(undo, Undo::Button(_)))
    }

    fn release_all(&mut self) {
        self.keys.clear();
        self.held.pay(|_| true);
    }
}

fn is_lock(key: Key) -> bool {
    matches!(key, Key::Named(Named::CapsLock | Named::NumLock | Named::ScrollLock))
}

/// A grab for a hidden window always fails, so it disturbs nothing, but the reason tells whether another is held.
fn is_grabbed(server: &Server, device: Device) -> Result<bool> {
    let (x, hidden, mode) = (&server.x, server.hidden, GrabMode::ASYNC);
    let status = match device {
        Device::Keyboard => x.grab_keyboard(false, hidden, CURRENT_TIME, mode, mode)?.reply()?.status,
        Device::Pointer => {
            x.grab_pointer(false, hidden, EventMask::NO_EVENT, mode, mode, NONE, NONE, CURRENT_TIME)?.reply()?.status
        }
    };
    Ok(status == GrabStatus::ALREADY_GRABBED)
}

impl Channel for Takeover {
    fn send(&mut self, stroke: &Stroke, deadline: Deadline) -> deskhand_core::Result<()> {
        Ok(self.stroke(stroke, deadline)?)
    }

    fn finish(mut self: Box<Self>, deadline: Deadline) -> deskhand_core::Result<()> {
        self.release_all();
        let watch = self.shared.watch.clone();
        let mut finish = || {
            // A click passes through the window manager on its way to the app.
            watch.pass_manager(deadline)?;
            self.keyboard.restore(deadline)?;
            match self.window {
                Some(window) if self.borrowed.is_some() => watch.catch_up(window, deadline),
                Some(window) => watch.ping(window, deadline).map(drop),
                None => Ok(()),
            }
        };
        let taken = finish();
        let hands_back = self.borrowed.is_some();
        drop(self);
        if hands_back {
            watch.pass_manager(deadline)?;
        }
        taken.map_err(|fault| fault.0.sent(Sent::Maybe))
    }
}

impl Drop for Takeover {
    fn drop(&mut self) {
        self.release_all();
        self.shared.takeovers.fetch_sub(1, Ordering::Relaxed);
        if let (Some(window), Some(borrowed)) = (self.window, self.borrowed.take())
            && self.server.menus(window).is_ok_and(|menus| !menus.is_empty())
        {
            self.shared.borrowed.park(window, borrowed, Duration::ZERO);
        }
    }
}
