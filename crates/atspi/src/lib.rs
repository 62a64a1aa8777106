//! Accessibility trees on Linux, through AT-SPI.
#![cfg(target_os = "linux")]

mod act;
mod bus;
mod frame;
mod link;
mod menus;
mod protocol;
mod read;
mod search;
mod snapshot;
mod socket;
mod text;
mod toolkit;
mod vocabulary;
mod watch;
mod wire;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use deskhand_core::{
    Check, Code, Deadline, Error, Events, Facts, Node, NodeId, Read, Result, Semantic, Toolkit, Tree, Window, WindowId,
    limits,
};
use parking_lot::Mutex;

use bus::{App, Bus, Purpose};
use frame::Frame;
use link::Link;
use protocol::{Handle, Part};
use search::Search;
use snapshot::Snapshot;
use socket::Fault;
use wire::Object;

/// Windows that are remembered before all are forgotten, to be found again as needed.
const WINDOWS: usize = 512;
/// How long a list of windows waits for one app.
const ROLL_CALL: Duration = Duration::from_millis(400);

/// How long Chromium may take to build its pages, which it starts on when first asked.
const WAKING: Duration = Duration::from_secs(3);

/// So many widgets in a snapshot cost an app as much as one that is walked.
const SNAPSHOT_WORTH: usize = 10;

pub struct Atspi {
    bus: Bus,
    events: Arc<Events>,
    watches: watch::Watches,
    windows: Mutex<HashMap<(u32, WindowId), Known>>,
}

#[derive(Clone, Default)]
struct Known {
    toolkit: Option<Toolkit>,
    frame: Option<(Arc<App>, Object)>,
    /// It shows so little of its app that a walk is quicker than a snapshot.
    mostly_hidden: bool,
}

fn failure(window: &Window, fault: Fault) -> Error {
    let app = &window.app;
    match fault {
        Fault::Silent => Code::AppNotResponding.because(format!("{app} does not answer; wait, then try again")),
        Fault::Closed => Code::StaleRef.because(format!("{app} closed its accessibility connection; observe again")),
        Fault::Unable(what) => Code::Unsupported.because(format!("{app} {what}")),
        Fault::Refused(_) => Code::StaleRef.because(format!("the element is no longer in {app}; observe again")),
    }
}

fn handle(element: &NodeId) -> Result<&Handle> {
    element.handle().ok_or_else(|| Code::StaleRef.because("the element is from another desktop; observe again"))
}

/// A Flatpak app reaches the bus through a proxy process, which is in the same scope.
fn same_sandbox(a: u32, b: u32) -> bool {
    let scope = |pid: u32| std::fs::read_to_string(format!("/proc/{pid}/cgroup")).unwrap_or_default();
    let first = scope(a);
    first.contains("/app-flatpak-") && first == scope(b)
}

impl Atspi {
    /// Connects on first use, and again after the bus was lost. `accessibility_bus` is an address that the desktop
    /// gives outright; otherwise the session bus is asked for it.
    pub fn new(session_bus: Option<&str>, accessibility_bus: Option<&str>, events: &Arc<Events>) -> Self {
        let (watches, windows) = Default::default();
        Self { bus: Bus::new(session_bus, accessibility_bus), events: events.clone(), watches, windows }
    }

    pub fn check(&self, deadline: Deadline) -> Check {
        let apps = self.bus.with_link(deadline, |link| self.bus.apps(link));
        let detail = match &apps {
            Ok(apps) => format!("AT-SPI answers; apps registered: {}", apps.len()),
            Err(error) => error.message.replace("run `deskhand doctor`; ", ""),
        };
        Check { name: "accessibility".into(), ok: apps.is_ok(), detail }
    }

    /// The windows that apps show, for desktops that list none. An app that is slow to answer is left out.
    pub fn windows(&self, deadline: Deadline) -> Vec<Window> {
        let apps = self.bus.with_link(deadline, |link| self.bus.apps(link)).unwrap_or_default();
        let windows = |app: &Arc<App>| {
            self.bus.with_link(deadline.within(ROLL_CALL), |link| {
                let name = link.name(&app.root);
                let tops = link.run(frame::top_levels(link, app, None)).unwrap_or_default();
                let name = link.run(name).unwrap_or_default();
                Ok(tops.iter().filter_map(|top| top.window(app.pid, &name)).collect::<Vec<_>>())
            })
        };
        apps.iter().flat_map(windows).flatten().collect()
    }

    fn known<T>(&self, window: &Window, visit: impl FnOnce(&mut Known) -> T) -> T {
        let mut windows = self.windows.lock();
        if windows.len() > WINDOWS {
            windows.clear();
        }
        visit(windows.entry((window.pid, window.id)).or_default())
    }

    fn known_frame(&self, window: &Window) -> Option<(Arc<App>, Object)> {
        self.known(window, |known| known.frame.clone()).filter(|(app, _)| self.bus.knows(app))
    }

    /// What the app has said of itself, which is quicker to find than what its process has loaded.
    fn toolkit(&self, window: &Window) -> Toolkit {
        let Known { toolkit, frame, .. } = self.known(window, |known| known.clone());
        let said = frame.map_or(Toolkit::Unknown, |(app, _)| app.toolkit());
        let toolkit = match (toolkit, said) {
            (None, Toolkit::Unknown) => toolkit::of_window(window),
            (None | Some(Toolkit::Unknown), _) => toolkit::of_process(said, window.pid),
            (Some(found), _) => found,
        };
        self.known(window, |known| *known.toolkit.insert(toolkit))
    }

    /// The registered apps that this window may belong to. One process can register an empty app before its real one.
    fn candidates(&self, link: &Link, window: &Window) -> Result<Vec<Arc<App>>> {
        let (own, others): (Vec<_>, Vec<_>) = self.bus.apps(link)?.into_iter().partition(|app| app.pid == window.pid);
        let sandboxed = || others.into_iter().filter(|app| same_sandbox(window.pid, app.pid)).collect();
        Ok(if own.is_empty() { sandboxed() } else { own })
    }

    /// Finds the window's frame, and runs a job on it.
    fn with_frame<T>(
        &self,
        window: &Window,
        purpose: Purpose,
        deadline: Deadline,
        job: impl AsyncFn(&Link, &App, &Frame) -> Result<T>,
    ) -> Result<T> {
        self.bus.with_link(deadline, |link| {
            let attempt = |link: &mut Link, app: &Arc<App>, known: Option<&Object>| {
                let visited = app.visit(link, purpose, |link| {
                    link.run(async {
                        if purpose == Purpose::Survey && matches!(app.toolkit(), Toolkit::Gtk3 | Toolkit::Gtk4) {
                            // The snapshot lacks these, and they are wanted next.
                            link.children(&app.root);
                            known.map(|frame| link.extents(frame, frame::coordinates(app.toolkit())));
                            link.snapshot.replace(Snapshot::fetch(link, &app.root, app.toolkit()).await);
                        }
                        let Some(frame) = Frame::find(link, app, window, known).await? else {
                            return Ok(None);
                        };
                        self.known(window, |known| known.frame = Some((app.clone(), frame.top.object.clone())));
                        Ok(Some(job(link, app, &frame).await))
                    })
                });
                visited.flatten().unwrap_or_else(|fault| (fault == Fault::Silent).then(|| Err(failure(window, fault))))
            };
            if let Some(result) = self.known_frame(window).and_then(|(app, frame)| attempt(link, &app, Some(&frame))) {
                return result;
            }
            if let [app] = &self.bus.apps_of(window.pid)[..]
                && let Some(result) = attempt(link, app, None)
            {
                return result;
            }
            let apps = self.candidates(link, window)?;
            apps.iter().rev().find_map(|app| attempt(link, app, None)).unwrap_or_else(|| {
                let advice = match apps.is_empty() {
                    true => toolkit::advice(self.toolkit(window)),
                    false => "it may still be opening",
                };
                let what = format!("this window of {} has no accessibility tree", window.app);
                Err(Code::Unsupported.because(format!("{what}: {advice}. Screenshots and pixels work without one")))
            })
        })
    }
}

impl Tree for Atspi {
    fn read(&self, window: &Window, read: &Read, deadline: Deadline) -> Result<Node> {
        let root = read.root.as_ref().map(handle).transpose()?;
        loop {
            let whole = root.is_none() && read.at.is_none() && read.depth >= limits::TREE_DEPTH;
            let surveyed = whole && (read.hidden || !self.known(window, |known| known.mostly_hidden));
            let purpose = if surveyed { Purpose::Survey } else { Purpose::Read };
            let tree = self.with_frame(window, purpose, deadline, async |link, app, frame| {
                let tree = read::tree(link, app, frame, root, read).await.map_err(|fault| failure(window, fault))?;
                if surveyed {
                    let mostly_hidden = link.snapshot.borrow().size() > SNAPSHOT_WORTH * tree.walk().count();
                    self.known(window, |known| known.mostly_hidden |= mostly_hidden);
                }
                Ok(tree)
            })?;
            let waking = |(app, _): (Arc<App>, _)| app.toolkit() == Toolkit::Chromium && app.known_for() < WAKING;
            if !(self.known_frame(window).is_some_and(waking)
                && tree.walk().any(read::is_page_to_come)
                && deadline.left() > WAKING / 4)
            {
                return Ok(tree);
            }
            std::thread::sleep(WAKING / 50);
        }
    }

    fn act(&self, window: &Window, element: &NodeId, action: &Semantic, deadline: Deadline) -> Result<()> {
        let element = handle(element)?;
        self.with_frame(window, Purpose::Act, deadline, async |link, app, _| {
            act::perform(link, app, window, element, action).await
        })
    }

    fn selection(&self, window: &Window, element: &NodeId, deadline: Deadline) -> Result<Range<usize>> {
        let element = handle(element)?;
        self.with_frame(window, Purpose::Read, deadline, async |link, app, _| {
            act::selection(link, app, window, element).await
        })
    }

    fn search(
        &self,
        window: &Window,
        page: &NodeId,
        wanted: &dyn Fn(&str) -> bool,
        deadline: Deadline,
    ) -> Result<Vec<NodeId>> {
        let page = &handle(page)?.object;
        self.with_frame(window, Purpose::Read, deadline, async |link, app, _| {
            // Other documents, such as a spreadsheet, would make billions of children.
            if !matches!(app.toolkit(), Toolkit::Chromium | Toolkit::Firefox) {
                return Ok(Vec::new());
            }
            let found = Search::new(link, wanted).within(page.clone(), 0).await;
            Ok(found.iter().map(|object| object.id(Part::Whole)).collect())
        })
    }

    fn watch(&self, window: &Window, deadline: Deadline) {
        let apps = match self.known_frame(window) {
            Some((app, _)) => vec![app],
            None if !toolkit::offers_trees(self.toolkit(window)) => return,
            None => match self.bus.apps_of(window.pid) {
                known if !known.is_empty() => known,
                _ => self.bus.with_link(deadline, |link| self.candidates(link, window)).unwrap_or_default(),
            },
        };
        for app in apps.iter().filter(|app| !self.watches.extend(&app.root)) {
            self.watches.start(&self.bus, app, window.pid, &self.events, deadline);
        }
    }

    fn facts(&self, window: &Window, _deadline: Deadline) -> Facts {
        Facts { toolkit: self.toolkit(window), ..Facts::default() }
    }
}
