//! What lies directly on the root window: frames, and popups, which no window manager knows of.

use deskhand_core::Rect;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt as _, MapState, Window, WindowClass};

use super::outline;
use crate::fault::{Result, unless_gone};
use crate::server::Server;

pub struct Child {
    pub id: Window,
    pub bounds: Rect,
    pub override_redirect: bool,
}

pub struct Popup {
    pub id: Window,
    pub bounds: Rect,
    /// False for a tooltip or the icon of a drag.
    pub takes_input: bool,
}

impl Server {
    /// The root's children that show and are `wanted`, back to front.
    pub fn children(&self, mut wanted: impl FnMut(Window) -> bool) -> Result<Vec<Child>> {
        let ids = self.x.query_tree(self.root)?.reply()?.children.into_iter().filter(|id| wanted(*id));
        let ask = |id| Ok((id, self.x.get_window_attributes(id)?, self.x.get_geometry(id)?));
        let mut children = Vec::new();
        for (id, attributes, geometry) in ids.map(ask).collect::<Result<Vec<_>>>()? {
            if let (Some(attributes), Some(geometry)) =
                (unless_gone(attributes.reply())?, unless_gone(geometry.reply())?)
                && attributes.map_state == MapState::VIEWABLE
                && attributes.class == WindowClass::INPUT_OUTPUT
            {
                children.push(Child {
                    id,
                    bounds: outline(&geometry),
                    override_redirect: attributes.override_redirect,
                });
            }
        }
        Ok(children)
    }

    /// The window's open menus, lists and tooltips, back to front.
    pub fn popups(&self, window: Window) -> Result<Vec<Popup>> {
        let atoms = &self.atoms;
        let mut popups = Vec::new();
        for Child { id, bounds, override_redirect } in self.children(|id| self.same_client(id, window))? {
            // Toolkits keep helper windows of one pixel, or beyond the screen's corner.
            if !override_redirect || bounds.right() <= 0 || bounds.bottom() <= 0 || bounds.width.min(bounds.height) <= 1
            {
                continue;
            }
            let owner = self.property(id, AtomEnum::WM_TRANSIENT_FOR)?;
            let kind = self.property(id, atoms._NET_WM_WINDOW_TYPE)?;
            let clients = self.property(self.root, atoms._NET_CLIENT_LIST)?.numbers()?;
            if owner.number()?.is_some_and(|owner| owner != window && clients.contains(&owner)) {
                continue;
            }
            let passive = [
                atoms._NET_WM_WINDOW_TYPE_TOOLTIP,
                atoms._NET_WM_WINDOW_TYPE_DND,
                atoms._NET_WM_WINDOW_TYPE_NOTIFICATION,
            ];
            popups.push(Popup { id, bounds, takes_input: !kind.number()?.is_some_and(|kind| passive.contains(&kind)) });
        }
        Ok(popups)
    }

    /// The popups that take input, back to front.
    pub fn menus(&self, window: Window) -> Result<Vec<Popup>> {
        Ok(self.popups(window)?.into_iter().filter(|popup| popup.takes_input).collect())
    }
}
