//! What a compositor tells about its windows.

use std::sync::Arc;

use deskhand_core::{Code, Deadline, Error, Point, Rect, Result, Window, WindowAction, WindowId};
use serde::Deserialize;
use serde_json::{Value, json};

/// The GNOME extension and the KWin script write this as JSON.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Scene {
    /// Front to back.
    pub surfaces: Vec<Surface>,
    pub pointer: Option<Point>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Window,
    Popup,
    /// A panel, a notification or the like.
    Other,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Surface {
    pub id: u64,
    /// KWin's own name for it.
    pub handle: String,
    pub kind: Kind,
    pub pid: u32,
    pub class: String,
    pub title: String,
    pub bounds: Rect,
    /// With the shadow that the app draws, where the compositor tells.
    pub buffer: Option<Rect>,
    /// It runs under XWayland.
    pub x11: bool,
    pub unplaced: bool,
    pub owner: Option<u64>,
    pub modal: bool,
    pub focused: bool,
    pub minimized: bool,
    /// It is on a display now, covered or not.
    pub shown: bool,
}

/// Windows as something other than the compositor lists them.
pub type Listing = Arc<dyn Fn(Deadline) -> Vec<Window> + Send + Sync>;

pub trait Shell: Send + Sync {
    fn scene(&self, deadline: Deadline) -> Result<Scene>;

    fn perform(&self, surface: &Surface, action: WindowAction, deadline: Deadline) -> Result<()>;

    /// Whether a menu is open. It takes the keys, and closes or hides when its window loses the focus.
    fn has_menu(&self, scene: &Scene, _deadline: Deadline) -> bool {
        scene.focused().is_some_and(|focused| focused.kind == Kind::Popup || scene.popups(focused).next().is_some())
    }
}

pub fn closed() -> Error {
    Code::NotFound.because("the window has closed; `list` shows those that are open")
}

/// An action as the GNOME extension and the KWin script read it.
pub fn order(surface: &Surface, action: WindowAction) -> Value {
    match action {
        WindowAction::Place(bounds) => json!({"do": "Place", "id": surface.id, "bounds": bounds}),
        _ => json!({"do": format!("{action:?}"), "id": surface.id}),
    }
}

impl Scene {
    pub fn find(&self, id: WindowId) -> Result<&Surface> {
        self.surfaces.iter().find(|surface| surface.id == id.0).ok_or_else(closed)
    }

    pub fn focused(&self) -> Option<&Surface> {
        self.surfaces.iter().find(|surface| surface.focused)
    }

    pub fn popups<'a>(&'a self, of: &'a Surface) -> impl Iterator<Item = &'a Surface> {
        let own = move |popup: &Surface| popup.pid == of.pid && (of.focused || popup.owner == Some(of.id));
        self.surfaces.iter().filter(move |surface| surface.kind == Kind::Popup && surface.shown && own(surface))
    }

    /// What lies on top of `surface` in `area`, other than its own popups.
    pub fn cover(&self, surface: &Surface, area: Rect) -> Option<&Surface> {
        let above = self.surfaces.iter().take_while(|above| above.id != surface.id);
        let top = above.filter(|above| above.shown && above.bounds.intersection(area).is_some());
        top.take_while(|above| above.kind != Kind::Popup || above.pid != surface.pid).next()
    }
}
