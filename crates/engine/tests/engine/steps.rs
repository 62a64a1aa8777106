//! Actions: their routes, their replies, and what they refuse.

use deskhand_core::{Code, Node, Role, Sent, States, Toolkit};
use deskhand_engine::Policy;
use insta::assert_snapshot;
use serde_json::json;

use crate::desk::{Desk, dialog, holding, node, unnamed, window, with};

#[test]
fn a_reply_tells_what_changed_or_that_nothing_did() {
    let desk = Desk::new();
    let agent = desk.agent();
    assert_snapshot!(agent.text("click", json!({"target": "Save"})), @r#"
    clicked button "Save" [ref=e8] (semantic) state=s2
    no change seen
    "#);
    desk.on("Save", |world| {
        world.windows[1].0.title = "saved.txt".into();
        world.windows[1].1.children.push(node(Role::Text, "Saved"));
    });
    assert_snapshot!(agent.text("click", json!({"target": "Save"})), @r#"
    clicked button "Save" [ref=e8] (semantic) state=s3
    ~ window w1 "saved.txt"
    + - text "Saved" [ref=e16]
    "#);
}

#[test]
fn a_dialog_comes_with_its_tree_blocks_its_owner_and_gives_the_focus_back() {
    let desk = Desk::new();
    let agent = desk.agent();
    desk.on("Save As", |world| {
        world.windows.push(dialog());
        (world.windows[0].0.focused, world.windows[2].0.focused) = (false, true);
    });
    desk.on("OK", |world| drop(world.windows.pop()));
    assert_snapshot!(agent.text("menu", json!({"path": ["file", "Save As"]})), @r#"
    picked "file > Save As" in window w1 "notes.txt" (semantic) state=s2
    opened window w3 "Question" app=editor (modal)
    - button "OK" [ref=e16]
    "#);
    assert_eq!(desk.log(), ["Save As… Perform(\"press\")", "Raise Inbox"]);
    assert!(agent.refused("click", json!({"target": "e4"}), Code::NotActionable).contains("Question"));
    assert!(agent.text("click", json!({"target": "OK"})).contains("\nclosed window w3 \"Question\""));
    agent.text("click", json!({"target": "Save"}));
}

#[test]
fn refs_are_checked_just_before_the_action() {
    let desk = Desk::new();
    let agent = desk.agent();
    let reference = |target: &str| agent.call("inspect", json!({"target": target})).unwrap().target.unwrap().r#ref;
    let (save, row, undo, wrap) = (reference("Save"), reference("row \"a.txt\""), reference("Undo"), reference("Wrap"));
    desk.world().node("Save").name = "Delete all".into();
    desk.world().node("Files").children.remove(0);
    assert!(agent.refused("click", json!({"target": save}), Code::StaleRef).contains("Delete all"));
    agent.refused("click", json!({"target": row}), Code::StaleRef);
    agent.refused("click", json!({"target": undo}), Code::NotActionable);
    agent.refused("click", json!({"target": "e999"}), Code::NotFound);
    agent.refused("click", json!({"target": wrap, "window": "mail"}), Code::InvalidArgument);
    agent.refused("menu", json!({"path": ["File", "Print"]}), Code::NotActionable);
    desk.world().node("Wrap").states.insert(States::OFFSCREEN);
    agent.refused("click", json!({"target": wrap}), Code::NotActionable);
    desk.world().windows[1].1.children.push(with(Role::Dialog, "Cookies", States::MODAL, None));
    assert!(agent.refused("click", json!({"target": "textarea"}), Code::NotActionable).contains("Cookies"));
    assert_eq!(desk.log(), [""; 0]);
}

#[test]
fn a_step_that_follows_at_once_still_checks_its_target() {
    let desk = Desk::new();
    let agent = desk.agent();
    agent.text("click", json!({"target": "Wrap"}));
    desk.world().node("Save").name = "Delete all".into();
    agent.refused("click", json!({"target": "e8"}), Code::StaleRef);
}

#[test]
fn what_happened_between_calls_comes_with_the_next_reply() {
    let desk = Desk::new();
    let agent = desk.agent();
    desk.world().node("Notes").value = Some("late".into());
    desk.world().windows.push(window(6, "editor", "Preview", vec![]));
    let reply = agent.text("click", json!({"target": "Wrap"}));
    assert!(reply.contains(": \"late\"") && reply.contains("opened window w2 \"Preview\""), "{reply}");
    assert!(agent.text("key", json!({"keys": "a"})).contains("in window w1"));
}

#[test]
fn a_label_that_changes_by_itself_is_not_taken_for_the_effect() {
    let desk = Desk::new();
    let agent = desk.agent();
    desk.world().node("Ready").name = "Frame 1".into();
    desk.on("Save", |world| world.node("Ready").name += "0");
    for _ in 0..2 {
        assert_eq!(agent.call("click", json!({"target": "Save"})).unwrap().changed, Some(false));
    }
}

#[test]
fn a_mistyped_selector_names_the_nearest_and_sends_nothing() {
    let desk = Desk::new();
    assert_snapshot!(desk.agent().refused("click", json!({"target": "button \"Svae\"", "timeout": 0}), Code::NotFound), @r#"
    nothing matches button "Svae" in window w1 "notes.txt"; the nearest are:
    - button "Save" [ref=e8]
    "#);
    assert_eq!(desk.log(), [""; 0]);
}

#[test]
fn input_never_goes_to_the_persons_window_by_default() {
    let desk = Desk::new();
    desk.client(Policy::default()).refused("type", json!({"text": "hello"}), Code::NotFound);
    let agent = desk.agent();
    desk.world().windows.pop();
    agent.refused("key", json!({"keys": "Return"}), Code::NotFound);
    assert_eq!(desk.log(), [""; 0]);
}

#[test]
fn set_reads_back_before_it_reports_success() {
    let desk = Desk::new();
    let agent = desk.agent();
    assert!(agent.text("set", json!({"target": "Wrap", "value": " TRUE "})).contains("(checked)"));
    assert!(agent.text("set", json!({"target": "Wrap", "value": "on"})).contains("already"));
    assert_eq!(desk.log().len(), 1);
    let clamped = agent.call("set", json!({"target": "slider", "value": "250"})).unwrap_err();
    assert!(clamped.sent == Sent::Yes && clamped.message.contains(": \"100\""), "{clamped}");
    agent.text("set", json!({"target": "textarea", "value": ""}));
    assert_eq!(desk.world().node("Notes").value.as_deref(), Some(""));
}

#[test]
fn text_that_does_not_show_is_unconfirmed_and_is_not_sent_again() {
    let desk = Desk::new();
    let agent = desk.agent();
    assert!(!agent.text("type", json!({"target": "Name", "text": "Ada"})).contains("unconfirmed"));
    desk.world().stubborn = true;
    assert!(agent.text("type", json!({"target": "Name", "text": "Ada"})).contains("unconfirmed"));
    assert_eq!(desk.log().len(), 2);
}

#[test]
fn keys_follow_the_field_that_was_written_to() {
    let desk = Desk::new();
    desk.world().toolkit = Toolkit::Qt;
    let agent = desk.agent();
    agent.text("set", json!({"target": "Name", "value": "Ada"}));
    agent.text("key", json!({"keys": "CMD+Enter"}));
    assert_eq!(desk.log()[1..], ["Name Focus", "sent +ctrl", "sent +Return", "sent -Return", "sent -ctrl"]);
}

#[test]
fn each_toolkit_gets_the_route_that_it_accepts() {
    for (toolkit, first) in
        [(Toolkit::Gtk3, "sent"), (Toolkit::Chromium, "sent"), (Toolkit::Gtk4, "real"), (Toolkit::Unknown, "real")]
    {
        let desk = Desk::new();
        desk.world().toolkit = toolkit;
        let reply = desk.agent().text("click", json!({"target": "row \"a.txt\"", "count": 2}));
        assert_eq!(desk.log()[0], format!("{first} move 160,135"));
        assert_eq!(reply.contains("(takeover)"), first == "real");
    }
}

#[test]
fn two_single_clicks_are_not_taken_for_a_double_click() {
    let desk = Desk::new();
    let agent = desk.agent();
    for _ in 0..2 {
        agent.text("click", json!({"target": "row \"a.txt\"", "quiet": true}));
    }
    let log = desk.log();
    assert_ne!(log[0], log[3]);
}

#[test]
fn an_ambiguous_selection_is_refused_until_its_context_tells() {
    let desk = Desk::new();
    let agent = desk.agent();
    agent.refused("select", json!({"target": "textarea", "text": "one"}), Code::Ambiguous);
    agent.text("select", json!({"target": "textarea", "text": "one", "prefix": "two"}));
    agent.text("select", json!({"target": "textarea", "text": "two", "caret": "end"}));
    assert_eq!(desk.log(), ["Notes SelectText(8..11)", "Notes SelectText(7..7)"]);
}

#[test]
fn a_paste_offers_both_formats_and_puts_the_clipboard_back() {
    let desk = Desk::new();
    let agent = desk.agent();
    agent.text("type", json!({"text": "**a**", "paste": "markdown"}));
    agent.text("type", json!({"text": "<p>a &amp; <b>b</b></p>", "paste": "html"}));
    let log = desk.log();
    assert_eq!(log[0], r#"offer [Html("<p><strong>a</strong></p>\n"), Text("**a**")]"#);
    assert!(log[5] == "clipboard back" && log[6].ends_with(r#"Text("a & b")]"#), "{log:?}");
}

#[test]
fn open_starts_an_app_once_behind_the_persons_window() {
    let desk = Desk::new();
    desk.world().windows.pop();
    desk.on("launch", |world| {
        world.windows.push(window(7, "editor", "Untitled", vec![node(Role::Button, "New")]));
        (world.windows[0].0.focused, world.windows[1].0.focused) = (false, true);
    });
    let client = desk.client(Policy::default());
    assert!(client.refused("open", json!({"app": "edtor"}), Code::NotFound).contains("\"Editor\""));
    assert!(client.text("open", json!({"app": "editor"})).ends_with("- button \"New\" [ref=e1]"));
    assert!(client.text("open", json!({"app": "Editor"})).starts_with("already open"));
    assert_eq!(desk.log(), ["launch Editor", "Raise Inbox"]);
}

#[test]
fn a_line_end_stays_a_key_where_the_words_are_pasted() {
    let desk = Desk::new();
    desk.world().input_method = true;
    desk.agent().text("type", json!({"text": "news\n"}));
    let log = desk.log().join("; ").to_lowercase();
    assert!(log.split_once("news").is_some_and(|(_, later)| later.contains("return")), "{log}");
}

#[test]
fn a_clocks_first_tick_is_not_taken_for_the_effect_but_a_jump_is() {
    let times = [
        ("12:00:59", "12:01:00", false),
        ("Mon 9:59 PM", "Mon 10:00 PM", false),
        ("0:10 / 3:20", "0:09 / 3:20", false),
        ("0:10 / 3:20", "0:40 / 3:20", true),
        ("Saved 12:00", "Failed 12:01", true),
        ("3 at 12:00", "4 at 12:01", true),
        ("Count: 1", "Count: 2", true),
    ];
    for (before, after, is_effect) in times {
        let desk = Desk::new();
        desk.world().node("Ready").name = before.into();
        desk.on("Save", move |world| world.node("Ready").name = after.into());
        assert_eq!(desk.agent().call("click", json!({"target": "Save"})).unwrap().changed, Some(is_effect), "{after}");
    }
}

#[test]
fn an_entry_that_is_scrolled_out_of_its_menu_is_picked_and_a_hidden_one_is_not() {
    let desk = Desk::new();
    let agent = desk.agent();
    desk.on("sent -Right", |world| {
        let away = |name| with(Role::MenuItem, name, States::OFFSCREEN, None);
        let entries = vec![node(Role::MenuItem, "First"), away("Last"), Node { bounds: None, ..away("Hidden") }];
        world.windows[1].1.children.push(holding(unnamed(Role::Menu, "popup"), entries));
    });
    desk.on("Last", |world| drop(world.windows[1].1.children.pop()));
    agent.text("click", json!({"target": "Save", "button": "right", "menu": ["Last"]}));
    assert_eq!(desk.log().pop().unwrap(), "Last Perform(\"press\")");
    let hidden = agent.call("click", json!({"target": "Save", "button": "right", "menu": ["Hidden"]})).unwrap_err();
    assert_eq!(hidden.code, Code::NotFound);
}

#[test]
fn a_moved_scrollbar_and_a_new_title_are_effects() {
    let desk = Desk::new();
    desk.world().windows[1].1.children.push(with(Role::Scrollbar, "bar of notes", States::NUMERIC, Some("0")));
    let agent = desk.agent();
    let scroll = || agent.call("scroll", json!({"target": "textarea", "notches": [0, 1]})).unwrap();
    desk.on("sent wheel", |world| world.node("bar of notes").value = Some("60".into()));
    let (moved, at_the_end) = (scroll(), scroll());
    assert!(moved.changed == Some(true) && !moved.text.contains("no change"), "{}", moved.text);
    assert!(at_the_end.changed == Some(false) && at_the_end.text.contains("no change"), "{}", at_the_end.text);
    desk.on("Save Perform", |world| world.windows[1].0.title = "notes.txt (saved)".into());
    assert_eq!(agent.call("click", json!({"target": "button \"Save\""})).unwrap().changed, Some(true));
}

#[test]
fn a_combo_box_that_tells_no_choice_is_set_unconfirmed() {
    let desk = Desk::new();
    desk.world().windows[1].1.children.push(node(Role::Combobox, "Align"));
    desk.on("sent -Left", |world| {
        let children = &mut world.windows[1].1.children;
        if children.pop_if(|last| last.role == Role::List).is_none() {
            children.push(holding(unnamed(Role::List, "popup"), vec![node(Role::Option, "Centre")]));
        }
    });
    assert!(
        desk.agent().text("set", json!({"target": "Align", "value": "centre"})).contains("(unconfirmed: this combo")
    );
}

#[test]
fn a_number_is_read_back_without_its_unit() {
    for (shown, taken) in [("15°", true), ("15,00 cm", true), ("$15.00", true), ("-15°", false), ("150%", false)] {
        let desk = Desk::new();
        desk.on("Volume", move |world| world.node("Volume").value = Some(shown.into()));
        assert_eq!(desk.agent().call("set", json!({"target": "slider", "value": "15"})).is_ok(), taken, "{shown}");
    }
}

#[test]
fn text_that_shows_late_is_confirmed_and_sent_once() {
    let desk = Desk::new();
    let agent = desk.agent();
    desk.world().stubborn = true;
    std::thread::scope(|scope| {
        let typed = scope.spawn(|| agent.text("type", json!({"target": "Name", "text": "Ada"})));
        while desk.world().log.is_empty() {
            std::thread::yield_now();
        }
        // The app's own delay.
        std::thread::sleep(std::time::Duration::from_millis(200));
        desk.world().node("Name").value = Some("Ada".into());
        assert!(!typed.join().unwrap().contains("unconfirmed"));
    });
    assert_eq!(desk.log().len(), 1);
}
