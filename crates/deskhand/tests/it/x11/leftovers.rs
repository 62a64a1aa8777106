use deskhand_testkit::{Signal, Toolkit, is_running, json, signal, until, until_eq};

use super::{by, canvas_middle, children, expect_press_in_the_middle, screenshot};

#[test]
fn a_gesture_that_is_cut_off_leaves_nothing_behind() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Tk);
    let (cover, observer) = (desktop.cover(), desktop.observer());
    observer.lock_keyboard(2, 0);
    let (before, settings) = (observer.snapshot(), desktop.run("xset", &["q"]));
    for end in [None, Some(Signal::TERM), Some(Signal::KILL)] {
        for (route, tool) in [("takeover", "key"), ("takeover", "click"), ("background", "click")] {
            let mut mcp = desktop.mcp(&[]);
            let mut arguments = match tool {
                "key" => json!({"keys": "ctrl+東"}),
                _ => canvas_middle(&screenshot(&mut mcp, &app)),
            };
            arguments["hold"] = json!(50);
            app.clear();
            let call = mcp.send(tool, by(route, &app, arguments));
            if tool == "key" {
                until_eq(|| observer.snapshot().keys_down.len(), 2);
                assert_ne!(observer.snapshot().keymap, before.keymap);
                assert_ne!(desktop.run("xset", &["q"]), settings, "its repeats would follow the focus");
            } else {
                app.canvas("press");
            }
            let guardians = children(mcp.pid());
            assert_eq!(guardians.len(), 1);
            match end {
                Some(signal) => mcp.signal(signal),
                None => mcp.cancel(call),
            }
            if tool == "click" {
                app.canvas("release");
            }
            until_eq(|| observer.snapshot(), before.clone());
            drop(mcp);
            until("the guardian to end", || !is_running(guardians[0]));
        }
    }
    assert_eq!(desktop.run("xset", &["q"]), settings);
    cover.assert_undisturbed();
}

#[test]
fn a_frozen_app_never_shows_the_pixels_of_its_cover() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Gtk3);
    let (_cover, mut mcp) = (desktop.cover(), desktop.mcp(&[]));
    signal(app.window.pid, Signal::STOP);
    mcp.fails("screenshot", json!({"window": app.title}), "APP_NOT_RESPONDING");
    signal(app.window.pid, Signal::CONT);
    assert_eq!(screenshot(&mut mcp, &app).find(deskhand_testkit::Cover::COLOUR), None);
}

#[test]
fn the_end_of_the_server_is_told_and_a_new_one_is_used() {
    let mut desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Tk);
    let mut mcp = desktop.private_mcp(&[]);
    mcp.ok("type", json!({"window": app.title, "text": "before"}));
    let call = mcp.send("wait", json!({"window": "never", "timeout": 50}));
    desktop.stop();
    mcp.receive(call).shows("NO_DESKTOP");
    desktop.restart();
    let app = desktop.witness(Toolkit::Tk);
    mcp.ok("type", json!({"window": app.title, "text": "après"}));
    app.expect("Notes", "après");
    assert_eq!(children(mcp.pid()).into_iter().filter(|pid| is_running(*pid)).count(), 1);
}

#[test]
fn steps_leave_no_x_resources_behind() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Tk);
    let (_cover, observer, mut mcp) = (desktop.cover(), desktop.observer(), desktop.mcp(&[]));
    let mut step = || {
        let mut middle = canvas_middle(&screenshot(&mut mcp, &app));
        middle["quiet"] = json!(true);
        mcp.ok("click", by("background", &app, middle));
        expect_press_in_the_middle(&app);
        mcp.ok("clipboard", json!({}));
    };
    step();
    let before = observer.resources();
    (0..20).for_each(|_| step());
    until("the resources to be as before", || observer.resources() <= before);
}
