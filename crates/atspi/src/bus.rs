//! The accessibility bus and the apps on it. Each job has its connections to itself, so a frozen app holds up no other.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use deskhand_core::{Code, Deadline, Error, Result, Toolkit};
use parking_lot::Mutex;

use crate::link::{Link, all};
use crate::menus::Menus;
use crate::protocol::{APPLICATION, REGISTRY, ROOT};
use crate::socket::{Answer, Fault, Socket};
use crate::toolkit;
use crate::wire::{Arg, Object};

/// Idle connections that are kept, of each kind.
const SPARE: usize = 4;
/// About as long as a first call may take.
const FIRST_CALL: Duration = Duration::from_millis(50);

pub struct Bus {
    session: Option<String>,
    given: Option<String>,
    idle: Mutex<Vec<Socket>>,
    known: Mutex<Known>,
}

/// The address that last worked, and the apps met there, by their names on the bus.
#[derive(Default)]
struct Known {
    address: String,
    apps: HashMap<Arc<str>, Arc<App>>,
}

pub struct App {
    pub root: Object,
    pub pid: u32,
    pub menus: Menus,
    /// The text that was last asked to be selected.
    pub selected: Mutex<Option<(Object, Range<usize>)>>,
    /// Where objects hung when last asked. Only a guess at what to ask next.
    pub parents: Mutex<HashMap<Object, Object>>,
    /// When it was first asked anything.
    met: OnceLock<Instant>,
    about: Mutex<Option<About>>,
    readers: Mutex<Vec<Socket>>,
    /// One stays busy for as long as a dialog that it opened is up.
    actors: Mutex<Vec<Socket>>,
}

#[derive(Clone)]
struct About {
    toolkit: Toolkit,
    direct: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Of most of an app.
    Survey,
    Read,
    /// GTK 3 serves nothing else on a connection while an action from it shows a modal dialog.
    Act,
}

pub fn unreachable(why: impl std::fmt::Display) -> Error {
    let mend = "run `deskhand doctor`; screenshots and pixels still work";
    Code::Unsupported.because(format!("cannot reach the accessibility bus ({why}); {mend}"))
}

/// Asks the session for its accessibility bus, which starts one if none runs, and turns accessibility on.
fn locate(session: Option<&str>, deadline: Deadline) -> Result<String> {
    let session = session.ok_or_else(|| unreachable("no session bus; set DBUS_SESSION_BUS_ADDRESS"))?;
    let link = Link::open(session, deadline).map_err(|error| unreachable(format!("session bus: {error}")))?;
    let launcher = Object::new("org.a11y.Bus", "/org/a11y/bus");
    link.run(async {
        let address = link.call::<String>(&launcher, "org.a11y.Bus", "GetAddress", &[]);
        // Qt and the browsers wait for this. ScreenReaderEnabled is left alone: GNOME would start its reader.
        if link.get(&launcher, "org.a11y.Status", "IsEnabled").await == Ok(false) {
            let _ = link.set(&launcher, "org.a11y.Status", "IsEnabled", Arg::Bool(true)).await;
        }
        address.await.map_err(|_| unreachable("org.a11y.Bus does not answer; install at-spi2-core"))
    })
}

impl Bus {
    pub fn new(session: Option<&str>, given: Option<&str>) -> Self {
        let owned = |address: Option<&str>| address.filter(|address| !address.is_empty()).map(str::to_owned);
        Self { session: owned(session), given: owned(given), idle: Mutex::default(), known: Mutex::default() }
    }

    /// A new connection to the bus that apps were last found on.
    pub fn reopen(&self, deadline: Deadline) -> std::io::Result<Link> {
        let address = self.known.lock().address.clone();
        Link::open(&address, deadline)
    }

    fn open(&self, deadline: Deadline) -> Result<Link> {
        let idle = self.idle.lock().pop();
        match idle {
            Some(socket) if !socket.hung_up() => return Ok(Link::new(socket, deadline)),
            Some(_) => {
                // The next bus hands out the same names to other apps.
                self.idle.lock().clear();
                *self.known.lock() = Default::default();
            }
            None => {}
        }
        if let Ok(link) = self.reopen(deadline) {
            return Ok(link);
        }
        let given = self.given.as_ref().and_then(|given| Some((given.clone(), Link::open(given, deadline).ok()?)));
        let session = self.session.clone();
        let (address, link) = match given {
            Some(given) => {
                // Only apps that start later need this, so it stays out of the first call's way.
                std::thread::spawn(move || {
                    std::thread::sleep(FIRST_CALL);
                    locate(session.as_deref(), Deadline(deadline.0 + FIRST_CALL))
                });
                given
            }
            None => locate(session.as_deref(), deadline)
                .and_then(|at| Link::open(&at, deadline).map(|link| (at, link)).map_err(unreachable))?,
        };
        *self.known.lock() = Known { address, apps: HashMap::new() };
        Ok(link)
    }

    pub fn with_link<T>(&self, deadline: Deadline, job: impl FnOnce(&mut Link) -> Result<T>) -> Result<T> {
        let mut link = self.open(deadline)?;
        let result = job(&mut link);
        let (mut socket, mut idle) = (link.into_bus(), self.idle.lock());
        if socket.reset() && idle.len() < SPARE {
            idle.push(socket);
        }
        result
    }

    /// The apps that are registered now. Only the bus and the registry are asked.
    pub fn apps(&self, link: &Link) -> Result<Vec<Arc<App>>> {
        let roots = link.run(link.children(&Object::new(REGISTRY, ROOT))).map_err(|fault| match fault {
            Fault::Refused(error) => unreachable(format!("its registry failed with {error}")),
            _ => Code::AppNotResponding.because("the accessibility registry does not answer; try again"),
        })?;
        let apps = link.run(all(roots.into_iter().filter(Object::exists).map(async |root| {
            let known = self.known.lock().apps.get(&root.owner).cloned();
            if known.is_some() {
                return known;
            }
            let pid = link.ask_bus("GetConnectionUnixProcessID", &[Arg::Str(&root.owner)]).await.ok()?;
            let (menus, selected, parents, met, about, readers, actors) = Default::default();
            Some(Arc::new(App { root, pid, menus, selected, parents, met, about, readers, actors }))
        })));
        let apps: Vec<_> = apps.into_iter().flatten().collect();
        self.known.lock().apps = apps.iter().map(|app| (app.root.owner.clone(), app.clone())).collect();
        Ok(apps)
    }

    /// The apps of a process, at the last look.
    pub fn apps_of(&self, pid: u32) -> Vec<Arc<App>> {
        self.known.lock().apps.values().filter(|app| app.pid == pid).cloned().collect()
    }

    /// Whether this app was registered at the last look, on the present bus.
    pub fn knows(&self, app: &Arc<App>) -> bool {
        self.known.lock().apps.get(&app.root.owner).is_some_and(|known| Arc::ptr_eq(known, app))
    }
}

impl App {
    pub fn toolkit(&self) -> Toolkit {
        self.about.lock().as_ref().map_or(Toolkit::Unknown, |about| about.toolkit)
    }

    pub fn known_for(&self) -> Duration {
        self.met.get_or_init(Instant::now).elapsed()
    }

    fn about(&self, link: &Link) -> Answer<About> {
        if let Some(about) = self.about.lock().clone() {
            return Ok(about);
        }
        let about = link.run(async {
            let name = link.get::<String>(&self.root, APPLICATION, "ToolkitName");
            // Wanted next.
            link.children(&self.root);
            let version = link.get::<String>(&self.root, APPLICATION, "Version");
            let toolkit = toolkit::named(&name.await?, &version.await.unwrap_or_default(), self.pid);
            if matches!(toolkit, Toolkit::Qt | Toolkit::Gtk4) {
                return Ok(About { toolkit, direct: None });
            }
            // Chromium takes this question as the sign that somebody wants its pages.
            link.attributes(&self.root);
            match link.call(&self.root, APPLICATION, "GetApplicationBusAddress", &[]).await {
                Err(Fault::Silent) => Err(Fault::Silent),
                address => Ok(About { toolkit, direct: address.ok() }),
            }
        })?;
        Ok(self.about.lock().insert(about).clone())
    }

    fn spare(&self, purpose: Purpose) -> Option<Socket> {
        let mut sockets = if purpose != Purpose::Act { self.readers.lock() } else { self.actors.lock() };
        let free = sockets.iter().position(|socket| !socket.is_busy())?;
        let socket = sockets.swap_remove(free);
        (!socket.hung_up()).then_some(socket)
    }

    /// Runs a job over the app's direct socket, where it has one.
    pub fn visit<T>(&self, link: &mut Link, purpose: Purpose, job: impl FnOnce(&Link) -> T) -> Answer<T> {
        link.start_afresh(purpose != Purpose::Act);
        let result = self.visit_directly(link, purpose, job);
        link.start_afresh(false);
        result
    }

    fn visit_directly<T>(&self, link: &mut Link, purpose: Purpose, job: impl FnOnce(&Link) -> T) -> Answer<T> {
        if let Some(address) = self.about(link)?.direct {
            match self.spare(purpose).map_or_else(|| Socket::connect(&address, Some(self.pid), link.deadline), Ok) {
                Ok(socket) => link.attach(&self.root.owner, socket),
                Err(error) if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::WouldBlock) => {
                    return Err(Fault::Silent);
                }
                // A sandboxed app's socket is out of reach.
                Err(_) => self.about.lock().iter_mut().for_each(|about| about.direct = None),
            }
        }
        let result = job(link);
        if let Some(mut socket) = link.detach()
            && socket.reset()
        {
            let mut sockets = if purpose != Purpose::Act { self.readers.lock() } else { self.actors.lock() };
            if sockets.len() < SPARE {
                sockets.push(socket);
            }
        }
        Ok(result)
    }
}
