use std::collections::BTreeMap;

use deskhand_testkit::{Desktop, Run as _, Signal, Toolkit, is_running, json, until, until_eq};

use super::{by, children};

fn copy(desktop: &Desktop, format: &str, content: &str) {
    desktop.command("xclip").args(["-selection", "clipboard", "-t", format]).run_with(content).ok();
    until("the copy to be on offer", || pasted(desktop, format) == content);
}

fn pasted(desktop: &Desktop, format: &str) -> String {
    desktop.command("xclip").args(["-o", "-selection", "clipboard", "-t", format]).run().stdout
}

fn formats(desktop: &Desktop) -> BTreeMap<String, String> {
    let questions = ["TARGETS", "TIMESTAMP", "MULTIPLE", "SAVE_TARGETS"];
    let offered = pasted(desktop, "TARGETS");
    let offered = offered.lines().filter(|format| !questions.contains(format));
    offered.map(|format| (format.to_owned(), pasted(desktop, format))).collect()
}

#[test]
fn every_format_is_back_after_a_paste() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Qt6);
    let mut mcp = desktop.mcp(&[]);
    let paste =
        |text: &str| by("background", &app, json!({"target": r#"textarea "Notes""#, "text": text, "paste": "text"}));
    mcp.ok("type", paste("één"));
    app.expect("Notes", "één");
    assert_eq!(pasted(&desktop, "TARGETS"), "", "it was empty before");

    mcp.ok("key", by("background", &app, json!({"keys": "ctrl+a ctrl+c End"})));
    let before = formats(&desktop);
    assert!(before.len() > 3, "{before:?}");
    mcp.ok("type", paste(" 東京"));
    app.expect("Notes", "één 東京");
    assert_eq!(formats(&desktop), before);

    // Too large for one property, either way.
    let picture = "0123456789".repeat(300_000);
    copy(&desktop, "image/png", &picture);
    mcp.ok("type", paste("!"));
    app.expect("Notes", "één 東京!");
    assert!(formats(&desktop) == [("image/png".to_owned(), picture)].into());
}

#[test]
fn a_kill_gives_the_clipboard_back_and_a_newer_copy_is_kept() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Tk);
    // With the focus on a button nothing fetches the text, so the loan lasts.
    desktop.mcp(&[]).ok("key", by("background", &app, json!({"keys": "ctrl+Tab"})));
    for newer in [None, Some("newer")] {
        copy(&desktop, "UTF8_STRING", "the person's");
        let mut mcp = desktop.mcp(&[]);
        app.clear();
        mcp.send("type", by("background", &app, json!({"text": "lent", "paste": "text"})));
        app.expect("Key", "ctrl+v");
        mcp.signal(Signal::STOP);
        assert_eq!(pasted(&desktop, "UTF8_STRING"), "lent");
        newer.inspect(|newer| copy(&desktop, "UTF8_STRING", newer));
        let guardians = children(mcp.pid());
        mcp.signal(Signal::KILL);
        if newer.is_some() {
            until("the guardians to end", || !guardians.iter().any(|pid| is_running(*pid)));
        }
        until_eq(|| pasted(&desktop, "UTF8_STRING"), newer.unwrap_or("the person's"));
    }
}

#[test]
fn written_text_outlives_the_server_and_secrets_are_not_read() {
    let desktop = crate::desktop();
    let (mut mcp, long) = (desktop.mcp(&[]), "naïve 東京 🙂 ".repeat(30_000));
    mcp.ok("clipboard", json!({"text": long}));
    mcp.close();
    assert!(pasted(&desktop, "UTF8_STRING") == long);
    let mut mcp = desktop.mcp(&[]);
    mcp.ok("clipboard", json!({})).shows("naïve 東京 🙂 naïve");
    copy(&desktop, "x-kde-passwordManagerHint", "secret");
    mcp.fails("clipboard", json!({}), "NOT_ALLOWED");
}
