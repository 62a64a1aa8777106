use deskhand_testkit::{Toolkit, json, until_eq};

use super::{by, ideographs};

const TEXT: &str = "a<b> yz@#:/^`~{|} Été Ölig ıİiI dog дом ñ";

#[test]
fn text_is_exact_under_every_layout_and_with_caps_lock() {
    let desktop = crate::desktop();
    let apps = [Toolkit::Gtk3, Toolkit::Qt6].map(|toolkit| desktop.witness(toolkit));
    let (cover, observer, mut mcp) = (desktop.cover(), desktop.observer(), desktop.mcp(&[]));
    for app in &apps {
        mcp.ok("click", by("background", app, json!({"target": r#"textarea "Notes""#})));
    }
    for (layout, group, caps_lock) in
        [("us", 0, 2), ("de", 0, 0), ("fr", 0, 2), ("tr", 0, 0), ("us,ru", 0, 0), ("us,ru", 1, 2)]
    {
        desktop.run("setxkbmap", &["-layout", layout]);
        observer.lock_keyboard(caps_lock, group);
        let before = observer.snapshot();
        assert_eq!((before.locks, before.group), (caps_lock, group));
        for (app, route) in apps.iter().flat_map(|app| [(app, "background"), (app, "takeover")]) {
            let text = format!("{TEXT} {layout} {group} {route}");
            mcp.ok("key", by(route, app, json!({"keys": "ctrl+a", "quiet": true})));
            mcp.ok("type", by(route, app, json!({"text": text, "quiet": true})));
            app.expect("Notes", text);
            until_eq(|| observer.snapshot(), before.clone());
        }
    }
    cover.assert_undisturbed();
}

#[test]
fn more_characters_than_spare_keys_reach_a_slow_app() {
    let desktop = crate::desktop();
    let slow = desktop.fixture(Toolkit::Gtk3).arg("--key-delay=4").start();
    // These two answer no pings.
    let [tk, xterm] = [Toolkit::Tk, Toolkit::Xterm].map(|toolkit| desktop.witness(toolkit));
    let (cover, observer, mut mcp) = (desktop.cover(), desktop.observer(), desktop.mcp(&[]));
    let before = observer.snapshot();
    mcp.ok("click", by("background", &slow, json!({"target": r#"textarea "Notes""#})));
    for (app, route, count) in [(&slow, "background", 300), (&tk, "background", 60), (&xterm, "takeover", 60)] {
        let text = format!("naïve 🙂 {}", ideographs(count));
        mcp.ok("type", by(route, app, json!({"text": text})));
        app.expect("Notes", text);
        until_eq(|| observer.snapshot(), before.clone());
    }
    cover.assert_undisturbed();
}

#[test]
fn two_agents_share_the_spare_keys() {
    let desktop = crate::desktop();
    let apps =
        ["One", "Other"].map(|title| desktop.fixture(Toolkit::Tk).title(title).arg(&format!("--app={title}")).start());
    let (_cover, observer) = (desktop.cover(), desktop.observer());
    let before = observer.snapshot();
    let texts = [ideographs(40), ideographs(50).chars().rev().collect()];
    let mut agents = [desktop.mcp(&[]), desktop.mcp(&[])];
    let calls = [0, 1].map(|n| agents[n].send("type", by("background", &apps[n], json!({"text": texts[n]}))));
    for n in [0, 1] {
        agents[n].receive(calls[n]).shows("typed");
        apps[n].expect("Notes", texts[n].as_str());
    }
    assert_eq!(observer.snapshot(), before);
}
