//! Anthropic's `computer` tool, with the actions of all its versions.

use deskhand_core::command::Direction;
use deskhand_core::{Result, Sent};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::screen::{Screen, Sizing, modifiers, picture, toward};
use crate::{Desk, Dialect, Impact, Reply, Tool, invalid, need, read, spec};

const TOOL: &str = "computer";
/// The limit of every model on both an image's longest edge and its tokens.
const IMAGE_LIMIT: u32 = 1568;
/// The edge of the square of pixels that makes one token.
const PATCH: u32 = 28;

/// See and operate the primary display. Coordinates are pixels of a full screenshot, also after a zoom.
#[derive(Deserialize, JsonSchema)]
struct Arguments {
    action: Action,
    /// [x, y]. Default: where the pointer is
    coordinate: Option<[f64; 2]>,
    /// Where left_click_drag begins
    start_coordinate: Option<[f64; 2]>,
    /// What to type, the keys to press (ctrl+s), or modifiers to hold during a click, drag or scroll
    text: Option<String>,
    #[schemars(extend("x-sdk" = true))]
    key: Option<String>,
    scroll_direction: Option<Direction>,
    /// Notches of the wheel
    #[schemars(range(min = 0, max = 1000))]
    scroll_amount: Option<i16>,
    /// How often to press the key
    #[schemars(range(min = 1, max = 100))]
    repeat: Option<u32>,
    /// Seconds, for hold_key and wait
    #[schemars(range(min = 0, max = 300))]
    duration: Option<f64>,
    /// For zoom: [x0, y0, x1, y1]
    region: Option<[f64; 4]>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Screenshot,
    Zoom,
    CursorPosition,
    MouseMove,
    LeftClick,
    RightClick,
    MiddleClick,
    DoubleClick,
    TripleClick,
    LeftClickDrag,
    LeftMouseDown,
    LeftMouseUp,
    Scroll,
    Type,
    Key,
    HoldKey,
    Wait,
}

/// The API shrinks a larger image without a word, and the model's clicks then drift.
#[derive(Default)]
struct ModelLimit;

impl Sizing for ModelLimit {
    fn longest_edge(width: u32, height: u32) -> u32 {
        let (long, short) = (width.max(height).max(1), width.min(height));
        let tokens = |edge: u32| edge.div_ceil(PATCH) * (edge * short).div_ceil(long).div_ceil(PATCH);
        (1..=long.min(IMAGE_LIMIT)).rfind(|edge| tokens(*edge) <= IMAGE_LIMIT).unwrap_or(1)
    }
}

#[derive(Default)]
pub(crate) struct Anthropic(Screen<ModelLimit>);

impl Anthropic {
    fn zoom(&self, desk: Desk, [left, top, right, bottom]: [f64; 4]) -> Result<Reply> {
        let (view, width, height) = (self.0.view(desk)?, right - left, bottom - top);
        if width < 1.0 || height < 1.0 {
            return Err(invalid("`region` is [x0, y0, x1, y1], with x1 above x0 and y1 above y0"));
        }
        let region = [left, top, width, height];
        let fitted = |width: f64, height: f64| {
            let max_size = (width.max(height) * (view.width / width).min(view.height / height)).floor().max(16.0);
            picture(
                desk.run("screenshot", json!({"display": view.display.id, "region": region, "max_size": max_size}))?,
            )
        };
        let crop = fitted(width, height)?;
        // The crop has whole pixels and ends at the display's edge, so its shape may not be the region's.
        let too_large = f64::from(crop.width) > view.width || f64::from(crop.height) > view.height;
        Ok(Reply::image(if too_large { fitted(crop.area.width.into(), crop.area.height.into())? } else { crop }))
    }

    fn act(&self, desk: Desk, given: Arguments) -> Result<Reply> {
        let (view, at, words) = (|| self.0.view(desk), given.coordinate, given.text.or(given.key));
        let (held, text) = (modifiers(words.as_deref()), || need(words.as_deref(), "text"));
        let click = |button, count| {
            view()?.point(desk, "click", at, json!({"button": button, "count": count, "modifiers": held}))
        };
        let hold = |down| {
            at.map(|at| view()?.hover(desk, at)).transpose()?;
            let held = desk.run("hold", json!({"button": "left", "down": down}));
            held.map(drop).map_err(|error| error.sent(if at.is_some() { Sent::Maybe } else { Sent::No }))
        };
        match given.action {
            Action::Screenshot => return self.0.screenshot(desk).map(Reply::image),
            Action::Zoom => return self.zoom(desk, need(given.region, "region")?),
            Action::CursorPosition => {
                return view()?.pointer(desk).map(|at| Reply::text(format!("X={},Y={}", at.x, at.y)));
            }
            Action::MouseMove => view()?.hover(desk, need(at, "coordinate")?),
            Action::LeftClick => click("left", 1),
            Action::RightClick => click("right", 1),
            Action::MiddleClick => click("middle", 1),
            Action::DoubleClick => click("left", 2),
            Action::TripleClick => click("left", 3),
            Action::LeftClickDrag => {
                // The first version of the tool drags from where the pointer is.
                let pointer = || view()?.pointer(desk).map(|at| [at.x.into(), at.y.into()]);
                let path = [given.start_coordinate.map_or_else(pointer, Ok)?, need(at, "coordinate")?];
                view()?.drag(desk, &path, json!({"modifiers": held}))
            }
            Action::LeftMouseDown => hold(true),
            Action::LeftMouseUp => hold(false),
            Action::Scroll => {
                let notches = toward(
                    need(given.scroll_direction, "scroll_direction")?,
                    need(given.scroll_amount, "scroll_amount")?,
                );
                view()?.point(desk, "scroll", at, json!({"notches": notches, "modifiers": held}))
            }
            Action::Type => view()?.send(desk, "type", json!({"text": text()?})),
            Action::Key => view()?.send(desk, "key", json!({"keys": text()?, "repeat": given.repeat})),
            Action::HoldKey => {
                view()?.send(desk, "key", json!({"keys": text()?, "hold": need(given.duration, "duration")?}))
            }
            Action::Wait => desk.pause(need(given.duration, "duration")?),
        }?;
        Ok(Reply::text("OK"))
    }
}

impl Dialect for Anthropic {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn screenshots_are_as_large_as_the_model_takes() {
        let sizes = [(1920, 1080), (3840, 2160), (1080, 1920), (1024, 768), (5120, 1440), (2000, 2000)];
        let edges = sizes.map(|(width, height)| ModelLimit::longest_edge(width, height));
        assert_eq!(edges, [1456, 1456, 1456, 1024, 1568, 1092]);
    }
}
