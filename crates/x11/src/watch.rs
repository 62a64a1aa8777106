//! The thread that listens to the server, on a connection of its own, and what it has heard.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use deskhand_core::{Code, Deadline, Events};
use parking_lot::{Condvar, Mutex, MutexGuard};
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{AtomEnum, ChangeWindowAttributesAux, ConnectionExt as _, EventMask, Window};
use x11rb::wrapper::ConnectionExt as _;

use crate::fault::{Result, refuse};
use crate::input::Person;
use crate::server::Server;

pub struct Watch {
    pub server: Arc<Server>,
    events: Arc<Events>,
    shared: Arc<Shared>,
    /// Made when first needed, which a single read never does. `None` if it could not connect.
    listener: OnceLock<Option<Arc<Listener>>>,
    /// One round trip through the window manager at a time.
    pub manager_turn: Mutex<()>,
}

#[derive(Default)]
pub struct Heard {
    /// Counts changes to windows and popups.
    pub changes: u64,
    /// Each ping that is under way, and whether its answer has come.
    pub pings: HashMap<u32, bool>,
    /// Where our hidden window was last moved to.
    pub hidden_x: i16,
    pub person: Person,
    /// The window that input last went to.
    pub last_input: Option<Window>,
    /// The window whose app last confirmed that it had handled an action, and when.
    pub last_action: Option<(Window, Instant)>,
    lost: bool,
}

#[derive(Default)]
struct Shared {
    heard: Mutex<Heard>,
    news: Condvar,
}

struct Listener {
    server: Server,
    shared: Arc<Shared>,
}

impl Watch {
    pub fn new(server: &Arc<Server>, events: &Arc<Events>) -> Self {
        let (shared, listener, manager_turn) = Default::default();
        Self { server: server.clone(), events: events.clone(), shared, listener, manager_turn }
    }

    /// From now on, changes to the windows are signalled.
    pub fn listen(&self) {
        self.listener.get_or_init(|| self.start().inspect_err(|_| self.shared.heard.lock().lost = true).ok());
    }

    fn start(&self) -> Result<Arc<Listener>> {
        let own = Server::connect(self.server.address.clone())?;
        let mask = EventMask::STRUCTURE_NOTIFY | EventMask::SUBSTRUCTURE_NOTIFY | EventMask::PROPERTY_CHANGE;
        own.x.change_window_attributes(own.root, &ChangeWindowAttributesAux::new().event_mask(mask))?;
        self.shared.heard.lock().person = Person::listen(&own)?;
        let listener = Arc::new(Listener { server: own, shared: self.shared.clone() });
        listener.follow_clients()?;
        listener.server.x.sync()?;
        let (thread, events, hidden) = (listener.clone(), self.events.clone(), self.server.hidden);
        std::thread::Builder::new().name("x11-events".into()).spawn(move || thread.run(&events, hidden))?;
        Ok(listener)
    }

    pub fn heard(&self) -> MutexGuard<'_, Heard> {
        self.listen();
        self.shared.heard.lock()
    }

    /// Whether `holds` came true before the deadline.
    pub fn wait(&self, deadline: Deadline, mut holds: impl FnMut(&Heard) -> bool) -> Result<bool> {
        let mut heard = self.heard();
        self.shared.news.wait_while_until(&mut heard, |heard| !heard.lost && !holds(heard), deadline.0);
        if heard.lost {
            return refuse(Code::NoDesktop, "the X server has ended; try again once the desktop is back");
        }
        Ok(holds(&heard))
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        // Ends the thread.
        if let Some(Some(listener)) = self.listener.get() {
            let _ = rustix::net::shutdown(&listener.server.x.stream().0, rustix::net::Shutdown::Both);
        }
    }
}

impl Listener {
    fn run(&self, events: &Events, hidden: Window) {
        loop {
            match self.hear_next(hidden) {
                Ok(true) => events.windows_changed(),
                Err(fault) if fault.0.code == Code::NoDesktop => break,
                _ => {}
            }
        }
        self.shared.heard.lock().lost = true;
        self.shared.news.notify_all();
        events.windows_changed();
    }

    /// Whether the next event is a change to the windows.
    fn hear_next(&self, hidden: Window) -> Result<bool> {
        let Server { atoms, root, .. } = &self.server;
        let Some(event) = self.server.next_event(None)? else { return Ok(false) };
        match &event {
            Event::PropertyNotify(change) if change.atom == atoms._NET_CLIENT_LIST => self.follow_clients()?,
            // Without a window manager there is no list of clients.
            Event::MapNotify(map) if map.event == *root && !map.override_redirect => self.follow(map.window)?,
            _ => {}
        }
        let mut heard = self.shared.heard.lock();
        let changed = match event {
            Event::ClientMessage(message) if message.type_ == atoms.WM_PROTOCOLS => {
                heard.pings.entry(message.data.as_data32()[1]).and_modify(|answered| *answered = true);
                false
            }
            Event::ConfigureNotify(moved) if moved.window == hidden => {
                heard.hidden_x = moved.x;
                false
            }
            Event::ConfigureNotify(moved) => moved.event == moved.window || moved.override_redirect,
            Event::DestroyNotify(gone) => gone.event == gone.window,
            Event::MapNotify(_) | Event::UnmapNotify(_) => true,
            Event::PropertyNotify(change) => [
                atoms._NET_ACTIVE_WINDOW,
                atoms._NET_CLIENT_LIST,
                atoms._NET_CLIENT_LIST_STACKING,
                atoms._NET_WM_NAME,
                atoms._NET_WM_STATE,
                AtomEnum::WM_NAME.into(),
            ]
            .contains(&change.atom),
            other => {
                heard.person.notice(&other);
                false
            }
        };
        heard.changes += u64::from(changed);
        self.shared.news.notify_all();
        Ok(changed)
    }

    fn follow_clients(&self) -> Result<()> {
        let clients = self.server.property(self.server.root, self.server.atoms._NET_CLIENT_LIST)?.numbers()?;
        clients.into_iter().try_for_each(|client| self.follow(client))
    }

    fn follow(&self, window: Window) -> Result<()> {
        let mask = EventMask::STRUCTURE_NOTIFY | EventMask::PROPERTY_CHANGE;
        self.server.x.change_window_attributes(window, &ChangeWindowAttributesAux::new().event_mask(mask))?;
        Ok(())
    }
}
