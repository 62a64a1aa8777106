//! A backend: the mechanisms of one desktop, and what they can do.

use std::sync::Arc;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Clipboard, Code, Host, Input, Rect, Result, Tree, Window, Windows, limits};

/// When a call across the seam must have returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Deadline(pub Instant);

impl Deadline {
    pub fn after(wait: Duration) -> Self {
        Self(Instant::now() + wait)
    }

    pub fn left(self) -> Duration {
        self.0.saturating_duration_since(Instant::now())
    }

    pub fn passed(self) -> bool {
        self.left().is_zero()
    }

    /// This deadline, or `wait` from now if that is earlier.
    pub fn within(self, wait: Duration) -> Self {
        self.min(Self::after(wait))
    }

    /// Looks until `look` gives a value, for states that no event announces. It looks at least once.
    pub fn poll<T>(self, pause: Duration, mut look: impl FnMut() -> Option<T>) -> Option<T> {
        loop {
            match look() {
                None if !self.passed() => std::thread::sleep(pause.min(self.left())),
                found => return found,
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Platform {
    X11,
    Wayland,
    Windows,
    MacOs,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Capabilities {
    pub accessibility: bool,
    pub capture: bool,
    /// A covered window's screenshot shows its own pixels.
    pub covered_capture: bool,
    pub background_input: bool,
    pub real_input: bool,
    pub pointer_position: bool,
    pub window_actions: bool,
    /// A window can be brought from another workspace.
    pub workspaces: bool,
    pub clipboard: bool,
    /// Physical Escape stops a takeover.
    pub escape: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Desktop {
    pub platform: Platform,
    /// The same in every process that drives this desktop, such as `:0`. Leases are filed under it.
    pub id: String,
    /// Nobody is looking at it, so real input disturbs nobody.
    pub private: bool,
    pub capabilities: Capabilities,
    /// Said once to each client, such as that a private desktop was started for want of a display.
    pub notice: Option<String>,
}

#[derive(Clone)]
pub struct Backend {
    pub desktop: Desktop,
    pub windows: Arc<dyn Windows>,
    pub tree: Arc<dyn Tree>,
    pub input: Arc<dyn Input>,
    pub capture: Arc<dyn Capture>,
    pub clipboard: Arc<dyn Clipboard>,
    pub host: Arc<dyn Host>,
}

#[derive(Clone, Debug, Default)]
pub struct Image {
    pub width: u32,
    pub height: u32,
    /// Three bytes a pixel, rows without padding.
    pub rgb: Vec<u8>,
    /// What it shows, in desktop coordinates. The pixels may be finer than these units.
    pub area: Rect,
    /// It was cut from the screen, so windows that lie on top show in it.
    pub from_screen: bool,
}

impl Image {
    /// A black one, to paint on.
    pub fn blank(width: u32, height: u32, area: Rect, from_screen: bool) -> Result<Self> {
        match u64::from(width) * u64::from(height) {
            pixels @ 1..=limits::PIXELS => {
                Ok(Self { width, height, rgb: vec![0; pixels as usize * 3], area, from_screen })
            }
            _ => Err(Code::Unsupported.because(format!("cannot capture {width}x{height} pixels; resize the window"))),
        }
    }

    /// The same with a pixel for each unit of the area.
    pub fn over(area: Rect, from_screen: bool) -> Result<Self> {
        Self::blank(area.width.max(0).cast_unsigned(), area.height.max(0).cast_unsigned(), area, from_screen)
    }
}

pub trait Capture: Send + Sync {
    /// The window's own pixels with its open popups, also where it is covered or off the screen. The image's area is
    /// the window's bounds, grown to hold the popups.
    fn window(&self, window: &Window, deadline: Deadline) -> Result<Image>;

    /// Keeps a covered window drawing, as a browser updates its tree only while it draws. True if it had stopped.
    /// Called with every read of a browser.
    fn keep_drawing(&self, _window: &Window, _deadline: Deadline) -> bool {
        false
    }

    /// A time since which the window's pixels have stayed the same. `None` where that cannot be told.
    fn last_paint(&self, _window: &Window, _deadline: Deadline) -> Option<Instant> {
        None
    }

    /// What the person sees in `area`, which is in desktop coordinates.
    fn screen(&self, area: Rect, deadline: Deadline) -> Result<Image>;
}
