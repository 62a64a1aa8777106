//! One client's short names for elements (`e12`) and windows (`w3`). A number is never given out twice.

use std::collections::HashMap;

use deskhand_core::{Code, Node, NodeId, Result, Role, Window, WindowId};

use crate::view::text::head;

/// Past this many, the half that was seen longest ago is forgotten.
const KEPT: usize = 20_000;
/// Reads cut long names at different lengths, so only this much of one is compared.
const COMPARED: usize = 200;

/// Systems reuse a window's id once its process is gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WindowKey(WindowId, u32);

impl From<&Window> for WindowKey {
    fn from(window: &Window) -> Self {
        Self(window.id, window.pid)
    }
}

#[derive(Clone)]
pub struct Known {
    pub id: NodeId,
    pub window: WindowKey,
    pub role: Role,
    pub label: String,
    seen: u64,
}

impl Known {
    pub fn still_is(&self, node: &Node, label: &str) -> bool {
        self.role == node.role && self.label == head(label, COMPARED)
    }
}

#[derive(Default)]
pub struct Refs {
    numbers: HashMap<NodeId, u64>,
    known: HashMap<u64, Known>,
    last_number: u64,
    clock: u64,
    windows: HashMap<WindowKey, u64>,
    last_window: u64,
}

/// The number in `e12`, `W3` and the like.
pub fn numbered(text: &str, letter: char) -> Option<u64> {
    let digits = text.trim().strip_prefix([letter, letter.to_ascii_uppercase()])?;
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}

impl Refs {
    pub fn after(last_number: u64, last_window: u64) -> Self {
        Self { last_number, last_window, ..Self::default() }
    }

    pub fn last(&self) -> u64 {
        self.last_number.max(self.last_window)
    }

    /// An element keeps its number until its role or its label changes.
    pub fn number(&mut self, window: WindowKey, node: &Node, label: &str) -> u64 {
        self.clock += 1;
        if let Some(number) = self.issued(&node.id) {
            match self.known.get_mut(&number) {
                Some(known) if known.still_is(node, label) => {
                    (known.seen, known.window) = (self.clock, window);
                    return number;
                }
                _ => self.known.remove(&number),
            };
        }
        if self.known.len() >= KEPT {
            let mut ages: Vec<_> = self.known.values().map(|known| known.seen).collect();
            let middle = *ages.select_nth_unstable(KEPT / 2).1;
            self.known.retain(|_, known| known.seen >= middle);
            self.numbers.retain(|_, number| self.known.contains_key(number));
        }
        self.last_number += 1;
        let label = head(label, COMPARED).to_owned();
        self.known
            .insert(self.last_number, Known { id: node.id.clone(), window, role: node.role, label, seen: self.clock });
        self.numbers.insert(node.id.clone(), self.last_number);
        self.last_number
    }

    pub fn issued(&self, id: &NodeId) -> Option<u64> {
        self.numbers.get(id).copied()
    }

    pub fn get(&self, number: u64) -> Result<Known> {
        self.known.get(&number).cloned().ok_or_else(|| match number {
            _ if number > self.last_number => Code::NotFound
                .because(format!("e{number} is not a ref that this client was given; observe the window first")),
            _ => Code::StaleRef.because(format!("e{number} is gone or has another name now; observe the window again")),
        })
    }

    pub fn window(&mut self, window: &Window) -> u64 {
        *self.windows.entry(window.into()).or_insert_with(|| {
            self.last_window += 1;
            self.last_window
        })
    }

    /// After the desktop was lost, old names must not reach whatever now has the same native ids.
    pub fn forget(&mut self) {
        *self = Self::after(self.last_number, self.last_window);
    }
}
