//! One connection to the X server, and the small questions that every part asks it.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use rustix::event::PollFlags;
use x11rb::connection::{Connection as _, RequestConnection as _};
use x11rb::cookie::Cookie;
use x11rb::protocol::res::{self, ClientIdMask, ClientIdSpec, ConnectionExt as _, QueryClientIdsReply};
use x11rb::protocol::xfixes::{self, ConnectionExt as _};
use x11rb::protocol::xkb::{self, ConnectionExt as _};
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ClientMessageEvent, ConnectionExt as _, CreateWindowAux, EventMask, GetPropertyReply, PropMode,
    Window, WindowClass,
};
use x11rb::protocol::{Event, composite, damage, randr, shm, xinput, xtest};
use x11rb::wrapper::ConnectionExt as _;

use crate::atoms::Atoms;
use crate::connection::{Address, Connection};
use crate::fault::{Result, unless_gone};

/// The most that is read of a property, in units of four bytes.
const PROPERTY_LIMIT: u32 = 16 << 10;

pub struct Server {
    pub x: Connection,
    pub address: Address,
    pub root: Window,
    pub atoms: Atoms,
    pub has: Extensions,
    /// A window of our own that is never shown.
    pub hidden: Window,
    /// The server's process ids are ours: it is not in another container or on another machine.
    same_processes: bool,
    /// The window manager's own window at the last look.
    manager: AtomicU32,
    clock: Mutex<u32>,
    grab: Mutex<()>,
}

pub struct Extensions {
    /// With Damage and XFixes, which tell when an app has painted.
    pub composite: bool,
    pub randr: bool,
    pub shm: bool,
    /// With XInput, without which the person could not be noticed.
    pub xtest: bool,
}

impl Server {
    pub fn connect(address: Address) -> Result<Self> {
        let (x, screen) = address.connect()?;
        let root = x.setup().roots[screen].root;
        let names = [
            composite::X11_EXTENSION_NAME,
            damage::X11_EXTENSION_NAME,
            randr::X11_EXTENSION_NAME,
            res::X11_EXTENSION_NAME,
            shm::X11_EXTENSION_NAME,
            xfixes::X11_EXTENSION_NAME,
            xinput::X11_EXTENSION_NAME,
            xkb::X11_EXTENSION_NAME,
            xtest::X11_EXTENSION_NAME,
        ];
        names.into_iter().try_for_each(|name| x.prefetch_extension_information(name))?;
        let atoms = Atoms::new(&x)?.reply()?;
        let present = names.map(|name| matches!(x.extension_information(name), Ok(Some(_))));
        let [composite, damage, randr, res, shm, xfixes, xinput, xkb, xtest] = present;
        let has = Extensions {
            composite: composite && damage && xfixes,
            randr,
            shm: shm && x.stream().is_local(),
            xtest: xtest && xinput,
        };
        // These extensions serve only clients that have said which version they speak.
        if xkb {
            x.xkb_use_extension(1, 0)?;
        }
        if has.composite {
            x.xfixes_query_version(2, 0)?;
            damage::query_version(&x, 1, 1)?;
        }
        let hidden = x.generate_id()?;
        let listen = CreateWindowAux::new().event_mask(EventMask::PROPERTY_CHANGE);
        x.create_window(0, hidden, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &listen)?;
        let (manager, clock, grab) = (AtomicU32::new(root), Mutex::default(), Mutex::default());
        let mut server = Self { x, address, root, atoms, has, hidden, same_processes: res, manager, clock, grab };
        let own_pid = server.pid(hidden)?.get()?;
        server.same_processes = own_pid == std::process::id();
        Ok(server)
    }

    /// The server's time, once it has done all requests so far.
    pub fn now(&self) -> Result<u32> {
        self.x.change_property8(PropMode::APPEND, self.hidden, self.atoms._DESKHAND, AtomEnum::STRING, &[])?;
        self.x.sync()?;
        self.drain()
    }

    /// Empties the queue of events and errors, which would grow otherwise, and gives the last time seen in it.
    pub fn drain(&self) -> Result<u32> {
        let mut clock = self.clock.lock();
        while let Some(event) = self.x.poll_for_event()? {
            if let Event::PropertyNotify(change) = event {
                *clock = change.time;
            }
        }
        Ok(*clock)
    }

    /// `None` when `limit` passes. Only for a connection that one thread has to itself.
    pub fn next_event(&self, limit: Option<Duration>) -> Result<Option<Event>> {
        self.x.flush()?;
        loop {
            if let Some(event) = self.x.poll_for_event()? {
                return Ok(Some(event));
            }
            if !self.x.stream().wait(PollFlags::IN, limit)? {
                return Ok(None);
            }
        }
    }

    /// Keeps every other client waiting until the result is dropped.
    pub fn grab(&self) -> Result<Grab<'_>> {
        let grab = Grab { x: &self.x, _turn: self.grab.lock() };
        self.x.grab_server()?;
        Ok(grab)
    }

    /// Asks without waiting for the answer.
    pub fn property(&self, window: Window, name: impl Into<Atom>) -> Result<Property<'_>> {
        Ok(Property(self.x.get_property(false, window, name, AtomEnum::ANY, 0, PROPERTY_LIMIT)?))
    }

    /// Asks for the process behind a window without waiting for the answer.
    pub fn pid(&self, window: Window) -> Result<Pid<'_>> {
        let client = [ClientIdSpec { client: window, mask: ClientIdMask::LOCAL_CLIENT_PID }];
        let seen = self.same_processes.then(|| self.x.res_query_client_ids(&client)).transpose()?;
        Ok(Pid { seen, claimed: self.property(window, self.atoms._NET_WM_PID)? })
    }

    /// Whether one connection made both windows.
    pub fn same_client(&self, one: Window, other: Window) -> bool {
        (one ^ other) & !self.x.setup().resource_id_mask == 0
    }

    pub fn is_managed(&self) -> Result<bool> {
        let check = self.atoms._NET_SUPPORTING_WM_CHECK;
        let last = self.manager.load(Relaxed);
        // A window manager that has died leaves the root's property behind, but not that of its own window.
        let (named, alive) = (self.property(self.root, check)?, self.property(last, check)?);
        let Some(manager) = named.number()? else { return Ok(false) };
        self.manager.store(manager, Relaxed);
        Ok(if manager == last { alive } else { self.property(manager, check)? }.number()?.is_some())
    }

    pub fn tell_manager(&self, window: Window, message: Atom, data: [u32; 5]) -> Result<()> {
        let mask = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        self.x.send_event(false, self.root, mask, ClientMessageEvent::new(32, window, message, data))?;
        Ok(())
    }

    /// With an empty mask an event goes to the client that made the window, whatever that listens for.
    pub fn send(&self, window: Window, event: impl Into<[u8; 32]>) -> Result<()> {
        self.x.send_event(false, window, EventMask::NO_EVENT, event)?;
        Ok(())
    }

    /// The window and its ancestors below the root. Empty if it is gone.
    pub fn lineage(&self, mut window: Window) -> Result<Vec<Window>> {
        let mut lineage = Vec::new();
        while window != self.root
            && let Some(tree) = unless_gone(self.x.query_tree(window)?.reply())?
        {
            lineage.push(std::mem::replace(&mut window, tree.parent));
        }
        Ok(lineage)
    }

    /// The window that gets the keys.
    pub fn focus(&self) -> Result<Window> {
        Ok(self.x.get_input_focus()?.reply()?.focus)
    }

    pub fn has_focus(&self, window: Window) -> Result<bool> {
        let focus = self.focus()?;
        Ok(focus == window || self.lineage(focus)?.contains(&window))
    }
}

pub struct Grab<'a> {
    x: &'a Connection,
    _turn: MutexGuard<'a, ()>,
}

impl Drop for Grab<'_> {
    fn drop(&mut self) {
        let _ = self.x.ungrab_server();
        let _ = self.x.flush();
    }
}

/// A property on its way. That of a window that is gone is empty.
pub struct Property<'a>(Cookie<'a, Connection, GetPropertyReply>);

impl Property<'_> {
    pub fn numbers(self) -> Result<Vec<u32>> {
        let reply = unless_gone(self.0.reply())?;
        Ok(reply.and_then(|reply| Some(reply.value32()?.collect())).unwrap_or_default())
    }

    pub fn number(self) -> Result<Option<u32>> {
        Ok(self.numbers()?.first().copied().filter(|number| *number != 0))
    }

    pub fn text(self) -> Result<String> {
        Ok(unless_gone(self.0.reply())?.map(|reply| decode(reply.value)).unwrap_or_default())
    }
}

/// UTF-8, or else Latin-1: apps put either under the type `STRING`.
pub fn decode(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| match error.utf8_error().error_len() {
        // Cut in the middle of a character.
        None if !error.as_bytes()[..error.utf8_error().valid_up_to()].is_ascii() => {
            String::from_utf8_lossy(error.as_bytes()).into_owned()
        }
        _ => error.as_bytes().iter().copied().map(char::from).collect(),
    })
}

pub struct Pid<'a> {
    seen: Option<Cookie<'a, Connection, QueryClientIdsReply>>,
    claimed: Property<'a>,
}

impl Pid<'_> {
    /// 0 if it is unknown. The server's word comes first: a sandboxed app claims the id it has inside its sandbox.
    pub fn get(self) -> Result<u32> {
        let seen = self.seen.map(|seen| unless_gone(seen.reply())).transpose()?.flatten();
        let seen = seen.and_then(|seen| seen.ids.first()?.value.first().copied());
        Ok(seen.or(self.claimed.number()?).unwrap_or(0))
    }
}
