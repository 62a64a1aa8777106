//! When a tree may come from memory. Apps here change without any event.

use deskhand_core::Toolkit;
use serde_json::json;

use crate::desk::{Client, Desk};
use crate::fake::World;

/// A client whose next read of the editor would come from memory, and the desk.
fn resting() -> (Desk, Client) {
    let desk = Desk::new();
    desk.world().painted = Some(std::time::Instant::now());
    let client = desk.agent();
    client.text("observe", json!({"window": "editor"}));
    (desk, client)
}

fn asks_the_app(desk: &Desk, client: &Client) -> bool {
    let before = desk.world().sleeps;
    client.text("observe", json!({"window": "editor"}));
    desk.world().sleeps != before
}

#[test]
fn an_app_that_has_done_nothing_is_not_asked_again() {
    let (desk, client) = resting();
    assert!(!asks_the_app(&desk, &client) && !asks_the_app(&desk, &client));
    assert!(client.text("observe", json!({"window": "editor", "all": true})).contains("Save As"));
}

#[test]
fn any_sign_of_life_brings_a_fresh_read() {
    let signs: [fn(&mut World); 5] = [
        |world| world.sleeps += 1,
        |world| world.awake = true,
        |world| world.painted = Some(std::time::Instant::now()),
        |world| world.painted = None,
        |world| world.windows[1].0.bounds.height += 1,
    ];
    for sign in signs {
        let (desk, client) = resting();
        desk.world().node("Ready").name = "Changed".into();
        sign(&mut desk.world());
        assert!(client.text("observe", json!({"window": "editor"})).contains("Changed"));
    }
}

#[test]
fn the_reply_to_an_action_is_never_from_memory() {
    let (desk, client) = resting();
    desk.on("Save Perform", |world| world.node("Ready").name = "Saved".into());
    assert!(client.text("click", json!({"target": "button \"Save\""})).contains("Saved"));
}

#[test]
fn a_browser_that_has_just_painted_and_an_unknown_toolkit_are_always_asked() {
    for toolkit in [Toolkit::Chromium, Toolkit::Java] {
        let (desk, client) = resting();
        desk.world().toolkit = toolkit;
        desk.world().painted = Some(std::time::Instant::now() + std::time::Duration::from_secs(60));
        assert!((0..3).all(|_| asks_the_app(&desk, &client)), "{toolkit}");
    }
}
