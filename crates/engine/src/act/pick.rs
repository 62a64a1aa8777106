//! Picks entries of menus and dropdowns.

use std::collections::HashSet;

use deskhand_core::{Code, Error, Node, NodeId, Read, Rect, Result, Role, Semantic, States, Toolkit};

use super::hand::Hand;
use super::{Step, Ways};
use crate::call::{Absent, NO_TREE, millis, soon};
use crate::locate::Found;
use crate::routes::Gesture;
use crate::view::text::{brief, fold, nearest};
use crate::view::trim::label;

/// So many entries of a menu.
const FIT_ON_ANY_SCREEN: usize = 16;

fn is_entry(node: &Node) -> bool {
    use Role::*;
    (node.role.is_pressed() || matches!(node.role, Menu | Option | Item | Row | Tab)) && !label(node).is_empty()
}

/// The entries of a menu, whatever wrappers its toolkit puts between them.
pub fn entries(menu: &Node) -> Vec<&Node> {
    fn collect<'a>(parent: &'a Node, title: &str, found: &mut Vec<&'a Node>) {
        for child in &parent.children {
            let wraps = child.role == Role::Menu
                && parent.role != Role::MenuBar
                && !child.children.is_empty()
                && label(child) == title;
            if is_entry(child) && !wraps { found.push(child) } else { collect(child, title, found) }
        }
    }
    let mut found = Vec::new();
    collect(menu, &label(menu), &mut found);
    found
}

/// The entry with this name. Some toolkits add the shortcut to a name, after a tab or some spaces.
pub fn entry_named<'a>(entries: &[&'a Node], name: &str) -> Result<&'a Node> {
    let wanted = fold(name);
    let bare = |node: &Node| {
        fold(label(node).split('\t').next().and_then(|start| start.split("  ").next()).unwrap_or_default())
    };
    let exact = entries.iter().find(|node| label(node) == name);
    exact
        .or_else(|| entries.iter().find(|node| fold(&label(node)) == wanted || bare(node) == wanted))
        .copied()
        .ok_or_else(|| no_entry(entries, name))
}

fn no_entry(entries: &[&Node], name: &str) -> Error {
    let names = entries.iter().map(|node| label(node).into_owned());
    let shown =
        if entries.len() <= 25 { names.collect() } else { nearest(name, names.map(|name| (name.clone(), name)), 12) };
    let listed = shown.iter().map(|name: &String| brief(name)).collect::<Vec<_>>().join(", ");
    Code::NotFound.because(match entries.len() {
        0 => format!("no menu came up with {}; observe the window", brief(name)),
        count if count == shown.len() => format!("there is no {}; choose from {listed}", brief(name)),
        count => format!("there is no {} among {count} entries; the nearest are {listed}", brief(name)),
    })
}

impl Step<'_> {
    /// Follows `names` through menus that the step has just opened, and gives the last entry.
    /// On failure the menus are closed again.
    pub fn pick(&self, names: &[String]) -> Result<Node> {
        let last = self.pick_from(&mut self.ids_before(), names, false)?;
        last.ok_or_else(|| Code::InvalidArgument.because("the menu path is empty"))
    }

    /// `seen` has the elements that are not part of the open menus yet.
    pub fn pick_from(&self, seen: &mut HashSet<NodeId>, names: &[String], menus_only: bool) -> Result<Option<Node>> {
        let mut last = None;
        for (level, name) in names.iter().enumerate() {
            let picked = self.opened(seen, Some(name)).and_then(|mut found| {
                let found = found.remove(0);
                self.check_ready(&found)?;
                if menus_only && found.node.role != Role::Menu {
                    return Err(self.refuse(&found.node, "is a command, so it has no entries to list"));
                }
                self.choose(&found, level + 1 < names.len()).map(|()| found.node)
            });
            last = Some(picked.inspect_err(|_| self.dismiss(level + 1))?);
        }
        Ok(last)
    }

    pub fn ids_before(&self) -> HashSet<NodeId> {
        self.before.iter().flat_map(|tree| tree.walk()).map(|node| node.id.clone()).collect()
    }

    /// Waits for entries that are not among `seen`: the one that is named, or else all.
    pub fn opened(&self, seen: &mut HashSet<NodeId>, name: Option<&str>) -> Result<Vec<Found>> {
        self.sync()?;
        let mut last = Err(no_entry(&[], name.unwrap_or("entries")));
        self.call.poll(Some(self.window.pid), millis(2000), || {
            let tree = self.call.tree(&self.window)?;
            let fresh: Vec<_> = tree.walk().filter(|node| is_entry(node) && !seen.contains(&node.id)).collect();
            if !fresh.is_empty() {
                let wanted = name.map_or(Ok(fresh.clone()), |name| entry_named(&fresh, name).map(|node| vec![node]));
                last = wanted.map(|nodes| nodes.into_iter().map(|node| Found::within(&tree, node)).collect());
                if let Some(name) = name.filter(|_| last.is_err())
                    && let Some(found) = self.scrolled_away(&Found::within(&tree, fresh[fresh.len() - 1]), name)?
                {
                    last = Ok(vec![found]);
                }
            }
            if last.is_ok() {
                seen.extend(tree.walk().map(|node| node.id.clone()));
            }
            Ok(last.is_ok().then_some(()))
        })?;
        last
    }

    /// The entry with this name, among those out of view in the menu or list that `sibling` shows in.
    fn scrolled_away(&self, sibling: &Found, name: &str) -> Result<Option<Found>> {
        let Some(at) = sibling.ancestors.iter().rposition(|(_, role)| matches!(role, Role::Menu | Role::List)) else {
            return Ok(None);
        };
        let read = Read { root: Some(sibling.ancestors[at].0.clone()), hidden: true, depth: 12, ..Read::default() };
        let Some(menu) = self.call.read(&self.window, &read).absent_if(NO_TREE)? else { return Ok(None) };
        let Ok(entry) = entry_named(&entries(&menu), name) else { return Ok(None) };
        let mut found = Found::within(&menu, entry);
        found.ancestors.splice(..0, sibling.ancestors[..at].iter().cloned());
        // What an app has hidden has no place, while what is scrolled away keeps one. GTK 4 lists nothing hidden.
        let offered = entry.role == Role::Option || self.facts.toolkit == Toolkit::Gtk4;
        Ok((offered || self.call.has_place(&self.window, entry)).then_some(found))
    }

    /// Whether a click would miss this entry of an open menu. GTK 3 has all entries of a menu that scrolls showing, also
    /// those under its arrows and beyond its ends. GTK 4 tells no entry's place, and arrow keys change its radio buttons.
    fn is_out_of_reach(&self, found: &Found) -> Result<bool> {
        let Some((menu, _)) = found.ancestors.iter().rfind(|(_, role)| *role == Role::Menu) else { return Ok(false) };
        if found.node.is(States::OFFSCREEN) || self.facts.toolkit == Toolkit::Gtk4 {
            return Ok(true);
        }
        let count = |menu: &Node| entries(menu).len();
        let read = Read { root: Some(menu.clone()), depth: 1, max_text: 1, ..Read::default() };
        if !matches!(self.facts.toolkit, Toolkit::Gtk3 | Toolkit::LibreOffice)
            || count(&self.call.read(&self.window, &read)?) < FIT_ON_ANY_SCREEN
        {
            return Ok(false);
        }
        let menu = self.call.details(&self.window, menu, 1)?;
        let screens = self.call.backend.windows.displays(soon())?;
        let Rect { x, y, .. } = self.window.bounds;
        let on_screen = |area: Rect| {
            screens.iter().any(|screen| screen.bounds.intersection(area).is_some_and(|part| part.height == area.height))
        };
        Ok(entries(&menu).iter().filter_map(|entry| entry.bounds).any(|area| !on_screen(area.moved(x, y))))
    }

    /// In an open menu a click is best, as an accessible press may leave the menu open.
    fn choose(&self, found: &Found, opens_menu: bool) -> Result<()> {
        let node = &found.node;
        let semantic = || {
            self.act(
                node,
                if node.role.is_pressed() || node.role == Role::Menu {
                    Semantic::Perform("press".into())
                } else {
                    Semantic::Choose
                },
            )
        };
        let by_hand = |hand: &mut Hand| {
            let unreachable = self.is_out_of_reach(found)?;
            if unreachable && semantic().absent_if(&[Code::Unsupported])?.is_some() {
                return Ok(());
            }
            match self.spot(found).absent_if(&[Code::Unsupported])?.filter(|_| !unreachable) {
                Some(spot) => hand.tap(spot),
                None if self.choose_by_keys(hand, found)? => Ok(()),
                None => {
                    let entry = self.call.mention_node(&self.window, node);
                    Err(Code::Unsupported.because(format!("neither a click nor the arrow keys reach {entry}")))
                }
            }
        };
        let by_clicks = self.hand.borrow().is_some();
        let gesture = if by_clicks || node.is(States::SELECTABLE) { Gesture::Click } else { Gesture::Press };
        self.deliver(Ways { opens_menu, ..Ways::new(gesture, Some(node)) }.semantic(true, &semantic).by_hand(&by_hand))
    }

    /// The same for a menu, one entry at a time, as arrow keys skip some.
    fn walk_menu_to(&self, hand: &mut Hand, found: &Found) -> Result<bool> {
        let Some((menu, _)) = found.ancestors.iter().rfind(|(_, role)| *role == Role::Menu) else { return Ok(false) };
        let current = || {
            let menu = self.call.details(&self.window, menu, 12)?;
            let current = entries(&menu).into_iter().find(|entry| entry.is(States::FOCUSED | States::SELECTED));
            Ok::<_, Error>(current.map(|entry| entry.id.clone()))
        };
        let (mut at, mut passed) = (current()?, HashSet::new());
        while at.as_ref() != Some(&found.node.id) {
            hand.press("Down")?;
            let moved = || Ok(current()?.filter(|now| Some(now) != at.as_ref()));
            at = self.call.poll(Some(self.window.pid), millis(2000), moved)?;
            if !at.clone().is_some_and(|entry| passed.insert(entry)) {
                return Ok(false);
            }
        }
        hand.press("Return").map(|()| true)
    }

    /// For a dropdown whose options have no known place. Return is pressed only once the right one has the focus.
    fn choose_by_keys(&self, hand: &mut Hand, found: &Found) -> Result<bool> {
        let Some((list, _)) = found.ancestors.last().filter(|_| found.node.role == Role::Option) else {
            return self.walk_menu_to(hand, found);
        };
        let distance = || {
            let all = Read { root: Some(list.clone()), hidden: true, depth: 2, ..Read::default() };
            let options = self.call.read(&self.window, &all)?.children;
            let focused = options.iter().position(|option| option.is(States::FOCUSED));
            let wanted = options.iter().position(|option| option.id == found.node.id);
            Ok::<_, Error>(focused.zip(wanted).map(|(from, to)| to as isize - from as isize))
        };
        let Some(steps) = self.call.poll(Some(self.window.pid), millis(1000), distance)? else { return Ok(false) };
        (0..steps.abs()).try_for_each(|_| hand.press(if steps > 0 { "Down" } else { "Up" }))?;
        let arrived =
            self.call.poll(Some(self.window.pid), millis(2000), || Ok(distance()?.filter(|steps| *steps == 0)))?;
        arrived.map_or(Ok(false), |_| hand.press("Return").map(|()| true))
    }

    /// Closes up to `levels` of menus that the step opened. Escape is pressed only while one is seen to be open.
    pub fn dismiss(&self, levels: usize) {
        let before = self.ids_before();
        let is_open = || {
            self.call
                .tree(&self.window)
                .is_ok_and(|tree| tree.walk().any(|node| is_entry(node) && !before.contains(&node.id)))
        };
        for _ in (0..levels).take_while(|_| is_open()) {
            let _ = self.deliver(Ways::new(Gesture::Keys, None).by_hand(&|hand| hand.press("Escape")));
            let _ = self.sync();
        }
    }
}
