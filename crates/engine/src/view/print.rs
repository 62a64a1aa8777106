//! Prints trimmed trees as lines, within a budget that is shared fairly.

use std::fmt::Write;

use deskhand_core::{Node, Omitted, Role, States};

use super::text::{brief, head, quote, tail, word};
use super::trim::{Item, cells};
use crate::locate::focused;
use crate::refs::{Refs, WindowKey};

/// Characters of a value that a tree shows.
pub const VALUE_PREVIEW: usize = 200;
pub const LABEL_PREVIEW: usize = 600;
/// The least that a subtree gets before later siblings go without.
const FAIR_SHARE: usize = 600;
/// Of more blank elements in a row than this, the first few stand for the rest.
const BLANK_RUN: usize = 8;
const BLANKS_SHOWN: usize = 3;

/// The states that a line shows, by the names that selectors use too.
pub const SHOWN_STATES: [(States, &str); 14] = [
    (States::SECRET, "secret"),
    (States::CHECKED, "checked"),
    (States::MIXED, "mixed"),
    (States::SELECTED, "selected"),
    (States::EXPANDED, "expanded"),
    (States::COLLAPSED, "collapsed"),
    (States::DISABLED, "disabled"),
    (States::READONLY, "readonly"),
    (States::REQUIRED, "required"),
    (States::INVALID, "invalid"),
    (States::BUSY, "busy"),
    (States::MODAL, "modal"),
    (States::OFFSCREEN, "offscreen"),
    (States::FOCUSED, "focused"),
];

pub fn shown_states(node: &Node) -> States {
    let mut states = node.states & SHOWN_STATES.iter().map(|(state, _)| *state).collect();
    if node.role.is_control() {
        states.remove(States::COLLAPSED);
    }
    if !node.role.holds_text() {
        states.remove(States::READONLY);
    }
    states
}

/// A password never gets past this, whatever the backend read.
pub fn shown_value(node: &Node) -> Option<&str> {
    let value = node.value.as_deref().filter(|_| !node.is(States::SECRET))?;
    // A terminal has a line for each empty row of its screen.
    Some(if node.role == Role::Terminal && node.value_rest == 0 { value.trim_end_matches('\n') } else { value })
}

pub struct Printer<'a> {
    pub refs: &'a mut Refs,
    pub window: WindowKey,
    pub out: String,
    pub truncated: bool,
    last_actions: Option<(Role, Vec<String>)>,
    /// A field has the focus. Qt then also marks the buttons that pass theirs on to it.
    field_focused: bool,
}

impl<'a> Printer<'a> {
    pub fn new(refs: &'a mut Refs, window: WindowKey) -> Self {
        Self { refs, window, out: String::new(), truncated: false, last_actions: None, field_focused: false }
    }

    pub fn number(&mut self, item: &Item) -> u64 {
        self.refs.number(self.window, item.node, &item.label)
    }

    /// `button "Save" [ref=e3]`, for a sentence.
    pub fn mention(&mut self, item: &Item) -> String {
        let label = if item.label.is_empty() { String::new() } else { format!(" {}", brief(&item.label)) };
        format!("{}{label} [ref=e{}]", item.node.role, self.number(item))
    }

    /// An item's line without indent. Its value is shown from character `from` on.
    pub fn line(&mut self, item: &Item, from: usize) -> String {
        let (node, number) = (item.node, self.number(item));
        let rest = |count: usize| format!("… (+{count} chars; observe target=e{number})");
        let mut line = format!("- {}", node.role);
        if !item.label.is_empty() {
            let _ = write!(line, " {}", quote(head(&item.label, LABEL_PREVIEW)));
        }
        let _ = write!(line, " [ref=e{number}]");
        if let unshown @ 1.. = tail(&item.label, LABEL_PREVIEW).chars().count() {
            line += &rest(unshown);
        }
        if let Some(value) = shown_value(node).filter(|value| !value.is_empty() && *value != item.label) {
            let value = tail(value, from);
            let _ = write!(line, ": {}{}", if from > 0 { "…" } else { "" }, quote(head(value, VALUE_PREVIEW)));
            match tail(value, VALUE_PREVIEW).chars().count() + node.value_rest {
                0 => {}
                unshown => line += &rest(unshown),
            }
        }
        let mut states = shown_states(node);
        if self.field_focused && node.role.is_pressed() {
            states.remove(States::FOCUSED);
        }
        for (_, name) in SHOWN_STATES.iter().filter(|(state, _)| states.contains(*state)) {
            let _ = write!(line, " ({name})");
        }
        line += &notes(node, number);
        let actions: Vec<_> =
            node.actions.iter().filter(|action| *action != "press").take(8).map(|a| word(a)).collect();
        // Rows alike have their actions listed once.
        let listed = self.last_actions.replace((node.role, actions.clone()));
        if !actions.is_empty() && !node.role.is_control() && listed != self.last_actions {
            let _ = write!(line, " actions={}", actions.join(","));
        }
        self.truncated |= node.omitted.is_some();
        line
    }

    pub fn push(&mut self, prefix: &str, depth: usize, line: &str) {
        let _ = write!(self.out, "\n{prefix}{:indent$}{line}", "", indent = 2 * depth);
    }

    /// All below `root`, from its child `skip` on, down to `levels`, in about `budget` bytes.
    pub fn tree(&mut self, root: &Item, skip: usize, levels: usize, budget: usize) {
        self.field_focused = focused(root.node).is_some_and(|node| node.role.holds_text());
        self.children(root, 0, skip, levels, budget);
        if let Some(advice) = void_advice(root.node) {
            self.push("", 0, advice);
        }
        if root.node.omitted.is_some() {
            let number = self.number(root);
            self.truncated = true;
            self.push("", 0, &format!("…{}", notes(root.node, number)));
        }
    }

    /// The children of `item` from `skip` on, down to `levels`, in about `budget` bytes.
    pub fn children(&mut self, item: &Item, depth: usize, skip: usize, levels: usize, budget: usize) {
        let children = item.children.get(skip..).unwrap_or_default();
        let sizes: Vec<usize> = children.iter().map(|child| size(child, depth)).collect();
        let share = fair_share(&sizes, budget).max(FAIR_SHARE);
        // A subtree overshoots its share by a line or two, which must not cost its siblings theirs.
        let end = self.out.len() + budget + if share > FAIR_SHARE { FAIR_SHARE } else { 0 };
        let mut index = 0;
        for run in children.chunk_by(|one, next| is_blank(one) && is_blank(next) && one.node.role == next.node.role) {
            // With an offset, these are what was asked for.
            let shown = if skip == 0 && run.len() > BLANK_RUN { BLANKS_SHOWN } else { run.len() };
            for (at, child) in (index..).zip(&run[..shown]) {
                if levels == 0 || self.out.len() >= end {
                    return self.left_out(item, depth, &format!("{} more", children.len() - at), skip + at);
                }
                let (line, room) = (self.line(child, 0), share.min(end - self.out.len()));
                self.push("", depth, &line);
                let below = if sizes[at] <= room { usize::MAX / 2 } else { room.saturating_sub(line.len()) };
                self.children(child, depth + 1, 0, levels - 1, below);
            }
            if shown < run.len() {
                self.left_out(item, depth, &format!("{} more like these", run.len() - shown), index + shown);
            }
            index += run.len();
        }
    }

    fn left_out(&mut self, parent: &Item, depth: usize, what: &str, offset: usize) {
        let how =
            if parent.node.role == Role::Window { String::new() } else { format!(" target=e{}", self.number(parent)) };
        self.truncated = true;
        self.push("", depth, &format!("… {what}; observe{how} offset={offset}"));
    }
}

/// Whether its line would tell nothing but a role, of something that is no control.
fn is_blank(item: &Item) -> bool {
    let node = item.node;
    let silent = item.label.is_empty() && node.value.is_none() && node.omitted.is_none() && item.children.is_empty();
    silent && shown_states(node).is_empty() && matches!(node.role, Role::Canvas | Role::Image | Role::Group)
}

/// For a window whose working area has no elements: a drawing, Gnumeric's sheet, Thunar's icons, or a web page.
pub fn void_advice(root: &Node) -> Option<&'static str> {
    root.walk().filter(|node| node.children.is_empty() && node.omitted.is_none()).find_map(|node| match node.role {
        Role::Canvas if node.is(States::FOCUSABLE) => Some(
            "a canvas has no elements for what it draws; take a screenshot, or pick a list view if the app has one",
        ),
        Role::Document if node.is(States::BUSY) => Some(
            "a busy document has no elements yet; observe again. If it stays so, take a screenshot, or close the app \
             and start it with `open`",
        ),
        _ => None,
    })
}

/// What is left out below a node, and where a spreadsheet's row lies.
fn notes(node: &Node, number: u64) -> String {
    let mut notes = String::new();
    if let Some(rows) = node.rows.filter(|rows| rows.shown < rows.total) {
        notes = match rows.shown {
            0 => format!(" ({} rows; observe target=e{number} offset=0)", rows.total),
            shown => format!(" (rows {}-{} of {})", rows.first + 1, rows.first + shown, rows.total),
        };
    }
    if let Some(cell) = cells(node).next().filter(|cell| cell.value.is_some() && !cell.name.is_empty()) {
        let _ = write!(notes, " (from {})", word(&cell.name));
    }
    match node.omitted {
        Some(Omitted::Limit) => notes + &format!(" (cut short; observe target=e{number})"),
        Some(Omitted::Unanswered) => notes + " (cut short: the app stopped answering; observe again)",
        Some(Omitted::Untold) => notes + " (the app does not tell all its entries; take a screenshot)",
        None => notes,
    }
}

/// About how many bytes a subtree prints as.
fn size(item: &Item, depth: usize) -> usize {
    let line = |(below, _, item): (usize, _, &Item)| {
        let value = shown_value(item.node).map_or(0, |value| head(value, VALUE_PREVIEW).len());
        2 * (depth + below) + 34 + head(&item.label, LABEL_PREVIEW).len() + value
    };
    item.walk().map(line).sum()
}

/// The largest cap under which all `sizes`, each cut to the cap, fit in `budget`.
fn fair_share(sizes: &[usize], mut budget: usize) -> usize {
    let mut sorted = sizes.to_vec();
    sorted.sort_unstable();
    for (index, size) in sorted.iter().enumerate() {
        let share = budget / (sorted.len() - index);
        if *size > share {
            return share;
        }
        budget -= size;
    }
    usize::MAX
}
