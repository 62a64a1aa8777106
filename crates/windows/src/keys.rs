//! Virtual-key codes, and how key messages carry them.

use deskhand_core::keys::{Key, Named};

pub const SHIFT: u16 = 0x10;
pub const CONTROL: u16 = 0x11;
pub const ALT: u16 = 0x12;
pub const SUPER: u16 = 0x5B;

/// The virtual keys that make `key`, in the order they go down. `scan` is the layout's `VkKeyScan`.
pub fn virtual_keys(key: Key, scan: impl Fn(u16) -> i16) -> Option<Vec<u16>> {
    match key {
        Key::Named(named) => Some(vec![of_named(named)]),
        Key::Function(number) => Some(vec![0x6F + u16::from(number)]),
        Key::Char(character) => {
            let [code, shifts] = scan(u16::try_from(u32::from(character)).ok()?).to_le_bytes();
            let modifiers = [(2, CONTROL), (4, ALT), (1, SHIFT)].into_iter().filter(|(bit, _)| shifts & bit != 0);
            (shifts < 8).then(|| modifiers.map(|(_, modifier)| modifier).chain([code.into()]).collect())
        }
    }
}

/// The key that shortcuts know by this Latin letter or digit, also on a layout that cannot type it.
pub fn shortcut_key(character: char) -> Option<u16> {
    character.is_ascii_alphanumeric().then_some(character.to_ascii_uppercase() as u16)
}

fn of_named(named: Named) -> u16 {
    match named {
        Named::Control | Named::Command => CONTROL,
        Named::Shift => SHIFT,
        Named::Alt => ALT,
        Named::Super => SUPER,
        Named::Backspace => 0x08,
        Named::Tab => 0x09,
        Named::Return => 0x0D,
        Named::Pause => 0x13,
        Named::CapsLock => 0x14,
        Named::Escape => 0x1B,
        Named::PageUp => 0x21,
        Named::PageDown => 0x22,
        Named::End => 0x23,
        Named::Home => 0x24,
        Named::Left => 0x25,
        Named::Up => 0x26,
        Named::Right => 0x27,
        Named::Down => 0x28,
        Named::Print => 0x2C,
        Named::Insert => 0x2D,
        Named::Delete => 0x2E,
        Named::Menu => 0x5D,
        Named::NumLock => 0x90,
        Named::ScrollLock => 0x91,
    }
}

/// Without the extended flag, these are the number pad's keys.
pub fn is_extended(code: u16) -> bool {
    matches!(code, 0x21..=0x28 | 0x2C..=0x2E | 0x5B..=0x5D | 0x90)
}

/// The `lParam` of `WM_KEYDOWN` or `WM_KEYUP`.
pub fn message_bits(code: u16, scan_code: u16, down: bool) -> isize {
    let released = if down { 0 } else { 0xC000_0000 };
    (1 | u32::from(scan_code & 0xFF) << 16 | u32::from(is_extended(code)) << 24 | released) as isize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_brings_the_modifiers_of_its_layout() {
        let german = |unit| match unit as u8 {
            b'/' => 0x0137,
            b'@' => 0x0651,
            _ => -1,
        };
        assert_eq!(virtual_keys(Key::Char('/'), german), Some(vec![SHIFT, 0x37]));
        assert_eq!(virtual_keys(Key::Char('@'), german), Some(vec![CONTROL, ALT, 0x51]));
        assert_eq!(virtual_keys(Key::Char('я'), german), None);
        assert_eq!(virtual_keys(Key::Char('🙂'), |_| 0x41), None);
        assert_eq!([shortcut_key('s'), shortcut_key('/')], [Some(0x53), None]);
    }

    #[test]
    fn function_keys_span_their_codes() {
        assert_eq!([1, 24].map(|number| virtual_keys(Key::Function(number), |_| -1).unwrap()[0]), [0x70, 0x87]);
    }

    #[test]
    fn navigation_keys_are_extended_and_releases_are_marked() {
        assert_eq!(message_bits(of_named(Named::Left), 0x4B, true), 0x014B_0001);
        assert_eq!(message_bits(of_named(Named::Return), 0x1C, false), 0xC01C_0001);
    }
}
