//! Every action of every dialect, and what the app must make of it.

use std::collections::BTreeSet;
use std::net::TcpListener;
use std::time::Instant;

use deskhand_dialects::Name;
use deskhand_testkit::{CANVAS_COLOUR, Reply, Value, json, until, until_eq};
use strum::VariantNames;

use self::Effect::*;
use super::{SPOT, Stage, index};

enum Effect {
    /// The app's last record under a name.
    Recorded(&'static str, Value),
    /// How many records the app made under a name.
    Counted(&'static str, usize),
    /// The end of the text in the field "Name".
    Typed(&'static str),
    /// These events at [`SPOT`], apart from the pointer's moves: `press 1`, `ctrl release 3`, `wheel down`.
    Canvas(Vec<String>),
    /// The pointer is over [`SPOT`].
    Hovers,
    /// A press at [`SPOT`] and a release at [`FAR`].
    Drags,
    Says(String),
    /// A screenshot of this size with the canvas in it.
    Pictures([u32; 2]),
    Lasts(f64),
    KeysDown(usize),
    /// The number of windows with these words in their title, of which one has the focus.
    Opens(String, usize),
}

/// Another point of the canvas.
const FAR: [f64; 2] = [200.0, 120.0];

/// The tool, or its action for a dialect of one tool; the arguments; and the effect. In the arguments `#Save` stands
/// for that element's number in the latest tree, and `$state` for that tree's id.
type Row = (&'static str, Value, Effect);

fn clicks(button: u8, count: usize) -> Effect {
    Canvas((0..count).flat_map(|_| [format!("press {button}"), format!("release {button}")]).collect())
}

fn events(events: &[&str]) -> Effect {
    Canvas(events.iter().map(|event| event.to_string()).collect())
}

fn says(words: &str) -> Effect {
    Says(words.into())
}

fn key(name: &str) -> Effect {
    Recorded("Key", name.into())
}

/// [`SPOT`] and [`FAR`] from the canvas's corner, and the text field, on a scale.
fn points(stage: &Stage, [left, top]: [f64; 2], [across, down]: [f64; 2]) -> [[f64; 2]; 3] {
    let scaled = |[x, y]: [f64; 2]| [(x * across).round(), (y * down).round()];
    [[left + SPOT[0], top + SPOT[1]], [left + FAR[0], top + FAR[1]], stage.name_field].map(scaled)
}

#[rustfmt::skip]
fn app_api(stage: &Stage) -> Vec<Row> {
    let [spot, far, _] = points(stage, stage.canvas_in_window, [1.0; 2]).map(|[x, y]| json!({"type": "coordinate", "x": x, "y": y}));
    let (app, element) = (json!({"name": "witness-gtk3"}), |name: &str| json!({"type": "element", "index": format!("#{name}")}));
    vec![
        ("request_access", json!({}), says(r#""ready":true"#)),
        ("list_apps", json!({}), Says(format!(r#""pid":{}"#, stage.app.window.pid))),
        ("list_windows", json!({"app_ref": app}), says(r#""title":"Witness gtk3""#)),
        ("get_app_state", json!({"app_ref": app, "include_screenshot": true}), says(r#"button "More" actions=[press]"#)),
        ("left_click", json!({"target": element("Add one"), "strategy": "a11y"}), Counted("Count", 1)),
        ("left_click", json!({"target": spot, "mouse_button": "right", "modifiers": "ctrl"}), events(&["ctrl press 3", "ctrl release 3"])),
        ("left_click", json!({"target": spot, "click_count": 2, "strategy": "event", "app_ref": app}), clicks(1, 2)),
        ("left_click_drag", json!({"from_target": spot, "to": far}), Drags),
        ("left_click_drag", json!({"from_target": spot, "to": element("Canvas")}), events(&["press 1", "release 1 at 150,80"])),
        ("scroll", json!({"target": element("Items"), "scroll_direction": "down", "scroll_amount": 1, "return_state": "full"}), says("Item 30")),
        ("set_value", json!({"target": element("Name"), "value": "one two"}), Typed("one two")),
        ("select_text", json!({"target": element("Name"), "text_range": [4, 3]}), says(r#""ok":true"#)),
        ("type", json!({"text": "naïve", "target": element("Name")}), Recorded("Name", "one naïve".into())),
        ("paste", json!({"text": " 東京", "app_ref": app}), Typed("naïve 東京")),
        ("key", json!({"text": "BackSpace", "repeat": 3}), Recorded("Name", "one naïve".into())),
        ("perform_action", json!({"target": element("Add one"), "action": "Press"}), Counted("Count", 1)),
        ("stop_computer_control", json!({"reason": "done"}), says("stopped")),
        ("request_access", json!({}), says(r#""ready":false"#)),
    ]
}

#[rustfmt::skip]
fn single_tool(stage: &Stage) -> Vec<Row> {
    let ([[x, y], [to_x, to_y], _], [.., field]) = (points(stage, stage.canvas_in_window, [1.0; 2]), points(stage, stage.canvas, [1.0; 2]));
    let act = |name: &str, action| json!({"ref": format!("#{name}"), "state_id": "$state", "element_action": action, "value": "set"});
    vec![
        ("list_apps", json!({}), says("witness-gtk3")),
        ("list_windows", json!({}), says("Witness gtk3")),
        ("displays", json!({}), says(r#""width":1920"#)),
        ("open_app", json!({"app": "mousepad"}), Opens("Mousepad".into(), 1)),
        ("key", json!({"key": "cmd+shift+n"}), Opens("Mousepad".into(), 2)),
        ("get_state", json!({"app": "mousepad", "scope": "all"}), says(r#"Window "Untitled 1 - Mousepad""#)),
        ("act", act("Untitled 1 - Mousepad", "raise"), Opens("Untitled 1".into(), 1)),
        ("open_app", json!({"app": "witness-gtk3"}), Opens("Witness".into(), 1)),
        ("get_state", json!({"app": "witness gtk3"}), says(r#"Button "Add one" @("#)),
        ("act", act("Add one", "press"), Counted("Count", 1)),
        ("act", act("Name", "set_value"), Recorded("Name", "set".into())),
        ("act", act("Notes", "focus"), says("ok")),
        ("type", json!({"text": "naïve"}), Recorded("Notes", "naïve".into())),
        ("type", json!({"text": " 東京", "strategy": "paste"}), Recorded("Notes", "naïve 東京".into())),
        ("key", json!({"key": "cmd+s"}), Recorded("Menu", "Save".into())),
        ("screenshot", json!({"app": "witness-gtk3"}), says("pixels")),
        ("click", json!({"x": x, "y": y, "count": 2}), clicks(1, 2)),
        ("drag", json!({"x": x, "y": y, "to_x": to_x, "to_y": to_y}), Drags),
        ("scroll", json!({"x": x, "y": y, "direction": "up", "amount": 2}), events(&["wheel up"; 2])),
        ("screenshot", json!({}), Pictures([1920, 1080])),
        ("click", json!({"x": field[0], "y": field[1], "count": 3}), says("ok")),
        ("type", json!({"text": "anew"}), Recorded("Name", "anew".into())),
    ]
}

#[rustfmt::skip]
fn action_union(stage: &Stage) -> Vec<Row> {
    let [spot, far, field] = points(stage, stage.canvas, [1.0; 2]).map(|[x, y]| json!({"x": x as i32, "y": y as i32}));
    vec![
        ("mouse_move", json!({"to": spot}), Hovers),
        ("cursor_position", json!({}), Says(spot.to_string())),
        ("screenshot", json!({}), Pictures([1920, 1080])),
        ("mouse_click", json!({"at": spot, "button": "middle"}), clicks(2, 1)),
        ("mouse_drag", json!({"from": spot, "to": far, "button": "left"}), Drags),
        ("scroll", json!({"at": spot, "direction": "down", "amount": 300}), events(&["wheel down"; 3])),
        ("mouse_click", json!({"at": field}), says("ok")),
        ("type_text", json!({"text": "union"}), Typed("union")),
        ("key", json!({"keys": "cmd+shift+k"}), key("ctrl+shift+k")),
    ]
}

#[rustfmt::skip]
fn anthropic(stage: &Stage) -> Vec<Row> {
    let [spot, far, field] = points(stage, stage.canvas, [1456.0 / 1920.0; 2]);
    vec![
        ("screenshot", json!({}), Pictures([1456, 819])),
        ("zoom", json!({"region": [spot[0], spot[1], spot[0] + 64.0, spot[1] + 36.0]}), Pictures([1420, 819])),
        ("mouse_move", json!({"coordinate": spot}), Hovers),
        ("cursor_position", json!({}), Says(format!("X={},Y={}", spot[0], spot[1]))),
        ("left_click", json!({}), clicks(1, 1)),
        ("left_click", json!({"coordinate": spot, "text": "shift"}), events(&["shift press 1", "shift release 1"])),
        ("right_click", json!({"coordinate": spot, "key": "ctrl"}), events(&["ctrl press 3", "ctrl release 3"])),
        ("middle_click", json!({"coordinate": spot}), clicks(2, 1)),
        ("double_click", json!({"coordinate": spot}), clicks(1, 2)),
        ("triple_click", json!({"coordinate": spot}), clicks(1, 3)),
        ("left_mouse_down", json!({}), events(&["press 1"])),
        ("mouse_move", json!({"coordinate": far}), says("OK")),
        ("mouse_move", json!({"coordinate": spot}), events(&[])),
        ("left_mouse_up", json!({}), events(&["release 1"])),
        ("left_click_drag", json!({"coordinate": far}), Drags),
        ("left_click_drag", json!({"start_coordinate": spot, "coordinate": far}), Drags),
        ("scroll", json!({"coordinate": spot, "scroll_direction": "left", "scroll_amount": 2, "text": "ctrl"}), events(&["ctrl wheel left"; 2])),
        ("left_click", json!({"coordinate": field}), says("OK")),
        ("type", json!({"text": "claude"}), Typed("claude")),
        ("key", json!({"text": "BackSpace", "repeat": 2}), Typed("clau")),
        ("hold_key", json!({"text": "F5", "duration": 0.2}), key("f5")),
        ("hold_key", json!({"text": "shift", "duration": 0.3}), Lasts(0.3)),
        ("wait", json!({"duration": 0.3}), Lasts(0.3)),
    ]
}

#[rustfmt::skip]
fn openai(stage: &Stage) -> Vec<Row> {
    let [[x, y], far, field] = points(stage, stage.canvas, [1.0; 2]);
    vec![
        ("screenshot", json!({}), Pictures([1920, 1080])),
        ("move", json!({"x": x, "y": y}), Hovers),
        ("click", json!({"x": x, "y": y, "button": "wheel", "keys": ["SHIFT"]}), events(&["shift press 2", "shift release 2"])),
        ("click", json!({"x": x, "y": y, "button": "back", "keys": null}), clicks(8, 1)),
        ("double_click", json!({"x": x, "y": y}), clicks(1, 2)),
        ("drag", json!({"path": [{"x": x, "y": y}, [x + 50.0, y], far]}), Drags),
        ("scroll", json!({"x": x, "y": y, "scroll_x": 0, "scroll_y": -20}), events(&["wheel up"])),
        ("click", json!({"x": field[0], "y": field[1], "button": "left"}), Pictures([1920, 1080])),
        ("type", json!({"text": "gpt"}), Typed("gpt")),
        ("keypress", json!({"keys": ["CTRL", "ARROWLEFT"]}), key("ctrl+left")),
        ("wait", json!({}), Lasts(2.0)),
    ]
}

#[rustfmt::skip]
fn gemini(stage: &Stage, page: &str) -> Vec<Row> {
    let [[x, y], [end_x, end_y], field] = points(stage, stage.canvas, [1000.0 / 1920.0, 1000.0 / 1080.0]);
    let spot = || json!({"x": x, "y": y, "intent": "to test"});
    vec![
        ("take_screenshot", json!({}), Pictures([1920, 1080])),
        ("move", spot(), Hovers),
        ("click", spot(), clicks(1, 1)),
        ("click_at", spot(), clicks(1, 1)),
        ("double_click", spot(), clicks(1, 2)),
        ("triple_click", spot(), clicks(1, 3)),
        ("middle_click", spot(), clicks(2, 1)),
        ("right_click", spot(), clicks(3, 1)),
        ("mouse_down", spot(), events(&["press 1"])),
        ("mouse_up", spot(), events(&["release 1"])),
        ("drag_and_drop", json!({"start_x": x, "start_y": y, "end_x": end_x, "end_y": end_y}), Drags),
        ("drag_and_drop", json!({"x": x, "y": y, "destination_x": end_x, "destination_y": end_y}), Drags),
        ("hover_at", spot(), Hovers),
        ("scroll", json!({"x": x, "y": y, "direction": "down"}), events(&["wheel down"; 3])),
        ("scroll_at", json!({"x": x, "y": y, "direction": "right", "magnitude": 100}), events(&["wheel right"; 2])),
        ("type_text_at", json!({"x": field[0], "y": field[1], "text": "gem"}), Recorded("Entered", "gem".into())),
        ("press_key", json!({"key": "End"}), key("end")),
        ("type", json!({"text": "ini"}), Recorded("Name", "gemini".into())),
        ("key_down", json!({"key": "Shift"}), KeysDown(1)),
        ("click", spot(), events(&["shift press 1", "shift release 1"])),
        ("key_up", json!({"key": "Shift"}), KeysDown(0)),
        ("hotkey", json!({"keys": ["Control", "k"]}), key("ctrl+k")),
        ("key_combination", json!({"keys": "Control+J"}), key("ctrl+j")),
        ("go_back", json!({}), key("alt+left")),
        ("go_forward", json!({}), key("alt+right")),
        ("scroll_document", json!({"direction": "down"}), events(&["wheel down"; 9])),
        ("wait", json!({"seconds": 0.3}), Lasts(0.3)),
        ("wait_5_seconds", json!({}), Lasts(5.0)),
        ("navigate", json!({"url": page}), Opens(page.into(), 1)),
        ("open_web_browser", json!({}), Opens("google.com".into(), 1)),
        ("search", json!({}), Opens("google.com".into(), 2)),
    ]
}

/// Makes the default browser a window that shows the address as its title, and loads nothing.
fn install_browser(stage: &Stage) {
    let entry = "[Desktop Entry]\nType=Application\nName=Address\nExec=xterm -T %u -e cat\nStartupWMClass=XTerm\n";
    let defaults =
        "[Default Applications]\nx-scheme-handler/http=address.desktop\nx-scheme-handler/https=address.desktop\n";
    for (name, text) in [(".local/share/applications/address.desktop", entry), (".config/mimeapps.list", defaults)] {
        let path = stage.desktop.file(name);
        std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, text)).unwrap();
    }
}

fn fill(arguments: &mut Value, tree: Option<&Reply>) {
    match arguments {
        Value::Object(fields) => fields.values_mut().for_each(|field| fill(field, tree)),
        Value::String(word) if word == "$state" => *word = tree.unwrap().line("state_id: ")[10..].to_owned(),
        Value::String(word) if word.starts_with('#') => *arguments = index(tree.unwrap(), &word[1..]).into(),
        _ => {}
    }
}

/// The coarsest grid has a point every two pixels.
fn is_at(event: &Value, [x, y]: [f64; 2]) -> bool {
    (event["x"].as_f64().unwrap() - x).abs() <= 2.0 && (event["y"].as_f64().unwrap() - y).abs() <= 2.0
}

fn describe(event: &Value) -> String {
    let detail = event.get("button").unwrap_or(&event["direction"]);
    let words = event["modifiers"].as_array().unwrap().iter().chain([&event["event"], detail]);
    let text = words.map(|word| word.to_string().replace('"', "")).collect::<Vec<_>>().join(" ");
    match [SPOT, FAR].map(|point| is_at(event, point)) {
        [true, _] => text,
        [_, true] => text + " far",
        _ => format!("{text} at {},{}", event["x"], event["y"]),
    }
}

impl Effect {
    fn check(self, stage: &Stage, reply: &Reply, seconds: f64) {
        let (app, observer) = (&stage.app, stage.desktop.observer());
        let on_canvas = || -> Vec<_> {
            app.values("Canvas")
                .iter()
                .filter(|event| event["event"] != "hover" && event["event"] != "motion")
                .map(describe)
                .collect()
        };
        match self {
            Recorded(name, value) => app.expect(name, value),
            Counted(name, count) => until_eq(|| app.values(name).len(), count),
            Typed(end) => until(end, || app.value("Name").as_str().is_some_and(|text| text.ends_with(end))),
            Canvas(events) => until_eq(on_canvas, events),
            Hovers => until("a hover", || {
                app.values("Canvas").last().is_some_and(|event| event["event"] == "hover" && is_at(event, SPOT))
            }),
            Drags => until_eq(on_canvas, ["press 1", "release 1 far"]),
            Says(words) => _ = reply.shows(&words),
            Pictures(size) => {
                let image = reply.image();
                assert_eq!(([image.width, image.height], image.find(CANVAS_COLOUR).is_some()), (size, true));
            }
            Lasts(least) => assert!(seconds >= least, "it took {seconds} s"),
            KeysDown(count) => until_eq(|| observer.snapshot().keys_down.len(), count),
            Opens(title, count) => {
                let titled = || -> Vec<_> {
                    observer.windows().into_iter().filter(|window| window.title.contains(&title)).collect()
                };
                until_eq(
                    || (titled().len(), titled().iter().any(|window| window.id == observer.active())),
                    (count, true),
                );
            }
        }
    }
}

#[test]
fn every_action_of_every_dialect_has_its_effect_in_a_real_app() {
    let (stage, site) = (Stage::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    install_browser(&stage);
    // A dialect of one tool has the tool's name and the argument that names the action.
    let table = [
        ("app-api", None, app_api(&stage)),
        ("single-tool", Some(("computer", "action")), single_tool(&stage)),
        ("action-union", Some(("computer_use", "type")), action_union(&stage)),
        ("anthropic", Some(("computer", "action")), anthropic(&stage)),
        ("openai", Some(("computer", "type")), openai(&stage)),
        ("gemini", None, gemini(&stage, &format!("http://{}/page", site.local_addr().unwrap()))),
    ];
    assert_eq!(table.iter().map(|(dialect, ..)| *dialect).collect::<Vec<_>>(), Name::VARIANTS[1..]);
    for (dialect, one_tool, rows) in table {
        let (mut mcp, mut tree) = (stage.client(dialect), None);
        let tools = mcp.request("tools/list", json!({}))["result"]["tools"].take();
        let offered: Vec<_> = match one_tool {
            Some((_, field)) => {
                tools[0]["inputSchema"]["properties"][field]["enum"].as_array().unwrap().iter().collect()
            }
            None => tools.as_array().unwrap().iter().map(|tool| &tool["name"]).collect(),
        };
        let offered: BTreeSet<_> = offered.into_iter().filter_map(Value::as_str).collect();
        assert_eq!(offered, rows.iter().map(|(action, ..)| *action).collect(), "{dialect} has an action without a row");

        for (action, mut arguments, effect) in rows {
            fill(&mut arguments, tree.as_ref());
            println!("{dialect} {action} {arguments}");
            let tool = one_tool.map_or(action, |(tool, field)| {
                arguments[field] = action.into();
                tool
            });
            stage.app.clear();
            let began = Instant::now();
            let reply = mcp.ok(tool, arguments);
            effect.check(&stage, &reply, began.elapsed().as_secs_f64());
            tree = Some(reply).filter(|reply| reply.text.contains("state_id")).or(tree);
        }
        assert!(mcp.close().success());
        stage.desktop.cli(&["resume"]).ok();
    }
}
