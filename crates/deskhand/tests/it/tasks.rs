//! Whole tasks in real apps, while another window covers the app and keeps the focus. The saved file is the witness.

use std::fs;

use deskhand_testkit::{Toolkit, until, until_eq};
use serde_json::json;

#[test]
fn mousepad_saves_through_its_menu_and_modal_dialog() {
    let desktop = crate::desktop();
    let _app = desktop.launch("mousepad", &["--disable-server"], "Mousepad");
    let (mut mcp, file) = (desktop.mcp(&["--takeover", "never"]), desktop.file("café menu.txt"));
    mcp.ok("wait", json!({"window": "mousepad", "target": "textarea", "timeout": 50}));
    let cover = desktop.cover();
    mcp.ok("type", json!({"target": "textarea", "text": "naïve 東京 🙂\r\nsecond"})).lacks("unconfirmed");
    mcp.ok("menu", json!({"path": ["File", "Save As"]})).shows(r#""Save As" app=mousepad (modal)"#).shows("textfield");
    mcp.ok("set", json!({"target": r#"textfield "Name""#, "value": file}));
    mcp.ok("click", json!({"target": r#"button "Save""#})).shows("closed window");
    until_eq(|| fs::read_to_string(&file).unwrap_or_default(), "naïve 東京 🙂\nsecond");
    cover.assert_undisturbed();
}

#[test]
fn dolphin_copies_files_through_a_context_menu_that_it_makes_anew() {
    let desktop = crate::desktop();
    let folder = desktop.file("papers");
    fs::create_dir_all(&folder).unwrap();
    ["a.txt", "b.txt"].iter().for_each(|name| fs::write(folder.join(name), "words").unwrap());
    let _app = desktop.launch("dolphin", &[folder.to_str().unwrap()], "papers");
    let mut mcp = desktop.mcp(&[]);
    mcp.ok("wait", json!({"window": "dolphin", "target": r#"item "b.txt""#, "timeout": 50}));
    let cover = desktop.cover();
    for name in ["a", "b"] {
        let file = format!(r#"item "{name}.txt""#);
        mcp.ok("click", json!({"target": file, "button": "right", "menu": ["Duplicate Here"]}));
        until("the copy", || folder.join(format!("{name} copy.txt")).exists());
        mcp.ok("wait", json!({"target": format!(r#"item "{name} copy.txt""#)}));
    }
    cover.assert_undisturbed();
}

#[test]
fn thunar_renames_a_file_and_moves_it() {
    let desktop = crate::desktop();
    let folder = desktop.file("papers");
    fs::create_dir_all(folder.join("Archive")).unwrap();
    fs::write(folder.join("draft.txt"), "words").unwrap();
    let _app = desktop.launch("thunar", &[folder.to_str().unwrap()], "papers");
    let mut mcp = desktop.mcp(&[]);
    mcp.ok("wait", json!({"window": "thunar", "target": "menubar", "timeout": 50}));
    let cover = desktop.cover();
    mcp.ok("observe", json!({"window": "thunar"})).shows("pick a list view");
    mcp.ok("menu", json!({"path": ["View", "List View"]}));
    mcp.ok("wait", json!({"target": r#"row "draft.txt""#}));
    mcp.ok("click", json!({"target": r#"row "draft.txt""#, "button": "right", "menu": ["Rename"]})).shows("(modal)");
    mcp.ok("set", json!({"target": "textfield", "value": "final ü.txt"}));
    mcp.ok("click", json!({"target": r#"button "Rename""#}));
    mcp.ok("wait", json!({"window": "thunar", "target": r#"row "final ü.txt""#}));
    mcp.ok("drag", json!({"from": r#"row "final ü.txt""#, "to": r#"row "Archive""#})).shows("(takeover)");
    until("the file has moved", || folder.join("Archive/final ü.txt").exists());
    cover.assert_undisturbed();
}

#[test]
fn a_web_form_is_filled_and_submitted() {
    let desktop = crate::desktop();
    // Without a session bus the browser uses its own file dialog, whichever portals are installed.
    let app = desktop.fixture(Toolkit::Chromium).env("DBUS_SESSION_BUS_ADDRESS", "disabled:").start();
    let (mut mcp, file) = (desktop.mcp(&[]), desktop.file("my cv.txt"));
    fs::write(&file, "words").unwrap();
    mcp.ok("wait", json!({"window": app.title, "target": r#"button "Submit""#, "timeout": 50}));
    let cover = desktop.cover();
    for (target, value) in [("Name", "Zoë"), ("Colour", "Green"), ("Medium", "true"), ("Date", "2027-03-14")] {
        mcp.ok("set", json!({"target": target, "value": value}));
    }
    let upload = mcp.ok("observe", json!({"query": "button attachment"})).ref_of("- button");
    mcp.ok("click", json!({"target": upload}));
    mcp.ok("wait", json!({"window": "Open File", "timeout": 50}));
    mcp.ok("key", json!({"keys": "ctrl+l"}));
    mcp.ok("type", json!({"text": file}));
    mcp.ok("key", json!({"keys": "alt+o"}));
    app.expect("Attachment", "my cv.txt");
    mcp.ok("click", json!({"window": app.title, "target": r#"button "Submit""#}));
    let sent = ["Name", "Colour", "Size", "Date", "Attachment"];
    until_eq(
        || sent.map(|name| app.value("Submit")[name].clone()),
        ["Zoë", "Green", "Medium", "2027-03-14", "my cv.txt"],
    );
    cover.assert_undisturbed();
}

#[test]
fn a_qt_menu_command_answers_with_the_modal_dialog_that_it_opens() {
    let desktop = crate::desktop();
    let (app, mut mcp) = (desktop.witness(Toolkit::Qt6), desktop.mcp(&[]));
    mcp.ok("wait", json!({"window": app.title, "target": "menubar", "timeout": 50}));
    mcp.ok("menu", json!({"path": ["File", "New"]}));
    mcp.ok("wait", json!({"window": "Question", "target": "OK"}));
    mcp.ok("observe", json!({"window": app.title, "all": true})).lacks("Answer").shows("blocked by the modal");
    mcp.ok("click", json!({"window": "Question", "target": "OK"}));
    app.expect("Dialog", "OK");
}

#[test]
fn an_entry_beyond_the_end_of_a_long_menu_is_picked() {
    let desktop = crate::desktop();
    let mut mcp = desktop.mcp(&[]);
    for toolkit in [Toolkit::Gtk3, Toolkit::Gtk4] {
        let app = desktop.fixture(toolkit).arg("--entries=70").start();
        mcp.ok(
            "click",
            json!({"window": app.title, "target": r#"button "More""#, "button": "right", "menu": ["Entry68"]}),
        );
        app.expect("Menu", "Entry68");
    }
}
