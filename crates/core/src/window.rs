//! Windows and displays.

use crate::{Deadline, Point, Rect, Result};

/// The backend's own id of a window.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct WindowId(pub u64);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Window {
    pub id: WindowId,
    /// 0 where it is unknown.
    pub pid: u32,
    /// The app's short name: `mousepad`, `notepad`, `Finder`.
    pub app: String,
    /// The system's own name for its kind: a window class, an app id or a bundle id.
    pub class: String,
    pub title: String,
    /// What a screenshot of it covers, in desktop coordinates.
    pub bounds: Rect,
    /// Only the size in `bounds` is known, not the place.
    pub unplaced: bool,
    /// The window that this dialog belongs to.
    pub owner: Option<WindowId>,
    /// It blocks its owner or, without one, the other windows of its process.
    pub modal: bool,
    pub focused: bool,
    pub minimized: bool,
}

impl Window {
    /// The title of the window that `deskhand doctor --self-test` opens.
    pub const SELF_TEST: &str = "deskhand self-test";
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Display {
    pub name: String,
    /// In desktop coordinates.
    pub bounds: Rect,
    /// The scale factor that the user has set.
    pub scale: f64,
    pub primary: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WindowAction {
    /// Bring it to the front and give it the focus.
    Raise,
    Minimize,
    Maximize,
    Restore,
    /// Make these its `bounds`.
    Place(Rect),
    /// Ask it to close, as its close button does.
    Close,
    /// Move it to the workspace that the user is looking at, without activating it.
    BringHere,
}

/// Signals its changes to [`crate::Events`]. A lost connection is `NO_DESKTOP`, after which the engine connects anew.
pub trait Windows: Send + Sync {
    /// Apps' windows and dialogs, front to back, without popups, docks and the like. Called several times a step,
    /// so it must be quick, and never ask an app.
    fn list(&self, deadline: Deadline) -> Result<Vec<Window>>;

    /// Where the window's open menus, lists and tooltips lie, in desktop coordinates. None where the system does not tell.
    fn popups(&self, _window: &Window, _deadline: Deadline) -> Result<Vec<Rect>> {
        Ok(Vec::new())
    }

    fn displays(&self, deadline: Deadline) -> Result<Vec<Display>>;

    fn perform(&self, window: &Window, action: WindowAction, deadline: Deadline) -> Result<()>;

    /// Waits until the app has handled all input sent so far, and windows that it opened or closed meanwhile are so
    /// in `list`. False where the system or the app has no such barrier; `APP_NOT_RESPONDING` at the deadline.
    fn sync(&self, window: &Window, deadline: Deadline) -> Result<bool>;

    /// The real pointer, in desktop coordinates.
    fn pointer(&self, deadline: Deadline) -> Result<Point>;

    /// Lines of `deskhand doctor` about the window system, where it varies.
    fn checks(&self) -> Vec<crate::Check> {
        Vec::new()
    }
}
