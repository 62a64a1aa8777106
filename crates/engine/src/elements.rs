//! Elements as data for programs.

use deskhand_core::outcome::Element;
use deskhand_core::{Node, Window};

use crate::call::Call;
use crate::view::print::shown_value;
use crate::view::trim::{Item, trim};

impl Call<'_> {
    pub fn element(&self, window: &Window, node: &Node) -> Element {
        self.placed(window, &trim(node), None, 0)
    }

    /// `parent` is the nearest ancestor that a tree shows.
    pub fn placed(&self, window: &Window, item: &Item, parent: Option<&Item>, depth: usize) -> Element {
        let (node, refs) = (item.node, &mut self.memory().refs);
        let mut reference = |item: &Item| format!("e{}", refs.number(window.into(), item.node, &item.label));
        let (r#ref, parent) = (reference(item), parent.map(reference));
        Element {
            r#ref,
            window: format!("w{}", refs.window(window)),
            role: node.role,
            native_role: node.native_role.to_string(),
            name: item.label.to_string(),
            description: node.description.clone(),
            value: shown_value(node).map(str::to_owned),
            states: node.states.iter_names().map(|(name, _)| name.to_lowercase()).collect(),
            actions: node.actions.clone(),
            bounds: node.bounds.map(|area| area.moved(window.bounds.x, window.bounds.y)),
            depth,
            parent,
            child_count: item.children.len(),
            rows: node.rows.map(|rows| [rows.first, rows.shown, rows.total]),
        }
    }

    /// A tree in reading order, down to `levels`.
    pub fn elements(&self, window: &Window, tree: &Item, levels: usize) -> Vec<Element> {
        let kept = tree.walk().filter(|(depth, ..)| *depth <= levels);
        kept.map(|(depth, parent, item)| self.placed(window, item, parent, depth)).collect()
    }
}
