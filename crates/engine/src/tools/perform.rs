//! `perform`: an element's own action, or an action on a window.

use std::time::Instant;

use deskhand_core::command::Perform;
use deskhand_core::outcome::Outcome;
use deskhand_core::{Code, Node, Rect, Result, Semantic, Window, WindowAction};

use crate::act::hand::Hand;
use crate::act::settle::{Expect, after_pressing};
use crate::act::{Request, Step, Ways};
use crate::call::{Call, millis, soon};
use crate::routes::Gesture;
use crate::view::text::{brief, fold, word};
use crate::windows::{Unnamed, by_key};

pub fn run<'a>(call: &'a Call<'a>, perform: &'a Perform) -> Result<Outcome> {
    let action = fold(&perform.action);
    if perform.aim.target.is_none() {
        return on_window(call, perform, &action);
    }
    let step = Step::begin(call, Request::new(&perform.aim, &perform.delivery))?;
    let found = step.required()?;
    let node = &found.node;
    if action == "focus" {
        let semantic = || step.act(node, Semantic::Focus);
        let by_hand = |hand: &mut Hand| step.focus(hand, found);
        let did = format!("focused {}", step.subject());
        step.deliver(
            Ways { opens_menu: false, ..Ways::new(Gesture::Focus, Some(node)) }
                .semantic(true, &semantic)
                .by_hand(&by_hand),
        )?;
        step.point_caret(node);
        return step.finish(&did, Expect::Nothing);
    }
    let bare = |name: &str| name.trim_start_matches("ax").replace([' ', '_', '-'], "");
    let Node { actions, .. } = call.details(&step.window, &node.id, 0)?;
    let did = format!("performed {} on {}", word(&action), step.subject());
    match actions.iter().find(|offered| bare(offered) == bare(&action)) {
        _ if bare(&action) == "press" && node.role.is_pressed() => step.press(found, false)?,
        Some(name) => step.deliver(
            Ways { action: name, ..Ways::new(Gesture::Edit, Some(node)) }
                .semantic(true, &|| step.act(node, Semantic::Perform(name.clone()))),
        )?,
        None if matches!(bare(&action).as_str(), "press" | "click") => step.press(found, false)?,
        None => {
            let offered: String = actions.iter().take(20).map(|name| format!("{}, ", word(name))).collect();
            return Err(Code::Unsupported.because(format!(
                "{} has no action {}; it has {offered}focus",
                step.subject(),
                brief(&action)
            )));
        }
    }
    step.finish(&did, after_pressing(node))
}

fn on_window<'a>(call: &'a Call<'a>, perform: &'a Perform, name: &str) -> Result<Outcome> {
    let (action, did) = match (name, perform.bounds) {
        ("raise" | "focus" | "activate", _) => (WindowAction::Raise, "raised"),
        ("minimize" | "minimise", _) => (WindowAction::Minimize, "minimized"),
        ("maximize" | "maximise", _) => (WindowAction::Maximize, "maximized"),
        ("restore", _) => (WindowAction::Restore, "restored"),
        ("close", _) => (WindowAction::Close, "asked to close"),
        ("bring", _) => (WindowAction::BringHere, "brought here"),
        ("place", Some([x, y, width @ 1..=32767, height @ 1..=32767])) if x.abs().max(y.abs()) < 32768 => {
            (WindowAction::Place(Rect::new(x, y, width, height)), "placed")
        }
        ("place", _) => {
            return Err(Code::InvalidArgument
                .because("place needs `bounds`: [x, y, width, height], each under 32768 and the sizes above 0"));
        }
        _ => {
            let known = "raise, minimize, maximize, restore, place or close; an element's action needs a `target`";
            return Err(Code::InvalidArgument.because(format!("{} is not a window's action; use {known}", brief(name))));
        }
    };
    if action == WindowAction::Close {
        let step = Step::begin(call, Request::new(&perform.aim, &perform.delivery))?;
        call.backend.windows.perform(&step.window, action, soon())?;
        call.note_sent();
        return step.finish(&format!("{did} {}", step.subject()), Expect::Dialog);
    }
    // These are the window manager's work, so a frozen or blocked app is no obstacle.
    let before = call.windows()?;
    let was = call.window(&before, perform.aim.window.as_deref(), Unnamed::Observed)?;
    let _turn = call.lease_app(&was)?;
    let takes_focus = action == WindowAction::Raise && !was.focused;
    let _right = if takes_focus { call.right_of_way(&format!("raise {}", call.mention(&was)))? } else { None };
    call.backend.windows.perform(&was, action, soon())?;
    call.note_sent();
    let reached = |now: &Window, all: &[Window]| match action {
        WindowAction::Raise => {
            all.iter().any(|other| other.focused && (other.id == now.id || other.owner == Some(now.id)))
        }
        WindowAction::Minimize => now.minimized,
        WindowAction::Place(bounds) => now.bounds == bounds,
        _ => !now.minimized && (was.minimized || now.bounds != was.bounds),
    };
    let mut now = was.clone();
    let changed = call.poll(
        None,
        millis(if matches!(action, WindowAction::Raise | WindowAction::Minimize) { 2000 } else { 600 }),
        || {
            let all = call.windows()?;
            now = by_key(&all, (&was).into()).unwrap_or(&was).clone();
            Ok(reached(&now, &all).then_some(()))
        },
    )?;
    if changed.is_none() && matches!(action, WindowAction::Raise | WindowAction::Minimize) {
        return Err(Code::NotActionable
            .because(format!("the window manager did not {name} {}; see `list`", call.mention(&was))));
    }
    if now.minimized != was.minimized {
        // Openbox animates this by moving the window itself, so bounds that are read meanwhile are wrong.
        let mut moved = Instant::now();
        call.poll(None, millis(1000), || {
            if let Some(next) = by_key(&call.windows()?, (&was).into()).filter(|next| next.bounds != now.bounds) {
                (now, moved) = (next.clone(), Instant::now());
            }
            Ok((moved.elapsed() >= millis(150)).then_some(()))
        })?;
    }
    if action != WindowAction::Raise {
        let latest = call.listed.borrow().clone().unwrap_or_default();
        call.hand_focus_back(&before, &latest, &was);
    }
    let Rect { x, y, width, height } = now.bounds;
    let note = match action {
        WindowAction::Raise | WindowAction::Minimize => String::new(),
        WindowAction::Place(_) if changed.is_none() => format!("\nit allows only {width}x{height} at {x},{y}"),
        _ if now == was && changed.is_none() => crate::act::report::UNCHANGED.into(),
        _ => format!("\nit is now {width}x{height} at {x},{y}"),
    };
    let text = format!("{did} {}{}{note}", call.mention(&now), if takes_focus { " (takeover)" } else { "" });
    Ok(Outcome { window: Some(call.info(&now)), changed: Some(now != was), ..text.into() })
}
