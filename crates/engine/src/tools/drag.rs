//! `drag`: from one element to another, or along pixels.

use deskhand_core::command::{Aim, Drag};
use deskhand_core::outcome::Outcome;
use deskhand_core::{Code, Point, Rect, Result, Role};

use super::select::selection;
use super::{held_keys, is_control_click};
use crate::act::hand::Hand;
use crate::act::settle::Expect;
use crate::act::{Request, Step, Ways};
use crate::call::{Call, millis, seconds, soon};
use crate::locate::{Target, at_point};
use crate::routes::{Gesture, tracks_the_pointer};
use crate::windows::Unnamed;

/// A sortable list gives an item's place away only once the pointer has crossed its middle.
fn just_past_the_middle(from: Point, area: Rect) -> Point {
    let past = |from: i32, middle: i32, size: i32| middle + (middle - from).signum() * (size / 8).min(3);
    Point::new(past(from.x, area.center().x, area.width), past(from.y, area.center().y, area.height))
}

pub fn run<'a>(call: &'a Call<'a>, drag: &'a Drag) -> Result<Outcome> {
    let (keys, pixels) = (held_keys(&drag.modifiers)?, drag.path.clone().unwrap_or_default());
    let to = match (&drag.from, &drag.to, pixels.len()) {
        (Some(_), Some(to), 0) => Some(Target::parse(to)?),
        (None, None, 2..) => None,
        _ => return Err(Code::InvalidArgument.because("give `from` and `to`, or a `path` of at least two points")),
    };
    let aim = Aim { window: drag.window.clone(), target: drag.from.clone() };
    let step = Step::begin(
        call,
        Request { pixels, frame: drag.frame.as_deref(), pointer: true, ..Request::new(&aim, &drag.delivery) },
    )?;
    let window = &step.window;
    if let Some(to) = to.as_ref().filter(|to| to.selector.start.is_some())
        && call.window_of(&step.windows, None, Some(to), Unnamed::Observed)?.id != window.id
    {
        return Err(Code::Unsupported
            .because("`to` is in another window; take a screenshot of the display, and drag along a `path` in it"));
    }
    let to = to
        .map(|to| call.locate(window, &to, seconds(drag.delivery.timeout, 2.0), |_| true))
        .transpose()?
        .map(|(_, found)| found);
    drag.to.iter().zip(&to).for_each(|(given, found)| step.note_target(given, found));
    let at_pixel = step.tree_at_pixel()?;
    let under = at_pixel.as_ref().and_then(|(tree, point)| at_point(tree, *point));
    let is_picked_up =
        |role| matches!(role, Role::Row | Role::Cell | Role::Item | Role::Link | Role::Image | Role::Tab);
    let carried = step.target.as_ref().map(|found| &found.node).or(under.filter(|node| is_picked_up(node.role)));
    let by_hand = |hand: &mut Hand| {
        let path = match (step.point()?, &to) {
            (Some(from), Some(to)) => vec![from, just_past_the_middle(from, step.spot(to)?)],
            _ => step.points.clone(),
        };
        let pace = match carried {
            None if step.before.is_some() => millis(if step.works_later(true) { 2 } else { 0 }),
            _ => millis(15),
        };
        hand.holding(&keys, |hand| hand.drag(&path, drag.button.unwrap_or_default(), pace))
    };
    let did = match &to {
        Some(to) => format!("dragged {} to {}", step.subject(), call.mention_node(window, &to.node)),
        None => format!("dragged through {} points in {}", step.points.len(), step.subject()),
    };
    let knob = under.filter(|node| tracks_the_pointer(node.role));
    let (button, opens_menu) = (drag.button.unwrap_or_default(), is_control_click(call, &keys));
    step.deliver(Ways { button, opens_menu, ..Ways::new(Gesture::Drag, carried.or(knob)) }.by_hand(&by_hand))?;
    let outcome = step.finish(&did, Expect::Anything)?;
    let selected = under.filter(|node| node.role.holds_text()).and_then(|node| {
        let range = call.backend.tree.selection(window, &node.id, soon()).ok()?;
        Some(selection(&call.whole(window, &node.id).ok()?, range))
    });
    Ok(Outcome { selection: selected, ..outcome })
}
