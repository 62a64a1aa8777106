//! Key names as people and other tools write them, parsed into chords.

use std::fmt;

use strum::EnumString;

use crate::{Code, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Named(Named),
    /// F1 to F24.
    Function(u8),
    /// The key that types this character; a letter is in lower case. The backend adds whatever Shift or AltGr the
    /// layout needs for it.
    Char(char),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString)]
#[strum(ascii_case_insensitive)]
pub enum Named {
    #[strum(serialize = "ctrl", serialize = "control", serialize = "ctl")]
    Control,
    Shift,
    #[strum(serialize = "alt", serialize = "option", serialize = "opt")]
    Alt,
    /// The Windows key, or Command on a Mac.
    #[strum(serialize = "super", serialize = "meta", serialize = "win", serialize = "windows")]
    Super,
    /// The shortcut modifier. The engine makes it Command on a Mac and Control elsewhere; backends never see it.
    #[strum(serialize = "cmd", serialize = "command", serialize = "mod", serialize = "cmdorctrl")]
    Command,
    #[strum(serialize = "return", serialize = "enter", serialize = "kpenter")]
    Return,
    Tab,
    #[strum(serialize = "escape", serialize = "esc")]
    Escape,
    Backspace,
    #[strum(serialize = "delete", serialize = "del", serialize = "forwarddelete")]
    Delete,
    #[strum(serialize = "insert", serialize = "ins")]
    Insert,
    Home,
    End,
    #[strum(serialize = "pageup", serialize = "pgup", serialize = "prior")]
    PageUp,
    #[strum(serialize = "pagedown", serialize = "pgdn", serialize = "next")]
    PageDown,
    #[strum(serialize = "up", serialize = "arrowup", serialize = "uparrow")]
    Up,
    #[strum(serialize = "down", serialize = "arrowdown", serialize = "downarrow")]
    Down,
    #[strum(serialize = "left", serialize = "arrowleft", serialize = "leftarrow")]
    Left,
    #[strum(serialize = "right", serialize = "arrowright", serialize = "rightarrow")]
    Right,
    #[strum(serialize = "menu", serialize = "contextmenu", serialize = "apps")]
    Menu,
    CapsLock,
    NumLock,
    ScrollLock,
    #[strum(serialize = "print", serialize = "printscreen")]
    Print,
    Pause,
}

/// X11's names for punctuation, which xdotool made common.
const PUNCTUATION: &str = "space  |spacebar  |plus +|add +|minus -|subtract -|equal =|equals =|comma ,|period .|\
    decimal .|slash /|divide /|backslash \\|semicolon ;|colon :|apostrophe '|quote '|quotedbl \"|grave `|backquote `|\
    asciitilde ~|bracketleft [|bracketright ]|braceleft {|braceright }|parenleft (|parenright )|less <|greater >|\
    question ?|exclam !|at @|numbersign #|dollar $|percent %|asciicircum ^|ampersand &|asterisk *|multiply *|\
    underscore _";

impl Key {
    pub fn is_modifier(self) -> bool {
        matches!(self, Key::Named(Named::Control | Named::Shift | Named::Alt | Named::Super | Named::Command))
    }

    fn parse(word: &str) -> Option<Key> {
        let single = |text: &str| text.parse::<char>().ok().filter(|character| !character.is_control());
        if let Some(character) = single(word) {
            return Some(Key::Char(single(&character.to_lowercase().to_string()).unwrap_or(character)));
        }
        let name = word.to_lowercase().replace(['_', ' ', '-'], "");
        let sided = ["left", "right", "l", "r"].iter().find_map(|side| {
            let key = Key::Named(name.strip_suffix(side).or(name.strip_prefix(side))?.parse().ok()?);
            key.is_modifier().then_some(key)
        });
        let bare = ["kp", "numpad", "digit", "key"].iter().find_map(|prefix| name.strip_prefix(prefix));
        let punctuation = || {
            let name = bare.unwrap_or(&name);
            PUNCTUATION.split('|').find_map(|entry| single(entry.strip_prefix(name)?.strip_prefix(' ')?))
        };
        let function = || name.strip_prefix('f')?.parse().ok().filter(|number| (1..=24).contains(number));
        (name.parse().ok().map(Key::Named).or(sided))
            .or_else(|| function().map(Key::Function))
            .or_else(|| bare.and_then(single).or_else(punctuation).or((name == "bar").then_some('|')).map(Key::Char))
    }
}

/// Keys that go down in order and come up in reverse. Modifiers come first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Chord(pub Vec<Key>);

impl Chord {
    /// One chord, such as `ctrl+shift+P`, `Control_L + a`, `ctrl-s` or `ctrl++`.
    pub fn parse(text: &str) -> Result<Chord> {
        let trimmed = if text == " " { "space" } else { text.trim() };
        let plus_key =
            trimmed.strip_suffix('+').map(str::trim_end).filter(|rest| rest.is_empty() || rest.ends_with('+'));
        let spelled = plus_key.map_or(trimmed.to_owned(), |rest| format!("{rest}plus"));
        let split = |separator| -> std::result::Result<Vec<Key>, &str> {
            spelled.split(separator).map(|word| Key::parse(word.trim()).ok_or(word)).collect()
        };
        let dashed = || split('-').ok().filter(|keys| keys[0].is_modifier());
        let mut keys = split('+').or_else(|word| dashed().ok_or(word)).map_err(|word| {
            let word = crate::text::head(word.trim(), 40);
            Code::InvalidArgument.because(format!(
                "{word:?} is not a key; write keys like ctrl+s, Return, Page_Down, F5 or shift+Tab, and enter text \
                 with `type`"
            ))
        })?;
        keys.sort_by_key(|key| !key.is_modifier());
        let mut seen = std::collections::HashSet::new();
        keys.retain(|key| seen.insert(*key));
        Ok(Chord(keys))
    }

    /// One chord, or several with spaces between them: `ctrl+a Delete`.
    pub fn parse_sequence(text: &str) -> Result<Vec<Chord>> {
        match Chord::parse(text) {
            Ok(chord) => Ok(vec![chord]),
            Err(error) if text.trim().is_empty() => Err(error),
            Err(_) => text.replace(" + ", "+").split_whitespace().map(Chord::parse).collect(),
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Key::Named(Named::Control) => f.write_str("ctrl"),
            Key::Named(named) if self.is_modifier() => f.write_str(&format!("{named:?}").to_lowercase()),
            Key::Named(named) => write!(f, "{named:?}"),
            Key::Function(number) => write!(f, "F{number}"),
            Key::Char(' ') => f.write_str("space"),
            Key::Char('+') => f.write_str("plus"),
            Key::Char(character) => write!(f, "{character}"),
        }
    }
}

impl fmt::Display for Chord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Key::to_string).collect::<Vec<_>>().join("+"))
    }
}
