//! Scrolls a target into view.

use std::sync::Arc;

use deskhand_core::{Code, Node, Read, Rect, Result, Role, Semantic, States};

use super::Step;
use super::aim::clips;
use crate::call::{Absent, millis, soon};
use crate::locate::{Found, by_id, path};

impl Step<'_> {
    /// Entries of closed menus stay as they are: they can be picked unseen.
    pub(super) fn reveal(&mut self) -> Result<()> {
        let (Some(found), Some(tree)) = (&self.target, &self.before) else { return Ok(()) };
        let node = &found.node;
        if by_id(tree, &node.id).is_some() || matches!(node.role, Role::MenuItem | Role::Menu | Role::Option) {
            return Ok(());
        }
        let showing = |patience| {
            let look = || Ok(Some(self.call.tree(&self.window)?).filter(|tree| by_id(tree, &node.id).is_some()));
            self.call.poll(Some(self.window.pid), millis(patience), look)
        };
        let scroll = self.call.backend.tree.act(&self.window, &node.id, &Semantic::ScrollIntoView, soon());
        let mut tree = if scroll.absent_if(&[Code::Unsupported])?.is_some() { showing(1000)? } else { None };
        if tree.is_none() && self.move_scrollbars_to(node)? {
            tree = showing(500)?;
        }
        let tree = tree
            .ok_or_else(|| self.refuse(node, "is hidden; first open or scroll the part of the window that holds it"))?;
        self.target = by_id(&tree, &node.id).map(|node| Found::within(&tree, node));
        self.before = Some(Arc::new(tree));
        Ok(())
    }

    /// The scrollbar of a scrolling element or of one around it, and its value.
    pub fn scrollbar(&self, ancestry: &[&Node], horizontal: bool) -> Result<Option<(Node, f64)>> {
        for holder in ancestry.iter().rev().filter(|node| clips(node.role) || node.role == Role::Textarea) {
            let read = Read {
                root: Some(holder.id.clone()),
                hidden: true,
                details: true,
                depth: 2,
                max_nodes: 300,
                ..Read::default()
            };
            let along = |node: &&Node| {
                node.role == Role::Scrollbar
                    && node.bounds.is_some_and(|area| !area.is_empty() && (area.width > area.height) == horizontal)
            };
            let holder = self.call.read(&self.window, &read)?;
            if let Some(bar) = holder.walk().filter(along).find(|bar| !bar.is(States::DISABLED)) {
                return Ok(bar.value.as_ref().and_then(|value| value.parse().ok()).map(|value| (bar.clone(), value)));
            }
        }
        Ok(None)
    }

    /// For toolkits that cannot scroll to an element. A scrollbar's unit is found by moving it and measuring.
    fn move_scrollbars_to(&self, node: &Node) -> Result<bool> {
        let all = self.call.read(&self.window, &Read { hidden: true, ..Read::default() })?;
        let mut ancestry = path(&all, &|other| other.id == node.id).unwrap_or_default();
        ancestry.pop();
        let bounds =
            |node: &Node| Ok(self.call.details(&self.window, &node.id, 0)?.bounds.filter(|area| !area.is_empty()));
        let Some(view) = ancestry
            .iter()
            .rev()
            .find(|above| above.role == Role::ScrollArea)
            .or(ancestry.iter().rev().find(|above| clips(above.role)))
        else {
            return Ok(false);
        };
        let view: Result<Option<Rect>> = bounds(view);
        let (Some(view), mut moved) = (view?, false) else { return Ok(false) };
        for horizontal in [false, true] {
            let middle = |area: Rect| f64::from(if horizontal { area.center().x } else { area.center().y });
            let off = || Ok::<_, deskhand_core::Error>(bounds(node)?.map_or(0.0, |area| middle(area) - middle(view)));
            let (reach, start) = (f64::from(if horizontal { view.width } else { view.height }) / 2.0, off()?);
            let Some((bar, value)) = self.scrollbar(&ancestry, horizontal)?.filter(|_| start.abs() >= reach) else {
                continue;
            };
            let set = |value| self.call.backend.tree.act(&self.window, &bar.id, &Semantic::SetNumber(value), soon());
            set(value + start.signum())?;
            let pixels_a_unit = (start - off()?).abs().max(1.0);
            set((value + start / pixels_a_unit).round().max(0.0))?;
            moved = true;
        }
        Ok(moved)
    }
}
