//! The tree walk. macOS has no call that reads a subtree, so the walk asks for as little as it can, in batches.

use std::collections::{BTreeMap, HashSet};

use deskhand_core::{Deadline, Node, Omitted, Point, Read, Rect, Role, Rows, States, limits};

use crate::ax::{Attributes, Element, Fault, Reply, optional};
use crate::describe;

/// `origin` is the window's corner. `popups` become the last children of the root.
pub fn read<E: Element>(root: E, popups: Vec<E>, origin: Point, read: &Read, deadline: Deadline) -> Reply<Node> {
    let mut walk = Walk { read, origin, deadline, popups, flat: vec![], queue: BTreeMap::new(), seen: HashSet::new() };
    walk.seen.insert(root.clone());
    walk.visit(&Visit { element: root, parent: 0, depth: 0, cost: 0, clip: None, row: None, selected: false })?;
    let mut cut = Omitted::Limit;
    while walk.flat.len() < read.max_nodes
        && cut == Omitted::Limit
        && let Some((key, visit)) = walk.queue.pop_first()
    {
        match walk.visit(&visit) {
            Err(Fault::Silent) => {
                walk.queue.insert(key, visit);
                cut = Omitted::Unanswered;
            }
            // It may belong to another process, so the rest of the app can still be read and used.
            Err(Fault::Unreachable) => walk.flat[visit.parent].1.omitted = Some(Omitted::Limit),
            // An element that is gone or broken takes nothing else with it.
            _ => {}
        }
    }
    for visit in walk.queue.values() {
        walk.flat[visit.parent].1.omitted = Some(cut);
    }
    for (_, node) in &mut walk.flat {
        node.rows.take_if(|rows| rows.shown >= rows.total);
    }
    Node::assemble(walk.flat).ok_or(Fault::Gone)
}

/// Whether this is the whole of a browser's window, and yet has neither a page nor a dialog.
pub fn lacks_page(tree: &Node) -> bool {
    tree.walk().all(|node| node.omitted.is_none() && !matches!(node.role, Role::Document | Role::Dialog))
}

struct Walk<'a, E> {
    read: &'a Read,
    origin: Point,
    deadline: Deadline,
    popups: Vec<E>,
    flat: Vec<(usize, Node)>,
    /// By cost, then by parent. A child costs its parent's cost plus its place among its siblings, so the thousandth
    /// row of one list waits for the controls beside that list.
    queue: BTreeMap<(usize, usize), Visit<E>>,
    /// Apps list some elements twice, and a few list an ancestor as a child.
    seen: HashSet<E>,
}

struct Visit<E> {
    element: E,
    parent: usize,
    depth: usize,
    cost: usize,
    /// What its window and scroll areas let show.
    clip: Option<Rect>,
    row: Option<Row>,
    selected: bool,
}

#[derive(Clone, Copy)]
enum Row {
    /// Of a page that was asked for: read even out of view.
    Paged,
    /// Web tables call all their rows visible, so these are read only if they are.
    Claimed,
}

impl<E: Element> Walk<'_, E> {
    fn visit(&mut self, visit: &Visit<E>) -> Reply<()> {
        let mut attributes = visit.element.read(describe::GLANCE, self.deadline)?;
        let (frame, role) = (attributes.frame(), describe::role(&attributes));
        let floats =
            matches!(role, Role::Window | Role::Dialog | Role::MenuItem) || attributes.text("AXRole") == "AXMenu";
        let clip = visit.clip.filter(|_| !floats);
        let hidden = frame.is_some_and(|frame| is_hidden(role, frame, clip));
        let wanted = visit.row.map_or(self.read.hidden, |row| matches!(row, Row::Paged));
        if hidden && visit.depth > 0 && !wanted {
            return Ok(());
        }
        let mut node = describe::node(&visit.element, &mut attributes, self.read, self.deadline)?;
        node.states.set(States::OFFSCREEN, hidden);
        node.states |= if visit.selected { States::SELECTED } else { States::empty() };
        node.bounds = frame.filter(|_| self.read.details).map(|frame| frame.moved(-self.origin.x, -self.origin.y));
        let clip = match frame {
            // What was asked for although it is hidden is read whole.
            _ if hidden && !self.read.hidden => None,
            Some(frame) if matches!(role, Role::Window | Role::Dialog | Role::ScrollArea | Role::Document) => {
                Some(clip.map_or(frame, |clip| clip.intersection(frame).unwrap_or_default()))
            }
            _ => clip,
        };
        if visit.depth < self.read.depth {
            let selection: HashSet<E> = attributes.elements("AXSelectedChildren").into_iter().collect();
            let mut children = self.children(visit, &attributes, &mut node)?;
            children.extend(self.popups.drain(..).map(|popup| (popup, None)));
            children.retain(|(child, _)| self.seen.insert(child.clone()));
            for (place, (element, row)) in children.into_iter().enumerate() {
                let (parent, cost, selected) = (self.flat.len(), visit.cost + 1 + place, selection.contains(&element));
                let child = Visit { element, parent, depth: visit.depth + 1, cost, clip, row, selected };
                self.queue.insert((cost, parent), child);
            }
        } else if ["AXChildren", "AXVisibleRows", "AXVisibleChildren"]
            .iter()
            .any(|of| !attributes.elements(of).is_empty())
        {
            node.omitted = Some(Omitted::Limit);
        }
        if visit.row.is_some()
            && let Some(rows) = &mut self.flat[visit.parent].1.rows
        {
            if let (0, Some(index)) = (rows.shown, attributes.number("AXIndex")) {
                rows.first = index as usize;
            }
            rows.shown += 1;
        }
        self.flat.push((visit.parent, node));
        Ok(())
    }

    fn children(&self, visit: &Visit<E>, read: &Attributes<E>, node: &mut Node) -> Reply<Vec<(E, Option<Row>)>> {
        let children = match node.role {
            Role::Table | Role::Tree => return self.rows(visit, read, node),
            Role::List if !self.read.hidden && read.get("AXVisibleChildren").is_some() => {
                read.elements("AXVisibleChildren")
            }
            Role::List => visit.element.related("AXChildren", self.deadline)?,
            // An entry's items hang from an untitled AXMenu below it.
            Role::Menu if node.native_role != "AXMenu" => match read.elements("AXChildren").first() {
                Some(menu) => menu.related("AXChildren", self.deadline)?,
                None => Vec::new(),
            },
            _ => read.elements("AXChildren"),
        };
        Ok(children.into_iter().map(|child| (child, None)).collect())
    }

    fn rows(&self, visit: &Visit<E>, read: &Attributes<E>, node: &mut Node) -> Reply<Vec<(E, Option<Row>)>> {
        let total = optional(visit.element.count("AXRows", self.deadline))?;
        if total == 0 {
            let children = visit.element.related("AXChildren", self.deadline)?;
            return Ok(children.into_iter().map(|child| (child, None)).collect());
        }
        let whole = (self.read.hidden && total <= limits::PAGE_ROWS) || read.get("AXVisibleRows").is_none();
        let page = self.read.first_row.filter(|_| visit.depth == 0).or(whole.then_some(0));
        let (rows, kind) = match page {
            Some(first) if first >= total => (Vec::new(), Row::Paged),
            Some(first) => {
                (visit.element.slice("AXRows", first..total.min(first + limits::PAGE_ROWS), self.deadline)?, Row::Paged)
            }
            None => (read.elements("AXVisibleRows"), Row::Claimed),
        };
        node.rows = Some(Rows { first: page.unwrap_or(0), shown: 0, total });
        // A web table's header only repeats cells of its rows.
        let header = read.elements("AXHeader").into_iter().filter(|_| !read.in_web_page());
        Ok(header.map(|header| (header, None)).chain(rows.into_iter().map(|row| (row, Some(kind)))).collect())
    }
}

fn is_hidden(role: Role, frame: Rect, clip: Option<Rect>) -> bool {
    if frame.is_empty() {
        // A wrapper in a web page may have no size while its children show.
        return role != Role::Group;
    }
    // Chromium squeezes what is scrolled away into one pixel at the page's edge.
    (frame.height == 1 && role != Role::Slider) || clip.is_some_and(|clip| clip.intersection(frame).is_none())
}

#[cfg(test)]
mod tests;
