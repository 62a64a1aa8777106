//! `select`: text inside an element.

use std::ops::Range;

use deskhand_core::command::{Caret, Select};
use deskhand_core::outcome::{Outcome, Selection};
use deskhand_core::{Code, Node, Read, Result, Role, Semantic, States, limits};

use crate::act::hand::Hand;
use crate::act::settle::Expect;
use crate::act::{Request, Step, Ways};
use crate::call::{Absent, Call, millis, soon};
use crate::locate::Found;
use crate::routes::Gesture;
use crate::view::print::shown_value;
use crate::view::text::{brief, head, tail, unix_lines};

fn text_of(node: &Node) -> Option<&str> {
    let is_static = matches!(node.role, Role::Text | Role::Paragraph | Role::Heading | Role::Link);
    shown_value(node).or(is_static.then_some(&node.name)).or(node.role.holds_text().then_some(""))
}

/// `range` is in characters.
pub fn selection(node: &Node, range: Range<usize>) -> Selection {
    let all = text_of(node).unwrap_or_default();
    let text = head(tail(all, range.start), range.len());
    let units = |text: &str| text.encode_utf16().count();
    Selection {
        start: units(head(all, range.start)),
        length: units(text),
        text: text.to_owned(),
        focused: node.is(States::FOCUSED),
    }
}

pub fn run<'a>(call: &'a Call<'a>, select: &'a Select) -> Result<Outcome> {
    let step = Step::begin(call, Request::new(&select.aim, &select.delivery))?;
    let scope = step.receiver().map_or_else(|| step.required().map(|found| found.node.clone()), Ok)?;
    if scope.is(States::SECRET) {
        return Err(step.refuse(&scope, "is a password field, whose text cannot be read; `set` it whole"));
    }
    let scope = call.read(&step.window, &Read { root: Some(scope.id), max_text: limits::TEXT, ..Read::default() })?;
    // A document's text is in its paragraphs, and that of a paragraph with markup in its runs.
    let has_runs = |node: &Node| node.value.is_none() && node.children.iter().any(|child| child.role == Role::Text);
    let own = |node| text_of(node).filter(|_| !has_runs(node));
    let texts: Vec<_> = match own(&scope).filter(|text| !text.is_empty() || scope.children.is_empty()) {
        Some(text) => vec![(&scope, text)],
        None => scope.walk().filter_map(|node| Some((node, own(node)?))).collect(),
    };
    let (node, range) = place(&step, &texts, select)?;
    let range = match select.caret {
        Some(Caret::Start) => range.start..range.start,
        Some(Caret::End) => range.end..range.end,
        None => range,
    };
    let semantic = || step.act(node, Semantic::SelectText(range.clone()));
    let by_hand = |hand: &mut Hand| {
        step.focus(hand, &Found { node: node.clone(), ancestors: Vec::new() })?;
        hand.press("cmd+a Left")?;
        (0..range.end).try_for_each(|at| hand.press(if at < range.start { "Right" } else { "shift+Right" }))
    };
    let action = if range.is_empty() { "" } else { "select" };
    let ways = Ways { action, ..Ways::new(Gesture::Edit, Some(node)) }.semantic(true, &semantic);
    step.deliver(if node.role.holds_text() && range.end <= limits::KEYED_TEXT {
        ways.by_hand(&by_hand)
    } else {
        ways
    })?;
    // A browser has no caret to tell of until it has taken the request.
    let now = || call.backend.tree.selection(&step.window, &node.id, soon()).absent_if(&[Code::Unsupported]);
    let taken = || Ok(now()?.filter(|now| *now == range));
    call.poll(Some(step.window.pid), millis(1500), taken)?
        .ok_or_else(|| step.refuse(node, "did not take that selection; drag over the text instead"))?;
    if node.role.holds_text() {
        step.point_caret(node);
    }
    let (selection, element) = (selection(node, range.clone()), call.mention_node(&step.window, node));
    let did = match range.len() {
        0 => format!("put the caret after character {} of {element}", range.start),
        _ => format!("selected {} in {element}", brief(&selection.text)),
    };
    let after = step.settle(Expect::Nothing)?;
    Ok(Outcome {
        selection: Some(selection),
        ..step.report(&did, crate::act::settle::After { confirmed: true, ..after })?
    })
}

/// The one element and range of characters that the arguments mean.
fn place<'n>(step: &Step, texts: &[(&'n Node, &str)], select: &Select) -> Result<(&'n Node, Range<usize>)> {
    let Some(wanted) = select.text.as_deref().map(unix_lines) else {
        let &[(node, text)] = texts else {
            return Err(Code::InvalidArgument
                .because(format!("{} is not one text; give the `text` to select, or press ctrl+a", step.subject())));
        };
        let Some([start, length]) = select.range else { return Ok((node, 0..text.chars().count())) };
        let boundaries = || {
            [0].into_iter().chain(
                text.chars()
                    .scan(0, |units, character| Some(*units + character.len_utf16()).inspect(|end| *units = *end)),
            )
        };
        let character = |units| boundaries().position(|boundary| boundary == units);
        let range = character(start).zip(character(start + length)).map(|(start, end)| (node, start..end));
        return range.ok_or_else(|| {
            Code::InvalidArgument.because("`range` must lie within the text, and not split a character")
        });
    };
    let (prefix, suffix) = (
        unix_lines(select.prefix.as_deref().unwrap_or_default()),
        unix_lines(select.suffix.as_deref().unwrap_or_default()),
    );
    let mut found = Vec::new();
    for &(node, text) in texts {
        let fits = |at: &usize| {
            text[..*at].trim_end().ends_with(prefix.trim_end())
                && text[at + wanted.len()..].trim_start().starts_with(suffix.trim_start())
        };
        found.extend(text.match_indices(&wanted).map(|(at, _)| at).filter(fits).take(100).map(|at| (node, text, at)));
    }
    match found[..] {
        [] => Err(Code::NotFound.because(format!(
            "{} does not have {} there; observe it, and copy the text exactly",
            step.subject(),
            brief(&wanted)
        ))),
        [(node, text, at)] => {
            let start = text[..at].chars().count();
            Ok((node, start..start + wanted.chars().count()))
        }
        _ => {
            let around = |&(_, text, at): &(_, &str, usize)| {
                let from = text[..at].char_indices().rev().nth(19).map_or(0, |(from, _)| from);
                format!(
                    "\n{}",
                    brief(&format!("{}{}", &text[from..at + wanted.len()], head(&text[at + wanted.len()..], 20)))
                )
            };
            let places: String = found.iter().take(6).map(around).collect();
            Err(Code::Ambiguous
                .because(format!("{} is there more than once; add a `prefix` or `suffix`:{places}", brief(&wanted))))
        }
    }
}
