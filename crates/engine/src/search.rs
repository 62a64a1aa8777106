//! Looks beyond what one read can hold of a long page.

use std::time::Duration;

use deskhand_core::{Code, Deadline, Node, Read, Result, Role, Window};

use crate::call::{Absent, Call};
use crate::locate::by_id;
use crate::view::text::fold;

/// Elements that one search adds.
const MOST_FOUND: usize = 100;
const LONGEST: Duration = Duration::from_secs(15);

impl Call<'_> {
    /// Adds to each page of a `tree` that was cut short what else in it has a `wanted` name, in its folded form.
    pub fn add_from_long_pages(&self, window: &Window, tree: &mut Node, wanted: &dyn Fn(&str) -> bool) -> Result<()> {
        if tree.role != Role::Document {
            return tree.children.iter_mut().try_for_each(|child| self.add_from_long_pages(window, child, wanted));
        }
        if !tree.walk().any(|node| node.omitted.is_some()) {
            return Ok(());
        }
        let found =
            self.backend.tree.search(window, &tree.id, &|name| wanted(&fold(name)), Deadline::after(LONGEST))?;
        let mut added = 0;
        for id in found {
            if added < MOST_FOUND && by_id(tree, &id).is_none() {
                let read = Read { root: Some(id), hidden: true, depth: 4, max_nodes: 50, ..Read::default() };
                tree.children.extend(self.read(window, &read).absent_if(&[Code::StaleRef])?);
                added += 1;
            }
        }
        Ok(())
    }
}
