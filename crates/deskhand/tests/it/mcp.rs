//! `deskhand mcp` on stdio and `deskhand serve`, as their clients meet them.

use deskhand_core::limits;
use deskhand_dialects::Name;
use deskhand_testkit::{Mcp, Run, Signal, Toolkit, Value, json, until, until_eq};
use strum::VariantNames;

/// Fails on whatever some client refuses in a schema.
fn assert_portable(schema: &Value) {
    let allowed =
        "type description properties required additionalProperties items enum minimum maximum minItems maxItems";
    let keys = schema.as_object().expect("a schema is an object").keys();
    assert_eq!(keys.into_iter().find(|key| !allowed.split(' ').any(|word| word == *key)), None, "{schema}");
    match schema["type"].as_str().expect("one type") {
        "object" => schema["properties"].as_object().unwrap().values().for_each(assert_portable),
        "array" => assert_portable(&schema["items"]),
        _ => assert!(schema["enum"].as_array().into_iter().flatten().all(Value::is_string), "{schema}"),
    }
}

#[test]
fn every_dialect_lists_small_and_portable_tools_without_a_desktop() {
    let home = crate::home();
    for dialect in Name::VARIANTS {
        let mut mcp = Mcp::start(&mut home.deskhand(&["mcp", "--desktop", "missing", "--dialect", dialect]));
        let listed = mcp.request("tools/list", json!({}));
        assert!(listed.to_string().len() < 14_000, "{dialect} lists {} bytes", listed.to_string().len());
        for tool in listed["result"]["tools"].as_array().unwrap() {
            assert_portable(&tool["inputSchema"]);
            assert!(tool["description"].as_str().is_some_and(|text| (1..2000).contains(&text.len())), "{tool}");
        }
        assert!(mcp.close().success());
    }
}

#[test]
fn only_tools_that_change_nothing_are_marked_read_only() {
    let home = crate::home();
    let listed = Mcp::start(&mut home.deskhand(&["mcp"])).request("tools/list", json!({}));
    let reads =
        listed["result"]["tools"].as_array().unwrap().iter().filter(|tool| tool["annotations"]["readOnlyHint"] == true);
    assert_eq!(reads.map(|tool| &tool["name"]).collect::<Vec<_>>(), ["list", "observe", "screenshot", "wait"]);
}

#[test]
fn bad_requests_are_refused_and_the_server_goes_on() {
    let home = crate::home();
    let mut mcp = Mcp::start(&mut home.deskhand(&["mcp", "--desktop", "missing"]));
    mcp.write("not JSON");
    mcp.call("clik", json!({})).shows("-32602").shows("click");
    mcp.fails("click", json!({"selector": "x"}), "INVALID_ARGUMENT").shows("target");
    mcp.fails("type", json!({"text": "x".repeat(limits::TEXT + 1)}), "INVALID_ARGUMENT").lacks("xxxx");
    let huge = mcp.call("type", json!({"text": "x".repeat(limits::REQUEST)}));
    assert!(huge.is_error && huge.text.len() < 200, "{huge:?}");
    mcp.fails("list", json!({"what": "", "query": null}), "NO_DESKTOP");
}

#[test]
fn cancelling_terminating_or_hanging_up_releases_a_held_key() {
    let desktop = crate::desktop();
    let (app, observer) = (desktop.witness(Toolkit::Gtk3), desktop.observer());
    let endings: [fn(&mut Mcp, u64); 3] = [
        |mcp, call| mcp.cancel(call),
        |mcp, _| {
            mcp.signal(Signal::TERM);
            assert!(mcp.wait().success());
        },
        |mcp, _| assert!(mcp.close().success()),
    ];
    for end in endings {
        let mut mcp = desktop.private_mcp(&[]);
        let call = mcp.send("key", json!({"window": app.title, "keys": "shift", "hold": 200, "takeover": true}));
        until("the key to be down", || !observer.snapshot().keys_down.is_empty());
        end(&mut mcp, call);
        until_eq(|| observer.snapshot().keys_down, [0; 0]);
    }
}

#[test]
fn a_long_call_reports_progress_and_holds_up_no_other() {
    let desktop = crate::desktop();
    let mut mcp = desktop.mcp(&[]);
    let params =
        json!({"name": "wait", "arguments": {"window": "Never", "timeout": 200}, "_meta": {"progressToken": "p"}});
    mcp.write(json!({"jsonrpc": "2.0", "id": "slow", "method": "tools/call", "params": params}));
    mcp.ok("list", json!({"what": "displays"})).shows("1920x1080");
    let progress =
        [(); 2].map(|()| mcp.read(|message| message["params"]["progressToken"] == "p")["params"]["progress"].as_f64());
    assert!(progress[0] < progress[1], "{progress:?}");
}

/// Answers the server's question, and gives its words.
pub fn answer(mcp: &mut Mcp, result: Value) -> String {
    let question = mcp.read(|message| message["method"] == "elicitation/create");
    mcp.write(json!({"jsonrpc": "2.0", "id": question["id"], "result": result}));
    question["params"]["message"].as_str().unwrap().to_owned()
}

#[test]
fn only_a_yes_in_the_clients_form_allows_a_takeover() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Gtk3);
    let mut mcp = Mcp::start_with(&mut desktop.deskhand(&["mcp", "--takeover", "ask"]), json!({"elicitation": {}}));
    let answers = [
        (json!({"action": "decline"}), false),
        (json!({"action": "accept", "content": {"allow": false}}), false),
        (json!({"action": "accept", "content": {}}), false),
        (json!({"action": "accept", "content": {"allow": true}}), true),
    ];
    for (result, allows) in answers {
        let call = mcp.send("click", json!({"window": app.title, "target": "button \"Add one\"", "takeover": true}));
        answer(&mut mcp, result);
        let reply = mcp.receive(call);
        assert_eq!(reply.is_error, !allows, "{reply:?}");
    }
    until_eq(|| app.values("Count"), [1]);
}

#[test]
fn serve_answers_each_line_and_survives_bad_ones() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Gtk3);
    let mut serve = Mcp::spawn(&mut desktop.deskhand(&["serve"]));
    let mut ask = |line: Value| {
        serve.write(&line);
        serve.read(|reply| reply["id"] == line["id"])
    };
    assert_eq!(ask(json!({"id": 1}))["error"]["code"], "INVALID_ARGUMENT");
    assert_eq!(
        ask(json!({"id": 2, "tool": "type", "args": {"text": "x".repeat(limits::REQUEST)}}))["error"]["code"],
        "INVALID_ARGUMENT"
    );
    let click = json!({"window": app.title, "target": "button \"Add one\""});
    assert_eq!(
        ask(json!({"id": 3, "tool": "click", "args": click, "read_only": true}))["error"]["code"],
        "NOT_ALLOWED"
    );
    assert_eq!(ask(json!({"id": 4, "tool": "click", "args": click}))["ok"]["changed"], true);
    assert_eq!(
        ask(json!({"id": 5, "tool": "list_apps", "dialect": "app-api"}))["ok"]["structuredContent"][0]["pid"],
        app.window.pid
    );
    assert_eq!(app.values("Count"), [1]);

    serve.write(json!({"id": 6, "tool": "wait", "args": {"text": "Never", "timeout": 200}}));
    serve.write(json!({"cancel": 6}));
    assert!(serve.read(|reply| reply["id"] == 6)["error"].is_object());
    assert!(serve.close().success());
    let piped = desktop
        .deskhand(&["serve"])
        .run_with("{\"id\": 1, \"tool\": \"control\", \"args\": {\"action\": 7}}\r\n")
        .json();
    assert_eq!(piped["error"]["sent"], "no");
}
