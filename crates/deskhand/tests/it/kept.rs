//! Trees that are answered from memory, while another process changes the app at random. The system is the witness:
//! a read that did not wake the app came from memory, and must be what a new process reads.

use deskhand_testkit::{Mcp, Signal, Toolkit, Witness, eventually, signal};
use proptest::prelude::RngExt as _;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

fn wakings(app: &Witness) -> String {
    let status = std::fs::read_to_string(format!("/proc/{}/status", app.window.pid)).unwrap();
    status.lines().filter(|line| line.contains("ctxt_switches")).collect()
}

/// Without refs and the state's number, which differ between clients.
fn observe(client: &mut Mcp, app: &Witness) -> String {
    let text = client.ok("observe", json!({"window": app.title})).text;
    let lines = text.split_once('\n').unwrap().1;
    lines.split("[ref=").map(|part| part.trim_start_matches(|it: char| it == 'e' || it.is_ascii_digit())).collect()
}

/// `None` if the app was asked.
fn recalled(reader: &mut Mcp, app: &Witness) -> Option<String> {
    let before = wakings(app);
    Some(observe(reader, app)).filter(|_| wakings(app) == before)
}

fn change(random: &mut TestRng, toolkit: Toolkit) -> (&'static str, Value) {
    let number: u32 = random.random_range(1..100);
    let table = r#"table "Items""#;
    // A blinking caret keeps a browser from resting.
    match random.random_range(0..if toolkit == Toolkit::Chromium { 4 } else { 8 }) {
        0 => ("scroll", json!({"target": table, "direction": if number.is_multiple_of(3) { "up" } else { "down" }})),
        1 => ("click", json!({"target": r#"button "Add one""#})),
        2 => ("click", json!({"target": r#"checkbox "Subscribe""#})),
        3 => ("set", json!({"target": r#"slider "Volume""#, "value": number.to_string()})),
        4 => ("click", json!({"target": format!("{table} > row #{}", 3 + number % 6)})),
        5 => ("set", json!({"target": r#"textfield "Name""#, "value": format!("Ada {number}")})),
        6 => ("type", json!({"target": r#"textarea "Notes""#, "text": format!("{number} ")})),
        _ => ("perform", json!({"action": "place", "bounds": [50, 50, 900 + number, 560 + 2 * number]})),
    }
}

fn walk(toolkit: Toolkit, steps: usize) {
    let desktop = crate::desktop();
    let app = desktop.fixture(toolkit).rows(300).arg("--echo").start();
    let (mut reader, mut other) = (desktop.mcp(&[]), desktop.private_mcp(&[]));
    other.ok("wait", json!({"window": app.title, "text": "Value 9"}));
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[toolkit as u8; 32]);
    let mut seen = std::collections::HashSet::new();
    for step in 0..steps {
        let (tool, mut arguments) = change(&mut random, toolkit);
        arguments["window"] = app.title.clone().into();
        let call = other.send(tool, arguments.clone());
        // Some changes fall into the middle of a read.
        (0..random.random_range(0..4)).for_each(|_| drop(observe(&mut reader, &app)));
        let reply = other.receive(call);
        assert!(!reply.is_error, "{tool} {arguments}: {}", reply.text);
        // The first look is at once, when a stale tree would be most likely.
        let kept = eventually("a read from memory", || recalled(&mut reader, &app));
        assert_eq!(kept, observe(&mut desktop.mcp(&[]), &app), "step {step}, after {tool} {arguments}");
        seen.insert(kept);
        eventually("a tree that is kept for the next change", || recalled(&mut reader, &app));
    }
    assert!(seen.len() > steps / 2, "the walk met only {} states", seen.len());
}

#[test]
fn gtk3() {
    walk(Toolkit::Gtk3, 24);
}

#[test]
fn gtk4() {
    walk(Toolkit::Gtk4, 12);
}

#[test]
fn qt() {
    walk(Toolkit::Qt6, 24);
}

#[test]
fn a_change_without_an_event_is_seen_at_once() {
    let desktop = crate::desktop();
    let (app, mut reader) = (desktop.witness(Toolkit::Qt6), desktop.mcp(&[]));
    for count in 1..=30 {
        eventually("a read from memory", || recalled(&mut reader, &app));
        if count % 3 == 0 {
            signal(app.window.pid, Signal::USR2);
        } else {
            // This one falls into a read.
            observe(&mut desktop.mcp(&[]), &app);
            let read = reader.send("observe", json!({"window": app.title}));
            signal(app.window.pid, Signal::USR1);
            reader.receive(read);
        }
        app.expect("Unannounced", count);
        let (row, tree) = (format!("\"Item 1{0} | Value 1{0}\"", "!".repeat(count)), observe(&mut reader, &app));
        assert!(tree.contains(&row), "no {row} in:\n{tree}");
    }
}

#[test]
fn chromium() {
    walk(Toolkit::Chromium, 6);
}
