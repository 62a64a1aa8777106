//! Input on KWin, through its fake input protocol and the person's own keymap.

use std::sync::{Arc, OnceLock};

use deskhand_core::{Deadline, Result};
use parking_lot::Mutex;
use wayland_client::Proxy;
use wayland_protocols_plasma::fake_input::client::org_kde_kwin_fake_input::OrgKdeKwinFakeInput;
use wayland_protocols_plasma::keystate::client::org_kde_kwin_keystate::{self as keystate, OrgKdeKwinKeystate};

use crate::bus::{Bus, Object};
use crate::device::{Device, Event, Keyboard};
use crate::layout::Keymap;
use crate::link::{Link, ignore, on};
use crate::session::Session;

const LAYOUTS: Object = Object("org.kde.keyboard", "/Layouts", "org.kde.KeyboardLayouts");

pub struct FakeInput {
    link: Arc<Link>,
    bus: Option<Bus>,
    input: OrgKdeKwinFakeInput,
    locks: Option<OrgKdeKwinKeystate>,
    caps_lock: Arc<Mutex<Option<bool>>>,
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
        Some(Self { link: link.clone(), bus: bus.clone(), input, locks, caps_lock, keymap: OnceLock::new() })
    }
}

impl Device for FakeInput {
    fn send(&self, events: &[Event], deadline: Deadline) -> Result<()> {
        for event in events {
            match *event {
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
