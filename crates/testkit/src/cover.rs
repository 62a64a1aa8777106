//! The person's own window: it covers the screen, has the focus, and records any input that reaches it.

use std::sync::Mutex;

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt as _, CreateWindowAux, EventMask, PropMode, WindowClass};
use x11rb::wrapper::ConnectionExt as _;

use crate::wayland::CoverApp;
use crate::{Desktop, Observer};

pub struct Cover {
    /// Its X window; 0 on Wayland.
    pub id: u32,
    window: Window,
}

enum Window {
    X11(Box<Plain>),
    Wayland(Box<CoverApp>),
}

struct Plain {
    id: u32,
    observer: Observer,
    events: Mutex<Vec<Event>>,
}

impl Cover {
    pub const TITLE: &str = "Cover";
    pub const COLOUR: [u8; 3] = [0xff, 0x00, 0xff];

    pub(crate) fn open(desktop: &Desktop) -> Self {
        if !desktop.is_x11() {
            return Self { id: 0, window: Window::Wayland(Box::new(CoverApp::open(desktop))) };
        }
        let plain = Plain::open(desktop.observer());
        Self { id: plain.id, window: Window::X11(Box::new(plain)) }
    }

    /// Brings it to the front again, with the focus.
    #[track_caller]
    pub fn raise(&self) {
        self.steal_focus();
        self.await_front();
    }

    /// The same without waiting, for a loop that keeps stealing the focus.
    pub fn steal_focus(&self) {
        match &self.window {
            Window::X11(plain) => plain.observer.request_focus(self.id),
            Window::Wayland(cover) => cover.steal_focus(),
        }
    }

    /// Forgets what has arrived so far.
    pub fn clear(&self) {
        match &self.window {
            Window::X11(plain) => plain.clear(),
            Window::Wayland(cover) => cover.clear(),
        }
    }

    /// The keys and buttons that were pressed in it: `a` (the key's first symbol), `key 36`, `button 1`.
    pub fn input(&self) -> Vec<String> {
        match &self.window {
            Window::X11(plain) => plain.input(),
            Window::Wayland(cover) => {
                cover.app.values("Input").iter().map(|name| name.as_str().unwrap().into()).collect()
            }
        }
    }

    /// Where the pointer was last seen in it, on Wayland.
    pub fn pointer(&self) -> Option<[i64; 2]> {
        let Window::Wayland(cover) = &self.window else { return None };
        serde_json::from_value(cover.app.value("Pointer")).ok()
    }

    /// How often the focus went to another window, even for a moment. On X11 a popup's grab does not count.
    pub fn focus_losses(&self) -> usize {
        match &self.window {
            Window::X11(plain) => plain.focus_losses(),
            Window::Wayland(cover) => cover.app.values("Focus").iter().filter(|has| **has == false).count(),
        }
    }

    /// Takes all keys wherever the focus is, as an open menu or a screen lock does.
    pub fn grab_keyboard(&self) {
        use x11rb::protocol::xproto::{GrabMode, GrabStatus};
        let Window::X11(plain) = &self.window else { panic!("only X11 has grabs") };
        let grab =
            plain.observer.x.grab_keyboard(false, self.id, x11rb::CURRENT_TIME, GrabMode::ASYNC, GrabMode::ASYNC);
        assert_eq!(grab.unwrap().reply().unwrap().status, GrabStatus::SUCCESS);
    }

    #[track_caller]
    fn await_front(&self) {
        match &self.window {
            Window::X11(plain) => {
                let front = || (plain.observer.active(), plain.observer.snapshot().stacking.last().copied());
                crate::until_eq(front, (self.id, Some(self.id)));
            }
            Window::Wayland(cover) => cover.await_focus(),
        }
    }

    /// Asserts that it got no input, and comes to be in front with the focus.
    #[track_caller]
    pub fn assert_undisturbed(&self) {
        assert_eq!(self.input(), [""; 0], "input reached the person's window");
        self.await_front();
    }
}

impl Plain {
    fn open(observer: Observer) -> Self {
        let x = &observer.x;
        let (id, screen) = (x.generate_id().unwrap(), &x.setup().roots[0]);
        let [red, green, blue] = Cover::COLOUR;
        let mask = EventMask::KEY_PRESS | EventMask::BUTTON_PRESS | EventMask::FOCUS_CHANGE;
        let attributes =
            CreateWindowAux::new().background_pixel(u32::from_be_bytes([0, red, green, blue])).event_mask(mask);
        let (width, height) = (screen.width_in_pixels, screen.height_in_pixels);
        x.create_window(0, id, screen.root, 0, 0, width, height, 0, WindowClass::INPUT_OUTPUT, 0, &attributes).unwrap();
        for (name, text) in [(AtomEnum::WM_NAME, Cover::TITLE), (AtomEnum::WM_CLASS, "cover\0cover\0")] {
            x.change_property8(PropMode::REPLACE, id, name, AtomEnum::STRING, text.as_bytes()).unwrap();
        }
        // No frame, so that it covers every pixel.
        let hints = observer.atom("_MOTIF_WM_HINTS");
        x.change_property32(PropMode::REPLACE, id, hints, hints, &[2, 0, 0, 0, 0]).unwrap();
        x.map_window(id).unwrap();
        crate::until("the cover to show", || observer.windows().iter().any(|window| window.id == id));
        observer.focus(id);
        let cover = Self { id, observer, events: Mutex::default() };
        cover.clear();
        cover
    }

    /// All events that the X server has sent it by now.
    fn events(&self) -> Vec<Event> {
        self.observer.x.sync().unwrap();
        let mut events = self.events.lock().unwrap();
        events.extend(std::iter::from_fn(|| self.observer.x.poll_for_event().unwrap()));
        events.clone()
    }

    fn clear(&self) {
        self.events();
        self.events.lock().unwrap().clear();
    }

    fn input(&self) -> Vec<String> {
        let (keysyms, first) = (self.observer.keysyms(), self.observer.x.setup().min_keycode);
        let name = |event| match event {
            Event::KeyPress(key) => Some(match keysyms[usize::from(key.detail - first)].first() {
                Some(&ascii @ 0x20..0x7f) => char::from(ascii as u8).to_string(),
                _ => format!("key {}", key.detail),
            }),
            Event::ButtonPress(button) => Some(format!("button {}", button.detail)),
            _ => None,
        };
        self.events().into_iter().filter_map(name).collect()
    }

    fn focus_losses(&self) -> usize {
        use x11rb::protocol::xproto::NotifyMode;
        let lost = |event: &Event| matches!(event, Event::FocusOut(out) if [NotifyMode::NORMAL, NotifyMode::WHILE_GRABBED].contains(&out.mode));
        self.events().into_iter().filter(lost).count()
    }
}
