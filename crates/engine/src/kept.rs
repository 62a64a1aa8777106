//! Trees that are answered from memory.
//!
//! Apps miss events, so their silence proves nothing. But an app whose main thread has not run since a read cannot have
//! changed. That leaves what it did during the read itself, which shows as an event or as a paint.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use deskhand_core::{Activity, Mark, Node, Omitted, Read, Result, Toolkit, Window};

use crate::call::{Call, soon};
use crate::refs::WindowKey;
use crate::routes::BROWSERS;

const WINDOWS: usize = 8;
/// A browser's tree follows its pixels by up to this long, and scrolling sends no event.
const BROWSER_LAG: Duration = Duration::from_secs(1);

/// The windows that have been read, with the tree of those that were at rest.
#[derive(Default)]
pub struct KeptTrees(HashMap<WindowKey, Option<Kept>>);

struct Kept {
    window: Window,
    read: Read,
    tree: Node,
    rest: Rest,
}

/// What stays the same for as long as an app does nothing.
#[derive(Clone, Copy, PartialEq)]
struct Rest {
    activity: Activity,
    events: Mark,
    painted: Instant,
}

impl Call<'_> {
    /// The tree that this read gave last time, if the app has done nothing since.
    pub fn recall(&self, window: &Window, read: &Read) -> Option<Node> {
        let kept = self.memory().kept.0.get_mut(&window.into())?.take()?;
        // Input that is on its way has not woken the app yet.
        let holds = self.sends() == 0
            && (&kept.window, &kept.read) == (window, read)
            && self.backend.host.activity(window.pid) == Some(kept.rest.activity)
            && self.rest(window) == Some(kept.rest);
        let tree = holds.then(|| kept.tree.clone())?;
        self.memory().kept.0.insert(window.into(), Some(kept));
        Some(tree)
    }

    /// Keeps what `fresh` gives, from a window's second read on: most first reads are the only one.
    pub fn read_and_keep(&self, window: &Window, read: &Read, fresh: impl FnOnce() -> Result<Node>) -> Result<Node> {
        let known = {
            let kept = &mut self.memory().kept.0;
            if kept.len() >= WINDOWS && !kept.contains_key(&window.into()) {
                kept.clear();
            }
            kept.insert(window.into(), None).is_some()
        };
        let before = known.then(|| self.lasting_rest(window)).flatten();
        let tree = fresh()?;
        let whole = !tree.walk().any(|node| node.omitted == Some(Omitted::Unanswered));
        let after = before.filter(|_| whole).and_then(|before| {
            let Activity { sleeps, asleep } = self.backend.host.activity(window.pid)?;
            // If it is awake, it is on its way back from the last answer.
            let activity = Activity { sleeps: sleeps + u64::from(!asleep), asleep: true };
            // A main thread that slept through the read is not the one that has the widgets.
            (activity != before.activity).then_some(Rest { activity, ..before })
        });
        let kept = after.map(|rest| Kept { window: window.clone(), read: read.clone(), tree: tree.clone(), rest });
        self.memory().kept.0.insert(window.into(), kept);
        Ok(tree)
    }

    /// `None` if the tree may still be catching up with the window.
    fn lasting_rest(&self, window: &Window) -> Option<Rest> {
        let lags = match self.backend.tree.facts(window, soon()).toolkit {
            Toolkit::Gtk3 | Toolkit::Gtk4 | Toolkit::Qt => false,
            toolkit if BROWSERS.contains(&toolkit) => true,
            _ => return None,
        };
        self.rest(window).filter(|rest| !lags || rest.painted.elapsed() > BROWSER_LAG)
    }

    fn rest(&self, window: &Window) -> Option<Rest> {
        let painted = self.backend.capture.last_paint(window, soon())?;
        self.backend.tree.watch(window, soon());
        let events = self.events().mark(Some(window.pid));
        Some(Rest { activity: self.backend.host.activity(window.pid)?, events, painted })
    }
}
