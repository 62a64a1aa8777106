//! The list of windows. All questions about all windows are in flight at once.

use deskhand_core::{Rect, Window, WindowId};
use x11rb::protocol::xproto::{self, AtomEnum, ConnectionExt as _, MapState};

use crate::fault::{Result, unless_gone};
use crate::server::{Property, Server};

/// The clients, back to front.
pub type Roll = Vec<xproto::Window>;

impl Server {
    pub fn clients(&self) -> Result<Roll> {
        let stacked = self.property(self.root, self.atoms._NET_CLIENT_LIST_STACKING)?;
        let all = self.property(self.root, self.atoms._NET_CLIENT_LIST)?;
        if !self.is_managed()? {
            let children = self.children(|_| true)?.into_iter();
            return Ok(children.filter(|child| !child.override_redirect).map(|child| child.id).collect());
        }
        let (stacked, all) = (stacked.numbers()?, all.numbers()?);
        if all.iter().all(|client| stacked.contains(client)) {
            return Ok(stacked);
        }
        // Some window managers tell no order, or tell it late. Their frames lie in it.
        let frames = self.x.query_tree(self.root)?.reply()?.children;
        let placed = |client| {
            let frame = self.lineage(client)?.pop();
            Ok((frames.iter().position(|other| Some(*other) == frame), client))
        };
        let mut placed = all.into_iter().map(placed).collect::<Result<Vec<_>>>()?;
        placed.sort_unstable();
        Ok(placed.into_iter().map(|(_, client)| client).collect())
    }

    /// The window that the person works in.
    pub fn active(&self) -> Result<Option<xproto::Window>> {
        self.active_by(self.property(self.root, self.atoms._NET_ACTIVE_WINDOW)?)
    }

    fn active_by(&self, told: Property) -> Result<Option<xproto::Window>> {
        match told.numbers()?.first() {
            Some(&active) => Ok(Some(active).filter(|active| *active != 0)),
            None => Ok(self.lineage(self.focus()?)?.pop()),
        }
    }

    /// Front to back. The `likely` clients are asked about at once, which saves a wait if they are the ones.
    pub fn windows(&self, likely: &Roll) -> Result<(Vec<Window>, Roll)> {
        self.drain()?;
        let ask = |clients: &Roll| clients.iter().rev().map(|id| self.describe(*id)).collect::<Result<Vec<_>>>();
        let (asked, active) = (ask(likely)?, self.property(self.root, self.atoms._NET_ACTIVE_WINDOW)?);
        let clients = self.clients()?;
        let asked = if clients == *likely { asked } else { ask(&clients)? };
        let active = self.active_by(active)?.map(|active| WindowId(active.into()));
        let mut windows = asked.into_iter().filter_map(|answer| answer().transpose()).collect::<Result<Vec<_>>>()?;
        let listed: Vec<_> = windows.iter().map(|window| window.id).collect();
        for window in &mut windows {
            window.focused = Some(window.id) == active;
            // A dialog of a whole app names the root, or a window that is never shown.
            window.owner = window.owner.filter(|owner| *owner != window.id && listed.contains(owner));
        }
        Ok((windows, clients))
    }

    /// Asks, and gives what reads the answers: `None` for a window that has closed or is not an app's.
    fn describe(&self, id: xproto::Window) -> Result<impl FnOnce() -> Result<Option<Window>>> {
        let atoms = &self.atoms;
        let kind = self.property(id, atoms._NET_WM_WINDOW_TYPE)?;
        let state = self.property(id, atoms._NET_WM_STATE)?;
        let title = self.property(id, atoms._NET_WM_NAME)?;
        let old_title = self.property(id, AtomEnum::WM_NAME)?;
        let class = self.property(id, AtomEnum::WM_CLASS)?;
        let owner = self.property(id, AtomEnum::WM_TRANSIENT_FOR)?;
        let shadow = self.property(id, atoms._GTK_FRAME_EXTENTS)?;
        let pid = self.pid(id)?;
        let size = self.x.get_geometry(id)?;
        let place = self.x.translate_coordinates(id, self.root, 0, 0)?;
        Ok(move || {
            let (Some(size), Some(place)) = (unless_gone(size.reply())?, unless_gone(place.reply())?) else {
                return Ok(None);
            };
            let furniture = [
                atoms._NET_WM_WINDOW_TYPE_COMBO,
                atoms._NET_WM_WINDOW_TYPE_DESKTOP,
                atoms._NET_WM_WINDOW_TYPE_DND,
                atoms._NET_WM_WINDOW_TYPE_DOCK,
                atoms._NET_WM_WINDOW_TYPE_DROPDOWN_MENU,
                atoms._NET_WM_WINDOW_TYPE_NOTIFICATION,
                atoms._NET_WM_WINDOW_TYPE_POPUP_MENU,
                atoms._NET_WM_WINDOW_TYPE_SPLASH,
                atoms._NET_WM_WINDOW_TYPE_TOOLTIP,
            ];
            if kind.number()?.is_some_and(|kind| furniture.contains(&kind)) {
                return Ok(None);
            }
            let (state, title, pid, class) = (state.numbers()?, title.text()?, pid.get()?, class.text()?);
            let class = class.split('\0').take(2).filter(|name| !name.is_empty()).last().unwrap_or_default();
            let whole = Rect::new(place.dst_x.into(), place.dst_y.into(), size.width.into(), size.height.into());
            let [left, right, top, bottom] = margins(&shadow.numbers()?);
            let inner = Rect::between(whole.x + left, whole.y + top, whole.right() - right, whole.bottom() - bottom);
            Ok(Some(Window {
                id: WindowId(id.into()),
                pid,
                app: deskhand_freedesktop::app_name(class, pid),
                class: class.to_owned(),
                title: if title.is_empty() { old_title.text()? } else { title },
                bounds: if inner.is_empty() { whole } else { inner },
                owner: owner.number()?.map(|owner| WindowId(owner.into())),
                modal: state.contains(&atoms._NET_WM_STATE_MODAL),
                minimized: state.contains(&atoms._NET_WM_STATE_HIDDEN),
                ..Window::default()
            }))
        })
    }

    pub fn is_shown(&self, window: xproto::Window) -> Result<bool> {
        Ok(self.x.get_window_attributes(window)?.reply()?.map_state == MapState::VIEWABLE)
    }
}

/// The shadow that a window draws around itself: left, right, top and bottom.
pub fn margins(extents: &[u32]) -> [i32; 4] {
    <[u32; 4]>::try_from(extents).unwrap_or_default().map(|margin| i32::from(margin as u16))
}
