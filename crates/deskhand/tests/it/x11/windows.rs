use deskhand_testkit::{Toolkit, json, until, until_eq};

#[test]
fn window_actions_take_effect() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Gtk4);
    let (_cover, observer, mut mcp) = (desktop.cover(), desktop.observer(), desktop.mcp(&[]));
    let bounds = || observer.window(&app.title).bounds;
    let minimized =
        || observer.numbers(app.window.id, "_NET_WM_STATE").contains(&observer.atom("_NET_WM_STATE_HIDDEN"));
    let perform = |action| json!({"window": app.title, "action": action});
    mcp.ok("perform", perform("maximize"));
    until_eq(|| bounds()[2], 1920);
    mcp.ok("perform", json!({"window": app.title, "action": "place", "bounds": [400, 300, 950, 700]}));
    until_eq(bounds, [400, 300, 950, 700]);
    mcp.ok("click", super::by("takeover", &app, json!({"target": r#"button "Add one""#})));
    app.expect("Count", 1);
    mcp.ok("perform", perform("minimize"));
    until("it to be minimized", minimized);
    mcp.fails("screenshot", json!({"window": app.title}), "NOT_ACTIONABLE").shows("restore");
    mcp.ok("perform", perform("restore"));
    until("it to be back", || !minimized());
    desktop.run("xdotool", &["set_desktop_for_window", &app.window.id.to_string(), "1"]);
    until("it to leave", || mcp.call("screenshot", json!({"window": app.title})).is_error);
    mcp.ok("perform", perform("restore"));
    super::canvas_middle(&super::screenshot(&mut mcp, &app));
    mcp.ok("perform", perform("raise"));
    until_eq(|| observer.active(), app.window.id);
    mcp.ok("perform", perform("close"));
    until_eq(|| observer.windows().len(), 1);
}

#[test]
fn the_list_has_the_process_of_a_window_that_names_none_and_no_docks() {
    let desktop = crate::desktop();
    let dock = desktop.fixture(Toolkit::Tk).title("Panel").start();
    let id = dock.window.id.to_string();
    desktop.run(
        "xprop",
        &["-id", &id, "-f", "_NET_WM_WINDOW_TYPE", "32a", "-set", "_NET_WM_WINDOW_TYPE", "_NET_WM_WINDOW_TYPE_DOCK"],
    );
    let _cover = desktop.cover();
    let list = desktop.cli(&["list", "--json"]).ok();
    assert!(list.contains(&format!(r#""pid":{}"#, std::process::id())) && !list.contains("Panel"), "{list}");
}

#[test]
fn windows_are_front_to_back_also_where_the_window_manager_tells_no_order() {
    let desktop = crate::desktop();
    let [first, _second] = ["First", "Second"].map(|title| desktop.fixture(Toolkit::Xterm).title(title).start());
    desktop.observer().focus(first.window.id);
    desktop.run("xprop", &["-root", "-remove", "_NET_CLIENT_LIST_STACKING"]);
    let list = desktop.mcp(&[]).ok("list", json!({})).text;
    assert!(list.find("First").unwrap() < list.find("Second").unwrap(), "{list}");
}
