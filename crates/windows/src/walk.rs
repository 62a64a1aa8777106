//! Builds a tree under a read's budget, from any source that can list an element's children.

use std::collections::VecDeque;

use deskhand_core::text::head;
use deskhand_core::{Code, Deadline, Node, Omitted, Point, Read, Result, Role, Rows, States, limits};

/// Containers take turns at the budget, one child at a time. Nodes come with desktop bounds and whole texts; `origin`
/// is the window's corner. `children` is not asked about a node that brings its own.
pub fn tree(
    root: Node,
    read: &Read,
    origin: Point,
    deadline: Deadline,
    mut children: impl FnMut(&mut Node) -> Result<Vec<Node>>,
) -> Node {
    let mut flat: Vec<(usize, Node)> = Vec::new();
    let mut turns = VecDeque::from([(usize::MAX, 0, VecDeque::from([root]))]);
    while let Some((parent, depth, mut siblings)) = turns.pop_front() {
        if !flat.is_empty() && (flat.len() >= read.max_nodes || depth > read.depth) {
            flat[parent].1.omitted = Some(Omitted::Limit);
            continue;
        }
        let Some(mut node) = siblings.pop_front() else { continue };
        let mut below = std::mem::take(&mut node.children);
        if below.is_empty() && read.depth > 0 {
            let late = || Err(Code::AppNotResponding.because(""));
            match if deadline.passed() { late() } else { children(&mut node) } {
                Ok(found) => below = found,
                Err(error) if error.code == Code::StaleRef && depth > 0 => node.states |= States::OFFSCREEN,
                Err(_) => node.omitted = Some(Omitted::Unanswered),
            }
        }
        page(&mut node, &mut below, read, read.first_row.filter(|_| depth == 0));
        let turn = [(parent, depth, siblings), (flat.len(), depth + 1, below.into())];
        turns.extend(turn.into_iter().filter(|(.., nodes)| !nodes.is_empty()));
        flat.push((parent, fitted(node, read, origin)));
    }
    Node::assemble(flat).expect("the root is always read")
}

/// Keeps the children that the read asks for, and says which rows they are unless the source has.
fn page(node: &mut Node, children: &mut Vec<Node>, read: &Read, first_row: Option<usize>) {
    let is_row = |child: &Node| matches!(child.role, Role::Row | Role::Item | Role::Option);
    let wanted = |child: &Node| read.hidden || !child.is(States::OFFSCREEN);
    if node.rows.is_some() || !matches!(node.role, Role::List | Role::Table | Role::Tree) {
        return children.retain(|child| wanted(child) || first_row.is_some() && is_row(child));
    }
    let showing: Vec<bool> =
        children.iter().filter(|child| is_row(child)).map(|row| !row.is(States::OFFSCREEN)).collect();
    let (total, first_showing) = (showing.len(), showing.iter().position(|&shows| shows).unwrap_or(0));
    let after_showing = showing.iter().rposition(|&shows| shows).map_or(0, |last| last + 1);
    let kept = match first_row {
        Some(first) => first.min(total)..first.saturating_add(limits::PAGE_ROWS).min(total),
        None if !read.hidden => first_showing..after_showing,
        None if node.role == Role::Table => {
            first_showing..after_showing.max(first_showing + limits::PAGE_ROWS).min(total)
        }
        None => 0..total,
    };
    let mut indexes = 0..total;
    children.retain(
        |child| if is_row(child) { indexes.next().is_some_and(|row| kept.contains(&row)) } else { wanted(child) },
    );
    node.rows = (kept.len() < total).then_some(Rows { first: kept.start, shown: kept.len(), total });
}

fn fitted(mut node: Node, read: &Read, origin: Point) -> Node {
    let cut = |text: &mut String| text.split_off(head(text, read.max_text).len()).chars().count();
    cut(&mut node.name);
    node.value = node.value.take().filter(|_| !node.is(States::SECRET));
    node.value_rest += node.value.as_mut().map_or(0, cut);
    node.bounds = node.bounds.filter(|bounds| !bounds.is_empty()).map(|bounds| bounds.moved(-origin.x, -origin.y));
    node
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use deskhand_core::{NodeId, Rect};

    use super::*;

    fn node(role: Role, name: &str, children: Vec<Node>) -> Node {
        Node { name: name.into(), children, ..Node::new(NodeId::new(name.to_owned()), role) }
    }

    /// 1,000 rows, of which 10 to 12 show.
    fn table() -> Node {
        let row = |index: usize| Node {
            states: if (10..13).contains(&index) { States::empty() } else { States::OFFSCREEN },
            ..node(Role::Row, &index.to_string(), vec![])
        };
        node(Role::Table, "table", (0..1000).map(row).collect())
    }

    fn walked(root: Node, read: Read) -> Node {
        tree(root, &read, Point::new(-100, 50), Deadline::after(Duration::from_secs(60)), |node| match &*node.name {
            "frozen" => Err(Code::AppNotResponding.because("")),
            _ => Ok(vec![]),
        })
    }

    #[test]
    fn a_large_container_leaves_room_for_its_siblings() {
        let large = Node { role: Role::Group, ..table() };
        let small = node(Role::Group, "buttons", vec![node(Role::Button, "OK", vec![])]);
        let read = Read { hidden: true, max_nodes: 20, ..Read::default() };
        let root = walked(node(Role::Window, "", vec![large, small]), read);
        assert_eq!(root.walk().count(), 20);
        assert_eq!([root.children[0].omitted, root.children[1].omitted], [Some(Omitted::Limit), None]);
        assert_eq!(root.children[1].children[0].name, "OK");
    }

    #[test]
    fn a_table_gives_its_visible_rows_or_a_page() {
        let rows = |read| {
            let table = walked(table(), read);
            let Rows { first, shown, total } = table.rows.unwrap();
            assert_eq!((shown, total), (table.children.len(), 1000));
            assert!(table.children.first().is_none_or(|row| row.name == first.to_string()));
            (first, shown)
        };
        assert_eq!(rows(Read::default()), (10, 3));
        assert_eq!(rows(Read { hidden: true, ..Read::default() }), (10, 50));
        assert_eq!(rows(Read { first_row: Some(980), ..Read::default() }), (980, 20));
        assert_eq!(rows(Read { first_row: Some(usize::MAX), ..Read::default() }), (1000, 0));
    }

    #[test]
    fn what_is_cut_short_is_marked_and_secrets_are_dropped() {
        let field = Node {
            value: Some("東京タワー".into()),
            bounds: Some(Rect::new(-90, 60, 5, 5)),
            ..node(Role::Textfield, "a", vec![])
        };
        let secret = Node { states: States::SECRET, ..field.clone() };
        let root = node(Role::Window, "", vec![field, secret, node(Role::Group, "frozen", vec![])]);
        let [field, secret, frozen] = &walked(root, Read { max_text: 2, ..Read::default() }).children[..] else {
            panic!()
        };
        assert_eq!((field.value.as_deref(), field.value_rest), (Some("東京"), 3));
        assert_eq!(field.bounds, Some(Rect::new(10, 10, 5, 5)));
        assert_eq!((&secret.value, secret.value_rest, frozen.omitted), (&None, 0, Some(Omitted::Unanswered)));
    }
}
