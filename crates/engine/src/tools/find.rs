//! `find` and `inspect`: elements as data for programs.

use deskhand_core::command::{Find, Inspect};
use deskhand_core::outcome::Outcome;
use deskhand_core::{Code, Node, Point, Read, Result, limits};

use crate::call::{Absent, Call, seconds};
use crate::locate::{Target, at_point, by_id, focused, path};
use crate::view::print::shown_value;
use crate::view::text::fold;
use crate::view::trim::{Item, trim};
use crate::windows::Unnamed;

pub fn find(call: &Call, find: &Find) -> Result<Outcome> {
    let target = Target::of(&find.aim)?;
    let window =
        call.window_of(&call.windows()?, find.aim.window.as_deref(), target.as_ref(), Unnamed::ObservedElseFocused)?;
    let tree = call.read(&window, &Read { hidden: find.all == Some(true), details: true, ..Read::default() })?;
    let matches =
        target.map(|target| call.matches(&window, &tree, &target).absent_if(&[Code::StaleRef])).transpose()?;
    let has = |part: &Option<String>, text: &str| part.as_ref().is_none_or(|part| fold(text).contains(&fold(part)));
    let bare = |role: &str| fold(role).trim_start_matches("ax").replace([' ', '_', '-'], "");
    let passes = |item: &Item| {
        let node = item.node;
        find.role
            .as_ref()
            .is_none_or(|role| [bare(&node.role.to_string()), bare(&node.native_role)].contains(&bare(role)))
            && has(&find.name, &item.label)
            && has(&find.value, shown_value(node).unwrap_or_default())
    };
    let (root, limit) = (trim(&tree), find.limit.unwrap_or(100));
    let elements: Vec<_> = match matches.map(Option::unwrap_or_default) {
        Some(found) => found
            .iter()
            .filter(|found| passes(&Item::alone(&found.node)))
            .take(limit)
            .map(|found| call.element(&window, &found.node))
            .collect(),
        None => {
            let found = root.walk().skip(1).filter(|(_, _, item)| passes(item)).take(limit);
            found.map(|(depth, parent, item)| call.placed(&window, item, parent, depth)).collect()
        }
    };
    Ok(Outcome {
        text: format!("found {} elements", elements.len()),
        window: Some(call.info(&window)),
        elements,
        ..Outcome::default()
    })
}

pub fn inspect(call: &Call, inspect: &Inspect) -> Result<Outcome> {
    let (windows, target) = (call.windows()?, Target::of(&inspect.aim)?);
    let point = inspect.point.map(|[x, y]| Point::new(x, y));
    let missing = |what: &str| Code::NotFound.because(format!("{what}; observe a window"));
    let window = match point.filter(|_| inspect.aim.window.is_none()) {
        Some(point) => call.met(&windows, &[point])?.ok_or_else(|| missing("no window is at that point"))?.clone(),
        None => {
            let unnamed = if target.is_some() { Unnamed::ObservedElseFocused } else { Unnamed::Focused };
            call.window_of(&windows, inspect.aim.window.as_deref(), target.as_ref(), unnamed)?
        }
    };
    let (tree, id) = match &target {
        Some(target) => {
            call.locate(&window, target, seconds(None, 2.0), |_| true).map(|(tree, found)| (tree, found.node.id))?
        }
        None => {
            let tree = call.read(&window, &Read { details: point.is_some(), ..Read::default() })?;
            let local = point.map(|point| {
                Point::new(point.x.saturating_sub(window.bounds.x), point.y.saturating_sub(window.bounds.y))
            });
            let node = local.map_or_else(|| focused(&tree), |point| at_point(&tree, point));
            let id = node
                .ok_or_else(|| {
                    missing(if point.is_some() { "no element is at that point" } else { "no element has the focus" })
                })?
                .id
                .clone();
            (tree.into(), id)
        }
    };
    let is_leaf = by_id(&tree, &id).is_some_and(|node| node.role.holds_text() || node.children.is_empty());
    let max_text = if is_leaf { limits::TEXT } else { limits::NODE_TEXT };
    let node = call.read(&window, &Read { root: Some(id), details: true, max_text, ..Read::default() })?;
    let (item, shown) = (trim(&node), trim(&tree));
    let above = path(&tree, &|other| other.id == node.id).unwrap_or_default();
    let is_shown = |above: &&Node| shown.walk().any(|(_, _, item)| item.node.id == above.id);
    let parent = above.into_iter().rev().skip(1).find(is_shown).map(Item::alone);
    Ok(Outcome {
        text: call.lines(&window, [&node].into_iter()).trim_start().to_owned(),
        window: Some(call.info(&window)),
        target: Some(call.placed(&window, &item, parent.as_ref(), 0)),
        elements: item.children.iter().map(|child| call.placed(&window, child, Some(&item), 1)).collect(),
        ..Outcome::default()
    })
}
