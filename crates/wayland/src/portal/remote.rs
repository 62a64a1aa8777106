//! Input through a remote desktop session. It begins with the first input, and its token spares the next dialog.

use std::fs;
use std::sync::Arc;

use deskhand_core::{Code, Deadline, Result, home};
use parking_lot::Mutex;
use zbus::{ObjectPath, OwnedFd};

use super::ei::Ei;
use super::{Asking, portal, request, text, token};
use crate::bus::{Bus, Object, Options};
use crate::device::{Device, Event, Keyboard};
use crate::link::{late, lost};

const PORTAL: Object = portal("org.freedesktop.portal.RemoteDesktop");
const KEYBOARD_AND_POINTER: u32 = 3;
const UNTIL_REVOKED: u32 = 2;

enum State {
    Unasked,
    Asking(Asking<Arc<Ei>>),
    /// A refusal stands, so that the person is not asked again and again.
    Answered(Result<Arc<Ei>>),
}

pub struct RemoteDesktop {
    bus: Bus,
    state: Mutex<State>,
}

fn begin(bus: &Bus) -> Result<Arc<Ei>> {
    let created = request(bus, |mut options, deadline| {
        options.insert("session_handle_token", token().into());
        bus.call(PORTAL, "CreateSession", &(options,), deadline)
    })?;
    let session = ObjectPath::try_from(text(&created, "session_handle").unwrap_or_default()).map_err(lost)?;
    let saved = home::folder("portal")?.join("restore-token");
    request(bus, |mut options, deadline| {
        options.extend([("types", KEYBOARD_AND_POINTER.into()), ("persist_mode", UNTIL_REVOKED.into())]);
        // The portal fails the request for a token that is no UUID.
        let token = fs::read_to_string(&saved).ok().filter(|token| token.len() == 36);
        options.extend(token.map(|token| ("restore_token", token.into())));
        bus.call(PORTAL, "SelectDevices", &(&session, options), deadline)
    })?;
    let started = request(bus, |options, deadline| bus.call(PORTAL, "Start", &(&session, "", options), deadline))?;
    let _ = fs::write(&saved, text(&started, "restore_token").unwrap_or_default());
    if started.get("devices").and_then(|devices| u32::try_from(devices).ok()) == Some(0) {
        return Err(Code::PermissionDenied.because("the person did not allow remote interaction; act on elements"));
    }
    let deadline = Deadline::after(std::time::Duration::from_secs(10));
    let socket: OwnedFd = bus.call(PORTAL, "ConnectToEIS", &(&session, Options::new()), deadline)?;
    Ei::connect(std::os::fd::OwnedFd::from(socket).into(), deadline)
}

impl RemoteDesktop {
    /// The second version brought libei and the restore token.
    pub fn new(bus: &Bus, deadline: Deadline) -> Option<Self> {
        let usable = bus.property::<u32>(PORTAL, "version", deadline)? >= 2;
        usable.then(|| Self { bus: bus.clone(), state: Mutex::new(State::Unasked) })
    }

    fn ei(&self, deadline: Deadline) -> Result<Arc<Ei>> {
        let mut state = self.state.try_lock_until(deadline.0).ok_or_else(late)?;
        loop {
            let bus = self.bus.clone();
            *state = match &*state {
                State::Unasked => State::Asking(Asking::begin(move || begin(&bus))),
                State::Asking(asking) => State::Answered(asking.outcome(deadline)?),
                State::Answered(answer) => return answer.clone(),
            };
        }
    }
}

impl Device for RemoteDesktop {
    fn open(&self, deadline: Deadline) -> Result<()> {
        self.ei(deadline).map(drop)
    }

    fn send(&self, events: &[Event], deadline: Deadline) -> Result<()> {
        self.ei(deadline)?.send(events, deadline)
    }

    fn keyboard(&self, _text: &str, deadline: Deadline) -> Result<Keyboard> {
        self.ei(deadline)?.keyboard(deadline)
    }
}
