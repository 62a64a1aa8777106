//! Text from apps, made safe to print.

use std::fmt::Write;

/// Characters that could start a line, drive a terminal, reorder a line or hide text in it.
pub fn is_unsafe(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}

fn escape(character: char, out: &mut String) {
    for unit in character.encode_utf16(&mut [0; 2]) {
        let _ = write!(out, "\\u{unit:04x}");
    }
}

/// `text` as a JSON string on one line.
pub fn quote(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    out.push('"');
    for character in text.chars() {
        match character {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\t' => out.push_str("\\t"),
            _ if is_unsafe(character) => escape(character, &mut out),
            _ => out.push(character),
        }
    }
    out.push('"');
    out
}

/// A message of ours that may carry a backend's unquoted words.
pub fn defuse(message: &str) -> String {
    let mut out = String::with_capacity(message.len());
    for character in message.chars() {
        if character != '\n' && is_unsafe(character) { escape(character, &mut out) } else { out.push(character) }
    }
    out
}

/// The first `count` characters.
pub fn head(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end])
}
