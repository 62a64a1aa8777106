//! Window actions, as requests to the window manager.

use deskhand_core::{Code, Rect, WindowAction};
use x11rb::CURRENT_TIME;
use x11rb::protocol::xproto::{
    ClientMessageEvent, ConfigureWindowAux, ConnectionExt as _, Gravity, InputFocus, StackMode, Window,
};

use super::list::margins;
use crate::fault::{Result, refuse};
use crate::server::Server;

/// Marks a request as the person's own wish, like a taskbar's, which window managers do not second-guess.
const FROM_PAGER: u32 = 2;
const ICONIC: u32 = 3;
const ALL_WORKSPACES: u32 = u32::MAX;

impl Server {
    /// Asks, and does not wait.
    pub fn perform(&self, window: Window, action: WindowAction) -> Result<()> {
        let atoms = &self.atoms;
        let (state, shadow) =
            (self.property(window, atoms._NET_WM_STATE)?, self.property(window, atoms._GTK_FRAME_EXTENTS)?);
        let shown = self.is_shown(window)?;
        if !self.is_managed()? {
            return self.perform_unmanaged(window, action);
        }
        let tell = |message, data| self.tell_manager(window, message, data);
        let (wide, tall) = (atoms._NET_WM_STATE_MAXIMIZED_HORZ, atoms._NET_WM_STATE_MAXIMIZED_VERT);
        let maximize = |on: bool| {
            tell(atoms._NET_WM_STATE, [0, atoms._NET_WM_STATE_FULLSCREEN, 0, FROM_PAGER, 0])?;
            tell(atoms._NET_WM_STATE, [on.into(), wide, tall, FROM_PAGER, 0])
        };
        match action {
            WindowAction::Raise => tell(atoms._NET_ACTIVE_WINDOW, [FROM_PAGER, self.now()?, 0, 0, 0]),
            WindowAction::Minimize => tell(atoms.WM_CHANGE_STATE, [ICONIC, 0, 0, 0, 0]),
            WindowAction::Maximize => maximize(true),
            WindowAction::Restore if shown => maximize(false),
            WindowAction::Restore => {
                if self.property(window, atoms._NET_WM_DESKTOP)?.number()? != Some(ALL_WORKSPACES) {
                    self.perform(window, WindowAction::BringHere)?;
                }
                Ok(self.x.map_window(window).map(drop)?)
            }
            WindowAction::Place(bounds) => {
                let filling = [atoms._NET_WM_STATE_FULLSCREEN, wide, tall];
                if state.numbers()?.iter().any(|state| filling.contains(state)) {
                    maximize(false)?;
                }
                let Rect { x, y, width, height } = with_shadow(bounds, &shadow.numbers()?);
                // Static gravity makes these the app's own area, without the frame. Bits 8 to 11: all four are given.
                let flags = u32::from(Gravity::STATIC) | 0xf << 8 | FROM_PAGER << 12;
                tell(atoms._NET_MOVERESIZE_WINDOW, [flags, x as u32, y as u32, width as u32, height as u32])
            }
            WindowAction::Close => {
                self.require_polite_close(window)?;
                tell(atoms._NET_CLOSE_WINDOW, [self.now()?, FROM_PAGER, 0, 0, 0])
            }
            WindowAction::BringHere => {
                let here = self.property(self.root, atoms._NET_CURRENT_DESKTOP)?.number()?.unwrap_or(0);
                tell(atoms._NET_WM_DESKTOP, [here, FROM_PAGER, 0, 0, 0])
            }
        }
    }

    fn perform_unmanaged(&self, window: Window, action: WindowAction) -> Result<()> {
        match action {
            WindowAction::Raise => {
                self.x.configure_window(window, &ConfigureWindowAux::new().stack_mode(StackMode::ABOVE))?;
                self.x.set_input_focus(InputFocus::POINTER_ROOT, window, CURRENT_TIME)?;
            }
            WindowAction::Place(Rect { x, y, width, height }) => {
                let place = ConfigureWindowAux::new().x(x).y(y).width(width as u32).height(height as u32);
                self.x.configure_window(window, &place)?;
            }
            WindowAction::Close => {
                self.require_polite_close(window)?;
                let data = [self.atoms.WM_DELETE_WINDOW, self.now()?, 0, 0, 0];
                self.send(window, ClientMessageEvent::new(32, window, self.atoms.WM_PROTOCOLS, data))?;
            }
            _ => return refuse(Code::Unsupported, "this needs a window manager, and none runs; use `place`"),
        }
        Ok(())
    }

    /// A window manager kills an app that cannot be asked to close.
    fn require_polite_close(&self, window: Window) -> Result<()> {
        if self.property(window, self.atoms.WM_PROTOCOLS)?.numbers()?.contains(&self.atoms.WM_DELETE_WINDOW) {
            return Ok(());
        }
        refuse(Code::Unsupported, "this window takes no request to close; use the app's own way to quit")
    }

    /// Puts the windows of `order`, which is back to front, in that order again.
    pub fn restack(&self, order: &[Window]) -> Result<()> {
        let clients = self.clients()?;
        let order: Vec<_> = order.iter().copied().filter(|window| clients.contains(window)).collect();
        let managed = self.is_managed()?;
        for &[window, above] in order.array_windows().rev() {
            if managed {
                let data = [FROM_PAGER, above, StackMode::BELOW.into(), 0, 0];
                self.tell_manager(window, self.atoms._NET_RESTACK_WINDOW, data)?;
            } else {
                self.x
                    .configure_window(window, &ConfigureWindowAux::new().sibling(above).stack_mode(StackMode::BELOW))?;
            }
        }
        Ok(())
    }
}

fn with_shadow(bounds: Rect, shadow: &[u32]) -> Rect {
    let [left, right, top, bottom] = margins(shadow);
    let (width, height) = (bounds.width.saturating_add(left + right), bounds.height.saturating_add(top + bottom));
    Rect { width, height, ..bounds.moved(-left, -top) }
}
