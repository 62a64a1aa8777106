//! Virtual key codes, and the keys of the user's layout.

use std::collections::HashMap;

use deskhand_core::keys::{Key, Named};
use deskhand_core::{Code, Result};

// `CGEventFlags`.
const CAPS_LOCK: u64 = 1 << 16;
pub const SHIFT: u64 = 1 << 17;
pub const CONTROL: u64 = 1 << 18;
pub const OPTION: u64 = 1 << 19;
pub const COMMAND: u64 = 1 << 20;
const KEYPAD: u64 = 1 << 21;
const FUNCTION: u64 = 1 << 23;

pub const ESCAPE: u16 = 53;
pub const MODIFIERS: [(u16, u64); 4] = [(56, SHIFT), (59, CONTROL), (58, OPTION), (55, COMMAND)];

const FUNCTION_KEYS: [u16; 20] =
    [122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111, 105, 107, 113, 106, 64, 79, 80, 90];

pub fn has_modifier(flags: u64) -> bool {
    flags & (CAPS_LOCK | SHIFT | CONTROL | OPTION | COMMAND) != 0
}

/// A key and the flags that must come with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Press {
    pub code: u16,
    pub flags: u64,
}

pub struct Layout {
    typing: HashMap<char, Press>,
    /// Layouts such as Russian and Dvorak-Qwerty have other letters while Command is down.
    shortcuts: HashMap<char, Press>,
}

impl Layout {
    /// `translate` gives what a key code types under some flags.
    pub fn new(translate: impl Fn(u16, u64) -> Option<char>) -> Self {
        let table = |held| {
            let mut table = HashMap::new();
            for flags in [0, SHIFT, OPTION, SHIFT | OPTION] {
                // The main block and the two extra keys of JIS. Apps tell the keypad's digits from these.
                for code in (0..=50).chain([93, 94]) {
                    table.extend(
                        translate(code, flags | held)
                            .filter(|key| !table.contains_key(key))
                            .zip(Some(Press { code, flags })),
                    );
                }
            }
            table
        };
        Self { typing: table(0), shortcuts: table(COMMAND) }
    }

    pub fn typing(&self, character: char) -> Option<Press> {
        self.typing.get(&character).copied()
    }

    /// `held` are the flags of the modifiers that are down.
    pub fn press(&self, key: Key, held: u64) -> Result<Press> {
        let press = match key {
            Key::Named(named) => named_key(named),
            Key::Function(number) => {
                FUNCTION_KEYS.get(usize::from(number).wrapping_sub(1)).map(|&code| Press { code, flags: FUNCTION })
            }
            Key::Char(character) => {
                let (typing, shortcut) = (self.typing(character), self.shortcuts.get(&character).copied());
                match held {
                    _ if held & COMMAND != 0 => shortcut.or(typing),
                    _ if held & CONTROL != 0 => typing.or(shortcut),
                    _ => typing,
                }
            }
        };
        press.ok_or_else(|| {
            Code::InvalidArgument
                .because(format!("this Mac's keyboard layout has no key {key}; enter text with `type`"))
        })
    }
}

fn named_key(named: Named) -> Option<Press> {
    use Named::*;
    let (code, flags) = match named {
        Shift => (56, 0),
        Control => (59, 0),
        Alt => (58, 0),
        Super | Command => (55, 0),
        Return => (36, 0),
        Tab => (48, 0),
        Escape => (ESCAPE, 0),
        Backspace => (51, 0),
        CapsLock => (57, 0),
        Menu => (110, 0),
        NumLock => (71, FUNCTION),
        Insert => (114, FUNCTION),
        Home => (115, FUNCTION),
        PageUp => (116, FUNCTION),
        Delete => (117, FUNCTION),
        End => (119, FUNCTION),
        PageDown => (121, FUNCTION),
        Left => (123, FUNCTION | KEYPAD),
        Right => (124, FUNCTION | KEYPAD),
        Down => (125, FUNCTION | KEYPAD),
        Up => (126, FUNCTION | KEYPAD),
        ScrollLock | Print | Pause => return None,
    };
    Some(Press { code, flags })
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// Key 0 is `a`, 8 is `c` and 24 is `=`.
    pub fn english() -> Layout {
        Layout::new(|code, flags| match (code, flags & !COMMAND) {
            (0, 0) => Some('a'),
            (0, SHIFT) => Some('A'),
            (8, 0) => Some('c'),
            (24, 0) => Some('='),
            (24, SHIFT) | (69, 0) => Some('+'),
            _ => None,
        })
    }

    #[test]
    fn a_symbol_brings_its_shift_and_shuns_the_keypad() {
        assert_eq!(english().press(Key::Char('+'), COMMAND), Ok(Press { code: 24, flags: SHIFT }));
    }

    #[test]
    fn shortcuts_work_under_a_russian_layout() {
        let russian = Layout::new(|code, flags| (code == 8).then_some(if flags & COMMAND == 0 { 'с' } else { 'c' }));
        for held in [COMMAND, CONTROL] {
            assert_eq!(russian.press(Key::Char('c'), held), Ok(Press { code: 8, flags: 0 }));
        }
        assert!(russian.press(Key::Char('c'), 0).is_err(), "the bare key would type another letter");
    }

    #[test]
    fn keys_that_no_mac_has_are_refused() {
        assert_eq!(english().press(Key::Function(5), 0).unwrap().code, 96);
        for key in [Key::Function(21), Key::Named(Named::Print), Key::Char('東')] {
            assert_eq!(english().press(key, 0).unwrap_err().code, Code::InvalidArgument);
        }
    }
}
