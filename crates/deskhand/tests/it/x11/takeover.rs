use deskhand_testkit::{Toolkit, json, until, until_eq};

use super::{by, canvas_middle, expect_press_in_the_middle, screenshot};

#[test]
fn no_key_reaches_a_window_that_keeps_taking_the_focus() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Xterm);
    let (cover, mut mcp) = (desktop.cover(), desktop.mcp(&[]));
    let arrived = || app.value("Notes").as_str().map_or(0, str::len);
    let (mut text, mut typed, mut interruptions) = (String::new(), 0, 0);
    while interruptions < 5 || typed < text.len() {
        if typed == text.len() {
            text += &"Sphinx of black quartz, judge my vow. Go".repeat(75);
        }
        let call = mcp.send("type", by("takeover", &app, json!({"text": text[typed..], "quiet": true})));
        // The focus is taken as soon as more text has arrived, so in the middle of it.
        until("more text", || arrived() > typed);
        if interruptions < 5 {
            cover.raise();
        }
        let reply = mcp.receive(call);
        if reply.is_error {
            reply.shows("USER_INTERVENED");
            let count = reply.text.split(" of ").find_map(|part| part.rsplit(' ').next()?.parse::<usize>().ok());
            (typed, interruptions) = (typed + count.unwrap(), interruptions + 1);
        } else {
            typed = text.len();
        }
        // Each refusal tells truly how much was sent.
        app.expect("Notes", &text[..typed]);
        assert!(text.len() < 90_000, "the typing is never interrupted");
    }
    cover.assert_undisturbed();
}

#[test]
fn the_person_can_step_in_and_escape_stops_everything() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Tk);
    let (cover, observer, mut mcp) = (desktop.cover(), desktop.observer(), desktop.mcp(&[]));
    let before = observer.snapshot();
    let steps: [(&[&str], _); 3] = [
        (&["key", "Control_R"], "USER_INTERVENED"),
        (&["mousemove", "20", "20"], "USER_INTERVENED"),
        (&["key", "Escape"], "CONTROL_STOPPED"),
    ];
    for (step, code) in steps {
        let call = mcp.send("key", by("takeover", &app, json!({"keys": "shift+x", "hold": 50})));
        until_eq(|| observer.snapshot().keys_down.len(), 2);
        desktop.run("xdotool", step);
        mcp.receive(call).shows(code).shows("sent: yes");
        until_eq(|| observer.snapshot().stacking, before.stacking.clone());
        assert_eq!(observer.snapshot().keys_down, [0; 0]);
    }
    assert_eq!(observer.snapshot().pointer, (20, 20), "the pointer stays where the person put it");
    mcp.fails("key", by("background", &app, json!({"keys": "x"})), "CONTROL_STOPPED");
    cover.assert_undisturbed();
}

#[test]
fn focus_pointer_and_stacking_order_are_handed_back() {
    let desktop = crate::desktop();
    let [_below, app, _above] =
        ["Below", "Target", "Above"].map(|title| desktop.fixture(Toolkit::Tk).title(title).start());
    let (cover, observer, mut mcp) = (desktop.cover(), desktop.observer(), desktop.mcp(&[]));
    // For the left hand.
    desktop.run("xmodmap", &["-e", "pointer = 3 2 1"]);
    let before = observer.snapshot();
    let middle = canvas_middle(&screenshot(&mut mcp, &app));
    mcp.ok("click", by("takeover", &app, middle));
    assert_eq!(app.canvas("press")[0]["button"], 1);
    expect_press_in_the_middle(&app);
    until_eq(|| observer.snapshot(), before);
    cover.assert_undisturbed();
}

#[test]
fn a_window_that_stays_on_top_or_holds_the_keyboard_gets_nothing() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Tk);
    let (cover, observer, mut mcp) = (desktop.cover(), desktop.observer(), desktop.mcp(&[]));
    observer.keep_above(cover.id);
    let middle = canvas_middle(&screenshot(&mut mcp, &app));
    for count in [1, 0] {
        let click = json!({"x": middle["x"], "y": middle["y"], "count": count});
        mcp.fails("click", by("takeover", &app, click), "NOT_ACTIONABLE").shows("stays on top");
    }
    cover.grab_keyboard();
    mcp.fails("type", by("takeover", &app, json!({"text": "secret"})), "USER_INTERVENED").shows("sent: no");
    until("the focus to be back", || observer.active() == cover.id);
    assert_eq!((app.values("Canvas"), app.values("Key")), (vec![], vec![]));
    cover.assert_undisturbed();
}
