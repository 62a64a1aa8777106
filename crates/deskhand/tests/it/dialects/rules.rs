//! What each dialect promises besides its actions: numbering, errors, and the person's say.

use deskhand_testkit::{Mcp, Reply, Toolkit, Value, json, until, until_eq};

use super::{Stage, index};

fn element(tree: &Reply, name: &str) -> Value {
    json!({"type": "element", "index": index(tree, name)})
}

/// The error of an app-api call that must have sent nothing.
#[track_caller]
fn refusal(mcp: &mut Mcp, tool: &str, arguments: Value, code: &str) -> Value {
    let reply = mcp.call(tool, arguments);
    let error: Value = serde_json::from_str(&reply.text).expect(&reply.text);
    assert_eq!((reply.is_error, &error["code"], &error["actionSent"]), (true, &json!(code), &json!(false)), "{error}");
    error
}

#[test]
fn app_api_diffs_keep_indices_and_a_dialog_has_its_own() {
    let stage = Stage::new();
    let (mut mcp, app) = (stage.client("app-api"), json!({"pid": stage.app.window.pid}));
    let tree = mcp.ok("get_app_state", json!({"app_ref": app, "include_screenshot": true}));
    for count in 1..=2 {
        let diff = mcp.ok("left_click", json!({"target": element(&tree, "Add one"), "return_state": "compact"}));
        diff.shows(&format!("\"Count: {count}\"")).lacks("Subscribe");
    }
    mcp.ok("get_app_state", json!({"app_ref": app})).shows("no change").lacks("effect_evidence");

    let frame = tree.line("frame_id=").split('=').next_back().unwrap();
    let [x, y] = stage.canvas_in_window;
    let dead = json!({"type": "coordinate", "x": x + 5.0, "y": y + 5.0, "frame_id": frame});
    // The button may still be fading from its press, which counts as a change.
    until("a click without effect", || {
        mcp.ok("left_click", json!({"target": dead}));
        mcp.ok("get_app_state", json!({"app_ref": app})).text.contains("[effect_evidence unchanged]")
    });

    let dialog = mcp.ok("left_click", json!({"target": element(&tree, "Open dialog"), "return_state": "compact"}));
    dialog.shows("window: \"Question\"").shows("[0] ").lacks("Add one");
    let after = mcp.ok("left_click", json!({"target": element(&dialog, "OK"), "return_state": "compact"}));
    after.shows("window: \"Witness gtk3\"").shows("Add one");
    stage.app.expect("Dialog", "OK");

    mcp.ok("set_value", json!({"target": element(&after, "Password"), "value": "hunter2", "return_state": "full"}))
        .lacks("hunter2");
    mcp.ok("get_app_state", json!({"app_ref": {"name": "Mousepad"}})).shows("textarea");
}

#[test]
fn app_api_refuses_with_its_own_codes() {
    let stage = Stage::new();
    let (mut mcp, app) = (stage.desktop.mcp(&["--dialect", "app-api"]), json!({"name": "witness-gtk3"}));
    let flattened = refusal(&mut mcp, "get_app_state", json!({"name": "witness-gtk3"}), "INVALID_ARGUMENT");
    assert!(
        flattened["message"]
            .as_str()
            .unwrap()
            .starts_with("app_ref: expected object, received undefined; unrecognized_keys")
    );
    refusal(&mut mcp, "left_click", json!({"target": {"type": "element", "index": 1}}), "STALE_STATE");

    let tree = mcp.ok("get_app_state", json!({"app_ref": app}));
    let button = element(&tree, "Add one");
    let cover = stage.desktop.cover();
    let refusals = [
        ("get_app_state", json!({"app_ref": {}}), "INVALID_APP"),
        ("get_app_state", json!({"app_ref": "org.example.Missing"}), "APP_NOT_FOUND"),
        ("get_app_state", json!({"app_ref": {"name": "witness-gtk3", "window_id": 999}}), "STALE_STATE"),
        ("left_click", json!({"target": {"type": "element", "index": 9999}}), "ELEMENT_UNAVAILABLE"),
        ("left_click", json!({"target": {"type": "coordinate", "x": 1, "y": 1}}), "STALE_STATE"),
        ("left_click", json!({"target": button, "strategy": "event"}), "FOREGROUND_REQUIRED"),
        ("set_value", json!({"target": button, "value": "x"}), "NOT_SETTABLE"),
        ("select_text", json!({"target": button}), "NOT_SELECTABLE"),
        ("perform_action", json!({"target": button, "action": "Show Menu"}), "ACTION_UNAVAILABLE"),
    ];
    for (tool, arguments, code) in refusals {
        refusal(&mut mcp, tool, arguments, code);
    }
    mcp.ok("left_click", json!({"target": button}));
    let mut second = stage.desktop.mcp(&["--dialect", "app-api"]);
    let busy = refusal(&mut second, "key", json!({"text": "a", "app_ref": app}), "CONTROLLER_BUSY");
    assert!(busy["retry"] == "never" && busy["details"]["owner"].as_str().unwrap().starts_with("testkit"), "{busy}");
    assert_eq!(stage.app.values("Count"), [1]);
    cover.assert_undisturbed();

    let _twin = stage.desktop.fixture(Toolkit::Gtk3).title("Twin").start();
    refusal(&mut mcp, "list_windows", json!({"app_ref": app}), "AMBIGUOUS_APP");
}

#[test]
fn single_tool_refuses_an_older_state_and_keeps_keys_from_the_persons_window() {
    let stage = Stage::new();
    let (mut mcp, cover) = (stage.desktop.mcp(&["--dialect", "single-tool"]), stage.desktop.cover());
    mcp.fails("computer", json!({"action": "type", "text": "lost"}), "INVALID_ARGUMENT");
    let [_, tree] = [(); 2].map(|()| mcp.ok("computer", json!({"action": "get_state", "app": "Witness gtk3"})));
    tree.shows("state_id: s2").shows("[0] Window \"Witness gtk3\"");
    assert!(tree.line("TextField \"Name\"").contains("[set_value]") && tree.line("\"Locked\"").contains("[disabled]"));
    mcp.fails("computer", json!({"action": "act", "ref": index(&tree, "Add one"), "state_id": "s1"}), "STALE_REF");

    let name = |action, value| json!({"action": "act", "ref": index(&tree, "Name"), "state_id": "s2", "element_action": action, "value": value});
    mcp.ok("computer", name("set_value", "first"));
    mcp.ok("computer", name("set_value", ""));
    stage.app.expect("Name", "");
    mcp.ok("computer", name("focus", ""));
    mcp.ok("computer", json!({"action": "type", "text": "kept"}));
    stage.app.expect("Name", "kept");
    assert_eq!(stage.app.values("Count"), [0; 0]);
    cover.assert_undisturbed();
}

#[test]
fn action_union_offers_only_what_the_client_can_do() {
    let desktop = crate::desktop();
    for option in ["--read-only", "--takeover=never"] {
        let mut mcp = desktop.mcp(&["--dialect", "action-union", option]);
        let tool = mcp.request("tools/list", json!({}))["result"]["tools"][0].take();
        assert_eq!(tool["inputSchema"]["properties"]["type"]["enum"], json!(["screenshot", "cursor_position"]));
        let refused = mcp.call("computer_use", json!({"type": "mouse_click", "at": {"x": 5, "y": 5}}));
        assert!(refused.shows("sent: no").is_error);
    }
}

#[test]
fn an_openai_batch_stops_at_a_failure_and_a_malformed_one_runs_nothing() {
    let stage = Stage::new();
    let (mut mcp, [x, y]) = (stage.client("openai"), stage.canvas.map(|corner| corner + 9.0));
    let click = |x: f64| json!({"type": "click", "x": x, "y": y});
    let malformed = json!({"actions": [click(x), {"type": "keypress", "keys": ["NOKEY"]}]});
    mcp.fails("computer", malformed, "INVALID_ARGUMENT").shows("action 2 of 2").shows("sent: no");
    let outside =
        mcp.fails("computer", json!({"actions": [click(x + 1.0), click(5000.0), click(x)]}), "INVALID_ARGUMENT");
    assert_eq!(outside.shows("action 2 of 3").shows("sent: yes").image().width, 1920);
    mcp.ok("computer", json!({"action": click(x + 2.0)}));
    until_eq(|| stage.app.canvas("press").iter().map(|press| press["x"].clone()).collect::<Vec<_>>(), [10, 11]);
}

#[test]
fn a_vendors_safety_check_needs_the_persons_yes() {
    let stage = Stage::new();
    let checks = json!([{"id": "c1", "code": "malicious_instructions", "message": "It may be a trap"}]);
    let decision = json!({"decision": "require_confirmation", "explanation": "It may be a trap"});
    let flagged = [
        (
            "openai",
            "computer",
            json!({"type": "keypress", "keys": ["F5"], "pending_safety_checks": checks}),
            "acknowledged_safety_checks",
        ),
        ("gemini", "press_key", json!({"key": "F5", "safety_decision": decision}), "safety_acknowledgement"),
    ];
    for (dialect, tool, arguments, acknowledgement) in flagged {
        stage.app.clear();
        stage.client(dialect).fails(tool, arguments.clone(), "NOT_ALLOWED").lacks(acknowledgement);
        let mut command = stage.desktop.deskhand(&["mcp", "--desktop", "test", "--dialect", dialect]);
        let mut mcp = Mcp::start_with(&mut command, json!({"elicitation": {}}));
        for allow in [false, true] {
            let call = mcp.send(tool, arguments.clone());
            assert!(
                crate::mcp::answer(&mut mcp, json!({"action": "accept", "content": {"allow": allow}}))
                    .contains("a trap")
            );
            let reply = mcp.receive(call);
            assert_eq!((reply.is_error, reply.text.contains(acknowledgement)), (!allow, allow), "{reply:?}");
        }
        until_eq(|| stage.app.values("Key"), ["f5"]);
    }
    stage.client("gemini").fails("navigate", json!({"url": "file:///missing"}), "INVALID_ARGUMENT");
}
