//! The entries of a menu or a dropdown, and which of them a name means.

use deskhand_core::{Code, Error, Node, Result, Role};

use crate::view::text::{brief, fold, nearest};
use crate::view::trim::label;

pub(super) fn is_entry(node: &Node) -> bool {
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

pub(super) fn no_entry(entries: &[&Node], name: &str) -> Error {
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
