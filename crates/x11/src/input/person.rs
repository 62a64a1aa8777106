//! Tells the person's input from our own.
//!
//! A person behind a remote desktop or a software KVM also types through XTEST, so its events are ours only if we
//! announced them.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use x11rb::protocol::xinput::{self, ConnectionExt as _, Device, DeviceType, XIEventMask};
use x11rb::protocol::xproto::{BUTTON_PRESS_EVENT, KEY_PRESS_EVENT, MOTION_NOTIFY_EVENT};
use x11rb::protocol::{Event, screensaver};

use crate::fault::Result;
use crate::server::Server;

/// An announced event that has not come by then never will.
const ECHO_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Person {
    last_seen: Option<Instant>,
    /// Counts presses of keys and buttons, and touches.
    pub presses: u64,
    pub motions: u64,
    /// For each keycode, the count of `presses` that its latest press made.
    keys: Vec<u64>,
    announced: VecDeque<(u8, u8, Instant)>,
    xtest_devices: Vec<u16>,
    /// The device whose keymap real input goes by.
    pub xtest_keyboard: Option<u16>,
}

impl Person {
    pub fn listen(server: &Server) -> Result<Self> {
        let mut person = Self { keys: vec![0; 256], ..Self::default() };
        if !server.has.xtest {
            return Ok(person);
        }
        // From version 2.1 on, raw events come also while another client holds a grab.
        server.x.xinput_xi_query_version(2, 2)?;
        let mask = XIEventMask::RAW_KEY_PRESS
            | XIEventMask::RAW_BUTTON_PRESS
            | XIEventMask::RAW_MOTION
            | XIEventMask::RAW_TOUCH_BEGIN;
        let masks = [xinput::EventMask { deviceid: Device::ALL_MASTER.into(), mask: vec![mask] }];
        server.x.xinput_xi_select_events(server.root, &masks)?;
        let idle = screensaver::query_info(&server.x, server.root).ok().and_then(|asked| asked.reply().ok());
        let idle = Duration::from_millis(idle.map_or(0, |idle| idle.ms_since_user_input.into()));
        person.last_seen = Instant::now().checked_sub(idle);
        for device in server.x.xinput_xi_query_device(Device::ALL)?.reply()?.infos {
            if device.name.starts_with(b"Virtual core XTEST") {
                person.xtest_devices.push(device.deviceid);
                if device.type_ == DeviceType::SLAVE_KEYBOARD {
                    person.xtest_keyboard = Some(device.deviceid);
                }
            }
        }
        Ok(person)
    }

    pub fn idle(&self) -> Option<Duration> {
        self.last_seen.map(|seen| seen.elapsed())
    }

    /// Whether they have pressed this key since the count of `presses` was `mark`.
    pub fn pressed_since(&self, code: u8, mark: u64) -> bool {
        self.keys[usize::from(code)] > mark
    }

    /// We are about to make this core event.
    pub fn announce(&mut self, kind: u8, detail: u8) {
        if matches!(kind, KEY_PRESS_EVENT | BUTTON_PRESS_EVENT | MOTION_NOTIFY_EVENT) {
            self.announced.push_back((kind, detail, Instant::now()));
        }
    }

    pub fn notice(&mut self, event: &Event) {
        let (kind, detail, source) = match event {
            Event::XinputRawKeyPress(raw) => (KEY_PRESS_EVENT, raw.detail as u8, raw.sourceid),
            Event::XinputRawButtonPress(raw) => (BUTTON_PRESS_EVENT, raw.detail as u8, raw.sourceid),
            Event::XinputRawMotion(raw) => (MOTION_NOTIFY_EVENT, 0, raw.sourceid),
            Event::XinputRawTouchBegin(raw) => (BUTTON_PRESS_EVENT, 0, raw.sourceid),
            _ => return,
        };
        if self.xtest_devices.contains(&source)
            && let Some(index) = (self.announced.iter())
                .position(|ours| (ours.0, ours.1) == (kind, detail) && ours.2.elapsed() < ECHO_PATIENCE)
        {
            self.announced.drain(..=index);
            return;
        }
        self.last_seen = Some(Instant::now());
        if kind == MOTION_NOTIFY_EVENT {
            self.motions += 1;
            return;
        }
        self.presses += 1;
        if kind == KEY_PRESS_EVENT {
            self.keys[usize::from(detail)] = self.presses;
        }
    }
}
