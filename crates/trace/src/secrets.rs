//! Keeps passwords and clipboard text out of a step's record.

use std::collections::VecDeque;

use deskhand_core::command::Command;
use deskhand_core::keys::{Chord, Key};
use deskhand_core::outcome::Outcome;
use deskhand_core::text::quote;
use deskhand_core::{Code, Result, Sent};
use serde_json::Value;

use crate::format::Step;

const MASK: &str = "(secret)";
/// Shorter text is in too many words: masking it would garble the record, and show what it is.
const SHORTEST: usize = 4;
/// Replies cut long values short, so a long secret is looked for in pieces.
const PIECE: usize = 24;
const REMEMBERED: usize = 512;

/// What one client has entered in secret. An app may show it later, as a "show password" button does.
#[derive(Default)]
pub struct Secrets(VecDeque<String>);

/// Whether keys write text, as opposed to shortcuts and keys like Return.
fn spell(keys: &str) -> bool {
    let writes = |key: &Key| matches!(key, Key::Char(_)) || key.to_string() == "shift";
    Chord::parse_sequence(keys).map_or(true, |chords| chords.iter().any(|chord| chord.0.iter().all(writes)))
}

/// The arguments to leave out, with their text. Nobody knows where the text of a failed call was meant to go.
fn hidden<'a>(command: &'a Command, result: &Result<Outcome>) -> Vec<(&'static str, &'a str)> {
    let doubtful = result.as_ref().map_or(true, |outcome| outcome.secret);
    let given = |name, text: &'a Option<String>| Some((name, text.as_deref()?));
    match command {
        Command::Type(it) if doubtful => vec![("text", &it.text)],
        Command::Set(it) if doubtful => vec![("value", &it.value)],
        Command::Key(it) if doubtful && spell(&it.keys) => vec![("keys", &it.keys)],
        Command::Hold(it) => given("keys", &it.keys).filter(|(_, keys)| spell(keys)).into_iter().collect(),
        Command::Select(it) if doubtful => {
            let parts = [given("text", &it.text), given("prefix", &it.prefix), given("suffix", &it.suffix)];
            parts.into_iter().flatten().collect()
        }
        Command::Clipboard(it) => given("text", &it.text).into_iter().collect(),
        Command::Run(it) => vec![("code", &it.code)],
        _ => Vec::new(),
    }
}

impl Secrets {
    fn add(&mut self, text: &str) {
        let lines =
            text.split(['\n', '\r', '\t']).map(str::trim).filter(|line| line.chars().nth(SHORTEST - 1).is_some());
        let pieces = lines.flat_map(|line| {
            let letters: Vec<_> = line.chars().take(PIECE * REMEMBERED).collect();
            let starts = (0..letters.len()).step_by(PIECE);
            starts.map(move |start| String::from_iter(&letters[start..letters.len().min(start + PIECE)]))
        });
        // One long text must not push out all that came before it.
        for piece in pieces.filter(|piece| piece.chars().count() >= SHORTEST).take(REMEMBERED / 16) {
            let quoted = quote(&piece);
            for form in [&quoted[1..quoted.len() - 1], &piece] {
                self.0.retain(|known| known != form);
                self.0.push_front(form.to_owned());
            }
        }
        self.0.truncate(REMEMBERED);
    }

    /// Also for steps that are not recorded, as a viewer may join later.
    pub fn learn(&mut self, command: &Command, result: &Result<Outcome>) {
        match (command, result) {
            (Command::Run(_), _) => {}
            // It may be sent again, to a plain field, and then belongs in the record.
            (_, Err(error)) if error.sent == Sent::No => {}
            (Command::Set(_), Err(_)) => {}
            (Command::Clipboard(_), Ok(Outcome { value: Some(Value::String(text)), .. })) => self.add(text),
            _ => hidden(command, result).iter().for_each(|(_, text)| self.add(text)),
        }
    }

    /// Tells whether there was anything to mask. Secrets may overlap, so all are found before any is replaced.
    fn mask(&self, text: &mut String) -> bool {
        let spans = self.0.iter().flat_map(|secret| text.match_indices(secret).map(|(at, it)| (at, at + it.len())));
        let mut spans: Vec<_> = spans.collect();
        if spans.is_empty() {
            return false;
        }
        spans.sort_unstable();
        let (mut masked, mut done) = (String::new(), 0);
        for (start, end) in spans {
            if start > done || done == 0 {
                masked += &text[done..start];
                masked += MASK;
            }
            done = done.max(end);
        }
        *text = masked + &text[done..];
        true
    }

    fn mask_step(&self, step: &mut Step) {
        self.mask(&mut step.text);
        step.window.iter_mut().for_each(|window| _ = self.mask(&mut window.title));
        step.targets.iter_mut().for_each(|target| _ = self.mask(&mut target.selector));
        for (name, value) in &mut step.args {
            let items = match value {
                Value::Array(items) => items,
                other => std::slice::from_mut(other),
            };
            let masked = |item: &mut Value| if let Value::String(text) = item { self.mask(text) } else { false };
            // Targets and windows are replayed from the step's own fields.
            if items.iter_mut().map(masked).filter(|was| *was).count() > 0
                && !["target", "window", "from", "to"].contains(&name.as_str())
                && !step.withheld.contains(name)
            {
                step.withheld.push(name.clone());
            }
        }
    }

    pub fn masked(&self, mut text: String) -> String {
        self.mask(&mut text);
        text
    }

    pub fn remove_from(&self, step: &mut Step, command: &Command, result: &Result<Outcome>) {
        let hidden = hidden(command, result);
        match (command, result) {
            (Command::Run(_), Ok(_)) => step.text = "the script ended; its code and output are not recorded".into(),
            (Command::Run(_), Err(_)) => step.text = "the script failed; its code and output are not recorded".into(),
            (Command::Clipboard(_), Ok(_)) => step.text = "the clipboard's text is not recorded".into(),
            // These quote the text, or a part of it.
            (Command::Key(_) | Command::Hold(_) | Command::Select(_), Err(error))
                if !hidden.is_empty() && matches!(error.code, Code::InvalidArgument | Code::Unsupported) =>
            {
                step.text = "the message is not recorded, as it may quote a secret".into()
            }
            _ => {}
        }
        let mut own = Self::default();
        for (name, text) in hidden {
            own.add(text);
            step.args.insert(name.into(), MASK.into());
            step.withheld.push(name.into());
        }
        if result.is_err() {
            own.mask(&mut step.text);
        }
        self.mask_step(step);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked_where_they_overlap_are_quoted_or_are_cut_short() {
        let mut secrets = Secrets::default();
        secrets.add("abcd\tcdef\r\nok\na\"b\\c");
        secrets.add(&"long".repeat(100_000));
        let masked = |text: &str| secrets.masked(text.into());
        assert_eq!(masked("abcdef, ok, abcd"), "(secret), ok, (secret)");
        assert_eq!(masked(&quote("a\"b\\c")), "\"(secret)\"");
        assert_eq!(masked(&format!("é {}…", "long".repeat(12))), "é (secret)…");
    }
}
