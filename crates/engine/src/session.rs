//! One desktop, its clients, and the gate that every command passes.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Instant;

use deskhand_core::command::Command;
use deskhand_core::outcome::Outcome;
use deskhand_core::{Backend, Code, Context, Desktop, Driver, Events, Result};
use parking_lot::Mutex;

use crate::act::Aimed;
use crate::act::hand::Grip;
use crate::call::Call;
use crate::lease::{Leases, Turn};
use crate::memory::Memory;
use crate::view::text::defuse;
use crate::{Policy, StopSwitch, tools};

/// Connects to the desktop: on the first call that needs it, and again after it was lost.
pub type Connect = Box<dyn Fn(&Arc<Events>) -> Result<Backend> + Send + Sync>;

/// One desktop, shared by any number of clients.
pub struct Engine {
    home: PathBuf,
    connect: Connect,
    /// The backend, and how many connections there have been.
    connection: Mutex<(Option<Backend>, u64)>,
    pub(crate) events: Arc<Events>,
    pub(crate) stop: StopSwitch,
}

/// One client under one policy.
pub struct Session {
    client: Arc<Client>,
    policy: Policy,
}

pub(crate) struct Client {
    pub engine: Arc<Engine>,
    pub id: String,
    pub name: String,
    pub memory: Mutex<Memory>,
    pub leases: Arc<Leases>,
    /// Real input that the person granted by `control`.
    pub grant: Mutex<Option<Turn>>,
    /// Keys or buttons that `hold` left down.
    pub grip: Mutex<Option<Grip>>,
    /// A thread is watching over the grant and the grip.
    pub watched: AtomicBool,
    pub last_call: Mutex<Instant>,
    greeted: AtomicBool,
}

impl Engine {
    /// `home` is [`deskhand_core::home::root`].
    pub fn new(home: PathBuf, connect: Connect) -> Arc<Self> {
        let stop = StopSwitch::new(&home);
        Arc::new(Self { home, connect, connection: Mutex::default(), events: Arc::default(), stop })
    }

    /// `client` names the owner of its leases to other clients.
    pub fn session(self: &Arc<Self>, client: &str, policy: Policy) -> Session {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let client = Client {
            engine: self.clone(),
            id: format!("{}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed)),
            name: client.to_owned(),
            memory: Mutex::default(),
            leases: Leases::new(&self.home, client),
            grant: Mutex::default(),
            grip: Mutex::default(),
            watched: AtomicBool::new(false),
            last_call: Mutex::new(Instant::now()),
            greeted: AtomicBool::new(false),
        };
        Session { client: Arc::new(client), policy }
    }

    fn backend(&self) -> Result<(Backend, u64)> {
        let (slot, count) = &mut *self.connection.lock();
        let backend = match slot {
            Some(backend) => backend,
            None => {
                *count += 1;
                slot.insert((self.connect)(&self.events)?)
            }
        };
        Ok((backend.clone(), *count))
    }

    fn disconnect(&self, connection: u64) {
        let (slot, count) = &mut *self.connection.lock();
        slot.take_if(|_| *count == connection);
    }
}

impl Session {
    /// The same client, with its refs, frames and leases, under another policy.
    pub fn with_policy(&self, policy: Policy) -> Session {
        Session { client: self.client.clone(), policy }
    }

    /// Starts the numbers of refs, windows, states and frames after `last`, so that those of an earlier process are
    /// refused as stale.
    pub fn number_from(self, last: u64) -> Session {
        self.client.memory.lock().number_from(last);
        self
    }

    /// The highest number given out so far, for a later process's [`Session::number_from`].
    pub fn last_number(&self) -> u64 {
        self.client.memory.lock().last_number()
    }

    /// The desktop, once a call has connected to it.
    pub fn desktop(&self) -> Option<Desktop> {
        self.client.engine.connection.lock().0.as_ref().map(|backend| backend.desktop.clone())
    }

    /// Executes a command and tells where it was aimed, which costs one more read of each target.
    pub fn execute_aimed(&self, command: &Command, context: &Context) -> (Result<Outcome>, Aimed) {
        let aimed = RefCell::default();
        (self.run(command, context, Some(&aimed)).map_err(defused), aimed.into_inner())
    }

    fn run(&self, command: &Command, context: &Context, aimed: Option<&RefCell<Aimed>>) -> Result<Outcome> {
        let engine = &self.client.engine;
        *self.client.last_call.lock() = Instant::now();
        let acts = command.acts();
        if acts && (self.policy.read_only || context.read_only) {
            let why = if self.policy.read_only { "deskhand runs with --read-only" } else { "this run is read-only" };
            return Err(Code::NotAllowed.because(format!("{} changes the desktop, and {why}", command.name())));
        }
        let (backend, connection) = engine.backend()?;
        self.client.memory.lock().connected(connection);
        let mut call = Call::new(&self.client, &self.policy, context, backend, acts);
        call.aimed = aimed;
        call.check()?;
        if !matches!(command, Command::Control(_)) && call.backend.host.locked() {
            return Err(Code::ScreenLocked.because("the screen is locked; ask the person to unlock it"));
        }
        let mut outcome = tools::run(&call, command).map_err(|mut error| {
            if error.code == Code::NoDesktop {
                engine.disconnect(connection);
            }
            if error.code == Code::AppNotResponding && call.sends() > 0 {
                error.message = format!(
                    "{}. The input has reached it, so do not repeat it: `wait` for its effect",
                    error.message.split("; ").next().unwrap_or_default()
                );
            }
            error.sent(call.sent())
        })?;
        // A recording's own looks are not the client's.
        let peeks = matches!(command, Command::Screenshot(shot) if shot.peek == Some(true));
        if let Some(windows) = call.listed.take().filter(|_| !peeks) {
            call.memory().windows = windows;
        }
        let notice = call.backend.desktop.notice.as_ref();
        if let Some(notice) = notice.filter(|_| !self.client.greeted.swap(true, Ordering::Relaxed)) {
            outcome.text += &format!("\nnote: {notice}");
            outcome.notice = Some(notice.clone());
        }
        Ok(outcome)
    }
}

impl Driver for Session {
    fn execute(&self, command: &Command, context: &Context) -> Result<Outcome> {
        self.run(command, context, None).map_err(defused)
    }
}

fn defused(error: deskhand_core::Error) -> deskhand_core::Error {
    deskhand_core::Error { message: defuse(&error.message), ..error }
}

impl Drop for Client {
    fn drop(&mut self) {
        *self.grip.get_mut() = None;
        *self.grant.get_mut() = None;
        self.leases.release_all();
        self.engine.stop.forget(&self.id);
    }
}
