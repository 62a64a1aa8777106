//! Every action in every toolkit, while another window covers the app and keeps the focus. A success counts only if
//! the app's own record shows it, and a refusal only if nothing was sent.

use std::time::{Duration, Instant};

use deskhand_testkit::{CANVAS_COLOUR, Cover, Desktop, Mcp, Reply, Toolkit, Witness};
use serde_json::{Value, json};

use crate::support_table::{Column, cell};

const EXACT: &str = "naïve 東京 🙂";

struct Run {
    mcp: Mcp,
    app: Witness,
    has_tree: bool,
    /// Found before the cover came, on a desktop that cannot capture a covered window.
    uncovered_canvas: Option<[u32; 4]>,
}

/// A reply, and whether the app's record agrees with it.
type Trial = (Reply, Box<dyn Fn(&Witness) -> bool>);

impl Run {
    fn call(&mut self, tool: &str, mut arguments: Value) -> Reply {
        arguments["window"] = self.app.title.clone().into();
        self.mcp.call(tool, arguments)
    }

    fn expect(&mut self, tool: &str, arguments: Value, name: &'static str, value: impl Into<Value>) -> Trial {
        let value = value.into();
        (self.call(tool, arguments), Box::new(move |app| app.value(name) == value))
    }

    fn canvas(&mut self) -> [u32; 4] {
        self.call("screenshot", json!({})).image().find(CANVAS_COLOUR).expect("the canvas is in the screenshot")
    }

    /// A call on the canvas that must leave an event like `wanted` in the record.
    fn on_canvas(&mut self, tool: &str, mut arguments: Value, times: usize, wanted: Value) -> Trial {
        let [x, y, ..] = self.uncovered_canvas.unwrap_or_else(|| self.canvas());
        if tool == "drag" {
            arguments["path"] = json!([[x + 40, y + 40], [x + 120, y + 90]]);
        } else {
            let across = wanted["x"].as_u64().unwrap_or(60) as u32;
            (arguments["x"], arguments["y"]) = (json!(x + across), json!(y + 50));
        }
        // xterm counts cells, not pixels.
        let in_cells = self.app.title.contains("xterm");
        let agrees = move |event: &Value| {
            wanted.as_object().unwrap().iter().all(|(key, value)| match key.as_str() {
                "x" | "y" => in_cells || event[key].as_i64().unwrap().abs_diff(value.as_i64().unwrap()) <= 1,
                _ => event[key] == *value,
            })
        };
        (
            self.call(tool, arguments),
            Box::new(move |app| app.values("Canvas").iter().filter(|it| agrees(it)).count() >= times),
        )
    }

    fn notes(&mut self, arguments: Value, end: &'static str) -> Trial {
        let mut arguments = arguments;
        if self.has_tree {
            arguments["target"] = r#"textarea "Notes""#.into();
        }
        let reply = self.call("type", arguments);
        (
            reply,
            Box::new(move |app| {
                app.value("Notes").as_str().is_some_and(|text| text.ends_with(end) && text.matches(end).count() == 1)
            }),
        )
    }
}

type Action = (&'static str, fn(&mut Run) -> Trial);

const ACTIONS: &[Action] = &[
    ("type", |run| run.notes(json!({"text": EXACT}), EXACT)),
    ("paste", |run| run.notes(json!({"text": " pasted é", "paste": "text"}), " pasted é")),
    ("select text", |run| {
        let reply = run.call("select", json!({"target": r#"textarea "Notes""#, "text": "東京 🙂"}));
        if !reply.is_error {
            run.call("type", json!({"text": "x"}));
        }
        (reply, Box::new(|app| app.value("Notes").as_str().is_some_and(|text| text.starts_with("naïve x"))))
    }),
    ("key", |run| {
        let reply = run.call("key", json!({"keys": "k"}));
        (
            reply,
            Box::new(|app| {
                app.value("Key") == "k" || app.value("Notes").as_str().is_some_and(|text| text.ends_with('k'))
            }),
        )
    }),
    ("shortcut", |run| {
        let reply = run.call("key", json!({"keys": "ctrl+s"}));
        (
            reply,
            Box::new(|app| {
                app.value("Menu") == "Save" || app.value("Notes").as_str().is_some_and(|text| text.ends_with('\u{13}'))
            }),
        )
    }),
    ("click a button", |run| {
        let mut reply = run.call("click", json!({"target": r#"button "Add one""#}));
        for count in (1..10).take_while(|_| run.has_tree).collect::<Vec<_>>() {
            reply.shows(&format!("\"Count: {count}\""));
            reply = run.mcp.call("click", json!({"target": reply.ref_of("clicked")}));
        }
        let shown = reply.text.contains("\"Count: 10\"");
        (reply, Box::new(move |app| shown && app.value("Count") == 10))
    }),
    ("set text", |run| run.expect("set", json!({"target": r#"textfield "Name""#, "value": EXACT}), "Name", EXACT)),
    ("key in a field", |run| {
        run.expect("key", json!({"target": r#"textfield "Name""#, "keys": "Return"}), "Entered", EXACT)
    }),
    ("set a password", |run| {
        run.expect("set", json!({"target": r#"textfield "Password""#, "value": "hunter2"}), "Password", "hunter2")
    }),
    ("set a checkbox", |run| {
        run.expect("set", json!({"target": r#"checkbox "Subscribe""#, "value": "true"}), "Subscribe", true)
    }),
    ("set a radio button", |run| run.expect("set", json!({"target": r#""Large""#, "value": "true"}), "Size", "Large")),
    ("set a combo box", |run| {
        run.expect("set", json!({"target": r#"combobox "Colour""#, "value": "blue"}), "Colour", "Blue")
    }),
    ("set a slider", |run| run.expect("set", json!({"target": r#"slider"#, "value": "65"}), "Volume", 65)),
    ("set a spin button", |run| {
        run.expect("set", json!({"target": r#"spinbutton "Quantity""#, "value": "12"}), "Quantity", 12)
    }),
    ("click a row", |run| run.expect("click", json!({"target": r#"row "Item 3""#}), "Selected", json!([3]))),
    ("click a row with ctrl", |run| {
        let reply = run.call("click", json!({"target": r#"row "Item 5""#, "modifiers": ["ctrl"]}));
        // GTK 4.8 toggles the row twice, also for xdotool.
        (reply, Box::new(|app| app.values("Selected").contains(&json!([3, 5]))))
    }),
    ("double-click a row", |run| run.expect("click", json!({"target": r#"row "Item 7""#, "count": 2}), "Activated", 7)),
    ("scroll a table", |run| {
        let reply = run.call("scroll", json!({"target": r#"table "Items""#, "direction": "down"}));
        (reply, Box::new(|app| app.value("Scroll").as_f64().is_some_and(|position| position > 0.0)))
    }),
    ("menu bar", |run| run.expect("menu", json!({"path": ["File", "Recent", "Two"]}), "Menu", "Two")),
    ("context menu", |run| {
        run.expect(
            "click",
            json!({"target": r#"button "More""#, "button": "right", "menu": ["Share", "Chat"]}),
            "Menu",
            "Chat",
        )
    }),
    ("answer a modal dialog", |run| {
        let opened = run.call("click", json!({"target": r#"button "Open dialog""#}));
        let reply = if opened.text.contains(r#"button "OK""#) {
            run.mcp.call("click", json!({"target": opened.ref_of(r#"button "OK""#)}))
        } else {
            opened
        };
        (reply, Box::new(|app| app.value("Dialog") == "OK"))
    }),
    ("click a pixel", |run| {
        run.on_canvas("click", json!({}), 1, json!({"event": "release", "button": 1, "x": 60, "y": 50}))
    }),
    ("hover", |run| run.on_canvas("click", json!({"count": 0}), 1, json!({"event": "hover", "x": 90, "y": 50}))),
    ("hold the button", |run| {
        run.on_canvas("click", json!({"hold": 0.05, "button": "middle"}), 1, json!({"event": "release", "button": 2}))
    }),
    ("drag along pixels", |run| run.on_canvas("drag", json!({}), 1, json!({"event": "release", "x": 120, "y": 90}))),
    ("wheel at a pixel", |run| {
        run.on_canvas("scroll", json!({"direction": "up"}), 1, json!({"event": "wheel", "direction": "up"}))
    }),
];

/// Polls, so that one run can report all its faults.
fn holds_soon(mut holds: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + Duration::from_secs(10);
    while !holds() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(10));
    }
    holds()
}

/// Apps count clicks that follow each other closely, and these come as fast as the desktop allows.
fn clicks_are_counted_as_asked(desktop: &Desktop, app: &Witness) {
    let mut mcp = desktop.private_mcp(&[]);
    let mut click = |row: u8, mut arguments: Value| {
        (arguments["window"], arguments["target"]) = (json!(app.title), json!(format!(r#"row "Item {row}""#)));
        (arguments["takeover"], arguments["quiet"]) = (json!(true), json!(true));
        mcp.ok("click", arguments);
    };
    app.clear();
    // A held click goes to the very middle, as one at a pixel goes to that pixel.
    for arguments in [json!({}), json!({}), json!({"hold": 0.001}), json!({"hold": 0.001})] {
        click(2, arguments);
    }
    click(4, json!({"count": 2}));
    assert!(holds_soon(|| app.values("Activated") == [4]), "{}", Value::from(app.record()));
    mcp.close();
}

fn column(toolkit: Toolkit) {
    let desktop = crate::desktop();
    let app = desktop.fixture(toolkit).title(&format!("Witness {}", toolkit.name())).start();
    let has_tree = !matches!(toolkit, Toolkit::Tk | Toolkit::Xterm);
    let mut run = Run { mcp: desktop.mcp(&[]), app, has_tree, uncovered_canvas: None };
    if has_tree {
        run.mcp.ok("wait", json!({"window": run.app.title, "target": r#"button "Add one""#, "timeout": 50}));
        clicks_are_counted_as_asked(&desktop, &run.app);
        run.app.clear();
        run.mcp.fails("click", json!({"target": r#"button "Add onw""#}), "NOT_FOUND").shows(r#"- button "Add one""#);
        run.mcp.fails("key", json!({"window": "Nowhere", "keys": "a"}), "NOT_FOUND").shows(&run.app.title);
        assert_eq!(run.app.values("Count").len() + run.app.values("Key").len(), 0);
    }
    let can = desktop.capabilities();
    if can["covered_capture"] == false {
        run.uncovered_canvas = Some(run.canvas());
    }
    let cover = desktop.cover();
    let (mut column, mut faults) = (Column::new(&toolkit.name()).on(desktop.compositor()), Vec::new());
    for (name, action) in ACTIONS {
        cover.raise();
        cover.clear();
        run.app.clear();
        let (reply, agrees) = action(&mut run);
        let route = cell(&reply);
        let honest = if reply.is_error {
            reply.text.contains("(sent: no") && !has_tree || reply.text.starts_with("UNSUPPORTED")
        } else {
            holds_soon(|| agrees(&run.app))
        };
        // A window manager gives a new dialog the focus by itself, until we hand it back.
        let kept_focus = route == "takeover" || name.contains("dialog") || cover.focus_losses() == 0;
        // Without background input, the key that tries the selection is a takeover, and a refusal may come in one.
        let kept_focus =
            kept_focus || can["background_input"] == false && (*name == "select text" || route == "refused");
        let focused = |run: &mut Run| run.mcp.ok("list", json!({})).line(Cover::TITLE).contains("(focused)");
        let kept_focus = kept_focus && holds_soon(|| focused(&mut run));
        if !honest || !kept_focus || !cover.input().is_empty() {
            faults.push(format!(
                "{name}: {}\nfocus kept: {kept_focus}, record: {}",
                reply.text,
                Value::from(run.app.record())
            ));
        }
        column.add(name, route);
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    column.check();
}

macro_rules! columns {
    ($($name:ident $toolkit:ident,)*) => {$(
        #[test]
        fn $name() {
            column(Toolkit::$toolkit);
        }
    )*};
}

columns! { gtk3 Gtk3, gtk4 Gtk4, qt5 Qt5, qt6 Qt6, chromium Chromium, firefox Firefox, tk Tk, xterm Xterm, }
