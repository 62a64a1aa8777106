//! Keeps of a tree only what helps an agent.

use std::borrow::Cow;
use std::collections::HashSet;

use deskhand_core::{Node, Role, States};

/// A wrapper with more children than this stays, so that it can be cut short without its siblings.
const CROWD: usize = 100;

pub struct Item<'a> {
    pub node: &'a Node,
    pub label: Cow<'a, str>,
    pub children: Vec<Item<'a>>,
}

impl<'a> Item<'a> {
    pub fn alone(node: &'a Node) -> Self {
        Self { node, label: label(node), children: Vec::new() }
    }

    /// This item and all below it in reading order, each with its depth and its parent.
    pub fn walk(&self) -> impl Iterator<Item = (usize, Option<&Item<'a>>, &Item<'a>)> {
        let mut stack = vec![(0, None, self)];
        std::iter::from_fn(move || {
            let (depth, parent, item) = stack.pop()?;
            stack.extend(item.children.iter().rev().map(|child| (depth + 1, Some(item), child)));
            Some((depth, parent, item))
        })
    }
}

/// What an element is called. It depends on its subtree alone, so that every read agrees on it.
pub fn label(node: &Node) -> Cow<'_, str> {
    let name = node.name.trim();
    let named_by_content = node.role.is_pressed()
        || matches!(node.role, Role::Item | Role::Tab | Role::Option | Role::Heading | Role::Header);
    if node.role == Role::Row {
        let mut texts = cell_texts(node);
        while texts.pop_if(|text| text.is_empty()).is_some() {}
        if !texts.is_empty() {
            return texts.join(" | ").into();
        }
    }
    if name.is_empty() && (named_by_content || node.role == Role::Cell) { words(node).into() } else { name.into() }
}

/// What each cell of a row shows.
pub fn cell_texts(row: &Node) -> Vec<Cow<'_, str>> {
    let shown = cells(row).filter(|cell| row.is(States::OFFSCREEN) || !cell.is(States::OFFSCREEN));
    shown.map(|cell| cell.value.as_deref().map_or_else(|| label(cell), |value| value.trim().into())).collect()
}

pub fn cells(row: &Node) -> impl Iterator<Item = &Node> {
    row.children.iter().filter(|child| matches!(child.role, Role::Cell | Role::Header))
}

/// The static text below a node.
fn words(node: &Node) -> String {
    // An icon beside words only repeats them.
    let has_text = node.children.iter().any(|child| child.role == Role::Text && !child.name.trim().is_empty());
    let part = |child: &Node| match child.role {
        Role::Image if has_text => String::new(),
        role if role.is_control() && role != Role::Link || matches!(role, Role::List | Role::Table) => String::new(),
        _ if child.is(States::OFFSCREEN) && !node.is(States::OFFSCREEN) => String::new(),
        _ if child.name.trim().is_empty() => words(child),
        _ => child.name.trim().to_owned(),
    };
    node.children.iter().map(part).filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" ")
}

pub fn trim(root: &Node) -> Item<'_> {
    let mut item = Item::alone(root);
    for child in &root.children {
        add(trim(child), &item.label, root.role, &mut item.children);
    }
    drop_labels(&mut item.children);
    item
}

/// Adds `item` to its parent's children or, if it says nothing of its own, what is below it.
fn add<'a>(item: Item<'a>, parent_label: &str, parent: Role, siblings: &mut Vec<Item<'a>>) {
    if helps(&item, parent_label, parent) {
        return siblings.push(item);
    }
    for child in item.children {
        add(child, parent_label, parent, siblings);
    }
}

fn helps(item: &Item, parent_label: &str, parent: Role) -> bool {
    use Role::*;
    let node = item.node;
    if node.omitted.is_some() || item.children.len() > CROWD || node.is(States::MODAL) {
        return true;
    }
    let made_of_text = parent.is_control() && !parent.holds_text()
        || matches!(parent, Row | Cell | Item | Heading | Header | Paragraph | Text);
    let repeats = item.label == parent_label || made_of_text && parent_label.contains(&*item.label);
    let says_nothing = item.label.is_empty() || repeats;
    let has_state = node.is(States::CHECKABLE | States::CHECKED | States::EDITABLE);
    match node.role {
        // Of nested layers, the innermost name is enough.
        Group if matches!(&item.children[..], [only] if only.node.role == Group) => has_state,
        Item if item.label.is_empty() && item.children.len() == 1 && !node.is(States::SELECTED) => false,
        Separator | Scrollbar => false,
        Text if parent == MenuItem && is_shortcut(&item.label) => false,
        // The row's label has the cell's text. A cell with an address shows where the cursor is.
        Cell | Header if parent == Row => match node.value {
            Some(_) => node.is(States::FOCUSED),
            None => node.is(States::CHECKABLE | States::CHECKED),
        },
        Group | ScrollArea | Paragraph | Text | Image | Tooltip | Window => {
            !says_nothing || has_state || node.offers("press") && item.children.is_empty() && node.role != Text
        }
        Menu if parent == Menu || parent == Combobox => !says_nothing,
        Button if parent == Combobox || parent == Button => !says_nothing,
        Link if parent == Tab => !says_nothing,
        // A page's list of links.
        Item if matches!(&item.children[..], [only] if only.node.role == Link && only.label == item.label) => {
            has_state || node.is(States::SELECTABLE | States::SELECTED | States::EXPANDED | States::COLLAPSED)
        }
        Toolbar | StatusBar | MenuBar | TabList | List | Item | Heading | Alert => {
            !item.label.is_empty() || !item.children.is_empty() || node.rows.is_some()
        }
        Row => !item.label.is_empty() || !item.children.is_empty(),
        _ => true,
    }
}

fn is_shortcut(text: &str) -> bool {
    let function_key = text.strip_prefix('F').is_some_and(|number| number.parse::<u8>().is_ok());
    function_key || ["Ctrl+", "Shift+", "Alt+", "Super+"].iter().any(|modifier| text.starts_with(modifier))
}

/// Drops static text that only names the element beside it or, ending in a colon, a control among its siblings.
fn drop_labels(items: &mut Vec<Item>) {
    let is_caption = |item: &Item| item.label.ends_with(':');
    let captions: HashSet<_> = items
        .iter()
        .filter(|item| item.node.role.is_control() && is_caption(item))
        .map(|item| item.label.clone())
        .collect();
    items.retain(|item| !(item.node.role == Role::Text && item.children.is_empty() && captions.contains(&item.label)));
    let names = |text: &Item, other: &Item| {
        let bare = |item: &Item| item.label.trim_end_matches([':', ' ']).to_owned();
        text.node.role == Role::Text
            && other.node.role != Role::Text
            && text.children.is_empty()
            && bare(text) == bare(other)
    };
    let redundant: Vec<bool> = (0..items.len())
        .map(|at| {
            [at.wrapping_sub(1), at + 1]
                .iter()
                .any(|&beside| items.get(beside).is_some_and(|other| names(&items[at], other)))
        })
        .collect();
    let mut redundant = redundant.into_iter();
    items.retain(|_| redundant.next() == Some(false));
}
