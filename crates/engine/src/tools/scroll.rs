//! `scroll`: by pages, or a target into view.

use deskhand_core::command::{Direction, Scroll};
use deskhand_core::outcome::Outcome;
use deskhand_core::{Code, Node, Rect, Result, Role, Semantic, Stroke, Toolkit};

use super::held_keys;
use crate::act::aim::clips;
use crate::act::hand::Hand;
use crate::act::settle::{After, Expect};
use crate::act::{Request, Step, Ways};
use crate::call::{Absent, Call, soon};
use crate::locate::{Found, path};
use crate::routes::{BROWSERS, Gesture};

/// A page keeps a little of the last one in view.
const PAGE: f64 = 0.875;

fn scrolls(node: &Node) -> bool {
    clips(node.role) || matches!(node.role, Role::Textarea | Role::Terminal)
}

/// About how far one notch of the wheel moves a view of this size.
fn notch(toolkit: Toolkit, view: f64) -> f64 {
    match toolkit {
        Toolkit::Gtk3 | Toolkit::Gtk4 => view.powf(2.0 / 3.0),
        _ if BROWSERS.contains(&toolkit) => 120.0,
        _ => 60.0,
    }
}

pub fn run<'a>(call: &'a Call<'a>, scroll: &'a Scroll) -> Result<Outcome> {
    let keys = held_keys(&scroll.modifiers)?;
    if scroll.direction.is_none() && scroll.notches.is_none() && scroll.aim.target.is_none() {
        return Err(Code::InvalidArgument.because("give a `direction`, or a `target` to scroll into view"));
    }
    let step = Step::begin(
        call,
        Request { gentle: true, ..Request::pointing(&scroll.aim, &scroll.pixel, &scroll.delivery)? },
    )?;
    if scroll.direction.is_none() && scroll.notches.is_none() {
        // The step has already brought it into the tree; this shows all of it.
        call.backend
            .tree
            .act(&step.window, &step.required()?.node.id, &Semantic::ScrollIntoView, soon())
            .absent_if(&[Code::Unsupported])?;
        return step.report(
            &format!("scrolled {} into view", step.subject()),
            After { confirmed: true, ..step.settle(Expect::Nothing)? },
        );
    }
    let (view, area) = view(&step)?;
    let horizontal = matches!(scroll.direction, Some(Direction::Left | Direction::Right));
    let sign = if matches!(scroll.direction, Some(Direction::Up | Direction::Left)) { -1.0 } else { 1.0 };
    let (size, pages) =
        (f64::from(if horizontal { area.width } else { area.height }), scroll.pages.unwrap_or(1.0) * PAGE);
    let notches =
        (sign * (pages * size / notch(step.facts.toolkit, size.max(1.0))).round().max(pages.ceil().min(1.0))) as i32;
    let [dx, dy] =
        scroll.notches.map_or(if horizontal { [notches, 0] } else { [0, notches] }, |given| given.map(i32::from));
    let by_hand = |hand: &mut Hand| {
        let middle = (!step.on_display).then_some(area.center());
        step.point()?.or(middle).into_iter().try_for_each(|point| hand.send(Stroke::Move(point)))?;
        hand.holding(&keys, |hand| hand.send(Stroke::Wheel { dx, dy }))
    };
    let semantic = || {
        let ancestry = view
            .as_ref()
            .zip(step.before.as_ref())
            .and_then(|(view, tree)| path(tree, &|node| node.id == view.node.id))
            .unwrap_or_default();
        let (bar, value) = step
            .scrollbar(&ancestry, horizontal)?
            .ok_or_else(|| Code::Unsupported.because("it has no scrollbar that can be set"))?;
        // Qt counts the rows of a table and the lines of a text, where others count pixels.
        let units = match ancestry.last().filter(|_| step.facts.toolkit == Toolkit::Qt && !horizontal) {
            Some(Node { rows: Some(rows), .. }) => rows.shown as f64,
            Some(node) if node.role == Role::Textarea => size / 17.0,
            _ => size,
        };
        step.act(&bar, Semantic::SetNumber((value + sign * (pages * units).ceil()).max(0.0)))
    };
    let by_bar = view.is_some() && scroll.notches.is_none() && keys.is_empty() && step.points.is_empty();
    let did = format!(
        "scrolled {} in {}",
        scroll.direction.map_or("the wheel".into(), |way| way.to_string()),
        step.subject()
    );
    step.deliver(Ways::new(Gesture::Wheel, None).semantic(by_bar, &semantic).by_hand(&by_hand))?;
    step.finish(&did, Expect::Scroll)
}

/// What scrolls, and where it is: around the target or the point, or else the window's largest such element.
fn view(step: &Step) -> Result<(Option<Found>, Rect)> {
    let Some(tree) = step.before.as_ref().filter(|_| !step.on_display) else {
        let bounds = step.window.bounds;
        return Ok((None, if bounds.is_empty() { Rect::new(0, 0, 800, 600) } else { bounds }));
    };
    let in_page = |node: &&Node| node.role == Role::Document;
    let has_page = tree.walk().any(|node| in_page(&node));
    if !has_page && let Some((tree, point)) = step.tree_at_pixel()? {
        let areas = tree.walk().filter(|node| scrolls(node)).filter_map(|node| node.bounds);
        // Content that is scrolled can be larger than its view.
        let area =
            areas.filter(|area| area.contains(point)).reduce(|outer, inner| outer.intersection(inner).unwrap_or(inner));
        let bounds = step.window.bounds;
        return Ok((None, area.map_or(bounds, |area| area.moved(bounds.x, bounds.y))));
    }
    let around = step.target.as_ref().and_then(|target| path(tree, &|node| node.id == target.node.id));
    let candidates: Vec<&Node> = match around {
        Some(ancestry) => ancestry.into_iter().rev().filter(|node| scrolls(node)).take(1).collect(),
        None if has_page => tree.walk().filter(in_page).take(4).collect(),
        None => tree.walk().filter(|node| scrolls(node)).take(12).collect(),
    };
    let placed = candidates
        .into_iter()
        .map(|node| Found::within(tree, node))
        .filter_map(|found| Some((step.area_of(&found).ok()?, found)));
    let placed = placed.filter(|(area, _)| step.points.first().is_none_or(|point| area.contains(*point)));
    let largest = placed.max_by_key(|(area, _)| i64::from(area.width) * i64::from(area.height) / 4000);
    Ok(largest.map_or((None, step.window.bounds), |(area, found)| (Some(found), area)))
}
