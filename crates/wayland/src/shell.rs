//! What a compositor tells about its windows, and the window list that is made of it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use deskhand_core::{
    Check, Code, Deadline, Display, Error, Point, Read, Rect, Result, States, Tree, Window, WindowAction, WindowId,
    Windows,
};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::link::Link;
use crate::wlroots::pointer;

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

pub struct WindowList {
    link: Arc<Link>,
    shell: Arc<dyn Shell>,
    tree: Arc<dyn Tree>,
    checks: Vec<Check>,
    /// When each window was first seen, and what its app said about its being modal.
    modality: Mutex<HashMap<WindowId, (Instant, Option<bool>)>>,
}

impl WindowList {
    pub fn new(link: Arc<Link>, shell: Arc<dyn Shell>, tree: Arc<dyn Tree>, checks: Vec<Check>) -> Self {
        Self { link, shell, tree, checks, modality: Mutex::default() }
    }

    /// Few Wayland apps tell the compositor that a dialog is modal. Each window of an app that has several is asked
    /// about once; one that does not answer is given up after a while.
    fn mark_modal(&self, windows: &mut [Window], deadline: Deadline) {
        let pids: Vec<u32> = windows.iter().map(|window| window.pid).collect();
        let mut modality = self.modality.lock();
        modality.retain(|id, _| windows.iter().any(|window| window.id == *id));
        for window in windows.iter_mut().filter(|window| !window.modal) {
            if pids.iter().filter(|pid| **pid == window.pid).count() > 1 {
                let (seen, modal) = modality.entry(window.id).or_insert((Instant::now(), None));
                if modal.is_none() && seen.elapsed() < Duration::from_secs(3) {
                    let deadline = deadline.min(Deadline::after(Duration::from_millis(300)));
                    let root = self.tree.read(window, &Read { depth: 0, ..Read::default() }, deadline);
                    *modal = root.ok().map(|root| root.is(States::MODAL));
                }
                window.modal = *modal == Some(true);
            }
        }
    }
}

impl Windows for WindowList {
    fn list(&self, deadline: Deadline) -> Result<Vec<Window>> {
        let mut surfaces = self.shell.scene(deadline)?.surfaces;
        // A window on another workspace is in front of nothing.
        surfaces.sort_by_key(|surface| !surface.shown);
        let surfaces = surfaces.into_iter();
        let window = |surface: Surface| Window {
            id: WindowId(surface.id),
            pid: surface.pid,
            app: deskhand_freedesktop::app_name(&surface.class, surface.pid),
            class: surface.class,
            title: surface.title,
            bounds: surface.bounds,
            unplaced: surface.unplaced,
            owner: surface.owner.map(WindowId),
            modal: surface.modal,
            focused: surface.focused,
            minimized: surface.minimized,
        };
        let mut windows: Vec<Window> = surfaces.filter(|surface| surface.kind == Kind::Window).map(window).collect();
        self.mark_modal(&mut windows, deadline);
        Ok(windows)
    }

    fn displays(&self, deadline: Deadline) -> Result<Vec<Display>> {
        crate::outputs::displays(&self.link, deadline)
    }

    fn perform(&self, window: &Window, action: WindowAction, deadline: Deadline) -> Result<()> {
        self.shell.perform(self.shell.scene(deadline)?.find(window.id)?, action, deadline)
    }

    fn sync(&self, _window: &Window, _deadline: Deadline) -> Result<bool> {
        Ok(false)
    }

    fn checks(&self) -> Vec<Check> {
        self.checks.clone()
    }

    fn pointer(&self, deadline: Deadline) -> Result<Point> {
        let pointer = self.shell.scene(deadline)?.pointer.or_else(|| pointer::position(&self.link.path, deadline));
        pointer.ok_or_else(|| Code::Unsupported.because("this compositor does not tell where the pointer is"))
    }
}
