//! `click`: on an element or a pixel, and on through the menu that opens.

use deskhand_core::command::Click;
use deskhand_core::outcome::{Outcome, Route};
use deskhand_core::{Button, Code, Result, Role, Semantic, Toolkit};

use super::{held_keys, is_control_click};
use crate::act::hand::Hand;
use crate::act::settle::{Expect, after_pressing};
use crate::act::{Request, Step, Ways};
use crate::call::{Call, seconds, soon};
use crate::routes::Gesture;
use crate::view::text::brief;

pub fn run<'a>(call: &'a Call<'a>, click: &'a Click) -> Result<Outcome> {
    let (keys, hold) = (held_keys(&click.modifiers)?, seconds(click.hold, 0.0));
    let (button, count) = (click.button.unwrap_or_default(), click.count.unwrap_or(1));
    let request = Request { gentle: count == 0, ..Request::pointing(&click.aim, &click.pixel, &click.delivery)? };
    let at = request.pixels.first().map(|[x, y]| format!("{x},{y} in ")).unwrap_or_default();
    if at.is_empty() && click.aim.target.is_none() && click.delivery.display.is_none() {
        return Err(Code::InvalidArgument.because("say where to click: a `target`, or `x` and `y`"));
    }
    let (gesture, verb) = match (count, button) {
        (0, _) => (Gesture::Hover, "hovered over"),
        _ if !hold.is_zero() => (Gesture::Hold, "held the button on"),
        (_, Button::Right) => (Gesture::ContextClick, "right-clicked"),
        (2, _) => (Gesture::MultiClick, "double-clicked"),
        (3.., _) => (Gesture::MultiClick, "multi-clicked"),
        _ if !keys.is_empty() => (Gesture::ModifiedClick, "clicked"),
        _ => (Gesture::Click, "clicked"),
    };
    let step = Step::begin(call, request)?;
    let (mut did, node) = (format!("{verb} {at}{}", step.subject()), step.target.as_ref().map(|found| &found.node));
    match &step.target {
        Some(found) if gesture == Gesture::Click && button == Button::Left => {
            step.press(found, click.menu.is_some())?
        }
        _ => {
            let menu_action =
                node.filter(|_| gesture == Gesture::ContextClick && keys.is_empty()).filter(|node| node.offers("menu"));
            let semantic = || menu_action.map_or(Ok(()), |node| step.act(node, Semantic::Perform("menu".into())));
            let by_hand = |hand: &mut Hand| {
                let point = step.point()?;
                // A GTK 3 table that never had the focus spends a ctrl-click on getting it.
                let mut above = step.target.iter().flat_map(|found| &found.ancestors);
                if let Some((table, _)) = above.rfind(|(_, role)| matches!(role, Role::Table | Role::Tree))
                    && (gesture, hand.route, step.facts.toolkit)
                        == (Gesture::ModifiedClick, Route::Takeover, Toolkit::Gtk3)
                {
                    let _ = call.backend.tree.act(&step.window, table, &Semantic::Focus, soon());
                }
                hand.holding(&keys, |hand| hand.click(point, button, count, hold))
            };
            let mac_context = is_control_click(call, &keys);
            let ways = Ways::new(gesture, node).semantic(menu_action.is_some(), &semantic).by_hand(&by_hand);
            step.deliver(Ways { button, opens_menu: ways.opens_menu || click.menu.is_some() || mac_context, ..ways })?;
        }
    }
    let mut expect = node.filter(|_| gesture == Gesture::Click).map_or(Expect::Anything, after_pressing);
    if gesture == Gesture::Hover {
        expect = Expect::Hover;
    }
    if let Some(path) = &click.menu {
        expect = after_pressing(&step.pick(path)?);
        did += &format!(" and picked {}", brief(&path.join(" > ")));
    }
    step.finish(&did, expect)
}
