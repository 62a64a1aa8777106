//! Follows a path through the menus or the dropdown that a step has opened.

use std::collections::HashSet;

use deskhand_core::{Code, Node, NodeId, Read, Result, Role, Toolkit};

use super::entries::{entries, entry_named, is_entry, no_entry};
use super::{Step, Ways};
use crate::call::{Absent, NO_TREE, millis};
use crate::locate::Found;
use crate::routes::Gesture;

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
