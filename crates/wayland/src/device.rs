//! A keyboard and a pointer that the compositor lets us work, and the keys that make a character on them.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use deskhand_core::keys::{Key, Named};
use deskhand_core::{Button, Code, Deadline, Point, Result};
use serde::{Deserialize, Serialize};
use xkeysym::Keysym;

use crate::layout::{Keymap, Position, us_position};
use crate::shell::Surface;

/// Keys and buttons go by their evdev codes. The GNOME extension reads this as JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Event {
    /// Ties the events behind it to this window, the one of [`Device::pin`]. The compositor handles them in one go,
    /// so that a change of focus cannot come between.
    Pinned(u64),
    Move(Point),
    Button(u32, bool),
    /// One notch right and down, or left and up where negative.
    Notch(i32, i32),
    Key(u32, bool),
}

pub trait Device: Send + Sync {
    /// Makes it ready, asking for the person's consent where that is needed.
    fn open(&self, _deadline: Deadline) -> Result<()> {
        Ok(())
    }

    /// Prepares [`Event::Pinned`] for the window that has the focus. The flag rises if it ever loses it.
    fn pin(&self, _surface: &Surface, _deadline: Deadline) -> Option<Arc<AtomicBool>> {
        None
    }

    /// Starts or stops listening for the person's Escape. False where the compositor does not allow that.
    fn listen_for_escape(&self, _listen: bool, _deadline: Deadline) -> bool {
        false
    }

    /// Whether Escape was pressed while listening, since this was last asked.
    fn escaped(&self) -> bool {
        false
    }

    /// Whether apps get [`Event::Notch`] as a notch, and not only as a distance.
    fn has_notches(&self) -> bool {
        true
    }

    /// Returns once the compositor has the events.
    fn send(&self, events: &[Event], deadline: Deadline) -> Result<()>;

    /// The keyboard as it is now. One with a keymap of its own first adds the characters of `text`.
    fn keyboard(&self, text: &str, deadline: Deadline) -> Result<Keyboard>;

    fn can_type(&self, text: &str, deadline: Deadline) -> bool {
        let Ok(keyboard) = self.keyboard("", deadline) else { return true };
        text.chars().all(|character| character.is_control() || keyboard.character(character).is_ok())
    }
}

pub fn button_code(button: Button) -> u32 {
    match button {
        Button::Left => 0x110,
        Button::Right => 0x111,
        Button::Middle => 0x112,
        Button::Back => 0x113,
        Button::Forward => 0x114,
    }
}

pub struct Keyboard {
    pub keymap: Arc<Keymap>,
    /// The active layout.
    pub group: usize,
    /// False where the layout is a guess, or Caps Lock or an input method would change the text.
    pub exact: bool,
}

impl Keyboard {
    /// The keys to hold, in order, for a position.
    fn keys(&self, (code, level): Position) -> Option<Vec<u32>> {
        let modifiers = [(1, Keysym::Shift_L), (2, Keysym::ISO_Level3_Shift)].into_iter();
        let held = modifiers.filter(|(bit, _)| level & bit != 0);
        held.map(|(_, keysym)| Some(self.keymap.find(keysym, self.group)?.0)).chain([Some(code)]).collect()
    }

    pub fn character(&self, character: char) -> Result<Vec<u32>> {
        let position = self.keymap.find(Keysym::from_char(character), self.group).filter(|_| self.exact);
        position.and_then(|position| self.keys(position)).ok_or_else(|| {
            // It may be part of a password, so it is not named.
            Code::Unsupported.because(
                "no key of the person's keyboard makes one of these characters now, for its layout, Caps Lock or an \
                 input method; use `type` with `paste`",
            )
        })
    }

    pub fn key(&self, key: Key, in_shortcut: bool) -> Result<Vec<u32>> {
        let group = self.group;
        let anywhere = || (group..group + self.keymap.groups()).find_map(|group| self.keymap.find(keysym(key), group));
        let position = match key {
            Key::Char(_) if !in_shortcut => self.keymap.find(keysym(key), group),
            Key::Char(character) => anywhere().or_else(|| us_position(character)),
            // Stock keymaps give these keys other meanings.
            Key::Function(number @ 13..) => Some((170 + u32::from(number), 0)),
            _ => anywhere(),
        };
        let missing = || Code::Unsupported.because(format!("the person's keyboard layout has no key for {key}"));
        position.and_then(|position| self.keys(position)).ok_or_else(missing)
    }
}

/// Each named key's place on a PC keyboard, and its keysym.
pub const NAMED_KEYS: [(Named, u32, Keysym); 24] = [
    (Named::Escape, 1, Keysym::Escape),
    (Named::Backspace, 14, Keysym::BackSpace),
    (Named::Tab, 15, Keysym::Tab),
    (Named::Return, 28, Keysym::Return),
    (Named::Control, 29, Keysym::Control_L),
    (Named::Shift, 42, Keysym::Shift_L),
    (Named::Alt, 56, Keysym::Alt_L),
    (Named::CapsLock, 58, Keysym::Caps_Lock),
    (Named::NumLock, 69, Keysym::Num_Lock),
    (Named::ScrollLock, 70, Keysym::Scroll_Lock),
    (Named::Print, 99, Keysym::Print),
    (Named::Home, 102, Keysym::Home),
    (Named::Up, 103, Keysym::Up),
    (Named::PageUp, 104, Keysym::Prior),
    (Named::Left, 105, Keysym::Left),
    (Named::Right, 106, Keysym::Right),
    (Named::End, 107, Keysym::End),
    (Named::Down, 108, Keysym::Down),
    (Named::PageDown, 109, Keysym::Next),
    (Named::Insert, 110, Keysym::Insert),
    (Named::Delete, 111, Keysym::Delete),
    (Named::Pause, 119, Keysym::Pause),
    (Named::Super, 125, Keysym::Super_L),
    (Named::Menu, 127, Keysym::Menu),
];

pub fn keysym(key: Key) -> Keysym {
    match key {
        Key::Char(character) => Keysym::from_char(character),
        Key::Function(number) => Keysym::new(Keysym::F1.raw() + u32::from(number) - 1),
        Key::Named(named) => NAMED_KEYS.iter().find(|key| key.0 == named).map_or(Keysym::NoSymbol, |key| key.2),
    }
}
