//! Events sent straight to an app, which is told that its window has the focus and the pointer.

use std::sync::Arc;
use std::time::Duration;

use deskhand_core::keys::Key;
use deskhand_core::{Button, Channel, Deadline, Point, Sent, Stroke};
use x11rb::NONE;
use x11rb::connection::Connection as _;
use x11rb::protocol::xproto::{
    BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ConnectionExt as _, ENTER_NOTIFY_EVENT, EnterNotifyEvent, EventMask,
    KEY_PRESS_EVENT, KEY_RELEASE_EVENT, KeyPressEvent, LEAVE_NOTIFY_EVENT, MOTION_NOTIFY_EVENT, NotifyDetail,
    NotifyMode, Window,
};

use super::debts::Debts;
use super::keyboard::Keyboard;
use super::keymap::{self, Press};
use super::undo::{Undo, tell_focus};
use super::{Shared, button_number, coordinates, wheel_buttons};
use crate::fault::{Fault, Result};
use crate::server::Server;

/// How long after its last input an app goes on believing that it has the focus.
const FOCUS_KEPT: Duration = Duration::from_secs(20);

pub struct Background {
    shared: Arc<Shared>,
    server: Arc<Server>,
    window: Window,
    keyboard: Keyboard,
    /// The releases that are owed.
    releases: Debts,
    /// The focus, and the pointer's presence.
    pretence: Debts,
    held: Vec<Held>,
    spot: Spot,
    time: u32,
}

struct Held {
    what: Pressed,
    /// Its part in the state of later events.
    mask: u16,
    code: u8,
    /// Its own level and layout.
    state: u16,
    release: Undo,
}

#[derive(Clone, Copy, PartialEq)]
enum Pressed {
    Key(Key),
    Button(u8),
}

/// Where the pretended pointer is.
#[derive(Clone, Copy, Default)]
struct Spot {
    window: Window,
    desktop: (i16, i16),
    local: (i16, i16),
}

impl Background {
    pub fn open(shared: Arc<Shared>, window: Window, deadline: Deadline) -> Result<Self> {
        let server = shared.watch.server.clone();
        let mut pretence = shared.pretended.resume(Some(window)).unwrap_or_else(|| shared.debts());
        if !server.has_focus(window)? {
            pretence.owe(Undo::PretendedFocus(window))?;
            tell_focus(&server, window, true)?;
        }
        // Qt asks for the real focus on a click that comes before it has digested this. And a frozen app is sent nothing.
        shared.watch.ping(window, deadline)?;
        Ok(Self {
            keyboard: Keyboard::new(&shared, keymap::core_keyboard(), Some(window)),
            releases: shared.debts(),
            held: Vec::new(),
            spot: Spot::default(),
            time: 0,
            shared,
            server,
            window,
            pretence,
        })
    }

    fn stroke(&mut self, stroke: &Stroke, deadline: Deadline) -> Result<()> {
        // An app opens a menu by a grab at the event's time, which the server refuses unless that time is true.
        self.time = self.server.now()?;
        self.shared.watch.heard().last_input = Some(self.window);
        match *stroke {
            Stroke::Move(point) => self.move_to(point)?,
            Stroke::Button { button, down: true, .. } => {
                let number = button_number(button);
                self.press(Pressed::Button(number), number, 0, if number <= 5 { 0x80 << number } else { 0 })?;
            }
            Stroke::Button { button, down: false, .. } => self.release(Pressed::Button(button_number(button)))?,
            Stroke::Wheel { dx, dy } => {
                for number in wheel_buttons(dx, dy) {
                    self.emit(BUTTON_PRESS_EVENT, number, 0)?;
                    self.emit(BUTTON_RELEASE_EVENT, number, 0)?;
                }
            }
            Stroke::Key { key, down: true } => {
                let (keymap, presses) = self.keyboard.resolve(&[keymap::keysym(key)], deadline)?;
                let mask = if key.is_modifier() { keymap.modifiers_of(presses[0].code) } else { 0 };
                self.press(Pressed::Key(key), presses[0].code, key_state(presses[0]), mask)?;
            }
            Stroke::Key { key, down: false } => self.release(Pressed::Key(key))?,
            Stroke::Text(ref text) => self.type_text(text, deadline)?,
        }
        Ok(self.server.x.flush()?)
    }

    fn type_text(&mut self, text: &str, deadline: Deadline) -> Result<()> {
        let keysyms: Vec<_> = text.chars().map(keymap::character_keysym).collect();
        let mut typed = 0;
        while typed < keysyms.len() {
            let sent = if typed == 0 { Sent::No } else { Sent::Yes };
            let (_, presses) =
                self.keyboard.resolve(&keysyms[typed..], deadline).map_err(|fault| Fault(fault.0.sent(sent)))?;
            for &press in &presses {
                self.emit(KEY_PRESS_EVENT, press.code, key_state(press))?;
                self.emit(KEY_RELEASE_EVENT, press.code, key_state(press))?;
            }
            typed += presses.len();
        }
        Ok(())
    }

    fn move_to(&mut self, point: Point) -> Result<()> {
        let desktop = coordinates(point);
        // As under the server's own grab, a drag stays with the window that it began in.
        if self.held.iter().any(|held| matches!(held.what, Pressed::Button(_))) {
            self.spot = Spot { desktop, local: self.locate(self.spot.window, desktop)?.0, ..self.spot };
            return self.emit(MOTION_NOTIFY_EVENT, 0, 0);
        }
        let menu = self.server.menus(self.window)?.into_iter().rfind(|menu| menu.bounds.contains(point));
        let path = self.path_to(menu.map_or(self.window, |menu| menu.id), desktop)?;
        let spot = path[path.len() - 1];
        if std::mem::replace(&mut self.spot, spot).window != spot.window {
            let on_path = |window| path.iter().any(|spot| spot.window == window);
            self.pretence.pay(|undo| matches!(*undo, Undo::Event { window, .. } if !on_path(window)));
            self.pretence.forget(|undo| matches!(undo, Undo::Event { .. }));
            // GTK ignores the pointer in a child until it has entered the top window too.
            for &passed in &path {
                let (window, event) = (passed.window, self.crossing(LEAVE_NOTIFY_EVENT, passed));
                self.pretence.owe(Undo::Event { window, event })?;
                self.server.send(window, self.crossing(ENTER_NOTIFY_EVENT, passed))?;
            }
        }
        self.emit(MOTION_NOTIFY_EVENT, 0, 0)
    }

    /// The point in the window's own coordinates, and the child that lies there.
    fn locate(&self, window: Window, (x, y): (i16, i16)) -> Result<((i16, i16), Window)> {
        let place = self.server.x.translate_coordinates(self.server.root, window, x, y)?.reply()?;
        Ok(((place.dst_x, place.dst_y), place.child))
    }

    /// `top`, and the windows in it at the point that listen for buttons. Others only show pixels.
    fn path_to(&self, top: Window, desktop: (i16, i16)) -> Result<Vec<Spot>> {
        let (local, mut child) = self.locate(top, desktop)?;
        let mut path = vec![Spot { window: top, desktop, local }];
        while child != NONE {
            let attributes = self.server.x.get_window_attributes(child)?;
            let (local, below) = self.locate(child, desktop)?;
            if attributes.reply()?.all_event_masks.contains(EventMask::BUTTON_PRESS) {
                path.push(Spot { window: child, desktop, local });
            }
            child = below;
        }
        Ok(path)
    }

    fn press(&mut self, what: Pressed, code: u8, state: u16, mask: u16) -> Result<()> {
        let kind = if matches!(what, Pressed::Key(_)) { KEY_PRESS_EVENT } else { BUTTON_PRESS_EVENT };
        let (window, event) = self.event(kind + 1, code, state | mask);
        let release = Undo::Event { window, event };
        self.releases.owe(release.clone())?;
        self.emit(kind, code, state)?;
        self.held.push(Held { what, mask, code, state, release });
        Ok(())
    }

    fn release(&mut self, what: Pressed) -> Result<()> {
        let Some(index) = self.held.iter().rposition(|held| held.what == what) else { return Ok(()) };
        let held = self.held.remove(index);
        let kind = if matches!(what, Pressed::Key(_)) { KEY_RELEASE_EVENT } else { BUTTON_RELEASE_EVENT };
        self.emit(kind, held.code, held.state | held.mask)?;
        self.server.x.flush()?;
        self.releases.forget(|undo| *undo == held.release);
        Ok(())
    }

    fn emit(&self, kind: u8, detail: u8, state: u16) -> Result<()> {
        let (window, event) = self.event(kind, detail, state);
        self.server.send(window, event)
    }

    fn state(&self) -> u16 {
        self.held.iter().fold(0, |state, held| state | held.mask)
    }

    /// Key, button and motion events have one layout. Toolkits pass keys on to an open menu by themselves.
    fn event(&self, response_type: u8, detail: u8, state: u16) -> (Window, [u8; 32]) {
        let Spot { window, desktop: (root_x, root_y), local: (event_x, event_y) } = self.spot;
        let window = if response_type <= KEY_RELEASE_EVENT || window == NONE { self.window } else { window };
        let event = KeyPressEvent {
            response_type,
            detail,
            sequence: 0,
            time: self.time,
            root: self.server.root,
            event: window,
            child: NONE,
            root_x,
            root_y,
            event_x,
            event_y,
            state: (self.state() | state).into(),
            same_screen: true,
        };
        (window, event.into())
    }

    fn crossing(&self, response_type: u8, spot: Spot) -> [u8; 32] {
        const SAME_SCREEN: u8 = 2;
        let Spot { window, desktop: (root_x, root_y), local: (event_x, event_y) } = spot;
        EnterNotifyEvent {
            response_type,
            detail: if window == self.spot.window { NotifyDetail::NONLINEAR } else { NotifyDetail::NONLINEAR_VIRTUAL },
            sequence: 0,
            time: self.time,
            root: self.server.root,
            event: window,
            child: NONE,
            root_x,
            root_y,
            event_x,
            event_y,
            state: self.state().into(),
            mode: NotifyMode::NORMAL,
            same_screen_focus: SAME_SCREEN,
        }
        .into()
    }
}

/// The real state of the keyboard has no part in it, so neither has Caps Lock.
fn key_state(press: Press) -> u16 {
    press.modifiers | u16::from(press.group) << 13
}

impl Channel for Background {
    fn send(&mut self, stroke: &Stroke, deadline: Deadline) -> deskhand_core::Result<()> {
        Ok(self.stroke(stroke, deadline)?)
    }

    /// LibreOffice grabs the real pointer at a press. If it hears where that is before the release, it drags to there.
    fn click(&mut self, button: Button, click: u8, deadline: Deadline) -> deskhand_core::Result<()> {
        let server = self.server.clone();
        let _grab = server.grab()?;
        Ok([true, false]
            .into_iter()
            .try_for_each(|down| self.stroke(&Stroke::Button { button, down, click }, deadline))?)
    }

    fn finish(mut self: Box<Self>, deadline: Deadline) -> deskhand_core::Result<()> {
        self.releases.pay(|_| true);
        let taken = self.keyboard.restore(deadline).and_then(|()| self.shared.watch.ping(self.window, deadline));
        taken.map(drop).map_err(|fault| fault.0.sent(Sent::Maybe))
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.releases.pay(|_| true);
        // An app has one focus for all its windows, so the person's keys in another of them would come to this one.
        let shared_app = |active| active != self.window && self.server.same_client(active, self.window);
        if !self.server.active().ok().flatten().is_some_and(shared_app) {
            self.shared.pretended.park(self.window, self.pretence.take(), FOCUS_KEPT);
        }
    }
}
