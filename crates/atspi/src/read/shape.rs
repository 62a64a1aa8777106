//! Gives elements the shape that they have on the screen, where a toolkit's own differs.

use deskhand_core::{Node, Role, States, Toolkit};

use super::{Place, Sighting, Walk};
use crate::protocol::Part;
use crate::vocabulary::{Native, State};
use crate::wire::Object;

impl Walk<'_> {
    /// GTK's grids and Qt's windows list their children in the order of their making, or the reverse.
    pub(super) fn is_unordered(&self, parent: &Sighting, place: Place) -> bool {
        match self.frame.toolkit {
            _ if place.in_page => false,
            Toolkit::Gtk4 if parent.object == self.frame.top.object => true,
            Toolkit::Gtk3 | Toolkit::Gtk4 => parent.native == Native::PANEL,
            Toolkit::LibreOffice => matches!(parent.native, Native::PANEL | Native::ROOT_PANE),
            Toolkit::Qt => parent.object == self.frame.top.object,
            _ => false,
        }
    }

    /// LibreOffice 7.4 forgets its menu bar, and so puts all that it draws itself too high by that much.
    pub(super) fn drop_below(&self, parent: &Sighting) -> i32 {
        let root = parent.extents.filter(|_| self.is(Toolkit::LibreOffice) && parent.native == Native::ROOT_PANE);
        let gap =
            root.and_then(|root| self.frame.local(root)).map(|root| self.frame.height.saturating_sub(root.bottom()));
        gap.filter(|gap| (0..=96).contains(gap)).unwrap_or(parent.drop)
    }

    /// Whether this is one of the GTK widgets among LibreOffice's own, which know their true place.
    pub(super) async fn is_gtk_widget(&self, object: &Object) -> bool {
        let attributes = self.link.attributes(object).await.unwrap_or_default();
        attributes.iter().any(|(key, value)| key == "toolkit" && value == "gtk")
    }

    /// Any box of a page may scroll, whatever its role. What it cuts off an element is not there to be clicked.
    pub(super) async fn keep_within(&self, boxes: &[Sighting], node: &mut Node) {
        for holder in boxes {
            let view = self.blank(holder, Part::Whole).bounds;
            let shown = node.bounds.zip(view).and_then(|(own, view)| own.intersection(view));
            if shown.is_some() && shown != node.bounds && self.scrolls(holder).await {
                node.bounds = shown;
            }
        }
    }

    /// Firefox shows it only by letting the box take the focus.
    async fn scrolls(&self, holder: &Sighting) -> bool {
        if self.is(Toolkit::Firefox) {
            return holder.state.contains(State::FOCUSABLE);
        }
        let actions = self.link.action_names(&holder.object).await.unwrap_or_default();
        actions.iter().any(|name| name.starts_with("scroll"))
    }

    pub(super) fn reshape(&self, sighting: &Sighting, place: Place, node: &mut Node) {
        let is_empty = node.children.is_empty() && node.omitted.is_none();
        match node.role {
            Role::Item if place.in_page => drop_bullet(node),
            Role::Paragraph | Role::Group if place.in_page && node.name.is_empty() => join_runs(node),
            _ if place.in_page => {}
            Role::Document if is_page_to_come(node) => node.states |= States::BUSY,
            Role::Cell if self.on_gtk3() => merge_renderers(node),
            Role::TabList if self.is(Toolkit::Gtk4) && node.name == "Tab list" => node.name.clear(),
            Role::TabList if self.on_gtk3() => lift_pages(node),
            // GTK 4.8 calls a tab "Tab", or "Page _1". Its label is inside it.
            Role::Tab if self.is(Toolkit::Gtk4) && !is_empty => node.name.clear(),
            // GTK 4 keeps the rows in a list inside it.
            Role::Table if self.is(Toolkit::Gtk4) => {
                if let Some(list) = node.children.pop_if(|last| last.role == Role::List) {
                    (node.rows, node.omitted) = (list.rows, node.omitted.or(list.omitted));
                    node.children.extend(list.children);
                }
            }
            // Qt has the current tab focused, and none selected.
            Role::Tab if self.is(Toolkit::Qt) && node.is(States::FOCUSED) => {
                node.states = (node.states - States::FOCUSED) | States::SELECTED;
            }
            // A view that takes input yet tells nothing of what it draws, such as Thunar's icons.
            Role::Group
                if is_empty
                    && sighting.native == Native::PANEL
                    && self.is(Toolkit::Gtk3)
                    && node.is(States::FOCUSABLE) =>
            {
                node.role = Role::Canvas;
            }
            _ => {}
        }
    }
}

/// A page's bullet says nothing, and nobody would write it in a selector. Its number would say something.
fn drop_bullet(item: &mut Node) {
    let bare = |name: &str| name.trim_start_matches(['•', '◦', '■', '▪']).trim_start().to_owned();
    item.name = bare(&item.name);
    if let Some(first) = item.children.first_mut().filter(|first| first.role == Role::Text) {
        first.name = bare(&first.name);
    }
}

/// Markup splits a sentence into runs of words and links. Only runs that flow have a space at an end, unlike boxes side
/// by side. A run with a script of its own is a group, and stays apart to be clicked.
fn join_runs(block: &mut Node) {
    fn words(run: &Node) -> Option<String> {
        (matches!(run.role, Role::Text | Role::Link) && run.omitted.is_none()).then_some(())?;
        if run.name.is_empty() { run.children.iter().map(words).collect() } else { Some(run.name.clone()) }
    }
    let flows = |run: &Node| run.role == Role::Text && !run.name.trim().is_empty() && run.name.trim() != run.name;
    if block.children.len() > 1
        && block.children.iter().any(flows)
        && let Some(sentence) = block.children.iter().map(words).collect()
    {
        block.name = sentence;
        if block.role == Role::Group {
            block.role = Role::Text;
        }
    }
}

/// GTK 3 puts each page inside its tab, and keeps a nameless tab where the tabs are hidden.
fn lift_pages(list: &mut Node) {
    let tabs = list.children.iter_mut().filter(|tab| tab.role == Role::Tab);
    let pages: Vec<Node> = tabs.flat_map(|tab| std::mem::take(&mut tab.children)).collect();
    if matches!(&list.children[..], [only] if only.name.is_empty() && only.omitted.is_none()) {
        (list.role, list.children) = (Role::Group, Vec::new());
    }
    list.children.extend(pages);
}

pub fn is_page_to_come(node: &Node) -> bool {
    let is_empty = node.name.is_empty() && node.children.is_empty() && node.omitted.is_none();
    is_empty && node.native_role == Native::DOCUMENT_WEB.name() && !node.is(States::OFFSCREEN)
}

/// A GTK 3 cell has a child for each icon and text that it draws, and an icon repeats the text's name.
fn merge_renderers(cell: &mut Node) {
    let mut names: Vec<String> = Vec::new();
    for renderer in cell.children.extract_if(.., |renderer| renderer.role == Role::Cell) {
        cell.states |= renderer.states & (States::EXPANDED | States::COLLAPSED);
        if !renderer.name.is_empty() && !names.contains(&renderer.name) {
            names.push(renderer.name);
        }
    }
    if cell.name.is_empty() {
        cell.name = names.join(" ");
    }
}

/// Line by line, and left to right in each. What has no place comes last.
pub fn put_in_reading_order(nodes: &mut [Node]) {
    // GTK 4's spinner is an empty box whose bounds turn with it.
    let place = |node: &Node| {
        let is_blank = node.role == Role::Group && node.name.is_empty() && node.children.is_empty();
        node.bounds.filter(|_| !is_blank || node.omitted.is_some())
    };
    nodes.sort_by_key(|node| place(node).map_or(i32::MAX, |bounds| bounds.y));
    let mut rest = nodes;
    while let Some(first) = rest.first().and_then(place) {
        let beside = |node: &&Node| {
            place(node).is_some_and(|bounds| bounds.y <= first.y.saturating_add(first.height.min(bounds.height) / 2))
        };
        let length = rest.iter().take_while(beside).count();
        let (line, below) = rest.split_at_mut(length);
        line.sort_by_key(|node| node.bounds.map(|bounds| bounds.x));
        rest = below;
    }
}
