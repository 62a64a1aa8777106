//! `set`: a value of any kind, read back before it counts.

use deskhand_core::command::Set;
use deskhand_core::outcome::Outcome;
use deskhand_core::{Code, Node, Read, Result, Role, Semantic, States, Toolkit};

use super::date::{date, parts};
use super::keyboard::{enter, typable};
use crate::act::hand::Hand;
use crate::act::settle::Expect;
use crate::act::{Request, Step, Ways, entries, entry_named};
use crate::call::{Absent, Call};
use crate::locate::{Found, by_id};
use crate::routes::Gesture;
use crate::view::print::shown_value;
use crate::view::text::{fold, unix_lines};
use crate::view::trim::label;

const MOST_ARROWS: usize = 30;

/// Whether the element, read again, has the value.
pub type Holds<'a> = Box<dyn Fn(&Node) -> bool + 'a>;

pub fn run<'a>(call: &'a Call<'a>, set: &'a Set) -> Result<Outcome> {
    let value = typable(&set.value)?;
    let step = Step::begin(call, Request::new(&set.aim, &set.delivery))?;
    let found = step.required()?;
    let (node, did) = (&found.node, format!("set {}", step.subject()));
    if node.is(States::READONLY) && node.role.holds_text() {
        return Err(step.refuse(node, "is read-only"));
    }
    let holds = match node.role {
        Role::Checkbox | Role::Radio | Role::Switch => state(&step, found, &value, States::CHECKED)?,
        _ if node.is(States::CHECKABLE) => state(&step, found, &value, States::CHECKED)?,
        Role::Option | Role::Tab | Role::Row | Role::Item => state(&step, found, &value, States::SELECTED)?,
        Role::Combobox | Role::List | Role::TabList => choice(&step, found, &value)?,
        _ if parts(node).len() > 1 => date(&step, found, &value)?,
        _ if node.is(States::NUMERIC) && node.role != Role::Progress => number(&step, found, &value)?,
        _ if node.role.holds_text() || node.is(States::EDITABLE) || node.role == Role::Cell => {
            text(&step, found, &value)?
        }
        _ => return Err(step.refuse(node, "has no value to set; `click` it, or aim at a field")),
    };
    let current = |tree: &Node| match by_id(tree, &node.id) {
        Some(now) if now.value_rest > 0 => call.whole(&step.window, &node.id).map(Some),
        Some(now) => Ok(Some(now.clone())),
        None => call.details(&step.window, &node.id, 3).absent_if(&[Code::StaleRef]),
    };
    let secret = node.is(States::SECRET);
    let keeps_quiet = node.role == Role::Combobox && node.children.is_empty() && node.value.is_none();
    let confirmed = |tree: &Node| Ok(current(tree)?.is_some_and(|now| holds(&now)));
    let after = step.settle(if secret { Expect::Nothing } else { Expect::Tree(&confirmed) })?;
    let note = match after.tree.as_deref().map(current).transpose()?.flatten().filter(|_| !after.confirmed) {
        _ if secret => " (unconfirmed: a secret cannot be read back)",
        Some(now) if keeps_quiet && now.value.is_none() && now.name == node.name => {
            " (unconfirmed: this combo box does not tell its choice; a screenshot shows it)"
        }
        Some(now) => {
            let line = call.lines(&step.window, [&now].into_iter());
            return Err(Code::NotActionable
                .because(format!("the app did not take that value; check its limits or format. It now shows:{line}")));
        }
        None if !after.confirmed => " (unconfirmed: it was gone before it could be read back)",
        None if call.sends() == 0 => " (it already had that value)",
        None => "",
    };
    Ok(Outcome { secret, ..step.report(&(did + note), after)? })
}

fn state<'a>(step: &Step, found: &Found, value: &str, state: States) -> Result<Holds<'a>> {
    let wanted = match fold(value).as_str() {
        "true" | "on" | "yes" | "1" | "checked" | "selected" => true,
        "false" | "off" | "no" | "0" | "unchecked" | "" => false,
        _ => return Err(Code::InvalidArgument.because(format!("{} takes true or false", step.subject()))),
    };
    let holds = move |node: &Node| node.is(state) == wanted && !node.is(States::MIXED);
    if !holds(&found.node) {
        if !wanted && (found.node.role == Role::Radio || state == States::SELECTED) {
            return Err(step.refuse(&found.node, "cannot be turned off; choose another one"));
        }
        step.press(found, false)?;
    }
    Ok(Box::new(holds))
}

fn choice<'a>(step: &Step, found: &Found, value: &str) -> Result<Holds<'a>> {
    let node = &found.node;
    let all = step
        .call
        .read(&step.window, &Read { root: Some(node.id.clone()), hidden: true, depth: 6, ..Read::default() })?;
    let options: Vec<_> = entries(&all).into_iter().filter(|entry| entry.role != Role::Button).collect();
    let editable = || node.walk().filter(|inner| inner.is(States::EDITABLE));
    let field = editable().find(|inner| inner.role == Role::Textfield).or(editable().next());
    let option = match (entry_named(&options, value), field) {
        (Err(_), Some(field)) => {
            let holds = text(step, &Found { node: field.clone(), ancestors: found.ancestors.clone() }, value)?;
            return Ok(Box::new(move |node| node.walk().any(&holds)));
        }
        (Err(_), None) if options.is_empty() && node.role == Role::Combobox => None,
        (option, _) => Some(option?),
    };
    let name = option.map_or(value.to_owned(), |option| label(option).into_owned());
    let wanted = fold(&name);
    let holds = move |node: &Node| {
        let shows = |inner: &Node| shown_value(inner).is_some_and(|value| fold(value) == wanted);
        let selected = |inner: &Node| inner.is(States::SELECTED) && fold(&label(inner)) == wanted;
        if node.role == Role::Combobox {
            node.walk().any(shows) || node.value.is_none() && fold(&node.name) == wanted
        } else {
            node.walk().any(selected)
        }
    };
    match option {
        _ if holds(node) => {}
        Some(option) if option.is(States::DISABLED) => return Err(step.refuse(option, "is disabled")),
        Some(option) if node.role != Role::Combobox => step.press(&Found::within(&all, option), false)?,
        _ => {
            let semantic = || option.map_or(Ok(()), |option| step.act(option, Semantic::Choose));
            // Arrow keys step through a closed Qt combo box, where opening it would take the person's focus.
            let place = |fits: &dyn Fn(&Node) -> bool| {
                options.iter().filter(|it| !it.is(States::DISABLED)).position(|it| fits(it))
            };
            let from = place(&|it| shown_value(node) == Some(&label(it)));
            let arrows =
                from.zip(place(&|it| label(it) == name)).filter(|(from, to)| from.abs_diff(*to) <= MOST_ARROWS);
            let by_arrows = |hand: &mut Hand| {
                step.focus(hand, found)?;
                let (from, to) = arrows.unwrap_or_default();
                (0..from.abs_diff(to)).try_for_each(|_| hand.press(if to > from { "Down" } else { "Up" }))
            };
            let ways = Ways::new(Gesture::Edit, option).semantic(option.is_some(), &semantic);
            let steps_through =
                arrows.is_some() && step.facts.toolkit == Toolkit::Qt && !step.call.backend.desktop.private;
            let direct = step.deliver(if steps_through { ways.by_hand(&by_arrows) } else { ways });
            if direct.absent_if(&[Code::Unsupported])?.is_none() {
                step.press(found, true)?;
                step.pick(&[name])?;
            }
        }
    }
    Ok(Box::new(holds))
}

pub fn numeric(text: &str) -> Option<f64> {
    let text = text.trim().trim_end_matches('%').trim_end();
    text.parse().ok().or_else(|| text.replace(',', ".").parse().ok()).filter(|number: &f64| number.is_finite())
}

fn number<'a>(step: &Step, found: &Found, value: &str) -> Result<Holds<'a>> {
    let node = &found.node;
    let Some(wanted) = numeric(value) else {
        return if node.role.holds_text() {
            text(step, found, value)
        } else {
            Err(Code::InvalidArgument.because(format!("{} takes a number", step.subject())))
        };
    };
    let semantic = || step.act(node, Semantic::SetNumber(wanted));
    let by_hand = |hand: &mut Hand| overtype(step, hand, found, value.trim());
    let ways = Ways::new(Gesture::Edit, Some(node)).semantic(true, &semantic);
    step.deliver(if node.role.holds_text() { ways.by_hand(&by_hand) } else { ways })?;
    // The value may come with a unit: `12 pt`, `15°`, `$5`.
    let is_unit = |character: char| !character.is_ascii_digit() && !"-.,".contains(character);
    let shown = move |node: &Node| shown_value(node)?.split(is_unit).find_map(numeric);
    Ok(Box::new(move |node| shown(node).is_some_and(|shown| (shown - wanted).abs() <= 1e-6 * wanted.abs().max(1.0))))
}

fn overtype(step: &Step, hand: &mut Hand, found: &Found, value: &str) -> Result<()> {
    step.focus(hand, found)?;
    let is_cell = found.node.role == Role::Cell;
    if !is_cell {
        hand.press("cmd+a")?;
    }
    if value.is_empty() {
        hand.press("Delete")?
    } else {
        enter(step, hand, value)?
    }
    if is_cell && !value.is_empty() { hand.press("Return") } else { Ok(()) }
}

fn text<'a>(step: &Step, found: &Found, value: &str) -> Result<Holds<'a>> {
    let node = &found.node;
    if node.role != Role::Textarea && value.contains('\n') {
        return Err(step.refuse(node, "holds one line; `set` it without the line end, then press Return with `key`"));
    }
    let semantic = || step.act(node, Semantic::SetText(value.to_owned())).map(|()| step.point_caret(node));
    let by_hand = |hand: &mut Hand| overtype(step, hand, found, value);
    let ways = Ways { opens_menu: false, ..Ways::new(Gesture::Edit, Some(node)) };
    step.deliver(ways.semantic(node.role != Role::Cell, &semantic).by_hand(&by_hand))?;
    let (wanted, was) = (value.to_owned(), node.value.clone());
    Ok(Box::new(move |node| {
        let shown = unix_lines(shown_value(node).unwrap_or_default());
        // A cell shows a formula's result, and a number in its own format.
        let computed = wanted.starts_with('=') && node.value != was && shown != wanted
            || numeric(&shown).is_some_and(|shown| Some(shown) == numeric(&wanted));
        shown.trim_end_matches('\n') == wanted.trim_end_matches('\n') || node.role == Role::Cell && computed
    }))
}
