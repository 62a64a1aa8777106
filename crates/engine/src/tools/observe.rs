//! `observe`: a window's tree, or a part of it.

use std::sync::Arc;

use deskhand_core::command::{Observe, Screenshot};
use deskhand_core::outcome::Outcome;
use deskhand_core::{Code, Node, Read, Result, Role, Window, limits};

use super::screenshot;
use crate::act::report::UNCHANGED;
use crate::call::{Call, seconds, soon};
use crate::locate::Target;
use crate::routes::BROWSERS;
use crate::selector::Selector;
use crate::view::print::{LABEL_PREVIEW, Printer, VALUE_PREVIEW, shown_value};
use crate::view::text::{brief, defuse, fitting, fold, quote, tail};
use crate::view::trim::{Item, trim};
use crate::windows::{Unnamed, blocker, by_key};

pub fn run(call: &Call, observe: &Observe) -> Result<Outcome> {
    let (windows, target) = (call.windows()?, Target::of(&observe.aim)?);
    let since = observe.since.as_ref().map(|name| call.memory().named(name)).transpose()?.unwrap_or_default();
    let of_since = since.iter().rev().find_map(|state| by_key(&windows, (&state.window).into()));
    let window = match of_since.filter(|_| observe.aim.window.is_none() && target.is_none()) {
        Some(window) => call.policy.check_window(window).map(|()| window.clone())?,
        None => {
            let follows_up =
                target.is_some() || observe.query.is_some() || observe.offset.is_some_and(|offset| offset > 0);
            let unnamed = if follows_up { Unnamed::ObservedElseFocused } else { Unnamed::Focused };
            call.window_of(&windows, observe.aim.window.as_deref(), target.as_ref(), unnamed)?
        }
    };
    let plain = target.is_none() && observe.query.is_none() && observe.all != Some(true);
    let mut outcome =
        if plain && observe.offset.unwrap_or(0) == 0 && observe.depth.is_none() && observe.elements != Some(true) {
            let base =
                since.into_iter().find(|state| by_key(std::slice::from_ref(&state.window), (&window).into()).is_some());
            whole(call, &window, call.read(&window, &Read::default()), base.map(|state| state.tree))?
        } else {
            part(call, &window, observe, target.as_ref())?
        };
    if let Some(dialog) = blocker(&windows, &window) {
        outcome.text += &format!("\nblocked by the modal {}; observe that", call.mention(dialog));
    }
    if window.minimized && BROWSERS.contains(&call.backend.tree.facts(&window, soon()).toolkit) {
        outcome.text += "\na minimized browser does not update its page; `perform` restore, and observe again";
    }
    call.memory().observe(&window);
    if observe.screenshot == Some(true) {
        let shot = screenshot::of_window(call, &windows, &window, &Screenshot::default())?;
        outcome.text += &format!("\n{}", shot.text);
        outcome.image = shot.image;
    }
    Ok(outcome)
}

/// All that the window shows or, with a `base`, what has changed since. It becomes a state.
pub fn whole(call: &Call, window: &Window, tree: Result<Node>, base: Option<Arc<Node>>) -> Result<Outcome> {
    let info = Some(call.info(window));
    let tree = match tree {
        Err(error) if error.code == Code::Unsupported => {
            let text = format!("{}\n{}", call.heading(window, None), defuse(&error.message));
            return Ok(Outcome { text, window: info, ..Outcome::default() });
        }
        tree => Arc::new(tree?),
    };
    let state = call.memory().next_state();
    let (lines, truncated) = call.show(window, state, base.as_deref(), tree, limits::REPLY);
    let lines = match base {
        _ if !lines.is_empty() => &lines,
        Some(_) => UNCHANGED,
        None => "\nit shows no elements; take a screenshot",
    };
    let text = call.heading(window, Some(state)) + lines;
    Ok(Outcome { text, window: info, state: Some(format!("s{state}")), truncated, ..Outcome::default() })
}

fn part(call: &Call, window: &Window, observe: &Observe, target: Option<&Target>) -> Result<Outcome> {
    let found = target
        .map(|target| call.locate(window, target, seconds(None, 2.0), |_| true))
        .transpose()?
        .map(|(_, found)| found.node);
    let has_rows = found.as_ref().is_some_and(|node| node.rows.is_some());
    let is_text = |node: &Node| node.role.holds_text() || node.children.is_empty() || is_long_prose(node);
    let read = Read {
        root: found.as_ref().map(|node| node.id.clone()),
        hidden: observe.all == Some(true)
            || observe.query.is_some()
            || found
                .as_ref()
                .is_some_and(|node| node.role == Role::Combobox || node.is(deskhand_core::States::OFFSCREEN)),
        details: observe.elements == Some(true),
        max_text: if found.as_ref().is_some_and(is_text) { limits::TEXT } else { limits::NODE_TEXT },
        first_row: observe.offset.filter(|_| has_rows),
        ..Read::default()
    };
    let mut tree = call.read(window, &read)?;
    if let Some(query) = &observe.query {
        let named =
            Selector::parse(query).ok().filter(|_| query.contains('"')).and_then(|it| it.steps.first()?.name.clone());
        let words = fold(named.as_deref().unwrap_or(query));
        call.add_from_long_pages(window, &mut tree, &|name| words.split(' ').all(|word| name.contains(word)))?;
    }
    let tree = Arc::new(tree);
    let (root, levels) = (trim(&tree), observe.depth.unwrap_or(usize::MAX));
    let skip = observe.offset.filter(|_| !has_rows).unwrap_or(0);
    let is_whole = found.is_none() && !read.hidden && observe.elements == Some(true);
    let state = is_whole.then(|| call.memory().next_state());
    let mut outcome =
        Outcome { text: call.heading(window, state), window: Some(call.info(window)), ..Outcome::default() };
    if observe.elements == Some(true) {
        outcome.elements = call.elements(window, &root, levels);
    }
    let memory = &mut *call.memory();
    let mut printer = Printer::new(&mut memory.refs, window.into());
    match (&observe.query, &found) {
        (Some(query), _) => search(&mut printer, &root, query, skip),
        (None, Some(_)) if is_text(&tree) && text(&mut printer, &root, skip) => {}
        (None, Some(_)) => {
            let line = printer.line(&root, 0);
            printer.push("", 0, &line);
            printer.children(&root, 1, skip, levels, limits::REPLY);
        }
        (None, None) => printer.tree(&root, skip, levels, limits::REPLY),
    }
    (outcome.text, outcome.truncated) = (outcome.text + &printer.out, printer.truncated);
    if let Some(state) = state {
        memory.keep(state, window, tree.clone());
        outcome.state = Some(format!("s{state}"));
    }
    Ok(outcome)
}

fn is_long_prose(node: &Node) -> bool {
    matches!(node.role, Role::Paragraph | Role::Text) && !tail(&node.name, LABEL_PREVIEW).is_empty()
}

/// Prints an element's text from character `skip` on. False if its ordinary line shows it all.
fn text(printer: &mut Printer, item: &Item, skip: usize) -> bool {
    let all = shown_value(item.node).unwrap_or(&item.label);
    let length = all.chars().count() + item.node.value_rest;
    if skip == 0 && length <= VALUE_PREVIEW {
        return false;
    }
    let page = fitting(tail(all, skip), limits::REPLY);
    let end = skip + page.chars().count();
    let mut line = format!("- {}: {}", printer.mention(item), quote(page));
    if skip > 0 || end < length {
        line += &format!(" (characters {}-{end} of {length})", skip + 1);
    }
    printer.push("", 0, &line);
    if end < length {
        printer.truncated = true;
        let number = printer.number(item);
        printer.push("", 0, &format!("… more; observe target=e{number} offset={end}"));
    }
    true
}

/// Prints the elements that match a selector or have all of some words.
fn search(printer: &mut Printer, root: &Item, query: &str, skip: usize) {
    let selector = Selector::parse(query).ok().filter(|selector| selector.start.is_none());
    let selected = selector.map(|selector| selector.matches(root.node)).unwrap_or_default();
    let selected: std::collections::HashSet<_> = selected.into_iter().map(|node| &node.id).collect();
    let words = fold(&query.replace('"', " "));
    let has_words = |item: &Item| {
        let text = fold(&format!("{} {} {}", item.node.role, item.label, shown_value(item.node).unwrap_or_default()));
        words.split(' ').all(|word| text.contains(word))
    };
    let found: Vec<_> =
        root.walk().skip(1).filter(|(_, _, item)| selected.contains(&item.node.id) || has_words(item)).collect();
    for (index, (depth, parent, item)) in found.iter().enumerate().skip(skip) {
        if printer.out.len() > limits::REPLY / 3 {
            printer.truncated = true;
            return printer.push(
                "",
                0,
                &format!("… {} more; narrow the query, or add offset={index}", found.len() - index),
            );
        }
        let mut line = printer.line(item, 0);
        if let Some(parent) = parent.filter(|parent| *depth > 1 && !parent.label.is_empty()) {
            line += &format!(" in {}", printer.mention(parent));
        }
        printer.push("", 0, &line);
        if item.node.role == Role::Row {
            printer.children(item, 1, 0, 1, 600);
        }
    }
    if found.is_empty() {
        printer.push(
            "",
            0,
            &format!(
                "nothing matches {}; words that are only drawn, as on a canvas, show in a screenshot alone",
                brief(query)
            ),
        );
    }
    let partial =
        |item: &&Item| item.node.omitted.is_some() || item.node.rows.is_some_and(|rows| rows.shown < rows.total);
    for item in root.walk().map(|(_, _, item)| item).filter(partial).take(3) {
        let line = printer.line(item, 0);
        printer.push("", 0, &format!("searched only in part: {}", &line[2..]));
    }
}
