//! The person stays in charge.

use base64::prelude::{BASE64_STANDARD, Engine};
use deskhand_core::{Answer, Code, Rect, Role, Sent, Toolkit, WindowId, limits};
use deskhand_engine::{Policy, StopSwitch, Takeover};
use serde_json::{Value, json};

use crate::desk::{Desk, node, window};

fn inputs() -> Vec<(&'static str, Value)> {
    let mut calls = vec![
        ("click", json!({"target": "Save"})),
        ("click", json!({"x": 5, "y": 5})),
        ("type", json!({"text": "a"})),
        ("key", json!({"keys": "a"})),
        ("set", json!({"target": "Name", "value": "a"})),
        ("select", json!({"target": "textarea"})),
        ("scroll", json!({"direction": "down"})),
        ("drag", json!({"from": "Save", "to": "Wrap"})),
        ("perform", json!({"action": "close"})),
        ("perform", json!({"action": "minimize"})),
        ("menu", json!({"path": ["File", "Save As"]})),
    ];
    calls.iter_mut().for_each(|(_, arguments)| arguments["window"] = "editor".into());
    calls.push(("open", json!({"app": "editor"})));
    calls
}

fn other_changes() -> [(&'static str, Value); 3] {
    [
        ("clipboard", json!({"text": "a"})),
        ("hold", json!({"keys": "a", "down": true})),
        ("control", json!({"action": "acquire"})),
    ]
}

#[test]
fn read_only_refuses_every_change_and_no_read() {
    let desk = Desk::new();
    let mut in_a_run = desk.client(Policy::default());
    in_a_run.context.read_only = true;
    for client in [desk.client(Policy { read_only: true, ..Policy::default() }), in_a_run] {
        for (tool, arguments) in inputs().into_iter().chain(other_changes()) {
            client.refused(tool, arguments, Code::NotAllowed);
        }
        for tool in ["observe", "screenshot", "menu", "wait"] {
            client.text(tool, json!({"window": "editor"}));
        }
    }
    assert_eq!(desk.log(), [""; 0]);
}

#[test]
fn a_denied_app_is_shut_by_every_door() {
    let names = |name: &str| vec![name.to_owned()];
    for policy in
        [Policy { deny: names(" Editor"), ..Policy::default() }, Policy { allow: names("MAIL"), ..Policy::default() }]
    {
        let desk = Desk::new();
        // Its menu reaches over the allowed window.
        desk.world().popup = Some((WindowId(1), Rect::new(450, 300, 200, 200)));
        let client = desk.client(policy);
        let reads =
            ["observe", "screenshot", "wait", "find", "inspect"].map(|tool| (tool, json!({"window": "editor"})));
        for (tool, arguments) in inputs().into_iter().chain(reads) {
            client.refused(tool, arguments, Code::NotAllowed);
        }
        assert!(!client.text("list", json!({})).contains("notes.txt"));
        assert!(!client.refused("observe", json!({"window": "notes"}), Code::NotFound).contains("notes.txt"));

        let png = BASE64_STANDARD.decode(client.call("screenshot", json!({})).unwrap().image.unwrap().data).unwrap();
        let mut pixels = vec![0; 960 * 540 * 3];
        png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap().next_frame(&mut pixels).unwrap();
        let shade = |x: usize, y: usize| pixels[3 * (960 * y + x)];
        assert_eq!([shade(100, 100), shade(499, 399), shade(300, 80), shade(700, 200)], [64, 64, 64, 255]);
        assert_eq!([shade(620, 350), shade(550, 480), shade(660, 350)], [64, 64, 255]);
        client.refused("click", json!({"x": 300, "y": 200}), Code::NotAllowed);
        client.refused("click", json!({"x": 620, "y": 350}), Code::NotAllowed);
        client.refused("drag", json!({"path": [[700, 200], [300, 200]]}), Code::NotAllowed);
        client.refused("inspect", json!({"point": [300, 200]}), Code::NotAllowed);

        let mut world = desk.world();
        (world.windows[0].0.focused, world.windows[1].0.focused) = (false, true);
        world.clipboard = (Some("copied there".into()), Some(world.windows[1].0.pid));
        drop(world);
        client.refused("key", json!({"keys": "a", "display": "active"}), Code::NotAllowed);
        client.refused("hold", json!({"keys": "a", "down": true}), Code::NotAllowed);
        client.refused("clipboard", json!({}), Code::NotAllowed);
        assert_eq!(desk.log(), [""; 0]);
    }
}

#[test]
fn password_managers_are_denied_unless_allowed_by_name() {
    let desk = Desk::new();
    desk.world().windows.push(window(5, "keepassxc", "Vault", vec![node(Role::Button, "Copy")]));
    let client = desk.client(Policy::default());
    client.refused("observe", json!({"window": "keepassxc"}), Code::NotAllowed);
    client.refused("open", json!({"app": "KeePassXC"}), Code::NotAllowed);
    let allowed = desk.client(Policy { allow: vec!["KeePassXC".into()], ..Policy::default() });
    assert!(allowed.text("observe", json!({"window": "Vault"})).contains("Copy"));
}

#[test]
fn a_password_is_in_no_reply() {
    let desk = Desk::new();
    desk.world().toolkit = Toolkit::Qt;
    let agent = desk.agent();
    let calls = [
        ("observe", json!({"target": "Password", "elements": true})),
        ("observe", json!({"query": "hunter"})),
        ("inspect", json!({"target": "Password"})),
        ("find", json!({"value": "hunter2"})),
        ("wait", json!({"text": "hunter", "timeout": 0})),
        ("select", json!({"target": "Password"})),
    ];
    for (tool, arguments) in calls {
        assert!(!format!("{:?}", agent.call(tool, arguments)).contains("hunter2"), "{tool}");
    }
    for (tool, field) in [("type", "text"), ("set", "value"), ("key", "keys")] {
        let outcome = agent.call(tool, json!({"target": "Password", field: "z q"})).unwrap();
        assert!(outcome.secret && !format!("{outcome:?}").contains("z q"), "{outcome:?}");
    }
}

#[test]
fn a_stop_ends_typing_at_once_in_every_client_until_the_person_resumes() {
    let desk = Desk::new();
    let (agent, switch) = (desk.agent(), StopSwitch::new(desk.home.path()));
    let home = desk.home.path().to_owned();
    desk.on("sent text stop", move |_| StopSwitch::new(&home).stop().unwrap());
    let error = agent.call("type", json!({"text": "stop".repeat(100)})).unwrap_err();
    assert_eq!((error.code, error.sent, desk.log().len()), (Code::ControlStopped, Sent::Yes, 1));
    assert!(error.message.contains("32 of 400") && desk.world().open_channels == 0, "{error}");
    let other = desk.agent();
    other.text("control", json!({"action": "release"}));
    for (tool, arguments) in inputs().into_iter().chain(other_changes()) {
        other.refused(tool, arguments, Code::ControlStopped);
    }
    assert!(switch.resume().unwrap());
    agent.text("click", json!({"target": "Wrap"}));
}

#[test]
fn escape_stops_every_client_and_stepping_in_ends_only_the_step() {
    for (code, stops) in [(Code::ControlStopped, true), (Code::UserIntervened, false)] {
        let desk = Desk::new();
        desk.world().interruption = Some((2, code));
        let error = desk.agent().call("type", json!({"text": "x".repeat(100), "takeover": true})).unwrap_err();
        assert!(error.code == code && error.message.contains("64 of 100"), "{error}");
        assert_eq!(desk.agent().call("click", json!({"target": "Wrap"})).is_err(), stops);
    }
}

#[test]
fn a_stop_releases_what_is_held_between_calls() {
    let desk = Desk::new();
    let agent = desk.agent();
    agent.text("hold", json!({"keys": "shift", "down": true}));
    assert_eq!(desk.world().open_channels, 1);
    StopSwitch::new(desk.home.path()).stop().unwrap();
    let deadline = deskhand_core::Deadline::after(std::time::Duration::from_secs(20));
    while desk.world().open_channels > 0 {
        assert!(!deadline.passed());
        std::thread::yield_now();
    }
}

#[test]
fn an_agents_own_stop_binds_it_alone() {
    let desk = Desk::new();
    let agent = desk.agent();
    agent.text("control", json!({"action": "stop"}));
    agent.refused("click", json!({"target": "Wrap"}), Code::ControlStopped);
    desk.agent().text("click", json!({"target": "Wrap"}));
}

#[test]
fn a_takeover_needs_the_policys_and_the_persons_leave() {
    let desk = Desk::new();
    let real = json!({"window": "editor", "keys": "a", "takeover": true});
    let never = desk.client(Policy { takeover: Takeover::Never, ..Policy::default() });
    never.refused("key", real.clone(), Code::BackgroundUnavailable);
    never.refused("perform", json!({"window": "editor", "action": "raise"}), Code::BackgroundUnavailable);
    never.refused("open", json!({"app": "editor", "activate": true}), Code::BackgroundUnavailable);
    drop(never);
    let asking = desk.client(Policy { takeover: Takeover::Ask, ..Policy::default() });
    for answer in [Answer::Denied, Answer::NoUi, Answer::Unanswered] {
        desk.world().answer = Some(answer);
        assert!(asking.refused("key", real.clone(), Code::BackgroundUnavailable).contains(&answer.to_string()));
        assert!(asking.text("control", json!({"action": "acquire"})).starts_with(&answer.to_string()));
    }
    assert_eq!(desk.log(), [""; 0]);
    desk.world().answer = Some(Answer::Granted);
    asking.text("control", json!({"action": "acquire"}));
    desk.world().answer = Some(Answer::Denied);
    assert!(asking.text("key", real.clone()).contains("(takeover)"));
    asking.text("control", json!({"action": "release"}));
    asking.refused("key", real, Code::BackgroundUnavailable);
}

#[test]
fn a_takeover_waits_for_a_pause_that_may_never_come() {
    let desk = Desk::new();
    desk.world().user_active = true;
    desk.agent().refused("key", json!({"keys": "a", "takeover": true}), Code::UserIntervened);
    assert_eq!(desk.log(), [""; 0]);
}

#[test]
fn one_client_acts_on_an_app_at_a_time() {
    let desk = Desk::new();
    let (first, second) = (desk.agent(), desk.agent());
    first.text("click", json!({"target": "Wrap"}));
    assert!(second.refused("click", json!({"target": "Wrap"}), Code::ControllerBusy).contains("tester (process"));
    second.text("observe", json!({"window": "editor"}));
    second.text("click", json!({"window": "mail", "target": "Send"}));
    drop(first);
    second.text("click", json!({"window": "editor", "target": "Wrap"}));
}

#[test]
fn a_locked_screen_is_neither_read_nor_operated() {
    let desk = Desk::new();
    let agent = desk.agent();
    desk.world().locked = true;
    for (tool, arguments) in inputs().into_iter().chain([("observe", json!({})), ("screenshot", json!({}))]) {
        agent.refused(tool, arguments, Code::ScreenLocked);
    }
    assert!(agent.text("control", json!({})).contains("locked"));
}

#[test]
fn a_frozen_app_is_never_reported_as_clicked() {
    let desk = Desk::new();
    let agent = desk.agent();
    desk.on("Save", |world| world.frozen = Some(world.windows[1].0.pid));
    let error = agent.call("click", json!({"target": "Save"})).unwrap_err();
    assert_eq!((error.code, error.sent), (Code::AppNotResponding, Sent::Yes));
    agent.refused("click", json!({"target": "Save"}), Code::AppNotResponding);
    agent.text("observe", json!({"window": "mail"}));
}

#[test]
fn names_from_a_lost_desktop_reach_nothing_on_the_next() {
    let desk = Desk::new();
    let agent = desk.agent();
    desk.world().lost = true;
    agent.refused("list", json!({}), Code::NoDesktop);
    desk.world().lost = false;
    agent.refused("click", json!({"target": "e4"}), Code::StaleRef);
    agent.refused("key", json!({"window": "w1", "keys": "a"}), Code::NotFound);
    assert!(agent.text("observe", json!({"window": "editor"})).contains("button \"Save\""));
}

#[test]
fn past_a_limit_the_refusal_is_short() {
    let desk = Desk::new();
    let agent = desk.agent();
    let calls = [
        ("type", json!({"text": "a".repeat(limits::TEXT + 1)})),
        ("type", json!({"text": "a\n".repeat(limits::KEYED_TEXT)})),
        ("key", json!({"keys": "a", "repeat": 1001})),
        ("key", json!({"keys": "a ".repeat(100), "repeat": 1000})),
        ("click", json!({"target": "a".repeat(limits::WORDS + 1)})),
        ("click", json!({"target": "group > ".repeat(100) + "button"})),
        ("screenshot", json!({"max_size": 100_000})),
    ];
    for (tool, arguments) in calls {
        assert!(agent.refused(tool, arguments, Code::InvalidArgument).len() < 300);
    }
    assert_eq!(desk.log(), [""; 0]);
}
