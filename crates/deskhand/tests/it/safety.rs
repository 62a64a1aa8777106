//! The person's bounds and the faults of apps, across real processes.

use deskhand_testkit::{CANVAS_COLOUR, Signal, Toolkit, eventually, signal, until};
use serde_json::json;

#[test]
fn a_denied_app_is_refused_by_name_point_keys_and_script_and_is_masked() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Gtk3);
    let [x, y, ..] = desktop.mcp(&[]).ok("screenshot", json!({})).image().find(CANVAS_COLOUR).unwrap();
    let mut mcp = desktop.mcp(&["--deny", "Witness-GTK3"]);
    app.clear();
    assert_eq!(mcp.ok("screenshot", json!({})).shows("masked").image().find(CANVAS_COLOUR), None);
    mcp.fails("click", json!({"x": x + 5, "y": y + 5}), "NOT_ALLOWED");
    mcp.fails("key", json!({"keys": "a"}), "NOT_ALLOWED");
    mcp.fails("observe", json!({}), "NOT_ALLOWED");
    mcp.fails("click", json!({"window": "witness-gtk3", "target": "Add one"}), "NOT_ALLOWED");
    let script = mcp.call("run", json!({"code": "await (await computer.window({app: 'witness-gtk3'})).press('a')"}));
    script.shows("NOT_ALLOWED");
    assert_eq!(app.record(), [json!(null); 0]);
}

#[test]
fn two_agents_work_on_two_apps_and_a_lease_ends_with_its_process() {
    let desktop = crate::desktop();
    let apps = ["One", "Two"].map(|title| desktop.fixture(Toolkit::Gtk3).title(title).start());
    let mut agents = [desktop.mcp(&[]), desktop.mcp(&[])];
    let texts = ["abc ".repeat(50), "XYZ ".repeat(50)];
    for (agent, app) in agents.iter_mut().zip(&apps) {
        agent.ok("click", json!({"window": app.title, "target": "textarea"}));
    }
    let calls = [0, 1].map(|at| agents[at].send("type", json!({"text": texts[at], "route": "background"})));
    for at in [0, 1] {
        assert!(!agents[at].receive(calls[at]).is_error);
        apps[at].expect("Notes", texts[at].as_str());
    }
    let [mut first, mut second] = agents;
    let click = json!({"window": "One", "target": "Add one"});
    first.ok("click", click.clone());
    second.fails("click", click.clone(), "CONTROLLER_BUSY").shows(&format!("process {}", first.pid()));
    second.ok("observe", json!({"window": "One"})).shows("Count: 1");
    first.signal(Signal::KILL);
    first.wait();
    second.ok("click", click).shows("Count: 2");
}

#[test]
fn a_stop_ends_a_held_key_in_another_process_until_the_person_resumes() {
    let desktop = crate::desktop();
    let (app, mut mcp, observer) = (desktop.witness(Toolkit::Gtk3), desktop.mcp(&[]), desktop.observer());
    let call = mcp.send("key", json!({"window": app.title, "keys": "shift+k", "hold": 200, "takeover": true}));
    until("the keys are down", || observer.snapshot().keys_down.len() == 2);
    desktop.cli(&["stop"]).ok();
    mcp.receive(call).shows("CONTROL_STOPPED").shows("sent: yes");
    assert_eq!(observer.snapshot().keys_down, [0; 0]);
    let click = json!({"window": app.title, "target": "Add one"});
    desktop.mcp(&[]).fails("click", click.clone(), "CONTROL_STOPPED");
    desktop.cli(&["resume"]).ok();
    mcp.ok("click", click).shows("Count: 1");
}

#[test]
fn a_frozen_app_is_named_and_holds_up_no_other_call_and_a_dead_one_is_gone() {
    let desktop = crate::desktop();
    let [frozen, well] = ["Frozen", "Well"].map(|title| desktop.fixture(Toolkit::Gtk3).title(title).start());
    let mut mcp = desktop.mcp(&[]);
    let button = mcp.ok("observe", json!({"window": frozen.title})).ref_of("Add one");
    signal(frozen.window.pid, Signal::STOP);
    let stuck = mcp.send("click", json!({"target": button}));
    mcp.ok("click", json!({"window": well.title, "target": "Add one"})).shows("Count: 1");
    mcp.receive(stuck).shows("APP_NOT_RESPONDING: witness-gtk3").shows("sent: no");
    signal(frozen.window.pid, Signal::CONT);
    mcp.ok("click", json!({"target": button})).shows("Count: 1");
    signal(frozen.window.pid, Signal::KILL);
    mcp.ok("wait", json!({"window": frozen.title, "gone": true}));
    mcp.fails("click", json!({"target": button}), "STALE_REF");
}

#[test]
fn stale_blocked_and_disabled_refs_send_nothing_and_a_password_shows_nowhere() {
    let desktop = crate::desktop();
    let (app, mut mcp) = (desktop.witness(Toolkit::Gtk3), desktop.mcp(&[]));
    let tree = mcp.ok("observe", json!({"window": app.title}));
    let mut click = |name: &str| mcp.call("click", json!({"target": tree.ref_of(name)}));
    click("Play").shows("Pause");
    click("Play").shows("STALE_REF").shows("sent: no");
    click("Locked").shows("NOT_ACTIONABLE").shows("disabled");
    click("Open dialog").shows(r#"button "Cancel""#);
    click("Add one").shows("NOT_ACTIONABLE").shows("Question");
    mcp.ok("click", json!({"target": "Cancel"}));
    assert_eq!((app.values("Toggle").len(), app.values("Count").len()), (1, 0));

    mcp.ok("type", json!({"target": "Password", "text": "hunter2"})).lacks("hunter2");
    app.expect("Password", "hunter2");
    for arguments in [json!({}), json!({"target": "Password"}), json!({"all": true})] {
        mcp.ok("observe", arguments).shows("(secret)").lacks("hunter2").lacks("●");
    }
}

#[test]
fn a_denied_apps_menu_is_masked_and_takes_no_click_beyond_its_window() {
    let desktop = crate::desktop();
    let (app, mut free) = (desktop.fixture(Toolkit::Qt6).arg("--entries=6").start(), desktop.mcp(&[]));
    free.ok("perform", json!({"window": app.title, "action": "place", "bounds": [100, 100, 900, 640]}));
    let closed = free.ok("screenshot", json!({"window": app.title})).image();
    free.ok("click", json!({"target": r#"button "More""#, "button": "right"}));
    let open = eventually("the menu to hang below the window", || {
        Some(free.ok("screenshot", json!({"window": app.title})).image())
            .filter(|open| open.height > closed.height + 40)
    });
    let left = (0..open.width).find(|x| open.pixel(*x, open.height - 5) != [0; 3]).unwrap();
    let (x, y) = (100 + left + 20, 100 + open.height - 10);
    let mut bound = desktop.mcp(&["--deny", "witness-qt6"]);
    assert_eq!(bound.ok("screenshot", json!({})).image().pixel(x, y), [64; 3]);
    bound.fails("click", json!({"x": x, "y": y}), "NOT_ALLOWED");
}
