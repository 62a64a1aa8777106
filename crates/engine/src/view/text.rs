//! Text from apps: made safe to print, and comparable with what people type.

pub use deskhand_core::text::{defuse, head, is_unsafe, quote};

/// All but the first `count` characters.
pub fn tail(text: &str, count: usize) -> &str {
    &text[head(text, count).len()..]
}

/// The longest start of `text` whose quoted form fits in `bytes`.
pub fn fitting(text: &str, bytes: usize) -> &str {
    let mut used = 0;
    let over = text.char_indices().find(|&(_, character)| {
        used += match character {
            '"' | '\\' | '\n' | '\t' => 2,
            _ if is_unsafe(character) => 6 * character.len_utf16(),
            _ => character.len_utf8(),
        };
        used > bytes
    });
    over.map_or(text, |(end, _)| &text[..end])
}

/// Quoted and cut short, for titles and for echoing an argument.
pub fn brief(text: &str) -> String {
    let start = head(text, 120);
    if start.len() < text.len() { quote(&format!("{start}…")) } else { quote(text) }
}

/// A name that is bare when it is plainly one word.
pub fn word(text: &str) -> String {
    let plain = |character: char| character.is_alphanumeric() || "._-+".contains(character);
    if !text.is_empty() && text.len() <= 60 && text.chars().all(plain) { text.to_owned() } else { brief(text) }
}

/// Equal for names that differ in letter case, spacing, or a closing ellipsis or colon.
pub fn fold(text: &str) -> String {
    let lower = text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase().replace('’', "'");
    let bare = lower.trim_end_matches(['…', ':', ' ']).trim_end_matches("...").trim_end();
    if bare.is_empty() { lower } else { bare.to_owned() }
}

/// Line ends as one `\n` each.
pub fn unix_lines(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The `count` candidates whose names are most like `wanted`, best first.
pub fn nearest<T>(wanted: &str, candidates: impl Iterator<Item = (String, T)>, count: usize) -> Vec<T> {
    let wanted = fold(head(wanted, 80));
    let mut scored: Vec<_> = candidates
        .map(|(name, candidate)| {
            let name = fold(head(&name, 80));
            let part = !name.is_empty() && (name.contains(&wanted) || wanted.contains(&name));
            (strsim::jaro_winkler(&wanted, &name) + if part { 0.3 } else { 0.0 }, candidate)
        })
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let floor = scored.first().map_or(0.0, |best| best.0 - 0.25);
    scored.into_iter().take_while(|(score, _)| *score >= floor).take(count).map(|(_, candidate)| candidate).collect()
}

/// The candidates with a name that is `wanted`; failing that, in any letter case; failing that, has it as a part.
pub fn best_named<'a, T>(wanted: &str, candidates: &'a [T], names: impl Fn(&T) -> Vec<&str>) -> Vec<&'a T> {
    let folded = fold(wanted);
    let tiers: [&dyn Fn(&str) -> bool; 3] =
        [&|name| name == wanted, &|name| fold(name) == folded, &|name| fold(name).contains(&folded)];
    let matching = |fits: &dyn Fn(&str) -> bool| -> Vec<&T> {
        candidates.iter().filter(|candidate| names(candidate).into_iter().any(fits)).collect()
    };
    tiers.into_iter().map(matching).find(|found| !found.is_empty()).unwrap_or_default()
}
