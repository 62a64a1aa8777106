//! OpenAI's `computer_call`: one action or a list of them, answered with a screenshot.

use deskhand_core::keys::Chord;
use deskhand_core::{Button, Error, Result, Sent};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::screen::{Plain, Screen, View, Xy, notches};
use crate::{Desk, Dialect, Impact, Reply, Tool, invalid, need, read, spec};

const TOOL: &str = "computer";
const WAIT_SECONDS: f64 = 2.0;

/// See and operate the primary display, in pixels of its screenshot. Give one action's fields, or several actions, which run in order. The answer is a screenshot.
#[derive(Deserialize, JsonSchema)]
struct Arguments {
    #[serde(flatten)]
    bare: Action,
    actions: Option<Vec<Action>>,
    #[schemars(extend("x-sdk" = true))]
    action: Option<Action>,
    /// The person is asked about each before anything is done
    pending_safety_checks: Option<Vec<SafetyCheck>>,
}

#[derive(Deserialize, JsonSchema)]
struct Action {
    r#type: Option<Kind>,
    x: Option<f64>,
    y: Option<f64>,
    button: Option<MouseButton>,
    /// For drag
    path: Option<Vec<Xy>>,
    /// Pixels to the right; 100 is one notch of the wheel
    scroll_x: Option<f64>,
    /// Pixels down
    scroll_y: Option<f64>,
    /// The chord of a keypress, or keys to hold during a mouse action: ["CTRL", "S"]
    keys: Option<Vec<String>>,
    text: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Click,
    DoubleClick,
    Move,
    Drag,
    Scroll,
    Keypress,
    Type,
    Wait,
    Screenshot,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum MouseButton {
    Left,
    Right,
    Wheel,
    Middle,
    Back,
    Forward,
}

#[derive(Deserialize, serde::Serialize, JsonSchema)]
struct SafetyCheck {
    id: String,
    code: Option<String>,
    message: Option<String>,
}

enum Step {
    Pointer(&'static str, [f64; 2], Value),
    Drag(Vec<[f64; 2]>, Value),
    Keyboard(&'static str, Value),
    Pause(f64),
}

impl Action {
    fn step(self) -> Result<Step> {
        let keys = self.keys.unwrap_or_default();
        let keys = keys.iter().map(|key| Ok(Chord::parse(key)?.to_string())).collect::<Result<Vec<_>>>()?;
        let at = || Ok::<_, Error>([need(self.x, "x")?, need(self.y, "y")?]);
        let button = self.button.map(|button| match button {
            MouseButton::Left => Button::Left,
            MouseButton::Right => Button::Right,
            MouseButton::Wheel | MouseButton::Middle => Button::Middle,
            MouseButton::Back => Button::Back,
            MouseButton::Forward => Button::Forward,
        });
        let click =
            |count| Ok(Step::Pointer("click", at()?, json!({"button": button, "count": count, "modifiers": keys})));
        match need(self.r#type, "type")? {
            Kind::Click => click(1),
            Kind::DoubleClick => click(2),
            Kind::Move => click(0),
            Kind::Drag => match self.path.unwrap_or_default() {
                path if path.len() < 2 => Err(invalid("a drag needs a `path` of two or more points")),
                path => Ok(Step::Drag(path.into_iter().map(Into::into).collect(), json!({"modifiers": keys}))),
            },
            Kind::Scroll => {
                let turn = [self.scroll_x, self.scroll_y].map(|pixels| notches(pixels.unwrap_or_default()));
                Ok(Step::Pointer("scroll", at()?, json!({"notches": turn, "modifiers": keys})))
            }
            Kind::Keypress => {
                Ok(Step::Keyboard("key", json!({"keys": need(keys.first().and(Some(keys.join("+"))), "keys")?})))
            }
            Kind::Type => Ok(Step::Keyboard("type", json!({"text": need(self.text, "text")?}))),
            Kind::Wait => Ok(Step::Pause(WAIT_SECONDS)),
            Kind::Screenshot => Ok(Step::Pause(0.0)),
        }
    }
}

impl Step {
    fn run(self, desk: Desk, view: impl Fn() -> Result<View>) -> Result<()> {
        match self {
            Step::Pointer(tool, at, arguments) => view()?.point(desk, tool, Some(at), arguments),
            Step::Drag(path, arguments) => view()?.drag(desk, &path, arguments),
            Step::Keyboard(tool, arguments) => view()?.send(desk, tool, arguments),
            Step::Pause(seconds) => desk.pause(seconds),
        }
    }
}

#[derive(Default)]
pub(crate) struct Openai(Screen<Plain>);

impl Openai {
    fn act(&self, desk: Desk, given: Arguments) -> Result<Reply> {
        let bare = Some(given.bare).filter(|bare| bare.r#type.is_some());
        let actions = match (bare, given.action, given.actions) {
            (Some(action), None, None) | (None, Some(action), None) => vec![action],
            (None, None, Some(actions)) => actions,
            _ => return Err(invalid("give either one action's `type` and fields, or `actions`")),
        };
        let count = actions.len();
        let placed = |index: usize, error: Error| match count {
            1 => error,
            _ => Error { message: format!("action {} of {count}: {}", index + 1, error.message), ..error },
        };
        // A malformed action anywhere means that none is run.
        let steps =
            actions.into_iter().enumerate().map(|(index, action)| action.step().map_err(|error| placed(index, error)));
        let (steps, checks) = (steps.collect::<Result<Vec<_>>>()?, given.pending_safety_checks.unwrap_or_default());
        for check in &checks {
            desk.confirm(check.message.as_ref().or(check.code.as_ref()).unwrap_or(&check.id))?;
        }
        let (mut sent, mut failure) = (Sent::No, None);
        for (index, step) in steps.into_iter().enumerate() {
            let sends = !matches!(step, Step::Pause(_));
            if let Err(error) = step.run(desk, || self.0.view(desk)) {
                failure = Some(placed(index, error).sent(sent));
                break;
            }
            sent = if sends { Sent::Yes } else { sent };
        }
        let mut reply = match (self.0.screenshot(desk), failure) {
            (picture, Some(error)) => Reply::from(error).with_image(picture.ok()),
            (picture, None) => Reply::image(picture.map_err(|error| error.sent(sent))?),
        };
        if !checks.is_empty() {
            let acknowledged = Reply::json(json!({"acknowledged_safety_checks": checks}));
            reply.content.extend(acknowledged.content);
            reply.data = acknowledged.data;
        }
        Ok(reply)
    }
}

impl Dialect for Openai {
    fn instructions(&self) -> &'static str {
        crate::screen::INSTRUCTIONS
    }

    fn tools(&self, _: Option<Desk>) -> Vec<Tool> {
        vec![Tool::new(&spec::<Arguments>(TOOL), Impact::Destructive)]
    }

    fn call(&self, desk: Desk, tool: &str, arguments: Value) -> Reply {
        read(TOOL, tool, arguments).and_then(|given| self.act(desk, given)).into()
    }
}
