//! Which element a target means, checked against the app as it is now.

use std::sync::Arc;
use std::time::Duration;

use deskhand_core::command::Aim;
use deskhand_core::{Code, Error, Node, NodeId, Point, Read, Result, Role, States, Window};

use crate::call::Call;
use crate::selector::Selector;
use crate::view::print::{Printer, void_advice};
use crate::view::text::{brief, fold, head, nearest};
use crate::view::trim::{Item, label, trim};
use crate::windows::{Unnamed, by_key};

const CANDIDATES: usize = 8;

#[derive(Clone)]
pub struct Found {
    pub node: Node,
    /// From the root down, as far as the read showed them.
    pub ancestors: Vec<(NodeId, Role)>,
}

pub struct Target<'a> {
    text: &'a str,
    pub selector: Selector,
}

/// As it was written, for a message.
impl std::fmt::Display for Target<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&head(self.text.trim(), 120).replace('\n', " "))
    }
}

impl<'a> Target<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        Ok(Self { text, selector: Selector::parse(text)? })
    }

    pub fn of(aim: &'a Aim) -> Result<Option<Self>> {
        aim.target.as_deref().map(Self::parse).transpose()
    }
}

/// The way from `root` down to the first node that `is_it`.
pub fn path<'a>(root: &'a Node, is_it: &impl Fn(&Node) -> bool) -> Option<Vec<&'a Node>> {
    let mut below = if is_it(root) { Vec::new() } else { root.children.iter().find_map(|child| path(child, is_it))? };
    below.insert(0, root);
    Some(below)
}

pub fn by_id<'a>(root: &'a Node, id: &NodeId) -> Option<&'a Node> {
    root.walk().find(|node| node.id == *id)
}

/// The innermost element that has the keyboard focus.
pub fn focused(root: &Node) -> Option<&Node> {
    // Qt also marks the widgets that pass their focus on to a field.
    let marked = root.walk().skip(1).filter(|node| node.is(States::FOCUSED));
    marked.max_by_key(|node| (node.is(States::SECRET), node.role.holds_text()))
}

/// The smallest element worth showing at a window-local point, in a tree read with details.
pub fn at_point(root: &Node, point: Point) -> Option<&Node> {
    let tree = trim(root);
    let under =
        tree.walk().filter_map(|(_, _, item)| Some((item.node, item.node.bounds.filter(|area| area.contains(point))?)));
    let areas = under.map(|(node, area)| (node, i64::from(area.width) * i64::from(area.height)));
    areas.max_by_key(|(_, size)| -size).map(|(node, _)| node)
}

impl Found {
    pub fn within(root: &Node, node: &Node) -> Self {
        let mut above = path(root, &|candidate| candidate.id == node.id).unwrap_or_default();
        above.pop();
        Self { node: node.clone(), ancestors: above.iter().map(|node| (node.id.clone(), node.role)).collect() }
    }
}

impl Call<'_> {
    /// The window of a command. A ref brings its own.
    pub fn window_of(
        &self,
        windows: &[Window],
        name: Option<&str>,
        target: Option<&Target>,
        unnamed: Unnamed,
    ) -> Result<Window> {
        let Some(number) = target.and_then(|target| target.selector.start) else {
            return self.window(windows, name, unnamed);
        };
        let key = self.memory().refs.get(number)?.window;
        let closed =
            || Code::StaleRef.because(format!("the window of e{number} has closed; list the windows and observe one"));
        let window = by_key(windows, key).ok_or_else(closed)?;
        self.policy.check_window(window)?;
        match name.map(|name| self.named(windows, name)).transpose()? {
            Some(named) if named.pid != window.pid => Err(Code::InvalidArgument.because(format!(
                "e{number} is in {}, not in {}; leave `window` out, or observe that window",
                self.mention(window),
                self.mention(named)
            ))),
            _ => Ok(window.clone()),
        }
    }

    /// The element of a ref, if it still is what it was. It may be out of view, and so not in `tree`.
    fn of_ref(&self, window: &Window, tree: &Node, number: u64) -> Result<Found> {
        let known = self.memory().refs.get(number)?;
        let stale = |what: &str| {
            Code::StaleRef.because(format!(
                "e{number} ({} {}) {what}; observe the window again",
                known.role,
                brief(&known.label)
            ))
        };
        let found = match by_id(tree, &known.id) {
            Some(node) => Found::within(tree, node),
            None => match self
                .read(window, &Read { root: Some(known.id.clone()), hidden: true, depth: 8, ..Read::default() })
            {
                Err(error) if error.code == Code::StaleRef => return Err(stale("is gone")),
                node => Found { node: node?, ancestors: Vec::new() },
            },
        };
        let now = label(&found.node).into_owned();
        if known.still_is(&found.node, &now) {
            Ok(found)
        } else {
            Err(stale(&format!("is now {} {}", found.node.role, brief(&now))))
        }
    }

    /// Every element that the target matches in `tree`.
    pub fn matches(&self, window: &Window, tree: &Node, target: &Target) -> Result<Vec<Found>> {
        let start = target.selector.start.map(|number| self.of_ref(window, tree, number)).transpose()?;
        let root = start.as_ref().map_or(tree, |start| &start.node);
        let found = target.selector.matches(root);
        // Only an element that is acted on needs its ancestors, and then it is the only match.
        let alone = found.len() == 1;
        let placed = |node: &Node| {
            let mut found = Found::within(if alone { root } else { node }, node);
            found.ancestors.splice(..0, start.iter().flat_map(|start| start.ancestors.clone()));
            found
        };
        Ok(found.into_iter().map(placed).collect())
    }

    /// The one element that the target means, and the window's tree. A selector waits for it to be `ready`; what is
    /// found by then is returned all the same. Elements out of view count only if none in view matches.
    pub fn locate(
        &self,
        window: &Window,
        target: &Target,
        patience: Duration,
        ready: fn(&Node) -> bool,
    ) -> Result<(Arc<Node>, Found)> {
        let is_ref = target.selector.steps.is_empty();
        let (mut last, mut searched_hidden) = (None, false);
        self.poll(Some(window.pid), if is_ref { Duration::ZERO } else { patience }, || {
            let tree = self.tree(window)?;
            let mut found = self.matches(window, &tree, target)?;
            if found.is_empty() && !is_ref && !std::mem::replace(&mut searched_hidden, true) {
                // What a scroll would show is there already. What is in a closed menu or the like is not.
                let in_menu =
                    |found: &Found| found.ancestors.iter().any(|(_, role)| matches!(role, Role::MenuBar | Role::Menu));
                found = self.hidden_matches(window, target)?;
                found.retain(|found| !in_menu(found) && self.has_place(window, &found.node));
            }
            let settled = found.len() > 1 || found.first().is_some_and(|found| ready(&found.node));
            last = Some((tree, found));
            Ok(settled.then_some(()))
        })?;
        let (tree, mut found) = last.expect("a poll looks at least once");
        if found.is_empty() && !is_ref {
            found = self.hidden_matches(window, target)?;
        }
        match found.len() {
            0 => Err(self.no_match(window, &tree, target)),
            1 => Ok((Arc::new(tree), found.remove(0))),
            count => {
                let lines = self.lines(window, found.iter().map(|found| &found.node));
                let more = if count > CANDIDATES { "\n…" } else { "" };
                Err(Code::Ambiguous.because(format!("{} matches {count} elements; use a ref:{lines}{more}", target)))
            }
        }
    }

    fn hidden_matches(&self, window: &Window, target: &Target) -> Result<Vec<Found>> {
        let mut all = self.read(window, &Read { hidden: true, ..Read::default() })?;
        if let Some(name) = target.selector.steps.first().and_then(|step| step.name.as_deref()).map(fold) {
            self.add_from_long_pages(window, &mut all, &|other| other == name)?;
        }
        self.matches(window, &all, target)
    }

    pub fn has_place(&self, window: &Window, node: &Node) -> bool {
        self.details(window, &node.id, 0).is_ok_and(|node| node.bounds.is_some_and(|area| !area.is_empty()))
    }

    pub fn no_match(&self, window: &Window, tree: &Node, target: &Target) -> Error {
        let wanted = target.selector.steps.last().cloned().unwrap_or_default();
        let trimmed = trim(tree);
        let shown = || trimmed.walk().skip(1).map(|(_, _, item)| item);
        let near: Vec<&Item> = match &wanted.name {
            Some(name) => nearest(
                name,
                shown().filter(|item| !item.label.is_empty()).map(|item| (item.label.to_string(), item)),
                5,
            ),
            None if shown().any(|item| Some(item.node.role) == wanted.role) => {
                shown().filter(|item| Some(item.node.role) == wanted.role).collect()
            }
            None => shown().filter(|item| item.node.role.is_control()).collect(),
        };
        let next = match self.lines(window, near.iter().map(|item| item.node)) {
            lines if lines.is_empty() => "observe it, or take a screenshot".into(),
            lines => format!("the nearest are:{lines}"),
        };
        let advice = void_advice(tree).map(|advice| format!("\n{advice}")).unwrap_or_default();
        Code::NotFound.because(format!("nothing matches {target} in {}; {next}{advice}", self.mention(window)))
    }

    /// A line for each of the first few nodes.
    pub fn lines<'n>(&self, window: &Window, nodes: impl Iterator<Item = &'n Node>) -> String {
        let mut memory = self.memory();
        let mut printer = Printer::new(&mut memory.refs, window.into());
        for node in nodes.take(CANDIDATES) {
            let line = printer.line(&Item::alone(node), 0);
            printer.push("", 0, &line);
        }
        printer.out
    }

    /// `button "Save" [ref=e3]`.
    pub fn mention_node(&self, window: &Window, node: &Node) -> String {
        Printer::new(&mut self.memory().refs, window.into()).mention(&Item::alone(node))
    }
}
