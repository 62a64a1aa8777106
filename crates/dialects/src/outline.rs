//! What the tree dialects share in printing a list of elements.

use deskhand_core::outcome::Element;
use deskhand_core::{limits, text};

/// Characters of a name or a value on a line.
const PREVIEW: usize = 300;
/// Bytes of a reply that are kept for its other lines.
const HEADER: usize = 2_000;

/// Quoted, so that an app cannot forge a line, and cut short.
pub(crate) fn quoted(words: &str) -> String {
    let shown = text::head(words, PREVIEW);
    match words[shown.len()..].chars().count() {
        0 => text::quote(shown),
        rest => format!("{}… (+{rest} chars)", text::quote(shown)),
    }
}

/// An action's name, which the app chose, as one word or else quoted.
pub(crate) fn action(name: &str) -> String {
    let plain = name.len() <= 40 && name.chars().all(|letter| letter.is_alphanumeric() || "._-".contains(letter));
    if plain { name.to_owned() } else { text::quote(text::head(name, 40)) }
}

pub(crate) fn is(element: &Element, state: &str) -> bool {
    element.states.iter().any(|has| has == state)
}

/// The states that a line names.
pub(crate) fn states(element: &Element) -> impl Iterator<Item = &'static str> {
    let shown = ["disabled", "focused", "checked", "mixed", "selected", "expanded", "secret"];
    shown.into_iter().filter(|state| is(element, state))
}

/// What is said of a container that has only some of its rows.
pub(crate) fn rows(element: &Element) -> Option<String> {
    let [first, shown, total] = element.rows.filter(|[_, shown, total]| shown < total)?;
    Some(format!(" showing {}-{} of {total} items", (first + 1).min(first + shown), first + shown))
}

/// The lines, each with its depth, that fit in a reply. Late siblings go first, so that a large container never
/// crowds out what follows it, and no line outlives its parent.
pub(crate) fn fitting(lines: &[(usize, String)]) -> Vec<&str> {
    // For each level above the line: how many siblings came before, and the rank.
    let mut path: Vec<(usize, usize)> = Vec::new();
    let mut ranked = Vec::new();
    for (index, (depth, _)) in lines.iter().enumerate() {
        let position = path.get(*depth).map_or(0, |(position, _)| position + 1);
        path.truncate(*depth);
        let rank = path.last().map_or(0, |(_, rank)| *rank).max(position);
        path.resize(depth + 1, (position, rank));
        ranked.push((rank, index));
    }
    ranked.sort_unstable();
    let mut used = HEADER;
    let fits = |index: &usize| {
        used += lines[*index].1.len() + 1;
        used <= limits::REPLY
    };
    let mut kept: Vec<_> = ranked.into_iter().map(|(_, index)| index).take_while(fits).collect();
    kept.sort_unstable();
    kept.into_iter().map(|index| lines[index].1.as_str()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_list_does_not_crowd_out_what_follows_it() {
        let rows = (0..5000).map(|row| (2, format!("row number {row}")));
        let lines: Vec<_> =
            [(0, "window".into()), (1, "list".into())].into_iter().chain(rows).chain([(1, "OK".into())]).collect();
        let kept = fitting(&lines);
        assert_eq!((&kept[..3], kept.last()), (&["window", "list", "row number 0"][..], Some(&"OK")));
        assert!((limits::REPLY - 2 * HEADER..limits::REPLY).contains(&kept.join("\n").len()));
    }

    #[test]
    fn text_from_an_app_stays_on_its_line() {
        assert_eq!(quoted("a\"\n[9] button \u{1b}[2J"), r#""a\"\n[9] button \u001b[2J""#);
        assert_eq!(action("press]\n[1] x"), r#""press]\n[1] x""#);
    }
}
