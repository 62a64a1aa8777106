//! What only Qt apps have: they are asked before their roles are known, and their web pages need a setting of their own.

use deskhand_testkit::{Desktop, Fixture, json, until};

fn frame_app(desktop: &Desktop) -> Fixture<'_> {
    Fixture::script(desktop, "qt_frame_app.py")
}

#[test]
fn a_toolbar_is_read_whole_and_a_huge_table_only_where_it_shows() {
    let desktop = crate::desktop();
    let app = frame_app(&desktop).rows(100_000).start();
    let mut mcp = desktop.mcp(&[]);
    mcp.ok("wait", json!({"window": app.title, "text": "Item 12"}));
    let tree = desktop.mcp(&[]).ok("observe", json!({"window": app.title}));
    tree.shows(r#"button "Back""#).shows(r#"button "Search""#).shows(r#"checkbox "Exact""#).shows("of 100000");
    let highest = app.value("Row").as_u64().unwrap();
    assert!((12..200).contains(&highest), "{highest}");

    tree.lacks("Yesterday");
    mcp.ok("observe", json!({"window": app.title, "all": true})).shows(r#"menuitem "Yesterday""#);
    let opened = mcp.ok("click", json!({"target": r#"button "Back""#}));
    mcp.ok("click", json!({"target": opened.ref_of(r#"menuitem "Yesterday""#)}));
    app.expect("Menu", "Yesterday");
}

#[test]
fn a_web_page_is_read_and_clicked() {
    let desktop = crate::desktop();
    let app = frame_app(&desktop).arg("--web").start();
    let mut mcp = desktop.mcp(&[]);
    mcp.ok("click", json!({"window": app.title, "target": r#"button "Send""#, "timeout": 50}));
    app.expect("Page", "Sent");
    mcp.ok("wait", json!({"target": r#"button "Sent""#}));
}

#[test]
fn a_web_page_that_is_kept_from_accessibility_names_the_next_step() {
    let desktop = crate::desktop();
    let app = frame_app(&desktop).arg("--web").without("QTWEBENGINE_ENABLE_LINUX_ACCESSIBILITY").start();
    let mut mcp = desktop.mcp(&[]);
    until("the advice", || mcp.call("observe", json!({"window": app.title})).text.contains("start it with `open`"));
}
