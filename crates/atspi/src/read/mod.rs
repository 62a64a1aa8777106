//! Reads a tree. This file has the walk: which elements are visited, and within what budget.

#![expect(clippy::single_range_in_vec_init, reason = "children are read in spans, often just one")]

mod children;
mod content;
mod grid;
mod gtk4;
mod place;
mod qt_menus;
mod shape;
mod span;
mod table;

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use deskhand_core::{Node, NodeId, Omitted, Read, Rect, Role, Rows, States, Toolkit, limits};
use futures_util::future::{FutureExt, LocalBoxFuture, join};

pub use content::refine_by_actions;
pub use shape::is_page_to_come;

use self::children::Children;
use self::place::{Place, Sighting};
use crate::bus::App;
use crate::frame::{Frame, scaled};
use crate::link::{Link, all};
use crate::protocol::{Handle, Part};
use crate::socket::{Answer, Fault};
use crate::vocabulary::{self, Native, State};
use crate::wire::Object;

/// Up to so many children are listed and each is looked at. Of more, only those in view are sought out.
const FEW: usize = 96;
/// What lies in a container of more children than this cannot spend the last quarter of the budget.
const CROWD: usize = 32;
/// Levels of a page's off-screen containers that are searched for content that overflows into view.
const OVERFLOW_LEVELS: u8 = 3;
/// Bytes of names and values in one read.
const TEXT_BUDGET: usize = 8 << 20;

struct Walk<'a> {
    link: &'a Link,
    app: &'a App,
    frame: &'a Frame,
    read: &'a Read,
    nodes_left: Cell<usize>,
    text_left: Cell<usize>,
    seen: RefCell<HashSet<Object>>,
    /// Where open menus of Qt show the entries that belong to others.
    borrowed: &'a RefCell<HashMap<Object, Rect>>,
    /// A page was asked of a list that has no element for most of its rows.
    unpageable: Cell<bool>,
}

pub async fn tree(link: &Link, app: &App, frame: &Frame, root: Option<&Handle>, read: &Read) -> Answer<Node> {
    let (nodes_left, text_left) = (Cell::new(read.max_nodes.saturating_sub(1)), Cell::new(TEXT_BUDGET));
    // Qt also lists a dialog among the children of its parent.
    let seen = RefCell::new(frame.others.iter().cloned().collect());
    let borrowed = &RefCell::default();
    let walk = Walk { link, app, frame, read, nodes_left, text_left, seen, borrowed, unpageable: Cell::new(false) };
    let place =
        Place { clip: Some(frame.top.extents).filter(|clip| !clip.is_empty()), wanted: true, ..Place::default() };
    walk.claim_commands().await;
    let node = match root.filter(|root| root.object != frame.top.object) {
        Some(root) => {
            walk.find_all_borrowed().await;
            let (place, boxes) = walk.place_of(root, place).await?;
            let mut node = walk.part(root, place).await?;
            walk.keep_within(&boxes, &mut node).await;
            node
        }
        None => walk.window(place).await?,
    };
    if walk.unpageable.get() {
        return Err(Fault::Unable("has only the rows near the view; scroll the list, and observe it without `offset`"));
    }
    // Half a root is no answer.
    if link.expired() && node.children.is_empty() { Err(Fault::Silent) } else { Ok(node) }
}

impl Walk<'_> {
    fn is(&self, toolkit: Toolkit) -> bool {
        self.frame.toolkit == toolkit
    }

    fn on_gtk3(&self) -> bool {
        self.is(Toolkit::Gtk3) || self.is(Toolkit::LibreOffice)
    }

    async fn window(&self, place: Place) -> Answer<Node> {
        let mut node = self.visit(self.frame.top.object.clone(), place).await?.ok_or_else(Fault::gone)?;
        if self.read.depth > 0 {
            let place = Place { depth: 1, ..Place::default() };
            // One by one, since a submenu may also lie in its menu. Chromium keeps empty ones around.
            for popup in &self.frame.popups {
                if let Ok(Some(mut popup)) = self.visit(popup.clone(), place).await
                    && popup.walk().any(|node| !node.name.is_empty() || node.omitted.is_some())
                {
                    if popup.role == Role::Window {
                        popup.role = Role::Group;
                    }
                    node.children.push(popup);
                }
            }
        }
        Ok(node)
    }

    async fn part(&self, root: &Handle, place: Place) -> Answer<Node> {
        let node = match root.part {
            Part::Whole => self.visit(root.object.clone(), place).await?,
            Part::HeaderAt(_) => {
                self.visit_as(root.resolve(self.link).await?, root.object.id(root.part), place).await?
            }
            Part::Words(_) => {
                let id = root.object.id(root.part);
                let read = Read { depth: 1, hidden: true, ..self.read.clone() };
                let (nodes_left, text_left) = (Cell::new(limits::TREE_NODES), self.text_left.clone());
                let walk = Walk {
                    read: &read,
                    nodes_left,
                    text_left,
                    seen: RefCell::default(),
                    unpageable: Cell::new(false),
                    ..*self
                };
                let whole = walk.visit(root.object.clone(), place).await?;
                whole.and_then(|whole| whole.children.into_iter().find(|child| child.id == id))
            }
            _ => self.table_part(root, place).await?,
        };
        node.ok_or_else(|| if self.link.expired() { Fault::Silent } else { Fault::gone() })
    }

    /// `None` for an element that is out of view, or was met before.
    fn visit(&self, object: Object, place: Place) -> LocalBoxFuture<'_, Answer<Option<Node>>> {
        async move {
            if !object.exists() || !self.seen.borrow_mut().insert(object.clone()) {
                return Ok(None);
            }
            if !self.is_worth_a_look(&object, place).await? {
                self.seen.borrow_mut().remove(&object);
                return Ok(None);
            }
            let mut sighting = self.sight(object, place).await?;
            if self.misses_the_point(&sighting, place) {
                return Ok(None);
            }
            // LibreOffice keeps a flat copy of its menu bar.
            if sighting.role == Role::MenuBar
                && self.is(Toolkit::LibreOffice)
                && sighting.extents.is_some_and(Rect::is_empty)
            {
                return Ok(None);
            }
            if !(sighting.showing || place.wanted || self.read.hidden) {
                self.seen.borrow_mut().remove(&sighting.object);
                return Ok(self.overflowing(&sighting, place).await);
            }
            if sighting.extents.is_none() && self.clips(&sighting) {
                sighting.extents = self.link.extents(&sighting.object, self.frame.coordinates).await.ok();
            }
            let mut node = self.blank(&sighting, Part::Whole);
            let mut below = Node::new(node.id.clone(), node.role);
            let name = self.name(&sighting).shared();
            let descend = async {
                if self.is_leaf(&sighting, place)
                    || self.name_says_all(&sighting, place) && name.clone().await.is_ok_and(|name| !name.is_empty())
                {
                    return None;
                }
                if place.in_page && self.is(Toolkit::Chromium) {
                    if let Some(words) = self.only_words(&sighting).await {
                        return Some(words);
                    }
                    if sighting.role == Role::Link && self.is_named_by_content(&sighting, name.clone()).await {
                        return None;
                    }
                }
                self.below(&sighting, place, &mut below).await;
                None
            };
            let (words, only_words) = join(self.content(&sighting, place, name.clone(), &mut node), descend).await;
            (node.children, node.rows, node.omitted) = (below.children, below.rows, below.omitted);
            if below.role != sighting.role {
                node.role = below.role;
            }
            self.finish(&sighting, words?.or(only_words), &mut node).await;
            if place.in_page {
                self.name_by_markup(&sighting, &mut node).await;
            } else if node.role == Role::Combobox && self.is(Toolkit::Qt) {
                self.as_quick_combo(&sighting, &mut node).await;
            }
            self.reshape(&sighting, place, &mut node);
            Ok(Some(node))
        }
        .boxed_local()
    }

    /// Visits an object that does not last, under an id that does.
    async fn visit_as(&self, object: Object, id: NodeId, place: Place) -> Answer<Option<Node>> {
        Ok(self.visit(object, place).await?.map(|node| Node { id, ..node }))
    }

    fn blank(&self, sighting: &Sighting, part: Part) -> Node {
        let mut node = Node::new(sighting.object.id(part), sighting.role);
        node.native_role = sighting.native.name().into();
        // Qt's buttons are pressed only while they animate a click.
        let passing = if self.is(Toolkit::Qt) { State::PRESSED } else { State::empty() };
        node.states = vocabulary::states(sighting.native, sighting.role, sighting.state - passing);
        node.states.set(States::OFFSCREEN, !sighting.showing);
        // Chromium does not call a read-only field enabled, though it takes clicks: many open a date picker.
        if self.is(Toolkit::Chromium) && sighting.state.contains(State::READ_ONLY | State::FOCUSABLE) {
            node.states -= States::DISABLED;
        }
        let extents = sighting
            .extents
            .filter(|_| !sighting.misplaced)
            .map(|extents| scaled(extents, sighting.zoom.map_or(1.0, f64::recip)));
        node.bounds = extents.and_then(|extents| Some(self.frame.local(extents)?.moved(0, sighting.drop)));
        node
    }

    /// A box on a web page can be scrolled away while what overflows it, or is fixed to the screen, still shows.
    async fn overflowing(&self, sighting: &Sighting, place: Place) -> Option<Node> {
        if !place.in_page || sighting.role != Role::Group || place.crowded || place.overflow >= OVERFLOW_LEVELS {
            return None;
        }
        let mut node = self.blank(sighting, Part::Whole);
        node.states -= States::OFFSCREEN;
        self.below(sighting, Place { overflow: place.overflow + 1, ..place }, &mut node).await;
        (!node.children.is_empty()).then_some(node)
    }

    /// Takes up to `wanted` nodes from the budget.
    fn spend(&self, wanted: usize, place: Place) -> usize {
        let reserve = if place.crowded { self.read.max_nodes / 4 } else { 0 };
        let granted = wanted.min(self.nodes_left.get().saturating_sub(reserve));
        let granted = if self.text_left.get() == 0 { 0 } else { granted };
        self.nodes_left.update(|left| left - granted);
        granted
    }

    /// Fills in `children`, `rows` and `omitted`.
    async fn below(&self, sighting: &Sighting, place: Place, node: &mut Node) {
        let role = sighting.role;

        let mut inside = self.inside(sighting, place);
        if matches!(role, Role::Table | Role::Tree | Role::List) && self.table(sighting, place, inside, node).await {
            return;
        }
        let is_whole = !self.is_open_qt_menu(sighting, place) || self.find_borrowed(&sighting.object).await;
        let children = match self.census(sighting, inside).await {
            Ok(children) if children.count > 0 => children,
            Ok(_) | Err(Fault::Refused(_)) => return,
            Err(_) => return node.omitted = Some(Omitted::Unanswered),
        };
        let count = children.count;
        if role == Role::MenuItem && self.is(Toolkit::Qt) {
            node.role = Role::Menu;
        }
        if place.depth >= self.read.depth {
            return node.omitted = Some(Omitted::Limit);
        }
        inside.crowded |= count > CROWD;
        if self.is(Toolkit::Gtk4) && role == Role::Group && count > 1 {
            inside.layer = self.layers(sighting, &children).await;
        }
        inside.unordered = (2 + usize::from(sighting.native == Native::PANEL)..=FEW).contains(&count)
            && self.is_unordered(sighting, place);
        let has_rows = matches!(role, Role::Table | Role::Tree | Role::List);
        // The rows of GTK 4's tables lie one level further down.
        let paged =
            if self.is(Toolkit::Gtk4) { role == Role::List && place.depth <= 1 } else { has_rows && place.depth == 0 };
        let page = self.read.first_row.filter(|_| paged);
        let is_virtual = has_rows && self.is(Toolkit::Gtk4) && count >= gtk4::LIVE_ROWS;
        if is_virtual && self.read.first_row.is_some() {
            return self.unpageable.set(true);
        }
        let spans = match page {
            Some(first) => vec![self::page(first, count)],
            None if self.read.hidden || inside.wanted => vec![0..count],
            None if role == Role::List && self.is(Toolkit::Gtk4) => {
                vec![self.rows_in_view(sighting, inside, count).await]
            }
            None if count <= FEW => vec![0..count],
            None => self.spans_in_view(&children, inside).await,
        };
        inside.wanted |= page.is_some();
        let read = self.visit_spans(&children, inside, spans, node).await;
        node.omitted = node.omitted.or((!is_whole).then_some(Omitted::Untold));
        if inside.unordered {
            shape::put_in_reading_order(&mut node.children);
        }
        if !self.read.details {
            node.children.iter_mut().for_each(|child| child.bounds = None);
        }
        if is_virtual {
            node.rows = self.estimate_rows(sighting, &read).await;
            return;
        }
        if has_rows && (count > CROWD || page.is_some()) && read.len() < count {
            let first = read.first().copied().or(page).unwrap_or(0);
            node.rows = Some(Rows { first, shown: read.len(), total: count });
        }
    }

    /// Visits children a batch at a time, so that a large container advances no faster than its siblings do. Gives the
    /// indices of those that it kept.
    async fn visit_spans(
        &self,
        children: &Children,
        inside: Place,
        spans: Vec<Range<usize>>,
        node: &mut Node,
    ) -> Vec<usize> {
        let mut left: usize = spans.iter().map(Range::len).sum();
        let (mut indices, mut kept) = (spans.into_iter().flatten(), Vec::new());
        let mut looks = limits::TREE_NODES;
        while left > 0 && node.omitted.is_none() {
            let batch = self.spend(left.min(looks).min((self.nodes_left.get() / 8).clamp(4, 2 * FEW)), inside);
            if batch == 0 {
                node.omitted = Some(Omitted::Limit);
            }
            (left, looks) = (left - batch, looks - batch);
            let visits = indices.by_ref().take(batch).map(async |index| {
                let child = children.get(self.link, index).await;
                let visited = async { self.visit(child?, inside).await }.await;
                if !matches!(visited, Ok(Some(_))) {
                    self.nodes_left.update(|left| left + 1);
                }
                (index, visited)
            });
            for (index, visited) in all(visits).await {
                match visited {
                    Ok(Some(child)) => {
                        node.children.push(child);
                        kept.push(index);
                    }
                    Err(Fault::Silent | Fault::Closed) => node.omitted = Some(Omitted::Unanswered),
                    // It was removed meanwhile.
                    Ok(None) | Err(_) => {}
                }
            }
        }
        kept
    }
}

fn page(first: usize, total: usize) -> Range<usize> {
    first.min(total)..first.saturating_add(limits::PAGE_ROWS).min(total)
}
