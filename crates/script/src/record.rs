//! What a script printed and did, kept within bounds, and the reply that is made of it.

use std::collections::VecDeque;

use deskhand_core::command::{Command, Format};
use deskhand_core::outcome::{Outcome, Picture, Route};
use deskhand_core::{Error, Rect, Result, Sent, limits};
use serde::Deserialize;
use serde_json::Value;

/// Steps that a failure lists.
const LISTED_STEPS: usize = 40;
/// Bytes of one listed step.
const STEP: usize = 160;
/// Bytes of a failure's own message.
const MESSAGE: usize = 4_000;
/// Bytes of a reply that are kept free for notes.
const NOTES: usize = 1_000;

pub type Ending = std::result::Result<Returned, Failure>;

#[derive(Deserialize)]
pub struct Returned {
    value: Option<Value>,
    /// The value as a model reads it, unless it was shown already.
    text: Option<String>,
}

#[derive(Deserialize)]
pub struct Failure {
    #[serde(flatten)]
    pub error: Error,
    pub line: Option<usize>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, line: None }
    }
}

#[derive(Default)]
pub struct Record {
    /// The line of the latest step.
    pub line: Option<usize>,
    /// The sandbox was replaced.
    pub forgot: bool,
    printed: String,
    unprinted: usize,
    /// The latest steps, each with how often it came in a row.
    steps: VecDeque<(String, usize)>,
    step_count: usize,
    sent: Option<Sent>,
    /// An action has begun and not ended.
    acting: bool,
    /// The first takeover, and how many there were.
    takeovers: Option<(String, usize)>,
    secret: bool,
    /// The engine says it only once, so it must not end with the step that got it.
    notice: Option<String>,
    captured: Option<Picture>,
    shown: Option<Picture>,
    shown_count: usize,
}

impl Record {
    pub fn print(&mut self, text: &str) {
        let room = if self.unprinted > 0 { 0 } else { limits::TEXT.saturating_sub(self.printed.len()) };
        let kept = &text[..text.floor_char_boundary(room)];
        self.unprinted += text.len() - kept.len();
        if room > 0 {
            self.printed.extend([kept, "\n"]);
        }
    }

    pub fn show(&mut self, data: String, jpeg: bool, width: u32, height: u32) {
        let format = if jpeg { Format::Jpeg } else { Format::Png };
        let captured = self.captured.take_if(|picture| picture.data == data);
        self.shown =
            captured.or(Some(Picture { data, format, width, height, frame: "".into(), area: Rect::default() }));
        self.shown_count += 1;
    }

    pub fn begin(&mut self, command: &Command) {
        // Asking for control sends nothing.
        self.acting = command.acts() && !matches!(command, Command::Control(_));
    }

    /// Steps are told in the engine's words and never by their arguments, which may hold a password.
    pub fn end(&mut self, command: &Command, result: &Result<Outcome>) {
        let acted = std::mem::take(&mut self.acting);
        let outcome = match result {
            Ok(outcome) => outcome,
            Err(error) if error.sent == Sent::No => return,
            Err(Error { code, sent, .. }) => {
                self.sent = self.sent.max(Some(*sent));
                return self.list(format!("{}{} failed with {code} (sent: {sent})", at(self.line), command.name()));
            }
        };
        let told = outcome.text.lines().next().filter(|_| acted).unwrap_or(command.name());
        let step = format!("{}{}", at(self.line), cut(told, STEP));
        if outcome.route == Some(Route::Takeover) {
            self.takeovers.get_or_insert_with(|| (step.clone(), 0)).1 += 1;
        }
        self.list(step);
        self.sent = self.sent.max(acted.then_some(Sent::Yes));
        self.secret |= outcome.secret;
        self.notice = self.notice.take().or(outcome.notice.clone());
        self.captured = outcome.image.clone().or(self.captured.take());
    }

    fn list(&mut self, step: String) {
        match self.steps.back_mut() {
            Some((last, times)) if *last == step => *times += 1,
            _ => self.steps.push_back((step, 1)),
        }
        if self.steps.len() > LISTED_STEPS {
            self.steps.pop_front();
        }
        self.step_count += 1;
    }

    pub fn reply(&mut self, ending: Ending) -> Result<Outcome> {
        let Returned { value, text } = ending.map_err(|failure| self.explain(failure))?;
        // What was printed never crowds out the result.
        let result = text.map(|text| cut(&text, limits::REPLY - NOTES - self.printed.len().min(limits::REPLY / 4)));
        let printed = self.output((limits::REPLY - NOTES).saturating_sub(result.as_ref().map_or(0, String::len)));
        let mut parts: Vec<_> = printed.into_iter().chain(result).collect();
        if parts.is_empty() {
            parts.push(format!("the script ran {} and returned nothing", steps(self.step_count)));
        }
        if let Some((first, count)) = &self.takeovers {
            parts.push(format!("({} ran in takeover; the first, {first})", steps(*count)));
        }
        if self.shown_count > 1 {
            parts.push(format!("(a reply holds one image: this is the last of {})", self.shown_count));
        }
        parts.extend(self.notice.iter().map(|notice| format!("note: {notice}")));
        Ok(Outcome {
            notice: self.notice.take(),
            image: self.shown.take(),
            value,
            printed: std::mem::take(&mut self.printed),
            secret: self.secret,
            ..parts.join("\n").into()
        })
    }

    fn output(&self, room: usize) -> Option<String> {
        let printed = self.printed.strip_suffix('\n')?;
        Some(shorten(printed, room, self.unprinted))
    }

    fn explain(&self, Failure { error, line }: Failure) -> Error {
        let mut lines = vec![format!("{}{}", at(line), cut(&error.message, MESSAGE))];
        lines.extend(self.output(limits::REPLY / 2).map(|printed| format!("It had printed:\n{printed}")));
        lines.extend(self.notice.iter().map(|notice| format!("note: {notice}")));
        if self.forgot {
            lines.push("The variables of earlier scripts are gone; refs and frames still hold.".into());
        }
        let listed: usize = self.steps.iter().map(|(_, times)| times).sum();
        lines.push(match self.step_count {
            0 => "No step had run.".into(),
            count if count > listed => format!("{} had run, the last of them:", steps(count)),
            count => format!("{} had run:", steps(count)),
        });
        lines.extend(self.steps.iter().map(|(step, times)| match times {
            1 => format!("  {step}"),
            _ => format!("  {step} ({times} times)"),
        }));
        let sent = self.sent.max(self.acting.then_some(Sent::Maybe)).unwrap_or(Sent::No);
        Error { message: lines.join("\n"), ..error }.sent(sent)
    }
}

fn at(line: Option<usize>) -> String {
    line.map(|line| format!("line {line}: ")).unwrap_or_default()
}

fn steps(count: usize) -> String {
    format!("{count} step{}", if count == 1 { "" } else { "s" })
}

fn cut(text: &str, room: usize) -> String {
    shorten(text, room, 0)
}

fn shorten(text: &str, room: usize, already_cut: usize) -> String {
    let kept = &text[..text.floor_char_boundary(room)];
    match text.len() - kept.len() + already_cut {
        0 => kept.into(),
        rest => format!("{kept}… (+{rest} bytes left out)"),
    }
}
