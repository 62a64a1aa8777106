//! The libei connection of a remote desktop session.

use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::Duration;

use deskhand_core::{Code, Deadline, Result};
use parking_lot::{Condvar, Mutex, MutexGuard};
use reis::ei::{self, button::ButtonState, handshake::ContextType, keyboard::KeyState};
use reis::event::{Connection, Device, DeviceCapability as Can, EiEvent};

use crate::device::{Event, Keyboard};
use crate::layout::Keymap;
use crate::link::lost;

const CAPS_LOCK: u32 = 2;

#[derive(Default)]
struct State {
    connection: Option<Connection>,
    /// Those that take events now.
    devices: Vec<Device>,
    keymap: Arc<Keymap>,
    group: u32,
    locked: u32,
    sequence: u32,
    ended: bool,
}

impl State {
    fn update(&mut self, event: EiEvent, connection: &Connection) {
        match event {
            EiEvent::SeatAdded(added) => {
                added.seat.bind_capabilities(Can::Keyboard | Can::PointerAbsolute | Can::Button | Can::Scroll);
            }
            EiEvent::DeviceAdded(added) => {
                if let Some((Ok(file), size)) = added.device.keymap().map(|keymap| (keymap.fd.try_clone(), keymap.size))
                {
                    self.keymap = Arc::new(Keymap::read(file, size));
                }
            }
            EiEvent::DeviceResumed(resumed) => {
                self.sequence += 1;
                resumed.device.device().start_emulating(connection.serial(), self.sequence);
                self.devices.push(resumed.device);
            }
            EiEvent::DevicePaused(paused) => self.devices.retain(|device| *device != paused.device),
            EiEvent::DeviceRemoved(removed) => self.devices.retain(|device| *device != removed.device),
            EiEvent::KeyboardModifiers(modifiers) => (self.group, self.locked) = (modifiers.group, modifiers.locked),
            EiEvent::Disconnected(_) => self.ended = true,
            _ => {}
        }
        let _ = connection.flush();
    }

    fn device(&self, can: Can) -> Option<&Device> {
        self.devices.iter().find(|device| device.has_capability(can))
    }
}

#[derive(Default)]
pub struct Ei {
    state: Mutex<State>,
    changed: Condvar,
}

impl Ei {
    pub fn connect(socket: UnixStream, deadline: Deadline) -> Result<Arc<Self>> {
        let (ei, context) = (Arc::<Self>::default(), ei::Context::new(socket).map_err(lost)?);
        let shared = ei.clone();
        std::thread::spawn(move || {
            if let Ok((connection, events)) = context.handshake_blocking("deskhand", ContextType::Sender) {
                shared.state.lock().connection = Some(connection.clone());
                for event in events.map_while(std::result::Result::ok) {
                    shared.state.lock().update(event, &connection);
                    shared.changed.notify_all();
                }
            }
            shared.state.lock().ended = true;
            shared.changed.notify_all();
        });
        drop(ei.ready(deadline)?);
        Ok(ei)
    }

    /// Devices come a little after the connection, and are replaced when the keymap or the displays change.
    fn ready(&self, deadline: Deadline) -> Result<MutexGuard<'_, State>> {
        let whole = |state: &State| state.device(Can::Keyboard).and(state.device(Can::PointerAbsolute)).is_some();
        let mut state = self.state.lock();
        self.changed.wait_while_until(&mut state, |state| !state.ended && !whole(state), deadline.0);
        match !state.ended && whole(&state) {
            true => Ok(state),
            false => Err(Code::PermissionDenied.because(
                "the person or their desktop has ended remote control; act on elements, or ask them to restart deskhand",
            )),
        }
    }

    pub fn keyboard(&self, deadline: Deadline) -> Result<Keyboard> {
        let state = self.ready(deadline)?;
        Ok(Keyboard { keymap: state.keymap.clone(), group: state.group as usize, exact: state.locked & CAPS_LOCK == 0 })
    }

    pub fn send(&self, events: &[Event], deadline: Deadline) -> Result<()> {
        let state = self.ready(deadline)?;
        let connection = state.connection.as_ref().ok_or_else(|| lost("libei has no connection"))?;
        let emit = |event: &Event| {
            let device = state.device(if let Event::Key(..) = event { Can::Keyboard } else { Can::PointerAbsolute })?;
            match *event {
                Event::Pinned(_) => return Some(()),
                Event::Move(to) => device.interface::<ei::PointerAbsolute>()?.motion_absolute(to.x as f32, to.y as f32),
                Event::Notch(dx, dy) => device.interface::<ei::Scroll>()?.scroll_discrete(120 * dx, 120 * dy),
                Event::Button(code, down) => device
                    .interface::<ei::Button>()?
                    .button(code, if down { ButtonState::Press } else { ButtonState::Released }),
                Event::Key(code, down) => device
                    .interface::<ei::Keyboard>()?
                    .key(code, if down { KeyState::Press } else { KeyState::Released }),
            }
            device.device().frame(connection.serial(), crate::activity::clock().as_micros() as u64);
            Some(())
        };
        let emitted = events.iter().try_for_each(emit);
        connection.flush().map_err(lost)?;
        // reis has no round trip for this kind of connection, and the compositor drops a client that floods it.
        std::thread::sleep(Duration::from_millis(1));
        emitted.ok_or_else(|| Code::Unsupported.because("the portal's pointer lacks buttons or a wheel"))
    }
}
