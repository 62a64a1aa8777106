//! Input on KWin, through its fake input protocol and the person's own keymap.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use deskhand_core::{Deadline, Result};
use parking_lot::Mutex;
use wayland_client::Proxy;
use wayland_protocols_plasma::fake_input::client::org_kde_kwin_fake_input::OrgKdeKwinFakeInput;
use wayland_protocols_plasma::keystate::client::org_kde_kwin_keystate::{self as keystate, OrgKdeKwinKeystate};
use wayland_protocols_plasma::plasma_window_management::client::org_kde_plasma_window::{self, OrgKdePlasmaWindow};
use wayland_protocols_plasma::plasma_window_management::client::org_kde_plasma_window_management::OrgKdePlasmaWindowManagement;

use crate::bus::{Bus, Object};
use crate::device::{Device, Event, Keyboard};
use crate::layout::Keymap;
use crate::link::{Link, ignore, on};
use crate::session::Session;
use crate::shell::Surface;

const ACTIVE: u32 = 1;
const LAYOUTS: Object = Object("org.kde.keyboard", "/Layouts", "org.kde.KeyboardLayouts");

pub struct FakeInput {
    link: Arc<Link>,
    bus: Option<Bus>,
    input: OrgKdeKwinFakeInput,
    locks: Option<OrgKdeKwinKeystate>,
    caps_lock: Arc<Mutex<Option<bool>>>,
    windows: OnceLock<Option<OrgKdePlasmaWindowManagement>>,
    pinned: Mutex<Option<OrgKdePlasmaWindow>>,
    keymap: OnceLock<Arc<Mutex<Arc<Keymap>>>>,
}

impl FakeInput {
    pub fn new(Session { link, bus, .. }: &Session) -> Option<Self> {
        let input = link.bind::<OrgKdeKwinFakeInput, _>(4, ignore()).filter(|input| input.version() >= 4)?;
        input.authenticate("deskhand".into(), "operates apps for an agent".into());
        let caps_lock = Arc::<Mutex<Option<bool>>>::default();
        let seen = caps_lock.clone();
        let told = on::<OrgKdeKwinKeystate>(move |event| {
            if let keystate::Event::StateChanged { key: 0, state } = event {
                *seen.lock() = Some(state != 0);
            }
        });
        let locks = link.bind(1, told);
        link.flush().ok()?;
        Some(Self {
            link: link.clone(),
            bus: bus.clone(),
            input,
            locks,
            caps_lock,
            windows: OnceLock::new(),
            pinned: Mutex::default(),
            keymap: OnceLock::new(),
        })
    }
}

impl Device for FakeInput {
    fn pin(&self, surface: &Surface, _deadline: Deadline) -> Option<Arc<AtomicBool>> {
        let (slipped, windows) =
            (Arc::<AtomicBool>::default(), self.windows.get_or_init(|| self.link.bind(16, ignore())));
        let flag = slipped.clone();
        let told = on(move |event| {
            if matches!(event, org_kde_plasma_window::Event::StateChanged { flags } if flags & ACTIVE == 0) {
                flag.store(true, Ordering::SeqCst);
            }
        });
        let new =
            windows.as_ref().map(|windows| windows.get_window_by_uuid(surface.handle.clone(), &self.link.queue, told));
        std::mem::replace(&mut *self.pinned.lock(), new).inspect(OrgKdePlasmaWindow::destroy);
        self.pinned.lock().is_some().then_some(slipped)
    }

    fn has_notches(&self) -> bool {
        false
    }

    fn send(&self, events: &[Event], deadline: Deadline) -> Result<()> {
        for event in events {
            match *event {
                Event::Pinned(_) => self.pinned.lock().iter().for_each(|window| window.set_state(ACTIVE, ACTIVE)),
                Event::Move(point) => self.input.pointer_motion_absolute(point.x.into(), point.y.into()),
                Event::Button(code, down) => self.input.button(code, down.into()),
                Event::Notch(dx, dy) => self.input.axis(u32::from(dx != 0), f64::from(15 * (dx + dy))),
                Event::Key(code, down) => self.input.keyboard_key(code, down.into()),
            }
        }
        self.link.roundtrip(deadline)
    }

    fn keyboard(&self, _text: &str, deadline: Deadline) -> Result<Keyboard> {
        let keymap = self.keymap.get_or_init(|| Keymap::follow(&self.link, deadline));
        self.locks.iter().for_each(OrgKdeKwinKeystate::fetchStates);
        self.link.roundtrip(deadline)?;
        let keymap = keymap.lock().clone();
        let active = || self.bus.as_ref()?.call::<u32>(LAYOUTS, "getLayout", &(), deadline).ok();
        let group = if keymap.groups() > 1 { active() } else { Some(0) };
        let exact = group.is_some() && *self.caps_lock.lock() == Some(false);
        Ok(Keyboard { keymap, group: group.unwrap_or(0) as usize, exact })
    }
}
