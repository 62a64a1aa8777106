//! What one client has been shown: refs, states and frames.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use deskhand_core::{Code, Node, NodeId, Result, Window};

use crate::act::baseline::passed_on;
use crate::act::hand::LastClick;
use crate::frames::Frames;
use crate::kept::KeptTrees;
use crate::refs::{Refs, WindowKey, numbered};
use crate::view::text::brief;

const STATES_KEPT: usize = 32;
const NODES_KEPT: usize = 25_000;

/// A window as some reply showed it.
#[derive(Clone)]
pub struct State {
    pub number: u64,
    pub window: Window,
    pub tree: Arc<Node>,
    nodes: usize,
}

/// Elements that change by themselves, such as a clock, and when they were last seen to.
pub type Restless = HashMap<NodeId, Instant>;

pub struct LastRead {
    pub window: WindowKey,
    pub tree: Arc<Node>,
    /// When a step ended with it.
    pub settled: Option<Instant>,
    pub restless: Restless,
}

#[derive(Default)]
pub struct Memory {
    pub refs: Refs,
    pub frames: Frames,
    /// Where input goes when no window is named.
    pub observed: Option<WindowKey>,
    /// The element that was last written to or clicked without being focused. Keys without a target are for it.
    pub caret: Option<(WindowKey, NodeId)>,
    /// The windows that were open at the last reply.
    pub windows: Vec<Window>,
    pub last_click: Option<LastClick>,
    /// The latest tree that was read, shown or not.
    pub last_read: Option<LastRead>,
    pub kept: KeptTrees,
    /// Which connection to the desktop all this came from.
    connection: u64,
    /// What this client last put on the clipboard.
    pub copied: Option<String>,
    states: VecDeque<State>,
    last_state: u64,
}

impl Memory {
    pub fn next_state(&mut self) -> u64 {
        self.last_state += 1;
        self.last_state
    }

    pub fn last_number(&self) -> u64 {
        self.refs.last().max(self.frames.last).max(self.last_state)
    }

    pub fn number_from(&mut self, last: u64) {
        (self.refs, self.frames, self.last_state) = (Refs::after(last, last), Frames::after(last), last);
    }

    pub fn observe(&mut self, window: &Window) {
        (self.observed, self.frames.on_display) = (Some(window.into()), None);
    }

    pub fn keep(&mut self, number: u64, window: &Window, tree: Arc<Node>) {
        if !self.last_read.as_ref().is_some_and(|last| Arc::ptr_eq(&last.tree, &tree)) {
            let last = self.last_read.take().filter(|last| last.window == window.into());
            let marked = last.filter(|last| !last.restless.is_empty());
            let restless = marked.map(|last| passed_on(&last.restless, &last.tree, &tree)).unwrap_or_default();
            self.last_read = Some(LastRead { window: window.into(), tree: tree.clone(), settled: None, restless });
        }
        self.states.push_back(State { number, window: window.clone(), nodes: tree.walk().count(), tree });
        while self.states.len() > STATES_KEPT || self.states.iter().map(|state| state.nodes).sum::<usize>() > NODES_KEPT
        {
            // Each window's latest state is the base of its next change reply, so it goes last.
            let superseded =
                |state: &State| self.shown((&state.window).into()).is_some_and(|s| s.number > state.number);
            let oldest = self.states.iter().position(superseded).unwrap_or(0);
            self.states.remove(oldest);
        }
    }

    /// The window as this client last saw it.
    pub fn shown(&self, window: WindowKey) -> Option<&State> {
        self.states.iter().rev().find(|state| window == (&state.window).into())
    }

    /// The states that one reply named `name`, the main one last.
    pub fn named(&self, name: &str) -> Result<Vec<State>> {
        let number = numbered(name, 's').filter(|number| *number <= self.last_state).ok_or_else(|| {
            Code::InvalidArgument.because(format!("{} is not a state that a reply named, like s7", brief(name)))
        })?;
        Ok(self.states.iter().filter(|state| state.number == number).cloned().collect())
    }

    /// Forgets what came from an earlier connection to the desktop.
    pub fn connected(&mut self, connection: u64) {
        if connection == self.connection {
            return;
        }
        self.refs.forget();
        self.frames.forget();
        self.states.clear();
        self.windows.clear();
        self.kept = KeptTrees::default();
        (self.observed, self.caret, self.last_read, self.connection) = (None, None, None, connection);
    }
}
