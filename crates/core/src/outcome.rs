//! What a command returns: text for a model, and the same facts as data for programs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::command::Format;
use crate::{Answer, Check, Desktop, Point, Rect, Role};

/// Ordered by how much it can disturb the person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Route {
    Semantic,
    Background,
    Takeover,
}

/// Each command fills the fields that apply to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Outcome {
    /// The reply as a model reads it.
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<Picture>,
    /// The window that was read, opened or acted on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<WindowInfo>,
    /// The state that the reply describes, for `since`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
    /// The element that was acted on, as it was before; or the one inspected or waited for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Element>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route: Option<Route>,
    /// Whether an action's effect was seen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changed: Option<bool>,
    /// The input went, or may have gone, to a password field: keep it out of every record.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub secret: bool,
    /// Something was left out of the tree.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    /// A tree in reading order, matches, an element's children or a menu's items.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub elements: Vec<Element>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub windows: Vec<WindowInfo>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub apps: Vec<AppInfo>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub displays: Vec<DisplayInfo>,
    /// The clipboard's text, or a script's return value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<serde_json::Value>,
    /// What a script printed.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub printed: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selection: Option<Selection>,
    /// The real pointer in a screenshot's pixels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub point: Option<Point>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    /// Said once to each client, and also at the end of `text`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

impl From<String> for Outcome {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Picture {
    /// Base64.
    pub data: String,
    pub format: Format,
    pub width: u32,
    pub height: u32,
    /// Names this image in later pixel input.
    pub frame: String,
    /// What it shows, in desktop coordinates.
    pub area: Rect,
}

impl Picture {
    pub fn mime_type(&self) -> String {
        format!("image/{}", self.format)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WindowInfo {
    /// `w3`.
    pub id: String,
    pub app: String,
    /// A window class, an app id or a bundle id.
    pub class: String,
    pub title: String,
    pub pid: u32,
    /// In desktop coordinates.
    pub bounds: Rect,
    pub focused: bool,
    pub minimized: bool,
    pub modal: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AppInfo {
    pub id: String,
    /// What `--allow`, `--deny`, `window` and `open` call it.
    pub name: String,
    /// As the system's launcher shows it.
    pub title: String,
    pub path: String,
    /// Empty unless it has a window.
    pub pids: Vec<u32>,
    /// One of its windows has the focus.
    pub active: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DisplayInfo {
    /// `d1`.
    pub id: String,
    pub name: String,
    pub bounds: Rect,
    pub scale: f64,
    pub primary: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Element {
    /// `e12`.
    pub r#ref: String,
    /// Its window's id.
    pub window: String,
    pub role: Role,
    pub native_role: String,
    pub name: String,
    pub description: String,
    /// Never a password.
    pub value: Option<String>,
    /// In lower case: `disabled`, `focused`, `checked`, `selected`, `secret`, `editable` and so on.
    pub states: Vec<String>,
    pub actions: Vec<String>,
    /// In desktop coordinates.
    pub bounds: Option<Rect>,
    /// Levels below the root of the tree.
    pub depth: usize,
    /// Its parent's ref.
    pub parent: Option<String>,
    pub child_count: usize,
    /// For a table or list that shows only some rows: the first (from 0), how many are shown, and the total.
    pub rows: Option<[usize; 3]>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Selection {
    /// In UTF-16 units.
    pub start: usize,
    pub length: usize,
    pub text: String,
    pub focused: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Status {
    pub desktop: Desktop,
    pub checks: Vec<Check>,
    pub read_only: bool,
    /// `auto`, `ask` or `never`.
    pub takeover: String,
    /// The person has granted real input to this client.
    pub acquired: bool,
    /// What came of `acquire`.
    pub answer: Option<Answer>,
    pub stopped: bool,
    pub locked: bool,
}
