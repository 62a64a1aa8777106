//! One `computer_use` tool whose `type` names the action, in logical pixels of the primary display.

use deskhand_core::command::Direction;
use deskhand_core::{Button, Capabilities, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use strum::VariantArray;

use crate::screen::{Screen, Sizing, Xy, notches, toward};
use crate::{Desk, Dialect, Impact, Reply, Tool, need, read, spec};

const TOOL: &str = "computer_use";

/// See and operate the primary display. Take a screenshot first; points are its pixels.
#[derive(Deserialize, JsonSchema)]
struct Arguments {
    r#type: Action,
    /// For mouse_click and scroll
    at: Option<Xy>,
    /// For mouse_drag
    from: Option<Xy>,
    /// For mouse_move and mouse_drag
    to: Option<Xy>,
    /// Default: left
    button: Option<Button>,
    direction: Option<Direction>,
    /// Pixels to scroll; 100 is one notch of the wheel
    #[schemars(range(min = 1))]
    amount: Option<u32>,
    /// For type_text
    text: Option<String>,
    /// For key: Return, ctrl+c, cmd+shift+t
    keys: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema, strum::Display, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
enum Action {
    Screenshot,
    CursorPosition,
    MouseMove,
    MouseClick,
    MouseDrag,
    Scroll,
    TypeText,
    Key,
}

/// The actions that this client can do on this desktop.
fn offered(desk: Desk) -> Result<Vec<Action>> {
    let status = desk.status()?;
    let Capabilities { capture, pointer_position, real_input, .. } = status.desktop.capabilities;
    let input = real_input && !status.read_only && (status.desktop.private || status.takeover != "never");
    let possible = |action: &Action| match action {
        Action::Screenshot => capture,
        Action::CursorPosition => capture && pointer_position,
        _ => capture && input,
    };
    Ok(Action::VARIANTS.iter().copied().filter(possible).collect())
}

#[derive(Default)]
struct Logical;

impl Sizing for Logical {
    fn longest_edge(width: u32, height: u32) -> u32 {
        width.max(height)
    }
}

#[derive(Default)]
pub(crate) struct ActionUnion(Screen<Logical>);

impl ActionUnion {
    fn screenshot(&self, desk: Desk) -> Result<Reply> {
        let (view, picture) = self.0.capture(desk)?;
        let facts = json!({"mimeType": picture.mime_type(), "width": picture.width, "height": picture.height, "encoding": "base64"});
        let mut reply = Reply::json(facts).with_image(Some(picture));
        reply.data["display"] = crate::merged(json!(view.display.bounds), json!({"scaleFactor": view.display.scale}));
        Ok(reply)
    }

    fn act(&self, desk: Desk, given: Arguments) -> Result<Reply> {
        let (view, button) = (|| self.0.view(desk), json!({"button": given.button}));
        let point = |point: Option<Xy>, name| need(point, name).map(<[f64; 2]>::from);
        match given.r#type {
            Action::Screenshot => return self.screenshot(desk),
            Action::CursorPosition => return Ok(Reply::json(json!(view()?.pointer(desk)?))),
            Action::MouseMove => view()?.hover(desk, point(given.to, "to")?),
            Action::MouseClick => view()?.point(desk, "click", Some(point(given.at, "at")?), button),
            Action::MouseDrag => view()?.drag(desk, &[point(given.from, "from")?, point(given.to, "to")?], button),
            Action::Scroll => {
                let turn = toward(need(given.direction, "direction")?, notches(need(given.amount, "amount")?.into()));
                view()?.point(desk, "scroll", Some(point(given.at, "at")?), json!({"notches": turn}))
            }
            Action::TypeText => view()?.send(desk, "type", json!({"text": need(given.text, "text")?})),
            Action::Key => view()?.send(desk, "key", json!({"keys": need(given.keys, "keys")?})),
        }?;
        Ok(Reply::text("ok"))
    }
}

impl Dialect for ActionUnion {
    fn instructions(&self) -> &'static str {
        crate::screen::INSTRUCTIONS
    }

    fn tools(&self, desk: Option<Desk>) -> Vec<Tool> {
        let mut tool = Tool::new(&spec::<Arguments>(TOOL), Impact::Destructive);
        // Without a desktop, the calls are what explains it.
        if let Some(actions) = desk.and_then(|desk| offered(desk).ok()).filter(|actions| !actions.is_empty()) {
            tool.schema["properties"]["type"]["enum"] = actions.iter().map(Action::to_string).collect();
            if actions.iter().all(|action| matches!(action, Action::Screenshot | Action::CursorPosition)) {
                tool.impact = Impact::Reads;
            }
        }
        vec![tool]
    }

    fn call(&self, desk: Desk, tool: &str, arguments: Value) -> Reply {
        read(TOOL, tool, arguments).and_then(|given| self.act(desk, given)).into()
    }
}
