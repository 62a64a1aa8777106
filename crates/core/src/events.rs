//! Change signals from backends to the engine. They only say "look again", so a storm costs a counter.

use std::collections::HashMap;
use std::time::Instant;

use parking_lot::{Condvar, Mutex};

#[derive(Default)]
pub struct Events {
    counts: Mutex<Counts>,
    arrived: Condvar,
}

#[derive(Default)]
struct Counts {
    windows: u64,
    trees: HashMap<u32, u64>,
}

/// How many signals about one app, and about the window list, had arrived at some moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    pid: Option<u32>,
    count: u64,
}

impl Counts {
    fn mark(&self, pid: Option<u32>) -> Mark {
        let trees = pid.map_or_else(|| self.trees.values().sum(), |pid| self.trees.get(&pid).copied().unwrap_or(0));
        Mark { pid, count: self.windows + trees }
    }
}

impl Events {
    /// Something changed in the tree of the app whose [`crate::Window::pid`] is `pid`.
    pub fn tree_changed(&self, pid: u32) {
        *self.counts.lock().trees.entry(pid).or_default() += 1;
        self.arrived.notify_all();
    }

    /// A window or popup opened, closed, moved, took the focus or changed its title.
    pub fn windows_changed(&self) {
        self.counts.lock().windows += 1;
        self.arrived.notify_all();
    }

    /// The present moment for one app, or for all of them.
    pub fn mark(&self, pid: Option<u32>) -> Mark {
        self.counts.lock().mark(pid)
    }

    /// Waits for a signal later than `mark`. False if none came before `until`.
    pub fn wait(&self, mark: Mark, until: Instant) -> bool {
        let mut counts = self.counts.lock();
        self.arrived.wait_while_until(&mut counts, |counts| counts.mark(mark.pid) == mark, until);
        counts.mark(mark.pid) != mark
    }
}
