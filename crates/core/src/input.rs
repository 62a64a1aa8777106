//! The input side of the seam. The engine composes gestures from strokes, paces them, and releases what it pressed.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::keys::Key;
use crate::{Deadline, Point, Result, Sent, Window};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    #[default]
    Left,
    Right,
    Middle,
    Back,
    Forward,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Stroke {
    /// To a point in desktop coordinates. Comes before every other pointer stroke.
    Move(Point),
    /// `click` is 1, or 2 for the second half of a double click, and so on.
    Button {
        button: Button,
        down: bool,
        click: u8,
    },
    /// In wheel notches; positive is right and down.
    Wheel {
        dx: i32,
        dy: i32,
    },
    Key {
        key: Key,
        down: bool,
    },
    /// A few characters, without control characters, typed exactly whatever the layout and the locks are. An
    /// empty text sends nothing, but is refused like any other stroke once the person has stepped in.
    Text(String),
}

pub trait Input: Send + Sync {
    /// A channel of events addressed to the window, or to its popup under the point. It leaves the user's focus,
    /// pointer and stacking order as they are.
    fn background(&self, window: &Window, deadline: Deadline) -> Result<Box<dyn Channel>>;

    /// A channel of real input. With a window, it is raised and focused first, and no stroke goes anywhere else.
    /// Without one, strokes go wherever the pointer and the focus are, and they stay where the strokes leave them.
    /// With `hand_back`, finishing restores the user's focus, pointer and stacking order.
    fn takeover(&self, window: Option<&Window>, hand_back: bool, deadline: Deadline) -> Result<Box<dyn Channel>>;

    /// How long ago the person last used the keyboard or the pointer; our own input does not count.
    fn user_idle(&self) -> Option<Duration>;

    /// Whether [`Stroke::Text`] can make all of this text now. Where it cannot, the engine pastes.
    fn can_type(&self, _text: &str, _deadline: Deadline) -> bool {
        true
    }
}

/// Whatever a channel holds or has changed is undone when it is dropped, and also if the process is killed.
pub trait Channel: Send {
    /// Refuses with `USER_INTERVENED` once the person steps in or the window has lost the focus, and with
    /// `CONTROL_STOPPED` once they press Escape; `sent` tells whether part of this stroke went out. Strokes that
    /// release something always go out.
    fn send(&mut self, stroke: &Stroke, deadline: Deadline) -> Result<()>;

    /// A press and its release, as close together as the system allows.
    fn click(&mut self, button: Button, click: u8, deadline: Deadline) -> Result<()> {
        self.send(&Stroke::Button { button, down: true, click }, deadline)?;
        self.send(&Stroke::Button { button, down: false, click }, deadline).map_err(|error| error.sent(Sent::Yes))
    }

    /// Waits until the app has taken all strokes, then undoes what the channel changed.
    fn finish(self: Box<Self>, deadline: Deadline) -> Result<()>;
}
