//! The units in which toolkits count text.

use deskhand_core::{Role, Toolkit};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Byte,
    Utf16,
    Character,
}

impl Unit {
    pub fn of_offsets(toolkit: Toolkit, role: Role) -> Self {
        match toolkit {
            Toolkit::Qt | Toolkit::Java | Toolkit::Firefox => Self::Utf16,
            // Its fields are GTK's.
            Toolkit::LibreOffice if !role.holds_text() => Self::Utf16,
            _ => Self::Character,
        }
    }

    /// Of the length that `InsertText` takes.
    pub fn of_insertions(toolkit: Toolkit) -> Self {
        if toolkit == Toolkit::Qt { Self::Utf16 } else { Self::Byte }
    }

    fn width(self, character: char) -> usize {
        match self {
            Self::Byte => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
            Self::Character => 1,
        }
    }

    pub fn length(self, text: &str) -> usize {
        self.offset(text, usize::MAX)
    }

    /// The offset that lies after so many characters.
    pub fn offset(self, text: &str, characters: usize) -> usize {
        text.chars().take(characters).map(|character| self.width(character)).sum()
    }
}

/// Firefox follows each character beyond the basic plane with U+FEFF, so that characters count as UTF-16 units do.
pub fn unpadded(mut text: String, toolkit: Toolkit) -> String {
    if toolkit == Toolkit::Firefox {
        let mut previous = ' ';
        text.retain(|next| std::mem::replace(&mut previous, next).len_utf16() == 1 || next != '\u{feff}');
    }
    text
}

/// Cuts a text to so many characters.
pub fn cut(mut text: String, characters: usize) -> String {
    if text.len() > characters
        && let Some((end, _)) = text.char_indices().nth(characters)
    {
        text.truncate(end);
        text.shrink_to_fit();
    }
    text
}
