//! One command in progress: its deadlines, its waits, and whether it has sent anything.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::{Duration, Instant};

use deskhand_core::{Backend, Code, Context, Deadline, Events, Node, NodeId, Read, Result, Sent, Window, limits};
use parking_lot::MutexGuard;

use crate::Policy;
use crate::act::Aimed;
use crate::lease::Turn;
use crate::memory::Memory;
use crate::routes::BROWSERS;
use crate::session::Client;
use crate::view::text::word;

/// How long an app may take over one request before it counts as frozen.
const ANSWER: Duration = Duration::from_secs(4);
/// Apps miss events, so a wait looks again at least this often.
const LONGEST_NAP: Duration = Duration::from_millis(200);
/// A browser sends changes of its tree at most this far apart.
const CATCH_UP: Duration = Duration::from_millis(160);

pub const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

pub fn seconds(given: Option<f64>, default: f64) -> Duration {
    Duration::try_from_secs_f64(given.unwrap_or(default)).unwrap_or_default()
}

pub fn soon() -> Deadline {
    Deadline::after(ANSWER)
}

pub struct Call<'a> {
    pub client: &'a Arc<Client>,
    pub policy: &'a Policy,
    pub context: &'a Context,
    pub backend: Backend,
    /// For a caller that records its steps.
    pub aimed: Option<&'a RefCell<Aimed>>,
    /// The latest list of windows.
    pub listed: RefCell<Option<Vec<Window>>>,
    acts: bool,
    sends: Cell<usize>,
}

impl<'a> Call<'a> {
    pub fn new(
        client: &'a Arc<Client>,
        policy: &'a Policy,
        context: &'a Context,
        backend: Backend,
        acts: bool,
    ) -> Self {
        Self { client, policy, context, backend, aimed: None, acts, listed: RefCell::default(), sends: Cell::new(0) }
    }

    /// Never held across a call to the backend, so that a frozen app slows no other call.
    pub fn memory(&self) -> MutexGuard<'a, Memory> {
        self.client.memory.lock()
    }

    pub fn events(&self) -> &Events {
        &self.client.engine.events
    }

    pub fn note_sent(&self) {
        self.sends.set(self.sends.get() + 1);
    }

    pub fn sends(&self) -> usize {
        self.sends.get()
    }

    pub fn sent(&self) -> Sent {
        if self.sends() > 0 { Sent::Yes } else { Sent::No }
    }

    /// Whether this call may go on.
    pub fn check(&self) -> Result<()> {
        if self.context.cancel.is_cancelled() {
            return Err(Code::ControlStopped.because("this call was cancelled; observe before going on"));
        }
        if self.acts { self.client.engine.stop.check(&self.client.id) } else { Ok(()) }
    }

    /// Looks until it finds, again at each event of the app. `None` once `limit` has passed.
    pub fn poll<T>(
        &self,
        pid: Option<u32>,
        limit: Duration,
        mut look: impl FnMut() -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let (until, mut nap) = (Instant::now() + limit, millis(5));
        loop {
            let (mark, began) = (self.events().mark(pid), Instant::now());
            let found = look()?;
            if found.is_some() || Instant::now() >= until {
                return Ok(found);
            }
            if nap == LONGEST_NAP {
                // An event storm must not keep a long wait reading all the time.
                std::thread::sleep((3 * began.elapsed()).clamp(millis(10), LONGEST_NAP));
            }
            self.events().wait(mark, until.min(Instant::now() + nap));
            nap = (nap * 3 / 2).min(LONGEST_NAP);
            self.check()?;
        }
    }

    pub fn read(&self, window: &Window, read: &Read) -> Result<Node> {
        if read.root.is_some() {
            return self.backend.tree.read(window, read, soon());
        }
        match self.recall(window, read) {
            Some(tree) => Ok(tree),
            None if self.acts => self.read_window(window, read),
            None => self.read_and_keep(window, read, || self.read_window(window, read)),
        }
    }

    fn read_window(&self, window: &Window, read: &Read) -> Result<Node> {
        let tree = &self.backend.tree;
        // Until an app has been read, its toolkit is slow to find.
        let is_new = self.memory().shown(window.into()).is_none();
        let first = is_new.then(|| tree.read(window, read, soon())).transpose()?;
        if !(BROWSERS.contains(&tree.facts(window, soon()).toolkit)
            && self.backend.capture.keep_drawing(window, soon()))
        {
            return first.map_or_else(|| tree.read(window, read, soon()), Ok);
        }
        // What changed while it did not draw is on its way.
        tree.watch(window, soon());
        let until = Instant::now() + 4 * CATCH_UP;
        while self.events().wait(self.events().mark(Some(window.pid)), until.min(Instant::now() + CATCH_UP)) {}
        tree.read(window, read, soon())
    }

    /// What the window shows, with its changes signalled from now on.
    pub fn tree(&self, window: &Window) -> Result<Node> {
        let deadline = soon();
        self.backend.tree.watch(window, deadline);
        if deadline.passed() {
            return Err(
                Code::AppNotResponding.because(format!("{} does not answer; try again later", word(&window.app)))
            );
        }
        self.read(window, &Read::default())
    }

    /// One element with its bounds and actions, and `depth` levels below it.
    pub fn details(&self, window: &Window, element: &NodeId, depth: usize) -> Result<Node> {
        self.read(window, &Read { root: Some(element.clone()), details: true, depth, ..Read::default() })
    }

    /// One element with all of its text.
    pub fn whole(&self, window: &Window, element: &NodeId) -> Result<Node> {
        self.read(window, &Read { root: Some(element.clone()), depth: 0, max_text: limits::TEXT, ..Read::default() })
    }

    /// Takes a lease on this desktop. It waits for this client's other calls, and for other clients up to `patience`.
    pub fn lease(&self, name: &str, what: &str, linger: Duration, patience: Duration) -> Result<Turn> {
        let (name, give_up) = (format!("{}-{name}", self.backend.desktop.id), Deadline::after(patience));
        let attempt = || match self.client.leases.try_take(&name, what, linger) {
            Err(error) if error.code == Code::ControllerBusy && !give_up.passed() => Ok(None),
            taken => taken,
        };
        let busy = || Code::ControllerBusy.because(format!("{what} is in use by an earlier call of yours; let it end"));
        self.poll(None, Duration::from_secs(30), attempt)?.ok_or_else(busy)
    }
}

/// Makes one kind of failure an absence.
pub trait Absent<T> {
    fn absent_if(self, codes: &[Code]) -> Result<Option<T>>;
}

impl<T> Absent<T> for Result<T> {
    fn absent_if(self, codes: &[Code]) -> Result<Option<T>> {
        match self {
            Err(error) if codes.contains(&error.code) && error.sent == Sent::No => Ok(None),
            result => result.map(Some),
        }
    }
}

/// How a read fails when the window has no tree, or no longer.
pub const NO_TREE: &[Code] = &[Code::Unsupported, Code::StaleRef, Code::NotFound];
