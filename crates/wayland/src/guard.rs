//! Releases what a killed process held down, for compositors that would leave it pressed.

use std::io::Write;
use std::process::ChildStdin;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use deskhand_core::{Deadline, Result};
use parking_lot::Mutex;

use crate::Address;
use crate::child::{self, Job};
use crate::device::{Device, Event, Keyboard};
use crate::link::lost;
use crate::session::Session;
use crate::shell::Surface;

pub struct Guarded {
    device: Arc<dyn Device>,
    address: Address,
    /// The pipe to the guard, and the releases that are due.
    state: Mutex<(Option<ChildStdin>, Vec<Event>)>,
}

impl Guarded {
    pub fn new(device: Arc<dyn Device>, address: &Address) -> Self {
        Self { device, address: address.clone(), state: Mutex::default() }
    }

    fn tell(&self, guard: &mut Option<ChildStdin>, releases: &[Event]) -> Result<()> {
        let line = serde_json::to_string(releases).map_err(lost)? + "\n";
        if guard.as_mut().is_none_or(|guard| guard.write_all(line.as_bytes()).is_err()) {
            guard.insert(child::start(&self.address, Job::Guard)?.0).write_all(line.as_bytes()).map_err(lost)?;
        }
        Ok(())
    }
}

impl Device for Guarded {
    fn open(&self, deadline: Deadline) -> Result<()> {
        self.device.open(deadline)
    }

    fn pin(&self, surface: &Surface, deadline: Deadline) -> Option<Arc<AtomicBool>> {
        self.device.pin(surface, deadline)
    }

    fn has_notches(&self) -> bool {
        self.device.has_notches()
    }

    fn send(&self, events: &[Event], deadline: Deadline) -> Result<()> {
        let (guard, due) = &mut *self.state.lock();
        let before = due.clone();
        for event in events {
            match *event {
                Event::Key(code, true) => due.insert(0, Event::Key(code, false)),
                Event::Button(code, true) => due.insert(0, Event::Button(code, false)),
                release => due.retain(|waiting| *waiting != release),
            }
        }
        // The guard hears of a press before it happens, and of a release afterwards.
        if due.len() > before.len() {
            self.tell(guard, due)?;
        }
        self.device.send(events, deadline)?;
        if due.len() <= before.len() && *due != before { self.tell(guard, due) } else { Ok(()) }
    }

    fn keyboard(&self, text: &str, deadline: Deadline) -> Result<Keyboard> {
        self.device.keyboard(text, deadline)
    }

    fn can_type(&self, text: &str, deadline: Deadline) -> bool {
        self.device.can_type(text, deadline)
    }
}

/// The guard process: once its input ends, it sends the releases that it last read.
pub fn watch(address: &Address) -> Result<()> {
    let last = std::io::stdin().lines().map_while(std::result::Result::ok).last().unwrap_or_default();
    let releases: Vec<Event> = serde_json::from_str(&last).unwrap_or_default();
    if releases.is_empty() {
        return Ok(());
    }
    let deadline = Deadline::after(Duration::from_secs(10));
    let session = Session::connect(address, || (), deadline)?;
    let (_, device) = session.plain_devices(deadline).ok_or_else(|| lost("it has no virtual devices"))?;
    device.open(deadline)?;
    device.send(&releases, deadline)
}
