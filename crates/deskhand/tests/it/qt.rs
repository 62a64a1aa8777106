//! What is particular to Qt apps: toolbars, commands that several menus share, Qt Quick and web pages.

use deskhand_testkit::{Desktop, Fixture, json, until, until_eq};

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
fn a_huge_table_that_is_a_window_by_itself_is_read_only_where_it_shows() {
    let desktop = crate::desktop();
    let app = frame_app(&desktop).rows(100_000).arg("--bare").start();
    let mut mcp = desktop.mcp(&[]);
    let row = json!({"window": app.title, "target": r#"row "Item 3""#, "button": "right", "timeout": 50});
    mcp.ok("click", row).shows(r#"menuitem "Inspect""#);
    let highest = app.value("Row").as_u64().unwrap();
    assert!((12..200).contains(&highest), "{highest}");
}

#[test]
fn a_panel_behind_anothers_tab_is_hidden_until_its_tab_is_clicked() {
    let desktop = crate::desktop();
    let app = frame_app(&desktop).start();
    let mut mcp = desktop.mcp(&[]);
    mcp.ok("wait", json!({"window": app.title, "target": r#"checkbox "In front""#, "timeout": 50}));
    mcp.ok("observe", json!({"window": app.title})).lacks(r#"checkbox "Behind""#);
    mcp.ok("click", json!({"target": r#"tab "Behind""#})).shows(r#"checkbox "Behind""#);
    mcp.ok("click", json!({"target": r#"checkbox "Behind""#}));
    app.expect("Behind", true);
}

#[test]
fn commands_that_menus_share_show_and_work_in_each() {
    let desktop = crate::desktop();
    let app = frame_app(&desktop).start();
    for (round, options) in [&[][..], &["--desktop", Desktop::NAME]].into_iter().enumerate() {
        let mut mcp = desktop.mcp(options);
        let row = json!({"window": app.title, "target": r#"row "Item 3""#, "button": "right", "timeout": 50});
        let opened = mcp.ok("click", row.clone());
        opened.shows(r#"menuitem "Copy""#).shows(r#"menuitem "Inspect""#).shows(r#"menu "Sort""#).lacks("Hidden");
        // Its element went with the first menu.
        opened.shows(if round == 0 { r#"menuitem "Pin""# } else { "does not tell all its entries" });
        mcp.ok("click", json!({"target": opened.ref_of(r#"menuitem "Delete""#)}));
        app.expect("Closed", 3 * round + 1);
        for (picked, path) in [&["Copy"][..], &["Sort", "Down"]].into_iter().enumerate() {
            let mut pick = row.clone();
            pick["menu"] = json!(path);
            mcp.ok("click", pick);
            app.expect("Closed", 3 * round + picked + 2);
        }
        mcp.ok("menu", json!({"path": ["Edit", "Sort", "Up"]}));
        mcp.ok("menu", json!({"path": ["Edit", "Copy"]}));
        until_eq(|| json!(app.values("Menu")[5 * round..]), json!(["Delete", "Copy", "Down", "Up", "Copy"]));
    }
}

#[test]
fn qt_quicks_menu_bar_and_combo_boxes_are_operated() {
    let desktop = crate::desktop();
    let app = Fixture::script(&desktop, "qt_quick_app.py").start();
    let mut mcp = desktop.mcp(&[]);
    mcp.ok("wait", json!({"window": app.title, "target": "menubar", "timeout": 50}));
    let cover = desktop.cover();
    mcp.ok("set", json!({"target": r#"combobox "Colour""#, "value": "blue"})).lacks("unconfirmed");
    app.expect("Colour", "Blue");
    mcp.ok("set", json!({"target": r#"combobox "Town""#, "value": "Köln"}));
    app.expect("Town", "Köln");
    mcp.ok("menu", json!({"path": ["File", "New"]}));
    app.expect("Menu", "New");
    cover.assert_undisturbed();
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
