//! The background channel: messages posted to the control under the point, or to the one that gets the keys.

use deskhand_core::keys::Key;
use deskhand_core::{Button, Channel, Code, Deadline, Error, Point, Result, Sent, Stroke};
use windows::Win32::Foundation::POINT;
use windows::Win32::Graphics::Gdi::ScreenToClient;
use windows::Win32::UI::WindowsAndMessaging::*;

use super::Layout;
use crate::os::hwnd::Hwnd;
use crate::os::{focus, list};
use crate::{keys, maths};

/// Dropping it releases the buttons. Keys need no release: a posted key changes no keyboard state.
pub struct Posted {
    window: Hwnd,
    point: Point,
    /// The control under the pointer, or the one that a held button went to.
    pointed: Hwnd,
    buttons: Vec<Button>,
    /// Where the last key went down.
    keyed: Option<Hwnd>,
}

/// A button's down message, its bit among the held buttons, and the number of an extra button.
fn codes(button: Button) -> (u32, i32, i32) {
    match button {
        Button::Left => (WM_LBUTTONDOWN, 0x1, 0),
        Button::Right => (WM_RBUTTONDOWN, 0x2, 0),
        Button::Middle => (WM_MBUTTONDOWN, 0x10, 0),
        Button::Back => (WM_XBUTTONDOWN, 0x20, 1),
        Button::Forward => (WM_XBUTTONDOWN, 0x40, 2),
    }
}

/// The engine then takes the next route, if nothing has been sent.
fn unavailable(why: &str) -> Error {
    Code::Unsupported.because(why)
}

fn deepest(parent: Hwnd, at: Point) -> Hwnd {
    let mut point = POINT { x: at.x, y: at.y };
    // SAFETY: `point` outlives the calls.
    let (plain, real) = unsafe {
        let _ = ScreenToClient(parent.raw(), &mut point);
        (
            ChildWindowFromPointEx(parent.raw(), point, CWP_SKIPINVISIBLE | CWP_SKIPTRANSPARENT),
            RealChildWindowFromPoint(parent.raw(), point),
        )
    };
    // A group box lies over its members, and only the second call looks through it.
    let child =
        Hwnd::new(plain).and_then(|child| if child.class() == "Button" { Hwnd::new(real) } else { Some(child) });
    child.filter(|&child| child != parent && !child.has(WS_DISABLED)).map_or(parent, |child| deepest(child, at))
}

impl Posted {
    pub fn open(window: Hwnd, deadline: Deadline) -> Result<Self> {
        // What is posted to a frozen app would take effect at some later time.
        window.ask(WM_NULL, 0, 0, deadline)?;
        Ok(Self { window, point: Point::default(), pointed: window, buttons: Vec::new(), keyed: None })
    }

    fn aim(&self, point: Point, deadline: Deadline) -> Result<Hwnd> {
        let popup = list::popups(self.window).into_iter().find(|popup| popup.outer().contains(point));
        let mut target = deepest(popup.unwrap_or(self.window), point);
        loop {
            let screen = target.localized(point).0;
            match target.ask(WM_NCHITTEST, 0, maths::packed(screen.x, screen.y) as isize, deadline)? as i32 {
                HTTRANSPARENT if target != target.root() => target = target.parent(),
                part if part == HTCLIENT as i32 || popup.is_some() => return Ok(target),
                _ => return Err(unavailable("title bars, borders, menu bars and scroll bars ignore posted input")),
            }
        }
    }

    fn post_pointer(&self, message: u32, high: i32) -> Result<()> {
        let (screen, client) = self.pointed.localized(self.point);
        let at = if matches!(message, WM_MOUSEWHEEL | WM_MOUSEHWHEEL) { screen } else { client };
        let held = self.buttons.iter().fold(0, |bits, &button| bits | codes(button).1);
        self.pointed.post(message, maths::packed(held, high) as usize, maths::packed(at.x, at.y) as isize)
    }

    fn button(&mut self, button: Button, down: bool, click: u8) -> Result<()> {
        let (pressed, _, extra) = codes(button);
        self.buttons.retain(|&held| held != button);
        self.buttons.extend(down.then_some(button));
        // SAFETY: plain values.
        let double =
            click.is_multiple_of(2) && unsafe { GetClassLongW(self.pointed.raw(), GCL_STYLE) } & CS_DBLCLKS.0 != 0;
        // The up and double-click messages follow the down message.
        let posted = self.post_pointer(pressed + if down { 2 * u32::from(double) } else { 1 }, extra);
        // The press may have closed the window.
        posted.or_else(|error| if !down && error.code == Code::StaleRef { Ok(()) } else { Err(error) })
    }

    fn key_target(&self) -> Result<Hwnd> {
        if self.window.has(WS_DISABLED) || !self.window.shows() {
            return Err(Code::NotActionable.because("the window has closed or opened a dialog; observe again"));
        }
        focus::of(self.window).ok_or_else(|| {
            unavailable("Windows does not tell which control of this window gets the keys unless a `target` names it")
        })
    }

    fn key(&mut self, key: Key, down: bool, deadline: Deadline) -> Result<()> {
        if key.is_modifier() {
            return if down { Err(unavailable("apps do not see posted modifier keys")) } else { Ok(()) };
        }
        let Some(target) = (if down { Some(self.key_target()?) } else { self.keyed.take() }) else { return Ok(()) };
        self.keyed = down.then_some(target);
        let layout = Layout::of(Some(target));
        let posted = match (layout.virtual_keys(key).as_deref(), key) {
            (Some(&[code]), _) => {
                let bits = keys::message_bits(code, layout.scan_code(code), down);
                target.post(if down { WM_KEYDOWN } else { WM_KEYUP }, code.into(), bits)
            }
            (_, Key::Char(character)) if down => post_text(target, &character.to_string()),
            _ => Ok(()),
        };
        // The app queues a key's character behind whatever is already posted.
        if down { posted.and_then(|()| target.drain(deadline)) } else { Ok(()) }
    }
}

fn post_text(target: Hwnd, text: &str) -> Result<()> {
    text.encode_utf16().enumerate().try_for_each(|(index, unit)| {
        target.post(WM_CHAR, unit.into(), 1).map_err(|error| error.sent(if index == 0 { Sent::No } else { Sent::Yes }))
    })
}

impl Channel for Posted {
    fn send(&mut self, stroke: &Stroke, deadline: Deadline) -> Result<()> {
        match *stroke {
            Stroke::Move(point) => {
                if self.buttons.is_empty() {
                    self.pointed = self.aim(point, deadline)?;
                }
                self.point = point;
                self.post_pointer(WM_MOUSEMOVE, 0)
            }
            Stroke::Button { button, down, click } => self.button(button, down, click),
            Stroke::Wheel { dx, dy } => {
                [(WM_MOUSEHWHEEL, dx), (WM_MOUSEWHEEL, -dy)].into_iter().try_for_each(|(axis, notches)| {
                    (0..notches.abs()).try_for_each(|_| self.post_pointer(axis, notches.signum() * WHEEL_DELTA as i32))
                })
            }
            Stroke::Key { key, down } => self.key(key, down, deadline),
            Stroke::Text(ref text) if text.is_empty() => Ok(()),
            Stroke::Text(ref text) => {
                let target = self.key_target()?;
                // A queue holds 10,000 messages.
                post_text(target, text).and_then(|()| target.drain(deadline))
            }
        }
    }

    fn finish(self: Box<Self>, deadline: Deadline) -> Result<()> {
        self.pointed.drain(deadline)
    }
}

impl Drop for Posted {
    fn drop(&mut self) {
        while let Some(&button) = self.buttons.last() {
            let _ = self.button(button, false, 1);
        }
    }
}
