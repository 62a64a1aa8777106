//! What is particular to Wayland. These run on sway, or on the compositor that `DESKHAND_TEST_DESKTOP` names.

use deskhand_testkit::{
    CANVAS_COLOUR, CANVAS_SIZE, Compositor, Cover, Desktop, Mcp, Process, Run, Signal, Toolkit, Value, Witness,
    eventually, json, signal, until, until_eq,
};

const NAME: &str = r#"textfield "Name""#;
const NOTES: &str = r#"textarea "Notes""#;

fn compositor() -> Compositor {
    Compositor::chosen().unwrap_or(Compositor::Sway)
}

fn desktop(scale: f64) -> Desktop {
    Desktop::wayland(crate::BINARY, compositor(), scale)
}

fn start(desktop: &Desktop, toolkit: Toolkit, x11: bool) -> Witness {
    let pick = |native, other| if x11 { other } else { native };
    let fixture = desktop.fixture(toolkit).env("GDK_BACKEND", pick("wayland", "x11"));
    let fixture = fixture.env("QT_QPA_PLATFORM", pick("wayland", "xcb"));
    let fixture = fixture.arg(pick("--ozone-platform=wayland", "--ozone-platform=x11"));
    let app = fixture.arg("--force-renderer-accessibility").start();
    desktop.as_person(&["wait", "--window", &app.title, "--target", r#""Canvas""#, "--timeout", "50"]).run().ok();
    app
}

/// The canvas in a screenshot of the window, which the next pixels refer to.
fn canvas(mcp: &mut Mcp, app: &Witness) -> [f64; 4] {
    eventually("the whole canvas in a screenshot", || {
        // A compositor that draws in software may be too busy with a new window to answer.
        let reply =
            Some(mcp.call("screenshot", json!({"window": app.title}))).filter(|it| !it.text.contains("TIMEOUT"))?;
        let [x, y, width, height] = reply.image().find(CANVAS_COLOUR)?;
        let whole = (width * CANVAS_SIZE[1]).abs_diff(height * CANVAS_SIZE[0]) < 3 * CANVAS_SIZE[0];
        whole.then_some([x, y, width, height].map(f64::from))
    })
}

/// How far from a point of the canvas a click arrived.
fn miss(mcp: &mut Mcp, app: &Witness, mut arguments: Value, [x, y]: [f64; 2]) -> f64 {
    app.clear();
    arguments["takeover"] = json!(true);
    mcp.ok("click", arguments);
    let press = &app.canvas("press")[0];
    (press["x"].as_f64().unwrap() - x).hypot(press["y"].as_f64().unwrap() - y)
}

fn bounds_image_and_clicks_agree(mcp: &mut Mcp, app: &Witness) {
    let [x, y, width, height] = canvas(mcp, app);
    let pixel = json!({"window": app.title, "x": (x + width / 10.0).round(), "y": (y + height / 4.0).round()});
    let by_pixel = miss(mcp, app, pixel, [30.0, 40.0]);
    let by_element = miss(mcp, app, json!({"window": app.title, "target": r#""Canvas""#}), [150.0, 80.0]);
    assert!(by_pixel < 3.0 && by_element < 3.0, "missed by {by_pixel} and by {by_element}");
}

fn all_toolkits_agree(scale: f64) {
    let desktop = desktop(scale);
    let mut mcp = desktop.private_mcp(&[]);
    for x11 in [false, true] {
        for toolkit in [Toolkit::Gtk3, Toolkit::Gtk4, Toolkit::Qt6, Toolkit::Chromium] {
            eprintln!("{toolkit:?}, under XWayland: {x11}");
            bounds_image_and_clicks_agree(&mut mcp, &start(&desktop, toolkit, x11));
        }
    }
}

#[test]
#[ignore = "slow; `cargo xtask wayland` runs it"]
fn bounds_images_and_clicks_agree_at_scale_1() {
    all_toolkits_agree(1.0);
}

#[test]
fn bounds_images_and_clicks_agree_at_scale_1_5() {
    all_toolkits_agree(1.5);
}

#[test]
#[ignore = "slow; `cargo xtask wayland` runs it"]
fn bounds_images_and_clicks_agree_at_scale_2() {
    all_toolkits_agree(2.0);
}

#[test]
fn a_window_on_a_second_display_is_seen_and_hit() {
    let mut desktop = Desktop::sized(crate::BINARY, "64x64");
    desktop.variables.0.insert("DESKHAND_TEST_DISPLAYS".into(), "2".into());
    desktop.run_compositor(compositor(), 1.0, true);
    let (app, mut mcp) = (start(&desktop, Toolkit::Gtk3, false), desktop.private_mcp(&[]));
    let displays = desktop.cli(&["list", "--what", "displays", "--json"]).json()["displays"].take();
    let [left, right] = [0, 1920].map(|x| {
        let at_x = displays.as_array().unwrap().iter().find(|display| display["bounds"]["x"] == x);
        at_x.unwrap_or_else(|| panic!("none at {x} among {displays}"))["name"].clone()
    });
    mcp.ok("perform", json!({"window": app.title, "action": "place", "bounds": [2000, 80, 900, 640]}));
    until_eq(|| desktop.window(&app.title).bounds, [2000, 80, 900, 640]);
    bounds_image_and_clicks_agree(&mut mcp, &app);

    assert_eq!(mcp.ok("screenshot", json!({"display": left})).image().find(CANVAS_COLOUR), None);
    let [x, y, width, height] = mcp.ok("screenshot", json!({"display": right})).image().find(CANVAS_COLOUR).unwrap();
    let middle = json!({"display": right, "x": x + width / 2, "y": y + height / 2});
    assert!(miss(&mut mcp, &app, middle, [150.0, 80.0]) < 3.0);
}

#[test]
fn wayland_is_driven_though_display_is_set_and_its_claims_hold() {
    let desktop = desktop(1.0);
    let (app, cover, mut mcp) = (start(&desktop, Toolkit::Gtk3, false), desktop.cover(), desktop.mcp(&[]));
    let status = desktop.cli(&["control", "--json"]).json()["status"]["desktop"].take();
    assert!(desktop.variables.get("DISPLAY").is_some() && status["platform"] == "wayland", "{status}");
    assert!(desktop.cli(&["doctor"]).ok().contains(&compositor().name()));
    let display = mcp.ok("screenshot", json!({"display": "active"})).image();
    assert_eq!(display.pixel(display.width / 2, display.height / 2), Cover::COLOUR);

    // The picture of a covered window is up to date, or says that it is of the screen.
    let before = mcp.ok("screenshot", json!({"window": app.title}));
    mcp.ok("click", json!({"target": r#"button "Add one""#})).shows("Count: 1").lacks("takeover");
    if status["capabilities"]["covered_capture"] == true {
        assert!(before.lacks("lie on top").image().find(CANVAS_COLOUR).is_some());
        until("the new count to show", || mcp.ok("screenshot", json!({})).image_bytes() != before.image_bytes());
    } else {
        before.shows("lie on top may show");
    }
    assert_eq!(cover.focus_losses(), 0);

    let keys = json!({"window": app.title, "keys": "ctrl+s"});
    mcp.close();
    desktop.mcp(&["--takeover", "never"]).fails("key", keys, "BACKGROUND_UNAVAILABLE");
    assert_eq!(app.values("Key"), [Value::Null; 0]);
}

fn type_by_keys(mcp: &mut Mcp, app: &Witness, text: &str) {
    mcp.ok("set", json!({"window": app.title, "target": NAME, "value": ""}));
    mcp.ok("type", json!({"window": app.title, "target": NAME, "text": text, "takeover": true}));
    app.expect("Name", text);
}

#[test]
fn text_is_exact_and_focus_pointer_and_clipboard_go_back() {
    let desktop = desktop(1.0);
    let apps = [start(&desktop, Toolkit::Gtk3, false), start(&desktop, Toolkit::Qt6, true)];
    let (cover, mut mcp) = (desktop.cover(), desktop.mcp(&[]));
    desktop.as_person(&["screenshot", "--display", "active", "--max-size", "1920"]).run().ok();
    desktop.as_person(&["click", "--x", "40", "--y", "900", "--count", "0"]).run().ok();
    let theirs = eventually("the pointer to arrive", || cover.pointer().filter(|[x, _]| *x == 40));
    mcp.ok("clipboard", json!({"text": "the person's"}));
    let many: String = ('\u{4e00}'..).take(300).collect();
    for app in &apps {
        for text in ["a<b> yz@#:/ YZ", "naïve Été дом 東京 🙂", &many] {
            type_by_keys(&mut mcp, app, text);
            cover.assert_undisturbed();
        }
        cover.clear();
        mcp.ok("click", json!({"window": app.title, "target": r#"button "Add one""#, "takeover": true}));
        app.expect("Count", 1);
        until_eq(|| cover.pointer(), Some(theirs));
        cover.assert_undisturbed();
    }
    mcp.ok("clipboard", json!({})).shows("the person's");
}

#[test]
fn text_is_exact_under_other_layouts_and_caps_lock() {
    let mut desktop = Desktop::sized(crate::BINARY, "64x64");
    desktop.variables.0.insert("XKB_DEFAULT_LAYOUT".into(), "de,ru".into());
    desktop.run_compositor(compositor(), 1.0, true);
    let (app, mut mcp) = (start(&desktop, Toolkit::Gtk3, false), desktop.private_mcp(&[]));
    for _ in 0..2 {
        for text in ["a<b> yz@#:/ Ölig €", "dog дом"] {
            type_by_keys(&mut mcp, &app, text);
        }
        app.clear();
        mcp.ok("key", json!({"keys": "ctrl+z"}));
        app.expect("Key", "ctrl+z");
        mcp.ok("key", json!({"keys": "CapsLock"}));
    }
}

#[test]
fn no_key_follows_the_focus_to_another_window() {
    let desktop = desktop(1.0);
    let (app, cover, mut mcp) = (start(&desktop, Toolkit::Gtk3, false), desktop.cover(), desktop.mcp(&[]));
    for _ in 0..5 {
        app.clear();
        let call = mcp
            .send("key", json!({"window": app.title, "target": NOTES, "keys": "a b c d e f g h i j", "repeat": 100}));
        until("the first key", || app.values("Key").contains(&json!("a")));
        cover.raise();
        let reply = mcp.receive(call);
        assert!(reply.text.contains("USER_INTERVENED") || !reply.is_error, "{reply:?}");
        cover.assert_undisturbed();
    }
}

#[test]
fn escape_stops_a_takeover_where_that_is_declared_and_else_reaches_the_app() {
    let desktop = desktop(1.0);
    let (app, mut mcp) = (start(&desktop, Toolkit::Gtk3, false), desktop.private_mcp(&[]));
    // After a look at the display, keys go wherever the focus is.
    desktop.as_person(&["screenshot", "--display", "active"]).run().ok();
    let escape = || desktop.as_person(&["key", "--keys", "Escape"]).run().ok();
    mcp.ok("key", json!({"window": app.title, "keys": "Escape F7"}));
    until_eq(|| app.values("Key"), ["escape", "f7"]);
    let declared = desktop.capabilities()["escape"] == true;
    assert_eq!(declared, compositor() == Compositor::Gnome);
    if declared {
        let call = mcp.send("click", json!({"target": r#""Canvas""#, "modifiers": ["shift"], "hold": 50}));
        app.canvas("press");
        escape();
        mcp.receive(call).shows("CONTROL_STOPPED").shows("sent: yes");
        app.canvas("release");
        mcp.fails("key", json!({"keys": "x"}), "CONTROL_STOPPED");
    }
    app.clear();
    escape();
    app.expect("Key", "escape");
}

#[test]
fn a_frozen_app_is_not_flooded_until_the_compositor_drops_it() {
    let desktop = desktop(1.0);
    let (app, mut mcp) = (start(&desktop, Toolkit::Gtk3, false), desktop.private_mcp(&[]));
    let call =
        mcp.send("type", json!({"window": app.title, "target": NOTES, "text": "Ab".repeat(1500), "takeover": true}));
    until("the first key", || !app.values("Key").is_empty());
    signal(app.window.pid, Signal::STOP);
    mcp.receive(call);
    signal(app.window.pid, Signal::CONT);
    mcp.ok("key", json!({"window": app.title, "keys": "F7"}));
    app.expect("Key", "f7");
}

#[test]
fn nothing_stays_down_after_a_kill() {
    let desktop = desktop(1.0);
    let (app, mut mcp) = (start(&desktop, Toolkit::Gtk3, false), desktop.private_mcp(&[]));
    mcp.send("click", json!({"window": app.title, "target": r#""Canvas""#, "modifiers": ["ctrl"], "hold": 20}));
    assert_eq!(app.canvas("press")[0]["modifiers"], json!(["ctrl"]));
    mcp.signal(Signal::KILL);
    app.canvas("release");
    type_by_keys(&mut desktop.private_mcp(&[]), &app, "plain");
}

#[test]
fn a_paste_puts_every_format_back_and_secrets_stay_unread() {
    let desktop = desktop(1.0);
    let (app, mut mcp) = (start(&desktop, Toolkit::Gtk3, false), desktop.private_mcp(&[]));
    // GNOME lets no other Wayland program at the clipboard without the focus, but XWayland's may.
    let (copier, paster) = match compositor() {
        Compositor::Gnome => ("xclip -quiet -selection clipboard", "xclip -o -selection clipboard"),
        _ => ("wl-copy -f", "wl-paste -n"),
    };
    let held = |kind: &str| desktop.command("sh").args(["-c", &format!("{paster} -t {kind}")]).run().stdout;
    let copy = |kind: &str| {
        std::fs::write(desktop.file("copied"), kind).unwrap();
        let line = format!("exec {copier} -t {kind} < copied > /dev/null 2>&1");
        let copying = Process::spawn(desktop.command("sh").args(["-c", &line]));
        until_eq(|| held(kind), kind);
        copying
    };
    let _image = copy("image/png");
    mcp.ok("type", json!({"window": app.title, "target": NAME, "text": "pasted", "paste": "text"}));
    app.expect("Name", "pasted");
    assert_eq!(held("image/png"), "image/png");

    let _secret = copy("x-kde-passwordManagerHint");
    mcp.fails("clipboard", json!({}), "NOT_ALLOWED");
    mcp.ok("clipboard", json!({"text": "outlives"}));
    mcp.close();
    assert_eq!(held("UTF8_STRING"), "outlives");
}

#[test]
fn windows_are_placed_minimized_restored_and_closed() {
    let desktop = desktop(1.0);
    let (app, mut mcp) = (start(&desktop, Toolkit::Gtk3, false), desktop.private_mcp(&[]));
    let mut perform =
        |action, bounds: Value| mcp.ok("perform", json!({"window": app.title, "action": action, "bounds": bounds}));
    perform("place", json!([100, 120, 1000, 700]));
    until_eq(|| desktop.window(&app.title).bounds, [100, 120, 1000, 700]);
    let shows = || {
        desktop.as_person(&["screenshot", "--display", "active", "--out", "screen.png"]).run().ok();
        deskhand_testkit::Image::decode(&std::fs::read(desktop.file("screen.png")).unwrap())
            .find(CANVAS_COLOUR)
            .is_some()
    };
    for (action, shown) in [("minimize", false), ("restore", true)] {
        perform(action, Value::Null);
        until_eq(shows, shown);
    }
    perform("maximize", Value::Null);
    until_eq(|| desktop.window(&app.title).bounds[2], 1920);
    perform("close", Value::Null);
    until("the app to end", || !deskhand_testkit::is_running(app.window.pid));
}

#[test]
#[ignore = "needs GNOME or KWin; `cargo xtask wayland` runs it"]
fn without_the_helper_elements_work_and_doctor_names_the_mend() {
    let mut desktop = Desktop::sized(crate::BINARY, "64x64");
    desktop.run_compositor(compositor(), 1.0, false);
    let (app, mut mcp) = (start(&desktop, Toolkit::Gtk3, false), desktop.mcp(&[]));
    mcp.ok("click", json!({"window": app.title, "target": r#"button "Add one""#})).shows("Count: 1");
    mcp.fails("click", json!({"target": r#""Canvas""#, "count": 2}), "UNSUPPORTED");
    assert_eq!(app.values("Canvas"), [Value::Null; 0]);
    assert!(desktop.cli(&["doctor"]).ok().contains("deskhand doctor --install-helper"));
    let said = desktop.cli(&["doctor", "--install-helper"]).ok();
    let path = std::path::Path::new(said.split([' ', ';']).find(|word| word.starts_with('/')).unwrap());
    assert!(path.starts_with(desktop.home.path()) && path.exists());
    desktop.cli(&["doctor", "--remove-helper"]).ok();
    assert!(!path.exists());
}
