//! cua-driver through MCP, with its cheapest reads: no screenshot, and only the changes.

use std::path::PathBuf;

use deskhand_testkit::{Mcp, Value, XWindow, json};

use super::{Driver, Sample, Step, call};

/// The program inside the wheel, without the Python launcher in front of it.
pub fn binary() -> PathBuf {
    let pythons = crate::workspace("target/venv/peers/lib").read_dir().into_iter().flatten().flatten();
    let mut binaries = pythons.map(|python| python.path().join("site-packages/cua_driver/bin/cua-driver"));
    binaries.find(|path| path.exists()).expect("cua-driver is installed")
}

pub struct Cua {
    mcp: Mcp,
    /// The window that was last read in whole, and its tree.
    tree: (u32, String),
    snapshot: String,
    /// What the calls of this step have cost so far.
    sample: Sample,
}

impl Cua {
    pub fn new(mcp: Mcp) -> Self {
        Self { mcp, tree: Default::default(), snapshot: String::new(), sample: Sample::default() }
    }

    fn call(&mut self, tool: &str, arguments: Value) -> String {
        let (sample, result) = call(&mut self.mcp, tool, arguments);
        if let Some(snapshot) = result["structuredContent"]["snapshot_id"].as_str() {
            self.snapshot = snapshot.into();
        }
        self.sample.ms += sample.ms;
        self.sample.bytes += sample.bytes;
        self.sample.text += &sample.text;
        self.sample.png = sample.png;
        sample.text + result["structuredContent"]["text"].as_str().unwrap_or_default()
    }

    fn call_on(&mut self, window: &XWindow, tool: &str, mut arguments: Value) -> String {
        (arguments["pid"], arguments["window_id"]) = (window.pid.into(), window.id.into());
        self.call(tool, arguments)
    }

    fn read(&mut self, window: &XWindow, mut arguments: Value) -> String {
        // Its default of one second cuts off the larger trees.
        (arguments["include_screenshot"], arguments["timeout_ms"]) = (false.into(), 10_000.into());
        self.call_on(window, "get_window_state", arguments)
    }

    fn token(&mut self, window: &XWindow, step: &Step) -> String {
        if self.tree.0 != window.id {
            self.tree = (window.id, self.read(window, json!({})));
        }
        let wanted = match step.target() {
            (_, "") => "] text ".into(),
            (_, name) => format!("\"{name}\""),
        };
        let mut rows = self.tree.1.lines().filter_map(|line| line.trim().strip_prefix("- ["));
        let row =
            rows.find(|row| row.contains(&wanted) && !row.contains("] label ")).and_then(|row| row.split_once(']'));
        format!("{}:{}", self.snapshot, row.unwrap_or_else(|| panic!("no {wanted} in {}", self.tree.1)).0)
    }

    fn act(&mut self, window: &XWindow, step: &Step) -> Option<String> {
        let args = &step.args;
        let element = args.get("target").map(|_| self.token(window, step));
        // It refuses pixels, keys and text for Chromium in the background unless it may use /dev/uinput.
        let front = "foreground";
        let (tool, arguments) = match step.tool {
            "observe" => {
                self.tree = (window.id, self.read(window, json!({})));
                return Some(self.tree.1.clone());
            }
            "list" => return Some(self.call("list_windows", json!({}))),
            "clipboard" if args["text"].is_null() => {
                return Some(self.call("clipboard_read", json!({"include_text": true})));
            }
            "clipboard" => return Some(self.call("clipboard_write", args.clone())),
            "screenshot" if args["display"].is_string() => {
                return Some(self.call("get_desktop_state", json!({"max_image_dimension": 0})));
            }
            "screenshot" => {
                ("get_window_state", json!({"include_accessibility_tree": false, "max_image_dimension": 0}))
            }
            "click" if element.is_some() => ("click", json!({"element_token": element})),
            "click" => ("click", json!({"x": args["x"], "y": args["y"], "delivery_mode": front})),
            "set" => ("set_value", json!({"element_token": element, "value": args["value"]})),
            "type" => {
                let mode = if window.title.contains("chromium") { front } else { "background" };
                ("type_text", json!({"element_token": element, "text": args["text"], "delivery_mode": mode}))
            }
            "key" => ("press_key", json!({"element_token": element, "key": args["keys"], "delivery_mode": front})),
            "menu" => ("invoke_menu", json!({"path": args["path"]})),
            "scroll" => (
                "scroll",
                json!({"x": args["x"], "y": args["y"], "direction": args["direction"], "amount": 1, "delivery_mode": front}),
            ),
            "drag" => {
                let (from, to) = (&args["path"][0], &args["path"][1]);
                let mut drag = json!({"from_x": from[0], "from_y": from[1], "to_x": to[0], "to_y": to[1]});
                (drag["duration_ms"], drag["steps"], drag["delivery_mode"]) = (0.into(), 1.into(), front.into());
                ("drag", drag)
            }
            "perform" => {
                let place = &args["bounds"];
                ("set_window_frame", json!({"x": place[0], "y": place[1], "width": place[2], "height": place[3]}))
            }
            _ => return None,
        };
        Some(self.call_on(window, tool, arguments))
    }
}

impl Driver for Cua {
    fn step(&mut self, window: &XWindow, step: &Step) -> Option<Sample> {
        self.sample = Sample::default();
        let mut shown = self.act(window, step)?;
        // Its tree never shows what was typed into a page, so only the app's record checks that.
        let is_blind = step.tool == "type" && window.title.contains("chromium");
        while !(is_blind || shown.contains(&step.sees)) {
            assert!(self.sample.ms < 5e3, "{} did not show {:?}: {shown}", step.tool, step.sees);
            shown = self.read(window, json!({"since": "latest"}));
        }
        Some(std::mem::take(&mut self.sample))
    }

    fn pid(&self) -> Option<u32> {
        Some(self.mcp.pid())
    }
}
