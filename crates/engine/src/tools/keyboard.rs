//! `type` and `key`.

use std::time::Duration;

use deskhand_core::command::{Key, Paste, Type};
use deskhand_core::keys::Chord;
use deskhand_core::outcome::Outcome;
use deskhand_core::{Code, Node, Platform, Result, Role, Semantic, States, Toolkit, limits};

use super::paste::paste;
use crate::act::hand::Hand;
use crate::act::settle::Expect;
use crate::act::{Request, Step, Ways};
use crate::call::{Call, seconds, soon};
use crate::locate::by_id;
use crate::routes::Gesture;
use crate::view::diff::Weight;
use crate::view::text::unix_lines;

/// Text with one kind of line end, and without characters that no key types.
pub fn typable(text: &str) -> Result<String> {
    let text = unix_lines(text);
    match text.chars().find(|character| character.is_control() && !matches!(character, '\n' | '\t')) {
        Some(control) => {
            let code = u32::from(control);
            Err(Code::InvalidArgument
                .because(format!("the text has the control character U+{code:04X}; press keys with `key`")))
        }
        None => Ok(text),
    }
}

fn keys_can_make(step: &Step, text: &str) -> bool {
    // On Wayland, Chromium drops the key of a character beyond 16 bits, and not every app on it is recognised.
    let may_drop = step.call.backend.desktop.platform == Platform::Wayland && step.facts.toolkit != Toolkit::Terminal;
    !(may_drop && text.chars().any(|character| character.len_utf16() > 1))
        && step.call.backend.input.can_type(text, soon())
}

/// Enters text on a channel: as keys or, where they cannot carry it, through the clipboard.
pub fn enter(step: &Step, hand: &mut Hand, text: &str) -> Result<()> {
    if text.chars().count() <= limits::KEYED_TEXT && keys_can_make(step, text) {
        hand.text(text)
    } else {
        paste(step, hand, text, Paste::Text)
    }
}

pub fn type_text<'a>(call: &'a Call<'a>, arguments: &'a Type) -> Result<Outcome> {
    let text = typable(&arguments.text)?;
    if text.is_empty() {
        return Err(Code::InvalidArgument.because("`text` is empty; to clear a field, `set` it to \"\""));
    }
    let step = Step::begin(call, Request::new(&arguments.aim, &arguments.delivery))?;
    let receiver = step.receiver();
    if let Some(found) = &step.target {
        match &found.node {
            node if node.is(States::READONLY) && node.role.holds_text() => {
                return Err(step.refuse(node, "is read-only"));
            }
            node if node.role.is_pressed() => {
                return Err(step.refuse(node, "takes no text; `click` it, or aim at a field"));
            }
            _ => {}
        }
    }
    let on_linux = matches!(call.backend.desktop.platform, Platform::X11 | Platform::Wayland);
    if on_linux && step.facts.toolkit == Toolkit::Terminal {
        let next = match arguments.paste {
            Some(_) => Some("leave `paste` out"),
            None if text.chars().count() > limits::KEYED_TEXT => Some("type the text in parts"),
            None if !keys_can_make(&step, &text) => Some("type only what the person's keyboard can make now"),
            None => None,
        };
        if let Some(next) = next {
            return Err(
                Code::Unsupported.because(format!("this terminal has no key that pastes the clipboard; {next}"))
            );
        }
    }
    let in_textarea = receiver.as_ref().is_some_and(|node| node.role == Role::Textarea);
    let presses_keys = arguments.paste.is_none() && !in_textarea && text.contains(['\n', '\t']);
    if presses_keys && text.chars().count() > limits::KEYED_TEXT {
        let most = limits::KEYED_TEXT;
        return Err(
            Code::InvalidArgument.because(format!("at most {most} characters go as keys; use `paste`, or a textarea"))
        );
    }
    let field = receiver.as_ref().filter(|node| node.role.holds_text() && node.is(States::EDITABLE));
    let semantic = || {
        field.map_or(Ok(()), |node| step.act(node, Semantic::InsertText(text.clone())).map(|()| step.point_caret(node)))
    };
    let by_hand = |hand: &mut Hand| {
        step.focus_keyed(hand)?;
        match arguments.paste {
            Some(format) => paste(&step, hand, &text, format),
            // Pasted line ends and tabs would not act as the keys do.
            None if presses_keys && !keys_can_make(&step, &text) => {
                text.split_inclusive(['\n', '\t']).try_for_each(|piece| {
                    let (words, key) = piece.split_at(piece.trim_end_matches(['\n', '\t']).len());
                    if !words.is_empty() {
                        enter(&step, hand, words)?;
                    }
                    hand.text(key)
                })
            }
            None => enter(&step, hand, &text),
        }
    };
    let (gesture, verb) = if arguments.paste.is_some() { (Gesture::Chord, "pasted") } else { (Gesture::Text, "typed") };
    let secret = step.may_be_secret(presses_keys);
    let did = match text.chars().count() {
        _ if receiver.as_ref().is_some_and(|node| node.is(States::SECRET)) => {
            format!("{verb} a secret into {}", step.subject())
        }
        count => format!("{verb} {count} character{} into {}", if count == 1 { "" } else { "s" }, step.subject()),
    };
    let inserts = field.is_some() && !presses_keys && arguments.paste.is_none();
    step.deliver(Ways::new(gesture, receiver.as_ref()).semantic(inserts, &semantic).by_hand(&by_hand))?;

    let readable = !presses_keys && !secret && matches!(arguments.paste, None | Some(Paste::Text));
    let arrived = |tree: &Node| shows(&step, tree, &text);
    let after = step.settle(if readable && field.is_some() { Expect::Tree(&arrived) } else { Expect::Anything })?;
    let seen = after.tree.as_ref().filter(|_| readable && !after.confirmed).map(|tree| arrived(tree)).transpose()?;
    let doubt = match seen {
        _ if after.confirmed || seen == Some(true) => "",
        Some(false) => " (unconfirmed: the window does not show that text)",
        _ if after.weight >= Weight::Content || arguments.delivery.quiet == Some(true) => "",
        _ => " (unconfirmed: it cannot be read back)",
    };
    Ok(Outcome { secret, ..step.report(&(did + doubt), after)? })
}

/// Whether an element has changed and now has the text. Editors indent and wrap, so spacing is left aside.
fn shows(step: &Step, tree: &Node, text: &str) -> Result<bool> {
    let bare = |text: &str| text.split_whitespace().collect::<String>();
    let before: std::collections::HashMap<_, _> =
        step.before.iter().flat_map(|tree| tree.walk()).map(|node| (&node.id, node)).collect();
    let changed = |node: &&Node| {
        before
            .get(&node.id)
            .is_none_or(|was| (&was.name, &was.value, was.value_rest) != (&node.name, &node.value, node.value_rest))
    };
    let mut shown = String::new();
    let receiver = step.receiver().and_then(|node| by_id(tree, &node.id)).filter(|node| node.value_rest > 0);
    for node in receiver.into_iter().chain(tree.walk().filter(changed)) {
        let whole = (node.value_rest > 0).then(|| step.call.whole(&step.window, &node.id)).transpose()?;
        shown += &bare(whole.as_ref().unwrap_or(node).value.as_ref().unwrap_or(&node.name));
        shown += if text.trim().is_empty() { " " } else { "" };
    }
    Ok(!shown.is_empty() && shown.contains(&bare(text)))
}

pub fn key<'a>(call: &'a Call<'a>, arguments: &'a Key) -> Result<Outcome> {
    let chords = Chord::parse_sequence(&arguments.keys)?;
    let (repeat, hold) = (arguments.repeat.unwrap_or(1), seconds(arguments.hold, 0.0));
    if chords.len() * repeat as usize > limits::KEYED_TEXT
        || hold * repeat * chords.len() as u32 > Duration::from_secs(300)
    {
        return Err(Code::InvalidArgument
            .because(format!("that is over {} presses or 300 seconds; split it", limits::KEYED_TEXT)));
    }
    let step = Step::begin(call, Request::new(&arguments.aim, &arguments.delivery))?;
    let modified = chords.iter().any(|chord| chord.0.iter().any(|key| key.is_modifier()));
    let spells = |chord: &Chord| {
        chord.0.iter().all(|key| matches!(key, deskhand_core::keys::Key::Char(_)) || key.to_string() == "shift")
    };
    let secret = chords.iter().any(spells) && step.may_be_secret(chords.len() > 1);
    let keys = if secret { "keys".into() } else { chords.iter().map(Chord::to_string).collect::<Vec<_>>().join(" ") };
    let did = format!(
        "pressed {keys}{} in {}",
        if repeat > 1 { format!(" {repeat} times") } else { String::new() },
        step.subject()
    );
    let by_hand = |hand: &mut Hand| {
        step.focus_keyed(hand)?;
        (0..repeat).flat_map(|_| &chords).try_for_each(|chord| hand.holding(&chord.0, |hand| hand.pause(hold)))
    };
    let receiver = step.receiver();
    let ways = Ways::new(if modified { Gesture::Chord } else { Gesture::Keys }, receiver.as_ref());
    step.deliver(Ways { opens_menu: false, ..ways }.by_hand(&by_hand))?;
    Ok(Outcome { secret, ..step.finish(&did, Expect::Anything)? })
}
