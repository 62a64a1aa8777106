//! Each thing that input may have to put back. This process and its guardian do that with the same code.

use deskhand_core::{Point, WindowAction};
use serde::{Deserialize, Serialize};
use x11rb::protocol::xproto::{
    AutoRepeatMode, BUTTON_RELEASE_EVENT, ChangeKeyboardControlAux, ConnectionExt as _, FOCUS_IN_EVENT,
    FOCUS_OUT_EVENT, FocusInEvent, KEY_RELEASE_EVENT, NotifyDetail, NotifyMode, Window,
};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

use super::coordinates;
use super::keymap::{Binding, Keymap, Locks, core_keyboard};
use crate::fault::Result;
use crate::server::Server;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Undo {
    /// A real key is down.
    Key(u8),
    /// A real button is down.
    Button(u8),
    /// Caps Lock and the layout were these.
    Locks(Locks),
    /// Spare keycodes were bound.
    Bindings(Vec<Binding>),
    /// A key was kept from repeating.
    Repeat(u8),
    /// A window was sent a press or an entry, and is owed this event.
    Event { window: Window, event: [u8; 32] },
    /// A window was told that it has the focus.
    PretendedFocus(Window),
    /// The pointer was at `home` before it was moved to `left`.
    Pointer { home: Point, left: Point },
    /// `taken` was raised and focused, when `active` had the focus and the windows lay in this `order`.
    Front { taken: Window, minimized: bool, active: Option<Window>, order: Vec<Window> },
}

impl Undo {
    pub fn apply(&self, server: &Server) -> Result<()> {
        let x = &server.x;
        match *self {
            Self::Key(code) => drop(x.xtest_fake_input(KEY_RELEASE_EVENT, code, CURRENT_TIME, NONE, 0, 0, 0)?),
            Self::Button(number) => {
                drop(x.xtest_fake_input(BUTTON_RELEASE_EVENT, number, CURRENT_TIME, NONE, 0, 0, 0)?)
            }
            Self::Locks(locks) => locks.set(server)?,
            Self::Bindings(ref bindings) => {
                let _grab = server.grab()?;
                let keymap = Keymap::read(server, core_keyboard())?;
                // A keymap that was loaded since is not ours to change.
                let intact = bindings.iter().filter(|binding| keymap.has(**binding));
                keymap.change(server, &intact.map(|binding| (binding.code, None)).collect::<Vec<_>>())?;
            }
            Self::Repeat(code) => set_repeat(server, code, AutoRepeatMode::ON)?,
            Self::Event { window, event } => server.send(window, event)?,
            Self::PretendedFocus(window) if !server.has_focus(window)? => {
                tell_focus(server, window, false)?;
                // An app has one focus for all its windows, and the person may be in another of them.
                if let Some(active) = server.active()?.filter(|active| server.same_client(*active, window)) {
                    tell_focus(server, active, true)?;
                }
            }
            Self::Pointer { home, left } if is_near(server.pointer()?, left) => {
                let (to_x, to_y) = coordinates(home);
                x.warp_pointer(NONE, server.root, 0, 0, 0, 0, to_x, to_y)?;
            }
            Self::Front { taken, minimized, active, ref order } => {
                let clients = server.clients()?;
                let now = server.active()?;
                // Where the person has chosen another window since, that stands.
                if now.is_none_or(|now| server.same_client(now, taken)) || now == active || !clients.contains(&taken) {
                    if minimized && clients.contains(&taken) {
                        server.perform(taken, WindowAction::Minimize)?;
                    }
                    if let Some(active) = active.filter(|active| clients.contains(active) && *active != taken) {
                        server.perform(active, WindowAction::Raise)?;
                    }
                    server.restack(order)?;
                }
            }
            Self::PretendedFocus(_) | Self::Pointer { .. } => {}
        }
        Ok(())
    }
}

/// Whether the pointer has moved by no more than a hand that rests on the mouse moves it.
pub fn is_near(one: Point, other: Point) -> bool {
    one.x.abs_diff(other.x).max(one.y.abs_diff(other.y)) <= 8
}

pub fn tell_focus(server: &Server, window: Window, has_it: bool) -> Result<()> {
    let response_type = if has_it { FOCUS_IN_EVENT } else { FOCUS_OUT_EVENT };
    let (detail, mode) = (NotifyDetail::NONLINEAR, NotifyMode::NORMAL);
    server.send(window, FocusInEvent { response_type, detail, sequence: 0, event: window, mode })
}

pub fn set_repeat(server: &Server, code: u8, mode: AutoRepeatMode) -> Result<()> {
    server.x.change_keyboard_control(&ChangeKeyboardControlAux::new().key(u32::from(code)).auto_repeat_mode(mode))?;
    Ok(())
}
