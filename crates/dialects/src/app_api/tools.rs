//! The tools and their arguments.

use deskhand_core::catalog::Spec;
use deskhand_core::command::{Direction, Paste};
use deskhand_core::{Button, Result, text};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Impact::{self, Destructive, Harmless, Reads};
use crate::{Tool, invalid, no_such_tool, signature, spec};

/// Name, impact, description and [`signature`].
const TOOLS: [(&str, Impact, &str, &str); 14] = [
    ("list_apps", Reads, "List the running apps", ""),
    ("list_windows", Reads, "List an app's windows", "app_ref"),
    (
        "get_app_state",
        Harmless,
        "Read an app's front window as a tree of indexed elements, or what changed since the last read. Starts the \
         app in the background if it is not running",
        "app_ref ?include_screenshot ?disable_diffing",
    ),
    (
        "left_click",
        Destructive,
        "Click an element or a pixel",
        "target ?mouse_button ?click_count ?modifiers ?strategy ?app_ref ?return_state",
    ),
    (
        "left_click_drag",
        Destructive,
        "Drag from one element or pixel to another",
        "from_target to ?modifiers ~strategy ?app_ref ?return_state",
    ),
    (
        "scroll",
        Destructive,
        "Scroll at an element or a pixel",
        "target scroll_direction scroll_amount ?strategy ?app_ref ?return_state",
    ),
    ("type", Destructive, "Type text", "text ?target ?app_ref ?strategy ?return_state"),
    ("set_value", Destructive, "Write an element's value", "target value ?strategy ?app_ref ?return_state"),
    (
        "select_text",
        Harmless,
        "Select a range of an element's text, or all of it",
        "target ?text_range ~text ~prefix ~suffix ~selection_type ?app_ref ?return_state",
    ),
    (
        "key",
        Destructive,
        "Press a key or a chord: Return, ctrl+s",
        "text ?repeat ?hold_seconds ?app_ref ?strategy ?return_state",
    ),
    ("paste", Destructive, "Paste at the focus, and put the clipboard back", "text ?format ?app_ref ?return_state"),
    (
        "perform_action",
        Destructive,
        "Do one of the actions that an element lists",
        "target action ?app_ref ?return_state",
    ),
    ("request_access", Reads, "Tell whether reading and capturing are permitted", "?capabilities"),
    ("stop_computer_control", Harmless, "End all input until the person resumes it", "?reason"),
];

/// For the SDK's `getApp`: finds or starts an app without reading it.
const BIND: (&str, Impact, &str, &str) = ("bind_app", Harmless, "", "app_ref");

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// One of name, bundle_id and pid. window_id picks one window
    pub app_ref: Option<AppRef>,
    pub include_screenshot: Option<bool>,
    /// Give the whole tree
    pub disable_diffing: Option<bool>,
    /// An index of the app's latest tree, or a pixel of its latest screenshot
    pub target: Option<Target>,
    pub from_target: Option<Target>,
    pub to: Option<Target>,
    pub mouse_button: Option<Button>,
    #[schemars(range(min = 1, max = 3))]
    pub click_count: Option<u8>,
    /// Held meanwhile: ctrl+shift
    pub modifiers: Option<String>,
    /// event is real input, and needs the app to be in front
    pub strategy: Option<Strategy>,
    /// Also give the changes (compact) or the tree (full)
    pub return_state: Option<ReturnState>,
    pub scroll_direction: Option<Direction>,
    /// Pages, 0 to 100
    pub scroll_amount: Option<f64>,
    pub text: Option<String>,
    pub value: Option<String>,
    /// [start, length]
    pub text_range: Option<[usize; 2]>,
    pub prefix: Option<String>,
    pub suffix: Option<String>,
    pub selection_type: Option<SelectionType>,
    pub repeat: Option<u32>,
    pub hold_seconds: Option<f64>,
    pub format: Option<Paste>,
    pub action: Option<String>,
    #[expect(dead_code, reason = "the answer covers every capability")]
    capabilities: Option<Vec<String>>,
    pub reason: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct AppRef {
    pub name: Option<String>,
    pub bundle_id: Option<String>,
    pub pid: Option<u32>,
    pub window_id: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Target {
    pub r#type: TargetType,
    pub index: Option<usize>,
    pub x: Option<f64>,
    pub y: Option<f64>,
    pub frame_id: Option<String>,
}

macro_rules! choices {
    ($($item:item)*) => {
        $(#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)] #[serde(rename_all = "snake_case")] $item)*
    };
}

choices! {
    pub(super) enum TargetType { Element, Coordinate }
    pub(super) enum Strategy { Auto, A11y, Event }
    pub(super) enum ReturnState { None, Compact, Full }
    pub(super) enum SelectionType { Text, CursorBefore, CursorAfter }
}

pub(super) fn listed() -> Vec<Tool> {
    let all = spec::<Arguments>("");
    let tool = |(name, impact, description, arguments)| {
        let mut tool = Tool::new(&signature(&all, name, description, arguments), impact);
        tool.schema.insert("additionalProperties".into(), false.into());
        tool
    };
    TOOLS.map(tool).into()
}

pub(super) fn read(tool: &str, mut given: Value) -> Result<Arguments> {
    let entry = TOOLS.into_iter().chain([BIND]).find(|(name, ..)| *name == tool);
    let (name, _, description, arguments) = entry.ok_or_else(|| no_such_tool(tool, TOOLS.map(|(name, ..)| name)))?;
    let spec = signature(&spec::<Arguments>(name), name, description, arguments);
    check_keys(&spec, &given)?;
    if let Some(id) = given["app_ref"].as_str().filter(|id| !id.trim().is_empty() && !id.starts_with('{')) {
        given["app_ref"] = json!({"bundle_id": id});
    }
    crate::typed(&spec, given)
}

/// In the words that prompts for these tools know.
fn check_keys(spec: &Spec, given: &Value) -> Result<()> {
    let missing = spec.required.iter().filter(|name| given[name].is_null()).map(|name| {
        let kind = spec.arguments[name]["type"].as_str().unwrap_or_default();
        format!("{name}: expected {kind}, received undefined")
    });
    let keys = given.as_object().into_iter().flatten().map(|(name, _)| name);
    let unknown = keys.filter(|name| !spec.arguments.contains_key(*name)).take(5);
    let unknown = unknown.map(|name| format!("unrecognized_keys: {}", text::quote(text::head(name, 40))));
    let faults: Vec<_> = missing.chain(unknown).collect();
    if faults.is_empty() {
        return Ok(());
    }
    let names: Vec<_> = spec.listed_arguments().map(|(name, _)| name.as_str()).collect();
    Err(invalid(format!("{}; {} takes {{{}}}", faults.join("; "), spec.name, names.join(", "))))
}
