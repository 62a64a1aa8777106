//! Which key makes a keysym, read from an XKB keymap in the form that compositors send.

use std::collections::HashMap;
use std::fs::File;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;
use std::sync::{Arc, LazyLock};

use deskhand_core::Deadline;
use parking_lot::Mutex;
use wayland_client::WEnum;
use wayland_client::protocol::wl_keyboard::{self, WlKeyboard};
use wayland_client::protocol::wl_seat::{self, Capability, WlSeat};
use xkeysym::Keysym;

use crate::link::{Link, on};

/// A key by its evdev code, and the level of it: 1 needs Shift, 2 AltGr, and 3 both.
pub type Position = (u32, usize);

/// The letter keys of a US keyboard: the code of each row's first key, and its characters without and with Shift.
pub const US_ROWS: [(u32, &str, &str); 6] = [
    (2, "1234567890-=", "!@#$%^&*()_+"),
    (16, "qwertyuiop[]", "QWERTYUIOP{}"),
    (30, "asdfghjkl;'`", "ASDFGHJKL:\"~"),
    (43, "\\zxcvbnm,./", "|ZXCVBNM<>?"),
    (57, " ", " "),
    (86, "<", ">"),
];

/// Where a US keyboard has this character. Apps take shortcuts from there when the layout has no Latin letters.
pub fn us_position(character: char) -> Option<Position> {
    US_ROWS.iter().find_map(|(first, plain, shifted)| {
        let at = |level, row: &str| Some((first + row.find(character)? as u32, level));
        at(0, plain).or_else(|| at(1, shifted))
    })
}

#[derive(Debug, Default)]
pub struct Keymap {
    /// Each key's code and its keysyms, by group and level.
    pub keys: Vec<(u32, Vec<Vec<Keysym>>)>,
}

static NAMED: LazyLock<HashMap<&str, Keysym>> = LazyLock::new(|| {
    let named = |keysym: Keysym| Some((keysym.name()?.strip_prefix("XK_")?, keysym));
    [0..0x1400, 0x20a0..0x20b0, 0xfd00..0x1_0000, 0x100_0100..0x100_2900]
        .into_iter()
        .flatten()
        .map(Keysym::new)
        .filter_map(named)
        .collect()
});

fn keysym(name: &str) -> Keysym {
    let hex = |prefix| u32::from_str_radix(name.strip_prefix(prefix)?, 16).ok();
    let unicode = || hex("U").and_then(char::from_u32).map(Keysym::from_char);
    NAMED.get(name).copied().or_else(|| hex("0x").map(Keysym::new)).or_else(unicode).unwrap_or(Keysym::NoSymbol)
}

impl Keymap {
    pub fn parse(text: &str) -> Self {
        let (mut codes, mut keys) = (HashMap::new(), Vec::new());
        for statement in text.split(';') {
            let Some((before, rest)) = statement.split_once('<') else { continue };
            let Some((name, rest)) = rest.split_once('>') else { continue };
            if let Some(code) = rest.trim().strip_prefix('=').and_then(|code| code.trim().parse::<u32>().ok()) {
                codes.insert(name, code.saturating_sub(8));
            } else if let Some(code) = codes.get(name).filter(|_| before.trim_end().ends_with("key")) {
                // A list of keysyms follows `{` or `symbols[N]=`. Other brackets hold a group's number or actions.
                let lists = rest.match_indices('[').filter(|(at, _)| rest[..*at].trim_end().ends_with(['{', '=', ',']));
                let lists =
                    lists.filter_map(|(at, _)| rest[at + 1..].split(']').next().filter(|list| !list.contains('(')));
                let groups = lists.map(|list| list.split(',').map(|name| keysym(name.trim())).collect());
                keys.push((*code, groups.collect()));
            }
        }
        Self { keys }
    }

    pub fn read(file: OwnedFd, size: u32) -> Self {
        let mut text = vec![0; size as usize];
        File::from(file)
            .read_exact_at(&mut text, 0)
            .map_or_else(|_| Self::default(), |()| Self::parse(&String::from_utf8_lossy(&text)))
    }

    /// Follows the keymap of the person's keyboard, which compositors send also to a client without a window.
    pub fn follow(link: &Link, deadline: Deadline) -> Arc<Mutex<Arc<Self>>> {
        let (current, queue) = (Arc::<Mutex<Arc<Self>>>::default(), link.queue.clone());
        let (shared, seat, keyboard) = (current.clone(), link.seat(), Mutex::new(None::<WlKeyboard>));
        let changed = on::<WlSeat>(move |event| {
            let wl_seat::Event::Capabilities { capabilities: WEnum::Value(has) } = event else { return };
            let shared = shared.clone();
            let sent = on(move |event| {
                if let wl_keyboard::Event::Keymap { fd, size, .. } = event {
                    *shared.lock() = Arc::new(Self::read(fd, size));
                }
            });
            let new = seat.as_ref().filter(|_| has.contains(Capability::Keyboard));
            let old = std::mem::replace(&mut *keyboard.lock(), new.map(|seat| seat.get_keyboard(&queue, sent)));
            old.inspect(WlKeyboard::release);
        });
        link.bind(5, changed);
        // One round trip brings the seat's keyboard, and the next its keymap.
        let _ = link.roundtrip(deadline).and_then(|()| link.roundtrip(deadline));
        current
    }

    pub fn groups(&self) -> usize {
        self.keys.iter().map(|(_, groups)| groups.len()).max().unwrap_or(0)
    }

    /// The plainest way to make `wanted`. Characters come from the letter keys alone, whose levels mean the same in
    /// every layout.
    pub fn find(&self, wanted: Keysym, group: usize) -> Option<Position> {
        let printed = |keysym: Keysym| keysym.key_char().filter(|character| !character.is_control());
        let is_letter_key =
            |code: u32| US_ROWS.iter().any(|(first, row, _)| (*first..first + row.len() as u32).contains(&code));
        let fits = |code, level, keysym| match printed(wanted) {
            Some(character) => is_letter_key(code) && printed(keysym) == Some(character),
            None => level == 0 && keysym == wanted,
        };
        (0..4).find_map(|level| {
            self.keys.iter().find_map(|(code, groups)| {
                let keysym = *groups.get(group % groups.len().max(1))?.get(level)?;
                fits(*code, level, keysym).then_some((*code, level))
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_found_in_the_active_group() {
        let keymap = Keymap::parse(
            r#"xkb_keymap { xkb_keycodes "x" { minimum = 8; <ESC> = 9; <AD01> = 24; <AD03> = 26; <KPDV> = 106;
            alias <LatQ> = <AD01>; }; xkb_symbols "x" { name[Group1]="German";
            key <ESC> { [ Escape ] }; key <KPDV> { type= "CTRL+ALT", symbols[Group1]= [ slash ] };
            key <AD01> { type[Group1]= "FOUR_LEVEL", symbols[Group1]= [ q, Q, at, U1E9E ],
                symbols[Group2]= [ Cyrillic_shorti, Cyrillic_SHORTI ] };
            key <AD03> { symbols[1]= [ 0x65, 0x45, 0x10020ac ], actions[1]= [ SetMods(modifiers=Shift) ] }; }; };"#,
        );
        let find = |character, group| keymap.find(Keysym::from_char(character), group);
        assert_eq!(keymap.groups(), 2);
        assert_eq!([find('@', 0), find('ẞ', 0), find('€', 0)], [Some((16, 2)), Some((16, 3)), Some((18, 2))]);
        assert_eq!(
            [find('Й', 1), find('q', 1), find('e', 1), find('/', 0)],
            [Some((16, 1)), None, Some((18, 0)), None]
        );
        assert_eq!(keymap.find(Keysym::Escape, 1), Some((1, 0)));
    }
}
