//! The lines of a trace file. Every later release must open them whole, so these types are the format's own and follow
//! no other: add optional fields, and never rename or reinterpret one.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub const VERSION: u32 = 1;
pub const PICTURES: &str = "pictures";

/// `[x, y, width, height]`.
pub type Area = [i32; 4];

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Line {
    /// The first line.
    Trace {
        version: u32,
    },
    Step(Box<Step>),
    Picture(Picture),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    /// From 1 in each file, in the order in which steps ended.
    pub number: u64,
    /// Milliseconds since 1970.
    pub began: f64,
    pub ms: f64,
    pub tool: String,
    pub args: Map<String, Value>,
    /// The arguments that were left out as possible secrets.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub withheld: Vec<String>,
    /// As it was before an action, or after a read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<Window>,
    /// The input went to the display, and so to whichever window was there.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub on_display: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<Target>,
    /// On the desktop.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub points: Vec<[i32; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changed: Option<bool>,
    /// The reply, or the error's message.
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Failure>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub id: String,
    pub app: String,
    pub title: String,
    /// On the desktop.
    pub bounds: Area,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Target {
    /// Without refs.
    pub selector: String,
    /// In its window.
    pub bounds: Option<Area>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub code: String,
    pub sent: String,
    pub retry: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    /// The number of the last step that had ended when it was taken.
    pub after: u64,
    /// In the folder `pictures`.
    pub file: String,
    /// Absent for a display.
    pub window: Option<Window>,
    /// What it shows of the desktop.
    pub area: Area,
}

pub fn area(rect: deskhand_core::Rect) -> Area {
    [rect.x, rect.y, rect.width, rect.height]
}

impl From<&deskhand_core::outcome::WindowInfo> for Window {
    fn from(info: &deskhand_core::outcome::WindowInfo) -> Self {
        Self { id: info.id.clone(), app: info.app.clone(), title: info.title.clone(), bounds: area(info.bounds) }
    }
}
