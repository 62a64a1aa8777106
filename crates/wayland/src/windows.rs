//! The window list, from what the compositor tells and what apps add to that.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use deskhand_core::{
    Check, Code, Deadline, Display, Point, Read, Rect, Result, Role, States, Tree, Window, WindowAction, WindowId,
    Windows,
};
use parking_lot::Mutex;

use crate::link::Link;
use crate::shell::{Kind, Shell, Surface};
use crate::wlroots::pointer;

/// What a window is to the others of its app.
#[derive(Clone, Copy)]
struct Standing {
    modal: bool,
    owner: Option<WindowId>,
}

pub struct WindowList {
    link: Arc<Link>,
    shell: Arc<dyn Shell>,
    tree: Arc<dyn Tree>,
    checks: Vec<Check>,
    /// When each window was first seen, and its standing once its app has answered.
    standings: Mutex<HashMap<WindowId, (Instant, Option<Standing>)>>,
}

impl WindowList {
    pub fn new(link: Arc<Link>, shell: Arc<dyn Shell>, tree: Arc<dyn Tree>, checks: Vec<Check>) -> Self {
        Self { link, shell, tree, checks, standings: Mutex::default() }
    }

    /// A dialog belongs to the one other window of its app that has no dialog yet.
    fn standing(&self, window: &Window, all: &[Window], deadline: Deadline) -> Option<Standing> {
        let deadline = deadline.within(Duration::from_millis(300));
        let root = self.tree.read(window, &Read { depth: 0, ..Read::default() }, deadline).ok()?;
        let modal = root.is(States::MODAL);
        let is_free = |other: &&Window| {
            let related = other.owner == Some(window.id) || all.iter().any(|dialog| dialog.owner == Some(other.id));
            other.pid == window.pid && other.id != window.id && !related
        };
        let owner = match all.iter().filter(is_free).collect::<Vec<_>>()[..] {
            [only] if modal || matches!(root.role, Role::Dialog | Role::Alert) => Some(only.id),
            _ => None,
        };
        Some(Standing { modal, owner })
    }

    /// Few Wayland apps tell the compositor that a dialog is modal, and sway does not tell whose it is. Each window of
    /// an app that has several is asked about once; one that does not answer is given up after a while.
    fn mark_dialogs(&self, windows: &mut [Window], deadline: Deadline) {
        let mut standings = self.standings.lock();
        standings.retain(|id, _| windows.iter().any(|window| window.id == *id));
        for index in (0..windows.len()).rev() {
            let window = &windows[index];
            if window.modal || !windows.iter().any(|other| other.pid == window.pid && other.id != window.id) {
                continue;
            }
            let (seen, standing) = standings.entry(window.id).or_insert((Instant::now(), None));
            if standing.is_none() && seen.elapsed() < Duration::from_secs(3) {
                *standing = self.standing(window, windows, deadline);
            }
            if let (Some(Standing { modal, owner }), window) = (*standing, &mut windows[index]) {
                (window.modal, window.owner) = (modal, window.owner.or(owner));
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
        self.mark_dialogs(&mut windows, deadline);
        Ok(windows)
    }

    fn displays(&self, deadline: Deadline) -> Result<Vec<Display>> {
        crate::outputs::displays(&self.link, deadline)
    }

    fn perform(&self, window: &Window, action: WindowAction, deadline: Deadline) -> Result<()> {
        self.shell.perform(self.shell.scene(deadline)?.find(window.id)?, action, deadline)
    }

    fn popups(&self, window: &Window, deadline: Deadline) -> Result<Vec<Rect>> {
        let scene = self.shell.scene(deadline)?;
        let Ok(surface) = scene.find(window.id) else { return Ok(Vec::new()) };
        let listed: Vec<Rect> = scene.popups(surface).map(|popup| popup.bounds).collect();
        // sway does not tell where a menu is, so it may be anywhere.
        let unlisted = listed.is_empty() && surface.focused && self.shell.has_menu(&scene, deadline);
        Ok(if unlisted { vec![crate::outputs::extent(&self.link, deadline)?] } else { listed })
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
